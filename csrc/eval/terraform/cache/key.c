#include "eval/terraform/cache/key.h"

/* A small value is identified by its contents, since each instance builds its own copy. A large one
 * is identified by its address, which is stable only if the value is not temporary. */
enum { MAX_SMALL_VALUE_COUNT = 128, MAX_SMALL_STRING_LENGTH = 4096, MAX_KEY_LENGTH = 16 << 10 };

/* The first word of a value that is identified by an address. It differs from every TfKind. */
enum { ADDRESS_TAG = TF_ERROR + 1 };

/* Appends 7 bits per byte, and a terminator. No byte is NUL. */
void tf_key_append_word(Buffer *key, uint64_t word) {
  char *const start = buffer_reserve(key, 2 * sizeof word), *end = start;
  for (; word; word >>= 7) *end++ = (char)(word | 0x80);
  *end++ = ';';
  key->length += (size_t)(end - start);
}

void tf_key_append_location(Buffer *key, SourceLocation location) {
  tf_key_append_word(key, (uintptr_t)location.source);
  tf_key_append_word(key, (uint64_t)location.length << 32 | location.offset);
  tf_key_append_word(key, (uint64_t)location.line << 24 |
                              (uint64_t)location.inheritance_depth << 16 |
                              (uint64_t)location.literal_syntax << 2 |
                              (uint64_t)location.is_scalar << 1 | location.is_sensitive);
}

static bool append_string(Buffer *key, const char *text) {
  const size_t length = strnlen(text, MAX_KEY_LENGTH);
  if (key->length + length >= MAX_KEY_LENGTH) return false;
  tf_key_append_word(key, length);
  buffer_append_bytes(key, text, length);
  return true;
}

static bool append_entries(Buffer *key, const TfValue *collection) {
  if (collection->count > MAX_SMALL_VALUE_COUNT) return false;
  tf_key_append_word(key, collection->count);
  TF_FOREACH (entry, collection) {
    tf_key_append_location(key, entry->key_location);
    if ((entry->key && !append_string(key, entry->key)) || !tf_key_append_value(key, entry->value))
      return false;
  }
  return true;
}

static bool append_contents(Buffer *key, const TfValue *value) {
  uint64_t number_bits;
  switch (value->kind) {
  case TF_NULL: return true;
  case TF_BOOL: tf_key_append_word(key, value->boolean); return true;
  case TF_NUMBER:
    memcpy(&number_bits, &value->number, sizeof number_bits);
    tf_key_append_word(key, number_bits);
    return true;
  case TF_STRING:
    tf_key_append_word(key, (uintptr_t)value->source_file);
    return value->source_file || append_string(key, value->text);
  case TF_UNKNOWN:
  case TF_ERROR:
    tf_key_append_word(key, (uintptr_t)value->instance);
    return append_string(key, value->description) && append_string(key, value->hint);
  default: return append_entries(key, value);
  }
}

static bool is_small(const TfValue *value) {
  if (value->kind != TF_STRING) return value->descendant_count <= MAX_SMALL_VALUE_COUNT;
  return value->source_file || value->length <= MAX_SMALL_STRING_LENGTH;
}

static bool append_properties_and_contents(Buffer *key, const TfValue *value) {
  tf_key_append_word(key, value->kind);
  tf_key_append_word(key, (uint64_t)value->nested_marks << 10 | (uint64_t)value->marks << 2 |
                              (uint64_t)value->has_element_type << 1 | value->is_invalid_index);
  tf_key_append_location(key, value->location);
  return key->length < MAX_KEY_LENGTH && append_contents(key, value);
}

bool tf_key_append_value(Buffer *key, const TfValue *value) {
  const size_t initial_length = key->length;
  if ((value->is_temporary || is_small(value)) && append_properties_and_contents(key, value))
    return true;
  key->length = initial_length;
  if (value->is_temporary || initial_length >= MAX_KEY_LENGTH) return false;
  tf_key_append_word(key, ADDRESS_TAG);
  tf_key_append_word(key, (uintptr_t)value);
  return true;
}
