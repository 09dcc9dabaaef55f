#include "rules/schedule/replicas.h"

#include <inttypes.h>

#include "base/number.h"

const Rule rule_job_gang = {
    .id = "job-gang",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "The replicas that must start together fit the pools at their maximum size",
    .reason = "Otherwise those that start wait for the rest forever. In check it is a warning, "
              "unless the job names its pool.",
    .sources = {SCHEDULE_MANUAL},
};

const Rule rule_job_replicas = {
    .id = "job-replicas",
    .severity = ACCEL_SEVERITY_WARNING,
    .summary = "All of a job's replicas fit the pools at their maximum size",
    .reason = "The others stay pending until one ends. check reports it only if the job names its "
              "pool.",
    .sources = {SCHEDULE_MANUAL},
};

int64_t replicas_get_count_per_zone(const Match *match) {
  const Capacity *capacity = match->target->capacity;
  const bool has_unknown_zone_count =
      match->target->pool && capacity->machine_count.max < 0 && capacity->zone_machine_count.max;
  return has_unknown_zone_count && match->replicas_per_node != UNKNOWN_COUNT
             ? integer_multiply_saturating(match->replicas_per_node,
                                           capacity->zone_machine_count.max)
             : UNKNOWN_COUNT;
}

static ReplicaBounds get_match_bounds(const Match *match, bool assumes_one_zone) {
  const int64_t zone_replica_count =
      assumes_one_zone ? replicas_get_count_per_zone(match) : UNKNOWN_COUNT;
  if (zone_replica_count != UNKNOWN_COUNT)
    return (ReplicaBounds){zone_replica_count, zone_replica_count};
  if (match->replica_bounds.possible_count) return match->replica_bounds;
  if (match->max_replica_count != UNKNOWN_COUNT)
    return (ReplicaBounds){match->max_replica_count, match->max_replica_count};
  return (ReplicaBounds){match->replicas_per_node > 1 ? match->replicas_per_node : 1, INT64_MAX};
}

static void add_match(ReplicaBounds *total, const Match *match, bool assumes_one_zone) {
  const ReplicaBounds bounds = get_match_bounds(match, assumes_one_zone);
  total->possible_count = integer_add_saturating(total->possible_count, bounds.possible_count);
  if (match->verdict == JOB_SCHEDULABLE)
    total->certain_count = integer_add_saturating(total->certain_count, bounds.certain_count);
}

static const char *get_environment(const ScheduleTarget *target) {
  return target->pool ? target->pool->environment : nullptr;
}

static const char *get_parent_name(const ScheduleTarget *target) { return target->parent_name; }

static int64_t get_min(int64_t a, int64_t b) { return a < b ? a : b; }
static int64_t get_max(int64_t a, int64_t b) { return a > b ? a : b; }

/* Returns the bounds of the largest group of pools. A pool without a key is in every group. */
static ReplicaBounds get_largest_group_bounds(const JobEvaluation *evaluation,
                                              const char *(*get_key)(const ScheduleTarget *),
                                              bool assumes_one_zone) {
  Arena *arena = evaluation->job_match.context->arena;
  ReplicaBounds common = {}, largest = {};
  HashMap bounds_by_key = {};
  for (size_t i = 0; i < evaluation->target_count; i++) {
    const Match *match = &evaluation->targets[i].match;
    if (!match_may_fit(match) || (!match->target->pool && evaluation->has_named_target)) continue;
    const char *key = get_key(match->target);
    if (!key) {
      add_match(&common, match, assumes_one_zone);
      continue;
    }
    ReplicaBounds *bounds = (ReplicaBounds *)hash_map_get(&bounds_by_key, key);
    if (!bounds) {
      bounds = ARENA_NEW(arena, ReplicaBounds);
      hash_map_put(arena, &bounds_by_key, key, bounds);
    }
    add_match(bounds, match, assumes_one_zone);
    largest.certain_count = get_max(largest.certain_count, bounds->certain_count);
    largest.possible_count = get_max(largest.possible_count, bounds->possible_count);
  }
  return (ReplicaBounds){integer_add_saturating(common.certain_count, largest.certain_count),
                         integer_add_saturating(common.possible_count, largest.possible_count)};
}

/* A job's replicas span neither environments nor clusters. */
static ReplicaBounds get_replica_bounds(const JobEvaluation *evaluation, bool assumes_one_zone) {
  const ReplicaBounds a = get_largest_group_bounds(evaluation, get_environment, assumes_one_zone),
                      b = get_largest_group_bounds(evaluation, get_parent_name, assumes_one_zone);
  return (ReplicaBounds){get_min(a.certain_count, b.certain_count),
                         get_min(a.possible_count, b.possible_count)};
}

static int64_t get_possible_count(const JobEvaluation *evaluation, bool assumes_one_zone) {
  const int64_t count = get_replica_bounds(evaluation, assumes_one_zone).possible_count;
  return count == INT64_MAX ? UNKNOWN_COUNT : count;
}

int64_t replicas_get_max_count(const JobEvaluation *evaluation) {
  return get_possible_count(evaluation, false);
}

int64_t replicas_get_one_zone_count(const JobEvaluation *evaluation) {
  return get_possible_count(evaluation, true);
}

static bool have_equal_node_selectors(const PodTemplate *a, const PodTemplate *b) {
  if (a->node_selector.count != b->node_selector.count) return false;
  for (size_t i = 0; i < a->node_selector.count; i++) {
    const LabelRequirement *first = &a->node_selector.items[i],
                           *second = &b->node_selector.items[i];
    if (!string_equal(first->key, second->key) || first->values.count != 1 ||
        second->values.count != 1 ||
        !string_equal(first->values.items->text, second->values.items->text))
      return false;
  }
  return true;
}

