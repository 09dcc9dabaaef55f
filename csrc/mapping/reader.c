#include "mapping/reader.h"

#include "base/caller.h"
#include "mapping/keys.h"
#include "mapping/unread.h"
#include "mapping/writer.h"
#include "model/redact.h"

/* Marks the fields of the dynamic block `member` as unknown. Such a block remains in a body only if
 * its for_each is unknown. */
static void read_dynamic_block(PoolReader *reader, const FieldMapping *mappings,
                               const Node *member) {
  const FieldMapping *mapping =
      mapping_find_dynamic_block(reader->context->arena, mappings, member->key);
  const Node *for_each_value = node_get(dialect_unwrap_block(reader->dialect, member), "for_each");
  if (mapping && node_is_unknown(for_each_value))
    reader_set_field_states(reader, mapping, STATE_UNKNOWN, for_each_value);
}

static void read_members(PoolReader *reader, const FieldMapping *mappings, const Node *map,
                         bool rejects_unknown_keys) {
  const FieldMapping *terminator = mappings;
  unsigned all_flags = 0;
  for (; terminator->key; terminator++) all_flags |= terminator->flags;
  KeyState states[terminator - mappings + 1] = {}; /* The length does not depend on the input. */
  bool has_unknown_keys = false;
  NODE_FOREACH (member, map) {
    const FieldMapping *mapping = mapping_find(mappings, reader->dialect->key_style, member->key);
    if (!mapping) {
      has_unknown_keys = true;
      if (reader->dialect->uses_terraform_blocks) read_dynamic_block(reader, mappings, member);
      continue;
    }
    KeyState *state = &states[mapping - mappings];
    if (state->is_present && mapping->kind != MAPPING_UNMODELED)
      keys_report_duplicate(reader, mapping, member);
    else
      reader_read_value(reader, mapping, member);
    state->has_value_or_error = member->kind != NODE_NULL || state->is_present;
    state->is_present = true;
  }
  const MapKeys keys = {map, mappings, states, rejects_unknown_keys};
  if (has_unknown_keys) keys_report_unknown(reader, &keys);
  if (all_flags & MAPPING_REQUIRED) keys_report_missing(reader, &keys);
}

void reader_read_map(PoolReader *reader, const FieldMapping *mappings, const Node *map) {
  read_members(reader, mappings, map, false);
}

void reader_read_nested_map(PoolReader *reader, const FieldMapping *mapping,
                            const FieldMapping *members, const Node *value) {
  if (reader->dialect->uses_terraform_blocks && value->kind == NODE_LIST) {
    if (value->count > 1) keys_report_duplicate(reader, mapping, value->first->next);
    if (value->count != 1) return;
    value = value->first;
  }
  if (node_is_unknown(value))
    reader_set_field_states(reader, mapping, STATE_UNKNOWN, value);
  else if (reader_expect_collection(reader, mapping, NODE_MAP, value))
    read_members(reader, members, value, mapping->flags & MAPPING_REJECT_UNKNOWN_KEYS);
}

static void read_accelerator(PoolReader *reader, const FieldMapping *mapping, const Node *item) {
  if (node_is_unknown(item)) {
    reader_set_field_states(reader, mapping, STATE_UNKNOWN, item);
  } else if (item->kind != NODE_MAP) {
    reader_report_wrong_type(reader, mapping, item,
                             mapping->flags & MAPPING_SINGLE_ITEM ? "a map" : "a list of maps");
  } else {
    reader->accelerator = pool_add_accelerator(reader->context->arena, reader->pool, item);
    read_members(reader, mapping->members, item, mapping->flags & MAPPING_REJECT_UNKNOWN_KEYS);
    reader->accelerator = nullptr;
  }
}

static void read_accelerators(PoolReader *reader, const FieldMapping *mapping, const Node *value) {
  reader_set_field(reader, FIELD_ACCELERATORS, field_make_collection(nullptr, value));
  if (mapping->flags & MAPPING_SINGLE_ITEM ||
      (reader->dialect->uses_terraform_blocks && value->kind == NODE_MAP)) {
    read_accelerator(reader, mapping, value);
    return;
  }
  NODE_FOREACH (item, reader_expect_collection(reader, mapping, NODE_LIST, value))
    read_accelerator(reader, mapping, item);
}

static void read_non_null_value(PoolReader *reader, const FieldMapping *mapping,
                                const Node *value) {
  if (node_is_unknown(value))
    reader_set_field_states(reader, mapping, STATE_UNKNOWN, value);
  else if (mapping->codec && mapping->codec->read)
    mapping->codec->read(reader, mapping, value);
  else if (mapping->kind == MAPPING_FIELD)
    reader_set_field(reader, mapping->field,
                     reader_convert_value(reader, mapping,
                                          pool_get_field_info(reader->pool, mapping->field)->type,
                                          value));
  else if (mapping->kind == MAPPING_GROUP)
    reader_read_nested_map(reader, mapping, mapping->members, value);
  else if (mapping->kind == MAPPING_ACCELERATORS)
    read_accelerators(reader, mapping, value);
}

