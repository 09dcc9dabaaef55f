#include "operations/diff/impact/derived.h"

#include "report/summary.h"
#include "rules/engine.h"

typedef enum {
  PROPERTY_STATUS,
  PROPERTY_MACHINES,
  PROPERTY_DRIVER,
  PROPERTY_CUDA,
  PROPERTY_UNITS,
  PROPERTY_MEMORY,
  PROPERTY_COUNT
} PropertyId;

static const char *const property_names[] = {"status",       "machine_types",  "installed_driver",
                                             "cuda_version", "units_per_node", "unit_memory_mib"};

/* An unknown value is nullptr. */
typedef struct {
  const Node *values[PROPERTY_COUNT];
} Properties;

static const Node *make_string(Arena *arena, const char *string) {
  return string ? node_new_string(arena, string) : nullptr;
}

static const Node *make_positive_integer(Arena *arena, int64_t integer) {
  return integer > 0 ? node_new_integer(arena, integer) : nullptr;
}

/* Returns the usable memory of the smallest unit that a job may get, or 0 if it is unknown. */
static int64_t get_min_unit_memory_mib(Catalog *catalog, const Capacity *capacity) {
  if (capacity->unresolved_fields & GPU_DIVISION_FIELDS) return 0;
  int64_t min_mib = INT64_MAX;
  LIST_FOREACH (Machine, machine, capacity->machines) {
    const int64_t mib = capacity_get_gpu_memory(catalog, capacity, machine).usable_mib;
    if (mib < min_mib) min_mib = mib;
  }
  return capacity->machines.count ? min_mib : capacity->declared_gpu_memory_mib;
}

/* A pool that states its machine type reports that field instead. */
static const Node *list_machine_names(Arena *arena, const Pool *pool, const Capacity *capacity) {
  if (pool->fields[FIELD_MACHINE].state != STATE_ABSENT) return nullptr;
  Node *names = node_new(arena, NODE_LIST);
  LIST_FOREACH (Machine, machine, capacity->machines)
    if (machine->name) node_append(names, node_new_string(arena, machine->name));
  return names->count ? names : nullptr;
}

static Properties get_properties(Arena *arena, const PoolVersion *version) {
  const Capacity *capacity = version->capacity;
  Catalog *catalog = version->context->catalog;
  const PoolSummaryBuilder builder = {.arena = arena,
                                      .catalog = catalog,
                                      .pool = version->pool,
                                      .capacity = capacity,
                                      .entry = node_new(arena, NODE_MAP)};
  summary_add_driver(&builder);
  return (Properties){{
      [PROPERTY_MACHINES] = list_machine_names(arena, version->effective, capacity),
      [PROPERTY_DRIVER] = make_string(arena, summary_format_driver(arena, builder.entry)),
      [PROPERTY_CUDA] = make_string(arena, summary_format_cuda(arena, builder.entry)),
      [PROPERTY_UNITS] = make_positive_integer(arena, capacity->advertised_gpu_count),
      [PROPERTY_MEMORY] = make_positive_integer(arena, get_min_unit_memory_mib(catalog, capacity)),
  }};
}

/* Returns the properties that `version` has on the date of `date_context`, with its status. */
static Properties get_properties_on_date(Arena *arena, PoolVersion version,
                                         const RuleContext *date_context) {
  RuleContext context = *date_context;
  context.arena = arena;
  context.findings = &(Findings){.arena = arena};
  version.capacity = rules_check_pool(&context, version.pool);
  const Finding *error = findings_find_error(context.findings, 0);
  Properties properties = get_properties(arena, &version);
  properties.values[PROPERTY_STATUS] = node_new_string(
      arena, error ? string_format(arena, "rejected by %s", error->rule->id) : "accepted");
  return properties;
}

static bool are_equal(const Node *a, const Node *b) { return a && b ? node_equal(a, b) : a == b; }

static void add_change(Arena *arena, PoolChange *change, PropertyId id, const Node *before,
                       const Node *after, bool is_by_provider) {
  *ARRAY_PUSH(arena, &change->fields) = (FieldChange){.name = property_names[id],
                                                      .before = before,
                                                      .after = after,
                                                      .kind = FIELD_CHANGE_DERIVED,
                                                      .action = ACTION_UPDATE,
                                                      .is_by_provider = is_by_provider};
}

/* Returns whether a newly unknown field may be all that widens the driver's range in `capacity`. */
static bool has_obscured_driver(const Capacity *capacity, const Capacity *other_capacity) {
  return !capacity->driver.max_branch &&
         capacity->unresolved_fields & ~other_capacity->unresolved_fields;
}

/* Returns whether a difference in the property is information that no other part of the result has.
 */
static bool is_informative(const PoolVersion *version, const PoolVersion *other_version,
                           PropertyId id, const Node *value) {
  if (!value) return id != PROPERTY_MACHINES && version->is_valid && !version->pool->is_cpu_only;
  return (id != PROPERTY_DRIVER && id != PROPERTY_CUDA) ||
         !has_obscured_driver(version->capacity, other_version->capacity);
}

void derived_add_changes(Arena *arena, PoolChange *change) {
  const PoolVersion *old_version = &change->before, *new_version = &change->after;
  if (!old_version->pool || !new_version->pool || old_version->has_sensitive_capacity ||
      new_version->has_sensitive_capacity)
    return;
  const bool has_two_dates = old_version->context->as_of != new_version->context->as_of;
  if (!change->action && !has_two_dates) return;
  const size_t edited_field_count = change->fields.count;
  const Properties before = get_properties(arena, old_version);
  const Properties after = has_two_dates
                               ? get_properties_on_date(arena, *new_version, new_version->context)
                               : get_properties(arena, new_version);
  /* What the edit alone would have given. */
  const Properties edited =
      has_two_dates ? get_properties_on_date(arena, *new_version, old_version->context) : after;
  if (!are_equal(edited.values[PROPERTY_STATUS], after.values[PROPERTY_STATUS]))
    add_change(arena, change, PROPERTY_STATUS, edited.values[PROPERTY_STATUS],
               after.values[PROPERTY_STATUS], true);
  for (PropertyId id = PROPERTY_STATUS + 1; id < PROPERTY_COUNT; id++) {
    const Node *old_value = change->action ? before.values[id] : edited.values[id],
               *new_value = after.values[id];
    if (!are_equal(old_value, new_value) &&
        is_informative(old_version, new_version, id, old_value) &&
        is_informative(new_version, old_version, id, new_value))
      add_change(arena, change, id, old_value, new_value, are_equal(old_value, edited.values[id]));
  }
  if (change->action || change->fields.count == edited_field_count) return;
  change->action = ACTION_UPDATE;
  change->is_by_provider = true;
}
