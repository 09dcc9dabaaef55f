#include "eval/terraform/environments.h"

#include <stdlib.h>

struct TfClassifiedFile {
  const TfEnvironmentFile *file;
  const char *stem;     /* Its name without ".tfvars" or ".tfvars.json". */
  const char *stage;    /* The word of its name that is a stage, such as "prod", or nullptr. */
  bool has_shared_name; /* As common.tfvars has. */
  bool is_in_shared_directory;
  bool is_layer; /* It is applied under other files, and is not an environment itself. */
  bool is_applied;
  const TfClassifiedFile *parent; /* An environment that it may extend, or nullptr. */
};

typedef ARRAY(TfClassifiedFile *) LayerList;

typedef struct {
  Arena *arena;
  const TfModuleSource *module;
  ARRAY(TfClassifiedFile) files; /* In the order of compare_precedence. */
  LayerList global_layers;       /* They apply in every directory. */
  HashMap layers_by_directory;   /* The others: a LayerList for each real path. */
} EnvironmentBuilder;

/* Returns the first word of `name` that is one of `words`, ignoring a number, or nullptr. */
static const char *find_word(Arena *arena, const char *name, const char *const *words) {
  const StringList name_words = string_split(arena, name, "-_.0123456789");
  for (size_t i = 0; i < name_words.count; i++)
    for (const char *const *word = words; *word; word++)
      if (string_equal_ignoring_case(name_words.items[i], *word)) return *word;
  return nullptr;
}

static const char *const shared_words[] = {"common",   "shared", "base",    "global", "globals",
                                           "defaults", "secret", "secrets", nullptr};

static TfClassifiedFile classify_by_name(Arena *arena, const TfModuleSource *module,
                                         const TfEnvironmentFile *file) {
  static const char *const stages[] = {
      "dev",   "development", "test", "testing", "qa",         "uat",     "sandbox", "stg",
      "stage", "staging",     "prd",  "prod",    "production", "preprod", "nonprod", nullptr};
  const char *name = path_get_basename(file->path), *extension = strstr(name, ".tfvars");
  if (extension) name = string_copy_slice(arena, name, (size_t)(extension - name));
  return (TfClassifiedFile){
      file, name, find_word(arena, name, stages),
      .has_shared_name = find_word(arena, name, shared_words),
      .is_in_shared_directory =
          !string_equal(file->real_directory, module->real_path) &&
          string_equals_any(path_get_basename(file->real_directory), shared_words)};
}

static bool is_shared(const TfClassifiedFile *file) {
  return file->has_shared_name || file->is_in_shared_directory;
}

/* Returns whether `inner` is in the directory of `outer`, at any depth. */
static bool is_in_scope(const TfClassifiedFile *outer, const TfClassifiedFile *inner) {
  const char *rest = string_strip_prefix(inner->file->real_directory, outer->file->real_directory);
  return rest && (!*rest || *rest == '/');
}

static bool assigns_variable(const TfEnvironmentFile *file, const char *name) {
  return hash_map_get(&file->variable_name_set, name);
}

static bool have_common_variable(const TfEnvironmentFile *a, const TfEnvironmentFile *b) {
  for (size_t i = 0; i < a->variable_names.count; i++)
    if (assigns_variable(b, a->variable_names.items[i])) return true;
  return false;
}

/* Returns whether `name` is declared, and has neither a default nor a value in a default file. */
static bool is_required_variable(const TfModuleSource *module, const char *name) {
  const TfBlock *declaration = hash_map_get(&module->variables, name);
  return declaration && !hcl_get_attribute(declaration->item.body, "default") &&
         !hash_map_get(&module->default_file_values.expressions, name);
}

static bool supplies_missing_variable(const TfModuleSource *module, const TfEnvironmentFile *layer,
                                      const TfEnvironmentFile *file) {
  for (size_t i = 0; i < layer->variable_names.count; i++) {
    const char *name = layer->variable_names.items[i];
    if (!assigns_variable(file, name) && is_required_variable(module, name)) return true;
  }
  return false;
}

