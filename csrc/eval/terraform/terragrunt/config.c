#include "eval/terraform/terragrunt/config.h"

#include "eval/terraform/terragrunt/functions.h"

const TfValue *terragrunt_evaluate_attribute(TfRun *run, const TerragruntConfig *config,
                                             const HclBody *body, const char *name) {
  const HclExpression *expression = hcl_get_attribute(body, name);
  return expression ? tf_evaluate(run, &config->module.scope, expression) : nullptr;
}

bool terragrunt_is_block(const HclItem *item, const char *name) {
  return item->body && string_equal(item->name, name);
}

static const TfValue *new_empty_map(TfRun *run) { return tf_new_map(run, &(TfEntries){}); }

TerragruntFile *terragrunt_read_referenced_file(TfRun *run, const TerragruntFile *unit,
                                                const char *path, const TfValue **unknown) {
  const TerragruntPathStatus status = terragrunt_get_path_status(run, path);
  if (status == TERRAGRUNT_PATH_INACCESSIBLE) {
    *unknown = terragrunt_new_inaccessible_unknown(run);
    return nullptr;
  }
  /* The name of a missing file is not quoted, since it may be computed from a secret. */
  if (status == TERRAGRUNT_PATH_MISSING) {
    *unknown = tf_new_error(run, "the Terragrunt file does not exist");
    return nullptr;
  }
  if (!string_ends_with(path, ".hcl") && !string_ends_with(path, ".tfvars") &&
      !string_ends_with(path, ".tfvars.json")) {
    *unknown = tf_new_unsupported(run, "a Terragrunt file that is not a .hcl or .tfvars file");
    return nullptr;
  }
  TerragruntFile *file =
      terragrunt_read_file(run->walker, terragrunt_get_display_path(run, unit, path), false);
  if (file->body) return file;
  *unknown = tf_new_unknown(run, "a value of an invalid Terragrunt file",
                            tf_format_invalid_file_hint(run, file->name));
  return nullptr;
}

static TerragruntConfig *allocate_config(TfRun *run, const TerragruntFile *unit,
                                         const TerragruntFile *file, const char *directory) {
  TerragruntConfig *config = TF_NEW(run, TerragruntConfig);
  *config = (TerragruntConfig){.module = {.source = (TfModuleSource *)&file->declarations,
                                          .scope.module = &config->module,
                                          .call_function = terragrunt_call_function},
                               .file = file,
                               .unit = unit,
                               .directory = directory};
  return config;
}

/* Merges as Terragrunt does: recursively and with lists concatenated if `is_deep`, and otherwise by
 * top-level key. */
static const TfValue *merge_values(TfRun *run, const TfValue *parent, const TfValue *child,
                                   bool is_deep) {
  TfEntries entries = {};
  if (parent->kind != child->kind || !tf_is_collection(child)) return child;
  tf_push_entries(run, &entries, parent);
  TF_FOREACH (entry, child) {
    const TfValue *parent_member =
        is_deep && entry->key ? tf_get_member(run, parent, entry->key) : nullptr;
    tf_push_entry(run, &entries, entry->key,
                  parent_member ? merge_values(run, parent_member, entry->value, true)
                                : entry->value)
        ->key_location = entry->key_location;
  }
  const SourceLocation saved_location = run->current_location;
  run->current_location = child->location;
  const TfValue *merged =
      child->kind == TF_MAP ? tf_new_map(run, &entries) : tf_new_list(run, &entries);
  run->current_location = saved_location;
  return tf_add_marks(run, merged, parent->marks | child->marks);
}

void terragrunt_override_inputs(TfRun *run, TfInputValues *inputs, const TfValue *overrides,
                                bool is_deep) {
  if (!overrides || overrides->kind == TF_NULL) return;
  if (overrides->kind == TF_MAP)
    inputs->map = merge_values(run, inputs->map, overrides, is_deep);
  else
    *inputs = (TfInputValues){new_empty_map(run), tf_is_known(overrides)
                                                      ? tf_new_error(run, "inputs must be a map")
                                                      : overrides};
}

