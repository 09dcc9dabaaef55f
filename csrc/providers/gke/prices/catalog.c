#include "providers/gke/prices/catalog.h"

typedef struct {
  PriceData prices;
  NameList local_ssd_series;
} GkeGpuPriceData;

static const SchemaField gpu_section_fields[] = {
    {SCHEMA_FIELD_UNSTORED("generated_from") = SCHEMA_STRING},
    {SCHEMA_FIELD_PRICES},
    {SCHEMA_FIELD(GkeGpuPriceData, local_ssd_series) = SCHEMA_STRING, .is_list = true},
};
const CatalogSection gke_gpu_price_section = {
    .file_name = "data/gke_prices.json",
    .schema = {SCHEMA(GkeGpuPriceData, gpu_section_fields)},
    .resolve_references = price_data_build_index,
    .is_built_in_only = true};

typedef LIST_OF(GkeMachineSize) GkeMachineSizeList;

typedef struct {
  PriceData prices;
  INDEXED_LIST(GkeMachineSizeList) sizes;
} GkeCpuPriceData;

static const SchemaField size_fields[] = {
    {SCHEMA_FIELD(GkeMachineSize, vcpus) = SCHEMA_INTEGER, .is_required = true},
    {SCHEMA_FIELD_WITH_KEY("ram_gib", GkeMachineSize, ram_mib) = SCHEMA_GIB_AS_MIB,
     .is_required = true},
};
static const Schema size_schema = {SCHEMA(GkeMachineSize, size_fields)};

static const SchemaField cpu_section_fields[] = {
    {SCHEMA_FIELD_UNSTORED("generated_from") = SCHEMA_STRING},
    {SCHEMA_FIELD_PRICES},
    {SCHEMA_FIELD_TABLE("machine_sizes", GkeCpuPriceData, sizes, size_schema)},
};
const CatalogSection gke_cpu_price_section = {
    .file_name = "data/gke_cpu_prices.json",
    .schema = {SCHEMA(GkeCpuPriceData, cpu_section_fields)},
    .resolve_references = price_data_build_index,
    .is_built_in_only = true};

const GkeMachineSize *catalog_find_gke_machine_size(Catalog *catalog, const char *id) {
  const GkeCpuPriceData *data = catalog_load_section(catalog, &gke_cpu_price_section);
  return INDEX_FIND(data->sizes, id);
}

bool catalog_has_gke_standard_local_ssd(Catalog *catalog, const char *series_id) {
  const GkeGpuPriceData *data = catalog_load_section(catalog, &gke_gpu_price_section);
  return name_list_contains(data->local_ssd_series, series_id);
}
