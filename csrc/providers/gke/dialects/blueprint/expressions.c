/* Evaluates this subset of HCL:
 *
 *   expression = operand ["?" expression ":" expression]
 *   operand    = "(" expression ")" | "!" operand | "vars." name {"." name | "[" index "]"}
 *              | string | integer | "true" | "false" | "null"
 */
#include "providers/gke/dialects/blueprint/expressions.h"

#include "base/buffer.h"
#include "base/limits.h"
#include "base/number.h"
#include "eval/variables.h"
#include "mapping/scalar.h"

typedef struct {
  BlueprintEvaluator *evaluator;
  const char *cursor;
  SourceLocation location; /* The string that contains the expression. */
} Parser;

typedef struct {
  const Node *value;
  HashMap members; /* Of a map, by key. Each pool may select its own from a long one. */
} Variable;

void blueprint_define_variables(BlueprintEvaluator *evaluator, const ReadContext *context,
                                const Node *variables) {
  NODE_FOREACH (variable, node_is(variables, NODE_MAP) ? variables : nullptr) {
    const Node *override = variables_use(context->variables, variable->key);
    Node *value = node_shallow_copy(context->arena, override ? override : variable);
    if (override) value->location = node_get_key_location(variable);
    Variable *definition = ARENA_NEW(context->arena, Variable);
    definition->value = value;
    NODE_FOREACH (member, node_is(value, NODE_MAP) ? value : nullptr)
      if (!hash_map_get(&definition->members, member->key))
        hash_map_put(context->arena, &definition->members, member->key, member);
    hash_map_put(context->arena, &evaluator->variables, variable->key, definition);
  }
}

static Node *make_unknown_node(Arena *arena, const char *description, const char *hint,
                               SourceLocation location) {
  Node *unknown = node_new_unknown(arena, description, hint);
  unknown->location = location;
  return unknown;
}

