#include "model/workload.h"

#include <inttypes.h>
#include <math.h>

#include "base/buffer.h"
#include "base/caller.h"
#include "base/number.h"
#include "catalog/torch.h"
#include "model/arch_list.h"
#include "model/driver_version.h"
#include "model/pool.h"
#include "syntax/fix.h"

const char *const workload_keys[REQUIREMENT_COUNT + 1] = {
    "memory",     "count", "capability", "needs",        "cuda",  "archs", "min_driver",
    "max_driver", "vcpus", "ram",        "total_memory", "torch", "image", nullptr};

enum { MAX_VCPU_COUNT = 1000 * 1000 };

typedef struct {
  Arena *arena;
  Catalog *catalog;
  Findings *findings;
  Workload *workload;
  Requirement requirement; /* The requirement that is being read. */
  SourceLocation location;
  SourceLocation min_driver_location;
} WorkloadReader;

static void report_bad_value(WorkloadReader *reader, const char *text, const char *message,
                             const char *hint) {
  findings_add(reader->findings, &rule_bad_value, reader->location, "%s: %s %s",
               workload_keys[reader->requirement], string_quote(reader->arena, text), message);
  findings_set_hint(reader->findings, "%s", hint);
  reader->workload->is_incomplete = true;
}

/* Returns 0 if `text` is invalid. */
static int64_t read_size(WorkloadReader *reader, const char *text) {
  int64_t bytes;
  double number;
  if (size_parse_allowing_bytes(reader->arena, text, &bytes) && bytes > 0) return bytes;
  if (float_parse(reader->arena, text, &number))
    report_bad_value(reader, text, "has no unit, and is not a byte count from 1 MiB to 8 PiB",
                     "write the unit too, as in 20GiB, 24GB or 512MiB");
  else
    report_bad_value(reader, text, "is not a size above zero", "write it as 20GiB, 24GB or 512MiB");
  return 0;
}

/* Returns the size as the user wrote it, with a unit if it has none. */
static const char *format_size_text(Arena *arena, const char *text, int64_t bytes) {
  double number;
  return float_parse(arena, text, &number) ? string_format(arena, "%" PRId64 " bytes", bytes)
                                           : text;
}

static void read_memory(WorkloadReader *reader, const char *text) {
  Workload *workload = reader->workload;
  workload->memory_bytes = read_size(reader, text);
  workload->memory_text = format_size_text(reader->arena, text, workload->memory_bytes);
}

static void read_total_memory(WorkloadReader *reader, const char *text) {
  Workload *workload = reader->workload;
  workload->total_memory_bytes = read_size(reader, text);
  workload->total_memory_text = format_size_text(reader->arena, text, workload->total_memory_bytes);
}

static void read_ram(WorkloadReader *reader, const char *text) {
  reader->workload->ram_bytes = read_size(reader, text);
}

static void read_vcpus(WorkloadReader *reader, const char *text) {
  double count;
  if (float_parse(reader->arena, text, &count) && count * MILLICORES_PER_VCPU >= 1 &&
      count <= MAX_VCPU_COUNT)
    reader->workload->vcpu_millicores = llround(count * MILLICORES_PER_VCPU);
  else
    report_bad_value(reader, text, "is not a number of vCPUs",
                     "use a number from 0.001 to 1000000, such as 8 or 0.5");
}

static void read_gpu_count(WorkloadReader *reader, const char *text) {
  int64_t count;
  if (integer_parse(text, &count) && count > 0)
    reader->workload->gpu_count = count;
  else
    report_bad_value(reader, text, "is not a number of GPUs", "use an integer of at least 1");
}

static void read_capability(WorkloadReader *reader, const char *text) {
  int capability;
  if (capability_parse(text, &capability))
    reader->workload->min_capability = capability;
  else
    report_bad_value(reader, text, "is not a compute capability", "write it as 8.0 or 12.0");
}

static void read_features(WorkloadReader *reader, const char *text) {
  StringList requested_names = string_split(reader->arena, text, ", ;"), known_names = {},
             added_names = {};
  CudaFeatureList features = catalog_get_features(reader->catalog);
  LIST_FOREACH (CudaFeature, feature, features)
    string_list_add_unique(reader->arena, &known_names, feature->id);
  for (size_t i = 0; i < requested_names.count; i++) {
    const CudaFeature *match = nullptr;
    LIST_FOREACH (CudaFeature, feature, features)
      if (string_equal_ignoring_case(feature->id, requested_names.items[i])) match = feature;
    if (!match) {
      report_bad_value(
          reader, requested_names.items[i], "is not a feature",
          string_format(reader->arena, "choose from %s",
                        string_list_format_series(reader->arena, &known_names, "and")));
    } else if (!string_list_contains(&added_names, match->id)) {
      string_list_add_unique(reader->arena, &added_names, match->id);
      *ARRAY_PUSH(reader->arena, &reader->workload->features) = match;
    }
  }
}

