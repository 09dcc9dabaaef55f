#include "providers/gke/catalog.h"

#include "base/number.h"
#include "base/strings.h"
#include "catalog/section.h"
#include "providers/gke/changes/catalog.h"
#include "providers/gke/prices/catalog.h"
#include "providers/gke/provider.h"
#include "providers/gke/provisioning/catalog.h"

enum { MAX_GPU_COUNT = 1024, MAX_CLIENT_COUNT = 1024, MAX_PARTITION_COUNT = 64 };

#define SCHEMA_FIELD_VERSIONS(name, Record, member)                                                \
  SCHEMA_FIELD_WITH_KEY(name, Record, member) = SCHEMA_VERSION, .is_list = true

static const SchemaField limits_fields[] = {
    {SCHEMA_FIELD(GkeLimits, default_machine) = SCHEMA_STRING, .is_required = true},
    {SCHEMA_FIELD(GkeLimits, default_image) = SCHEMA_STRING, .is_required = true,
     .referenced_table_key = "gke_images"},
    {SCHEMA_FIELD_WITH_KEY("general_series", GkeLimits, non_gpu_series) = SCHEMA_STRING,
     .is_list = true},
    {SCHEMA_FIELD_WITH_KEY("general_arm_series", GkeLimits, non_gpu_arm_series) = SCHEMA_STRING,
     .is_list = true},
    {SCHEMA_FIELD(GkeLimits, min_clients) = SCHEMA_INTEGER, .max_value = MAX_CLIENT_COUNT,
     .is_required = true},
    {SCHEMA_FIELD(GkeLimits, max_clients) = SCHEMA_INTEGER, .max_value = MAX_CLIENT_COUNT,
     .is_required = true},
    {SCHEMA_FIELD_VERSIONS("time_sharing_versions", GkeLimits, time_sharing_min_versions)},
    {SCHEMA_FIELD_VERSIONS("mps_versions", GkeLimits, mps_min_versions)},
    {SCHEMA_FIELD_VERSIONS("driver_field_versions", GkeLimits, driver_field_min_versions)},
    {SCHEMA_FIELD_VERSIONS("default_driver_versions", GkeLimits, implicit_driver_min_versions)},
    {SCHEMA_FIELD_VERSIONS("auto_provisioned_driver_versions", GkeLimits,
                           auto_provisioned_driver_min_versions)},
    {SCHEMA_FIELD_SOURCES(GkeLimits)},
};
static const Schema limits_schema = {SCHEMA(GkeLimits, limits_fields)};

#define SCHEMA_FIELD_SECONDS(member)                                                               \
  SCHEMA_FIELD(GkePoolLimits, member) = SCHEMA_INTEGER, .max_value = INT32_MAX, .is_required = true

static const SchemaField pool_limits_fields[] = {
    {SCHEMA_FIELD_VERSIONS("flex_start_versions", GkePoolLimits, flex_start_min_versions)},
    {SCHEMA_FIELD(GkePoolLimits, affinity_required_until) = SCHEMA_DATE},
    {SCHEMA_FIELD_SECONDS(min_flex_start_seconds)},
    {SCHEMA_FIELD_SECONDS(max_flex_start_seconds)},
    {SCHEMA_FIELD_SECONDS(min_run_seconds)},
    {SCHEMA_FIELD_SECONDS(max_run_seconds)},
    {SCHEMA_FIELD_WITH_KEY("max_compact_nodes", GkePoolLimits, max_compact_node_count) =
         SCHEMA_INTEGER,
     .is_required = true},
    {SCHEMA_FIELD(GkePoolLimits, max_name_length) = SCHEMA_INTEGER, .is_required = true},
    {SCHEMA_FIELD(GkePoolLimits, max_name_prefix_length) = SCHEMA_INTEGER, .is_required = true},
    {SCHEMA_FIELD(GkePoolLimits, reserved_keys) = SCHEMA_STRING, .is_list = true},
    {SCHEMA_FIELD_SOURCES(GkePoolLimits)},
};
static const Schema pool_limits_schema = {SCHEMA(GkePoolLimits, pool_limits_fields)};

