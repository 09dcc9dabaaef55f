#include "report/diff/markdown.h"

#include "document/findings.h"
#include "report/affected_pools.h"
#include "report/diff/markdown_text.h"
#include "report/diff/phrases.h"
#include "report/diff/quantities.h"
#include "report/findings.h"

/* A CI job finds its earlier comment by this line. */
#define COMMENT_MARKER "<!-- accel-diff -->"
#define ARROW "→"

/* GitHub rejects a comment of more than 65,536 characters. These limits leave about 5,000 for the
 * headings and for the caller's own text. */
enum {
  MAX_POOL_TABLE_BYTES = 12'000,
  MAX_TOTALS_BYTES = 2'000,
  MAX_FINDINGS_BYTES = 18'000,
  MAX_JOBS_BYTES = 4'000,
  MAX_QUOTAS_BYTES = 4'000,
  MAX_DETAILS_BYTES = 18'000,
};

/* A list of items that omits all from the first that exceeds its size limit. */
typedef struct {
  Buffer *out;
  Arena *item_arena; /* Released after each item. */
  size_t remaining_bytes;
  size_t omitted_count;
} Section;

static Section begin_section(Printer *printer, const char *header, size_t max_bytes) {
  buffer_append_string(&printer->out, header);
  return (Section){.out = &printer->out,
                   .item_arena = arena_new_child(printer->arena),
                   .remaining_bytes = max_bytes};
}

/* `format` returns whole lines. */
static void add_item(Section *section, const Node *item,
                     const char *(*format)(Arena *arena, const Node *item)) {
  const char *text = section->omitted_count ? nullptr : format(section->item_arena, item);
  if (text && strlen(text) <= section->remaining_bytes) {
    buffer_append_string(section->out, text);
    section->remaining_bytes -= strlen(text);
  } else {
    section->omitted_count++;
  }
  arena_release(section->item_arena, (ArenaMark){});
}

static void end_section(const Section *section, const char *noun) {
  if (section->omitted_count)
    buffer_append_format(
        section->out, "\n*This comment omits %zu more %s%s; the text and JSON reports have all.*\n",
        section->omitted_count, noun, get_plural_suffix((int64_t)section->omitted_count));
}

static void add_changes(Section *section, const Node *result,
                        const char *(*format)(Arena *arena, const Node *change),
                        bool (*is_listed)(const Node *change)) {
  const GroupedChanges groups = diff_group_changes(section->out->arena, result);
  for (size_t group = 0; group < CHANGE_GROUP_COUNT; group++)
    for (size_t i = 0; i < groups.changes[group].count; i++) {
      const Node *change = groups.changes[group].items[i];
      if (!is_listed || is_listed(change)) add_item(section, change, format);
    }
}

/* The table of pools */

static const char *format_action(Arena *arena, const Node *change) {
  const ChangeGroup *group = &diff_change_groups[diff_find_change_group(change)];
  if (group->is_by_provider) return "changed by the provider, not by an edit";
  const char *emphasis = group->is_destructive ? "**" : "";
  return STRING_CONCATENATE(arena, node_get_boolean(change, "uncertain") ? "possibly " : "",
                            emphasis, group->action, emphasis);
}

static const char *format_table_row(Arena *arena, const char *name, const char *action,
                                    const Node *map) {
  const char *gpus = diff_format_gpus(arena, map, ARROW),
             *cost = diff_format_cost(arena, map, ARROW);
  return string_format(arena, "| %s | %s | %s | %s |\n", markdown_format_cell(arena, name), action,
                       gpus ? gpus : "unknown", cost ? cost : "unknown");
}

static const char *format_pool_name(Arena *arena, const Node *change) {
  return markdown_format_code(arena, diff_format_pool_name(arena, change));
}

static const char *format_pool_row(Arena *arena, const Node *change) {
  return format_table_row(arena, format_pool_name(arena, change), format_action(arena, change),
                          change);
}

static const char *format_total_row(Arena *arena, const Node *total) {
  const char *environment = node_get_string(total, "environment");
  const char *name =
      environment
          ? STRING_CONCATENATE(arena, "**All pools** of ",
                               markdown_format_code(arena, path_strip_dot_prefix(environment)))
          : "**All pools**";
  return format_table_row(arena, name, "", total);
}

static void print_pool_table(Printer *printer, const Node *result) {
  Arena *arena = printer->arena;
  Section section =
      begin_section(printer, "\n| Pool | Action | GPUs | Cost per hour |\n|---|---|---|---|\n",
                    MAX_POOL_TABLE_BYTES);
  add_changes(&section, result, format_pool_row, nullptr);
  Section totals = begin_section(printer, "", MAX_TOTALS_BYTES);
  NODE_FOREACH (total, node_get(result, "totals"))
    if (diff_is_total_listed(total)) add_item(&totals, total, format_total_row);
  end_section(&section, "changed pool");
  end_section(&totals, "total");
  buffer_append_string(&printer->out, "\nRanges are from minimum to full size.");
  const StringList notes = diff_list_total_notes(arena, result);
  LIST_FOREACH (Name, note, notes)
    buffer_append_format(&printer->out, " %s", markdown_format_sentence(arena, *note));
  print_newline(printer);
}

/* Findings, jobs and quotas */

static void append_location(Buffer *out, const char *location) {
  if (location) buffer_append_format(out, " at %s", markdown_format_code(out->arena, location));
}