/* Applies `expression`, which may be nullptr. The arguments of merge() are applied one by one, so
 * that an unknown one, such as decrypted secrets, does not hide those after it. */
static void apply_inputs_expression(TfRun *run, const TerragruntConfig *config,
                                    const HclExpression *expression, TfInputValues *inputs) {
  if (!expression) return;
  bool is_merge = expression->kind == HCL_CALL && string_equal(expression->text, "merge");
  for (const HclExpression *argument = expression->first_operand; is_merge && argument;
       argument = argument->next)
    is_merge = argument->kind != HCL_SPREAD;
  if (!is_merge) {
    terragrunt_override_inputs(run, inputs, tf_evaluate(run, &config->module.scope, expression),
                               false);
    return;
  }
  for (const HclExpression *argument = expression->first_operand; argument;
       argument = argument->next)
    apply_inputs_expression(run, config, argument, inputs);
}

/* The last include is merged into the configuration first, so it overrides the earlier ones. */
TfInputValues terragrunt_merge_inputs(TfRun *run, const TerragruntConfig *config) {
  TfInputValues inputs = {new_empty_map(run), nullptr};
  apply_inputs_expression(run, config, hcl_get_attribute(config->file->body, "inputs"), &inputs);
  for (size_t i = config->includes.count; i-- && !inputs.unknown_remainder;) {
    const TerragruntInclude *include = &config->includes.items[i];
    if (include->merge_strategy == TERRAGRUNT_MERGE_NONE) continue;
    TfInputValues parent = include->config ? terragrunt_merge_inputs(run, include->config)
                                           : (TfInputValues){new_empty_map(run), include->unknown};
    terragrunt_override_inputs(run, &parent, inputs.map,
                               include->merge_strategy == TERRAGRUNT_MERGE_DEEP);
    inputs = parent;
  }
  return inputs;
}

const TfValue *terragrunt_evaluate_source(TfRun *run, const TerragruntConfig *config) {
  const TfValue *source = nullptr;
  HCL_FOREACH (item, config->file->body)
    if (terragrunt_is_block(item, "terraform"))
      source = terragrunt_evaluate_attribute(run, config, item->body, "source");
  for (size_t i = config->includes.count; i-- && !source;) {
    const TerragruntInclude *include = &config->includes.items[i];
    if (include->merge_strategy != TERRAGRUNT_MERGE_NONE)
      source =
          include->config ? terragrunt_evaluate_source(run, include->config) : include->unknown;
  }
  return source;
}

/* Returns the object that an exposed include and read_terragrunt_config() yield. */
static const TfValue *convert_config_to_value(TfRun *run, TerragruntConfig *config) {
  TfEntries locals = {}, terraform = {}, members = {};
  HCL_FOREACH (block, config->file->body) {
    tf_consume_steps(run, 1);
    if (!terragrunt_is_block(block, "locals")) continue;
    HCL_FOREACH (local, block->body)
      tf_push_entry(run, &locals, local->name,
                    tf_resolve_reference(run, &config->module, "local", local->name))
          ->key_location = local->location;
  }
  const TfValue *source = terragrunt_evaluate_source(run, config);
  const TfInputValues inputs = terragrunt_merge_inputs(run, config);
  tf_push_entry(run, &terraform, "source", source ? source : tf_new_null(run));
  tf_push_entry(run, &members, "locals", tf_new_map(run, &locals));
  tf_push_entry(run, &members, "inputs",
                inputs.unknown_remainder ? inputs.unknown_remainder : inputs.map);
  tf_push_entry(run, &members, "terraform", tf_new_map(run, &terraform));
  for (const char *const *name = (const char *const[]){"dependencies", "dependency", "feature",
                                                       "generate", "remote_state", nullptr};
       *name; name++)
    tf_push_entry(run, &members, *name, tf_new_unsupported(run, *name));
  return tf_new_map(run, &members);
}

