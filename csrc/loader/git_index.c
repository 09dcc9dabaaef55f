#include "loader/git_index.h"

#include "base/buffer.h"

enum {
  SHA1_BYTES = 20,
  SHA256_BYTES = 32,
  ENTRY_STAT_BYTES = 40,
  FLAG_EXTENDED = 0x4000,
  PATH_LENGTH_MASK = 0xFFF,
  PATH_COMPRESSION_VERSION = 4,
  ENTRY_ALIGNMENT = 8,
};

typedef struct {
  const char *cursor;
  size_t remaining_bytes;
  bool has_failed;
} IndexReader;

static bool skip_bytes(IndexReader *reader, size_t byte_count) {
  reader->has_failed |= byte_count > reader->remaining_bytes;
  if (reader->has_failed) return false;
  reader->cursor += byte_count;
  reader->remaining_bytes -= byte_count;
  return true;
}

/* Reads an integer of `size` bytes. Returns 0 after a failure. */
static uint32_t read_big_endian_integer(IndexReader *reader, size_t size) {
  const unsigned char *bytes = (const unsigned char *)reader->cursor;
  if (!skip_bytes(reader, size)) return 0;
  uint32_t value = 0;
  for (size_t i = 0; i < size; i++) value = value << 8 | bytes[i];
  return value;
}

/* Reads git's offset encoding, in which each continuation byte also adds 1. */
static size_t read_varint(IndexReader *reader) {
  uint32_t byte = read_big_endian_integer(reader, 1);
  size_t value = byte & 0x7F;
  while (byte & 0x80) {
    byte = read_big_endian_integer(reader, 1);
    value = (value + 1) << 7 | (byte & 0x7F);
  }
  return value;
}

/* Reads the path of one entry into `path`, which must contain the previous entry's path: version 4
 * reuses a prefix of it. */
static bool read_entry(IndexReader *reader, uint32_t version, size_t hash_size, Buffer *path) {
  const char *entry_start = reader->cursor;
  skip_bytes(reader, ENTRY_STAT_BYTES + hash_size);
  uint32_t flags = read_big_endian_integer(reader, 2);
  if (flags & FLAG_EXTENDED) skip_bytes(reader, 2);
  size_t removed_length = version == PATH_COMPRESSION_VERSION ? read_varint(reader) : path->length;
  if (removed_length > path->length) return false;
  path->length -= removed_length;
  size_t suffix_length = strnlen(reader->cursor, reader->remaining_bytes);
  buffer_append_bytes(path, reader->cursor, suffix_length);
  skip_bytes(reader, suffix_length + 1);
  if (version != PATH_COMPRESSION_VERSION)
    skip_bytes(reader, -(size_t)(reader->cursor - entry_start) % ENTRY_ALIGNMENT);
  size_t capped_length = path->length < PATH_LENGTH_MASK ? path->length : PATH_LENGTH_MASK;
  return !reader->has_failed && (flags & PATH_LENGTH_MASK) == capped_length;
}

static bool consume_signature(IndexReader *reader, const char *expected) {
  const char *signature = reader->cursor;
  return skip_bytes(reader, strlen(expected)) && memcmp(signature, expected, strlen(expected)) == 0;
}

static bool read_index(Arena *arena, IndexReader reader, size_t hash_size,
                       GitIndexVisitor visitor) {
  if (!consume_signature(&reader, "DIRC")) return false;
  uint32_t version = read_big_endian_integer(&reader, 4),
           entry_count = read_big_endian_integer(&reader, 4);
  if (version < 2 || version > PATH_COMPRESSION_VERSION) return false;
  Buffer path = buffer_make(arena);
  for (uint32_t i = 0; i < entry_count; i++) {
    if (!read_entry(&reader, version, hash_size, &path)) return false;
    visitor.visit(buffer_get_string(&path), visitor.data);
  }
  /* Skips the extensions, which precede the checksum. A "link" extension marks a split index. */
  while (reader.remaining_bytes > hash_size)
    if (consume_signature(&reader, "link") ||
        !skip_bytes(&reader, read_big_endian_integer(&reader, 4)))
      return false;
  return !reader.has_failed && reader.remaining_bytes == hash_size;
}

bool git_index_visit_paths(Arena *arena, const char *bytes, size_t length,
                           GitIndexVisitor visitor) {
  /* The index does not record its hash function, so try both. */
  IndexReader reader = {.cursor = bytes, .remaining_bytes = length};
  return read_index(arena, reader, SHA1_BYTES, visitor) ||
         read_index(arena, reader, SHA256_BYTES, visitor);
}
