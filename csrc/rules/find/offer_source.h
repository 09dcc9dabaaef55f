/* The pools that a provider offers to `find`, and functions that build them. */
#ifndef ACCEL_RULES_FIND_OFFER_SOURCE_H
#define ACCEL_RULES_FIND_OFFER_SOURCE_H

#include "catalog/catalog.h"
#include "model/pool.h"
#include "model/workload.h"
#include "rules/context.h"

typedef struct {
  const char *name;  /* The name in the result, such as "latest". */
  const char *value; /* The value of ProviderFit.driver_field, such as "LATEST". */
} DriverOption;

typedef LIST_OF(DriverOption) DriverOptionList;

/* A reason why a job cannot run on a pool, although the pool's nominal size may suffice. */
typedef struct {
  const Rule *rule; /* One of fit_rules. */
  const char *message;
} OfferError;

/* A pool with no driver. It need not be valid: `find` omits it if it violates a rule. */
typedef struct {
  const Pool *pool;
  DriverOptionList
      driver_options;    /* In order of preference. If it is empty, the driver stays absent. */
  const char *note;      /* Explains a setting of `pool` to the user; may be nullptr. */
  const char *size_note; /* Why a job may not get the workload's vCPUs or RAM; may be nullptr. */
  ARRAY(OfferError) size_errors; /* Any of them excludes the offer. */
  Date gpu_removal_date;         /* The date that the provider announced, or 0. */
} OfferTemplate;

typedef ARRAY(OfferTemplate) OfferTemplateArray;

typedef struct OfferSource {
  /* Returns the provider's templates. Of two offers with the same rank, the earlier one is listed
   * first. The templates are cached, so `workload` has only its vCPUs, its RAM and the
   * `part_count` of its `max_driver`. */
  OfferTemplateArray (*list_templates)(const RuleContext *context, const Workload *workload);
  /* Sets each user-specific field that the output format `format_name` requires to a placeholder,
   * and returns all the placeholders that its output will contain. May be nullptr. */
  StringList (*add_placeholders)(Arena *arena, Pool *pool, const char *format_name);
  /* The keys that come first in an offer's pool table, terminated by nullptr. May be nullptr. */
  const char *const *leading_pool_keys;
} OfferSource;

/* Returns a pool with one accelerator, `gpu_name`. Its name is unique to `gpu_name`, `gpu_count`
 * and `share_name`, as in "a100-80gb-x1-1g-10gb". `share_name` names a partition or a fraction, and
 * may be nullptr. */
Pool *offer_new_pool(Arena *arena, const Provider *provider, const char *gpu_name, int gpu_count,
                     const char *share_name);

/* Each sets a field of `pool` or of its accelerator. */
void offer_set_string(Pool *pool, FieldId id, const char *string);
void offer_set_integer(Pool *pool, FieldId id, int64_t integer);
void offer_set_boolean(Pool *pool, FieldId id, bool boolean);
void offer_set_items(Pool *pool, FieldId id, const Node *items);
/* Sets the pool's minimum vCPUs and RAM to those of `workload`, if it has any. */
void offer_set_minimum_size(Pool *pool, const Workload *workload);
/* Sets a string field to `placeholder`, and appends that to `placeholders`. */
void offer_set_placeholder(Arena *arena, Pool *pool, FieldId id, const char *placeholder,
                           StringList *placeholders);

typedef ARRAY(int) SortedGpuCounts;

/* Inserts `gpu_count` in ascending order, unless it is already present. */
void sorted_gpu_counts_insert(Arena *arena, SortedGpuCounts *counts, int gpu_count);

#endif
