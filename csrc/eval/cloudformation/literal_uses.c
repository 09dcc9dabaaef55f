#include "eval/cloudformation/literal_uses.h"

#include <inttypes.h>

#include "base/number.h"
#include "syntax/fix/words.h"

typedef struct {
  const char *definition_name; /* The parameter or mapping. */
  size_t pool_count;
} Literal;

/* Counts the words in the strings of `node`. Returns false if part of it is not in memory. */
static bool count_references(Arena *arena, WordCounts *counts, const Node *node) {
  if (node_as_string(node)) word_counts_add_text(arena, counts, node->text);
  NODE_FOREACH (item, node)
    if (!count_references(arena, counts, item)) return false;
  return node->kind != NODE_STREAM;
}

static Literal *find_literal(Arena *arena, const HashMap *literals, SourceLocation location) {
  return (Literal *)hash_map_get(literals, integer_format(arena, location.offset));
}

static void set_definition_names(Arena *arena, const HashMap *literals, const Node *node,
                                 const char *name) {
  Literal *literal = node_as_string(node) ? find_literal(arena, literals, node->location) : nullptr;
  if (literal) literal->definition_name = name;
  NODE_FOREACH (item, node) set_definition_names(arena, literals, item, name);
}

/* Returns the literals of the safe, shared fixes, keyed by offset. */
static HashMap collect_literals(Arena *arena, const Findings *findings, size_t first_index) {
  HashMap literals = {}, uses = {};
  for (size_t i = first_index; i < findings->count; i++) {
    const Finding *finding = &findings->items[i];
    if (!finding->fix.is_shared || finding->fix.safety != FIX_SAFE) continue;
    Literal *literal = find_literal(arena, &literals, finding->location);
    if (!literal) {
      literal = ARENA_NEW(arena, Literal);
      hash_map_put(arena, &literals, integer_format(arena, finding->location.offset), literal);
    }
    literal->pool_count +=
        hash_map_add_key(arena, &uses,
                         string_format(arena, "%" PRIu32 ":%" PRIu32, finding->location.offset,
                                       finding->pool_location.offset));
  }
  return literals;
}

void cloudformation_find_unshared_fixes(Arena *arena, const Node *document, Findings *findings,
                                        size_t first_index) {
  const HashMap literals = collect_literals(arena, findings, first_index);
  if (!literals.count) return;
  WordCounts reference_counts = {};
  NODE_FOREACH (section, document) {
    if (string_equals_any(section->key, STRING_ARRAY("Parameters", "Mappings"))) {
      NODE_FOREACH (definition, section)
        set_definition_names(arena, &literals, definition, definition->key);
    } else if (!string_equals_any(section->key, STRING_ARRAY("Metadata", "Description")) &&
               !count_references(arena, &reference_counts, section)) {
      return;
    }
  }
  for (size_t i = first_index; i < findings->count; i++) {
    Finding *finding = &findings->items[i];
    const Literal *literal = find_literal(arena, &literals, finding->location);
    if (literal && literal->definition_name &&
        word_counts_get(&reference_counts, literal->definition_name) == literal->pool_count)
      finding->fix.is_shared = false;
  }
}
