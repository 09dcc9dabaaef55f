#include "loader/loader.h"

#include "base/limits.h"
#include "dialects/mig_parted/paste.h"
#include "document/read_guard.h"
#include "eval/shell/script.h"
#include "eval/terraform/paths.h"
#include "loader/detect.h"
#include "loader/formats/documents.h"
#include "loader/formats/embedded.h"
#include "loader/kustomize.h"
#include "loader/mentions.h"
#include "loader/objects.h"
#include "loader/script_queue.h"
#include "loader/used_files.h"
#include "loader/walk.h"

typedef struct {
  const LoaderHost *host;
  ReadContext *context; /* A copy of the caller's context, whose first sink is forward_record. */
  KeywordCache keyword_cache;
  InputPaths *paths;
  DirectoryWalk walk;
  UsedFiles used_files;
  ScriptQueue script_queue;
  KustomizeIndex kustomize_index;
  bool queues_scripts;
  ARRAY(WalkedFile) deferred_templates;
  bool has_read_modules;
  size_t record_count, gpu_record_count;
  bool has_accepted_record;
  ReadGuard file_read_guard;
} InputLoader;

static bool forward_record(const RecordSink *sink, Record record) {
  InputLoader *loader = sink->data;
  /* Disables the guard while the next sink builds the result, since the operation cannot recover
   * from a failure there. */
  size_t saved_file_size = loader->file_read_guard.file_size;
  loader->file_read_guard.file_size = 0;
  bool is_accepted = sink_emit(sink->next, record);
  loader->file_read_guard.file_size = saved_file_size;
  loader->record_count++;
  loader->gpu_record_count += record_concerns_gpus(record);
  loader->has_accepted_record |= is_accepted;
  return is_accepted;
}

static void flush_and_release_input(InputLoader *loader, ArenaMark mark) {
  loader->context->manifest_role = MANIFEST_COMPLETE;
  loader->host->flush_findings(loader->host->data);
  if (!loader->context->retain_memory) arena_release(loader->context->arena, mark);
}

typedef struct {
  bool is_used; /* The source produced a record or a finding. */
  bool depends_on_directory;
} ReadOutcome;

static ReadOutcome read_source(InputLoader *loader, const Source *source, const char *directory,
                               bool is_explicit_input) {
  const Findings *findings = loader->context->findings;
  size_t previous_record_count = loader->record_count, previous_finding_count = findings->count;
  const size_t previous_gpu_record_count = loader->gpu_record_count;
  const InputFormat *format = detect_format_from_name(source->name);
  if (is_explicit_input && loader->context->mig_read_mode != MIG_READ_NEVER &&
      (format == &undetected_format || format->read == documents_read_yaml))
    source = mig_parted_remove_prompts(loader->context->arena, source);
  ReadRequest request = {.host = loader->host,
                         .keyword_cache = &loader->keyword_cache,
                         .context = loader->context,
                         .source = source,
                         .directory = directory,
                         .is_explicit_input = is_explicit_input};
  if (format->read) format->read(&request);
  if (loader->gpu_record_count == previous_gpu_record_count)
    mentions_record(loader->context, source);
  return (ReadOutcome){loader->record_count > previous_record_count ||
                           findings->count > previous_finding_count,
                       request.depends_on_directory};
}

static void read_text_input(InputLoader *loader, const accel_input *input) {
  const Source *source = input_load_source(loader->context->arena, input);
  UserNamedFile *file =
      input_paths_add_text_input(loader->paths, string_copy(loader->paths->arena, source->name));
  loader->context->file_root = &loader->paths->explicit_paths_root;
  file->is_used = read_source(loader, source, nullptr, true).is_used;
}

typedef struct {
  InputLoader *loader;
  const WalkedFile *file;
  const InputFormat *walked_format; /* nullptr if the walk only searches the file for GPU names. */
  const Source *source;             /* Set once the file is loaded. */
  bool is_used;
} FileReadRequest;

static bool may_be_kustomized_workload(const InputLoader *loader, const Source *source) {
  return loader->context->job_store &&
         detect_format_from_name(source->name)->read == documents_read_yaml &&
         string_contains_any(source->text, STRING_ARRAY("containers", "nodeSelector"));
}

