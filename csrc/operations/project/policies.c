#include "operations/project/policies.h"

#include "operations/project/pool_subject.h"
#include "operations/project/projects.h"
#include "operations/rule_registry.h"
#include "operations/suppression/suppression.h"
#include "rules/policies/job_subject.h"
#include "rules/policies/outcome.h"

/* A pool or a job, or with a zero `location` all of them. */
typedef struct {
  PolicySubject subject;
  SubjectKind kind;
  SourceLocation location;
  const char *environment;
  const Pool *pool;
  const Job *job;
  bool has_error;
} CheckedSubject;

static bool has_policy(const Project *project, SubjectKind kind, bool is_list) {
  const PolicyList *policies = project ? project->file.script.policies : nullptr;
  return policies &&
         policies_accept_argument(policies, &(PolicyArgument){.kind = kind, .is_list = is_list});
}

static bool checks_subjects(const Operation *operation, SubjectKind kind) {
  return !operation->old_side && (has_policy(operation->project, kind, false) ||
                                  has_policy(operation->project, kind, true));
}

/* Ignoring a policy also suppresses the warning that it is not checked. */
static bool is_ignored(Operation *operation, const CheckedSubject *checked, const Policy *policy) {
  const Finding finding = {.rule = &policy->rule,
                           .location = policy->receives_list ? policy->location : checked->location,
                           .pool_location = checked->location};
  return suppression_matches_finding(operation, &finding, checked->pool) ||
         (checked->job && job_ignores_rule(checked->job, policy->rule.id));
}

static void apply_policies(Operation *operation, const CheckedSubject *checked,
                           PolicyArgument argument) {
  ProjectScript *script = &operation->project->file.script;
  Findings *findings = script->context.findings = &operation->pending_findings;
  const PolicyOutcomeList outcomes =
      script->apply_policies(script, operation->rule_context.arena, argument);
  LIST_FOREACH (PolicyOutcome, outcome, outcomes) {
    if (is_ignored(operation, checked, outcome->policy) ||
        (outcome->is_unchecked && checked->has_error))
      continue;
    policy_report_outcome(findings, outcome, checked->location)->environment = checked->environment;
  }
}

static PolicySubjectList *get_subject_list(Operation *operation, const CheckedSubject *checked) {
  Arena *arena = operation->projects->arena;
  SubjectGroups *groups = &operation->project->subjects[checked->kind];
  if (!checked->environment && !(checked->pool && checked->pool->is_environment_alternative))
    return &groups->common_subjects;
  const char *key = checked->environment ? checked->environment : "";
  SubjectGroup *group = (SubjectGroup *)hash_map_get(&groups->groups_by_environment, key);
  if (!group) {
    group = *ARRAY_PUSH(arena, &groups->groups) = ARENA_NEW(arena, SubjectGroup);
    group->environment = string_copy(arena, checked->environment);
    hash_map_put(arena, &groups->groups_by_environment, string_copy(arena, key), group);
  }
  return &group->subjects;
}

static void retain_subject(Operation *operation, const CheckedSubject *checked) {
  Arena *arena = operation->projects->arena;
  PolicySubjectList *subjects = get_subject_list(operation, checked);
  const Node *operand = checked->subject.unknown_operand;
  Node *retained_operand = operand ? node_clone(arena, operand) : nullptr;
  if (operand) {
    retained_operand->key = string_copy(arena, operand->key);
  } else if (checked->pool && checked->pool->has_unknown_instance_count) {
    retained_operand = node_new_unknown(arena, "", nullptr);
    retained_operand->key = "number of instances";
  }
  *ARRAY_PUSH(arena, subjects) =
      (PolicySubject){node_clone(arena, checked->subject.table), retained_operand};
}

static void check_subject(Operation *operation, const CheckedSubject *checked) {
  apply_policies(operation, checked, (PolicyArgument){&checked->subject, 1, checked->kind, false});
  if (has_policy(operation->project, checked->kind, true)) retain_subject(operation, checked);
}

void project_policies_check_pool(Operation *operation, const Pool *pool, const Capacity *capacity,
                                 bool is_valid) {
  if (!checks_subjects(operation, SUBJECT_POOL)) return;
  /* Some operations read a provider's CPU-only pools unasked. */
  if (pool->is_cpu_only && !operation->options->cpu_pools &&
      !(pool->dialect && dialect_is_lua(pool->dialect)))
    return;
  check_subject(operation, &(CheckedSubject){pool_subject_build(&operation->rule_context, pool,
                                                                capacity, is_valid),
                                             SUBJECT_POOL, pool->location, pool->environment,
                                             .pool = pool, .has_error = !is_valid});
}

void project_policies_check_job(Operation *operation, const Job *job) {
  if (!checks_subjects(operation, SUBJECT_JOB) || !policy_applies_to_job(job)) return;
  Arena *arena = operation->rule_context.arena;
  const ArenaMark mark = arena_get_mark(arena);
  check_subject(operation, &(CheckedSubject){job_subject_build(arena, job), SUBJECT_JOB,
                                             job->location, job->environment, .job = job});
  arena_release(arena, mark);
}

/* `group` is nullptr if no subject has an environment. */
static void check_group(Operation *operation, SubjectKind kind, const SubjectGroup *group) {
  Arena *arena = operation->rule_context.arena;
  const ArenaMark mark = arena_get_mark(arena);
  PolicySubjectList subjects = {};
  LIST_FOREACH (PolicySubject, subject, operation->project->subjects[kind].common_subjects)
    *ARRAY_PUSH(arena, &subjects) = *subject;
  for (size_t i = 0; group && i < group->subjects.count; i++)
    *ARRAY_PUSH(arena, &subjects) = group->subjects.items[i];
  apply_policies(operation, &(CheckedSubject){.environment = group ? group->environment : nullptr},
                 (PolicyArgument){subjects.items, subjects.count, kind, true});
  arena_release(arena, mark);
}

/* Returns whether an error may have kept a subject from being read. */
static bool has_read_error(const Operation *operation) {
  if (!operation->severity_counts[ACCEL_SEVERITY_ERROR]) return false;
  NODE_FOREACH (finding, operation->flushed_findings)
    if (string_equal(node_get_string(finding, "severity"), "error") &&
        registry_is_reading_rule(node_get_string(finding, "rule")))
      return true;
  return false;
}

static void check_groups(Operation *operation, SubjectKind kind) {
  const SubjectGroups *groups = &operation->project->subjects[kind];
  if (!groups->groups.count && groups->common_subjects.count) check_group(operation, kind, nullptr);
  for (size_t i = 0; i < groups->groups.count; i++)
    check_group(operation, kind, groups->groups.items[i]);
}

void project_policies_finish(Operation *operation) {
  const ProjectSet *projects = operation->projects;
  if (!projects || !projects->loaded.count || operation->old_side) return;
  const bool is_complete = !has_read_error(operation);
  for (size_t i = 0; i < projects->loaded.count; i++) {
    projects_select(operation, projects->loaded.items[i]);
    suppression_validate_ignore_field(operation, operation->project->file.ignored_ids);
    for (SubjectKind kind = 0; is_complete && kind < SUBJECT_KIND_COUNT; kind++)
      check_groups(operation, kind);
  }
  operation_flush_findings(operation);
  projects_select_common(operation);
}

bool project_policies_need_jobs(const Operation *operation) {
  const ProjectSet *projects = operation->projects;
  for (size_t i = 0; projects && i < projects->loaded.count; i++)
    if (policies_check_jobs(projects->loaded.items[i]->file.script.policies)) return true;
  return false;
}
