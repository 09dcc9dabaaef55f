/* What a provider declares for its Lua constructor. */
#ifndef ACCEL_DIALECTS_LUA_CONSTRUCTOR_H
#define ACCEL_DIALECTS_LUA_CONSTRUCTOR_H

#include "mapping/read_context.h"

/* The message that `gpu` accepts besides a name, as a userdata or as a table of its fields. */
typedef struct {
  const char *tag; /* The tag of the message as a document, and its type's name in Lua. */
  const FieldMapping *mappings;
  const char *gpu_name_key; /* The field that holds the GPU's name, in snake case. */
  /* Reads a message that is not inside a pool. */
  void (*read)(ReadContext *context, const Node *message);
  /* All messages of a Lua list form one pool, and `read` receives them as a list. */
  bool list_forms_one_pool;
} LuaAcceleratorMessage;

typedef enum {
  SHORTHAND_MINIMUM,     /* 16 is { min = 16 }. */
  SHORTHAND_MIN_AND_MAX, /* 2 is { min = 2, max = 2 }. */
  /* A string that does not start with a digit is { type = ... }; any other scalar is { size = ...
     }. */
  SHORTHAND_TYPE_OR_SIZE,
  /* A scalar is { type = ... }, and a list is { names = ... }. */
  SHORTHAND_TYPE_OR_NAMES,
} ShorthandKind;

/* A key that accepts a value in place of a table. `with` expands the value before it merges a table
 * into it. An array of these ends with a nullptr `key`. */
typedef struct {
  const char *key;
  ShorthandKind kind;
  /* For SHORTHAND_TYPE_OR_NAMES: the types that may have names, terminated by nullptr. */
  const char *const *types_with_names;
} LuaShorthand;

struct ProviderLua {
  /* "PROVIDER.CONSTRUCTOR": the constructor's path in the module, and the tag of its tables. */
  const char *tag;
  const Dialect *dialect; /* See LUA_DIALECT in dialects/lua/mapping.h. */

  /* The remaining members are optional. */
  const LuaAcceleratorMessage *accelerator_message;
  const LuaShorthand *shorthands;
};

/* Returns the provider whose constructor has `tag`, or nullptr. `tag` may be nullptr. */
const Provider *provider_find_by_pool_tag(const char *tag);
/* Returns the provider whose accelerator message has `tag`, or nullptr. `tag` may be nullptr. */
const Provider *provider_find_by_message_tag(const char *tag);
/* Returns a hint that lists every constructor: "make a pool with a.b{ ... } or c.d{ ... }". */
const char *constructor_format_usage_hint(Arena *arena);

#endif
