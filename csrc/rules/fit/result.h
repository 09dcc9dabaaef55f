/* Converts evaluations to findings, and to the targets of a result. */
#ifndef ACCEL_RULES_FIT_RESULT_H
#define ACCEL_RULES_FIT_RESULT_H

#include "rules/fit/evaluation.h"

/* Adds a finding for each issue, unless its message was reported at or after `first_finding_index`.
 */
void evaluation_report_issues(const FitEvaluation *evaluation, size_t first_finding_index);
/* Appends `evaluation` to `fit->target_nodes` and returns its map; nullptr if `fit->result_arena`
 * is nullptr. */
Node *fit_add_target_node(FitContext *fit, const FitEvaluation *evaluation);

#endif
