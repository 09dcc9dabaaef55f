#include "operations/fix/files.h"

#include "base/buffer.h"
#include "base/file_replace.h"

static bool has_text_input(const accel_input *inputs, size_t count, const char *name) {
  for (size_t i = 0; inputs && i < count; i++)
    if (inputs[i].kind != INPUT_PATH && string_equal(inputs[i].name, name)) return true;
  return false;
}

/* The name of an input in memory may also be that of an unrelated file. */
static bool is_in_memory(const FixFiles *files, const char *name) {
  const accel_options *options = files->options;
  return string_equals_any(name, STRING_ARRAY("<stdin>", "/dev/stdin")) ||
         string_starts_with_any(name, STRING_ARRAY("/dev/fd/", "/proc/")) ||
         has_text_input(files->inputs.items, files->inputs.count, name) ||
         has_text_input(options->variable_file_inputs, options->variable_file_count, name) ||
         path_get_kind(name) != PATH_FILE;
}

FixFile *fix_files_get(FixFiles *files, const char *name) {
  Arena *arena = files->arena;
  FixFile *file = (FixFile *)hash_map_get(&files->files_by_name, name);
  if (file) return file;
  name = string_copy(arena, name);
  const char *inode_key = is_in_memory(files, name)
                              ? nullptr
                              : string_copy(arena, file_get_info(arena, name).inode_key);
  if (inode_key) file = (FixFile *)hash_map_get(&files->files_by_inode, inode_key);
  if (!file) {
    file = ARENA_NEW(arena, FixFile);
    *file =
        (FixFile){.name = name, .index = files->files_by_name.count, .is_in_memory = !inode_key};
    if (inode_key) hash_map_put(arena, &files->files_by_inode, inode_key, file);
  }
  hash_map_put(arena, &files->files_by_name, name, file);
  return file;
}

/* A module call reads a file that a walk skips. As in a walk, a path that the user named, and what
 * contains it, is not excluded. */
static bool is_excluded(const FixFiles *files, const char *path) {
  Arena *arena = files->arena;
  for (; !string_equals_any(path, STRING_ARRAY(".", "/")); path = path_get_directory(arena, path)) {
    const char *real_path = path_resolve(arena, path);
    if (real_path && hash_map_get(&files->paths->explicit_paths_root.allowed_paths, real_path))
      return false;
    if (path_get_kind(path_join(arena, path, ".git")) == PATH_DIRECTORY) return false;
    if (selection_is_excluded(arena, &files->paths->selection, path)) return true;
  }
  return false;
}

void fix_files_apply_exclusions(FixFiles *files, const ProjectHooks *project_hooks) {
  if (!files->files_with_new_fixes.count) return;
  if (!files->paths) files->paths = input_paths_new(files->arena, files->options, files->inputs);
  files->paths->selection.project_hooks = project_hooks;
  for (size_t i = 0; i < files->files_with_new_fixes.count; i++) {
    FixFile *file = files->files_with_new_fixes.items[i];
    file->is_excluded = !file->is_in_memory && is_excluded(files, file->name);
  }
  files->paths->selection.project_hooks = nullptr;
  files->files_with_new_fixes.count = 0;
}

static const char *explain_managed_path(Arena *arena, const char *real_path) {
  static const char *const directory_names[] = {
      ".terraform", ".terragrunt-cache", "node_modules", "site-packages",
      "cdk.out",    "cdktf.out",         ".git",         nullptr};
  const StringList components = string_split(arena, real_path, "/");
  for (size_t i = 0; i + 1 < components.count; i++)
    if (string_equals_any(components.items[i], directory_names))
      return string_format(arena, "the file is in %s, which a tool manages", components.items[i]);
  return nullptr;
}

static const char *explain_uneditable_path(FixFiles *files, FixFile *file) {
  Arena *arena = files->arena;
  if (file->is_in_memory) return "the input is not a file on disk";
  if (input_paths_link_escapes_root(files->paths, file->name))
    return "the file is outside the root";
  if (file->is_excluded) return "the file is excluded";
  file->real_path = path_resolve(arena, file->name);
  if (!file->real_path) file_raise_errno(arena, file->name);
  const char *reason = explain_managed_path(arena, file->real_path);
  return reason ? reason : file_explain_irreplaceable(arena, file->real_path);
}

void fix_files_load(FixFiles *files, FixFile *file) {
  Arena *arena = files->arena;
  if (file->is_loaded) return;
  file->is_loaded = true;
  file->skip_reason = explain_uneditable_path(files, file);
  if (file->skip_reason) return;
  file->current = file->original = file_read_filtered(arena, file->real_path, (FileFilter){});
  file->source = *source_decode(arena, file->name, file->original.bytes, file->original.length);
  file->skip_reason = file->source.encoding_error;
  if (file->skip_reason) return;
  hash_map_put(arena, &files->overlay.contents_by_inode, file->original.info.inode_key,
               &file->current);
  *ARRAY_PUSH(arena, &files->editable_files) = file;
}

void fix_file_set_text(FixFile *file, Arena *arena, const char *text) {
  Buffer bytes = buffer_make(arena);
  source_encode(&bytes, &(Source){.name = file->name, .text = text, .length = strlen(text)},
                file->original.bytes);
  file->edited_text = text;
  file->current.info.size = file->current.length = bytes.length;
  file->current.bytes = buffer_get_string(&bytes);
}
