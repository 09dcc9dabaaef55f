/* Stores a tree in one compact block without pointers, which a garbage collector can own. */
#ifndef ACCEL_DOCUMENT_NODE_PACK_H
#define ACCEL_DOCUMENT_NODE_PACK_H

#include "document/node.h"

/* Returns the size of the packed form of `node`, and writes it to `bytes` unless that is nullptr.
 * It has the kinds, keys and values, but no location or tag. `node` must contain no stream. */
size_t node_pack(char *bytes, const Node *node);
/* Returns the tree that node_pack wrote to `bytes`. It borrows its strings from them. */
Node *node_unpack(Arena *arena, const char *bytes);

#endif
