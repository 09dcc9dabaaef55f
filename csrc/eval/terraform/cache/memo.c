#include "eval/terraform/cache/memo.h"

#include "eval/terraform/cache/key.h"
#include "eval/terraform/cache/promote.h"

enum { MAX_INPUTS = 16, MAX_DEPENDENCIES = 64, MAX_CACHE_BYTES = 128 << 20 };

/* What one computation in progress has read. */
struct TfRecorder {
  const TfScope *scope;
  TfRecorder *next_free;
  bool has_overflowed;
  size_t dependency_count;
  TfDependency dependencies[MAX_DEPENDENCIES];
  TfEntry inputs[MAX_INPUTS]; /* A copy, since a function converts its arguments in place. */
};

/* A node of a trie. The key of a root has a computation and its inputs. The key of any other node
 * has its parent and the value of the parent's `dependency`. Exactly one member is set. */
typedef struct {
  const HclExpression *dependency;
  const TfValue *result;
} MemoNode;

typedef struct {
  size_t request_count;
  const void *data;
} DerivedData;

struct TfMemo {
  TfCacheMemory memory;
  Buffer key;
  HashMap nodes;
  HashMap seen_hashes;
  HashMap derived_data;
  TfRecorder *free_recorders;
};

static TfMemo *get_memo(TfRun *run) {
  if (run->memo) return run->memo;
  Arena *arena = run->persistent_heap.arena;
  TfMemo *memo = ARENA_NEW(arena, TfMemo);
  *memo = (TfMemo){.memory = {arena, MAX_CACHE_BYTES, .outlives_run = false},
                   .key = buffer_make(arena)};
  return run->memo = memo;
}

static void start_key(TfMemo *memo, uint64_t first_word) {
  memo->key.length = 0;
  tf_key_append_word(&memo->key, first_word);
}

static void *find_item(TfMemo *memo, const HashMap *map) {
  return (void *)hash_map_get(map, buffer_get_string(&memo->key));
}

/* Adds a zeroed item under the current key. Returns nullptr if the cache is full. */
static void *add_item(TfMemo *memo, HashMap *map, size_t item_size) {
  Arena *arena = memo->memory.arena;
  if (!tf_charge_cache_memory(&memo->memory, memo->key.length + item_size + TF_CACHE_ITEM_OVERHEAD))
    return nullptr;
  void *item = arena_alloc_array(arena, 1, item_size);
  hash_map_put(arena, map, string_copy(arena, buffer_get_string(&memo->key)), item);
  return item;
}

/* These two return false if a value is too large for a key. */
static bool build_root_key(TfRun *run, const TfComputation *computation) {
  Buffer *key = &run->memo->key;
  start_key(run->memo, (uintptr_t)computation->expression);
  tf_key_append_word(key, (uintptr_t)computation->compute);
  tf_key_append_word(key, run->is_conditional);
  tf_key_append_location(key, run->current_location);
  bool is_complete = computation->input_count <= MAX_INPUTS;
  for (size_t i = 0; is_complete && i < computation->input_count; i++)
    is_complete = tf_key_append_value(key, computation->inputs[i].value);
  tf_consume_steps_for_bytes(run, key->length / 4);
  return is_complete;
}

static bool build_child_key(TfRun *run, const TfScope *scope, const MemoNode *parent) {
  const TfValue *value = tf_evaluate(run, scope, parent->dependency);
  start_key(run->memo, (uintptr_t)parent);
  const bool is_complete = tf_key_append_value(&run->memo->key, value);
  tf_consume_steps_for_bytes(run, run->memo->key.length / 4);
  return is_complete;
}

/* Follows the trie from the root with the current key. Returns nullptr if it has no result. */
static const TfValue *find_result(TfRun *run, const TfScope *scope) {
  const MemoNode *node = find_item(run->memo, &run->memo->nodes);
  while (node && node->dependency)
    node = build_child_key(run, scope, node) ? find_item(run->memo, &run->memo->nodes) : nullptr;
  return node ? node->result : nullptr;
}

/* Returns whether `hash` was passed before. */
static bool mark_hash_seen(TfMemo *memo, uint64_t hash) {
  start_key(memo, hash);
  if (find_item(memo, &memo->seen_hashes)) return true;
  add_item(memo, &memo->seen_hashes, sizeof(bool));
  return false;
}

/* Returns whether the result is likely to be reused: it is the first of its expression, or has been
 * computed before. Otherwise results that differ in each instance would fill the cache. */
static bool should_store_result(TfRun *run, const TfComputation *computation,
                                const TfRecorder *recorder, size_t step_count) {
  TfMemo *memo = run->memo;
  if (!build_root_key(run, computation)) return false;
  size_t key_length = memo->key.length;
  uint64_t hash = hash_add_string(0, buffer_get_string(&memo->key));
  for (size_t i = 0; i < recorder->dependency_count; i++) {
    const TfValue *value =
        tf_evaluate(run, computation->scope, recorder->dependencies[i].expression);
    start_key(memo, i);
    if (!tf_key_append_value(&memo->key, value)) return false;
    key_length += memo->key.length;
    hash = hash_add_string(hash, buffer_get_string(&memo->key));
  }
  if (step_count < key_length / 4) return false;
  const uint64_t expression_hash = hash_add_word(
      hash_add_word(0, (uintptr_t)computation->expression), (uintptr_t)computation->compute);
  return !mark_hash_seen(memo, expression_hash) || mark_hash_seen(memo, hash);
}

