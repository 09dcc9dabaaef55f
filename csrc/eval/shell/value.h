/* The values of variables. A stored value is immutable, since paths of control flow share it. An
 * append links to the previous value instead of copying it, and a read concatenates the chain. */
#ifndef ACCEL_EVAL_SHELL_VALUE_H
#define ACCEL_EVAL_SHELL_VALUE_H

#include "eval/shell/text.h"

/* Budget cost of a field or an array item, in addition to its bytes. */
enum { SHELL_ITEM_OVERHEAD_BYTES = 16 };

/* A scalar has one item. A variable that is known to be unset has none. */
typedef struct {
  ShellText *items; /* An item without `offsets` is located where the value is expanded. */
  size_t count;
  size_t capacity;
  ShellText *keys; /* For an associative array, the key of each item. */
  bool is_array;
  bool is_associative;
} ShellValue;

bool shell_value_is_known(const ShellValue *value);

typedef struct {
  Arena *arena;
  size_t concatenated_byte_count; /* Not yet charged to the script's budget. */
} ShellValueStore;

typedef struct ShellStoredValue ShellStoredValue;
struct ShellStoredValue {
  /* More text for a scalar, more items for an array, or assignments to an associative array. */
  ShellValue suffix;
  ShellStoredValue *prefix;     /* nullptr if `suffix` is the whole value. */
  const ShellStoredValue *root; /* The start of the chain of prefixes. */
  size_t prefix_count;
  const ShellValue *concatenation; /* nullptr until it is read. */
  bool is_traversed;               /* It is a prefix of a value that was read. */
  bool is_known;                   /* The whole value certainly has no unknown text. */
};

/* Returns `prefix`, which may be nullptr, followed by a copy of `suffix`. Both must be scalars with
 * offsets, indexed arrays, or associative arrays. */
ShellStoredValue *shell_value_store(ShellValueStore *store, ShellStoredValue *prefix,
                                    const ShellValue *suffix);
/* Returns an array of the items from `index` on of `value`, which `store` already owns. */
ShellStoredValue *shell_value_store_items(ShellValueStore *store, const ShellValue *value,
                                          size_t index);
/* Returns the whole value. Its texts are NUL-terminated. */
const ShellValue *shell_value_read(ShellValueStore *store, ShellStoredValue *stored);
/* Returns what `first` and `second` agree on, or nullptr. Two arrays that start with the same items
 * merge to those items, and then unknown words. */
ShellStoredValue *shell_value_merge(ShellValueStore *store, ShellStoredValue *first,
                                    ShellStoredValue *second);

#endif
