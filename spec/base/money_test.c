/* Arithmetic on amounts of money, and their text. */
#include "../support/unit.h"

#include <stdio.h>

#include "base/money.h"
#include "base/number.h"

static void formats_dollars(void **state) {
  static const struct {
    double dollars;
    const char *expected;
  } cases[] = {
      {0, "$0.00"},      {0.00001, "$0.0001"},          {0.05, "$0.05"},    {0.706832, "$0.7068"},
      {1.125, "$1.125"}, {9.99996, "$10.00"},           {10.005, "$10.01"}, {999.999, "$1,000.00"},
      {-2.5, "-$2.50"},  {123456789, "$123,456,789.00"}};
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
    assert_string_equal(usd_format(*state, usd_from_dollars(cases[i].dollars)), cases[i].expected);
}

static void unknown_operand_or_overflow_gives_unknown(void **) {
  assert_int_equal(usd_add(ONE_USD, USD_UNKNOWN), USD_UNKNOWN);
  assert_int_equal(usd_add(INT64_MAX, 1), USD_UNKNOWN);
  assert_int_equal(usd_multiply(USD_UNKNOWN, 0), USD_UNKNOWN);
  assert_int_equal(usd_multiply(ONE_USD, -1), USD_UNKNOWN);
  assert_int_equal(usd_multiply(ONE_USD, INT64_MAX), USD_UNKNOWN);
  assert_int_equal(usd_multiply(ONE_USD, 0), 0);
}

static void rounds_to_millionths(void **) {
  assert_int_equal(usd_round(1499), 1000);
  assert_int_equal(usd_round(1500), 2000);
  assert_int_equal(usd_round(USD_UNKNOWN), USD_UNKNOWN);
}

static void float_text_of_a_price_equals_that_of_printf(void **state) {
  for (Usd amount = 0; amount < 1'000'000'000 * ONE_USD; amount += amount / 5'000 * 1000 + 1000) {
    char expected[32];
    (void)snprintf(expected, sizeof expected, "%.15g", usd_to_dollars(amount));
    assert_string_equal(float_format(*state, usd_to_dollars(amount)), expected);
  }
}

int main(void) {
  static ErrorHandler handler;
  Arena arena = arena_make(nullptr, &handler);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_prestate(formats_dollars, &arena),
      cmocka_unit_test(unknown_operand_or_overflow_gives_unknown),
      cmocka_unit_test(rounds_to_millionths),
      cmocka_unit_test_prestate(float_text_of_a_price_equals_that_of_printf, &arena),
  };
  const int failure_count = cmocka_run_group_tests(tests, nullptr, nullptr);
  arena_free(&arena);
  return failure_count;
}
