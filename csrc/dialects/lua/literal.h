/* Lua literals, with every non-printable character escaped. */
#ifndef ACCEL_DIALECTS_LUA_LITERAL_H
#define ACCEL_DIALECTS_LUA_LITERAL_H

#include "base/buffer.h"
#include "document/node.h"

/* `text` may contain any bytes. */
void literal_write_string(Buffer *out, const char *text, size_t length);
/* Writes a string, a finite number or a boolean. Any other node is accel.none. */
void literal_write_scalar(Buffer *out, const Node *value);
/* Writes `key` as in a table constructor: a name, or a string in brackets. */
void literal_write_key(Buffer *out, const char *key, size_t length);

#endif
