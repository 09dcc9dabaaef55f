/* A Terragrunt unit: a terragrunt.hcl file, which applies input values to a root module. */
#ifndef ACCEL_EVAL_TERRAFORM_TERRAGRUNT_UNITS_H
#define ACCEL_EVAL_TERRAFORM_TERRAGRUNT_UNITS_H

#include "eval/terraform/module.h"
#include "eval/terraform/terragrunt/files.h"

struct TerragruntUnit {
  TerragruntFile *file;
  /* A local module or, for any other source, a generated one that forwards the inputs to a call of
   * that source. nullptr if the unit has no module. */
  TfModuleSource *module;
};

typedef ARRAY(TerragruntUnit) TerragruntUnitList;

bool terragrunt_is_unit_file(const char *path);

/* Returns the units in the files `paths`, without the files that only serve as includes. `run` has
 * only its walker and arenas. */
TerragruntUnitList terragrunt_read_units(TfRun run, const StringList *paths);
TerragruntUnitList terragrunt_read_text_unit(TfRun run, const Source *source);

TfInputValues terragrunt_get_unit_inputs(TfRun *run, const TerragruntUnit *unit,
                                         const TfModule *module);

#endif
