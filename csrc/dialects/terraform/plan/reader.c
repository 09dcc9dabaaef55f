/* Reads plans and state in the format of `terraform show -json`, and state files. */
#include <inttypes.h>

#include "base/hash_map.h"
#include "dialects/terraform/plan/actions.h"
#include "dialects/terraform/plan/reconcile.h"
#include "dialects/terraform/plan/unknowns.h"
#include "dialects/terraform/sensitive.h"
#include "dialects/terraform/terraform.h"
#include "syntax/fix.h"

/* One resource instance of a plan or state. */
typedef struct {
  TerraformResource resource;
  const char *address;    /* May be nullptr. */
  ResourceAction *action; /* nullptr unless the two sides of a plan are compared. */
  const char *parent_key; /* Of the deployed pool. May be nullptr. */
} PlanResource;

typedef struct {
  ReadContext *context;
  ARRAY(PlanResource) resources;
  HashMap actions_by_parent_key; /* The PlannedAction of each parent that the plan destroys. */
  HashMap pool_keys;             /* The keys of the pools that are separate resources. */
  /* The expressions of the configuration's resources, by address without instance keys. */
  const Node *provider_configurations;
  HashMap provider_key_by_address;
  HashMap expressions_by_address;
} PlanReader;

/* Returns nullptr unless `resource` is a managed resource that contains pools. */
static const TerraformResourceType *get_pool_resource_type(const Node *resource) {
  if (string_equal(node_get_string(resource, "mode"), "data")) return nullptr;
  return terraform_find_resource_type(node_get_string(resource, "type"));
}

static void index_module_expressions(PlanReader *plan_reader, const Node *module,
                                     const char *address_prefix) {
  Arena *arena = plan_reader->context->arena;
  NODE_FOREACH (resource, node_get(module, "resources")) {
    const char *address = node_get_string(resource, "address");
    if (!address || !get_pool_resource_type(resource)) continue;
    address = string_format(arena, "%s%s", address_prefix, address);
    hash_map_put(arena, &plan_reader->expressions_by_address, address,
                 node_get(resource, "expressions"));
    hash_map_put(arena, &plan_reader->provider_key_by_address, address,
                 node_get_string(resource, "provider_config_key"));
  }
  NODE_FOREACH (call, node_get(module, "module_calls"))
    if (call->key)
      index_module_expressions(plan_reader, node_get(call, "module"),
                               string_format(arena, "%smodule.%.200s.", address_prefix, call->key));
}

/* Converts module.a["x"].b.c[0] to its configuration address, module.a.b.c. */
static const char *strip_instance_keys(Arena *arena, const char *address) {
  Buffer stripped = buffer_make(arena);
  bool in_brackets = false, in_quotes = false;
  for (const char *cursor = address; *cursor; cursor++) {
    if (in_quotes && *cursor == '\\' && cursor[1])
      cursor++;
    else if (*cursor == '"')
      in_quotes = !in_quotes;
    else if (!in_quotes && (*cursor == '[' || *cursor == ']'))
      in_brackets = *cursor == '[';
    else if (!in_brackets)
      buffer_append_char(&stripped, *cursor);
  }
  return buffer_get_string(&stripped);
}

static void record_pool_key(PlanReader *plan_reader, const TerraformResourceType *type,
                            const Node *body) {
  Arena *arena = plan_reader->context->arena;
  const char *key = type->make_pool_key ? type->make_pool_key(arena, body) : nullptr;
  if (key) hash_map_put(arena, &plan_reader->pool_keys, key, key);
}

/* Returns a body with the constant `region` of the provider of the resource at `address`, or
 * nullptr. */
static const Node *build_provider_body(const PlanReader *plan_reader, const char *address) {
  Arena *arena = plan_reader->context->arena;
  const char *key = hash_map_get(&plan_reader->provider_key_by_address, address);
  const Node *provider = key ? node_get(plan_reader->provider_configurations, key) : nullptr;
  const Node *region =
      node_get(node_get(node_get(provider, "expressions"), "region"), "constant_value");
  if (!region) return nullptr;
  Node *body = node_new(arena, NODE_MAP);
  node_add(body, "region", node_shallow_copy(arena, region));
  return body;
}

