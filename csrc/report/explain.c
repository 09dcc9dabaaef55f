#include "report/explain.h"

enum { INDENT = 2 };

static void print_text_rule(Printer *printer, const Node *rule) {
  print_styled(printer, STYLE_BOLD, "%s", node_get_string(rule, "id"));
  print_line(printer, " (%s)", node_get_string(rule, "severity"));
  print_wrapped(printer, INDENT,
                string_format(printer->arena, "%s.", node_get_string(rule, "summary")));
  print_newline(printer);
  print_wrapped(printer, INDENT, node_get_string(rule, "reason"));
  print_newline(printer);
  print_styled(printer, STYLE_BOLD, "Sources");
  print_newline(printer);
  NODE_FOREACH (source, node_get(rule, "sources"))
    print_line(printer, "%*s%s", INDENT, "", source->text);
}

static void print_text(Printer *printer, const Node *result) {
  static const char *const headings[] = {"RULE", "SEVERITY", "REQUIREMENT"};
  static const char *const keys[] = {"id", "severity", "summary"};
  const Node *rules = node_get(result, "rules");
  if (!rules) {
    print_text_rule(printer, result);
    return;
  }
  Grid grid = {.column_count = COUNT_OF(keys), .has_header = true};
  grid_add_row(printer, &grid, headings);
  NODE_FOREACH (rule, rules)
    for (size_t i = 0; i < COUNT_OF(keys); i++)
      grid_add_cell(printer, &grid, node_get_string(rule, keys[i]));
  print_grid(printer, &grid);
}

static void print_markdown_rule(Printer *printer, const Node *rule) {
  print_line(printer, "## %s", node_get_string(rule, "id"));
  print_newline(printer);
  print_wrapped(printer, 0,
                string_format(printer->arena, "**%s** (%s). %s", node_get_string(rule, "summary"),
                              node_get_string(rule, "severity"), node_get_string(rule, "reason")));
  print_newline(printer);
  NODE_FOREACH (source, node_get(rule, "sources")) print_line(printer, "- %s", source->text);
}

static void print_markdown(Printer *printer, const Node *result) {
  const Node *rules = node_get(result, "rules");
  if (!rules) {
    print_markdown_rule(printer, result);
    return;
  }
  print_line(printer, "# Rules");
  print_newline(printer);
  print_wrapped(printer, 0,
                "Each rule is listed with its usual severity, its reason and its sources. `accel "
                "explain RULE` prints one, and `--ignore RULE` turns one off. This page is the "
                "output of `accel explain --format markdown`.");
  print_newline(printer);
  print_line(printer, "| Rule | Severity | Requirement |");
  print_line(printer, "|---|---|---|");
  NODE_FOREACH (rule, rules) {
    const char *id = node_get_string(rule, "id");
    print_line(printer, "| [%s](#%s) | %s | %s |", id, id, node_get_string(rule, "severity"),
               node_get_string(rule, "summary"));
  }
  NODE_FOREACH (rule, rules) {
    print_newline(printer);
    print_markdown_rule(printer, rule);
  }
}

const ReportFormat explain_formats[] = {{"text", print_text}, {"markdown", print_markdown}, {}};
