/* The output of `show` for a fleet, and of `gpus` for an accelerator. */
#include "report/summary.h"

#include "providers/deadline/provider.h"
#include "providers/deadline/quota.h"
#include "providers/deadline/runtime_queries.h"
#include "providers/deadline/runtimes.h"

static int64_t get_max_worker_gpus(const PoolSummaryBuilder *builder) {
  return deadline_get_quota_gpus_per_worker(builder->pool, builder->capacity);
}

static void print_workers(Printer *printer, const Node *pool) {
  summary_print_shapes(printer, pool);
  if (!node_get(pool, "customer_managed")) return;
  const char *gpu_count_text = summary_format_range(printer->arena, node_get(pool, "gpus"));
  const char *memory_text = summary_format_mib(printer->arena, pool, "declared_mib");
  if (gpu_count_text) PRINT_PROPERTY(printer, "GPUs", "%s per worker", gpu_count_text);
  if (memory_text)
    PRINT_PROPERTY(printer, "memory", "%s or more per GPU, as declared", memory_text);
}

static void print_size_and_quota(Printer *printer, const Node *pool) {
  summary_print_pool_size(printer, "workers", pool);
  deadline_print_quota(printer, pool);
}

static void add_offered_instances(const ChipSummaryBuilder *builder, Node *machines,
                                  const DeadlineAccelerator *gpu) {
  LIST_FOREACH (DeadlineInstance, instance, catalog_get_deadline_instances(builder->catalog))
    if (instance->family->accelerator == gpu &&
        period_may_include(&instance->family->period, builder->as_of))
      summary_append_machine(builder->arena, machines,
                             &(Machine){.name = instance->id,
                                        .gpu_count = instance->gpu_count,
                                        .fraction_denominator = instance->fraction_denominator,
                                        .vcpu_count = instance->vcpus,
                                        .ram_mib = instance->ram_mib});
}

static void add_offer(ChipSummaryBuilder *builder, Node *offers, const DeadlineAccelerator *gpu) {
  Arena *arena = builder->arena;
  Node *offer = summary_append_named_map(arena, offers, "accelerator", gpu->id);
  bool is_offered = period_may_include(&gpu->period, builder->as_of);
  node_add_boolean(arena, offer, "offered", is_offered);
  summary_add_date(arena, offer, "since", gpu->period.first_listed);
  summary_add_date(arena, offer, "ends", gpu->period.removal_date);
  if (is_offered && !period_includes(&gpu->period, builder->as_of))
    node_add_string(arena, offer, "doubt", uncertainty_get_name(UNCERTAINTY_UNCONFIRMED));
  add_offered_instances(builder, node_add_list(arena, offer, "machines"), gpu);
  deadline_add_runtimes(arena, builder->catalog, builder->as_of, gpu, offer);
  const DeadlineRuntime *successor =
      deadline_resolve_latest(builder->catalog, builder->as_of,
                              &(DeadlineAcceleratorArray){.items = &gpu, .count = 1})
          .possible_successor;
  if (successor) node_add_string(arena, offer, "possible_latest", successor->id);
  summary_add_citations(builder, gpu->sources);
}

static void add_offers(ChipSummaryBuilder *builder, Node *offers) {
  LIST_FOREACH (DeadlineAccelerator, gpu, catalog_get_deadline_accelerators(builder->catalog))
    if (string_equal(gpu->chip_id, builder->chip->id)) add_offer(builder, offers, gpu);
}

static void print_offer_details(Printer *printer, const Node *offer) {
  summary_print_offer_list(printer, "runtimes", node_get(offer, "runtimes"));
  const char *successor = node_get_string(offer, "possible_latest");
  print_line(printer, "%*slatest: %s%s%s", SUMMARY_INDENT, "", node_get_string(offer, "latest"),
             successor ? " to " : "", successor ? successor : "");
}

const ProviderSummary deadline_provider_summary = {
    /* A fleet may launch a fractional GPU without requesting one. */
    .separates_fractional_machines = true,
    .get_max_gpus_per_machine = get_max_worker_gpus,
    .get_quota_scope = deadline_get_quota_scope,
    .add_quota = deadline_add_quota,
    .quota_keys = &(const QuotaSummaryKeys){.list = "fleet_quotas",
                                            .quota_name = "code",
                                            .pool_count = "fleets",
                                            .uncounted_count = "uncounted_fleets"},
    .print_machines = print_workers,
    .print_size = print_size_and_quota,
    .add_offers = add_offers,
    .print_offer_details = print_offer_details,
};
