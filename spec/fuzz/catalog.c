/* Catalog files. An accepted file must satisfy the invariants that the catalog's headers document.
 */
#include <stdlib.h>

#include "catalog/chips.h"
#include "catalog/prices.h"
#include "fuzz.h"
#include "model/programs/overlay_validation.h"
#include "providers/deadline/runtimes.h"
#include "providers/gke/catalog.h"
#include "rules/price_lists.h"

static void assert_invariant(bool condition) {
  if (!condition) abort();
}

static void validate_overlay(Arena *arena, Catalog *catalog, const Node *document) {
  overlay_validate_programs(arena, catalog, document);
  price_lists_validate(arena, catalog, document);
}

static void check_rate_invariants(Catalog *catalog) {
  const HashMap *rates =
      price_data_find_rates(catalog_load_section(catalog, &user_price_section),
                            (RateScope){.market = "spot", .region = "us-central1"});
  for (size_t i = 0; rates && i < rates->capacity; i++) {
    const Rate *rate = rates->entries[i].value;
    assert_invariant(!rate || (rate->date && rate->hourly_usd >= 0));
  }
}

static void check_catalog_invariants(Arena *arena, const Source *source) {
  Catalog *catalog = catalog_new(arena);
  catalog_add_overlay(catalog, source, validate_overlay);
  check_rate_invariants(catalog);
  LIST_FOREACH (Chip, chip, catalog_get_chips(catalog))
    assert_invariant(chip->usable_mib > 0 &&
                     catalog_find_chip_by_device_name(catalog, chip->device_names.items[0], 0));
  LIST_FOREACH (Chip, product, catalog_get_added_products(catalog))
    assert_invariant(product->capability && catalog_find_chip(catalog, product->id));
  LIST_FOREACH (MigChip, mig_chip, catalog_get_mig_chips(catalog))
    assert_invariant(catalog_find_chip(catalog, mig_chip->id) && mig_chip->profiles.count > 0);
  LIST_FOREACH (GkeAccelerator, accelerator, catalog_get_gke_accelerators(catalog))
    assert_invariant(catalog_find_chip(catalog, accelerator->chip_id) && accelerator->base_type);
  LIST_FOREACH (GkeMachine, machine, catalog_get_gke_machines(catalog))
    assert_invariant(machine->series && !machine->built_in_accelerator == !machine->gpu_count);
  LIST_FOREACH (DeadlineInstance, instance, catalog_get_deadline_instances(catalog))
    assert_invariant(catalog_find_chip(catalog, instance->family->accelerator->chip_id));
  assert_invariant(
      deadline_resolve_latest(catalog, catalog_get_date(catalog), &(DeadlineAcceleratorArray){})
          .runtime);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  return fuzz_run_with_source("catalog.json", data, size, check_catalog_invariants);
}
