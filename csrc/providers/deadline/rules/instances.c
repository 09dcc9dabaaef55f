/* Finds the instance types that a fleet can launch, and reports the cause if there is none. */
#include "base/number.h"
#include "providers/deadline/rules/checks.h"
#include "providers/deadline/rules/sources.h"

static const Rule rule_no_instance = {
    .id = "deadline-no-instance",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "At least one instance type matches the fleet",
    .reason = "A worker must match a selected GPU, the ranges, the CPU architecture and the lists "
              "of types. If the only matching types are confirmed by no source, such as metal "
              "ones, this is a warning.",
    .sources = {SDK_TYPES, SCHEDULING_GUIDE, EC2_INSTANCE_TYPES},
};

/* Constraints that can exclude an instance type. If the cause is ambiguous, the earlier constraint
 * is reported. */
typedef enum {
  CONSTRAINT_EXCLUDED_TYPES,
  CONSTRAINT_ALLOWED_TYPES,
  CONSTRAINT_RAM,
  CONSTRAINT_VCPUS,
  CONSTRAINT_GPUS,
  CONSTRAINT_ARCH,
  CONSTRAINT_KIND_COUNT
} ConstraintKind;

typedef unsigned ConstraintMask; /* One bit for each ConstraintKind. */

typedef struct {
  accel_range gpu_count;
  accel_range vcpus;
  accel_range ram_mib;
  const char *arch;
  const Node *allowed_types;
  const Node *excluded_types;
} InstanceConstraints;

static accel_range get_field_range(const PoolCheckContext *check, FieldId min_field,
                                   FieldId max_field) {
  accel_range range = {0, INT64_MAX};
  if (pool_check_can_use_fields(check, FIELD_BIT(min_field)))
    range.min = pool_check_get_field(check, min_field)->integer;
  if (pool_check_can_use_fields(check, FIELD_BIT(max_field)) &&
      field_is_set(pool_check_get_field(check, max_field)))
    range.max = pool_check_get_field(check, max_field)->integer;
  return range;
}

static bool uses_default_gpu_count(const PoolCheckContext *check) {
  return check->pool->should_select_machine && GET_FIELD(check, COUNT_MIN).state == STATE_ABSENT &&
         GET_FIELD(check, COUNT_MAX).state == STATE_ABSENT &&
         GET_FIELD(check, ALLOWED_TYPES).state == STATE_ABSENT;
}

static InstanceConstraints collect_constraints(const PoolCheckContext *check) {
  InstanceConstraints constraints = {
      .gpu_count = get_field_range(check, FIELD_COUNT_MIN, FIELD_COUNT_MAX),
      .vcpus = get_field_range(check, FIELD_VCPUS_MIN, FIELD_VCPUS_MAX),
      .ram_mib = get_field_range(check, FIELD_RAM_MIN, FIELD_RAM_MAX),
      .arch = GET_FIELD(check, ARCH).string};
  if (uses_default_gpu_count(check)) constraints.gpu_count = (accel_range){1, 1};
  if (IS_SET(check, COUNT_MAX) && GET_FIELD(check, COUNT_MIN).state == STATE_ABSENT)
    constraints.gpu_count.min = 1; /* Matches the rendered default. */
  if (!(check->capacity->unresolved_fields & FIELD(ALLOWED_TYPES)))
    constraints.allowed_types = GET_FIELD(check, ALLOWED_TYPES).collection;
  if (pool_check_can_use_fields(check, FIELD(EXCLUDED_TYPES)))
    constraints.excluded_types = GET_FIELD(check, EXCLUDED_TYPES).collection;
  return constraints;
}

static int64_t get_distance_to_range(int64_t value, accel_range range) {
  return value < range.min ? range.min - value : value > range.max ? value - range.max : 0;
}