static TerragruntMergeStrategy get_merge_strategy(const TfValue *name) {
  if (!name || name->kind != TF_STRING) return TERRAGRUNT_MERGE_SHALLOW;
  if (string_equal(name->text, "no_merge")) return TERRAGRUNT_MERGE_NONE;
  return string_equal(name->text, "deep") ? TERRAGRUNT_MERGE_DEEP : TERRAGRUNT_MERGE_SHALLOW;
}

/* Terragrunt allows one level of includes, so those of the included file are not read. */
static TerragruntInclude read_include(TfRun *run, const TerragruntConfig *config,
                                      const HclItem *block) {
  TerragruntInclude include = {.label = block->labels[0],
                               .merge_strategy = get_merge_strategy(terragrunt_evaluate_attribute(
                                   run, config, block->body, "merge_strategy"))};
  const TfValue *path = terragrunt_evaluate_attribute(run, config, block->body, "path");
  run->current_location = block->location;
  if (!path || path->kind != TF_STRING) {
    include.unknown =
        path && !tf_is_known(path) ? path : tf_new_error(run, "include requires a path");
    return include;
  }
  TerragruntFile *file = terragrunt_read_referenced_file(
      run, config->unit, terragrunt_resolve_path(run, config->directory, path->text),
      &include.unknown);
  if (!file) return include;
  file->is_included |= file != config->unit;
  include.config = allocate_config(run, config->unit, file, config->directory);
  include.config->is_included = true;
  return include;
}

TerragruntConfig *terragrunt_config_new(TfRun *run, const TerragruntFile *unit,
                                        const TerragruntFile *file) {
  TerragruntConfig *config =
      allocate_config(run, unit, file, terragrunt_resolve_path(run, file->path, ".."));
  const SourceLocation saved_location = run->current_location;
  TfEntries exposed_includes = {};
  const TfValue *bare_include = nullptr;
  HCL_FOREACH (block, file->body) {
    tf_consume_steps(run, 1);
    if (!terragrunt_is_block(block, "include")) continue;
    const TerragruntInclude include = read_include(run, config, block);
    *ARRAY_PUSH(tf_reserve_memory(run, 3 * sizeof include), &config->includes) = include;
    const TfValue *expose = terragrunt_evaluate_attribute(run, config, block->body, "expose");
    if (!expose || expose->kind != TF_BOOL || !expose->boolean) continue;
    const TfValue *value =
        include.config ? convert_config_to_value(run, include.config) : include.unknown;
    if (include.label)
      tf_push_entry(run, &exposed_includes, include.label, value);
    else
      bare_include = value;
  }
  config->module.scope.name = "include";
  config->module.scope.value = bare_include ? bare_include : tf_new_map(run, &exposed_includes);
  run->current_location = saved_location;
  return config;
}

const TfValue *terragrunt_read_config(TfRun *run, const TerragruntFile *unit, const char *path) {
  const TfValue *unknown = nullptr;
  const TerragruntFile *file = terragrunt_read_referenced_file(run, unit, path, &unknown);
  return file ? convert_config_to_value(run, terragrunt_config_new(run, unit, file)) : unknown;
}

void terragrunt_visit_blocks(TfRun *run, const TerragruntConfig *config, const char *name,
                             TerragruntBlockVisitor *visit, void *data) {
  for (size_t i = 0; i < config->includes.count; i++) {
    const TerragruntInclude *include = &config->includes.items[i];
    if (include->config && include->merge_strategy != TERRAGRUNT_MERGE_NONE)
      terragrunt_visit_blocks(run, include->config, name, visit, data);
  }
  HCL_FOREACH (item, config->file->body)
    if (terragrunt_is_block(item, name)) visit(run, config, item->body, data);
}
