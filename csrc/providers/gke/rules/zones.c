/* Checks that the pool's zones are in its cluster's region, and that each offers its GPU. */
#include "base/caller.h"
#include "providers/gke/regions/availability.h"
#include "providers/gke/regions/catalog.h"
#include "providers/gke/regions/names.h"
#include "providers/gke/rules/checks.h"
#include "providers/gke/rules/sources.h"
#include "rules/regions.h"

#define GPU_LOCATIONS DOCS_URL "compute/docs/regions-zones/accelerator-zones"

static const Rule rule_zone_region = {
    .id = "gke-zone-region",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "Every zone of the pool is in its cluster's region",
    .reason = "The nodes of a cluster run in one region.",
    .sources = {DOCS_URL "kubernetes-engine/docs/how-to/provisioningrequest"},
};

static const Rule rule_zone_availability = {
    .id = "gke-zone-availability",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "Every zone of the pool offers its GPU and machine type",
    .reason =
        "GKE rejects a pool if one of its zones lacks the type. Zones change, so the catalog's "
        "dated table gives a warning, and only the user's own listing gives an error.",
    .sources = {GPU_GUIDE, GPU_LOCATIONS, "docs/reference/availability.md"},
    .depends_on_listing = true,
};

static const Rule rule_zones = {
    .id = "gke-zones",
    .severity = ACCEL_SEVERITY_NOTE,
    .summary = "The zones of the pool, and their GPUs, are known",
    .reason = "Neither the catalog nor a listing covers the zone and the GPU, or the pool inherits "
              "its zones from a cluster that is not in the input.",
    .sources = {GPU_LOCATIONS, "docs/reference/availability.md"},
    .is_reported_once = true,
    .depends_on_listing = true,
};

static void check_zone_regions(PoolCheckContext *check) {
  const Node *zones = GET_FIELD(check, ZONES).collection;
  if (!zones) return;
  const char *location = GET_FIELD(check, LOCATION).string;
  const char *region = gke_get_location_region(check->arena, location);
  const char *first_zone = nullptr;
  NODE_FOREACH (item, zones) {
    const char *zone = node_as_string(item);
    const SourceLocation item_location = pool_check_get_item_location(check, FIELD_ZONES, item);
    if (gke_zone_is_in_region(zone, region)) continue;
    if (gke_is_region_name(zone)) {
      REPORT_AT(check, rule_zone_region, item_location, "%s is a region, not a zone", zone);
      ADD_HINT(check, "list zones, such as %s-b", zone);
    } else if (!gke_is_zone_name(zone) || (!region && !item->next)) {
      continue;
    } else if (!region) {
      first_zone = zone;
      region = gke_get_location_region(check->arena, zone);
      continue;
    } else if (first_zone) {
      REPORT_AT(check, rule_zone_region, item_location,
                "the zones %s and %s are in different regions", first_zone, zone);
      ADD_HINT(check, "list only zones of the cluster's region");
    } else {
      REPORT_AT(check, rule_zone_region, item_location,
                "the zone %s is outside the region of the cluster, which is in %s", zone, location);
      ADD_HINT(check, "use a zone of the cluster's region");
    }
    pool_check_invalidate_fields(check, FIELD(ZONES));
    return;
  }
}

/* The zones of one pool, grouped by their availability. */
typedef struct {
  GkeZoneQuery query;
  SourceLocation location; /* Of the first of `lacking_zones`, or else of the field. */
  size_t zone_count;
  bool has_unknown_zone;
  const char *filtered_file_name;
  GkeZoneAvailability cause; /* The most certain reason why a zone lacks the GPU. */
  StringList lacking_zones;  /* The zones that have that cause. */
  size_t lacking_zone_count; /* With any cause. */
} ZoneSummary;

static void add_zone_to_summary(ZoneSummary *summary, const char *zone, SourceLocation location) {
  const GkeZoneAvailability availability = gke_get_zone_availability(&summary->query, zone);
  summary->zone_count++;
  summary->has_unknown_zone |= availability.verdict == GKE_ZONE_UNKNOWN;
  if (availability.filtered_file_name)
    summary->filtered_file_name = availability.filtered_file_name;
  if (availability.verdict < GKE_ZONE_LACKS_IN_CATALOG) return;
  summary->lacking_zone_count++;
  if (availability.verdict > summary->cause.verdict) {
    const bool is_sensitive = summary->location.is_sensitive;
    summary->cause = availability;
    summary->lacking_zones.count = 0;
    summary->location = location;
    summary->location.is_sensitive |= is_sensitive;
  }
  if (availability.verdict == summary->cause.verdict &&
      string_equal(availability.missing_name, summary->cause.missing_name))
    *ARRAY_PUSH(summary->query.arena, &summary->lacking_zones) = zone;
}