static ConstraintMask find_unmet_constraints(const DeadlineInstance *instance,
                                             const InstanceConstraints *constraints) {
  ConstraintMask unmet_mask = 0;
  /* No source documents whether a fractional GPU counts as 1 or, as in EC2, as 0. */
  if (get_distance_to_range(instance->gpu_count, constraints->gpu_count) &&
      !(instance->fraction_denominator && constraints->gpu_count.min == 0))
    unmet_mask |= 1U << CONSTRAINT_GPUS;
  if (get_distance_to_range(instance->vcpus, constraints->vcpus))
    unmet_mask |= 1U << CONSTRAINT_VCPUS;
  if (get_distance_to_range(instance->ram_mib, constraints->ram_mib))
    unmet_mask |= 1U << CONSTRAINT_RAM;
  if (constraints->arch && instance->family->has_arm_cpu != (constraints->arch[0] == 'a'))
    unmet_mask |= 1U << CONSTRAINT_ARCH;
  if (constraints->allowed_types &&
      !deadline_type_matches_any(constraints->allowed_types, instance->id))
    unmet_mask |= 1U << CONSTRAINT_ALLOWED_TYPES;
  if (constraints->excluded_types &&
      deadline_type_matches_any(constraints->excluded_types, instance->id))
    unmet_mask |= 1U << CONSTRAINT_EXCLUDED_TYPES;
  return unmet_mask;
}

/* An instance type that has a selected GPU and may be available on the as-of date. */
typedef struct {
  const DeadlineInstance *instance;
  ConstraintMask unmet_mask;
  bool is_availability_confirmed;
} InstanceCandidate;

typedef LIST_OF(InstanceCandidate) InstanceCandidateList;

static InstanceCandidateList collect_candidates(const PoolCheckContext *check,
                                                const InstanceConstraints *constraints) {
  DeadlineInstanceList instances = catalog_get_deadline_instances(check->catalog);
  const DeadlineAcceleratorArray *gpus = &deadline_get_check_state(check)->selected_gpus;
  InstanceCandidate *candidates = arena_alloc(check->arena, instances.count * sizeof *candidates);
  size_t candidate_count = 0;
  const DeadlineFamily *previous_family = nullptr;
  Availability availability = AVAILABILITY_REMOVED;
  for (size_t i = 0; i < gpus->count; i++) {
    const DeadlineAccelerator *gpu = gpus->items[i];
    LIST_FOREACH (DeadlineInstance, instance, instances) {
      if (instance->family->accelerator != gpu) continue;
      if (instance->family != previous_family)
        availability = period_get_availability(&instance->family->period, check->as_of);
      previous_family = instance->family;
      if (availability != AVAILABILITY_NOT_ADDED && availability != AVAILABILITY_REMOVED)
        candidates[candidate_count++] =
            (InstanceCandidate){instance, find_unmet_constraints(instance, constraints),
                                availability == AVAILABILITY_AVAILABLE};
    }
  }
  return (InstanceCandidateList){candidates, candidate_count};
}

static Machine make_machine(const InstanceCandidate *candidate,
                            const InstanceConstraints *constraints) {
  const DeadlineInstance *instance = candidate->instance;
  const DeadlineFamily *family = instance->family;
  bool allows_zero_and_one_gpu = constraints->gpu_count.min == 0 && constraints->gpu_count.max > 0;
  bool is_unconfirmed = instance->launch_uncertainty ||
                        (instance->fraction_denominator && !allows_zero_and_one_gpu) ||
                        !candidate->is_availability_confirmed;
  return (Machine){.name = instance->id,
                   .chip_id = family->accelerator->chip_id,
                   .accelerator_name = family->accelerator->id,
                   .gpu_count = instance->gpu_count,
                   .fraction_denominator = instance->fraction_denominator,
                   .gpu_memory_gb = family->accelerator->memory_gb,
                   .fraction_memory_mib = instance->fractional_gpu_memory_mib,
                   .vcpu_count = instance->vcpus,
                   .ram_mib = instance->ram_mib,
                   .is_arm = family->has_arm_cpu,
                   .is_unconfirmed = is_unconfirmed};
}

