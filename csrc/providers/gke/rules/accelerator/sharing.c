/* Checks partitions, time-sharing and MPS. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/number.h"
#include "providers/gke/rules/checks.h"
#include "providers/gke/rules/sources.h"
#include "syntax/fix.h"

static const Rule rule_no_partitions = {
    .id = "gke-no-partitions",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "Only a multi-instance GPU is partitioned",
    .reason = "GKE partitions the A100, H100, H200, B200, GB200 and RTX PRO 6000.",
    .sources = {MIG_GUIDE, AUTOSCALER_SOURCE},
};

static const Rule rule_unknown_partition = {
    .id = "gke-unknown-partition",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "GKE supports the partition size for the GPU",
    .reason = "Sizes differ by GPU, and GKE supports a subset of NVIDIA's: for example, it lacks "
              "4g.20gb. GKE writes a dot where NVIDIA writes a plus.",
    .sources = {MIG_GUIDE, AUTOSCALER_SOURCE},
};

static const Rule rule_partition_autoscaling = {
    .id = "gke-partition-autoscaling",
    .severity = ACCEL_SEVERITY_WARNING,
    .summary = "The autoscaler recognizes the partition size",
    .reason = "GKE's guide lists some 4g sizes that its autoscaler's source lacks.",
    .sources = {MIG_GUIDE, AUTOSCALER_SOURCE},
};

static const Rule rule_partition_gpudirect = {
    .id = "gke-partition-gpudirect",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "A partitioned GPU does not use GPUDirect",
    .reason =
        "Once partitioned, the H100, H200, B200 and GB200 do not support TCPX, TCPXO or RDMA.",
    .sources = {MIG_GUIDE},
};

static const Rule rule_sharing_incomplete = {
    .id = "gke-sharing-incomplete",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "Sharing has both a strategy and a number of clients",
    .reason = "The node's device plugin rejects either one without the other. gcloud sets a "
              "default for the missing one; the API does not.",
    .sources = {DEVICE_PLUGIN_SOURCE},
};

static const Rule rule_sharing_clients = {
    .id = "gke-sharing-clients",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "A shared GPU has from 2 to 48 clients",
    .reason = "Under MPS, GPUs older than Volta support at most 16. One client gives a warning: "
              "the autoscaler rejects it, and the device plugin accepts it.",
    .sources = {TIME_SHARING_GUIDE, MPS_GUIDE, AUTOSCALER_SOURCE},
};

static const Rule rule_deprecated_field = {
    .id = "gke-deprecated-field",
    .severity = ACCEL_SEVERITY_WARNING,
    .summary = "Sharing is set through gpuSharingConfig",
    .reason = "maxTimeSharedClientsPerGpu exists only in v1beta1, where it is deprecated. It means "
              "time-sharing, and on the node it overrides gpuSharingConfig.",
    .sources = {BETA_API_PROTO, DEVICE_PLUGIN_SOURCE},
};

static void reject_partitioning(PoolCheckContext *check, const GkeAccelerator *gpu_type) {
  REPORT_INVALID(check, rule_no_partitions, FIELD_PARTITION, "%s cannot be partitioned on GKE",
                 gpu_type->id);
  ADD_HINT(check, "remove the partition size; time-sharing or MPS can share this GPU");
}

typedef struct {
  int64_t compute_slices;
  int64_t memory_gb;
  const char *suffix;
} PartitionSize;

static bool read_size_component(const char **cursor, int64_t *number) {
  *cursor += strcspn(*cursor, "0123456789");
  bool is_valid = integer_read_digits(cursor, number) && *number <= INT16_MAX;
  while (char_is_letter(**cursor)) ++*cursor;
  return is_valid;
}

/* Parses a size such as "1g.24gb.gfx", ignoring the letters after each number. */
static bool parse_partition_size(const char *text, PartitionSize *size) {
  size->suffix = text;
  return read_size_component(&size->suffix, &size->compute_slices) &&
         read_size_component(&size->suffix, &size->memory_gb);
}

/* Weights memory highest, because it determines what fits; then compute slices; then the suffix. */
static int64_t get_partition_size_distance(PartitionSize a, PartitionSize b) {
  int64_t distance = llabs(a.memory_gb - b.memory_gb) * (INT16_MAX + 1) +
                     llabs(a.compute_slices - b.compute_slices);
  return distance * 2 + !string_equal_ignoring_case(a.suffix, b.suffix);
}

