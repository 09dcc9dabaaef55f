/* The arguments of a call of the GKE module that apply to its pools, other than the pool lists. */
#ifndef ACCEL_PROVIDERS_GKE_DIALECTS_TERRAFORM_MODULE_ARGUMENTS_H
#define ACCEL_PROVIDERS_GKE_DIALECTS_TERRAFORM_MODULE_ARGUMENTS_H

#include "base/hash_map.h"
#include "mapping/reader.h"

/* The arguments shared by the pools of one module call. */
typedef struct {
  const Node *values;
  const ResourceLimits *limits;
  HashMap per_pool_arguments; /* Maps names to PerPoolArgument. */
} ModuleArguments;

/* The arguments that gke_module_read_pools needs. */
extern const FieldMapping gke_module_argument_mappings[];

ModuleArguments module_arguments_read(Arena *arena, const Node *arguments);
/* Sets the fields of the reader's pool that the arguments determine. */
void module_arguments_inherit(PoolReader *reader, const ModuleArguments *call);
/* Sets `pool->settings_outside_body`, if the operation uses it. */
void module_arguments_add_outside_settings(const ReadContext *context, Pool *pool,
                                           const ModuleArguments *call);

/* Terraform converts the string "false" to a boolean. */
static inline bool module_value_is_false(Arena *arena, const Node *value) {
  return string_equal(node_format_scalar(arena, value), "false");
}

#endif
