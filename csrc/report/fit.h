#ifndef ACCEL_REPORT_FIT_H
#define ACCEL_REPORT_FIT_H

#include "report/printer.h"

/* Prints each target with its reasons, then the findings and the verdict. */
extern const ReportFormat fit_formats[];

#endif
