/* Builds and inspects the expressions (terms) that `render` writes. A term's operands may be
 * shared. */
#ifndef ACCEL_EVAL_TERRAFORM_TERM_H
#define ACCEL_EVAL_TERRAFORM_TERM_H

#include "eval/terraform/value.h"
#include "syntax/hcl/hcl.h"

/* The variables of the `for` expressions that enclose a term. */
typedef struct TfLoopName TfLoopName;
struct TfLoopName {
  const char *name;
  const TfLoopName *outer;
};

bool tf_loop_names_contain(const TfLoopName *loop_names, const char *name);

HclExpression *tf_term_new(TfRun *run, HclKind kind, const char *text,
                           HclExpression *first_operand);
/* Returns a shallow copy without `next`, for use as another term's operand. */
HclExpression *tf_term_shallow_copy(TfRun *run, const HclExpression *term);
/* Returns a term that cannot be written, for the reason `error`. */
HclExpression *tf_term_new_unwritable(TfRun *run, const char *error);
bool tf_term_is_unwritable(const HclExpression *term);

/* These return `collection[key]` and `object.name` or, for a constructor with literal keys, the
 * item itself. */
HclExpression *tf_term_select_item(TfRun *run, const HclExpression *collection, HclExpression *key);
HclExpression *tf_term_select_attribute(TfRun *run, const HclExpression *object, const char *name);
/* Builds an index so that selecting an item of `term` takes constant time. */
void tf_term_build_item_index(TfRun *run, HclExpression *term);

/* Returns whether `value` contains nothing unknown or sensitive, and so can be written as literals.
 */
bool tf_value_is_printable(const TfValue *value);
/* Converts `value` to literals. Unprintable parts are selected from `origin`, the expression that
 * evaluates to `value`, which may be nullptr. */
HclExpression *tf_term_from_value(TfRun *run, const TfValue *value, const HclExpression *origin);

/* Returns `term == null ? default_term : term`. */
HclExpression *tf_term_apply_default(TfRun *run, const HclExpression *term,
                                     const HclExpression *default_term);
/* Returns `term` converted as a variable of `type` would convert it. `value` is the current value
 * of `term`, or nullptr; a conversion that does not change it is omitted. */
HclExpression *tf_term_apply_type(TfRun *run, const HclExpression *term, const HclExpression *type,
                                  const TfValue *value);

typedef struct {
  size_t max_term_count;
  const TfLoopName
      *enclosing_loop_names; /* It is an error for the term to have one of these as a free name. */
  size_t term_count;
  bool has_references;           /* Also true if it reads a file. */
  const char *unwritable_reason; /* Why it cannot be written, or nullptr. */
} TfTermSummary;

/* Adds `term` to `summary`, whose first two members the caller sets. */
void tf_term_summarize(TfRun *run, TfTermSummary *summary, const HclExpression *term);

#endif
