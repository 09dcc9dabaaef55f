/* Checks the runtime of each selection, which determines the driver of the fleet's workers. */
#include "base/caller.h"
#include "base/hash_map.h"
#include "base/number.h"
#include "providers/deadline/rules/checks.h"
#include "providers/deadline/rules/sources.h"

static const Rule rule_unknown_runtime = {
    .id = "deadline-unknown-runtime",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "Deadline Cloud supports the runtime",
    .reason =
        "It is an unconstrained string in every schema, so only the service detects a misspelling.",
    .sources = {SDK_TYPES, API_MODEL},
};

static const Rule rule_runtime_mismatch = {
    .id = "deadline-runtime-mismatch",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "The runtime supports every selected GPU",
    .reason = "Newer GPUs need newer drivers. For the RTX PRO 4500 a pinned runtime gives a "
              "warning: the API reference allows it, and the user guide does not.",
    .sources = {SDK_TYPES, API_MODEL, GPU_GUIDE},
};

static const Rule rule_runtime_withdrawn = {
    .id = "deadline-runtime-withdrawn",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "The runtime is still available",
    .reason = "AWS withdraws a runtime some time after NVIDIA ends its driver branch. If AWS "
              "announced no date, this is a warning between the last source that has the runtime "
              "and the first that lacks it.",
    .sources = {DRIVER_LIFECYCLE_GUIDE, SDK_TYPES},
};

static const Rule rule_runtime_ending = {
    .id = "deadline-runtime-ending",
    .severity = ACCEL_SEVERITY_WARNING,
    .summary = "The runtime is available for another year",
    .reason = "AWS has announced the date on which it withdraws the runtime.",
    .sources = {DRIVER_LIFECYCLE_GUIDE},
};

static const Rule rule_mixed_runtimes = {
    .id = "deadline-mixed-runtimes",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "A fleet has one runtime",
    .reason = "All its GPUs share the driver. `latest` combined with the runtime that it resolves "
              "to gives a warning: no source confirms that the service accepts it, and the two "
              "diverge at the next release.",
    .sources = {SDK_TYPES},
};

static const Rule rule_partial_runtime = {
    .id = "deadline-partial-runtime",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "Every selection has a runtime, or none has",
    .reason = "An omitted runtime defaults to `latest`, but the service rejects the omission even "
              "if the other selections specify `latest`.",
    .sources = {SDK_TYPES, GPU_GUIDE},
};

static StringList list_fleet_runtimes(const PoolCheckContext *check) {
  return deadline_list_usable_runtimes(check->arena, check->catalog, check->as_of,
                                       &deadline_get_check_state(check)->selected_gpus);
}

/* A fleet has one runtime, so with several selections the hint says to change all of them. */
static const char *format_runtime_hint(const PoolCheckContext *check, StringList runtime_names) {
  *ARRAY_PUSH(check->arena, &runtime_names) = "latest";
  return string_format(check->arena, "%s %s",
                       check->pool->accelerators->next ? "set the runtime of every GPU to" : "use",
                       string_list_format_series(check->arena, &runtime_names, "or"));
}

static const char *suggest_compatible_runtimes(const PoolCheckContext *check) {
  return format_runtime_hint(check, list_fleet_runtimes(check));
}

/* Returns the compatible runtimes that have no announced end date. */
static StringList list_long_term_runtimes(const PoolCheckContext *check) {
  StringList compatible_runtimes = list_fleet_runtimes(check), long_term_runtimes = {};
  for (size_t i = 0; i < compatible_runtimes.count; i++)
    if (!catalog_find_deadline_runtime(check->catalog, compatible_runtimes.items[i])
             ->period.removal_date)
      *ARRAY_PUSH(check->arena, &long_term_runtimes) = compatible_runtimes.items[i];
  return long_term_runtimes;
}

/* Returns whether one value of the input sets the runtime of every selection. */
static bool has_one_runtime_value(const Pool *pool) {
  const SourceLocation first = pool_get_field_location(pool, pool->accelerators, FIELD_RUNTIME);
  for (const Accelerator *selection = pool->accelerators; selection; selection = selection->next) {
    const SourceLocation location = pool_get_field_location(pool, selection, FIELD_RUNTIME);
    if (location.source != first.source || location.offset != first.offset ||
        location.line != first.line)
      return false;
  }
  return true;
}

/* Proposes the oldest long-term runtime: the fleet stays pinned, and its driver changes least. */
static void propose_long_term_runtime(PoolCheckContext *check) {
  const StringList names = list_long_term_runtimes(check);
  const DeadlineRuntime *oldest = nullptr;
  for (size_t i = 0; i < names.count; i++) {
    const DeadlineRuntime *runtime = catalog_find_deadline_runtime(check->catalog, names.items[i]);
    if (!oldest || runtime->driver_branch < oldest->driver_branch) oldest = runtime;
  }
  if (oldest && has_one_runtime_value(check->pool))
    pool_check_propose_string(check, FIELD_RUNTIME, oldest->id, FIX_UNSAFE);
}

