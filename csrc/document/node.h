/* The document tree: the output of every parser, and the representation of every result. */
#ifndef ACCEL_DOCUMENT_NODE_H
#define ACCEL_DOCUMENT_NODE_H

#include "base/version.h"
#include "document/source.h"

typedef enum : uint8_t {
  NODE_NULL = ACCEL_NULL,
  NODE_BOOLEAN = ACCEL_BOOLEAN,
  NODE_INTEGER = ACCEL_INTEGER, /* `text` is its source text, or nullptr. */
  NODE_FLOAT =
      ACCEL_REAL, /* `text` is its source text, or nullptr. It distinguishes 1.30 from 1.3. */
  NODE_STRING = ACCEL_STRING,
  NODE_LIST = ACCEL_LIST,
  NODE_MAP = ACCEL_MAP, /* Members stay in source order, and a key may repeat. */
  NODE_UNKNOWN,         /* `text` describes the value; `hint`, if set, says how to supply it. */
  NODE_STREAM,          /* A long list that is parsed incrementally; see NodeCursor. */
} NodeKind;

typedef struct accel_value Node;
typedef struct NodeStream NodeStream;

struct accel_value {
  NodeKind kind;
  /* The location of the key in `location.source`; see node_set_key_location. */
  LiteralSyntax key_literal_syntax : 7;
  bool is_used_variable : 1; /* See eval/variables.h. */
  uint16_t key_length;
  uint32_t key_offset; /* 0 if unknown. */
  const char *key;     /* Set on a map's members. */
  Node *next;
  const char *tag; /* The YAML tag or Lua constructor, if significant: "!Ref", "accel.ref". */
  const Node
      *source_expression_ref; /* The accel.ref whose expression produced this value, or nullptr. */
  SourceLocation location;
  union {
    struct {
      const char *text;
      union {
        bool boolean;
        int64_t integer;
        double float_value;
        const char *hint;
        const void *object; /* In an unknown argument of a Lua call; its `tag` gives the type. */
      };
    };
    struct {
      Node *first;
      Node *last;
      size_t count;
    };
    const NodeStream *stream;
  };
};

static inline Node *node_new(Arena *arena, NodeKind kind) {
  Node *node = arena_alloc(arena, sizeof *node);
  *node = (Node){.kind = kind};
  return node;
}

Node *node_new_boolean(Arena *arena, bool boolean);
Node *node_new_integer(Arena *arena, int64_t integer);
Node *node_new_float(Arena *arena, double value);
/* node_new_string and node_new_unknown copy their string arguments. */
Node *node_new_string(Arena *arena, const char *string);
Node *node_new_unknown(Arena *arena, const char *description, const char *hint);

/* Appends `item`, which must have no parent. To add a node to a second parent, use
 * node_shallow_copy or node_clone. */
static inline Node *node_append(Node *parent, Node *item) {
  *(parent->last ? &parent->last->next : &parent->first) = item;
  parent->last = item;
  parent->count++;
  return item;
}

/* Appends `value` and returns it. `key` is borrowed, so it must live as long as `map`. */
static inline Node *node_add(Node *map, const char *key, Node *value) {
  value->key = key;
  return node_append(map, value);
}

/* Adds nothing if `string` is nullptr. */
void node_add_string(Arena *arena, Node *map, const char *key, const char *string);
/* Adds a null if `string` is nullptr. */
void node_add_string_or_null(Arena *arena, Node *map, const char *key, const char *string);
/* Adds the text of `version`, or nothing if it has no parts. */
void node_add_version(Arena *arena, Node *map, const char *key, Version version);
void node_add_integer(Arena *arena, Node *map, const char *key, int64_t integer);
void node_add_boolean(Arena *arena, Node *map, const char *key, bool boolean);
Node *node_add_list(Arena *arena, Node *map, const char *key);
Node *node_add_map(Arena *arena, Node *map, const char *key);
/* Like node_add, but replaces an existing member with the same `key` at its position. */
Node *node_set(Node *map, const char *key, Node *value);
/* Removes and returns the first member with `key`. Returns nullptr if there is none. */
Node *node_remove(Node *map, const char *key);
/* Overwrites `node`, which keeps its key and its position in its parent. */
void node_replace(Node *node, Node replacement);