static const SchemaField node_limits_fields[] = {
    {SCHEMA_FIELD(GkeNodeLimits, min_image_gb) = SCHEMA_INTEGER, .is_required = true},
    {SCHEMA_FIELD(GkeNodeLimits, max_image_gb) = SCHEMA_INTEGER, .is_required = true},
    {SCHEMA_FIELD_VERSIONS("confidential_versions", GkeNodeLimits, confidential_min_versions)},
    {SCHEMA_FIELD_VERSIONS("confidential_driver_versions", GkeNodeLimits,
                           confidential_driver_min_versions)},
    {SCHEMA_FIELD_SOURCES(GkeNodeLimits)},
};
static const Schema node_limits_schema = {SCHEMA(GkeNodeLimits, node_limits_fields)};

static const SchemaField attachment_fields[] = {
    {SCHEMA_FIELD(GkeAttachmentLimits, max_vcpus) = SCHEMA_INTEGER, .is_required = true},
    {SCHEMA_FIELD_WITH_KEY("max_ram_gib", GkeAttachmentLimits, max_ram_mib) = SCHEMA_GIB_AS_MIB,
     .is_required = true},
    {SCHEMA_FIELD_WITH_KEY("sure_vcpus", GkeAttachmentLimits, max_undisputed_vcpus) =
         SCHEMA_INTEGER},
    {SCHEMA_FIELD_UNCERTAINTY("ram_doubt", GkeAttachmentLimits, ram_uncertainty)},
};

const char *gke_parse_gpu_count_id(const char *id, int *gpu_count) {
  int64_t number = 0;
  if (!integer_parse(id, &number) || number < 1 || number > MAX_GPU_COUNT)
    return "is not a valid GPU count";
  *gpu_count = (int)number;
  return nullptr;
}

static const char *finalize_attachment(void *record) {
  GkeAttachmentLimits *attachment = record;
  return gke_parse_gpu_count_id(attachment->id, &attachment->gpu_count);
}

static const Schema attachment_schema = {SCHEMA(GkeAttachmentLimits, attachment_fields),
                                         .finalize = finalize_attachment};

static const SchemaField partition_fields[] = {
    {SCHEMA_FIELD_WITH_KEY("profile", GkePartition, nvidia_profile) = SCHEMA_STRING},
    {SCHEMA_FIELD_WITH_KEY("per_gpu", GkePartition, count_per_gpu) = SCHEMA_INTEGER,
     .max_value = MAX_PARTITION_COUNT, .is_required = true},
    {SCHEMA_FIELD_VERSIONS("min_versions", GkePartition, min_versions)},
    {SCHEMA_FIELD_WITH_KEY("no_autoscaling", GkePartition, lacks_autoscaling) = SCHEMA_BOOLEAN},
};
static const Schema partition_schema = {SCHEMA(GkePartition, partition_fields)};

