#include "eval/shell/scope.h"

#include "base/strings.h"
#include "syntax/shell/shell.h"

/* Immutable, since paths share bindings. */
struct ShellBinding {
  ShellStoredValue *value;   /* nullptr if it is indeterminate. */
  size_t invalidation_count; /* The scope's, at the assignment. */
  bool is_readonly;
};

struct ShellVariable {
  const ShellBinding *binding;
  const ShellBinding *masked_binding;
  bool is_exported; /* On any path. */
  bool is_internal;
  /* These are valid during the traversal with this id. */
  size_t traversal_id;
  size_t path_count;
  const ShellBinding *merged_binding;
};

static const ShellBinding indeterminate_binding = {};

static ShellVariable *intern_variable(ShellScope *scope, const char *name) {
  ShellVariable *variable = (ShellVariable *)hash_map_get(&scope->variables, name);
  if (variable) return variable;
  variable = ARENA_NEW(scope->store.arena, ShellVariable);
  variable->is_internal = !shell_measure_name(name);
  hash_map_put(scope->store.arena, &scope->variables, string_copy(scope->store.arena, name),
               variable);
  return variable;
}

static void set_binding(ShellScope *scope, ShellVariable *variable, const ShellBinding *binding) {
  if (binding == variable->binding) return;
  *ARRAY_PUSH(scope->store.arena, &scope->undo_log) = (ShellChange){variable, variable->binding};
  variable->binding = binding;
}

static const ShellBinding *new_binding(ShellScope *scope, ShellStoredValue *value,
                                       bool is_readonly) {
  if (!value) return &indeterminate_binding;
  ShellBinding *binding = ARENA_NEW(scope->store.arena, ShellBinding);
  *binding = (ShellBinding){value, scope->invalidation_count, is_readonly};
  return binding;
}

/* Returns the binding of `variable`, as the invalidations on the current path leave it. */
static const ShellBinding *get_valid_binding(const ShellScope *scope,
                                             const ShellVariable *variable) {
  const ShellBinding *binding = variable->binding;
  if (variable->is_internal || (binding && binding->is_readonly)) return binding;
  return (binding ? binding->invalidation_count : 0) < scope->invalidation_id
             ? &indeterminate_binding
             : binding;
}

static ShellVariableState look_up_variable(const ShellScope *scope, const char *name,
                                           ShellStoredValue **value) {
  const ShellVariable *variable = hash_map_get(&scope->variables, name);
  if (!variable)
    return scope->invalidation_id && shell_measure_name(name) ? SHELL_INDETERMINATE : SHELL_UNSET;
  const ShellBinding *binding = get_valid_binding(scope, variable);
  if (!binding) return SHELL_UNSET;
  *value = binding->value;
  return binding->value && binding != variable->masked_binding ? SHELL_SET : SHELL_INDETERMINATE;
}

ShellVariableState shell_scope_get_variable(ShellScope *scope, const char *name,
                                            const ShellValue **value) {
  ShellStoredValue *stored = nullptr;
  const ShellVariableState state = look_up_variable(scope, name, &stored);
  if (state == SHELL_SET) *value = shell_value_read(&scope->store, stored);
  return state;
}

ShellStoredValue *shell_scope_get_stored_value(const ShellScope *scope, const char *name) {
  ShellStoredValue *stored = nullptr;
  return look_up_variable(scope, name, &stored) == SHELL_SET ? stored : nullptr;
}

static void bind_value(ShellScope *scope, const char *name, ShellStoredValue *value) {
  set_binding(scope, intern_variable(scope, name), new_binding(scope, value, false));
}

void shell_scope_assign_appended(ShellScope *scope, const char *name, ShellStoredValue *prefix,
                                 const ShellValue *suffix) {
  bind_value(scope, name, suffix ? shell_value_store(&scope->store, prefix, suffix) : nullptr);
}

void shell_scope_assign(ShellScope *scope, const char *name, const ShellValue *value) {
  shell_scope_assign_appended(scope, name, nullptr, value);
}

void shell_scope_assign_text(ShellScope *scope, const char *name, ShellText text) {
  shell_scope_assign(scope, name, &(ShellValue){.items = &text, .count = 1});
}

void shell_scope_assign_items(ShellScope *scope, const char *name, const ShellValue *value,
                              size_t index) {
  bind_value(scope, name, shell_value_store_items(&scope->store, value, index));
}