/* Passes the file to the reader of its format. Loads it if `request->source` is not set. */
static void read_file(FileReadRequest *request, const FileInfo *info) {
  InputLoader *loader = request->loader;
  ReadContext *context = loader->context;
  const char *path = request->file->path;
  if (used_files_contain(&loader->used_files, path, info)) return;
  UserNamedFile *named_file = selection_find_named_file(&loader->paths->selection, info);
  bool is_explicit_input = named_file && named_file->is_pool_input;
  if (!is_explicit_input && !request->source &&
      !detect_should_load_large_file(&loader->keyword_cache, context, path, info))
    return;
  loader->file_read_guard.file_size = info->size;
  /* A diff retains the location of every pool. */
  if (!request->source)
    request->source = is_explicit_input && context->reads_deployment_details
                          ? source_store_read_file(context->job_store, path)
                          : source_read(context->arena, path);
  const Source *source = request->source;
  if (request->file->is_private) source_increase_privacy(source, SOURCE_PRIVATE_DATA);
  if (may_be_kustomized_workload(loader, source))
    context->manifest_role = kustomize_get_role(&loader->kustomize_index, context, path);
  ReadOutcome outcome =
      read_source(loader, source, path_get_directory(context->arena, path), is_explicit_input);
  request->is_used = outcome.is_used;
  if (!outcome.is_used) return;
  used_files_add(&loader->used_files, (UsedFile){path, *info, outcome.depends_on_directory,
                                                 context->retain_memory ? source : nullptr});
  if (is_explicit_input) named_file->is_used = true;
}

/* Returns whether a file that could not be read may contain pools. */
static bool may_contain_pools(const FileReadRequest *request) {
  if (request->source)
    return detect_may_define_pools(&request->loader->keyword_cache, request->source);
  /* A file with no extension is more often a key or a lock file than a script. */
  return request->loader->file_read_guard.file_size > LARGE_FILE_BYTES ||
         request->walked_format != &undetected_format;
}

/* Returns whether `source` is a manifest that a module may expand with templatefile(). */
static bool may_be_manifest_template(const Source *source, const InputFormat *format) {
  return (format->read == documents_read_yaml || format->read == documents_read_json) &&
         (strstr(source->text, "${") || strstr(source->text, "%{")) &&
         strstr(source->text, "apiVersion");
}

/* Returns whether a module or an overlay that has not been read may complete `source`. */
static bool should_defer(InputLoader *loader, const Source *source, const InputFormat *format) {
  return may_be_manifest_template(source, format) ||
         (may_be_kustomized_workload(loader, source) &&
          kustomize_is_listed(&loader->kustomize_index, loader->context, source->name));
}

static void defer_template(InputLoader *loader, WalkedFile file) {
  file.path = string_copy(loader->paths->arena, file.path);
  *ARRAY_PUSH(loader->paths->arena, &loader->deferred_templates) = file;
}

static void read_file_if_relevant(void *data) {
  FileReadRequest *request = data;
  InputLoader *loader = request->loader;
  Arena *arena = loader->context->arena;
  const InputFormat *format = request->walked_format;
  const char *path = request->file->path;
  if (request->file->is_link && file_get_info(arena, path).kind != PATH_FILE) return;
  const FileFilter filter = {.max_bytes = LARGE_FILE_BYTES,
                             .skips_binary_files = !format || format == &undetected_format};
  const FileContents contents = file_read_filtered(arena, path, filter);
  const bool is_script = format && format->find_included_operand && contents.bytes;
  const bool concerns_gpus =
      contents.bytes ? (is_script && !loader->queues_scripts) ||
                           detect_may_concern_gpus(&loader->keyword_cache, &contents, format)
                     : format && contents.info.size > LARGE_FILE_BYTES;
  if (is_script && loader->queues_scripts) {
    script_queue_add(&loader->script_queue, request->file, format,
                     source_decode(arena, path, contents.bytes, contents.length)->text,
                     concerns_gpus);
    return;
  }
  if (!concerns_gpus) return;
  if (contents.bytes) request->source = source_decode(arena, path, contents.bytes, contents.length);
  if (!format)
    mentions_record(loader->context, request->source);
  else if (!loader->has_read_modules && request->source &&
           should_defer(loader, request->source, format))
    defer_template(loader, *request->file);
  else
    read_file(request, &contents.info);
}

static void select_project(const InputLoader *loader, const char *path) {
  const ProjectHooks *hooks = loader->host->project_hooks;
  if (hooks) project_hooks_select(hooks, path_get_directory(loader->context->arena, path));
}

