#include "eval/variables.h"

#include "base/hash_map.h"

typedef struct {
  Node map;
  HashMap members_by_name;
} VariableMap;

Node *variables_new_map(Arena *arena) {
  VariableMap *variables = ARENA_NEW(arena, VariableMap);
  variables->map.kind = NODE_MAP;
  return &variables->map;
}

void variables_set(Arena *arena, Node *variables, const char *name, Node *value) {
  Node *member = (Node *)variables_find(variables, name);
  if (member)
    node_replace(member, *value);
  else
    hash_map_put(arena, &((VariableMap *)variables)->members_by_name, name,
                 node_add(variables, name, value));
}

const Node *variables_find(const Node *variables, const char *name) {
  if (!variables || !variables->count || !name) return nullptr;
  return hash_map_get(&((const VariableMap *)variables)->members_by_name, name);
}

void variables_append_unknown(SourceBuilder *builder, const char *noun, const char *name,
                              SourceLocation origin) {
  Arena *arena = builder->text.arena;
  source_builder_append_unknown(builder, string_format(arena, "%s %.80s", noun, name),
                                format_unset_variable_hint(arena, name), origin);
}

void variables_append_supplied_value(SourceBuilder *builder, const Node *variables,
                                     const char *noun, const char *name, SourceLocation origin) {
  const char *value = node_format_scalar(builder->text.arena, variables_use(variables, name));
  if (value)
    source_builder_append_text(builder, value, utf8_get_valid_length(value, strlen(value)), origin);
  else
    variables_append_unknown(builder, noun, name, origin);
}
