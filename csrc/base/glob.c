#include "base/glob.h"

#include <fnmatch.h>

#include "base/number.h"

bool glob_matches(Arena *arena, const char *pattern, const char *text, int fnmatch_flags) {
  locale_t previous_locale = enter_c_locale(arena);
  const bool is_match = fnmatch(pattern, text, fnmatch_flags) == 0;
  leave_c_locale(previous_locale);
  return is_match;
}
