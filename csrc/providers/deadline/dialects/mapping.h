/* Field mappings of a Deadline Cloud fleet. The API, CloudFormation and Terraform differ only in
 * KeyStyle. */
#ifndef ACCEL_PROVIDERS_DEADLINE_DIALECTS_MAPPING_H
#define ACCEL_PROVIDERS_DEADLINE_DIALECTS_MAPPING_H

#include "mapping/dialect.h"
#include "providers/deadline/fields.h"

extern const FieldMapping deadline_fleet_mappings[];
extern const FieldMapping deadline_configuration_mappings[];
extern const FieldMapping deadline_selection_mappings[];
extern const EnumMapping deadline_market_values[], deadline_architecture_values[];

/* The `apply_defaults` callback of all three dialects. */
void deadline_apply_defaults(PoolReader *reader);

/* Reports GPUs at the wrong nesting depth in `body`. Otherwise the fleet would have no GPUs and be
 * skipped without a finding. */
void deadline_report_misplaced_gpus(PoolReader *reader, const Node *body);

#endif