/* Returns a copy without key or parent that shares the text and children of `node`. Do not append
 * to it. */
Node *node_shallow_copy(Arena *arena, const Node *node);
/* Returns a deep copy that borrows only the tags and the sources of the locations. */
Node *node_clone(Arena *arena, const Node *node);

/* The getters accept nullptr and nodes of another kind, and then return nullptr or zero. */
static inline bool node_is(const Node *node, NodeKind kind) { return node && node->kind == kind; }
static inline bool node_is_container(const Node *node) {
  return node && (node->kind == NODE_LIST || node->kind == NODE_MAP);
}
/* Returns whether `node` is an empty table of accel.from_table, which may represent a list. */
static inline bool node_is_empty_table(const Node *node) {
  return node_is(node, NODE_MAP) && !node->count && node->location.source &&
         node->location.source->is_table;
}
static inline Node *node_get_first_child(const Node *node) {
  return node && node_is_container(node) ? node->first : nullptr;
}
static inline size_t node_get_child_count(const Node *node) {
  return node && node_is_container(node) ? node->count : 0;
}
static inline const char *node_as_string(const Node *node) {
  return node && node->kind == NODE_STRING ? node->text : nullptr;
}
Node *node_get(const Node *map, const char *key);
/* Returns nullptr if the member is absent or null. */
const Node *node_get_non_null(const Node *map, const char *key);
const char *node_get_string(const Node *map, const char *key);
int64_t node_get_integer(const Node *map, const char *key);
bool node_get_boolean(const Node *map, const char *key);

#define NODE_FOREACH(item, parent)                                                                 \
  for (const Node *(item) = node_get_first_child(parent); item; (item) = (item)->next)

/* Returns a string, number or boolean as text, and nullptr for any other kind. */
const char *node_format_scalar(Arena *arena, const Node *node);
/* Describes `node` for a message: `the string "two"`, `the number 2.5`, `a list`. */
const char *node_describe(Arena *arena, const Node *node);
/* Returns the location of the key of `member` or, if that is unknown, of its value. */
SourceLocation node_get_key_location(const Node *member);
/* Does nothing unless `location` is in the same source as the value of `member`. */
static inline void node_set_key_location(Node *member, SourceLocation location) {
  if (location.source != member->location.source) return;
  member->key_offset = location.offset;
  member->key_length = location.length <= UINT16_MAX ? (uint16_t)location.length : 0;
  member->key_literal_syntax = member->key_length ? location.literal_syntax : LITERAL_NONE;
}
static inline void node_copy_key_location(Node *member, const Node *original) {
  member->key_offset = original->key_offset;
  member->key_length = original->key_length;
  member->key_literal_syntax = original->key_literal_syntax;
}
/* Returns whether `node` is, or contains, a value that must not be shown: one that is declared
 * sensitive, the text of a whole file, or one computed from either. Accepts nullptr. */
bool node_is_sensitive(const Node *node);
/* Marks `node` and its descendants, except unknown values. Accepts nullptr. */
void node_mark_sensitive(Node *node);
/* Returns the number of descendants of `node`, plus 1. */
size_t node_get_tree_size(const Node *node);
/* Compares by value, ignoring locations, tags and the order of map members. */
bool node_equal(const Node *a, const Node *b);

/* Iterator over a list or a stream. Initialise it with `{list}`, then call node_cursor_next until
 * it returns nullptr. */
typedef struct {
  const Node *list;
  const Node *item;
  size_t offset;       /* Position in a stream; used only by the stream. */
  bool discards_items; /* No item is used after the next call, so a stream may reuse its memory. */
} NodeCursor;

/* For a shorter list, building the tree is cheaper than the second scan that a stream needs. */
enum { MIN_STREAMED_LIST_BYTES = 64 * 1024 };

struct NodeStream {
  const Node *(*next)(NodeCursor *cursor, Arena *arena);
  void *state;
};

/* Returns the next item, or nullptr. A stream allocates it in `arena`, which may be released
 * between calls. */
const Node *node_cursor_next(NodeCursor *cursor, Arena *arena);
/* Reads all items of a stream into a list. Returns any other node unchanged. */
const Node *node_materialize_stream(Arena *arena, const Node *node);

#endif
