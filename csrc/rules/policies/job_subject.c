#include "rules/policies/job_subject.h"

#include "base/number.h"
#include "mapping/expression.h"
#include "model/jobs/host_requirements.h"
#include "model/jobs/pod.h"
#include "model/workload.h"

static Node *make_unknown(Arena *arena) { return node_new_unknown(arena, "", nullptr); }

/* Returns an unknown value if `text` is nullptr. */
static Node *make_string(Arena *arena, const char *text, SourceLocation location) {
  if (!text) return make_unknown(arena);
  Node *node = node_new_string(arena, text);
  node->location = location;
  return node;
}

static Node *make_number(Arena *arena, double number, SourceLocation location) {
  int64_t integer;
  Node *node = float_to_integer(number, &integer) ? node_new_integer(arena, integer)
                                                  : node_new_float(arena, number);
  node->location = location;
  return node;
}

/* A key of the job, and the request that gives it for each kind of scheduler. */
typedef struct {
  const char *key, *resource_name, *amount_name;
  double pod_unit;
} AmountKey;

static const AmountKey amount_keys[] = {
    {"gpus", RESOURCE_GPU, AMOUNT_GPU, 1},
    {"vcpus", RESOURCE_CPU, AMOUNT_VCPU, MILLICORES_PER_VCPU},
    {"ram_mib", RESOURCE_MEMORY, AMOUNT_MEMORY, MIB},
};

static Node *build_pod_amount(Arena *arena, const PodTemplate *pod, const AmountKey *key) {
  const ResourceRequest *request = pod_find_request(pod, key->resource_name);
  if (!request) return node_new_integer(arena, 0);
  return request->is_lower_bound
             ? make_unknown(arena)
             : make_number(arena, (double)request->amount / key->pod_unit, request->location);
}

/* A requirement that is unknown is absent, and listed as an unchecked constraint. */
static Node *build_host_amount(Arena *arena, const Job *job, const AmountKey *key) {
  const AmountBound *min = nullptr;
  const HostRequirements *requirements =
      job->host_requirements ? job->host_requirements : &(HostRequirements){};
  LIST_FOREACH (AmountRequirement, amount, requirements->amounts)
    if (string_equal(amount->name, key->amount_name) && amount->min.is_set) min = &amount->min;
  if (min) return make_number(arena, min->value, min->location);
  return job->unchecked_constraints.count ? make_unknown(arena) : node_new_integer(arena, 0);
}

static Node *build_labels(Arena *arena, const PodTemplate *pod) {
  Node *labels = node_new(arena, NODE_MAP);
  for (size_t i = 0; i < pod->labels_by_key.capacity; i++) {
    const HashMapEntry entry = pod->labels_by_key.entries[i];
    const NodeLabel *label = entry.value;
    if (entry.key && !label->is_absent)
      node_add(labels, entry.key, make_string(arena, label->value, (SourceLocation){}));
  }
  return labels;
}

static Node *build_selector(Arena *arena, const PodTemplate *pod) {
  Node *selector = node_new(arena, NODE_MAP);
  for (size_t i = 0; i < pod->node_selector.count; i++) {
    const LabelRequirement *requirement = &pod->node_selector.items[i];
    if (!requirement->key) return make_unknown(arena);
    const SelectorValue *value = requirement->values.items;
    if (!requirement->is_node_name && requirement->values.count)
      node_add(selector, requirement->key, make_string(arena, value->text, value->location));
  }
  return selector;
}

static Node *build_tolerations(Arena *arena, const PodTemplate *pod) {
  static const char *const effect_names[] = {nullptr, "NoSchedule", "PreferNoSchedule",
                                             "NoExecute"};
  if (pod->may_have_other_tolerations) return make_unknown(arena);
  Node *tolerations = node_new(arena, NODE_LIST);
  LIST_FOREACH (Toleration, toleration, pod->tolerations) {
    Node *item = node_append(tolerations, node_new(arena, NODE_MAP));
    node_add_string(arena, item, "key", toleration->key);
    node_add_string(arena, item, "value", toleration->value);
    node_add_string(arena, item, "effect", effect_names[toleration->effect]);
  }
  return tolerations;
}

