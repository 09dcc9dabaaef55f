#include "lua/sandbox/limits.h"

#include <inttypes.h>

#include "base/caller.h"
#include "base/date.h"
#include "base/number.h"
#include "lua/sandbox/state.h"
#include "rules/definition.h"

/* The defaults for the members of accel_limits that are 0. */
enum {
  DEFAULT_TIME_LIMIT_MS = 2000,
  DEFAULT_MAX_MEMORY_BYTES = 64 << 20,
  DEFAULT_MAX_SOURCE_BYTES = 16 << 20,
};

enum {
  LIST_ITEM_BYTES = 16, /* The size of one item in a Lua array. */
  /* Small, because one instruction can take milliseconds, as when it compares long strings. */
  INSTRUCTIONS_PER_TIMEOUT_CHECK = 8,
  /* An allocation of this size precedes a slow operation in C, such as a rehash. */
  TIMEOUT_CHECK_BLOCK_BYTES = 4096,
  /* The limit on one block bounds the time of one operation. Strings and hash parts, whose worst
     cases are expensive, are allocated at their full size. Lists, code and Lua's internal tables
     are resized, and may be larger. */
  NEW_BLOCK_LIMIT_DIVISOR = 64,
  RESIZED_BLOCK_LIMIT_FACTOR = 8,
};

/* A heap of this size gets a slab, of a quarter of its limit or of the default limit if less. */
enum { MIN_SLAB_HEAP_BYTES = 1 << 20, SLAB_LIMIT_DIVISOR = 4 };

static uint64_t resolve_limit(uint64_t limit, uint64_t default_limit) {
  return limit > INT64_MAX ? INT64_MAX : limit ? limit : default_limit;
}

void limiter_add_memory(ResourceLimiter *limiter, uint64_t bytes) {
  limiter->limits.memory_bytes += bytes;
  limiter->max_new_block_bytes = limiter->limits.memory_bytes / NEW_BLOCK_LIMIT_DIVISOR;
  if (limiter->max_new_block_bytes < MIB) limiter->max_new_block_bytes = MIB;
  limiter->max_resized_block_bytes = limiter->max_new_block_bytes * RESIZED_BLOCK_LIMIT_FACTOR;
}

/* A host's allocator, and AddressSanitizer, must see each block. */
static bool can_use_slab([[maybe_unused]] const accel_allocator *allocator) {
#ifdef __SANITIZE_ADDRESS__
  return false;
#else
  return allocator->resize == arena_make(nullptr, nullptr).allocator.resize;
#endif
}

ResourceLimiter limiter_make(const accel_limits *limits, const accel_allocator *allocator) {
  ResourceLimiter limiter = {.allocator = allocator, .may_open_slab = can_use_slab(allocator)};
  limiter.limits = (accel_limits){
      .milliseconds = resolve_limit(limits->milliseconds, DEFAULT_TIME_LIMIT_MS),
      .memory_bytes = resolve_limit(limits->memory_bytes, DEFAULT_MAX_MEMORY_BYTES),
      .source_bytes = resolve_limit(limits->source_bytes, DEFAULT_MAX_SOURCE_BYTES),
      .result_values = resolve_limit(limits->result_values, DEFAULT_MAX_RESULT_VALUES),
  };
  limiter.expiry_time_ms = clock_get_milliseconds() + limiter.limits.milliseconds;
  limiter_add_memory(&limiter, 0);
  return limiter;
}

void limiter_pause_clock(ResourceLimiter *limiter) {
  limiter->pause_time_ms = clock_get_milliseconds();
}

void limiter_resume_clock(ResourceLimiter *limiter, uint64_t added_ms) {
  uint64_t remaining_ms = limiter->expiry_time_ms > limiter->pause_time_ms
                              ? limiter->expiry_time_ms - limiter->pause_time_ms
                              : 0;
  if (remaining_ms > limiter->limits.milliseconds) remaining_ms = limiter->limits.milliseconds;
  limiter->expiry_time_ms = clock_get_milliseconds() + remaining_ms + added_ms;
}

bool limiter_poll_timeout(ResourceLimiter *limiter) {
  return limiter->has_timed_out = clock_get_milliseconds() > limiter->expiry_time_ms;
}

static bool can_grow_block(ResourceLimiter *limiter, size_t old_size, size_t new_size) {
  if (new_size > (old_size ? limiter->max_resized_block_bytes : limiter->max_new_block_bytes)) {
    limiter->allocation_failure = ALLOCATION_FAILURE_BLOCK_LIMIT;
  } else if (new_size - old_size > limiter->limits.memory_bytes - limiter->used_bytes) {
    limiter->allocation_failure = ALLOCATION_FAILURE_TOTAL_LIMIT;
  } else {
    return !(new_size >= TIMEOUT_CHECK_BLOCK_BYTES ? limiter_poll_timeout(limiter)
                                                   : limiter->has_timed_out);
  }
  /* Lua runs a full collection after a failed allocation, and one C call can have many such
   * failures. */
  limiter_poll_timeout(limiter);
  return false;
}

