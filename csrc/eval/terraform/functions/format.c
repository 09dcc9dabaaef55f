/* The functions format and formatlist. */
#include <inttypes.h>
#include <math.h>

#include "base/number.h"
#include "eval/terraform/convert.h"
#include "eval/terraform/functions/functions.h"

typedef struct {
  bool is_left_aligned, has_zero_flag, has_plus_flag, has_space_flag, has_json_flag;
  int64_t width;
  int64_t precision;      /* -1 if absent. */
  int64_t argument_index; /* 1-based. */
  char conversion;
} FormatSpecifier;

/* Parses the specifier after a "%". Returns false if it is invalid. */
static bool parse_specifier(const char **cursor, FormatSpecifier *specifier) {
  const char *position = *cursor;
  for (; *position && strchr("-0+ #", *position); position++) {
    specifier->is_left_aligned |= *position == '-';
    specifier->has_zero_flag |= *position == '0';
    specifier->has_plus_flag |= *position == '+';
    specifier->has_space_flag |= *position == ' ';
    specifier->has_json_flag |= *position == '#';
  }
  integer_read_digits(&position, &specifier->width);
  if (*position == '.') {
    position++;
    if (!integer_read_digits(&position, &specifier->precision)) specifier->precision = 0;
  }
  if (*position == '[') {
    position++;
    if (!integer_read_digits(&position, &specifier->argument_index) || *position++ != ']')
      return false;
  }
  specifier->conversion = *position;
  *cursor = position + 1;
  return char_is_letter(*position);
}

static const char *format_fixed_point(TfRun *run, double magnitude, int64_t precision) {
  enum { DEFAULT_PRECISION = 6, MAX_FIXED_POINT_LENGTH = 400 };
  int digit_count = precision < 0 ? DEFAULT_PRECISION : (int)precision;
  Arena *arena = tf_reserve_memory(run, MAX_FIXED_POINT_LENGTH);
  const char *text = string_format(arena, "%.*f", digit_count, magnitude);
  if (!digit_count) return text;
  /* Replaces the locale's decimal separator with ".". */
  return string_format(arena, "%.*s.%s", (int)strspn(text, "0123456789"), text,
                       text + strlen(text) - digit_count);
}

static const TfValue *format_number(TfRun *run, const FormatSpecifier *specifier,
                                    const TfValue *value) {
  enum { MAX_EXACT_DIGITS = 15 };
  value = specifier->conversion == 'f' ? tf_convert_scalar(run, value, TF_NUMBER)
                                       : tf_convert_to_integer(run, value);
  if (value->first_error_or_unknown) return value;
  if (specifier->precision > MAX_EXACT_DIGITS)
    return tf_new_unsupported(run, "a number formatted with a precision above 15");
  Arena *arena = run->current_heap->arena;
  double magnitude = fabs(value->number);
  const char *digits = specifier->conversion == 'f'
                           ? format_fixed_point(run, magnitude, specifier->precision)
                           : string_format(arena,
                                           specifier->conversion == 'd'   ? "%.*" PRIu64
                                           : specifier->conversion == 'o' ? "%.*" PRIo64
                                           : specifier->conversion == 'x' ? "%.*" PRIx64
                                                                          : "%.*" PRIX64,
                                           (int)specifier->precision, (uint64_t)magnitude);
  const char *sign = value->number < 0           ? "-"
                     : specifier->has_plus_flag  ? "+"
                     : specifier->has_space_flag ? " "
                                                 : "";
  int64_t zero_count = specifier->has_zero_flag && !specifier->is_left_aligned
                           ? specifier->width - (int64_t)(strlen(sign) + strlen(digits))
                           : 0;
  Buffer text = tf_buffer_make(run);
  buffer_append_string(&text, sign);
  for (; zero_count > 0; zero_count--) tf_buffer_append(run, &text, "0", 1);
  tf_buffer_append(run, &text, digits, strlen(digits));
  return tf_buffer_to_value(run, &text);
}

