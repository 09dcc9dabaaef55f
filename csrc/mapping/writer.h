/* Writes pools as documents and text. */
#ifndef ACCEL_MAPPING_WRITER_H
#define ACCEL_MAPPING_WRITER_H

#include "base/buffer.h"
#include "base/hash_map.h"
#include "catalog/catalog.h"
#include "mapping/output_format.h"

/* Tags a value that came from an accel.ref and is written as an expression, not as a literal. The
 * value is a string or a map, such as {"Ref": "Farm"}. */
#define TAG_EXPRESSION "expression"

struct WriteContext {
  Arena *arena;
  Findings *findings; /* After any error the output is discarded. */
  Catalog *catalog;
  Buffer out;
  /* Gives a pool that was read from a Lua table the machine type and defaults that rendering would
   * set. */
  void (*apply_pool_defaults)(Arena *arena, Pool *pool, void *user_data);
  void *user_data;
  /* For accel.load: a known value replaces its expression, and an unknown value with no expression
   * becomes an accel.ref with no form. */
  bool prefers_known_values;
  bool skips_omissions; /* The caller discards `findings`, so omitted fields are not collected. */
};

/* The state for writing one pool. */
struct PoolWriter {
  WriteContext *context;
  const Dialect *dialect;
  const Pool *pool;
  const Accelerator *accelerator;
  FieldSet written_fields;  /* Add any field that is written, or intentionally omitted, outside the
                               mappings. */
  FieldSet reported_fields; /* The fields that writer_require_field has reported. */
};

PoolWriter writer_start(WriteContext *context, const Dialect *dialect, const Pool *pool);
/* Builds the pool's body with the dialect's mappings, and merges in its `extra` for the dialect. */
Node *writer_build_body(PoolWriter *writer);
/* Returns the pool's source body and outer_settings as one map, with each expression resolved. */
Node *writer_build_source_body(PoolWriter *writer);
/* Returns whether the output preserves the pool's source losslessly: it is in the source's dialect
 * or in Lua. */
static inline bool writer_is_round_trip(const PoolWriter *writer) {
  const Dialect *source_dialect = writer->pool->dialect;
  return source_dialect && source_dialect->preserves_unmapped_fields &&
         (dialect_is_lua(writer->dialect) ||
          string_equal(source_dialect->name, writer->dialect->name));
}

/* Returns the pool's resource name in this dialect, or nullptr. */
const char *writer_get_resource_name(PoolWriter *writer);
/* Builds a map with `mappings`, without `extra`. */
Node *writer_build_map(PoolWriter *writer, const FieldMapping *mappings);
/* Builds the group `mapping`, ignoring its codec. Returns nullptr if it has no members. */
Node *writer_build_group(PoolWriter *writer, const FieldMapping *mapping);
/* Returns field `id` as a new node, and marks it as written. Returns nullptr if the field is
 * absent, or if it is unknown and has no reference for this dialect, which is reported. */
Node *writer_build_field(PoolWriter *writer, FieldId id);
/* Reports an error if the pool lacks field `id`. The hint suggests `lua_key`. */
void writer_require_field(PoolWriter *writer, FieldId id, const char *lua_key);
/* Adds a finding about the pool. A zeroed `location` defaults to the pool's. */
PRINTF_LIKE(4, 5)
void writer_add_finding(PoolWriter *writer, const Rule *rule, SourceLocation location,
                        const char *format, ...);
/* Adds a cannot-render error. A zeroed `location` defaults to the pool's. */
PRINTF_LIKE(3, 4)
void writer_report_error(PoolWriter *writer, SourceLocation location, const char *format, ...);
/* Adds the resource name `name` to `used_names`. Reports an error if another pool already uses it.
 */
void writer_reserve_resource_name(PoolWriter *writer, HashMap *used_names, const char *name);
/* Returns the dialect's value for `model_value`, or nullptr if `enum_mappings` has none. */
const char *enum_mapping_find_source_value(const EnumMapping *enum_mappings,
                                           const char *model_value);
/* Reports the fields that were not written: as errors if they affect provisioning, otherwise in a
 * note. */
void writer_finish(PoolWriter *writer);

/* Returns field `id` of the pool or of the current accelerator. */
const Field *writer_get_field(const PoolWriter *writer, FieldId id);

extern const Rule rule_left_behind, rule_cannot_render, rule_expanded_loop;
extern const Rule *const render_rules[];

#endif
