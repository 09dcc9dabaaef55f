#include "report/findings.h"

#include <inttypes.h>

#include "base/hash_map.h"
#include "report/affected_pools.h"
#include "report/fix/fixes.h"
#include "report/width.h"

typedef struct {
  StringList names; /* The first MAX_LISTED_NAMES. */
  size_t count;
} NameSummary;

/* Identical findings at one location, and their pools and environments. A loop can generate many
 * pools from one line. */
typedef struct {
  const Node *finding;
  NameSummary pools;
  NameSummary environments;
  HashMap seen_names; /* Filled only if there are environments, which repeat the pools. */
} FindingGroup;

static void add_name(Arena *arena, NameSummary *summary, const char *name) {
  if (name && *name && summary->count++ < MAX_LISTED_NAMES)
    *ARRAY_PUSH(arena, &summary->names) = name;
}

static void add_to_group(Arena *arena, FindingGroup *group, const Node *finding) {
  const char *pool_name = node_get_string(finding, "pool"),
             *environment = node_get_string(finding, "environment");
  if (environment && hash_map_add_key(arena, &group->seen_names, environment))
    add_name(arena, &group->environments, environment);
  if (!environment || (pool_name && hash_map_add_key(arena, &group->seen_names, pool_name)))
    add_name(arena, &group->pools, pool_name);
}

static void print_names(Printer *printer, const char *noun, const NameSummary *summary) {
  Arena *arena = printer->arena;
  print_line(
      printer, "  %s%s: %s", noun, get_plural_suffix((int64_t)summary->count),
      string_list_format_summary(arena, &summary->names, summary->names.count, summary->count));
}

static Style get_severity_style(const char *severity) {
  if (string_equal(severity, "error")) return STYLE_RED;
  return string_equal(severity, "warning") ? STYLE_YELLOW : STYLE_CYAN;
}

static void print_heading(Printer *printer, const Node *finding) {
  const char *file = node_get_string(finding, "file"),
             *severity = node_get_string(finding, "severity");
  int64_t line = node_get_integer(finding, "line"), column = node_get_integer(finding, "column");
  const char *key_path = finding_get_locating_key_path(finding);
  if (file && key_path)
    print_styled(printer, STYLE_BOLD, "%s: %s: ", file, key_path);
  else if (file && !line)
    print_styled(printer, STYLE_BOLD, "%s: ", file);
  else if (file && node_get_boolean(finding, "whole_line"))
    print_styled(printer, STYLE_BOLD, "%s:%" PRId64 ": ", file, line);
  else if (file)
    print_styled(printer, STYLE_BOLD, "%s:%" PRId64 ":%" PRId64 ": ", file, line, column);
  print_styled(printer, get_severity_style(severity), "%s:", severity);
  print_styled(printer, STYLE_PLAIN, " %s ", node_get_string(finding, "message"));
  print_styled(printer, STYLE_DIM, "[%s]", node_get_string(finding, "rule"));
  print_newline(printer);
}

/* Returns the terminal width of `line` before the 1-based `column`. */
static size_t measure_prefix_width(Arena *arena, const char *line, int64_t column) {
  const char *end = line, *line_end = line + strlen(line);
  for (; column > 1 && end < line_end; column--) end += utf8_get_char_length(end, line_end);
  Buffer escaped_prefix = buffer_make(arena);
  buffer_append_escaped(&escaped_prefix, string_copy_slice(arena, line, (size_t)(end - line)));
  return text_measure_width(buffer_get_string(&escaped_prefix)) + (size_t)(column - 1);
}

/* Returns a marker such as "   ^~~~" for the part of the finding's range that is on `line`. */
static const char *format_underline(Arena *arena, const Node *finding, const char *line) {
  size_t start = measure_prefix_width(arena, line, node_get_integer(finding, "column")),
         end = start;
  int64_t end_line = node_get_integer(finding, "end_line");
  if (end_line == node_get_integer(finding, "line"))
    end = measure_prefix_width(arena, line, node_get_integer(finding, "end_column"));
  else if (end_line)
    end = measure_prefix_width(arena, line, (int64_t)utf8_count_chars(line, strlen(line)) + 1);
  Buffer underline = buffer_make(arena);
  buffer_append_repeated(&underline, ' ', start);
  buffer_append_char(&underline, '^');
  if (end > start) buffer_append_repeated(&underline, '~', end - start - 1);
  return buffer_get_string(&underline);
}

