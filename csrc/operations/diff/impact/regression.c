#include "operations/diff/impact/regression.h"

#include "base/strings.h"
#include "report/summary.h"

const Rule rule_job_regression = {
    .id = "job-regression",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "A job or a pool's workload that could run before a change still can",
    .reason = "It is also an error if all replicas fitted and no longer do, unless they are a "
              "batch Job's, which can wait. It is a warning if the verdict becomes uncertain, or "
              "if a DaemonSet loses only some of its pools.",
    .sources = {"docs/reference/diff.md"},
};

void regression_append_entry(RegressionWriter *writer, const Regression *regression) {
  Arena *arena = writer->arena;
  const SourceLocation location = location_resolve(regression->job_location);
  Node *map = summary_append_named_map(arena, writer->jobs, "name", regression->name);
  node_add_string(arena, map, "kind", regression->kind);
  node_add_string(arena, map, "file", location.source ? location.source->name : nullptr);
  summary_add_if_positive(arena, map, "line", line_finder_get_line(&writer->line_finder, location));
  node_add_string(arena, map, "environment", regression->environment);
  Node *verdicts = node_add_map(arena, map, "verdict");
  node_add_string(arena, verdicts, "before", regression->before.verdict);
  node_add_string(arena, verdicts, "after", regression->after.verdict);
  const int64_t old_count = regression->before.max_replica_count,
                new_count = regression->after.max_replica_count;
  if (old_count < 0 && new_count < 0) return;
  Node *counts = node_add_map(arena, map, "max_replicas");
  if (old_count >= 0) node_add_integer(arena, counts, "before", old_count);
  if (new_count >= 0) node_add_integer(arena, counts, "after", new_count);
}

void regression_add_finding(Findings *findings, const Regression *regression) {
  Finding *finding =
      findings_add(findings, &rule_job_regression,
                   regression->location.source ? regression->location : regression->job_location,
                   "%s %s %s after %s: %s", regression->kind, regression->name, regression->outcome,
                   regression->cause, regression->reason);
  finding->severity = regression->severity;
  finding->pool_location = regression->job_location;
  finding->environment = regression->environment;
  if (regression->hint) findings_set_hint(findings, "%s", regression->hint);
}

const char *regression_describe_change(Arena *arena, const Node *change) {
  enum { MAX_LISTED_FIELD_COUNT = 4 };
  const char *name = node_get_string(change, "pool"), *action = node_get_string(change, "action");
  if (!name) name = "a pool";
  if (string_equal(action, "delete")) return string_format(arena, "%s is deleted", name);
  const bool is_by_provider = node_get_boolean(change, "by_provider");
  StringList field_names = {};
  NODE_FOREACH (field, node_get(change, "fields"))
    if (is_by_provider || node_get_boolean(field, "by_provider") ||
        !string_equal(node_get_string(field, "kind"), "derived"))
      *ARRAY_PUSH(arena, &field_names) = node_get_string(field, "field");
  const char *clause =
      is_by_provider ? string_format(arena, "the provider changed %s", name)
                     : string_format(arena, "%s is %s", name,
                                     string_equal(action, "replace") ? "replaced" : "updated");
  if (!field_names.count) return clause;
  return string_format(arena, "%s (%s)", clause,
                       string_list_format_summary(arena, &field_names,
                                                  field_names.count < MAX_LISTED_FIELD_COUNT
                                                      ? field_names.count
                                                      : MAX_LISTED_FIELD_COUNT,
                                                  field_names.count));
}
