/* The wording that the text and Markdown reports of `diff` share. Nothing here is escaped. */
#ifndef ACCEL_REPORT_DIFF_PHRASES_H
#define ACCEL_REPORT_DIFF_PHRASES_H

#include "catalog/schema.h"
#include "report/printer.h"

/* The changes that a report lists together. */
typedef struct {
  const char *action;
  const char *summary_suffix; /* Follows the count: " to replace". */
  Style style;
  bool is_by_provider;
  bool is_destructive;
} ChangeGroup;

enum { CHANGE_GROUP_COUNT = 6 };

/* Ordered from most to least disruptive. */
extern const ChangeGroup diff_change_groups[CHANGE_GROUP_COUNT];

/* Returns the index in `diff_change_groups` of the group that contains `change`. */
size_t diff_find_change_group(const Node *change);

typedef struct {
  ARRAY(const Node *) changes[CHANGE_GROUP_COUNT];
} GroupedChanges;

GroupedChanges diff_group_changes(Arena *arena, const Node *result);

/* One value that differs between the two sides. */
typedef struct {
  const char *label;
  const char *before; /* nullptr if only `after` is shown. */
  const char *after;
  const char *remark;   /* The action that the value causes, or who changed it. May be nullptr. */
  const char *location; /* May be nullptr. */
  bool is_disruptive;
} ChangeRow;

typedef ARRAY(ChangeRow) ChangeRowList;

/* Returns the changed fields, the most disruptive first, and then the derived changes. */
ChangeRowList diff_list_change_rows(Arena *arena, const Node *change);

/* Returns "NAME [ENVIRONMENT]", or `name` if `map` has no environment. */
const char *diff_append_environment(Arena *arena, const char *name, const Node *map);
/* Returns the name of the pool of `change`, with its environment. */
const char *diff_format_pool_name(Arena *arena, const Node *change);
/* Returns "FILE:LINE" or "FILE" for a map with those keys, or nullptr. */
const char *diff_format_location(Arena *arena, const Node *map);
/* Returns "1 to replace, 2 to update", or "no changes". */
const char *diff_format_change_counts(Arena *arena, const Node *result);
/* Returns "no errors, 1 warning". */
const char *diff_format_finding_counts(Arena *arena, const Node *result);
/* Returns "rules as of DATE", with the old side's date if that differs. */
const char *diff_format_dates(Arena *arena, const Node *result);
/* Returns whether the reports show an item of "totals". */
bool diff_is_total_listed(const Node *total);
/* Returns sentences that give the date of the prices, and the pools that the totals omit. */
StringList diff_list_total_notes(Arena *arena, const Node *result);
/* Each formats an item of "quotas". */
const char *diff_format_quota_name(Arena *arena, const Node *quota);
const char *diff_format_quota_use(Arena *arena, const Node *quota, const char *arrow);
/* Each formats an item of "jobs". */
const char *diff_format_job_name(Arena *arena, const Node *job);
const char *diff_format_job_outcomes(Arena *arena, const Node *job, const char *arrow);

#endif
