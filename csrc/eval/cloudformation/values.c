#include "eval/cloudformation/values.h"

#include "base/limits.h"
#include "base/number.h"
#include "base/strings.h"
#include "eval/variables.h"

enum { BASE_VALUE_LIMIT = 1000 * 1000, VALUE_LIMIT_PER_SOURCE_BYTE = 2 };

typedef struct {
  const Node *expression;
  const Node *value; /* nullptr until it is resolved. */
  bool has_evaluation_started;
} Condition;

static size_t get_value_limit(const Node *node) {
  return BASE_VALUE_LIMIT +
         (node->location.source ? VALUE_LIMIT_PER_SOURCE_BYTE * node->location.source->length : 0);
}

static void report_limit_exceeded(TemplateEvaluator *evaluator, const Node *origin,
                                  const char *message) {
  if (!evaluator->is_limit_exceeded)
    findings_add(evaluator->findings, &rule_limit, origin->location, "%s", message);
  evaluator->is_limit_exceeded = true;
}

bool template_consume_budget(TemplateEvaluator *evaluator, const Node *origin, size_t cost) {
  if (cost > evaluator->value_budget && !evaluator->is_limit_exceeded)
    report_limit_exceeded(evaluator, origin,
                          string_format(evaluator->arena,
                                        "the template expands to more than %zu values",
                                        get_value_limit(origin)));
  if (!evaluator->is_limit_exceeded) evaluator->value_budget -= cost;
  return !evaluator->is_limit_exceeded;
}

Node *template_new_unknown(TemplateEvaluator *evaluator, const Node *origin,
                           const char *description) {
  Node *unknown = node_new_unknown(evaluator->arena, description, nullptr);
  unknown->location = origin->location;
  return unknown;
}

static Node *make_unknown_dynamic_reference(TemplateEvaluator *evaluator, const Node *origin,
                                            const char *text) {
  return template_new_unknown(evaluator, origin,
                              string_format(evaluator->arena, "the dynamic reference %s",
                                            string_quote(evaluator->arena, text)));
}

Node *template_new_string(TemplateEvaluator *evaluator, const Node *origin, const char *text) {
  if (strstr(text, CLOUDFORMATION_DYNAMIC_REF_PREFIX))
    return make_unknown_dynamic_reference(evaluator, origin, text);
  template_consume_budget(evaluator, origin, 1 + strlen(text) / BYTES_PER_COUNTED_VALUE);
  Node *string = node_new(evaluator->arena, NODE_STRING);
  string->text = text;
  string->location = origin->location;
  return string;
}

Node *template_split_string(TemplateEvaluator *evaluator, const Node *origin, const char *text,
                            const char *separator) {
  Node *list = node_new(evaluator->arena, NODE_LIST);
  list->location = origin->location;
  for (const char *end; !evaluator->is_limit_exceeded; text = end + strlen(separator)) {
    end = *separator ? strstr(text, separator) : nullptr;
    const char *substring =
        end ? string_copy_slice(evaluator->arena, text, (size_t)(end - text)) : text;
    node_append(list, template_new_string(evaluator, origin, substring));
    if (!end) break;
  }
  return list;
}

static Node *split_list_parameter(TemplateEvaluator *evaluator, const Node *origin,
                                  const char *text) {
  Node *list = template_split_string(evaluator, origin, text, ",");
  for (Node *item = list->first; item; item = item->next) {
    const char *start = item->text + strspn(item->text, " ");
    size_t length = strlen(start);
    while (length && start[length - 1] == ' ') length--;
    item->text = string_copy_slice(evaluator->arena, start, length);
  }
  return list;
}

static Node *make_unknown_parameter(TemplateEvaluator *evaluator, const Node *origin,
                                    const char *parameter_kind, const char *name) {
  Node *unknown = template_new_unknown(
      evaluator, origin, string_format(evaluator->arena, "the %s %.80s", parameter_kind, name));
  unknown->hint = format_unset_variable_hint(evaluator->arena, name);
  return unknown;
}

bool cloudformation_is_no_echo(const Node *parameter) {
  const Node *no_echo = node_get(parameter, "NoEcho");
  if (node_is(no_echo, NODE_BOOLEAN)) return no_echo->boolean;
  return no_echo &&
         !(node_as_string(no_echo) && string_equal_ignoring_case(no_echo->text, "false"));
}

/* Resolves a Ref to `parameter`. The default of an SSM type is a Parameter Store key, not a value,
 * so it is ignored. */
