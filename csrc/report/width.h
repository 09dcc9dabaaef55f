/* The width of text on a terminal. */
#ifndef ACCEL_REPORT_WIDTH_H
#define ACCEL_REPORT_WIDTH_H

#include <stddef.h>

/* Returns the number of cells that `text` occupies. Unlike wcswidth, it is independent of the
 * locale. */
size_t text_measure_width(const char *text);

#endif
