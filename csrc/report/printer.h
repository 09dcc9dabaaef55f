/* Prints text for a terminal. Control characters are always escaped. */
#ifndef ACCEL_REPORT_PRINTER_H
#define ACCEL_REPORT_PRINTER_H

#include "base/buffer_sink.h"
#include "base/strings.h"
#include "document/node.h"

typedef struct {
  Arena *arena;
  Buffer out;
  bool use_color;
  const BufferSink *sink; /* Optional. It may receive the start of a long output, in pieces. */
} Printer;

/* An output format for a result. An array of these ends with a nullptr `name`; "json" needs no
 * entry. */
typedef struct {
  const char *name;
  void (*print)(Printer *printer, const Node *result);
} ReportFormat;

typedef enum {
  STYLE_PLAIN,
  STYLE_BOLD,
  STYLE_DIM,
  STYLE_RED,
  STYLE_YELLOW,
  STYLE_GREEN,
  STYLE_CYAN
} Style;

/* A newline is escaped like any control character; end lines with print_line or print_newline. */
PRINTF_LIKE(3, 4)
void print_styled(Printer *printer, Style style, const char *format, ...);
PRINTF_LIKE(2, 3)
void print_line(Printer *printer, const char *format, ...);
/* Prints the nullptr-terminated `strings`, which is faster than a format. */
void print_strings(Printer *printer, const char *const *strings);
#define PRINT_STRINGS(printer, ...) print_strings(printer, STRING_ARRAY(__VA_ARGS__))
void print_newline(Printer *printer);
/* Prints `node` as indented JSON, and a newline. */
void print_json(Printer *printer, const Node *node);
/* A report calls this between its entries, so that a long one is not held in memory. */
void printer_flush_if_full(Printer *printer);
/* Prints an empty line, then `heading` in bold on its own line. */
void print_section_heading(Printer *printer, const char *heading);
/* Prints `text` as a paragraph, indented by `indent` and wrapped at 80 columns. */
void print_wrapped(Printer *printer, size_t indent, const char *text);
/* Like print_wrapped, on a line that already has `column` characters. */
void print_wrapped_after(Printer *printer, size_t column, size_t indent, const char *text);
/* Returns the scalars in `list`, joined by ", ". */
const char *format_scalar_list(Arena *arena, const Node *list);

/* Aligned columns. Add the cells row by row; a nullptr cell shows as "-". */
typedef struct {
  size_t column_count;
  size_t indent;
  bool has_header;
  StringList cells;
} Grid;

void grid_add_cell(Printer *printer, Grid *grid, const char *cell);
/* Adds `grid->column_count` cells. */
void grid_add_row(Printer *printer, Grid *grid, const char *const *cells);
/* Adds a row to a two-column grid, unless `value` is nullptr or empty. */
void grid_add_property(Printer *printer, Grid *grid, const char *label, const char *value);
void print_grid(Printer *printer, const Grid *grid);

#endif
