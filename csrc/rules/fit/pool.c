/* Evaluates a workload on a pool: it must run in one job's share of each machine that may launch.
 */
#include "base/number.h"
#include "rules/fit/count.h"
#include "rules/fit/evaluate.h"
#include "rules/fit/hardware.h"
#include "rules/fit/machine_size.h"
#include "rules/fit/memory/total.h"
#include "rules/fit/provider_fit.h"
#include "rules/fit/result.h"

typedef struct {
  FitContext *fit;
  Arena *arena;
  const Workload *workload;
  const Pool *pool;
  const Capacity *capacity;
  bool is_pool_valid;
  size_t first_finding_index;
  FitEvaluation machine_evaluation; /* Its verdict applies to every chip of the pool. */
} PoolFitContext;

static const char *format_share_name(Arena *arena, const Capacity *capacity,
                                     const Machine *machine) {
  const char *share_name = nullptr;
  if (capacity->partition_size)
    share_name = STRING_CONCATENATE(arena, "a ", capacity->partition_size, " partition of ",
                                    machine->chip_id);
  else if (machine->fraction_denominator)
    share_name = string_format(arena, "1/%d of %s on %s", machine->fraction_denominator,
                               machine->chip_id, machine->name);
  if (capacity->sharing != SHARING_MPS || !capacity->client_count) return share_name;
  return string_format(arena, "an MPS client's 1/%d of %s", capacity->client_count,
                       share_name ? share_name : machine->chip_id);
}

/* Returns the accelerator that requests the GPU of `machine`, otherwise the first. */
static const Accelerator *find_machine_accelerator(const Pool *pool, const Machine *machine) {
  for (const Accelerator *accelerator = pool->accelerators; machine && accelerator;
       accelerator = accelerator->next) {
    const char *gpu_name = accelerator->fields[FIELD_GPU].string;
    if (string_equal(gpu_name, machine->accelerator_name) ||
        string_equal(gpu_name, machine->chip_id))
      return accelerator;
  }
  return pool->accelerators;
}

/* `machine` may be nullptr. */
static FitTarget make_pool_target(const PoolFitContext *pool_fit, const Machine *machine) {
  const Pool *pool = pool_fit->pool;
  const Accelerator *accelerator = find_machine_accelerator(pool, machine);
  FieldId driver_field = provider_get_fit(pool->provider)->driver_field;
  return (FitTarget){
      .gpu_name = "the pool's GPU",
      .is_windows = pool_fit->capacity->is_windows,
      .pool = pool,
      .capacity = pool_fit->capacity,
      .machine = machine,
      .gpu_location =
          accelerator ? pool_get_field_location(pool, accelerator, FIELD_GPU) : pool->location,
      .driver_location =
          accelerator ? pool_get_field_location(pool, accelerator, driver_field) : pool->location};
}

static DriverArray list_machine_drivers(const PoolFitContext *pool_fit, const Capacity *capacity,
                                        const FitTarget *target) {
  Catalog *catalog = pool_fit->fit->rule_context->catalog;
  PoolDriver pool_driver =
      target->machine ? capacity_get_driver(catalog, capacity, target->machine) : capacity->driver;
  if (pool_driver.jetpack.part_count)
    return fit_target_list_jetpacks(pool_fit->arena, catalog, target, pool_driver.jetpack);
  DriverArray drivers = {};
  if (pool_driver.min_cuda.part_count) {
    *ARRAY_PUSH(pool_fit->arena, &drivers) =
        driver_from_cuda_version(catalog, pool_driver.min_cuda, target->is_jetson);
    return drivers;
  }
  if (!pool_driver.min_branch || pool_driver.min_branch != pool_driver.max_branch)
    return fit_target_list_drivers(pool_fit->arena, catalog, target, pool_driver.min_branch,
                                   pool_driver.max_branch);
  Driver *only_driver = ARRAY_PUSH(pool_fit->arena, &drivers);
  *only_driver = pool_driver.release.part_count
                     ? driver_from_release(catalog, pool_driver.release)
                     : driver_from_branch_number(catalog, pool_driver.min_branch);
  only_driver->allows_later_release = pool_driver.runtime != nullptr;
  return drivers;
}

