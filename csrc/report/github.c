/* Prints workflow commands, which GitHub Actions shows as annotations on the source lines. */
#include <inttypes.h>

#include "report/affected_pools.h"
#include "report/findings.h"

/* Percent-encodes `encoded_chars`, the only characters that the runner decodes. Newlines are
 * already escaped by buffer_append_escaped. */
static void write_escaped(Printer *printer, const char *text, const char *encoded_chars) {
  Buffer printable_text = buffer_make(printer->arena);
  buffer_append_escaped(&printable_text, text);
  for (const char *c = buffer_get_string(&printable_text); *c; c++)
    if (strchr(encoded_chars, *c))
      buffer_append_format(&printer->out, "%%%02X", *c);
    else
      buffer_append_char(&printer->out, *c);
}

static void write_message_text(Printer *printer, const char *text) {
  write_escaped(printer, text, "%");
}
static void write_property_value(Printer *printer, const char *text) {
  write_escaped(printer, text, "%:,");
}

static void write_nonzero_property(Printer *printer, const char *name, int64_t number) {
  if (number) buffer_append_format(&printer->out, "%s=%" PRId64 ",", name, number);
}

/* GitHub accepts columns only for a range on one line. Its endColumn is exclusive. */
static void write_location(Printer *printer, const Node *finding) {
  const char *file = node_get_string(finding, "file");
  if (!file) return;
  buffer_append_string(&printer->out, "file=");
  write_property_value(printer, path_strip_dot_prefix(file));
  buffer_append_char(&printer->out, ',');
  int64_t line = node_get_integer(finding, "line"),
          end_line = node_get_integer(finding, "end_line");
  bool has_columns = end_line <= line;
  write_nonzero_property(printer, "line", line);
  if (has_columns) write_nonzero_property(printer, "col", node_get_integer(finding, "column"));
  write_nonzero_property(printer, "endLine", end_line);
  if (has_columns)
    write_nonzero_property(printer, "endColumn", node_get_integer(finding, "end_column"));
}

/* Adds a line to the message, unless `text` is nullptr. */
static void write_detail(Printer *printer, const char *label, const char *text) {
  if (!text) return;
  buffer_append_format(&printer->out, "%%0A%s", label);
  write_message_text(printer, text);
}

void report_github_annotations(Printer *printer, const Node *result) {
  NODE_FOREACH (finding, node_get(result, "findings")) {
    const char *severity = node_get_string(finding, "severity");
    buffer_append_format(&printer->out, "::%s ",
                         string_equal(severity, "note") ? "notice" : severity);
    write_location(printer, finding);
    buffer_append_string(&printer->out, "title=");
    write_property_value(printer, node_get_string(finding, "rule"));
    buffer_append_string(&printer->out, "::");
    write_message_text(printer, node_get_string(finding, "message"));
    const char *affected_pools = report_format_affected_pools(printer->arena, finding);
    write_detail(printer, "", affected_pools);
    /* One line of Lua may create many pools. */
    if (!affected_pools && node_get_boolean(finding, "whole_line"))
      write_detail(printer, "pool: ", node_get_string(finding, "pool"));
    write_detail(printer, "key path: ", finding_get_locating_key_path(finding));
    write_detail(printer, "environment: ", node_get_string(finding, "environment"));
    write_detail(printer, "hint: ", node_get_string(finding, "hint"));
    print_newline(printer);
  }
}