static void append_subitem(Buffer *out, const char *label, const char *text) {
  if (text)
    buffer_append_format(out, "  - %s%s\n", label, markdown_format_sentence(out->arena, text));
}

static const char *format_finding(Arena *arena, const Node *finding) {
  Buffer text = buffer_make(arena);
  buffer_append_format(&text, "- **%s**", node_get_string(finding, "severity"));
  append_location(&text, diff_format_location(arena, finding));
  buffer_append_format(&text, ": %s (%s)\n",
                       markdown_format_sentence(arena, node_get_string(finding, "message")),
                       markdown_format_code(arena, node_get_string(finding, "rule")));
  const char *pool_name = node_get_string(finding, "pool");
  if (node_get(finding, "pools"))
    append_subitem(&text, "it ", report_format_affected_pools(arena, finding));
  else if (pool_name && !strstr(node_get_string(finding, "message"), pool_name))
    append_subitem(&text, "pool: ", pool_name);
  append_subitem(&text, "environment: ", node_get_string(finding, "environment"));
  append_subitem(&text, "hint: ", node_get_string(finding, "hint"));
  return buffer_get_string(&text);
}

static void print_findings(Printer *printer, const Node *findings) {
  static const accel_severity severities[] = {ACCEL_SEVERITY_ERROR, ACCEL_SEVERITY_WARNING,
                                              ACCEL_SEVERITY_NOTE};
  if (!node_get_child_count(findings)) return;
  Section section = begin_section(printer, "\n#### Findings\n\n", MAX_FINDINGS_BYTES);
  for (size_t i = 0; i < COUNT_OF(severities); i++)
    NODE_FOREACH (finding, findings)
      if (string_equal(node_get_string(finding, "severity"), severity_get_name(severities[i])))
        add_item(&section, finding, format_finding);
  end_section(&section, "finding");
}

static const char *format_job(Arena *arena, const Node *job) {
  return string_format(arena, "- %s: %s\n",
                       markdown_format_code(arena, diff_format_job_name(arena, job)),
                       diff_format_job_outcomes(arena, job, ARROW));
}

static const char *format_quota(Arena *arena, const Node *quota) {
  return string_format(arena, "- %s: %s\n",
                       markdown_format_code(arena, diff_format_quota_name(arena, quota)),
                       diff_format_quota_use(arena, quota, ARROW));
}

static void print_list(Printer *printer, const Node *items, const char *header, const char *noun,
                       size_t max_bytes, const char *(*format)(Arena *arena, const Node *item)) {
  if (!node_get_child_count(items)) return;
  Section section = begin_section(printer, header, max_bytes);
  NODE_FOREACH (item, items) add_item(&section, item, format);
  end_section(&section, noun);
}

/* The details of each pool */

static bool has_details(const Node *change) {
  return node_get_child_count(node_get(change, "fields")) || node_get(change, "rollout") ||
         node_get(change, "machine_hourly_usd") || node_get(change, "reason") ||
         node_get(change, "note");
}

static void append_change_row(Buffer *out, const ChangeRow *row) {
  Arena *arena = out->arena;
  buffer_append_format(out, "  - %s: ", markdown_format_sentence(arena, row->label));
  if (row->before)
    buffer_append_format(out, "%s " ARROW " %s", markdown_format_code(arena, row->before),
                         markdown_format_code(arena, row->after));
  else
    buffer_append_string(out, markdown_format_sentence(arena, row->after));
  append_location(out, row->location);
  if (row->remark) buffer_append_format(out, row->is_disruptive ? ", **%s**" : ", %s", row->remark);
  buffer_append_char(out, '\n');
}

static const char *format_details(Arena *arena, const Node *change) {
  Buffer text = buffer_make(arena);
  buffer_append_format(&text, "- %s", format_pool_name(arena, change));
  append_location(&text, diff_format_location(arena, change));
  buffer_append_format(&text, ": %s\n", format_action(arena, change));
  const ChangeRowList rows = diff_list_change_rows(arena, change);
  LIST_FOREACH (ChangeRow, row, rows) append_change_row(&text, row);
  return buffer_get_string(&text);
}

static void print_details(Printer *printer, const Node *result) {
  const Node *change = node_get_first_child(node_get(result, "changes"));
  while (change && !has_details(change)) change = change->next;
  if (!change) return;
  Section section = begin_section(printer, "\n#### What changes\n\n", MAX_DETAILS_BYTES);
  add_changes(&section, result, format_details, has_details);
  end_section(&section, "pool");
}

void diff_print_markdown(Printer *printer, const Node *result) {
  Arena *arena = printer->arena;
  buffer_append_format(&printer->out, COMMENT_MARKER "\n### accel diff: %s\n\n**%s**: %s (%s)\n",
                       diff_format_change_counts(arena, result),
                       node_get_boolean(result, "ok") ? "Passed" : "Failed",
                       diff_format_finding_counts(arena, result), diff_format_dates(arena, result));
  if (node_get_child_count(node_get(result, "changes"))) print_pool_table(printer, result);
  print_findings(printer, node_get(result, "findings"));
  print_list(printer, node_get(result, "jobs"), "\n#### Jobs\n\n", "job", MAX_JOBS_BYTES,
             format_job);
  print_details(printer, result);
  print_list(printer, node_get(result, "quotas"), "\n#### GPU quotas\n\n", "quota",
             MAX_QUOTAS_BYTES, format_quota);
}
