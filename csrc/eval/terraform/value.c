#include "eval/terraform/value.h"

#include <float.h>
#include <math.h>

#include "base/limits.h"

void tf_raise_limit_error(TfRun *run, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *message = string_vformat(run->persistent_heap.arena, format, arguments);
  va_end(arguments);
  findings_add(run->findings, &rule_limit, run->current_location, "%s", message);
  findings_set_hint(run->findings, "the rest of the module was not checked; " TF_PLAN_HINT);
  run->is_aborted = true;
  RAISE_ERROR(run->persistent_heap.arena, ACCEL_ERROR_REFUSED, "%s", message);
}

void tf_call_protected(TfRun *run, void (*function)(void *data), void *data) {
  Arena *arena = run->persistent_heap.arena;
  const accel_status status = error_handler_call_protected(arena->handler, function, data);
  if (status != ACCEL_OK && !run->is_aborted)
    RAISE_ERROR(arena, status, "%s", arena->handler->error.message);
}

void tf_consume_steps(TfRun *run, size_t step_count) {
  run->step_count += step_count;
  if (run->step_count > TF_MAX_STEPS)
    tf_raise_limit_error(run, "evaluating the module takes more than %d steps", TF_MAX_STEPS);
}

Arena *tf_reserve_memory(TfRun *run, size_t byte_count) {
  if (byte_count >
      TF_MAX_HEAP_BYTES - run->persistent_heap.reserved_bytes - run->scratch_heap.reserved_bytes)
    tf_raise_limit_error(run, "the module's values take more than %d MiB", TF_MAX_HEAP_BYTES >> 20);
  run->current_heap->reserved_bytes += byte_count;
  return run->current_heap->arena;
}

void tf_cache_put(TfRun *run, HashMap *map, const char *key, const void *value) {
  enum { INITIAL_CAPACITY = 16, GROWTH_OVERHEAD = 4 };
  size_t byte_count = sizeof(HashMapEntry) * (map->count ? GROWTH_OVERHEAD : INITIAL_CAPACITY);
  tf_consume_steps_for_bytes(run, strlen(key));
  hash_map_put(tf_reserve_memory(run, byte_count), map, key, value);
}

static TfValue *new_value(TfRun *run, TfKind kind) {
  TfValue *value = arena_alloc(tf_reserve_memory(run, sizeof *value), sizeof *value);
  *value = (TfValue){.kind = kind,
                     .is_temporary = run->current_heap == &run->scratch_heap,
                     .location = run->current_location};
  tf_consume_steps(run, 1);
  return value;
}

const TfValue *tf_new_null(TfRun *run) { return new_value(run, TF_NULL); }

const TfValue *tf_new_bool(TfRun *run, bool boolean) {
  TfValue *value = new_value(run, TF_BOOL);
  value->boolean = boolean;
  return value;
}

const TfValue *tf_new_number(TfRun *run, double number) {
  if (!isfinite(number)) return tf_new_error(run, "the result is not a finite number");
  TfValue *value = new_value(run, TF_NUMBER);
  value->number = number;
  return value;
}

const TfValue *tf_new_rounded_number(TfRun *run, double number) {
  double rounded = round(number * 1e9) / 1e9;
  bool is_rounding_error =
      number != round(number) && fabs(rounded - number) <= 4 * DBL_EPSILON * fabs(number);
  return tf_new_number(run, is_rounding_error ? rounded : number);
}

static TfValue *make_string(TfRun *run, const char *text, size_t length, const Source *file) {
  TfValue *value = new_value(run, TF_STRING);
  value->text = text;
  value->length = length;
  value->source_file = file;
  return value;
}

const TfValue *tf_new_string(TfRun *run, const char *text) {
  const size_t length = strlen(text);
  tf_consume_steps_for_bytes(run, length);
  return make_string(run, text, length, nullptr);
}

const TfValue *tf_new_file_string(TfRun *run, const Source *file) {
  return tf_add_marks(run, make_string(run, file->text, file->length, file), TF_MARK_FILE_TEXT);
}

const TfValue *tf_new_substring(TfRun *run, const char *start, size_t length) {
  return tf_new_string(run, string_copy_slice(tf_reserve_memory(run, length + 1), start, length));
}

TfValue *tf_new_unknown(TfRun *run, const char *description, const char *hint) {
  tf_reserve_memory(run, strlen(description) + strlen(hint));
  TfValue *value = new_value(run, TF_UNKNOWN);
  value->first_error_or_unknown = value;
  value->description = description;
  value->hint = hint;
  value->instance = nullptr;
  return value;
}

const TfValue *tf_new_error(TfRun *run, const char *format, ...) {
  Buffer description = tf_buffer_make(run);
  buffer_append_string(&description, "an expression that fails (");
  va_list arguments;
  va_start(arguments, format);
  buffer_append_vformat(&description, format, arguments);
  va_end(arguments);
  buffer_append_char(&description, ')');
  TfValue *error = tf_new_unknown(run, buffer_get_string(&description),
                                  "see the error that `terraform plan` reports");
  error->kind = TF_ERROR;
  tf_consume_steps_for_bytes(run, 4 * description.length);
  return error;
}

