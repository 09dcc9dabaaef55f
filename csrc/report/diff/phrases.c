#include "report/diff/phrases.h"

#include <inttypes.h>

#include "base/hash_map.h"
#include "base/money.h"
#include "base/number.h"
#include "document/findings.h"
#include "report/diff/quantities.h"
#include "report/diff/values.h"
#include "report/findings.h"
#include "report/summary.h"

const ChangeGroup diff_change_groups[CHANGE_GROUP_COUNT] = {
    {"delete", " to delete", STYLE_RED, .is_destructive = true},
    {"replace", " to replace", STYLE_RED, .is_destructive = true},
    {"recreate-nodes", " with nodes to recreate", STYLE_YELLOW, .is_destructive = true},
    {"create", " to create", STYLE_GREEN, .is_destructive = false},
    {"update", " to update", STYLE_CYAN, .is_destructive = false},
    {"update", " changed by the provider", STYLE_CYAN, .is_by_provider = true}};

size_t diff_find_change_group(const Node *change) {
  const char *action = node_get_string(change, "action");
  size_t index = 0;
  while (index + 1 < CHANGE_GROUP_COUNT && !string_equal(diff_change_groups[index].action, action))
    index++;
  /* The provider's changes are the last group, after the other updates. */
  return node_get_boolean(change, "by_provider") ? CHANGE_GROUP_COUNT - 1 : index;
}

GroupedChanges diff_group_changes(Arena *arena, const Node *result) {
  GroupedChanges groups = {};
  NODE_FOREACH (change, node_get(result, "changes")) {
    const size_t index = diff_find_change_group(change);
    *ARRAY_PUSH(arena, &groups.changes[index]) = change;
  }
  return groups;
}

const char *diff_format_location(Arena *arena, const Node *map) {
  const char *file = node_get_string(map, "file");
  const int64_t line = node_get_integer(map, "line");
  if (!file) return nullptr;
  file = path_strip_dot_prefix(file);
  return line ? STRING_CONCATENATE(arena, file, ":", integer_format(arena, line)) : file;
}

const char *diff_append_environment(Arena *arena, const char *name, const Node *map) {
  const char *environment = node_get_string(map, "environment");
  return environment
             ? STRING_CONCATENATE(arena, name, " [", path_strip_dot_prefix(environment), "]")
             : name;
}

const char *diff_format_pool_name(Arena *arena, const Node *change) {
  const char *name = node_get_string(change, "pool");
  if (!name) name = node_get_string(change, "address");
  return diff_append_environment(arena, name ? name : "(no name)", change);
}

const char *diff_format_job_name(Arena *arena, const Node *job) {
  return diff_append_environment(
      arena,
      STRING_CONCATENATE(arena, node_get_string(job, "kind"), " ", node_get_string(job, "name")),
      job);
}

/* Rows */

/* In the order of the rows. */
typedef enum {
  FIELD_REPLACES,
  FIELD_RECREATES_NODES,
  FIELD_UPDATES,
  FIELD_IS_DERIVED,
  FIELD_EFFECT_COUNT
} FieldEffect;

static FieldEffect get_field_effect(const Node *field) {
  const char *action = node_get_string(field, "action");
  if (string_equal(action, "replace")) return FIELD_REPLACES;
  if (string_equal(action, "recreate-nodes")) return FIELD_RECREATES_NODES;
  return string_equal(node_get_string(field, "kind"), "derived") ? FIELD_IS_DERIVED : FIELD_UPDATES;
}

static const char *get_remark(const Node *change, const Node *field, FieldEffect effect) {
  static const char *const certain_remarks[] = {"forces replacement", "recreates nodes", nullptr},
                           *const uncertain_remarks[] = {"may force replacement",
                                                         "may recreate nodes", "may be unchanged"};
  if (effect == FIELD_IS_DERIVED)
    return node_get_boolean(field, "by_provider") && !node_get_boolean(change, "by_provider")
               ? "changed by the provider"
               : "derived";
  if (node_get_boolean(field, "uncertain")) return uncertain_remarks[effect];
  return effect == FIELD_UPDATES && node_get_boolean(field, "unclassified")
             ? "effect on nodes unknown"
             : certain_remarks[effect];
}