/* Parses "12.8", "12.8.1", "12" for any 12.x, or a wheel's "cu128". */
static bool parse_cuda_version(const char *text, Version *out) {
  if (wheel_tag_parse(text, out)) return true;
  const char *unprefixed_text = string_strip_prefix(text, "cu");
  Version parsed;
  if (!version_parse(unprefixed_text ? unprefixed_text : text, &parsed)) return false;
  *out = (Version){{parsed.parts[0], parsed.parts[1]}, parsed.part_count > 1 ? 2 : 1, nullptr};
  return true;
}

static void read_cuda_version(WorkloadReader *reader, const char *text) {
  Arena *arena = reader->arena;
  Version cuda;
  if (!parse_cuda_version(text, &cuda)) {
    report_bad_value(reader, text, "is not a CUDA version", "write it as 12.8");
    return;
  }
  const CudaToolkit *nearest_toolkit = nullptr;
  LIST_FOREACH (CudaToolkit, toolkit, catalog_get_toolkits(reader->catalog))
    if (!nearest_toolkit || version_compare_common_parts(toolkit->version, cuda) <= 0)
      nearest_toolkit = toolkit;
  if (nearest_toolkit && version_compare_common_parts(nearest_toolkit->version, cuda) == 0)
    reader->workload->cuda = cuda;
  else
    report_bad_value(reader, text, "is a toolkit that is not in the catalog",
                     string_format(arena, "the nearest as of %s is %s; add a newer one with %s",
                                   date_format(arena, catalog_get_date(reader->catalog)),
                                   nearest_toolkit ? nearest_toolkit->id : "none",
                                   caller_format_option(arena, OPTION_CATALOG)));
}

static void read_archs(WorkloadReader *reader, const char *text) {
  Workload *workload = reader->workload;
  const CudaToolkit *toolkit = workload->cuda.part_count > 1
                                   ? catalog_find_toolkit(reader->catalog, workload->cuda)
                                   : nullptr;
  ArchParseResult parsed = arch_set_parse(reader->arena, reader->catalog, text, toolkit);
  if (parsed.error) {
    findings_add(reader->findings, &rule_bad_value, reader->location, "archs: %s", parsed.error);
    findings_set_hint(reader->findings, "%s", parsed.hint);
    workload->is_incomplete = true;
    return;
  }
  workload_add_program(reader->arena, workload, parsed.archs);
}

/* Reports a `cuda` that contradicts `own_cuda`, the toolkit of the program that `text` names. */
static void check_same_toolkit(WorkloadReader *reader, const char *text, Version own_cuda) {
  Arena *arena = reader->arena;
  const Version cuda = reader->workload->cuda;
  if (version_compare_common_parts(cuda, own_cuda) != 0)
    report_bad_value(reader, text,
                     string_format(arena, "is built with CUDA %s, but cuda is %s",
                                   version_format(arena, own_cuda), version_format(arena, cuda)),
                     "remove cuda");
}

static void read_torch(WorkloadReader *reader, const char *text) {
  Workload *workload = reader->workload;
  TorchVersion *torch = torch_version_parse(reader->arena, text);
  if (!torch) {
    report_bad_value(reader, text, "is not a PyTorch version",
                     "write it as torch.__version__ prints it, such as 2.6.0+cu124");
    return;
  }
  check_same_toolkit(reader, text, torch->cuda);
  if (!torch->cuda.part_count && workload->cuda.part_count == 1)
    report_bad_value(reader, text, "has no CUDA tag, and cuda has no minor version",
                     "add the tag, as in 2.6.0+cu124");
  else if (!torch->cuda.part_count)
    torch->cuda = workload->cuda;
  workload->torch = torch;
}

