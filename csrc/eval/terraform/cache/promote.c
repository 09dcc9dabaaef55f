#include "eval/terraform/cache/promote.h"

bool tf_charge_cache_memory(TfCacheMemory *memory, size_t byte_count) {
  const bool fits = byte_count <= memory->remaining_bytes;
  memory->remaining_bytes = fits ? memory->remaining_bytes - byte_count : 0;
  return fits;
}

/* Replaces `*text` by a copy. Returns false if it does not fit. */
static bool promote_string(TfCacheMemory *memory, const char **text) {
  if (!tf_charge_cache_memory(memory, strlen(*text) + ARENA_ALIGNMENT)) return false;
  *text = string_copy(memory->arena, *text);
  return true;
}

static bool promote_entries(TfCacheMemory *memory, TfValue *copy, const TfValue *collection) {
  const size_t capacity = collection->count ? collection->count : 1;
  if (!tf_charge_cache_memory(memory, capacity * sizeof(TfEntry))) return false;
  TfEntry *entry = ARENA_ARRAY(memory->arena, TfEntry, capacity);
  copy->entries = entry;
  TF_FOREACH (original, collection) {
    *entry = *original;
    entry->value = tf_promote_value(memory, original->value);
    if (!entry->value || (entry->key && !promote_string(memory, &entry->key))) return false;
    if (original->value->first_error_or_unknown == collection->first_error_or_unknown)
      copy->first_error_or_unknown = entry->value->first_error_or_unknown;
    entry++;
  }
  return true;
}

const TfValue *tf_promote_value(TfCacheMemory *memory, const TfValue *value) {
  if (!value->is_temporary && !memory->outlives_run) return value;
  if (!tf_charge_cache_memory(memory, sizeof *value)) return nullptr;
  TfValue *copy = arena_alloc(memory->arena, sizeof *copy);
  *copy = *value;
  copy->is_temporary = false;
  bool fits = true;
  if (tf_is_collection(value)) {
    fits = promote_entries(memory, copy, value);
  } else if (!tf_is_known(value)) {
    copy->first_error_or_unknown = copy;
    fits = promote_string(memory, &copy->description) && promote_string(memory, &copy->hint);
  } else if (value->kind == TF_STRING && !value->source_file) {
    fits = promote_string(memory, &copy->text);
  }
  return fits ? copy : nullptr;
}
