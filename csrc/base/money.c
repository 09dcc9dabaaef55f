#include "base/money.h"

#include <stdckdint.h>
#include <string.h>

#include "base/buffer.h"
#include "base/number.h"

constexpr Usd RESULT_PRECISION = ONE_USD / 1'000'000;

Usd usd_add(Usd a, Usd b) {
  Usd sum;
  return a < 0 || b < 0 || ckd_add(&sum, a, b) ? USD_UNKNOWN : sum;
}

Usd usd_multiply(Usd amount, int64_t count) {
  Usd product;
  return amount < 0 || count < 0 || ckd_mul(&product, amount, count) ? USD_UNKNOWN : product;
}

/* Rounds half away from zero. `unit` is even. */
static int64_t divide_rounding(Usd amount, Usd unit) {
  return amount / unit + amount % unit / (unit / 2);
}

Usd usd_round(Usd amount) {
  if (amount < 0) return USD_UNKNOWN;
  return usd_multiply(divide_rounding(amount, RESULT_PRECISION), RESULT_PRECISION);
}

double usd_to_dollars(Usd amount) {
  constexpr int64_t units_per_dollar = ONE_USD / RESULT_PRECISION;
  return (double)divide_rounding(amount, RESULT_PRECISION) / units_per_dollar;
}

Usd usd_from_dollars(double dollars) {
  return (Usd)(dollars * ONE_USD + (dollars < 0 ? -0.5 : 0.5));
}

const char *usd_format(Arena *arena, Usd amount) {
  const Usd magnitude = amount < 0 ? -amount : amount;
  int decimal_count = magnitude < 10 * ONE_USD ? 4 : 2;
  int64_t scale = decimal_count == 4 ? 10'000 : 100;
  int64_t units = divide_rounding(magnitude, ONE_USD / scale);
  if (magnitude && !units) units = 1;
  for (; decimal_count > 2 && units % 10 == 0; decimal_count--) units /= 10, scale /= 10;

  Buffer text = buffer_make(arena);
  buffer_append_string(&text, amount < 0 ? "-$" : "$");
  for (const char *digit = integer_format(arena, units / scale); *digit; digit++) {
    buffer_append_char(&text, *digit);
    if (digit[1] && strlen(digit + 1) % 3 == 0) buffer_append_char(&text, ',');
  }
  /* The leading 1 of `scale` preserves the zeros after the point. */
  buffer_append_char(&text, '.');
  buffer_append_string(&text, integer_format(arena, scale + units % scale) + 1);
  return buffer_get_string(&text);
}

const char *usd_format_dollars(Arena *arena, double dollars) {
  return usd_format(arena, usd_from_dollars(dollars));
}
