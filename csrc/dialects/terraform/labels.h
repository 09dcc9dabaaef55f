/* The labels of the resources that pools are written as. */
#ifndef ACCEL_DIALECTS_TERRAFORM_LABELS_H
#define ACCEL_DIALECTS_TERRAFORM_LABELS_H

#include "model/pool.h"

/* Returns the default label for the pool name `name`. */
const char *terraform_derive_label(Arena *arena, const char *name);
/* Returns a label derived from `moved_from`: gpu_main_a for module.gpu.TYPE.main["a"]. */
const char *terraform_derive_label_from_moved_address(Arena *arena, const Pool *pool);

#endif
