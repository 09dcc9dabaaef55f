#include "eval/terraform/terragrunt/units.h"

#include "eval/terraform/terragrunt/variables.h"

bool terragrunt_is_unit_file(const char *path) {
  return string_equal(path_get_basename(path), TERRAGRUNT_UNIT_FILE_NAME);
}

TfInputValues terragrunt_get_unit_inputs(TfRun *run, const TerragruntUnit *unit,
                                         const TfModule *module) {
  return terragrunt_evaluate_inputs(run, terragrunt_config_new(run, unit->file, unit->file),
                                    module);
}

static HclExpression *new_text_expression(Arena *arena, HclKind kind, const char *text,
                                          SourceLocation location, HclExpression *operand) {
  HclExpression *expression = hcl_expression_new(arena, kind, location, operand);
  expression->text = string_copy(arena, text);
  return expression;
}

/* Returns a module whose only block calls `source` with `NAME = var.NAME` for each input. */
static TfModuleSource *generate_calling_module(TfRun *run, const TerragruntConfig *config,
                                               const TfValue *source) {
  Arena *arena = run->walker->arena;
  const SourceLocation location = run->current_location;
  const TfValue *inputs = terragrunt_evaluate_inputs(run, config, nullptr).map;
  TfBlock *call = ARENA_NEW(arena, TfBlock);
  *call = (TfBlock){.item = {.name = "module",
                             .location = location,
                             .body = ARENA_NEW(arena, HclBody),
                             .labels = {"source"}},
                    .address = "module.source",
                    .is_in_selected_file = true,
                    .is_callee_resolved = true};
  hcl_add_item(arena, call->item.body,
               &(HclItem){.name = "source",
                          .location = location,
                          .value = new_text_expression(
                              arena, HCL_STRING, source->kind == TF_STRING ? source->text : "",
                              location, nullptr)});
  TF_FOREACH (input, inputs) {
    if (input->value->kind == TF_NULL ||
        string_equals_any(
            input->key, (const char *const[]){"source", "count", "for_each", "lifecycle", nullptr}))
      continue;
    const HclExpression *reference =
        new_text_expression(arena, HCL_ATTRIBUTE_ACCESS, input->key, location,
                            new_text_expression(arena, HCL_IDENTIFIER, "var", location, nullptr));
    hcl_add_item(arena, call->item.body,
                 &(HclItem){.name = reference->text, .location = location, .value = reference});
  }
  TfModuleSource *module = ARENA_NEW(arena, TfModuleSource);
  module->is_parsed = module->has_candidate_keyword = true;
  *ARRAY_PUSH(arena, &module->blocks) = call;
  return module;
}

/* Returns the absolute path of `source`, or nullptr if it is a URL. The "//" that separates a
 * package from the module's directory inside it acts as "/". */
static const char *find_local_source_path(TfRun *run, const TerragruntConfig *config,
                                          const char *source) {
  const char *file_url_path = string_strip_prefix(source, "file://");
  if (file_url_path) source = file_url_path;
  const size_t length = strcspn(source, "?");
  if (memchr(source, ':', length)) return nullptr;
  return terragrunt_resolve_path(run, config->directory,
                                 tf_new_substring(run, source, length)->text);
}

static TfModuleSource *read_local_module(TfRun *run, const TerragruntFile *unit, const char *path) {
  if (terragrunt_get_path_status(run, path) != TERRAGRUNT_PATH_EXISTS ||
      path_get_kind(path) != PATH_DIRECTORY)
    return nullptr;
  TfModuleSource *module =
      tf_read_module_source(run->walker, terragrunt_get_display_path(run, unit, path), false);
  return module && module->files.count ? module : nullptr;
}

/* Returns `module` with the files of `unit_module` copied over it, as Terragrunt does. The result
 * is checked in place of both. */