static ChangeRow make_field_row(Arena *arena, const Node *change, const Node *field,
                                FieldEffect effect) {
  const char *absent_text = effect == FIELD_IS_DERIVED ? UNKNOWN_TEXT : "(not set)";
  const Node *before = node_get(field, "before"), *after = node_get(field, "after");
  return (ChangeRow){.label = node_get_string(field, "field"),
                     .before = diff_format_value(arena, before, after, absent_text),
                     .after = diff_format_value(arena, after, before, absent_text),
                     .remark = get_remark(change, field, effect),
                     .location = diff_format_location(arena, field),
                     .is_disruptive = effect < FIELD_UPDATES};
}

static void add_text_row(Arena *arena, ChangeRowList *rows, const Node *change, const char *key) {
  const char *text = node_get_string(change, key);
  if (text) *ARRAY_PUSH(arena, rows) = (ChangeRow){.label = key, .after = text};
}

/* `prices` is nullptr, or has at least one side. */
static void add_machine_price_row(Arena *arena, ChangeRowList *rows, const Node *prices) {
  if (!node_get_child_count(prices)) return;
  const char *first = usd_format_dollars(arena, prices->first->float_value),
             *last = usd_format_dollars(arena, prices->last->float_value);
  *ARRAY_PUSH(arena, rows) =
      (ChangeRow){.label = "hourly price per machine",
                  .before = string_equal(first, last) ? nullptr : first,
                  .after = last,
                  .remark = prices->count == 1 ? prices->first->key : nullptr};
}

ChangeRowList diff_list_change_rows(Arena *arena, const Node *change) {
  ChangeRowList rows = {};
  add_text_row(arena, &rows, change, "reason");
  for (FieldEffect effect = 0; effect < FIELD_EFFECT_COUNT; effect++)
    NODE_FOREACH (field, node_get(change, "fields"))
      if (get_field_effect(field) == effect) {
        const ChangeRow row = make_field_row(arena, change, field, effect);
        *ARRAY_PUSH(arena, &rows) = row;
      }
  add_machine_price_row(arena, &rows, node_get(change, "machine_hourly_usd"));
  const Node *rollout = node_get(change, "rollout");
  if (rollout) {
    const ChangeRow row = {
        .label = "extra GPUs",
        .after = diff_format_value(arena, node_get(rollout, "extra_gpus"), nullptr, UNKNOWN_TEXT),
        .remark = STRING_CONCATENATE(arena, "during the ", node_get_string(rollout, "strategy"),
                                     " rollout")};
    *ARRAY_PUSH(arena, &rows) = row;
  }
  add_text_row(arena, &rows, change, "note");
  return rows;
}

/* Summaries */

const char *diff_format_change_counts(Arena *arena, const Node *result) {
  Buffer text = buffer_make(arena);
  const GroupedChanges groups = diff_group_changes(arena, result);
  for (size_t i = 0; i < CHANGE_GROUP_COUNT; i++) {
    const int64_t count = (int64_t)groups.changes[i].count;
    if (!count) continue;
    if (text.length)
      buffer_append_format(&text, ", %" PRId64, count);
    else
      buffer_append_format(&text, "%" PRId64 " pool%s", count, get_plural_suffix(count));
    buffer_append_string(&text, diff_change_groups[i].summary_suffix);
  }
  return text.length ? buffer_get_string(&text) : "no pool changes";
}

const char *diff_format_finding_counts(Arena *arena, const Node *result) {
  int64_t counts[ACCEL_SEVERITY_ERROR + 1] = {};
  NODE_FOREACH (finding, node_get(result, "findings"))
    for (accel_severity severity = ACCEL_SEVERITY_NOTE; severity <= ACCEL_SEVERITY_ERROR;
         severity++)
      counts[severity] +=
          string_equal(node_get_string(finding, "severity"), severity_get_name(severity));
  return report_format_finding_counts(arena, counts[ACCEL_SEVERITY_ERROR],
                                      counts[ACCEL_SEVERITY_WARNING], counts[ACCEL_SEVERITY_NOTE]);
}

const char *diff_format_dates(Arena *arena, const Node *result) {
  const char *date = node_get_string(result, "as_of"),
             *old_date = node_get_string(result, "old_as_of");
  return old_date && !string_equal(old_date, date)
             ? string_format(arena, "rules as of %s, and before as of %s", date, old_date)
             : string_format(arena, "rules as of %s", date);
}

static void add_omission_note(Arena *arena, StringList *notes, int64_t count,
                              const char *total_name, const char *cause) {
  if (!count) return;
  const char *note = string_format(arena, "The %s omits %" PRId64 " pool%s whose %s unknown.",
                                   total_name, count, get_plural_suffix(count), cause);
  *ARRAY_PUSH(arena, notes) = note;
}

