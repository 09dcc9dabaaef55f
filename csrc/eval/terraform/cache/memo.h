/* Memoizes expensive computations within one run, so that the instances of a block or a module do
 * not repeat the work that they have in common.
 *
 * A result is reused only if everything that its computation read is interchangeable: the inputs,
 * and each name that it resolved in its scope. The latter are recorded during the computation. A
 * look-up evaluates them in the same order and stops at the first difference, so it evaluates
 * nothing that the computation would not. */
#ifndef ACCEL_EVAL_TERRAFORM_CACHE_MEMO_H
#define ACCEL_EVAL_TERRAFORM_CACHE_MEMO_H

#include "eval/terraform/expression.h"

/* A cheaper computation is repeated, since a look-up would save little. */
enum { TF_MIN_MEMOIZED_STEPS = 256 };

typedef struct TfComputation TfComputation;
struct TfComputation {
  /* May depend only on the other members, and on the run's location and `is_conditional`. */
  const TfValue *(*compute)(TfRun *run, const TfComputation *computation);
  const HclExpression *expression; /* Must live as long as the run. */
  const TfScope *scope;            /* May be nullptr. */
  TfEntry *inputs;
  size_t input_count;
};

const TfValue *tf_compute_with_cache(TfRun *run, const TfComputation *computation);

/* Returns the result of `computation`. Uses the cache once its expression is marked expensive. */
static inline const TfValue *tf_memoize(TfRun *run, const TfComputation *computation) {
  if (computation->expression->is_expensive) return tf_compute_with_cache(run, computation);
  const size_t initial_step_count = run->step_count;
  const TfValue *value = computation->compute(run, computation);
  if (run->step_count - initial_step_count >= TF_MIN_MEMOIZED_STEPS)
    ((HclExpression *)computation->expression)->is_expensive = true;
  return value;
}

/* A name that an expression resolved in a module's scope. */
typedef struct {
  const HclExpression *expression; /* Evaluates to the value that was read. */
  const TfScope *binding;          /* nullptr unless it is a bound name, such as `each`. */
  const char *prefix;              /* The name, or the first part of `prefix.name`. */
  const char *name;                /* nullptr unless it is `prefix.name`. */
} TfDependency;

/* Adds `dependency` to `recorder`, unless the recorded expression itself binds the name. */
void tf_record_dependency(TfRecorder *recorder, TfDependency dependency);

/* Derives data, such as an index, from `collection`. It may return nullptr. */
typedef const void *(*TfDeriveFunction)(TfRun *run, const TfValue *collection, const void *context);

/* Returns the cached result of `derive`, which is called with the persistent heap. Returns nullptr
 * if `collection` is temporary, small, or not yet requested often enough. */
const void *tf_get_derived_data(TfRun *run, const TfValue *collection, TfDeriveFunction derive,
                                const void *context);

#endif
