/* Stores field values and states in the pool that is being read. */
#include "mapping/reader.h"

void reader_set_field(PoolReader *reader, FieldId id, Field field) {
  if (field.state == STATE_ABSENT) return;
  Pool *pool = reader->pool;
  if (id < ACCELERATOR_FIELD_COUNT && !reader->accelerator)
    reader->accelerator = pool->accelerators
                              ? pool->accelerators
                              : pool_add_accelerator(reader->context->arena, pool, field.origin);
  pool_set_field(pool, reader->accelerator, id, field);
}

void reader_mark_consumed(PoolReader *reader, const Node *value) {
  if (value && read_context_reads_all_settings(reader->context))
    *ARRAY_PUSH(reader->context->arena, &reader->pool->consumed_nodes) = value;
}

void reader_set_field_states(PoolReader *reader, const FieldMapping *mapping, FieldState state,
                             const Node *origin) {
  FieldSet fields = mapping_get_fields(mapping);
  if (fields & FIELD(ACCELERATORS)) {
    fields &= ~ALL_ACCELERATOR_FIELDS; /* There is no accelerator to set them on. */
    reader->emits_without_accelerators = true;
  }
  FIELD_SET_FOREACH (id, fields)
    reader_set_field(reader, id, (Field){.state = state, .origin = origin});
}
