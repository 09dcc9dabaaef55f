/* The providers' pools after their own rules. These depend on few of a workload's requirements, so
 * a context keeps them for its next `find`. */
#ifndef ACCEL_RULES_FIND_OFFER_CACHE_H
#define ACCEL_RULES_FIND_OFFER_CACHE_H

#include "model/capacity.h"
#include "rules/find/offer_source.h"

/* A template's pool with one driver. */
typedef struct {
  const Pool *pool;
  /* nullptr if the provider would reject the pool, or if the default region lacks its GPU. */
  const Capacity *capacity;
  Findings findings;      /* From the provider's rules. */
  const Node *pool_table; /* For the caller to set, in the cache's arena. */
} CheckedOffer;

typedef struct {
  const OfferSource *source;
  OfferTemplateArray templates;
  CheckedOffer **offers_by_template; /* Each is indexed by driver, and checked on first use. */
} SourceOffers;

typedef struct OfferCache {
  Arena *arena;
  /* What the offers were built with, besides the catalog. */
  RuleContext rule_context;
  Workload workload;
  Caller caller;
  ARRAY(SourceOffers) sources;
} OfferCache;

/* Returns an empty cache, which `arena` frees. */
OfferCache *offer_cache_new(Arena *arena);
/* Must be called when the catalog or the listings change. */
void offer_cache_clear(OfferCache *cache);
/* Clears `cache` unless its offers are those for `context` and `workload`. */
void offer_cache_select(OfferCache *cache, const RuleContext *context, const Workload *workload);

/* The results of both live until `cache` is cleared. `driver_index` is 0 for a template without
 * driver options. */
SourceOffers offer_cache_get_source(OfferCache *cache, const OfferSource *source);
CheckedOffer *offer_cache_get_offer(OfferCache *cache, const SourceOffers *offers,
                                    size_t template_index, size_t driver_index);

#endif
