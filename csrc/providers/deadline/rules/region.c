/* Checks that the fleet's Region has Deadline Cloud and the fleet's GPUs. */
#include "providers/deadline/regions/availability.h"
#include "providers/deadline/rules/checks.h"
#include "rules/regions.h"

static const Rule rule_region = {
    .id = "deadline-region",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "The fleet's Region has Deadline Cloud and the fleet's GPUs",
    .reason = "A value that is no Region is an error. The catalog's table is dated, so a Region "
              "that lacks the service or any of the fleet's GPUs gives a warning.",
    .sources = {"https://docs.aws.amazon.com/general/latest/gr/deadlinecloud.html",
                "docs/reference/availability.md"},
    .depends_on_listing = true,
};

static const char *format_table_date(const PoolCheckContext *check) {
  return date_format(check->arena, catalog_get_deadline_region_date(check->catalog));
}

static void check_region_name(PoolCheckContext *check) {
  const char *name = GET_FIELD(check, REGION).string;
  if (name && !deadline_is_region_name(name)) {
    REPORT_INVALID(check, rule_region, FIELD_REGION, "%s is not an AWS Region",
                   string_quote(check->arena, name));
    ADD_HINT(check, "use a Region's code, such as us-west-2");
    return;
  }
  name = deadline_get_fleet_region(check->pool, check->default_region);
  if (!name || catalog_find_deadline_region(check->catalog, name)) return;
  REPORT(check, rule_region, FIELD_REGION, "Deadline Cloud is not offered in %s, as of %s", name,
         format_table_date(check))
      ->severity = ACCEL_SEVERITY_WARNING;
  ADD_HINT(check, "it is offered in %s",
           regions_format_names(check->arena, deadline_list_regions(check->arena, check->catalog)));
}

/* Returns the GPUs of the fleet for which `region` offers no machine. */
static StringList list_missing_gpus(const PoolCheckContext *check, const DeadlineRegion *region) {
  StringList offered_gpus = {}, missing_gpus = {};
  LIST_FOREACH (Machine, machine, check->capacity->machines)
    if (deadline_region_may_offer(check->catalog, region, machine))
      string_list_add_unique(check->arena, &offered_gpus, machine->accelerator_name);
  LIST_FOREACH (Machine, machine, check->capacity->machines)
    if (!string_list_contains(&offered_gpus, machine->accelerator_name))
      string_list_add_unique(check->arena, &missing_gpus, machine->accelerator_name);
  return missing_gpus;
}

static void check_region_gpus(PoolCheckContext *check) {
  const char *name = deadline_get_fleet_region(check->pool, check->default_region);
  const DeadlineRegion *region =
      name ? catalog_find_deadline_region(check->catalog, name) : nullptr;
  if (!region) return;
  const StringList missing_gpus = list_missing_gpus(check, region);
  if (!missing_gpus.count) return;
  REPORT(check, rule_region, FIELD_REGION, "%s does not offer %s, as of %s", name,
         string_list_format_series(check->arena, &missing_gpus, "or"), format_table_date(check))
      ->severity = ACCEL_SEVERITY_WARNING;
  if (deadline_region_may_launch(check->catalog, region, check->capacity) ||
      deadline_get_check_state(check)->has_unresolved_gpu) {
    ADD_HINT(check, "the fleet can launch only its other GPUs; list only those for this Region");
    return;
  }
  StringList names = {};
  LIST_FOREACH (DeadlineRegion, other_region, catalog_get_deadline_regions(check->catalog))
    if (deadline_region_may_launch(check->catalog, other_region, check->capacity))
      *ARRAY_PUSH(check->arena, &names) = other_region->id;
  ADD_HINT(check, "use another GPU, or another Region: it is offered in %s",
           regions_format_names(check->arena, names));
}

const RuleGroup deadline_region_rules = {
    .rules = RULE_LIST(&rule_region),
    .steps_by_stage[DEADLINE_STAGE_COMMON] = CHECK_STEPS({check_region_name, FIELD(REGION)}),
    .steps_by_stage[DEADLINE_STAGE_SERVICE_MANAGED] =
        CHECK_STEPS({check_region_gpus, FIELD(REGION)}),
};
