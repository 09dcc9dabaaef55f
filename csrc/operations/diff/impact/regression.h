/* The findings and result entries for a job or a workload that a change keeps from running. */
#ifndef ACCEL_OPERATIONS_DIFF_IMPACT_REGRESSION_H
#define ACCEL_OPERATIONS_DIFF_IMPACT_REGRESSION_H

#include "document/findings.h"
#include "document/line_finder.h"

typedef struct {
  const char *verdict;
  int64_t max_replica_count; /* Shown unless it is negative. */
} JobOutcome;

typedef struct {
  const char *kind, *name, *environment;
  SourceLocation job_location;
  JobOutcome before, after;
  const char *outcome; /* The predicate of the message: "can no longer run". */
  const char *cause;   /* A clause: "serve is deleted". */
  const char *reason;
  const char *hint;
  SourceLocation location;
  accel_severity severity;
} Regression;

typedef struct {
  Arena *arena; /* The result's. */
  Node *jobs;
  LineFinder line_finder;
} RegressionWriter;

void regression_append_entry(RegressionWriter *writer, const Regression *regression);
void regression_add_finding(Findings *findings, const Regression *regression);
/* Returns a clause for an item of the result's "changes": "serve is replaced (gpu, machine)". */
const char *regression_describe_change(Arena *arena, const Node *change);

extern const Rule rule_job_regression;

#endif
