/* Calls to the remote modules that create node pools. See ProviderTerraform for the contracts. */
#ifndef ACCEL_PROVIDERS_GKE_DIALECTS_TERRAFORM_MODULE_CALLS_H
#define ACCEL_PROVIDERS_GKE_DIALECTS_TERRAFORM_MODULE_CALLS_H

#include "dialects/terraform/resource.h"

extern const char *const gke_module_keywords[];
bool gke_matches_module_call(const HclItem *block);
void gke_read_module_call(ReadContext *context, TfRun *run, const TfInstance *call);

#endif
