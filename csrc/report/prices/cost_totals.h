/* The cost totals of `show`: one for each Terraform environment, since those are alternatives. */
#ifndef ACCEL_REPORT_PRICES_COST_TOTALS_H
#define ACCEL_REPORT_PRICES_COST_TOTALS_H

#include "report/printer.h"
#include "rules/prices.h"

typedef struct CostTotal CostTotal;

typedef struct {
  Arena *arena; /* Must outlive the pools. */
  HashMap totals_by_environment;
  ARRAY(CostTotal *) totals;
} CostTotals;

/* Adds `pool` to its total, unless it is disabled. */
void cost_totals_add_pool(CostTotals *totals, const Pool *pool, const PoolPrice *price);
/* Adds "cost_totals" to `result`, which `arena` owns. */
void cost_totals_add_to_result(const CostTotals *totals, Arena *arena, Node *result);

void cost_totals_print(Printer *printer, const Node *result);

#endif
