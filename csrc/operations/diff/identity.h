/* What identifies a pool across two versions of its input. */
#ifndef ACCEL_OPERATIONS_DIFF_IDENTITY_H
#define ACCEL_OPERATIONS_DIFF_IDENTITY_H

#include "operations/diff/relative_paths.h"
#include "rules/diff/change.h"

/* The strings are empty if the pool lacks that part, and the paths are relative to the input. */
typedef struct {
  const char *name;   /* If it is unknown, its expression. */
  const char *parent; /* With its qualifiers. */
  /* Without the type of the provider's own resource, so that it equals a `resource_name`. */
  const char *address;
  const char *const *former_addresses; /* Terminated by nullptr. May be nullptr. */
  const char *environment;
  const char *root; /* The directory of its root module, or else its file. */
  const char *file;
  DeployTool tool;
  bool is_name_unknown;
  bool is_parent_known;
  bool shares_address; /* Its resource may declare other pools too. */
} PoolIdentity;

/* The identity borrows only from `paths->arena`. */
PoolIdentity pool_identity_make(RelativePaths *paths, const Pool *pool);

/* Returns `address` without its instance keys. */
const char *address_remove_keys(Arena *arena, const char *address);

#endif
