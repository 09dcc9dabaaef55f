#include "eval/terraform/files.h"

#include "document/read_guard.h"

typedef struct {
  TfWalker *walker;
  TfReadRequest *request;
  const char *link_target_path; /* The real path, if the file is a symlink inside the root. */
  ReadGuard guard;
  bool is_oversized;
} LoadContext;

static bool may_declare_pools(const TfQuery *query, const TfReadRequest *request) {
  static const char *const module_keywords[] = {"module \"", "\"module\"", nullptr};
  const char *const *const keyword_lists[] = {query->candidate_keywords, query->definite_keywords,
                                              module_keywords};
  StringList keywords = {};
  for (size_t i = 0; i < COUNT_OF(keyword_lists); i++)
    for (const char *const *keyword = keyword_lists[i]; *keyword; keyword++)
      *ARRAY_PUSH(request->arena, &keywords) = *keyword;
  *ARRAY_PUSH(request->arena, &keywords) = nullptr;
  return file_contains_any(request->arena, request->path, keywords.items);
}

static void load_source(LoadContext *context, TfReadRequest *request) {
  if (request->is_regular_file) {
    /* The guard must have the size of a larger file before it is read. */
    const FileContents contents = file_read_filtered(
        request->arena, request->path, (FileFilter){.max_bytes = MIN_OVERSIZED_FILE_BYTES - 1});
    request->file_info = contents.info;
    if (contents.bytes) {
      request->source =
          source_decode(request->arena, request->path, contents.bytes, contents.length);
      return;
    }
  }
  if (!string_equal(request->path, "-"))
    request->file_info = file_get_info(request->arena, request->path);
  if (request->file_info.kind != PATH_FILE && !request->is_named_by_user) return;
  context->guard.file_size = request->file_info.size;
  context->is_oversized = request->file_info.size > HCL_MAX_SOURCE_BYTES;
  if (context->is_oversized)
    report_oversized_file(request->findings, request->path, HCL_MAX_SOURCE_BYTES,
                          request->is_named_by_user || request->privacy == SOURCE_PRIVATE_DATA ||
                              may_declare_pools(context->walker->query, request));
  else
    request->source = source_read(request->arena, request->path);
}

/* Modules often share a file through symlinks. They share its text too, but each link has its own
 * Source, for its name and privacy. */
static void load_link_target(LoadContext *context) {
  TfWalker *walker = context->walker;
  TfReadRequest *request = context->request;
  const TfReadRequest *target = hash_map_get(&walker->link_targets, context->link_target_path);
  if (!target) {
    Arena *arena = walker->link_target_arena;
    TfReadRequest *new_target = ARENA_NEW(arena, TfReadRequest);
    *new_target = *request;
    new_target->arena = arena;
    load_source(context, new_target);
    if (new_target->source)
      hash_map_put(arena, &walker->link_targets, string_copy(arena, context->link_target_path),
                   new_target);
    target = new_target;
  }
  request->file_info = target->file_info;
  if (!target->source) return;
  request->source = ARENA_NEW(request->arena, Source);
  *request->source = *target->source;
  request->source->name = string_copy(request->arena, request->path);
}

static void load_file(void *data) {
  LoadContext *context = data;
  if (context->link_target_path && context->request->privacy != SOURCE_PRIVATE_DATA)
    load_link_target(context);
  else
    load_source(context, context->request);
}

static bool accept_file_in_memory(const FileSelection *selection, const TfReadRequest *request) {
  ((UserNamedFile *)hash_map_get(&selection->user_named_files, request->path))->is_used = true;
  source_increase_privacy(request->source, request->privacy);
  if (request->source->length <= HCL_MAX_SOURCE_BYTES) return true;
  report_oversized_file(request->findings, request->path, HCL_MAX_SOURCE_BYTES, true);
  return false;
}

bool tf_read_file(TfWalker *walker, TfReadRequest *request) {
  FileRoot *root = walker->query->file_root;
  if (request->source) return accept_file_in_memory(root->selection, request);
  const char *target_path = request->path;
  if (request->symlink_parent_directory)
    target_path = root_resolve_path(request->arena, root, request->symlink_parent_directory,
                                    path_get_basename(request->path));
  if (!target_path && !request->is_named_by_user &&
      !selection_has_outside_root_path(request->arena, root->selection, request->path)) {
    report_outside_root(request->findings,
                        location_from_path(request->findings->arena, request->path),
                        "the target of this link");
    return false;
  }
  LoadContext context = {walker, request, request->symlink_parent_directory ? target_path : nullptr,
                         .guard = {request->findings, .path = request->path}};
  if (request->is_named_by_user)
    load_file(&context);
  else if (!read_guard_run(&context.guard, load_file, &context))
    return false;
  UserNamedFile *named_file = selection_find_named_file(root->selection, &request->file_info);
  if (named_file && !request->is_preview &&
      (request->privacy == SOURCE_PRIVATE_DATA || context.is_oversized))
    named_file->is_used = true;
  if (request->source && request->privacy == SOURCE_PRIVATE_DATA)
    hash_map_add_key(root->arena, &root->selection->private_data_files,
                     request->file_info.inode_key);
  /* A symlink with a Terraform extension could point to any file, including one with secrets. */
  bool has_non_source_target =
      !target_path || (target_path != request->path && !tf_is_source_file(target_path));
  if (request->source)
    source_increase_privacy(request->source,
                            has_non_source_target ? SOURCE_PRIVATE_DATA : request->privacy);
  return !context.is_oversized;
}