/* Adds the path of `recorder` to the trie. Returns the value that later look-ups will return, so
 * that a computation that uses it has the same key now as later. */
static const TfValue *store_result(TfRun *run, const TfComputation *computation,
                                   const TfRecorder *recorder, const TfValue *value) {
  TfMemo *memo = run->memo;
  const TfValue *result = tf_promote_value(&memo->memory, value);
  if (!result || !build_root_key(run, computation)) return value;
  for (size_t i = 0;; i++) {
    const HclExpression *dependency =
        i < recorder->dependency_count ? recorder->dependencies[i].expression : nullptr;
    MemoNode *node = find_item(memo, &memo->nodes);
    if (!node && (node = add_item(memo, &memo->nodes, sizeof *node)))
      *node = (MemoNode){dependency, dependency ? nullptr : result};
    if (!node || !dependency || node->dependency != dependency ||
        !build_child_key(run, computation->scope, node))
      return result;
  }
}

static bool is_bound_outside(const TfRecorder *recorder, const TfScope *binding) {
  const TfScope *scope = recorder->scope;
  while (scope && scope != binding) scope = scope->outer;
  return scope;
}

void tf_record_dependency(TfRecorder *recorder, TfDependency dependency) {
  if (recorder->has_overflowed ||
      (dependency.binding && !is_bound_outside(recorder, dependency.binding)))
    return;
  for (size_t i = 0; i < recorder->dependency_count; i++) {
    const TfDependency *known = &recorder->dependencies[i];
    if (known->expression == dependency.expression ||
        (!known->name == !dependency.name && string_equal(known->prefix, dependency.prefix) &&
         (!known->name || string_equal(known->name, dependency.name))))
      return;
  }
  recorder->has_overflowed = recorder->dependency_count == MAX_DEPENDENCIES;
  if (!recorder->has_overflowed) recorder->dependencies[recorder->dependency_count++] = dependency;
}

static TfRecorder *acquire_recorder(TfMemo *memo, const TfComputation *computation) {
  TfRecorder *recorder = memo->free_recorders;
  if (!recorder) recorder = ARENA_NEW(memo->memory.arena, TfRecorder);
  memo->free_recorders = recorder->next_free;
  recorder->scope = computation->scope;
  recorder->has_overflowed = false;
  recorder->dependency_count = 0;
  for (size_t i = 0; i < computation->input_count; i++)
    recorder->inputs[i] = computation->inputs[i];
  return recorder;
}

/* Passes the dependencies of `recorder` on to `outer`, which may be nullptr. */
static void release_recorder(TfMemo *memo, TfRecorder *recorder, TfRecorder *outer) {
  for (size_t i = 0; outer && i < recorder->dependency_count; i++)
    tf_record_dependency(outer, recorder->dependencies[i]);
  if (outer) outer->has_overflowed |= recorder->has_overflowed;
  recorder->next_free = memo->free_recorders;
  memo->free_recorders = recorder;
}

static const TfValue *compute_and_record(TfRun *run, const TfComputation *computation) {
  TfRecorder *outer = run->recorder, *recorder = acquire_recorder(run->memo, computation);
  const size_t initial_step_count = run->step_count, finding_count = run->findings->count,
               cycle_count = run->cycle_count;
  const SourceLocation location = run->current_location;
  run->recorder = recorder;
  const TfValue *value = computation->compute(run, computation);
  run->recorder = nullptr;
  run->current_location = location;
  TfComputation original = *computation;
  original.inputs = recorder->inputs;
  const size_t step_count = run->step_count - initial_step_count;
  /* A hit would not repeat a finding, and a value that was in progress will change. */
  const bool is_repeatable = !recorder->has_overflowed && run->findings->count == finding_count &&
                             run->cycle_count == cycle_count;
  if (is_repeatable && step_count >= TF_MIN_MEMOIZED_STEPS && run->memo->memory.remaining_bytes &&
      should_store_result(run, &original, recorder, step_count))
    value = store_result(run, &original, recorder, value);
  release_recorder(run->memo, recorder, outer);
  run->recorder = outer;
  return value;
}

const TfValue *tf_compute_with_cache(TfRun *run, const TfComputation *computation) {
  get_memo(run);
  if (!build_root_key(run, computation)) return computation->compute(run, computation);
  const TfValue *result = find_result(run, computation->scope);
  return result ? result : compute_and_record(run, computation);
}

const void *tf_get_derived_data(TfRun *run, const TfValue *collection, TfDeriveFunction derive,
                                const void *context) {
  enum { MIN_DESCENDANT_COUNT = 32, MIN_REQUEST_COUNT = 8 };
  if (collection->is_temporary || collection->descendant_count < MIN_DESCENDANT_COUNT)
    return nullptr;
  TfMemo *memo = get_memo(run);
  start_key(memo, (uintptr_t)collection);
  tf_key_append_word(&memo->key, (uintptr_t)derive);
  tf_key_append_word(&memo->key, (uintptr_t)context);
  DerivedData *derived = find_item(memo, &memo->derived_data);
  if (!derived) derived = add_item(memo, &memo->derived_data, sizeof *derived);
  if (!derived) return nullptr;
  if (++derived->request_count != MIN_REQUEST_COUNT) return derived->data;
  TfHeap *saved_heap = run->current_heap;
  run->current_heap = &run->persistent_heap;
  derived->data = derive(run, collection, context);
  run->current_heap = saved_heap;
  return derived->data;
}