static void read_image(WorkloadReader *reader, const char *text) {
  Workload *workload = reader->workload;
  const ContainerImage *image = container_image_parse(reader->arena, reader->catalog, text);
  if (!image) {
    report_bad_value(reader, text, "is not an image reference",
                     "write it as REPOSITORY:TAG, such as vllm/vllm-openai:v0.9.2");
    return;
  }
  workload->image = image;
  if (workload->torch || workload->programs.count || !container_image_has_program(image)) return;
  check_same_toolkit(reader, text, container_image_get_program_cuda(image));
}

static void read_driver_bound(WorkloadReader *reader, const char *text) {
  Workload *workload = reader->workload;
  Version version;
  if (!driver_version_parse(text, &version)) {
    report_bad_value(reader, text, "is not a driver version",
                     "give a release such as 580.65.06, or a branch such as r580");
  } else if (reader->requirement == REQUIREMENT_MIN_DRIVER) {
    workload->min_driver = version;
    reader->min_driver_location = reader->location;
  } else if (version_compare_common_parts(workload->min_driver, version) > 0 &&
             !(version.part_count == 1 &&
               driver_get_branch(reader->catalog, workload->min_driver) == version.parts[0])) {
    reader->location = location_get_later(reader->location, reader->min_driver_location);
    report_bad_value(reader, text, "is below min_driver",
                     "no driver can meet both; swap or widen them");
  } else {
    workload->max_driver = version;
  }
}

bool is_unquoted_version(const char *key, const Node *value) {
  return node_is(value, NODE_FLOAT) && (string_equal(key, "cuda") || string_equal(key, "torch") ||
                                        string_ends_with(key, "driver"));
}

/* Keeps the decimal point of a float, so that capability 8.0 does not become 8. */
static const char *read_scalar_text(WorkloadReader *reader, const Node *value) {
  bool is_lossy = is_unquoted_version(workload_keys[reader->requirement], value);
  const char *text =
      is_lossy || node_is(value, NODE_BOOLEAN) ? nullptr : node_format_scalar(reader->arena, value);
  if (!text) {
    SourceLocation location = value->location.source ? value->location : reader->location;
    if (node_is_unknown(value))
      findings_add(reader->findings, &rule_unresolved, location,
                   "the workload's %s was not checked: it is not known before deployment",
                   workload_keys[reader->requirement])
          ->severity = ACCEL_SEVERITY_NOTE;
    else
      findings_add(reader->findings, &rule_wrong_type, location, "%s must be a string%s, not %s",
                   workload_keys[reader->requirement], is_lossy ? "" : " or a number",
                   node_describe(reader->arena, value));
    if (is_lossy)
      findings_set_hint(reader->findings,
                        "enclose it in quotes: a number loses its trailing zeros");
    reader->workload->is_incomplete = true;
    return nullptr;
  }
  bool needs_decimal_point = value->kind == NODE_FLOAT &&
                             reader->requirement != REQUIREMENT_GPU_COUNT && !strchr(text, '.');
  return needs_decimal_point ? string_format(reader->arena, "%s.0", text) : text;
}

/* Returns nullptr if `value` is unknown or has the wrong type. */
static const char *read_value_text(WorkloadReader *reader, const Node *value) {
  bool accepts_list =
      reader->requirement == REQUIREMENT_FEATURES || reader->requirement == REQUIREMENT_ARCHS;
  bool is_list = node_is(value, NODE_LIST) || (node_is(value, NODE_MAP) && !value->count);
  if (!accepts_list || !is_list) return read_scalar_text(reader, value);
  Buffer joined = buffer_make(reader->arena);
  NODE_FOREACH (item, value) {
    const char *text = read_scalar_text(reader, item);
    if (!text) return nullptr;
    buffer_append_string(&joined, text);
    buffer_append_char(&joined, ' ');
  }
  return buffer_get_string(&joined);
}

static void check_key(WorkloadReader *reader, const Node *member) {
  FuzzyMatcher matcher = {.query = member->key};
  for (Requirement requirement = 0; requirement < REQUIREMENT_COUNT; requirement++)
    if (string_equal(member->key, workload_keys[requirement])) return;
  StringList keys = {};
  for (Requirement requirement = 0; requirement < REQUIREMENT_COUNT; requirement++) {
    fuzzy_matcher_add_candidate(&matcher, workload_keys[requirement]);
    string_list_add_unique(reader->arena, &keys, workload_keys[requirement]);
  }
  findings_add(reader->findings, &rule_unknown_key, node_get_key_location(member),
               "a workload has no key %s", string_quote(reader->arena, member->key));
  const char *suggestion = fuzzy_matcher_get_match(&matcher);
  findings_propose_key_fix(reader->findings, member->key, suggestion,
                           fix_classify_spelling(member->key, suggestion));
  if (suggestion)
    findings_set_hint(reader->findings, "did you mean %s?", suggestion);
  else
    findings_set_hint(reader->findings, "its keys are %s",
                      string_list_format_series(reader->arena, &keys, "and"));
  reader->workload->is_incomplete = true;
}

