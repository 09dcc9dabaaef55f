#include "operations/pool_writing.h"

#include "dialects/lua/lua.h"
#include "rules/engine.h"

static void apply_pool_defaults(Arena *arena, Pool *pool, void *data) {
  RuleContext rule_context = *(const RuleContext *)data;
  rule_context.arena = arena;
  rule_context.findings = &(Findings){.arena = arena};
  rules_apply_render_defaults(&rule_context, pool, rules_check_pool(&rule_context, pool));
}

WriteContext operation_make_write_context(Arena *arena, Findings *findings,
                                          const RuleContext *rule_context) {
  return (WriteContext){.arena = arena,
                        .findings = findings,
                        .catalog = rule_context->catalog,
                        .out = buffer_make(arena),
                        .apply_pool_defaults = apply_pool_defaults,
                        .user_data = (void *)rule_context};
}

Node *operation_build_pool_table(Arena *arena, const RuleContext *rule_context, const Pool *pool) {
  Findings findings = {.arena = arena};
  WriteContext write_context = operation_make_write_context(arena, &findings, rule_context);
  if (pool->dialect == output_format_get_dialect(&lua_output_format, pool->provider))
    return lua_dialect_build_inspection_table(&write_context, pool);
  write_context.prefers_known_values = true;
  Node *table = lua_dialect_build_definition(&write_context, pool);
  const Finding *conversion_error = findings_find_error(&findings, 0);
  if (conversion_error)
    RAISE_ERROR(arena, ACCEL_ERROR_REFUSED, "%s", finding_format(arena, conversion_error));
  return table;
}