static void set_capacity_machines(PoolCheckContext *check, InstanceCandidateList candidates,
                                  const InstanceConstraints *constraints) {
  Capacity *capacity = check->capacity;
  Machine *machines = arena_alloc(check->arena, candidates.count * sizeof *machines);
  size_t machine_count = 0;
  LIST_FOREACH (InstanceCandidate, candidate, candidates) {
    if (candidate->unmet_mask) continue;
    int gpu_count = candidate->instance->gpu_count;
    machines[machine_count++] = make_machine(candidate, constraints);
    if (capacity->gpus_per_machine.min < 0 || gpu_count < capacity->gpus_per_machine.min)
      capacity->gpus_per_machine.min = gpu_count;
    if (gpu_count > capacity->gpus_per_machine.max) capacity->gpus_per_machine.max = gpu_count;
  }
  capacity->machines.items = machines;
  capacity->machines.count = machine_count;
}

/* Returns whether `a` is a closer match than `b`. Compares the number of unmet constraints, then
 * their order, then whether the type is confirmed and has whole GPUs, then the distance to each
 * range. */
static bool is_closer_match(const InstanceCandidate *a, const InstanceCandidate *b,
                            const InstanceConstraints *constraints) {
  const DeadlineInstance *instance_a = a->instance, *instance_b = b->instance;
  const int64_t differences[] = {
      __builtin_popcount(b->unmet_mask) - __builtin_popcount(a->unmet_mask),
      (int64_t)b->unmet_mask - a->unmet_mask,
      (instance_b->fraction_denominator || instance_b->launch_uncertainty) -
          (instance_a->fraction_denominator || instance_a->launch_uncertainty),
      get_distance_to_range(instance_b->gpu_count, constraints->gpu_count) -
          get_distance_to_range(instance_a->gpu_count, constraints->gpu_count),
      get_distance_to_range(instance_b->vcpus, constraints->vcpus) -
          get_distance_to_range(instance_a->vcpus, constraints->vcpus),
      get_distance_to_range(instance_b->ram_mib, constraints->ram_mib) -
          get_distance_to_range(instance_a->ram_mib, constraints->ram_mib),
  };
  for (size_t i = 0; i < COUNT_OF(differences); i++)
    if (differences[i]) return differences[i] > 0;
  return false;
}

static const char *format_bound(Arena *arena, ConstraintKind kind, int64_t value) {
  return kind == CONSTRAINT_RAM ? size_format(arena, value * MIB) : integer_format(arena, value);
}

static accel_range get_constraint_range(const InstanceConstraints *constraints,
                                        ConstraintKind kind) {
  return kind == CONSTRAINT_GPUS    ? constraints->gpu_count
         : kind == CONSTRAINT_VCPUS ? constraints->vcpus
                                    : constraints->ram_mib;
}

/* Formats a range constraint, such as "4 to 16 vCPUs". */
static const char *format_range(Arena *arena, const InstanceConstraints *constraints,
                                ConstraintKind kind) {
  accel_range range = get_constraint_range(constraints, kind);
  bool is_unbounded = range.max == INT64_MAX;
  int64_t last_bound = is_unbounded ? range.min : range.max;
  const char *prefix = is_unbounded ? "at least " : range.min == range.max ? "" : "at most ";
  if (!is_unbounded && range.min && range.min < range.max)
    prefix = string_format(arena, "%s to ", format_bound(arena, kind, range.min));
  const char *unit = kind == CONSTRAINT_GPUS ? "GPU" : kind == CONSTRAINT_VCPUS ? "vCPU" : "of RAM";
  return string_format(arena, "%s%s %s%s", prefix, format_bound(arena, kind, last_bound), unit,
                       kind == CONSTRAINT_RAM ? "" : get_plural_suffix(last_bound));
}

static const char *format_gpu_names(const PoolCheckContext *check) {
  StringList names = {};
  for (size_t i = 0; i < deadline_get_check_state(check)->selected_gpus.count; i++)
    *ARRAY_PUSH(check->arena, &names) = deadline_get_check_state(check)->selected_gpus.items[i]->id;
  return string_list_format_series(check->arena, &names, "or");
}