/* Marks the fields that come from the expression of `value`, including one that is absent. */
static void mark_computed_fields(PoolReader *reader, const FieldMapping *mapping,
                                 const Node *value) {
  FIELD_SET_FOREACH (id, mapping_get_fields(mapping)) {
    if (id < ACCELERATOR_FIELD_COUNT && !reader->accelerator) continue;
    Field *field = (Field *)pool_get_field(reader->pool, reader->accelerator, id);
    if (field->state == STATE_ABSENT && id == mapping->field && !node_get_child_count(value))
      field->origin = value;
    field->has_own_expression =
        field->origin && field->origin->source_expression_ref == value->source_expression_ref;
  }
}

static bool is_fully_consumed(const FieldMapping *mapping, const Node *value) {
  if (mapping->kind == MAPPING_UNMODELED) return false;
  return !node_get_child_count(value) || node_is_unknown(value) ||
         (mapping->kind == MAPPING_FIELD && !mapping->codec);
}

void reader_read_value(PoolReader *reader, const FieldMapping *mapping, const Node *value) {
  if (!value) return;
  if (value->kind != NODE_NULL) read_non_null_value(reader, mapping, value);
  if (value->source_expression_ref && mapping->kind == MAPPING_FIELD)
    mark_computed_fields(reader, mapping, value);
  if (read_context_reads_all_settings(reader->context) && is_fully_consumed(mapping, value))
    reader_mark_consumed(reader, value);
}

PoolReader reader_read_body(ReadContext *context, const Dialect *dialect, const Node *body) {
  Pool *pool = pool_new(context->arena, dialect->provider);
  pool->dialect = dialect;
  pool->body = body;
  pool->location = body->location;
  pool->first_finding_index = context->findings->count;
  PoolReader reader = {.context = context, .dialect = dialect, .pool = pool};
  read_members(&reader, dialect->mappings, body, dialect->rejects_unknown_keys);
  return reader;
}

static bool has_gpu_machine(const PoolReader *reader) {
  Catalog *catalog = reader->context->catalog;
  const char *machine_name = reader->pool->fields[FIELD_MACHINE].string;
  const ProviderFields *provider_fields = provider_get_fields(reader->pool->provider);
  return catalog && machine_name && provider_fields->machine_implies_gpus &&
         provider_fields->machine_implies_gpus(catalog, machine_name);
}

/* A pool's parent is read as its default pool even if it has none. */
static bool is_declared_pool(const PoolReader *reader) {
  const Field *name_field = &reader->pool->fields[FIELD_NAME];
  return reader->is_declared || reader->dialect->preserves_unmapped_fields ||
         (name_field->string && !name_field->is_default);
}

static bool has_gpu_only_field(const Pool *pool) {
  for (FieldId id = ACCELERATOR_FIELD_COUNT; id < pool_get_field_count(pool); id++)
    if (pool->fields[id].state != STATE_ABSENT && pool_field_is_gpu_only(pool, id)) return true;
  return false;
}

static void report_pool_without_gpus(const PoolReader *reader) {
  const ReadContext *context = reader->context;
  const Field *name_field = &reader->pool->fields[FIELD_NAME];
  if (!is_declared_pool(reader) ||
      !pool_filter_select(context->arena, context->pool_filter, reader->pool))
    return;
  findings_add(context->findings, &rule_left_behind, reader->pool->location,
               "%s is not rendered: it has no GPUs",
               name_field->string
                   ? string_quote(context->arena, pool_get_display_name(reader->pool))
                   : "this pool");
  findings_set_hint(context->findings, "to include such pools, pass %s",
                    caller_format_option(context->arena, OPTION_CPU_POOLS));
}

void reader_finish(PoolReader *reader) {
  Pool *pool = reader->pool;
  if (reader->dialect->apply_defaults) reader->dialect->apply_defaults(reader);
  if (pool->consumed_nodes.count) unread_sort_consumed_nodes(pool);
  if (pool->accelerators || reader->emits_without_accelerators || has_gpu_machine(reader)) {
    read_context_emit(reader->context, RECORD_POOL, pool);
  } else if (reader->context->reads_pools_without_gpus && is_declared_pool(reader)) {
    /* `gpu = false` would conflict with a GPU-only field, such as a GPU count of 0. */
    pool->is_cpu_only = !has_gpu_only_field(pool);
    pool->resource.is_placeholder = reader->is_declared;
    read_context_emit(reader->context, RECORD_POOL, pool);
  } else {
    findings_rollback(reader->context->findings, pool->first_finding_index);
    if (reader->context->reports_pools_without_gpus) report_pool_without_gpus(reader);
  }
}

void reader_visit_items(ReadContext *context, const Node *list,
                        void (*visit)(ReadContext *context, const Node *item,
                                      const void *user_data),
                        const void *user_data) {
  NodeCursor cursor = {.list = list, .discards_items = !context->retain_memory};
  ArenaMark mark = arena_get_mark(context->arena);
  for (const Node *item; (item = node_cursor_next(&cursor, context->arena));) {
    visit(context, item, user_data);
    if (!context->retain_memory) arena_release(context->arena, mark);
  }
}
