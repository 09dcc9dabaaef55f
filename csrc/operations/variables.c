#include "operations/variables.h"

#include "base/caller.h"
#include "eval/variables.h"

static const Node *build_variable_map(Arena *arena, const accel_options *options) {
  Node *map = variables_new_map(arena);
  for (size_t i = 0; i < options->variable_count; i++) {
    const accel_variable *variable = &options->variables[i];
    Node *value = variable->value ? node_clone(arena, variable->value)
                                  : node_new_string(arena, variable->text);
    if (!variable->value) value->tag = TAG_UNTYPED_VARIABLE;
    variables_set(arena, map, string_copy(arena, variable->name), value);
  }
  return map;
}

/* Returns the names whose last assignment is among the first `position` variables. */
static StringList list_preceding_names(Arena *arena, const accel_options *options,
                                       size_t position) {
  StringList names = {};
  HashMap seen_names = {};
  for (size_t i = options->variable_count; i--;) {
    const char *name = options->variables[i].name;
    if (hash_map_add_key(arena, &seen_names, name) && i < position)
      *ARRAY_PUSH(arena, &names) = name;
  }
  return names;
}

void variables_add_to_context(ReadContext *context, const accel_options *options) {
  Arena *arena = context->arena;
  const size_t file_count = options->variable_file_count;
  StringList *preceding_names = ARENA_ARRAY(arena, StringList, file_count);
  for (size_t i = 0; options->variable_file_positions && i < file_count; i++)
    preceding_names[i] = list_preceding_names(arena, options, options->variable_file_positions[i]);
  context->variables = build_variable_map(arena, options);
  const Source **sources = ARENA_ARRAY(arena, const Source *, file_count);
  for (size_t i = 0; i < file_count; i++) {
    const accel_input *file = &options->variable_file_inputs[i];
    *ARRAY_PUSH(arena, &context->variable_files) = file->name;
    if (file->kind != INPUT_PATH) sources[i] = input_load_source(arena, file);
  }
  context->variable_file_sources = sources;
  context->preceding_variable_names = preceding_names;
}

void operation_report_unused_variables(Operation *operation, const Node *variables) {
  Findings *findings = &operation->pending_findings;
  NODE_FOREACH (variable, variables) {
    if (variable->is_used_variable) continue;
    findings_add(findings, &rule_unused_input, (SourceLocation){}, "no input uses the variable %s",
                 string_quote(findings->arena, variable->key))
        ->severity = ACCEL_SEVERITY_WARNING;
    findings_set_hint(findings, "correct its name in %s, or remove it",
                      caller_format_option(findings->arena, OPTION_VAR));
  }
  operation_flush_findings(operation);
}
