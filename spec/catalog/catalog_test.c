/* Catalog loading and lookups. Expected values are from the sources that data/sources.json lists.
 */
#include "../support/unit.h"

#include <stdlib.h>

#include "base/strings.h"
#include "catalog/chip_names.h"
#include "catalog/cuda.h"
#include "document/builtin_files.h"
#include "providers/deadline/runtimes.h"
#include "providers/gke/catalog.h"

typedef struct {
  ErrorHandler handler;
  Arena arena;
  Catalog *catalog;
  const char *overlay_json;
  long remaining_allocations;
} Fixture;

static void *resize_block(void *user, void *block, size_t size) {
  Fixture *fixture = user;
  if (size) return fixture->remaining_allocations-- > 0 ? realloc(block, size) : nullptr;
  free(block);
  return nullptr;
}

static int set_up(void **state) {
  Fixture *fixture = *state = calloc(1, sizeof *fixture);
  fixture->remaining_allocations = INT32_MAX;
  fixture->arena = arena_make(&(accel_allocator){resize_block, fixture}, &fixture->handler);
  fixture->catalog = catalog_new(&fixture->arena);
  return 0;
}

static int tear_down(void **state) {
  arena_free(&((Fixture *)*state)->arena);
  free(*state);
  return 0;
}

static Catalog *get_catalog(void **state) { return ((Fixture *)*state)->catalog; }

static void add_fixture_overlay(void *data) {
  Fixture *fixture = data;
  catalog_add_overlay(fixture->catalog,
                      source_from_bytes(&fixture->arena, "a.json", fixture->overlay_json,
                                        strlen(fixture->overlay_json)),
                      nullptr);
}

static accel_status add_catalog_file(void **state, const char *overlay_json) {
  Fixture *fixture = *state;
  fixture->overlay_json = overlay_json;
  return error_handler_call_protected(&fixture->handler, add_fixture_overlay, fixture);
}

static Version parse_version(const char *text) {
  Version parsed;
  assert_true(version_parse(text, &parsed));
  return parsed;
}

/* Loading a section does not check its references, but adding a file does. */
static void built_in_data_has_valid_references(void **state) {
  int file_count = 0;
  for (const Source *file = builtin_files; file->name; file++) {
    if (!string_strip_prefix(file->name, "data/")) continue;
    /* These generated files are not in the layout of a catalog file, and have their own specs. */
    if (string_equals_any(file->name, STRING_ARRAY("data/products.json", "data/gke_prices.json",
                                                   "data/gke_cpu_prices.json")))
      continue;
    if (add_catalog_file(state, file->text) != ACCEL_OK)
      assert_string_equal(((Fixture *)*state)->handler.error.message, "");
    file_count++;
  }
  assert_true(file_count > 0);
}

static void every_chip_has_a_known_capability_and_a_source(void **state) {
  LIST_FOREACH (Chip, chip, catalog_get_chips(get_catalog(state))) {
    assert_non_null(catalog_find_capability(get_catalog(state), chip->capability));
    /* The firmware and the kernel reserve part of a shared memory. */
    const int min_mib_per_gb = chip->shares_system_memory ? 750 : 900;
    assert_in_range(chip->usable_mib, chip->memory_gb * min_mib_per_gb, chip->memory_gb * 1024);
    assert_true(!chip->total_mib || chip->total_mib >= chip->usable_mib);
    assert_true(chip->sources.count > 0);
  }
}

/* Google's and NVIDIA's tables were transcribed independently, so each validates the other. */
static void gke_partitions_agree_with_nvidia_profiles(void **state) {
  Catalog *catalog = get_catalog(state);
  LIST_FOREACH (GkeAccelerator, accelerator, catalog_get_gke_accelerators(catalog))
    LIST_FOREACH (GkePartition, partition, accelerator->partitions) {
      const MigProfile *profile = mig_chip_find_profile(
          catalog_find_mig_chip(catalog, accelerator->chip_id),
          partition->nvidia_profile ? partition->nvidia_profile : partition->id);
      assert_non_null(profile);
      assert_int_equal(profile->max_instance_count, partition->count_per_gpu);
    }
}

