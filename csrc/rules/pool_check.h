/* The context and helpers with which the providers' rules check one pool. */
#ifndef ACCEL_RULES_POOL_CHECK_H
#define ACCEL_RULES_POOL_CHECK_H

#include "base/strings.h"
#include "model/capacity.h"
#include "rules/context.h"

typedef struct {
  Arena *arena;
  Catalog *catalog;
  Findings *findings;
  Date as_of;
  const char *default_region;
  const Listings *listings;
  const Pool *pool;
  const Accelerator *accelerator; /* The selected accelerator; never nullptr. */
  FieldSet unusable_fields;       /* Unknown, invalid or invalidated, on `pool` or `accelerator`. */
  Capacity *capacity;
  void *provider_state; /* Results of earlier steps; set by the provider's check_pool. */
} PoolCheckContext;

typedef struct {
  void (*run)(PoolCheckContext *check);
  FieldSet required_fields; /* The step is skipped if one of these is unusable. Absent fields are
                               usable. */
} CheckStep;

enum { MAX_CHECK_STAGES = 4 };

/* The rules on one subject, and the steps that report them. A provider numbers its own stages. */
typedef struct {
  const Rule *const *rules; /* Built with RULE_LIST. */
  const CheckStep
      *steps_by_stage[MAX_CHECK_STAGES]; /* Per stage: nullptr, or built with CHECK_STEPS. */
} RuleGroup;

#define RULE_LIST(...) ((const Rule *const[]){__VA_ARGS__, nullptr})
#define CHECK_STEPS(...) ((const CheckStep[]){__VA_ARGS__, {}})

static inline bool pool_check_can_use_fields(const PoolCheckContext *check, FieldSet fields) {
  return !(check->unusable_fields & fields);
}

PoolCheckContext pool_check_make(RuleContext *context, const Pool *pool);
/* Runs the steps of `stage` in each of the provider's groups, in order. */
void pool_check_run_stage(PoolCheckContext *check, int stage);
/* Records that the pool launches only `machine`. */
void pool_check_set_machine(PoolCheckContext *check, Machine machine);
extern const Rule rule_unchecked_machine;
/* Reports at field `id` of a CPU-only pool that the catalog lacks the facts to check `subject`,
 * and counts the pool as partly checked. */
void pool_check_report_unchecked_machine(PoolCheckContext *check, FieldId id, const char *subject);
/* Selects `accelerator` for subsequent checks. If it is nullptr, all accelerator fields are absent.
 */
void pool_check_select_accelerator(PoolCheckContext *check, const Accelerator *accelerator);
/* Marks `fields` as unusable after a rule violation, so that later checks skip them. */
void pool_check_invalidate_fields(PoolCheckContext *check, FieldSet fields);
/* One number in the input may set both bounds of a range. If field `id` is a maximum, and its
 * minimum came from the same number and is unusable, invalidates `id` and returns true. */
bool pool_check_invalidate_shared_bound(PoolCheckContext *check, FieldId id);
/* Returns the location of `item` or, if it has none, that of the list field `id`. */
SourceLocation pool_check_get_item_location(const PoolCheckContext *check, FieldId id,
                                            const Node *item);
/* Returns `hint`, followed by the workarounds for an outdated catalog. */
const char *pool_check_format_catalog_hint(const PoolCheckContext *check, const Rule *rule,
                                           const char *hint);
/* Sets the last finding's hint to that text. */
void pool_check_add_catalog_hint(PoolCheckContext *check, const char *hint);
/* Each gives the last finding, which is located at field `id`, a fix that changes the field to
 * `value`. There is none if `value` is nullptr, or if the input spells the field differently from
 * the model. A new number changes what is provisioned, so that fix is unsafe. */
void pool_check_propose_string(PoolCheckContext *check, FieldId id, const char *value,
                               FixSafety safety);
void pool_check_propose_integer(PoolCheckContext *check, FieldId id, int64_t value);
/* Like pool_check_propose_string; the fix is safe if `value` is another spelling of the field. */
void pool_check_propose_name(PoolCheckContext *check, FieldId id, const char *value);

static inline const Field *pool_check_get_field(const PoolCheckContext *check, FieldId id) {
  return pool_get_field(check->pool, check->accelerator, id);
}

/* Yields a field, whose value is zero unless it is set: `GET_FIELD(check, MACHINE).string`. */
#define GET_FIELD(check, name) (*pool_check_get_field(check, FIELD_##name))
#define IS_SET(check, name) field_is_set(pool_check_get_field(check, FIELD_##name))

/* Each returns the new finding, whose severity may then be lowered. */
#define REPORT_AT(check, rule, location, ...)                                                      \
  findings_add((check)->findings, &(rule), location, __VA_ARGS__)
#define REPORT(check, rule, id, ...)                                                               \
  REPORT_AT(check, rule, pool_get_field_location((check)->pool, (check)->accelerator, id),         \
            __VA_ARGS__)
/* Reports field `id` and invalidates it. */
#define REPORT_INVALID(check, rule, id, ...)                                                       \
  (pool_check_invalidate_fields(check, FIELD_BIT(id)), REPORT(check, rule, id, __VA_ARGS__))
#define ADD_HINT(check, ...) findings_set_hint((check)->findings, __VA_ARGS__)

/* A set of GPU counts from 1 to 63, one bit each. */
typedef uint64_t GpuCountSet;
static inline GpuCountSet gpu_count_set_make(int64_t count) {
  return count > 0 && count < 64 ? (GpuCountSet)1 << count : 0;
}
/* Returns the smallest member of `counts` that is at least `requested_count`, otherwise the
 * largest; 0 if the set is empty. */
int gpu_count_set_find_nearest(GpuCountSet counts, int64_t requested_count);
const char *gpu_count_set_format(Arena *arena, GpuCountSet counts);

#endif