/* A plan gives an omitted block as an empty list, which a decoded table cannot distinguish from a
 * block without attributes. */
static void replace_empty_tables_with_null(const Node *parent) {
  for (Node *child = node_get_first_child(parent); child; child = child->next)
    if (parent->kind == NODE_MAP && node_is_empty_table(child))
      child->kind = NODE_NULL;
    else
      replace_empty_tables_with_null(child);
}

/* Does nothing unless `resource` has a type and a body. */
static void add_resource(PlanReader *plan_reader, PlanResource entry) {
  TerraformResource *resource = &entry.resource;
  if (!resource->type || !node_is(resource->body, NODE_MAP)) return;
  const Source *source = resource->body->location.source;
  if (source && source->is_table) replace_empty_tables_with_null(resource->body);
  record_pool_key(plan_reader, resource->type, resource->body);
  resource->identity.unmovable_reason =
      "a plan or a state lacks the pool's expressions and meta-arguments";
  *ARRAY_PUSH(plan_reader->context->arena, &plan_reader->resources) = entry;
}

static ResourceAction *new_action(Arena *arena, PlannedAction planned) {
  ResourceAction *action = ARENA_NEW(arena, ResourceAction);
  action->planned = planned;
  return action;
}

static void record_destroyed_parent(PlanReader *plan_reader, const TerraformResourceType *type,
                                    const Node *before, const PlannedAction *planned) {
  Arena *arena = plan_reader->context->arena;
  const bool is_destroyed = planned->action == ACTION_REPLACE || planned->action == ACTION_DELETE;
  const char *key =
      is_destroyed && type->make_key_as_parent ? type->make_key_as_parent(arena, before) : nullptr;
  if (key) hash_map_put(arena, &plan_reader->actions_by_parent_key, key, planned);
}

/* Adds the side of `resource` that is being read. `entry` has its planned values. Both sides have
 * the new address, so a moved resource matches itself. */
static void add_compared_resource(PlanReader *plan_reader, const Node *resource,
                                  PlanResource entry) {
  Arena *arena = plan_reader->context->arena;
  const TerraformResourceType *type = entry.resource.type;
  const Node *change = node_get(resource, "change");
  Node *before = node_get(change, "before"), *after = (Node *)entry.resource.body;
  const char *deposed_key = node_get_string(resource, "deposed");
  PlannedAction planned = plan_read_action(resource);
  if (deposed_key)
    entry.address = string_format(arena, "%s (deposed object %s)", entry.address, deposed_key);
  if (type->make_parent_key) entry.parent_key = type->make_parent_key(arena, before);
  if (planned.is_forgotten) {
    PlanResource forgotten = entry;
    forgotten.resource.body = before;
    forgotten.action = new_action(arena, (PlannedAction){.is_forgotten = true});
    if (after) forgotten.address = string_format(arena, "%s (forgotten)", entry.address);
    add_resource(plan_reader, forgotten);
    planned = (PlannedAction){.action = ACTION_CREATE};
    before = nullptr;
  }
  entry.action = new_action(arena, planned);
  if (!deposed_key) record_destroyed_parent(plan_reader, type, before, &entry.action->planned);
  if (node_is(before, NODE_MAP) && after) {
    plan_reconcile_bodies(arena, type, before, after);
    plan_read_replace_paths(arena, entry.action, change, before, after);
  }
  if (plan_reader->context->is_old_side) {
    record_pool_key(plan_reader, type, after);
    entry.resource.body = before;
  }
  add_resource(plan_reader, entry);
}