static Node *resolve_parameter(TemplateEvaluator *evaluator, const Node *reference,
                               const Node *parameter) {
  const Node *origin = reference;
  const char *type = node_get_string(parameter, "Type");
  const Node *value = variables_use(evaluator->parameter_overrides, parameter->key);
  if (!type) type = "String";
  if (!value && !string_strip_prefix(type, "AWS::SSM::Parameter::Value")) {
    value = node_get(parameter, "Default");
    if (value) origin = value;
  }
  if (node_is(value, NODE_LIST)) return node_shallow_copy(evaluator->arena, value);
  const char *text = node_format_scalar(evaluator->arena, value);
  if (!text) return make_unknown_parameter(evaluator, origin, "parameter", parameter->key);
  /* An unknown cannot be marked sensitive, so it must not contain the value or its location. */
  if (strstr(text, CLOUDFORMATION_DYNAMIC_REF_PREFIX) && cloudformation_is_no_echo(parameter))
    return make_unknown_parameter(evaluator, reference, "parameter", parameter->key);
  bool is_list = strstr(type, "List<") || strstr(type, "CommaDelimitedList");
  if (is_list) return split_list_parameter(evaluator, origin, text);
  Node *scalar = template_new_string(evaluator, origin, text);
  if (string_equal(type, "Number") && integer_parse(text, &scalar->integer))
    scalar->kind = NODE_INTEGER;
  return scalar;
}

static Node *track_sensitive_read(TemplateEvaluator *evaluator, Node *value, bool is_sensitive) {
  if (is_sensitive) node_mark_sensitive(value);
  evaluator->sensitive_read_count += is_sensitive;
  return value;
}

static Node *resolve_loop_variable(TemplateEvaluator *evaluator, const LoopVariable *variable) {
  Node *value = node_shallow_copy(evaluator->arena, variable->value);
  value->location.literal_syntax = literal_mark_shared(value->location.literal_syntax);
  return track_sensitive_read(evaluator, value, value->location.is_sensitive);
}

Node *template_resolve_reference(TemplateEvaluator *evaluator, const Node *origin,
                                 const char *name) {
  for (const LoopVariable *variable = evaluator->loop_variable; variable;
       variable = variable->outer)
    if (string_equal(variable->name, name)) return resolve_loop_variable(evaluator, variable);
  const Node *parameter = hash_map_get(&evaluator->parameters, name);
  if (parameter)
    return track_sensitive_read(evaluator, resolve_parameter(evaluator, origin, parameter),
                                cloudformation_is_no_echo(parameter));
  if (string_equal(name, "AWS::NoValue")) return nullptr;
  if (!string_strip_prefix(name, "AWS::"))
    return template_new_unknown(evaluator, origin,
                                string_format(evaluator->arena, "the reference to %.80s", name));
  const char *supplied_value =
      node_format_scalar(evaluator->arena, variables_use(evaluator->parameter_overrides, name));
  return supplied_value ? template_new_string(evaluator, origin, supplied_value)
                        : make_unknown_parameter(evaluator, origin, "pseudo parameter", name);
}

const Node *template_evaluate_condition(TemplateEvaluator *evaluator, const Node *name_node) {
  const char *name = node_format_scalar(evaluator->arena, name_node);
  Condition *condition = name ? (Condition *)hash_map_get(&evaluator->conditions, name) : nullptr;
  if (condition && !condition->has_evaluation_started) {
    condition->has_evaluation_started = true;
    const Node *value = template_resolve(evaluator, condition->expression);
    if (node_is(value, NODE_BOOLEAN) || node_is(value, NODE_UNKNOWN)) condition->value = value;
  }
  if (condition && condition->value) return condition->value;
  return template_new_unknown(
      evaluator, name_node,
      string_format(evaluator->arena, "the condition %.80s", name ? name : ""));
}

/* Returns the function name of a long form such as {"Fn::Sub": ...}, or nullptr for a plain map. */
static const char *get_long_form_function_name(const Node *map) {
  if (map->count == 1 &&
      (string_equal(map->first->key, "Ref") || string_equal(map->first->key, "Condition")))
    return map->first->key;
  return map->count == 1 ? string_strip_prefix(map->first->key, "Fn::") : nullptr;
}

const char *cloudformation_get_function_name(const Node *node) {
  if (node->tag && *node->tag == '!') return node->tag + 1;
  return node->kind == NODE_MAP ? get_long_form_function_name(node) : nullptr;
}

