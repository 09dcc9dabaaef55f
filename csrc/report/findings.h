/* Prints the "findings" list of a result. */
#ifndef ACCEL_REPORT_FINDINGS_H
#define ACCEL_REPORT_FINDINGS_H

#include "report/printer.h"

/* Prints each finding with its location, source line and hint. */
void report_findings(Printer *printer, const Node *result);
/* Returns "no errors, 2 warnings". */
const char *report_format_finding_counts(Arena *arena, int64_t error_count, int64_t warning_count,
                                         int64_t note_count);
void report_sarif(Printer *printer, const Node *result);
/* Prints each finding as a GitHub Actions workflow command. */
void report_github_annotations(Printer *printer, const Node *result);

/* Returns `path` without a leading "./", as code hosts name a repository's files. */
static inline const char *path_strip_dot_prefix(const char *path) {
  const char *stripped_path = string_strip_prefix(path, "./");
  return stripped_path ? stripped_path : path;
}

/* Returns the key path of a finding that has no line to locate it, or nullptr. */
static inline const char *finding_get_locating_key_path(const Node *finding) {
  return node_get_integer(finding, "line") ? nullptr : node_get_string(finding, "key_path");
}

extern const ReportFormat check_formats[];
/* Prints only the findings; the rendered output is in the result value. */
extern const ReportFormat render_formats[];

#endif
