#include "eval/terraform/expression.h"

#include <math.h>

#include "eval/terraform/cache/loop_index.h"
#include "eval/terraform/cache/memo.h"
#include "eval/terraform/cache/shared.h"
#include "eval/terraform/convert.h"
#include "eval/terraform/functions/functions.h"
#include "eval/terraform/module.h"

/* A splat's element is bound to a name that is not a valid identifier. */
#define SPLAT_ELEMENT_NAME "*"

static const TfScope *find_binding(TfRun *run, const TfScope *scope, const char *name) {
  size_t length = strlen(name);
  for (; scope; scope = scope->outer) {
    tf_consume_steps_for_bytes(run, length);
    if (string_equal(scope->name, name)) return scope->value ? scope : nullptr;
  }
  return nullptr;
}

static bool is_memoizable(const TfScope *scope) { return scope && scope->is_memoizable; }

/* Evaluates `expression`, which is the identifier `name` or a splat's element. */
static const TfValue *evaluate_name(TfRun *run, const TfScope *scope,
                                    const HclExpression *expression, const char *name) {
  const TfScope *binding = find_binding(run, scope, name);
  if (run->recorder && is_memoizable(scope))
    tf_record_dependency(run->recorder, (TfDependency){expression, binding, name, nullptr});
  return binding ? binding->value
                 : tf_new_unknown(run, name,
                                  string_equal(name, HCL_PLACEHOLDER_NAME)
                                      ? "replace it with a value"
                                      : "if it is a string, enclose it in quotes");
}

/* Adds the marks of `operand` to the result of the expression being evaluated. Returns `operand`.
 */
static const TfValue *propagate_operand_marks(TfRun *run, const TfValue *operand, bool is_deep) {
  run->operand_marks |= tf_get_propagated_marks(operand, is_deep);
  return operand;
}

static const TfValue *evaluate_as_scalar(TfRun *run, const TfScope *scope,
                                         const HclExpression *expression, TfKind kind) {
  return tf_convert_scalar(
      run, propagate_operand_marks(run, tf_evaluate(run, scope, expression), false), kind);
}

/* Evaluates items, arguments or template parts into `values`. Returns nullptr, or the unknown or
 * error that prevented a list from being spread. */
static const TfValue *evaluate_operands(TfRun *run, const TfScope *scope,
                                        const HclExpression *first_operand, TfEntries *values) {
  for (const HclExpression *operand = first_operand; operand; operand = operand->next) {
    const TfValue *value = tf_evaluate(run, scope, operand);
    if (operand->kind != HCL_SPREAD)
      tf_push_entry(run, values, nullptr, value);
    else if (tf_is_sequence(value))
      tf_push_entries(run, values, propagate_operand_marks(run, value, false));
    else
      return tf_is_known(value) ? tf_new_error(run, "only a list can be expanded") : value;
  }
  return nullptr;
}

static const TfValue *evaluate_list(TfRun *run, const TfScope *scope, const HclExpression *list) {
  TfEntries items = {};
  const TfValue *unknown = evaluate_operands(run, scope, list->first_operand, &items);
  return unknown ? unknown : tf_new_list(run, &items);
}

static const TfValue *evaluate_template(TfRun *run, const TfScope *scope,
                                        const HclExpression *template) {
  const TfValue *parts = propagate_operand_marks(run, evaluate_list(run, scope, template), true);
  if (parts->first_error_or_unknown) return parts->first_error_or_unknown;
  Buffer text = tf_buffer_make(run);
  TF_FOREACH (part, parts) {
    const TfValue *string = tf_convert_scalar(run, part->value, TF_STRING);
    if (string->first_error_or_unknown) return string;
    tf_buffer_append(run, &text, string->text, string->length);
  }
  return tf_buffer_to_value(run, &text);
}

static const TfValue *evaluate_object(TfRun *run, const TfScope *scope,
                                      const HclExpression *object) {
  TfEntries members = {};
  for (const HclExpression *key = object->first_operand; key; key = key->next->next) {
    const TfValue *key_value = evaluate_as_scalar(run, scope, key, TF_STRING);
    if (key_value->first_error_or_unknown) return key_value;
    tf_push_entry(run, &members, key_value->text, tf_evaluate(run, scope, key->next))
        ->key_location = key->location;
  }
  return tf_new_map(run, &members);
}

