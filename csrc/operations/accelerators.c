#include "operations/accelerators.h"

#include "dialects/lua/constructor.h"
#include "dialects/lua/lua.h"
#include "operations/operation.h"
#include "operations/pool_writing.h"
#include "report/findings.h"

/* It has no form in any accel.ref, so the writer uses their values. */
static const Dialect message_dialect = {.name = "message", .key_style = KEY_STYLE_PROTO};

/* A message that omitted such a field would describe another accelerator. */
static void require_usable_fields(Arena *arena, const Pool *pool) {
  FieldSet required_fields = ALL_ACCELERATOR_FIELDS | FIELD(ACCELERATORS);
  if (!pool->accelerators && !pool->is_cpu_only) required_fields |= FIELD(MACHINE);
  FIELD_SET_FOREACH (id, pool->unusable_fields & required_fields)
    RAISE_ERROR(arena, ACCEL_ERROR_REFUSED, "%s: cannot get the accelerators of a pool with %s %s",
                location_format(arena, pool->location),
                pool->unknown_fields & FIELD_BIT(id) ? "an unknown" : "an invalid",
                pool_get_field_info(pool, id)->display_name);
}

static void list_accelerators(Operation *operation, const void *source_pool) {
  Arena *arena = operation->rule_context.arena;
  Node *documents = node_add_list(operation->output_arena, operation->result_value, "accelerators");
  Pool *pool = pool_copy(arena, pool_get_effective_variant(source_pool));
  const LuaAcceleratorMessage *message = pool->provider->lua->accelerator_message;
  if (!message) return;
  require_usable_fields(arena, pool);

  pool->next_variant = nullptr;
  const ProviderOutputs *outputs = pool->provider->outputs;
  if (outputs && outputs->migrate_deprecated_fields) outputs->migrate_deprecated_fields(pool);
  WriteContext context = operation_make_write_context(
      operation->output_arena, &(Findings){.arena = arena}, &operation->rule_context);
  context.apply_pool_defaults(arena, pool, context.user_data);
  for (PoolWriter writer = writer_start(&context, &message_dialect, pool); writer.accelerator;
       writer.accelerator = writer.accelerator->next)
    node_append(documents, writer_build_map(&writer, message->mappings))->tag = message->tag;
}

accel_status accelerators_run_on_pool(accel_result **out, accel_context *context, const Pool *pool,
                                      accel_error *error) {
  return operation_run(out, context, nullptr, error, check_formats, list_accelerators, pool);
}

static void list_table_accelerators(Operation *operation, const void *table) {
  Arena *arena = operation->rule_context.arena;
  list_accelerators(operation, lua_dialect_read_pool(arena, &(Findings){.arena = arena}, table));
}

accel_status accelerators_run_request(Request *request) {
  return operation_run(&request->result, request->context, &request->options, &request->error,
                       check_formats, list_table_accelerators, request->inputs.items->data);
}

const Node *accelerators_get_documents(const accel_result *result) {
  return node_get(accel_result_value(result), "accelerators");
}
