/* GKE's ComputeClass. Each of its priorities describes a pool that GKE may create. */
#include "base/number.h"
#include "providers/gke/catalog.h"
#include "providers/gke/dialects/kubernetes/compute_class_nodes.h"
#include "providers/gke/dialects/kubernetes/compute_class_validation.h"
#include "providers/gke/dialects/kubernetes/objects.h"
#include "providers/gke/dialects/mapping.h"
#include "providers/gke/dialects/native_settings.h"
#include "providers/gke/dialects/read_codecs.h"
#include "providers/gke/labels.h"
#include "providers/gke/provider.h"
#include "syntax/fix.h"

/* The class of the Pods that select none. Its nodes have no taint. */
#define DEFAULT_CLASS_NAME "default"

enum { MAX_INHERITED_VALUES = 1000 * 1000 };

static const EnumMapping sharing_strategy_values[] = {
    {"TIME_SHARING", "TIME_SHARING", -1}, {"MPS", "MPS", -1}, {}};

static const EnumMapping driver_values[] = {{"default", "DEFAULT", -1},
                                            {"latest", "LATEST", -1},
                                            {"autoinstall-disabled", "INSTALLATION_DISABLED", -1},
                                            {}};

static const EnumMapping reservation_affinity_values[] = {
    {"Specific", "SPECIFIC_RESERVATION", -1},
    {"AnyBestEffort", "ANY_RESERVATION", -1},
    {"AnyThenFail", "ANY_RESERVATION_THEN_FAIL", -1},
    {"None", "NO_RESERVATION", -1},
    {}};

static const EnumMapping gpu_direct_values[] = {{"rdma", "RDMA", -1}, {}};

static const EnumMapping location_policy_values[] = {
    {"ANY", "ANY", -1}, {"BALANCED", "BALANCED", -1}, {}};

static const EnumMapping confidential_type_values[] = {
    {"SEV", "SEV", -1},
    {"SEV_SNP", "SEV_SNP", -1},
    {"TDX", "TDX", -1},
    {"CONFIDENTIAL_INSTANCE_TYPE_UNSPECIFIED", nullptr, -1},
    {}};

static const EnumMapping sandbox_values[] = {
    {"gvisor", "GVISOR", -1}, {"microvm", "MICROVM", -1}, {}};

/* The autoscaler reads minMemoryGb as GiB. */
static void read_min_memory(PoolReader *reader, const FieldMapping *mapping, const Node *value) {
  Field size = reader_convert_value(reader, mapping, TYPE_INTEGER, value);
  if (field_is_set(&size) && size.integer <= 0) return;
  size.integer = integer_multiply_saturating(size.integer, MIB_PER_GIB);
  reader_set_field(reader, mapping->field, size);
}

/* Reports a GPU type that is not indented under `gpu`, which would leave the priority without GPUs.
 */
static void report_misplaced_key(PoolReader *reader, const FieldMapping *mapping,
                                 const Node *value) {
  if (!node_as_string(value) || !string_strip_prefix(value->text, "nvidia-")) return;
  reader_report_misplaced_key(reader, mapping, value, "indent it under gpu",
                              "unexpected key %s in priority", value->key);
}

static const Codec misplaced_key_codec = {.read = report_misplaced_key,
                                          .additional_fields = FIELD(ACCELERATORS)};
static const Codec min_memory_codec = {.read = read_min_memory};

static const FieldMapping gpu_mappings[] = {
    VALUE("type", GPU),
    VALUE("count", COUNT, .codec = &gke_nonzero_count_codec),
    VALUE("driverVersion", DRIVER, .enum_mappings = driver_values),
    GROUP("gpuSharing",
          MAPPINGS(VALUE("sharingStrategy", STRATEGY, .enum_mappings = sharing_strategy_values),
                   VALUE("maxSharedClientsPerGPU", CLIENTS, .codec = &gke_nonzero_count_codec),
                   VALUE("gpuPartitionSize", PARTITION)),
          .flags = MAPPING_REJECT_UNKNOWN_KEYS),
    UNMODELED("topology"),
    {},
};

