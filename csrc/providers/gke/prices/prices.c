#include "providers/gke/prices/prices.h"

#include <strings.h>

#include "base/number.h"
#include "providers/gke/catalog.h"
#include "providers/gke/fields.h"
#include "providers/gke/prices/catalog.h"
#include "providers/gke/prices/rate_ids.h"

/* Preemptible VMs have the prices of Spot VMs. */
static const char *get_market(const Pool *pool, const Capacity *capacity) {
  if (capacity->unresolved_fields & (FIELD(SPOT) | FIELD(PREEMPTIBLE) | FIELD(FLEX_START)))
    return nullptr;
  if (capacity->is_spot) return "spot";
  if (string_equal(pool->fields[FIELD_RESERVATION_AFFINITY].string, "SPECIFIC_RESERVATION"))
    return "reserved";
  return gke_pool_is_flex_start_or_queued(pool) ? "flex-start" : "on-demand";
}

static bool can_price_pool(const Pool *pool, const Capacity *capacity) {
  FieldSet price_fields = ESSENTIAL_FIELDS | FIELD(COUNT) | FIELD(IMAGE) | GKE_LOCAL_SSD_FIELDS |
                          FIELD(CONFIDENTIAL) | FIELD(CONFIDENTIAL_TYPE);
  if (!capacity->is_spot) price_fields |= FIELD(QUEUED_PROVISIONING) | FIELD(RESERVATION_AFFINITY);
  /* The rules leave the machine type of a CPU-only pool unresolved, since they cannot check it. */
  const FieldSet unresolved_fields =
      capacity->unresolved_fields & ~(pool->is_cpu_only ? FIELD(MACHINE) : 0);
  if ((pool->unusable_fields | unresolved_fields) & price_fields) return false;
  /* Otherwise GKE selects the machine type, or the input omits it. */
  const bool has_unknown_machine =
      pool->is_standalone_accelerator || pool->fields[FIELD_IS_AUTO_CREATED].boolean;
  return !has_unknown_machine || field_is_set(&pool->fields[FIELD_MACHINE]);
}

static bool is_windows(const Pool *pool, const Capacity *) {
  constexpr char prefix[] = "WINDOWS";
  const char *image = pool->fields[FIELD_IMAGE].string;
  return image && strncasecmp(image, prefix, sizeof prefix - 1) == 0;
}

static const char *format_rate_id(const PriceSum *sum, const char *owner, const char *component) {
  return string_format(sum->context->arena, "%s/%s", owner, component);
}

static void add_vcpus_and_ram(PriceSum *sum, const char *owner, int vcpu_count, int ram_mib) {
  price_sum_add(sum, format_rate_id(sum, owner, "vcpu"), vcpu_count, 1);
  price_sum_add(sum, format_rate_id(sum, owner, "gib"), ram_mib, MIB_PER_GIB);
}

/* Returns whether the sum lacks the machine's GPUs. `machine` is nullptr for a series without
 * GPUs. */
static bool add_machine(PriceSum *sum, const GkeMachine *machine, const char *series_id) {
  const char *name = sum->machine->name;
  const bool has_built_in_gpus = machine && machine->built_in_accelerator;
  const char *custom_size = strstr(name, "custom-");
  GkeMachine custom_machine = {};
  /* Extended memory has a rate of its own. */
  const bool is_custom = custom_size && !string_ends_with(name, "-ext") &&
                         gke_parse_custom_size(strchr(custom_size, '-') + 1, &custom_machine);
  if (price_sum_find_rate(sum, name) || (!is_custom && (custom_size || has_built_in_gpus))) {
    price_sum_add(sum, name, 1, 1);
    return !has_built_in_gpus;
  }
  const GkeMachineSize *size =
      machine ? nullptr : catalog_find_gke_machine_size(sum->context->catalog, name);
  if (is_custom)
    add_vcpus_and_ram(sum, string_format(sum->context->arena, "%s-custom", series_id),
                      custom_machine.vcpus, custom_machine.ram_mib);
  else if (machine)
    add_vcpus_and_ram(sum, series_id, machine->vcpus, machine->ram_mib);
  else if (size)
    add_vcpus_and_ram(sum, series_id, size->vcpus, size->ram_mib);
  else
    price_sum_add(sum, name, 1, 1);
  return true;
}

static void add_gpus(PriceSum *sum, bool is_billed_separately) {
  const GkeAccelerator *gpu_type =
      catalog_find_gke_accelerator(sum->context->catalog, sum->machine->accelerator_name);
  const int gpu_count = sum->machine->gpu_count;
  if (!gpu_type) return;
  if (!gpu_count) sum->hourly_usd = USD_UNKNOWN;
  if (is_billed_separately) price_sum_add(sum, gpu_type->base_type->id, gpu_count, 1);
  if (gpu_type != gpu_type->base_type)
    price_sum_add(sum, format_rate_id(sum, gpu_type->id, "license"), gpu_count, 1);
}

/* The price of a machine type includes the disks that it always has. */
static void add_local_ssds(PriceSum *sum, const GkeMachine *machine, const char *series_id) {
  if (machine ? machine->series->has_bundled_local_ssds || machine->may_default_to_local_ssds
              : string_ends_with(sum->machine->name, "lssd"))
    return;
  int64_t disk_count = 0;
  FIELD_SET_FOREACH (id, GKE_LOCAL_SSD_FIELDS)
    if (sum->pool->fields[id].integer > 0)
      disk_count = integer_add_saturating(disk_count, sum->pool->fields[id].integer);
  if (!disk_count) return;
  const bool is_standard = catalog_has_gke_standard_local_ssd(sum->context->catalog, series_id);
  sum->built_in_section = &gke_gpu_price_section;
  price_sum_add(sum, is_standard ? "local-ssd" : format_rate_id(sum, series_id, "local-ssd"),
                disk_count, 1);
}

static bool is_confidential(const Pool *pool) {
  return pool->fields[FIELD_CONFIDENTIAL].boolean || pool->fields[FIELD_CONFIDENTIAL_TYPE].string ||
         pool->fields[FIELD_CLUSTER_CONFIDENTIAL_TYPE].string;
}

static void add_rates(PriceSum *sum) {
  const char *name = sum->machine->name;
  GkeMachine custom_machine;
  const GkeMachine *machine =
      catalog_find_or_parse_gke_machine(sum->context->catalog, name, &custom_machine);
  const char *series_id = machine
                              ? machine->series_id
                              : string_copy_slice(sum->context->arena, name, strcspn(name, "-"));
  sum->built_in_section = machine ? &gke_gpu_price_section : &gke_cpu_price_section;
  add_gpus(sum, add_machine(sum, machine, series_id));
  add_local_ssds(sum, machine, series_id);
  if (is_confidential(sum->pool))
    price_sum_add(sum, format_rate_id(sum, name, "confidential"), 1, 1);
}

const ProviderPrices gke_provider_prices = {
    .get_market = get_market,
    .markets = (const Name[]){"on-demand", "spot", "flex-start", "reserved", nullptr},
    .can_price_pool = can_price_pool,
    .is_windows = is_windows,
    .add_rates = add_rates,
    .is_rate_id = gke_is_rate_id,
};
