/* A dialect is a table of field mappings: the document key of each model field, and the
 * representation of its values. The same table drives reading (reader.h) and writing (writer.h). */
#ifndef ACCEL_MAPPING_DIALECT_H
#define ACCEL_MAPPING_DIALECT_H

#include "base/strings.h"
#include "document/findings.h"
#include "model/pool.h"

/* An array of these ends with a nullptr `source_value`. The writer uses the first match. */
typedef struct {
  const char *source_value;
  const char *model_value; /* nullptr means "not set", as for the UNSPECIFIED values. */
  int proto_number;        /* -1 if the value has no protobuf number. */
} EnumMapping;

typedef enum {
  MAPPING_FIELD,        /* The value of one field. */
  MAPPING_GROUP,        /* A map of `members`. */
  MAPPING_ACCELERATORS, /* A list of maps of `members`, one for each accelerator. */
  MAPPING_UNMODELED,    /* A valid key that has no field in the model, except through its codec. */
} MappingKind;

enum {
  MAPPING_REJECT_UNKNOWN_KEYS = 1 << 0, /* A key that is not in `members` is an error. */
  MAPPING_REQUIRED = 1 << 1,            /* A missing key is an error. */
  MAPPING_CHECK_TYPOS =
      1 << 2, /* A typo in this key would hide the GPUs, so similar keys are errors. */
  MAPPING_READ_ONLY =
      1 << 3, /* Never written. On MAPPING_UNMODELED: produces no `left-behind` note. */
  MAPPING_QUOTED_INTEGER = 1 << 4, /* An int64, which proto JSON writes as a string. */
  MAPPING_OPEN_ENUM = 1 << 5,      /* A value that is not in `enum_mappings` is used unchanged. */
  MAPPING_SINGLE_ITEM = 1 << 6,    /* On MAPPING_ACCELERATORS: one map instead of a list. */
  MAPPING_TOOL_OPTION = 1 << 7, /* On MAPPING_UNMODELED: preserved in its own dialect, and dropped
                                   without a finding in others. */
  MAPPING_IGNORE_CASE = 1 << 8, /* `enum_mappings` match in any letter case. */
};

typedef struct FieldMapping FieldMapping;
typedef struct PoolReader PoolReader;
typedef struct PoolWriter PoolWriter;

/* Custom conversion for a value that a mapping cannot describe. `read` is never called with a null
 * or unknown value. */
typedef struct {
  void (*read)(PoolReader *reader, const FieldMapping *mapping, const Node *value);
  Node *(*write)(PoolWriter *writer,
                 const FieldMapping *mapping); /* Returns nullptr to omit the key. */
  FieldSet additional_fields; /* The fields that it sets besides the mapping's `field`. */
} Codec;

/* An array of these ends with a nullptr `key`. */
struct FieldMapping {
  const char *key;
  MappingKind kind;
  FieldId field;
  unsigned flags;
  const FieldMapping *members;
  const EnumMapping *enum_mappings;
  const Codec *codec;
};

/* Each macro makes one FieldMapping. More initializers may follow, as in `VALUE("spot", SPOT,
 * .flags = ...)`. */
#define VALUE(name, ...) MAPPING_ENTRY_(name, MAPPING_FIELD, .field = FIELD_##__VA_ARGS__)
#define GROUP(name, ...) MAPPING_ENTRY_(name, MAPPING_GROUP, .members = __VA_ARGS__)
#define ACCELERATORS(name, ...)                                                                    \
  MAPPING_ENTRY_(name, MAPPING_ACCELERATORS, .field = FIELD_ACCELERATORS, .members = __VA_ARGS__)
