#include "providers/gke/fields.h"

#include "model/pool.h"
#include "providers/gke/catalog.h"
#include "providers/gke/provider.h"

static FieldSet get_inactive_fields(const Pool *pool) {
  return pool->fields[FIELD_AUTOSCALING].boolean ? 0 : GKE_AUTOSCALING_BOUND_FIELDS;
}

static FieldSet find_mode_conflicts(const Pool *pool, const Pool *group) {
  const bool enables_autoscaling = group->fields[FIELD_AUTOSCALING].boolean &&
                                   pool->fields[FIELD_AUTOSCALING].state == STATE_ABSENT;
  return enables_autoscaling ? FIELD(AUTOSCALING) : 0;
}

const ProviderFields gke_provider_fields = {
    PROVIDER_FIELD_TABLES(GKE, GKE_FIELDS),           .parent_noun = "cluster",
    .machine_implies_gpus = gke_machine_implies_gpus, .get_inactive_fields = get_inactive_fields,
    .find_mode_conflicts = find_mode_conflicts,
};
