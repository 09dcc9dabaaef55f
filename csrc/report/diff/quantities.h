/* The GPUs and the cost of a change or a total, in the reports of `diff`. */
#ifndef ACCEL_REPORT_DIFF_QUANTITIES_H
#define ACCEL_REPORT_DIFF_QUANTITIES_H

#include "document/node.h"

/* Returns "BEFORE ARROW AFTER", or one of them if they are equal. */
const char *diff_format_transition(Arena *arena, const char *before, const char *after,
                                   const char *arrow);

/* Each formats the pairs of `map` from minimum to full size, with the difference at full size:
 * "1 to 4 -> 2 to 8 (+4) per zone". It returns nullptr if neither side is known. */
const char *diff_format_gpus(Arena *arena, const Node *map, const char *arrow);
const char *diff_format_cost(Arena *arena, const Node *map, const char *arrow);

#endif
