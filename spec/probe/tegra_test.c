/* Parsing of /etc/nv_tegra_release, which the mock drivers cannot simulate. */
#include "../support/unit.h"

#include "probe/driver/machine.h"

static void assert_release(const char *text, const char *expected) {
  ErrorHandler handler = {};
  Arena arena = arena_make(nullptr, &handler);
  Version version = tegra_parse_release(&arena, text);
  assert_string_equal(version.part_count ? version_format(&arena, version) : "none", expected);
  arena_free(&arena);
}

static void joins_the_release_and_its_revision(void **) {
  assert_release("# R35 (release), REVISION: 4.1, GCID: 1, BOARD: t186ref\n", "35.4.1");
  assert_release("# R36 (release), REVISION: 4.3, GCID: 1\n# KERNEL_VARIANT: oot\n", "36.4.3");
}

static void returns_no_version_for_other_text(void **) {
  assert_release("", "none");
  assert_release("# R35 (release)", "none");
  assert_release("# R35 (release), REVISION: x", "none");
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(joins_the_release_and_its_revision),
                                     cmocka_unit_test(returns_no_version_for_other_text)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