const TfValue *tf_new_unsupported(TfRun *run, const char *description) {
  return tf_new_unknown(run, description, TF_PLAN_HINT);
}

TfValue *tf_copy_value(TfRun *run, const TfValue *value) {
  TfValue *copy = new_value(run, value->kind);
  const bool is_temporary = copy->is_temporary;
  *copy = *value;
  copy->is_temporary = is_temporary;
  return copy;
}

const TfValue *tf_add_marks(TfRun *run, const TfValue *value, TfRedactionMarks marks) {
  TfRedactionMarks item_marks = marks & ~TF_MARK_DATA_FILE_MAP;
  if (value->kind != TF_STRING && !tf_is_collection(value)) marks = item_marks;
  if (!(marks & ~value->marks) || !tf_is_known(value)) return value;
  TfValue *copy = tf_copy_value(run, value);
  copy->marks |= marks;
  copy->nested_marks |= marks;
  if (!tf_is_collection(value) || !value->count || !(item_marks & ~value->marks)) return copy;
  TfEntry *entries =
      ARENA_ARRAY(tf_reserve_memory(run, value->count * sizeof *entries), TfEntry, value->count);
  for (size_t i = 0; i < value->count; i++) {
    entries[i] = value->entries[i];
    entries[i].value = tf_add_marks(run, entries[i].value, item_marks);
  }
  copy->entries = entries;
  return copy;
}

bool tf_is_sensitive(const TfValue *value) {
  return value->kind == TF_STRING ? value->marks : value->marks & ~TF_MARK_DATA_FILE_MAP;
}

void tf_use_operand_location(TfRun *run, const TfValue *operand) {
  if (tf_is_sensitive(operand)) return;
  run->current_location = operand->location;
  run->current_location.literal_syntax = LITERAL_NONE; /* The new values are computed. */
}

TfRedactionMarks tf_get_propagated_marks(const TfValue *value, bool is_deep) {
  /* A substring of a string that is built from a data file's map is as sensitive as the whole
   * string. */
  if (value->kind == TF_STRING && value->marks & TF_MARK_DATA_FILE_MAP)
    return value->marks | TF_MARK_FILE_TEXT;
  return is_deep ? value->nested_marks : value->marks;
}

/* A buffer that grows by doubling in an arena uses up to four times its size. */
enum { GROWTH_OVERHEAD = 3 };

void tf_buffer_append(TfRun *run, Buffer *buffer, const char *start, size_t length) {
  tf_reserve_memory(run, GROWTH_OVERHEAD * length);
  tf_consume_steps_for_bytes(run, length);
  buffer_append_bytes(buffer, start, length);
}

TfEntry *tf_push_entry(TfRun *run, TfEntries *entries, const char *key, const TfValue *value) {
  Arena *arena = tf_reserve_memory(run, GROWTH_OVERHEAD * sizeof(TfEntry));
  tf_consume_steps(run, 1);
  TfEntry *entry = ARRAY_PUSH(arena, entries);
  entry->key = key;
  entry->value = value;
  return entry;
}

void tf_push_entries(TfRun *run, TfEntries *entries, const TfValue *collection) {
  TF_FOREACH (entry, collection) *tf_push_entry(run, entries, nullptr, nullptr) = *entry;
}

static int compare_strings(TfRun *run, const char *a, const char *b) {
  size_t prefix_length = 0;
  while (a[prefix_length] && a[prefix_length] == b[prefix_length]) prefix_length++;
  tf_consume_steps_for_bytes(run, prefix_length);
  return (unsigned char)a[prefix_length] - (unsigned char)b[prefix_length];
}

static int compare_entries(TfRun *run, const TfEntry *a, const TfEntry *b) {
  return a->key ? compare_strings(run, a->key, b->key) : tf_compare_values(run, a->value, b->value);
}

int tf_compare_values(TfRun *run, const TfValue *a, const TfValue *b) {
  tf_consume_steps(run, 1);
  if (a->kind != b->kind) return (int)a->kind - (int)b->kind;
  if (a->kind == TF_BOOL) return a->boolean - b->boolean;
  if (a->kind == TF_NUMBER) return (a->number > b->number) - (a->number < b->number);
  if (a->kind == TF_STRING) return compare_strings(run, a->text, b->text);
  if (!tf_is_collection(a) || a == b) return 0;
  for (size_t i = 0; i < a->count && i < b->count; i++) {
    int order = a->kind == TF_MAP ? compare_entries(run, &a->entries[i], &b->entries[i]) : 0;
    if (!order) order = tf_compare_values(run, a->entries[i].value, b->entries[i].value);
    if (order) return order;
  }
  return (a->count > b->count) - (a->count < b->count);
}