#define UNMODELED(name) MAPPING_ENTRY_(name, MAPPING_UNMODELED, .flags = 0)
#define OUTPUT_ONLY(name) MAPPING_ENTRY_(name, MAPPING_UNMODELED, .flags = MAPPING_READ_ONLY)
#define TOOL_OPTION(name) MAPPING_ENTRY_(name, MAPPING_UNMODELED, .flags = MAPPING_TOOL_OPTION)
#define MAPPINGS(...) ((const FieldMapping[]){__VA_ARGS__, {}})
#define MAPPING_ENTRY_(name, mapping_kind, ...) {.key = (name), .kind = (mapping_kind), __VA_ARGS__}

/* How a table's camelCase keys appear in a document, so that dialects can share tables. */
typedef enum {
  KEY_STYLE_VERBATIM,
  KEY_STYLE_PROTO,  /* Read verbatim or in snake case; written verbatim. */
  KEY_STYLE_PASCAL, /* MemoryMiB */
  KEY_STYLE_SNAKE,  /* memory_mi_b, service_managed_ec_2 */
} KeyStyle;

struct Dialect {
  const char *name; /* The name used by `--to` and as the key in `extra`. */
  const Provider *provider;
  const FieldMapping *mappings;
  KeyStyle key_style;
  const EnumMapping
      *key_suggestions; /* Maps common incorrect keys to the key to suggest. May be nullptr. */
  /* A group is written as a list of one map, and is read in that form or as a bare map. A bare map
   * is also accepted where a list of maps is expected. */
  bool uses_terraform_blocks;
  bool accepts_quoted_integers; /* "2" is read as 2 in any integer field. */
  bool coerces_scalars;       /* Implies `accepts_quoted_integers`; also reads "true" as true, and a
                                 number as a string. */
  bool treats_zero_as_unset;  /* As in proto3, "" and 0 mean absent, except for a GPU count of 0. */
  bool rejects_unknown_keys;  /* A top-level key that is not in `mappings` is an error. */
  bool may_drop_unknown_keys; /* A misspelled key can be deployed, and then has no effect. */
  /* Input and output bodies have the same structure, so unmapped fields can be preserved as
   * `extra`. */
  bool preserves_unmapped_fields;
  /* An explicit default can change a deployed resource, so a round trip omits the keys that the
   * source omits. */
  bool preserves_omitted_keys;
  /* The keys under which `extra` declares the names that expressions refer to. They are not pool
   * settings. A nullptr-terminated array, or nullptr. */
  const char *const *extra_declaration_keys;
  /* Expands the shorthand in a definition's `extra` to the form of a body. May be nullptr. */
  const Node *(*normalize_extra)(Arena *arena, const Node *extra);
  /* Applies the dialect's defaults with pool_set_default after a pool is read. May be nullptr. */
  void (*apply_defaults)(PoolReader *reader);
};

/* Returns whether the document's `source_key` is the table's `key` in `style`. */
bool key_matches(KeyStyle style, const char *key, const char *source_key);
const char *key_apply_style(Arena *arena, KeyStyle style, const char *key);
/* Like node_get, for a `key` that the map may have in camel case or in snake case. */
const Node *proto_get_member(const Node *map, const char *key);
/* Returns the mapping for `source_key`, or nullptr. */
const FieldMapping *mapping_find(const FieldMapping *mappings, KeyStyle style,
                                 const char *source_key);
/* Returns the mapping for the Terraform `block_header` `dynamic "NAME"`, or nullptr. */
const FieldMapping *mapping_find_dynamic_block(Arena *arena, const FieldMapping *mappings,
                                               const char *block_header);
/* Returns the only item of the list `value` if the dialect uses blocks, otherwise `value`. */
const Node *dialect_unwrap_block(const Dialect *dialect, const Node *value);
/* Returns false if `dialect` is nullptr. */
static inline bool dialect_is_lua(const Dialect *dialect) {
  return dialect && string_equal(dialect->name, "lua");
}
/* Returns the fields of `mapping` and, recursively, of its members. */
FieldSet mapping_get_fields(const FieldMapping *mapping);
/* Returns the fields of the top-level `source_key`, or 0 if `dialect` does not map it. */
FieldSet dialect_get_key_fields(const Dialect *dialect, const char *source_key);

#endif
