#include "base/number.h"

#include <inttypes.h>
#include <math.h>
#include <stdckdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/strings.h"

constexpr double MAX_SAFE_INTEGER = 9007199254740992.0;

static bool read_magnitude(const char **cursor, uint64_t max_value, uint64_t *out) {
  const char *position = *cursor;
  uint64_t value = 0;
  if (!char_is_digit(*position)) return false;
  for (; char_is_digit(*position); position++) {
    unsigned digit = (unsigned)(*position - '0');
    if (value > (max_value - digit) / 10) return false;
    value = value * 10 + digit;
  }
  *cursor = position;
  *out = value;
  return true;
}

bool integer_read_digits(const char **cursor, int64_t *out) {
  uint64_t magnitude;
  if (!read_magnitude(cursor, INT64_MAX, &magnitude)) return false;
  *out = (int64_t)magnitude;
  return true;
}

bool integer_parse(const char *text, int64_t *out) {
  bool is_negative = *text == '-';
  uint64_t magnitude;
  text += is_negative;
  if (!read_magnitude(&text, (uint64_t)INT64_MAX + is_negative, &magnitude) || *text) return false;
  *out = (int64_t)(is_negative ? 0 - magnitude : magnitude);
  return true;
}

locale_t enter_c_locale(Arena *arena) {
  locale_t c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
  if (!c_locale) RAISE_ERROR(arena, ACCEL_ERROR_MEMORY, "out of memory");
  return uselocale(c_locale);
}

void leave_c_locale(locale_t previous_locale) { freelocale(uselocale(previous_locale)); }

bool float_parse(Arena *arena, const char *text, double *out) {
  if (!*text || text[strspn(text, "0123456789+-.eE")]) return false;
  char *end;
  locale_t previous_locale = enter_c_locale(arena);
  *out = strtod(text, &end);
  leave_c_locale(previous_locale);
  return !*end && isfinite(*out);
}

bool float_to_integer(double value, int64_t *out) {
  if (!(value >= -MAX_SAFE_INTEGER && value <= MAX_SAFE_INTEGER)) return false;
  if ((double)(int64_t)value != value) return false;
  *out = (int64_t)value;
  return true;
}

int64_t integer_add_saturating(int64_t a, int64_t b) {
  int64_t sum;
  return ckd_add(&sum, a, b) ? INT64_MAX : sum;
}

int64_t integer_multiply_saturating(int64_t a, int64_t b) {
  int64_t product;
  return ckd_mul(&product, a, b) ? INT64_MAX : product;
}

const char *integer_format(Arena *arena, int64_t integer) {
  char digits[20], *end = digits + sizeof digits, *start = end;
  uint64_t magnitude = integer < 0 ? 0 - (uint64_t)integer : (uint64_t)integer;
  do *--start = (char)('0' + magnitude % 10);
  while (magnitude /= 10);
  if (integer < 0) *--start = '-';
  return string_copy_slice(arena, start, (size_t)(end - start));
}

/* Formats a positive `value` with at most 6 decimals, such as a price, several times faster than
 * snprintf. Returns nullptr for any other. */
static const char *try_format_short_decimal(Arena *arena, double value) {
  constexpr int64_t scale = 1'000'000;
  if (!(value >= 1e-4 && value < 1e9)) return nullptr;
  int64_t units = (int64_t)(value * scale + 0.5);
  if ((double)units / scale != value) return nullptr;
  int decimal_count = 6;
  for (; decimal_count && units % 10 == 0; decimal_count--) units /= 10;
  char text[24] = {}, *start = text + sizeof text - 1;
  for (int i = 0; units || i <= decimal_count; i++, units /= 10) {
    if (i && i == decimal_count) *--start = '.';
    *--start = (char)('0' + units % 10);
  }
  return string_copy(arena, start);
}

const char *float_format(Arena *arena, double value) {
  const char *short_decimal =
      value == 0 && !signbit(value) ? "0" : try_format_short_decimal(arena, value);
  if (short_decimal) return short_decimal;
  char text[32];
  locale_t previous_locale = enter_c_locale(arena);
  for (int precision = 15; precision <= 17; precision++) {
    (void)snprintf(text, sizeof text, "%.*g", precision, value);
    if (strtod(text, nullptr) == value) break;
  }
  leave_c_locale(previous_locale);
  return string_copy(arena, text);
}

bool size_parse(Arena *arena, const char *text, int64_t *bytes) {
  static const struct {
    const char *name;
    double bytes;
  } units[] = {{"KiB", 0x1p10}, {"MiB", 0x1p20}, {"GiB", 0x1p30}, {"TiB", 0x1p40},
               {"Ki", 0x1p10},  {"Mi", 0x1p20},  {"Gi", 0x1p30},  {"Ti", 0x1p40},
               {"KB", 1e3},     {"MB", 1e6},     {"GB", 1e9},     {"TB", 1e12}};
  size_t amount_length = strspn(text, "0123456789.");
  const char *unit = text + amount_length + strspn(text + amount_length, " ");
  double amount;
  if (!float_parse(arena, string_copy_slice(arena, text, amount_length), &amount)) return false;
  for (size_t i = 0; i < COUNT_OF(units); i++) {
    if (!string_equal_ignoring_case(unit, units[i].name)) continue;
    if (amount * units[i].bytes > MAX_SAFE_INTEGER) return false;
    *bytes = (int64_t)(amount * units[i].bytes);
    return true;
  }
  return false;
}

bool size_parse_allowing_bytes(Arena *arena, const char *text, int64_t *bytes) {
  double number;
  if (!float_parse(arena, text, &number)) return size_parse(arena, text, bytes);
  if (number < MIB || number > MAX_SAFE_INTEGER) return false;
  *bytes = (int64_t)number + ((double)(int64_t)number < number);
  return true;
}

const char *size_format(Arena *arena, int64_t bytes) {
  if (bytes % GIB == 0) return string_format(arena, "%" PRId64 " GiB", bytes / GIB);
  return string_format(arena, "%" PRId64 " MiB", bytes / MIB + (bytes % MIB > 0));
}