static TfModuleSource *overlay_unit_files(Arena *arena, TfModuleSource *module,
                                          TfModuleSource *unit_module) {
  TfModuleSource *merged = ARENA_NEW(arena, TfModuleSource);
  *merged = (TfModuleSource){.path = module->path,
                             .real_path = module->real_path,
                             .directory_entries = module->directory_entries,
                             .deferred_errors.arena = module->deferred_errors.arena,
                             .keywordless_file_errors.arena = module->deferred_errors.arena};
  HashMap file_names = {};
  TfModuleSource *const parts[] = {unit_module, module};
  for (size_t i = 0; i < COUNT_OF(parts); i++) {
    TfModuleSource *part = parts[i];
    part->is_called = part->is_visited = true;
    merged->has_candidate_keyword |= part->has_candidate_keyword;
    merged->may_call_local_module |= part->may_call_local_module;
    merged->mentions_sensitive |= part->mentions_sensitive;
    if (part->invalid_file_path) merged->invalid_file_path = part->invalid_file_path;
    for (size_t j = 0; j < part->files.count; j++) {
      const TfFile *file = &part->files.items[j];
      if (hash_map_add_key(arena, &file_names, path_get_basename(file->source->name)))
        *ARRAY_PUSH(arena, &merged->files) = *file;
    }
  }
  return merged;
}

/* Returns the location of `inputs` or, if there is none, of the file's first item. */
static SourceLocation get_unit_location(const HclBody *body) {
  HCL_FOREACH (item, body)
    if (string_equal(item->name, "inputs")) return item->location;
  return body->first_item ? body->first_item->location : (SourceLocation){};
}

typedef struct {
  TfRun run;
  TerragruntUnit *unit;
} ModuleResolver;

static void find_module(void *data) {
  ModuleResolver *resolver = data;
  TfRun *run = &resolver->run;
  const TerragruntFile *file = resolver->unit->file;
  run->current_location = get_unit_location(file->body);
  const TerragruntConfig *config = terragrunt_config_new(run, file, file);
  const TfValue *source = terragrunt_evaluate_source(run, config);
  /* Without a source, Terragrunt applies the unit's own directory. */
  const char *path = source && source->kind == TF_STRING
                         ? find_local_source_path(run, config, source->text)
                         : config->directory;
  TfModuleSource *module = path ? read_local_module(run, file, path) : nullptr;
  TfModuleSource *unit_module = module ? read_local_module(run, file, config->directory) : nullptr;
  if (unit_module && unit_module != module)
    module = overlay_unit_files(run->walker->arena, module, unit_module);
  resolver->unit->module =
      module || !source ? module : generate_calling_module(run, config, source);
}

/* Sets `unit->module`. Keeps no value, since each evaluation of a module has its own budget. */
static void resolve_module(TfRun run, TerragruntUnit *unit) {
  if (!unit->file->body) return;
  Arena *arena = run.persistent_heap.arena;
  const ArenaMark mark = arena_get_mark(arena);
  ModuleResolver resolver = {run, unit};
  resolver.run.current_heap = &resolver.run.persistent_heap;
  tf_call_protected(&resolver.run, find_module, &resolver);
  arena_release(arena, mark);
}

TerragruntUnitList terragrunt_read_units(TfRun run, const StringList *paths) {
  TfWalker *walker = run.walker;
  TerragruntUnitList units = {};
  for (size_t i = 0; i < paths->count; i++) {
    *ARRAY_PUSH(walker->arena, &units) = (TerragruntUnit){
        .file = terragrunt_read_file(walker, paths->items[i], walker->has_explicit_files)};
  }
  for (size_t i = 0; i < units.count; i++) resolve_module(run, &units.items[i]);
  size_t unit_count = 0;
  for (size_t i = 0; i < units.count; i++)
    if (units.items[i].module && !units.items[i].file->is_included)
      units.items[unit_count++] = units.items[i];
  units.count = unit_count;
  return units;
}

TerragruntUnitList terragrunt_read_text_unit(TfRun run, const Source *source) {
  TerragruntUnitList units = {};
  TerragruntUnit unit = {.file = terragrunt_parse_text(run.walker, source)};
  resolve_module(run, &unit);
  if (unit.module) *ARRAY_PUSH(run.walker->arena, &units) = unit;
  return units;
}
