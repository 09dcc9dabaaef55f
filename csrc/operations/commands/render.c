#include "base/caller.h"
#include "dialects/lua/lua.h"
#include "dialects/terraform/terraform.h"
#include "model/pool_filter.h"
#include "model/redact.h"
#include "operations/operation.h"
#include "operations/pool_writing.h"
#include "operations/rule_registry.h"
#include "report/findings.h"
#include "rules/engine.h"
#include "rules/regions.h"

typedef struct {
  const OutputFormat *format;
  PoolList pools;
} RenderContext;

/* Returns whether the output preserves the count or condition that disables `pool`. */
static bool preserves_disabling_condition(const OutputFormat *format, const Pool *pool) {
  return pool->has_native_condition &&
         writer_is_round_trip(&(PoolWriter){
             .dialect = output_format_get_dialect(format, pool->provider), .pool = pool});
}

static void report_skipped_pool(Operation *operation, const Pool *pool, const char *reason) {
  const char *pool_name = pool->fields[FIELD_NAME].string;
  findings_add(
      &operation->pending_findings, &rule_left_behind, pool->location, "%s is not rendered: %s",
      pool_name ? string_quote(operation->rule_context.arena, pool_name) : "this pool", reason);
}

/* Returns whether `pool` is omitted from the output, and reports it if so. */
static bool report_if_skipped(Operation *operation, const OutputFormat *format, const Pool *pool,
                              bool is_valid) {
  Arena *arena = operation->rule_context.arena;
  const Provider *provider = pool->provider;
  if (!output_format_get_dialect(format, provider)) {
    report_skipped_pool(operation, pool,
                        string_format(arena, "%s cannot represent a %s %s", format->name,
                                      provider->display_name, provider->pool_noun));
    const StringList format_names = output_format_list_names(arena, provider);
    findings_set_hint(&operation->pending_findings, "render it to %s",
                      string_list_format_series(arena, &format_names, "or"));
    return true;
  }
  const char *reason = nullptr;
  if (pool->is_disabled && !(is_valid && (pool_is_named_by_filter(pool, operation->options->pool) ||
                                          preserves_disabling_condition(format, pool))))
    reason = "it is disabled";
  const char *region = operation->options->region;
  if (!reason && region && !provider_has_region_name(provider, region))
    reason = string_format(arena, "a %s %s cannot be in %s", provider->display_name,
                           provider->pool_noun, region);
  if (reason) report_skipped_pool(operation, pool, reason);
  return reason;
}

/* To write such a pool would deploy it to every region, and to omit it would delete it. */
static void reject_unknown_region(Operation *operation, const Pool *pool) {
  const RuleContext *context = &operation->rule_context;
  if (!operation->options->region || regions_get_pool_region(context, pool).state != STATE_UNKNOWN)
    return;
  findings_add(context->findings, &rule_cannot_render, pool->location,
               "the %s's region is not known, so it may not be %s", pool->provider->pool_noun,
               context->default_region);
  findings_set_hint(context->findings, "give its variable or reference a value, or omit %s",
                    caller_format_option(context->arena, OPTION_REGION));
}

static void collect_pool(Operation *operation, Pool *pool, const Capacity *capacity, bool is_valid,
                         void *data) {
  RenderContext *render_context = data;
  RuleContext *rule_context = &operation->rule_context;
  if (report_if_skipped(operation, render_context->format, pool, is_valid) ||
      (!is_valid && !render_context->format->skips_render_defaults))
    return;
  const ProviderOutputs *outputs = pool->provider->outputs;
  if (outputs && outputs->migrate_deprecated_fields) outputs->migrate_deprecated_fields(pool);
  if (is_valid) reject_unknown_region(operation, pool);
  regions_apply_default(rule_context, pool, capacity);
  if (!render_context->format->skips_render_defaults)
    rules_apply_render_defaults(rule_context, pool, capacity);
  *ARRAY_PUSH(rule_context->arena, &render_context->pools) = pool;
}

static bool has_several_regions(const RuleContext *context, const PoolList *pools) {
  const char *first_name = regions_get_pool_region(context, pools->items[0]).name;
  for (size_t i = 1; i < pools->count; i++)
    if (!string_equal(regions_get_pool_region(context, pools->items[i]).name, first_name))
      return true;
  return false;
}

