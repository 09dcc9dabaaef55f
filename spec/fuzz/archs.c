/* Architecture lists. An accepted list must round-trip through the names that accel prints. */
#include <stdlib.h>

#include "base/buffer.h"
#include "fuzz.h"
#include "model/arch_list.h"

static const char *format_arch_names(Arena *arena, const ArchSet *archs) {
  Buffer names = buffer_make(arena);
  for (size_t i = 0; i < archs->count; i++)
    buffer_append_format(&names, "%s ", arch_format(arena, archs->items[i]));
  return buffer_get_string(&names);
}

static void check_round_trip(Arena *arena, const Source *source) {
  Catalog *catalog = catalog_new(arena);
  const CudaToolkit *toolkit =
      source->length % 2 ? catalog_find_toolkit(catalog, cuda_version_make(12, 9)) : nullptr;
  ArchParseResult parsed = arch_set_parse(arena, catalog, source->text, toolkit);
  if (parsed.error ? !parsed.hint : !parsed.archs.count) abort();
  if (parsed.error) return;
  const char *names = format_arch_names(arena, &parsed.archs);
  ArchParseResult reparsed = arch_set_parse(arena, catalog, names, nullptr);
  if (reparsed.error || !string_equal(names, format_arch_names(arena, &reparsed.archs))) abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  return fuzz_run_with_source("archs", data, size, check_round_trip);
}
