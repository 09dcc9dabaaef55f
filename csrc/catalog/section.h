/* The sections of the catalog. Each owns some top-level keys of a catalog file, and is loaded
 * independently of the others. */
#ifndef ACCEL_CATALOG_SECTION_H
#define ACCEL_CATALOG_SECTION_H

#include "catalog/provider.h"
#include "catalog/schema.h"

struct CatalogSection {
  const char *file_name; /* The built-in file with its data: "data/chips.json". May be nullptr. */
  /* Describes the section's record: one field per top-level key, with no `defaults` or `finalize`.
   * No two sections have the same key. */
  Schema schema;
  /* Optional. Resolves the ids within the record `data` to pointers, after all files are merged. */
  void (*resolve_references)(Arena *arena, void *data);
  bool is_built_in_only; /* A user's catalog file cannot have its keys. */
};

/* The GPUs that every machine of one type has. */
typedef struct {
  const char *chip_id; /* nullptr if the type is unknown or has none. */
  int gpu_count;
  int fraction_denominator; /* 8 for an eighth of a GPU; 0 for whole ones. */
  int fraction_memory_mib;  /* 0 unless the provider documents it. */
} BuiltInGpus;

struct ProviderCatalog {
  CatalogSection section;
  /* Optional, nullptr-terminated. Each is loaded only by the lookups that need it. */
  const CatalogSection *const *other_sections;
  /* Optional. Returns the chip id of the accelerator that the provider calls `name`, or nullptr. */
  const char *(*find_chip_id)(Catalog *catalog, const char *name);
  /* Optional. `machine_name` is a machine type of the provider's cloud. */
  BuiltInGpus (*find_built_in_gpus)(Catalog *catalog, const char *machine_name);
};

/* The sections that belong to no provider. */
extern const CatalogSection chips_section, mig_section, cuda_section, torch_section, images_section,
    products_section;

typedef ARRAY(const CatalogSection *) CatalogSectionArray;

/* Returns the generic sections and those of every provider. */
CatalogSectionArray catalog_list_sections(Arena *arena);

/* Returns the record of `section`, which is loaded on first use. */
const void *catalog_load_section(Catalog *catalog, const CatalogSection *section);

#endif