/* Returns a target without `possible_drivers`, which suffices to compare memory. */
static FitTarget make_machine_target(const PoolFitContext *pool_fit, const Machine *machine) {
  Catalog *catalog = pool_fit->fit->rule_context->catalog;
  GpuMemory memory = capacity_get_gpu_memory(catalog, pool_fit->capacity, machine);
  FitTarget target = make_pool_target(pool_fit, machine);
  target.gpu_name = machine->chip_id;
  target.chip = catalog_find_chip(catalog, machine->chip_id);
  /* A cloud offers a partition only with a driver that supports it. */
  if (pool_fit->capacity->mig_profile &&
      provider_get_fit(pool_fit->pool->provider)->describes_existing_machines)
    fit_target_select_partition(pool_fit->arena, catalog, &target, pool_fit->capacity->mig_profile);
  target.gpu_share_name = format_share_name(pool_fit->arena, pool_fit->capacity, machine);
  target.capability = target.chip ? target.chip->capability : 0;
  target.is_jetson = target.chip && target.chip->kind == CHIP_JETSON;
  target.usable_bytes =
      pool_fit->capacity->unresolved_fields & (GPU_DIVISION_FIELDS | FIELD(MACHINE))
          ? 0
          : memory.usable_mib * MIB;
  target.nominal_bytes = memory.nominal_mib * MIB;
  target.is_usable_estimated = memory.is_estimated;
  if (machine->name || machine->is_arm || !(pool_fit->capacity->unresolved_fields & FIELD(ARCH)))
    target.cpu_arch = machine->is_arm ? "arm64" : "x86_64";
  return target;
}

static void report_issues(PoolFitContext *pool_fit, FitEvaluation *evaluation) {
  /* In a check, an unknown value already has a note, and an invalid one already has an error. */
  evaluation->omits_unchecked_notes = (!pool_fit->fit->result_arena || !pool_fit->is_pool_valid) &&
                                      pool_fit->capacity->unresolved_fields;
  evaluation_report_issues(evaluation, pool_fit->first_finding_index);
}

static void finish_evaluation(PoolFitContext *pool_fit, FitEvaluation *evaluation) {
  report_issues(pool_fit, evaluation);
  verdict_merge(&evaluation->verdict, pool_fit->machine_evaluation.verdict);
  verdict_merge(&pool_fit->fit->verdict, evaluation->verdict);
  evaluation_copy_reasons(evaluation, &pool_fit->machine_evaluation);
  Node *target_node = fit_add_target_node(pool_fit->fit, evaluation);
  if (!target_node) return;
  evaluation_write_required_gpu_count(evaluation, target_node);
  Arena *result_arena = pool_fit->fit->result_arena;
  const Machine *machine = evaluation->target.machine;
  node_add_string(result_arena, target_node, "pool", pool_fit->pool->fields[FIELD_NAME].string);
  node_add_string(result_arena, target_node, "environment", pool_fit->pool->environment);
  node_add_string(result_arena, target_node, "provider", pool_fit->pool->provider->name);
  if (pool_fit->pool->is_cpu_only) node_add_boolean(result_arena, target_node, "cpu_only", true);
  node_add_string(result_arena, target_node, "partition", pool_fit->capacity->partition_size);
  Node *machine_names = node_add_list(result_arena, target_node, "machines");
  LIST_FOREACH (Machine, other_machine, pool_fit->capacity->machines)
    if (machine && other_machine->name && string_equal(other_machine->chip_id, machine->chip_id))
      node_append(machine_names, node_new_string(result_arena, other_machine->name));
}

/* Returns any whole-GPU machine with `chip`, since they are equivalent here, or, if
 * `is_fractional`, the one with the smallest fraction. */
static const Machine *find_representative_machine(const Capacity *capacity, const char *chip,
                                                  bool is_fractional) {
  const Machine *representative = nullptr;
  LIST_FOREACH (Machine, machine, capacity->machines)
    if (string_equal(machine->chip_id, chip) &&
        (machine->fraction_denominator != 0) == is_fractional &&
        (!representative || machine->fraction_denominator > representative->fraction_denominator))
      representative = machine;
  return representative;
}

static const char *format_exclusion_hint(const PoolFitContext *pool_fit, const char *chip) {
  const ProviderFit *provider_fit = provider_get_fit(pool_fit->pool->provider);
  if (!provider_fit->format_exclusion_hint) return nullptr;
  StringList undersized_machine_names = {};
  LIST_FOREACH (Machine, machine, pool_fit->capacity->machines) {
    GpuMemory memory =
        capacity_get_gpu_memory(pool_fit->fit->rule_context->catalog, pool_fit->capacity, machine);
    if (string_equal(machine->chip_id, chip) &&
        memory.usable_mib * MIB < pool_fit->workload->memory_bytes)
      string_list_add_unique(pool_fit->arena, &undersized_machine_names, machine->name);
  }
  return provider_fit->format_exclusion_hint(pool_fit->arena, pool_fit->pool,
                                             &undersized_machine_names);
}

/* Checks the memory of `fractional_machine`, in a pool that also has whole GPUs of the chip with
 * enough memory for the workload. */
