/* Reads documents into pools. */
#ifndef ACCEL_MAPPING_READER_H
#define ACCEL_MAPPING_READER_H

#include "mapping/read_context.h"

/* The state for reading one pool. */
struct PoolReader {
  ReadContext *context;
  const Dialect *dialect;
  Pool *pool;
  Accelerator *accelerator; /* The current accelerator. If nullptr, setting an accelerator field
                               selects or creates the first. */
  bool is_declared;         /* It counts as a CPU-only pool even if the input does not name it. */
  bool emits_without_accelerators; /* If set, a pool with no accelerator is still passed to the
                                      sink. */
};

/* Returns the key of `mapping` in the dialect's key style. */
static inline const char *reader_get_styled_key(const PoolReader *reader,
                                                const FieldMapping *mapping) {
  return key_apply_style(reader->context->arena, reader->dialect->key_style, mapping->key);
}

/* Reads `body` with the dialect's mappings. Set any fields from outside `body`, then call
 * reader_finish. */
PoolReader reader_read_body(ReadContext *context, const Dialect *dialect, const Node *body);
/* Reads an additional map into the pool. */
void reader_read_map(PoolReader *reader, const FieldMapping *mappings, const Node *map);
/* Reads `value`, which may be nullptr, as `mapping` describes. */
void reader_read_value(PoolReader *reader, const FieldMapping *mapping, const Node *value);
/* Applies the defaults and passes the pool to the sink. By default, discards a pool without GPUs,
 * and the findings added since reader_read_body. */
void reader_finish(PoolReader *reader);

/* For codecs. Reads the map `value` with `members`, ignoring the kind and codec of `mapping`. */
void reader_read_nested_map(PoolReader *reader, const FieldMapping *mapping,
                            const FieldMapping *members, const Node *value);
/* Sets a field of the pool or of the current accelerator. Does nothing if `field` is absent. */
void reader_set_field(PoolReader *reader, FieldId id, Field field);
/* Records that the fields fully represent `value`. Rendering reports every value that is not
 * recorded. reader_read_value records scalars, and collections that have no codec. */
void reader_mark_consumed(PoolReader *reader, const Node *value);
/* Sets all fields of `mapping` to `state`. */
void reader_set_field_states(PoolReader *reader, const FieldMapping *mapping, FieldState state,
                             const Node *origin);
/* Reports that `value` is not of `expected_type`, such as "a list", and marks the fields of
 * `mapping` invalid. */
void reader_report_wrong_type(PoolReader *reader, const FieldMapping *mapping, const Node *value,
                              const char *expected_type);
/* Reports the key of `value`, which belongs at another nesting level, as unknown, with the message
 * `format` and with `hint`. Marks the fields of `mapping` invalid. */
PRINTF_LIKE(5, 6)
void reader_report_misplaced_key(PoolReader *reader, const FieldMapping *mapping, const Node *value,
                                 const char *hint, const char *format, ...);
/* Returns `value` if it is of `kind` (a list or a map) or is an empty collection. Otherwise reports
 * a type error and returns nullptr. */
const Node *reader_expect_collection(PoolReader *reader, const FieldMapping *mapping, NodeKind kind,
                                     const Node *value);
/* Returns whether the string `value` may represent a number or a boolean. */
bool reader_allows_coercion(const PoolReader *reader, const Node *value);
/* Converts `value` to a field of `type`, applying the enum mappings. The field is unknown if
 * `value` is, and invalid if a finding was added. */
Field reader_convert_value(PoolReader *reader, const FieldMapping *mapping, FieldType type,
                           const Node *value);

/* Calls `visit` for each item of a list or stream. Releases the memory of each item unless
 * `context->retain_memory` is set. */
void reader_visit_items(ReadContext *context, const Node *list,
                        void (*visit)(ReadContext *context, const Node *item, const void *data),
                        const void *user_data);

#endif
