/* Resolves references. Each value is computed lazily and cached. */
#include "eval/terraform/module.h"

#include "eval/terraform/cache/memo.h"
#include "eval/terraform/convert.h"
#include "eval/terraform/environments.h"
#include "eval/terraform/functions/functions.h"
#include "eval/terraform/literals.h"
#include "eval/variables.h"

TfModule *tf_module_new(TfRun *run, TfModuleSource *module_source,
                        const TfInstance *call_instance) {
  TfModule *module = TF_NEW(run, TfModule);
  module->source = module_source;
  module->call_instance = call_instance;
  module->call_depth = call_instance ? call_instance->scope->module->call_depth + 1 : 0;
  module->scope.module = module;
  module->scope.is_memoizable = true;
  module->scope.is_conditional = call_instance && call_instance->scope->is_conditional;
  if (module->call_depth > TF_MAX_MODULE_DEPTH) {
    run->current_location = call_instance->block->location;
    tf_raise_limit_error(run, "module calls are nested more than %d deep", TF_MAX_MODULE_DEPTH);
  }
  tf_parse_module_source(run->walker, module_source);
  tf_mark_shared_literals(module_source);
  if (call_instance) return module;
  tf_read_default_variable_files(run->walker, module_source);
  NODE_FOREACH (variable, run->walker->query->variables)
    if (module_source->invalid_file_path || hash_map_get(&module_source->variables, variable->key))
      variable_mark_used(variable);
  return module;
}

/* Returns the TfBlock whose first member `instance->block` points to. */
static TfBlock *get_block(const TfInstance *instance) { return (TfBlock *)instance->block; }

TfModule *tf_get_child_module(TfRun *run, TfInstance *instance) {
  if (instance->child_module) return instance->child_module;
  TfModuleSource *callee =
      tf_resolve_callee(run->walker, instance->scope->module->source, get_block(instance));
  return instance->child_module = callee ? tf_module_new(run, callee, instance) : nullptr;
}

const TfValue *tf_new_cycle_unknown(TfRun *run, const char *name) {
  return tf_new_unknown(
      run, string_format(run->current_heap->arena, "%s, which depends on itself,", name),
      "break the cycle");
}

typedef const TfValue *(*ComputeFunction)(TfRun *run, void *context, const char *name);

static const TfValue *compute_memoized(TfRun *run, HashMap *cache, const char *name,
                                       ComputeFunction compute, void *context) {
  static const TfValue in_progress_sentinel;
  size_t length = strlen(name);
  tf_consume_steps_for_bytes(run, length);
  const TfValue *value = hash_map_get(cache, name);
  if (value == &in_progress_sentinel) {
    run->cycle_count++;
    return tf_new_cycle_unknown(run, name);
  }
  if (value) return value;
  TfHeap *saved_heap = run->current_heap;
  TfRecorder *saved_recorder = run->recorder;
  run->recorder = nullptr; /* The definition has another scope. */
  run->current_heap = &run->persistent_heap;
  name = string_copy_slice(tf_reserve_memory(run, length), name, length);
  tf_cache_put(run, cache, name, &in_progress_sentinel);
  value = compute(run, context, name);
  if (value->kind == TF_ERROR) {
    /* Terraform would abort here, so an enclosing `try` must not catch the error. */
    TfValue *unknown = tf_new_unknown(run, value->description, value->hint);
    unknown->location = value->location;
    unknown->is_invalid_index = value->is_invalid_index;
    value = unknown;
  }
  hash_map_put(run->current_heap->arena, cache, name, value);
  run->current_heap = saved_heap;
  run->recorder = saved_recorder;
  return value;
}

static const TfValue *make_unknown_reference(TfRun *run, const char *prefix, const char *name,
                                             const char *hint) {
  return tf_new_unknown(run, string_format(run->current_heap->arena, "%s.%s", prefix, name), hint);
}

const char *tf_format_invalid_file_hint(TfRun *run, const char *path) {
  return string_format(run->current_heap->arena, "fix %s, which could not be read or parsed", path);
}