static void print_excerpt(Printer *printer, const Node *finding, const char *excerpt) {
  char *text = string_copy(printer->arena, excerpt);
  for (char *tab = text; (tab = strchr(tab, '\t'));)
    *tab = ' '; /* Column numbers count a tab as 1. */
  const char *line_number_text =
      string_format(printer->arena, "%5" PRId64, node_get_integer(finding, "line"));
  print_styled(printer, STYLE_DIM, "%s | ", line_number_text);
  print_line(printer, "%s", text);
  if (node_get_boolean(finding, "whole_line")) return;
  print_styled(printer, STYLE_DIM, "%*s | ", (int)strlen(line_number_text), "");
  print_styled(printer, get_severity_style(node_get_string(finding, "severity")), "%s",
               format_underline(printer->arena, finding, text));
  print_newline(printer);
}

static bool contains_quoted_name(Arena *arena, const char *excerpt, const char *name) {
  return excerpt && strstr(excerpt, string_format(arena, "\"%s\"", name));
}

static void print_group(Printer *printer, FindingGroup *group) {
  Arena *arena = printer->arena;
  const Node *finding = group->finding;
  const char *excerpt = node_get_string(finding, "excerpt"),
             *hint = node_get_string(finding, "hint");
  print_heading(printer, finding);
  if (excerpt) print_excerpt(printer, finding, excerpt);
  const char *affected_pools = report_format_affected_pools(arena, finding);
  if (affected_pools)
    print_line(printer, "  %s", affected_pools);
  else if (group->pools.count > 1 ||
           (group->pools.count == 1 &&
            !contains_quoted_name(arena, excerpt, group->pools.names.items[0])))
    print_names(printer, "pool", &group->pools);
  if (group->environments.count) print_names(printer, "environment", &group->environments);
  if (!hint) return;
  print_styled(printer, STYLE_GREEN, "  hint:");
  print_line(printer, " %s", hint);
}

static bool has_same_key_path(const Node *a, const Node *b) {
  const char *first = finding_get_locating_key_path(a), *second = finding_get_locating_key_path(b);
  return first == second || string_equal(first, second);
}

static bool has_same_location(const Node *a, const Node *b) {
  return b && node_get_integer(a, "line") == node_get_integer(b, "line") &&
         node_get_integer(a, "column") == node_get_integer(b, "column") &&
         string_equal(node_get_string(a, "file"), node_get_string(b, "file")) &&
         has_same_key_path(a, b);
}

static const char *make_group_key(Arena *arena, const Node *finding) {
  const char *hint = node_get_string(finding, "hint");
  return string_format(arena, "%s\n%s\n%s", node_get_string(finding, "severity"),
                       node_get_string(finding, "message"), hint ? hint : "");
}

/* Prints the findings at the location of `first`, and returns the next finding. */
static const Node *print_location_findings(Printer *printer, const Node *first) {
  Arena *arena = printer->arena;
  ARRAY(FindingGroup *) groups = {};
  HashMap groups_by_key = {};
  const bool is_only_finding = !has_same_location(first, first->next);
  const Node *finding = first;
  do {
    const char *key = is_only_finding ? nullptr : make_group_key(arena, finding);
    FindingGroup *group = key ? (FindingGroup *)hash_map_get(&groups_by_key, key) : nullptr;
    if (!group) {
      group = ARENA_NEW(arena, FindingGroup);
      group->finding = finding;
      *ARRAY_PUSH(arena, &groups) = group;
      if (key) hash_map_put(arena, &groups_by_key, key, group);
    }
    add_to_group(arena, group, finding);
    finding = finding->next;
  } while (has_same_location(first, finding));
  for (size_t i = 0; i < groups.count; i++) print_group(printer, groups.items[i]);
  return finding;
}

