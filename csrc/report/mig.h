#ifndef ACCEL_REPORT_MIG_H
#define ACCEL_REPORT_MIG_H

#include "report/printer.h"

/* Prints a diagram of the GPU's memory slices and a table of the instances. */
extern const ReportFormat mig_formats[];

#endif
