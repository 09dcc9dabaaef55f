/* The mappings that GKE's dialects share. Keys are the API's; see KeyStyle. */
#ifndef ACCEL_PROVIDERS_GKE_DIALECTS_MAPPING_H
#define ACCEL_PROVIDERS_GKE_DIALECTS_MAPPING_H

#include "mapping/node_labels.h"
#include "providers/gke/fields.h"

#define IDENTITY_MAPPING(name, number) {name, name, number}

extern const EnumMapping gke_sharing_strategy_values[], gke_driver_values[],
    gke_reservation_affinity_values[], gke_taint_effect_values[];
/* The sharing strategies as node labels and gcloud spell them, such as time-sharing. */
extern const EnumMapping gke_sharing_label_values[];
/* The Kubernetes values, such as NoSchedule. */
extern const EnumMapping kubernetes_taint_effect_values[];

/* The affinity key that selects a specific reservation by name. */
#define GKE_RESERVATION_NAME_KEY "compute.googleapis.com/reservation-name"
extern const FieldMapping gke_reservation_mappings[];

/* The keys of Terraform's guest_accelerator, which Config Connector shares. Its driver values
 * exclude SPECIFIC. */
extern const FieldMapping gke_guest_accelerator_mappings[];
extern const EnumMapping gke_guest_driver_values[];

#endif
