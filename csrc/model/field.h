/* The schema of a pool: its fields' ids, types and properties. The common fields are declared here.
 * A provider declares its own in providers/NAME/fields.h, with the ids that follow them. */
#ifndef ACCEL_MODEL_FIELD_H
#define ACCEL_MODEL_FIELD_H

#include "catalog/provider.h"

typedef enum {
  TYPE_STRING,
  TYPE_INTEGER,
  TYPE_BOOLEAN,
  TYPE_STRING_LIST, /* `collection` is a list of strings, which may include unknown values. */
  TYPE_DATA,        /* The field's comment describes `collection`. */
} FieldType;

typedef enum {
  /* Omitting the field would change what is provisioned. */
  FLAG_PROVISIONING = 1 << 0,
  /* Not a native setting, so output never reports it as omitted. */
  FLAG_METADATA = 1 << 1,
  /* A map whose keys the user chooses. In a definition, one accel.ref may represent all of it. */
  FLAG_USER_KEYS = 1 << 2,
  /* It selects neither the GPUs nor the machine, so `extra` may supply it as a plain value. */
  FLAG_SETTABLE_BY_EXTRA = 1 << 3,
  /* The pool's parent supplies a default, so `extra` may omit it although the pool sets it. */
  FLAG_INHERITED = 1 << 4,
  /* If absent, it is selected automatically for a definition, but not for a provider's file. */
  FLAG_AUTO_SELECTED = 1 << 5,
  /* The provider treats the integer 0 as absent. */
  FLAG_ZERO_IS_UNSET = 1 << 6,
  FLAG_CASE_INSENSITIVE = 1 << 7,
  /* It is read, but written as the fields that replace it. */
  FLAG_DEPRECATED = 1 << 8,
  /* The bounds of a range. FIELD_RANGE sets these. */
  FLAG_MINIMUM = 1 << 9,
  FLAG_MAXIMUM = 1 << 10,
  /* A boolean that the provider treats as true if it is absent, so false is significant. */
  FLAG_DEFAULTS_TO_TRUE = 1 << 11,
  /* A CPU-only pool cannot have it. The accelerator fields are GPU-only without this flag. */
  FLAG_GPU_ONLY = 1 << 12,
} FieldFlag;

typedef int FieldId;

typedef struct {
  const char *id_name; /* In upper case: "DISK_SIZE". */
  FieldType type;
  const char *display_name;
  unsigned flags;      /* FieldFlag bits. */
  FieldId other_bound; /* With FLAG_MINIMUM, the maximum; with FLAG_MAXIMUM, the minimum. */
} FieldInfo;

/* A field list has one X(id, type, name, flags) for each field. This declares the two integer
 * fields id_MIN and id_MAX. */
