/* The keys of `gke.pool`. */
#include "base/number.h"
#include "dialects/lua/mapping.h"
#include "model/messages/message.h"
#include "providers/gke/dialects/api.h"
#include "providers/gke/dialects/lua_nodes.h"
#include "providers/gke/dialects/mapping.h"
#include "providers/gke/dialects/networks.h"
#include "providers/gke/provider.h"

static const EnumMapping sharing_strategy_values[] = {
    LUA_AND_API_VALUES("time-sharing", "TIME_SHARING"), LUA_AND_API_VALUES("mps", "MPS"), {}};
static const EnumMapping driver_values[] = {LUA_AND_API_VALUES("default", "DEFAULT"),
                                            LUA_AND_API_VALUES("latest", "LATEST"),
                                            LUA_AND_API_VALUES("disabled", "INSTALLATION_DISABLED"),
                                            {}};
static const EnumMapping image_values[] = {
    {"cos", "COS_CONTAINERD", -1}, {"ubuntu", "UBUNTU_CONTAINERD", -1}, {}};
static const EnumMapping reservation_affinity_values[] = {
    LUA_AND_API_VALUES("none", "NO_RESERVATION"),
    LUA_AND_API_VALUES("any", "ANY_RESERVATION"),
    LUA_AND_API_VALUES("specific", "SPECIFIC_RESERVATION"),
    {}};
static const EnumMapping gpu_direct_values[] = {{"rdma", "RDMA", -1}, {}};

static const EnumMapping location_policy_values[] = {
    LUA_AND_API_VALUES("balanced", "BALANCED"), LUA_AND_API_VALUES("any", "ANY"), {}};
static const EnumMapping upgrade_strategy_values[] = {
    LUA_AND_API_VALUES("surge", "SURGE"),
    LUA_AND_API_VALUES("blue-green", "BLUE_GREEN"),
    LUA_AND_API_VALUES("short-lived", "SHORT_LIVED"),
    {}};
static const EnumMapping placement_type_values[] = {LUA_AND_API_VALUES("compact", "COMPACT"), {}};
static const EnumMapping confidential_type_values[] = {LUA_AND_API_VALUES("sev", "SEV"),
                                                       LUA_AND_API_VALUES("sev-snp", "SEV_SNP"),
                                                       LUA_AND_API_VALUES("tdx", "TDX"),
                                                       {}};
static const EnumMapping sandbox_values[] = {
    LUA_AND_API_VALUES("gvisor", "GVISOR"), LUA_AND_API_VALUES("microvm", "MICROVM"), {}};

/* Writes the deprecated v1beta1 field as the equivalent time-sharing configuration. */
static Node *write_sharing(PoolWriter *writer, const FieldMapping *mapping) {
  Node *sharing = writer_build_map(writer, mapping->members);
  if (sharing->count) return sharing;
  Node *client_count = writer_build_field(writer, FIELD_LEGACY_CLIENTS);
  if (!client_count) return nullptr;
  node_add_string(writer->context->arena, sharing, "strategy",
                  sharing_strategy_values[0].source_value);
  node_add(sharing, "clients", client_count);
  return sharing;
}

static void read_driver(PoolReader *reader, const FieldMapping *mapping, const Node *value) {
  if (node_as_string(value) && char_is_digit(*value->text)) {
    reader_set_field(reader, FIELD_DRIVER, field_make_string("SPECIFIC", value));
    reader_set_field(reader, FIELD_DRIVER_VERSION, field_make_string(value->text, value));
  } else {
    reader_set_field(reader, FIELD_DRIVER,
                     reader_convert_value(reader, mapping, TYPE_STRING, value));
  }
}

static Node *write_driver(PoolWriter *writer, const FieldMapping *mapping) {
  Node *driver = writer_build_field(writer, mapping->field);
  if (!node_as_string(driver)) return driver;
  driver->text = enum_mapping_find_source_value(driver_values, driver->text);
  return driver->text ? driver : writer_build_field(writer, FIELD_DRIVER_VERSION);
}

/* Google's tools use "GB" for GiB, so both units give the same number. A number that exceeds the
 * API's int32 is a byte count, as every valid size in bytes does. */
