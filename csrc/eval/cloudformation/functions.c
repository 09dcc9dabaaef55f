#include "base/buffer.h"
#include "base/limits.h"
#include "base/number.h"
#include "base/strings.h"
#include "eval/cloudformation/values.h"

enum { MAX_ARGUMENTS = 4 };

typedef struct {
  TemplateEvaluator *evaluator;
  const char *function_name;
  const Node *argument;
  const Node *argument_items[MAX_ARGUMENTS]; /* The first items of a list argument, unresolved. */
} IntrinsicCall;

/* Returns the unknown result of an unsupported function, or of a call that CloudFormation would
 * reject. */
static Node *make_unknown_result(const IntrinsicCall *call) {
  Arena *arena = call->evaluator->arena;
  const char *argument_text = node_as_string(call->argument);
  return template_new_unknown(
      call->evaluator, call->argument,
      argument_text ? string_format(arena, "the result of Fn::%.80s %s", call->function_name,
                                    string_quote(arena, argument_text))
                    : string_format(arena, "the result of Fn::%.80s", call->function_name));
}

/* Returns the result of a call whose operand `value` is unknown or invalid. */
static Node *propagate_unknown(const IntrinsicCall *call, const Node *value) {
  return node_is(value, NODE_UNKNOWN) ? node_shallow_copy(call->evaluator->arena, value)
                                      : make_unknown_result(call);
}

/* Resolves `node` to a string. If it is not a scalar, returns nullptr and sets `*unknown_result`
 * unless that is already set. */
static const char *resolve_string(const IntrinsicCall *call, const Node *node,
                                  Node **unknown_result) {
  const Node *value = template_resolve(call->evaluator, node);
  const char *text = node_format_scalar(call->evaluator->arena, value);
  if (!text && !*unknown_result) *unknown_result = propagate_unknown(call, value);
  return text;
}

static Node *make_boolean(const IntrinsicCall *call, bool value) {
  Node *node = node_new_boolean(call->evaluator->arena, value);
  node->location = call->argument->location;
  return node;
}

static Node *call_ref(const IntrinsicCall *call) {
  Node *unknown_result = nullptr;
  const char *name = resolve_string(call, call->argument, &unknown_result);
  return unknown_result ? unknown_result
                        : template_resolve_reference(call->evaluator, call->argument, name);
}

static void append_string(const IntrinsicCall *call, Buffer *out, const char *text) {
  if (template_consume_budget(call->evaluator, call->argument,
                              1 + strlen(text) / BYTES_PER_COUNTED_VALUE))
    buffer_append_string(out, text);
}

static const Node *resolve_placeholder(const IntrinsicCall *call, const char *name) {
  template_consume_budget(call->evaluator, call->argument,
                          node_get_child_count(call->argument_items[1]) / BYTES_PER_COUNTED_VALUE);
  const Node *local_value = node_get(call->argument_items[1], name);
  return local_value ? template_resolve(call->evaluator, local_value)
                     : template_resolve_reference(call->evaluator, call->argument, name);
}

static Node *call_sub(const IntrinsicCall *call) {
  Arena *arena = call->evaluator->arena;
  const char *rest =
      node_as_string(call->argument_items[0] ? call->argument_items[0] : call->argument);
  if (!rest) return make_unknown_result(call);
  Buffer out = buffer_make(arena);
  for (const char *placeholder_start, *placeholder_end;
       (placeholder_start = strstr(rest, "${")) &&
       (placeholder_end = strchr(placeholder_start, '}'));) {
    append_string(call, &out, string_copy_slice(arena, rest, (size_t)(placeholder_start - rest)));
    const char *name = string_copy_slice(arena, placeholder_start + 2,
                                         (size_t)(placeholder_end - placeholder_start - 2));
    const Node *value = *name == '!' ? nullptr : resolve_placeholder(call, name);
    const char *text =
        *name == '!' ? string_format(arena, "${%s}", name + 1) : node_format_scalar(arena, value);
    if (!text) return propagate_unknown(call, value);
    append_string(call, &out, text);
    rest = placeholder_end + 1;
  }
  append_string(call, &out, rest);
  return template_new_string(call->evaluator, call->argument, buffer_get_string(&out));
}

