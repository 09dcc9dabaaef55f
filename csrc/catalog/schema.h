/* Schemas of the records in catalog files, and the generic decoder that reads them. */
#ifndef ACCEL_CATALOG_SCHEMA_H
#define ACCEL_CATALOG_SCHEMA_H

#include "base/hash_map.h"
#include "catalog/catalog.h"
#include "document/node.h"

/* The layout that every LIST_OF shares. */
typedef struct {
  void *items;
  size_t count;
} AnyList;

/* A list of records with its index by id. */
#define INDEXED_LIST(List)                                                                         \
  struct {                                                                                         \
    List list;                                                                                     \
    HashMap index;                                                                                 \
  }

typedef INDEXED_LIST(AnyList) AnyIndexedList;

/* The comments give the C type of the member. */
typedef enum {
  SCHEMA_STRING,        /* const char * */
  SCHEMA_BOOLEAN,       /* bool */
  SCHEMA_INTEGER,       /* int, from 0 to `max_value` */
  SCHEMA_GIB_AS_MIB,    /* int MiB, from a number of GiB that may be fractional */
  SCHEMA_USD,           /* Usd, from a positive number of dollars */
  SCHEMA_CAPABILITY,    /* int, from "8.6" */
  SCHEMA_ENUM,          /* an enum: the index of the value in `enum_names` */
  SCHEMA_DATE,          /* Date */
  SCHEMA_VERSION,       /* Version */
  SCHEMA_RECORD,        /* a struct that `schema` describes */
  SCHEMA_TABLE,         /* a list of structs that start with their id, from an object keyed by id */
  SCHEMA_INDEXED_TABLE, /* like SCHEMA_TABLE, but an INDEXED_LIST */
} SchemaFieldKind;

typedef struct Schema Schema;

typedef struct {
  const char *key;
  size_t offset;
  SchemaFieldKind kind;
  bool is_list;                     /* the member is a LIST_OF `kind` */
  bool is_required;                 /* the member must not remain zero */
  bool is_unstored;                 /* the value, a scalar, is validated but has no member */
  int max_value;                    /* 0 for the default */
  const char *referenced_table_key; /* the top-level table that must contain the id or ids */
  const char *const *enum_names;    /* nullptr-terminated */
  const Schema *schema;
} SchemaField;

/* Describes a member whose name is its JSON key: {SCHEMA_FIELD(Chip, memory_gb) = SCHEMA_INTEGER}.
 */
#define SCHEMA_FIELD(Record, member) SCHEMA_FIELD_WITH_KEY(#member, Record, member)
#define SCHEMA_FIELD_WITH_KEY(name, Record, member)                                                \
  .key = (name), .offset = offsetof(Record, member), .kind
#define SCHEMA_FIELD_UNSTORED(name) .key = (name), .is_unstored = true, .kind
#define SCHEMA_FIELD_TABLE(name, Record, member, item_schema)                                      \
  SCHEMA_FIELD_WITH_KEY(name, Record, member) = SCHEMA_INDEXED_TABLE, .schema = &(item_schema)
#define SCHEMA_FIELD_SOURCES(Record)                                                               \
  SCHEMA_FIELD(Record, sources) = SCHEMA_STRING, .is_list = true, .referenced_table_key = "sources"
#define SCHEMA_FIELD_UNCERTAINTY(name, Record, member)                                             \
  SCHEMA_FIELD_WITH_KEY(name, Record, member) = SCHEMA_ENUM, .enum_names = uncertainty_names
#define SCHEMA_FIELD_PERIOD(Record)                                                                \
  SCHEMA_FIELD_WITH_KEY("span", Record, period) = SCHEMA_RECORD, .schema = &period_schema

struct Schema {
  size_t record_size;
  const SchemaField *fields;
  size_t field_count;
  const void *defaults; /* the initial value of a new record; nullptr for all zero */
  /* Validates the record and computes derived members. Returns an error message, or nullptr. */
  const char *(*finalize)(void *record);
  bool is_bare_value; /* An entry of its table is the value of its only field, not an object. */
  bool is_replaced;   /* A later file replaces a record of its table, instead of merging into it. */
};

#define SCHEMA(Record, list)                                                                       \
  .record_size = sizeof(Record), .fields = (list), .field_count = COUNT_OF(list)

extern const char *const uncertainty_names[];
extern const Schema period_schema;

/* Returns the size of the member that `field` describes. */
size_t schema_field_get_size(const SchemaField *field);
/* Like schema_field_get_size, but for a list it returns the size of one item. */
size_t schema_field_get_item_size(const SchemaField *field);
/* Returns whether all bytes of the member of `record` are zero. */
bool schema_field_is_zero(const SchemaField *field, const void *record);

/* Merges `document` into `root_record`: tables by id, records by key; lists replace, and null
 * clears. The records borrow the document's strings. An invalid value raises ACCEL_ERROR_INVALID
 * with its location. */
void schema_merge(Arena *arena, const Schema *schema, void *root_record, const Node *document);

/* Raises ACCEL_ERROR_INVALID if `document` refers to an id that the fully merged `root_record` does
 * not contain. */
void schema_check_references(Arena *arena, const Schema *schema, const void *root_record,
                             const Node *document);

/* Each returns the record with `id`, or nullptr. `id` may be nullptr. The linear search is for the
 * short lists inside a record. */
const void *record_list_find(const void *items, size_t count, size_t record_size, const char *id);
#define LIST_FIND(list, id) record_list_find((list).items, (list).count, sizeof *(list).items, id)
#define INDEX_FIND(indexed, id) ((id) ? hash_map_get(&(indexed).index, id) : nullptr)

/* Returns whether `a` and `b` have the same major and minor version. A missing minor is 0. */
static inline bool is_same_minor_version(Version a, Version b) {
  return a.part_count && b.part_count && a.parts[0] == b.parts[0] && a.parts[1] == b.parts[1];
}

/* Parses "8.6" as 86. */
bool capability_parse_dotted(const char *text, int *capability);

#endif
