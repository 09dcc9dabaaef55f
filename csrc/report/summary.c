#include "report/summary.h"

#include <inttypes.h>

#include "base/number.h"
#include "catalog/cuda.h"

const ProviderSummary *provider_get_summary(const Provider *provider) {
  static const ProviderSummary empty_summary = {};
  return provider->summary ? provider->summary : &empty_summary;
}

/* Building */

void summary_add_if_positive(Arena *arena, Node *map, const char *key, int64_t number) {
  if (number > 0) node_add_integer(arena, map, key, number);
}

void summary_add_date(Arena *arena, Node *map, const char *key, Date date) {
  if (date) node_add_string(arena, map, key, date_format(arena, date));
}

void summary_add_range(Arena *arena, Node *map, const char *key, accel_range range) {
  if (range.min < 0 && range.max < 0) return;
  Node *bounds = node_add_map(arena, map, key);
  if (range.min >= 0) node_add_integer(arena, bounds, "min", range.min);
  if (range.max >= 0) node_add_integer(arena, bounds, "max", range.max);
}

void summary_add_names(Arena *arena, Node *map, const char *key, NameList names) {
  Node *list = node_add_list(arena, map, key);
  LIST_FOREACH (Name, name, names) node_append(list, node_new_string(arena, *name));
}

Node *summary_append_named_map(Arena *arena, Node *list, const char *key, const char *name) {
  Node *entry = node_append(list, node_new(arena, NODE_MAP));
  node_add_string(arena, entry, key, name);
  return entry;
}

Node *summary_append_machine(Arena *arena, Node *machines, const Machine *machine) {
  Node *entry = summary_append_named_map(arena, machines, "name", machine->name);
  node_add_integer(arena, entry, "gpus", machine->gpu_count);
  summary_add_if_positive(arena, entry, "fraction", machine->fraction_denominator);
  node_add_integer(arena, entry, "vcpus", machine->vcpu_count);
  node_add_integer(arena, entry, "ram_mib", machine->ram_mib);
  return entry;
}

void summary_add_gpu_division(const PoolSummaryBuilder *builder) {
  Arena *arena = builder->arena;
  Node *entry = builder->entry;
  const Capacity *capacity = builder->capacity;
  node_add_string(arena, entry, "partition", capacity->partition_size);
  summary_add_if_positive(arena, entry, "partitions_per_gpu", capacity->partitions_per_gpu);
  node_add_string(arena, entry, "sharing", sharing_get_name(capacity->sharing));
  summary_add_if_positive(arena, entry, "clients", capacity->client_count);
  summary_add_if_positive(arena, entry, "units_per_node", capacity->advertised_gpu_count);
}

/* `cuda_version` takes precedence over the level of the branch. */
static void add_cuda_version(const PoolSummaryBuilder *builder, Node *driver_map, const char *key,
                             Version cuda_version, int branch_number) {
  const DriverBranch *branch = branch_number && !cuda_version.part_count
                                   ? catalog_find_driver_branch(builder->catalog, branch_number)
                                   : nullptr;
  node_add_version(builder->arena, driver_map, key, branch ? branch->cuda : cuda_version);
}

void summary_add_driver(const PoolSummaryBuilder *builder) {
  static const char *const selection_names[] = {nullptr, "default", "latest", "pinned", "manual"};
  const Capacity *capacity = builder->capacity;
  PoolDriver driver = capacity->machines.count ? capacity_get_driver(builder->catalog, capacity,
                                                                     capacity->machines.items)
                                               : capacity->driver;
  node_add_string(builder->arena, builder->entry, "runtime", driver.runtime);
  if (driver.selection == DRIVER_UNKNOWN) return;
  Node *driver_map = node_add_map(builder->arena, builder->entry, "driver");
  node_add_string(builder->arena, driver_map, "choice", selection_names[driver.selection]);
  summary_add_if_positive(builder->arena, driver_map, "min_branch", driver.min_branch);
  summary_add_if_positive(builder->arena, driver_map, "max_branch", driver.max_branch);
  if (driver.confirmed_min_branch) node_add_boolean(builder->arena, driver_map, "estimated", true);
  node_add_version(builder->arena, driver_map, "release", driver.release);
  node_add_version(builder->arena, driver_map, "jetpack", driver.jetpack);
  add_cuda_version(builder, driver_map, "min_cuda", driver.min_cuda, driver.min_branch);
  add_cuda_version(builder, driver_map, "max_cuda", driver.max_cuda, driver.max_branch);
}

