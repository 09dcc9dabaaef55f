/* Compares a job's replicas with what its pools hold at their maximum size. */
#ifndef ACCEL_RULES_SCHEDULE_REPLICAS_H
#define ACCEL_RULES_SCHEDULE_REPLICAS_H

#include "rules/schedule/evaluation.h"

extern const Rule rule_job_gang, rule_job_replicas;

/* Returns the number of replicas that the pools may hold, or UNKNOWN_COUNT. */
int64_t replicas_get_max_count(const JobEvaluation *evaluation);
/* The same, as if each pool whose number of zones is unknown had one zone. */
int64_t replicas_get_one_zone_count(const JobEvaluation *evaluation);
/* Returns the replicas that one zone of such a pool holds, or UNKNOWN_COUNT for another target. */
int64_t replicas_get_count_per_zone(const Match *match);

/* A job, and then the earlier templates whose replicas start with its own. */
typedef ARRAY(const JobEvaluation *) GangMemberList;

/* Adds an issue to `evaluation->job_match` unless the replicas that start together fit.
 * `evaluation` is the first of `members`, and may fit its best target. */
void replicas_check_gang(JobEvaluation *evaluation, const GangMemberList *members);

#endif
