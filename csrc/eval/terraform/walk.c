/* Determines which directories are root modules, and traverses their module calls. */
#include "base/caller.h"
#include "base/files.h"
#include "eval/terraform/literal_uses.h"
#include "eval/terraform/named_environments.h"
#include "eval/terraform/terragrunt/units.h"

static void flush_deferred_findings(const TfWalker *walker, Findings *deferred) {
  Findings *findings = walker->query->findings;
  for (size_t i = 0; i < deferred->count; i++)
    *ARRAY_PUSH(findings->arena, findings) = deferred->items[i];
  deferred->count = 0;
}

static void mark_files_used(TfModuleSource *module_source) {
  for (size_t i = 0; !module_source->has_produced_result && i < module_source->files.count; i++)
    if (module_source->files.items[i].named_file)
      module_source->files.items[i].named_file->is_used = true;
  module_source->has_produced_result = true;
}

static bool visit_instance(TfRun *run, const TfInstance *instance) {
  const TfQuery *query = run->walker->query;
  ArenaMark mark = arena_get_mark(query->arena),
            scratch_mark = arena_get_mark(run->scratch_heap.arena);
  run->current_heap = &run->scratch_heap;
  run->current_location = instance->block->location;
  const size_t finding_count = query->findings->count;
  bool has_match = query->visit(run, instance, query->data);
  run->current_heap = &run->persistent_heap;
  run->scratch_heap.reserved_bytes = 0;
  /* A finding may be located in an embedded document, which is then in `query->arena`. */
  if (query->retain_memory && (has_match || query->findings->count > finding_count))
    return has_match;
  arena_release(query->arena, mark);
  arena_release(run->scratch_heap.arena, scratch_mark);
  return has_match;
}

static bool walk_module(TfRun *run, TfModule *module) {
  TfWalker *walker = run->walker;
  TfModuleSource *module_source = module->source;
  bool has_match = false;
  module_source->is_visited = true;
  for (size_t i = 0; i < module_source->blocks.count; i++) {
    TfBlock *block = module_source->blocks.items[i];
    tf_consume_steps(run, 1);
    if (!module->call_instance && !run->unit && !block->is_in_selected_file) continue;
    const TfModuleSource *callee = tf_resolve_callee(walker, module_source, block);
    if (callee ? !callee->may_reach_matching_block : !walker->query->matches_block(&block->item))
      continue;
    const TfBlockExpansion *expansion = tf_expand_block(run, module, block);
    for (size_t j = 0; j < expansion->instances.count; j++) {
      TfInstance *instance = expansion->instances.items[j];
      has_match |= callee ? walk_module(run, tf_get_child_module(run, instance))
                          : visit_instance(run, instance);
    }
  }
  if (module_source->deferred_errors.count &&
      (has_match || tf_module_has_definite_keyword(walker, module_source)))
    flush_deferred_findings(walker, &module_source->deferred_errors);
  if (has_match && module_source->has_undeclared_reference)
    flush_deferred_findings(walker, &module_source->keywordless_file_errors);
  if (has_match) mark_files_used(module_source);
  return has_match;
}

static void read_environment_file(TfRun *run, TfModule *module, const TfEnvironmentFile *file) {
  TfReadRequest request =
      tf_make_environment_read_request(file, run->walker->environment_file_arena, run->findings);
  tf_read_variable_file(run->walker, &request, run->persistent_heap.arena,
                        &module->variable_file_values);
}

static void walk_root_module(void *data) {
  TfRun *run = data;
  TfModule *module = tf_module_new(run, run->walker->root_module, nullptr);
  if (run->unit) module->input_values = terragrunt_get_unit_inputs(run, run->unit, module);
  const TfEnvironment *environment = run->environment;
  for (size_t i = 0; environment && i < environment->layers.count; i++)
    read_environment_file(run, module, environment->layers.items[i]);
  if (environment && environment->file) read_environment_file(run, module, environment->file);
  if (module->variable_file_values.invalid_file_path) return;
  const size_t first_finding_index = run->findings->count;
  walk_module(run, module);
  TerragruntFile *unit_file = run->unit ? run->unit->file : nullptr;
  tf_find_unshared_fixes(run, module, unit_file ? &unit_file->declarations : nullptr,
                         unit_file ? unit_file->body : nullptr, first_finding_index);
}

static bool may_refer_to_data_file(const Source *source) {
  return source && (source->map || source->privacy == SOURCE_PRIVATE_DATA);
}

/* Returns whether a finding at or after `first_index` is located in a variable file or a file read
 * by file(). */