/* As in Terraform's own output, a value that is sensitive on one side is hidden on both. */
static void mark_sensitive_values(const ReadContext *context, const Node *change) {
  Node *before = node_get(change, "before"), *after = node_get(change, "after");
  terraform_apply_sensitive_mask(context->arena, after, node_get(change, "after_sensitive"));
  if (!context->compares_plan) return;
  terraform_apply_sensitive_mask(context->arena, after, node_get(change, "before_sensitive"));
  terraform_apply_sensitive_mask(context->arena, before, node_get(change, "before_sensitive"));
  terraform_apply_sensitive_mask(context->arena, before, node_get(change, "after_sensitive"));
}

static void add_changed_resource(PlanReader *plan_reader, const Node *resource) {
  ReadContext *context = plan_reader->context;
  Arena *arena = context->arena;
  const Node *change = node_get(resource, "change");
  const TerraformResourceType *type = get_pool_resource_type(resource);
  if (!type) return;
  const char *address = node_get_string(resource, "address");
  PlanResource entry = {.resource.type = type, .address = address ? address : type->name};
  const char *block_address = strip_instance_keys(arena, entry.address);
  record_pool_key(plan_reader, type, node_get(change, "before"));
  mark_sensitive_values(context, change);
  if (type->provider->terraform->provider_region_field)
    entry.resource.parent_body = build_provider_body(plan_reader, block_address);
  /* A resource that is being destroyed or removed from the state has no `after`. */
  if (node_is(node_get(change, "after"), NODE_MAP)) {
    const Node *expressions = hash_map_get(&plan_reader->expressions_by_address, block_address);
    const MergeContext merge_context = {arena, type->provider->terraform, entry.address,
                                        .is_in_root_module = !node_get(resource, "module_address"),
                                        .marks_computed_values = context->compares_plan};
    if (type->check_planned_change) type->check_planned_change(context, change, expressions);
    const Node *after = plan_merge_unknowns(&merge_context, change, expressions);
    if (after->kind == NODE_MAP) entry.resource.body = after;
  }
  if (context->compares_plan)
    add_compared_resource(plan_reader, resource, entry);
  else
    add_resource(plan_reader, entry);
}

static void add_module_resources(PlanReader *plan_reader, const Node *module) {
  NODE_FOREACH (resource, node_get(module, "resources")) {
    const TerraformResourceType *type = get_pool_resource_type(resource);
    if (!type) continue;
    Node *values = node_get(resource, "values");
    terraform_apply_sensitive_mask(plan_reader->context->arena, values,
                                   node_get(resource, "sensitive_values"));
    add_resource(plan_reader, (PlanResource){{type, .body = values},
                                             .address = node_get_string(resource, "address")});
  }
  NODE_FOREACH (child, node_get(module, "child_modules")) add_module_resources(plan_reader, child);
}

/* A state file has only the parts of an address. Returns nullptr if one is missing. */
static const char *format_state_address(Arena *arena, const Node *resource, const Node *instance) {
  const char *module = node_get_string(resource, "module"),
             *name = node_get_string(resource, "name");
  const Node *key = node_get(instance, "index_key");
  const char *suffix = "";
  if (node_is(key, NODE_INTEGER)) suffix = string_format(arena, "[%" PRId64 "]", key->integer);
  if (node_is(key, NODE_STRING)) suffix = string_format(arena, "[\"%s\"]", key->text);
  return name ? STRING_CONCATENATE(arena, module ? module : "", module ? "." : "",
                                   node_get_string(resource, "type"), ".", name, suffix)
              : nullptr;
}

static void add_state_file_resource(PlanReader *plan_reader, const Node *resource) {
  const TerraformResourceType *type = get_pool_resource_type(resource);
  NODE_FOREACH (instance, type ? node_get(resource, "instances") : nullptr) {
    if (node_get(instance, "deposed")) continue;
    Node *attributes = node_get(instance, "attributes");
    terraform_apply_sensitive_paths(attributes, node_get(instance, "sensitive_attributes"));
    add_resource(plan_reader, (PlanResource){{type, .body = attributes},
                                             .address = format_state_address(
                                                 plan_reader->context->arena, resource, instance)});
  }
}