static Node *call_join(const IntrinsicCall *call) {
  Node *unknown_result = nullptr;
  const char *separator = resolve_string(call, call->argument_items[0], &unknown_result);
  const Node *list = template_resolve(call->evaluator, call->argument_items[1]);
  if (unknown_result || !node_is(list, NODE_LIST))
    return unknown_result ? unknown_result : propagate_unknown(call, list);
  Buffer out = buffer_make(call->evaluator->arena);
  NODE_FOREACH (item, list) {
    const char *text = node_format_scalar(out.arena, item);
    if (!text) return propagate_unknown(call, item);
    append_string(call, &out, text);
    if (item->next) append_string(call, &out, separator);
    if (call->evaluator->is_limit_exceeded) break;
  }
  return template_new_string(call->evaluator, call->argument, buffer_get_string(&out));
}

static Node *call_split(const IntrinsicCall *call) {
  Node *unknown_result = nullptr;
  const char *separator = resolve_string(call, call->argument_items[0], &unknown_result);
  const char *text = resolve_string(call, call->argument_items[1], &unknown_result);
  return unknown_result ? unknown_result
                        : template_split_string(call->evaluator, call->argument, text, separator);
}

static Node *call_select(const IntrinsicCall *call) {
  Node *unknown_result = nullptr;
  const char *index_text = resolve_string(call, call->argument_items[0], &unknown_result);
  const Node *list = template_resolve(call->evaluator, call->argument_items[1]);
  int64_t index;
  if (unknown_result) return unknown_result;
  if (!node_is(list, NODE_LIST) || !integer_parse(index_text, &index))
    return propagate_unknown(call, list);
  NODE_FOREACH (item, list)
    if (index >= 0 && index-- == 0) return node_shallow_copy(call->evaluator->arena, item);
  return make_unknown_result(call);
}

static Node *call_length(const IntrinsicCall *call) {
  const Node *list = template_resolve(call->evaluator, call->argument);
  if (!node_is(list, NODE_LIST)) return propagate_unknown(call, list);
  Node *length = node_new_integer(call->evaluator->arena, (int64_t)list->count);
  length->location = call->argument->location;
  return length;
}

static Node *call_find_in_map(const IntrinsicCall *call) {
  TemplateEvaluator *evaluator = call->evaluator;
  Node *unknown_result = nullptr;
  const char *map_name = resolve_string(call, call->argument_items[0], &unknown_result);
  const char *top_level_key = resolve_string(call, call->argument_items[1], &unknown_result);
  const char *second_level_key = resolve_string(call, call->argument_items[2], &unknown_result);
  if (unknown_result) return unknown_result;
  const Node *entry = hash_map_get(&evaluator->mappings,
                                   template_make_mapping_key(evaluator, map_name, top_level_key));
  template_consume_budget(evaluator, call->argument,
                          node_get_child_count(entry) / BYTES_PER_COUNTED_VALUE);
  const Node *value = node_get(entry, second_level_key);
  if (!value) value = node_get(call->argument_items[3], "DefaultValue");
  if (value) return template_resolve(evaluator, value);
  return template_new_unknown(evaluator, call->argument,
                              string_format(evaluator->arena,
                                            "the missing mapping entry %.80s.%.80s.%.80s", map_name,
                                            top_level_key, second_level_key));
}

static Node *call_if(const IntrinsicCall *call) {
  TemplateEvaluator *evaluator = call->evaluator;
  if (node_get_child_count(call->argument) != 3) return make_unknown_result(call);
  const Node *condition_name = template_resolve(evaluator, call->argument_items[0]);
  if (!condition_name || condition_name->kind == NODE_UNKNOWN)
    return propagate_unknown(call, condition_name);
  const Node *condition = template_evaluate_condition(evaluator, condition_name);
  if (condition->kind != NODE_BOOLEAN) return propagate_unknown(call, condition);
  return template_resolve(evaluator, call->argument_items[condition->boolean ? 1 : 2]);
}

