/* Findings about changes that do less, or more, than they appear to. */
#ifndef ACCEL_PROVIDERS_GKE_CHANGES_PITFALLS_H
#define ACCEL_PROVIDERS_GKE_CHANGES_PITFALLS_H

#include "providers/gke/changes/deployer.h"

extern const Rule *const gke_change_rules[];

/* Each reports one setting at `path`, located at `field`. */
void gke_report_retained_setting(const GkeDeployer *deployer, const FieldChange *field,
                                 const char *path);
void gke_report_ignored_setting(const GkeDeployer *deployer, const FieldChange *field,
                                const char *path);
void gke_report_unsent_update(const GkeDeployer *deployer, const FieldChange *field,
                              const GkeSetting *setting);
void gke_report_older_provider(const GkeDeployer *deployer, const FieldChange *field,
                               const GkeSetting *setting);
void gke_report_retained_inline_pool(const GkeDeployer *deployer);
void gke_report_derived_initial_count(const GkeDeployer *deployer, const FieldChange *field);

/* Reports the pitfalls of the change as a whole. Its action must be resolved. */
void gke_report_change_pitfalls(const GkeDeployer *deployer);

#endif
