/* Data files and values that several root modules, environments or Terragrunt units have in common.
 */
#ifndef ACCEL_EVAL_TERRAFORM_CACHE_SHARED_H
#define ACCEL_EVAL_TERRAFORM_CACHE_SHARED_H

#include "eval/terraform/cache/promote.h"

typedef struct {
  TfCacheMemory memory;
  ArenaMark pinned_mark; /* Findings or pools may refer to the memory before it. */
  HashMap data_files;    /* Used by files.c. */
  HashMap values;
} TfSharedCache;

TfSharedCache tf_shared_cache_make(Arena *arena);
/* Keeps the memory that `cache` has now until its arena is freed. */
void tf_shared_cache_pin(TfSharedCache *cache);
/* Empties `cache` if it is full. No run may be in progress. */
void tf_shared_cache_trim(TfSharedCache *cache);

/* These two are for a value that depends on nothing but `origin`, a data file or an expression of a
 * module, and `variant`. The first returns nullptr if it is not cached. */
const TfValue *tf_find_shared_value(TfRun *run, const void *origin, int variant);
/* Caches `value` if it has been computed before. Returns it, or the cached copy. */
const TfValue *tf_share_value(TfRun *run, const void *origin, int variant, const TfValue *value);

#endif