static bool are_alternatives(const EnvironmentBuilder *builder, const TfClassifiedFile *file,
                             const TfClassifiedFile *other) {
  return !is_shared(other) && is_in_scope(file, other) &&
         have_common_variable(file->file, other->file) &&
         !(other->stage && supplies_missing_variable(builder->module, file->file, other->file));
}

/* Alternatives assign the same variables. So a file is a layer if it has none in common with the
 * others in its scope, except with stages that cannot be applied without it. */
static bool is_layer(const EnvironmentBuilder *builder, const TfClassifiedFile *file) {
  if (is_shared(file)) return true;
  if (file->stage || file->file->is_invalid) return false;
  /* The files in its scope are adjacent to it. */
  const TfClassifiedFile *begin = builder->files.items, *end = begin + builder->files.count;
  const char *directory = file->file->real_directory;
  for (const TfClassifiedFile *other = file; other > begin && is_in_scope(file, other - 1); other--)
    if (are_alternatives(builder, file, other - 1)) return false;
  for (const TfClassifiedFile *other = file + 1;
       other < end && string_strip_prefix(other->file->real_directory, directory); other++)
    if (are_alternatives(builder, file, other)) return false;
  return true;
}

static void add_layer(EnvironmentBuilder *builder, TfClassifiedFile *layer) {
  const char *directory = layer->file->real_directory;
  LayerList *layers =
      layer->is_in_shared_directory ||
              (layer->has_shared_name && string_equal(directory, builder->module->real_path))
          ? &builder->global_layers
          : (LayerList *)hash_map_get(&builder->layers_by_directory, directory);
  if (!layers) {
    layers = ARENA_NEW(builder->arena, LayerList);
    hash_map_put(builder->arena, &builder->layers_by_directory, directory, layers);
  }
  *ARRAY_PUSH(builder->arena, layers) = layer;
}

/* Returns whether `layer` may be an alternative to `file` despite its name, as
 * shared-services.tfvars is: the name has other words, and both assign the same variables. */
static bool may_be_alternative(const TfClassifiedFile *layer, const TfEnvironmentFile *file) {
  const StringList *names = &layer->file->variable_names;
  if (!layer->has_shared_name || string_equals_any(layer->stem, shared_words) ||
      names->count != file->variable_names.count)
    return false;
  for (size_t i = 0; i < names->count; i++)
    if (!assigns_variable(file, names->items[i])) return false;
  return true;
}

/* `layers` may be nullptr. */
static void apply_layers(Arena *arena, TfEnvironment *environment, const LayerList *layers) {
  for (size_t i = 0; layers && i < layers->count; i++) {
    TfClassifiedFile *layer = layers->items[i];
    if (!layer->is_layer || (layer->stage && layer->stage != environment->classified_file->stage))
      continue;
    layer->is_applied |= !may_be_alternative(layer, environment->file);
    *ARRAY_PUSH(arena, &environment->layers) = layer->file;
  }
}

/* Adds the ancestors of `file` that set a required variable which it lacks, outermost first. */
static void apply_required_ancestors(const EnvironmentBuilder *builder, TfEnvironment *environment,
                                     const TfClassifiedFile *file) {
  if (!file->parent) return;
  apply_required_ancestors(builder, environment, file->parent);
  if (supplies_missing_variable(builder->module, file->parent->file, environment->file))
    *ARRAY_PUSH(builder->arena, &environment->layers) = file->parent->file;
}

static TfEnvironment make_environment(const EnvironmentBuilder *builder,
                                      const TfClassifiedFile *file) {
  Arena *arena = builder->arena;
  TfEnvironment environment = {
      .name = file->file->path, .file = file->file, .classified_file = file};
  /* An invalid file is evaluated only to report its error. */
  if (file->file->is_invalid) return environment;
  apply_layers(arena, &environment, &builder->global_layers);
  const char *directory = file->file->real_directory;
  for (const char *end = directory; *end;) {
    end = strchrnul(end + 1, '/');
    apply_layers(arena, &environment,
                 hash_map_get(&builder->layers_by_directory,
                              string_copy_slice(arena, directory, (size_t)(end - directory))));
  }
  apply_required_ancestors(builder, &environment, file);
  return environment;
}

/* Returns the path prefix of the files that may extend `file`. That is its directory if its name is
 * generic, as in prod/main.tfvars or prod/prod.tfvars. */
