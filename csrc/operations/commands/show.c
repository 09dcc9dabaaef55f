/* accel_show: describes the machines, driver and size that each pool resolves to. */
#include "operations/commands/show.h"

#include "document/line_finder.h"
#include "model/redact.h"
#include "operations/operation.h"
#include "report/node_summary.h"
#include "report/prices/cost_totals.h"
#include "report/prices/price_summary.h"
#include "report/quota_summary.h"
#include "report/show.h"

static void add_machine_shape(const PoolSummaryBuilder *builder, Node *shapes,
                              const Machine *machine) {
  Node *shape = node_append(shapes, node_new(builder->arena, NODE_MAP));
  node_add_string(builder->arena, shape, "machine", machine->name);
  node_add_string(builder->arena, shape, "chip", machine->chip_id);
  summary_add_if_positive(builder->arena, shape, "gpus", machine->gpu_count);
  summary_add_if_positive(builder->arena, shape, "fraction", machine->fraction_denominator);
  summary_add_if_positive(builder->arena, shape, "vcpus", machine->vcpu_count);
  summary_add_if_positive(builder->arena, shape, "ram_mib", machine->ram_mib);
  const FieldSet gpu_sharing_fields = FIELD(PARTITION) | FIELD(STRATEGY) | FIELD(CLIENTS);
  if (!(builder->capacity->unresolved_fields & gpu_sharing_fields)) {
    GpuMemory memory = capacity_get_gpu_memory(builder->catalog, builder->capacity, machine);
    summary_add_if_positive(builder->arena, shape, "usable_mib", memory.usable_mib);
    summary_add_if_positive(builder->arena, shape, "nominal_mib", memory.nominal_mib);
    if (memory.usable_mib && memory.is_estimated)
      node_add_boolean(builder->arena, shape, "estimated", true);
  }
  if (machine->is_unconfirmed) node_add_boolean(builder->arena, shape, "unconfirmed", true);
}

/* A CPU-only pool's machine types are not catalog names, so one may be any sensitive text. */
static bool is_sensitive_text(const Pool *pool, const char *text) {
  FIELD_SET_FOREACH (id, pool_get_sensitive_fields(pool) & ~ALL_ACCELERATOR_FIELDS) {
    const Field *field = &pool->fields[id];
    const FieldType type = pool_get_field_info(pool, id)->type;
    if (type == TYPE_STRING && string_equal(field->string, text)) return true;
    NODE_FOREACH (item, type == TYPE_STRING_LIST ? field->collection : nullptr)
      if (string_equal(node_as_string(item), text)) return true;
  }
  return false;
}

static void add_chips(const PoolSummaryBuilder *builder) {
  Node *chips = node_add_list(builder->arena, builder->entry, "chips");
  LIST_FOREACH (Machine, machine, builder->capacity->machines)
    if (!string_equal(node_as_string(chips->last), machine->chip_id))
      node_append(chips, node_new_string(builder->arena, machine->chip_id));
}

static void add_machines(const PoolSummaryBuilder *builder, const ProviderSummary *summary) {
  Arena *arena = builder->arena;
  Node *machines = node_add_list(arena, builder->entry, "machines");
  Node *fractional_machines = summary->separates_fractional_machines
                                  ? node_add_list(arena, builder->entry, "fractional_machines")
                                  : machines;
  Node *shapes = node_add_list(arena, builder->entry, "shapes");
  LIST_FOREACH (Machine, machine, builder->capacity->machines) {
    if (machine->name)
      node_append(machine->fraction_denominator ? fractional_machines : machines,
                  node_new_string(arena, machine->name));
    add_machine_shape(builder, shapes, machine);
  }
  LIST_FOREACH (Name, name, builder->capacity->cpu_machine_names)
    node_append(
        machines,
        node_new_string(arena, is_sensitive_text(builder->pool, *name) ? REDACTED_NAME : *name));
  summary_add_range(arena, builder->entry, "gpus", builder->capacity->gpus_per_machine);
}

static bool has_other_chips(const PoolSummaryBuilder *builder, const ProviderSummary *summary) {
  if (!builder->capacity->machines.count) return false;
  if (summary->may_have_other_chips) return summary->may_have_other_chips(builder);
  return (builder->capacity->unresolved_fields & FIELD(GPU)) != 0;
}

static void add_unknown_fields(const PoolSummaryBuilder *builder) {
  FieldSet unknown_fields = builder->capacity->unresolved_fields & builder->pool->unknown_fields;
  if (!unknown_fields) return;
  Node *list = node_add_list(builder->arena, builder->entry, "unknown");
  FIELD_SET_FOREACH_ORDERED (id, builder->pool->provider, unknown_fields)
    node_append(list, node_new_string(builder->arena,
                                      pool_get_field_info(builder->pool, id)->display_name));
}