/* Recognizes "<zone>" and "RESERVATION_NAME", which the user must replace. */
static bool is_placeholder(const char *text) {
  static const char *const words[] = {"YOUR",   "_NAME", "_ID",  "ZONE",
                                      "REGION", "COUNT", "SIZE", nullptr};
  return (*text == '<' && string_ends_with(text, ">")) ||
         (!text[strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-")] &&
          string_contains_any(text, words));
}

static Node *make_unset_variable(Arena *arena, const char *name, SourceLocation location) {
  return make_unknown_node(arena, string_format(arena, "the variable %.80s", name),
                           format_unset_variable_hint(arena, name), location);
}

/* `value` is that of the variable `name`, or a part of it. */
static Node *evaluate_in_variable(BlueprintEvaluator *evaluator, const char *name,
                                  const Node *value) {
  const char *outer_name = evaluator->variable_name;
  evaluator->variable_name = name;
  Node *result = blueprint_evaluate(evaluator, value);
  evaluator->variable_name = outer_name;
  return result;
}

Node *blueprint_evaluate_variable(BlueprintEvaluator *evaluator, const char *name) {
  const Variable *variable = hash_map_get(&evaluator->variables, name);
  if (!variable) return nullptr;
  const Node *value = variable->value;
  /* A deployment file or `gcluster --vars` supplies such a variable. */
  if (value->kind == NODE_NULL || (node_as_string(value) && is_placeholder(value->text)))
    return make_unset_variable(evaluator->arena, name, value->location);
  return evaluate_in_variable(evaluator, name, value);
}

/* Returns false if evaluating `value_count` more values, one level deeper, exceeds a limit. */
static bool consume_budget(BlueprintEvaluator *evaluator, size_t value_count) {
  evaluator->value_count += value_count;
  return evaluator->value_count <= MAX_BLUEPRINT_VALUES && evaluator->depth < MAX_NESTING_DEPTH;
}

static bool accept_token(Parser *parser, const char *token) {
  while (char_is_space(*parser->cursor)) parser->cursor++;
  const char *rest = string_strip_prefix(parser->cursor, token);
  if (rest) parser->cursor = rest;
  return rest;
}

static const char *parse_name(Parser *parser) {
  const char *start = parser->cursor;
  while (char_is_word(*parser->cursor)) parser->cursor++;
  return string_copy_slice(parser->evaluator->arena, start, (size_t)(parser->cursor - start));
}

/* The parse functions return nullptr for an expression outside the subset. */
static Node *parse_expression(Parser *parser);

/* Parses one ".name" or "[index]", and replaces `*value` with that item, or with nullptr if there
 * is none. An unknown value stays. `members` is nullptr, or the index of `*value`. Returns false if
 * no accessor follows. */
static bool parse_accessor(Parser *parser, const Node **value, const HashMap *members) {
  const Node *item;
  int64_t index;
  if (accept_token(parser, ".")) {
    const char *key = parse_name(parser);
    item = members ? hash_map_get(members, key) : node_get(*value, key);
  } else if (!accept_token(parser, "[")) {
    return false;
  } else if (integer_read_digits(&parser->cursor, &index) && accept_token(parser, "]")) {
    for (item = node_get_first_child(*value); item && index; index--) item = item->next;
  } else {
    *value = item = nullptr;
  }
  if (!node_is(*value, NODE_UNKNOWN)) *value = item;
  return true;
}

/* Evaluates only the part of the variable that the reference selects. */
static Node *parse_variable_reference(Parser *parser) {
  BlueprintEvaluator *evaluator = parser->evaluator;
  const char *name = parse_name(parser);
  const Variable *variable = hash_map_get(&evaluator->variables, name);
  if (!variable) return nullptr;
  const Node *part = variable->value;
  while (node_is_container(part) &&
         parse_accessor(parser, &part, part == variable->value ? &variable->members : nullptr)) {
  }
  if (!part) return nullptr;
  const Node *value = part == variable->value ? blueprint_evaluate_variable(evaluator, name)
                                              : evaluate_in_variable(evaluator, name, part);
  while (value && parse_accessor(parser, &value, nullptr)) {
  }
  return value ? node_shallow_copy(evaluator->arena, value) : nullptr;
}

static Node *parse_literal(Parser *parser) {
  Arena *arena = parser->evaluator->arena;
  int64_t integer;
  if (accept_token(parser, "null")) return node_new(arena, NODE_NULL);
  if (accept_token(parser, "true")) return node_new_boolean(arena, true);
  if (accept_token(parser, "false")) return node_new_boolean(arena, false);
  if (!accept_token(parser, "\""))
    return integer_read_digits(&parser->cursor, &integer) ? node_new_integer(arena, integer)
                                                          : nullptr;
  const char *text = string_copy_slice(arena, parser->cursor, strcspn(parser->cursor, "\"\\$%"));
  parser->cursor += strlen(text);
  return accept_token(parser, "\"") ? node_new_string(arena, text) : nullptr;
}

/* Returns the value of a boolean, which --var supplies as a string, or -1. */
static int evaluate_condition(const Node *value) {
  return scalar_equals(value, "true") ? 1 : scalar_equals(value, "false") ? 0 : -1;
}

static Node *parse_operand(Parser *parser) {
  Arena *arena = parser->evaluator->arena;
  const bool is_negated = accept_token(parser, "!");
  Node *value;
  if (accept_token(parser, "(")) {
    value = parse_expression(parser);
    if (!accept_token(parser, ")")) return nullptr;
  } else if (accept_token(parser, "vars.")) {
    value = parse_variable_reference(parser);
  } else if ((value = parse_literal(parser))) {
    value->location = parser->location;
  }
  if (!is_negated || !value || value->kind == NODE_UNKNOWN) return value;
  const int condition = evaluate_condition(value);
  if (condition < 0) return nullptr;
  value = node_new_boolean(arena, !condition);
  value->location = parser->location;
  return value;
}

static Node *parse_branches(Parser *parser, Node *condition_value) {
  Node *if_true = parse_expression(parser);
  Node *if_false = if_true && accept_token(parser, ":") ? parse_expression(parser) : nullptr;
  if (!if_false) return nullptr;
  if (condition_value->kind == NODE_UNKNOWN) return condition_value;
  const int condition = evaluate_condition(condition_value);
  return condition < 0 ? nullptr : condition ? if_true : if_false;
}

static Node *parse_expression(Parser *parser) {
  if (!consume_budget(parser->evaluator, 1)) return nullptr;
  parser->evaluator->depth++;
  Node *value = parse_operand(parser);
  if (value && accept_token(parser, "?")) value = parse_branches(parser, value);
  parser->evaluator->depth--;
  return value;
}

/* A string that is one expression has the expression's type. `\$(` is a literal "$(". */
static Node *interpolate_string(BlueprintEvaluator *evaluator, const Node *string) {
  Arena *arena = evaluator->arena;
  Parser parser = {evaluator, string->text, string->location};
  Buffer text = buffer_make(arena);
  while (*parser.cursor) {
    const char *start = parser.cursor;
    if (!string_strip_prefix(start, "$(")) {
      parser.cursor += string_strip_prefix(start, "\\$(") != nullptr;
      buffer_append_char(&text, *parser.cursor++);
      continue;
    }
    parser.cursor += strlen("$(");
    Node *value = parse_expression(&parser);
    if (!value || !accept_token(&parser, ")")) return nullptr;
    if (value->kind == NODE_UNKNOWN || (start == string->text && !*parser.cursor)) return value;
    const char *scalar = node_format_scalar(arena, value);
    if (!scalar || !consume_budget(evaluator, strlen(scalar) / BYTES_PER_COUNTED_VALUE))
      return nullptr;
    buffer_append_string(&text, scalar);
  }
  Node *result = node_new_string(arena, buffer_get_string(&text));
  result->location = string->location;
  result->location.literal_syntax = LITERAL_NONE;
  return result;
}

static Node *evaluate_collection(BlueprintEvaluator *evaluator, const Node *collection) {
  Node *copy = node_new(evaluator->arena, collection->kind);
  copy->location = collection->location;
  NODE_FOREACH (item, collection) {
    Node *value = node_add(copy, item->key, blueprint_evaluate(evaluator, item));
    if (item->key) node_set_key_location(value, node_get_key_location(item));
    if (evaluator->value_count > MAX_BLUEPRINT_VALUES) return nullptr;
  }
  return copy;
}

static Node *evaluate_node(BlueprintEvaluator *evaluator, const Node *node) {
  if (node_is_container(node)) return evaluate_collection(evaluator, node);
  /* Unlike `null`, an empty member of a variable is for the user to complete. */
  if (evaluator->variable_name && node->kind == NODE_NULL && !node->location.length)
    return make_unset_variable(evaluator->arena, evaluator->variable_name, node->location);
  const char *text = node_as_string(node);
  /* "((...))" is passed to Terraform unchanged. */
  if (text && string_strip_prefix(text, "((")) return nullptr;
  return text && strstr(text, "$(") ? interpolate_string(evaluator, node)
                                    : node_shallow_copy(evaluator->arena, node);
}

Node *blueprint_evaluate(BlueprintEvaluator *evaluator, const Node *node) {
  const size_t length = node_as_string(node) ? strlen(node->text) : 0;
  Node *value = nullptr;
  if (consume_budget(evaluator, 1 + length / BYTES_PER_COUNTED_VALUE)) {
    evaluator->depth++;
    value = evaluate_node(evaluator, node);
    evaluator->depth--;
  }
  if (value) return value;
  return make_unknown_node(evaluator->arena,
                           evaluator->value_count > MAX_BLUEPRINT_VALUES
                               ? "a value beyond the blueprint's evaluation limit"
                               : "a blueprint expression",
                           "write the value, or a reference to a variable", node->location);
}
