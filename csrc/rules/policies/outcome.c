#include "rules/policies/outcome.h"

const Rule rule_unchecked_policy = {
    .id = "unchecked-policy",
    .severity = ACCEL_SEVERITY_WARNING,
    .summary = "The values that a policy reads are known",
    .reason =
        "A policy is stopped when it reads a value that is not known before deployment, since "
        "it could then pass or fail falsely.",
    .sources = {"docs/reference/check.md"},
};

static Finding *report_unchecked_policy(Findings *findings, const PolicyOutcome *outcome,
                                        SourceLocation location) {
  const Policy *policy = outcome->policy;
  Finding *finding =
      findings_add(findings, &rule_unchecked_policy, location,
                   "policy %s is not checked, since %s %s's %s is not known", policy->rule.id,
                   policy->receives_list ? "a" : "the",
                   policy->subject_kind == SUBJECT_JOB ? "job" : "pool", outcome->message);
  if (policy->rule.severity == ACCEL_SEVERITY_NOTE) finding->severity = ACCEL_SEVERITY_NOTE;
  return finding;
}

Finding *policy_report_outcome(Findings *findings, const PolicyOutcome *outcome,
                               SourceLocation subject_location) {
  const Policy *policy = outcome->policy;
  const SourceLocation location = policy->receives_list ? policy->location : subject_location;
  Finding *finding = outcome->is_unchecked
                         ? report_unchecked_policy(findings, outcome, location)
                         : findings_add(findings, &policy->rule, location, "%s", outcome->message);
  finding->pool_location = subject_location;
  if (outcome->hint) findings_set_hint(findings, "%s", outcome->hint);
  if (outcome->has_read_sensitive_value && !outcome->is_unchecked)
    finding_redact(findings->arena, finding);
  return finding;
}