static void read_disk_size(PoolReader *reader, const FieldMapping *mapping, const Node *value) {
  static const int64_t bytes_per_gb = 1000000000;
  ReadContext *context = reader->context;
  int64_t byte_count = 0;
  const bool is_size = lua_parse_size(context->arena, value, &byte_count);
  if (!node_as_string(value) && byte_count <= INT32_MAX) {
    reader_set_field(reader, FIELD_DISK_SIZE,
                     reader_convert_value(reader, mapping, TYPE_INTEGER, value));
  } else if (is_size && !(byte_count % GIB && byte_count % bytes_per_gb)) {
    reader_set_field(
        reader, FIELD_DISK_SIZE,
        field_make_integer(byte_count / (byte_count % GIB ? bytes_per_gb : GIB), value));
  } else {
    findings_add(context->findings, &rule_bad_value, value->location,
                 "the disk's size cannot be %s",
                 string_quote(context->arena, node_format_scalar(context->arena, value)));
    findings_set_hint(context->findings, "specify a whole number of gigabytes, such as \"200GB\"");
    reader_set_field_states(reader, mapping, STATE_INVALID, value);
  }
}

static const Codec disk_size_codec = {.read = read_disk_size};
static const FieldMapping disk_mappings[] = {
    VALUE("type", DISK_TYPE), VALUE("size", DISK_SIZE, .codec = &disk_size_codec), {}};

static void read_disk(PoolReader *reader, const FieldMapping *mapping, const Node *value) {
  if (node_is_container(value) || value->kind == NODE_BOOLEAN)
    reader_read_nested_map(reader, mapping, disk_mappings, value);
  else
    reader_read_value(reader, &disk_mappings[!node_as_string(value) || char_is_digit(*value->text)],
                      value);
}

static const FieldMapping reservation_mappings[] = {
    VALUE("type", RESERVATION_AFFINITY, .enum_mappings = reservation_affinity_values),
    VALUE("names", RESERVATION_NAMES),
    VALUE("key", RESERVATION_KEY),
    {}};

static void read_reservation(PoolReader *reader, const FieldMapping *mapping, const Node *value) {
  if (value->kind == NODE_MAP)
    reader_read_nested_map(reader, mapping, reservation_mappings, value);
  else
    reader_read_value(reader, &reservation_mappings[value->kind == NODE_LIST], value);
  const Field *names = &reader->pool->fields[FIELD_RESERVATION_NAMES];
  if (names->state == STATE_ABSENT) return;
  if (reader->pool->fields[FIELD_RESERVATION_AFFINITY].state == STATE_ABSENT)
    reader_set_field(reader, FIELD_RESERVATION_AFFINITY,
                     field_make_string("SPECIFIC_RESERVATION", names->origin));
  pool_set_default(reader->pool, nullptr, FIELD_RESERVATION_KEY,
                   field_make_string(GKE_RESERVATION_NAME_KEY, value));
}

static Node *write_reservation(PoolWriter *writer, const FieldMapping *mapping) {
  Node *reservation = writer_build_map(writer, mapping->members),
       *names = node_get(reservation, "names");
  const char *type = node_get_string(reservation, "type");
  NODE_FOREACH (member, reservation)
    if (member->source_expression_ref)
      return reservation; /* The shorthand cannot be an accel.ref. */
  if (node_is(names, NODE_LIST) && string_equal(type, "specific") &&
      string_equal(node_get_string(reservation, "key"), GKE_RESERVATION_NAME_KEY))
    return node_shallow_copy(writer->context->arena, names);
  return type && reservation->count == 1 ? reservation->first
         : reservation->count            ? reservation
                                         : nullptr;
}

static const Codec sharing_codec = {.write = write_sharing},
                   driver_codec = {read_driver, write_driver, 0}, disk_codec = {.read = read_disk},
                   reservation_codec = {read_reservation, write_reservation, 0};