/* Returns whether `expression` consists only of literals, tuples and objects. */
static bool is_literal(const HclExpression *expression) {
  if (expression->kind != HCL_TUPLE && expression->kind != HCL_OBJECT)
    return expression->kind <= HCL_STRING;
  for (const HclExpression *operand = expression->first_operand; operand; operand = operand->next)
    if (!is_literal(operand)) return false;
  return true;
}

/* Evaluates a tuple or an object. A large literal has the same value in every run. */
static const TfValue *evaluate_constructor(TfRun *run, const TfScope *scope,
                                           const HclExpression *constructor) {
  enum { MIN_SHARED_OPERANDS = 64 };
  const bool is_shareable =
      scope && scope->module && constructor->operand_count >= MIN_SHARED_OPERANDS;
  const TfValue *value = is_shareable ? tf_find_shared_value(run, constructor, 0) : nullptr;
  if (value) return value;
  value =
      (constructor->kind == HCL_TUPLE ? evaluate_list : evaluate_object)(run, scope, constructor);
  return is_shareable && is_literal(constructor) ? tf_share_value(run, constructor, 0, value)
                                                 : value;
}

/* Records on `error`, which was just created, whether Terraform certainly reports it. */
static const TfValue *mark_invalid_index(const TfRun *run, const TfValue *error) {
  ((TfValue *)error)->is_invalid_index = !run->is_conditional;
  return error;
}

static const TfValue *get_attribute_value(TfRun *run, const TfValue *object, const char *name) {
  if (!tf_is_known(object))
    return object->instance ? tf_get_instance_attribute(run, object->instance, name) : object;
  if (object->kind != TF_MAP)
    return tf_new_error(run, "%s has no attributes", tf_get_kind_name(object->kind));
  const TfValue *member = tf_get_member(run, object, name);
  return member
             ? member
             : mark_invalid_index(run, tf_new_error(run, "there is no key %s",
                                                    string_quote(run->current_heap->arena, name)));
}

/* Returns whether `string` is a literal in a module's source. Any other string may derive from a
 * secret, so findings do not quote it. */
static bool is_public_literal(const TfValue *string) {
  const Source *source = string->location.source;
  if (string->marks || !source || source->privacy == SOURCE_PRIVATE_DATA) return false;
  const char *start = source->text + string->location.offset;
  return string_strip_prefix(start + (*start == '"'), string->text);
}

static const TfValue *get_member_by_key(TfRun *run, const TfValue *object, const TfValue *key) {
  const TfValue *value = get_attribute_value(run, object, key->text);
  if (tf_is_known(value) || is_public_literal(key)) return value;
  if (object->kind == TF_MAP)
    return tf_get_member(run, object, key->text)
               ? value
               : mark_invalid_index(run, tf_new_error(run, "the map has no such key"));
  return object->instance ? tf_new_unknown(run, object->description, object->hint) : value;
}

const TfValue *tf_index_collection(TfRun *run, const TfValue *collection, const TfValue *key) {
  if (collection->kind == TF_MAP || !tf_is_known(collection)) {
    key = tf_convert_scalar(run, key, TF_STRING);
    return key->first_error_or_unknown ? key : get_member_by_key(run, collection, key);
  }
  if (collection->kind != TF_LIST)
    return tf_new_error(run, "%s cannot be indexed", tf_get_kind_name(collection->kind));
  key = tf_convert_to_integer(run, key);
  if (key->first_error_or_unknown) return key;
  if (key->number < 0 || key->number >= (double)collection->count)
    return mark_invalid_index(run, tf_new_error(run, "the list index is out of range"));
  return collection->entries[(size_t)key->number].value;
}

/* Returns whether `expression` is `root_name.NAME`. */
static bool is_attribute_of(const HclExpression *expression, const char *root_name) {
  return expression->kind == HCL_ATTRIBUTE_ACCESS &&
         expression->first_operand->kind == HCL_IDENTIFIER &&
         string_equal(expression->first_operand->text, root_name);
}

