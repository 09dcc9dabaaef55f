/* The evaluation of one workload on one target: its issues, reasons and verdict. */
#ifndef ACCEL_RULES_FIT_EVALUATION_H
#define ACCEL_RULES_FIT_EVALUATION_H

#include "rules/fit/fit.h"
#include "rules/fit/target.h"

extern const Rule rule_fit_unchecked;

/* One VERDICT_FAILS issue outweighs any number of VERDICT_MAY_RUN issues. */
enum { FAILURE_PENALTY = 1000 };

typedef struct {
  const Rule *rule;
  Verdict verdict;
  Requirement requirement;
  bool depends_on_driver;
  bool is_suppressed; /* It does not affect the verdict or the penalties. */
  SourceLocation location;
  const char *message;
  const char *hint;
  Version required_cuda_version; /* Set if a driver that supports this CUDA version resolves the
                                    issue. */
} FitIssue;

typedef struct FitEvaluation {
  const FitContext *fit;
  Arena *arena;
  Catalog *catalog;
  const Workload *workload;
  FitTarget target;
  bool is_score_only;  /* Computes only the verdict and the penalties. */
  bool omits_failures; /* Like `is_score_only`, for the issues with VERDICT_FAILS. */
  bool omits_unchecked_notes;

  Verdict verdict;
  int penalty;        /* Sum over all issues, so that two failures can be ranked. */
  int driver_penalty; /* Sum over the issues that another driver might resolve. */
  ARRAY(FitIssue) issues;
  StringList success_reasons; /* An explanation for each requirement that is met. */
  const char *selected_image_name;
} FitEvaluation;

FitEvaluation evaluation_make(const FitContext *fit, const Workload *workload, FitTarget target);
/* Adds an issue to the verdict and the penalties. Returns it for the caller to set its message;
 * nullptr if `is_score_only` or `omits_failures` applies. */
FitIssue *evaluation_add_issue(FitEvaluation *evaluation, const Rule *rule, Verdict verdict,
                               Requirement requirement);
/* Like evaluation_add_issue, for an issue that another driver might resolve. */
FitIssue *evaluation_add_driver_issue(FitEvaluation *evaluation, const Rule *rule, Verdict verdict,
                                      Requirement requirement);
/* Records that `requirement` could not be checked, because `unknown_property` is not known. */
void evaluation_add_unchecked(FitEvaluation *evaluation, Requirement requirement,
                              const char *unknown_property);
static inline bool evaluation_records_reasons(const FitEvaluation *evaluation) {
  return !evaluation->is_score_only && evaluation->fit->result_arena;
}
/* Evaluates its format arguments only if reasons are recorded. */
#define ADD_REASON(evaluation, ...)                                                                \
  (evaluation_records_reasons(evaluation)                                                          \
       ? string_list_add_unique((evaluation)->arena, &(evaluation)->success_reasons,               \
                                string_format((evaluation)->arena, __VA_ARGS__))                   \
       : (void)0)

void evaluation_copy_reasons(FitEvaluation *evaluation, const FitEvaluation *source);

/* Returns the first issue with the worst verdict. `evaluation` must have at least one issue. */
const FitIssue *evaluation_get_worst_issue(const FitEvaluation *evaluation);

static inline void verdict_merge(Verdict *verdict, Verdict other) {
  if (other > *verdict) *verdict = other;
}

#endif