/* Suggests the offering zones of the region, or else of its continent, or else all. */
static void add_offering_zones_hint(PoolCheckContext *check, const ZoneSummary *summary) {
  Arena *arena = check->arena;
  const char *region = gke_get_pool_region(arena, check->pool, check->default_region);
  StringList zones = gke_list_offering_zones(&summary->query, string_format(arena, "%s-", region));
  if (zones.count) {
    ADD_HINT(check, "set the pool's zones to those that offer it: %s",
             regions_format_names(arena, zones));
    return;
  }
  zones = gke_list_offering_zones(&summary->query,
                                  string_copy_slice(arena, region, strcspn(region, "-") + 1));
  if (!zones.count) zones = gke_list_offering_zones(&summary->query, "");
  if (zones.count)
    ADD_HINT(check, "use another %s, or another region: it is offered in %s",
             check->pool->is_cpu_only ? "machine type" : "GPU", regions_format_names(arena, zones));
}

/* `is_certain` is whether the pool certainly uses one of the lacking zones. */
static void report_lacking_zones(PoolCheckContext *check, const ZoneSummary *summary,
                                 const char *message_prefix, bool is_certain) {
  Arena *arena = check->arena;
  const bool is_listed = summary->cause.verdict == GKE_ZONE_LACKS_IN_LISTING;
  Finding *finding = REPORT_AT(
      check, rule_zone_availability, summary->location, "%s%s is not offered in %s, %s %s",
      message_prefix, summary->cause.missing_name,
      regions_format_names(arena, summary->lacking_zones), is_listed ? "according to" : "as of",
      is_listed ? summary->cause.file_name
                : date_format(arena, catalog_get_gke_zone_table(check->catalog)->date));
  if (!is_listed || !is_certain) finding->severity = ACCEL_SEVERITY_WARNING;
  add_offering_zones_hint(check, summary);
}

static void report_unchecked_cpu_zones(PoolCheckContext *check, const ZoneSummary *summary) {
  if (summary->filtered_file_name) {
    REPORT_AT(check, rule_zones, summary->location,
              "%s has %s in no zone, so its zones were not checked", summary->filtered_file_name,
              string_quote(check->arena, summary->query.machine_name));
    ADD_HINT(check, "correct the machine type, or pass a listing that has it");
  } else if ((summary->has_unknown_zone || !summary->zone_count) &&
             !(check->capacity->unresolved_fields & FIELD(MACHINE))) { /* That has its own note. */
    REPORT_AT(check, rule_zones, summary->location,
              "whether each zone offers the machine type of a pool without GPUs was not checked");
    ADD_HINT(check, "pass the output of `gcloud compute machine-types list` with %s",
             caller_format_option(check->arena, OPTION_LISTING));
  }
}

static void report_unchecked_zones(PoolCheckContext *check, const ZoneSummary *summary) {
  if (check->pool->is_cpu_only) {
    report_unchecked_cpu_zones(check, summary);
  } else if (summary->filtered_file_name) {
    REPORT_AT(check, rule_zones, summary->location,
              "%s was not used for %s, because it appears to be filtered by name",
              summary->filtered_file_name, summary->query.gpu_type->id);
    ADD_HINT(check, "filter a listing only by zone");
  } else if (summary->has_unknown_zone || !summary->zone_count) {
    REPORT_AT(check, rule_zones, summary->location,
              "whether each zone offers its pool's GPU was not checked");
    ADD_HINT(check, "pass the output of `gcloud compute accelerator-types list` with %s",
             caller_format_option(check->arena, OPTION_LISTING));
  }
}

static void check_explicit_zones(PoolCheckContext *check, ZoneSummary *summary) {
  NODE_FOREACH (item, GET_FIELD(check, ZONES).collection)
    if (node_as_string(item))
      add_zone_to_summary(summary, item->text,
                          pool_check_get_item_location(check, FIELD_ZONES, item));
  /* A zonal cluster always has nodes in its own zone. */
  if (!node_get_child_count(GET_FIELD(check, ZONES).collection))
    add_zone_to_summary(summary, GET_FIELD(check, LOCATION).string, summary->location);
  const bool uses_every_zone = !GET_FIELD(check, ZONES_ARE_ALTERNATIVES).boolean;
  if (summary->lacking_zones.count)
    report_lacking_zones(check, summary, "",
                         uses_every_zone || summary->lacking_zones.count == summary->zone_count);
  else
    report_unchecked_zones(check, summary);
}