void shell_scope_set_readonly(ShellScope *scope, const char *name) {
  ShellVariable *variable = intern_variable(scope, name);
  const ShellBinding *binding = get_valid_binding(scope, variable);
  if (binding) set_binding(scope, variable, new_binding(scope, binding->value, true));
}

void shell_scope_set_exported(ShellScope *scope, const char *name) {
  intern_variable(scope, name)->is_exported = true;
}

void shell_scope_invalidate_all(ShellScope *scope) {
  scope->invalidation_id = ++scope->invalidation_count;
}

void shell_scope_copy_exported(const ShellScope *scope, ShellScope *child) {
  if (scope->invalidation_id) shell_scope_invalidate_all(child);
  for (size_t i = 0; i < scope->variables.capacity; i++) {
    const HashMapEntry *entry = &scope->variables.entries[i];
    const ShellVariable *variable = entry->key ? entry->value : nullptr;
    const ShellBinding *binding = variable ? get_valid_binding(scope, variable) : nullptr;
    if (!binding || string_equal(entry->key, SHELL_ARGUMENTS_VARIABLE)) continue;
    /* Without `export`, a variable is still inherited if the environment has its name. */
    const bool is_inherited = variable->is_exported || variable->is_internal;
    ShellVariable *inherited = intern_variable(child, entry->key);
    inherited->is_exported = variable->is_exported;
    inherited->binding = new_binding(child, is_inherited ? binding->value : nullptr, false);
  }
}

void shell_scope_save_binding(ShellScope *scope, const char *name,
                              ShellChangeList *saved_bindings) {
  ShellVariable *variable = intern_variable(scope, name);
  *ARRAY_PUSH(scope->store.arena, saved_bindings) = (ShellChange){variable, variable->binding};
}

void shell_scope_restore_bindings(ShellScope *scope, const ShellChangeList *saved_bindings) {
  for (size_t i = saved_bindings->count; i-- > 0;)
    set_binding(scope, saved_bindings->items[i].variable, saved_bindings->items[i].binding);
}

void shell_scope_mask(ShellScope *scope, const char *name) {
  ShellVariable *variable = intern_variable(scope, name);
  *ARRAY_PUSH(scope->store.arena, &scope->masks) =
      (ShellChange){variable, variable->masked_binding};
  variable->masked_binding = variable->binding;
}

void shell_scope_unmask(ShellScope *scope, size_t mask_count) {
  while (scope->masks.count > mask_count) {
    const ShellChange mask = scope->masks.items[--scope->masks.count];
    mask.variable->masked_binding = mask.binding;
  }
}

void shell_scope_rewind(ShellScope *scope, ShellCheckpoint checkpoint) {
  while (scope->undo_log.count > checkpoint.change_count) {
    const ShellChange change = scope->undo_log.items[--scope->undo_log.count];
    change.variable->binding = change.binding;
  }
  scope->invalidation_id = checkpoint.invalidation_id;
}

/* Returns true the first time that the current traversal reaches `variable`. */
static bool mark_variable(const ShellScope *scope, ShellVariable *variable) {
  const bool is_first = variable->traversal_id != scope->traversal_id;
  variable->traversal_id = scope->traversal_id;
  return is_first;
}

void shell_scope_forget_changes(ShellScope *scope, ShellCheckpoint checkpoint) {
  scope->traversal_id++;
  for (size_t i = checkpoint.change_count, count = scope->undo_log.count; i < count; i++) {
    const ShellChange change = scope->undo_log.items[i];
    if (mark_variable(scope, change.variable) && change.binding != change.variable->binding)
      set_binding(scope, change.variable, &indeterminate_binding);
  }
}

void shell_scope_forget_reassigned(ShellScope *scope) {
  for (size_t i = 0, count = scope->undo_log.count; i < count; i++) {
    const ShellChange change = scope->undo_log.items[i];
    const ShellBinding *binding = change.variable->binding;
    if (change.binding && binding && change.binding->value != binding->value &&
        !change.variable->is_internal)
      set_binding(scope, change.variable, &indeterminate_binding);
  }
}