static const FieldMapping priority_mappings[] = {
    VALUE("machineType", MACHINE, .flags = MAPPING_CHECK_TYPOS),
    VALUE("machineFamily", MACHINE_FAMILY, .flags = MAPPING_CHECK_TYPOS),
    VALUE("minCores", VCPUS_MIN, .codec = &gke_nonzero_count_codec),
    VALUE("minMemoryGb", RAM_MIN, .codec = &min_memory_codec),
    ACCELERATORS("gpu", gpu_mappings,
                 .flags = MAPPING_SINGLE_ITEM | MAPPING_REJECT_UNKNOWN_KEYS | MAPPING_CHECK_TYPOS),
    {"type", MAPPING_UNMODELED, .flags = MAPPING_READ_ONLY, .codec = &misplaced_key_codec},
    UNMODELED("tpu"),
    VALUE("gpuDirect", GPU_DIRECT, .enum_mappings = gpu_direct_values),
    VALUE("spot", SPOT),
    GROUP("flexStart", MAPPINGS(VALUE("enabled", FLEX_START))),
    GROUP("reservations",
          MAPPINGS(VALUE("affinity", RESERVATION_AFFINITY,
                         .enum_mappings = reservation_affinity_values, .flags = MAPPING_REQUIRED),
                   VALUE("specific", RESERVATION_NAMES, .codec = &gke_named_reservations_codec))),
    GROUP("location",
          MAPPINGS(VALUE("zones", ZONES), VALUE("locationPolicy", LOCATION_POLICY,
                                                .enum_mappings = location_policy_values))),
    GROUP("placement", MAPPINGS(VALUE("policyName", PLACEMENT_POLICY, .flags = MAPPING_REQUIRED))),
    VALUE("maxRunDurationSeconds", MAX_RUN_DURATION, .codec = &gke_seconds_codec),
    GROUP("storage",
          MAPPINGS(VALUE("bootDiskType", DISK_TYPE), VALUE("bootDiskSize", DISK_SIZE),
                   VALUE("localSSDCount", EPHEMERAL_SSD_COUNT, .codec = &gke_nonzero_count_codec))),
    VALUE("nodeLabels", LABELS, .codec = &node_labels_codec),
    VALUE("taints", TAINTS, .codec = &node_taints_codec,
          .enum_mappings = kubernetes_taint_effect_values),
    NATIVE_VALUE("maxPodsPerNode", MAX_PODS),
    GKE_CLASS_SYSTEM_CONFIG_MAPPING,
    /* These are set only at class level. */
    VALUE("imageType", IMAGE),
    VALUE("nodeVersion", VERSION),
    VALUE("serviceAccount", SERVICE_ACCOUNT),
    VALUE("autoRepair", AUTO_REPAIR),
    VALUE("confidentialNodeType", CONFIDENTIAL_TYPE, .enum_mappings = confidential_type_values),
    GROUP("gvnic", MAPPINGS(VALUE("enabled", GVNIC))),
    GROUP("sandbox", MAPPINGS(VALUE("type", SANDBOX, .enum_mappings = sandbox_values))),
    {},
};

/* The autoscaler takes a missing count as 0, which no machine matches. */
static void require_gpu_count(PoolReader *reader) {
  const Accelerator *accelerator = reader->pool->accelerators;
  if (!accelerator || accelerator->fields[FIELD_GPU].state == STATE_ABSENT ||
      accelerator->fields[FIELD_COUNT].state != STATE_ABSENT ||
      findings_find_error(reader->context->findings, reader->pool->first_finding_index))
    return;
  findings_add(reader->context->findings, &rule_missing_key,
               node_get_key_location(accelerator->origin),
               "gpu has no count, so this priority can never provision a node");
  findings_set_hint(reader->context->findings, "set count to 1 or more");
  reader_set_field(reader, FIELD_COUNT,
                   (Field){.state = STATE_INVALID, .origin = accelerator->origin});
}

static void apply_defaults(PoolReader *reader) {
  Pool *pool = reader->pool;
  pool->should_select_machine = true;
  pool_set_default(pool, nullptr, FIELD_IS_AUTO_CREATED, field_make_boolean(true, nullptr));
  if (pool->accelerators)
    pool_set_default(pool, pool->accelerators, FIELD_DRIVER, field_make_string("DEFAULT", nullptr));
  pool_set_default(pool, nullptr, FIELD_ZONES_ARE_ALTERNATIVES, field_make_boolean(true, nullptr));
  /* Validation has reported a minimum size beside a machine type. */
  if (pool->fields[FIELD_MACHINE].state != STATE_ABSENT)
    pool->fields[FIELD_VCPUS_MIN] = pool->fields[FIELD_RAM_MIN] = (Field){};
  const Field *confidential_type = &pool->fields[FIELD_CONFIDENTIAL_TYPE];
  if (field_is_set(confidential_type))
    pool_set_default(pool, nullptr, FIELD_CONFIDENTIAL,
                     field_make_boolean(true, confidential_type->origin));
}