static const FieldMapping pool_mappings[] = {
    VALUE("name", NAME),
    VALUE("name_prefix", NAME_PREFIX),
    LUA_GPU_MAPPING,
    VALUE("count", COUNT),
    VALUE("machine", MACHINE),
    VALUE("machine_family", MACHINE_FAMILY),
    VALUE("min_vcpus", VCPUS_MIN),
    VALUE("min_ram_mib", RAM_MIN),
    VALUE("partition", PARTITION),
    GROUP("sharing",
          MAPPINGS(VALUE("strategy", STRATEGY, .enum_mappings = sharing_strategy_values),
                   VALUE("clients", CLIENTS)),
          .flags = MAPPING_REJECT_UNKNOWN_KEYS, .codec = &sharing_codec),
    VALUE("driver", DRIVER, .enum_mappings = driver_values, .codec = &driver_codec),
    VALUE("image", IMAGE, .enum_mappings = image_values, .flags = MAPPING_OPEN_ENUM,
          .codec = &lua_upper_case_codec),
    VALUE("version", VERSION),
    VALUE("spot", SPOT),
    VALUE("preemptible", PREEMPTIBLE),
    VALUE("flex_start", FLEX_START),
    VALUE("queued", QUEUED_PROVISIONING),
    GROUP("reservation", reservation_mappings, .flags = MAPPING_REJECT_UNKNOWN_KEYS,
          .codec = &reservation_codec),
    VALUE("zones", ZONES),
    LUA_NODE_COUNT_MAPPINGS,
    LUA_NODE_LABEL_MAPPINGS,
    GROUP("disk", disk_mappings, .flags = MAPPING_REJECT_UNKNOWN_KEYS, .codec = &disk_codec),
    VALUE("service_account", SERVICE_ACCOUNT),
    VALUE("scopes", SCOPES),
    VALUE("gpu_direct", GPU_DIRECT, .enum_mappings = gpu_direct_values, .flags = MAPPING_OPEN_ENUM),
    VALUE("location_policy", LOCATION_POLICY, .enum_mappings = location_policy_values),
    VALUE("auto_repair", AUTO_REPAIR),
    GROUP("upgrade",
          MAPPINGS(VALUE("strategy", UPGRADE_STRATEGY, .enum_mappings = upgrade_strategy_values),
                   VALUE("max_surge", MAX_SURGE), VALUE("max_unavailable", MAX_UNAVAILABLE)),
          .flags = MAPPING_REJECT_UNKNOWN_KEYS),
    VALUE("max_run_duration", MAX_RUN_DURATION),
    GROUP("placement",
          MAPPINGS(VALUE("type", PLACEMENT_TYPE, .enum_mappings = placement_type_values),
                   VALUE("policy", PLACEMENT_POLICY)),
          .flags = MAPPING_REJECT_UNKNOWN_KEYS),
    GROUP("local_ssd",
          MAPPINGS(VALUE("ephemeral", EPHEMERAL_SSD_COUNT), VALUE("block", BLOCK_SSD_COUNT),
                   VALUE("scsi", SCSI_SSD_COUNT)),
          .flags = MAPPING_REJECT_UNKNOWN_KEYS),
    VALUE("confidential", CONFIDENTIAL),
    VALUE("confidential_type", CONFIDENTIAL_TYPE, .enum_mappings = confidential_type_values),
    VALUE("sandbox", SANDBOX, .enum_mappings = sandbox_values),
    VALUE("secure_boot", SECURE_BOOT),
    VALUE("integrity_monitoring", INTEGRITY_MONITORING),
    VALUE("gvnic", GVNIC),
    VALUE("fast_socket", FAST_SOCKET),
    VALUE("networks", ADDITIONAL_NETWORKS, .codec = &gke_networks_codec),
    VALUE("cluster", CLUSTER),
    VALUE("location", LOCATION),
    VALUE("project", PROJECT),
    LUA_COMMON_MAPPINGS,
    {},
};

static const EnumMapping key_synonyms[] = {{"accelerator", "gpu", -1},
                                           {"accelerators", "gpu", -1},
                                           {"chip", "gpu", -1},
                                           {"gpu_count", "count", -1},
                                           {"machine_type", "machine", -1},
                                           {"instance_types", "machine", -1},
                                           {"mig", "partition", -1},
                                           {"runtime", "driver", -1},
                                           {"market", "spot", -1},
                                           {"workers", "nodes", -1},
                                           {"node_count", "nodes", -1},
                                           {"autoscaling", "nodes", -1},
                                           {"region", "location", -1},
                                           {}};

static const Dialect pool_dialect = {LUA_DIALECT(gke_provider, pool_mappings),
                                     .key_suggestions = key_synonyms,
                                     .apply_defaults = gke_lua_resolve_node_counts};

static const LuaAcceleratorMessage accelerator_message = {
    .tag = TAG_GKE_ACCELERATOR,
    .mappings = gke_accelerator_mappings,
    .gpu_name_key = "accelerator_type",
    .read = gke_api_read_accelerator,
};

static const LuaShorthand shorthands[] = {
    {"disk", .kind = SHORTHAND_TYPE_OR_SIZE},
    {"nodes", .kind = SHORTHAND_MIN_AND_MAX},
    {"nodes_per_zone", .kind = SHORTHAND_MIN_AND_MAX},
    {"reservation", .kind = SHORTHAND_TYPE_OR_NAMES,
     .types_with_names = (const char *const[]){"specific", "SPECIFIC_RESERVATION", nullptr}},
    {},
};

const ProviderLua gke_provider_lua = {
    .tag = "gke.pool",
    .dialect = &pool_dialect,
    .accelerator_message = &accelerator_message,
    .shorthands = shorthands,
};