static const char *get_extension_prefix(Arena *arena, const TfClassifiedFile *file) {
  static const char *const generic_stems[] = {"all",       "default",   "env",  "main",
                                              "terraform", "variables", "vars", nullptr};
  const char *directory = file->file->real_directory;
  return string_equals_any(file->stem, generic_stems) ||
                 string_equal(file->stem, path_get_basename(directory))
             ? directory
             : path_join(arena, directory, file->stem);
}

/* Sets each file's `parent` to the environment with the longest prefix that ends at a separator:
 * prod.tfvars for prod-eu.tfvars and for prod/eu.tfvars. */
static void assign_parents(EnvironmentBuilder *builder) {
  Arena *arena = builder->arena;
  HashMap files_by_prefix = {};
  for (size_t i = 0; i < builder->files.count; i++) {
    const TfClassifiedFile *file = &builder->files.items[i];
    if (!file->is_layer && !file->file->is_invalid)
      hash_map_put(arena, &files_by_prefix, get_extension_prefix(arena, file), file);
  }
  for (size_t i = 0; i < builder->files.count; i++) {
    TfClassifiedFile *file = &builder->files.items[i];
    char *prefix = string_copy(arena, get_extension_prefix(arena, file));
    for (size_t length = strlen(prefix); length-- && !file->parent;) {
      if (!strchr("/-_.", prefix[length])) continue;
      prefix[length] = '\0';
      file->parent = hash_map_get(&files_by_prefix, prefix);
    }
  }
}

/* Orders files from the most general to the most specific. */
static int compare_precedence(const void *first, const void *second) {
  const TfClassifiedFile *a = first, *b = second;
  int order = COMPARE(b->is_in_shared_directory, a->is_in_shared_directory);
  if (!order) order = strcmp(a->file->real_directory, b->file->real_directory);
  if (!order) order = COMPARE(b->has_shared_name, a->has_shared_name);
  return order ? order : strcmp(a->file->path, b->file->path);
}

static int compare_environments(const void *first, const void *second) {
  const TfEnvironment *a = first, *b = second;
  return strcmp(a->file->path, b->file->path);
}

static void index_variables(Arena *arena, TfEnvironmentList *environments) {
  HashMap *files_by_variable = ARENA_NEW(arena, HashMap);
  for (size_t i = environments->count; i--;) {
    TfEnvironment *environment = &environments->items[i];
    const StringList *names = &environment->file->variable_names;
    for (size_t j = 0; j < names->count; j++)
      hash_map_put(arena, files_by_variable, names->items[j], environment->classified_file);
    environment->first_files_by_variable = files_by_variable;
  }
}

TfEnvironmentList tf_build_environments(Arena *arena, const TfModuleSource *module) {
  TfEnvironmentList environments = {};
  if (!module->environment_files.count) return environments;
  EnvironmentBuilder builder = {.arena = arena, .module = module};
  for (size_t i = 0; i < module->environment_files.count; i++)
    *ARRAY_PUSH(arena, &builder.files) =
        classify_by_name(arena, module, module->environment_files.items[i]);
  TfClassifiedFile *files = builder.files.items;
  qsort(files, builder.files.count, sizeof *files, compare_precedence);
  for (size_t i = 0; i < builder.files.count; i++) {
    files[i].is_layer = is_layer(&builder, &files[i]);
    if (files[i].is_layer) add_layer(&builder, &files[i]);
  }
  assign_parents(&builder);
  for (size_t i = 0; i < builder.files.count; i++)
    if (!files[i].is_layer)
      *ARRAY_PUSH(arena, &environments) = make_environment(&builder, &files[i]);
  /* A layer that nothing builds on is an environment after all. */
  for (size_t i = builder.files.count; i--;) {
    TfClassifiedFile *layer = &files[i];
    if (!layer->is_layer || layer->is_applied) continue;
    layer->is_layer = false;
    *ARRAY_PUSH(arena, &environments) = make_environment(&builder, layer);
  }
  if (environments.count > 1)
    qsort(environments.items, environments.count, sizeof *environments.items, compare_environments);
  index_variables(arena, &environments);
  return environments;
}

