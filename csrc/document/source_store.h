/* Keeps locations valid after the memory of their input is released. */
#ifndef ACCEL_DOCUMENT_SOURCE_STORE_H
#define ACCEL_DOCUMENT_SOURCE_STORE_H

#include "document/node.h"

typedef struct {
  const Source *original;
  const Source *copy;
} SourceCopy;

/* Initialise it with `{.arena = arena}`. */
typedef struct {
  Arena *arena;
  /* The files that were copied since source_store_forget_originals. */
  ARRAY(SourceCopy) recent_copies;
} SourceStore;

/* Like source_read, for a file whose locations will be retained, so that it is not copied. */
Source *source_store_read_file(SourceStore *store, const char *path);
/* Returns `location`, resolved to a copy of its file. */
SourceLocation source_store_retain_location(SourceStore *store, SourceLocation location);
/* Returns a deep copy of `node` with retained locations, or nullptr if `node` is nullptr. */
Node *source_store_retain_node(SourceStore *store, const Node *node);
/* Call it when an input is released, since a later source may get the same address. */
static inline void source_store_forget_originals(SourceStore *store) {
  store->recent_copies.count = 0;
}

#endif
