#include "loader/used_files.h"

static const char *make_directory_and_file_key(Arena *arena, const char *path,
                                               const FileInfo *info) {
  FileInfo directory_info = file_get_info(arena, path_get_directory(arena, path));
  return string_format(arena, "%s/%s", directory_info.inode_key, info->inode_key);
}

void used_files_add(UsedFiles *used_files, UsedFile file) {
  Arena *arena = used_files->arena;
  file.path = string_copy(arena, file.path);
  *ARRAY_PUSH(arena, &used_files->files) = file;
  if (!file.depends_on_directory) {
    hash_map_add_key(arena, &used_files->file_ids, file.info.inode_key);
    return;
  }
  hash_map_add_key(arena, &used_files->directory_dependent_file_ids, file.info.inode_key);
  hash_map_add_key(arena, &used_files->directory_and_file_keys,
                   make_directory_and_file_key(arena, file.path, &file.info));
}

bool used_files_contain(UsedFiles *used_files, const char *path, const FileInfo *info) {
  return hash_map_get(&used_files->file_ids, info->inode_key) ||
         (hash_map_get(&used_files->directory_dependent_file_ids, info->inode_key) &&
          hash_map_get(&used_files->directory_and_file_keys,
                       make_directory_and_file_key(used_files->arena, path, info)));
}

void used_files_mark_private(const UsedFiles *used_files, const HashMap *private_file_ids,
                             Node *findings, size_t finding_count) {
  HashMap private_paths = {};
  for (size_t i = 0; i < used_files->files.count; i++) {
    const UsedFile *file = &used_files->files.items[i];
    if (!hash_map_get(private_file_ids, file->info.inode_key)) continue;
    hash_map_add_key(used_files->arena, &private_paths, file->path);
    if (file->retained_source) source_increase_privacy(file->retained_source, SOURCE_PRIVATE_DATA);
  }
  Node *finding = findings->first;
  for (size_t i = 0; private_paths.count && i < finding_count; i++, finding = finding->next) {
    const char *path = node_get_string(finding, "file");
    if (path && hash_map_get(&private_paths, path)) node_remove(finding, "excerpt");
  }
}