/* Returns FIX_SAFE if `name` is only a branch number, as in "r580" or "GRID-580". */
static FixSafety classify_runtime_spelling(Arena *arena, const char *name) {
  const char *rest = string_copy_lower_case(arena, name);
  if (string_strip_prefix(rest, "grid")) rest += strlen("grid");
  rest += strspn(rest, ":-_ ");
  rest += *rest == 'r';
  return rest[strspn(rest, "0123456789")] ? FIX_UNSAFE : FIX_SAFE;
}

/* Returns the runtime whose branch number occurs in `name`, such as "r580" or "grid:580"; otherwise
 * nullptr. */
static const DeadlineRuntime *find_runtime_by_branch(Catalog *catalog, const char *name) {
  int64_t branch;
  name += strcspn(name, "0123456789");
  if (!integer_read_digits(&name, &branch)) return nullptr;
  LIST_FOREACH (DeadlineRuntime, runtime, catalog_get_deadline_runtimes(catalog))
    if (runtime->driver_branch == branch) return runtime;
  return nullptr;
}

static void reject_unknown_runtime(PoolCheckContext *check, const char *name) {
  const DeadlineRuntime *suggestion = find_runtime_by_branch(check->catalog, name);
  StringList compatible_runtimes = list_fleet_runtimes(check);
  REPORT_INVALID(check, rule_unknown_runtime, FIELD_RUNTIME, "Deadline Cloud has no runtime %s",
                 string_quote(check->arena, name));
  const char *hint = format_runtime_hint(check, compatible_runtimes);
  if (suggestion && string_list_contains(&compatible_runtimes, suggestion->id)) {
    hint = string_format(check->arena, "the correct name is %s", suggestion->id);
    pool_check_propose_string(check, FIELD_RUNTIME, suggestion->id,
                              classify_runtime_spelling(check->arena, name));
  } else if (suggestion) {
    hint = string_format(check->arena, "the correct name is %s, which this fleet cannot use; %s",
                         suggestion->id, hint);
  } else {
    pool_check_propose_name(check, FIELD_RUNTIME,
                            string_find_similar(name, STRING_ARRAY("latest")));
  }
  pool_check_add_catalog_hint(check, hint);
}

static bool is_gpu_selected_with_runtime(const PoolCheckContext *check,
                                         const DeadlineAccelerator *gpu,
                                         const DeadlineRuntime *runtime) {
  for (const Accelerator *selection = check->accelerator; selection; selection = selection->next)
    if (string_equal(selection->fields[FIELD_RUNTIME].string, runtime->id) &&
        deadline_find_gpu(check->catalog, selection->fields[FIELD_GPU].string,
                          check->pool->accepts_chip_ids) == gpu)
      return true;
  return false;
}

/* Reports the GPUs that are selected with `runtime` and have `compatibility` with it. Returns true
 * if there are any. */
static bool report_incompatible_gpus(PoolCheckContext *check, const DeadlineRuntime *runtime,
                                     RuntimeCompatibility compatibility) {
  const DeadlineAcceleratorArray *gpus = &deadline_get_check_state(check)->selected_gpus;
  StringList gpu_names = {};
  for (size_t i = 0; i < gpus->count; i++)
    if (deadline_get_runtime_compatibility(runtime, gpus->items[i], check->as_of) ==
            compatibility &&
        is_gpu_selected_with_runtime(check, gpus->items[i], runtime))
      *ARRAY_PUSH(check->arena, &gpu_names) = gpus->items[i]->id;
  if (!gpu_names.count) return false;
  Finding *finding = REPORT(check, rule_runtime_mismatch, FIELD_RUNTIME,
                            compatibility == RUNTIME_POSSIBLY_COMPATIBLE
                                ? "sources differ on whether %s supports %s"
                                : "%s does not support %s",
                            runtime->id, string_list_format_series(check->arena, &gpu_names, "or"));
  if (compatibility == RUNTIME_POSSIBLY_COMPATIBLE) finding->severity = ACCEL_SEVERITY_WARNING;
  ADD_HINT(check, "%s", suggest_compatible_runtimes(check));
  propose_long_term_runtime(check);
  return true;
}

