/* Implements the sandbox's callbacks: accel's operations and the host's functions. */
#include "lua/sandbox/definition.h"

#include "operations/rule_registry.h"
#include "operations/table/request.h"

/* Makes `request` inherit the evaluation date, the default region and the ignored built-in rules.
 * Policy ids are omitted, since the call runs no policies. */
static void prepare_request(const LuaDefinition *definition, Request *request) {
  const Operation *operation = definition->user_data;
  const accel_options *options = operation->options;
  Arena *arena = request->arena;
  request->context = operation->context;
  if (!request->options.as_of)
    request->options.as_of = date_format(arena, operation->rule_context.as_of);
  /* For `find` the region is a filter, which would change the pools that a definition returns. */
  if (!request->options.region && request->operation->option_groups & OPTION_GROUP_INPUTS)
    request->options.region = operation->rule_context.default_region;
  const RuleList rules = options->ignore_count ? registry_list_rules(arena) : (RuleList){};
  for (size_t i = 0; i < rules.count; i++)
    if (name_list_contains((NameList){options->ignore, options->ignore_count}, rules.items[i]->id))
      *ARRAY_PUSH(arena, &request->ignored_rule_ids) = rules.items[i]->id;
}

static void free_builder(void *data) { accel_builder_free(*(accel_builder **)data); }

static const Node *call_host_function(const LuaDefinition *definition, Arena *arena,
                                      const accel_function *function, const Node *arguments) {
  const Operation *operation = definition->user_data;
  accel_builder **builder = ARENA_NEW(arena, accel_builder *);
  arena_defer(arena, free_builder, builder);
  const Node *result = nullptr;
  accel_error error = {};
  accel_status status = accel_builder_new(builder, operation->context, &error);
  if (status == ACCEL_OK)
    status = function->call(&result, *builder, arguments, function->user, &error);
  if (!*builder || accel_builder_status(*builder) == ACCEL_ERROR_MEMORY)
    RAISE_ERROR(arena, ACCEL_ERROR_MEMORY, "out of memory");
  if (status == ACCEL_OK && accel_builder_status(*builder) != ACCEL_OK)
    status = error_set(&error, ACCEL_ERROR_USAGE, "its return value is not plain UTF-8 data");
  if (status != ACCEL_OK)
    RAISE_ERROR(arena, ACCEL_ERROR_INVALID, "accel.host.%s: %s", function->name,
                *error.message ? error.message : "the call failed");
  return result;
}

LuaDefinition definition_make(Operation *operation, const Source *source,
                              const char *require_root) {
  return (LuaDefinition){source,          require_root,       operation->options,
                         prepare_request, call_host_function, .user_data = operation};
}

bool definition_read(Operation *operation, ReadContext *context, const Source *source,
                     const char *directory, const PolicyTargets *policy_targets) {
  /* A definition's author controls the files under the root. */
  const char *root = policy_targets ? nullptr : operation->options->root;
  Findings *findings = context->findings;
  const size_t first_finding_index = findings->count;
  LuaDefinition definition = definition_make(operation, source, root ? root : directory);
  definition.policy_targets = policy_targets;
  const bool depends_on_root = sandbox_run(&definition, context, &operation->declared_policies);
  /* Lua's error messages quote the source text, at compile time and at run time. */
  for (size_t i = first_finding_index; source_is_private(source) && i < findings->count; i++)
    if (!findings->items[i].pool_location.source)
      finding_redact(findings->arena, &findings->items[i]);
  return depends_on_root && !root;
}
