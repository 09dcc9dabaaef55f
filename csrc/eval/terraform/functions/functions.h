/* Terraform's built-in functions. */
#ifndef ACCEL_EVAL_TERRAFORM_FUNCTIONS_FUNCTIONS_H
#define ACCEL_EVAL_TERRAFORM_FUNCTIONS_FUNCTIONS_H

#include "eval/terraform/value.h"

/* Calls the function `name`. The result of an unsupported function is unknown. */
const TfValue *tf_call_function(TfRun *run, const char *name, TfEntries *arguments);

typedef struct {
  TfRun *run;
  const TfEntry *arguments;
  size_t argument_count;
  int variant;
  const void *context; /* As passed to tf_invoke_function. */
} TfCall;

static inline const TfValue *tf_get_argument(const TfCall *call, size_t index) {
  return call->arguments[index].value;
}

/*
 * `signature` has one letter per parameter. Those after "|" are optional; "*" repeats the last.
 * Arguments are converted, and `implementation` is called only if each matches its letter:
 *
 *   s  a string            a  an ASCII string       n  a number        i  an integer
 *   l  a list or set       m  a map                 x  any value       u  any value, even unknown
 *   L  X  the same, with nothing unknown inside     S  a list or set of strings
 *   c  a list or set whose items are compared
 *   t  a string whose marks and steps the function handles
 *
 * The result gets the marks of its arguments, and for L, X, S and c those of their items too. The
 * other functions only rearrange items, which keep their own marks.
 */
typedef struct {
  const char *name;
  const char *signature;
  const TfValue *(*implementation)(const TfCall *call);
  int variant; /* Distinguishes the functions that share one `implementation`. */
} TfFunction;

/* Converts `arguments` according to the signature of `function`, and calls it. */
const TfValue *tf_invoke_function(TfRun *run, const TfFunction *function, TfEntries *arguments,
                                  const void *context);

/* Each is terminated by an entry whose name is nullptr. */
extern const TfFunction tf_collection_functions[], tf_string_functions[], tf_format_functions[],
    tf_number_functions[], tf_encoding_functions[], tf_regex_functions[];

/* Implements replace() for a `pattern` that was written between slashes. */
const TfValue *tf_replace_regex_matches(const TfCall *call, const char *pattern);
/* Returns `value` as a JSON string, as jsonencode does. */
const TfValue *tf_encode_json(TfRun *run, const TfValue *value);

#endif
