/* The output of `show` for a node pool, and of `gpus` for an accelerator type. */
#include "report/summary.h"

#include <inttypes.h>

#include "base/number.h"
#include "providers/gke/catalog.h"
#include "providers/gke/provider.h"
#include "report/quota_summary.h"

/* Building the result of `show` */

/* The capacity describes only the first accelerator. */
static bool may_have_other_chips(const PoolSummaryBuilder *builder) {
  const Accelerator *first_accelerator = builder->pool->accelerators;
  return first_accelerator && first_accelerator->next;
}

static void add_pool_details(const PoolSummaryBuilder *builder) {
  summary_add_gpu_division(builder);
  const accel_range size_per_zone = builder->capacity->zone_machine_count;
  if (size_per_zone.max)
    summary_add_range(builder->arena, builder->entry, "size_per_zone", size_per_zone);
}

/* Returns the GPU count per node, or -1 if it is unknown or the pool's count differs from its
 * machine's. */
static int64_t get_max_node_gpus(const PoolSummaryBuilder *builder) {
  const Accelerator *first_accelerator = builder->pool->accelerators;
  const Field *count_field = first_accelerator ? &first_accelerator->fields[FIELD_COUNT] : nullptr;
  const int64_t max_gpu_count = builder->capacity->gpus_per_machine.max;
  if (builder->capacity->machines.count && may_have_other_chips(builder)) return -1;
  return count_field && field_is_set(count_field) && count_field->integer != max_gpu_count
             ? -1
             : max_gpu_count;
}

/* Compute Engine has a quota for each accelerator type. */
static QuotaScope get_quota_scope(const PoolSummaryBuilder *builder) {
  const Capacity *capacity = builder->capacity;
  const Field *project = &builder->pool->fields[FIELD_PROJECT];
  const bool is_sensitive = node_is_sensitive(project->origin);
  return (QuotaScope){
      .account = is_sensitive ? nullptr : project->string,
      .market = builder->market,
      .quota_name = capacity->machines.count ? capacity->machines.items->accelerator_name : nullptr,
      .has_sensitive_account = is_sensitive};
}

static void add_quota(const PoolSummaryBuilder *builder, int64_t max_gpu_count) {
  if (!builder->market || builder->capacity->unresolved_fields & FIELD(ACCELERATORS))
    max_gpu_count = -1;
  const QuotaScope scope = get_quota_scope(builder);
  quota_summary_add_pool(builder, scope, scope.quota_name ? max_gpu_count : -1);
  if (max_gpu_count < 0) return;
  Node *quota = node_add_map(builder->arena, builder->entry, "quota");
  node_add_integer(builder->arena, quota, "gpus", max_gpu_count);
  node_add_string(builder->arena, quota, "market", builder->market);
}

/* Printing the result of `show` */

static void print_size_and_quota(Printer *printer, const Node *pool) {
  const Node *size_per_zone = node_get(pool, "size_per_zone"), *quota = node_get(pool, "quota");
  if (size_per_zone && !node_get(node_get(pool, "size"), "max"))
    PRINT_PROPERTY(printer, "nodes", "%s per zone",
                   summary_format_range(printer->arena, size_per_zone));
  else
    summary_print_pool_size(printer, "nodes", pool);
  if (!quota) return;
  int64_t gpu_count = node_get_integer(quota, "gpus");
  PRINT_PROPERTY(printer, "quota", "%" PRId64 " %s GPU%s at full size", gpu_count,
                 node_get_string(quota, "market"), get_plural_suffix(gpu_count));
}

/* Building and printing the result of `gpus` */

static void add_offered_machines(const ChipSummaryBuilder *builder, Node *machines,
                                 const GkeAccelerator *base_type) {
  Arena *arena = builder->arena;
  LIST_FOREACH (GkeMachine, machine, catalog_get_gke_machines(builder->catalog))
    if (machine->built_in_accelerator == base_type)
      summary_append_machine(arena, machines,
                             &(Machine){.name = machine->id,
                                        .gpu_count = machine->gpu_count,
                                        .fraction_denominator = machine->fraction_denominator,
                                        .vcpu_count = machine->vcpus,
                                        .ram_mib = machine->ram_mib});
  LIST_FOREACH (GkeSeries, series, catalog_get_gke_series(builder->catalog)) {
    if (!series->can_attach_gpus) continue;
    LIST_FOREACH (GkeAttachmentLimits, attachment, base_type->attachments) {
      Machine largest_machine = {.name = string_format(arena, "%s-*", series->id),
                                 .gpu_count = attachment->gpu_count,
                                 .vcpu_count = attachment->max_vcpus,
                                 .ram_mib = attachment->max_ram_mib};
      node_add_boolean(arena, summary_append_machine(arena, machines, &largest_machine), "at_most",
                       true);
    }
  }
}

static void add_offer(ChipSummaryBuilder *builder, Node *offers,
                      const GkeAccelerator *accelerator) {
  Arena *arena = builder->arena;
  Node *offer = summary_append_named_map(arena, offers, "accelerator", accelerator->id);
  AvailabilityPeriod period = {.removal_date = accelerator->removal_date};
  node_add_boolean(arena, offer, "offered", period_may_include(&period, builder->as_of));
  summary_add_date(arena, offer, "ends", accelerator->removal_date);
  node_add_string(arena, offer, "doubt", uncertainty_get_name(accelerator->support_uncertainty));
  node_add_string(arena, offer, "base", accelerator->base_type_id);
  add_offered_machines(builder, node_add_list(arena, offer, "machines"), accelerator->base_type);
  Node *partitions = node_add_list(arena, offer, "partitions");
  LIST_FOREACH (GkePartition, partition, accelerator->partitions)
    node_append(partitions, node_new_string(arena, partition->id));
  summary_add_citations(builder, accelerator->sources);
}

static void add_offers(ChipSummaryBuilder *builder, Node *offers) {
  LIST_FOREACH (GkeAccelerator, accelerator, catalog_get_gke_accelerators(builder->catalog))
    if (string_equal(accelerator->chip_id, builder->chip->id))
      add_offer(builder, offers, accelerator);
}

static void print_offer_details(Printer *printer, const Node *offer) {
  summary_print_offer_list(printer, "partitions", node_get(offer, "partitions"));
}

static void print_machines(Printer *printer, const Node *pool) {
  summary_print_node(printer, pool, "nvidia.com/gpu");
}

const ProviderSummary gke_provider_summary = {
    .may_have_other_chips = may_have_other_chips,
    .add_pool_details = add_pool_details,
    .get_max_gpus_per_machine = get_max_node_gpus,
    .get_quota_scope = get_quota_scope,
    .add_quota = add_quota,
    .quota_keys = &(const QuotaSummaryKeys){.list = "node_pool_quotas",
                                            .quota_name = "accelerator",
                                            .account = "project",
                                            .pool_count = "pools",
                                            .uncounted_count = "uncounted_pools"},
    .print_machines = print_machines,
    .print_size = print_size_and_quota,
    .add_offers = add_offers,
    .print_offer_details = print_offer_details,
};
