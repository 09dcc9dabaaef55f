#include "rules/mig/targets.h"

#include "catalog/chip_names.h"
#include "catalog/product_name.h"

/* Returns 0, which no device has, for an invalid id. */
static unsigned parse_device_id(const char *text) {
  unsigned device_id;
  return pci_id_read_number(&text, &device_id) ? device_id : 0;
}

static const MigChip *find_equivalent_chip(Catalog *catalog, unsigned device_id) {
  LIST_FOREACH (MigChip, chip, catalog_get_mig_chips(catalog))
    LIST_FOREACH (Name, id, chip->equivalent_pci_ids)
      if (parse_device_id(*id) == device_id) return chip;
  return nullptr;
}

MigTarget mig_target_from_chip(Catalog *catalog, const Chip *chip) {
  const MigChip *mig_chip = catalog_find_mig_chip(catalog, chip->id);
  LIST_FOREACH (Name, id, chip->pci_ids)
    if (!mig_chip && chip->has_uncatalogued_mig)
      mig_chip = find_equivalent_chip(catalog, parse_device_id(*id));
  if (mig_chip) return (MigTarget){chip->id, mig_chip, MIG_SUPPORT_LISTED};
  return (MigTarget){chip->id, nullptr,
                     chip->has_uncatalogued_mig ? MIG_SUPPORT_UNLISTED : MIG_SUPPORT_NONE};
}

MigTarget mig_target_from_pci_id(Catalog *catalog, unsigned device_id) {
  const MigChip *mig_chip = find_equivalent_chip(catalog, device_id);
  if (mig_chip) return (MigTarget){mig_chip->id, mig_chip, MIG_SUPPORT_LISTED};
  const Chip *detailed_chip = catalog_find_chip_by_pci_id(catalog, device_id);
  if (detailed_chip) return mig_target_from_chip(catalog, detailed_chip);
  const ChipMatches matches = catalog_match_pci_id(catalog, device_id);
  MigTarget target = {.support = MIG_SUPPORT_UNKNOWN};
  /* Products that share an id have no MIG only if none of them has it. */
  for (size_t i = 0; i < matches.count; i++)
    if (!i || target.support == MIG_SUPPORT_NONE)
      target = mig_target_from_chip(catalog, matches.items[i]);
  return target;
}