void report_findings(Printer *printer, const Node *result) {
  Arena *parent_arena = printer->arena;
  printer->arena = arena_new_child(parent_arena);
  for (const Node *finding = node_get_first_child(node_get(result, "findings")); finding;) {
    finding = print_location_findings(printer, finding);
    arena_release(printer->arena, (ArenaMark){});
  }
  printer->arena = parent_arena;
}

static void append_count(Buffer *summary, int64_t count, const char *noun) {
  if (count)
    buffer_append_format(summary, "%s%" PRId64 " %s%s", summary->length ? ", " : "", count, noun,
                         get_plural_suffix(count));
}

const char *report_format_finding_counts(Arena *arena, int64_t error_count, int64_t warning_count,
                                         int64_t note_count) {
  Buffer summary = buffer_make(arena);
  if (!error_count) buffer_append_string(&summary, "no errors");
  append_count(&summary, error_count, "error");
  append_count(&summary, warning_count, "warning");
  append_count(&summary, note_count, "note");
  return buffer_get_string(&summary);
}

/* Prints the findings and a summary line. */
static void print_check_result(Printer *printer, const Node *result) {
  int64_t pool_count = node_get_integer(result, "pools"),
          file_count = node_get_integer(result, "files");
  int64_t error_count = node_get_integer(result, "errors");
  int64_t partly_checked_count = node_get_integer(result, "partly_checked");
  report_findings(printer, result);
  report_fixes(printer, result);
  print_styled(printer, STYLE_PLAIN, "%" PRId64 " pool%s", pool_count,
               get_plural_suffix(pool_count));
  const int64_t job_count = node_get_integer(result, "jobs");
  if (job_count)
    print_styled(printer, STYLE_PLAIN, " and %" PRId64 " job%s", job_count,
                 get_plural_suffix(job_count));
  const int64_t incomplete_job_count = node_get_integer(result, "incomplete_jobs");
  if (incomplete_job_count)
    print_styled(printer, STYLE_PLAIN, " (%" PRId64 " incomplete)", incomplete_job_count);
  const int64_t limits_count = node_get_integer(result, "resource_limits");
  if (limits_count)
    print_styled(printer, STYLE_PLAIN, " and %" PRId64 " set%s of resource limits", limits_count,
                 get_plural_suffix(limits_count));
  const int64_t mig_config_count = node_get_integer(result, "mig_configs"),
                partly_checked_mig_count = node_get_integer(result, "partly_checked_mig_configs");
  if (mig_config_count)
    print_styled(printer, STYLE_PLAIN, " and %" PRId64 " MIG config%s", mig_config_count,
                 get_plural_suffix(mig_config_count));
  if (partly_checked_mig_count)
    print_styled(printer, STYLE_PLAIN, " (%" PRId64 " only partly checked)",
                 partly_checked_mig_count);
  if (file_count)
    print_styled(printer, STYLE_PLAIN, " in %" PRId64 " file%s", file_count,
                 get_plural_suffix(file_count));
  if (partly_checked_count)
    print_styled(printer, STYLE_PLAIN, ", %" PRId64 " only partly checked", partly_checked_count);
  print_styled(printer, STYLE_PLAIN, ": ");
  print_styled(printer, node_get_boolean(result, "ok") ? STYLE_GREEN : STYLE_RED, "%s",
               report_format_finding_counts(printer->arena, error_count,
                                            node_get_integer(result, "warnings"),
                                            node_get_integer(result, "notes")));
  print_line(printer, " (rules as of %s)", node_get_string(result, "as_of"));
}

const ReportFormat check_formats[] = {{"text", print_check_result},
                                      {"sarif", report_sarif},
                                      {"github", report_github_annotations},
                                      {}};
const ReportFormat render_formats[] = {{"text", report_findings}, {}};
