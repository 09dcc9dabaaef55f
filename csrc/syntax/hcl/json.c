/* Parses HCL's JSON form. JSON does not mark blocks, so they are identified by their position in
 * Terraform's schema. */
#include "syntax/json/json.h"
#include "syntax/hcl/parser.h"

typedef struct {
  Arena *arena;
  Findings *findings;
  bool has_failed;
} JsonConverter;

/* How a JSON string is interpreted. */
typedef enum { STRING_MODE_LITERAL, STRING_MODE_TEMPLATE, STRING_MODE_EXPRESSION } StringMode;

static bool is_comment(const Node *member) { return string_equal(member->key, "//"); }

static HclExpression *convert_string(JsonConverter *converter, const char *text,
                                     SourceLocation location, StringMode mode) {
  if (mode != STRING_MODE_LITERAL && location.literal_syntax)
    location.literal_syntax = mode == STRING_MODE_TEMPLATE ? LITERAL_HCL_JSON : LITERAL_NONE;
  HclParser parser = {converter->arena, converter->findings,       text, text,
                      location,         .uses_base_location = true};
  HclExpression *expression;
  if (mode == STRING_MODE_LITERAL || (mode == STRING_MODE_TEMPLATE && !strchr(text, '{'))) {
    expression = hcl_expression_new(converter->arena, HCL_STRING, location, nullptr);
    expression->text = text;
  } else {
    expression = mode == STRING_MODE_TEMPLATE ? hcl_read_unquoted_template(&parser)
                                              : hcl_read_expression(&parser);
  }
  converter->has_failed |= parser.has_failed;
  return expression;
}

static HclExpression *convert_value(JsonConverter *converter, const Node *node, StringMode mode) {
  if (node->kind == NODE_STRING) return convert_string(converter, node->text, node->location, mode);
  HclExpression *first = nullptr, **link = &first;
  NODE_FOREACH (item, node) {
    if (node->kind == NODE_MAP) {
      if (mode != STRING_MODE_LITERAL && is_comment(item)) continue;
      *link = convert_string(converter, item->key, node_get_key_location(item), mode);
      link = &(*link)->next;
    }
    *link = convert_value(converter, item, mode);
    link = &(*link)->next;
  }
  HclExpression *value = hcl_expression_new(converter->arena, HCL_NUMBER, node->location, first);
  switch (node->kind) {
  case NODE_INTEGER: value->number = (double)node->integer; break;
  case NODE_FLOAT: value->number = node->float_value; break;
  case NODE_BOOLEAN: value->kind = node->boolean ? HCL_TRUE : HCL_FALSE; break;
  case NODE_LIST: value->kind = HCL_TUPLE; break;
  case NODE_MAP: value->kind = HCL_OBJECT; break;
  default: value->kind = HCL_NULL;
  }
  return value;
}

static void add_attribute(JsonConverter *converter, HclBody *body, const Node *member,
                          StringMode mode) {
  HclItem item = {member->key, node_get_key_location(member),
                  .value = convert_value(converter, member, mode)};
  converter->has_failed |= !hcl_add_unique_item(converter->arena, body, &item, converter->findings);
}

static bool is_dynamic_block(const Node *member) {
  return string_equal(member->key, "dynamic") && node_is_container(member);
}

static bool contains_dynamic_block(const Node *node) {
  NODE_FOREACH (item, node)
    if (is_dynamic_block(item) || contains_dynamic_block(item)) return true;
  return false;
}

static void add_blocks(JsonConverter *converter, HclBody *body, HclItem block, const Node *node,
                       int label_count);

