#include "eval/terraform/term.h"

#include <math.h>

#include "base/limits.h"
#include "base/number.h"
#include "eval/terraform/cache/memo.h"
#include "eval/terraform/convert.h"

/* The name of a term that cannot be written. It is not a valid identifier. */
#define UNWRITABLE_NAME "?"

enum { MIN_INDEXED_OPERANDS = 32 };

bool tf_loop_names_contain(const TfLoopName *loop_names, const char *name) {
  while (loop_names && !string_equal(loop_names->name, name)) loop_names = loop_names->outer;
  return loop_names;
}

HclExpression *tf_term_new(TfRun *run, HclKind kind, const char *text,
                           HclExpression *first_operand) {
  HclExpression *term = hcl_expression_new(tf_reserve_memory(run, sizeof *term), kind,
                                           (SourceLocation){}, first_operand);
  term->text = text;
  return term;
}

HclExpression *tf_term_shallow_copy(TfRun *run, const HclExpression *term) {
  HclExpression *copy = TF_NEW(run, HclExpression);
  *copy = *term;
  copy->next = nullptr;
  return copy;
}

HclExpression *tf_term_new_unwritable(TfRun *run, const char *error) {
  return tf_term_new(run, HCL_IDENTIFIER, UNWRITABLE_NAME,
                     tf_term_new(run, HCL_STRING, error, nullptr));
}

bool tf_term_is_unwritable(const HclExpression *term) {
  return term->kind == HCL_IDENTIFIER && term->first_operand;
}

static HclExpression *make_number(TfRun *run, double number) {
  HclExpression *term = tf_term_new(run, HCL_NUMBER, nullptr, nullptr);
  term->number = number;
  return term;
}

static HclExpression *make_binary(TfRun *run, HclKind kind, const char *text,
                                  const HclExpression *left, HclExpression *right) {
  HclExpression *operand = tf_term_shallow_copy(run, left);
  operand->next = right;
  return tf_term_new(run, kind, text, operand);
}

static bool has_literal_keys(TfRun *run, const HclExpression *object) {
  if (object->kind != HCL_OBJECT || object->items_by_key) return object->kind == HCL_OBJECT;
  tf_consume_steps(run, object->operand_count);
  for (const HclExpression *key = object->first_operand; key; key = key->next->next)
    if (key->kind != HCL_STRING) return false;
  return true;
}

void tf_term_build_item_index(TfRun *run, HclExpression *term) {
  const bool is_object = has_literal_keys(run, term);
  if (term->operand_count < MIN_INDEXED_OPERANDS || (!is_object && term->kind != HCL_TUPLE) ||
      term->items_by_key)
    return;
  HashMap *items = TF_NEW(run, HashMap);
  int64_t index = 0;
  for (const HclExpression *item = term->first_operand; item; item = item->next) {
    const char *key = is_object ? item->text : integer_format(run->current_heap->arena, index++);
    if (is_object) item = item->next;
    tf_cache_put(run, items, key, item);
  }
  term->items_by_key = items;
}

static const HclExpression *find_member(TfRun *run, const HclExpression *object, const char *name) {
  if (!has_literal_keys(run, object)) return nullptr;
  if (object->items_by_key) return hash_map_get(object->items_by_key, name);
  const HclExpression *found = nullptr;
  for (const HclExpression *key = object->first_operand; key; key = key->next->next)
    if (string_equal(key->text, name)) found = key->next;
  return found;
}

static const HclExpression *find_element(TfRun *run, const HclExpression *tuple, double number) {
  int64_t index;
  if (tuple->kind != HCL_TUPLE || !float_to_integer(number, &index) || index < 0) return nullptr;
  if (tuple->items_by_key)
    return hash_map_get(tuple->items_by_key, integer_format(run->current_heap->arena, index));
  tf_consume_steps(run, tuple->operand_count);
  const HclExpression *item = tuple->first_operand;
  for (; item && index; index--) item = item->next;
  return item;
}

HclExpression *tf_term_select_item(TfRun *run, const HclExpression *collection,
                                   HclExpression *key) {
  if (tf_term_is_unwritable(collection)) return tf_term_shallow_copy(run, collection);
  const HclExpression *item = key->kind == HCL_STRING   ? find_member(run, collection, key->text)
                              : key->kind == HCL_NUMBER ? find_element(run, collection, key->number)
                                                        : nullptr;
  return item ? tf_term_shallow_copy(run, item)
              : make_binary(run, HCL_INDEX, nullptr, collection, key);
}