static bool has_data_extension(const char *path) {
  static const char *const extensions[] = {".json", ".yaml", ".yml", ".tftpl", ".tpl", ".tmpl"};
  for (size_t i = 0; i < COUNT_OF(extensions); i++)
    if (string_ends_with(path, extensions[i])) return true;
  return false;
}

typedef struct {
  const Source *source; /* nullptr if it could not be read. */
  size_t run_index;     /* Of the last run that used it. */
  bool is_parsed;
  const HclExpression *template;
} DataFile;

static DataFile *load_data_file(TfRun *run, const char *path, const char *real_path) {
  TfWalker *walker = run->walker;
  TfSharedCache *cache = &walker->shared_cache;
  Arena *arena = cache->memory.arena;
  TfReadRequest request = {arena, run->findings, path, .privacy = SOURCE_PRIVATE_DATA};
  tf_read_file(walker, &request);
  /* Ignore comments are cached by their source's name, which must outlive the cache. */
  if (request.source) request.source->name = string_copy(walker->arena, path);
  tf_charge_cache_memory(&cache->memory, TF_CACHE_ITEM_OVERHEAD + sizeof(Source) +
                                             strlen(real_path) +
                                             (request.source ? request.source->length : 0));
  DataFile *file = ARENA_NEW(arena, DataFile);
  file->source = request.source;
  hash_map_put(arena, &cache->data_files, string_copy(arena, real_path), file);
  return file;
}

/* Each run reports a file under its own path, and reports it if it cannot be read. */
static bool can_reuse_data_file(const TfWalker *walker, const DataFile *file, const char *path) {
  return file && (file->run_index == walker->finished_run_count ||
                  (file->source && string_equal(file->source->name, path)));
}

static DataFile *find_data_file(TfRun *run, const char *directory, const char *path_argument) {
  TfWalker *walker = run->walker;
  Arena *arena = tf_reserve_memory(run, 16 * strlen(path_argument));
  if (!directory) return nullptr;
  tf_consume_steps(run, 1000);
  const char *path =
      tf_normalize_path(arena, *path_argument == '/' ? "/" : directory, path_argument);
  const char *real_path = root_resolve_path(arena, walker->query->file_root, nullptr, path);
  if (!real_path && has_data_extension(path))
    report_outside_root(run->findings, run->current_location, "the path argument of file()");
  /* A missing file gets no finding, since its name may be computed from a sensitive value. */
  if (!real_path || !has_data_extension(real_path) || path_get_kind(path) != PATH_FILE)
    return nullptr;
  DataFile *file = (DataFile *)hash_map_get(&walker->shared_cache.data_files, real_path);
  if (!can_reuse_data_file(walker, file, path)) file = load_data_file(run, path, real_path);
  file->run_index = walker->finished_run_count;
  return file->source && !file->source->encoding_error ? file : nullptr;
}

const Source *tf_read_data_file(TfRun *run, const char *directory, const char *path_argument) {
  const DataFile *file = find_data_file(run, directory, path_argument);
  return file ? file->source : nullptr;
}

const HclExpression *tf_read_template_file(TfRun *run, const char *directory,
                                           const char *path_argument) {
  enum { TREE_BYTES_PER_SOURCE_BYTE = 16 };
  DataFile *file = find_data_file(run, directory, path_argument);
  if (!file || file->is_parsed) return file ? file->template : nullptr;
  TfCacheMemory *memory = &run->walker->shared_cache.memory;
  const size_t tree_bytes = TREE_BYTES_PER_SOURCE_BYTE * file->source->length;
  tf_consume_steps(run, file->source->length);
  tf_reserve_memory(run, tree_bytes);
  tf_charge_cache_memory(memory, tree_bytes);
  file->template =
      hcl_parse_template(memory->arena, file->source, &(Findings){.arena = memory->arena});
  file->is_parsed = true;
  return file->template;
}
