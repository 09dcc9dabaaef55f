/* Checks a definition's result against its policies, then emits the pools and jobs one at a time.
 */
#include "lua/sandbox/result.h"

#include "base/caller.h"
#include "dialects/lua/lua.h"
#include "lua/binding/metadata.h"
#include "lua/binding/pools.h"
#include "lua/sandbox/policies/jobs.h"
#include "lua/sandbox/policies/policies.h"
#include "rules/definition.h"

/* Stack indices: the config that was returned or else nil, and the flat lists. */
enum { CONFIG_INDEX = 1, POOL_LIST_INDEX, JOB_LIST_INDEX };

/* Each job is compared with each pool after the time limit has ended, so the product of their sizes
 * is limited to this multiple of the result limit. */
enum { MAX_COMPARISONS_PER_VALUE = 100 };

typedef struct {
  Sandbox *sandbox;
  Converter converter;
  PolicyViolations violations;
  size_t processed_violation_count;
  lua_Integer pool_index;                     /* The 1-based index of the current pool. */
  uint64_t pool_value_count, job_value_count; /* The sizes of those that were emitted. */
} ResultEmitter;

/* Reports the violations of `pool` or, if it is nullptr, those of the whole list. */
static void report_violations(ResultEmitter *emitter, const Pool *pool) {
  Findings *findings = emitter->sandbox->read_context->findings;
  for (; emitter->processed_violation_count < emitter->violations.count;
       emitter->processed_violation_count++) {
    const PolicyViolation *violation =
        &emitter->violations.items[emitter->processed_violation_count];
    if (violation->pool_index > emitter->pool_index) return;
    if (violation->pool_index < emitter->pool_index)
      continue; /* That pool never reached the sink. */
    policies_report_violation(findings, violation, pool);
  }
}

static bool forward_pool(const RecordSink *sink, Record record) {
  report_violations(sink->data, record.value);
  return sink_emit(sink->next, record);
}

SourceLocation result_find_return_location(const Source *source) {
  const char *last_return = source->text;
  for (const char *cursor = last_return; (cursor = strstr(cursor, "\nreturn")); cursor++)
    last_return = cursor + 1;
  return location_make(source, (size_t)(last_return - source->text));
}

/* Pushes the flat list `key` of the config. */
static void push_config_list(Converter *converter, const char *key, FlattenedKinds kinds) {
  lua_State *L = converter->L;
  if (lua_getfield(L, CONFIG_INDEX, key) == LUA_TNIL) lua_newtable(L), lua_replace(L, -2);
  pools_flatten(converter, -1, kinds, &rule_lua_result, key);
  lua_remove(L, -2);
}

/* Removes the jobs from the list at POOL_LIST_INDEX, and pushes a list of them. */
static void extract_jobs(lua_State *L) {
  const lua_Integer item_count = (lua_Integer)lua_rawlen(L, POOL_LIST_INDEX);
  lua_Integer pool_count = 0, job_count = 0;
  lua_newtable(L);
  for (lua_Integer i = 1; i <= item_count; i++) {
    lua_rawgeti(L, POOL_LIST_INDEX, i);
    lua_pushnil(L);
    lua_rawseti(L, POOL_LIST_INDEX, i);
    if (metadata_is_job(metadata_get(L, -1)))
      lua_rawseti(L, JOB_LIST_INDEX, ++job_count);
    else
      lua_rawseti(L, POOL_LIST_INDEX, ++pool_count);
  }
}

/* Replaces the values on the stack with those at CONFIG_INDEX, POOL_LIST_INDEX and JOB_LIST_INDEX.
 */
static void flatten_results(lua_State *L, Sandbox *sandbox) {
  const int result_count = lua_gettop(L);
  if (result_count == 0 || (result_count == 1 && !lua_toboolean(L, 1)))
    binding_raise_located_error(L, sandbox->fallback_location, &rule_lua_result,
                                "end it with: return { pool, ... }",
                                "the definition returns no pools");
  luaL_checkstack(L, LUA_MINSTACK, nullptr);
  if (result_count > 1) {
    lua_createtable(L, result_count, 0);
    lua_insert(L, 1);
    for (int i = result_count; i > 0; i--) {
      if (lua_isnil(L, -1))
        push_none_sentinel(L), lua_replace(L, -2); /* A trailing nil would be lost. */
      lua_rawseti(L, 1, i);
    }
  }
  Converter converter = converter_make(L, sandbox->arena, sandbox->fallback_location);
  if (metadata_is_config(metadata_get(L, CONFIG_INDEX))) {
    push_config_list(&converter, "pools", FLATTEN_POOLS);
    push_config_list(&converter, "jobs", FLATTEN_JOBS);
    return;
  }
  pools_flatten(&converter, 1, FLATTEN_POOLS_AND_JOBS, &rule_lua_result, "the result");
  lua_pushnil(L);
  lua_replace(L, CONFIG_INDEX);
  extract_jobs(L);
}

