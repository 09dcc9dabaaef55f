#include "operations/operation.h"

#include "base/caller.h"
#include "loader/listings/listing.h"
#include "operations/handle.h"
#include "operations/project/projects.h"
#include "operations/result.h"
#include "rules/regions.h"

typedef struct {
  Operation operation;
  accel_options options; /* The caller's options, converted to the current layout. */
  accel_result *result;
  void (*body)(Operation *operation, const void *arguments);
  const void *arguments;
  const ProjectSearch *project_search;
} OperationCall;

static void validate_option_array(Arena *arena, const void *items, size_t count,
                                  const char *description) {
  if (count && !items)
    RAISE_ERROR(arena, ACCEL_ERROR_USAGE, "the options' %s are NULL, but their count is not 0",
                description);
}

static void validate_file_inputs(Arena *arena, const accel_input *inputs, size_t count,
                                 const char *description) {
  validate_option_array(arena, inputs, count, description);
  for (size_t i = 0; i < count; i++)
    if (!input_is_file(&inputs[i]))
      RAISE_ERROR(arena, ACCEL_ERROR_USAGE,
                  "one of the options' %s is NULL, or is neither a path nor text", description);
}

static void validate_option_array_items(Arena *arena, const accel_options *options) {
  for (size_t i = 0; i < options->ignore_count; i++)
    if (!options->ignore[i]) RAISE_ERROR(arena, ACCEL_ERROR_USAGE, "an ignored rule is NULL");
  for (size_t i = 0; i < options->exclude_count; i++)
    if (!options->exclude[i]) RAISE_ERROR(arena, ACCEL_ERROR_USAGE, "an exclude pattern is NULL");
  for (size_t i = 0; i < options->variable_count; i++) {
    const accel_variable *variable = &options->variables[i];
    if (!variable->name || !(variable->text || variable->value))
      RAISE_ERROR(arena, ACCEL_ERROR_USAGE, "a variable needs a name, and a text or a value");
  }
  for (size_t i = 0; i < options->function_count; i++)
    if (!options->functions[i].name || !options->functions[i].call)
      RAISE_ERROR(arena, ACCEL_ERROR_USAGE, "a function needs a name and a callback");
  for (size_t i = 0; i < options->module_count; i++) {
    const accel_module *module = &options->modules[i];
    if (!module->name || !module->text)
      RAISE_ERROR(arena, ACCEL_ERROR_USAGE, "a module needs a name and a text");
    if (string_strip_prefix(module->name, "accel") &&
        strcspn(module->name, "./") == strlen("accel"))
      RAISE_ERROR(arena, ACCEL_ERROR_USAGE,
                  "the module name %s is reserved for accel's own modules",
                  string_quote(arena, module->name));
  }
}

static void validate_options(Arena *arena, const accel_options *options) {
  if (options->version < 1 || options->version > ACCEL_OPTIONS_VERSION)
    RAISE_ERROR(arena, ACCEL_ERROR_USAGE,
                "invalid options version; initialize them with accel_options_default()");
  validate_option_array(arena, options->ignore, options->ignore_count, "ignored rules");
  validate_option_array(arena, options->variables, options->variable_count, "variables");
  validate_option_array(arena, options->functions, options->function_count, "functions");
  validate_option_array(arena, options->exclude, options->exclude_count, "exclude patterns");
  validate_option_array(arena, options->modules, options->module_count, "modules");
  validate_option_array(arena, options->policies, options->policy_count, "policies");
  validate_file_inputs(arena, options->listings, options->listing_count, "listings");
  validate_file_inputs(arena, options->variable_file_inputs, options->variable_file_count,
                       "variable files");
  validate_option_array_items(arena, options);
  if (options->region) regions_validate_name(arena, options->region);
}

void options_resolve_variable_files(Arena *arena, accel_options *options) {
  if (options->variable_file_inputs || !options->variable_files) return;
  accel_input *files = ARENA_ARRAY(arena, accel_input, options->variable_file_count);
  for (size_t i = 0; i < options->variable_file_count; i++)
    files[i] = accel_input_path(options->variable_files[i]);
  options->variable_file_inputs = files;
}