static const SchemaField accelerator_fields[] = {
    {SCHEMA_FIELD_WITH_KEY("chip", GkeAccelerator, chip_id) = SCHEMA_STRING, .is_required = true,
     .referenced_table_key = "chips"},
    {SCHEMA_FIELD(GkeAccelerator, memory_gb) = SCHEMA_INTEGER, .is_required = true},
    {SCHEMA_FIELD_WITH_KEY("base", GkeAccelerator, base_type_id) = SCHEMA_STRING,
     .referenced_table_key = "gke_accelerators"},
    {SCHEMA_FIELD(GkeAccelerator, attachments) = SCHEMA_TABLE, .schema = &attachment_schema},
    {SCHEMA_FIELD(GkeAccelerator, partitions) = SCHEMA_TABLE, .schema = &partition_schema},
    {SCHEMA_FIELD_VERSIONS("partition_versions", GkeAccelerator, partition_min_versions)},
    {SCHEMA_FIELD_WITH_KEY("partitions_lose_gpudirect", GkeAccelerator, mig_disables_gpudirect) =
         SCHEMA_BOOLEAN},
    {SCHEMA_FIELD(GkeAccelerator, max_mps_clients) = SCHEMA_INTEGER, .max_value = MAX_CLIENT_COUNT},
    {SCHEMA_FIELD_WITH_KEY("ubuntu_min_driver", GkeAccelerator, ubuntu_min_driver_branch) =
         SCHEMA_INTEGER},
    {SCHEMA_FIELD_WITH_KEY("ubuntu_driver", GkeAccelerator, ubuntu_driver_branch_override) =
         SCHEMA_INTEGER},
    {SCHEMA_FIELD_WITH_KEY("ubuntu_manual_driver", GkeAccelerator, needs_manual_ubuntu_driver) =
         SCHEMA_BOOLEAN},
    {SCHEMA_FIELD_VERSIONS("ubuntu_versions", GkeAccelerator, ubuntu_min_versions)},
    {SCHEMA_FIELD_VERSIONS("ubuntu_default_versions", GkeAccelerator,
                           ubuntu_default_driver_min_versions)},
    {SCHEMA_FIELD_WITH_KEY("ends", GkeAccelerator, removal_date) = SCHEMA_DATE},
    {SCHEMA_FIELD_UNCERTAINTY("doubt", GkeAccelerator, support_uncertainty)},
    {SCHEMA_FIELD_VERSIONS("sandbox_versions", GkeAccelerator, sandbox_min_versions)},
    {SCHEMA_FIELD_WITH_KEY("no_sandbox", GkeAccelerator, lacks_sandbox) = SCHEMA_BOOLEAN},
    {SCHEMA_FIELD_SOURCES(GkeAccelerator)},
};
static const Schema accelerator_schema = {SCHEMA(GkeAccelerator, accelerator_fields)};

static const SchemaField series_fields[] = {
    {SCHEMA_FIELD_WITH_KEY("attachable", GkeSeries, can_attach_gpus) = SCHEMA_BOOLEAN},
    {SCHEMA_FIELD_WITH_KEY("arm", GkeSeries, has_arm_cpu) = SCHEMA_BOOLEAN},
    {SCHEMA_FIELD_WITH_KEY("custom_prefixes", GkeSeries, custom_machine_prefixes) = SCHEMA_STRING,
     .is_list = true},
    {SCHEMA_FIELD_WITH_KEY("min_vcpu_ram_gib", GkeSeries, min_ram_mib_per_vcpu) =
         SCHEMA_GIB_AS_MIB},
    {SCHEMA_FIELD_WITH_KEY("max_vcpu_ram_gib", GkeSeries, max_ram_mib_per_vcpu) =
         SCHEMA_GIB_AS_MIB},
    {SCHEMA_FIELD_WITH_KEY("boot_disks", GkeSeries, boot_disk_types) = SCHEMA_STRING,
     .is_list = true},
    {SCHEMA_FIELD_WITH_KEY("disputed_boot_disks", GkeSeries, disputed_boot_disk_types) =
         SCHEMA_STRING,
     .is_list = true},
    {SCHEMA_FIELD_WITH_KEY("no_compact_placement", GkeSeries, lacks_compact_placement) =
         SCHEMA_BOOLEAN},
    {SCHEMA_FIELD_WITH_KEY("compact_flex_start", GkeSeries, supports_compact_flex_start) =
         SCHEMA_BOOLEAN},
    {SCHEMA_FIELD_WITH_KEY("workload_policy", GkeSeries, needs_workload_policy) = SCHEMA_BOOLEAN},
    {SCHEMA_FIELD_WITH_KEY("max_compact_nodes", GkeSeries, max_compact_node_count) =
         SCHEMA_INTEGER},
    {SCHEMA_FIELD_WITH_KEY("local_ssds", GkeSeries, local_ssd_counts) = SCHEMA_INTEGER,
     .is_list = true},
    {SCHEMA_FIELD_WITH_KEY("bundled_local_ssds", GkeSeries, has_bundled_local_ssds) =
         SCHEMA_BOOLEAN},
    {SCHEMA_FIELD(GkeSeries, local_ssd_gib) = SCHEMA_INTEGER},
    {SCHEMA_FIELD_SOURCES(GkeSeries)},
};
static const Schema series_schema = {SCHEMA(GkeSeries, series_fields)};

