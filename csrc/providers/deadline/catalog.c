#include "providers/deadline/catalog.h"

#include "base/strings.h"
#include "catalog/section.h"
#include "providers/deadline/provider.h"

enum { MAX_GPU_COUNT = 1024, MAX_FRACTION_DENOMINATOR = 64 };

static const SchemaField tag_limits_fields[] = {
    {SCHEMA_FIELD(DeadlineTagLimits, max_count) = SCHEMA_INTEGER},
    {SCHEMA_FIELD(DeadlineTagLimits, max_key_length) = SCHEMA_INTEGER},
    {SCHEMA_FIELD(DeadlineTagLimits, min_value_length) = SCHEMA_INTEGER},
    {SCHEMA_FIELD(DeadlineTagLimits, max_value_length) = SCHEMA_INTEGER},
};
static const Schema tag_limits_schema = {SCHEMA(DeadlineTagLimits, tag_limits_fields)};

static const SchemaField limits_fields[] = {
    {SCHEMA_FIELD_WITH_KEY("spot_quota", DeadlineLimits, spot_quota_code) = SCHEMA_STRING,
     .is_required = true},
    {SCHEMA_FIELD_WITH_KEY("on_demand_quota", DeadlineLimits, on_demand_quota_code) = SCHEMA_STRING,
     .is_required = true},
    {SCHEMA_FIELD(DeadlineLimits, default_quota) = SCHEMA_INTEGER},
    {SCHEMA_FIELD(DeadlineLimits, min_vcpus) = SCHEMA_INTEGER},
    {SCHEMA_FIELD(DeadlineLimits, max_vcpus) = SCHEMA_INTEGER, .is_required = true},
    {SCHEMA_FIELD(DeadlineLimits, min_ram_mib) = SCHEMA_INTEGER},
    {SCHEMA_FIELD(DeadlineLimits, default_volume_size_gib) = SCHEMA_INTEGER},
    {SCHEMA_FIELD(DeadlineLimits, default_volume_iops) = SCHEMA_INTEGER},
    {SCHEMA_FIELD(DeadlineLimits, default_volume_throughput_mib) = SCHEMA_INTEGER},
    {SCHEMA_FIELD(DeadlineLimits, min_volume_iops) = SCHEMA_INTEGER},
    {SCHEMA_FIELD(DeadlineLimits, max_volume_iops) = SCHEMA_INTEGER},
    {SCHEMA_FIELD(DeadlineLimits, min_volume_throughput_mib) = SCHEMA_INTEGER},
    {SCHEMA_FIELD(DeadlineLimits, max_volume_throughput_mib) = SCHEMA_INTEGER},
    {SCHEMA_FIELD(DeadlineLimits, max_name_length) = SCHEMA_INTEGER},
    {SCHEMA_FIELD(DeadlineLimits, max_description_length) = SCHEMA_INTEGER},
    {SCHEMA_FIELD(DeadlineLimits, max_capabilities) = SCHEMA_INTEGER},
    {SCHEMA_FIELD(DeadlineLimits, max_capability_length) = SCHEMA_INTEGER},
    {SCHEMA_FIELD(DeadlineLimits, max_attribute_values) = SCHEMA_INTEGER},
    {SCHEMA_FIELD(DeadlineLimits, api_tags) = SCHEMA_RECORD, .schema = &tag_limits_schema},
    {SCHEMA_FIELD(DeadlineLimits, resource_tags) = SCHEMA_RECORD, .schema = &tag_limits_schema},
    {SCHEMA_FIELD_WITH_KEY("unselectable_families", DeadlineLimits, unsupported_gpu_families) =
         SCHEMA_STRING,
     .is_list = true},
    {SCHEMA_FIELD_SOURCES(DeadlineLimits)},
};
static const Schema limits_schema = {SCHEMA(DeadlineLimits, limits_fields)};

static const SchemaField accelerator_fields[] = {
    {SCHEMA_FIELD_WITH_KEY("chip", DeadlineAccelerator, chip_id) = SCHEMA_STRING,
     .is_required = true, .referenced_table_key = "chips"},
    {SCHEMA_FIELD(DeadlineAccelerator, memory_gb) = SCHEMA_INTEGER, .is_required = true},
    {SCHEMA_FIELD(DeadlineAccelerator, memory_mib) = SCHEMA_INTEGER, .is_required = true},
    {SCHEMA_FIELD_PERIOD(DeadlineAccelerator)},
    {SCHEMA_FIELD_SOURCES(DeadlineAccelerator)},
};
static const Schema accelerator_schema = {SCHEMA(DeadlineAccelerator, accelerator_fields)};