void options_require_pool_input(Arena *arena, const accel_options *options, bool has_input,
                                const char *input_name) {
  if (options->pool && !has_input)
    RAISE_ERROR(arena, ACCEL_ERROR_USAGE, "%s selects a pool from %s, which is not given",
                caller_format_option(arena, OPTION_POOL), input_name);
}

/* Copies only the members that exist in the caller's version of accel_options. validate_options
 * rejects a version that is not listed. */
static accel_options copy_options(const accel_options *caller_options) {
  static const size_t size_by_version[ACCEL_OPTIONS_VERSION + 1] = {
      [1] = offsetof(accel_options, exclude), [2] = sizeof(accel_options)};
  if (!caller_options) return accel_options_default();
  accel_options options = {};
  if (caller_options->version < COUNT_OF(size_by_version))
    memcpy(&options, caller_options, size_by_version[caller_options->version]);
  return options;
}

static Date parse_as_of_date(Arena *arena, const char *as_of) {
  Date date;
  if (!as_of) return date_get_today();
  if (!date_parse(as_of, &date))
    RAISE_ERROR(arena, ACCEL_ERROR_USAGE, "the as-of date %s is not a valid YYYY-MM-DD date",
                string_quote(arena, as_of));
  return date;
}

static void load_region_options(Operation *operation) {
  const accel_options *options = operation->options;
  RuleContext *context = &operation->rule_context;
  context->default_region = options->region;
  if (options->listing_count)
    context->listings = listings_read_files(
        context->arena, &operation->context->listing_cache, context->catalog,
        (InputList){options->listings, options->listing_count}, context->findings);
}

static void run_operation_call(void *data) {
  OperationCall *call = data;
  Operation *operation = &call->operation;
  Arena *arena = operation->rule_context.arena;
  options_resolve_variable_files(arena, &call->options);
  validate_options(arena, operation->options);
  operation->rule_context.as_of = parse_as_of_date(arena, operation->options->as_of);
  operation->pending_findings.arena = arena_new_child(arena);
  operation->suppression_comment_arena = arena_new_child(arena);
  operation->result_value = node_new(operation->output_arena, NODE_MAP);
  operation->flushed_findings = node_new(operation->output_arena, NODE_LIST);
  operation->rule_summaries = node_new(operation->output_arena, NODE_MAP);
  load_region_options(operation);
  projects_load(operation, call->project_search);
  call->body(operation, call->arguments);
  projects_add_to_result(operation);
  call->result->value = operation->result_value;
  call->result->is_ok = operation->is_ok;
  result_build_finding_array(call->result);
}

accel_status operation_run(accel_result **out, accel_context *context, const accel_options *options,
                           accel_error *error, const ReportFormat *formats,
                           void (*body)(Operation *operation, const void *arguments),
                           const void *arguments) {
  if (out) *out = nullptr;
  if (!out || !context)
    return error_set(error, ACCEL_ERROR_USAGE,
                     "the output pointer and the context must not be NULL");
  accel_result *result = handle_new(&context->arena.allocator, sizeof *result);
  if (!result) return error_set(error, ACCEL_ERROR_MEMORY, "out of memory");
  result->formats = formats;
  result->arena.handler = &context->handler;

  const Caller saved_caller = context->handler.caller;
  context->handler.caller.accepts_workload_argument = false;
  Arena arena = arena_make(&context->arena.allocator, &context->handler);
  OperationCall call = {
      .options = copy_options(options), .result = result, .body = body, .arguments = arguments};
  call.operation = (Operation){
      .context = context,
      .options = &call.options,
      .caller_options = &call.options,
      .rule_context = {.arena = &arena,
                       .catalog = context->catalog,
                       .findings = &call.operation.pending_findings},
      .output_arena = &result->arena,
      .skipped.arena = &result->arena,
      .is_ok = true,
  };
  /* The project files do not apply to the operations that a definition or a policy calls. */
  call.project_search = context->project_search;
  context->project_search = nullptr;
  accel_status status = run_and_capture_error(&context->handler, run_operation_call, &call, error);
  context->project_search = call.project_search;
  context->handler.caller = saved_caller;
  arena_free(&arena);
  result->arena.handler = nullptr; /* The result may outlive the context. */
  if (status == ACCEL_OK)
    *out = result;
  else
    accel_result_free(result);
  return status;
}
