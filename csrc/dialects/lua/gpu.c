/* The key `gpu`: a name, an accelerator message or a table of its fields, or a list of these; or
 * false, for a CPU-only pool. */
#include "dialects/lua/lua.h"
#include "dialects/lua/mapping.h"

/* A message is passed as its JSON, and a plain table has the same fields in snake case. */
static const Dialect message_input_dialect = {.name = "lua",
                                              .key_style = KEY_STYLE_PROTO,
                                              .accepts_quoted_integers = true,
                                              .treats_zero_as_unset = true};
static const Dialect message_output_dialect = {.name = "lua", .key_style = KEY_STYLE_SNAKE};

/* Returns nullptr if the provider accepts only names. */
static const LuaAcceleratorMessage *get_accelerator_message(const Pool *pool) {
  return pool->provider->lua->accelerator_message;
}

static bool fields_equal(const Field *a, const Field *b, const FieldInfo *info) {
  if (a->state != b->state || a->has_own_expression != b->has_own_expression) return false;
  if (a->has_own_expression &&
      !node_equal(a->origin->source_expression_ref, b->origin->source_expression_ref))
    return false;
  if (a->state == STATE_UNKNOWN && !a->has_own_expression)
    return a->origin && b->origin && node_equal(a->origin, b->origin);
  if (a->state != STATE_SET) return true;
  return info->type == TYPE_STRING ? string_equal(a->string, b->string) : a->integer == b->integer;
}

bool lua_dialect_fields_conflict(const Field *a, const Field *b, const FieldInfo *info) {
  return field_is_set(a) && field_is_set(b) && !fields_equal(a, b, info);
}

static void read_gpu_item(PoolReader *reader, const Node *item) {
  static const FieldMapping name_mapping = VALUE("gpu", GPU);
  const LuaAcceleratorMessage *message = get_accelerator_message(reader->pool);
  if (item->kind == NODE_STRING || node_is_unknown(item)) {
    reader_read_value(reader, &name_mapping, item);
  } else if (!message) {
    reader_report_wrong_type(reader, &name_mapping, item, "a name");
  } else if (item->kind == NODE_MAP && (!item->tag || string_equal(item->tag, message->tag))) {
    const Dialect *saved_dialect = reader->dialect;
    reader->dialect = &message_input_dialect;
    reader_read_nested_map(
        reader,
        &(FieldMapping){name_mapping.key, MAPPING_GROUP, .flags = MAPPING_REJECT_UNKNOWN_KEYS},
        message->mappings, item);
    reader->dialect = saved_dialect;
  } else {
    reader_report_wrong_type(reader, &name_mapping, item,
                             string_format(reader->context->arena, "a name or a %s", message->tag));
  }
}

static void apply_shared_fields(PoolReader *reader, const Accelerator *shared_accelerator) {
  Findings *findings = reader->context->findings;
  for (FieldId id = 0; id < ACCELERATOR_FIELD_COUNT; id++) {
    const FieldInfo *info = pool_get_field_info(reader->pool, id);
    Field field = shared_accelerator->fields[id];
    const Field *message_field = &reader->accelerator->fields[id];
    if (lua_dialect_fields_conflict(&field, message_field, info)) {
      findings_add(findings, &rule_conflicting_keys, message_field->origin->location,
                   "the pool and its accelerator message differ on the %s", info->display_name);
      findings_set_hint(findings, "set it in only one of them; with_accelerators replaces both");
      field = (Field){.state = STATE_INVALID, .origin = field.origin};
    }
    reader_set_field(reader, id, field);
  }
}

static bool is_list_or_message(const Node *gpu) {
  return node_is_container(gpu) && !node_is_unknown(gpu);
}

static bool is_gpu_only_key(const PoolReader *reader, const char *key) {
  FIELD_SET_FOREACH (id, dialect_get_key_fields(reader->dialect, key))
    if (pool_field_is_gpu_only(reader->pool, id)) return true;
  return false;
}

