#include "report/find.h"
#include "dialects/lua/lua.h"
#include "mapping/output_format.h"
#include "operations/workload.h"
#include "rules/find/find.h"
#include "rules/fit/provider_fit.h"
#include "rules/regions.h"

typedef struct {
  const accel_workload *workload;
  const char *provider_name;
  const char *dialect_name;
} FindRequest;

static void validate_provider_name(Arena *arena, const char *name) {
  const StringList names = find_list_provider_names(arena);
  if (!name || string_list_contains(&names, name)) return;
  RAISE_ERROR(arena, ACCEL_ERROR_USAGE, "provider: expected %s, got %s",
              string_list_format_series(arena, &names, "or"), string_quote(arena, name));
}

/* Returns the requested provider or, if there is none, all that the requested dialect supports. */
static ProviderArray select_providers(Arena *arena, const FindRequest *request) {
  validate_provider_name(arena, request->provider_name);
  const OutputFormat *format =
      request->dialect_name ? output_format_require(arena, request->dialect_name) : nullptr;
  ProviderArray selected_providers = {};
  StringList supported_names = {};
  PROVIDER_FOREACH (provider) {
    if (!provider_get_fit(provider)->offer_source ||
        (format && !output_format_get_dialect(format, provider)))
      continue;
    *ARRAY_PUSH(arena, &supported_names) = provider->name;
    if (!request->provider_name || string_equal(request->provider_name, provider->name))
      *ARRAY_PUSH(arena, &selected_providers) = provider;
  }
  if (selected_providers.count || !request->provider_name) return selected_providers;
  RAISE_ERROR(arena, ACCEL_ERROR_USAGE, "%s supports only %s, not %s", request->dialect_name,
              string_list_format_series(arena, &supported_names, "and"),
              string_quote(arena, request->provider_name));
}

static void require_provider_with_region(const RuleContext *context,
                                         ProviderArray searched_providers) {
  if (!context->default_region) return;
  StringList names = {};
  for (size_t i = 0; i < searched_providers.count; i++) {
    if (provider_has_region_name(searched_providers.items[i], context->default_region)) return;
    *ARRAY_PUSH(context->arena, &names) = searched_providers.items[i]->display_name;
  }
  RAISE_ERROR(context->arena, ACCEL_ERROR_USAGE, "%s is not a region of %s",
              context->default_region, string_list_format_series(context->arena, &names, "or"));
}

/* Returns the tagged Lua table of `pool`, allocated in `arena`. The keys in `key_order`, which is
 * nullptr or nullptr-terminated, come first. */
static Node *build_pool_table(Arena *arena, const RuleContext *rule_context, const Pool *pool,
                              const char *const *key_order) {
  Findings discarded_findings = {.arena = rule_context->arena};
  WriteContext write_context = {.arena = rule_context->arena,
                                .findings = &discarded_findings,
                                .catalog = rule_context->catalog};
  const Node *table = lua_dialect_build_inspection_table(&write_context, pool);
  Node *ordered_table = node_new(rule_context->arena, NODE_MAP);
  ordered_table->tag = table->tag;
  for (const char *const *key = key_order; key && *key; key++)
    if (node_get(table, *key))
      node_add(ordered_table, *key, node_shallow_copy(rule_context->arena, node_get(table, *key)));
  NODE_FOREACH (member, table)
    if (!node_get(ordered_table, member->key))
      node_add(ordered_table, member->key, node_shallow_copy(rule_context->arena, member));
  return node_clone(arena, ordered_table);
}

static void render_candidate(Operation *operation, const Candidate *candidate,
                             const char *dialect_name) {
  RuleContext *rule_context = &operation->rule_context;
  const Pool *pool = offer_fill_placeholders(rule_context, candidate, dialect_name);
  accel_input input = input_from_document(build_pool_table(rule_context->arena, rule_context, pool,
                                                           candidate->source->leading_pool_keys));
  operation_flush_findings(operation);
  operation_render(operation, &input, 1, dialect_name);
}

/* The offers that depend on listings are not kept. */
static OfferCache *get_offer_cache(const Operation *operation) {
  accel_context *context = operation->context;
  if (operation->rule_context.listings) return offer_cache_new(operation->rule_context.arena);
  if (!context->offer_cache) context->offer_cache = offer_cache_new(&context->arena);
  return context->offer_cache;
}

static void run_find(Operation *operation, const void *arguments) {
  const FindRequest *request = arguments;
  RuleContext *rule_context = &operation->rule_context;
  Arena *output_arena = operation->output_arena;
  ProviderArray searched_providers = select_providers(rule_context->arena, request);
  require_provider_with_region(rule_context, searched_providers);
  const Workload *workload = operation_load_workload(operation, request->workload);
  OfferCache *cache = get_offer_cache(operation);
  CandidateArray candidates = find_offers(rule_context, workload, searched_providers, cache);
  Node *offer_list = node_add_list(output_arena, operation->result_value, "offers");
  LIST_FOREACH (Candidate, candidate, candidates) {
    Node *offer_map = node_append(offer_list, candidate_to_node(output_arena, candidate, workload));
    CheckedOffer *offer = candidate->offer;
    if (!offer->pool_table)
      offer->pool_table = build_pool_table(cache->arena, rule_context, offer->pool,
                                           candidate->source->leading_pool_keys);
    node_add(offer_map, "pool", node_clone(output_arena, offer->pool_table));
  }
  if (request->dialect_name && candidates.count)
    render_candidate(operation, candidates.items, request->dialect_name);
  else if (request->dialect_name)
    operation->is_ok = false; /* There is no output, even if find-no-offer is ignored. */
  operation_finalize_findings(operation);
}

accel_status accel_find(accel_result **out, accel_context *context, const accel_workload *workload,
                        const char *provider, const char *dialect, const accel_options *options,
                        accel_error *error) {
  return operation_run(out, context, options, error, find_formats, run_find,
                       &(FindRequest){workload, provider, dialect});
}
