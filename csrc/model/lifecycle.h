/* What Terraform source states about how a pool's resource is updated. */
#ifndef ACCEL_MODEL_LIFECYCLE_H
#define ACCEL_MODEL_LIFECYCLE_H

#include <string.h>

#include "document/node.h"

/* The keys of PoolResource.lifecycle, which is a map so that it is stored like any other value.
 * Each may be absent. A path is the dotted keys of a pool's argument, without list indexes. */

/* A list of paths. The empty path stands for all arguments. */
#define LIFECYCLE_IGNORED_PATHS "ignored"
#define LIFECYCLE_CREATES_FIRST "create_first"
#define LIFECYCLE_PREVENTS_DESTROY "prevent_destroy"
/* The paths of the arguments and blocks that the source has, each enclosed in commas. */
#define LIFECYCLE_WRITTEN_PATHS "written"
/* The position of an inline pool among the blocks of its parent, from 0. */
#define LIFECYCLE_BLOCK_INDEX "index"
/* The address of the resource to which the pool refers as its parent, and that resource's name. */
#define LIFECYCLE_PARENT_ADDRESS "parent_address"
#define LIFECYCLE_PARENT_NAME "parent_name"
/* The `project` of the provider block, which is the default of each resource. */
#define LIFECYCLE_PROVIDER_PROJECT "project"
/* Inclusive bounds of the Terraform provider's version. They are equal if it is locked. */
#define LIFECYCLE_MIN_PROVIDER "min"
#define LIFECYCLE_MAX_PROVIDER "max"
/* For a call to a module whose source is not available: `source`, and its newest allowed version.
 */
#define LIFECYCLE_MODULE_SOURCE "source"
#define LIFECYCLE_MODULE_VERSION "version"

/* Returns whether `path` is `prefix` or is inside it. The empty prefix matches every path. */
static inline bool setting_path_has_prefix(const char *path, const char *prefix) {
  const size_t length = strlen(prefix);
  return !strncmp(path, prefix, length) && (!length || !path[length] || path[length] == '.');
}

/* `lifecycle` may be nullptr. */
static inline bool lifecycle_has_written_path(const Node *lifecycle, const char *path) {
  const char *paths = node_get_string(lifecycle, LIFECYCLE_WRITTEN_PATHS);
  const size_t length = strlen(path);
  for (const char *match = paths; match && *match && (match = strstr(match + 1, path));)
    if (match[-1] == ',' && match[length] == ',') return true;
  return false;
}

#endif