/* Returns false if `runtime` has been withdrawn. */
static bool check_availability(PoolCheckContext *check, const DeadlineRuntime *runtime) {
  const AvailabilityPeriod *period = &runtime->period;
  Arena *arena = check->arena;
  Availability availability = period_get_availability(period, check->as_of);
  deadline_check_release_date(check, FIELD_RUNTIME, runtime->id, period);
  if (availability == AVAILABILITY_REMOVED) {
    REPORT(
        check, rule_runtime_withdrawn, FIELD_RUNTIME, "AWS withdrew %s %s %s", runtime->id,
        period->removal_date ? "on" : "by",
        date_format(arena, period->removal_date ? period->removal_date : period->first_delisted));
    ADD_HINT(check, "%s; to check an earlier date, pass %s", suggest_compatible_runtimes(check),
             caller_format_option(arena, OPTION_AS_OF));
    propose_long_term_runtime(check);
  } else if (availability == AVAILABILITY_MAYBE_REMOVED) {
    REPORT(check, rule_runtime_withdrawn, FIELD_RUNTIME, "AWS withdrew %s between %s and %s",
           runtime->id, date_format(arena, period->last_listed),
           date_format(arena, period->first_delisted))
        ->severity = ACCEL_SEVERITY_WARNING;
    ADD_HINT(check, "%s; %s sets the date", suggest_compatible_runtimes(check),
             caller_format_option(arena, OPTION_AS_OF));
    propose_long_term_runtime(check);
  } else if (availability == AVAILABILITY_AVAILABLE && period->removal_date &&
             period->removal_date <= check->as_of + DATE_ONE_YEAR) {
    REPORT(check, rule_runtime_ending, FIELD_RUNTIME, "AWS will withdraw %s on %s", runtime->id,
           date_format(arena, period->removal_date));
    ADD_HINT(check, "%s", format_runtime_hint(check, list_long_term_runtimes(check)));
    propose_long_term_runtime(check);
  }
  return availability != AVAILABILITY_REMOVED;
}

/* Checks a pinned runtime at its first occurrence. Returns false if it must be replaced. */
static bool check_pinned_runtime(PoolCheckContext *check, const char *name) {
  const DeadlineRuntime *runtime = catalog_find_deadline_runtime(check->catalog, name);
  if (!runtime) {
    reject_unknown_runtime(check, name);
    return false;
  }
  /* Incompatibility is reported before availability, because it does not depend on the as-of date.
   */
  if (report_incompatible_gpus(check, runtime, RUNTIME_INCOMPATIBLE)) {
    pool_check_invalidate_fields(check, FIELD(RUNTIME));
    return false;
  }
  if (!check_availability(check, runtime)) return false;
  report_incompatible_gpus(check, runtime, RUNTIME_POSSIBLY_COMPATIBLE);
  return true;
}

typedef struct {
  const Accelerator *first_valid;       /* The first selection with a valid runtime. */
  const Accelerator *first_different;   /* The first selection whose valid runtime differs from that
                                           of `first_valid`. */
  const Accelerator *first_conflicting; /* The first selection whose valid runtime cannot resolve to
                                           the same driver as an earlier one. */
  const Accelerator *first_with_runtime;
  const Accelerator *first_without_runtime;
  const char *pinned_name; /* The first valid name other than `latest`. */
  bool has_multiple_names; /* Includes invalid names. */
} RuntimeSummary;

static const char *get_runtime_name(const Accelerator *selection) {
  return selection->fields[FIELD_RUNTIME].string;
}

static DeadlineLatestRuntime resolve_fleet_latest(const PoolCheckContext *check) {
  return deadline_resolve_latest(check->catalog, check->as_of,
                                 &deadline_get_check_state(check)->selected_gpus);
}

static bool may_be_latest_runtime(const PoolCheckContext *check, const char *name) {
  DeadlineLatestRuntime latest = resolve_fleet_latest(check);
  int branch = catalog_find_deadline_runtime(check->catalog, name)->driver_branch;
  return branch >= latest.runtime->driver_branch &&
         branch <= (latest.possible_successor ? latest.possible_successor : latest.runtime)
                       ->driver_branch;
}

static void record_valid_runtime(const PoolCheckContext *check, RuntimeSummary *summary,
                                 const Accelerator *selection) {
  const char *name = get_runtime_name(selection);
  if (!summary->first_valid) summary->first_valid = selection;
  if (!summary->pinned_name && !deadline_is_latest_alias(name)) summary->pinned_name = name;
  if (string_equal(name, get_runtime_name(summary->first_valid)) || summary->first_conflicting)
    return;
  if (!summary->first_different) summary->first_different = selection;
  bool is_other_pinned_runtime =
      !deadline_is_latest_alias(name) && !string_equal(name, summary->pinned_name);
  if (is_other_pinned_runtime || !may_be_latest_runtime(check, summary->pinned_name))
    summary->first_conflicting = selection;
}

