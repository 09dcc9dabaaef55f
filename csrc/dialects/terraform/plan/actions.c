#include "dialects/terraform/plan/actions.h"

#include <inttypes.h>

#include "dialects/terraform/plan/unknowns.h"

/* One path suffices to explain a replacement, and each is examined for each inline pool. */
enum { MAX_REPLACE_PATH_COUNT = 16, MAX_PATH_STEP_COUNT = 16 };

struct ReplacePath {
  const Node *steps[MAX_PATH_STEP_COUNT];
  const Node *parents[MAX_PATH_STEP_COUNT]; /* For each step, the value of `after` that it is in. */
  size_t step_count;
  const Node *before, *after;
};

static const struct {
  const char *code;
  const char *reason;
} action_reasons[] = {
    {"replace_because_tainted", "it is tainted"},
    {"replace_by_request", "the plan was made with -replace"},
    {"replace_by_triggers", "a value in its replace_triggered_by changes"},
    {"delete_because_no_resource_config", "its resource is not in the configuration"},
    {"delete_because_no_module", "its module instance is not in the configuration"},
    {"delete_because_no_move_target", "the target of its moved block is not in the configuration"},
    {"delete_because_wrong_repetition", "its instance key does not suit count or for_each"},
    {"delete_because_count_index", "its index is not below count"},
    {"delete_because_each_key", "its key is not in for_each"},
};

static bool has_action(const Node *actions, const char *name) {
  NODE_FOREACH (action, actions)
    if (string_equal(node_as_string(action), name)) return true;
  return false;
}

static ChangeAction parse_actions(const Node *actions) {
  if (has_action(actions, "delete"))
    return has_action(actions, "create") ? ACTION_REPLACE : ACTION_DELETE;
  if (has_action(actions, "create")) return ACTION_CREATE;
  /* An action of a later format is taken as an update, so that its differences are reported. */
  return has_action(actions, "no-op") || has_action(actions, "read") ? ACTION_NONE : ACTION_UPDATE;
}

PlannedAction plan_read_action(const Node *resource) {
  const Node *actions = node_get(node_get(resource, "change"), "actions");
  PlannedAction planned = {.action = parse_actions(actions),
                           .is_forgotten = has_action(actions, "forget")};
  planned.creates_before_destroy =
      planned.action == ACTION_REPLACE && string_equal(node_as_string(actions->first), "create");
  for (size_t i = 0; i < COUNT_OF(action_reasons); i++)
    if (string_equal(node_get_string(resource, "action_reason"), action_reasons[i].code))
      planned.reason = action_reasons[i].reason;
  if (node_get_string(resource, "deposed"))
    planned.reason = "it is left over from an interrupted create_before_destroy";
  return planned;
}

static const Node *resolve_step(const Node *parent, const Node *step) {
  if (step->kind == NODE_STRING) return node_get(parent, step->text);
  const Node *item = step->kind == NODE_INTEGER ? node_get_first_child(parent) : nullptr;
  for (int64_t index = 0; item && index < step->integer; index++) item = item->next;
  return item;
}

void plan_read_replace_paths(Arena *arena, ResourceAction *action, const Node *change,
                             const Node *before, const Node *after) {
  NODE_FOREACH (steps, node_get(change, "replace_paths")) {
    if (action->replace_paths.count == MAX_REPLACE_PATH_COUNT) return;
    ReplacePath *path = *ARRAY_PUSH(arena, &action->replace_paths) = ARENA_NEW(arena, ReplacePath);
    *path = (ReplacePath){.before = before, .after = after};
    NODE_FOREACH (step, steps) {
      if (path->step_count == MAX_PATH_STEP_COUNT) break;
      path->parents[path->step_count] = path->after;
      path->steps[path->step_count++] = step;
      path->before = resolve_step(path->before, step);
      path->after = resolve_step(path->after, step);
    }
  }
}

/* Returns the index of the first step within the body of `pool`, or `path->step_count`. A body may
 * be a shallow copy, which shares only its members. */
