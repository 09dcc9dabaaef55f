/* Runs the stages of checks on a node pool, and computes its capacity and its defaults. */
#include "providers/gke/provider.h"
#include "providers/gke/rules/checks.h"
#include "providers/gke/rules/sources.h"
#include "rules/provider_rules.h"

static const Rule rule_several_accelerators = {
    .id = "gke-several-accelerators",
    .severity = ACCEL_SEVERITY_WARNING,
    .summary = "A pool has one accelerator",
    .reason = "The API's field is a list, but gcloud sends one entry and no source documents how "
              "GKE handles several. Each entry is checked, and the first describes the pool.",
    .sources = {API_PROTO, GCLOUD_SOURCE},
};

static Machine make_machine(const PoolCheckContext *check) {
  const GkeCheckState *state = gke_get_check_state(check);
  Machine machine = {.chip_id = state->gpu_type->chip_id,
                     .accelerator_name = state->gpu_type->id,
                     .gpu_count = state->gpu_count,
                     .gpu_memory_gb = state->gpu_type->memory_gb};
  if (!state->machine) return machine;
  const char *explicit_name = GET_FIELD(check, MACHINE).string;
  machine.name = explicit_name ? explicit_name : state->machine->id;
  machine.fraction_denominator = state->machine->fraction_denominator;
  machine.vcpu_count = state->machine->vcpus;
  machine.ram_mib = state->machine->ram_mib;
  machine.is_arm = state->machine->series->has_arm_cpu;
  return machine;
}

static void set_capacity_gpus(PoolCheckContext *check) {
  GkeCheckState *state = gke_get_check_state(check);
  Capacity *capacity = check->capacity;
  if (!state->gpu_count && gke_get_built_in_gpu(check) &&
      check->pool->unknown_fields & (FIELD(COUNT) | FIELD(ACCELERATORS)))
    state->gpu_count = state->machine->gpu_count;
  if (state->gpu_type)
    pool_check_set_machine(check, make_machine(check));
  else if (state->gpu_count)
    capacity->gpus_per_machine = (accel_range){state->gpu_count, state->gpu_count};
  if (state->partition) {
    capacity->partition_size = state->partition->id;
    capacity->mig_profile = state->partition->nvidia_profile ? state->partition->nvidia_profile
                                                             : capacity->partition_size;
    capacity->partitions_per_gpu = state->partition->count_per_gpu;
  }
  capacity->sharing = state->sharing;
  capacity->client_count = state->client_count;
  if (pool_check_can_use_fields(check, GPU_DIVISION_FIELDS) &&
      (state->partition || !IS_SET(check, PARTITION)))
    capacity->advertised_gpu_count = (int64_t)state->gpu_count *
                                     (state->partition ? capacity->partitions_per_gpu : 1) *
                                     (state->client_count ? state->client_count : 1);
  capacity->driver = gke_resolve_driver(check);
}

static void check_accelerator(PoolCheckContext *check, const Accelerator *accelerator) {
  GkeCheckState *state = gke_get_check_state(check);
  pool_check_select_accelerator(check, accelerator);
  state->gpu_type = nullptr;
  state->partition = nullptr;
  state->gpu_count = state->client_count = 0;
  state->sharing = SHARING_NONE;
  state->driver_selection = DRIVER_UNKNOWN;
  pool_check_run_stage(check, GKE_STAGE_ACCELERATOR);
}

/* Checks the accelerators after the selected one, and then selects that again, because it describes
 * the pool. */
static void check_extra_accelerators(PoolCheckContext *check) {
  GkeCheckState *state = gke_get_check_state(check);
  const GkeCheckState first_state = *state;
  const Accelerator *first_accelerator = check->accelerator,
                    *second_accelerator = first_accelerator->next;
  const FieldSet first_unusable_fields = check->unusable_fields & ALL_ACCELERATOR_FIELDS;
  pool_check_select_accelerator(check, second_accelerator);
  REPORT(check, rule_several_accelerators, FIELD_GPU, "the pool has more than one accelerator");
  ADD_HINT(check, "use one accelerator with the total count; other GPU types need a separate pool");
  check->capacity->unresolved_fields |= FIELD(ACCELERATORS);
  check->capacity->advertised_gpu_count = 0;
  for (const Accelerator *accelerator = second_accelerator; accelerator;
       accelerator = accelerator->next)
    check_accelerator(check, accelerator);

  pool_check_select_accelerator(check, first_accelerator);
  check->unusable_fields |= first_unusable_fields;
  state->gpu_type = first_state.gpu_type;
  state->gpu_count = first_state.gpu_count;
  state->partition = first_state.partition;
  state->sharing = first_state.sharing;
  state->client_count = first_state.client_count;
  state->driver_selection = first_state.driver_selection;
}

