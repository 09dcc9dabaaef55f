/* Conversions between Terraform types, and between Terraform values and document nodes. */
#ifndef ACCEL_EVAL_TERRAFORM_CONVERT_H
#define ACCEL_EVAL_TERRAFORM_CONVERT_H

#include "eval/terraform/value.h"
#include "syntax/hcl/hcl.h"

/* Converts `value` to a bool, number or string with the same location, or returns an error. An
 * unknown is returned unchanged. */
const TfValue *tf_convert_scalar(TfRun *run, const TfValue *value, TfKind kind);
/* Converts `value` to a number, and returns an error unless it is an integer. */
const TfValue *tf_convert_to_integer(TfRun *run, const TfValue *value);
/* Converts a number or bool to a string if `other` is a string. Otherwise returns `value`. */
const TfValue *tf_unify_scalar(TfRun *run, const TfValue *value, const TfValue *other);
/* Converts `value` to its common type with `other`, as for the branches of a conditional, one level
 * deep. */
const TfValue *tf_unify_type(TfRun *run, const TfValue *value, const TfValue *other);
/* Returns whether tf_unify_type could change `value`. */
bool tf_may_need_unification(const TfValue *value);
/* Returns a list, set or map of `entries`. If any entry is a string, numbers and bools are
 * converted to strings. */
const TfValue *tf_new_unified_collection(TfRun *run, TfKind kind, TfEntries *entries);
/* Applies a variable's `type`, including the defaults of optional attributes. A value that does not
 * match is returned unchanged, and reported where a pool uses it. */
const TfValue *tf_apply_type(TfRun *run, const TfValue *value, const HclExpression *type);

/* Tags an unknown node whose value has `is_invalid_index`. */
#define TF_TAG_INVALID_INDEX "terraform.invalid-index"

/* Converts `value`, the result of the expression at `expression_location`, to a node. Values
 * without a location get that one. Only literals inside the expression stay editable. */
Node *tf_value_to_node(TfRun *run, const TfValue *value, SourceLocation expression_location);
/* Converts `node`, borrowing its strings. Unless `preserves_locations`, all values get
 * `run->current_location`. */
const TfValue *tf_value_from_node(TfRun *run, const Node *node, bool preserves_locations);

#endif