static const char *const provisioning_names[] = {"any", "spot-or-flex-start", "no-on-demand",
                                                 "reservation", nullptr};

static const SchemaField machine_fields[] = {
    {SCHEMA_FIELD_WITH_KEY("series", GkeMachine, series_id) = SCHEMA_STRING, .is_required = true,
     .referenced_table_key = "gke_series"},
    {SCHEMA_FIELD_WITH_KEY("accelerator", GkeMachine, built_in_accelerator_id) = SCHEMA_STRING,
     .referenced_table_key = "gke_accelerators"},
    {SCHEMA_FIELD_WITH_KEY("gpus", GkeMachine, gpu_count) = SCHEMA_INTEGER,
     .max_value = MAX_GPU_COUNT},
    {SCHEMA_FIELD(GkeMachine, vcpus) = SCHEMA_INTEGER, .is_required = true},
    {SCHEMA_FIELD_WITH_KEY("ram_gib", GkeMachine, ram_mib) = SCHEMA_GIB_AS_MIB,
     .is_required = true},
    {SCHEMA_FIELD(GkeMachine, aliases) = SCHEMA_STRING, .is_list = true},
    {SCHEMA_FIELD_WITH_KEY("fraction", GkeMachine, fraction_denominator) = SCHEMA_INTEGER,
     .max_value = MAX_PARTITION_COUNT},
    {SCHEMA_FIELD_WITH_KEY("min_custom_ram_gib", GkeMachine, min_custom_ram_mib) =
         SCHEMA_GIB_AS_MIB},
    {SCHEMA_FIELD_WITH_KEY("max_custom_ram_gib", GkeMachine, max_custom_ram_mib) =
         SCHEMA_GIB_AS_MIB},
    {SCHEMA_FIELD_WITH_KEY("max_nodes", GkeMachine, max_node_count) = SCHEMA_INTEGER},
    {SCHEMA_FIELD_WITH_KEY("provisioning", GkeMachine, required_provisioning) = SCHEMA_ENUM,
     .enum_names = provisioning_names},
    {SCHEMA_FIELD_VERSIONS("min_versions", GkeMachine, min_versions)},
    {SCHEMA_FIELD_WITH_KEY("local_ssds", GkeMachine, local_ssd_counts) = SCHEMA_INTEGER,
     .is_list = true},
    {SCHEMA_FIELD_WITH_KEY("automatic_local_ssds", GkeMachine, may_default_to_local_ssds) =
         SCHEMA_BOOLEAN},
    {SCHEMA_FIELD(GkeMachine, confidential_type) = SCHEMA_STRING},
    {SCHEMA_FIELD_VERSIONS("confidential_versions", GkeMachine, confidential_min_versions)},
    {SCHEMA_FIELD_WITH_KEY("additional_networks", GkeMachine, additional_network_count) =
         SCHEMA_INTEGER},
    {SCHEMA_FIELD(GkeMachine, tcpx_protocol) = SCHEMA_STRING},
    {SCHEMA_FIELD_SOURCES(GkeMachine)},
};

static const char *validate_machine(void *record) {
  const GkeMachine *machine = record;
  bool has_both_or_neither =
      (machine->built_in_accelerator_id != nullptr) == (machine->gpu_count != 0);
  return has_both_or_neither ? nullptr : "needs both \"accelerator\" and \"gpus\", or neither";
}

static const Schema machine_schema = {SCHEMA(GkeMachine, machine_fields),
                                      .finalize = validate_machine};