static bool has_finding_in_data_file(const Findings *findings, size_t first_index) {
  for (size_t i = first_index; i < findings->count; i++) {
    const Source *source = findings->items[i].location.source;
    const Source *pool_source = findings->items[i].pool_location.source;
    if (may_refer_to_data_file(source) || may_refer_to_data_file(pool_source)) return true;
  }
  return false;
}

static void set_finding_environments(const TfRun *run, size_t first_index) {
  for (size_t i = first_index; i < run->findings->count; i++) {
    Finding *finding = &run->findings->items[i];
    /* An error in the text of a file does not depend on the variables. */
    if (finding->pool_location.source || finding->rule == &rule_limit)
      finding->environment = run->environment_name;
  }
}

/* Evaluates `module_source` once. `run` has only its walker, arenas and environment. */
static void evaluate_root_module(TfRun run, TfModuleSource *module_source) {
  TfWalker *walker = run.walker;
  const TfQuery *query = walker->query;
  Arena *value_arena = run.persistent_heap.arena, *scratch_arena = run.scratch_heap.arena;
  if (run.environment)
    run.environment_name = string_copy(run.findings->arena, run.environment->name);
  if (run.unit) run.environment_name = string_copy(run.findings->arena, run.unit->file->name);
  run.current_heap = &run.persistent_heap;
  walker->root_module = module_source;
  module_source->is_visited = true;
  const ArenaMark query_mark = arena_get_mark(query->arena),
                  values_mark = arena_get_mark(value_arena),
                  scratch_mark = arena_get_mark(scratch_arena),
                  environment_mark = arena_get_mark(walker->environment_file_arena);
  size_t first_finding_index = query->findings->count;
  tf_call_protected(&run, walk_root_module, &run);
  walker->finished_run_count++;
  if (run.is_aborted) mark_files_used(module_source);
  if (run.environment_name) set_finding_environments(&run, first_finding_index);
  /* The data that the visitor retains is in `query->arena`, and points into the other arenas. */
  const bool has_retained_data =
      query->retain_memory && arena_get_mark(query->arena).next != query_mark.next;
  if (!has_retained_data) {
    arena_release(query->arena, query_mark);
    arena_release(value_arena, values_mark);
    arena_release(scratch_arena, scratch_mark);
  }
  if (has_retained_data || has_finding_in_data_file(query->findings, first_finding_index)) {
    tf_shared_cache_pin(&walker->shared_cache);
    return;
  }
  arena_release(walker->environment_file_arena, environment_mark);
  tf_shared_cache_trim(&walker->shared_cache);
}

static void evaluate_environments(TfRun run, TfModuleSource *module_source,
                                  const TfEnvironmentList *environments, bool evaluates_defaults) {
  const size_t first_finding_index = run.findings->count;
  for (size_t i = 0; i < environments->count; i++) {
    run.environment = &environments->items[i];
    evaluate_root_module(run, module_source);
  }
  run.environment = nullptr;
  run.supplements_environments = true;
  run.lacks_required_variables = tf_requires_environment(run.walker, module_source);
  /* The default files may lack only a variable that the user passes in another way. */
  if (evaluates_defaults &&
      (!run.lacks_required_variables || module_source->default_file_values.expressions.count))
    evaluate_root_module(run, module_source);
  tf_merge_environment_findings(run.findings, first_finding_index, environments->count,
                                run.scratch_heap.arena);
}

/* Evaluates one combination of variable files, for a query whose pools form one set. */
static void evaluate_single_environment(TfRun run, TfModuleSource *module_source,
                                        const TfEnvironmentList *environments,
                                        bool evaluates_defaults) {
  Findings *findings = run.findings;
  Arena *arena = findings->arena;
  const TfEnvironment *selected = nullptr;
  for (size_t i = 0; i < environments->count; i++) {
    const TfEnvironment *environment = &environments->items[i];
    if (!environment->file || !environment->file->is_named_by_user) continue;
    if (selected)
      RAISE_ERROR(arena, ACCEL_ERROR_USAGE,
                  "%s and %s are two environments of one module; select one with %s",
                  selected->file->path, environment->file->path,
                  caller_format_option(arena, OPTION_VAR_FILE));
    selected = environment;
  }
  run.environment = selected;
  if (selected || evaluates_defaults) evaluate_root_module(run, module_source);
  if (selected || !evaluates_defaults) return;
  const TfEnvironment *example = environments->items;
  while (!example->file && example + 1 < environments->items + environments->count) example++;
  if (!example->file) return;
  const char *path = example->file->path;
  findings_add(findings, &rule_unused_input, location_from_path(arena, path),
               "the module's defaults are used, not its %zu environment%s", environments->count,
               get_plural_suffix((int64_t)environments->count));
  findings_set_hint(findings, "select one, as with %s",
                    tf_format_environment_options(arena, example));
}