static void raise_multiple_pools(Operation *operation, const RenderContext *render_context) {
  Arena *arena = operation->rule_context.arena;
  const char *selected_name = operation->options->pool;
  const PoolList *pools = &render_context->pools;
  const char *dialect_name = render_context->format->name;
  StringList suggested_names = {};
  for (size_t i = 0; i < pools->count; i++)
    operation_add_suggested_pool_name(operation, &suggested_names,
                                      pool_get_display_name(pools->items[i]));
  if (suggested_names.count < 2 && pool_is_named_by_filter(pools->items[0], selected_name))
    RAISE_ERROR(arena, ACCEL_ERROR_USAGE, "%s can contain only one pool, but %zu are named %s%s",
                dialect_name, pools->count, string_quote(arena, selected_name),
                has_several_regions(&operation->rule_context, pools)
                    ? string_format(arena, "; select a region with %s",
                                    caller_format_option(arena, OPTION_REGION))
                    : "");
  RAISE_ERROR(arena, ACCEL_ERROR_USAGE,
              "%s can contain only one pool, but %s; select one with %s%s%s", dialect_name,
              selected_name ? string_format(arena, "%zu match %s", pools->count,
                                            string_quote(arena, selected_name))
                            : string_format(arena, "there are %zu", pools->count),
              caller_format_option(arena, OPTION_POOL), suggested_names.count ? ", such as " : "",
              string_list_format_series(arena, &suggested_names, "or"));
}

/* Returns whether every error comes from a rule on a fully read pool, so that the pool can still be
 * migrated. */
static bool has_only_pool_rule_errors(const Node *findings) {
  NODE_FOREACH (finding, findings) {
    const char *id = node_get_string(finding, "rule");
    if (string_equal(node_get_string(finding, "severity"), "error") && !registry_is_pool_rule(id))
      return false;
  }
  return true;
}

static bool can_write_output(const Operation *operation, const OutputFormat *format) {
  return format->skips_render_defaults ? has_only_pool_rule_errors(operation->flushed_findings)
                                       : operation_is_passing(operation);
}

void operation_render(Operation *operation, const accel_input *inputs, size_t input_count,
                      const char *dialect_name) {
  Arena *arena = operation->rule_context.arena;
  RenderContext render_context = {.format = output_format_require(arena, dialect_name)};
  operation->is_rendering = true;
  /* The other dialects only define pools, so no one expects a job in them. */
  operation->reports_unread_jobs =
      !operation->options->pool && (render_context.format == &lua_output_format ||
                                    render_context.format->writes_workload_manifest);
  operation_read_pools(operation, inputs, input_count, arena, collect_pool, &render_context);
  if (!can_write_output(operation, render_context.format)) return;
  terraform_assign_labels(arena, &render_context.pools);
  if (render_context.format->is_single_pool && render_context.pools.count > 1)
    raise_multiple_pools(operation, &render_context);
  WriteContext write_context =
      operation_make_write_context(arena, &operation->pending_findings, &operation->rule_context);
  write_context.out = buffer_make(operation->output_arena);
  if (render_context.pools.count)
    render_context.format->write(&write_context, &render_context.pools);
  else if (operation->pool_count)
    findings_add(write_context.findings, &rule_cannot_render, (SourceLocation){},
                 "none of the pools can be written as %s", dialect_name);
  pool_redact_quoting_findings(render_context.pools.items, render_context.pools.count,
                               write_context.findings);
  bool has_write_error = findings_find_error(write_context.findings, 0);
  operation_flush_findings(operation);
  if (has_write_error || !can_write_output(operation, render_context.format)) {
    operation->is_ok = false;
    return;
  }
  node_add(operation->result_value, "text", node_new(operation->output_arena, NODE_STRING))->text =
      buffer_get_string(&write_context.out);
}

typedef struct {
  InputList inputs;
  const char *dialect_name;
} RenderRequest;

static void run_render(Operation *operation, const void *arguments) {
  const RenderRequest *request = arguments;
  operation_render(operation, request->inputs.items, request->inputs.count, request->dialect_name);
  operation_finalize_findings(operation);
}

accel_status accel_render(accel_result **out, accel_context *context, const accel_input *inputs,
                          size_t input_count, const char *dialect, const accel_options *options,
                          accel_error *error) {
  return operation_run(out, context, options, error, render_formats, run_render,
                       &(RenderRequest){{inputs, input_count}, dialect});
}
