/* The state and the rule groups that the checks of a generic pool share. */
#ifndef ACCEL_PROVIDERS_GENERIC_RULES_CHECKS_H
#define ACCEL_PROVIDERS_GENERIC_RULES_CHECKS_H

#include "catalog/chips.h"
#include "providers/generic/nodes/allocatable.h"
#include "rules/pool_check.h"

#define GENERIC_MANUAL "docs/reference/generic.md"

/* All steps are in one stage, and run in the order of their groups. */
enum { GENERIC_STAGE };

/* A member is nullptr if it is absent, unknown or invalid. */
typedef struct {
  const Chip *chip;
  const MigProfile *profile;
} GenericCheckState;

static inline GenericCheckState *generic_get_check_state(const PoolCheckContext *check) {
  return check->provider_state;
}

/* Completes the capacity of a pool that has `allocatable` with what its labels state. */
void generic_apply_node_labels(PoolCheckContext *check);

extern const RuleGroup generic_range_rules, generic_gpu_rules, generic_platform_rules,
    generic_driver_rules;

#endif
