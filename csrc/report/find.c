#include "report/find.h"

#include <inttypes.h>

#include "base/number.h"
#include "report/findings.h"
#include "report/prices/price_summary.h"

static const char *format_gpu_cell(Arena *arena, const Node *offer) {
  const char *gpu = node_get_string(offer, "gpu"), *partition = node_get_string(offer, "partition");
  int64_t fraction_denominator = node_get_integer(offer, "fraction");
  if (partition) return string_format(arena, "%s %s", gpu, partition);
  return fraction_denominator ? string_format(arena, "%s 1/%" PRId64, gpu, fraction_denominator)
                              : gpu;
}

static const char *format_mib_cell(Arena *arena, const Node *offer, const char *key) {
  return string_format(arena, "%" PRId64 " MiB", node_get_integer(offer, key));
}

/* Offers share their notes, so the table refers to them by their number in `notes`. */
static const char *format_note_references(Arena *arena, StringList *notes, const Node *offer) {
  Buffer references = buffer_make(arena);
  NODE_FOREACH (note, node_get(offer, "notes")) {
    size_t index = 0;
    string_list_add_unique(arena, notes, note->text);
    while (!string_equal(notes->items[index], note->text)) index++;
    buffer_append_format(&references, "[%zu]", index + 1);
  }
  return buffer_get_string(&references);
}

static const char *format_price_cell(Arena *arena, const Node *offer) {
  const char *date = node_get_string(offer, "price_date");
  if (!date) return nullptr;
  const char *max_key = node_get(offer, "max_hourly_usd") ? "max_hourly_usd" : "hourly_usd";
  return string_format(arena, "%s (%s, %s)",
                       price_summary_format_bounds(arena, offer, "hourly_usd", max_key),
                       node_get_string(offer, "market"), date);
}

static bool has_any_price(const Node *offers) {
  NODE_FOREACH (offer, offers)
    if (node_get(offer, "hourly_usd")) return true;
  return false;
}

static void print_offers(Printer *printer, const Node *offers, bool should_print_best_only) {
  Arena *arena = printer->arena;
  const bool has_total = node_get(offers->first, "total_mib"), has_price = has_any_price(offers);
  const char *const headings[] = {"PROVIDER", "GPU",     "COUNT",
                                  "MACHINE",  "USABLE",  has_total ? "TOTAL" : nullptr,
                                  "DRIVER",   "VERDICT", has_price ? "PER HOUR" : nullptr,
                                  ""};
  Grid grid = {.column_count = COUNT_OF(headings) - !has_total - !has_price, .has_header = true};
  StringList notes = {};
  for (size_t i = 0; i < COUNT_OF(headings); i++)
    if (headings[i]) grid_add_cell(printer, &grid, headings[i]);
  NODE_FOREACH (offer, offers) {
    grid_add_cell(printer, &grid, node_get_string(offer, "provider"));
    grid_add_cell(printer, &grid, format_gpu_cell(arena, offer));
    grid_add_cell(printer, &grid, integer_format(arena, node_get_integer(offer, "count")));
    grid_add_cell(printer, &grid, node_get_string(offer, "machine"));
    grid_add_cell(printer, &grid, format_mib_cell(arena, offer, "usable_mib"));
    if (has_total) grid_add_cell(printer, &grid, format_mib_cell(arena, offer, "total_mib"));
    grid_add_cell(printer, &grid, node_get_string(offer, "driver"));
    grid_add_cell(printer, &grid,
                  string_equal(node_get_string(offer, "verdict"), "runs") ? "runs" : "may run");
    if (has_price) grid_add_cell(printer, &grid, format_price_cell(arena, offer));
    grid_add_cell(printer, &grid, format_note_references(arena, &notes, offer));
    if (should_print_best_only) break;
  }
  print_grid(printer, &grid);
  for (size_t i = 0; i < notes.count; i++) print_line(printer, "[%zu] %s", i + 1, notes.items[i]);
}

static void print_find_result(Printer *printer, const Node *result) {
  const Node *offers = node_get(result, "offers");
  bool has_rendered_pool = node_get(result, "text");
  if (offers->count) print_offers(printer, offers, has_rendered_pool);
  report_findings(printer, result);
  print_line(printer, "%s%zu offer%s (as of %s)", has_rendered_pool ? "the best of " : "",
             offers->count, get_plural_suffix((int64_t)offers->count),
             node_get_string(result, "as_of"));
}

const ReportFormat find_formats[] = {{"text", print_find_result}, {}};
