/* Determines which literals of a module are operands, which other values may depend on. */
#ifndef ACCEL_EVAL_TERRAFORM_LITERALS_H
#define ACCEL_EVAL_TERRAFORM_LITERALS_H

#include "eval/terraform/module_source.h"

/* Marks each literal and key in the blocks of `module_source` as shared if an expression computes
 * with it. Requires the parsed module. */
void tf_mark_shared_literals(TfModuleSource *module_source);

#endif
