#include "base/selection.h"

#include <fnmatch.h>

#include "base/buffer.h"
#include "base/glob.h"

/* Makes each component that is "**" optional, in the syntax of FNM_EXTMATCH. */
static const char *translate_pattern(Arena *arena, const char *pattern) {
  Buffer translated = buffer_make(arena);
  StringList components = string_split(arena, pattern, "/");
  for (size_t i = 0; i < components.count; i++) {
    bool is_last = i + 1 == components.count;
    if (!is_last && string_equal(components.items[i], "**"))
      buffer_append_string(&translated, "?(*/)");
    else
      buffer_append_format(&translated, "%s%s", components.items[i], is_last ? "" : "/");
  }
  return buffer_get_string(&translated);
}

void selection_add_exclusion(Arena *arena, FileSelection *selection, const char *pattern) {
  /* Patterns are not anchored, so these prefixes are redundant. */
  for (const char *rest;
       (rest = string_strip_prefix(pattern, "./")) || (rest = string_strip_prefix(pattern, "**/"));)
    pattern = rest;
  Exclusion exclusion = {.fnmatch_flags = strstr(pattern, "**") ? FNM_EXTMATCH : FNM_PATHNAME};
  if (*pattern == '/') {
    size_t length = strlen(pattern), literal_length = strcspn(pattern, "*?[\\");
    while (length > 1 && pattern[length - 1] == '/') length--;
    size_t prefix_length = literal_length < length ? literal_length : length;
    while (pattern[prefix_length - 1] != '/') prefix_length--;
    const char *real_path = path_resolve(arena, string_copy_slice(arena, pattern, prefix_length));
    if (!real_path) return; /* The directory does not exist, so the pattern matches no file. */
    exclusion.base_directory = path_join(arena, real_path, "");
    pattern += prefix_length;
  }
  exclusion.pattern = translate_pattern(arena, pattern);
  *ARRAY_PUSH(arena, &selection->exclusions) = exclusion;
}

void selection_add_relative_exclusion(Arena *arena, FileSelection *selection, const char *pattern) {
  const char *slash = strchr(pattern, '/'), *relative_pattern = pattern + strspn(pattern, "/");
  const size_t index = selection->exclusions.count;
  selection_add_exclusion(arena, selection, relative_pattern);
  if (index < selection->exclusions.count)
    selection->exclusions.items[index].is_anchored =
        slash && slash[1] && !string_strip_prefix(relative_pattern, "**/");
}

static bool matches_suffix(Arena *arena, const Exclusion *exclusion, const char *path) {
  while (!glob_matches(arena, exclusion->pattern, path, exclusion->fnmatch_flags)) {
    path = strchr(path, '/');
    if (!path || exclusion->is_anchored) return false;
    path++;
  }
  return true;
}

static bool matches_real_path(Arena *arena, const Exclusion *exclusion, const char *path) {
  ArenaMark mark = arena_get_mark(arena);
  const char *real_path = path_resolve_parent(arena, path);
  const char *relative_path =
      real_path ? string_strip_prefix(real_path, exclusion->base_directory) : nullptr;
  bool is_match = relative_path &&
                  glob_matches(arena, exclusion->pattern, relative_path, exclusion->fnmatch_flags);
  arena_release(arena, mark);
  return is_match;
}

bool selection_is_excluded(Arena *arena, const FileSelection *selection, const char *path) {
  for (size_t i = 0; i < selection->exclusions.count; i++) {
    const Exclusion *exclusion = &selection->exclusions.items[i];
    if (exclusion->base_directory ? matches_real_path(arena, exclusion, path)
                                  : matches_suffix(arena, exclusion, path))
      return true;
  }
  const ProjectHooks *hooks = selection->project_hooks;
  return hooks && hooks->is_excluded(hooks->data, path);
}

UserNamedFile *selection_find_named_file(const FileSelection *selection, const FileInfo *info) {
  return (UserNamedFile *)hash_map_get(&selection->user_named_files, info->inode_key);
}

bool selection_has_outside_root_path(Arena *arena, const FileSelection *selection,
                                     const char *path) {
  const char *key =
      selection->named_paths_outside_root.count ? path_resolve_parent(arena, path) : nullptr;
  return key && hash_map_get(&selection->named_paths_outside_root, key);
}
