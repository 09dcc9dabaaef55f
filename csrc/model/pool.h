/* The dialect-independent model of a pool. String values use the provider API's spelling. */
#ifndef ACCEL_MODEL_POOL_H
#define ACCEL_MODEL_POOL_H

#include <string.h>

#include "document/node.h"
#include "model/field.h"

typedef enum {
  STATE_ABSENT,
  STATE_SET,
  STATE_UNKNOWN, /* `origin` is an accel.ref, or a NODE_UNKNOWN with the cause. */
  STATE_INVALID, /* Already reported. */
} FieldState;

typedef struct {
  FieldState state;
  bool is_default;         /* Not set on the pool: a dialect's default, or its parent's value. */
  bool has_own_expression; /* `origin->source_expression_ref` computes only this field. */
  /* Provides the location. For an absent field, nullptr or its nearest parent. */
  const Node *origin;
  union { /* Zero unless the state is STATE_SET. */
    const char *string;
    int64_t integer;
    bool boolean;
    const Node *collection;
  };
} Field;

typedef struct Accelerator Accelerator;
struct Accelerator {
  Accelerator *next;
  const Node *origin;
  FieldSet unusable_fields; /* The fields that are unknown or invalid. */
  Field fields[ACCELERATOR_FIELD_COUNT];
};

/* The tags of the tables that accel.config, accel.job, accel.workload and accel.ref return. */
#define TAG_CONFIG "accel.config"
#define TAG_JOB "accel.job"
#define TAG_WORKLOAD "accel.workload"
#define TAG_REF "accel.ref"

typedef struct Dialect Dialect;
typedef struct ResourceLimits ResourceLimits;

typedef ARRAY(const Node *) NodeSet;

/* In an address, replaces the key of a count or for_each that is not known. */
#define UNKNOWN_INSTANCE_KEY "[?]"

/* The resource that declares a pool in the state of the tool that deploys it. Only `diff` reads it.
 */
typedef struct {
  const char *address; /* A Terraform address or a CloudFormation logical id, or nullptr. */
  const char *root;    /* The directory of the root module, or nullptr. */
  /* A list of the addresses that `moved` blocks move to `address`, or nullptr. */
  const Node *former_addresses;
  const Node
      *lifecycle; /* The settings that determine how its tool applies a change, or nullptr. */
  const Node *planned_change; /* What a Terraform plan states about the resource, or nullptr. */
  bool is_inline;             /* The resource is the pool's parent. */
  bool is_module_call;        /* It is a call to a module whose source is not available. */
  bool is_placeholder;        /* A CPU-only pool that is read only to represent its parent. */
} PoolResource;

struct Pool {
  const Provider *provider;
  const Dialect *dialect; /* The input dialect; rules do not use it. */
  const Node *body;
  /* The next three are set only if the reader retains pools. */
  const Node *settings_outside_body;     /* A map of native settings, such as DeletionPolicy. */
  SourceLocation expanded_loop_location; /* A non-constant count or for_each that was expanded. */
  NodeSet consumed_nodes; /* The values in `body` that fields represent, sorted by address. */
  const char *group_name; /* The name of the object whose alternatives include it, or nullptr. */
  const ResourceLimits *parent_limits; /* nullptr unless the input shows them. */
  PoolResource resource;
  SourceLocation location;
  size_t first_finding_index;
  const char *environment; /* The variable file that it was evaluated with, or nullptr. */

  bool accepts_chip_ids;          /* "l4" is accepted for "nvidia-l4". */
  bool should_select_machine;     /* An absent machine type means any compatible one. */
  bool is_cpu_only;               /* It is declared to have no GPUs, so it has no accelerators. */
  bool is_standalone_accelerator; /* The pool that contains it is unknown. */
  bool is_disabled; /* A count or a condition disables it, so its errors are downgraded to warnings.
                     */
  /* It is from the defaults of a module that has environments, and exists in none of them. */
  bool is_environment_alternative;
  bool has_unknown_instance_count; /* An unknown count or for_each may create several copies. */
  bool has_native_condition;       /* That count or condition is among its native settings. */

  /* A linked list of variants: copies of the pool, one for each dialect whose `extra` supplies
   * fields. The rules check the variants. */
  Pool *next_variant;
  FieldSet fields_from_extra;          /* Set only on a variant. */
  FieldSet fields_overridden_by_extra; /* The fields that `extra` contradicts. */

