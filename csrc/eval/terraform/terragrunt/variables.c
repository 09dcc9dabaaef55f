#include "eval/terraform/terragrunt/variables.h"

#include "eval/terraform/convert.h"
#include "eval/terraform/functions/functions.h"
#include "eval/terraform/terragrunt/variable_files.h"

/* Terraform parses the text of a -var flag or an environment variable if it is for a collection. */
static bool is_collection_text(const char *text) { return strspn(text, "[{"); }

/* Returns the value of a variable that a -var flag or an environment variable sets to `text`, which
 * is a suffix of `string`. */
static const TfValue *parse_variable_text(TfRun *run, const TfValue *string, const char *text) {
  const TfValue *value =
      is_collection_text(text) ? terragrunt_evaluate_text(run, text) : tf_new_string(run, text);
  return tf_add_marks(run, value, tf_get_propagated_marks(string, false));
}

/* Returns the value of the variable `name` if Terraform gets `value` as text. It parses the text
 * only for a declared type that is not primitive. */
static const TfValue *pass_as_text(TfRun *run, const TfModule *module, const char *name,
                                   const TfValue *value) {
  const TfVariableDeclaration variable =
      module ? tf_get_variable_declaration(module, name) : (TfVariableDeclaration){};
  const HclExpression *type = variable.type;
  if (!tf_is_collection(value) || !variable.is_declared ||
      (type && (type->kind != HCL_IDENTIFIER || !string_equal(type->text, "string"))))
    return value;
  const SourceLocation saved_location = run->current_location;
  tf_use_operand_location(run, value);
  value = tf_call_function(run, "jsonencode", &(TfEntries){&(TfEntry){.value = value}, 1, 1});
  run->current_location = saved_location;
  return value;
}

/* Applies `assignment`, the "NAME=VALUE" in the known prefix of `argument`. */
static void apply_variable_assignment(TfRun *run, const TfValue *argument, const char *assignment,
                                      const TfModule *module, TfInputValues *inputs) {
  const char *separator = strchr(assignment, '=');
  if (!separator) {
    terragrunt_override_inputs(run, inputs, argument->first_error_or_unknown, false);
    return;
  }
  TfEntries values = {};
  const char *name = tf_new_substring(run, assignment, (size_t)(separator - assignment))->text;
  tf_push_entry(
      run, &values, name,
      tf_is_known(argument)
          ? pass_as_text(run, module, name, parse_variable_text(run, argument, separator + 1))
          : argument);
  terragrunt_override_inputs(run, inputs, tf_new_map(run, &values), false);
}

/* Go's flag package accepts one or two hyphens. */
static const char *normalize_flag(const char *argument) {
  return strspn(argument, "-") == 2 ? argument + 1 : argument;
}

/* Returns the value of `flag` if `argument` is "FLAG=VALUE" or follows "FLAG", or else nullptr. */
static const char *find_flag_value(const char *flag, const char *previous_argument,
                                   const char *argument) {
  if (previous_argument && string_equal(normalize_flag(previous_argument), flag)) return argument;
  const char *rest = string_strip_prefix(normalize_flag(argument), flag);
  return rest && *rest == '=' ? rest + 1 : nullptr;
}

/* Returns the text of `argument` or, if it is unknown, the literal text at the start of its
 * `expression`, which may be nullptr. */
static const char *get_known_prefix(const TfValue *argument, const HclExpression *expression) {
  if (argument->kind == TF_STRING) return argument->text;
  const HclExpression *first_part =
      expression && expression->kind == HCL_TEMPLATE ? expression->first_operand : nullptr;
  return first_part && first_part->kind == HCL_STRING ? first_part->text : "";
}

/* Applies the -var and -var-file flags in the `arguments` of an extra_arguments block. */
static void apply_variable_flags(TfRun *run, const TerragruntConfig *config, const HclBody *body,
                                 const TfModule *module, TfInputValues *inputs) {
  const TfValue *arguments = terragrunt_evaluate_attribute(run, config, body, "arguments");
  if (!arguments) return;
  if (!tf_is_sequence(arguments)) {
    terragrunt_override_inputs(run, inputs, arguments->first_error_or_unknown, false);
    return;
  }
  const HclExpression *list = hcl_get_attribute(body, "arguments"),
                      *item = list->kind == HCL_TUPLE ? list->first_operand : nullptr;
  const char *previous_text = nullptr;
  TF_FOREACH (entry, arguments) {
    const TfValue *argument = entry->value;
    run->current_location = list->location;
    tf_use_operand_location(run, argument);
    const char *text = get_known_prefix(argument, item),
               *path = find_flag_value("-var-file", previous_text, text),
               *assignment = find_flag_value("-var", previous_text, text);
    const bool is_flag_prefix = string_strip_prefix("-var-file", normalize_flag(text));
    if (path)
      terragrunt_apply_variable_file(
          run, config, argument->kind == TF_STRING ? tf_new_string(run, path) : argument, inputs);
    if (assignment) apply_variable_assignment(run, argument, assignment, module, inputs);
    /* An unknown argument may be either flag, unless its prefix is that of another. */
    if (!path && !assignment && is_flag_prefix)
      terragrunt_override_inputs(run, inputs, argument->first_error_or_unknown, false);
    previous_text = argument->kind == TF_STRING ? text : nullptr;
    if (item) item = item->next;
  }
}

