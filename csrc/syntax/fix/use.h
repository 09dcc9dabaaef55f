/* How the literal of a fix reaches its finding. */
#ifndef ACCEL_SYNTAX_FIX_USE_H
#define ACCEL_SYNTAX_FIX_USE_H

#include <stddef.h>

/* One reference to the variable that a literal initialises. It is zero if the literal is not a
 * variable's, or if its other uses cannot be counted. */
typedef struct {
  size_t reference_offset; /* Identifies the reference. */
  size_t reference_count;  /* The variable's total. */
} VariableUse;

#endif