static void check_fractional_gpu(PoolFitContext *pool_fit, FitEvaluation *evaluation,
                                 const Machine *fractional_machine) {
  FitEvaluation fraction_evaluation = evaluation_make(
      pool_fit->fit, pool_fit->workload, make_machine_target(pool_fit, fractional_machine));
  evaluation_check_memory(&fraction_evaluation);
  if (!fraction_evaluation.issues.count) return;
  const FitIssue *memory_issue = fraction_evaluation.issues.items;
  bool is_uncertain =
      fractional_machine->is_unconfirmed || capacity_has_unresolved_filter(pool_fit->capacity);
  FitIssue *issue = evaluation_add_issue(evaluation, memory_issue->rule,
                                         is_uncertain ? VERDICT_MAY_RUN : memory_issue->verdict,
                                         REQUIREMENT_MEMORY);
  if (!issue) return;
  issue->message = memory_issue->message;
  issue->hint = format_exclusion_hint(pool_fit, fractional_machine->chip_id);
}

/* A driver branch that is only probable must not cause a failure, so this repeats a failed
 * evaluation with every branch that the pool could have. */
static void retry_with_confirmed_drivers(PoolFitContext *pool_fit, FitEvaluation *evaluation) {
  Capacity confirmed_capacity = *pool_fit->capacity;
  if (!confirmed_capacity.driver.confirmed_min_branch) return;
  confirmed_capacity.driver.min_branch = confirmed_capacity.driver.confirmed_min_branch;
  FitTarget target = evaluation->target;
  target.possible_drivers = list_machine_drivers(pool_fit, &confirmed_capacity, &target);
  *evaluation = evaluation_make(pool_fit->fit, pool_fit->workload, target);
  evaluation_run(evaluation);
}

/* Unlike the other requirements, the total memory depends on both the chip and the machine. */
static void check_total_memory(PoolFitContext *pool_fit, FitEvaluation *evaluation) {
  if (!pool_fit->workload->total_memory_bytes) return;
  const Machine *chip_machine = evaluation->target.machine;
  ARRAY(FitTarget) targets = {};
  LIST_FOREACH (Machine, machine, pool_fit->capacity->machines)
    if (chip_machine && string_equal(machine->chip_id, chip_machine->chip_id))
      *ARRAY_PUSH(pool_fit->arena, &targets) = make_machine_target(pool_fit, machine);
  if (!targets.count) *ARRAY_PUSH(pool_fit->arena, &targets) = evaluation->target;
  evaluation_check_total_memory_of_machines(evaluation, targets.items, targets.count);
  const int64_t required_count = evaluation_get_required_gpu_count(evaluation);
  if (required_count > pool_fit->fit->required_gpu_count)
    pool_fit->fit->required_gpu_count = required_count;
}

static void evaluate_chip(PoolFitContext *pool_fit, const char *chip) {
  const Machine *whole_gpu_machine = find_representative_machine(pool_fit->capacity, chip, false);
  const Machine *fractional_machine = find_representative_machine(pool_fit->capacity, chip, true);
  FitTarget target =
      make_machine_target(pool_fit, whole_gpu_machine ? whole_gpu_machine : fractional_machine);
  target.possible_drivers = list_machine_drivers(pool_fit, pool_fit->capacity, &target);
  FitEvaluation evaluation = evaluation_make(pool_fit->fit, pool_fit->workload, target);
  evaluation_run(&evaluation);
  if (evaluation.verdict == VERDICT_FAILS) retry_with_confirmed_drivers(pool_fit, &evaluation);
  if (whole_gpu_machine && fractional_machine &&
      pool_fit->workload->memory_bytes <= evaluation.target.usable_bytes)
    check_fractional_gpu(pool_fit, &evaluation, fractional_machine);
  check_total_memory(pool_fit, &evaluation);
  finish_evaluation(pool_fit, &evaluation);
}

static void apply_reported_gpu(const Capacity *capacity, FitTarget *target) {
  target->capability = capacity->reported_capability;
  if (!capacity->reported_gpu_memory_mib) return;
  const int client_count = capacity->sharing == SHARING_MPS ? capacity->client_count : 1;
  const GpuMemory memory = gpu_memory_from_total(
      nullptr, capacity->reported_gpu_memory_mib / client_count, capacity->gpu_memory_kind);
  target->nominal_bytes = memory.nominal_mib * MIB;
  target->usable_bytes = memory.usable_mib * MIB;
  target->is_usable_estimated = memory.is_estimated;
}

