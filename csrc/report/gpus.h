#ifndef ACCEL_REPORT_GPUS_H
#define ACCEL_REPORT_GPUS_H

#include "report/printer.h"

/* Prints a table of the chips, or the details of a single chip. */
extern const ReportFormat gpus_formats[];

#endif