/* Destroying a parent destroys its pools, even those whose own resources the plan keeps. Returns
 * false if the pool does not exist on the side that is being read. */
static bool apply_parent_action(const PlanReader *plan_reader, const PlanResource *entry) {
  const PlannedAction *parent_action =
      entry->parent_key ? hash_map_get(&plan_reader->actions_by_parent_key, entry->parent_key)
                        : nullptr;
  if (!parent_action || entry->action->planned.action > ACTION_UPDATE) return true;
  const bool is_replaced = parent_action->action == ACTION_REPLACE;
  entry->action->planned = (PlannedAction){
      .action = parent_action->action,
      .reason = string_format(plan_reader->context->arena, "its %s is %s",
                              provider_get_fields(entry->resource.type->provider)->parent_noun,
                              is_replaced ? "replaced, and only a second apply restores the pool"
                                          : "deleted")};
  return is_replaced || plan_reader->context->is_old_side;
}

typedef struct {
  Arena *arena;
  const PlanResource *entry;
} PoolAnnotator;

static bool annotate_pool(const RecordSink *sink, Record record) {
  const PoolAnnotator *annotator = sink->data;
  const PlanResource *entry = annotator->entry;
  Pool *pool = record.value;
  pool->resource.address = entry->address;
  if (entry->action)
    pool->resource.planned_change =
        plan_describe_pool_change(annotator->arena, entry->action, pool);
  return sink_emit(sink->next, record);
}

static void read_resource(const PlanReader *plan_reader, const PlanResource *entry) {
  ReadContext context = *plan_reader->context;
  const RecordSink sink = {RECORD_POOL, annotate_pool, &(PoolAnnotator){context.arena, entry},
                           context.sinks};
  context.sinks = &sink;
  TerraformResource resource = entry->resource;
  const TerraformResourceType *type = resource.type;
  if (type->remove_duplicate_pools)
    resource.body =
        type->remove_duplicate_pools(context.arena, resource.body, &plan_reader->pool_keys);
  type->read(&context, &resource);
}

/* Terraform defers a change whose count or for_each is unknown to a later plan. */
static void report_deferred_changes(ReadContext *context, const Node *deferred_changes) {
  NODE_FOREACH (deferred, node_materialize_stream(context->arena, deferred_changes))
    if (get_pool_resource_type(node_get(deferred, "resource_change")))
      skipped_inputs_add(context->skipped, deferred->location,
                         "the plan defers a resource that may have GPUs to a later plan");
}

bool terraform_read_plan(ReadContext *context, const Node *document) {
  const Node *changes = node_get(document, "resource_changes");
  const Node *values = node_get(document, "planned_values");
  if (!values) values = node_get(document, "values");
  bool is_show_output = node_get(document, "format_version") && (changes || values);
  if (!is_show_output && !node_get(document, "terraform_version")) return false;

  PlanReader plan_reader = {.context = context,
                            .provider_configurations =
                                node_get(node_get(document, "configuration"), "provider_config")};
  if (changes) {
    index_module_expressions(&plan_reader,
                             node_get(node_get(document, "configuration"), "root_module"), "");
    NODE_FOREACH (resource, node_materialize_stream(context->arena, changes))
      add_changed_resource(&plan_reader, resource);
  } else {
    add_module_resources(&plan_reader, node_get(values, "root_module"));
  }
  NODE_FOREACH (resource, node_materialize_stream(context->arena, node_get(document, "resources")))
    add_state_file_resource(&plan_reader, resource);
  report_deferred_changes(context, node_get(document, "deferred_changes"));

  const size_t first_finding_index = context->findings->count;
  for (size_t i = 0; i < plan_reader.resources.count; i++) {
    const PlanResource *entry = &plan_reader.resources.items[i];
    ArenaMark mark = arena_get_mark(context->arena);
    if (apply_parent_action(&plan_reader, entry)) read_resource(&plan_reader, entry);
    if (!context->retain_memory) arena_release(context->arena, mark);
  }
  findings_remove_fixes(context->findings, first_finding_index);
  return true;
}
