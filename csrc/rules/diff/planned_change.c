#include "rules/diff/planned_change.h"

#include "rules/diff/provider_changes.h"
#include "rules/diff/rules.h"

static void encode_fields(Arena *arena, Node *map, FieldSet fields) {
  if (!fields) return;
  Node *ids = node_add_list(arena, map, "fields");
  FIELD_SET_FOREACH (id, fields) node_append(ids, node_new_integer(arena, id));
}

static FieldSet decode_fields(const Node *map) {
  FieldSet fields = 0;
  NODE_FOREACH (id, node_get(map, "fields")) fields |= FIELD_BIT(id->integer);
  return fields;
}

Node *planned_change_encode(Arena *arena, const PlannedChange *change) {
  const PlannedAction *planned = &change->planned;
  Node *map = node_new(arena, NODE_MAP);
  node_add_integer(arena, map, "action", planned->action);
  node_add_string(arena, map, "reason", planned->reason);
  node_add_boolean(arena, map, "creates_first", planned->creates_before_destroy);
  node_add_boolean(arena, map, "is_forgotten", planned->is_forgotten);
  encode_fields(arena, map, change->server_assigned_fields);
  Node *causes = node_add_list(arena, map, "causes");
  for (size_t i = 0; i < change->causes.count; i++) {
    const ReplaceCause *cause = &change->causes.items[i];
    Node *item = node_append(causes, node_new(arena, NODE_MAP));
    node_add_string(arena, item, "path", cause->path);
    encode_fields(arena, item, cause->fields);
    if (cause->before) node_add(item, "before", node_shallow_copy(arena, cause->before));
    if (cause->after) node_add(item, "after", node_shallow_copy(arena, cause->after));
  }
  return map;
}

static const Node *get_encoded_change(const PoolChange *change) {
  return pool_change_get_latest(change)->pool->resource.planned_change;
}

ChangeAction planned_change_get_action(const PoolChange *change) {
  return (ChangeAction)node_get_integer(get_encoded_change(change), "action");
}

/* Returns whether `name` is `path`, or is inside it. */
static bool is_within_path(const char *name, const char *path) {
  const char *rest = string_strip_prefix(name, path);
  return rest && (!*rest || *rest == '.' || *rest == '[');
}

static bool is_caused_by(const FieldChange *field, const Node *cause) {
  if (field->kind == FIELD_CHANGE_MODELED) return decode_fields(cause) & FIELD_BIT(field->id);
  const char *path = node_get_string(cause, "path");
  return field->kind == FIELD_CHANGE_NATIVE &&
         (is_within_path(field->name, path) || is_within_path(path, field->name));
}

/* Marks the fields of `cause` among the first `field_count`. If none differs, as for an argument of
 * the pool's parent, adds the argument itself. */
static void mark_replacing_fields(Arena *arena, PoolChange *change, size_t field_count,
                                  const Node *cause) {
  bool has_field = false;
  for (size_t i = 0; i < field_count; i++) {
    FieldChange *field = &change->fields.items[i];
    if (!is_caused_by(field, cause)) continue;
    field->action = ACTION_REPLACE;
    field->is_unclassified = false;
    has_field = true;
  }
  if (has_field) return;
  const Node *after = node_get(cause, "after");
  *ARRAY_PUSH(arena, &change->fields) =
      (FieldChange){.name = node_get_string(cause, "path"),
                    .before = node_get(cause, "before"),
                    .after = after,
                    .location = after ? after->location : change->after.pool->location,
                    .kind = FIELD_CHANGE_NATIVE,
                    .action = ACTION_REPLACE};
}

static void override_field_actions(Arena *arena, PoolChange *change, ChangeAction planned_action) {
  const size_t field_count = change->fields.count;
  for (size_t i = 0; i < field_count; i++) {
    FieldChange *field = &change->fields.items[i];
    if (field->action != ACTION_REPLACE) continue;
    field->action = ACTION_UPDATE;
    field->is_unclassified = planned_action == ACTION_UPDATE;
  }
  NODE_FOREACH (cause, node_get(get_encoded_change(change), "causes"))
    mark_replacing_fields(arena, change, field_count, cause);
  change->action = planned_action == ACTION_REPLACE ? ACTION_REPLACE : ACTION_NONE;
}

/* Moves the changes that are not reported to the end, with ACTION_NONE. Returns their number. */
static size_t move_unchanged_fields_last(PoolChange *change, FieldSet server_assigned_fields) {
  const bool is_no_op = planned_change_get_action(change) == ACTION_NONE;
  FieldChange *fields = change->fields.items;
  size_t kept_count = 0;
  for (size_t i = 0; i < change->fields.count; i++) {
    const FieldChange field = fields[i];
    if (is_no_op ||
        (field.kind == FIELD_CHANGE_MODELED && server_assigned_fields & FIELD_BIT(field.id))) {
      fields[i].action = ACTION_NONE;
      fields[i].is_retained = true;
      continue;
    }
    fields[i] = fields[kept_count];
    fields[kept_count++] = field;
  }
  return change->fields.count - kept_count;
}

static void classify_pair(RuleContext *context, PoolChange *change) {
  const ProviderChanges *provider_changes = provider_get_changes(change->after.pool->provider);
  const ChangeAction planned_action = planned_change_get_action(change);
  /* The provider must not see the fields that the plan leaves unchanged. */
  const size_t hidden_count =
      move_unchanged_fields_last(change, decode_fields(get_encoded_change(change)));
  change->fields.count -= hidden_count;
  FieldChange *hidden_fields = ARENA_ARRAY(context->arena, FieldChange, hidden_count);
  for (size_t i = 0; i < hidden_count; i++)
    hidden_fields[i] = change->fields.items[change->fields.count + i];

  if (planned_action == ACTION_REPLACE) change->action = ACTION_REPLACE;
  if (planned_action && provider_changes->classify) provider_changes->classify(context, change);
  override_field_actions(context->arena, change, planned_action);
  for (size_t i = 0; i < hidden_count; i++)
    *ARRAY_PUSH(context->arena, &change->fields) = hidden_fields[i];
}

void planned_change_classify(RuleContext *context, PoolChange *change) {
  const Node *encoded_change = get_encoded_change(change);
  const Pool *pool = pool_change_get_latest(change)->pool;
  const ProviderChanges *provider_changes = provider_get_changes(pool->provider);
  if (change->before.pool && change->after.pool)
    classify_pair(context, change);
  else if (provider_changes->classify)
    provider_changes->classify(context, change);
  change->creates_before_destroy = node_get_boolean(encoded_change, "creates_first");
  change->reason = node_get_string(encoded_change, "reason");
  if (node_get_boolean(encoded_change, "is_forgotten")) diff_forget_pool(context->findings, change);
}