/* Summary of the candidates when none matches. */
typedef struct {
  const DeadlineInstance *closest_instance;
  GpuCountSet available_gpu_counts;
  ConstraintMask unmet_by_all;
  ConstraintMask conflicts[CONSTRAINT_KIND_COUNT]; /* Per constraint, those unmet by every type that
                                                      meets it. */
} UnmetConstraints;

/* Returns a message suffix that names the constraint in conflict with `kind`; "" if no type meets
 * `kind`. */
static const char *format_conflict_suffix(Arena *arena, const InstanceConstraints *constraints,
                                          const UnmetConstraints *unmet_constraints,
                                          ConstraintKind kind) {
  if (unmet_constraints->unmet_by_all & 1U << kind) return "";
  for (ConstraintKind other_kind = CONSTRAINT_GPUS; other_kind >= CONSTRAINT_RAM; other_kind--)
    if (unmet_constraints->conflicts[kind] & 1U << other_kind)
      return string_format(arena, " together with %s",
                           format_range(arena, constraints, other_kind));
  return " within the fleet's other limits";
}

static void report_unmet_range(PoolCheckContext *check, const InstanceConstraints *constraints,
                               const UnmetConstraints *unmet_constraints, ConstraintKind kind) {
  const DeadlineInstance *closest_instance = unmet_constraints->closest_instance;
  FieldId min_field = kind == CONSTRAINT_GPUS    ? FIELD_COUNT_MIN
                      : kind == CONSTRAINT_VCPUS ? FIELD_VCPUS_MIN
                                                 : FIELD_RAM_MIN;
  int closest_value = kind == CONSTRAINT_GPUS    ? closest_instance->gpu_count
                      : kind == CONSTRAINT_VCPUS ? closest_instance->vcpus
                                                 : closest_instance->ram_mib;
  FieldId max_field = pool_get_field_info(check->pool, min_field)->other_bound;
  REPORT(check, rule_no_instance,
         closest_value < get_constraint_range(constraints, kind).min ? min_field : max_field,
         "no %s instance type has %s%s", format_gpu_names(check),
         format_range(check->arena, constraints, kind),
         format_conflict_suffix(check->arena, constraints, unmet_constraints, kind));
  if (kind == CONSTRAINT_GPUS && unmet_constraints->unmet_by_all & 1U << kind)
    ADD_HINT(check, "request %s GPUs",
             gpu_count_set_format(check->arena, unmet_constraints->available_gpu_counts));
  else
    ADD_HINT(check, "the closest match is %s, with %d GPU%s, %d vCPUs and %s of RAM",
             closest_instance->id, closest_instance->gpu_count,
             get_plural_suffix(closest_instance->gpu_count), closest_instance->vcpus,
             size_format(check->arena, closest_instance->ram_mib * MIB));
}

static void report_unmet_constraint(PoolCheckContext *check, const InstanceConstraints *constraints,
                                    const UnmetConstraints *unmet_constraints,
                                    ConstraintKind kind) {
  const DeadlineInstance *closest_instance = unmet_constraints->closest_instance;
  if (kind == CONSTRAINT_ARCH) {
    REPORT(check, rule_no_instance, FIELD_ARCH, "no %s instance type has an %s processor",
           format_gpu_names(check), constraints->arch);
    const char *arch = closest_instance->family->has_arm_cpu ? "arm64" : "x86_64";
    ADD_HINT(check, "use %s", arch);
    pool_check_propose_string(check, FIELD_ARCH, arch, FIX_UNSAFE);
  } else if (kind == CONSTRAINT_ALLOWED_TYPES) {
    REPORT(check, rule_no_instance, FIELD_ALLOWED_TYPES, "no allowed instance type has %s%s",
           format_gpu_names(check),
           format_conflict_suffix(check->arena, constraints, unmet_constraints, kind));
    const char *hint =
        string_format(check->arena, "allow a matching type, such as %s", closest_instance->id);
    if (deadline_get_check_state(check)->allows_only_unknown_types)
      pool_check_add_catalog_hint(check, hint);
    else
      ADD_HINT(check, "%s", hint);
  } else if (kind == CONSTRAINT_EXCLUDED_TYPES) {
    REPORT(check, rule_no_instance, FIELD_EXCLUDED_TYPES,
           "every instance type that matches the fleet is excluded");
    ADD_HINT(check, "remove one from the excluded types, such as %s", closest_instance->id);
  } else {
    report_unmet_range(check, constraints, unmet_constraints, kind);
  }
}

