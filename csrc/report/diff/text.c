/* The text report of `diff`. */
#include "report/diff/diff.h"

#include "catalog/provider.h"
#include "report/diff/markdown.h"
#include "report/diff/phrases.h"
#include "report/diff/quantities.h"
#include "report/findings.h"

#define ARROW "->"

static const Grid property_grid = {.column_count = 2, .indent = 2};

static const char *format_row_value(Arena *arena, const ChangeRow *row) {
  const char *value =
      row->before ? STRING_CONCATENATE(arena, row->before, " " ARROW " ", row->after) : row->after;
  if (row->remark && row->location)
    return STRING_CONCATENATE(arena, value, "  (", row->remark, ", ", row->location, ")");
  const char *comment = row->remark ? row->remark : row->location;
  return comment ? STRING_CONCATENATE(arena, value, "  (", comment, ")") : value;
}

static void add_quantities(Printer *printer, Grid *grid, const Node *map) {
  Arena *arena = printer->arena;
  grid_add_property(printer, grid, "GPUs", diff_format_gpus(arena, map, ARROW));
  grid_add_property(printer, grid, "cost per hour", diff_format_cost(arena, map, ARROW));
}

static void print_change(Printer *printer, const ChangeGroup *group, const Node *change) {
  Arena *arena = printer->arena;
  const Provider *provider = provider_find(node_get_string(change, "provider"));
  const char *location = diff_format_location(arena, change);
  print_styled(printer, group->style, "%s%s ",
               node_get_boolean(change, "uncertain") ? "possibly " : "", group->action);
  print_styled(printer, STYLE_BOLD, "%s", diff_format_pool_name(arena, change));
  PRINT_STRINGS(printer, ": ", provider->display_name, " ", provider->pool_noun);
  if (location) PRINT_STRINGS(printer, " at ", location);
  if (group->is_by_provider) PRINT_STRINGS(printer, " (changed by the provider, not by an edit)");
  print_newline(printer);
  Grid grid = property_grid;
  const ChangeRowList rows = diff_list_change_rows(arena, change);
  LIST_FOREACH (ChangeRow, row, rows)
    grid_add_property(printer, &grid, row->label, format_row_value(arena, row));
  add_quantities(printer, &grid, change);
  print_grid(printer, &grid);
  print_newline(printer);
}

static void print_changes(Printer *printer, const Node *result) {
  Arena *parent_arena = printer->arena;
  const GroupedChanges groups = diff_group_changes(parent_arena, result);
  printer->arena = arena_new_child(parent_arena);
  for (size_t group = 0; group < CHANGE_GROUP_COUNT; group++)
    for (size_t i = 0; i < groups.changes[group].count; i++) {
      print_change(printer, &diff_change_groups[group], groups.changes[group].items[i]);
      printer_flush_if_full(printer);
      arena_release(printer->arena, (ArenaMark){});
    }
  printer->arena = parent_arena;
}

/* Prints the rows that `grid` has, and starts an empty one under `heading`. */
static void begin_table(Printer *printer, Grid *grid, const char *heading) {
  print_grid(printer, grid);
  *grid = property_grid;
  print_styled(printer, STYLE_BOLD, "%s", heading);
  print_newline(printer);
}

static void print_totals(Printer *printer, const Node *result) {
  Arena *arena = printer->arena;
  if (!node_get_child_count(node_get(result, "changes"))) return;
  const Node *totals = node_get(result, "totals"), *quotas = node_get(result, "quotas");
  Grid grid = property_grid;
  NODE_FOREACH (total, totals) {
    if (!diff_is_total_listed(total)) continue;
    begin_table(printer, &grid,
                STRING_CONCATENATE(arena, diff_append_environment(arena, "All pools", total),
                                   ", from minimum to full size"));
    add_quantities(printer, &grid, total);
  }
  if (totals->count > 1 && quotas->count) begin_table(printer, &grid, "GPU quotas");
  NODE_FOREACH (quota, quotas)
    grid_add_property(printer, &grid, "quota",
                      STRING_CONCATENATE(arena, diff_format_quota_name(arena, quota), ": ",
                                         diff_format_quota_use(arena, quota, ARROW)));
  print_grid(printer, &grid);
  const StringList notes = diff_list_total_notes(arena, result);
  LIST_FOREACH (Name, note, notes) print_line(printer, "  %s", *note);
  print_newline(printer);
}

static void print_jobs(Printer *printer, const Node *jobs) {
  Arena *arena = printer->arena;
  if (!node_get_child_count(jobs)) return;
  print_styled(printer, STYLE_BOLD, "Jobs");
  print_newline(printer);
  Grid grid = property_grid;
  NODE_FOREACH (job, jobs)
    grid_add_property(printer, &grid, diff_format_job_name(arena, job),
                      diff_format_job_outcomes(arena, job, ARROW));
  print_grid(printer, &grid);
  print_newline(printer);
}

static void print_diff_result(Printer *printer, const Node *result) {
  Arena *arena = printer->arena;
  print_changes(printer, result);
  print_totals(printer, result);
  print_jobs(printer, node_get(result, "jobs"));
  report_findings(printer, result);
  PRINT_STRINGS(printer, diff_format_change_counts(arena, result), ": ");
  print_styled(printer, node_get_boolean(result, "ok") ? STYLE_GREEN : STYLE_RED, "%s",
               diff_format_finding_counts(arena, result));
  print_line(printer, " (%s)", diff_format_dates(arena, result));
}

const ReportFormat diff_formats[] = {{"text", print_diff_result},
                                     {"markdown", diff_print_markdown},
                                     {"sarif", report_sarif},
                                     {"github", report_github_annotations},
                                     {}};
