#ifndef ACCEL_REPORT_DIFF_MARKDOWN_H
#define ACCEL_REPORT_DIFF_MARKDOWN_H

#include "report/printer.h"

/* Prints the result of `diff` as the body of a pull request comment. */
void diff_print_markdown(Printer *printer, const Node *result);

#endif