static const SchemaField image_fields[] = {
    {SCHEMA_FIELD_WITH_KEY("gpus", GkeImage, supports_gpus) = SCHEMA_BOOLEAN},
    {SCHEMA_FIELD_WITH_KEY("ubuntu", GkeImage, is_ubuntu) = SCHEMA_BOOLEAN},
    {SCHEMA_FIELD_WITH_KEY("fractional", GkeImage, supports_fractional_gpus) = SCHEMA_BOOLEAN},
    {SCHEMA_FIELD_WITH_KEY("latest_driver", GkeImage, supports_latest_driver) = SCHEMA_BOOLEAN},
    {SCHEMA_FIELD_WITH_KEY("specific_driver", GkeImage, supports_specific_driver) = SCHEMA_BOOLEAN},
    {SCHEMA_FIELD_WITH_KEY("sandbox", GkeImage, supports_sandbox) = SCHEMA_BOOLEAN},
    {SCHEMA_FIELD_SOURCES(GkeImage)},
};
static const Schema image_schema = {SCHEMA(GkeImage, image_fields)};

static const SchemaField release_fields[] = {
    {SCHEMA_FIELD_WITH_KEY("default_driver", GkeRelease, default_driver_branch) = SCHEMA_INTEGER,
     .is_required = true},
    {SCHEMA_FIELD_WITH_KEY("latest_driver", GkeRelease, latest_driver_branch) = SCHEMA_INTEGER,
     .is_required = true},
    {SCHEMA_FIELD_WITH_KEY("ubuntu_drivers", GkeRelease, ubuntu_driver_branches) = SCHEMA_INTEGER,
     .is_list = true, .is_required = true},
    {SCHEMA_FIELD_UNCERTAINTY("doubt", GkeRelease, uncertainty)},
    {SCHEMA_FIELD_SOURCES(GkeRelease)},
};

static const char *finalize_release(void *record) {
  GkeRelease *release = record;
  bool is_valid = version_parse(release->id, &release->version) && release->version.part_count == 2;
  return is_valid ? nullptr : "is not a GKE minor version such as 1.33";
}

static const Schema release_schema = {SCHEMA(GkeRelease, release_fields),
                                      .finalize = finalize_release};

typedef struct {
  GkeLimits limits;
  GkePoolLimits pool_limits;
  GkeNodeLimits node_limits;
  GkeReservations reservations;
  INDEXED_LIST(GkeAcceleratorList) accelerators;
  INDEXED_LIST(GkeSeriesList) series;
  INDEXED_LIST(GkeMachineList) machines;
  INDEXED_LIST(GkeImageList) images;
  INDEXED_LIST(GkeReleaseList) releases;
} GkeCatalogData;

static const SchemaField section_fields[] = {
    {SCHEMA_FIELD_WITH_KEY("gke_limits", GkeCatalogData, limits) = SCHEMA_RECORD,
     .schema = &limits_schema},
    {SCHEMA_FIELD_WITH_KEY("gke_pool_limits", GkeCatalogData, pool_limits) = SCHEMA_RECORD,
     .schema = &pool_limits_schema},
    {SCHEMA_FIELD_WITH_KEY("gke_node_limits", GkeCatalogData, node_limits) = SCHEMA_RECORD,
     .schema = &node_limits_schema},
    {SCHEMA_FIELD_WITH_KEY("gke_node_reservations", GkeCatalogData, reservations) = SCHEMA_RECORD,
     .schema = &gke_reservations_schema},
    {SCHEMA_FIELD_TABLE("gke_accelerators", GkeCatalogData, accelerators, accelerator_schema)},
    {SCHEMA_FIELD_TABLE("gke_series", GkeCatalogData, series, series_schema)},
    {SCHEMA_FIELD_TABLE("gke_machines", GkeCatalogData, machines, machine_schema)},
    {SCHEMA_FIELD_TABLE("gke_images", GkeCatalogData, images, image_schema)},
    {SCHEMA_FIELD_TABLE("gke_releases", GkeCatalogData, releases, release_schema)},
};

