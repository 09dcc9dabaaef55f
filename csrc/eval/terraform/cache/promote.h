/* Copies values to the memory of a cache, which outlives their heap. */
#ifndef ACCEL_EVAL_TERRAFORM_CACHE_PROMOTE_H
#define ACCEL_EVAL_TERRAFORM_CACHE_PROMOTE_H

#include "eval/terraform/value.h"

/* The memory of a cache. It has its own budget, so that caching never makes a module exceed one. */
typedef struct {
  Arena *arena;
  size_t remaining_bytes;
  bool outlives_run;
} TfCacheMemory;

/* The memory that a growing HashMap uses for each item. */
enum { TF_CACHE_ITEM_OVERHEAD = 8 * sizeof(HashMapEntry) };

/* Charges `byte_count` to `memory`. Returns false, and exhausts it, if fewer remain. */
bool tf_charge_cache_memory(TfCacheMemory *memory, size_t byte_count);
/* Returns `value` with each part that `memory` outlives copied to it, or nullptr if that does not
 * fit. */
const TfValue *tf_promote_value(TfCacheMemory *memory, const TfValue *value);

#endif