static Node *call_condition(const IntrinsicCall *call) {
  return node_shallow_copy(call->evaluator->arena,
                           template_evaluate_condition(call->evaluator, call->argument));
}

/* CloudFormation compares strings, so the number 1 equals "1". */
static Node *call_equals(const IntrinsicCall *call) {
  Node *unknown_result = nullptr;
  const char *left = resolve_string(call, call->argument_items[0], &unknown_result);
  const char *right = resolve_string(call, call->argument_items[1], &unknown_result);
  return unknown_result ? unknown_result : make_boolean(call, string_equal(left, right));
}

static Node *call_not(const IntrinsicCall *call) {
  const Node *condition = template_resolve(call->evaluator, call->argument_items[0]);
  return node_is(condition, NODE_BOOLEAN) ? make_boolean(call, !condition->boolean)
                                          : propagate_unknown(call, condition);
}

/* Evaluates Fn::And or Fn::Or. An operand equal to `short_circuit_value` determines the result,
 * even if other operands are unknown. */
static Node *evaluate_and_or(const IntrinsicCall *call, bool short_circuit_value) {
  Node *unknown_result = call->argument_items[0] ? nullptr : make_unknown_result(call);
  NODE_FOREACH (operand, call->argument) {
    const Node *condition = template_resolve(call->evaluator, operand);
    if (node_is(condition, NODE_BOOLEAN) && condition->boolean == short_circuit_value)
      return make_boolean(call, short_circuit_value);
    if (!node_is(condition, NODE_BOOLEAN) && !unknown_result)
      unknown_result = propagate_unknown(call, condition);
  }
  return unknown_result ? unknown_result : make_boolean(call, !short_circuit_value);
}

static Node *call_and(const IntrinsicCall *call) { return evaluate_and_or(call, false); }
static Node *call_or(const IntrinsicCall *call) { return evaluate_and_or(call, true); }

/* Calls `implementation`, and marks a result computed from a NoEcho parameter as sensitive. Fn::If
 * is exempt, since it only selects a branch. */
static Node *call_tracking_sensitivity(const IntrinsicCall *call,
                                       Node *(*implementation)(const IntrinsicCall *call)) {
  size_t initial_read_count = call->evaluator->sensitive_read_count;
  Node *result = implementation(call);
  if (call->evaluator->sensitive_read_count == initial_read_count) return result;
  if (implementation != call_if) node_mark_sensitive(result);
  /* The description of an unknown may quote an argument, unless it names a missing parameter. */
  return node_is(result, NODE_UNKNOWN) && !result->hint ? make_unknown_result(call) : result;
}

Node *template_call_function(TemplateEvaluator *evaluator, const char *name, const Node *argument) {
  static const struct {
    const char *name;
    Node *(*implementation)(const IntrinsicCall *call);
  } functions[] = {
      {"Ref", call_ref},
      {"Sub", call_sub},
      {"If", call_if},
      {"Join", call_join},
      {"Split", call_split},
      {"Select", call_select},
      {"Length", call_length},
      {"Equals", call_equals},
      {"FindInMap", call_find_in_map},
      {"Not", call_not},
      {"And", call_and},
      {"Or", call_or},
      {"Condition", call_condition},
  };
  IntrinsicCall call = {.evaluator = evaluator, .function_name = name, .argument = argument};
  const Node *item = argument->kind == NODE_LIST ? argument->first : nullptr;
  for (size_t i = 0; item && i < MAX_ARGUMENTS; item = item->next) call.argument_items[i++] = item;
  for (size_t i = 0; i < COUNT_OF(functions); i++)
    if (string_equal(name, functions[i].name))
      return call_tracking_sensitivity(&call, functions[i].implementation);
  return make_unknown_result(&call);
}
