/* generic.from_probe: the pool that describes a probed machine. accel/generic.lua reads captures
 * and applies overrides. */
#include <inttypes.h>

#include "base/caller.h"
#include "base/number.h"
#include "catalog/chips.h"
#include "catalog/cuda.h"
#include "dialects/lua/constructor.h"
#include "dialects/lua/lua.h"
#include "operations/operation.h"
#include "operations/table/request.h"
#include "providers/generic/provider.h"
#include "rules/device/diagnose.h"
#include "rules/device/expect/expect.h"
#include "rules/engine.h"

#define RAISE_REFUSED(arena, ...) RAISE_ERROR(arena, ACCEL_ERROR_REFUSED, __VA_ARGS__)

/* Raises the first error in `findings`, if there is one. */
static void reject_errors(Arena *arena, const Findings *findings, const char *prefix) {
  const Finding *error = findings_find_error(findings, 0);
  if (error)
    RAISE_REFUSED(arena, "%s: %s%s%s", prefix, error->message, error->hint ? "; " : "",
                  error->hint ? error->hint : "");
}

[[noreturn]] static void reject_unidentified_gpu(const RuleContext *context, const Device *gpu) {
  Arena *arena = context->arena;
  const char *quoted_name = string_quote(arena, gpu->name);
  const ChipMatches matches = device_match_chips(arena, context->catalog, gpu);
  if (matches.count > 1)
    RAISE_REFUSED(arena, "%s could be %s", quoted_name, chip_matches_format(arena, &matches));
  if (device_has_truncated_name(gpu)) RAISE_REFUSED(arena, "the name %s is truncated", quoted_name);
  RAISE_REFUSED(arena, "the catalog has no chip named %s; add it with %s", quoted_name,
                caller_format_option(arena, OPTION_CATALOG));
}

static const Chip *require_single_chip(const RuleContext *context, DevicePointerArray gpus) {
  Arena *arena = context->arena;
  StringList chip_ids = {};
  for (size_t i = 0; i < gpus.count; i++) {
    const Device *gpu = gpus.items[i];
    if (!gpu->chip_id && !gpu->name) RAISE_REFUSED(arena, "the probe has a GPU without a name");
    if (!gpu->chip_id) reject_unidentified_gpu(context, gpu);
    string_list_add_unique(arena, &chip_ids, gpu->chip->id);
  }
  if (!chip_ids.count) RAISE_REFUSED(arena, "the probe found no GPU");
  if (chip_ids.count > 1)
    RAISE_REFUSED(arena, "a pool has one chip, but the machine has %s",
                  string_list_format_series(arena, &chip_ids, "and"));
  return gpus.items[0]->chip;
}

/* Returns nullptr unless the JetPack of the snapshot's L4T accounts for its chip and for its CUDA
 * level, which an upgrade package raises. */
static const JetPack *find_jetpack(Catalog *catalog, const Snapshot *snapshot, const Chip *chip) {
  const JetPack *jetpack = catalog_find_jetpack_by_l4t(catalog, snapshot->l4t);
  if (!jetpack || !name_list_contains(jetpack->chip_ids, chip->id)) return nullptr;
  const Version level = snapshot->max_cuda_version;
  return !level.part_count || version_compare(level, jetpack->cuda) == 0 ? jetpack : nullptr;
}

/* Returns the value of `driver`, or nullptr if the snapshot does not determine it. A Jetson's
 * driver release is not comparable with any other. */
static const char *format_driver(const RuleContext *context, const Snapshot *snapshot,
                                 const Chip *chip) {
  Arena *arena = context->arena;
  if (chip->kind == CHIP_JETSON) {
    const JetPack *jetpack = find_jetpack(context->catalog, snapshot, chip);
    if (jetpack) return string_format(arena, "jetpack:%s", jetpack->id);
  } else if (snapshot->driver.part_count) {
    return version_format(arena, snapshot->driver);
  }
  if (!snapshot->max_cuda_version.part_count) return nullptr;
  return string_format(arena, "cuda:%s", version_format(arena, snapshot->max_cuda_version));
}

/* Returns the value of `ram`, or nullptr: the module's size, unless that would overstate the memory
 * that `gpu` reports. */
static const char *format_ram(Arena *arena, const Chip *chip, const Device *gpu) {
  const int64_t actual_mib = gpu->attributes[DEVICE_MEMORY_BYTES] / MIB;
  if (actual_mib <= 0 && chip->kind == CHIP_JETSON && chip->memory_gb && !chip->max_memory_gb)
    return string_format(arena, "%dGiB", chip->memory_gb);
  if (!chip->shares_system_memory || actual_mib <= 0) return nullptr;
  const int64_t module_mib = shared_memory_round_to_module_mib(actual_mib);
  return actual_mib < shared_memory_get_usable_mib(chip, module_mib)
             ? string_format(arena, "%" PRId64 "MiB", actual_mib)
             : string_format(arena, "%" PRId64 "GiB", module_mib / MIB_PER_GIB);
}

/* Returns the value of `gpu_memory`, or nullptr if the catalog has the size or the snapshot lacks
 * it.
 */
static const char *format_gpu_memory(Arena *arena, const Chip *chip, const Device *gpu) {
  const int64_t total_mib = gpu->attributes[DEVICE_MEMORY_BYTES] / MIB;
  if (!chip->is_product || chip->shares_system_memory || total_mib <= 0) return nullptr;
  return string_format(arena, "%" PRId64 "MiB", total_mib);
}