int64_t summary_get_max_gpu_count(const PoolSummaryBuilder *builder) {
  const ProviderSummary *summary = provider_get_summary(builder->pool->provider);
  if (builder->pool->is_cpu_only) return builder->capacity->gpus_per_machine.max;
  const int64_t max_machine_count = builder->capacity->machine_count.max;
  const int64_t max_gpus_per_machine = summary->get_max_gpus_per_machine
                                           ? summary->get_max_gpus_per_machine(builder)
                                           : builder->capacity->gpus_per_machine.max;
  if (!max_gpus_per_machine || !max_machine_count) return 0;
  return max_gpus_per_machine < 0 || max_machine_count < 0
             ? -1
             : max_gpus_per_machine * max_machine_count;
}

void summary_add_citations(ChipSummaryBuilder *builder, NameList source_ids) {
  LIST_FOREACH (Name, id, source_ids)
    string_list_add_unique(builder->arena, &builder->citation_ids, *id);
}

/* Printing */

const char *summary_format_bounds(Arena *arena, const char *min, const char *max,
                                  const char *unbounded_suffix) {
  if (!min) return max ? string_format(arena, "up to %s", max) : nullptr;
  if (!max) return string_format(arena, "%s %s", min, unbounded_suffix);
  return string_equal(min, max) ? min : string_format(arena, "%s to %s", min, max);
}

const char *summary_format_range(Arena *arena, const Node *range) {
  return summary_format_bounds(arena, node_format_scalar(arena, node_get(range, "min")),
                               node_format_scalar(arena, node_get(range, "max")), "or more");
}

const char *summary_format_shape_gpus(Arena *arena, const Node *shape) {
  const char *chip = node_get_string(shape, "chip");
  int64_t fraction_denominator = node_get_integer(shape, "fraction"),
          gpu_count = node_get_integer(shape, "gpus");
  if (fraction_denominator)
    return string_format(arena, "1/%" PRId64 " x %s", fraction_denominator, chip);
  return gpu_count ? string_format(arena, "%" PRId64 " x %s", gpu_count, chip) : chip;
}

const char *summary_format_mib(Arena *arena, const Node *map, const char *key) {
  int64_t mib = node_get_integer(map, key);
  return mib ? size_format(arena, mib * MIB) : nullptr;
}

/* Returns nullptr if `driver` has no value for `key`. */
static const char *format_driver_branch(Arena *arena, const Node *driver, const char *key) {
  const char *branch = node_format_scalar(arena, node_get(driver, key));
  return branch ? string_format(arena, "R%s", branch) : nullptr;
}

const char *summary_format_driver(Arena *arena, const Node *pool) {
  const Node *driver = node_get(pool, "driver");
  if (string_equal(node_get_string(driver, "choice"), "manual")) return "none is installed for you";
  const char *runtime = node_get_string(pool, "runtime"),
             *release = node_get_string(driver, "release"),
             *jetpack = node_get_string(driver, "jetpack");
  const char *min_branch = format_driver_branch(arena, driver, "min_branch");
  const char *max_branch = format_driver_branch(arena, driver, "max_branch");
  const char *description =
      release ? release : summary_format_bounds(arena, min_branch, max_branch, "or later");
  if (runtime && string_equal(min_branch, max_branch))
    description = release ? string_format(arena, "%s (seen as %s)", runtime, release) : runtime;
  if (jetpack) description = string_format(arena, "JetPack %s", jetpack);
  if (!description) return node_get(driver, "min_cuda") ? "by its CUDA level" : nullptr;
  return node_get(driver, "estimated") ? STRING_CONCATENATE(arena, "probably ", description)
                                       : description;
}

const char *summary_format_cuda(Arena *arena, const Node *pool) {
  const Node *driver = node_get(pool, "driver");
  return summary_format_bounds(arena, node_get_string(driver, "min_cuda"),
                               node_get_string(driver, "max_cuda"), "or later");
}

