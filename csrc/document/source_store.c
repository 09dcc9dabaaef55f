#include "document/source_store.h"

#include "base/strings.h"

/* The loader may find only later that a document contains secrets. Lua's privacy is final. */
static SourcePrivacy get_copy_privacy(SourceLocation location) {
  const SourcePrivacy privacy = location.source->privacy;
  return privacy == SOURCE_PUBLIC && !location.line ? SOURCE_PARTLY_SENSITIVE : privacy;
}

static const Source *copy_source(Arena *arena, SourceLocation location) {
  const Source *source = location.source;
  Source *copy = ARENA_NEW(arena, Source);
  const bool borrows_text = !source->text || source->is_in_store;
  *copy = (Source){.name = string_copy(arena, source->name),
                   .text = borrows_text ? source->text
                                        : string_copy_slice(arena, source->text, source->length),
                   .length = source->length,
                   .privacy = get_copy_privacy(location),
                   .is_table = source->is_table};
  return copy;
}

/* The name and the length distinguish a source from a released one that had its address. */
static const Source *find_copy(const SourceStore *store, const Source *source) {
  for (size_t i = store->recent_copies.count; i--;) {
    const Source *copy = store->recent_copies.items[i].copy;
    if (store->recent_copies.items[i].original == source && copy->length == source->length &&
        string_equal(copy->name, source->name))
      return copy;
  }
  return nullptr;
}

SourceLocation source_store_retain_location(SourceStore *store, SourceLocation location) {
  location = location_resolve(location);
  if (!location.source) return location;
  const Source *copy = find_copy(store, location.source);
  if (!copy) {
    copy = copy_source(store->arena, location);
    *ARRAY_PUSH(store->arena, &store->recent_copies) = (SourceCopy){location.source, copy};
  }
  location.source = copy;
  return location;
}

static void retain_locations(SourceStore *store, Node *node) {
  if (node->location.source && node->location.source->map) node->key_offset = 0;
  node->location = source_store_retain_location(store, node->location);
  for (Node *child = node_get_first_child(node); child; child = child->next)
    retain_locations(store, child);
}

Node *source_store_retain_node(SourceStore *store, const Node *node) {
  if (!node) return nullptr;
  Node *copy = node_clone(store->arena, node);
  retain_locations(store, copy);
  return copy;
}

Source *source_store_read_file(SourceStore *store, const char *path) {
  Source *source = source_read(store->arena, path);
  source->is_in_store = true;
  return source;
}
