#ifndef ACCEL_REPORT_FIND_H
#define ACCEL_REPORT_FIND_H

#include "report/printer.h"

/* Prints a table of the offers. */
extern const ReportFormat find_formats[];

#endif
