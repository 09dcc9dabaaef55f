#include "eval/terraform/lock_file.h"

#include "eval/terraform/files.h"

static const HclBody *read_lock_file(TfWalker *walker, const TfModuleSource *root_module) {
  Arena *arena = walker->arena;
  for (size_t i = 0; i < root_module->directory_entries.count; i++) {
    const DirectoryEntry *entry = &root_module->directory_entries.items[i];
    if (!string_equal(entry->name, ".terraform.lock.hcl")) continue;
    Findings discarded_findings = {.arena = arena};
    TfReadRequest request = {
        arena, &discarded_findings, path_join(arena, root_module->path, entry->name),
        .symlink_parent_directory = entry->kind == PATH_LINK ? root_module->real_path : nullptr,
        .is_preview = true};
    if (tf_read_file(walker, &request) && request.source)
      return tf_parse_source(arena, request.source, hcl_parse, &discarded_findings);
  }
  return nullptr;
}

static void index_locked_versions(TfWalker *walker, TfModuleSource *root_module) {
  const HclBody *body = read_lock_file(walker, root_module);
  if (!body) return;
  HCL_FOREACH (block, body) {
    if (!block->body || !block->labels[0] || !string_equal(block->name, "provider")) continue;
    const HclExpression *version = hcl_get_attribute(block->body, "version");
    if (version && version->kind == HCL_STRING)
      hash_map_put(walker->arena, &root_module->locked_versions,
                   path_get_basename(block->labels[0]), version->text);
  }
}

const char *tf_find_locked_version(TfWalker *walker, TfModuleSource *root_module,
                                   const char *provider_type) {
  if (!root_module->has_read_lock_file) {
    root_module->has_read_lock_file = true;
    index_locked_versions(walker, root_module);
  }
  return hash_map_get(&root_module->locked_versions, provider_type);
}