static size_t find_pool_step(const ReplacePath *path, const Pool *pool) {
  size_t index = 0;
  while (index < path->step_count &&
         node_get_first_child(path->parents[index]) != node_get_first_child(pool->body))
    index++;
  return index;
}

/* Omits the index of a block that is alone of its type. */
static const char *format_path(Arena *arena, const ReplacePath *path, size_t first_index,
                               const char *prefix) {
  Buffer text = buffer_make(arena);
  buffer_append_string(&text, prefix);
  for (size_t i = first_index; i < path->step_count; i++) {
    const Node *step = path->steps[i];
    if (step->kind == NODE_STRING)
      buffer_append_format(&text, "%s%.200s", text.length ? "." : "", step->text);
    else if (step->kind == NODE_INTEGER && node_get_child_count(path->parents[i]) > 1)
      buffer_append_format(&text, "[%" PRId64 "]", step->integer);
  }
  return buffer_get_string(&text);
}

static FieldSet find_path_fields(const ReplacePath *path, size_t first_index,
                                 const FieldMapping *mappings) {
  const FieldMapping *mapping = nullptr;
  for (size_t i = first_index; mappings && i < path->step_count; i++) {
    if (path->steps[i]->kind != NODE_STRING) continue;
    mapping = mapping_find(mappings, KEY_STYLE_SNAKE, path->steps[i]->text);
    mappings = mapping ? mapping->members : nullptr;
  }
  return mapping ? mapping_get_fields(mapping) : 0;
}

static const Node *get_scalar(const Node *value) {
  return value && value->kind != NODE_NULL && !node_is_container(value) ? value : nullptr;
}

static ReplaceCause make_cause(Arena *arena, const ReplacePath *path, const Pool *pool) {
  ReplaceCause cause = {.before = get_scalar(path->before), .after = get_scalar(path->after)};
  const size_t pool_step = find_pool_step(path, pool);
  if (pool_step < path->step_count) {
    cause.path = format_path(arena, path, pool_step, "");
    cause.fields = find_path_fields(path, pool_step, pool->dialect->mappings);
  } else {
    const char *parent_noun = provider_get_fields(pool->provider)->parent_noun;
    cause.path = format_path(arena, path, 0, parent_noun ? parent_noun : "");
  }
  return cause;
}

static FieldSet collect_computed_fields(const Node *value, const FieldMapping *mappings) {
  FieldSet fields = 0;
  NODE_FOREACH (child, value) {
    const FieldMapping *mapping =
        child->key ? mapping_find(mappings, KEY_STYLE_SNAKE, child->key) : nullptr;
    if (!child->key)
      fields |= collect_computed_fields(child, mappings);
    else if (mapping && plan_is_computed_value(child))
      fields |= mapping_get_fields(mapping);
    else if (mapping && mapping->members)
      fields |= collect_computed_fields(child, mapping->members);
  }
  return fields;
}

/* Returns the fields whose value after the apply the server selects. */
static FieldSet find_server_assigned_fields(const ResourceAction *action, const Pool *pool) {
  FieldSet fields = collect_computed_fields(pool->body, pool->dialect->mappings);
  if (action->planned.action == ACTION_REPLACE)
    fields &= ~pool->provider->terraform->fields_with_fixed_defaults;
  FIELD_SET_FOREACH (id, fields) {
    const Field *field = pool_get_field_or_absent(pool, pool->accelerators, id);
    if (field->state != STATE_ABSENT && !field->is_default) fields &= ~FIELD_BIT(id);
  }
  return fields;
}

const Node *plan_describe_pool_change(Arena *arena, const ResourceAction *action,
                                      const Pool *pool) {
  PlannedChange change = {.planned = action->planned,
                          .server_assigned_fields = find_server_assigned_fields(action, pool)};
  for (size_t i = 0; i < action->replace_paths.count; i++)
    *ARRAY_PUSH(arena, &change.causes) = make_cause(arena, action->replace_paths.items[i], pool);
  return planned_change_encode(arena, &change);
}