HclExpression *tf_term_select_attribute(TfRun *run, const HclExpression *object, const char *name) {
  const HclExpression *item =
      tf_term_is_unwritable(object) ? object : find_member(run, object, name);
  return item ? tf_term_shallow_copy(run, item)
              : tf_term_new(run, HCL_ATTRIBUTE_ACCESS, name, tf_term_shallow_copy(run, object));
}

bool tf_value_is_printable(const TfValue *value) {
  return !value->first_error_or_unknown &&
         !(value->nested_marks & (TF_MARK_SENSITIVE | TF_MARK_FILE_TEXT));
}

static HclExpression *convert_collection(TfRun *run, const TfValue *value,
                                         const HclExpression *origin) {
  HclExpression *first = nullptr, **link = &first;
  TF_FOREACH (entry, value) {
    HclExpression *key = entry->key ? tf_term_new(run, HCL_STRING, entry->key, nullptr)
                                    : make_number(run, (double)(entry - value->entries));
    const HclExpression *item_origin =
        origin && !tf_value_is_printable(entry->value)
            ? tf_term_select_item(run, origin, tf_term_shallow_copy(run, key))
            : nullptr;
    if (entry->key) {
      *link = key;
      link = &key->next;
    }
    *link = tf_term_from_value(run, entry->value, item_origin);
    link = &(*link)->next;
  }
  HclExpression *collection =
      tf_term_new(run, value->kind == TF_MAP ? HCL_OBJECT : HCL_TUPLE, nullptr, first);
  return value->kind == TF_SET ? tf_term_new(run, HCL_CALL, "toset", collection) : collection;
}

static const void *build_shared_term(TfRun *run, const TfValue *collection, const void *) {
  HclExpression *term = convert_collection(run, collection, nullptr);
  tf_term_build_item_index(run, term);
  return term;
}

HclExpression *tf_term_from_value(TfRun *run, const TfValue *value, const HclExpression *origin) {
  tf_consume_steps(run, 1);
  if (!tf_is_known(value) || tf_is_sensitive(value) ||
      (value->kind == TF_SET && !tf_value_is_printable(value)))
    return origin ? tf_term_shallow_copy(run, origin)
                  : tf_term_new_unwritable(run, "the value is unknown or sensitive, and the root "
                                                "module has no expression for it");
  if (value->kind == TF_NUMBER) return make_number(run, value->number);
  if (value->kind == TF_STRING) return tf_term_new(run, HCL_STRING, value->text, nullptr);
  if (!tf_is_collection(value))
    return tf_term_new(run,
                       value->kind == TF_NULL ? HCL_NULL
                       : value->boolean       ? HCL_TRUE
                                              : HCL_FALSE,
                       nullptr, nullptr);
  const HclExpression *shared_term =
      tf_value_is_printable(value) ? tf_get_derived_data(run, value, build_shared_term, nullptr)
                                   : nullptr;
  return shared_term ? tf_term_shallow_copy(run, shared_term)
                     : convert_collection(run, value, origin);
}

HclExpression *tf_term_apply_default(TfRun *run, const HclExpression *term,
                                     const HclExpression *default_term) {
  if (term->kind < HCL_IDENTIFIER)
    return tf_term_shallow_copy(run, term->kind == HCL_NULL ? default_term : term);
  HclExpression *condition =
      make_binary(run, HCL_EQUAL, nullptr, term, tf_term_new(run, HCL_NULL, nullptr, nullptr));
  condition->next = tf_term_shallow_copy(run, default_term);
  condition->next->next = tf_term_shallow_copy(run, term);
  return tf_term_new(run, HCL_CONDITIONAL, nullptr, condition);
}

static bool is_optional_type(const HclExpression *type) {
  return type->kind == HCL_CALL && type->first_operand && string_equal(type->text, "optional");
}

static bool has_optional_attribute(const HclExpression *type) {
  for (const HclExpression *operand = type->first_operand; operand; operand = operand->next)
    if (has_optional_attribute(operand)) return true;
  return is_optional_type(type);
}

