#include "report/printer.h"

#include "report/width.h"
#include "syntax/json/json.h"

enum { PAGE_WIDTH = 80, COLUMN_GAP = 2, MAX_COLUMN_WIDTH = 60 };

static void write_style_start(Printer *printer, Style style) {
  static const char *const sgr_codes[] = {"", "1", "2", "1;31", "1;33", "1;32", "1;36"};
  if (printer->use_color && style)
    buffer_append_format(&printer->out, "\x1b[%sm", sgr_codes[style]);
}

static void write_style_reset(Printer *printer, Style style) {
  if (printer->use_color && style) buffer_append_string(&printer->out, "\x1b[0m");
}

/* Without an early exit, the compiler vectorizes the loop. */
static bool is_printable_ascii(const char *text, size_t length) {
  unsigned char has_other_byte = 0;
  for (size_t i = 0; i < length; i++) has_other_byte |= (unsigned char)(text[i] - ' ') > '~' - ' ';
  return !has_other_byte;
}

/* Text is written directly into `printer->out` and escaped afterwards, because escaping is rarely
 * needed. */
static void escape_output(Printer *printer, size_t start_offset) {
  Buffer *out = &printer->out;
  if (is_printable_ascii(out->data + start_offset, out->length - start_offset)) return;
  const char *rest =
      string_copy_slice(printer->arena, out->data + start_offset, out->length - start_offset);
  out->length = start_offset;
  buffer_append_escaped(out, rest);
}

PRINTF_LIKE(2, 0)
static void print_formatted(Printer *printer, const char *format, va_list arguments) {
  const size_t start_offset = printer->out.length;
  buffer_append_vformat(&printer->out, format, arguments);
  escape_output(printer, start_offset);
}

void print_strings(Printer *printer, const char *const *strings) {
  const size_t start_offset = printer->out.length;
  for (; *strings; strings++) buffer_append_string(&printer->out, *strings);
  escape_output(printer, start_offset);
}

void print_styled(Printer *printer, Style style, const char *format, ...) {
  va_list arguments;
  write_style_start(printer, style);
  va_start(arguments, format);
  print_formatted(printer, format, arguments);
  va_end(arguments);
  write_style_reset(printer, style);
}

void print_line(Printer *printer, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  print_formatted(printer, format, arguments);
  va_end(arguments);
  print_newline(printer);
}

void print_newline(Printer *printer) { buffer_append_char(&printer->out, '\n'); }

void print_json(Printer *printer, const Node *node) {
  json_write_document(&printer->out, node, printer->sink);
  print_newline(printer);
}

void printer_flush_if_full(Printer *printer) { buffer_flush_if_full(&printer->out, printer->sink); }

void print_section_heading(Printer *printer, const char *heading) {
  print_newline(printer);
  print_styled(printer, STYLE_BOLD, "%s", heading);
  print_newline(printer);
}

void print_wrapped(Printer *printer, size_t indent, const char *text) {
  print_wrapped_after(printer, 0, indent, text);
}

void print_wrapped_after(Printer *printer, size_t column, size_t indent, const char *text) {
  const bool is_plain = is_printable_ascii(text, strlen(text));
  for (bool is_first = true; *(text += strspn(text, " ")); is_first = false) {
    const size_t length = (size_t)(strchrnul(text, ' ') - text);
    const size_t width =
        is_plain ? length : text_measure_width(string_copy_slice(printer->arena, text, length));
    if (!is_first && column + 1 + width > PAGE_WIDTH) {
      print_newline(printer);
      column = 0;
    }
    const size_t space_count = column ? 1 : indent;
    buffer_append_repeated(&printer->out, ' ', space_count);
    buffer_append_bytes(&printer->out, text, length);
    if (!is_plain) escape_output(printer, printer->out.length - length);
    column += space_count + width;
    text += length;
  }
  print_newline(printer);
}

const char *format_scalar_list(Arena *arena, const Node *list) {
  Buffer joined = buffer_make(arena);
  NODE_FOREACH (item, list) {
    const char *text = node_format_scalar(arena, item);
    buffer_append_string(&joined, text ? text : "?");
    if (item->next) buffer_append_string(&joined, ", ");
  }
  return buffer_get_string(&joined);
}

void grid_add_cell(Printer *printer, Grid *grid, const char *cell) {
  Buffer escaped_cell = buffer_make(printer->arena);
  buffer_append_escaped(&escaped_cell, cell ? cell : "-");
  const char *text = buffer_get_string(&escaped_cell);
  *ARRAY_PUSH(printer->arena, &grid->cells) = text;
}

void grid_add_row(Printer *printer, Grid *grid, const char *const *cells) {
  for (size_t i = 0; i < grid->column_count; i++) grid_add_cell(printer, grid, cells[i]);
}

void grid_add_property(Printer *printer, Grid *grid, const char *label, const char *value) {
  if (value && *value) grid_add_row(printer, grid, (const char *[]){label, value});
}

void print_grid(Printer *printer, const Grid *grid) {
  size_t *column_widths = ARENA_ARRAY(printer->arena, size_t, grid->column_count);
  for (size_t i = 0; i < grid->cells.count; i++) {
    size_t width = text_measure_width(grid->cells.items[i]),
           *max_width = &column_widths[i % grid->column_count];
    if (width > *max_width && width <= MAX_COLUMN_WIDTH) *max_width = width;
  }
  size_t pending_spaces = 0;
  for (size_t i = 0; i < grid->cells.count; i++) {
    const char *cell = grid->cells.items[i];
    size_t column = i % grid->column_count, width = text_measure_width(cell);
    Style style = grid->has_header && i < grid->column_count ? STYLE_BOLD : STYLE_PLAIN;
    if (column == 0) pending_spaces = grid->indent;
    if (*cell) {
      buffer_append_repeated(&printer->out, ' ', pending_spaces);
      pending_spaces = 0;
      write_style_start(printer, style);
      buffer_append_string(&printer->out, cell);
      write_style_reset(printer, style);
    }
    pending_spaces +=
        (column_widths[column] > width ? column_widths[column] - width : 0) + COLUMN_GAP;
    if (column + 1 == grid->column_count) print_newline(printer);
  }
}