static void check_region_zones(PoolCheckContext *check, ZoneSummary *summary, const char *region) {
  const StringList zones = catalog_get_gke_region_zones(check->catalog, region);
  LIST_FOREACH (Name, zone, zones) add_zone_to_summary(summary, *zone, summary->location);
  const size_t other_zone_count = summary->zone_count - summary->lacking_zones.count;
  const int default_zone_count = catalog_get_gke_zone_table(check->catalog)->default_zone_count;
  const bool must_use_lacking_zone =
      gke_pool_uses_default_zones(check->pool) && other_zone_count < (size_t)default_zone_count;
  const bool is_lacking_everywhere = zones.count && summary->lacking_zone_count == zones.count;
  if (is_lacking_everywhere) {
    report_lacking_zones(check, summary, "", !other_zone_count || must_use_lacking_zone);
  } else if (!pool_check_can_use_fields(check, FIELD(ZONES))) {
    return; /* The unknown zones have their own finding. */
  } else if (!summary->lacking_zones.count) {
    report_unchecked_zones(check, summary);
  } else if (gke_pool_uses_default_zones(check->pool)) {
    report_lacking_zones(check, summary,
                         string_format(check->arena,
                                       "GKE chooses %d zones of %s for the pool, but ",
                                       default_zone_count, region),
                         must_use_lacking_zone);
  } else if (!GET_FIELD(check, ZONES_ARE_ALTERNATIVES).boolean) {
    REPORT_AT(check, rule_zones, summary->location,
              "the zones that the pool inherits are not known, and %s is not offered in %s",
              summary->cause.missing_name,
              regions_format_names(check->arena, summary->lacking_zones));
    add_offering_zones_hint(check, summary);
  }
}

/* Returns nullptr if the machine type is unknown or invalid. */
static const char *get_machine_name(const PoolCheckContext *check) {
  const GkeMachine *machine = gke_get_check_state(check)->machine;
  const StringList *cpu_machine_names = &check->capacity->cpu_machine_names;
  if (!pool_check_can_use_fields(check, FIELD(MACHINE))) return nullptr;
  if (cpu_machine_names->count) return cpu_machine_names->items[0];
  return machine ? machine->id : nullptr;
}

static void check_zone_availability(PoolCheckContext *check) {
  const GkeCheckState *state = gke_get_check_state(check);
  const bool are_zones_unknown = (check->pool->unknown_fields & FIELD(ZONES)) != 0;
  const char *machine_name = get_machine_name(check);
  if (!(state->gpu_type || (check->pool->is_cpu_only && machine_name)) ||
      (!are_zones_unknown && !pool_check_can_use_fields(check, FIELD(ZONES))))
    return;
  const bool has_zones = node_get_child_count(GET_FIELD(check, ZONES).collection) > 0;
  const char *location = GET_FIELD(check, LOCATION).string;
  /* A malformed location counts as a zone that no table has, so that it gets the note. */
  const bool has_explicit_zones =
      !are_zones_unknown && (has_zones || (location && *location && !gke_is_region_name(location)));
  const char *region = has_explicit_zones
                           ? nullptr
                           : gke_get_pool_region(check->arena, check->pool, check->default_region);
  if (!has_explicit_zones && !region) return;
  ZoneSummary summary = {.query = gke_make_zone_query(check->arena, check->catalog, check->listings,
                                                      state->gpu_type, machine_name),
                         .location = pool_get_field_location(
                             check->pool, nullptr, has_zones ? FIELD_ZONES : FIELD_LOCATION)};
  summary.location.is_sensitive |= gke_pool_has_sensitive_location(check->pool);
  if (has_explicit_zones)
    check_explicit_zones(check, &summary);
  else
    check_region_zones(check, &summary, region);
}

const RuleGroup gke_zone_rules = {
    .rules = RULE_LIST(&rule_zone_region, &rule_zone_availability, &rule_zones),
    .steps_by_stage[GKE_STAGE_POOL] =
        CHECK_STEPS({check_zone_regions, FIELD(ZONES)}, {check_zone_availability, FIELD(GPU)}),
};
