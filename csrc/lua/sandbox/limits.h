/* A definition's time and memory limits. */
#ifndef ACCEL_LUA_SANDBOX_LIMITS_H
#define ACCEL_LUA_SANDBOX_LIMITS_H

#include "lua/binding/binding.h"
#include "lua/sandbox/slab.h"

/* Cause of the most recent allocation failure. */
typedef enum {
  ALLOCATION_FAILURE_NONE,
  ALLOCATION_FAILURE_TOTAL_LIMIT,
  ALLOCATION_FAILURE_BLOCK_LIMIT,
  ALLOCATION_FAILURE_HOST_ALLOCATOR
} AllocationFailure;

typedef struct {
  accel_limits limits; /* With the defaults filled in. */
  const accel_allocator *allocator;
  Slab slab;
  bool may_open_slab;
  uint64_t expiry_time_ms; /* A time on the monotonic clock. */
  uint64_t pause_time_ms;
  bool has_timed_out;
  uint64_t used_bytes;
  uint64_t max_new_block_bytes;
  uint64_t max_resized_block_bytes;
  AllocationFailure allocation_failure;
} ResourceLimiter;

ResourceLimiter limiter_make(const accel_limits *limits, const accel_allocator *allocator);
void limiter_add_memory(ResourceLimiter *limiter, uint64_t bytes);
/* The time between these two calls is not counted. `added_ms` extends the limit, but unused time
 * accumulates only up to the configured limit. */
void limiter_pause_clock(ResourceLimiter *limiter);
void limiter_resume_clock(ResourceLimiter *limiter, uint64_t added_ms);
/* Implements lua_Alloc. `data` is the ResourceLimiter. */
void *limiter_allocate(void *data, void *block, size_t old_size, size_t new_size);
bool limiter_poll_timeout(ResourceLimiter *limiter);
/* Aborts the definition if the time limit is exceeded. */
void limiter_check_timeout(lua_State *L);
/* Aborts the definition if `item_count` exceeds the maximum list length, or on a timeout. */
void limiter_check_list_length(lua_State *L, lua_Unsigned item_count);
/* Installs a count hook on `L` that calls limiter_check_timeout. */
void limiter_install_hook(lua_State *L);
/* Reports the limit that was exceeded. `is_deeply_nested` indicates a very deep call stack. */
void limiter_report_violation(const ResourceLimiter *limiter, Findings *findings,
                              SourceLocation location, bool is_deeply_nested);

/* Formats a limit as it was most likely specified: "64 MiB", "5000 bytes". */
const char *limiter_format_size(Arena *arena, uint64_t bytes);

#endif