/* Applies the project of `directory`, and returns its environments or nullptr. */
static const ProjectEnvironmentList *select_project(const TfWalker *walker, const char *directory) {
  /* Text may be embedded in a file that is being read. */
  if (walker->is_text_input) return nullptr;
  return project_hooks_select(walker->query->file_root->selection->project_hooks, directory);
}

/* Evaluates `module_source` in each of its environments and, if `is_root`, with its defaults. */
static void evaluate_input_module(TfRun run, TfModuleSource *module_source, bool is_root) {
  TfWalker *walker = run.walker;
  const ProjectEnvironmentList *declared = select_project(walker, module_source->path);
  const bool is_declared = declared && !tf_has_selected_environment(walker, module_source);
  const TfEnvironmentList environments =
      is_declared ? tf_build_named_environments(walker, module_source, declared)
                  : tf_build_environments(walker->arena, module_source);
  /* Files that the user named with a module's source select their environments alone. */
  const bool evaluates_defaults = is_root && !walker->has_explicit_files && !is_declared;
  if (!environments.count) {
    if (is_root) evaluate_root_module(run, module_source);
  } else if (walker->query->retain_memory) {
    evaluate_single_environment(run, module_source, &environments, is_root);
  } else {
    evaluate_environments(run, module_source, &environments, evaluates_defaults);
  }
}

/* Parses the calls of `module_sources` and their transitive callees, and records the callers of
 * each. Skips modules that have neither a candidate keyword nor a local module call. */
static void build_call_graph(TfWalker *walker, TfModuleSourceList *module_sources) {
  for (size_t i = 0; i < module_sources->count; i++) {
    TfModuleSource *module_source = module_sources->items[i];
    if (!module_source->has_candidate_keyword && !module_source->may_call_local_module &&
        !(walker->has_explicit_files && module_source->is_input))
      continue;
    const TfBlockList blocks = tf_parse_module_calls(walker, module_source);
    for (size_t j = 0; j < blocks.count; j++) {
      TfBlock *block = blocks.items[j];
      TfModuleSource *callee = tf_resolve_callee(walker, module_source, block);
      bool is_walked = block->is_in_selected_file || !module_source->is_input;
      if (block->calls_outside_root && is_walked)
        report_outside_root(walker->query->findings,
                            hcl_get_attribute(block->item.body, "source")->location, "this module");
      if (!callee) continue;
      /* The call may pass a literal to a sensitive variable. */
      if (callee->mentions_sensitive)
        source_increase_privacy(block->item.location.source, SOURCE_PARTLY_SENSITIVE);
      if (!callee->is_input && !callee->callers.count)
        *ARRAY_PUSH(walker->arena, module_sources) = callee;
      *ARRAY_PUSH(walker->arena, &callee->callers) = module_source;
      callee->is_called |= is_walked;
    }
  }
}

/* Sets `may_reach_matching_block` on each module that may contain a matching block, and on its
 * transitive callers, and parses them completely. */
static void mark_match_reachability(TfWalker *walker, const TfModuleSourceList *module_sources) {
  TfModuleSourceList pending_modules = {};
  for (size_t i = 0; i < module_sources->count; i++) {
    TfModuleSource *module_source = module_sources->items[i];
    /* A file that failed to parse may contain a module call. */
    if (module_source->has_candidate_keyword ||
        (module_source->invalid_file_path && tf_module_has_definite_keyword(walker, module_source)))
      *ARRAY_PUSH(walker->arena, &pending_modules) = module_source;
  }
  while (pending_modules.count) {
    TfModuleSource *module_source = pending_modules.items[--pending_modules.count];
    if (module_source->may_reach_matching_block) continue;
    module_source->may_reach_matching_block = true;
    tf_parse_module_source(walker, module_source);
    for (size_t i = 0; i < module_source->callers.count; i++)
      *ARRAY_PUSH(walker->arena, &pending_modules) = module_source->callers.items[i];
  }
}

/* Returns a run that has only its walker and arenas. */
static TfRun make_run(TfWalker *walker) {
  const TfQuery *query = walker->query;
  walker->environment_file_arena = arena_new_child(query->arena);
  walker->shared_cache = tf_shared_cache_make(arena_new_child(query->arena));
  return (TfRun){walker, query->findings, .persistent_heap.arena = arena_new_child(query->arena),
                 .scratch_heap.arena = arena_new_child(query->arena)};
}

