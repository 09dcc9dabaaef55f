/* The GPUs, cost and quota use of one version of a pool. */
#ifndef ACCEL_OPERATIONS_DIFF_IMPACT_MEASURE_H
#define ACCEL_OPERATIONS_DIFF_IMPACT_MEASURE_H

#include "base/money.h"
#include "model/listing.h"
#include "report/summary.h"
#include "rules/context.h"

/* Indexes the quantities of a pool. The costs are per hour, in the unit of Usd. */
typedef enum {
  QUANTITY_GPUS,
  QUANTITY_MIN_GPUS,
  QUANTITY_COST,
  QUANTITY_MIN_COST,
  QUANTITY_COUNT
} QuantityId;

constexpr int64_t UNKNOWN_QUANTITY = USD_UNKNOWN;

/* What a quantity is counted for. */
typedef enum {
  SCOPE_POOL,
  SCOPE_ZONE, /* Known only if the pool's number of zones is not, or if the pool is empty. */
  SCOPE_COUNT
} QuantityScope;

/* The GPUs that a pool takes from one quota. */
typedef struct {
  const ListedQuota *listed_quota; /* nullptr if no listing has it. */
  QuotaScope scope;
  const char *region; /* May be nullptr. */
  int64_t gpu_count;  /* At full size, or UNKNOWN_QUANTITY. */
  int64_t min_gpu_count;
  int64_t creation_gpu_count;
  bool is_lower_bound; /* The pool's full size is unknown, so it may exceed `gpu_count`. */
} QuotaShare;

/* A zeroed one describes a pool that does not exist. */
typedef struct {
  const Provider *provider;
  const char *environment;
  const char *environment_key; /* Equal on both sides. */
  int64_t quantities[SCOPE_COUNT][QUANTITY_COUNT];
  const char *missing_rate; /* As in PoolPrice. */
  Usd machine_hourly_usd;   /* Of its most expensive machine type. */
  ARRAY(QuotaShare) quota_shares;
  Date price_date;
} PoolMeasure;

/* The result borrows from the arguments. */
PoolMeasure pool_measure(const RuleContext *context, const Pool *pool, const Capacity *capacity,
                         const char *environment_key);

/* Adds the map {before, after} for quantity `id` to `map`, without the unknown values. */
void quantity_add_pair(Arena *arena, Node *map, QuantityId id, int64_t before, int64_t after);

#endif
