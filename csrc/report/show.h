#ifndef ACCEL_REPORT_SHOW_H
#define ACCEL_REPORT_SHOW_H

#include "report/printer.h"

/* Prints a section for each pool, then the findings. */
extern const ReportFormat show_formats[];

#endif
