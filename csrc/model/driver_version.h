/* Releases and branches of the NVIDIA driver. */
#ifndef ACCEL_MODEL_DRIVER_VERSION_H
#define ACCEL_MODEL_DRIVER_VERSION_H

#include "catalog/catalog.h"

/* Parses "580.65.06", "580" or "r580". */
bool driver_version_parse(const char *text, Version *out);

/* A driver, as a user names it. Exactly one member is set. */
typedef struct {
  Version release; /* Or a branch. */
  Version cuda;
  Version jetpack;
} DriverName;

#define DRIVER_NAME_EXAMPLES "580.65.06, r580, cuda:12.6 or jetpack:5.0.2"

/* Parses the forms of DRIVER_NAME_EXAMPLES, and "grid:r580". */
bool driver_name_parse(const char *text, DriverName *out);

/* Returns 570 for 570.26, and for the Windows driver 573.48. */
int driver_get_branch(Catalog *catalog, Version release);
/* Returns "r580" for a branch, and the source text for a release. */
const char *driver_version_format(Arena *arena, Version version);

#endif