/* Returns the least and the greatest quotient of a request of `other` and that of `pod`. */
static ReplicaBounds divide_requests(const PodTemplate *other, const PodTemplate *pod) {
  int64_t min_quotient = INT64_MAX, max_quotient = 1;
  LIST_FOREACH (ResourceRequest, request, pod->requests) {
    if (!request->amount) continue;
    const ResourceRequest *other_request = pod_find_request(other, request->name);
    const int64_t amount = other_request ? other_request->amount : 0,
                  quotient = amount / request->amount;
    min_quotient = get_min(min_quotient, quotient);
    max_quotient = other_request && other_request->is_lower_bound
                       ? INT64_MAX
                       : get_max(max_quotient, quotient + (amount % request->amount > 0));
  }
  return (ReplicaBounds){min_quotient == INT64_MAX ? 0 : min_quotient, max_quotient};
}

/* Returns how many replicas of `subject` one replica of `other` takes the room of. */
static ReplicaBounds get_displaced_count(const JobEvaluation *subject, const JobEvaluation *other) {
  if (other == subject) return (ReplicaBounds){1, 1};
  const PodTemplate *pod = subject->job->pod, *other_pod = other->job->pod;
  const bool is_complete = !other->job->is_partial && !other->job->is_invalid;
  bool fits_only_shared_nodes = is_complete && other->best_target &&
                                match_may_fit(&other->best_target->match) &&
                                !pod->affinity_terms.count && !pod->one_per_node_cause &&
                                have_equal_node_selectors(pod, other_pod);
  int64_t max_per_node = 0;
  for (size_t i = 0; i < subject->target_count; i++) {
    const Match *match = &subject->targets[i].match;
    if (is_complete && !match_may_fit(&other->targets[i].match)) continue;
    const int64_t per_node = match->replicas_per_node;
    if (match_may_fit(match))
      max_per_node = get_max(max_per_node, per_node == UNKNOWN_COUNT ? INT64_MAX : per_node);
    else
      fits_only_shared_nodes = false;
  }
  if (!is_complete) return (ReplicaBounds){0, max_per_node};
  const ReplicaBounds quotients = divide_requests(other_pod, pod);
  return (ReplicaBounds){fits_only_shared_nodes ? quotients.certain_count : 0,
                         get_min(quotients.possible_count, max_per_node)};
}

/* The room that a gang needs in the pools of one member, in replicas of that member. */
typedef struct {
  int64_t replica_count; /* Of the members that may use those pools. */
  int64_t min_size, max_size;
} GangDemand;

static GangDemand get_gang_demand(const JobEvaluation *subject, const GangMemberList *members) {
  GangDemand demand = {};
  for (size_t i = 0; i < members->count; i++) {
    const ReplicaBounds displaced = get_displaced_count(subject, members->items[i]);
    const int64_t count = members->items[i]->job->gang_size;
    if (!displaced.possible_count) continue;
    demand.replica_count = integer_add_saturating(demand.replica_count, count);
    demand.min_size = integer_add_saturating(
        demand.min_size, integer_multiply_saturating(count, displaced.certain_count));
    demand.max_size = integer_add_saturating(
        demand.max_size, integer_multiply_saturating(count, displaced.possible_count));
  }
  return demand;
}

/* Adds an issue to `evaluation`, and returns true, if the pools of `subject` are too small. */
static bool reject_gang(JobEvaluation *evaluation, const JobEvaluation *subject,
                        const GangMemberList *members) {
  if (!get_displaced_count(subject, evaluation).certain_count) return false;
  const GangDemand demand = get_gang_demand(subject, members);
  const int64_t max_count = get_replica_bounds(subject, false).possible_count;
  if (demand.min_size <= max_count) return false;
  Match *match = &evaluation->job_match;
  const char *size_text =
      demand.min_size == demand.replica_count
          ? ""
          : string_format(match->context->arena, " and need the room of %" PRId64 " of %s",
                          demand.min_size, subject->job->name);
  match_add_issue(match, &rule_job_gang, JOB_UNSCHEDULABLE, evaluation->job->replica_count_location,
                  "%" PRId64 " replicas must start together%s, but its pools hold at most %" PRId64,
                  demand.replica_count, size_text, max_count)
      ->hint = "raise a pool's maximum size, or use fewer replicas";
  return evaluation->exceeds_pools = true;
}

void replicas_check_gang(JobEvaluation *evaluation, const GangMemberList *members) {
  /* A member with smaller requests may give a tighter bound than the job's own. */
  for (size_t i = 0; i < members->count; i++) {
    const JobEvaluation *subject = members->items[i];
    if (!subject->job->is_partial && subject->best_target &&
        match_may_fit(&subject->best_target->match) && reject_gang(evaluation, subject, members))
      return;
  }
  if (evaluation->best_target->match.verdict != JOB_SCHEDULABLE) return;
  Match *match = &evaluation->job_match;
  const SourceLocation location = evaluation->job->replica_count_location;
  const GangDemand demand = get_gang_demand(evaluation, members);
  const int64_t certain_count = get_replica_bounds(evaluation, false).certain_count;
  if (members->items[members->count - 1]->job->previous_gang_member)
    match_add_issue(match, &rule_job_uncertain, JOB_UNCERTAIN, location,
                    "more than %zu templates must start together", members->count);
  else if (demand.replica_count > certain_count)
    match_add_issue(match, &rule_job_uncertain, JOB_UNCERTAIN, location,
                    "%" PRId64 " replicas must start together, but only %" PRId64
                    " certainly fit its pools",
                    demand.replica_count, certain_count);
  else if (demand.max_size > certain_count)
    match_add_issue(match, &rule_job_uncertain, JOB_UNCERTAIN, location,
                    "it must start together with other templates, which may leave too little room");
}
