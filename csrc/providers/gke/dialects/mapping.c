#include "providers/gke/dialects/mapping.h"

const EnumMapping gke_sharing_strategy_values[] = {IDENTITY_MAPPING("TIME_SHARING", 1),
                                                   IDENTITY_MAPPING("MPS", 2),
                                                   {"GPU_SHARING_STRATEGY_UNSPECIFIED", nullptr, 0},
                                                   {}};

const EnumMapping gke_sharing_label_values[] = {
    {"time-sharing", "TIME_SHARING", -1}, {"mps", "MPS", -1}, {}};

/* The protobuf number of SPECIFIC is not published. */
const EnumMapping gke_driver_values[] = {IDENTITY_MAPPING("DEFAULT", 2),
                                         IDENTITY_MAPPING("LATEST", 3),
                                         IDENTITY_MAPPING("INSTALLATION_DISABLED", 1),
                                         IDENTITY_MAPPING("SPECIFIC", -1),
                                         {"GPU_DRIVER_VERSION_UNSPECIFIED", nullptr, 0},
                                         {}};

const EnumMapping gke_reservation_affinity_values[] = {IDENTITY_MAPPING("NO_RESERVATION", 1),
                                                       IDENTITY_MAPPING("ANY_RESERVATION", 2),
                                                       IDENTITY_MAPPING("SPECIFIC_RESERVATION", 3),
                                                       {"UNSPECIFIED", nullptr, 0},
                                                       {}};

const EnumMapping gke_taint_effect_values[] = {IDENTITY_MAPPING("NO_SCHEDULE", 1),
                                               IDENTITY_MAPPING("PREFER_NO_SCHEDULE", 2),
                                               IDENTITY_MAPPING("NO_EXECUTE", 3),
                                               {"EFFECT_UNSPECIFIED", nullptr, 0},
                                               {}};

const EnumMapping kubernetes_taint_effect_values[] = {
    {"NoSchedule", "NO_SCHEDULE", -1},
    {"PreferNoSchedule", "PREFER_NO_SCHEDULE", -1},
    {"NoExecute", "NO_EXECUTE", -1},
    {}};

const FieldMapping gke_reservation_mappings[] = {
    VALUE("consumeReservationType", RESERVATION_AFFINITY,
          .enum_mappings = gke_reservation_affinity_values, .flags = MAPPING_OPEN_ENUM),
    VALUE("key", RESERVATION_KEY),
    VALUE("values", RESERVATION_NAMES),
    {},
};

const EnumMapping gke_guest_driver_values[] = {
    {"DEFAULT", "DEFAULT", -1},
    {"LATEST", "LATEST", -1},
    {"INSTALLATION_DISABLED", "INSTALLATION_DISABLED", -1},
    {"GPU_DRIVER_VERSION_UNSPECIFIED", nullptr, -1},
    {}};

const FieldMapping gke_guest_accelerator_mappings[] = {
    VALUE("type", GPU, .flags = MAPPING_REQUIRED),
    VALUE("count", COUNT, .flags = MAPPING_REQUIRED),
    VALUE("gpuPartitionSize", PARTITION),
    GROUP("gpuSharingConfig",
          MAPPINGS(VALUE("gpuSharingStrategy", STRATEGY,
                         .enum_mappings = gke_sharing_strategy_values, .flags = MAPPING_REQUIRED),
                   VALUE("maxSharedClientsPerGpu", CLIENTS, .flags = MAPPING_REQUIRED)),
          .flags = MAPPING_REJECT_UNKNOWN_KEYS),
    GROUP("gpuDriverInstallationConfig",
          MAPPINGS(VALUE("gpuDriverVersion", DRIVER, .enum_mappings = gke_guest_driver_values,
                         .flags = MAPPING_REQUIRED)),
          .flags = MAPPING_REJECT_UNKNOWN_KEYS),
    {},
};
