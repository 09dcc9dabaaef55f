#include "eval/terraform/functions/functions.h"

#include "eval/terraform/convert.h"
#include "eval/terraform/module_source.h"

static const TfFunction *find_function(TfRun *run, const char *name) {
  static const TfFunction *const function_tables[] = {
      tf_collection_functions, tf_string_functions,   tf_format_functions,
      tf_number_functions,     tf_encoding_functions, tf_regex_functions,
  };
  TfWalker *walker = run->walker;
  if (!walker->builtin_functions.count)
    for (size_t i = 0; i < COUNT_OF(function_tables); i++)
      for (const TfFunction *function = function_tables[i]; function->name; function++)
        hash_map_put(walker->arena, &walker->builtin_functions, function->name, function);
  tf_consume_steps_for_bytes(run, strlen(name));
  const char *unqualified_name = string_strip_prefix(name, "core::");
  return hash_map_get(&walker->builtin_functions, unqualified_name ? unqualified_name : name);
}

static const TfValue *convert_to_string_list(TfRun *run, const TfValue *list) {
  TfEntries strings = {};
  TF_FOREACH (entry, list)
    tf_push_entry(run, &strings, nullptr, tf_convert_scalar(run, entry->value, TF_STRING));
  return tf_new_list(run, &strings);
}

/* Converts `value` to a string, or to an unknown if it is not ASCII. Terraform uses Unicode tables
 * for string length and case, which accel does not include. */
static const TfValue *convert_to_ascii_string(TfRun *run, const TfValue *value) {
  value = tf_convert_scalar(run, value, TF_STRING);
  if (value->first_error_or_unknown ||
      utf8_count_chars(value->text, value->length) == value->length)
    return value;
  return tf_new_unsupported(run, "a function of a non-ASCII string");
}

static const TfValue *convert_argument(TfRun *run, char type_code, const TfValue *value) {
  if (!tf_is_known(value)) return value;
  if (value->kind == TF_STRING && type_code != 't') tf_consume_steps_for_bytes(run, value->length);
  if (tf_is_sequence(value) && type_code == 'L') tf_consume_steps(run, value->count);
  switch (type_code) {
  case 's':
  case 't': return tf_convert_scalar(run, value, TF_STRING);
  case 'a': return convert_to_ascii_string(run, value);
  case 'n': return tf_convert_scalar(run, value, TF_NUMBER);
  case 'i': return tf_convert_to_integer(run, value);
  case 'm': return value->kind == TF_MAP ? value : tf_new_error(run, "expected a map");
  case 'c':
  case 'l':
  case 'L':
  case 'S':
    if (!tf_is_sequence(value)) return tf_new_error(run, "expected a list");
    return type_code == 'S' ? convert_to_string_list(run, value) : value;
  default: return value;
  }
}

/* The marks that a function's result inherits from its arguments. */
typedef struct {
  TfRedactionMarks for_any_result;
  TfRedactionMarks for_new_collection; /* Not applied if the result is an existing item that the
                                 function selects. */
} ResultMarks;

static void add_argument_marks(ResultMarks *marks, char type_code, const TfValue *argument) {
  if (type_code == 'u' || type_code == 't') return;
  bool is_deep = char_is_upper(type_code) || type_code == 'c';
  TfRedactionMarks propagated_marks = tf_get_propagated_marks(argument, is_deep);
  marks->for_any_result |= is_deep ? propagated_marks : propagated_marks & ~TF_MARK_DATA_FILE_MAP;
  marks->for_new_collection |= propagated_marks;
}

static const TfValue *mark_result(TfRun *run, const TfValue *result, ResultMarks marks) {
  bool is_new_collection = tf_is_collection(result) &&
                           result->location.source == run->current_location.source &&
                           result->location.offset == run->current_location.offset;
  return tf_add_marks(run, result,
                      is_new_collection ? marks.for_new_collection : marks.for_any_result);
}

const TfValue *tf_call_function(TfRun *run, const char *name, TfEntries *arguments) {
  const TfFunction *function = find_function(run, name);
  if (!function)
    return tf_new_unsupported(run,
                              string_format(run->current_heap->arena, "the result of %s()", name));
  return tf_invoke_function(run, function, arguments, nullptr);
}

const TfValue *tf_invoke_function(TfRun *run, const TfFunction *function, TfEntries *arguments,
                                  const void *context) {
  const char *name = function->name, *type_code = function->signature;
  const TfValue *unknown = nullptr;
  ResultMarks marks = {};
  if (arguments->count < strcspn(type_code, "|*"))
    return tf_new_error(run, "%s has too few arguments", name);
  for (size_t i = 0; i < arguments->count; i++) {
    type_code += *type_code == '|';
    if (!*type_code) return tf_new_error(run, "%s has too many arguments", name);
    add_argument_marks(&marks, *type_code, arguments->items[i].value);
    const TfValue *value = convert_argument(run, *type_code, arguments->items[i].value);
    arguments->items[i].value = value;
    if (value->kind == TF_ERROR) return value;
    bool must_be_known = char_is_upper(*type_code) || (!tf_is_known(value) && *type_code != 'u');
    if (must_be_known && !unknown) unknown = value->first_error_or_unknown;
    type_code += type_code[1] != '*';
  }
  if (unknown) return unknown;
  TfCall call = {run, arguments->items, arguments->count, function->variant, context};
  return mark_result(run, function->implementation(&call), marks);
}