/* Evaluates a pool that names no GPU, or whose GPU is not known before deployment. */
static void evaluate_unknown_chip(PoolFitContext *pool_fit) {
  const Capacity *capacity = pool_fit->capacity;
  FitTarget target = make_pool_target(pool_fit, nullptr);
  target.usable_bytes = capacity->declared_gpu_memory_mib * MIB;
  target.nominal_bytes = pool_fit->pool->fields[FIELD_GPU_MEMORY_MAX].integer * MIB;
  if (target.usable_bytes)
    target.gpu_share_name = string_format(pool_fit->arena, "the smallest GPU that the %s declares",
                                          capacity->provider->pool_noun);
  apply_reported_gpu(capacity, &target);
  target.cpu_arch = pool_fit->pool->fields[FIELD_ARCH].string;
  target.possible_drivers =
      provider_get_fit(capacity->provider)->describes_existing_machines
          ? list_machine_drivers(pool_fit, capacity, &target)
          : fit_target_list_drivers(pool_fit->arena, pool_fit->fit->rule_context->catalog, &target,
                                    capacity->driver.min_branch, capacity->driver.max_branch);
  FitEvaluation evaluation = evaluation_make(pool_fit->fit, pool_fit->workload, target);
  evaluation_run(&evaluation);
  check_total_memory(pool_fit, &evaluation);
  finish_evaluation(pool_fit, &evaluation);
}

static void evaluate_pool(PoolFitContext *pool_fit) {
  const Capacity *capacity = pool_fit->capacity;
  evaluation_check_gpu_presence(&pool_fit->machine_evaluation);
  if (capacity->gpus_per_machine.max == 0 &&
      pool_fit->machine_evaluation.verdict == VERDICT_FAILS) { /* One finding is enough. */
    FitEvaluation evaluation =
        evaluation_make(pool_fit->fit, pool_fit->workload, make_pool_target(pool_fit, nullptr));
    report_issues(pool_fit, &pool_fit->machine_evaluation);
    finish_evaluation(pool_fit, &evaluation);
    return;
  }
  evaluation_check_gpu_count(&pool_fit->machine_evaluation);
  evaluation_check_machine_size(&pool_fit->machine_evaluation);
  report_issues(pool_fit, &pool_fit->machine_evaluation);
  if (capacity->machines.count && capacity->unresolved_fields & FIELD(GPU)) {
    FitEvaluation unknown_gpu_evaluation =
        evaluation_make(pool_fit->fit, pool_fit->workload, make_pool_target(pool_fit, nullptr));
    evaluation_add_unchecked(
        &unknown_gpu_evaluation, REQUIREMENT_CAPABILITY,
        string_format(pool_fit->arena, "one of the %s's GPUs", capacity->provider->pool_noun));
    report_issues(pool_fit, &unknown_gpu_evaluation);
    verdict_merge(&pool_fit->machine_evaluation.verdict, unknown_gpu_evaluation.verdict);
  }
  StringList chips = {};
  LIST_FOREACH (Machine, machine, capacity->machines)
    string_list_add_unique(pool_fit->arena, &chips, machine->chip_id);
  for (size_t i = 0; i < chips.count; i++) evaluate_chip(pool_fit, chips.items[i]);
  if (!chips.count) evaluate_unknown_chip(pool_fit);
}

/* A workload for all pools concerns those with GPUs, so a CPU-only pool is only listed. */
static void skip_cpu_pool(FitContext *fit, const Pool *pool) {
  const char *name = pool->fields[FIELD_NAME].string;
  if (!fit->cpu_pool_names) fit->cpu_pool_names = node_new(fit->result_arena, NODE_LIST);
  node_append(fit->cpu_pool_names, node_new_string(fit->result_arena, name ? name : "(no name)"));
}

void fit_evaluate_pool(FitContext *fit, const Pool *pool, const Capacity *capacity,
                       bool is_pool_valid) {
  RuleContext *context = fit->rule_context;
  const Node *workload_node = pool->fields[FIELD_WORKLOAD].collection;
  if (!fit->workload && !workload_node) return;
  if (fit->workload && pool->is_cpu_only) {
    skip_cpu_pool(fit, pool);
    return;
  }
  PoolFitContext pool_fit = {.fit = fit,
                             .arena = context->arena,
                             .workload = fit->workload,
                             .pool = pool,
                             .capacity = capacity,
                             .is_pool_valid = is_pool_valid,
                             .first_finding_index = context->findings->count};
  if (!pool_fit.workload)
    pool_fit.workload =
        workload_read(context->arena, context->catalog, workload_node, context->findings);
  pool_fit.machine_evaluation =
      evaluation_make(fit, pool_fit.workload, make_pool_target(&pool_fit, nullptr));
  if (!is_pool_valid) pool_fit.machine_evaluation.verdict = VERDICT_FAILS;
  evaluate_pool(&pool_fit);
}

void fit_check_pool_workload(RuleContext *context, const Pool *pool, const Capacity *capacity,
                             Suppressor suppressor) {
  fit_evaluate_pool(&(FitContext){.rule_context = context, .suppressor = suppressor}, pool,
                    capacity, true);
}
