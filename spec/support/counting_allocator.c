#include "counting_allocator.h"

#include <stdlib.h>

typedef union {
  size_t size;
  max_align_t alignment;
} BlockHeader;

bool allocation_counter_should_fail(AllocationCounter *counter) {
  counter->request_count++;
  return counter->request_count >= counter->first_failing_request &&
         counter->request_count <= counter->last_failing_request;
}

static void *resize_block(void *user, void *block, size_t size) {
  AllocationCounter *counter = user;
  BlockHeader *header = block ? (BlockHeader *)block - 1 : nullptr;
  size_t old_size = header ? header->size : 0;
  if (size > old_size && allocation_counter_should_fail(counter)) return nullptr;
  counter->block_count += (size_t)((size > 0) - (old_size > 0));
  counter->byte_count += size - old_size;
  if (size == 0) {
    free(header);
    return nullptr;
  }
  BlockHeader *resized = realloc(header, sizeof *header + size);
  if (!resized) abort();
  resized->size = size;
  return resized + 1;
}

accel_allocator counting_allocator_make(AllocationCounter *counter) {
  return (accel_allocator){resize_block, counter};
}