Workload *workload_read(Arena *arena, Catalog *catalog, const Node *map, Findings *findings) {
  static void (*const read_functions[REQUIREMENT_COUNT])(WorkloadReader *, const char *) = {
      read_memory,       read_gpu_count,    read_capability,   read_features, read_cuda_version,
      read_archs,        read_driver_bound, read_driver_bound, read_vcpus,    read_ram,
      read_total_memory, read_torch,        read_image};
  Workload *workload = ARENA_NEW(arena, Workload);
  WorkloadReader reader = {arena, catalog, findings, workload, 0, {}, {}};
  if (!node_is(map, NODE_MAP) && !(node_is(map, NODE_LIST) && !map->count)) {
    findings_add(findings, &rule_wrong_type, map->location,
                 "a workload must be a table of requirements, not %s", node_describe(arena, map));
    workload->is_incomplete = true;
    return workload;
  }
  NODE_FOREACH (member, map) check_key(&reader, member);
  for (; reader.requirement < REQUIREMENT_COUNT; reader.requirement++) {
    const Node *value = node_get(map, workload_keys[reader.requirement]);
    if (!value || value->kind == NODE_NULL) continue;
    reader.location = value->location.source ? value->location : map->location;
    workload->locations[reader.requirement] = reader.location;
    const char *text = read_value_text(&reader, value);
    if (text) read_functions[reader.requirement](&reader, string_trim_whitespace(arena, text));
  }
  return workload;
}

Workload *workload_read_or_raise(Arena *arena, Catalog *catalog, const Node *map) {
  Findings findings = {.arena = arena};
  Workload *workload = workload_read(arena, catalog, map, &findings);
  if (findings.count) {
    findings.items->location =
        (SourceLocation){}; /* The raised error gets the caller's location instead. */
    RAISE_ERROR(arena, ACCEL_ERROR_USAGE, "%s", finding_format(arena, findings.items));
  }
  return workload;
}

Program *workload_add_program(Arena *arena, Workload *workload, ArchSet archs) {
  Program *program = ARRAY_PUSH(arena, &workload->programs);
  program->archs = archs;
  *ARRAY_PUSH(arena, &program->module_groups) = (ModuleGroup){archs, 1};
  return program;
}

bool workload_is_empty(const Workload *workload) {
  return !workload->memory_bytes && !workload->gpu_count && !workload->min_capability &&
         !workload->features.count && !workload->cuda.part_count && !workload->programs.count &&
         !workload->min_driver.part_count && !workload->max_driver.part_count &&
         !workload->vcpu_millicores && !workload->ram_bytes && !workload->total_memory_bytes &&
         !workload->torch && !workload->image && !workload->is_incomplete;
}

int64_t workload_get_min_vcpu_count(const Workload *workload) {
  return (workload->vcpu_millicores + MILLICORES_PER_VCPU - 1) / MILLICORES_PER_VCPU;
}

int64_t workload_get_min_ram_mib(const Workload *workload) {
  return (workload->ram_bytes + MIB - 1) / MIB;
}

bool workload_has_known_archs(const Workload *workload) {
  for (size_t i = 0; i < workload->programs.count; i++)
    if (workload->programs.items[i].archs.count) return true;
  return false;
}

Node *workload_to_document(Arena *arena, const accel_workload *workload) {
  /* A version 1 structure ends before `binary_input`. */
  const accel_workload *extension = workload->version >= 2 ? workload : &(accel_workload){};
  const char *const values[REQUIREMENT_COUNT] = {
      workload->memory,        workload->count ? integer_format(arena, workload->count) : nullptr,
      workload->capability,    workload->needs,
      workload->cuda,          workload->archs,
      workload->min_driver,    workload->max_driver,
      extension->vcpus,        extension->ram,
      extension->total_memory, extension->torch,
      extension->image};
  Node *map = node_new(arena, NODE_MAP);
  for (Requirement requirement = 0; requirement < REQUIREMENT_COUNT; requirement++)
    node_add_string(arena, map, workload_keys[requirement], values[requirement]);
  return map;
}
