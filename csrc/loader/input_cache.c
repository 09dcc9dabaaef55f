/* An entry matches only if its bytes are equal. A file's status merely decides whether the file
 * must be read to find that out. */
#include "loader/input_cache.h"

#include <sys/stat.h>
#include <time.h>

#include "base/files.h"

constexpr size_t MAX_CACHED_BYTES = 64 << 20;

constexpr int64_t NANOSECONDS_PER_SECOND = 1'000'000'000;
/* Upper bounds on the timestamp granularity of file systems with and without fractions of a second.
 */
constexpr int64_t FINE_TICK_NANOSECONDS = NANOSECONDS_PER_SECOND / 20;
constexpr int64_t COARSE_TICK_NANOSECONDS = 3 * NANOSECONDS_PER_SECOND;
/* A write through mmap, or by another NFS client, may not change the status at once. */
constexpr int64_t MAX_READ_INTERVAL_NANOSECONDS = NANOSECONDS_PER_SECOND;

typedef struct {
  int kind;
  const char *name;
  const char *bytes;
  size_t length;
  struct stat status; /* Zero, unless the bytes are those of a regular file on disk. */
  /* On the monotonic clock, since the file system's clock may differ from this machine's. */
  int64_t first_status_time;
  int64_t read_time;
} CachedFile;

struct InputCacheEntry {
  Arena arena; /* Contains this entry. */
  size_t reference_count;
  ARRAY(CachedFile) files;
  size_t byte_count;
  void *value;
};

static int64_t get_monotonic_time(void) {
  struct timespec now = {};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (now.tv_sec * NANOSECONDS_PER_SECOND) + now.tv_nsec;
}

static bool are_times_equal(struct timespec a, struct timespec b) {
  return a.tv_sec == b.tv_sec && a.tv_nsec == b.tv_nsec;
}

static bool are_statuses_equal(const struct stat *a, const struct stat *b) {
  return a->st_mode == b->st_mode && a->st_dev == b->st_dev && a->st_ino == b->st_ino &&
         a->st_size == b->st_size && are_times_equal(a->st_mtim, b->st_mtim) &&
         are_times_equal(a->st_ctim, b->st_ctim);
}

static const CachedFile *find_file_by_status(const InputCache *cache, const struct stat *status) {
  for (size_t i = 0; i < cache->count; i++)
    for (size_t j = 0; j < cache->entries[i]->files.count; j++)
      if (are_statuses_equal(&cache->entries[i]->files.items[j].status, status))
        return &cache->entries[i]->files.items[j];
  return nullptr;
}

/* Two writes within one tick leave the same status. So the status identifies the contents only if
 * they were read after that tick had certainly ended. */
static bool is_identified_by_status(const CachedFile *file, int64_t now) {
  const bool has_fine_ticks = file->status.st_mtim.tv_nsec || file->status.st_ctim.tv_nsec;
  return file->read_time - file->first_status_time >
             (has_fine_ticks ? FINE_TICK_NANOSECONDS : COARSE_TICK_NANOSECONDS) &&
         now - file->read_time < MAX_READ_INTERVAL_NANOSECONDS;
}

/* Sets the status and the times of `file`, and its bytes if `cache` certainly has them. */
static void load_file_status(const InputCache *cache, CachedFile *file) {
  struct stat status;
  if (string_equal(file->name, "-") || stat(file->name, &status) != 0 || !S_ISREG(status.st_mode))
    return;
  const int64_t now = get_monotonic_time();
  const CachedFile *previous = find_file_by_status(cache, &status);
  file->status = status;
  file->first_status_time = previous ? previous->first_status_time : now;
  file->read_time = now;
  if (!previous || !is_identified_by_status(previous, now)) return;
  file->read_time = previous->read_time;
  file->bytes = previous->bytes;
  file->length = previous->length;
}

/* The result borrows its strings from `input`, `cache` or `arena`. */
static CachedFile get_current_file(const InputCache *cache, Arena *arena,
                                   const accel_input *input) {
  if (!input_is_file(input)) RAISE_ERROR(arena, ACCEL_ERROR_USAGE, "expected a path or text input");
  CachedFile file = {.kind = input->kind, .name = input->name};
  if (input->kind != INPUT_PATH) {
    file_check_size(arena, input->name, input->size);
    file.bytes = input->data;
    file.length = input->size;
    return file;
  }
  if (!arena->handler->file_overlay) load_file_status(cache, &file);
  if (!file.bytes) file.bytes = file_read(arena, input->name, &file.length);
  return file;
}

