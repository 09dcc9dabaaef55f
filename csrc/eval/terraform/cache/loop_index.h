/* Finds the entries that a `for` expression's condition can accept, without testing each. */
#ifndef ACCEL_EVAL_TERRAFORM_CACHE_LOOP_INDEX_H
#define ACCEL_EVAL_TERRAFORM_CACHE_LOOP_INDEX_H

#include "eval/terraform/cache/item_index.h"
#include "eval/terraform/expression.h"

/* Omits only entries for which the condition of `loop` is false and has no marks. An index applies
 * to a condition such as `item.enabled && item.name == each.key`: one side of the equality has only
 * the loop's variables, and the other has none of them. `scope` must be memoizable. */
TfCandidates tf_find_loop_candidates(TfRun *run, const TfScope *scope, const HclLoop *loop,
                                     const TfValue *collection);

#endif
