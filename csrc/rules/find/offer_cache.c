#include "rules/find/offer_cache.h"

#include "rules/engine.h"
#include "rules/fit/provider_fit.h"
#include "rules/regions.h"

OfferCache *offer_cache_new(Arena *arena) {
  OfferCache *cache = ARENA_NEW(arena, OfferCache);
  cache->arena = arena_new_child(arena);
  return cache;
}

void offer_cache_clear(OfferCache *cache) {
  arena_release(cache->arena, (ArenaMark){});
  *cache = (OfferCache){.arena = cache->arena};
}

/* A rule's message may name an option in the caller's syntax. */
static bool are_callers_equal(Caller a, Caller b) {
  return a.interface == b.interface && a.is_in_lua_definition == b.is_in_lua_definition &&
         a.accepts_workload_argument == b.accepts_workload_argument;
}

/* Either may be nullptr. */
static bool are_regions_equal(const char *a, const char *b) { return a == b || string_equal(a, b); }

static bool matches_key(const OfferCache *cache, const RuleContext *context,
                        const Workload *workload) {
  return cache->rule_context.as_of == context->as_of &&
         are_regions_equal(cache->rule_context.default_region, context->default_region) &&
         cache->workload.vcpu_millicores == workload->vcpu_millicores &&
         cache->workload.ram_bytes == workload->ram_bytes &&
         cache->workload.max_driver.part_count == workload->max_driver.part_count &&
         are_callers_equal(cache->caller, context->arena->handler->caller);
}

void offer_cache_select(OfferCache *cache, const RuleContext *context, const Workload *workload) {
  if (cache->sources.count && matches_key(cache, context, workload)) return;
  offer_cache_clear(cache);
  cache->rule_context =
      (RuleContext){.arena = cache->arena,
                    .catalog = context->catalog,
                    .as_of = context->as_of,
                    .default_region = string_copy(cache->arena, context->default_region),
                    .listings = context->listings};
  cache->workload = (Workload){.vcpu_millicores = workload->vcpu_millicores,
                               .ram_bytes = workload->ram_bytes,
                               .max_driver.part_count = workload->max_driver.part_count};
  cache->caller = context->arena->handler->caller;
}

SourceOffers offer_cache_get_source(OfferCache *cache, const OfferSource *source) {
  for (size_t i = 0; i < cache->sources.count; i++)
    if (cache->sources.items[i].source == source) return cache->sources.items[i];
  SourceOffers offers = {source, source->list_templates(&cache->rule_context, &cache->workload),
                         nullptr};
  offers.offers_by_template = ARENA_ARRAY(cache->arena, CheckedOffer *, offers.templates.count);
  for (size_t i = 0; i < offers.templates.count; i++) {
    const size_t driver_count = offers.templates.items[i].driver_options.count;
    offers.offers_by_template[i] =
        ARENA_ARRAY(cache->arena, CheckedOffer, driver_count ? driver_count : 1);
  }
  return *ARRAY_PUSH(cache->arena, &cache->sources) = offers;
}

static CheckedOffer check_offer(RuleContext context, const OfferTemplate *offer_template,
                                size_t driver_index) {
  Pool *pool = pool_copy(context.arena, offer_template->pool);
  if (offer_template->driver_options.count)
    offer_set_string(pool, provider_get_fit(pool->provider)->driver_field,
                     offer_template->driver_options.items[driver_index].value);
  CheckedOffer offer = {.pool = pool, .findings.arena = context.arena};
  context.findings = &offer.findings;
  const Capacity *capacity = rules_check_pool(&context, pool);
  if (!findings_find_error(context.findings, 0) && capacity->machines.count &&
      regions_apply_default(&context, pool, capacity))
    offer.capacity = capacity;
  return offer;
}

CheckedOffer *offer_cache_get_offer(OfferCache *cache, const SourceOffers *offers,
                                    size_t template_index, size_t driver_index) {
  CheckedOffer *offer = &offers->offers_by_template[template_index][driver_index];
  if (!offer->pool)
    *offer =
        check_offer(cache->rule_context, &offers->templates.items[template_index], driver_index);
  return offer;
}
