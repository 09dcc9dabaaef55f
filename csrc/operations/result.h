#ifndef ACCEL_OPERATIONS_RESULT_H
#define ACCEL_OPERATIONS_RESULT_H

#include "report/printer.h"

struct accel_result {
  Arena arena;
  const ReportFormat *formats;
  const Node *value;
  bool is_ok;
  const accel_finding *findings;
  size_t finding_count;
};

/* Builds the `findings` array from the "findings" member of `result->value`. */
void result_build_finding_array(accel_result *result);

/* Returns the first finding of the highest severity, or nullptr if there is no finding. */
const accel_finding *result_find_most_severe_finding(const accel_result *result);

/* Prints a result's `value` in the format `name`: "json", one of `formats`, or nullptr for "text".
 * Raises ACCEL_ERROR_USAGE for any other. */
void result_print(Printer *printer, const Node *value, const ReportFormat *formats,
                  const char *name);

#endif
