#include "catalog/catalog.h"

#include "base/strings.h"
#include "catalog/packed.h"
#include "catalog/prices.h"
#include "document/builtin_files.h"
#include "syntax/json/json.h"

typedef struct {
  const CatalogSection *section;
  void *data;
} SectionState;

typedef struct CatalogOverlay {
  const struct CatalogOverlay *previous;
  const Node *document;
} CatalogOverlay;

typedef ARRAY(SectionState) SectionArray;

struct Catalog {
  Arena *arena;
  SectionArray loaded_sections;
  const CatalogOverlay *last_overlay;
};

typedef struct {
  Date date;
} DateData;

static const SchemaField date_fields[] = {{SCHEMA_FIELD(DateData, date) = SCHEMA_DATE}};
/* Every check reads the date, so it has a file that is quick to load. */
static const CatalogSection date_section = {.file_name = "data/date.json",
                                            .schema = {SCHEMA(DateData, date_fields)}};

typedef struct {
  INDEXED_LIST(CitationList) sources;
} SourcesData;

static const SchemaField citation_fields[] = {
    {SCHEMA_FIELD(Citation, title) = SCHEMA_STRING, .is_required = true},
    {SCHEMA_FIELD(Citation, url) = SCHEMA_STRING},
    {SCHEMA_FIELD(Citation, date) = SCHEMA_DATE, .is_required = true},
};
static const Schema citation_schema = {SCHEMA(Citation, citation_fields)};

static const SchemaField sources_fields[] = {
    {SCHEMA_FIELD_TABLE("sources", SourcesData, sources, citation_schema)},
};
static const CatalogSection sources_section = {.file_name = "data/sources.json",
                                               .schema = {SCHEMA(SourcesData, sources_fields)}};

Catalog *catalog_new(Arena *arena) {
  Catalog *catalog = ARENA_NEW(arena, Catalog);
  catalog->arena = arena;
  return catalog;
}

static const SectionState *find_loaded_section(const Catalog *catalog,
                                               const CatalogSection *section) {
  for (size_t i = 0; i < catalog->loaded_sections.count; i++)
    if (catalog->loaded_sections.items[i].section == section)
      return &catalog->loaded_sections.items[i];
  return nullptr;
}

static size_t get_aligned_record_size(const CatalogSection *section) {
  return (section->schema.record_size + ARENA_ALIGNMENT - 1) & ~(size_t)(ARENA_ALIGNMENT - 1);
}

/* Returns the schema of a file that may have the keys of all `section_count` sections. Its record
 * is the concatenation of their records. */
static Schema combine_schemas(Arena *arena, const SectionState *states, size_t section_count) {
  ARRAY(SchemaField) fields = {};
  *ARRAY_PUSH(arena, &fields) = (SchemaField){SCHEMA_FIELD_UNSTORED("format") = SCHEMA_INTEGER};
  size_t record_size = 0;
  for (size_t i = 0; i < section_count; i++) {
    const Schema *schema = &states[i].section->schema;
    for (size_t j = 0; j < schema->field_count; j++) {
      SchemaField *field = ARRAY_PUSH(arena, &fields);
      *field = schema->fields[j];
      field->offset += record_size;
    }
    record_size += get_aligned_record_size(states[i].section);
  }
  return (Schema){.record_size = record_size, .fields = fields.items, .field_count = fields.count};
}

/* Sets the zero-initialised `record` from the built-in file of `section`. */
static void read_built_in_record(Arena *arena, const CatalogSection *section, void *record) {
  if (!section->file_name) return;
  const PackedSection *packed = packed_sections;
  while (packed->file_name && !string_equal(packed->file_name, section->file_name)) packed++;
  if (packed->file_name) {
    record_unpack(arena, &section->schema, record, packed->bytes);
    return;
  }
  const Schema schema = combine_schemas(arena, &(SectionState){.section = section}, 1);
  schema_merge(arena, &schema, record,
               json_parse_or_raise(arena, builtin_files_find(section->file_name)));
}

static void merge_overlays(Arena *arena, const Schema *schema, void *root_record,
                           const CatalogOverlay *overlay) {
  if (overlay->previous) merge_overlays(arena, schema, root_record, overlay->previous);
  schema_merge(arena, schema, root_record, overlay->document);
}

