#include "report/show.h"

#include "report/findings.h"
#include "report/node_summary.h"
#include "report/prices/cost_totals.h"
#include "report/prices/price_summary.h"
#include "report/quota_summary.h"

static void print_heading(Printer *printer, const Provider *provider, const Node *pool) {
  const char *name = node_get_string(pool, "name");
  print_styled(printer, STYLE_BOLD, "%s", name ? name : "(no name)");
  print_styled(printer, STYLE_PLAIN, ": %s %s%s", provider->display_name, provider->pool_noun,
               node_get(pool, "customer_managed") ? ", customer-managed" : "");
  if (node_get(pool, "switched_off")) print_styled(printer, STYLE_YELLOW, " (disabled)");
  if (!node_get_boolean(pool, "ok")) print_styled(printer, STYLE_RED, " (has errors)");
  print_newline(printer);
}

static void print_default_machines(Printer *printer, const Node *pool) {
  const char *gpu_range = summary_format_range(printer->arena, node_get(pool, "gpus"));
  if (node_get_child_count(node_get(pool, "shapes")))
    summary_print_shapes(printer, pool);
  else if (gpu_range)
    PRINT_PROPERTY(printer, "GPUs", "%s per machine", gpu_range);
}

static void print_cpu_machines(Printer *printer, const Node *pool) {
  const Node *machines = node_get(pool, "machines");
  if (machines->count)
    PRINT_PROPERTY(printer, machines->count == 1 ? "machine" : "machines", "%s",
                   format_scalar_list(printer->arena, machines));
  PRINT_PROPERTY(printer, "GPUs", "%s", "none");
}

static void print_default_size(Printer *printer, const Node *pool) {
  summary_print_pool_size(printer, "size", pool);
}

static void print_driver(Printer *printer, const Node *pool) {
  const char *driver_selection = node_get_string(node_get(pool, "driver"), "choice");
  if (!driver_selection) return;
  const char *description = summary_format_driver(printer->arena, pool),
             *cuda_range = summary_format_cuda(printer->arena, pool);
  PRINT_PROPERTY(printer, "driver", "%s: %s", driver_selection,
                 description ? description : "its branch is not known");
  if (cuda_range) PRINT_PROPERTY(printer, "CUDA", "%s", cuda_range);
}

static void print_pool(Printer *printer, const Node *pool) {
  const Provider *provider = provider_find(node_get_string(pool, "provider"));
  const ProviderSummary *summary = provider_get_summary(provider);
  print_heading(printer, provider, pool);
  const char *environment = node_get_string(pool, "environment");
  if (environment) PRINT_PROPERTY(printer, "var file", "%s", environment);
  const char *region = node_get_string(pool, "region");
  if (region) PRINT_PROPERTY(printer, "region", "%s", region);
  if (node_get(pool, "cpu_only"))
    print_cpu_machines(printer, pool);
  else
    (summary->print_machines ? summary->print_machines : print_default_machines)(printer, pool);
  print_driver(printer, pool);
  (summary->print_size ? summary->print_size : print_default_size)(printer, pool);
  price_summary_print(printer, pool);
  node_summary_print(printer, pool);
  const Node *unknown_fields = node_get(pool, "unknown");
  if (unknown_fields)
    PRINT_PROPERTY(printer, "unknown", "%s", format_scalar_list(printer->arena, unknown_fields));
}

static void print_show_result(Printer *printer, const Node *result) {
  Arena *parent_arena = printer->arena;
  printer->arena = arena_new_child(parent_arena);
  NODE_FOREACH (pool, node_get(result, "pools")) {
    ArenaMark mark = arena_get_mark(printer->arena);
    print_pool(printer, pool);
    print_newline(printer);
    printer_flush_if_full(printer);
    arena_release(printer->arena, mark);
  }
  printer->arena = parent_arena;
  quota_summary_print(printer, result);
  cost_totals_print(printer, result);
  report_findings(printer, result);
  print_styled(printer, STYLE_DIM, "Rules as of %s", node_get_string(result, "as_of"));
  print_newline(printer);
}

const ReportFormat show_formats[] = {{"text", print_show_result}, {}};
