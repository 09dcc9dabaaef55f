/* Evaluates a Terragrunt configuration, and merges it with those that it includes. */
#ifndef ACCEL_EVAL_TERRAFORM_TERRAGRUNT_CONFIG_H
#define ACCEL_EVAL_TERRAFORM_TERRAGRUNT_CONFIG_H

#include "eval/terraform/module.h"
#include "eval/terraform/terragrunt/files.h"

typedef struct TerragruntConfig TerragruntConfig;

typedef enum {
  TERRAGRUNT_MERGE_NONE,
  TERRAGRUNT_MERGE_SHALLOW,
  TERRAGRUNT_MERGE_DEEP,
} TerragruntMergeStrategy;

typedef struct {
  const char *label; /* nullptr for a bare `include`. */
  TerragruntMergeStrategy merge_strategy;
  TerragruntConfig *config; /* nullptr if the file is not read; `unknown` then says why. */
  const TfValue *unknown;
} TerragruntInclude;

struct TerragruntConfig {
  TfModule module; /* Resolves `local` and `include`. */
  const TerragruntFile *file;
  const TerragruntFile *unit;
  /* The result of get_terragrunt_dir(): for an included file, the including file's directory. */
  const char *directory;
  bool is_included;
  ARRAY(TerragruntInclude) includes;
};

/* `file` must have a body. */
TerragruntConfig *terragrunt_config_new(TfRun *run, const TerragruntFile *unit,
                                        const TerragruntFile *file);
/* Returns the result of read_terragrunt_config() for the absolute `path`. */
const TfValue *terragrunt_read_config(TfRun *run, const TerragruntFile *unit, const char *path);

/* Returns the merged `terraform.source`, or nullptr if there is none. */
const TfValue *terragrunt_evaluate_source(TfRun *run, const TerragruntConfig *config);

bool terragrunt_is_block(const HclItem *item, const char *name);
/* Returns nullptr if `body` has no attribute called `name`. */
const TfValue *terragrunt_evaluate_attribute(TfRun *run, const TerragruntConfig *config,
                                             const HclBody *body, const char *name);
/* Returns the file at the absolute `path`, or nullptr with the reason in `*unknown`. */
TerragruntFile *terragrunt_read_referenced_file(TfRun *run, const TerragruntFile *unit,
                                                const char *path, const TfValue **unknown);
/* Applies `overrides`, a map or an unknown, to `inputs`. Does nothing if it is nullptr. */
void terragrunt_override_inputs(TfRun *run, TfInputValues *inputs, const TfValue *overrides,
                                bool is_deep);
/* Returns the `inputs` of `config`, merged with those of its includes. */
TfInputValues terragrunt_merge_inputs(TfRun *run, const TerragruntConfig *config);

typedef void TerragruntBlockVisitor(TfRun *run, const TerragruntConfig *config, const HclBody *body,
                                    void *data);
/* Calls `visit` for each block called `name`, first in the includes of `config`. */
void terragrunt_visit_blocks(TfRun *run, const TerragruntConfig *config, const char *name,
                             TerragruntBlockVisitor *visit, void *data);

#endif
