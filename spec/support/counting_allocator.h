/* An allocator that counts live allocations, and can inject failures. */
#ifndef ACCEL_SPEC_SUPPORT_COUNTING_ALLOCATOR_H
#define ACCEL_SPEC_SUPPORT_COUNTING_ALLOCATOR_H

#include "accel.h"

/* If zero-initialized, no allocation fails. */
typedef struct {
  size_t block_count;
  size_t byte_count;
  size_t request_count;         /* Requests to allocate or enlarge a block. */
  size_t first_failing_request; /* Inclusive range of the requests that fail, counted from 1. */
  size_t last_failing_request;
} AllocationCounter;

/* Counts a request, and returns whether it must fail. */
bool allocation_counter_should_fail(AllocationCounter *counter);
accel_allocator counting_allocator_make(AllocationCounter *counter);

#endif
