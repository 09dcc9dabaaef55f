#include "loader/skip.h"

typedef struct {
  const char *name;
  PathKind kind;
  const char *content_prefix; /* nullptr if any content is accepted. */
} SkipMarker;

static const SkipMarker *find_marker_by_name(const char *name) {
  static const SkipMarker markers[] = {
      {"conda-meta", PATH_DIRECTORY, nullptr},
      {"pyvenv.cfg", PATH_FILE, nullptr},
      /* From the Cache Directory Tagging Specification. */
      {"CACHEDIR.TAG", PATH_FILE, "Signature: 8a477f597d28d172789f06886806bc55"},
  };
  for (size_t i = 0; i < COUNT_OF(markers); i++)
    if (string_equal(name, markers[i].name)) return &markers[i];
  return nullptr;
}

static bool is_skipped_directory_name(const char *name) {
  static const char *const names[] = {
      ".terraform",    ".terragrunt-cache", "node_modules", ".venv", "venv",
      "site-packages", "__pycache__",       ".cache",       ".tox",  ".nox",
      ".mypy_cache",   ".pytest_cache",     ".ruff_cache",  nullptr,
  };
  return string_equals_any(name, names);
}

static bool is_skipped_or_marker_name(const char *name) {
  return is_skipped_directory_name(name) || find_marker_by_name(name);
}

GitIndexCache skip_make_git_index_cache(Arena *arena) {
  return (GitIndexCache){.arena = arena, .should_cache_basename = is_skipped_or_marker_name};
}

bool skip_is_skipped_by_name(GitIndexCache *git_index_cache, Arena *scratch_arena,
                             const char *path) {
  const char *name = path_get_basename(path);
  return string_equal(name, ".git") || (is_skipped_directory_name(name) &&
                                        !git_may_track_path(git_index_cache, scratch_arena, path));
}

const char *skip_find_marker_entry(GitIndexCache *git_index_cache, Arena *scratch_arena,
                                   const char *directory, DirectoryEntryList entries) {
  for (size_t i = 0; i < entries.count; i++) {
    const SkipMarker *marker = find_marker_by_name(entries.items[i].name);
    if (!marker || marker->kind != entries.items[i].kind) continue;
    const char *path = path_join(scratch_arena, directory, marker->name);
    if ((!marker->content_prefix ||
         file_starts_with(scratch_arena, path, marker->content_prefix)) &&
        !git_may_track_path(git_index_cache, scratch_arena, path))
      return marker->name;
  }
  return nullptr;
}
