#include "eval/terraform/terragrunt/variable_files.h"

#include "eval/terraform/variable_files.h"

void terragrunt_apply_variable_file(TfRun *run, const TerragruntConfig *config, const TfValue *path,
                                    TfInputValues *inputs) {
  if (path->kind != TF_STRING) {
    terragrunt_override_inputs(run, inputs, path->first_error_or_unknown, false);
    return;
  }
  const char *absolute_path = terragrunt_resolve_path(run, config->directory, path->text);
  if (terragrunt_get_path_status(run, absolute_path) == TERRAGRUNT_PATH_MISSING) return;
  const TfValue *unknown = nullptr;
  const TerragruntFile *file =
      terragrunt_read_referenced_file(run, config->unit, absolute_path, &unknown);
  terragrunt_override_inputs(run, inputs, unknown, false);
  if (!file) return;
  TfEntries values = {};
  HCL_FOREACH (item, file->body)
    if (item->value)
      tf_push_entry(run, &values, item->name, tf_evaluate(run, nullptr, item->value));
  terragrunt_override_inputs(run, inputs, tf_new_map(run, &values), false);
}

const TfValue *terragrunt_evaluate_text(TfRun *run, const char *text) {
  enum { TREE_BYTES_PER_TEXT_BYTE = 64 };
  tf_consume_steps(run, strlen(text));
  Arena *arena = tf_reserve_memory(run, TREE_BYTES_PER_TEXT_BYTE * strlen(text));
  const HclExpression *expression =
      hcl_parse_expression(arena, text, run->current_location, &(Findings){.arena = arena});
  const TfValue *value = expression ? tf_evaluate(run, nullptr, expression) : nullptr;
  return value && !value->first_error_or_unknown
             ? value
             : tf_new_unknown(run, "a value that Terragrunt passes as text", "make it valid HCL");
}

/* A variable file that Terraform loads without a flag. One of the two members is set. */
typedef struct {
  const TfValue *path;
  const TfValue *generated_values;
} DefaultFile;

/* Those of the directory in which Terragrunt runs Terraform. */
typedef struct {
  StringList names;
  HashMap files_by_name;
} DefaultFiles;

/* Replaces a file with the same `name`. */
static void add_default_file(TfRun *run, DefaultFiles *files, const char *name, DefaultFile file) {
  if (!hash_map_get(&files->files_by_name, name))
    *ARRAY_PUSH(run->current_heap->arena, &files->names) = name;
  DefaultFile *copy = TF_NEW(run, DefaultFile);
  *copy = file;
  tf_cache_put(run, &files->files_by_name, name, copy);
}

/* Adds the generated file if Terraform loads it as a variable file. */
static void add_generated_file(TfRun *run, const TerragruntConfig *config, const HclBody *body,
                               void *data) {
  DefaultFiles *files = data;
  const TfValue *path = terragrunt_evaluate_attribute(run, config, body, "path");
  if (!path || path->kind != TF_STRING || !tf_is_default_variable_file(path->text)) return;
  const TfValue *is_disabled = terragrunt_evaluate_attribute(run, config, body, "disable"),
                *contents = terragrunt_evaluate_attribute(run, config, body, "contents");
  if (!contents || (is_disabled && is_disabled->kind == TF_BOOL && is_disabled->boolean)) return;
  const TfValue *if_exists = terragrunt_evaluate_attribute(run, config, body, "if_exists");
  if (if_exists && if_exists->kind == TF_STRING && string_equal(if_exists->text, "skip") &&
      hash_map_get(&files->files_by_name, path->text))
    return;
  if (contents->kind == TF_STRING) {
    const TfRedactionMarks marks = contents->marks & TF_MARK_SENSITIVE;
    run->current_location = contents->location;
    run->current_location.literal_syntax = LITERAL_NONE;
    /* In braces, a file's assignments are an object. */
    contents =
        terragrunt_evaluate_text(run, string_ends_with(path->text, ".json")
                                          ? contents->text
                                          : string_format(tf_reserve_memory(run, contents->length),
                                                          "{\n%s\n}", contents->text));
    contents = tf_add_marks(run, contents, marks);
  }
  add_default_file(run, files, path->text, (DefaultFile){.generated_values = contents});
}

static void add_directory_files(TfRun *run, DefaultFiles *files, const char *directory) {
  if (terragrunt_get_path_status(run, directory) != TERRAGRUNT_PATH_EXISTS) return;
  Arena *arena = run->current_heap->arena;
  const StringList names = directory_list_names(arena, directory);
  for (size_t i = 0; i < names.count; i++)
    if (tf_is_default_variable_file(names.items[i]))
      add_default_file(
          run, files, names.items[i],
          (DefaultFile){.path = tf_new_string(run, path_join(arena, directory, names.items[i]))});
}

void terragrunt_apply_default_variable_files(TfRun *run, const TerragruntConfig *config,
                                             const TfModule *module, TfInputValues *inputs) {
  DefaultFiles files = {};
  if (module && module->source->real_path)
    add_directory_files(run, &files, module->source->real_path);
  add_directory_files(run, &files, config->directory);
  terragrunt_visit_blocks(run, config, "generate", add_generated_file, &files);
  string_list_sort(&files.names);
  for (int is_auto_file = false; is_auto_file <= true; is_auto_file++)
    for (size_t i = 0; i < files.names.count; i++) {
      if (tf_is_auto_variable_file(files.names.items[i]) != is_auto_file) continue;
      const DefaultFile *file = hash_map_get(&files.files_by_name, files.names.items[i]);
      if (file->path) terragrunt_apply_variable_file(run, config, file->path, inputs);
      terragrunt_override_inputs(run, inputs, file->generated_values, false);
    }
}
