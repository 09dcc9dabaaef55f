/* The price and the cost of a pool or an offer, in results and in text. */
#ifndef ACCEL_REPORT_PRICES_PRICE_SUMMARY_H
#define ACCEL_REPORT_PRICES_PRICE_SUMMARY_H

#include "report/summary.h"
#include "rules/prices.h"

/* Adds the price and the cost to the pool's entry. */
void price_summary_add(const PoolSummaryBuilder *builder, const PoolPrice *price);
void price_summary_print(Printer *printer, const Node *pool);

/* Formats the dollars at `min_key` and `max_key` as "$1.00 to $4.00", "$1.00" or "$1.00 or more".
 * Returns nullptr if `map` has neither. */
const char *price_summary_format_bounds(Arena *arena, const Node *map, const char *min_key,
                                        const char *max_key);

#endif