static const TfValue *make_undeclared_reference(TfRun *run, const TfModule *module,
                                                const char *prefix, const char *name) {
  const char *invalid_file_path = module->source->invalid_file_path;
  module->source->has_undeclared_reference = true;
  return make_unknown_reference(run, prefix, name,
                                invalid_file_path
                                    ? tf_format_invalid_file_hint(run, invalid_file_path)
                                    : "declare it in this module");
}

/* Returns whether `expression` is false or "false"; Terraform converts a string to a bool. */
static bool is_false_literal(const HclExpression *expression) {
  return expression->kind == HCL_FALSE ||
         (expression->kind == HCL_STRING && string_equal(expression->text, "false"));
}

static bool is_declared_sensitive(const HclBody *declaration) {
  const HclExpression *sensitive_attribute = hcl_get_attribute(declaration, "sensitive");
  return sensitive_attribute && !is_false_literal(sensitive_attribute);
}

TfVariableDeclaration tf_get_variable_declaration(const TfModule *module, const char *name) {
  const TfBlock *declaration = hash_map_get(&module->source->variables, name);
  /* The declaration may be in a file that could not be parsed. */
  if (!declaration)
    return (TfVariableDeclaration){.is_nullable = true,
                                   .is_sensitive = module->source->invalid_file_path != nullptr};
  const HclBody *body = declaration->item.body;
  const HclExpression *nullable_attribute = hcl_get_attribute(body, "nullable");
  return (TfVariableDeclaration){.is_declared = true,
                                 .type = hcl_get_attribute(body, "type"),
                                 .default_value = hcl_get_attribute(body, "default"),
                                 .sensitive_argument = hcl_get_attribute(body, "sensitive"),
                                 .is_nullable =
                                     !nullable_attribute || !is_false_literal(nullable_attribute),
                                 .is_sensitive = is_declared_sensitive(body)};
}

TfAttributeDefinition tf_find_attribute_definition(TfRun *run, TfInstance *instance,
                                                   const char *name) {
  const TfModule *child = tf_get_child_module(run, instance);
  const TfBlock *output = child ? hash_map_get(&child->source->outputs, name) : nullptr;
  if (output)
    return (TfAttributeDefinition){.expression = hcl_get_attribute(output->item.body, "value"),
                                   .scope = &child->scope,
                                   .is_output = true,
                                   .is_sensitive = is_declared_sensitive(output->item.body)};
  if (!string_equal(instance->block->name, "resource")) return (TfAttributeDefinition){};
  return (TfAttributeDefinition){.expression = hcl_get_attribute(instance->block->body, name),
                                 .scope = instance->scope};
}

/* Parses `option` as -var does: its text is a string unless `type` requires an expression. */
static const TfValue *parse_variable_option(TfRun *run, const Node *option,
                                            const HclExpression *type, bool is_sensitive) {
  bool is_primitive =
      !type || (type->kind == HCL_IDENTIFIER && !string_equal(type->text, "any") &&
                !string_equal(type->text, "list") && !string_equal(type->text, "map"));
  if (is_primitive || !node_as_string(option) ||
      !string_equal(option->tag, run->walker->query->unparsed_variable_tag))
    return tf_value_from_node(run, option, false);
  Findings errors = {.arena = run->current_heap->arena};
  const HclExpression *parsed =
      hcl_parse_expression(run->current_heap->arena, option->text, run->current_location, &errors);
  const TfValue *value = parsed ? tf_evaluate(run, nullptr, parsed) : nullptr;
  if (value && !value->first_error_or_unknown) return value;
  if (type->kind == HCL_IDENTIFIER && string_equal(type->text, "any"))
    return tf_new_string(run, option->text);
  RAISE_ERROR(run->current_heap->arena, ACCEL_ERROR_USAGE,
              "the variable %s is a collection, so its value must be HCL, such as [\"a\"]: %s",
              option->key,
              parsed         ? "a string is not quoted"
              : is_sensitive ? "it has a syntax error"
                             : errors.items->message);
}

/* Returns `value`, which may be nullptr, unless `variable` is sensitive and `value` contains an
 * unknown. That may name an unquoted string, which would be the secret. */
static const TfValue *redact_unknown(TfRun *run, const char *name,
                                     const TfVariableDeclaration *variable, const TfValue *value) {
  if (!value || !value->first_error_or_unknown || !variable->is_sensitive) return value;
  return make_unknown_reference(run, "var", name,
                                "set it to a constant value, with strings in quotes");
}

