/* The part of a provider that knows its regions, listings and quotas. */
#ifndef ACCEL_RULES_REGIONS_H
#define ACCEL_RULES_REGIONS_H

#include "model/capacity.h"
#include "model/listing.h"
#include "rules/context.h"

/* The GPUs that one pool takes from one quota. The counts are lower bounds. */
typedef struct {
  const ListedQuota *quota;
  const char *account;         /* The pool's project or account; may be nullptr. */
  int64_t creation_gpu_count;  /* The provider rejects the pool if the quota lacks these. */
  int64_t min_size_gpu_count;  /* The deployed pool always takes these. */
  int64_t full_size_gpu_count; /* At least `creation_gpu_count`. */
  FieldId size_field;          /* The location of a finding. */
} QuotaDemand;

typedef struct {
  ARRAY(QuotaDemand) items;
  const char *unchecked_reason; /* Set if a quota applies that cannot be checked. */
  const char *unchecked_hint;
} QuotaDemands;

/* How a provider recreates the nodes of a pool. */
typedef struct {
  const char *strategy;      /* "surge"; nullptr if it is unknown or needs no further nodes. */
  const char *hint;          /* Names the settings that need no spare nodes. */
  int64_t surge_node_count;  /* The most nodes beyond the pool's size, or -1 if that is unknown. */
  bool copies_pool;          /* It creates all new nodes first, so `surge_node_count` is unused. */
  bool requires_spare_nodes; /* It fails if it cannot create a node first. */
  bool deletes_nodes_first;
  bool uses_reservation; /* Its nodes come only from specific reservations. */
  bool is_disputed;      /* Sources differ on whether the strategy applies to this change. */
} NodeUpgrade;

/* Sets the unchecked reason of a pool whose region is not known. `state` is that of its field. */
void quota_demands_set_unknown_region(Arena *arena, QuotaDemands *demands, FieldState state);

/* The region of a pool. `state` is STATE_ABSENT if the pool has no location and no default region
 * applies to it. */
typedef struct {
  FieldState state;
  const char *name; /* nullptr unless `state` is STATE_SET. */
  bool is_sensitive;
} PoolRegion;

struct ProviderRegions {
  /* Returns whether `name` has the syntax of one of the provider's regions. */
  bool (*is_region_name)(const char *name);
  const char *example_region;
  /* Returns the regions in the catalog. */
  StringList (*list_regions)(Arena *arena, Catalog *catalog);
  /* `default_region` may be nullptr, or another provider's. */
  PoolRegion (*get_pool_region)(Arena *arena, const Pool *pool, const char *default_region);
  /* Sets the defaults that put the checked `pool` in `context->default_region`, unless it states a
   * location. Returns whether that region is known to offer its GPU. */
  bool (*apply_default_region)(const RuleContext *context, Pool *pool, const Capacity *capacity);

  /* Adds the map `record` to `listings`. Returns false if it is no listing of this provider, and
   * raises an error if it is an unusable one. Temporary data belongs in `scratch_arena`. */
  bool (*read_listing_record)(Arena *scratch_arena, Listings *listings, const Node *record);
  const char *page_token_key;   /* The member of a response that has further pages. */
  const char *listing_commands; /* In messages: the commands whose output it reads. */

  /* Called only if `context->listings` has quotas of this provider. */
  QuotaDemands (*get_quota_demands)(const RuleContext *context, const Pool *pool,
                                    const Capacity *capacity);
  /* Optional. `pool` is the new version, with its defaults. */
  NodeUpgrade (*get_node_upgrade)(const Pool *pool, FieldSet changed_fields);

  const struct ProviderPrices *prices; /* Optional; see rules/prices.h. */
};

/* Returns false if `region` is nullptr. */
bool provider_has_region_name(const Provider *provider, const char *region);
/* Raises ACCEL_ERROR_USAGE unless `region` can be a region of some provider. */
void regions_validate_name(Arena *arena, const char *region);

/* Calls the provider's get_pool_region, if it has regions. */
PoolRegion regions_get_pool_region(const RuleContext *context, const Pool *pool);

/* Calls the provider's apply_default_region. Returns true if there is no default region, and false
 * if it is another provider's. */
bool regions_apply_default(const RuleContext *context, Pool *pool, const Capacity *capacity);

/* Returns `names` as a series that ends in "and N more" if it is long. */
const char *regions_format_names(Arena *arena, StringList names);

/* Returns whether `region`, which may be nullptr, has the form of a provider's region. */
bool regions_is_name(const char *region);
/* Returns "a region, such as ...", for an error message. */
const char *regions_format_expected_name(Arena *arena);

#endif
