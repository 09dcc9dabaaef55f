/* A script's variables, and how they combine where paths of control flow meet. */
#ifndef ACCEL_EVAL_SHELL_SCOPE_H
#define ACCEL_EVAL_SHELL_SCOPE_H

#include "base/hash_map.h"
#include "eval/shell/value.h"

typedef struct ShellVariable ShellVariable;
typedef struct ShellBinding ShellBinding;

typedef struct {
  ShellVariable *variable;
  const ShellBinding *binding; /* nullptr if the script has not assigned the variable. */
} ShellChange;
typedef ARRAY(ShellChange) ShellChangeList;

typedef struct {
  ShellValueStore store;
  /* The remaining members are zero-initialized. */
  HashMap variables;
  ShellChangeList undo_log;
  ShellChangeList masks;
  /* Calls to shell_scope_invalidate_all are numbered from 1. */
  size_t invalidation_count;
  size_t invalidation_id; /* The latest one on the current path, or 0. */
  size_t traversal_id;
} ShellScope;

/* SHELL_UNSET means that the value comes from the environment, if that has one. */
typedef enum { SHELL_UNSET, SHELL_SET, SHELL_INDETERMINATE } ShellVariableState;

/* The evaluator keeps its own state under names that are not identifiers, such as these. No
 * invalidation affects them. */
#define SHELL_ARGUMENTS_VARIABLE "@"
#define SHELL_DIRECTORY_VARIABLE "/"

/* Returns the state of the variable `name`. `*value` is valid only with SHELL_SET. */
ShellVariableState shell_scope_get_variable(ShellScope *scope, const char *name,
                                            const ShellValue **value);
/* Returns the value of the variable `name` without reading it, or nullptr unless it is SHELL_SET.
 */
ShellStoredValue *shell_scope_get_stored_value(const ShellScope *scope, const char *name);
/* Assigns `prefix` followed by a copy of `suffix`; see shell_value_store. */
void shell_scope_assign_appended(ShellScope *scope, const char *name, ShellStoredValue *prefix,
                                 const ShellValue *suffix);
/* Copies `value`. If it is nullptr, the variable becomes SHELL_INDETERMINATE. */
void shell_scope_assign(ShellScope *scope, const char *name, const ShellValue *value);
void shell_scope_assign_text(ShellScope *scope, const char *name, ShellText text);
/* Assigns the items from `index` on of `value`, which the scope already owns. */
void shell_scope_assign_items(ShellScope *scope, const char *name, const ShellValue *value,
                              size_t index);
/* Exempts the current value of the variable `name` from shell_scope_invalidate_all. */
void shell_scope_set_readonly(ShellScope *scope, const char *name);
void shell_scope_set_exported(ShellScope *scope, const char *name);
/* Records that code that accel cannot read may set any variable at this point. */
void shell_scope_invalidate_all(ShellScope *scope);
/* Initializes `child` with what a new shell process inherits from `scope`. */
void shell_scope_copy_exported(const ShellScope *scope, ShellScope *child);

typedef struct ShellLocal ShellLocal;
/* The variables that one call of a function declares local, on any path. Initially zero. */
typedef struct {
  HashMap by_name;
  ARRAY(ShellLocal *) variables;
} ShellLocals;

/* Makes `name` local on the current path, which keeps its binding until it is assigned. */
void shell_scope_declare_local(ShellScope *scope, const char *name, ShellLocals *locals);
/* Restores the variables that are local on the current path to the bindings that they shadow. */
void shell_scope_end_locals(ShellScope *scope, const ShellLocals *locals);

/* Appends the current binding of `name` to `saved_bindings`. */
void shell_scope_save_binding(ShellScope *scope, const char *name, ShellChangeList *saved_bindings);
void shell_scope_restore_bindings(ShellScope *scope, const ShellChangeList *saved_bindings);

/* Makes the current value of `name` indeterminate until `masks` is cut back to its earlier count.
 */
void shell_scope_mask(ShellScope *scope, const char *name);
void shell_scope_unmask(ShellScope *scope, size_t mask_count);

typedef struct {
  size_t change_count;
  size_t invalidation_id;
} ShellCheckpoint;

static inline ShellCheckpoint shell_scope_get_checkpoint(const ShellScope *scope) {
  return (ShellCheckpoint){scope->undo_log.count, scope->invalidation_id};
}
void shell_scope_rewind(ShellScope *scope, ShellCheckpoint checkpoint);
/* Makes each variable that has changed since `checkpoint` indeterminate. */
void shell_scope_forget_changes(ShellScope *scope, ShellCheckpoint checkpoint);
/* Makes each variable that has had more than one value indeterminate. */
void shell_scope_forget_reassigned(ShellScope *scope);

/* The states of several paths that start at `checkpoint`. The other members start as zero. */
typedef struct {
  ShellCheckpoint checkpoint;
  ShellChangeList changes;
  size_t path_count;
  size_t invalidation_id;
} ShellJoin;

void shell_scope_add_path(ShellScope *scope, ShellJoin *join);
/* Replaces the state with what all the paths of `join` agree on, and empties `join`. */
void shell_scope_merge_paths(ShellScope *scope, ShellJoin *join);

#endif