static const TfValue *compute_constant(TfRun *run, const TfComputation *computation) {
  return tf_evaluate(run, nullptr, computation->expression);
}

/* Evaluates a variable's default, or its value in a variable file. */
static const TfValue *evaluate_constant(TfRun *run, const char *name,
                                        const TfVariableDeclaration *variable,
                                        const HclExpression *expression) {
  return redact_unknown(
      run, name, variable,
      tf_memoize(run, &(TfComputation){.compute = compute_constant, .expression = expression}));
}

/* Returns the value that the module call, --var or a variable file assigns to `name`, or nullptr.
 */
static const TfValue *find_assigned_value(TfRun *run, const TfModule *module, const char *name,
                                          const TfVariableDeclaration *variable) {
  if (module->call_instance) {
    const HclExpression *argument = hcl_get_attribute(module->call_instance->block->body, name);
    return argument ? tf_evaluate(run, module->call_instance->scope, argument) : nullptr;
  }
  const Node *option = hash_map_get(&run->walker->supplied_variables, name);
  if (option) {
    variable_mark_used(option);
    return parse_variable_option(run, option, variable->type, variable->is_sensitive);
  }
  const TfVariableValues *value_sources[] = {&run->walker->variable_file_values,
                                             &module->variable_file_values,
                                             &module->source->default_file_values};
  for (size_t i = 0; i < COUNT_OF(value_sources); i++) {
    if (value_sources[i]->invalid_file_path)
      return make_unknown_reference(
          run, "var", name, tf_format_invalid_file_hint(run, value_sources[i]->invalid_file_path));
    const HclExpression *expression = hash_map_get(&value_sources[i]->expressions, name);
    const bool is_in_input_values =
        module->input_values.map && value_sources[i] == &module->source->default_file_values;
    if (expression && !is_in_input_values)
      return evaluate_constant(run, name, variable, expression);
  }
  const char *encrypted_file_path = module->source->default_file_values.encrypted_file_path;
  if (encrypted_file_path && !hash_map_get(&module->source->default_file_values.expressions, name))
    return make_unknown_reference(
        run, "var", name,
        string_format(run->current_heap->arena, "%s may set it; decrypt that file, or pass %s",
                      encrypted_file_path, caller_format_variable(run->current_heap->arena, name)));
  if (module->input_values.map) {
    const TfValue *value = tf_get_member(run, module->input_values.map, name);
    return redact_unknown(run, name, variable,
                          value ? value : module->input_values.unknown_remainder);
  }
  const TfEnvironmentFile *complement =
      run->environment ? tf_find_complementary_file(run->environment, name) : nullptr;
  if (!complement) return nullptr;
  Arena *arena = run->current_heap->arena;
  return make_unknown_reference(
      run, "var", name,
      string_format(arena, "%s sets it; pass each file of a combination with %s", complement->path,
                    caller_format_option(arena, OPTION_VAR_FILE)));
}

static const char *format_module_variable_hint(TfRun *run, const TfModule *module,
                                               const char *name) {
  Arena *arena = run->current_heap->arena;
  if (module->call_instance) return string_format(arena, "set %s in the call to the module", name);
  if (run->unit) return string_format(arena, "set %s in the unit's inputs", name);
  return string_format(arena, "%s or %s", format_unset_variable_hint(arena, name),
                       caller_format_option_value(arena, OPTION_VAR_FILE, "FILE"));
}

static const TfValue *compute_sensitive_value(TfRun *run, const TfComputation *computation) {
  return tf_add_marks(run, computation->inputs->value, TF_MARK_SENSITIVE);
}

/* Marking copies all of `value`, which each call to the module may pass. */
static const TfValue *mark_variable_sensitive(TfRun *run, const TfVariableDeclaration *variable,
                                              const TfValue *value) {
  const TfComputation computation = {compute_sensitive_value, variable->sensitive_argument, nullptr,
                                     &(TfEntry){.value = value}, 1};
  return computation.expression ? tf_memoize(run, &computation)
                                : compute_sensitive_value(run, &computation);
}