static void add_shape_rows(Printer *printer, Grid *grid, const Node *shapes, bool is_fractional) {
  Arena *arena = printer->arena;
  const char *label = is_fractional ? "partial" : "machines";
  NODE_FOREACH (shape, shapes) {
    if ((node_get(shape, "fraction") != nullptr) != is_fractional) continue;
    const char *name = node_get_string(shape, "machine");
    const char *ram_size = summary_format_mib(arena, shape, "ram_mib");
    int64_t vcpu_count = node_get_integer(shape, "vcpus");
    int64_t usable_mib = node_get_integer(shape, "usable_mib");
    const char *cells[] = {
        string_format(arena, "%-8s %s", label, name ? name : "(no name)"),
        summary_format_shape_gpus(arena, shape),
        vcpu_count ? string_format(arena, "%3" PRId64 " vCPUs", vcpu_count) : "",
        ram_size ? string_format(arena, "%8s", ram_size) : "",
        usable_mib ? string_format(arena, "%5" PRId64 " MiB usable", usable_mib) : "",
        node_get(shape, "unconfirmed") ? "unconfirmed" : "",
    };
    grid_add_row(printer, grid, cells);
    label = "";
  }
}

void summary_print_shapes(Printer *printer, const Node *pool) {
  Grid grid = {.column_count = 6, .indent = SUMMARY_INDENT};
  add_shape_rows(printer, &grid, node_get(pool, "shapes"), false);
  add_shape_rows(printer, &grid, node_get(pool, "shapes"), true);
  print_grid(printer, &grid);
}

void summary_print_node(Printer *printer, const Node *pool, const char *unit_name) {
  const Node *shape = node_get_first_child(node_get(pool, "shapes"));
  if (!shape) return;
  Arena *arena = printer->arena;
  const char *machine = node_get_string(shape, "machine"),
             *sharing = node_get_string(pool, "sharing");
  const char *partition = node_get_string(pool, "partition");
  const char *ram_size = summary_format_mib(arena, shape, "ram_mib");
  const int64_t vcpu_count = node_get_integer(shape, "vcpus");
  Buffer hardware = buffer_make(arena);
  if (machine) buffer_append_format(&hardware, "%s: ", machine);
  buffer_append_string(&hardware, summary_format_shape_gpus(arena, shape));
  if (vcpu_count)
    buffer_append_format(&hardware, ", %" PRId64 " vCPU%s", vcpu_count,
                         get_plural_suffix(vcpu_count));
  if (ram_size) buffer_append_format(&hardware, ", %s", ram_size);
  PRINT_PROPERTY(printer, machine || vcpu_count || ram_size ? "machine" : "GPUs", "%s",
                 buffer_get_string(&hardware));
  if (partition)
    PRINT_PROPERTY(printer, "MIG", "%" PRId64 " x %s per GPU",
                   node_get_integer(pool, "partitions_per_gpu"), partition);
  const char *unit = partition ? "partition" : node_get(shape, "fraction") ? "node" : "GPU";
  if (sharing)
    PRINT_PROPERTY(printer, "sharing", "%s, %" PRId64 " clients per %s", sharing,
                   node_get_integer(pool, "clients"), unit);
  if (unit_name && node_get(pool, "units_per_node"))
    PRINT_PROPERTY(printer, "units", "%" PRId64 " %s per node",
                   node_get_integer(pool, "units_per_node"), unit_name);
  if (node_get(shape, "usable_mib"))
    PRINT_PROPERTY(printer, "memory", "%s%" PRId64 " MiB usable per %s (nominal %s)%s",
                   node_get(shape, "estimated") ? "~" : "", node_get_integer(shape, "usable_mib"),
                   string_equal(sharing, "mps") ? "client" : unit,
                   summary_format_mib(arena, shape, "nominal_mib"),
                   string_equal(sharing, "time-sharing") ? ", shared by its clients" : "");
}

void summary_print_pool_size(Printer *printer, const char *label, const Node *pool) {
  const char *size_range = summary_format_range(printer->arena, node_get(pool, "size"));
  if (size_range) PRINT_PROPERTY(printer, label, "%s", size_range);
}

void summary_print_offer_list(Printer *printer, const char *label, const Node *list) {
  if (!node_get_child_count(list)) return;
  Arena *arena = printer->arena;
  print_wrapped(printer, SUMMARY_INDENT,
                string_format(arena, "%s: %s", label, format_scalar_list(arena, list)));
}

void print_property_label(Printer *printer, const char *label) {
  const size_t length = strlen(label);
  buffer_append_repeated(&printer->out, ' ', SUMMARY_INDENT);
  buffer_append_bytes(&printer->out, label, length);
  if (length < SUMMARY_LABEL_WIDTH)
    buffer_append_repeated(&printer->out, ' ', SUMMARY_LABEL_WIDTH - length);
}