static void add_block_member(JsonConverter *converter, const HclItem *block, const Node *member) {
  bool is_in_dynamic_block = string_equal(block->name, "dynamic");
  bool has_only_attributes = string_equal(block->name, "locals") ||
                             string_equal(block->name, "module") ||
                             string_equal(block->name, "output");
  HclItem nested_block = {.name = member->key, .location = node_get_key_location(member)};
  if (string_equal(block->name, "variable"))
    add_attribute(converter, block->body, member,
                  string_equal(member->key, "type") ? STRING_MODE_EXPRESSION : STRING_MODE_LITERAL);
  else if (string_equal(member->key, "description") && string_equal(block->name, "output"))
    add_attribute(converter, block->body, member, STRING_MODE_LITERAL);
  else if (is_in_dynamic_block && string_equal(member->key, "iterator"))
    add_attribute(converter, block->body, member, STRING_MODE_EXPRESSION);
  else if (is_in_dynamic_block ? string_equal(member->key, "content")
                               : !has_only_attributes &&
                                     (is_dynamic_block(member) || contains_dynamic_block(member)))
    add_blocks(converter, block->body, nested_block, member, is_dynamic_block(member));
  else
    add_attribute(converter, block->body, member, STRING_MODE_TEMPLATE);
}

/* Adds the blocks in `node`, which has one level of maps for each of the `label_count` remaining
 * labels. Any level may be a list. */
static void add_blocks(JsonConverter *converter, HclBody *body, HclItem block, const Node *node,
                       int label_count) {
  if (node->kind == NODE_LIST) {
    NODE_FOREACH (item, node) add_blocks(converter, body, block, item, label_count);
  } else if (node->kind == NODE_MAP && label_count > 0) {
    size_t label_index = block.labels[0] != nullptr;
    NODE_FOREACH (member, node) {
      block.labels[label_index] = member->key;
      block.location = node_get_key_location(member);
      if (!is_comment(member)) add_blocks(converter, body, block, member, label_count - 1);
    }
  } else if (node->kind == NODE_MAP) {
    block.body = ARENA_NEW(converter->arena, HclBody);
    NODE_FOREACH (member, node)
      if (!is_comment(member)) add_block_member(converter, &block, member);
    hcl_add_item(converter->arena, body, &block);
  } else if (node->kind != NODE_NULL) {
    findings_add(converter->findings, &rule_syntax, node->location,
                 "expected an object for %s, but found %s",
                 string_quote(converter->arena, block.name), node_describe(converter->arena, node))
        ->private_source_message = "expected an object";
    converter->has_failed = true;
  }
}

static void add_declarations(JsonConverter *converter, HclBody *body, const Node *member) {
  static const struct {
    const char *name;
    int label_count;
  } block_types[] = {{"resource", 2}, {"variable", 1}, {"module", 1},
                     {"output", 1},   {"locals", 0},   {"moved", 0}};
  HclItem block = {.name = member->key, .location = node_get_key_location(member)};
  for (size_t i = 0; i < COUNT_OF(block_types); i++)
    if (string_equal(member->key, block_types[i].name))
      add_blocks(converter, body, block, member, block_types[i].label_count);
}

static void add_variable_value(JsonConverter *converter, HclBody *body, const Node *member) {
  if (!is_comment(member)) add_attribute(converter, body, member, STRING_MODE_LITERAL);
}

static HclBody *convert_file(Arena *arena, const Source *source, Findings *findings,
                             void (*add_root_member)(JsonConverter *, HclBody *, const Node *)) {
  const Node *root = json_parse(arena, source, findings);
  if (!root) return nullptr;
  JsonConverter converter = {.arena = arena, .findings = findings};
  HclBody *body = ARENA_NEW(arena, HclBody);
  for (const Node *map = root->kind == NODE_LIST ? root->first : root; map; map = map->next) {
    if (map->kind != NODE_MAP) {
      findings_add(findings, &rule_syntax, map->location, "expected an object, but found %s",
                   node_describe(arena, map))
          ->private_source_message = "expected an object";
      return nullptr;
    }
    NODE_FOREACH (member, map) add_root_member(&converter, body, member);
  }
  return converter.has_failed ? nullptr : body;
}

HclBody *hcl_parse_json(Arena *arena, const Source *source, Findings *findings) {
  return convert_file(arena, source, findings, add_declarations);
}

HclBody *hcl_parse_tfvars_json(Arena *arena, const Source *source, Findings *findings) {
  return convert_file(arena, source, findings, add_variable_value);
}
