#include "lua/sandbox/policies/jobs.h"

#include "dialects/lua/lua.h"
#include "lua/binding/metadata.h"
#include "lua/sandbox/policies/call.h"
#include "rules/policies/job_subject.h"
#include "rules/policies/outcome.h"

/* `job` is nullptr if the argument is a list. */
static void apply_policies(Converter *converter, PolicyArgument argument, const Job *job) {
  Sandbox *sandbox = sandbox_from_state(converter->L);
  const LuaDefinition *definition = sandbox->definition;
  const NameList ignored_ids = {definition->options->ignore, definition->options->ignore_count};
  PolicyCall call = {argument, .arena = sandbox->arena};
  policy_call_run(converter->L, &call);
  LIST_FOREACH (PolicyOutcome, outcome, call.outcomes) {
    const char *id = outcome->policy->rule.id;
    converter_consume_budget(converter, 1 + strlen(outcome->message) / sizeof(Node));
    if (name_list_contains(ignored_ids, id) ||
        (!definition->policy_targets && job && job_ignores_rule(job, id)))
      continue;
    Finding *finding = policy_report_outcome(sandbox->read_context->findings, outcome,
                                             job ? job->location : (SourceLocation){});
    if (job) finding->environment = job->environment;
    /* Only the host's own `ignore` option applies to its policies. */
    finding->is_unsuppressible =
        definition->policy_targets && !name_list_contains(ignored_ids, finding->rule->id);
  }
}

static void check_jobs(Converter *converter, const PolicyTargets *targets) {
  Arena *arena = sandbox_from_state(converter->L)->arena;
  const size_t job_count = targets->jobs.count;
  PolicySubject *subjects = ARENA_ARRAY(arena, PolicySubject, job_count);
  for (size_t i = 0; i < job_count; i++) {
    subjects[i] = job_subject_build(arena, targets->jobs.items[i]);
    apply_policies(converter, (PolicyArgument){&subjects[i], 1, SUBJECT_JOB, false},
                   targets->jobs.items[i]);
  }
  if (targets->is_complete && job_count)
    apply_policies(converter, (PolicyArgument){subjects, job_count, SUBJECT_JOB, true}, nullptr);
}

void job_policies_check_targets(Converter *converter) {
  const Sandbox *sandbox = sandbox_from_state(converter->L);
  if (policies_check_jobs(&sandbox->policies))
    check_jobs(converter, sandbox->definition->policy_targets);
}

typedef struct {
  Arena *arena;
  PolicyTargets targets;
} JobCollector;

static bool collect_job(const RecordSink *sink, Record record) {
  JobCollector *collector = sink->data;
  const Job *job = record.value;
  collector->targets.is_complete &= !job->is_invalid;
  if (policy_applies_to_job(job)) *ARRAY_PUSH(collector->arena, &collector->targets.jobs) = job;
  return true;
}

void job_policies_check_list(Converter *converter, int list_index) {
  lua_State *L = converter->L;
  const Sandbox *sandbox = sandbox_from_state(L);
  if (!policies_check_jobs(&sandbox->policies)) return;
  /* The jobs are read here too, since they are emitted only after all user code has run. */
  ReadContext context = *sandbox->read_context;
  JobCollector collector = {context.arena, {.is_complete = !sandbox->reported_errors.count}};
  context.findings = &(Findings){.arena = sandbox->arena};
  context.lua_job_store = &(SourceStore){.arena = context.arena};
  context.sinks = &(RecordSink){RECORD_JOB, collect_job, &collector, nullptr};
  context.reports_unread_jobs = false;
  Converter job_converter = converter_make(L, context.arena, converter->default_location);
  for (lua_Integer i = 1; lua_rawgeti(L, list_index, i) != LUA_TNIL; i++, lua_pop(L, 1))
    if (!metadata_get(L, -1)->has_errors)
      lua_dialect_read(&context, converter_copy_value(&job_converter, -1, "job"));
  lua_pop(L, 1);
  check_jobs(converter, &collector.targets);
}