static const SchemaField runtime_support_fields[] = {
    {SCHEMA_FIELD_PERIOD(DeadlineRuntimeSupport)},
    {SCHEMA_FIELD_UNCERTAINTY("doubt", DeadlineRuntimeSupport, pinned_uncertainty)},
};
static const Schema runtime_support_schema = {
    SCHEMA(DeadlineRuntimeSupport, runtime_support_fields)};

static const SchemaField runtime_fields[] = {
    {SCHEMA_FIELD_WITH_KEY("branch", DeadlineRuntime, driver_branch) = SCHEMA_INTEGER,
     .is_required = true},
    {SCHEMA_FIELD_UNSTORED("vgpu") = SCHEMA_INTEGER},
    {SCHEMA_FIELD_WITH_KEY("driver", DeadlineRuntime, linux_driver) = SCHEMA_VERSION},
    {SCHEMA_FIELD(DeadlineRuntime, windows_driver) = SCHEMA_VERSION},
    {SCHEMA_FIELD_UNSTORED("end_of_life") = SCHEMA_DATE},
    {SCHEMA_FIELD_PERIOD(DeadlineRuntime)},
    {SCHEMA_FIELD(DeadlineRuntime, latest_since) = SCHEMA_DATE},
    {SCHEMA_FIELD(DeadlineRuntime, latest_until) = SCHEMA_DATE},
    {SCHEMA_FIELD_WITH_KEY("accelerators", DeadlineRuntime, supported_accelerators) = SCHEMA_TABLE,
     .schema = &runtime_support_schema, .is_required = true,
     .referenced_table_key = "deadline_accelerators"},
    {SCHEMA_FIELD_SOURCES(DeadlineRuntime)},
};

static const char *validate_runtime(void *record) {
  const DeadlineRuntime *runtime = record;
  if (string_equal(runtime->id, "latest"))
    return "is not a runtime: set \"latest_since\" on a runtime instead";
  if (runtime->latest_until && !runtime->latest_since)
    return "has \"latest_until\", so it needs \"latest_since\"";
  return nullptr;
}

static const Schema runtime_schema = {SCHEMA(DeadlineRuntime, runtime_fields),
                                      .finalize = validate_runtime};

static const SchemaField family_fields[] = {
    {SCHEMA_FIELD_WITH_KEY("accelerator", DeadlineFamily, accelerator_id) = SCHEMA_STRING,
     .is_required = true, .referenced_table_key = "deadline_accelerators"},
    {SCHEMA_FIELD_WITH_KEY("arm", DeadlineFamily, has_arm_cpu) = SCHEMA_BOOLEAN},
    {SCHEMA_FIELD_PERIOD(DeadlineFamily)},
    {SCHEMA_FIELD_SOURCES(DeadlineFamily)},
};
static const Schema family_schema = {SCHEMA(DeadlineFamily, family_fields)};

static const SchemaField instance_fields[] = {
    {SCHEMA_FIELD_WITH_KEY("family", DeadlineInstance, family_id) = SCHEMA_STRING,
     .is_required = true, .referenced_table_key = "deadline_families"},
    {SCHEMA_FIELD_WITH_KEY("gpus", DeadlineInstance, gpu_count) = SCHEMA_INTEGER,
     .max_value = MAX_GPU_COUNT, .is_required = true},
    {SCHEMA_FIELD(DeadlineInstance, vcpus) = SCHEMA_INTEGER, .is_required = true},
    {SCHEMA_FIELD_WITH_KEY("ram_gib", DeadlineInstance, ram_mib) = SCHEMA_GIB_AS_MIB,
     .is_required = true},
    {SCHEMA_FIELD_WITH_KEY("fraction", DeadlineInstance, fraction_denominator) = SCHEMA_INTEGER,
     .max_value = MAX_FRACTION_DENOMINATOR},
    {SCHEMA_FIELD_WITH_KEY("gpu_mib", DeadlineInstance, fractional_gpu_memory_mib) =
         SCHEMA_INTEGER},
    {SCHEMA_FIELD_UNCERTAINTY("doubt", DeadlineInstance, launch_uncertainty)},
};

static const char *validate_instance(void *record) {
  const DeadlineInstance *instance = record;
  bool has_both_or_neither =
      (instance->fraction_denominator != 0) == (instance->fractional_gpu_memory_mib != 0);
  return has_both_or_neither ? nullptr : "needs both \"fraction\" and \"gpu_mib\", or neither";
}