static void read_walked_file(const WalkedFile *file, void *data) {
  InputLoader *loader = data;
  const InputFormat *format = detect_format_from_name(file->path);
  if (format->read_module_files || format == &variable_file_format) {
    const char *path = string_copy(loader->paths->arena, file->path);
    *ARRAY_PUSH(loader->paths->arena, format->read_module_files
                                          ? &file->group->walked_module_paths
                                          : &file->group->root.walked_variable_files) = path;
  }
  if (format->read_module_files) return;
  kustomize_add_walked_file(&loader->kustomize_index, &file->group->root, file->path);
  ArenaMark mark = arena_get_mark(loader->context->arena);
  select_project(loader, file->path);
  loader->context->file_root = &file->group->root;
  Findings *findings = loader->context->findings;
  loader->file_read_guard = (ReadGuard){.findings = findings, .path = file->path};
  FileReadRequest request = {
      .loader = loader, .file = file, .walked_format = detect_walked_file_format(file->path)};
  size_t previous_record_count = loader->record_count;
  bool was_read = read_guard_run(&loader->file_read_guard, read_file_if_relevant, &request);
  /* A file that no reader gets is reported only by a reader that refers to it. */
  if (!was_read && !request.walked_format)
    findings_rollback(findings, findings->count - 1);
  else if (!was_read && !may_contain_pools(&request))
    findings->items[findings->count - 1].severity = ACCEL_SEVERITY_NOTE;
  flush_and_release_input(loader, mark);
  /* Releases a file without pools even if `retain_memory` is set. */
  if (!request.is_used && loader->record_count == previous_record_count)
    arena_release(loader->context->arena, mark);
}

static void read_path_input(InputLoader *loader, const char *path) {
  InputPaths *paths = loader->paths;
  if (path_get_kind(path) == PATH_DIRECTORY) {
    walk_directory(&loader->walk, input_paths_get_group(paths, path), path,
                   input_paths_link_escapes_root(paths, path));
  } else if (detect_format_from_name(path)->read_module_files) {
    InputGroup *group = input_paths_get_group(paths, path_get_directory(paths->arena, path));
    *ARRAY_PUSH(paths->arena, &group->explicit_module_paths) = path;
  } else if (!string_equal(path_get_basename(path), PROJECT_FILE_NAME)) {
    select_project(loader, path_is_stream(path) ? "-" : path);
    loader->context->file_root =
        &input_paths_get_group(paths, path_get_directory(paths->arena, path))->root;
    const char *target_path = path_resolve(loader->context->arena, path);
    WalkedFile file = {.path = path,
                       .is_private =
                           input_paths_link_escapes_root(paths, path) ||
                           (target_path && detect_has_link_format_mismatch(path, target_path))};
    const FileInfo info = file_get_info(loader->context->arena, path);
    read_file(&(FileReadRequest){.loader = loader, .file = &file}, &info);
  }
}

static void read_input(InputLoader *loader, const accel_input *input) {
  ArenaMark mark = arena_get_mark(loader->context->arena);
  if (input->kind != INPUT_PATH || string_equal(input->name, "-")) select_project(loader, "-");
  if (!input_is_file(input))
    objects_read_input(loader->context, input);
  else if (input->kind == INPUT_PATH && !string_equal(input->name, "-"))
    read_path_input(loader, input->name);
  else
    read_text_input(loader, input);
  flush_and_release_input(loader, mark);
}

static void read_module_files(InputLoader *loader, const StringList *paths,
                              bool is_explicit_input) {
  for (const InputFormat *const *entry = input_formats; *entry; entry++) {
    const InputFormat *format = *entry;
    StringList format_paths = {};
    for (size_t i = 0; format->read_module_files && i < paths->count; i++)
      if (detect_format_from_name(paths->items[i]) == format)
        *ARRAY_PUSH(loader->paths->arena, &format_paths) = paths->items[i];
    if (!format_paths.count) continue;
    ArenaMark mark = arena_get_mark(loader->context->arena);
    format->read_module_files(loader->context, &format_paths, is_explicit_input);
    flush_and_release_input(loader, mark);
  }
}