static const TfValue *format_value(TfRun *run, const FormatSpecifier *specifier,
                                   const TfValue *value) {
  if (specifier->conversion == 'v')
    return specifier->has_json_flag || value->kind == TF_NULL || tf_is_collection(value)
               ? tf_encode_json(run, value)
               : tf_convert_scalar(run, value, TF_STRING);
  if (specifier->conversion == 't')
    return tf_convert_scalar(run, tf_convert_scalar(run, value, TF_BOOL), TF_STRING);
  if (strchr("doxXf", specifier->conversion) && !specifier->has_json_flag)
    return format_number(run, specifier, value);
  if (!strchr("sq", specifier->conversion))
    return tf_new_unsupported(run, "the result of this format");
  value = tf_convert_scalar(run, value, TF_STRING);
  if (!value->first_error_or_unknown && specifier->precision > 0 &&
      (size_t)specifier->precision < value->length) {
    if (utf8_count_chars(value->text, value->length) != value->length)
      return tf_new_unsupported(run, "a truncated non-ASCII string");
    value = tf_new_substring(run, value->text, (size_t)specifier->precision);
  }
  return specifier->conversion == 'q' && !value->first_error_or_unknown ? tf_encode_json(run, value)
                                                                        : value;
}

static void append_padded(TfRun *run, Buffer *text, const FormatSpecifier *specifier,
                          const TfValue *string) {
  int64_t padding_width =
      specifier->width - (int64_t)utf8_count_chars(string->text, string->length);
  if (specifier->is_left_aligned) tf_buffer_append(run, text, string->text, string->length);
  for (; padding_width > 0; padding_width--)
    tf_buffer_append(run, text, specifier->has_zero_flag && !specifier->is_left_aligned ? "0" : " ",
                     1);
  if (!specifier->is_left_aligned) tf_buffer_append(run, text, string->text, string->length);
}

static const TfValue *call_format(const TfCall *call) {
  TfRun *run = call->run;
  Buffer text = tf_buffer_make(run);
  int64_t next_argument_index = 1, max_argument_index = 0;
  for (const char *cursor = tf_get_argument(call, 0)->text; *cursor;) {
    size_t literal_length = strcspn(cursor, "%");
    bool is_escaped = string_strip_prefix(cursor + literal_length, "%%");
    tf_buffer_append(run, &text, cursor, literal_length + is_escaped);
    cursor += literal_length + is_escaped;
    if (!*cursor) break;
    cursor++;
    if (is_escaped) continue;
    FormatSpecifier specifier = {.precision = -1, .argument_index = next_argument_index};
    if (!parse_specifier(&cursor, &specifier)) return tf_new_error(run, "the format is malformed");
    if (specifier.argument_index < 1 || (size_t)specifier.argument_index >= call->argument_count)
      return tf_new_error(run, "the format has too few arguments");
    const TfValue *string =
        format_value(run, &specifier, tf_get_argument(call, (size_t)specifier.argument_index));
    if (string->first_error_or_unknown) return string;
    append_padded(run, &text, &specifier, string);
    next_argument_index = specifier.argument_index + 1;
    if (specifier.argument_index > max_argument_index)
      max_argument_index = specifier.argument_index;
  }
  if ((size_t)max_argument_index + 1 < call->argument_count)
    return tf_new_error(run, "the format has too many arguments");
  return tf_buffer_to_value(run, &text);
}

static const TfValue *call_formatlist(const TfCall *call) {
  TfRun *run = call->run;
  const TfValue *last_list = nullptr;
  for (size_t i = 1; i < call->argument_count; i++) {
    const TfValue *list = tf_get_argument(call, i);
    if (!tf_is_sequence(list)) continue;
    if (last_list && last_list->count != list->count)
      return tf_new_error(run, "the lists differ in length");
    last_list = list;
  }
  TfEntries results = {};
  for (size_t row = 0; row < (last_list ? last_list->count : 1); row++) {
    TfEntries arguments = {};
    for (size_t i = 0; i < call->argument_count; i++) {
      const TfValue *value = tf_get_argument(call, i);
      tf_push_entry(run, &arguments, nullptr,
                    tf_is_sequence(value) ? value->entries[row].value : value);
    }
    tf_push_entry(run, &results, nullptr, tf_call_function(run, "format", &arguments));
  }
  return tf_new_list(run, &results);
}

const TfFunction tf_format_functions[] = {
    {"format", "s|X*", call_format, 0},
    {"formatlist", "s|x*", call_formatlist, 0},
    {},
};