static void link_records(Arena *arena, void *record) {
  GkeCatalogData *data = record;
  LIST_FOREACH (GkeAccelerator, accelerator, data->accelerators.list) {
    const GkeAccelerator *base = INDEX_FIND(data->accelerators, accelerator->base_type_id);
    ((GkeAccelerator *)accelerator)->base_type = base ? base : accelerator;
  }
  LIST_FOREACH (GkeMachine, machine, data->machines.list) {
    GkeMachine *mutable_machine = (GkeMachine *)machine;
    mutable_machine->series = INDEX_FIND(data->series, machine->series_id);
    mutable_machine->built_in_accelerator =
        INDEX_FIND(data->accelerators, machine->built_in_accelerator_id);
    LIST_FOREACH (Name, alias, machine->aliases)
      if (!hash_map_get(&data->machines.index, *alias))
        hash_map_put(arena, &data->machines.index, *alias, machine);
  }
}

static const char *find_chip_id(Catalog *catalog, const char *name) {
  const GkeAccelerator *accelerator = catalog_find_gke_accelerator(catalog, name);
  return accelerator ? accelerator->chip_id : nullptr;
}

static BuiltInGpus find_built_in_gpus(Catalog *catalog, const char *machine_name) {
  GkeMachine custom_machine;
  const GkeMachine *machine =
      catalog_find_or_parse_gke_machine(catalog, machine_name, &custom_machine);
  if (!machine || !machine->built_in_accelerator) return (BuiltInGpus){};
  return (BuiltInGpus){.chip_id = machine->built_in_accelerator->chip_id,
                       .gpu_count = machine->gpu_count,
                       .fraction_denominator = machine->fraction_denominator};
}

const ProviderCatalog gke_provider_catalog = {
    .section = {.file_name = "data/gke.json",
                .schema = {SCHEMA(GkeCatalogData, section_fields)},
                .resolve_references = link_records},
    .other_sections =
        (const CatalogSection *const[]){&gke_job_section, &gke_change_section,
                                        &gke_gpu_price_section, &gke_cpu_price_section, nullptr},
    .find_chip_id = find_chip_id,
    .find_built_in_gpus = find_built_in_gpus,
};

static const GkeCatalogData *get_gke_data(Catalog *catalog) {
  return catalog_load_section(catalog, &gke_provider_catalog.section);
}

const GkeLimits *catalog_get_gke_limits(Catalog *catalog) { return &get_gke_data(catalog)->limits; }

const GkePoolLimits *catalog_get_gke_pool_limits(Catalog *catalog) {
  return &get_gke_data(catalog)->pool_limits;
}

const GkeNodeLimits *catalog_get_gke_node_limits(Catalog *catalog) {
  return &get_gke_data(catalog)->node_limits;
}

const GkeReservations *catalog_get_gke_reservations(Catalog *catalog) {
  return &get_gke_data(catalog)->reservations;
}

GkeAcceleratorList catalog_get_gke_accelerators(Catalog *catalog) {
  return get_gke_data(catalog)->accelerators.list;
}

const GkeAccelerator *catalog_find_gke_accelerator(Catalog *catalog, const char *id) {
  return INDEX_FIND(get_gke_data(catalog)->accelerators, id);
}

const GkeAttachmentLimits *gke_find_attachment_limits(const GkeAccelerator *accelerator,
                                                      int64_t gpu_count) {
  LIST_FOREACH (GkeAttachmentLimits, attachment, accelerator->base_type->attachments)
    if (attachment->gpu_count == gpu_count) return attachment;
  return nullptr;
}

const GkePartition *gke_find_partition(const GkeAccelerator *accelerator, const char *id) {
  return LIST_FIND(accelerator->partitions, id);
}

GkeSeriesList catalog_get_gke_series(Catalog *catalog) {
  return get_gke_data(catalog)->series.list;
}

GkeMachineList catalog_get_gke_machines(Catalog *catalog) {
  return get_gke_data(catalog)->machines.list;
}

const GkeMachine *catalog_find_gke_machine(Catalog *catalog, const char *name) {
  return INDEX_FIND(get_gke_data(catalog)->machines, name);
}