static void resolve_section(Arena *arena, const SectionState *state) {
  if (state->section->resolve_references) state->section->resolve_references(arena, state->data);
}

/* Sets the `data` of each state to a new record, from its built-in file and from the overlays up
 * to `last_overlay`. */
static void decode_sections(Arena *arena, SectionState *states, size_t section_count,
                            const CatalogOverlay *last_overlay) {
  Schema schema = combine_schemas(arena, states, section_count);
  char *root_record = ARENA_ARRAY(arena, char, schema.record_size), *data = root_record;
  for (size_t i = 0; i < section_count; i++) {
    read_built_in_record(arena, states[i].section, states[i].data = data);
    data += get_aligned_record_size(states[i].section);
  }
  merge_overlays(arena, &schema, root_record, last_overlay);
  schema_check_references(arena, &schema, root_record, last_overlay->document);
  for (size_t i = 0; i < section_count; i++) resolve_section(arena, &states[i]);
}

/* Applies no overlay, because a catalog that has one has already loaded every section that an
 * overlay can change. */
[[gnu::noinline]] static const void *load_built_in_section(Catalog *catalog,
                                                           const CatalogSection *section) {
  SectionState state = {section, ARENA_ARRAY(catalog->arena, char, section->schema.record_size)};
  read_built_in_record(catalog->arena, section, state.data);
  resolve_section(catalog->arena, &state);
  *ARRAY_PUSH(catalog->arena, &catalog->loaded_sections) = state;
  return state.data;
}

const void *catalog_load_section(Catalog *catalog, const CatalogSection *section) {
  const SectionState *loaded_section = find_loaded_section(catalog, section);
  return loaded_section ? loaded_section->data : load_built_in_section(catalog, section);
}

CatalogSectionArray catalog_list_sections(Arena *arena) {
  static const CatalogSection *const generic_sections[] = {
      &date_section,  &sources_section, &chips_section,      &mig_section,     &cuda_section,
      &torch_section, &images_section,  &user_price_section, &products_section};
  CatalogSectionArray sections = {};
  for (size_t i = 0; i < COUNT_OF(generic_sections); i++)
    *ARRAY_PUSH(arena, &sections) = generic_sections[i];
  PROVIDER_FOREACH (provider) {
    if (!provider->catalog) continue;
    *ARRAY_PUSH(arena, &sections) = &provider->catalog->section;
    for (const CatalogSection *const *section = provider->catalog->other_sections;
         section && *section; section++)
      *ARRAY_PUSH(arena, &sections) = *section;
  }
  PROVIDER_FOREACH (provider)
    if (provider->region_catalog) *ARRAY_PUSH(arena, &sections) = provider->region_catalog;
  return sections;
}

static SectionArray list_overlay_sections(Arena *arena) {
  const CatalogSectionArray sections = catalog_list_sections(arena);
  SectionArray states = {};
  for (size_t i = 0; i < sections.count; i++)
    if (!sections.items[i]->is_built_in_only)
      *ARRAY_PUSH(arena, &states) = (SectionState){.section = sections.items[i]};
  return states;
}

/* Loads all sections but the built-in products and prices, because `file` may refer to any of them.
 * They are decoded again, because records that were already returned must not change. */
void catalog_add_overlay(Catalog *catalog, const Source *file, OverlayValidator validate) {
  CatalogOverlay *overlay = ARENA_NEW(catalog->arena, CatalogOverlay);
  *overlay = (CatalogOverlay){catalog->last_overlay, json_parse_or_raise(catalog->arena, file)};
  SectionArray states = list_overlay_sections(catalog->arena);
  decode_sections(catalog->arena, states.items, states.count, overlay);
  Catalog merged_catalog = *catalog;
  merged_catalog.loaded_sections = states;
  merged_catalog.last_overlay = overlay;
  if (validate) validate(catalog->arena, &merged_catalog, overlay->document);
  *catalog = merged_catalog;
}

Date catalog_get_date(Catalog *catalog) {
  const DateData *data = catalog_load_section(catalog, &date_section);
  return data->date;
}

const Citation *catalog_find_citation(Catalog *catalog, const char *id) {
  const SourcesData *data = catalog_load_section(catalog, &sources_section);
  return INDEX_FIND(data->sources, id);
}

bool name_list_contains(NameList names, const char *name) {
  return LIST_FIND(names, name) != nullptr;
}