static void a_file_overrides_only_the_fields_it_has(void **state) {
  Catalog *catalog = get_catalog(state);
  const GkeAccelerator *original_t4 = catalog_find_gke_accelerator(catalog, "nvidia-tesla-t4");
  assert_int_equal(
      add_catalog_file(state, "{\"format\": 1, \"gke_accelerators\": {\"nvidia-tesla-t4\": "
                              "{\"ends\": null, \"attachments\": {\"1\": {\"max_vcpus\": 64}}}}}"),
      ACCEL_OK);
  const GkeAccelerator *overridden_t4 = catalog_find_gke_accelerator(catalog, "nvidia-tesla-t4");
  assert_int_equal(overridden_t4->removal_date, 0);
  assert_int_equal(gke_find_attachment_limits(overridden_t4, 1)->max_vcpus, 64);
  assert_int_equal(gke_find_attachment_limits(overridden_t4, 1)->max_ram_mib, 312 * 1024);
  assert_int_equal(gke_find_attachment_limits(overridden_t4, 4)->max_vcpus, 96);
  assert_ptr_equal(catalog_find_gke_accelerator(catalog, "nvidia-tesla-t4-vws")->base_type,
                   overridden_t4);

  assert_int_equal(original_t4->removal_date, 20270801);
  assert_int_equal(gke_find_attachment_limits(original_t4, 1)->max_vcpus, 48);
}

static void a_rejected_file_changes_nothing(void **state) {
  assert_int_equal(
      add_catalog_file(state, "{\"format\": 1, \"chips\": {\"l4\": {\"memory_gb\": 25}}}"),
      ACCEL_OK);
  assert_int_equal(add_catalog_file(state,
                                    "{\"format\": 1, \"chips\": {\"l4\": {\"memory_gb\": 26}}, "
                                    "\"mig\": {\"l4\": {}}}"),
                   ACCEL_ERROR_INVALID);
  assert_int_equal(catalog_find_chip(get_catalog(state), "l4")->memory_gb, 25);
  assert_int_equal(add_catalog_file(state, "{\"format\": 1}"), ACCEL_OK);
  assert_int_equal(catalog_find_chip(get_catalog(state), "l4")->memory_gb, 25);
}

static void running_out_of_memory_changes_nothing(void **state) {
  const char *overlay_json = "{\"format\": 1, \"chips\": {\"l4\": {\"memory_gb\": 25}}}";
  accel_status status = ACCEL_ERROR_MEMORY;
  for (long allocation_limit = 0; status != ACCEL_OK;
       allocation_limit += 1 + allocation_limit / 8) {
    tear_down(state);
    set_up(state);
    Fixture *fixture = *state;
    fixture->remaining_allocations = allocation_limit;
    status = add_catalog_file(state, overlay_json);
    fixture->remaining_allocations = INT32_MAX;
    assert_true(status == ACCEL_OK || status == ACCEL_ERROR_MEMORY);
    assert_int_equal(catalog_find_chip(fixture->catalog, "l4")->memory_gb,
                     status == ACCEL_OK ? 25 : 24);
  }
}

static void availability_is_uncertain_between_observations(void **) {
  AvailabilityPeriod period = {.last_unlisted = 20250101,
                               .first_listed = 20250601,
                               .last_listed = 20260101,
                               .first_delisted = 20260601};
  assert_int_equal(period_get_availability(&period, 20250101), AVAILABILITY_NOT_ADDED);
  assert_int_equal(period_get_availability(&period, 20250102), AVAILABILITY_MAYBE_ADDED);
  assert_int_equal(period_get_availability(&period, 20250601), AVAILABILITY_AVAILABLE);
  assert_int_equal(period_get_availability(&period, 20260101), AVAILABILITY_AVAILABLE);
  assert_int_equal(period_get_availability(&period, 20260102), AVAILABILITY_MAYBE_REMOVED);
  assert_int_equal(period_get_availability(&period, 20260601), AVAILABILITY_REMOVED);
  period.removal_date = 20260301;
  assert_int_equal(period_get_availability(&period, 20260228), AVAILABILITY_AVAILABLE);
  assert_int_equal(period_get_availability(&period, 20260301), AVAILABILITY_REMOVED);
}

