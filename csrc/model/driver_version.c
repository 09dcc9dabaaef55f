#include "model/driver_version.h"

#include "base/strings.h"
#include "catalog/cuda.h"
#include "model/archs.h"

/* Driver versions have had three digits since before CUDA, so a lower number is a CUDA version
 * passed in error. */
enum { MIN_DRIVER_MAJOR = 100, MAX_DRIVER_MAJOR = 9999 };

bool driver_version_parse(const char *text, Version *out) {
  bool has_branch_prefix = char_to_lower(*text) == 'r';
  Version version;
  if (!version_parse(text + has_branch_prefix, &version)) return false;
  if (version.parts[0] < MIN_DRIVER_MAJOR || version.parts[0] > MAX_DRIVER_MAJOR) return false;
  *out = version;
  return true;
}

bool driver_name_parse(const char *text, DriverName *out) {
  const char *jetpack_text = string_strip_prefix(text, "jetpack:"),
             *cuda_text = string_strip_prefix(text, "cuda:"),
             *grid_text = string_strip_prefix(text, "grid:");
  *out = (DriverName){};
  if (jetpack_text) return version_parse(jetpack_text, &out->jetpack);
  if (!cuda_text) return driver_version_parse(grid_text ? grid_text : text, &out->release);
  Version cuda;
  if (!version_parse(cuda_text, &cuda) || !cuda.parts[0] || cuda.parts[0] >= MIN_DRIVER_MAJOR)
    return false;
  out->cuda = cuda_version_make(cuda.parts[0], cuda.parts[1]);
  return true;
}

const char *driver_version_format(Arena *arena, Version version) {
  const char *text = version_format(arena, version);
  return version.part_count == 1 ? string_format(arena, "r%s", text) : text;
}

int driver_get_branch(Catalog *catalog, Version release) {
  enum { MAJOR_VERSIONS_PER_BRANCH = 10 };
  const DriverBranch *branch = catalog_find_driver_branch(catalog, release.parts[0]);
  return branch && release.parts[0] - branch->number < MAJOR_VERSIONS_PER_BRANCH ? branch->number
                                                                                 : release.parts[0];
}