/* Reports all GPU-only keys in one finding, since they have one cause. */
static void reject_gpu_only_keys(PoolReader *reader, const Node *gpu) {
  Arena *arena = reader->context->arena;
  Pool *pool = reader->pool;
  StringList keys = {};
  NODE_FOREACH (member, pool->body)
    if (member != gpu && member->kind != NODE_NULL && is_gpu_only_key(reader, member->key))
      *ARRAY_PUSH(arena, &keys) = member->key;
  if (!keys.count) return;
  Findings *findings = reader->context->findings;
  findings_add(findings, &rule_conflicting_keys, gpu->location,
               "a %s with gpu = false cannot have %s", pool->provider->pool_noun,
               string_list_format_series(arena, &keys, "or"));
  findings_set_hint(findings, "remove %s, or name a GPU", keys.count == 1 ? "it" : "them");
  pool->accelerators = pool->last_accelerator = reader->accelerator = nullptr;
  for (FieldId id = ACCELERATOR_FIELD_COUNT; id < pool_get_field_count(pool); id++)
    if (pool_field_is_gpu_only(pool, id)) pool_set_field(pool, nullptr, id, (Field){});
  reader_set_field(reader, FIELD_ACCELERATORS, (Field){.state = STATE_INVALID, .origin = gpu});
}

void lua_expand_gpus(PoolReader *reader) {
  Pool *pool = reader->pool;
  const Node *gpu = node_get(pool->body, "gpu");
  if (pool->is_cpu_only) reject_gpu_only_keys(reader, gpu);
  if (is_list_or_message(gpu)) {
    const Accelerator *shared_accelerator = pool->accelerators;
    const bool is_list = gpu->kind == NODE_LIST || (!gpu->count && !gpu->tag);
    pool->accelerators = pool->last_accelerator = nullptr;
    for (const Node *item = is_list ? gpu->first : gpu; item;
         item = is_list ? item->next : nullptr) {
      reader->accelerator = pool_add_accelerator(reader->context->arena, pool, item);
      read_gpu_item(reader, item);
      if (shared_accelerator) apply_shared_fields(reader, shared_accelerator);
    }
  }
  if (pool->accelerators)
    reader_set_field(reader, FIELD_ACCELERATORS, field_make_collection(nullptr, gpu));
}

static void read_gpu(PoolReader *reader, const FieldMapping *, const Node *value) {
  /* An accel.ref whose value is false is rejected: no output would have its expression. */
  if (value->kind == NODE_BOOLEAN && !value->boolean && !value->source_expression_ref) {
    reader->pool->is_cpu_only = true;
    reader_set_field(reader, FIELD_ACCELERATORS, field_make_collection(nullptr, value));
  } else if (!is_list_or_message(value)) {
    read_gpu_item(reader, value);
  }
}

static bool has_differing_accelerators(const Pool *pool) {
  const Accelerator *first_accelerator = pool->accelerators;
  for (const Accelerator *accelerator = first_accelerator->next; accelerator;
       accelerator = accelerator->next)
    for (FieldId id = FIELD_GPU + 1; id < ACCELERATOR_FIELD_COUNT; id++)
      if (!fields_equal(&first_accelerator->fields[id], &accelerator->fields[id],
                        pool_get_field_info(pool, id)))
        return true;
  return false;
}

/* The subsequent mappings write the fields that all accelerators share. */
static Node *write_gpu(PoolWriter *writer, const FieldMapping *mapping) {
  const Pool *pool = writer->pool;
  const Accelerator *first_accelerator = pool->accelerators;
  if (pool->is_cpu_only) return node_new_boolean(writer->context->arena, false);
  if (pool->fields[FIELD_ACCELERATORS].state == STATE_UNKNOWN)
    return writer_build_field(writer, FIELD_ACCELERATORS);
  if (!first_accelerator || !first_accelerator->next)
    return writer_build_field(writer, mapping->field);

  const bool writes_all_fields = get_accelerator_message(pool) && has_differing_accelerators(pool);
  const Dialect *saved_dialect = writer->dialect;
  Node *list = node_new(writer->context->arena, NODE_LIST);
  writer->dialect = &message_output_dialect;
  for (const Accelerator *accelerator = first_accelerator; accelerator;
       accelerator = accelerator->next) {
    writer->accelerator = accelerator;
    Node *item = writes_all_fields
                     ? writer_build_map(writer, get_accelerator_message(pool)->mappings)
                     : writer_build_field(writer, mapping->field);
    if (item) node_append(list, item);
  }
  writer->dialect = saved_dialect;
  writer->accelerator = writes_all_fields ? nullptr : first_accelerator;
  return list;
}

const Codec lua_gpu_codec = {read_gpu, write_gpu, 0};