/* Reports the constraints that the closest candidate does not meet. */
static void report_no_match(PoolCheckContext *check, InstanceCandidateList candidates,
                            const InstanceConstraints *constraints) {
  const InstanceCandidate *closest_candidate = candidates.items;
  UnmetConstraints unmet_constraints = {.unmet_by_all = ~0U};
  memset(unmet_constraints.conflicts, 0xFF, sizeof unmet_constraints.conflicts);
  LIST_FOREACH (InstanceCandidate, candidate, candidates) {
    if (is_closer_match(candidate, closest_candidate, constraints)) closest_candidate = candidate;
    unmet_constraints.unmet_by_all &= candidate->unmet_mask;
    unmet_constraints.available_gpu_counts |= gpu_count_set_make(candidate->instance->gpu_count);
    for (ConstraintKind kind = 0; kind < CONSTRAINT_KIND_COUNT; kind++)
      if (!(candidate->unmet_mask & 1U << kind))
        unmet_constraints.conflicts[kind] &= candidate->unmet_mask;
  }
  unmet_constraints.closest_instance = closest_candidate->instance;
  for (ConstraintKind kind = 0; kind < CONSTRAINT_KIND_COUNT; kind++)
    if (closest_candidate->unmet_mask & 1U << kind)
      report_unmet_constraint(check, constraints, &unmet_constraints, kind);
}

const char *deadline_format_machine_names(const PoolCheckContext *check, bool only_fractional) {
  StringList names = {};
  LIST_FOREACH (Machine, machine, check->capacity->machines)
    if (machine->fraction_denominator || !only_fractional)
      *ARRAY_PUSH(check->arena, &names) = machine->name;
  return string_list_format_series(check->arena, &names, "and");
}

bool deadline_has_confirmed_machine(const Capacity *capacity) {
  LIST_FOREACH (Machine, machine, capacity->machines)
    if (!machine->is_unconfirmed) return true;
  return false;
}

static void report_only_unconfirmed_types(PoolCheckContext *check,
                                          const InstanceConstraints *constraints) {
  REPORT(check, rule_no_instance,
         constraints->allowed_types ? FIELD_ALLOWED_TYPES : FIELD_COUNT_MIN,
         "no source confirms that the fleet can launch the only matching types: %s",
         deadline_format_machine_names(check, false))
      ->severity = ACCEL_SEVERITY_WARNING;
  ADD_HINT(
      check,
      check->capacity->machines.items->fraction_denominator
          ? "set a GPU count from 0 to 1, or widen the limits to include a size with a whole GPU"
          : "widen the fleet's limits, or select another GPU too");
}

/* Treats an unusable constraint as absent, which is safe because a constraint can only remove
 * matches. */
static void check_instances(PoolCheckContext *check) {
  InstanceConstraints constraints = collect_constraints(check);
  InstanceCandidateList candidates = collect_candidates(check, &constraints);
  set_capacity_machines(check, candidates, &constraints);
  if (deadline_get_check_state(check)->has_unresolved_gpu || !candidates.count) return;
  check->capacity->has_no_matching_machine = !check->capacity->machines.count;
  if (check->capacity->has_no_matching_machine)
    report_no_match(check, candidates, &constraints);
  else if (!deadline_has_confirmed_machine(check->capacity))
    report_only_unconfirmed_types(check, &constraints);
}

const RuleGroup deadline_instance_rules = {
    .rules = RULE_LIST(&rule_no_instance),
    .steps_by_stage[DEADLINE_STAGE_SERVICE_MANAGED] =
        CHECK_STEPS({check_instances, FIELD(ACCELERATORS)}),
};