static RuntimeSummary check_selection_runtimes(PoolCheckContext *check) {
  RuntimeSummary summary = {};
  HashMap other_names = {}; /* Names other than the first explicit one; empty for a valid fleet. */
  for (const Accelerator *selection = check->pool->accelerators; selection;
       selection = selection->next) {
    pool_check_select_accelerator(check, selection);
    const char *name = get_runtime_name(selection);
    if (!pool_check_can_use_fields(check, FIELD(RUNTIME))) continue;
    if (!name && !summary.first_without_runtime && pool_check_can_use_fields(check, FIELD(GPU)))
      summary.first_without_runtime = selection;
    if (!name) continue;
    if (!summary.first_with_runtime)
      summary.first_with_runtime = selection;
    else if (string_equal(name, get_runtime_name(summary.first_with_runtime)) ||
             hash_map_put(check->arena, &other_names, name, selection))
      continue;
    if (deadline_is_latest_alias(name) || check_pinned_runtime(check, name))
      record_valid_runtime(check, &summary, selection);
  }
  summary.has_multiple_names = other_names.count > 0;
  return summary;
}

static void report_mixed_runtimes(PoolCheckContext *check, const RuntimeSummary *summary) {
  const Accelerator *selection =
      summary->first_conflicting ? summary->first_conflicting : summary->first_different;
  const char *other_name = get_runtime_name(selection);
  bool are_both_pinned =
      !deadline_is_latest_alias(other_name) && !string_equal(other_name, summary->pinned_name);
  const char *first_name =
      are_both_pinned ? summary->pinned_name : get_runtime_name(summary->first_valid);
  pool_check_select_accelerator(check, selection);
  if (summary->first_conflicting)
    REPORT_INVALID(check, rule_mixed_runtimes, FIELD_RUNTIME,
                   "the fleet has both %s and %s, but can have only one runtime", first_name,
                   other_name);
  else
    REPORT(check, rule_mixed_runtimes, FIELD_RUNTIME,
           "the fleet has both %s and %s, which are equivalent only until the next release",
           first_name, other_name)
        ->severity = ACCEL_SEVERITY_WARNING;
  ADD_HINT(check, "%s", suggest_compatible_runtimes(check));
}

static void set_capacity_driver(PoolCheckContext *check, const char *name) {
  PoolDriver *driver = &check->capacity->driver;
  DeadlineLatestRuntime latest = resolve_fleet_latest(check);
  const DeadlineRuntime *runtime = deadline_is_latest_alias(name)
                                       ? latest.runtime
                                       : catalog_find_deadline_runtime(check->catalog, name);
  *driver =
      (PoolDriver){.selection = deadline_is_latest_alias(name) ? DRIVER_LATEST : DRIVER_PINNED,
                   .runtime = runtime->id,
                   .min_branch = runtime->driver_branch,
                   .max_branch = runtime->driver_branch,
                   .latest_branch = latest.runtime->driver_branch};
  if (deadline_is_latest_alias(name) && latest.possible_successor)
    driver->max_branch = latest.possible_successor->driver_branch;
  else
    driver->release = check->capacity->is_windows ? runtime->windows_driver : runtime->linux_driver;
}

static void check_runtimes(PoolCheckContext *check) {
  RuntimeSummary summary = check_selection_runtimes(check);
  if (summary.first_different) report_mixed_runtimes(check, &summary);
  if (summary.first_with_runtime && summary.first_without_runtime) {
    pool_check_select_accelerator(check, summary.first_without_runtime);
    REPORT(check, rule_partial_runtime, FIELD_RUNTIME,
           "this selection has no runtime, but another has one");
    ADD_HINT(check, "%s, or omit the runtime from all selections",
             suggest_compatible_runtimes(check));
  }
  /* A withdrawn runtime combined with another leaves the driver undetermined. */
  if (summary.has_multiple_names && !summary.first_different)
    pool_check_invalidate_fields(check, FIELD(RUNTIME));
  if (!(check->capacity->unresolved_fields & FIELD(RUNTIME)))
    set_capacity_driver(
        check, summary.first_with_runtime ? get_runtime_name(summary.first_with_runtime) : nullptr);
}

const RuleGroup deadline_runtime_rules = {
    .rules = RULE_LIST(&rule_unknown_runtime, &rule_runtime_mismatch, &rule_runtime_withdrawn,
                       &rule_runtime_ending, &rule_mixed_runtimes, &rule_partial_runtime),
    .steps_by_stage[DEADLINE_STAGE_SERVICE_MANAGED] =
        CHECK_STEPS({check_runtimes, FIELD(ACCELERATORS)}),
};