static void *allocate_block(ResourceLimiter *limiter, size_t size) {
  if (limiter->may_open_slab && limiter->used_bytes >= MIN_SLAB_HEAP_BYTES) {
    const uint64_t limit = limiter->limits.memory_bytes;
    limiter->may_open_slab = false;
    slab_open(&limiter->slab,
              (limit < DEFAULT_MAX_MEMORY_BYTES ? limit : DEFAULT_MAX_MEMORY_BYTES) /
                  SLAB_LIMIT_DIVISOR);
  }
  void *block = slab_allocate(&limiter->slab, size);
  return block ? block : limiter->allocator->resize(limiter->allocator->user, nullptr, size);
}

static void *resize_block(ResourceLimiter *limiter, void *block, size_t old_size, size_t new_size) {
  if (block && !slab_contains(&limiter->slab, block))
    return limiter->allocator->resize(limiter->allocator->user, block, new_size);
  void *new_block = nullptr;
  if (new_size) {
    new_block = allocate_block(limiter, new_size);
    if (!new_block || !block) return new_block;
    memcpy(new_block, block, old_size < new_size ? old_size : new_size);
  }
  slab_free(&limiter->slab, block, old_size);
  return new_block;
}

void *limiter_allocate(void *data, void *block, size_t old_size, size_t new_size) {
  ResourceLimiter *limiter = data;
  if (!block) old_size = 0; /* For a new block, Lua passes a type tag in `old_size`. */
  if (new_size == old_size) return block;
  if (new_size > old_size && !can_grow_block(limiter, old_size, new_size)) return nullptr;
  void *resized_block = resize_block(limiter, block, old_size, new_size);
  if (new_size > 0 && !resized_block) {
    limiter->allocation_failure = ALLOCATION_FAILURE_HOST_ALLOCATOR;
    return nullptr;
  }
  limiter->used_bytes = limiter->used_bytes - old_size + new_size;
  return new_size > 0 ? resized_block : nullptr;
}

void limiter_check_timeout(lua_State *L) {
  if (limiter_poll_timeout(&sandbox_from_state(L)->limiter)) binding_abort(L);
}

void limiter_check_list_length(lua_State *L, lua_Unsigned item_count) {
  limiter_check_timeout(L);
  ResourceLimiter *limiter = &sandbox_from_state(L)->limiter;
  if (item_count <= limiter->max_resized_block_bytes / LIST_ITEM_BYTES) return;
  limiter->allocation_failure = ALLOCATION_FAILURE_BLOCK_LIMIT;
  lua_pushliteral(L, "not enough memory");
  lua_error(L);
}

static void handle_count_hook(lua_State *L, lua_Debug *) { limiter_check_timeout(L); }

void limiter_install_hook(lua_State *L) {
  lua_sethook(L, handle_count_hook, LUA_MASKCOUNT, INSTRUCTIONS_PER_TIMEOUT_CHECK);
}

void limiter_report_violation(const ResourceLimiter *limiter, Findings *findings,
                              SourceLocation location, bool is_deeply_nested) {
  const char *memory_limit = limiter_format_size(findings->arena, limiter->limits.memory_bytes);
  if (limiter->has_timed_out) {
    findings_add(findings, &rule_time_limit, location,
                 "the definition exceeded the time limit of %" PRIu64 " ms",
                 limiter->limits.milliseconds);
    findings_set_hint(findings, "look for an infinite loop, or raise %s",
                      caller_format_option(findings->arena, OPTION_TIME_LIMIT));
  } else if (is_deeply_nested) {
    findings_add(findings, &rule_memory_limit, location,
                 "calls nest too deeply for the memory limit of %s", memory_limit);
    findings_set_hint(findings, "look for infinite recursion");
  } else {
    findings_add(findings, &rule_memory_limit, location, "%s the memory limit of %s",
                 limiter->allocation_failure == ALLOCATION_FAILURE_BLOCK_LIMIT
                     ? "one string or table exceeded its share of"
                     : "the definition exceeded",
                 memory_limit);
    findings_set_hint(findings, "look for data that grows without bound, or raise %s",
                      caller_format_option(findings->arena, OPTION_MEMORY_LIMIT));
  }
}

const char *limiter_format_size(Arena *arena, uint64_t bytes) {
  if (bytes % MIB == 0) return size_format(arena, (int64_t)bytes);
  return string_format(arena, "%" PRIu64 " bytes", bytes);
}
