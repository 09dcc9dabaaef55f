/* Identifies a pool's settings by their paths in google_container_node_pool, whatever its dialect.
 */
#ifndef ACCEL_PROVIDERS_GKE_CHANGES_SETTINGS_H
#define ACCEL_PROVIDERS_GKE_CHANGES_SETTINGS_H

#include "providers/gke/changes/catalog.h"
#include "providers/gke/fields.h"
#include "rules/diff/change.h"

#define GKE_ACCELERATOR_PATH "node_config.guest_accelerator"
#define GKE_INITIAL_COUNT_PATH "initial_node_count"

/* Returns the path of the setting that `field` changes in `pool`, or nullptr if it has none. */
const char *gke_get_setting_path(const RuleContext *context, const Pool *pool,
                                 const FieldChange *field);

/* Returns the innermost row that describes `path`, or nullptr. */
const GkeSetting *gke_find_enclosing_setting(const RuleContext *context, const char *path);

/* Returns whether the input states the field `id`, even if its value is unknown. */
bool gke_pool_states_field(const Pool *pool, FieldId id);
/* Returns whether the input has the argument or block at `path`. Except in a Terraform resource,
 * only modeled fields are evidence of it. */
bool gke_pool_states_path(const Pool *pool, const char *path);
/* Returns whether `pool` is a resource in Terraform source, whose paths are all known. */
bool gke_pool_is_terraform_resource(const Pool *pool);
bool gke_pool_is_blueprint_module(const Pool *pool);

#endif
