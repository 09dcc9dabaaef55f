/* Determines which of a program's cubins and PTX images run on the GPU. */
#ifndef ACCEL_RULES_FIT_IMAGE_H
#define ACCEL_RULES_FIT_IMAGE_H

#include "rules/fit/build_context.h"

extern const Rule rule_fit_no_image, rule_fit_ptx, rule_fit_compression;

bool build_can_run_image(const BuildContext *build, Arch arch);
/* Returns true if the program depends on PTX. If `can_start` is false, the driver has already
 * failed and no further driver issue is added. */
bool build_check_images(const BuildContext *build, bool can_start);

#endif