typedef struct {
  const char *hint;
  const char *replacement; /* May be nullptr. */
  FixSafety safety;
} PartitionSuggestion;

static PartitionSuggestion suggest_partition_size(Arena *arena, const GkeAccelerator *gpu_type,
                                                  const char *size_name) {
  StringList valid_sizes = {};
  PartitionSize requested_size, candidate_size;
  bool is_parsed = parse_partition_size(size_name, &requested_size);
  const char *closest_size = nullptr;
  int64_t min_distance = INT64_MAX;
  LIST_FOREACH (GkePartition, partition, gpu_type->partitions) {
    if (string_equal(partition->nvidia_profile, size_name))
      return (PartitionSuggestion){string_format(arena, "GKE's name for it is %s", partition->id),
                                   partition->id, FIX_SAFE};
    *ARRAY_PUSH(arena, &valid_sizes) = partition->id;
    if (is_parsed && parse_partition_size(partition->id, &candidate_size) &&
        get_partition_size_distance(requested_size, candidate_size) < min_distance) {
      min_distance = get_partition_size_distance(requested_size, candidate_size);
      closest_size = partition->id;
    }
  }
  if (!closest_size)
    return (PartitionSuggestion){
        .hint =
            string_format(arena, "use %s", string_list_format_series(arena, &valid_sizes, "or"))};
  return (PartitionSuggestion){
      string_format(arena, "the valid sizes are %s; the closest match is %s",
                    string_list_format_series(arena, &valid_sizes, "and"), closest_size),
      closest_size, fix_classify_spelling(size_name, closest_size)};
}

static void reject_partition_size(PoolCheckContext *check, const GkeAccelerator *gpu_type,
                                  const char *size_name) {
  REPORT_INVALID(check, rule_unknown_partition, FIELD_PARTITION,
                 "%s has no partition size %s on GKE", gpu_type->id,
                 string_quote(check->arena, size_name));
  const PartitionSuggestion suggestion =
      suggest_partition_size(check->arena, gpu_type->base_type, size_name);
  pool_check_add_catalog_hint(check, suggestion.hint);
  pool_check_propose_string(check, FIELD_PARTITION, suggestion.replacement, suggestion.safety);
}

static void check_partition_compatibility(PoolCheckContext *check, const GkePartition *partition) {
  const GkeAccelerator *gpu_type = gke_get_check_state(check)->gpu_type;
  if (partition->lacks_autoscaling && GET_FIELD(check, AUTOSCALING).boolean) {
    REPORT(check, rule_partition_autoscaling, FIELD_PARTITION,
           "GKE's autoscaler does not recognize the partition size %s, so the pool may not scale",
           partition->id);
    ADD_HINT(check, "use another size, or a fixed number of nodes");
  }
  const char *gpu_direct = GET_FIELD(check, GPU_DIRECT).string;
  if (gpu_type->base_type->mig_disables_gpudirect && gpu_direct &&
      !string_ends_with(gpu_direct, "UNSPECIFIED")) {
    REPORT(check, rule_partition_gpudirect, FIELD_GPU_DIRECT,
           "a partitioned %s cannot use GPUDirect", gpu_type->id);
    ADD_HINT(check, "remove the partition size or the GPUDirect strategy");
  }
}

static void check_partition(PoolCheckContext *check) {
  const char *size_name = GET_FIELD(check, PARTITION).string;
  const GkeAccelerator *gpu_type = gke_get_check_state(check)->gpu_type;
  if (!size_name || !*size_name ||
      !gke_check_gpu_is_divisible(check, FIELD_PARTITION, "partitioned") || !gpu_type)
    return;
  const GkePartition *partition = gke_find_partition(gpu_type->base_type, size_name);
  if (!gpu_type->base_type->partitions.count) {
    reject_partitioning(check, gpu_type);
  } else if (!partition) {
    reject_partition_size(check, gpu_type, size_name);
  } else {
    gke_get_check_state(check)->partition = partition;
    gke_record_version_requirement(check,
                                   partition->min_versions.count
                                       ? partition->min_versions
                                       : gpu_type->base_type->partition_min_versions,
                                   "this partition size");
    check_partition_compatibility(check, partition);
  }
}