static const TfValue *evaluate_attribute(TfRun *run, const TfScope *scope,
                                         const HclExpression *attribute) {
  const HclExpression *object = attribute->first_operand;
  /* resource.TYPE.NAME is another spelling of TYPE.NAME. */
  const HclExpression *root = is_attribute_of(object, "resource") ? object->first_operand : object;
  if (root->kind == HCL_IDENTIFIER && scope && scope->module &&
      !find_binding(run, scope, root->text)) {
    if (run->recorder)
      tf_record_dependency(run->recorder,
                           (TfDependency){attribute, nullptr, object->text, attribute->text});
    return tf_resolve_reference(run, scope->module, object->text, attribute->text);
  }
  const TfValue *value = tf_evaluate(run, scope, object);
  /* A data source's address has a type and a name, and the finding must include both. */
  if (is_attribute_of(object, "data") && value->kind == TF_UNKNOWN)
    return tf_new_unsupported(
        run, string_format(run->current_heap->arena, "data.%s.%s", object->text, attribute->text));
  return get_attribute_value(run, value, attribute->text);
}

static const TfValue *evaluate_splat(TfRun *run, const TfScope *scope, const HclExpression *splat) {
  const TfValue *collection = tf_evaluate(run, scope, splat->first_operand);
  if (!tf_is_known(collection) && !collection->instance) return collection;
  TfEntries results = {};
  size_t count = tf_is_sequence(collection) ? collection->count : collection->kind != TF_NULL;
  for (size_t i = 0; i < count; i++) {
    TfScope element_scope =
        tf_bind_name(scope, SPLAT_ELEMENT_NAME,
                     tf_is_sequence(collection) ? collection->entries[i].value : collection);
    tf_push_entry(run, &results, nullptr,
                  tf_evaluate(run, &element_scope, splat->first_operand->next));
  }
  return tf_new_list(run, &results);
}

/* Evaluates one iteration into `results`. Returns nullptr, or an unknown or error that becomes the
 * result of the loop. */
static const TfValue *evaluate_iteration(TfRun *run, const TfScope *scope, const HclLoop *loop,
                                         TfEntries *results) {
  if (loop->condition) {
    const TfValue *condition = evaluate_as_scalar(run, scope, loop->condition, TF_BOOL);
    if (condition->first_error_or_unknown || !condition->boolean)
      return condition->first_error_or_unknown;
  }
  const TfValue *key = loop->key ? evaluate_as_scalar(run, scope, loop->key, TF_STRING) : nullptr;
  if (key && key->first_error_or_unknown) return key;
  TfEntry *entry =
      tf_push_entry(run, results, key ? key->text : nullptr, tf_evaluate(run, scope, loop->value));
  if (key) entry->key_location = key->location;
  return nullptr;
}

static const TfValue *group_by_key(TfRun *run, TfEntries *results) {
  TfEntries groups = {}, values = {};
  tf_sort_entries(run, results);
  for (size_t i = 0; i < results->count; i++) {
    const TfEntry *entry = &results->items[i];
    tf_push_entry(run, &values, nullptr, entry->value);
    if (i + 1 < results->count && string_equal(entry->key, entry[1].key)) continue;
    tf_push_entry(run, &groups, entry->key, tf_new_list(run, &values));
    values = (TfEntries){};
  }
  return tf_new_map(run, &groups);
}

static const TfValue *iterate_collection(TfRun *run, const TfScope *scope, const HclLoop *loop,
                                         const TfValue *collection) {
  TfEntries results = {};
  const TfCandidates candidates = is_memoizable(scope)
                                      ? tf_find_loop_candidates(run, scope, loop, collection)
                                      : tf_get_all_candidates(collection);
  for (size_t i = 0; i < candidates.count; i++) {
    const TfEntry *entry = tf_get_candidate(candidates, i);
    const TfValue *key = loop->key_name ? tf_get_entry_key(run, collection, entry) : nullptr;
    TfScope key_scope = tf_bind_name(scope, loop->key_name, key);
    TfScope iteration_scope = tf_bind_name(&key_scope, loop->value_name, entry->value);
    const TfValue *unknown = evaluate_iteration(run, &iteration_scope, loop, &results);
    if (unknown) return unknown;
  }
  if (!loop->key) return tf_new_list(run, &results);
  if (loop->groups_by_key) return group_by_key(run, &results);
  size_t result_count = results.count;
  const TfValue *map = tf_new_map(run, &results);
  return map->count == result_count ? map : tf_new_error(run, "the loop produces a duplicate key");
}

