#include "catalog/cuda.h"

#include "base/strings.h"
#include "catalog/section.h"

static const SchemaField capability_fields[] = {
    {SCHEMA_FIELD(CudaCapability, architecture) = SCHEMA_STRING, .is_required = true},
    {SCHEMA_FIELD(CudaCapability, cores_per_multiprocessor) = SCHEMA_INTEGER},
    {SCHEMA_FIELD(CudaCapability, first_toolkit) = SCHEMA_VERSION},
    {SCHEMA_FIELD(CudaCapability, last_toolkit) = SCHEMA_VERSION},
    {SCHEMA_FIELD_WITH_KEY("first_arch_toolkit", CudaCapability, first_arch_specific_toolkit) =
         SCHEMA_VERSION},
    {SCHEMA_FIELD_WITH_KEY("first_family_toolkit", CudaCapability, first_family_specific_toolkit) =
         SCHEMA_VERSION},
    {SCHEMA_FIELD_WITH_KEY("last_driver", CudaCapability, last_driver_branch) = SCHEMA_INTEGER},
    {SCHEMA_FIELD_WITH_KEY("exact_cubin", CudaCapability, requires_exact_cubin) = SCHEMA_BOOLEAN},
    {SCHEMA_FIELD_WITH_KEY("shares_cubins_from", CudaCapability, min_cuda_for_shared_cubins) =
         SCHEMA_VERSION},
    {SCHEMA_FIELD_WITH_KEY("same_as", CudaCapability, alias_capability) = SCHEMA_CAPABILITY},
    {SCHEMA_FIELD_SOURCES(CudaCapability)},
};

static const char *finalize_capability(void *record) {
  CudaCapability *entry = record;
  return capability_parse_dotted(entry->id, &entry->capability) ? nullptr
                                                                : "is not a capability such as 8.6";
}

static const Schema capability_schema = {SCHEMA(CudaCapability, capability_fields),
                                         .finalize = finalize_capability};

static const SchemaField feature_fields[] = {
    {SCHEMA_FIELD_WITH_KEY("capability", CudaFeature, min_capability) = SCHEMA_CAPABILITY,
     .is_required = true},
    {SCHEMA_FIELD_WITH_KEY("needs_suffix", CudaFeature, requires_target_suffix) = SCHEMA_BOOLEAN},
    {SCHEMA_FIELD_SOURCES(CudaFeature)},
};
static const Schema feature_schema = {SCHEMA(CudaFeature, feature_fields)};

static const SchemaField toolkit_fields[] = {
    {SCHEMA_FIELD_WITH_KEY("driver", CudaToolkit, bundled_driver) = SCHEMA_VERSION,
     .is_required = true},
    {SCHEMA_FIELD_WITH_KEY("windows_driver", CudaToolkit, bundled_windows_driver) = SCHEMA_VERSION},
    {SCHEMA_FIELD_WITH_KEY("compatible_driver", CudaToolkit, min_compatible_driver) =
         SCHEMA_VERSION},
    {SCHEMA_FIELD_WITH_KEY("compatible_windows_driver", CudaToolkit,
                           min_compatible_windows_driver) = SCHEMA_VERSION},
    {SCHEMA_FIELD_WITH_KEY("ptx", CudaToolkit, ptx_isa_version) = SCHEMA_VERSION},
    {SCHEMA_FIELD_UNSTORED("level_only") = SCHEMA_BOOLEAN},
    {SCHEMA_FIELD_UNCERTAINTY("doubt", CudaToolkit, uncertainty)},
    {SCHEMA_FIELD_SOURCES(CudaToolkit)},
};

static const char *finalize_toolkit(void *record) {
  CudaToolkit *toolkit = record;
  bool is_valid = version_parse(toolkit->id, &toolkit->version) && toolkit->version.part_count == 2;
  return is_valid ? nullptr : "is not a toolkit version such as 12.8";
}

static const Schema toolkit_schema = {SCHEMA(CudaToolkit, toolkit_fields),
                                      .finalize = finalize_toolkit};

