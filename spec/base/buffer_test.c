/* Formatted text, compared with snprintf's. */
#include "../support/unit.h"

#include <stdio.h>

#include "base/buffer.h"
#include "base/strings.h"

#define ASSERT_FORMAT(arena, ...)                                                                  \
  do {                                                                                             \
    char expected[2048];                                                                           \
    assert_in_range(snprintf(expected, sizeof expected, __VA_ARGS__), 0, sizeof expected - 1);     \
    assert_string_equal(string_format(arena, __VA_ARGS__), expected);                              \
    Buffer buffer = buffer_make(arena);                                                            \
    buffer_append_char(&buffer, '>');                                                              \
    buffer_append_format(&buffer, __VA_ARGS__);                                                    \
    assert_string_equal(buffer_get_string(&buffer) + 1, expected);                                 \
  } while (false)

/* Covers each length at which a buffer, or string_format's stack buffer, has to grow. */
static void formats_text_of_any_length(void **state) {
  for (int width = 0; width <= 1100; width++) ASSERT_FORMAT(*state, "%*s%d", width, "", width);
}

int main(void) {
  static ErrorHandler handler;
  Arena arena = arena_make(nullptr, &handler);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_prestate(formats_text_of_any_length, &arena),
  };
  const int failure_count = cmocka_run_group_tests(tests, nullptr, nullptr);
  arena_free(&arena);
  return failure_count;
}
