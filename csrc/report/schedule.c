#include "report/schedule.h"

#include <inttypes.h>

#include "base/number.h"
#include "report/findings.h"

/* The JSON output lists all pools and rejections. */
enum { MAX_LISTED_GROUPS = 8, MAX_LISTED_POOL_NAMES = 3, MAX_OUTCOME_KEYS = 3 };

static const struct {
  const char *name;
  Style style;
} verdicts[] = {{"schedulable", STYLE_GREEN},
                {"uncertain", STYLE_YELLOW},
                {"unschedulable", STYLE_RED},
                {"invalid", STYLE_RED}};

static size_t get_verdict_index(const Node *job) {
  size_t index = 0;
  while (index + 1 < COUNT_OF(verdicts) &&
         !string_equal(verdicts[index].name, node_get_string(job, "verdict")))
    index++;
  return index;
}

static void print_heading(Printer *printer, const Node *job) {
  const char *file = node_get_string(job, "file"),
             *environment = node_get_string(job, "environment");
  const int64_t line = node_get_integer(job, "line"), replicas = node_get_integer(job, "replicas");
  if (file && line)
    print_styled(printer, STYLE_BOLD, "%s:%" PRId64 ": ", file, line);
  else if (file)
    print_styled(printer, STYLE_BOLD, "%s: ", file);
  print_styled(printer, STYLE_BOLD, "%s %s", node_get_string(job, "kind"),
               node_get_string(job, "name"));
  if (environment) print_styled(printer, STYLE_PLAIN, " [%s]", environment);
  if (replicas > 1) print_styled(printer, STYLE_PLAIN, ", %" PRId64 " replicas", replicas);
  print_styled(printer, STYLE_PLAIN, ": ");
  const size_t index = get_verdict_index(job);
  print_styled(printer, verdicts[index].style, "%s", verdicts[index].name);
  print_newline(printer);
}

static void print_issue(Printer *printer, const char *prefix, const Node *issue) {
  const int64_t line = node_get_integer(issue, "line");
  PRINT_STRINGS(printer, prefix, node_get_string(issue, "message"));
  if (line) PRINT_STRINGS(printer, " (line ", integer_format(printer->arena, line), ")");
  print_newline(printer);
}

/* The members of an entry that have the `outcome_keys` of its format. An absent one is nullptr. */
typedef struct {
  const Node *members[MAX_OUTCOME_KEYS];
} Outcome;

/* Entries of a job's pools or rejections that differ only in their pools. */
typedef struct {
  const Node *entry;
  Outcome outcome;
  StringList pool_names; /* The first MAX_LISTED_POOL_NAMES. */
  size_t count;
} EntryGroup;

typedef struct {
  const char *noun;
  const char *name_key;
  const char *const *outcome_keys; /* Equal in all entries of a group. */
  void (*print_group)(Printer *printer, const EntryGroup *group);
} EntryFormat;

static const char *format_pool_names(Arena *arena, const EntryGroup *group) {
  return string_list_format_summary(arena, &group->pool_names, group->pool_names.count,
                                    group->count);
}

static void print_fit_group(Printer *printer, const EntryGroup *group) {
  const Node *reasons = node_get(group->entry, "reasons");
  const int64_t per_node = node_get_integer(group->entry, "per_node"),
                max_count = node_get_integer(group->entry, "max_replicas");
  Arena *arena = printer->arena;
  PRINT_STRINGS(printer, reasons ? "  may fit " : "  fits ", format_pool_names(arena, group));
  if (per_node) PRINT_STRINGS(printer, ": ", integer_format(arena, per_node), " per node");
  if (max_count)
    PRINT_STRINGS(printer, per_node ? ", " : ": ", integer_format(arena, max_count), " at most",
                  group->count > 1 ? " on each" : "");
  print_newline(printer);
  NODE_FOREACH (reason, reasons) print_issue(printer, "    ", reason);
}

static void print_rejection_group(Printer *printer, const EntryGroup *group) {
  PRINT_STRINGS(printer, "  not ", format_pool_names(printer->arena, group));
  print_issue(printer, ": ", group->entry);
}

static const EntryFormat fit_format = {
    "pools", "name", STRING_ARRAY("per_node", "max_replicas", "reasons"), print_fit_group};