static void latest_runtime_depends_on_the_date(void **state) {
  const DeadlineAcceleratorArray no_gpus = {};
  DeadlineLatestRuntime before_transition =
      deadline_resolve_latest(get_catalog(state), 20260601, &no_gpus);
  assert_string_equal(before_transition.runtime->id, "grid:r580");
  assert_null(before_transition.possible_successor);
  DeadlineLatestRuntime during_transition =
      deadline_resolve_latest(get_catalog(state), 20261020, &no_gpus);
  assert_string_equal(during_transition.runtime->id, "grid:r580");
  assert_string_equal(during_transition.possible_successor->id, "grid:r595");
  DeadlineLatestRuntime after_transition =
      deadline_resolve_latest(get_catalog(state), 20270104, &no_gpus);
  assert_string_equal(after_transition.runtime->id, "grid:r595");
  assert_null(after_transition.possible_successor);
}

static void min_versions_apply_per_minor_version(void **state) {
  VersionList min_versions =
      catalog_find_gke_machine(get_catalog(state), "g4-standard-6")->min_versions;
  assert_ptr_equal(gke_find_unmet_min_version(min_versions, parse_version("1.33.9-gke.1")),
                   &min_versions.items[0]);
  assert_null(gke_find_unmet_min_version(min_versions, parse_version("1.34.5-gke.1153000")));
  assert_ptr_equal(gke_find_unmet_min_version(min_versions, parse_version("1.35.2-gke.1")),
                   &min_versions.items[1]);
  assert_null(gke_find_unmet_min_version(min_versions, parse_version("1.35")));
  assert_null(gke_find_unmet_min_version(min_versions, parse_version("1.36.0-gke.1")));
}

static void custom_machines_derive_gpu_count_from_shape(void **state) {
  Catalog *catalog = get_catalog(state);
  GkeMachine machine;
  assert_true(catalog_parse_gke_custom_machine(catalog, "g2-custom-24-102400", &machine));
  assert_int_equal(machine.gpu_count, 2);
  assert_int_equal(machine.ram_mib, 102400);
  assert_true(catalog_parse_gke_custom_machine(catalog, "custom-48-184320", &machine));
  assert_string_equal(machine.series->id, "n1");
  assert_null(machine.built_in_accelerator);
  assert_false(catalog_parse_gke_custom_machine(catalog, "g2-custom-24", &machine));
  assert_false(catalog_parse_gke_custom_machine(catalog, "custom-99999999999-1024", &machine));
}

static void chips_are_found_by_full_name(void **state) {
  Catalog *catalog = get_catalog(state);
  assert_string_equal(catalog_find_chip_by_device_name(catalog, "NVIDIA A10", 0)->id, "a10");
  assert_string_equal(catalog_find_chip_by_device_name(catalog, "A10G", 0)->id, "a10g");
  assert_string_equal(
      catalog_find_chip_by_device_name(catalog, "NVIDIA A100 80GB PCIe MIG 1g.10gb", 14)->id,
      "a100-80gb");
  assert_string_equal(catalog_find_chip_by_device_name(catalog, "Xavier", 6)->id, "xavier-nx");
  assert_null(catalog_find_chip_by_device_name(catalog, "NVIDIA RTX A1000", 0));
  assert_string_equal(catalog_find_chip_by_pci_id(catalog, 0x27B8)->id, "l4");
  assert_string_equal(catalog_resolve_chip(catalog, "nvidia-tesla-a100")->id, "a100-40gb");
  assert_null(catalog_resolve_chip(catalog, "a100"));
}