static void add_pod_keys(Arena *arena, Node *table, const PodTemplate *pod) {
  node_add_string(arena, table, "namespace", pod->namespace_name);
  if (pod->has_unknown_namespace) node_add(table, "namespace", make_unknown(arena));
  node_set(table, "labels", build_labels(arena, pod))->tag =
      pod->states_labels && pod->may_have_other_labels ? TAG_OPEN_MAP : nullptr;
  node_set(table, "selector", build_selector(arena, pod))->tag =
      pod->may_have_other_selectors ? TAG_OPEN_MAP : nullptr;
  node_set(table, "tolerations", build_tolerations(arena, pod));
  Node *images = node_set(table, "images", node_new(arena, NODE_LIST));
  LIST_FOREACH (PodImage, image, pod->gpu_images)
    node_append(images, make_string(arena, image->reference, image->location));
  if (pod->has_unknown_gpu_image) node_append(images, make_unknown(arena));
}

static void add_string_list(Arena *arena, Node *map, const char *key, const StringList *strings) {
  if (!strings->count) return;
  Node *list = node_add_list(arena, map, key);
  for (size_t i = 0; i < strings->count; i++)
    node_append(list, node_new_string(arena, strings->items[i]));
}

static Node *build_capabilities(Arena *arena, const Job *job) {
  Node *capabilities = node_new(arena, NODE_MAP);
  if (job->unchecked_constraints.count) capabilities->tag = TAG_OPEN_MAP;
  LIST_FOREACH (AmountRequirement, amount, job->host_requirements->amounts) {
    Node *bounds = node_add_map(arena, capabilities, amount->name);
    bounds->tag = capabilities->tag;
    if (amount->min.is_set)
      node_add(bounds, "min", make_number(arena, amount->min.value, amount->min.location));
    if (amount->max.is_set)
      node_add(bounds, "max", make_number(arena, amount->max.value, amount->max.location));
  }
  LIST_FOREACH (AttributeRequirement, attribute, job->host_requirements->attributes) {
    Node *values = node_add_map(arena, capabilities, attribute->name);
    add_string_list(arena, values, "any_of", &attribute->any_of);
    add_string_list(arena, values, "all_of", &attribute->all_of);
  }
  return capabilities;
}

/* Adds the keys of an accel.job as they were stated. */
static void add_lua_keys(Arena *arena, Node *table, const Job *job) {
  const Node *stated = expression_unwrap_ref_values(arena, job->lua_table);
  NODE_FOREACH (member, stated)
    if (member->kind != NODE_NULL &&
        string_equals_any(member->key, STRING_ARRAY("workload", "selector", "tolerations",
                                                    "capabilities", "meta")))
      node_set(table, member->key, node_shallow_copy(arena, member));
  const Node *workload = node_get(stated, "workload"), *image = node_get(workload, "image");
  if (image) node_append(node_get(table, "images"), node_shallow_copy(arena, image));
  for (size_t i = 0; node_is_unknown(workload) && i < COUNT_OF(amount_keys); i++)
    node_set(table, amount_keys[i].key, make_unknown(arena));
}

/* Another tool may change any key of a partial job, so only its identity is known. */
static void invalidate_partial_keys(Arena *arena, Node *table) {
  table->tag = TAG_OPEN_MAP;
  node_remove(table, "namespace");
  for (Node *member = table->first; member; member = member->next)
    if (!string_equals_any(member->key, STRING_ARRAY("name", "kind")))
      node_replace(member, *make_unknown(arena));
}

PolicySubject job_subject_build(Arena *arena, const Job *job) {
  Node *table = node_new(arena, NODE_MAP);
  node_add_string(arena, table, "name", job->name);
  node_add_string(arena, table, "kind", job->kind);
  node_add(table, "replicas",
           job->replica_count == UNKNOWN_COUNT
               ? make_unknown(arena)
               : make_number(arena, (double)job->replica_count, job->replica_count_location));
  for (size_t i = 0; i < COUNT_OF(amount_keys); i++)
    node_add(table, amount_keys[i].key,
             job->pod ? build_pod_amount(arena, job->pod, &amount_keys[i])
                      : build_host_amount(arena, job, &amount_keys[i]));
  for (const char *const *key = STRING_ARRAY("labels", "selector", "capabilities", "workload");
       *key; key++)
    node_add_map(arena, table, *key);
  node_add_list(arena, table, "tolerations");
  node_add_list(arena, table, "images");
  if (job->lua_table)
    add_lua_keys(arena, table, job);
  else if (job->pod)
    add_pod_keys(arena, table, job->pod);
  else if (job->host_requirements)
    node_set(table, "capabilities", build_capabilities(arena, job));
  if (job->is_partial) invalidate_partial_keys(arena, table);
  const Node *workload = node_get(table, "workload");
  return (PolicySubject){table, node_is_fully_known(workload) ? nullptr : workload};
}
