#ifndef ACCEL_REPORT_EXPLAIN_H
#define ACCEL_REPORT_EXPLAIN_H

#include "report/printer.h"

/* "text" lists all rules, or prints the details of one. "markdown" generates
 * docs/reference/rules.md. */
extern const ReportFormat explain_formats[];

#endif