/* Returns `value` with the marks that its operands propagated. */
static const TfValue *apply_operand_marks(TfRun *run, const TfValue *value) {
  return run->operand_marks ? tf_add_marks(run, value, run->operand_marks) : value;
}

static const TfValue *compute_loop(TfRun *run, const TfComputation *computation) {
  const TfValue *collection = propagate_operand_marks(run, computation->inputs->value, false);
  return apply_operand_marks(
      run, iterate_collection(run, computation->scope, computation->expression->loop, collection));
}

/* The collection is an input, since instances may select the same one in different ways. */
static const TfValue *evaluate_loop(TfRun *run, const TfScope *scope,
                                    const HclExpression *expression) {
  const TfValue *collection = tf_evaluate(run, scope, expression->first_operand);
  if (!tf_is_known(collection)) return collection;
  if (!tf_is_collection(collection))
    return tf_new_error(run, "cannot iterate over %s", tf_get_kind_name(collection->kind));
  const TfComputation computation = {compute_loop, expression, scope,
                                     &(TfEntry){.value = collection}, 1};
  return is_memoizable(scope) ? tf_memoize(run, &computation) : compute_loop(run, &computation);
}

/* Merges the branches of an unknown condition: two maps with the same keys yield their equal
 * members, and `unknown` for the rest. Modules often choose between two pools that differ in one
 * value. */
static const TfValue *merge_branches(TfRun *run, const TfValue *a, const TfValue *b,
                                     const TfValue *unknown) {
  if (a->kind != TF_MAP || b->kind != TF_MAP || a->count != b->count) return unknown;
  TfEntries members = {};
  TF_FOREACH (entry, a) {
    const TfValue *a_member = entry->value, *b_member = tf_get_member(run, b, entry->key);
    if (!b_member) return unknown;
    bool are_equal = !a_member->first_error_or_unknown && !b_member->first_error_or_unknown &&
                     tf_compare_values(run, a_member, b_member) == 0;
    tf_push_entry(run, &members, entry->key, are_equal ? a_member : unknown)->key_location =
        entry->key_location;
  }
  return tf_add_marks(run, tf_new_map(run, &members), a->marks);
}

static const TfValue *evaluate_conditional(TfRun *run, const TfScope *scope,
                                           const HclExpression *conditional) {
  const HclExpression *if_true = conditional->first_operand->next, *if_false = if_true->next;
  const TfValue *condition = evaluate_as_scalar(run, scope, conditional->first_operand, TF_BOOL);
  if (condition->kind == TF_ERROR) return condition;
  bool takes_true_branch = condition->first_error_or_unknown || condition->boolean;
  const TfValue *selected = tf_evaluate(run, scope, takes_true_branch ? if_true : if_false);
  if (!condition->first_error_or_unknown && !tf_may_need_unification(selected)) return selected;
  const TfValue *unselected = tf_evaluate(run, scope, takes_true_branch ? if_false : if_true);
  if (condition->first_error_or_unknown &&
      (selected->first_error_or_unknown || tf_compare_values(run, selected, unselected)))
    return merge_branches(run, selected, unselected, condition);
  return tf_unify_type(run, selected, unselected);
}

/* Evaluates && or ||. Either operand can determine the result, even if the other is unknown. */
static const TfValue *evaluate_and_or(TfRun *run, const TfScope *scope,
                                      const HclExpression *operation) {
  bool short_circuit_value = operation->kind == HCL_OR;
  const TfValue *unknown = nullptr;
  for (const HclExpression *operand = operation->first_operand; operand; operand = operand->next) {
    const TfValue *value = evaluate_as_scalar(run, scope, operand, TF_BOOL);
    if (!value->first_error_or_unknown && value->boolean == short_circuit_value)
      return tf_new_bool(run, short_circuit_value);
    if (!unknown) unknown = value->first_error_or_unknown;
  }
  return unknown ? unknown : tf_new_bool(run, !short_circuit_value);
}

