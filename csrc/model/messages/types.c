/* The message types, from google/container/{v1,v1beta1}/cluster_service.proto and Deadline Cloud's
 * service model, and the messages for usage errors. */
#include "base/strings.h"
#include "model/messages/message.h"

#define FIELD_DESCRIPTOR(id, kind_, name_, json_name_, ...)                                        \
  [ACCEL_FIELD_##id] = {ACCEL_FIELD_##id, ACCEL_KIND_##kind_, name_, json_name_, __VA_ARGS__}
#define WITH_PRESENCE .has_presence = true

static const char *const strategy_names[] = {"GPU_SHARING_STRATEGY_UNSPECIFIED", "TIME_SHARING",
                                             "MPS", nullptr};
static const char *const driver_version_names[] = {
    "GPU_DRIVER_VERSION_UNSPECIFIED", "INSTALLATION_DISABLED", "DEFAULT", "LATEST", nullptr};

/* GKE's REST API has SPECIFIC and its version, but no published .proto numbers them. */
#define GKE_DESCRIPTORS(package)                                                                   \
  FIELD_DESCRIPTOR(ACCELERATOR_COUNT, INT64, "accelerator_count", "acceleratorCount",              \
                   .number = 1),                                                                   \
      FIELD_DESCRIPTOR(ACCELERATOR_TYPE, STRING, "accelerator_type", "acceleratorType",            \
                       .number = 2),                                                               \
      FIELD_DESCRIPTOR(GPU_PARTITION_SIZE, STRING, "gpu_partition_size", "gpuPartitionSize",       \
                       .number = 3),                                                               \
      FIELD_DESCRIPTOR(GPU_SHARING_CONFIG, MESSAGE, "gpu_sharing_config", "gpuSharingConfig",      \
                       .number = 5, WITH_PRESENCE, .message_type = package##_GPU_SHARING_CONFIG),  \
      FIELD_DESCRIPTOR(MAX_SHARED_CLIENTS_PER_GPU, INT64, "max_shared_clients_per_gpu",            \
                       "maxSharedClientsPerGpu", .number = 1),                                     \
      FIELD_DESCRIPTOR(GPU_SHARING_STRATEGY, ENUM, "gpu_sharing_strategy", "gpuSharingStrategy",   \
                       .number = 2, WITH_PRESENCE, .enum_names = strategy_names),                  \
      FIELD_DESCRIPTOR(GPU_DRIVER_INSTALLATION_CONFIG, MESSAGE, "gpu_driver_installation_config",  \
                       "gpuDriverInstallationConfig", .number = 6, WITH_PRESENCE,                  \
                       .message_type = package##_GPU_DRIVER_INSTALLATION_CONFIG),                  \
      FIELD_DESCRIPTOR(GPU_DRIVER_VERSION, ENUM, "gpu_driver_version", "gpuDriverVersion",         \
                       .number = 1, WITH_PRESENCE, .enum_names = driver_version_names,             \
                       .unnumbered_name = "SPECIFIC"),                                             \
      FIELD_DESCRIPTOR(SPECIFIC_VERSION, STRING, "specific_version", "specificVersion",            \
                       WITH_PRESENCE)

static const accel_descriptor v1_descriptors[] = {GKE_DESCRIPTORS(ACCEL_GKE)};

static const accel_descriptor beta_descriptors[] = {
    GKE_DESCRIPTORS(ACCEL_GKE_V1BETA1),
    FIELD_DESCRIPTOR(MAX_TIME_SHARED_CLIENTS_PER_GPU, INT64, "max_time_shared_clients_per_gpu",
                     "maxTimeSharedClientsPerGpu", .number = 4, .deprecated = true),
};

static const accel_descriptor deadline_descriptors[] = {
    FIELD_DESCRIPTOR(NAME, STRING, "name", "name", WITH_PRESENCE),
    FIELD_DESCRIPTOR(RUNTIME, STRING, "runtime", "runtime", WITH_PRESENCE),
};

#define V1_SLOTS                                                                                   \
  (FIELD_SLOT(ACCELERATOR_COUNT) | FIELD_SLOT(ACCELERATOR_TYPE) | FIELD_SLOT(GPU_PARTITION_SIZE) | \
   FIELD_SLOT(GPU_SHARING_CONFIG) | FIELD_SLOT(GPU_DRIVER_INSTALLATION_CONFIG))
#define BETA_SLOTS (V1_SLOTS | FIELD_SLOT(MAX_TIME_SHARED_CLIENTS_PER_GPU))

#define MESSAGE_TYPE_ENTRY(id, name, lua_name, tag, table, fields, nested, slot, v1, beta)         \
  [id] = {name, lua_name, tag, table, fields, (fields) | (nested), slot, id, v1, beta}
#define GKE_TYPES(id, name, tag, v1_fields, beta_fields, nested, slot)                             \
  MESSAGE_TYPE_ENTRY(ACCEL_GKE_##id, "google.container.v1." name, "gke." name, tag,                \
                     v1_descriptors, v1_fields, nested, slot, ACCEL_GKE_##id,                      \
                     ACCEL_GKE_V1BETA1_##id),                                                      \
      MESSAGE_TYPE_ENTRY(ACCEL_GKE_V1BETA1_##id, "google.container.v1beta1." name,                 \
                         "gke.v1beta1." name, tag, beta_descriptors, beta_fields, nested, slot,    \
                         ACCEL_GKE_##id, ACCEL_GKE_V1BETA1_##id)

const MessageType message_types[MESSAGE_TYPE_COUNT] = {
    GKE_TYPES(ACCELERATOR_CONFIG, "AcceleratorConfig", TAG_GKE_ACCELERATOR, V1_SLOTS, BETA_SLOTS,
              SHARING_SLOTS | DRIVER_SLOTS, MESSAGE_ROOT_SLOT),
    GKE_TYPES(GPU_SHARING_CONFIG, "GPUSharingConfig", nullptr, SHARING_SLOTS, SHARING_SLOTS, 0,
              ACCEL_FIELD_GPU_SHARING_CONFIG),
    GKE_TYPES(GPU_DRIVER_INSTALLATION_CONFIG, "GPUDriverInstallationConfig", nullptr, DRIVER_SLOTS,
              DRIVER_SLOTS, 0, ACCEL_FIELD_GPU_DRIVER_INSTALLATION_CONFIG),
    MESSAGE_TYPE_ENTRY(
        ACCEL_DEADLINE_ACCELERATOR_SELECTION, "com.amazonaws.deadline#AcceleratorSelection",
        "deadline.AcceleratorSelection", TAG_DEADLINE_SELECTION, deadline_descriptors,
        FIELD_SLOT(NAME) | FIELD_SLOT(RUNTIME), 0, MESSAGE_ROOT_SLOT,
        ACCEL_DEADLINE_ACCELERATOR_SELECTION, ACCEL_DEADLINE_ACCELERATOR_SELECTION),
};

const accel_descriptor *message_find_field(const MessageType *type, const char *name,
                                           size_t length) {
  MESSAGE_FIELD_FOREACH (field, type)
    if (strlen(field->name) == length && memcmp(field->name, name, length) == 0) return field;
  return nullptr;
}

const accel_descriptor *message_find_field_by_any_name(const MessageType *type, const char *name) {
  MESSAGE_FIELD_FOREACH (field, type)
    if (string_equal(field->json_name, name)) return field;
  return message_find_field(type, name, strlen(name));
}

const MessageType *message_find_type_by_tag(const char *tag) {
  const MessageType *type = message_types;
  while (!string_equal(type->document_tag, tag)) type++;
  return type;
}

const char *message_get_enum_name(const accel_descriptor *field, int64_t number) {
  if (number == ACCEL_UNNUMBERED) return field->unnumbered_name;
  for (int64_t i = 0; field->enum_names[i]; i++)
    if (i == number) return field->enum_names[i];
  return nullptr;
}

const char *message_format_unknown_field(Arena *arena, const MessageType *type, const char *name) {
  return string_format(arena, "%s has no field %s", type->lua_name, string_quote(arena, name));
}

const char *message_format_field_hint(Arena *arena, const MessageType *type, const char *name) {
  const accel_descriptor *json_field = message_find_field_by_any_name(type, name);
  if (json_field)
    return string_format(arena, "did you mean %s? %s.from_table reads JSON names", json_field->name,
                         type->lua_name);
  const MessageType *beta_type = &message_types[type->beta_id];
  if (message_find_field_by_any_name(beta_type, name))
    return string_format(arena, "only %s has it", beta_type->lua_name);
  FuzzyMatcher matcher = {.query = name};
  StringList names = {};
  MESSAGE_FIELD_FOREACH (field, type) {
    if (field->kind == ACCEL_KIND_MESSAGE &&
        message_find_field_by_any_name(message_get_nested_type(field), name))
      return string_format(arena, "it belongs in %s", field->name);
    fuzzy_matcher_add_candidate(&matcher, field->name);
    string_list_add_unique(arena, &names, field->name);
  }
  const char *suggestion = fuzzy_matcher_get_match(&matcher);
  return suggestion
             ? string_format(arena, "did you mean %s?", suggestion)
             : string_format(arena, "it has %s", string_list_format_series(arena, &names, "and"));
}

static const char *describe_expected_value(Arena *arena, const accel_descriptor *field) {
  if (field->kind == ACCEL_KIND_INT64) return "a 64-bit integer";
  if (field->kind == ACCEL_KIND_STRING) return "a UTF-8 string";
  if (field->kind == ACCEL_KIND_MESSAGE)
    return string_format(arena, "a %s", message_get_nested_type(field)->lua_name);
  StringList choices = {};
  for (const char *const *name = field->enum_names; *name; name++)
    string_list_add_unique(arena, &choices, *name);
  if (field->unnumbered_name) string_list_add_unique(arena, &choices, field->unnumbered_name);
  string_list_add_unique(arena, &choices, "a 32-bit number");
  return string_list_format_series(arena, &choices, "or");
}

const char *message_format_type_mismatch(Arena *arena, const accel_descriptor *field,
                                         const char *actual) {
  return string_format(arena, "%s takes %s, not %s", field->name,
                       describe_expected_value(arena, field), actual);
}

const char *message_describe_string(Arena *arena, const char *text, size_t length) {
  size_t valid_length = utf8_get_valid_length(text, length);
  if (valid_length < length)
    return string_format(arena, "bytes that are not UTF-8 at offset %zu", valid_length);
  return string_format(arena, "the string %s", string_quote(arena, text));
}