static const TfValue *get_member_value(TfRun *run, const TfValue *map, const char *name) {
  if (!map || !tf_is_known(map)) return map;
  return map->kind == TF_MAP ? tf_get_member(run, map, name) : nullptr;
}

static HclExpression *convert_attribute(TfRun *run, const HclExpression *object, const char *name,
                                        const HclExpression *type, const TfValue *value) {
  HclExpression *attribute = tf_term_select_attribute(run, object, name);
  if (!is_optional_type(type)) return tf_term_apply_type(run, attribute, type, value);
  HclExpression *null_term = tf_term_new(run, HCL_NULL, nullptr, nullptr);
  if (!has_literal_keys(run, object))
    attribute = make_binary(run, HCL_CALL, "try", attribute, null_term);
  else if (!find_member(run, object, name))
    attribute = null_term;
  if (type->first_operand->next)
    attribute = tf_term_apply_default(run, attribute, type->first_operand->next);
  return tf_term_apply_type(run, attribute, type->first_operand, value);
}

static HclExpression *convert_object(TfRun *run, const HclExpression *term,
                                     const HclExpression *attribute_types, const TfValue *value) {
  if (!has_literal_keys(run, attribute_types)) return tf_term_shallow_copy(run, term);
  HclExpression *first = nullptr, **link = &first;
  for (const HclExpression *key = attribute_types->first_operand; key; key = key->next->next) {
    *link = tf_term_shallow_copy(run, key);
    (*link)->next =
        convert_attribute(run, term, key->text, key->next, get_member_value(run, value, key->text));
    link = &(*link)->next->next;
  }
  return tf_term_new(run, HCL_OBJECT, nullptr, first);
}

static HclExpression *convert_literal_items(TfRun *run, const HclExpression *term,
                                            const HclExpression *item_type, const TfValue *value) {
  HclExpression *first = nullptr, **link = &first;
  size_t index = 0;
  for (const HclExpression *item = term->first_operand; item; item = item->next, index++) {
    const TfValue *item_value = value && value->kind == TF_LIST && index < value->count
                                    ? value->entries[index].value
                                    : nullptr;
    if (term->kind == HCL_OBJECT) {
      item_value = get_member_value(run, value, item->text);
      *link = tf_term_shallow_copy(run, item);
      link = &(*link)->next;
      item = item->next;
    }
    *link = tf_term_apply_type(run, item, item_type, item_value);
    link = &(*link)->next;
  }
  return tf_term_new(run, term->kind, nullptr, first);
}

static HclExpression *convert_items(TfRun *run, const HclExpression *term,
                                    const HclExpression *item_type, bool is_map,
                                    const TfValue *value) {
  if (is_map ? has_literal_keys(run, term) : term->kind == HCL_TUPLE)
    return convert_literal_items(run, term, item_type, value);
  HclExpression *item = tf_term_new(run, HCL_IDENTIFIER, "item", nullptr);
  HclLoop *loop = TF_NEW(run, HclLoop);
  *loop = (HclLoop){.key_name = is_map ? "key" : nullptr,
                    .value_name = item->text,
                    .key = is_map ? tf_term_new(run, HCL_IDENTIFIER, "key", nullptr) : nullptr,
                    .value = tf_term_apply_type(run, item, item_type,
                                                value && !tf_is_known(value) ? value : nullptr)};
  if (is_map && loop->value->kind == HCL_IDENTIFIER) return tf_term_shallow_copy(run, term);
  HclExpression *comprehension =
      tf_term_new(run, HCL_FOR, nullptr, tf_term_shallow_copy(run, term));
  comprehension->loop = loop;
  return comprehension;
}

/* Returns a pointer to whether converting `value` to `type` preserves it. */
static const void *compare_with_converted(TfRun *run, const TfValue *value, const void *type) {
  static const bool results[] = {false, true};
  return &results[!tf_compare_values(run, value, tf_apply_type(run, value, type))];
}

static bool is_preserved_by_type(TfRun *run, const TfValue *value, const HclExpression *type) {
  const bool *result = tf_get_derived_data(run, value, compare_with_converted, type);
  if (!result) result = compare_with_converted(run, value, type);
  return *result;
}