static void read_group_module_files(InputLoader *loader, InputGroup *group) {
  InputPaths *paths = loader->paths;
  StringList explicit_paths = {}; /* Excludes the files that a walk also found. */
  for (size_t i = 0; i < group->explicit_module_paths.count; i++) {
    const char *path = group->explicit_module_paths.items[i];
    if (!walk_has_listed_directory(&loader->walk, path_get_directory(paths->arena, path)) ||
        selection_is_excluded(paths->arena, &paths->selection, path))
      *ARRAY_PUSH(paths->arena, &explicit_paths) = path;
  }
  loader->context->file_root = &group->root;
  read_module_files(loader, &explicit_paths, true);
  read_module_files(loader, &group->walked_module_paths, false);
}

/* Reads the templates that gave no pool through a module. */
static void read_deferred_templates(InputLoader *loader) {
  InputPaths *paths = loader->paths;
  loader->has_read_modules = true;
  for (size_t i = 0; i < loader->deferred_templates.count; i++) {
    WalkedFile *file = &loader->deferred_templates.items[i];
    const bool is_module_data = hash_map_get(&paths->selection.private_data_files,
                                             file_get_info(paths->arena, file->path).inode_key);
    file->is_private |= is_module_data;
    const char *normalized_path =
        tf_normalize_path(paths->arena, *file->path == '/' ? "/" : ".", file->path);
    if (!is_module_data || !skipped_inputs_is_used(loader->context->skipped, normalized_path))
      read_walked_file(file, loader);
  }
}

void loader_read_mig_source(const ReadContext *context, const Source *source) {
  KeywordCache keyword_cache = {.arena = arena_new_child(context->arena),
                                .reads_mig_configs = true};
  ReadContext mig_context = *context;
  mig_context.mig_read_mode = MIG_READ_EXCLUSIVELY;
  mig_context.embedded_reader = embedded_make_reader(&keyword_cache);
  ReadRequest request = {.keyword_cache = &keyword_cache,
                         .context = &mig_context,
                         .source = mig_parted_remove_prompts(context->arena, source),
                         .is_explicit_input = true};
  const InputFormat *format = detect_format_from_name(source->name);
  if (format->read == documents_read_yaml)
    documents_read_yaml(&request);
  else
    documents_read_json_or_yaml(&request);
}

void loader_read_inputs(const LoaderHost *host, const ReadContext *context, InputList inputs) {
  Arena *arena = arena_new_child(context->arena);
  if (inputs.count && !inputs.items)
    RAISE_ERROR(arena, ACCEL_ERROR_USAGE, "inputs is NULL, but input_count is not 0");
  InputPaths *paths = input_paths_new(arena, host->options, inputs);
  paths->selection.project_hooks = host->project_hooks;
  ReadContext forwarding_context = *context;
  InputLoader loader = {
      .host = host,
      .keyword_cache = {.arena = arena,
                        .reads_jobs = context->job_store,
                        .reads_mig_configs = context->mig_read_mode != MIG_READ_NEVER},
      .kustomize_index.arena = arena,
      .context = &forwarding_context,
      .paths = paths,
      .used_files.arena = arena,
      .script_queue.arena = arena,
      .queues_scripts = true};
  loader.walk = (DirectoryWalk){.host = host,
                                .findings = context->findings,
                                .arena = arena,
                                .visit = read_walked_file,
                                .data = &loader};
  forwarding_context.embedded_reader = embedded_make_reader(&loader.keyword_cache);
  forwarding_context.shell_history = &(ShellHistory){.arena = arena};
  forwarding_context.sinks = &(RecordSink){RECORD_ANY, forward_record, &loader, context->sinks};
  for (size_t i = 0; i < inputs.count; i++) read_input(&loader, &inputs.items[i]);
  walk_visit_deferred_links(&loader.walk);
  loader.queues_scripts = false;
  script_queue_visit(&loader.script_queue, read_walked_file, &loader);
  input_paths_add_variable_file_modules(paths);
  size_t non_module_finding_count = host->flushed_findings->count;
  for (size_t i = 0; i < paths->groups.count; i++)
    read_group_module_files(&loader, paths->groups.items[i]);
  /* Which of the other files Terraform reads as data is known only at this point. */
  used_files_mark_private(&loader.used_files, &paths->selection.private_data_files,
                          host->flushed_findings, non_module_finding_count);
  read_deferred_templates(&loader);
  /* Without an accepted record or allow_empty, the operation fails with ACCEL_ERROR_EMPTY instead.
   */
  if (loader.has_accepted_record || host->options->allow_empty)
    input_paths_report_unused(paths, context->findings,
                              !loader.has_accepted_record && inputs.count == 1,
                              host->shared_variable_files);
  host->flush_findings(host->data);
  arena_free(arena);
}
