/* Amounts of money. They are integers, so that sums are exact and independent of their order. */
#ifndef ACCEL_BASE_MONEY_H
#define ACCEL_BASE_MONEY_H

#include "base/arena.h"

/* In billionths of a US dollar, the unit of Google Cloud's billing catalog. */
typedef int64_t Usd;

constexpr Usd ONE_USD = 1'000'000'000;
constexpr Usd USD_UNKNOWN = -1;

/* Each returns USD_UNKNOWN if an operand is negative, or on overflow. */
Usd usd_add(Usd a, Usd b);
Usd usd_multiply(Usd amount, int64_t count);

/* Each rounds to a millionth of a dollar, the precision of results. */
Usd usd_round(Usd amount);
double usd_to_dollars(Usd amount);
/* `dollars` must be within the range of Usd. */
Usd usd_from_dollars(double dollars);

/* Returns "$1,234.50" or "-$0.7068": cents, and up to four decimals below $10. Only 0 is "$0.00".
 */
const char *usd_format(Arena *arena, Usd amount);
/* The same for a number of dollars, as a result has them. */
const char *usd_format_dollars(Arena *arena, double dollars);

#endif
