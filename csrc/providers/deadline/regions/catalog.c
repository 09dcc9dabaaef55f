#include "providers/deadline/regions/catalog.h"

typedef struct {
  Date date;
  NameList sources;
} DeadlineRegionTable;

typedef struct {
  DeadlineRegionTable table;
  INDEXED_LIST(DeadlineRegionList) regions;
} DeadlineRegionData;

static const SchemaField table_fields[] = {
    {SCHEMA_FIELD(DeadlineRegionTable, date) = SCHEMA_DATE, .is_required = true},
    {SCHEMA_FIELD_SOURCES(DeadlineRegionTable)},
    {SCHEMA_FIELD_UNSTORED("generated_from") = SCHEMA_STRING},
};
static const Schema table_schema = {SCHEMA(DeadlineRegionTable, table_fields)};

static const SchemaField region_fields[] = {
    {SCHEMA_FIELD(DeadlineRegion, families) = SCHEMA_STRING, .is_list = true,
     .referenced_table_key = "deadline_families"},
};
static const Schema region_schema = {SCHEMA(DeadlineRegion, region_fields)};

static const SchemaField section_fields[] = {
    {SCHEMA_FIELD_WITH_KEY("deadline_region_table", DeadlineRegionData, table) = SCHEMA_RECORD,
     .schema = &table_schema},
    {SCHEMA_FIELD_TABLE("deadline_regions", DeadlineRegionData, regions, region_schema)},
};

const CatalogSection deadline_region_section = {
    .file_name = "data/deadline_regions.json",
    .schema = {SCHEMA(DeadlineRegionData, section_fields)}};

static const DeadlineRegionData *get_region_data(Catalog *catalog) {
  return catalog_load_section(catalog, &deadline_region_section);
}

Date catalog_get_deadline_region_date(Catalog *catalog) {
  return get_region_data(catalog)->table.date;
}

DeadlineRegionList catalog_get_deadline_regions(Catalog *catalog) {
  return get_region_data(catalog)->regions.list;
}

const DeadlineRegion *catalog_find_deadline_region(Catalog *catalog, const char *id) {
  return INDEX_FIND(get_region_data(catalog)->regions, id);
}