static const SchemaField branch_fields[] = {
    {SCHEMA_FIELD(DriverBranch, cuda) = SCHEMA_VERSION, .is_required = true},
    {SCHEMA_FIELD_WITH_KEY("compressed_code", DriverBranch, supports_compressed_code) =
         SCHEMA_BOOLEAN},
    {SCHEMA_FIELD_UNSTORED("end_of_life") = SCHEMA_DATE},
    {SCHEMA_FIELD_UNSTORED("vgpu") = SCHEMA_INTEGER},
    {SCHEMA_FIELD_UNSTORED("vgpu_end_of_life") = SCHEMA_DATE},
    {SCHEMA_FIELD_UNCERTAINTY("doubt", DriverBranch, uncertainty)},
    {SCHEMA_FIELD_SOURCES(DriverBranch)},
};

static const char *finalize_branch(void *record) {
  DriverBranch *branch = record;
  Version version;
  if (!version_parse(string_strip_prefix(branch->id, "r"), &version) || version.part_count != 1)
    return "is not a driver branch such as r580";
  branch->number = version.parts[0];
  return nullptr;
}

static const Schema branch_schema = {SCHEMA(DriverBranch, branch_fields),
                                     .finalize = finalize_branch};

static const SchemaField jetpack_fields[] = {
    {SCHEMA_FIELD(JetPack, l4t) = SCHEMA_VERSION, .is_required = true},
    {SCHEMA_FIELD(JetPack, cuda) = SCHEMA_VERSION, .is_required = true},
    {SCHEMA_FIELD_WITH_KEY("upgrade_cuda", JetPack, max_upgrade_cuda) = SCHEMA_VERSION},
    {SCHEMA_FIELD_WITH_KEY("chips", JetPack, chip_ids) = SCHEMA_STRING, .is_list = true,
     .referenced_table_key = "chips"},
    {SCHEMA_FIELD_UNCERTAINTY("doubt", JetPack, uncertainty)},
    {SCHEMA_FIELD_SOURCES(JetPack)},
};

static const char *finalize_jetpack(void *record) {
  JetPack *jetpack = record;
  return version_parse(jetpack->id, &jetpack->version) ? nullptr : "is not a release such as 5.0.2";
}

static const Schema jetpack_schema = {SCHEMA(JetPack, jetpack_fields),
                                      .finalize = finalize_jetpack};

static const SchemaField torch_arch_fields[] = {
    {SCHEMA_FIELD_WITH_KEY("archs", TorchArchAlias, arch_list) = SCHEMA_STRING,
     .is_required = true},
    {SCHEMA_FIELD_SOURCES(TorchArchAlias)},
};
static const Schema torch_arch_schema = {SCHEMA(TorchArchAlias, torch_arch_fields)};

typedef struct {
  INDEXED_LIST(CudaCapabilityList) capabilities;
  INDEXED_LIST(CudaFeatureList) features;
  INDEXED_LIST(CudaToolkitList) toolkits;
  INDEXED_LIST(DriverBranchList) driver_branches;
  INDEXED_LIST(JetPackList) jetpacks;
  INDEXED_LIST(TorchArchAliasList) torch_archs;
  const CudaCapability **capabilities_by_number; /* nullptr where there is none. */
  size_t capability_table_length;
} CudaData;

static const SchemaField section_fields[] = {
    {SCHEMA_FIELD_TABLE("capabilities", CudaData, capabilities, capability_schema)},
    {SCHEMA_FIELD_TABLE("features", CudaData, features, feature_schema)},
    {SCHEMA_FIELD_TABLE("toolkits", CudaData, toolkits, toolkit_schema)},
    {SCHEMA_FIELD_TABLE("driver_branches", CudaData, driver_branches, branch_schema)},
    {SCHEMA_FIELD_TABLE("jetpacks", CudaData, jetpacks, jetpack_schema)},
    {SCHEMA_FIELD_TABLE("torch_archs", CudaData, torch_archs, torch_arch_schema)},
};

static void index_capabilities(Arena *arena, void *data) {
  CudaData *cuda = data;
  LIST_FOREACH (CudaCapability, entry, cuda->capabilities.list)
    if ((size_t)entry->capability >= cuda->capability_table_length)
      cuda->capability_table_length = (size_t)entry->capability + 1;
  cuda->capabilities_by_number =
      ARENA_ARRAY(arena, const CudaCapability *, cuda->capability_table_length);
  LIST_FOREACH (CudaCapability, entry, cuda->capabilities.list)
    if (!cuda->capabilities_by_number[entry->capability])
      cuda->capabilities_by_number[entry->capability] = entry;
}

