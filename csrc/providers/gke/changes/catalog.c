#include "providers/gke/changes/catalog.h"

typedef LIST_OF(GkeSetting) GkeSettingList;
typedef LIST_OF(GkeTerraformModule) GkeTerraformModuleList;

typedef struct {
  GkeChangeDefaults defaults;
  INDEXED_LIST(GkeSettingList) settings;
  INDEXED_LIST(GkeSettingList) cluster_settings;
  INDEXED_LIST(GkeTerraformModuleList) modules;
} GkeChangeData;

/* Indexed by ChangeAction. A row without an action only groups other settings. */
static const char *const action_names[] = {"none", "update", "recreate-nodes", "replace", nullptr};

static const SchemaField setting_fields[] = {
    {SCHEMA_FIELD(GkeSetting, action) = SCHEMA_ENUM, .enum_names = action_names},
    {SCHEMA_FIELD(GkeSetting, aliases) = SCHEMA_STRING, .is_list = true},
    {SCHEMA_FIELD_WITH_KEY("default", GkeSetting, default_value) = SCHEMA_STRING},
    {SCHEMA_FIELD(GkeSetting, updatable_since) = SCHEMA_VERSION},
    {SCHEMA_FIELD(GkeSetting, computed_since) = SCHEMA_VERSION},
    {SCHEMA_FIELD_WITH_KEY("unconfirmed", GkeSetting, is_unconfirmed) = SCHEMA_BOOLEAN},
    {SCHEMA_FIELD_WITH_KEY("force_new", GkeSetting, is_force_new) = SCHEMA_BOOLEAN},
    {SCHEMA_FIELD_WITH_KEY("immutable", GkeSetting, is_immutable) = SCHEMA_BOOLEAN},
    {SCHEMA_FIELD_WITH_KEY("computed", GkeSetting, is_computed) = SCHEMA_BOOLEAN},
    {SCHEMA_FIELD_WITH_KEY("no_request", GkeSetting, sends_no_request) = SCHEMA_BOOLEAN},
    {SCHEMA_FIELD_WITH_KEY("no_inline_request", GkeSetting, sends_no_inline_request) =
         SCHEMA_BOOLEAN},
};
static const Schema setting_schema = {SCHEMA(GkeSetting, setting_fields)};

static const SchemaField keeper_fields[] = {
    {SCHEMA_FIELD(GkeKeeper, path) = SCHEMA_STRING, .is_required = true},
    {SCHEMA_FIELD_WITH_KEY("since", GkeKeeper, since_version) = SCHEMA_VERSION},
    {SCHEMA_FIELD_WITH_KEY("before", GkeKeeper, before_version) = SCHEMA_VERSION},
};
static const Schema keeper_schema = {SCHEMA(GkeKeeper, keeper_fields)};

static const SchemaField module_fields[] = {
    {SCHEMA_FIELD_WITH_KEY("ignored", GkeTerraformModule, ignored_paths) = SCHEMA_STRING,
     .is_list = true},
    {SCHEMA_FIELD_WITH_KEY("omitted", GkeTerraformModule, omitted_paths) = SCHEMA_STRING,
     .is_list = true},
    {SCHEMA_FIELD(GkeTerraformModule, keepers) = SCHEMA_TABLE, .schema = &keeper_schema},
    {SCHEMA_FIELD_WITH_KEY("create_before_destroy", GkeTerraformModule, creates_before_destroying) =
         SCHEMA_BOOLEAN},
    {SCHEMA_FIELD(GkeTerraformModule, ignores_inline_pools) = SCHEMA_BOOLEAN},
    {SCHEMA_FIELD_SOURCES(GkeTerraformModule)},
};
static const Schema module_schema = {SCHEMA(GkeTerraformModule, module_fields)};

static const SchemaField default_fields[] = {
    {SCHEMA_FIELD_WITH_KEY("assumed_provider", GkeChangeDefaults, assumed_provider_version) =
         SCHEMA_VERSION,
     .is_required = true},
    {SCHEMA_FIELD(GkeChangeDefaults, disk_type) = SCHEMA_STRING, .is_required = true},
    {SCHEMA_FIELD(GkeChangeDefaults, max_surge) = SCHEMA_INTEGER},
    {SCHEMA_FIELD(GkeChangeDefaults, scopes) = SCHEMA_STRING, .is_list = true},
    {SCHEMA_FIELD_SOURCES(GkeChangeDefaults)},
};
static const Schema defaults_schema = {SCHEMA(GkeChangeDefaults, default_fields)};

static const SchemaField section_fields[] = {
    {SCHEMA_FIELD_WITH_KEY("gke_change_defaults", GkeChangeData, defaults) = SCHEMA_RECORD,
     .schema = &defaults_schema},
    {SCHEMA_FIELD_TABLE("gke_settings", GkeChangeData, settings, setting_schema)},
    {SCHEMA_FIELD_TABLE("gke_cluster_settings", GkeChangeData, cluster_settings, setting_schema)},
    {SCHEMA_FIELD_TABLE("gke_terraform_modules", GkeChangeData, modules, module_schema)},
};

const CatalogSection gke_change_section = {.file_name = "data/gke_changes.json",
                                           .schema = {SCHEMA(GkeChangeData, section_fields)}};

static const GkeChangeData *get_change_data(Catalog *catalog) {
  return catalog_load_section(catalog, &gke_change_section);
}

const GkeChangeDefaults *catalog_get_gke_change_defaults(Catalog *catalog) {
  return &get_change_data(catalog)->defaults;
}

const GkeSetting *catalog_find_gke_setting(Catalog *catalog, const char *path) {
  return INDEX_FIND(get_change_data(catalog)->settings, path);
}

static const GkeSetting *find_by_alias(GkeSettingList settings, const char *alias) {
  LIST_FOREACH (GkeSetting, setting, settings)
    if (name_list_contains(setting->aliases, alias)) return setting;
  return nullptr;
}

const GkeSetting *catalog_find_gke_setting_by_alias(Catalog *catalog, const char *alias) {
  return find_by_alias(get_change_data(catalog)->settings.list, alias);
}

const GkeSetting *catalog_find_gke_cluster_setting(Catalog *catalog, const char *path) {
  const GkeChangeData *data = get_change_data(catalog);
  const GkeSetting *setting = INDEX_FIND(data->cluster_settings, path);
  return setting ? setting : find_by_alias(data->cluster_settings.list, path);
}

const GkeTerraformModule *catalog_find_gke_terraform_module(Catalog *catalog, const char *source) {
  LIST_FOREACH (GkeTerraformModule, module, get_change_data(catalog)->modules.list)
    if (strstr(source, module->id)) return module;
  return nullptr;
}