static void apply_extra_arguments_block(TfRun *run, const TerragruntConfig *config,
                                        const HclBody *body, const TfModule *module,
                                        TfInputValues *inputs) {
  static const char *const list_names[] = {"required_var_files", "optional_var_files"};
  apply_variable_flags(run, config, body, module, inputs);
  for (size_t i = 0; i < COUNT_OF(list_names); i++) {
    const TfValue *paths = terragrunt_evaluate_attribute(run, config, body, list_names[i]);
    if (paths && tf_is_sequence(paths)) {
      TF_FOREACH (entry, paths) terragrunt_apply_variable_file(run, config, entry->value, inputs);
    } else if (paths) {
      terragrunt_override_inputs(run, inputs, paths->first_error_or_unknown, false);
    }
  }
}

/* Returns the value of a variable that is set by the environment variable `value`. */
static const TfValue *parse_environment_value(TfRun *run, const TfValue *value) {
  const SourceLocation saved_location = run->current_location;
  tf_use_operand_location(run, value);
  value = tf_convert_scalar(run, value, TF_STRING);
  if (value->kind == TF_STRING && is_collection_text(value->text))
    value = parse_variable_text(run, value, value->text);
  run->current_location = saved_location;
  return value;
}

/* Applies the TF_VAR_ members of `env_vars`. Terragrunt passes an input only if they lack it. */
static void apply_environment_variables(TfRun *run, const TerragruntConfig *config,
                                        const HclBody *body, TfInputValues *inputs) {
  const TfValue *environment = terragrunt_evaluate_attribute(run, config, body, "env_vars");
  if (!environment) return;
  if (environment->kind != TF_MAP) {
    terragrunt_override_inputs(run, inputs, environment->first_error_or_unknown, false);
    return;
  }
  run->current_location = hcl_get_attribute(body, "env_vars")->location;
  TfEntries values = {};
  TF_FOREACH (entry, environment) {
    const char *name = string_strip_prefix(entry->key, "TF_VAR_");
    if (name) tf_push_entry(run, &values, name, parse_environment_value(run, entry->value));
  }
  terragrunt_override_inputs(run, inputs, tf_new_map(run, &values), false);
}

typedef struct {
  const TerragruntConfig *config;
  const HclBody *body;
} ExtraArgumentsBlock;

typedef struct {
  ARRAY(ExtraArgumentsBlock *) blocks;
  HashMap blocks_by_label;
} ExtraArguments;

/* A block replaces the included one with the same label, at its position. */
static void add_extra_arguments_block(TfRun *run, const TerragruntConfig *config,
                                      const HclItem *item, ExtraArguments *extra_arguments) {
  const char *label = item->labels[0] ? item->labels[0] : "";
  ExtraArgumentsBlock *block =
      (ExtraArgumentsBlock *)hash_map_get(&extra_arguments->blocks_by_label, label);
  if (!block || block->config == config) {
    block = TF_NEW(run, ExtraArgumentsBlock);
    *ARRAY_PUSH(run->current_heap->arena, &extra_arguments->blocks) = block;
    tf_cache_put(run, &extra_arguments->blocks_by_label, label, block);
  }
  *block = (ExtraArgumentsBlock){config, item->body};
}

static void collect_extra_arguments(TfRun *run, const TerragruntConfig *config,
                                    const HclBody *terraform_body, void *extra_arguments) {
  HCL_FOREACH (item, terraform_body)
    if (terragrunt_is_block(item, "extra_arguments"))
      add_extra_arguments_block(run, config, item, extra_arguments);
}

/* Returns false if the block's `commands` are known, and have neither plan nor apply. */
static bool may_affect_deployment(TfRun *run, const ExtraArgumentsBlock *block) {
  const TfValue *commands =
      terragrunt_evaluate_attribute(run, block->config, block->body, "commands");
  if (!commands || !tf_is_sequence(commands) || commands->first_error_or_unknown) return true;
  TF_FOREACH (entry, commands)
    if (entry->value->kind == TF_STRING &&
        string_equals_any(entry->value->text, STRING_ARRAY("plan", "apply")))
      return true;
  return false;
}

/* Terragrunt passes each input that is not null in an environment variable, a collection as JSON.
 */
static const TfValue *pass_in_environment(TfRun *run, const TfModule *module,
                                          const TfValue *inputs) {
  TfEntries values = {};
  TF_FOREACH (entry, inputs)
    if (entry->value->kind != TF_NULL)
      tf_push_entry(run, &values, entry->key, pass_as_text(run, module, entry->key, entry->value));
  return tf_add_marks(run, tf_new_map(run, &values), inputs->marks);
}

TfInputValues terragrunt_evaluate_inputs(TfRun *run, const TerragruntConfig *config,
                                         const TfModule *module) {
  TfInputValues inputs = terragrunt_merge_inputs(run, config);
  ExtraArguments extra_arguments = {};
  terragrunt_visit_blocks(run, config, "terraform", collect_extra_arguments, &extra_arguments);
  ARRAY(ExtraArgumentsBlock) blocks = {};
  for (size_t i = 0; i < extra_arguments.blocks.count; i++)
    if (may_affect_deployment(run, extra_arguments.blocks.items[i]))
      *ARRAY_PUSH(run->current_heap->arena, &blocks) = *extra_arguments.blocks.items[i];
  for (size_t i = 0; i < blocks.count; i++)
    apply_environment_variables(run, blocks.items[i].config, blocks.items[i].body, &inputs);
  inputs.map = pass_in_environment(run, module, inputs.map);
  terragrunt_apply_default_variable_files(run, config, module, &inputs);
  for (size_t i = 0; i < blocks.count; i++)
    apply_extra_arguments_block(run, blocks.items[i].config, blocks.items[i].body, module, &inputs);
  return inputs;
}
