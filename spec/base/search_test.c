#include "base/search.h"

#include <string.h>

#include "../support/unit.h"

/* The expected positions come from memmem. */
static void test_agrees_with_memmem(void **) {
  static const char text[] = "aab-abab-gpu-nvidia-nvidi-a3-highgpu-8g-xlarge.abb-gpu";
  const size_t length = strlen(text);
  for (size_t start = 0; start <= length; start++)
    for (size_t end = start; end <= length; end++)
      for (const char *const *keyword = (const char *const[]){"a", "abb", "gpu-", "nvidia-", "-gpu",
                                                              "a3-highgpu-8g-xlarge", "z", nullptr};
           *keyword; keyword++)
        assert_ptr_equal(text_find(text + start, text + end, *keyword),
                         memmem(text + start, end - start, *keyword, strlen(*keyword)));
}

static void test_finds_the_first_of_several_keywords(void **) {
  static const char text[] = "aab-abab-gpu-nvidia-nvidi-a3-highgpu-8g-xlarge.abb-gpu";
  static const char *const keyword_lists[][4] = {
      {"xlarge", "highgpu-", "nvidia-"}, {"-gpu", "abb"}, {"b", "nvidi"}, {"highgpu-8g"}, {}};
  const size_t length = strlen(text);
  for (size_t i = 0; i < sizeof keyword_lists / sizeof *keyword_lists; i++) {
    for (size_t start = 0; start <= length; start++) {
      for (size_t end = start; end <= length; end++) {
        const char *expected = nullptr;
        for (const char *const *keyword = keyword_lists[i]; *keyword; keyword++) {
          const char *match = memmem(text + start, end - start, *keyword, strlen(*keyword));
          if (match && (!expected || match < expected)) expected = match;
        }
        assert_ptr_equal(text_find_any(text + start, text + end, keyword_lists[i]), expected);
      }
    }
  }
}

/* A long text is searched in blocks, or through a filter. "nvidXa" is a false candidate. */
static void test_finds_a_keyword_at_each_offset_of_a_long_text(void **) {
  static const char keyword[] = "nvidia", *const keywords[] = {"xlarge", keyword, nullptr};
  char text[400];
  const char *end = text + sizeof text;
  for (size_t offset = 0; offset + strlen(keyword) <= sizeof text; offset++) {
    memset(text, '-', sizeof text);
    memcpy(text + 100, "nvidXa", sizeof keyword - 1);
    memcpy(text + offset, keyword, sizeof keyword - 1);
    assert_ptr_equal(text_find(text, end, keyword), text + offset);
    assert_ptr_equal(text_find_any(text, end, keywords), text + offset);
    assert_null(text_find(text, text + offset + strlen(keyword) - 1, keyword));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_agrees_with_memmem),
      cmocka_unit_test(test_finds_the_first_of_several_keywords),
      cmocka_unit_test(test_finds_a_keyword_at_each_offset_of_a_long_text)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
