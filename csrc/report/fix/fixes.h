/* Prints what `check --fix` did, or could do. */
#ifndef ACCEL_REPORT_FIX_FIXES_H
#define ACCEL_REPORT_FIX_FIXES_H

#include "report/printer.h"

/* Prints the "fixes" of the check's `result`, if any, and the number of its fixable findings. */
void report_fixes(Printer *printer, const Node *result);

/* Prints the diff of the "fixes" of a dry run. Unless `is_terminal` is set, it prints the files'
 * own bytes, without colour. */
void report_fix_diff(Printer *printer, const Node *fixes, bool is_terminal);

#endif
