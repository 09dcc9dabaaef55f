/* The operations that the command, the module and the sandbox offer. */
#ifndef ACCEL_OPERATIONS_TABLE_OPERATIONS_H
#define ACCEL_OPERATIONS_TABLE_OPERATIONS_H

#include "operations/table/descriptor.h"

/* Returns the common operations in the order of the help, then those of each provider, and nullptr
 * past the last. */
const OperationDescriptor *operation_table_get(size_t index);

/* NOLINTBEGIN(bugprone-macro-parentheses): `operation` is the name that it declares. */
#define OPERATION_FOREACH(operation)                                                               \
  for (size_t operation##_index = 0; !operation##_index;)                                          \
    for (const OperationDescriptor *operation;                                                     \
         (operation = operation_table_get(operation##_index++));)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