static const TfValue *evaluate_equality(TfRun *run, const TfScope *scope,
                                        const HclExpression *equality) {
  const TfValue *a =
      propagate_operand_marks(run, tf_evaluate(run, scope, equality->first_operand), true);
  const TfValue *b =
      propagate_operand_marks(run, tf_evaluate(run, scope, equality->first_operand->next), true);
  bool has_kind_mismatch = tf_is_known(a) && tf_is_known(b) && a->kind != b->kind;
  if (!has_kind_mismatch && (a->first_error_or_unknown || b->first_error_or_unknown))
    return a->first_error_or_unknown ? a->first_error_or_unknown : b->first_error_or_unknown;
  bool is_equal = tf_compare_values(run, a, b) == 0;
  /* Terraform compares types too, so an empty list(string) is not []; accel does not track them. */
  if (is_equal && a->has_element_type != b->has_element_type)
    return tf_new_unsupported(run, "a comparison of collections");
  return tf_new_bool(run, is_equal == (equality->kind == HCL_EQUAL));
}

static const TfValue *evaluate_numeric_operation(TfRun *run, const TfScope *scope,
                                                 const HclExpression *operation) {
  const TfValue *left = evaluate_as_scalar(run, scope, operation->first_operand, TF_NUMBER);
  if (left->first_error_or_unknown) return left;
  if (operation->kind == HCL_NEGATE) return tf_new_number(run, 0 - left->number);
  const TfValue *right = evaluate_as_scalar(run, scope, operation->first_operand->next, TF_NUMBER);
  if (right->first_error_or_unknown) return right;
  double a = left->number, b = right->number;
  switch (operation->kind) {
  case HCL_LESS: return tf_new_bool(run, a < b);
  case HCL_LESS_EQUAL: return tf_new_bool(run, a <= b);
  case HCL_GREATER: return tf_new_bool(run, a > b);
  case HCL_GREATER_EQUAL: return tf_new_bool(run, a >= b);
  case HCL_ADD: return tf_new_rounded_number(run, a + b);
  case HCL_SUBTRACT: return tf_new_rounded_number(run, a - b);
  case HCL_MULTIPLY: return tf_new_rounded_number(run, a * b);
  default:
    if (b == 0) return tf_new_unsupported(run, "a division by zero");
    return tf_new_rounded_number(run, operation->kind == HCL_DIVIDE ? a / b : fmod(a, b));
  }
}

static bool is_traversal(const HclExpression *expression) {
  return expression->kind == HCL_IDENTIFIER || expression->kind == HCL_ATTRIBUTE_ACCESS ||
         expression->kind == HCL_INDEX;
}

/* Returns the first argument that is not an error. A value that contains an unknown may still fail,
 * unless the argument is a plain traversal. */
static const TfValue *evaluate_try(TfRun *run, const TfScope *scope, const HclExpression *call) {
  const TfValue *value = nullptr;
  for (const HclExpression *argument = call->first_operand; argument; argument = argument->next) {
    value = tf_evaluate(run, scope, argument);
    if (value->first_error_or_unknown && !is_traversal(argument))
      value = value->first_error_or_unknown;
    if (value->kind != TF_ERROR) break;
  }
  return value ? value : tf_new_error(run, "%s requires an argument", call->text);
}

static const TfValue *compute_call(TfRun *run, const TfComputation *computation) {
  TfEntries arguments = {computation->inputs, computation->input_count, computation->input_count};
  return tf_call_function(run, computation->expression->text, &arguments);
}

static const TfValue *evaluate_call(TfRun *run, const TfScope *scope, const HclExpression *call) {
  if (string_equal(call->text, "try")) return evaluate_try(run, scope, call);
  if (string_equal(call->text, "can")) {
    const TfValue *value = evaluate_try(run, scope, call);
    return value->kind == TF_UNKNOWN ? value : tf_new_bool(run, value->kind != TF_ERROR);
  }
  TfEntries arguments = {};
  const TfValue *unknown = evaluate_operands(run, scope, call->first_operand, &arguments);
  if (unknown) return unknown;
  if (is_memoizable(scope))
    return tf_memoize(
        run, &(TfComputation){compute_call, call, nullptr, arguments.items, arguments.count});
  TfModule *module = scope ? scope->module : nullptr;
  return module && module->call_function
             ? module->call_function(run, module, call->text, &arguments)
             : tf_call_function(run, call->text, &arguments);
}