static void products_load_only_after_a_miss(void **state) {
  Catalog *catalog = get_catalog(state);
  const Arena *arena = &((Fixture *)*state)->arena;
  assert_int_equal(add_catalog_file(state, "{\"format\": 1}"), ACCEL_OK);
  const ArenaMark initial_mark = arena_get_mark(arena);
  for (const char *const *name = STRING_ARRAY("l4", "Tesla T4", "RTX 4090", "10de:2684",
                                              "NVIDIA-A100-SXM4-80GB-MIG-1g.10gb");
       *name; name++)
    assert_false(catalog_resolve_chip(catalog, *name)->is_product);
  assert_memory_equal(&arena->top, &initial_mark, sizeof initial_mark);
  assert_true(catalog_resolve_chip(catalog, "RTX 3060")->is_product);
  assert_memory_not_equal(&arena->top, &initial_mark, sizeof initial_mark);
}

static void every_pci_id_gives_chips_that_are_found_by_id(void **state) {
  enum { FIRST_KEPLER_ID = 0x0FC0, LAST_ID = 0x3400 };
  Catalog *catalog = get_catalog(state);
  int chip_count = 0;
  for (unsigned device_id = FIRST_KEPLER_ID; device_id <= LAST_ID; device_id++) {
    const ChipMatches matches = catalog_match_pci_id(catalog, device_id);
    for (size_t i = 0; i < matches.count; i++) {
      const Chip *chip = matches.items[i];
      if (!chip->capability) continue;
      assert_non_null(catalog_find_capability(catalog, chip->capability));
      assert_ptr_equal(catalog_find_chip(catalog, chip->id), chip);
      chip_count++;
    }
  }
  assert_true(chip_count > 700);
}

static void products_resolve_through_the_public_api(void **) {
  accel_context *context;
  accel_result *result;
  accel_error error;
  assert_int_equal(accel_context_new(&context, nullptr, &error), ACCEL_OK);
  assert_int_equal(accel_gpus(&result, context, "gtx1080ti", nullptr, &error), ACCEL_OK);
  const accel_value *chip = accel_value_first(accel_value_get(accel_result_value(result), "chips"));
  assert_string_equal(accel_value_string(accel_value_get(chip, "capability")), "6.1");
  assert_null(accel_value_get(chip, "memory_gb"));
  accel_result_free(result);
  assert_int_equal(accel_gpus(&result, context, "RTX 3060 12GB", nullptr, &error), ACCEL_OK);
  chip = accel_value_first(accel_value_get(accel_result_value(result), "chips"));
  assert_int_equal(accel_value_integer(accel_value_get(chip, "memory_gb")), 12);
  accel_result_free(result);
  assert_int_equal(accel_gpus(&result, context, "GTX 860M", nullptr, &error), ACCEL_ERROR_USAGE);
  assert_non_null(strstr(error.message, "gtx-860m-sm30"));
  accel_context_free(context);
}

static void releases_are_found_by_version_series(void **state) {
  Catalog *catalog = get_catalog(state);
  assert_string_equal(catalog_find_toolkit(catalog, parse_version("12.8.1"))->id, "12.8");
  assert_int_equal(catalog_find_driver_branch(catalog, 573)->number, 570);
  assert_string_equal(catalog_find_jetpack(catalog, parse_version("5.0"))->id, "5.0.2");
  assert_string_equal(catalog_find_jetpack_by_l4t(catalog, parse_version("35.4.1"))->id, "5.1.2");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(built_in_data_has_valid_references),
      TEST(every_chip_has_a_known_capability_and_a_source),
      TEST(gke_partitions_agree_with_nvidia_profiles),
      TEST(a_file_overrides_only_the_fields_it_has),
      TEST(a_rejected_file_changes_nothing),
      TEST(running_out_of_memory_changes_nothing),
      TEST(availability_is_uncertain_between_observations),
      TEST(latest_runtime_depends_on_the_date),
      TEST(min_versions_apply_per_minor_version),
      TEST(custom_machines_derive_gpu_count_from_shape),
      TEST(chips_are_found_by_full_name),
      TEST(products_load_only_after_a_miss),
      TEST(every_pci_id_gives_chips_that_are_found_by_id),
      TEST(products_resolve_through_the_public_api),
      TEST(releases_are_found_by_version_series),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
