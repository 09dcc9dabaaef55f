#include "model/capability.h"

#include "base/number.h"
#include "base/strings.h"

int capability_make(int64_t major, int64_t minor) {
  if (major < MIN_CAPABILITY / 10 || major > MAX_CAPABILITY / 10 || minor < 0 || minor > 9)
    return 0;
  return (int)(10 * major + minor);
}

bool capability_read(const char **cursor, int *capability, bool *is_dotted) {
  int64_t number;
  if (!integer_read_digits(cursor, &number) || number > MAX_CAPABILITY) return false;
  *is_dotted = **cursor == '.';
  if (*is_dotted) {
    if (!char_is_digit((*cursor)[1])) return false;
    number = number * 10 + ((*cursor)[1] - '0');
    *cursor += 2;
  }
  *capability = (int)number;
  return number <= MAX_CAPABILITY;
}

bool capability_parse(const char *text, int *capability) {
  const char *rest = string_strip_prefix(text, "sm_");
  bool is_dotted;
  if (rest) text = rest;
  if (!capability_read(&text, capability, &is_dotted) || *text) return false;
  if (!is_dotted && *capability < MIN_UNDOTTED_CAPABILITY) *capability *= 10;
  return capability_is_valid(*capability);
}

const char *capability_format(Arena *arena, int capability) {
  return string_format(arena, "%d.%d", capability / 10, capability % 10);
}