  Accelerator *accelerators; /* In the order of the input. */
  Accelerator *last_accelerator;
  FieldSet unusable_fields; /* The unknown or invalid fields, here or on any accelerator. */
  FieldSet unknown_fields;  /* The unknown subset of `unusable_fields`. */
  Field fields[];           /* Indexed by FieldId; the provider determines the length. */
};

Pool *pool_new(Arena *arena, const Provider *provider);
/* Returns a copy whose fields and accelerators can be modified. It borrows their values. */
Pool *pool_copy(Arena *arena, const Pool *pool);
Accelerator *pool_add_accelerator(Arena *arena, Pool *pool, const Node *origin);

static inline FieldId pool_get_field_count(const Pool *pool) {
  return provider_get_fields(pool->provider)->field_count;
}
static inline const FieldInfo *pool_get_field_info(const Pool *pool, FieldId id) {
  return &provider_get_fields(pool->provider)->field_table[id];
}
/* Returns whether field `id` has any of the FieldFlag bits in `flags`. */
static inline bool pool_field_has_flag(const Pool *pool, FieldId id, unsigned flags) {
  return pool_get_field_info(pool, id)->flags & flags;
}
static inline bool pool_field_is_gpu_only(const Pool *pool, FieldId id) {
  return id < ACCELERATOR_FIELD_COUNT || pool_field_has_flag(pool, id, FLAG_GPU_ONLY);
}

/* Returns the first variant of `pool`, or `pool` itself if it has none. */
static inline const Pool *pool_get_effective_variant(const Pool *pool) {
  return pool->next_variant ? pool->next_variant : pool;
}

/* In these functions, `accelerator` is used only if `id` is an accelerator field. */
static inline const Field *pool_get_field(const Pool *pool, const Accelerator *accelerator,
                                          FieldId id) {
  return id < ACCELERATOR_FIELD_COUNT ? &accelerator->fields[id] : &pool->fields[id];
}
/* Like pool_get_field, but if `accelerator` is nullptr, all accelerator fields are absent. */
const Field *pool_get_field_or_absent(const Pool *pool, const Accelerator *accelerator, FieldId id);
void pool_set_field(Pool *pool, Accelerator *accelerator, FieldId id, Field field);
/* Sets `field`, marked as a default, only if the current value is absent. */
void pool_set_default(Pool *pool, Accelerator *accelerator, FieldId id, Field field);
/* Sets pool field `id` with pool_set_default if `value` is a non-empty string. `value` may be
 * nullptr. */
void pool_set_default_string(Pool *pool, FieldId id, const Node *value);
/* Returns the location of the field or, if it has none, of its accelerator or its pool. */
SourceLocation pool_get_field_location(const Pool *pool, const Accelerator *accelerator,
                                       FieldId id);

static inline bool field_is_set(const Field *field) { return field->state == STATE_SET; }

/* `origin` may be nullptr. */
static inline Field field_make_string(const char *string, const Node *origin) {
  return (Field){.state = STATE_SET, .origin = origin, .string = string};
}
static inline Field field_make_integer(int64_t integer, const Node *origin) {
  return (Field){.state = STATE_SET, .origin = origin, .integer = integer};
}
static inline Field field_make_boolean(bool boolean, const Node *origin) {
  return (Field){.state = STATE_SET, .origin = origin, .boolean = boolean};
}
static inline Field field_make_collection(const Node *collection, const Node *origin) {
  return (Field){.state = STATE_SET, .origin = origin, .collection = collection};
}

/* Returns an accel.ref with the `expression` for `dialect`, or with none if `expression` is
 * nullptr. */
Node *reference_new(Arena *arena, const char *dialect, Node *expression);

/* Returns an accel.ref without an expression, for a source expression that cannot be rendered. Its
 * `source_expression_ref` is the string `cause`. */
Node *reference_new_unrenderable(Arena *arena, const char *cause, SourceLocation location);

/* Returns whether `node` is a NODE_UNKNOWN or an accel.ref. */
static inline bool node_is_unknown(const Node *node) {
  return node && (node->kind == NODE_UNKNOWN || (node->tag && strcmp(node->tag, TAG_REF) == 0));
}

/* Returns whether no part of `node` is unknown. */
bool node_is_fully_known(const Node *node);

#endif