/* A module that units apply is checked through them, like one that another module calls. */
static void add_unit_modules(TfWalker *walker, TfModuleSourceList *module_sources,
                             const TerragruntUnitList *units) {
  for (size_t i = 0; i < units->count; i++) {
    TfModuleSource *module_source = units->items[i].module;
    if (!module_source->is_input && !module_source->callers.count)
      *ARRAY_PUSH(walker->arena, module_sources) = module_source;
    *ARRAY_PUSH(walker->arena, &module_source->callers) = &units->items[i].file->declarations;
    module_source->is_called = true;
  }
}

static void evaluate_units(TfRun run, const TerragruntUnitList *units) {
  for (size_t i = 0; i < units->count; i++) {
    run.unit = &units->items[i];
    if (!run.unit->module->may_reach_matching_block) continue;
    select_project(run.walker, path_get_directory(run.walker->arena, run.unit->file->name));
    evaluate_root_module(run, run.unit->module);
  }
}

/* `directories` are those of the input files. */
static void walk_root_modules(TfRun run, TfModuleSourceList *module_sources,
                              const TerragruntUnitList *units, const StringList *directories) {
  TfWalker *walker = run.walker;
  const TfQuery *query = walker->query;
  const size_t input_count = module_sources->count;
  tf_shared_cache_pin(&walker->shared_cache); /* For the findings of reading the units. */
  tf_read_supplied_variables(walker);
  add_unit_modules(walker, module_sources, units);
  build_call_graph(walker, module_sources);
  mark_match_reachability(walker, module_sources);
  /* The units come first, since the variable files that they pass are not environments. */
  evaluate_units(run, units);
  TfModuleSourceList relevant_modules = {};
  for (size_t i = 0; i < input_count; i++)
    if (module_sources->items[i]->may_reach_matching_block)
      *ARRAY_PUSH(walker->arena, &relevant_modules) = module_sources->items[i];
  if (directories->count && !query->variable_files.count)
    tf_match_environment_files(walker, &relevant_modules, directories);

  for (size_t i = 0; i < relevant_modules.count; i++)
    evaluate_input_module(run, relevant_modules.items[i], !relevant_modules.items[i]->is_called);
  /* Covers the modules that no root reached, such as mutually recursive ones. */
  for (size_t i = 0; i < relevant_modules.count; i++)
    if (!relevant_modules.items[i]->is_visited)
      evaluate_root_module(run, relevant_modules.items[i]);
}

static void add_input_module(TfWalker *walker, TfModuleSourceList *module_sources,
                             TfModuleSource *module_source) {
  if (!module_source || module_source->is_input) return;
  module_source->is_input = true;
  *ARRAY_PUSH(walker->arena, module_sources) = module_source;
}

void tf_walk_files(const TfQuery *query, const StringList *paths, bool is_explicit) {
  if (!paths->count) return;
  TfWalker walker = {query, arena_new_child(query->arena), .has_explicit_files = is_explicit,
                     .link_target_arena = arena_new_child(query->arena)};
  StringList directories = {}, unit_paths = {};
  HashMap seen_directories = {};
  for (size_t i = 0; i < paths->count; i++) {
    const char *path = paths->items[i], *directory = path_get_directory(walker.arena, path);
    if (terragrunt_is_unit_file(path)) {
      *ARRAY_PUSH(walker.arena, &unit_paths) = path;
      continue;
    }
    if (!hash_map_put(walker.arena, &seen_directories, directory, directory))
      *ARRAY_PUSH(walker.arena, &directories) = directory;
    if (!is_explicit) continue;
    const char *real_directory = path_resolve(walker.arena, directory);
    if (!real_directory || path_get_kind(path) == PATH_MISSING)
      file_raise_errno(walker.arena, path);
    hash_map_put(walker.arena, &walker.explicit_files,
                 path_join(walker.arena, real_directory, path_get_basename(path)), path);
  }
  TfModuleSourceList module_sources = {};
  for (size_t i = 0; i < directories.count; i++)
    add_input_module(&walker, &module_sources,
                     tf_read_module_source(&walker, directories.items[i], !is_explicit));
  const TfRun run = make_run(&walker);
  const TerragruntUnitList units = terragrunt_read_units(run, &unit_paths);
  walk_root_modules(run, &module_sources, &units, &directories);
}

void tf_walk_text(const TfQuery *query, const Source *source) {
  TfWalker walker = {query, arena_new_child(query->arena), .is_text_input = true,
                     .has_explicit_files = true};
  TfModuleSourceList module_sources = {};
  const TfRun run = make_run(&walker);
  TerragruntUnitList units = {};
  if (terragrunt_is_unit_file(source->name))
    units = terragrunt_read_text_unit(run, source);
  else
    add_input_module(&walker, &module_sources, tf_module_source_from_text(&walker, source));
  walk_root_modules(run, &module_sources, &units, &(StringList){});
}
