/* Builds the keys of the memoization cache. A key is a string that identifies its parts exactly. */
#ifndef ACCEL_EVAL_TERRAFORM_CACHE_KEY_H
#define ACCEL_EVAL_TERRAFORM_CACHE_KEY_H

#include "eval/terraform/value.h"

void tf_key_append_word(Buffer *key, uint64_t word);
void tf_key_append_location(Buffer *key, SourceLocation location);
/* Appends text that is equal only for interchangeable values: their contents, locations and marks
 * are all equal. Returns false if `value` is temporary and too large to serialize. */
bool tf_key_append_value(Buffer *key, const TfValue *value);

#endif