const CatalogSection cuda_section = {.file_name = "data/cuda.json",
                                     .schema = {SCHEMA(CudaData, section_fields)},
                                     .resolve_references = index_capabilities};

static const CudaData *get_cuda_data(Catalog *catalog) {
  return catalog_load_section(catalog, &cuda_section);
}

CudaCapabilityList catalog_get_capabilities(Catalog *catalog) {
  return get_cuda_data(catalog)->capabilities.list;
}

const CudaCapability *catalog_find_capability(Catalog *catalog, int capability) {
  const CudaData *cuda = get_cuda_data(catalog);
  return (size_t)capability < cuda->capability_table_length
             ? cuda->capabilities_by_number[capability]
             : nullptr;
}

CudaFeatureList catalog_get_features(Catalog *catalog) {
  return get_cuda_data(catalog)->features.list;
}

CudaToolkitList catalog_get_toolkits(Catalog *catalog) {
  return get_cuda_data(catalog)->toolkits.list;
}

const CudaToolkit *catalog_find_toolkit(Catalog *catalog, Version version) {
  LIST_FOREACH (CudaToolkit, toolkit, catalog_get_toolkits(catalog))
    if (is_same_minor_version(toolkit->version, version)) return toolkit;
  return nullptr;
}

DriverBranchList catalog_get_driver_branches(Catalog *catalog) {
  return get_cuda_data(catalog)->driver_branches.list;
}

const DriverBranch *catalog_find_driver_branch(Catalog *catalog, int driver_major) {
  const DriverBranch *newest = nullptr;
  LIST_FOREACH (DriverBranch, branch, catalog_get_driver_branches(catalog))
    if (branch->number <= driver_major && (!newest || branch->number > newest->number))
      newest = branch;
  return newest;
}

JetPackList catalog_get_jetpacks(Catalog *catalog) { return get_cuda_data(catalog)->jetpacks.list; }

static const JetPack *find_newest_jetpack(Catalog *catalog, Version max_version,
                                          bool is_l4t_version) {
  const JetPack *newest = nullptr;
  LIST_FOREACH (JetPack, jetpack, catalog_get_jetpacks(catalog)) {
    Version version = is_l4t_version ? jetpack->l4t : jetpack->version;
    if (version.parts[0] != max_version.parts[0] || version_compare(version, max_version) > 0)
      continue;
    if (!newest || version_compare(jetpack->version, newest->version) > 0) newest = jetpack;
  }
  return newest;
}

const JetPack *catalog_find_jetpack(Catalog *catalog, Version version) {
  const JetPack *match = find_newest_jetpack(catalog, version, false);
  if (match || version.part_count == 0) return match;
  /* "5" and "5.0" denote a series whose first release is 5.0.2. */
  LIST_FOREACH (JetPack, jetpack, catalog_get_jetpacks(catalog))
    if (version_compare_common_parts(jetpack->version, version) == 0) return jetpack;
  return nullptr;
}

const JetPack *catalog_find_jetpack_by_l4t(Catalog *catalog, Version l4t) {
  return find_newest_jetpack(catalog, l4t, true);
}

bool jetpack_matches_version(Catalog *catalog, const JetPack *jetpack, Version version) {
  if (jetpack->version.parts[0] != version.parts[0]) return false;
  if (version.part_count == 1) return true;
  /* A machine reports only its L4T, which two releases may share. */
  const JetPack *named_jetpack = catalog_find_jetpack(catalog, version);
  return named_jetpack && version_compare(named_jetpack->l4t, jetpack->l4t) == 0;
}

TorchArchAliasList catalog_get_torch_arch_aliases(Catalog *catalog) {
  return get_cuda_data(catalog)->torch_archs.list;
}

const TorchArchAlias *catalog_find_torch_arch_alias(Catalog *catalog, const char *id) {
  return INDEX_FIND(get_cuda_data(catalog)->torch_archs, id);
}
