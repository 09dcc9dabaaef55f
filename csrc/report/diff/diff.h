#ifndef ACCEL_REPORT_DIFF_DIFF_H
#define ACCEL_REPORT_DIFF_DIFF_H

#include "report/printer.h"

extern const ReportFormat diff_formats[];

#endif