static const Schema instance_schema = {SCHEMA(DeadlineInstance, instance_fields),
                                       .finalize = validate_instance};

typedef struct {
  DeadlineLimits limits;
  INDEXED_LIST(DeadlineAcceleratorList) accelerators;
  INDEXED_LIST(DeadlineRuntimeList) runtimes;
  INDEXED_LIST(DeadlineFamilyList) families;
  INDEXED_LIST(DeadlineInstanceList) instances;
} DeadlineCatalogData;

static const SchemaField section_fields[] = {
    {SCHEMA_FIELD_WITH_KEY("deadline_limits", DeadlineCatalogData, limits) = SCHEMA_RECORD,
     .schema = &limits_schema},
    {SCHEMA_FIELD_TABLE("deadline_accelerators", DeadlineCatalogData, accelerators,
                        accelerator_schema)},
    {SCHEMA_FIELD_TABLE("deadline_runtimes", DeadlineCatalogData, runtimes, runtime_schema)},
    {SCHEMA_FIELD_TABLE("deadline_families", DeadlineCatalogData, families, family_schema)},
    {SCHEMA_FIELD_TABLE("deadline_instances", DeadlineCatalogData, instances, instance_schema)},
};

static void link_records(Arena *, void *record) {
  DeadlineCatalogData *data = record;
  LIST_FOREACH (DeadlineFamily, family, data->families.list)
    ((DeadlineFamily *)family)->accelerator =
        INDEX_FIND(data->accelerators, family->accelerator_id);
  LIST_FOREACH (DeadlineInstance, instance, data->instances.list)
    ((DeadlineInstance *)instance)->family = INDEX_FIND(data->families, instance->family_id);
}

static const char *find_chip_id(Catalog *catalog, const char *name) {
  const DeadlineAccelerator *accelerator = catalog_find_deadline_accelerator(catalog, name);
  return accelerator ? accelerator->chip_id : nullptr;
}

static BuiltInGpus find_built_in_gpus(Catalog *catalog, const char *machine_name) {
  const DeadlineInstance *instance = catalog_find_deadline_instance(catalog, machine_name);
  if (!instance) return (BuiltInGpus){};
  return (BuiltInGpus){.chip_id = instance->family->accelerator->chip_id,
                       .gpu_count = instance->gpu_count,
                       .fraction_denominator = instance->fraction_denominator,
                       .fraction_memory_mib = instance->fractional_gpu_memory_mib};
}

const ProviderCatalog deadline_provider_catalog = {
    .section = {.file_name = "data/deadline.json",
                .schema = {SCHEMA(DeadlineCatalogData, section_fields)},
                .resolve_references = link_records},
    .find_chip_id = find_chip_id,
    .find_built_in_gpus = find_built_in_gpus,
};

static const DeadlineCatalogData *get_deadline_data(Catalog *catalog) {
  return catalog_load_section(catalog, &deadline_provider_catalog.section);
}

const DeadlineLimits *catalog_get_deadline_limits(Catalog *catalog) {
  return &get_deadline_data(catalog)->limits;
}

DeadlineAcceleratorList catalog_get_deadline_accelerators(Catalog *catalog) {
  return get_deadline_data(catalog)->accelerators.list;
}

const DeadlineAccelerator *catalog_find_deadline_accelerator(Catalog *catalog, const char *id) {
  return INDEX_FIND(get_deadline_data(catalog)->accelerators, id);
}

DeadlineRuntimeList catalog_get_deadline_runtimes(Catalog *catalog) {
  return get_deadline_data(catalog)->runtimes.list;
}

const DeadlineRuntime *catalog_find_deadline_runtime(Catalog *catalog, const char *id) {
  return INDEX_FIND(get_deadline_data(catalog)->runtimes, id);
}

const DeadlineRuntimeSupport *deadline_runtime_find_support(const DeadlineRuntime *runtime,
                                                            const char *accelerator_id) {
  return LIST_FIND(runtime->supported_accelerators, accelerator_id);
}

DeadlineFamilyList catalog_get_deadline_families(Catalog *catalog) {
  return get_deadline_data(catalog)->families.list;
}

DeadlineInstanceList catalog_get_deadline_instances(Catalog *catalog) {
  return get_deadline_data(catalog)->instances.list;
}

const DeadlineInstance *catalog_find_deadline_instance(Catalog *catalog, const char *id) {
  return INDEX_FIND(get_deadline_data(catalog)->instances, id);
}