#define FIELD_RANGE(X, id, noun, min_flags, max_flags)                                             \
  X(id##_MIN, INTEGER, "minimum " noun, FLAG_MINIMUM | (min_flags), FIELD_##id##_MAX)              \
  X(id##_MAX, INTEGER, "maximum " noun, FLAG_MAXIMUM | (max_flags), FIELD_##id##_MIN)

/* clang-format off */
#define ACCELERATOR_FIELDS(X)                                                                      \
  X(GPU, STRING, "GPU", FLAG_PROVISIONING | FLAG_AUTO_SELECTED)                                    \
  /* An exact count. A pool that accepts a range has COUNT_MIN and COUNT_MAX instead. */           \
  X(COUNT, INTEGER, "GPU count", FLAG_PROVISIONING | FLAG_AUTO_SELECTED)                           \
  X(PARTITION, STRING, "partition size", FLAG_PROVISIONING)                                        \
  /* TIME_SHARING or MPS. */                                                                       \
  X(STRATEGY, STRING, "sharing strategy", FLAG_PROVISIONING)                                       \
  X(CLIENTS, INTEGER, "clients per GPU", FLAG_PROVISIONING)                                        \
  X(LEGACY_CLIENTS, INTEGER, "time-shared clients per GPU", FLAG_PROVISIONING | FLAG_DEPRECATED)   \
  /* DEFAULT, LATEST, INSTALLATION_DISABLED or SPECIFIC. */                                        \
  X(DRIVER, STRING, "driver", FLAG_PROVISIONING | FLAG_CASE_INSENSITIVE)                           \
  X(DRIVER_VERSION, STRING, "specific driver version", FLAG_PROVISIONING)                          \
  X(RUNTIME, STRING, "runtime", FLAG_PROVISIONING)

/* The fields of every provider's pools. */
#define BASE_FIELDS(X)                                                                             \
  X(NAME, STRING, "name", 0)                                                                       \
  /* Only its state and location. */                                                               \
  X(ACCELERATORS, DATA, "accelerators", FLAG_PROVISIONING | FLAG_METADATA)                         \
  /* A map with accel.workload's keys. */                                                          \
  X(WORKLOAD, DATA, "workload", FLAG_METADATA)                                                     \
  X(IGNORE, STRING_LIST, "ignored rules", FLAG_METADATA)                                           \
  X(META, DATA, "meta", FLAG_METADATA)                                                             \
  /* A map from a dialect's name to its native fields. */                                          \
  X(EXTRA, DATA, "extra", FLAG_METADATA)                                                           \
  /* The name of the resource or object that declares the pool. */                                 \
  X(RESOURCE_NAME, STRING, "resource name", FLAG_METADATA)                                         \
  X(MOVED_FROM, STRING, "former Terraform address", FLAG_METADATA)

/* The fields that describe a machine. Those that a provider does not use are absent. */
#define MACHINE_FIELDS(X)                                                                          \
  X(MACHINE, STRING, "machine type", FLAG_PROVISIONING | FLAG_AUTO_SELECTED)                       \
  FIELD_RANGE(X, COUNT, "GPUs", FLAG_PROVISIONING | FLAG_AUTO_SELECTED | FLAG_GPU_ONLY,            \
              FLAG_PROVISIONING | FLAG_AUTO_SELECTED | FLAG_GPU_ONLY)                              \
  FIELD_RANGE(X, VCPUS, "vCPUs", FLAG_PROVISIONING, FLAG_PROVISIONING)                             \
  /* Both in MiB. */                                                                               \
  FIELD_RANGE(X, RAM, "RAM", FLAG_PROVISIONING, FLAG_PROVISIONING)                                 \
  FIELD_RANGE(X, GPU_MEMORY, "GPU memory", FLAG_PROVISIONING | FLAG_GPU_ONLY,                      \
              FLAG_PROVISIONING | FLAG_GPU_ONLY)                                                   \
  /* Rules validate its letter case. */                                                            \
  X(OS, STRING, "operating system", FLAG_PROVISIONING | FLAG_CASE_INSENSITIVE)                     \
  /* x86_64 or arm64. */                                                                           \
  X(ARCH, STRING, "CPU architecture", FLAG_PROVISIONING)                                           \
  /* A map of strings or unknowns. */                                                              \
  X(LABELS, DATA, "labels", FLAG_USER_KEYS)                                                        \
  /* A list of {key, value, effect: NO_SCHEDULE...}. */                                            \
  X(TAINTS, DATA, "taints", 0)
/* clang-format on */

#define COMMON_FIELDS(X) ACCELERATOR_FIELDS(X) BASE_FIELDS(X) MACHINE_FIELDS(X)

#define AS_FIELD_ID(id, ...) FIELD_##id,
#define AS_FIELD_INFO(id, field_type, ...)                                                         \
  [FIELD_##id] = {.id_name = #id, .type = TYPE_##field_type, __VA_ARGS__},
#define AS_NOTHING(...)

enum { COMMON_FIELDS(AS_FIELD_ID) COMMON_FIELD_COUNT, ACCELERATOR_FIELD_COUNT = FIELD_NAME };

/* The maximum number of fields of one provider's pools. A FieldSet has one bit for each. */
constexpr int MAX_FIELD_COUNT = 128;
/* AArch64 would otherwise align it more strictly than arenas and Lua do. */
typedef unsigned _BitInt(MAX_FIELD_COUNT) FieldSet [[gnu::aligned(ARENA_ALIGNMENT)]];
#define FIELD_BIT(id) ((FieldSet)1 << (id))
/* `FIELD(GPU) | FIELD(MACHINE)` */
#define FIELD(name) FIELD_BIT(FIELD_##name)

constexpr FieldSet ALL_ACCELERATOR_FIELDS = FIELD_BIT(ACCELERATOR_FIELD_COUNT) - 1;

/* Without these, no rule can tell whether a pool is valid. */
constexpr FieldSet ESSENTIAL_FIELDS = FIELD(ACCELERATORS) | FIELD(GPU) | FIELD(MACHINE);

typedef struct Catalog Catalog;
typedef struct Pool Pool;

/* A provider whose `fields` is nullptr has only the common fields. */
struct ProviderFields {
  /* PROVIDER_FIELD_TABLES sets these four. */
  const FieldInfo *field_table; /* Indexed by FieldId. */
  FieldId field_count;
  const FieldId *report_order;
  size_t report_order_length;

  /* The remaining members are optional. */
  /* The term for the resource that contains a pool, and may declare it inline: "cluster". */
  const char *parent_noun;
  /* Returns whether the MACHINE `name` has GPUs even if the pool lists no accelerator. */
  bool (*machine_implies_gpus)(Catalog *catalog, const char *name);
  /* Returns the fields that have no effect on `pool`, which `extra` may therefore supply. */
  FieldSet (*get_inactive_fields)(const Pool *pool);
  /* The presence of a native group can select a mode, such as autoscaling. `group` holds what one
   * group of `extra` sets. Returns the fields of `pool` that its mode contradicts. */
  FieldSet (*find_mode_conflicts)(const Pool *pool, const Pool *group);
};

/* A provider's field list is a macro LIST(X, COMMON), in the order in which results list the
 * fields. COMMON(id) gives one of the MACHINE_FIELDS its position in that order. */
#define PROVIDER_FIELD_IDS(prefix, LIST)                                                           \
  enum {                                                                                           \
    prefix##_LAST_COMMON_FIELD = COMMON_FIELD_COUNT - 1,                                           \
    LIST(AS_FIELD_ID, AS_NOTHING) prefix##_FIELD_COUNT                                             \
  };                                                                                               \
  static_assert(prefix##_FIELD_COUNT <= MAX_FIELD_COUNT, "increase MAX_FIELD_COUNT")

#define PROVIDER_FIELD_TABLES(prefix, LIST)                                                        \
  .field_table =                                                                                   \
      (const FieldInfo[]){COMMON_FIELDS(AS_FIELD_INFO) LIST(AS_FIELD_INFO, AS_NOTHING)},           \
  .field_count = prefix##_FIELD_COUNT, .report_order = FIELD_REPORT_ORDER_(LIST),                  \
  .report_order_length = sizeof FIELD_REPORT_ORDER_(LIST) / sizeof(FieldId)
#define FIELD_REPORT_ORDER_(LIST)                                                                  \
  ((const FieldId[]){ACCELERATOR_FIELDS(AS_FIELD_ID) BASE_FIELDS(AS_FIELD_ID)                      \
                         LIST(AS_FIELD_ID, AS_FIELD_ID)})

extern const ProviderFields common_provider_fields;

/* Never returns nullptr. */
static inline const ProviderFields *provider_get_fields(const Provider *provider) {
  return provider->fields ? provider->fields : &common_provider_fields;
}

/* Removes the lowest id from `*set` and stores it in `*id`. Returns false if the set is empty. */
static inline bool field_set_pop(FieldSet *set, FieldId *id) {
  if (!*set) return false;
  *id = __builtin_ctzg(*set);
  *set &= *set - 1;
  return true;
}

/* Like field_set_pop, but removes the id that is first in the report order of `provider`. */
bool field_set_pop_ordered(const Provider *provider, FieldSet *set, FieldId *id);

/* NOLINTBEGIN(bugprone-macro-parentheses): `id` is the name that they declare. */
#define FIELD_SET_FOREACH(id, set)                                                                 \
  for (FieldSet id##_rest = (set); id##_rest; id##_rest = 0)                                       \
    for (FieldId id; field_set_pop(&id##_rest, &id);)
/* Iterates in report order. Use it if the order is visible in a result. */
#define FIELD_SET_FOREACH_ORDERED(id, provider, set)                                               \
  for (FieldSet id##_rest = (set); id##_rest; id##_rest = 0)                                       \
    for (FieldId id; field_set_pop_ordered((provider), &id##_rest, &id);)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
