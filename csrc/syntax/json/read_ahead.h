/* Parses the items of a long list on a second thread, while the caller processes earlier ones. The
 * caller parses each item that read_ahead_take_item does not return, such as an invalid one. */
#ifndef ACCEL_SYNTAX_JSON_READ_AHEAD_H
#define ACCEL_SYNTAX_JSON_READ_AHEAD_H

#include "document/node.h"

typedef struct ReadAhead ReadAhead;

/* Returns the item at `*offset` in `list`, and advances `*offset`. Returns nullptr at the end of
 * the list or at an error. It runs on the second thread, so it must not use mutable state. */
typedef const Node *ItemParser(const void *list, size_t *offset, Arena *arena);

/* The thread starts once read_ahead_take_item gets a cursor at 128 KiB or later. It is joined
 * after its last item, by read_ahead_stop, or when `arena` is released. */
ReadAhead *read_ahead_new(Arena *arena, ItemParser *parse_item, const void *list);

/* Like node_cursor_next, but returns nullptr if the thread did not parse the next item. */
const Node *read_ahead_take_item(ReadAhead *read_ahead, NodeCursor *cursor, Arena *arena);

/* Joins the thread, if it runs. This invalidates the current item of a cursor that discards them.
 */
void read_ahead_stop(ReadAhead *read_ahead);

#endif