static const EntryFormat rejection_format = {"rejections", "pool", STRING_ARRAY("message", "line"),
                                             print_rejection_group};

static Outcome get_outcome(const Node *entry, const EntryFormat *format) {
  Outcome outcome = {};
  for (size_t i = 0; format->outcome_keys[i]; i++)
    outcome.members[i] = node_get(entry, format->outcome_keys[i]);
  return outcome;
}

static bool are_outcomes_equal(const Outcome *a, const Outcome *b) {
  for (size_t i = 0; i < MAX_OUTCOME_KEYS; i++)
    if (!node_equal(a->members[i], b->members[i])) return false;
  return true;
}

/* Returns `group_count` if there is none. Most equal entries share their last node. */
static size_t find_group(const EntryGroup *groups, size_t group_count, const Node *entry,
                         const EntryFormat *format) {
  for (size_t i = 0; i < group_count; i++)
    if (groups[i].entry->last == entry->last) return i;
  const Outcome outcome = get_outcome(entry, format);
  for (size_t i = 0; i < group_count; i++)
    if (are_outcomes_equal(&groups[i].outcome, &outcome)) return i;
  return group_count;
}

static void add_to_group(Arena *arena, EntryGroup *group, const Node *entry, const char *name_key) {
  if (group->count++ >= MAX_LISTED_POOL_NAMES) return;
  const char *name = node_get_string(entry, name_key),
             *environment = node_get_string(entry, "environment");
  if (!name) name = "";
  const char *parent_name = node_get_string(entry, "parent");
  if (parent_name) name = string_format(arena, "%s in %s", name, parent_name);
  *ARRAY_PUSH(arena, &group->pool_names) =
      environment ? string_format(arena, "%s [%s]", name, environment) : name;
}

static void print_entries(Printer *printer, const Node *entries, const EntryFormat *format) {
  EntryGroup groups[MAX_LISTED_GROUPS] = {};
  size_t group_count = 0, omitted_count = 0;
  NODE_FOREACH (entry, entries) {
    if (!node_is(entry, NODE_MAP)) continue;
    const size_t index = find_group(groups, group_count, entry, format);
    if (index == MAX_LISTED_GROUPS) {
      omitted_count++;
      continue;
    }
    if (index == group_count)
      groups[group_count++] = (EntryGroup){.entry = entry, .outcome = get_outcome(entry, format)};
    add_to_group(printer->arena, &groups[index], entry, format->name_key);
  }
  for (size_t i = 0; i < group_count; i++) format->print_group(printer, &groups[i]);
  if (omitted_count) print_line(printer, "  and %zu more %s", omitted_count, format->noun);
}

static void print_summary(Printer *printer, const Node *result) {
  const Node *jobs = node_get(result, "jobs");
  size_t counts[COUNT_OF(verdicts)] = {};
  NODE_FOREACH (job, jobs) counts[get_verdict_index(job)]++;
  print_styled(printer, STYLE_PLAIN, "%zu job%s", jobs->count,
               get_plural_suffix((int64_t)jobs->count));
  const char *separator = ": ";
  for (size_t i = 0; i < COUNT_OF(verdicts); i++) {
    if (!counts[i]) continue;
    print_styled(printer, STYLE_PLAIN, "%s", separator);
    print_styled(printer, verdicts[i].style, "%zu %s", counts[i], verdicts[i].name);
    separator = ", ";
  }
  print_line(printer, " (rules as of %s)", node_get_string(result, "as_of"));
}

static void print_schedule_result(Printer *printer, const Node *result) {
  Arena *parent_arena = printer->arena;
  printer->arena = arena_new_child(parent_arena);
  NODE_FOREACH (job, node_get(result, "jobs")) {
    print_heading(printer, job);
    NODE_FOREACH (reason, node_get(job, "reasons")) print_issue(printer, "  ", reason);
    print_entries(printer, node_get(job, "pools"), &fit_format);
    print_entries(printer, node_get(job, "rejections"), &rejection_format);
    print_newline(printer);
    printer_flush_if_full(printer);
    arena_release(printer->arena, (ArenaMark){});
  }
  printer->arena = parent_arena;
  report_findings(printer, result);
  print_summary(printer, result);
}

const ReportFormat schedule_formats[] = {{"text", print_schedule_result},
                                         {"sarif", report_sarif},
                                         {"github", report_github_annotations},
                                         {}};
