/* The Terraform resources that contain pools, and the part of a provider that describes them. */
#ifndef ACCEL_DIALECTS_TERRAFORM_RESOURCE_H
#define ACCEL_DIALECTS_TERRAFORM_RESOURCE_H

#include "base/hash_map.h"
#include "eval/terraform/walk.h"
#include "mapping/reader.h"

/* The common initializers of a Terraform dialect. Terraform converts between strings, numbers and
 * bools. */
#define TERRAFORM_DIALECT .name = "terraform", .key_style = KEY_STYLE_SNAKE, .coerces_scalars = true

/* The identity of a resource in Terraform's state. Any member may be unset. */
typedef struct {
  const char *label;            /* Set if the output can have the same address. */
  const char *former_address;   /* The address to move it from, if `label` is not set. */
  const char *unmovable_reason; /* Why no output can manage the deployed resource. */
  /* Set with `former_address`: the addresses that the root module declares. */
  const HashMap *root_module_addresses;
  SourceLocation expanded_loop_location;
  /* The body includes the count, for_each or `enabled` that determines whether it exists. */
  bool preserves_creation_condition;
  bool is_inline; /* The resource is the pool's parent. */
} TerraformIdentity;

typedef struct TerraformResourceType TerraformResourceType;

typedef struct {
  const TerraformResourceType *type;
  const Node *body;        /* In plan format: each block type is a list of maps. */
  const Node *parent_body; /* The arguments that its pools inherit, or nullptr. */
  bool
      is_configuration; /* `body` has the values that the user set, not those of a plan or state. */
  /* `body` contains only the source's arguments, which rendering may preserve. */
  bool is_from_source;
  TerraformIdentity identity;
} TerraformResource;

struct TerraformResourceType {
  const char *name;
  const Provider *provider;
  const FieldMapping *mappings; /* The arguments that a check evaluates. */
  /* Reads each pool of `resource`, ending with terraform_finish_pool. */
  void (*read)(ReadContext *context, const TerraformResource *resource);

  /* The remaining members are optional. */

  /* Returns the `parent_body` of a resource in source. */
  const Node *(*find_parent_body)(TfRun *run, const TfInstance *instance);
  /* In a plan or state, a resource may repeat the pools of others. `make_pool_key` identifies the
   * pool of `body`, or returns nullptr. `remove_duplicate_pools` returns `body` without the pools
   * whose keys are in `pool_keys`. */
  const char *(*make_pool_key)(Arena *arena, const Node *body);
  const Node *(*remove_duplicate_pools)(Arena *arena, const Node *body, const HashMap *pool_keys);
  /* A pool whose `make_parent_key` equals another resource's `make_key_as_parent` is destroyed with
   * that resource. Each may return nullptr, and accepts nullptr. */
  const char *(*make_parent_key)(Arena *arena, const Node *body);
  const char *(*make_key_as_parent)(Arena *arena, const Node *body);
  /* Applies a planned change to the parts of `after` that repeat the changed argument. */
  void (*apply_planned_update)(const Node *before, Node *after);
  /* Reports what a plan's `change` leaves undetermined. `expressions` are those of the resource's
   * configuration, or nullptr. */
  void (*check_planned_change)(ReadContext *context, const Node *change, const Node *expressions);
};

/* A plan marks as unknown both the values that depend on the apply and those that the provider
 * computes. The latter are read as absent. */
typedef enum {
  TERRAFORM_COMPUTED_IF_OMITTED, /* For an argument: computed if the configuration omits it. */
  /* For a block that the provider's schema declares computed. The plan's configuration omits
     dynamic blocks, so it cannot show that a block is absent. */
  TERRAFORM_COMPUTED_UNLESS_CONFIGURED,
  TERRAFORM_COMPUTED_NEVER,
  TERRAFORM_COMPUTED_ALWAYS,
} TerraformComputedMode;

/* A required argument, which becomes an input variable if the pool does not set it. */
typedef struct {
  const char *argument_name;
  const char *description;
  bool is_regional; /* An output with several regions has one for each. */
} TerraformInputVariable;

/* A block that earlier versions of the provider also accept as an argument with a list of objects.
 */
typedef struct {
  const char *name;
  int removed_in_version;
} TerraformFormerListArgument;

/* Each array ends with nullptr, or with a zeroed entry. */
struct ProviderTerraform {
  const TerraformResourceType *const *resource_types;
  const TerraformResourceType *rendered_resource_type; /* The type that a pool is written as. */
  const Dialect *dialect;                              /* The dialect of `output_type`. */
  /* A module that contains one of these and a resource type's name declares a GPU pool. */
  const char *const *gpu_keywords;

  /* The remaining members are optional. */

  /* Calls to modules whose source is not available. The text of a call that `matches_module_call`
   * accepts contains one of `module_keywords`. */
  const char *const *module_call_keywords;
  bool (*matches_module_call)(const HclItem *block);
  void (*read_module_call)(ReadContext *context, TfRun *run, const TfInstance *call);

  /* If `dialect` uses blocks, the arguments that are maps. In JSON, any other object is a block. */
  const char *const *map_arguments;
  TerraformFormerListArgument former_list_argument;
  /* Classifies the unknown member `key` of `map` in a plan. */
  TerraformComputedMode (*get_computed_mode)(const Node *map, const char *key);
  /* The computed fields whose default does not depend on the server's state, so that a replacement
   * that omits one resets it. */
  FieldSet fields_with_fixed_defaults;
  /* A plan marks each omitted argument that is null in the state as unknown, even in an update. */
  bool plans_nulls_as_unknown;

  /* The field that is the `region` of the provider block, not an argument of the resource; or 0. A
   * plan's `parent_body` then has that region. */
  FieldId provider_region_field;
  const TerraformInputVariable *input_variables;
  /* Calls writer_require_field for each required field that is not an input variable. */
  void (*require_fields)(PoolWriter *writer);
  /* Adds to a nested `block` of the output, or reports, the arguments that the schema requires. */
  void (*add_required_arguments)(PoolWriter *writer, const FieldMapping *mapping, Node *block);
};

/* Returns nullptr if `name` is nullptr, or if resources of that type contain no pool. */
const TerraformResourceType *terraform_find_resource_type(const char *name);
/* Like terraform_find_resource_type, for a top-level `block` of any kind. */
const TerraformResourceType *terraform_find_block_resource_type(const HclItem *block);

/* Records the pool's `identity`, then calls reader_finish. */
void terraform_finish_pool(PoolReader *reader, const TerraformIdentity *identity);
/* Records that rendering the pool to Terraform would replace it, and why. */
void terraform_mark_unmovable(PoolReader *reader, const char *unmovable_reason);

#endif
