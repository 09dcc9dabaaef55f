#include "mapping/skipped.h"

#include <stdlib.h>

#include "base/files.h"

static void add_entry(SkippedInputs *skipped, Locator *locator, SourceLocation location,
                      const char *reason, bool covers_whole_file) {
  Arena *arena = skipped->arena;
  locator_seek(locator, location);
  SkippedInput entry = {string_copy(arena, locator->source->name), locator->line, reason,
                        covers_whole_file};
  *ARRAY_PUSH(arena, &skipped->entries) = entry;
}

void skipped_inputs_add_unless_used(SkippedInputs *skipped, SourceLocation location,
                                    const char *reason) {
  add_entry(skipped, &(Locator){}, location, string_copy(skipped->arena, reason), true);
}

void skipped_inputs_add(SkippedInputs *skipped, SourceLocation location, const char *format, ...) {
  va_list arguments;
  va_start(arguments);
  const char *reason = string_vformat(skipped->arena, format, arguments);
  va_end(arguments);
  add_entry(skipped, &(Locator){}, location, reason, false);
}

void skipped_inputs_add_with_locator(SkippedInputs *skipped, Locator *locator,
                                     SourceLocation location, const char *reason) {
  add_entry(skipped, locator, location, string_copy(skipped->arena, reason), false);
}

void skipped_inputs_mark_used(SkippedInputs *skipped, const char *file) {
  StringList *files = &skipped->used_files;
  if (files->count && string_equal(files->items[files->count - 1], file)) return;
  if (!hash_map_add_key(skipped->arena, &skipped->used_file_set, file)) return;
  const char *copy = string_copy(skipped->arena, file);
  *ARRAY_PUSH(skipped->arena, files) = copy;
}

bool skipped_inputs_is_used(const SkippedInputs *skipped, const char *file) {
  return hash_map_get(&skipped->used_file_set, file) ||
         hash_map_get(&skipped->used_file_set, string_format(skipped->arena, "./%s", file));
}

/* Returns a key that is equal for all the spellings of a path. A text input has only its name. */
static const char *get_path_key(Arena *arena, const char *path) {
  return path_get_kind(path) == PATH_MISSING
             ? path
             : string_copy(arena, file_get_info(arena, path).inode_key);
}

/* Returns the keys of the files that are used, or that have an entry for one of their parts. */
static HashMap get_covered_files(const SkippedInputs *skipped) {
  Arena *arena = skipped->arena;
  HashMap files = {};
  for (size_t i = 0; i < skipped->used_files.count; i++)
    hash_map_add_key(arena, &files, get_path_key(arena, skipped->used_files.items[i]));
  for (size_t i = 0; i < skipped->entries.count; i++)
    if (!skipped->entries.items[i].covers_whole_file)
      hash_map_add_key(arena, &files, get_path_key(arena, skipped->entries.items[i].file));
  return files;
}

static int compare_entries(const void *first, const void *second) {
  const SkippedInput *a = first, *b = second;
  int order = strcmp(a->file, b->file);
  if (!order) order = COMPARE(a->line, b->line);
  return order ? order : strcmp(a->reason, b->reason);
}

void skipped_inputs_finish(SkippedInputs *skipped) {
  if (!skipped->entries.count) return;
  Arena *arena = skipped->arena;
  SkippedInput *entries = skipped->entries.items;
  HashMap covered_files = get_covered_files(skipped);
  qsort(entries, skipped->entries.count, sizeof *entries, compare_entries);
  size_t kept_count = 0;
  for (size_t i = 0; i < skipped->entries.count; i++) {
    const SkippedInput *entry = &entries[i];
    /* A file with several links is listed once. */
    if (entry->covers_whole_file &&
        !hash_map_add_key(arena, &covered_files, get_path_key(arena, entry->file)))
      continue;
    if (!kept_count || compare_entries(&entries[kept_count - 1], entry))
      entries[kept_count++] = *entry;
  }
  skipped->entries.count = kept_count;
}
