/* A packed node is a byte with its kind and flags, its key, its text, and then its number or its
 * child count and children. */
#include "document/node_pack.h"

#include <string.h>

enum { KIND_MASK = 0x0F, HAS_KEY = 0x10, HAS_TEXT = 0x20, IS_TRUE = 0x40 };

static bool is_number(const Node *node) {
  return node->kind == NODE_INTEGER || node->kind == NODE_FLOAT;
}

static const char *get_text(const Node *node) {
  return node_is_container(node) ? nullptr : node->text;
}

static size_t get_packed_size(const Node *node) {
  size_t size = 1 + (node->key ? strlen(node->key) + 1 : 0);
  if (get_text(node)) size += strlen(node->text) + 1;
  if (is_number(node)) size += sizeof node->integer;
  if (!node_is_container(node)) return size;
  NODE_FOREACH (child, node) size += get_packed_size(child);
  return size + sizeof node->count;
}

/* Returns the end of what it has written. */
static char *write_node(char *out, const Node *node) {
  const char *text = get_text(node);
  *out++ = (char)(node->kind | (node->key ? HAS_KEY : 0) | (text ? HAS_TEXT : 0) |
                  (node->kind == NODE_BOOLEAN && node->boolean ? IS_TRUE : 0));
  if (node->key) out = stpcpy(out, node->key) + 1;
  if (text) out = stpcpy(out, text) + 1;
  if (is_number(node)) out = mempcpy(out, &node->integer, sizeof node->integer);
  if (!node_is_container(node)) return out;
  out = mempcpy(out, &node->count, sizeof node->count);
  NODE_FOREACH (child, node) out = write_node(out, child);
  return out;
}

size_t node_pack(char *bytes, const Node *node) {
  return bytes ? (size_t)(write_node(bytes, node) - bytes) : get_packed_size(node);
}

static void read_bytes(const char **cursor, void *bytes, size_t size) {
  memcpy(bytes, *cursor, size);
  *cursor += size;
}

static const char *read_string(const char **cursor) {
  const char *string = *cursor;
  *cursor += strlen(string) + 1;
  return string;
}

static Node *read_node(Arena *arena, const char **cursor) {
  uint8_t header;
  read_bytes(cursor, &header, sizeof header);
  Node *node = node_new(arena, header & KIND_MASK);
  if (header & HAS_KEY) node->key = read_string(cursor);
  if (header & HAS_TEXT) node->text = read_string(cursor);
  if (header & IS_TRUE) node->boolean = true;
  if (is_number(node)) read_bytes(cursor, &node->integer, sizeof node->integer);
  size_t child_count = 0;
  if (node_is_container(node)) read_bytes(cursor, &child_count, sizeof child_count);
  while (child_count--) node_append(node, read_node(arena, cursor));
  return node;
}

Node *node_unpack(Arena *arena, const char *bytes) { return read_node(arena, &bytes); }
