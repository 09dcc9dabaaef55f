/* The versions that Terraform's version constraints allow. */
#ifndef ACCEL_DIALECTS_TERRAFORM_PROVIDER_VERSION_H
#define ACCEL_DIALECTS_TERRAFORM_PROVIDER_VERSION_H

#include "base/version.h"
#include "eval/terraform/walk.h"

/* A part of `max` that no constraint limits. version_parse accepts it. */
enum { UNLIMITED_VERSION_PART = 99999 };

/* Both bounds are inclusive, and have three parts. */
typedef struct {
  Version min;
  Version max;
} VersionRange;

/* Returns the versions that `constraint`, such as ">= 5.2, < 8", allows. It may be nullptr. */
VersionRange terraform_parse_version_constraint(TfRun *run, const char *constraint);
/* Returns the versions of the provider configuration `provider_name` that the `required_providers`
 * of the module of `instance`, and of its callers, allow. */
VersionRange terraform_get_provider_versions(TfRun *run, const TfInstance *instance,
                                             const char *provider_name);

#endif