/* Returns the profile of some MIG instance of `gpu`, or nullptr. */
static const char *find_instance_profile(const Device *gpu) {
  return gpu->mig_profile || !gpu->mig_instances.count ? gpu->mig_profile
                                                       : gpu->mig_instances.items[0].profile;
}

static void add_arch(Arena *arena, Node *table, const Snapshot *snapshot, const Chip *chip) {
  const char *arch = snapshot_get_arch(snapshot);
  /* A chip that includes its processor overrules what an emulator reports. */
  if (!arch || (chip_has_arm_cpu(chip) && !string_equal(arch, "arm64"))) return;
  /* Any other processor is unknown, since an absent key would mean x86_64. */
  const bool is_valid = string_equal(arch, "x86_64") || string_equal(arch, "arm64");
  node_add(table, "arch",
           is_valid ? node_new_string(arena, arch) : reference_new(arena, nullptr, nullptr));
}

/* Returns the tagged Lua table of the pool. `partition` may be nullptr. */
static Node *build_table(const RuleContext *context, const Snapshot *snapshot,
                         DevicePointerArray gpus, Node *partition) {
  Arena *arena = context->arena;
  const Chip *chip = require_single_chip(context, gpus);
  Node *table = node_new(arena, NODE_MAP);
  table->tag = generic_provider_lua.tag;
  node_add_string(arena, table, "gpu", chip->id);
  node_add_integer(arena, table, "count", (int64_t)gpus.count);
  if (partition)
    node_add(table, "partition", partition);
  else
    node_add_string(arena, table, "gpu_memory", format_gpu_memory(arena, chip, gpus.items[0]));
  node_add_string(arena, table, "driver", format_driver(context, snapshot, chip));
  node_add_string(arena, table, "ram", format_ram(arena, chip, gpus.items[0]));
  node_add_string(arena, table, "os", snapshot_get_os(snapshot));
  add_arch(arena, table, snapshot, chip);
  return table;
}

typedef struct {
  Node *table;
  bool has_valid_partition;
  Findings differences; /* From `probe --expect`, without the pool's own findings. */
} PoolDescription;

static PoolDescription describe_and_compare(RuleContext context, const Snapshot *snapshot,
                                            DevicePointerArray gpus, Node *partition) {
  Arena *arena = context.arena;
  PoolDescription description = {.table = build_table(&context, snapshot, gpus, partition),
                                 .differences = {.arena = arena}};
  context.findings = &(Findings){.arena = arena};
  const Pool *pool = lua_dialect_read_pool(arena, context.findings, description.table);
  const Capacity *capacity = rules_check_pool(&context, pool);
  description.has_valid_partition = capacity->mig_profile;
  context.findings = &description.differences;
  snapshot_compare_with_pool(&context, snapshot, pool, capacity);
  return description;
}

static Node *describe_snapshot(const RuleContext *context, const Snapshot *snapshot) {
  Arena *arena = context->arena;
  const DevicePointerArray gpus = snapshot_list_physical_gpus(arena, snapshot);
  const char *profile = gpus.count ? find_instance_profile(gpus.items[0]) : nullptr;
  PoolDescription description = describe_and_compare(
      *context, snapshot, gpus, profile ? node_new_string(arena, profile) : nullptr);
  /* If no single profile describes the layout, it is unknown: whole GPUs would overstate a job's
   * memory. */
  if (snapshot_uses_mig(snapshot) &&
      (!description.has_valid_partition || findings_find_error(&description.differences, 0)))
    description =
        describe_and_compare(*context, snapshot, gpus, reference_new(arena, nullptr, nullptr));
  reject_errors(arena, &description.differences, "no pool describes the machine");
  return description.table;
}

static void run_from_probe(Operation *operation, const void *probe_result) {
  RuleContext context = operation->rule_context;
  Arena *arena = context.arena;
  Snapshot *snapshot = snapshot_from_node(arena, probe_result);
  snapshot_identify_devices(arena, context.catalog, snapshot);
  context.findings = &(Findings){.arena = arena};
  snapshot_diagnose(&context, snapshot);
  reject_errors(arena, context.findings, "the probe failed");
  if (snapshot->is_device_list_partial)
    RAISE_REFUSED(arena, "the capture may not list every GPU; add the output of `nvidia-smi -L`");
  if (snapshot->omitted_device_count)
    RAISE_REFUSED(arena, "the capture is truncated: it omits %" PRId64 " of its devices",
                  snapshot->omitted_device_count);
  node_add(operation->result_value, "pool",
           node_clone(operation->output_arena, describe_snapshot(&context, snapshot)));
  operation_finalize_findings(operation);
}

static accel_status run_request(Request *request) {
  return operation_run(&request->result, request->context, &request->options, &request->error,
                       nullptr, run_from_probe, request->probe_result_value);
}

static const Node *get_pool_value(Request *request) {
  return node_get(request_get_value_or_raise(request), "pool");
}

const OperationDescriptor generic_provider_operations[] = {
    {
        .name = "generic.from_probe",
        .supported_frontends = LUA_FRONTENDS,
        .operands = {{OPERAND_FIT_TARGET, .name = "probe"}},
        .option_groups = OPTION_GROUP_CATALOG,
        .run = run_request,
        .get_lua_value = get_pool_value,
    },
    {},
};