static Node *resolve_items(TemplateEvaluator *evaluator, const Node *node) {
  Node *copy = node_new(evaluator->arena, node->kind);
  copy->location = node->location;
  NODE_FOREACH (item, node) {
    /* Fn::Transform and Fn::ForEach can add any key. */
    if (item->key && string_strip_prefix(item->key, "Fn::"))
      return template_new_unknown(
          evaluator, item, string_format(evaluator->arena, "the result of %.80s", item->key));
    Node *value = template_resolve(evaluator, item);
    if (!value) continue;
    if (!value->location.source) value->location = item->location;
    node_copy_key_location(value, item);
    node_add(copy, item->key, value);
  }
  return copy;
}

/* Calls the function `name` with `argument` marked uneditable, since the result may take the
 * argument's location but has different text. */
static Node *call_function(TemplateEvaluator *evaluator, const char *name, const Node *argument) {
  Node copy = *argument;
  copy.location.literal_syntax = LITERAL_NONE;
  return template_call_function(evaluator, name, &copy);
}

static Node *resolve_value(TemplateEvaluator *evaluator, const Node *node) {
  if (node->tag && *node->tag == '!') {
    Node argument = *node;
    argument.tag = nullptr;
    return call_function(evaluator, node->tag + 1, &argument);
  }
  const char *function_name = node->kind == NODE_MAP ? get_long_form_function_name(node) : nullptr;
  if (function_name) return call_function(evaluator, function_name, node->first);
  if (node_is_container(node)) return resolve_items(evaluator, node);
  if (node->kind == NODE_STRING) return template_new_string(evaluator, node, node->text);
  return node_shallow_copy(evaluator->arena, node);
}

Node *template_resolve(TemplateEvaluator *evaluator, const Node *node) {
  if (!node) return nullptr;
  if (evaluator->depth == MAX_NESTING_DEPTH)
    report_limit_exceeded(
        evaluator, node,
        string_format(evaluator->arena,
                      "the template's values and conditions nest more than %d deep",
                      MAX_NESTING_DEPTH));
  if (!template_consume_budget(evaluator, node, 1))
    return template_new_unknown(evaluator, node, "a value");
  evaluator->depth++;
  Node *value = resolve_value(evaluator, node);
  evaluator->depth--;
  return value;
}

const char *template_make_mapping_key(TemplateEvaluator *evaluator, const char *map_name,
                                      const char *top_level_key) {
  return string_format(evaluator->arena, "%.255s/%.255s", map_name, top_level_key);
}

static const Node *get_section(const Node *document, const char *name) {
  const Node *map = node_get(document, name);
  return node_is(map, NODE_MAP) ? map : nullptr;
}

static void mark_literals_shared(const Node *node) {
  for (Node *item = node_get_first_child(node); item; item = item->next) {
    item->location.literal_syntax = literal_mark_shared(item->location.literal_syntax);
    item->key_literal_syntax = literal_mark_shared(item->key_literal_syntax);
    mark_literals_shared(item);
  }
}

/* A default that the parameter constrains is not editable, since the constraint might reject the
 * replacement. */
static void mark_parameter_defaults(const Node *parameters) {
  mark_literals_shared(parameters);
  NODE_FOREACH (parameter, parameters) {
    Node *value = node_get(parameter, "Default");
    if (value && (node_get(parameter, "AllowedValues") || node_get(parameter, "AllowedPattern")))
      value->location.literal_syntax = LITERAL_NONE;
  }
}

void template_init(TemplateEvaluator *evaluator, const Node *document) {
  Arena *arena = evaluator->arena;
  mark_parameter_defaults(get_section(document, "Parameters"));
  mark_literals_shared(get_section(document, "Mappings"));
  evaluator->value_budget = get_value_limit(document);
  NODE_FOREACH (parameter, get_section(document, "Parameters"))
    hash_map_put(arena, &evaluator->parameters, parameter->key, parameter);
  NODE_FOREACH (mapping, get_section(document, "Mappings")) {
    if (mapping->kind != NODE_MAP || !template_consume_budget(evaluator, mapping, mapping->count))
      continue;
    NODE_FOREACH (entry, mapping)
      hash_map_put(arena, &evaluator->mappings,
                   template_make_mapping_key(evaluator, mapping->key, entry->key), entry);
  }
  const Node *conditions = get_section(document, "Conditions");
  NODE_FOREACH (expression, conditions) {
    Condition *condition = ARENA_NEW(arena, Condition);
    condition->expression = expression;
    hash_map_put(arena, &evaluator->conditions, expression->key, condition);
  }
  /* Resolves conditions now, so that their values outlive the memory of each resource. */
  NODE_FOREACH (expression, conditions)
    template_evaluate_condition(evaluator, &(Node){.kind = NODE_STRING, .text = expression->key});
}
