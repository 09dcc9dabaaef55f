#include "model/archs.h"

void arch_set_add(Arena *arena, ArchSet *archs, Arch arch) {
  size_t index = archs->count;
  while (index && arch_get_sort_key(archs->items[index - 1]) > arch_get_sort_key(arch)) index--;
  if (index && arch_get_sort_key(archs->items[index - 1]) == arch_get_sort_key(arch)) {
    Arch *existing = &archs->items[index - 1];
    existing->is_compressed |= arch.is_compressed;
    cuda_version_update_max(&existing->ptx_min_toolkit, arch.ptx_min_toolkit);
    return;
  }
  (void)ARRAY_PUSH(arena, archs);
  memmove(archs->items + index + 1, archs->items + index, (archs->count - 1 - index) * sizeof arch);
  archs->items[index] = arch;
}

const char *arch_format(Arena *arena, Arch arch) {
  const char suffix[] = {arch.suffix, '\0'};
  return string_format(arena, "%s_%d%s", arch.is_ptx ? "compute" : "sm", arch.capability, suffix);
}

const char *arch_set_format(Arena *arena, const ArchSet *archs) {
  StringList names = {};
  for (size_t i = 0; i < archs->count; i++)
    string_list_add_unique(arena, &names, arch_format(arena, archs->items[i]));
  return string_list_format_series(arena, &names, "and");
}

Version arch_get_first_toolkit(Catalog *catalog, Arch arch) {
  const CudaCapability *capability = catalog_find_capability(catalog, arch.capability);
  if (!capability) return (Version){};
  if (!arch.suffix) return capability->first_toolkit;
  return arch.suffix == 'a' ? capability->first_arch_specific_toolkit
                            : capability->first_family_specific_toolkit;
}

bool toolkit_supports_arch(Catalog *catalog, Version toolkit, Arch arch) {
  const CudaCapability *capability = catalog_find_capability(catalog, arch.capability);
  return !capability ||
         (version_compare_common_parts(toolkit, arch_get_first_toolkit(catalog, arch)) >= 0 &&
          version_compare_common_parts(toolkit, capability->last_toolkit) <= 0);
}
