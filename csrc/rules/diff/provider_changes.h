/* The part of a provider that says what a change does to a deployed pool. */
#ifndef ACCEL_RULES_DIFF_PROVIDER_CHANGES_H
#define ACCEL_RULES_DIFF_PROVIDER_CHANGES_H

#include "rules/diff/change.h"

/* Every member is optional. */
struct ProviderChanges {
  /* Rewrites `pool`, a copy, so that pools with the same effect have equal fields: sets defaults
   * and canonical spellings. rules_apply_render_defaults has been applied. The comparison itself
   * disregards the order of lists, FLAG_CASE_INSENSITIVE, FLAG_ZERO_IS_UNSET and a boolean's
   * default. */
  void (*apply_defaults)(RuleContext *context, Pool *pool, const Capacity *capacity);
  /* Sets the action of each of `change->fields`, and reports pitfalls. It is called for a pool
   * that is created or deleted, and for one whose two versions are not written identically, even
   * if no field differs. */
  void (*classify)(RuleContext *context, PoolChange *change);
  /* The FLAG_METADATA fields that are compared all the same. */
  FieldSet compared_metadata_fields;
  const Rule *const *rules; /* Terminated by nullptr. */
};

/* Never returns nullptr. */
static inline const ProviderChanges *provider_get_changes(const Provider *provider) {
  static const ProviderChanges no_changes;
  return provider->changes ? provider->changes : &no_changes;
}

#endif