/* `field_id` identifies the field that holds the number of clients. */
static void check_client_count(PoolCheckContext *check, FieldId field_id, SharingStrategy sharing) {
  GkeCheckState *state = gke_get_check_state(check);
  int64_t client_count = pool_check_get_field(check, field_id)->integer;
  int min_clients = state->limits->min_clients, max_clients = state->limits->max_clients;
  bool has_mps_limit =
      sharing == SHARING_MPS && state->gpu_type && state->gpu_type->max_mps_clients;
  if (has_mps_limit) max_clients = state->gpu_type->max_mps_clients;
  if (client_count < 1 || client_count > max_clients) {
    REPORT_INVALID(check, rule_sharing_clients, field_id, "%s cannot have %" PRId64 " clients%s",
                   has_mps_limit ? state->gpu_type->id : "a GPU", client_count,
                   has_mps_limit ? " under MPS" : "");
    ADD_HINT(check, "use a value from %d to %d", min_clients, max_clients);
    return;
  }
  if (client_count < min_clients) {
    REPORT(check, rule_sharing_clients, field_id,
           "GKE may refuse to share a GPU among fewer than %d clients", min_clients)
        ->severity = ACCEL_SEVERITY_WARNING;
    ADD_HINT(check, "use a value from %d to %d, or remove the sharing", min_clients, max_clients);
  }
  state->sharing = sharing;
  state->client_count = (int)client_count;
}

static void require_sharing_version(PoolCheckContext *check, SharingStrategy sharing) {
  const GkeLimits *limits = gke_get_check_state(check)->limits;
  if (sharing == SHARING_MPS)
    gke_record_version_requirement(check, limits->mps_min_versions, "MPS");
  if (sharing == SHARING_TIME)
    gke_record_version_requirement(check, limits->time_sharing_min_versions, "time-sharing");
}

static void check_sharing(PoolCheckContext *check) {
  const GkeLimits *limits = gke_get_check_state(check)->limits;
  const char *strategy = GET_FIELD(check, STRATEGY).string;
  bool has_clients = GET_FIELD(check, CLIENTS).integer != 0;
  if (!strategy && !has_clients) return;
  SharingStrategy sharing = !strategy                       ? SHARING_NONE
                            : string_equal(strategy, "MPS") ? SHARING_MPS
                                                            : SHARING_TIME;
  if (strategy && !gke_check_gpu_is_divisible(check, FIELD_STRATEGY, "shared")) return;
  require_sharing_version(check, sharing);
  if (!pool_check_can_use_fields(check, FIELD(CLIENTS))) return;
  if (!has_clients) {
    REPORT_INVALID(check, rule_sharing_incomplete, FIELD_STRATEGY,
                   "the sharing strategy has no number of clients");
    ADD_HINT(check, "set from %d to %d clients for each GPU", limits->min_clients,
             limits->max_clients);
    return;
  }
  if (!strategy && pool_check_can_use_fields(check, FIELD(STRATEGY))) {
    pool_check_invalidate_fields(check, FIELD(STRATEGY));
    REPORT(check, rule_sharing_incomplete, FIELD_CLIENTS,
           "the number of clients has no sharing strategy");
    ADD_HINT(check, "choose time-sharing or MPS");
  }
  check_client_count(check, FIELD_CLIENTS, sharing);
}

static void check_legacy_sharing(PoolCheckContext *check) {
  if (!GET_FIELD(check, LEGACY_CLIENTS).integer) return;
  REPORT(check, rule_deprecated_field, FIELD_LEGACY_CLIENTS,
         "the number of time-shared clients is deprecated%s",
         IS_SET(check, STRATEGY) ? ", and overrides the sharing strategy" : "");
  ADD_HINT(check, "set the time-sharing strategy and its number of clients instead");
  if (!gke_check_gpu_is_divisible(check, FIELD_LEGACY_CLIENTS, "shared")) return;
  require_sharing_version(check, SHARING_TIME);
  check_client_count(check, FIELD_LEGACY_CLIENTS, SHARING_TIME);
}

const RuleGroup gke_sharing_rules = {
    .rules = RULE_LIST(&rule_no_partitions, &rule_unknown_partition, &rule_partition_autoscaling,
                       &rule_partition_gpudirect, &rule_sharing_incomplete, &rule_sharing_clients,
                       &rule_deprecated_field),
    .steps_by_stage[GKE_STAGE_ACCELERATOR] =
        CHECK_STEPS({check_partition, FIELD(PARTITION)}, {check_sharing, 0},
                    {check_legacy_sharing, FIELD(LEGACY_CLIENTS)}),
};