static const Dialect compute_class_dialect = {.name = "compute-class",
                                              .provider = &gke_provider,
                                              .mappings = priority_mappings,
                                              .may_drop_unknown_keys = true,
                                              .apply_defaults = apply_defaults};

static Node *copy_collection(Arena *arena, const Node *node) {
  Node *copy = node_shallow_copy(arena, node);
  copy->first = copy->last = nullptr;
  copy->count = 0;
  NODE_FOREACH (item, node) node_add(copy, item->key, node_shallow_copy(arena, item));
  return copy;
}

/* Adds `inherited` to `map` if its key is absent. Labels and taints are merged. */
static void inherit_setting(Arena *arena, Node *map, const Node *inherited) {
  if (!inherited) return;
  const Node *existing = node_get(map, inherited->key);
  if (!existing) node_add(map, inherited->key, node_shallow_copy(arena, inherited));
  if (!node_is_container(existing) || existing->kind != inherited->kind ||
      string_equal(inherited->key, "location"))
    return;
  Node *merged = node_set(map, inherited->key, copy_collection(arena, existing));
  NODE_FOREACH (item, inherited) node_add(merged, item->key, node_shallow_copy(arena, item));
}

/* Returns the label and taint with which GKE reserves a class's nodes for the Pods that select it.
 */
static Node *make_class_label_and_taint(Arena *arena, const char *class_name) {
  Node *settings = node_new(arena, NODE_MAP);
  if (!class_name) return settings;
  node_add_string(arena, node_add_map(arena, settings, "nodeLabels"), GKE_LABEL_COMPUTE_CLASS,
                  class_name);
  if (string_equal(class_name, DEFAULT_CLASS_NAME)) return settings;
  Node *taint = node_append(node_add_list(arena, settings, "taints"), node_new(arena, NODE_MAP));
  node_add_string(arena, taint, "key", GKE_LABEL_COMPUTE_CLASS);
  node_add_string(arena, taint, "value", class_name);
  node_add_string(arena, taint, "effect", "NoSchedule");
  return settings;
}

static Node *collect_class_settings(Arena *arena, const Node *spec, const char *class_name) {
  static const char *const inherited_keys[] = {
      "imageType",  "nodeVersion",          "serviceAccount", "nodeLabels", "taints",
      "autoRepair", "confidentialNodeType", "gvnic",          "sandbox"};
  Node *settings = node_new(arena, NODE_MAP);
  inherit_setting(arena, settings, node_get(node_get(spec, "priorityDefaults"), "location"));
  for (size_t i = 0; i < COUNT_OF(inherited_keys); i++)
    inherit_setting(arena, settings, node_get(node_get(spec, "nodePoolConfig"), inherited_keys[i]));
  NODE_FOREACH (setting, make_class_label_and_taint(arena, class_name))
    inherit_setting(arena, settings, setting);
  return settings;
}

static void add_uninherited_members(Arena *arena, Node *uninherited_settings, const Node *map,
                                    const Node *settings) {
  NODE_FOREACH (member, node_is(map, NODE_MAP) ? map : nullptr)
    if (!node_get(settings, member->key))
      node_add(uninherited_settings, string_format(arena, "%s.%s", map->key, member->key),
               node_shallow_copy(arena, member));
}

/* Returns the class settings that the priorities do not inherit. */
static Node *collect_uninherited_settings(Arena *arena, const Node *spec, const Node *settings) {
  Node *uninherited_settings = node_new(arena, NODE_MAP);
  NODE_FOREACH (member, spec) {
    if (string_equal(member->key, "priorityDefaults") ||
        string_equal(member->key, "nodePoolConfig"))
      add_uninherited_members(arena, uninherited_settings, member, settings);
    else if (!string_equal(member->key, "priorities"))
      node_add(uninherited_settings, member->key, node_shallow_copy(arena, member));
  }
  return uninherited_settings;
}

static bool requests_gpus(const Node *priorities) {
  NODE_FOREACH (priority, priorities)
    if (node_get(priority, "gpu")) return true;
  return node_get(priorities, "gpu");
}

/* Returns the list of priorities, or nullptr. Reports a typo in its key or a wrong type, which
 * would hide every pool. */