static void check_pool(PoolCheckContext *check) {
  GkeCheckState state = {.limits = catalog_get_gke_limits(check->catalog)};
  const Accelerator *first_accelerator = check->pool->accelerators;
  check->provider_state = &state;
  pool_check_run_stage(check, GKE_STAGE_SETUP);
  if (check->pool->is_cpu_only) {
    pool_check_run_stage(check, GKE_STAGE_CPU_ONLY);
  } else {
    check_accelerator(check, first_accelerator);
    set_capacity_gpus(check);
  }
  if (first_accelerator && first_accelerator->next) check_extra_accelerators(check);
  if (!check->pool->is_standalone_accelerator) pool_check_run_stage(check, GKE_STAGE_POOL);

  check->capacity->is_spot =
      GET_FIELD(check, SPOT).boolean || GET_FIELD(check, PREEMPTIBLE).boolean;
  check->capacity->machine_count = gke_get_node_count_range(check);
  check->capacity->zone_machine_count = gke_get_zone_node_count_range(check);
  check->provider_state = nullptr;
}

static void apply_defaults(RuleContext *context, Pool *pool, const Capacity *capacity) {
  if (!capacity->machines.count) return;
  const Machine *machine = capacity->machines.items;
  if (machine->name) {
    pool_set_default(pool, nullptr, FIELD_MACHINE, field_make_string(machine->name, nullptr));
    /* The machine was selected to satisfy these. */
    if (field_is_set(&pool->fields[FIELD_VCPUS_MIN])) pool->fields[FIELD_VCPUS_MIN] = (Field){};
    if (field_is_set(&pool->fields[FIELD_RAM_MIN])) pool->fields[FIELD_RAM_MIN] = (Field){};
  }
  if (pool->unusable_fields & FIELD(ACCELERATORS)) return;
  Accelerator *first_accelerator =
      pool->accelerators ? pool->accelerators : pool_add_accelerator(context->arena, pool, nullptr);
  if (field_is_set(&first_accelerator->fields[FIELD_GPU]))
    first_accelerator->fields[FIELD_GPU].string = machine->accelerator_name;
  for (Accelerator *accelerator = first_accelerator->next; accelerator;
       accelerator = accelerator->next) {
    Field *gpu_field = &accelerator->fields[FIELD_GPU];
    const GkeAccelerator *gpu_type = gke_find_gpu_type_by_chip(context->catalog, gpu_field->string);
    if (gpu_type) gpu_field->string = gpu_type->id;
  }
  pool_set_default(pool, first_accelerator, FIELD_GPU,
                   field_make_string(machine->accelerator_name, nullptr));
  if (machine->gpu_count)
    pool_set_default(pool, first_accelerator, FIELD_COUNT,
                     field_make_integer(machine->gpu_count, nullptr));
}

static const EnumField enum_fields[] = {
    {FIELD_DRIVER, STRING_ARRAY("DEFAULT", "LATEST", "INSTALLATION_DISABLED")},
    {FIELD_LOCATION_POLICY, STRING_ARRAY("ANY", "BALANCED")},
    {FIELD_UPGRADE_STRATEGY, STRING_ARRAY("SURGE", "BLUE_GREEN", "SHORT_LIVED")},
    {FIELD_CONFIDENTIAL_TYPE, STRING_ARRAY("SEV", "SEV_SNP", "TDX")},
    {},
};

static const RuleGroup pool_rules = {
    .rules = RULE_LIST(&rule_several_accelerators),
};

const ProviderRules gke_provider_rules = {
    .groups = RULE_GROUPS(
        &gke_gpu_rules, &pool_rules, &gke_machine_rules, &gke_count_rules, &gke_machine_size_rules,
        &gke_image_rules, &gke_fraction_rules, &gke_sharing_rules, &gke_confidential_rules,
        &gke_sandbox_rules, &gke_secure_boot_rules, &gke_disk_rules, &gke_networking_rules,
        &gke_version_rules, &gke_driver_rules, &gke_provisioning_rules, &gke_node_rules,
        &gke_placement_rules, &gke_metadata_rules, &gke_resource_limit_rules, &gke_zone_rules),
    .non_capacity_fields = FIELD(DISK_SIZE) | FIELD(SERVICE_ACCOUNT) | FIELD(RESERVATION_KEY) |
                           FIELD(RESERVATION_NAMES) | FIELD(CLUSTER) | FIELD(LOCATION) |
                           FIELD(PROJECT) | GKE_NODE_SETTING_FIELDS | GKE_SCHEDULING_FIELDS,
    .checked_non_capacity_fields =
        FIELD(DISK_SIZE) |
        (GKE_NODE_SETTING_FIELDS & ~(FIELD(MAX_SURGE) | FIELD(MAX_UNAVAILABLE) |
                                     FIELD(PLACEMENT_POLICY) | FIELD(NAME_PREFIX))),
    .enum_fields = enum_fields,
    .check_pool = check_pool,
    .check_resource_limits = gke_check_resource_limits,
    .check_parent_gpu_limit = gke_check_parent_gpu_limit,
    .apply_render_defaults = apply_defaults,
};