static const TfValue *evaluate_by_kind(TfRun *run, const TfScope *scope,
                                       const HclExpression *expression) {
  const TfValue *value;
  switch (expression->kind) {
  case HCL_NULL: return tf_new_null(run);
  case HCL_TRUE:
  case HCL_FALSE: return tf_new_bool(run, expression->kind == HCL_TRUE);
  case HCL_NUMBER: return tf_new_number(run, expression->number);
  case HCL_STRING: return tf_new_string(run, expression->text);
  case HCL_TEMPLATE: return evaluate_template(run, scope, expression);
  case HCL_TUPLE:
  case HCL_OBJECT: return evaluate_constructor(run, scope, expression);
  case HCL_SPLAT_ELEMENT: return evaluate_name(run, scope, expression, SPLAT_ELEMENT_NAME);
  case HCL_IDENTIFIER: return evaluate_name(run, scope, expression, expression->text);
  case HCL_ATTRIBUTE_ACCESS: return evaluate_attribute(run, scope, expression);
  case HCL_INDEX:
    value = tf_evaluate(run, scope, expression->first_operand);
    return tf_index_collection(
        run, value,
        propagate_operand_marks(run, tf_evaluate(run, scope, expression->first_operand->next),
                                false));
  case HCL_SPLAT: return evaluate_splat(run, scope, expression);
  case HCL_CALL: return evaluate_call(run, scope, expression);
  case HCL_SPREAD: return tf_evaluate(run, scope, expression->first_operand);
  case HCL_CONDITIONAL: return evaluate_conditional(run, scope, expression);
  case HCL_FOR: return evaluate_loop(run, scope, expression);
  case HCL_NOT:
    value = evaluate_as_scalar(run, scope, expression->first_operand, TF_BOOL);
    return value->first_error_or_unknown ? value : tf_new_bool(run, !value->boolean);
  case HCL_OR:
  case HCL_AND: return evaluate_and_or(run, scope, expression);
  case HCL_EQUAL:
  case HCL_NOT_EQUAL: return evaluate_equality(run, scope, expression);
  default: return evaluate_numeric_operation(run, scope, expression);
  }
}

static const TfValue *compute_expression(TfRun *run, const TfComputation *computation) {
  return apply_operand_marks(run,
                             evaluate_by_kind(run, computation->scope, computation->expression));
}

/* Returns whether the expression's own work can grow with the size of the input. A loop memoizes
 * itself. */
static bool may_be_expensive(const HclExpression *expression) {
  switch (expression->kind) {
  case HCL_TEMPLATE:
  case HCL_TUPLE:
  case HCL_OBJECT:
  case HCL_SPLAT:
  case HCL_CALL:
  case HCL_CONDITIONAL:
  case HCL_EQUAL:
  case HCL_NOT_EQUAL: return true;
  default: return false;
  }
}

const TfValue *tf_evaluate(TfRun *run, const TfScope *scope, const HclExpression *expression) {
  SourceLocation outer_location = run->current_location;
  TfRedactionMarks outer_marks = run->operand_marks;
  const bool was_conditional = run->is_conditional;
  run->current_location = expression->location;
  run->operand_marks = 0;
  run->is_conditional = scope && scope->is_conditional;
  tf_consume_steps(run, 1);
  if (++run->evaluation_depth > TF_MAX_EVALUATION_DEPTH)
    tf_raise_limit_error(run, "this value depends on a chain of more than %d others",
                         TF_MAX_EVALUATION_DEPTH);
  const TfComputation computation = {
      .compute = compute_expression, .expression = expression, .scope = scope};
  const TfValue *value = may_be_expensive(expression) && is_memoizable(scope)
                             ? tf_memoize(run, &computation)
                             : compute_expression(run, &computation);
  run->evaluation_depth--;
  run->current_location = outer_location;
  run->operand_marks = outer_marks;
  run->is_conditional = was_conditional;
  return value;
}