static bool entry_matches(const InputCacheEntry *entry, const CachedFile *files, size_t count) {
  if (entry->files.count != count) return false;
  for (size_t i = 0; i < count; i++) {
    const CachedFile *a = &entry->files.items[i], *b = &files[i];
    if (a->kind != b->kind || a->length != b->length || !string_equal(a->name, b->name) ||
        (a->bytes != b->bytes && memcmp(a->bytes, b->bytes, a->length) != 0))
      return false;
  }
  return true;
}

static void release_entry(InputCacheEntry *entry) {
  if (!entry || --entry->reference_count) return;
  Arena arena = entry->arena;
  arena_free(&arena);
}

static void release_reference(void *reference) { release_entry(*(InputCacheEntry **)reference); }

/* Returns an entry with copies of `files`, and no value. `*reference` owns it if this raises. */
static InputCacheEntry *create_entry(const Arena *parent, InputCacheEntry **reference,
                                     const CachedFile *files, size_t count) {
  Arena arena = arena_make(&parent->allocator, parent->handler);
  InputCacheEntry *entry = *reference = ARENA_NEW(&arena, InputCacheEntry);
  *entry = (InputCacheEntry){.arena = arena, .reference_count = 1};
  for (size_t i = 0; i < count; i++) {
    CachedFile *file = ARRAY_PUSH(&entry->arena, &entry->files);
    *file = files[i];
    file->name = string_copy(&entry->arena, file->name);
    file->bytes = string_copy_slice(&entry->arena, file->bytes, file->length);
    entry->byte_count += file->length;
  }
  return entry;
}

static CachedSources decode_files(InputCacheEntry *entry) {
  CachedSources sources = {};
  for (size_t i = 0; i < entry->files.count; i++) {
    const CachedFile *file = &entry->files.items[i];
    const bool is_standard_input = file->kind == INPUT_PATH && string_equal(file->name, "-");
    Source *source = source_decode(&entry->arena, is_standard_input ? "<stdin>" : file->name,
                                   file->bytes, file->length);
    source->is_table = file->kind == INPUT_TABLE;
    *ARRAY_PUSH(&entry->arena, &sources) = source;
  }
  return sources;
}

static void move_to_front(InputCache *cache, size_t index) {
  InputCacheEntry *entry = cache->entries[index];
  for (; index > 0; index--) cache->entries[index] = cache->entries[index - 1];
  cache->entries[0] = entry;
}

static void evict_entries_from(InputCache *cache, size_t index) {
  while (cache->count > index) release_entry(cache->entries[--cache->count]);
}

static void insert_entry(InputCache *cache, InputCacheEntry *entry) {
  size_t kept_count = 0, byte_count = entry->byte_count;
  if (byte_count > MAX_CACHED_BYTES) return;
  while (kept_count < cache->count && kept_count < INPUT_CACHE_MAX_ENTRIES - 1 &&
         (byte_count += cache->entries[kept_count]->byte_count) <= MAX_CACHED_BYTES)
    kept_count++;
  evict_entries_from(cache, kept_count);
  entry->reference_count++;
  cache->entries[cache->count] = entry;
  move_to_front(cache, cache->count++);
}

/* Returns the entry that matches `files`, with their statuses, or nullptr. */
static InputCacheEntry *refresh_entry(InputCache *cache, const CachedFile *files, size_t count) {
  size_t index = 0;
  while (index < cache->count && !entry_matches(cache->entries[index], files, count)) index++;
  if (index == cache->count) return nullptr;
  InputCacheEntry *entry = cache->entries[index];
  for (size_t i = 0; i < count; i++) {
    CachedFile *file = &entry->files.items[i];
    file->status = files[i].status;
    file->first_status_time = files[i].first_status_time;
    file->read_time = files[i].read_time;
  }
  move_to_front(cache, index);
  return entry;
}

void *input_cache_get_value(InputCache *cache, Arena *arena, InputList files,
                            InputCacheBuilder builder) {
  InputCacheEntry **reference = ARENA_NEW(arena, InputCacheEntry *);
  arena_defer(arena, release_reference, (void *)reference);
  CachedFile *current_files = ARENA_ARRAY(arena, CachedFile, files.count);
  Arena *read_arena = arena_new_child(arena);
  for (size_t i = 0; i < files.count; i++)
    current_files[i] = get_current_file(cache, read_arena, &files.items[i]);
  InputCacheEntry *entry = refresh_entry(cache, current_files, files.count);
  if (entry) {
    *reference = entry;
    entry->reference_count++;
    arena_free(read_arena);
    return entry->value;
  }
  entry = create_entry(arena, reference, current_files, files.count);
  arena_free(read_arena);
  entry->value = builder.build(&entry->arena, decode_files(entry), builder.data);
  insert_entry(cache, entry);
  return entry->value;
}

void input_cache_clear(InputCache *cache) { evict_entries_from(cache, 0); }