bool gke_parse_custom_size(const char *text, GkeMachine *machine) {
  int64_t vcpus = 0, ram_mib = 0;
  if (!text || !integer_read_digits(&text, &vcpus) || *text++ != '-' ||
      !integer_read_digits(&text, &ram_mib))
    return false;
  if (*text && !string_equal(text, "-ext")) return false;
  if (vcpus < 1 || vcpus > INT32_MAX || ram_mib < 1 || ram_mib > INT32_MAX) return false;
  machine->vcpus = (int)vcpus;
  machine->ram_mib = (int)ram_mib;
  return true;
}

static void inherit_from_predefined_machine(Catalog *catalog, GkeMachine *custom_machine) {
  LIST_FOREACH (GkeMachine, predefined_machine, catalog_get_gke_machines(catalog)) {
    if (predefined_machine->series != custom_machine->series ||
        predefined_machine->vcpus != custom_machine->vcpus ||
        !predefined_machine->built_in_accelerator)
      continue;
    GkeMachine merged = *predefined_machine;
    merged.id = custom_machine->id;
    merged.aliases = custom_machine->aliases;
    merged.ram_mib = custom_machine->ram_mib;
    *custom_machine = merged;
    return;
  }
}

bool catalog_parse_gke_custom_machine(Catalog *catalog, const char *name, GkeMachine *machine) {
  if (!name) return false;
  LIST_FOREACH (GkeSeries, series, catalog_get_gke_series(catalog)) {
    LIST_FOREACH (Name, prefix, series->custom_machine_prefixes) {
      GkeMachine custom_machine = {.id = name, .series_id = series->id, .series = series};
      if (!gke_parse_custom_size(string_strip_prefix(name, *prefix), &custom_machine)) continue;
      inherit_from_predefined_machine(catalog, &custom_machine);
      *machine = custom_machine;
      return true;
    }
  }
  return false;
}

const GkeMachine *catalog_find_or_parse_gke_machine(Catalog *catalog, const char *name,
                                                    GkeMachine *custom_machine) {
  const GkeMachine *machine = catalog_find_gke_machine(catalog, name);
  return !machine && catalog_parse_gke_custom_machine(catalog, name, custom_machine)
             ? custom_machine
             : machine;
}

bool gke_machine_can_attach_gpus(Catalog *catalog, const char *name) {
  GkeMachine custom_machine;
  const GkeMachine *machine = catalog_find_or_parse_gke_machine(catalog, name, &custom_machine);
  return machine && machine->series->can_attach_gpus;
}

bool gke_machine_implies_gpus(Catalog *catalog, const char *name) {
  GkeMachine custom_machine;
  const GkeMachine *machine = catalog_find_or_parse_gke_machine(catalog, name, &custom_machine);
  if (machine) return machine->built_in_accelerator || !machine->series->can_attach_gpus;
  name += strspn(name, " ");
  /* g1-small is a shared-core N1 machine. */
  return (char_to_lower(*name) == 'a' || char_to_lower(*name) == 'g') && name[1] >= '2' &&
         name[1] <= '9';
}

GkeImageList catalog_get_gke_images(Catalog *catalog) { return get_gke_data(catalog)->images.list; }

const GkeImage *catalog_find_gke_image(Catalog *catalog, const char *id) {
  if (!id) return nullptr;
  LIST_FOREACH (GkeImage, image, catalog_get_gke_images(catalog))
    if (string_equal_ignoring_case(image->id, id)) return image;
  return nullptr;
}

GkeReleaseList catalog_get_gke_releases(Catalog *catalog) {
  return get_gke_data(catalog)->releases.list;
}

const GkeRelease *catalog_find_gke_release(Catalog *catalog, Version version) {
  LIST_FOREACH (GkeRelease, release, catalog_get_gke_releases(catalog))
    if (is_same_minor_version(release->version, version)) return release;
  return nullptr;
}

const Version *gke_find_unmet_min_version(VersionList min_versions, Version version) {
  LIST_FOREACH (Version, min_version, min_versions) {
    bool is_applicable =
        min_version == min_versions.items || is_same_minor_version(*min_version, version);
    if (is_applicable && version_compare_common_parts(version, *min_version) < 0)
      return min_version;
  }
  return nullptr;
}
