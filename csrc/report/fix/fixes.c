#include "report/fix/fixes.h"

#include <inttypes.h>

#include "base/hash_map.h"

static void print_edit(Printer *printer, const Node *edit, Style style, const char *label) {
  const char *reason = node_get_string(edit, "reason");
  print_styled(printer, STYLE_BOLD, "%s:%" PRId64 ":%" PRId64 ": ", node_get_string(edit, "file"),
               node_get_integer(edit, "line"), node_get_integer(edit, "column"));
  print_styled(printer, style, "%s:", label);
  if (reason)
    PRINT_STRINGS(printer, " ", reason, " ");
  else
    PRINT_STRINGS(printer, " ", node_get_string(edit, "before"), " -> ",
                  node_get_string(edit, "after"), " ");
  print_styled(printer, STYLE_DIM, "[%s]", node_get_string(edit, "rule"));
  print_newline(printer);
}

static void print_edits(Printer *printer, const Node *fixes) {
  const bool is_dry_run = node_get_boolean(fixes, "dry_run");
  const Node *applied = node_get(fixes, "applied"), *rejected = node_get(fixes, "rejected");
  NODE_FOREACH (edit, applied) {
    if (!is_dry_run) print_edit(printer, edit, STYLE_GREEN, "fixed");
    if (node_get_boolean(edit, "omitted_from_diff"))
      print_edit(printer, edit, STYLE_GREEN, "would be fixed (private, so not in the diff)");
  }
  NODE_FOREACH (edit, rejected) print_edit(printer, edit, STYLE_YELLOW, "not fixed");
  const size_t count = node_get_child_count(applied);
  const int64_t file_count = node_get_integer(fixes, "files");
  print_styled(printer, STYLE_PLAIN, "%zu fix%s %s", count, count == 1 ? "" : "es",
               is_dry_run ? "would be applied" : "applied");
  if (file_count)
    print_styled(printer, STYLE_PLAIN, " in %" PRId64 " file%s", file_count,
                 get_plural_suffix(file_count));
  if (node_get_child_count(rejected))
    print_styled(printer, STYLE_PLAIN, ", %zu rejected", rejected->count);
  print_newline(printer);
}

static const char *make_location_key(Arena *arena, const Node *item) {
  return string_format(arena, "%s:%" PRId64 ":%" PRId64, node_get_string(item, "file"),
                       node_get_integer(item, "line"), node_get_integer(item, "column"));
}

/* Counts each literal once, and omits those that were rejected or have no file. */
static void print_fixable_counts(Printer *printer, const Node *result) {
  Arena *arena = printer->arena;
  HashMap seen_locations = {};
  NODE_FOREACH (edit, node_get(node_get(result, "fixes"), "rejected"))
    hash_map_add_key(arena, &seen_locations, make_location_key(arena, edit));
  size_t safe_count = 0, unsafe_count = 0;
  NODE_FOREACH (finding, node_get(result, "findings")) {
    const Node *fix = node_get(finding, "fix");
    if (fix && *node_get_string(finding, "file") != '<' &&
        hash_map_add_key(arena, &seen_locations, make_location_key(arena, finding)))
      ++*(node_get_boolean(fix, "safe") ? &safe_count : &unsafe_count);
  }
  if (safe_count && unsafe_count)
    print_line(printer, "%zu fixable with --fix, and %zu more with --fix --unsafe-fixes",
               safe_count, unsafe_count);
  else if (safe_count || unsafe_count)
    print_line(printer, "%zu fixable with --fix%s", safe_count + unsafe_count,
               unsafe_count ? " --unsafe-fixes" : "");
}

void report_fixes(Printer *printer, const Node *result) {
  const Node *fixes = node_get(result, "fixes");
  if (fixes) print_edits(printer, fixes);
  print_fixable_counts(printer, result);
}

static Style get_diff_line_style(const char *line) {
  if (string_starts_with_any(line, STRING_ARRAY("--- a/", "+++ b/", "--- \"a/", "+++ \"b/")))
    return STYLE_BOLD;
  switch (*line) {
  case '-': return STYLE_RED;
  case '+': return STYLE_GREEN;
  case '@': return STYLE_CYAN;
  default: return STYLE_PLAIN;
  }
}

/* Keeps the tabs, and omits the CR of a CRLF. Other control characters are escaped. */
static void print_diff_line(Printer *printer, char *line) {
  const Style style = get_diff_line_style(line);
  if (string_ends_with(line, "\r")) line[strlen(line) - 1] = '\0';
  while (line) {
    print_styled(printer, style, "%s", strsep(&line, "\t"));
    buffer_append_char(&printer->out, line ? '\t' : '\n');
  }
}

void report_fix_diff(Printer *printer, const Node *fixes, bool is_terminal) {
  const char *diff = node_get_string(fixes, "diff"), *hex = node_get_string(fixes, "diff_hex");
  if (is_terminal) {
    const StringList lines = string_split(printer->arena, diff, "\n");
    for (size_t i = 0; i < lines.count; i++)
      print_diff_line(printer, string_copy(printer->arena, lines.items[i]));
  } else if (hex) {
    for (; *hex; hex += 2)
      buffer_append_char(&printer->out,
                         (char)(char_parse_hex_digit(hex[0]) * 16 + char_parse_hex_digit(hex[1])));
  } else {
    buffer_append_string(&printer->out, diff);
  }
}
