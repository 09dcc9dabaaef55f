#include "operations/project/configure.h"

#include "document/root.h"
#include "loader/git.h"
#include "operations/handle.h"
#include "operations/project/projects.h"

typedef struct {
  accel_context *context;
  const ProjectRequest *request;
  ProjectSearch *search;
  StringList catalog_paths;
  bool has_file;
} Configuration;

/* Returns false if the context has that catalog file already. */
static bool add_catalog_path(Configuration *configuration, const char *path) {
  Arena *arena = &configuration->context->arena;
  const char *real_path = path_resolve(arena, path);
  return real_path && hash_map_add_key(arena, &configuration->search->catalog_paths, real_path);
}

static const char *get_root_option(const ProjectRequest *request) {
  return request->options ? request->options->root : nullptr;
}

static void load_named_file(Arena *arena, ProjectSearch *search, const ProjectRequest *request) {
  const accel_input *file = request->file;
  if (!input_is_file(file))
    RAISE_ERROR(arena, ACCEL_ERROR_USAGE,
                "the project file is NULL, or is neither a path nor text");
  const Source *source = input_load_source(arena, file);
  search->source =
      source_from_bytes(arena, string_copy(arena, source->name), source->text, source->length);
  const bool is_on_disk = file->kind == INPUT_PATH && path_get_kind(file->name) == PATH_FILE;
  const char *root = get_root_option(request);
  search->directory = is_on_disk ? path_get_directory(arena, search->source->name)
                      : root     ? string_copy(arena, root)
                                 : ".";
}

/* A git work tree is distinct even from a root that contains it. */
static const char *find_tree(Arena *arena, const char *root_option, const char *real_directory) {
  const char *work_tree = git_find_work_tree(arena, real_directory);
  return work_tree ? work_tree : project_find_root(arena, root_option, real_directory);
}

/* Returns the directory of the checked tree that corresponds to that of the named file, or nullptr
 * if the file is in that tree. Otherwise a protected copy would supply its own variable files. */
static const char *find_relocated_directory(Arena *arena, const ProjectRequest *request,
                                            const char *file_directory, const char *operand_path) {
  const char *directory = path_resolve(arena, file_directory),
             *operand_directory = project_get_operand_directory(arena, operand_path);
  if (!directory || !operand_directory || path_is_inside(arena, directory, operand_directory))
    return nullptr;
  const char *from = find_tree(arena, get_root_option(request), directory),
             *to = find_tree(arena, get_root_option(request), operand_directory);
  if (string_equal(from, to) && request->old_operand_path) {
    from = path_resolve(arena, request->old_operand_path);
    to = operand_directory;
  }
  if (!from || string_equal(from, to) || !path_is_inside(arena, from, directory)) return nullptr;
  const char *relocated = path_resolve(arena, project_rebase_path(arena, directory, from, to));
  return relocated && path_is_inside(arena, to, relocated) ? relocated : to;
}

static void create_search(void *data) {
  Configuration *configuration = data;
  const ProjectRequest *request = configuration->request;
  Arena *arena = &configuration->context->arena;
  ProjectSearch *search = configuration->search = ARENA_NEW(arena, ProjectSearch);
  search->provider_name = string_copy(arena, request->provider_name);
  search->is_preview = true;
  StringList paths = {};
  for (size_t i = 0; i < request->operands.count; i++)
    if (request->operands.items[i].kind == INPUT_PATH && request->operands.items[i].name)
      *ARRAY_PUSH(arena, &paths) = request->operands.items[i].name;
  search->shows_absolute_paths = paths.count && *paths.items[0] == '/';
  if (!request->file) {
    if (!paths.count) *ARRAY_PUSH(arena, &paths) = ".";
    configuration->has_file = project_search_run(arena, search, get_root_option(request), &paths);
    return;
  }
  configuration->has_file = true;
  load_named_file(arena, search, request);
  if (paths.count)
    search->relocated_directory =
        find_relocated_directory(arena, request, search->directory, paths.items[0]);
}

static void list_catalog_paths(Operation *operation, const void *arguments) {
  Configuration *configuration = (Configuration *)arguments;
  Arena *arena = &configuration->context->arena;
  const ProjectSet *projects = operation->projects;
  for (size_t i = 0; i < projects->loaded.count; i++) {
    const StringList *paths = &projects->loaded.items[i]->file.catalog_paths;
    for (size_t j = 0; j < paths->count; j++)
      if (add_catalog_path(configuration, paths->items[j]))
        *ARRAY_PUSH(arena, &configuration->catalog_paths) = string_copy(arena, paths->items[j]);
  }
}

static void add_other_catalog_paths(void *data) {
  Configuration *configuration = data;
  LIST_FOREACH (accel_input, input, configuration->request->other_catalogs)
    if (input->kind == INPUT_PATH) add_catalog_path(configuration, input->name);
}

/* Runs the files once by themselves, since the catalog must be complete before an operation. */
static accel_status preview_files(Configuration *configuration, accel_error *error) {
  const accel_options *caller_options = configuration->request->options;
  accel_options options = caller_options ? *caller_options : accel_options_default();
  options.listing_count = 0;
  options.print = nullptr;
  accel_result *result;
  const accel_status status = operation_run(&result, configuration->context, &options, error,
                                            nullptr, list_catalog_paths, configuration);
  accel_result_free(result);
  return status;
}

accel_status context_configure_projects(accel_context *context, const ProjectRequest *request,
                                        accel_error *error) {
  Configuration configuration = {.context = context, .request = request};
  accel_status status =
      run_and_capture_error(&context->handler, create_search, &configuration, error);
  if (status != ACCEL_OK) return status;
  const ProjectSearch *previous_search = context->project_search;
  context->project_search = configuration.search;
  if (configuration.has_file) status = preview_files(&configuration, error);
  if (status == ACCEL_OK)
    status =
        run_and_capture_error(&context->handler, add_other_catalog_paths, &configuration, error);
  for (size_t i = 0; status == ACCEL_OK && i < configuration.catalog_paths.count; i++)
    status = accel_context_add_catalog(context, configuration.catalog_paths.items[i], error);
  configuration.search->is_preview = false;
  if (status != ACCEL_OK) context->project_search = previous_search;
  return status;
}

accel_status accel_context_set_config(accel_context *context, const accel_input *input,
                                      accel_error *error) {
  if (!context || !input)
    return error_set(error, ACCEL_ERROR_USAGE,
                     "accel_context_set_config: context and input must not be NULL");
  return context_configure_projects(context, &(ProjectRequest){.file = input}, error);
}
