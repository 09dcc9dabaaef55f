#include "operations/diff/impact/sides.h"

#include "model/jobs/pod.h"
#include "rules/schedule/targets.h"

typedef struct {
  DiffSide *side;
  RuleContext context;
  Scheduler scheduler;         /* Its `context` is nullptr until it is built. */
  const Capacity **capacities; /* Those of its targets, by pool index. */
} SideScheduler;

struct JobSides {
  Arena *arena, *scratch_arena;
  Suppressor suppressor;
  SideScheduler old_side, new_side;
  IndexedChangeList changes;
  /* A provider may reorder or copy targets, so a target is identified by its capacity. */
  HashMap changes_by_old_capacity;
  const Job **old_jobs_by_new_index;
};

/* Matching jobs */

typedef struct JobQueueItem JobQueueItem;
struct JobQueueItem {
  size_t index;
  JobQueueItem *next;
};

/* From most to least specific. Each includes the parts of the later ones. */
typedef enum { JOB_KEY_FILE, JOB_KEY_ENVIRONMENT, JOB_KEY_NAME, JOB_KEY_COUNT } JobKeyKind;

static const char *make_job_key(Arena *arena, DiffSide *side, size_t index, JobKeyKind kind) {
  const Job *job = side->jobs->jobs.items[index];
  const char *namespace_name = job->pod ? job->pod->namespace_name : nullptr;
  const Source *source = job->location.source;
  return STRING_CONCATENATE(
      arena, job->kind, "\n", namespace_name ? namespace_name : "default", "\n", job->name, "\n",
      job->environment && kind <= JOB_KEY_ENVIRONMENT
          ? relative_paths_get(&side->paths, job->environment)
          : "",
      "\n", source && kind == JOB_KEY_FILE ? relative_paths_get(&side->paths, source->name) : "");
}

/* Matches the remaining jobs that have equal keys, in input order. */
static void match_jobs_by_key(JobSides *sides, bool *is_old_job_matched, JobKeyKind kind) {
  Arena *arena = sides->scratch_arena;
  const JobList *old_jobs = &sides->old_side.side->jobs->jobs,
                *new_jobs = &sides->new_side.side->jobs->jobs;
  HashMap queues = {};
  for (size_t i = old_jobs->count; i-- > 0;) {
    if (is_old_job_matched[i]) continue;
    JobQueueItem *item = ARENA_NEW(arena, JobQueueItem);
    item->index = i;
    item->next = (JobQueueItem *)hash_map_put(
        arena, &queues, make_job_key(arena, sides->old_side.side, i, kind), item);
  }
  static const JobQueueItem empty_queue = {};
  for (size_t i = 0; i < new_jobs->count; i++) {
    if (sides->old_jobs_by_new_index[i]) continue;
    const char *key = make_job_key(arena, sides->new_side.side, i, kind);
    const JobQueueItem *item = hash_map_get(&queues, key);
    if (!item || item == &empty_queue) continue;
    hash_map_put(arena, &queues, key, item->next ? item->next : &empty_queue);
    is_old_job_matched[item->index] = true;
    sides->old_jobs_by_new_index[i] = old_jobs->items[item->index];
  }
  arena_release(arena, (ArenaMark){});
}

/* Jobs with one identity, as in the overlays of a base, are told apart by their files. */
static void match_jobs(JobSides *sides) {
  bool *is_old_job_matched =
      ARENA_ARRAY(sides->arena, bool, sides->old_side.side->jobs->jobs.count);
  sides->old_jobs_by_new_index =
      ARENA_ARRAY(sides->arena, const Job *, sides->new_side.side->jobs->jobs.count);
  for (JobKeyKind kind = 0; kind < JOB_KEY_COUNT; kind++)
    match_jobs_by_key(sides, is_old_job_matched, kind);
}

/* Schedulers */

const char *capacity_make_key(Arena *arena, const Capacity *capacity) {
  return string_format(arena, "%p", (const void *)capacity);
}

static void build_scheduler(JobSides *sides, SideScheduler *builder) {
  const DiffSide *side = builder->side;
  Arena *arena = sides->arena, *pool_arena = arena_new_child(arena);
  ScheduleTargetList targets = {};
  builder->capacities = ARENA_ARRAY(arena, const Capacity *, side->pools.count);
  for (size_t i = 0; i < side->pools.count; i++) {
    const PoolVersion version = diff_side_load_pool(side, i, pool_arena);
    const ScheduleTarget target =
        schedule_target_from_pool(arena, version.pool, version.capacity, version.is_valid);
    builder->capacities[i] = target.capacity;
    if (!version.pool->is_standalone_accelerator) *ARRAY_PUSH(arena, &targets) = target;
    arena_release(pool_arena, (ArenaMark){});
  }
  LIST_FOREACH (ScheduleTarget, provisioner, side->jobs->targets)
    *ARRAY_PUSH(arena, &targets) = *provisioner;
  builder->context = side->context;
  builder->context.arena = arena;
  builder->scheduler =
      scheduler_make(&builder->context, targets, &side->jobs->jobs, sides->suppressor);
  builder->context.arena = sides->scratch_arena;
}

JobSides *job_sides_new(Arena *arena, DiffSide *old_side, DiffSide *new_side,
                        IndexedChangeList changes, Suppressor suppressor) {
  JobSides *sides = ARENA_NEW(arena, JobSides);
  *sides = (JobSides){.arena = arena,
                      .scratch_arena = arena_new_child(arena),
                      .suppressor = suppressor,
                      .old_side.side = old_side,
                      .new_side.side = new_side,
                      .changes = changes};
  match_jobs(sides);
  build_scheduler(sides, &sides->new_side);
  return sides;
}

const Scheduler *job_sides_get_scheduler(JobSides *sides, bool is_old) {
  if (!is_old) return &sides->new_side.scheduler;
  if (!sides->old_side.scheduler.context) {
    build_scheduler(sides, &sides->old_side);
    LIST_FOREACH (IndexedChange, change, sides->changes)
      hash_map_put(sides->arena, &sides->changes_by_old_capacity,
                   capacity_make_key(sides->arena, sides->old_side.capacities[change->old_index]),
                   change);
  }
  return &sides->old_side.scheduler;
}

Arena *job_sides_get_scratch_arena(const JobSides *sides) { return sides->scratch_arena; }

const DiffSide *job_sides_get_new_side(const JobSides *sides) { return sides->new_side.side; }

PoolTransition job_sides_get_transition(const JobSides *sides, const ScheduleTarget *target) {
  const IndexedChange *change = hash_map_get(
      &sides->changes_by_old_capacity, capacity_make_key(sides->scratch_arena, target->capacity));
  if (!change || change->new_index == NO_COUNTERPART)
    return (PoolTransition){.change = change ? change->node : nullptr};
  return (PoolTransition){change->node, sides->new_side.capacities[change->new_index],
                          !sides->new_side.side->pools.items[change->new_index]->is_valid};
}

const Job *job_sides_get_old_job(const JobSides *sides, size_t index) {
  return sides->old_jobs_by_new_index[index];
}
