#include "operations/table/request.h"

#include "base/caller.h"
#include "operations/context.h"
#include "operations/project/configure.h"
#include "operations/result.h"

static void free_result_and_fleet(void *data) {
  Request *request = data;
  accel_result_free(request->result);
  accel_fleet_free(request->fleet);
}

Request *request_new(Arena *arena, const OperationDescriptor *operation, Frontend frontend) {
  Request *request = ARENA_NEW(arena, Request);
  *request = (Request){.arena = arena,
                       .operation = operation,
                       .frontend = frontend,
                       .options = accel_options_default(),
                       .workload = accel_workload_default(),
                       .probe_options = accel_probe_options_default(),
                       .report_format = "text",
                       .color_mode = "auto"};
  arena_defer(arena, free_result_and_fleet, request);
  return request;
}

static void require_success(const Request *request, accel_status status) {
  if (status != ACCEL_OK) RAISE_ERROR(request->arena, status, "%s", request->error.message);
}

static void configure_projects(Request *request) {
  const InputArray *operands = request->inputs.count ? &request->inputs : &request->old_inputs;
  const accel_input *expected_pool = request->probe_options.expect;
  const ProjectRequest projects = {
      .file = request->config,
      .operands = expected_pool ? (InputList){expected_pool, 1}
                                : (InputList){operands->items, operands->count},
      .old_operand_path = request->old_inputs.count && request->old_inputs.items->kind == INPUT_PATH
                              ? request->old_inputs.items->name
                              : nullptr,
      .other_catalogs = {request->catalogs.items, request->catalogs.count},
      .options = &request->options,
      .provider_name = request->provider};
  request->context->handler.caller = request->arena->handler->caller;
  require_success(request,
                  context_configure_projects(request->context, &projects, &request->error));
}

/* The caller's catalog files come last, so that they override a project's. */
static void prepare_context(Request *request) {
  const bool is_command = request->frontend == FRONTEND_CLI; /* Its context is its own already. */
  if (request->config && request->should_ignore_config)
    RAISE_ERROR(request->arena, ACCEL_ERROR_USAGE, "--config and --no-config exclude each other");
  if (!is_command && request->config) {
    request->context = context_new_in_arena(request->context, request->arena);
  } else if (!is_command && request->catalogs.count) {
    request->context =
        context_get_with_overlays(request->context, request->arena,
                                  (InputList){request->catalogs.items, request->catalogs.count});
    return;
  }
  if (request->config || (is_command && !request->should_ignore_config))
    configure_projects(request);
  for (size_t i = 0; i < request->catalogs.count; i++)
    require_success(request, accel_context_add_catalog_input(
                                 request->context, &request->catalogs.items[i], &request->error));
}

static void copy_lists_to_options(Request *request) {
  accel_options *options = &request->options;
  options->ignore = request->ignored_rule_ids.items;
  options->ignore_count = request->ignored_rule_ids.count;
  options->variables = request->variables.items;
  options->variable_count = request->variables.count;
  options->variable_file_inputs = request->variable_files.items;
  options->variable_file_count = request->variable_files.count;
  options->listings = request->listings.items;
  options->listing_count = request->listings.count;
  options->exclude = request->exclude_patterns.items;
  options->exclude_count = request->exclude_patterns.count;
  options->functions = request->functions.items;
  options->function_count = request->functions.count;
  options->modules = request->modules.items;
  options->module_count = request->modules.count;
  options->policies = request->policies.items;
  options->policy_count = request->policies.count;
}

/* Appends the positioned variable files to the others, which come before all variables. */
static void merge_variable_files(Request *request) {
  InputArray *files = &request->variable_files;
  const size_t positioned_count = request->positioned_variable_files.count;
  size_t *positions = ARENA_ARRAY(request->arena, size_t, files->count + positioned_count);
  for (size_t i = 0; i < positioned_count; i++) {
    const PositionedFile positioned = request->positioned_variable_files.items[i];
    positions[files->count] = positioned.position;
    *ARRAY_PUSH(request->arena, files) = positioned.file;
  }
  request->options.variable_file_positions = positions;
}

void request_run(Request *request) {
  merge_variable_files(request);
  if (request->variable_files.count && !request->inputs.count && !request->probe_options.expect)
    RAISE_ERROR(request->arena, ACCEL_ERROR_USAGE,
                "%s applies to Terraform inputs, and none is given",
                caller_format_option(request->arena, OPTION_VAR_FILE));
  copy_lists_to_options(request);
  prepare_context(request);
  if (request->operation->classify_operands) request->operation->classify_operands(request);
  if (request->operation->validate) request->operation->validate(request);

  Caller *caller = &request->context->handler.caller;
  const Caller saved_caller = *caller;
  *caller = request->arena->handler->caller;
  const accel_status status = request->operation->run(request);
  *caller = saved_caller;
  if (status == ACCEL_ERROR_REFUSED && request->result) request_get_value_or_raise(request);
  require_success(request, status);
}

/* Returns the prefix that locates `finding` in a message, or "". */
static const char *format_location_prefix(Arena *arena, const accel_finding *finding) {
  if (!finding->file) return "";
  if (finding->line) return string_format(arena, "%s:%u: ", finding->file, finding->line);
  if (finding->key_path) return string_format(arena, "%s: %s: ", finding->file, finding->key_path);
  return string_format(arena, "%s: ", finding->file);
}

const char *request_format_most_severe_finding(const Request *request) {
  Arena *arena = request->arena;
  const accel_finding *finding = result_find_most_severe_finding(request->result);
  if (!finding) return string_format(arena, "%s failed", request->operation->name);
  return string_format(arena, "%s%s%s%s [%s]", format_location_prefix(arena, finding),
                       finding->message, finding->hint ? "; " : "",
                       finding->hint ? finding->hint : "", finding->rule);
}

const Node *request_get_value_or_raise(const Request *request) {
  if (accel_result_ok(request->result)) return accel_result_value(request->result);
  RAISE_ERROR(request->arena, ACCEL_ERROR_REFUSED, "%s",
              request_format_most_severe_finding(request));
}

void request_reject_omissions(const Request *request, const Rule *rule) {
  Buffer omissions = buffer_make(request->arena);
  const accel_finding *finding;
  for (size_t i = 0; (finding = accel_result_finding(request->result, i)); i++) {
    if (!string_equal(finding->rule, rule->id)) continue;
    buffer_append_format(&omissions, "; %s%s", format_location_prefix(request->arena, finding),
                         finding->message);
  }
  if (omissions.length)
    RAISE_ERROR(request->arena, ACCEL_ERROR_REFUSED,
                "the result is incomplete; to accept it, pass %s%s",
                caller_format_option_value(request->arena, OPTION_IGNORE, rule->id),
                buffer_get_string(&omissions));
}
