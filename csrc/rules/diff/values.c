#include "rules/diff/values.h"

#include <math.h>

#include "base/strings.h"
#include "syntax/json/json.h"

enum { MAX_EXPRESSION_BYTES = 4096 };

/* Appends the text at `location` without its whitespace, which reformatting may change. */
static void append_source_text(Buffer *out, SourceLocation location) {
  if (!location.source || !location.source->text || location.line) return;
  const char *text = location_get_text(location);
  for (size_t i = 0; i < location.length && i < MAX_EXPRESSION_BYTES && text[i]; i++)
    if (!char_is_space(text[i])) buffer_append_char(out, text[i]);
}

/* The hint has one line for each dialect's form of the expression, or else one for the cause. */
Node diff_make_comparable_unknown(Arena *arena, const Node *value) {
  const bool is_reference = value->kind != NODE_UNKNOWN;
  if (!is_reference && value->hint && *value->hint == '\n') return *value; /* It already is one. */
  const Node *reference = is_reference ? value : value->source_expression_ref;
  const char *description = is_reference || !value->text ? "an accel.ref" : value->text;
  Buffer hint = buffer_make(arena);
  buffer_append_char(&hint, '\n');
  NODE_FOREACH (form, reference) {
    buffer_append_format(&hint, "%s=", form->key);
    json_write(&hint, form, false);
    buffer_append_char(&hint, '\n');
  }
  if (!node_get_child_count(reference)) {
    buffer_append_string(&hint, description);
    append_source_text(&hint, value->location);
    buffer_append_char(&hint, '\n');
  }
  return (Node){.kind = NODE_UNKNOWN,
                .location = value->location,
                .text = description,
                .hint = buffer_get_string(&hint)};
}

typedef struct {
  Arena *arena;
  size_t unknown_count;
  unsigned flags;
} CanonicalWriter;

static const char *add_length_prefix(Arena *arena, const char *text) {
  return string_format(arena, "%zu:%s", strlen(text), text);
}

/* Returns text that is equal only for equal values, and empty for an absent one. */
static const char *make_canonical_text(CanonicalWriter *writer, const Node *node) {
  Arena *arena = writer->arena;
  if (!node || node->kind == NODE_NULL) return "";
  if (node_is_unknown(node)) {
    writer->unknown_count++;
    const bool has_expression = writer->flags & COMPARE_EXPRESSIONS && node->kind == NODE_UNKNOWN;
    return STRING_CONCATENATE(arena, "?", has_expression ? node->hint : nullptr);
  }
  /* 2.0 equals 2. */
  if (node->kind == NODE_FLOAT && node->float_value == trunc(node->float_value))
    return string_format(arena, "=%.0f", node->float_value);
  if (!node_is_container(node))
    return STRING_CONCATENATE(arena, "=", node_format_scalar(arena, node));
  StringList items = {};
  NODE_FOREACH (child, node) {
    const char *text = make_canonical_text(writer, child);
    if (!*text) continue;
    const char *key = node->kind == NODE_MAP ? add_length_prefix(arena, child->key) : "";
    *ARRAY_PUSH(arena, &items) = STRING_CONCATENATE(arena, key, add_length_prefix(arena, text));
  }
  if (node->kind == NODE_MAP || !(writer->flags & COMPARE_LIST_ORDER)) string_list_sort(&items);
  *ARRAY_PUSH(arena, &items) = nullptr;
  return string_concatenate(arena, items.items);
}

/* Most values are unchanged and in the same order, which this finds without allocating. */
static bool are_identical(const Node *a, const Node *b) {
  if (!a || !b || a->kind != b->kind || node_is_unknown(a)) return false;
  if (!node_is_container(a)) return node_equal(a, b);
  const Node *counterpart = b->first;
  NODE_FOREACH (child, a) {
    if (!are_identical(child, counterpart) ||
        (a->kind == NODE_MAP && !string_equal(child->key, counterpart->key)))
      return false;
    counterpart = counterpart->next;
  }
  return !counterpart;
}

ValueComparison diff_compare_values(Arena *arena, const Node *before, const Node *after,
                                    unsigned flags) {
  if (are_identical(before, after)) return VALUES_EQUAL;
  CanonicalWriter old_writer = {.arena = arena, .flags = flags}, new_writer = old_writer;
  if (string_equal(make_canonical_text(&old_writer, before),
                   make_canonical_text(&new_writer, after)))
    return new_writer.unknown_count ? VALUES_ASSUMED_EQUAL : VALUES_EQUAL;
  if (old_writer.unknown_count != new_writer.unknown_count || node_is_unknown(before) ||
      node_is_unknown(after))
    return VALUES_UNCERTAIN;
  if (!new_writer.unknown_count) return VALUES_DIFFERENT;
  new_writer.flags &= ~(unsigned)COMPARE_EXPRESSIONS;
  return string_equal(make_canonical_text(&new_writer, before),
                      make_canonical_text(&new_writer, after))
             ? VALUES_UNCERTAIN
             : VALUES_DIFFERENT;
}

Node *diff_make_field_node(Arena *arena, FieldType type, const Field *field) {
  switch (type) {
  case TYPE_STRING: {
    Node *node = node_new(arena, NODE_STRING);
    node->text = field->string;
    return node;
  }
  case TYPE_INTEGER: return node_new_integer(arena, field->integer);
  case TYPE_BOOLEAN: return node_new_boolean(arena, field->boolean);
  default:
    return field->collection ? node_shallow_copy(arena, field->collection)
                             : node_new(arena, NODE_NULL);
  }
}