typedef struct {
  InputList inputs;
  bool counts_only_gpus;
} ShowArguments;

typedef struct {
  Node *pool_entries;
  QuotaSummary *quota_summary;
  CostTotals cost_totals;
  LineFinder line_finder;
  NodeSummaryCache node_cache;
  bool counts_only_gpus;
} ShowState;

static void add_location(const PoolSummaryBuilder *builder, LineFinder *line_finder) {
  const SourceLocation location = location_resolve(builder->pool->location);
  if (!location.source) return;
  node_add_string(builder->arena, builder->entry, "file", location.source->name);
  summary_add_if_positive(builder->arena, builder->entry, "line",
                          line_finder_get_line(line_finder, location));
}

static void show_pool(Operation *operation, Pool *pool, const Capacity *capacity, bool is_valid,
                      void *data) {
  ShowState *state = data;
  const PoolPrice price = pool_get_price(&operation->rule_context, pool, capacity);
  const ProviderSummary *summary = provider_get_summary(pool->provider);
  Arena *arena = operation->output_arena;
  Node *entry =
      summary_append_named_map(arena, state->pool_entries, "name", pool->fields[FIELD_NAME].string);
  PoolSummaryBuilder builder = {.arena = arena,
                                .catalog = operation->rule_context.catalog,
                                .pool = pool,
                                .capacity = capacity,
                                .entry = entry,
                                .region = price.scope.region,
                                .market = price.scope.market,
                                .quota_summary = state->quota_summary};
  node_add_string(arena, entry, "provider", pool->provider->name);
  add_location(&builder, &state->line_finder);
  node_add_string(arena, entry, "environment", pool->environment);
  node_add_string(arena, entry, "region", builder.region);
  node_add_string(arena, entry, "market", builder.market);
  node_add_boolean(arena, entry, "ok", is_valid);
  if (pool->is_disabled) node_add_boolean(arena, entry, "switched_off", true);
  if (capacity->is_customer_managed) node_add_boolean(arena, entry, "customer_managed", true);
  if (pool->is_cpu_only) node_add_boolean(arena, entry, "cpu_only", true);
  add_chips(&builder);
  if (!state->counts_only_gpus) add_machines(&builder, summary);
  if (has_other_chips(&builder, summary)) node_add_boolean(arena, entry, "other_chips", true);
  const int64_t max_gpu_count = summary_get_max_gpu_count(&builder);
  if (state->counts_only_gpus) {
    if (max_gpu_count >= 0) node_add_integer(arena, entry, "max_gpus", max_gpu_count);
    return;
  }
  summary_add_if_positive(arena, entry, "declared_mib", capacity->declared_gpu_memory_mib);
  if (summary->add_pool_details) summary->add_pool_details(&builder);
  summary_add_range(arena, entry, "size", capacity->machine_count);
  summary_add_driver(&builder);
  if (max_gpu_count >= 0) node_add_integer(arena, entry, "max_gpus", max_gpu_count);
  if (summary->add_quota && !pool->is_cpu_only) summary->add_quota(&builder, max_gpu_count);
  price_summary_add(&builder, &price);
  cost_totals_add_pool(&state->cost_totals, pool, &price);
  node_summary_add(&builder, &operation->rule_context, &state->node_cache);
  add_unknown_fields(&builder);
}

static void run_show(Operation *operation, const void *data) {
  const ShowArguments *arguments = data;
  const InputList *inputs = &arguments->inputs;
  ShowState state = {
      .counts_only_gpus = arguments->counts_only_gpus,
      .pool_entries = node_add_list(operation->output_arena, operation->result_value, "pools"),
      .quota_summary = quota_summary_new(arena_new_child(operation->rule_context.arena)),
      .cost_totals = {.arena = arena_new_child(operation->rule_context.arena)},
      .line_finder = {.arena = arena_new_child(operation->rule_context.arena)},
      .node_cache = {.arena = arena_new_child(operation->rule_context.arena)}};
  operation_read_pools(operation, inputs->items, inputs->count, nullptr, show_pool, &state);
  quota_summary_add_to_result(state.quota_summary, operation->output_arena,
                              operation->result_value);
  cost_totals_add_to_result(&state.cost_totals, operation->output_arena, operation->result_value);
  operation_finalize_findings(operation);
}

accel_status accel_show(accel_result **out, accel_context *context, const accel_input *inputs,
                        size_t input_count, const accel_options *options, accel_error *error) {
  return operation_run(out, context, options, error, show_formats, run_show,
                       &(ShowArguments){{inputs, input_count}, false});
}

accel_status show_gpu_counts(accel_result **out, accel_context *context, const accel_input *inputs,
                             size_t input_count, const accel_options *options, accel_error *error) {
  return operation_run(out, context, options, error, nullptr, run_show,
                       &(ShowArguments){{inputs, input_count}, true});
}
