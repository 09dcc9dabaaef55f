#include "base/version.h"

#include <inttypes.h>

#include "base/buffer.h"
#include "base/number.h"
#include "base/strings.h"

bool version_parse(const char *text, Version *out) {
  Version version = {.text = text};
  while (text && version.part_count < MAX_VERSION_PARTS) {
    int64_t part;
    if (!integer_read_digits(&text, &part) || part > INT32_MAX) return false;
    version.parts[version.part_count++] = (int32_t)part;
    if (!*text) {
      *out = version;
      return true;
    }
    text = *text == '.'              ? text + 1
           : version.part_count == 3 ? string_strip_prefix(text, "-gke.")
                                     : nullptr;
  }
  return false;
}

const char *version_format(Arena *arena, Version version) {
  if (version.text) return version.text;
  Buffer text = buffer_make(arena);
  for (int i = 0; i < version.part_count; i++)
    buffer_append_format(&text, "%s%" PRId32, i ? "." : "", version.parts[i]);
  return buffer_get_string(&text);
}

static int compare_parts(const Version *a, const Version *b, int part_count) {
  for (int i = 0; i < part_count; i++) {
    int32_t left = i < a->part_count ? a->parts[i] : 0, right = i < b->part_count ? b->parts[i] : 0;
    if (left != right) return left < right ? -1 : 1;
  }
  return 0;
}

int version_compare(Version a, Version b) { return compare_parts(&a, &b, MAX_VERSION_PARTS); }

int version_compare_common_parts(Version a, Version b) {
  return compare_parts(&a, &b, a.part_count < b.part_count ? a.part_count : b.part_count);
}
