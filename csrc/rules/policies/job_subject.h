/* Describes a job of any dialect for a policy. docs/reference/check.md lists the keys. */
#ifndef ACCEL_RULES_POLICIES_JOB_SUBJECT_H
#define ACCEL_RULES_POLICIES_JOB_SUBJECT_H

#include "rules/policies.h"

/* The result borrows from `job`. */
PolicySubject job_subject_build(Arena *arena, const Job *job);

#endif