static const TfValue *compute_variable(TfRun *run, void *context, const char *name) {
  const TfModule *module = context;
  const TfVariableDeclaration variable = tf_get_variable_declaration(module, name);
  const TfValue *value = find_assigned_value(run, module, name, &variable);
  if (value && value->kind == TF_NULL && !variable.is_nullable) value = nullptr;
  if (!value && variable.default_value)
    value = evaluate_constant(run, name, &variable, variable.default_value);
  /* The mark is added before the conversion, which can fail with an error that must not be located
   * at the value. */
  if (value && variable.is_sensitive) value = mark_variable_sensitive(run, &variable, value);
  if (value) return variable.type ? tf_apply_type(run, value, variable.type) : value;
  if (!variable.is_declared && module->source->invalid_file_path)
    return make_undeclared_reference(run, module, "var", name);
  return make_unknown_reference(run, "var", name, format_module_variable_hint(run, module, name));
}

static const TfValue *compute_local(TfRun *run, void *context, const char *name) {
  TfModule *module = context;
  const HclExpression *local = hash_map_get(&module->source->locals, name);
  return local ? tf_evaluate(run, &module->scope, local)
               : make_undeclared_reference(run, module, "local", name);
}

static const TfValue *compute_attribute(TfRun *run, void *context, const char *name) {
  TfInstance *instance = context;
  const TfAttributeDefinition attribute = tf_find_attribute_definition(run, instance, name);
  const TfValue *value =
      attribute.expression ? tf_evaluate(run, attribute.scope, attribute.expression) : nullptr;
  /* A provider may compute an attribute that is null. */
  if (value && (attribute.is_output || value->kind != TF_NULL))
    return tf_add_marks(run, value, attribute.is_sensitive ? TF_MARK_SENSITIVE : 0);
  return make_unknown_reference(run, get_block(instance)->address, name, TF_PLAN_HINT);
}

const TfValue *tf_get_instance_attribute(TfRun *run, TfInstance *instance, const char *name) {
  return compute_memoized(run, &instance->attribute_cache, name, compute_attribute, instance);
}

/* Returns path.module: the directory of `module`, relative to the root module. */
static const char *get_module_path(TfRun *run, const TfModule *module) {
  if (!module->call_instance) return ".";
  const char *caller_path = get_module_path(run, module->call_instance->scope->module);
  const char *source_attribute = tf_get_module_source_attribute(module->call_instance->block);
  return tf_normalize_path(
      tf_reserve_memory(run, 16 * (strlen(caller_path) + strlen(source_attribute))), caller_path,
      source_attribute);
}

static const TfValue *get_workspace(TfRun *run) {
  const Node *option = variables_use(run->walker->query->variables, "terraform.workspace");
  return option ? tf_value_from_node(run, option, false)
                : tf_new_unknown(
                      run, "terraform.workspace",
                      format_unset_variable_hint(run->current_heap->arena, "terraform.workspace"));
}

const TfValue *tf_resolve_reference(TfRun *run, TfModule *module, const char *prefix,
                                    const char *name) {
  if (string_equal(prefix, "var"))
    return compute_memoized(run, &module->variable_cache, name, compute_variable, module);
  if (string_equal(prefix, "local"))
    return compute_memoized(run, &module->local_cache, name, compute_local, module);
  if (string_equal(prefix, "path") && (string_equal(name, "module") || string_equal(name, "root")))
    return tf_new_string(run, *name == 'm' ? get_module_path(run, module) : ".");
  if (string_equal(name, "workspace") &&
      (string_equal(prefix, "terraform") || string_equal(prefix, "tofu")))
    return get_workspace(run);
  const TfValue *unknown = make_unknown_reference(run, prefix, name, TF_PLAN_HINT);
  tf_consume_steps_for_bytes(run, 16 * strlen(unknown->description));
  TfBlock *block =
      (TfBlock *)hash_map_get(&module->source->blocks_by_address, unknown->description);
  return block ? tf_expand_block(run, module, block)->reference_value : unknown;
}

const TfInstance *tf_find_referenced_instance(TfRun *run, const TfScope *scope,
                                              const HclExpression *expression) {
  if (!expression || expression->kind != HCL_ATTRIBUTE_ACCESS) return nullptr;
  const TfValue *object = tf_evaluate(run, scope, expression->first_operand);
  return object->kind == TF_UNKNOWN ? object->instance : nullptr;
}