/* Emits the settings of the config. Its pools and jobs are emitted separately, one at a time. */
static void emit_settings(lua_State *L, Converter *converter, ReadContext *context) {
  const TableMetadata *metadata = metadata_get(L, CONFIG_INDEX);
  if (!metadata || metadata->has_errors) return;
  lua_pushnil(L);
  lua_setfield(L, CONFIG_INDEX, "pools");
  lua_pushnil(L);
  lua_setfield(L, CONFIG_INDEX, "jobs");
  lua_dialect_read(context, converter_copy_value(converter, CONFIG_INDEX, TAG_CONFIG));
}

static void check_comparison_limit(const ResultEmitter *emitter) {
  const Converter *converter = &emitter->converter;
  if ((double)emitter->job_value_count * (double)emitter->pool_value_count <=
      (double)converter->max_value_count * MAX_COMPARISONS_PER_VALUE)
    return;
  binding_raise_located_error(
      converter->L, converter->default_location, &rule_result_limit,
      string_format(converter->arena, "if this size is intended, raise %s",
                    caller_format_option(converter->arena, OPTION_RESULT_LIMIT)),
      "the definition has too many jobs and pools to compare each job with each pool");
}

/* Pops a pool or a job, and emits it unless its constructor has reported an error. */
static void emit_item(ResultEmitter *emitter, ReadContext *context) {
  Converter *converter = &emitter->converter;
  const TableMetadata *metadata = metadata_get(converter->L, -1);
  if (!metadata->has_errors) {
    const bool is_job = metadata_is_job(metadata);
    const uint64_t previous_budget = converter->remaining_budget;
    ArenaMark mark = arena_get_mark(context->arena);
    const Node *table = converter_copy_value(converter, -1, is_job ? "job" : "pool");
    *(is_job ? &emitter->job_value_count : &emitter->pool_value_count) +=
        previous_budget - converter->remaining_budget;
    if (context->lua_job_store) check_comparison_limit(emitter);
    lua_dialect_read(context, table);
    if (!context->retain_memory) arena_release(context->arena, mark);
  }
  lua_pop(converter->L, 1);
}

void result_emit_records(lua_State *L) {
  Sandbox *sandbox = sandbox_from_state(L);
  ReadContext *context = sandbox->read_context;
  sandbox->has_definition_returned = true;
  sandbox->fallback_location = result_find_return_location(sandbox->definition->source);
  flatten_results(L, sandbox);
  ResultEmitter emitter = {.sandbox = sandbox};
  emitter.converter = converter_make(L, context->arena, sandbox->fallback_location);
  emitter.converter.adds_removed_keys = true;

  const lua_Integer pool_count = (lua_Integer)lua_rawlen(L, POOL_LIST_INDEX);
  emitter.violations =
      policies_apply(&emitter.converter, POOL_LIST_INDEX, sandbox->reported_errors.count == 0);
  job_policies_check_list(&emitter.converter, JOB_LIST_INDEX);

  /* Disables the time limit: no user code runs after this point, and the result limit bounds the
   * remaining work. */
  sandbox->limiter.expiry_time_ms = UINT64_MAX;
  report_violations(&emitter, nullptr);
  emit_settings(L, &emitter.converter, context);
  Deployment deployment = {.arena = sandbox->arena, .requires_unique_names = true};
  ReadContext item_context = *context;
  item_context.sinks = &(RecordSink){RECORD_POOL, forward_pool, &emitter, context->sinks};
  item_context.scope = (DeploymentScope){.deployment = &deployment};
  for (emitter.pool_index = 1; emitter.pool_index <= pool_count; emitter.pool_index++) {
    lua_rawgeti(L, POOL_LIST_INDEX, emitter.pool_index);
    emit_item(&emitter, &item_context);
  }
  for (lua_Integer i = 1; lua_rawgeti(L, JOB_LIST_INDEX, i) != LUA_TNIL; i++)
    emit_item(&emitter, &item_context);
}