const TfEnvironmentFile *tf_find_complementary_file(const TfEnvironment *environment,
                                                    const char *variable_name) {
  if (!environment->classified_file) return nullptr;
  const TfClassifiedFile *own = environment->classified_file,
                         *other = hash_map_get(environment->first_files_by_variable, variable_name);
  for (const TfClassifiedFile *ancestor = own->parent; ancestor; ancestor = ancestor->parent)
    if (assigns_variable(ancestor->file, variable_name)) return ancestor->file;
  if (!other || (own->stage && other->stage && own->stage != other->stage)) return nullptr;
  return have_common_variable(own->file, other->file) ? nullptr : other->file;
}

bool tf_requires_environment(const TfWalker *walker, const TfModuleSource *module) {
  for (size_t i = 0; i < module->environment_files.count; i++) {
    const StringList *names = &module->environment_files.items[i]->variable_names;
    for (size_t j = 0; j < names->count; j++)
      if (is_required_variable(module, names->items[j]) &&
          !hash_map_get(&walker->supplied_variables, names->items[j]))
        return true;
  }
  return false;
}

/* The findings that differ only in their environment, pool and severity. */
typedef struct {
  accel_severity max_severity; /* A pool that one environment disables has a lower one there. */
  const char *first_environment;
  const char *last_environment;
  const char *fix_text;
  size_t environment_count;
  bool is_in_defaults;
  bool has_different_fixes;
  bool has_unsafe_fix;
  bool has_shared_fix;
} FindingGroup;

static FindingGroup *get_finding_group(Arena *arena, HashMap *groups, const Finding *finding) {
  const SourceLocation location = finding->location;
  const char *key =
      string_format(arena, "%s\n%u\n%s\n%s", location.source ? location.source->name : "",
                    location.offset, finding->rule->id, finding->message);
  FindingGroup *group = (FindingGroup *)hash_map_get(groups, key);
  if (!group) {
    group = ARENA_NEW(arena, FindingGroup);
    hash_map_put(arena, groups, key, group);
  }
  return group;
}

void tf_merge_environment_findings(Findings *findings, size_t first_index, size_t environment_count,
                                   Arena *scratch_arena) {
  const ArenaMark mark = arena_get_mark(scratch_arena);
  const size_t count = findings->count - first_index;
  FindingGroup **groups = ARENA_ARRAY(scratch_arena, FindingGroup *, count);
  HashMap groups_by_key = {};
  for (size_t i = 0; i < count; i++) {
    const Finding *finding = &findings->items[first_index + i];
    FindingGroup *group = groups[i] = get_finding_group(scratch_arena, &groups_by_key, finding);
    if (finding->severity > group->max_severity)
      *group = (FindingGroup){.max_severity = finding->severity};
    if (finding->severity < group->max_severity) continue;
    if (!group->fix_text) group->fix_text = finding->fix.text;
    group->has_unsafe_fix |= finding->fix.safety != FIX_SAFE;
    group->has_shared_fix |= finding->fix.is_shared;
    group->has_different_fixes |= !string_equal(group->fix_text, finding->fix.text);
    group->is_in_defaults |= !finding->environment;
    if (finding->environment == group->last_environment) continue;
    if (!group->environment_count) group->first_environment = finding->environment;
    group->last_environment = finding->environment;
    group->environment_count++;
  }
  size_t kept_count = first_index;
  for (size_t i = 0; i < count; i++) {
    Finding finding = findings->items[first_index + i];
    if (finding.severity < groups[i]->max_severity) continue;
    if (groups[i]->is_in_defaults) {
      if (finding.environment) continue;
    } else if (environment_count > 1 && groups[i]->environment_count == environment_count) {
      if (finding.environment != groups[i]->first_environment) continue;
      finding.environment = nullptr;
    }
    finding.fix.is_shared = groups[i]->has_shared_fix;
    if (groups[i]->has_unsafe_fix) finding.fix.safety = FIX_UNSAFE;
    if (groups[i]->has_different_fixes) finding.fix = (Fix){};
    findings->items[kept_count++] = finding;
  }
  findings_rollback(findings, kept_count);
  arena_release(scratch_arena, mark);
}