HclExpression *tf_term_apply_type(TfRun *run, const HclExpression *term, const HclExpression *type,
                                  const TfValue *value) {
  const bool is_unchanged = value && !value->first_error_or_unknown &&
                            !has_optional_attribute(type) && is_preserved_by_type(run, value, type);
  if (is_unchanged || term->kind == HCL_NULL || tf_term_is_unwritable(term))
    return tf_term_shallow_copy(run, term);
  if (type->kind == HCL_IDENTIFIER) {
    /* An unknown value of type string, such as a resource's id, is assumed to be a string. */
    const bool is_string = term->kind == HCL_STRING || term->kind == HCL_TEMPLATE ||
                           (value && value->first_error_or_unknown);
    const char *function_name =
        string_equal(type->text, "number") && term->kind != HCL_NUMBER ? "tonumber"
        : string_equal(type->text, "bool") && term->kind > HCL_FALSE   ? "tobool"
        : string_equal(type->text, "string") && !is_string             ? "tostring"
                                                                       : nullptr;
    return function_name
               ? tf_term_new(run, HCL_CALL, function_name, tf_term_shallow_copy(run, term))
               : tf_term_shallow_copy(run, term);
  }
  if (type->kind != HCL_CALL || !type->first_operand || string_equal(type->text, "tuple"))
    return tf_term_shallow_copy(run, term);
  HclExpression *converted =
      string_equal(type->text, "object")
          ? convert_object(run, term, type->first_operand, value)
          : convert_items(run, term, type->first_operand, string_equal(type->text, "map"), value);
  if (string_equal(type->text, "set")) converted = tf_term_new(run, HCL_CALL, "toset", converted);
  if (!value || value->kind != TF_NULL) return converted;
  /* Null stays null, and has no items to convert. */
  HclExpression *null_guarded_term =
      tf_term_apply_default(run, term, tf_term_new(run, HCL_NULL, nullptr, nullptr));
  if (null_guarded_term->kind == HCL_CONDITIONAL)
    null_guarded_term->first_operand->next->next = converted;
  return null_guarded_term;
}

static const char *find_unwritable_reason(const TfTermSummary *summary, const HclExpression *term,
                                          const TfLoopName *loop_names, int depth) {
  constexpr double max_exact_integer = 9007199254740991.0;
  if (tf_term_is_unwritable(term)) return term->first_operand->text;
  if (summary->term_count > summary->max_term_count || depth > MAX_NESTING_DEPTH)
    return "the expression is too large to write once its variables and locals are replaced";
  if (term->kind == HCL_NUMBER && fabs(term->number) > max_exact_integer)
    return "a number above 2^53 would lose digits; write it as a string";
  if (term->kind == HCL_IDENTIFIER && !tf_loop_names_contain(loop_names, term->text) &&
      tf_loop_names_contain(summary->enclosing_loop_names, term->text))
    return "a loop variable would shadow a name that the root module needs; rename the variable";
  return nullptr;
}

/* Adds `term` to `summary`. A shared operand counts once per use, since it is printed once per use.
 */
static void summarize_term(TfTermSummary *summary, const HclExpression *term,
                           const TfLoopName *loop_names, int depth) {
  if (!term || summary->unwritable_reason) return;
  summary->term_count++;
  summary->unwritable_reason = find_unwritable_reason(summary, term, loop_names, depth);
  summary->has_references |=
      (term->kind == HCL_IDENTIFIER && !tf_loop_names_contain(loop_names, term->text)) ||
      (term->kind == HCL_CALL &&
       (strstr(term->text, "file") || string_equal(term->text, "sensitive")));
  for (const HclExpression *operand = term->first_operand; operand && !summary->unwritable_reason;
       operand = operand->next)
    summarize_term(summary, operand, loop_names, depth + 1);
  if (term->kind != HCL_FOR) return;
  const TfLoopName key_name = {term->loop->key_name, loop_names},
                   body_names = {term->loop->value_name, &key_name};
  summarize_term(summary, term->loop->key, &body_names, depth + 1);
  summarize_term(summary, term->loop->value, &body_names, depth + 1);
  summarize_term(summary, term->loop->condition, &body_names, depth + 1);
}

void tf_term_summarize(TfRun *run, TfTermSummary *summary, const HclExpression *term) {
  summarize_term(summary, term, nullptr, 0);
  tf_consume_steps(run, summary->term_count);
}