void shell_scope_add_path(ShellScope *scope, ShellJoin *join) {
  scope->traversal_id++;
  for (size_t i = join->checkpoint.change_count; i < scope->undo_log.count; i++) {
    const ShellChange change = scope->undo_log.items[i];
    if (mark_variable(scope, change.variable) && change.binding != change.variable->binding)
      *ARRAY_PUSH(scope->store.arena, &join->changes) =
          (ShellChange){change.variable, get_valid_binding(scope, change.variable)};
  }
  join->path_count++;
  if (scope->invalidation_id > join->invalidation_id)
    join->invalidation_id = scope->invalidation_id;
}

static const ShellBinding *merge_bindings(ShellScope *scope, const ShellBinding *first,
                                          const ShellBinding *second) {
  if (first == second) return first;
  if (!first || !second) return &indeterminate_binding;
  ShellStoredValue *merged = shell_value_merge(&scope->store, first->value, second->value);
  return merged && merged == first->value ? first : new_binding(scope, merged, false);
}

/* The two anonymous variables make a declaration rewind and merge with its path. */
struct ShellLocal {
  ShellVariable *variable;
  ShellVariable shadowed;
  ShellVariable is_declared; /* Unset, set, or indeterminate if that differs between paths. */
};

/* Returns the binding that the caller would see if the function returned now. */
static const ShellBinding *get_outer_binding(ShellScope *scope, const ShellLocal *local) {
  const ShellBinding *is_declared = local->is_declared.binding;
  if (is_declared && is_declared->value) return local->shadowed.binding;
  const ShellBinding *binding = get_valid_binding(scope, local->variable);
  return is_declared ? merge_bindings(scope, local->shadowed.binding, binding) : binding;
}

void shell_scope_declare_local(ShellScope *scope, const char *name, ShellLocals *locals) {
  Arena *arena = scope->store.arena;
  ShellLocal *local = (ShellLocal *)hash_map_get(&locals->by_name, name);
  if (!local) {
    local = *ARRAY_PUSH(arena, &locals->variables) = ARENA_NEW(arena, ShellLocal);
    *local =
        (ShellLocal){intern_variable(scope, name), {.is_internal = true}, {.is_internal = true}};
    hash_map_put(arena, &locals->by_name, string_copy(arena, name), local);
  }
  if (local->is_declared.binding && local->is_declared.binding->value) return;
  set_binding(scope, &local->shadowed, get_outer_binding(scope, local));
  ShellStoredValue *marker =
      shell_value_store(&scope->store, nullptr, &(ShellValue){.is_array = true});
  set_binding(scope, &local->is_declared, new_binding(scope, marker, false));
}

void shell_scope_end_locals(ShellScope *scope, const ShellLocals *locals) {
  for (size_t i = 0; i < locals->variables.count; i++) {
    ShellLocal *local = locals->variables.items[i];
    if (!local->is_declared.binding) continue;
    set_binding(scope, local->variable, get_outer_binding(scope, local));
    set_binding(scope, &local->shadowed, nullptr);
    set_binding(scope, &local->is_declared, nullptr);
  }
}

void shell_scope_merge_paths(ShellScope *scope, ShellJoin *join) {
  shell_scope_rewind(scope, join->checkpoint);
  scope->invalidation_id = join->invalidation_id;
  scope->traversal_id++;
  for (size_t i = 0; i < join->changes.count; i++) {
    const ShellChange change = join->changes.items[i];
    ShellVariable *variable = change.variable;
    const bool is_first = mark_variable(scope, variable);
    variable->path_count = is_first ? 1 : variable->path_count + 1;
    variable->merged_binding =
        is_first ? change.binding : merge_bindings(scope, variable->merged_binding, change.binding);
  }
  scope->traversal_id++;
  for (size_t i = 0; i < join->changes.count; i++) {
    ShellVariable *variable = join->changes.items[i].variable;
    if (!mark_variable(scope, variable)) continue;
    const ShellBinding *binding = variable->merged_binding;
    if (variable->path_count < join->path_count)
      binding = merge_bindings(scope, binding, get_valid_binding(scope, variable));
    /* An invalidation on another path does not affect a value that is assigned after it there. */
    if (binding && binding->invalidation_count < scope->invalidation_id)
      binding = new_binding(scope, binding->value, binding->is_readonly);
    set_binding(scope, variable, binding);
  }
  *join = (ShellJoin){.checkpoint = join->checkpoint};
}
