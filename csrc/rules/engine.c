#include "rules/engine.h"

#include "base/caller.h"
#include "rules/provider_rules.h"

const Rule rule_catalog_outdated = {
    .id = "catalog-outdated",
    .severity = ACCEL_SEVERITY_NOTE,
    .summary = "The catalog covers the date and the versions",
    .reason = "Providers add and withdraw GPUs, machines and drivers every few months. A verdict "
              "is less reliable for a date more than a year after the catalog's, or for a "
              "provider's version that is several releases after its last.",
    .sources = {"docs/reference/catalog.md"},
    .is_reported_once = true,
};

const Rule *const engine_rules[] = {&rule_catalog_outdated, &rule_unchecked_machine, nullptr};

void rules_add_catalog_update_hint(Arena *arena, Findings *findings) {
  findings_set_hint(findings, "upgrade accel, or pass newer facts with %s",
                    caller_format_option_value(arena, OPTION_CATALOG, "FILE"));
}

static void check_catalog_age(RuleContext *context, const Pool *pool) {
  const Date catalog_date = catalog_get_date(context->catalog);
  if (context->as_of <= catalog_date + DATE_ONE_YEAR) return;
  findings_add(context->findings, &rule_catalog_outdated, pool->location,
               "the catalog of %s is more than a year old on %s",
               date_format(context->arena, catalog_date),
               date_format(context->arena, context->as_of));
  rules_add_catalog_update_hint(context->arena, context->findings);
}

static const Capacity *run_provider_checks(RuleContext *context, const Pool *pool) {
  PoolCheckContext check = pool_check_make(context, pool);
  pool->provider->rules->check_pool(&check);
  return check.capacity;
}

const Capacity *rules_check_pool(RuleContext *context, const Pool *pool) {
  check_catalog_age(context, pool);
  if (pool->next_variant) pool = pool->next_variant;
  const Capacity *capacity = run_provider_checks(context, pool);
  while ((pool = pool->next_variant)) run_provider_checks(context, pool);
  return capacity;
}

void rules_apply_render_defaults(RuleContext *context, Pool *pool, const Capacity *capacity) {
  const ProviderRules *provider_rules = pool->provider->rules;
  if (provider_rules->apply_render_defaults)
    provider_rules->apply_render_defaults(context, pool, capacity);
}