static const Node *find_priorities(ReadContext *context, const Node *spec) {
  const Node *priorities = node_get(spec, "priorities");
  NODE_FOREACH (member, spec) {
    if (priorities || !requests_gpus(member)) continue;
    FuzzyMatcher matcher = {.query = member->key};
    fuzzy_matcher_add_candidate(&matcher, "priorities");
    if (!fuzzy_matcher_get_match(&matcher)) continue;
    findings_add(context->findings, &rule_unknown_key, node_get_key_location(member),
                 "unknown key %s", string_quote(context->arena, member->key))
        ->pool_location = spec->location;
    findings_set_hint(context->findings, "write priorities");
    findings_propose_key_fix(context->findings, member->key, "priorities", FIX_UNSAFE);
    priorities = member;
  }
  if (!node_is(priorities, NODE_MAP)) return priorities;
  if (requests_gpus(priorities)) {
    findings_add(context->findings, &rule_wrong_type, priorities->location,
                 "priorities must be a list, not a map");
    findings_set_hint(context->findings, "start each priority with a hyphen");
  }
  return nullptr;
}

static bool has_gpus(const ReadContext *context, const Node *priority) {
  const char *machine_name = node_get_string(priority, "machineType");
  return node_is(node_get(priority, "gpu"), NODE_MAP) ||
         (machine_name && context->catalog &&
          gke_machine_implies_gpus(context->catalog, machine_name));
}

/* Kubernetes rejects a class as a whole, so an error outside its GPU priorities concerns them too.
 */
static void validate_outside_pools(ReadContext *context, const Node *spec, const Node *priorities) {
  compute_class_validate_spec(context, spec);
  NODE_FOREACH (priority, priorities)
    if (priority->kind == NODE_MAP && !has_gpus(context, priority))
      compute_class_validate_priority(context, spec, priority);
}

void compute_class_read(ReadContext *context, const Node *object, const Node *spec) {
  Arena *arena = context->arena;
  const char *class_name = node_get_string(node_get(object, "metadata"), "name");
  const Node *settings = collect_class_settings(arena, spec, class_name),
             *priorities = find_priorities(context, spec);
  if (node_get_tree_size(settings) * node_get_child_count(priorities) > MAX_INHERITED_VALUES) {
    findings_add(context->findings, &rule_limit, node_get_key_location(priorities),
                 "the priorities inherit more than %d values from their class",
                 MAX_INHERITED_VALUES);
    return;
  }
  const Node *uninherited_keys = read_context_reads_all_settings(context)
                                     ? collect_uninherited_settings(arena, spec, settings)
                                     : nullptr;
  ComputeClassNodes class_nodes = {.context = context,
                                   .dialect = &compute_class_dialect,
                                   .class_name = class_name ? class_name : "priority",
                                   .label_and_taint = make_class_label_and_taint(arena, class_name),
                                   .location = spec->location};
  NODE_FOREACH (priority, priorities) class_nodes.has_gpu_priority |= has_gpus(context, priority);
  size_t priority_number = 0;
  bool is_class_validated = false;
  NODE_FOREACH (priority, priorities) {
    priority_number++;
    if (priority->kind != NODE_MAP) continue;
    ArenaMark mark = arena_get_mark(arena);
    Node *body = copy_collection(arena, priority);
    NODE_FOREACH (setting, settings) inherit_setting(arena, body, setting);
    PoolReader reader = reader_read_body(context, &compute_class_dialect, body);
    reader.pool->settings_outside_body = uninherited_keys;
    reader.pool->group_name = class_name;
    require_gpu_count(&reader);
    if (has_gpus(context, priority)) {
      compute_class_validate_priority(context, spec, priority);
      if (!is_class_validated) validate_outside_pools(context, spec, priorities);
      is_class_validated = true;
    }
    pool_set_default(
        reader.pool, nullptr, FIELD_NAME,
        field_make_string(
            string_format(arena, "%.253s-%zu", class_nodes.class_name, priority_number), nullptr));
    compute_class_read_node_settings(&reader, spec);
    reader_finish(&reader);
    if (context->job_store && !has_gpus(context, priority))
      compute_class_emit_other_priority(&class_nodes, priority, reader.pool);
    if (!context->retain_memory) arena_release(arena, mark);
  }
  if (context->job_store) compute_class_emit_fallback(&class_nodes, spec);
}
