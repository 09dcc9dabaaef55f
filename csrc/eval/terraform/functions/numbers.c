/* Numeric functions. */
#include <math.h>

#include "eval/terraform/convert.h"
#include "eval/terraform/functions/functions.h"

enum {
  VARIANT_ABS,
  VARIANT_CEIL,
  VARIANT_FLOOR,
  VARIANT_SIGNUM,
  VARIANT_POW,
  VARIANT_LOG,
  VARIANT_MIN,
  VARIANT_MAX
};

static const TfValue *call_math_function(const TfCall *call) {
  double x = tf_get_argument(call, 0)->number,
         y = tf_get_argument(call, call->argument_count - 1)->number;
  switch (call->variant) {
  case VARIANT_ABS: return tf_new_number(call->run, fabs(x));
  case VARIANT_CEIL: return tf_new_number(call->run, ceil(x));
  case VARIANT_FLOOR: return tf_new_number(call->run, floor(x));
  case VARIANT_SIGNUM: return tf_new_number(call->run, (x > 0) - (x < 0));
  case VARIANT_POW: return tf_new_number(call->run, pow(x, y));
  default: return tf_new_number(call->run, log(x) / log(y));
  }
}

static const TfValue *call_min_or_max(const TfCall *call) {
  const TfValue *extremum = tf_get_argument(call, 0);
  for (size_t i = 1; i < call->argument_count; i++) {
    const TfValue *candidate = tf_get_argument(call, i);
    if (call->variant == VARIANT_MIN ? candidate->number < extremum->number
                                     : candidate->number > extremum->number)
      extremum = candidate;
  }
  /* The result also depends on the other arguments, so a fix must not edit this one. */
  tf_use_operand_location(call->run, extremum);
  return tf_new_number(call->run, extremum->number);
}

static const TfValue *call_sum(const TfCall *call) {
  const TfValue *total = tf_new_number(call->run, 0);
  if (!tf_get_argument(call, 0)->count) return tf_new_error(call->run, "an empty list has no sum");
  TF_FOREACH (entry, tf_get_argument(call, 0)) {
    const TfValue *term = tf_convert_scalar(call->run, entry->value, TF_NUMBER);
    if (term->first_error_or_unknown) return term;
    total = tf_new_rounded_number(call->run, total->number + term->number);
    if (total->first_error_or_unknown) break;
  }
  return total;
}

static const TfValue *call_range(const TfCall *call) {
  enum { MAX_RANGE_LENGTH = 1024 };
  double start = call->argument_count > 1 ? tf_get_argument(call, 0)->number : 0;
  double end = tf_get_argument(call, call->argument_count > 1)->number;
  double step = call->argument_count > 2 ? tf_get_argument(call, 2)->number : end < start ? -1 : 1;
  if (step < 0 ? end > start : end < start)
    return tf_new_error(call->run, "the step has the wrong sign");
  TfEntries items = {};
  for (double number = start; step < 0 ? number > end : number < end;) {
    if (items.count == MAX_RANGE_LENGTH)
      return tf_new_error(call->run, "a range has at most %d numbers", MAX_RANGE_LENGTH);
    tf_push_entry(call->run, &items, nullptr, tf_new_number(call->run, number));
    number = start + step * (double)items.count;
  }
  return tf_new_list(call->run, &items);
}

static const TfValue *call_parseint(const TfCall *call) {
  static const char digits[] = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
  enum { MAX_CASE_INSENSITIVE_BASE = 36 };
  const char *text = tf_get_argument(call, 0)->text,
             *cursor = text + (*text == '-' || *text == '+');
  double base = tf_get_argument(call, 1)->number, value = 0;
  bool is_valid = *cursor && base >= 2 && base < sizeof digits;
  for (; is_valid && *cursor; cursor++) {
    const char *digit = memchr(
        digits, base <= MAX_CASE_INSENSITIVE_BASE ? char_to_lower(*cursor) : *cursor, (size_t)base);
    is_valid = digit;
    if (digit) value = value * base + (double)(digit - digits);
  }
  if (!is_valid) return tf_new_error(call->run, "the string is not an integer in that base");
  return tf_new_number(call->run, *text == '-' ? -value : value);
}

const TfFunction tf_number_functions[] = {
    {"abs", "n", call_math_function, VARIANT_ABS},
    {"ceil", "n", call_math_function, VARIANT_CEIL},
    {"floor", "n", call_math_function, VARIANT_FLOOR},
    {"log", "nn", call_math_function, VARIANT_LOG},
    {"max", "n*", call_min_or_max, VARIANT_MAX},
    {"min", "n*", call_min_or_max, VARIANT_MIN},
    {"parseint", "si", call_parseint, 0},
    {"pow", "nn", call_math_function, VARIANT_POW},
    {"range", "n|nn", call_range, 0},
    {"signum", "i", call_math_function, VARIANT_SIGNUM},
    {"sum", "L", call_sum, 0},
    {},
};