/* Sorts `entries` stably. qsort is unstable, and cannot be exited by longjmp. */
static void merge_sort(TfRun *run, TfEntry *entries, size_t count, TfEntry *scratch) {
  if (count < 2) return;
  size_t left_count = count / 2;
  merge_sort(run, entries, left_count, scratch);
  merge_sort(run, entries + left_count, count - left_count, scratch);
  if (compare_entries(run, &entries[left_count - 1], &entries[left_count]) <= 0) return;
  memcpy(scratch, entries, left_count * sizeof *entries);
  for (size_t left = 0, right = left_count, output_index = 0; left < left_count;) {
    bool should_take_right =
        right < count && compare_entries(run, &entries[right], &scratch[left]) < 0;
    entries[output_index++] = should_take_right ? entries[right++] : scratch[left++];
  }
}

void tf_sort_entries(TfRun *run, TfEntries *entries) {
  size_t scratch_size = entries->count / 2 * sizeof(TfEntry);
  if (scratch_size)
    merge_sort(run, entries->items, entries->count,
               arena_alloc(tf_reserve_memory(run, scratch_size), scratch_size));
}

static void sort_and_deduplicate(TfRun *run, TfEntries *entries) {
  tf_sort_entries(run, entries);
  size_t distinct_count = 0;
  for (size_t i = 0; i < entries->count; i++) {
    const TfEntry *entry = &entries->items[i];
    bool is_comparable = entry->key || !entry->value->first_error_or_unknown;
    if (is_comparable && i + 1 < entries->count && !compare_entries(run, entry, entry + 1))
      continue;
    entries->items[distinct_count++] = *entry;
  }
  entries->count = distinct_count;
}

static_assert(MAX_NESTING_DEPTH < UINT8_MAX,
              "TfValue.nesting_depth must hold one level more than the limit");

static TfValue *new_collection(TfRun *run, TfKind kind, const TfEntries *entries) {
  static const TfEntry empty_entry;
  TfValue *collection = new_value(run, kind);
  collection->entries = entries->count ? entries->items : &empty_entry;
  collection->count = entries->count;
  if (kind == TF_MAP && run->current_location.source &&
      run->current_location.source->privacy == SOURCE_PRIVATE_DATA)
    collection->marks = collection->nested_marks = TF_MARK_DATA_FILE_MAP;
  size_t descendant_count = collection->count;
  TF_FOREACH (entry, collection) {
    const TfValue *value = entry->value;
    descendant_count += value->descendant_count;
    collection->item_kinds |= (uint16_t)(1U << value->kind);
    if (value->nesting_depth >= collection->nesting_depth)
      collection->nesting_depth = (uint8_t)(value->nesting_depth + 1);
    collection->nested_marks |= value->nested_marks;
    if (value->first_error_or_unknown &&
        (!collection->first_error_or_unknown ||
         value->first_error_or_unknown->kind > collection->first_error_or_unknown->kind))
      collection->first_error_or_unknown = value->first_error_or_unknown;
  }
  collection->descendant_count =
      descendant_count < UINT16_MAX ? (uint16_t)descendant_count : UINT16_MAX;
  if (collection->nesting_depth > MAX_NESTING_DEPTH)
    tf_raise_limit_error(run, "this value is nested more than %d deep", MAX_NESTING_DEPTH);
  return collection;
}

TfValue *tf_new_list(TfRun *run, TfEntries *entries) {
  return new_collection(run, TF_LIST, entries);
}

TfValue *tf_new_set(TfRun *run, TfEntries *entries) {
  sort_and_deduplicate(run, entries);
  return new_collection(run, TF_SET, entries);
}

TfValue *tf_new_map(TfRun *run, TfEntries *entries) {
  sort_and_deduplicate(run, entries);
  return new_collection(run, TF_MAP, entries);
}

size_t tf_find_sorted_bound(TfRun *run, const TfEntry *entries, size_t count, const TfValue *value,
                            bool includes_equal) {
  size_t low = 0;
  for (size_t high = count; low < high;) {
    size_t middle = low + (high - low) / 2;
    int order = tf_compare_values(run, entries[middle].value, value);
    if (order < 0 || (includes_equal && order == 0))
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

const TfValue *tf_get_member(TfRun *run, const TfValue *map, const char *key) {
  for (size_t low = 0, high = map->count; low < high;) {
    size_t middle = low + (high - low) / 2;
    int order = compare_strings(run, key, map->entries[middle].key);
    if (order == 0) return map->entries[middle].value;
    if (order < 0)
      high = middle;
    else
      low = middle + 1;
  }
  return nullptr;
}

const TfValue *tf_get_entry_key(TfRun *run, const TfValue *collection, const TfEntry *entry) {
  if (collection->kind == TF_SET) return entry->value;
  if (collection->kind == TF_LIST) return tf_new_number(run, (double)(entry - collection->entries));
  SourceLocation saved_location = run->current_location;
  if (entry->key_location.source) run->current_location = entry->key_location;
  const TfValue *key = tf_new_string(run, entry->key);
  run->current_location = saved_location;
  return tf_add_marks(run, key, collection->marks & ~TF_MARK_DATA_FILE_MAP);
}

const char *tf_get_kind_name(TfKind kind) {
  static const char *const names[] = {"null",  "a bool", "a number",         "a string", "a list",
                                      "a set", "a map",  "an unknown value", "an error"};
  return names[kind];
}