static void add_missing_rate_note(Arena *arena, StringList *notes, const Node *changes) {
  enum { MAX_LISTED_RATE_COUNT = 3 };
  StringList rates = {};
  HashMap rate_set = {};
  NODE_FOREACH (change, changes) {
    const char *rate = node_get_string(change, "missing_rate");
    if (rate && hash_map_add_key(arena, &rate_set, rate)) *ARRAY_PUSH(arena, &rates) = rate;
  }
  if (!rates.count) return;
  const size_t listed_count =
      rates.count < MAX_LISTED_RATE_COUNT ? rates.count : MAX_LISTED_RATE_COUNT;
  const char *note = string_format(
      arena, "The catalog lacks the rate%s of %s.", get_plural_suffix((int64_t)rates.count),
      string_list_format_summary(arena, &rates, listed_count, rates.count));
  *ARRAY_PUSH(arena, notes) = note;
}

bool diff_is_total_listed(const Node *total) {
  return node_get_integer(total, "changed_pools") > 0;
}

StringList diff_list_total_notes(Arena *arena, const Node *result) {
  StringList notes = {};
  const char *date = node_get_string(result, "prices_as_of");
  if (date) {
    const char *note = string_format(arena, "Prices as of %s.", date);
    *ARRAY_PUSH(arena, &notes) = note;
  }
  int64_t uncounted_count = 0, unpriced_count = 0;
  NODE_FOREACH (total, node_get(result, "totals")) {
    if (!diff_is_total_listed(total)) continue;
    uncounted_count += node_get_integer(total, "uncounted_pools");
    unpriced_count += node_get_integer(total, "unpriced_pools");
  }
  add_omission_note(arena, &notes, uncounted_count, "GPU count", "size or GPUs are");
  add_omission_note(arena, &notes, unpriced_count, "cost", "size, region or price is");
  add_missing_rate_note(arena, &notes, node_get(result, "changes"));
  return notes;
}

const char *diff_format_quota_name(Arena *arena, const Node *quota) {
  static const char *const parts[][3] = {
      {"market", "", " "}, {"name", "", ""}, {"region", " in ", ""}, {"account", " of ", ""}};
  Buffer text = buffer_make(arena);
  for (size_t i = 0; i < COUNT_OF(parts); i++) {
    const char *value = node_get_string(quota, parts[i][0]);
    if (value) buffer_append_format(&text, "%s%s%s", parts[i][1], value, parts[i][2]);
  }
  return diff_append_environment(arena, buffer_get_string(&text), quota);
}

const char *diff_format_quota_use(Arena *arena, const Node *quota, const char *arrow) {
  const Node *gpus = node_get(quota, "gpus");
  const char *counts = diff_format_transition(
      arena, diff_format_value(arena, node_get(gpus, "before"), nullptr, UNKNOWN_TEXT),
      diff_format_value(arena, node_get(gpus, "after"), nullptr, UNKNOWN_TEXT), arrow);
  Buffer text = buffer_make(arena);
  buffer_append_format(&text, "%s%s at full size",
                       node_get_boolean(quota, "lower_bound") ? "at least " : "", counts);
  if (node_get(quota, "peak_gpus"))
    buffer_append_format(&text, ", %" PRId64 " during the change",
                         node_get_integer(quota, "peak_gpus"));
  const int64_t uncounted_count = node_get_integer(quota, "uncounted_pools");
  if (uncounted_count)
    buffer_append_format(&text, ", without %" PRId64 " pool%s of unknown size", uncounted_count,
                         get_plural_suffix(uncounted_count));
  if (node_get(quota, "limit"))
    buffer_append_format(&text, "; the limit is %" PRId64, node_get_integer(quota, "limit"));
  if (node_get(quota, "usage"))
    buffer_append_format(&text, ", with %" PRId64 " in use", node_get_integer(quota, "usage"));
  return buffer_get_string(&text);
}

static const char *format_job_outcome(Arena *arena, const Node *job, const char *side) {
  const char *verdict = node_get_string(node_get(job, "verdict"), side);
  const Node *max_count = node_get(node_get(job, "max_replicas"), side);
  return max_count ? string_format(arena, "%s (up to %" PRId64 " replica%s)", verdict,
                                   max_count->integer, get_plural_suffix(max_count->integer))
                   : verdict;
}

const char *diff_format_job_outcomes(Arena *arena, const Node *job, const char *arrow) {
  return diff_format_transition(arena, format_job_outcome(arena, job, "before"),
                                format_job_outcome(arena, job, "after"), arrow);
}
