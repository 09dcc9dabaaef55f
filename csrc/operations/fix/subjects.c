#include "operations/fix/subjects.h"

#include <stdlib.h>

#include "model/jobs/host_requirements.h"
#include "model/jobs/pod.h"
#include "model/redact.h"
#include "model/resource_limits.h"

/* `string` may be nullptr. */
static uint64_t add_string(uint64_t hash, const char *string) {
  return string ? hash_add_string(hash_add_word(hash, 1), string) : hash_add_word(hash, 2);
}

static uint64_t add_float(uint64_t hash, double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  return hash_add_word(hash, bits);
}

static uint64_t add_strings(uint64_t hash, const StringList *strings) {
  for (size_t i = 0; i < strings->count; i++) hash = add_string(hash, strings->items[i]);
  return hash_add_word(hash, strings->count);
}

static uint64_t make_path(const char *name, uint64_t index) {
  return hash_add_word(add_string(0, name), index);
}

static void add_value(SubjectBuilder *builder, uint64_t path, uint64_t value,
                      SourceLocation location) {
  const Position position = edit_set_get_position(builder->edits, location);
  *ARRAY_PUSH(builder->arena, &builder->values) = (SubjectValue){path, value, position};
}

static void add_node(SubjectBuilder *builder, uint64_t path, const Node *node) {
  if (!node) return;
  size_t index = 0;
  NODE_FOREACH (child, node)
    add_node(builder,
             node->kind == NODE_MAP ? add_string(path, child->key) : hash_add_word(path, ++index),
             child);
  switch (node->kind) {
  case NODE_BOOLEAN: add_value(builder, path, node->boolean, node->location); break;
  case NODE_INTEGER: add_value(builder, path, (uint64_t)node->integer, node->location); break;
  case NODE_FLOAT: add_value(builder, path, add_float(0, node->float_value), node->location); break;
  case NODE_STRING: add_value(builder, path, add_string(0, node->text), node->location); break;
  default: break;
  }
}

static void add_field(SubjectBuilder *builder, uint64_t path, const Field *field, FieldType type) {
  if (!field_is_set(field)) return;
  const SourceLocation location =
      field->origin && !field->is_default ? field->origin->location : (SourceLocation){};
  switch (type) {
  case TYPE_STRING: add_value(builder, path, add_string(0, field->string), location); break;
  case TYPE_INTEGER: add_value(builder, path, (uint64_t)field->integer, location); break;
  case TYPE_BOOLEAN: add_value(builder, path, field->boolean, location); break;
  default: add_node(builder, path, field->collection);
  }
}

/* The body has the settings that accel does not model, and the fields have the inherited ones. */
static void add_pool(SubjectBuilder *builder, const Pool *pool) {
  add_node(builder, make_path("body", 0), pool->body);
  add_value(builder, make_path("disabled", 0), pool->is_disabled, pool->location);
  for (FieldId id = ACCELERATOR_FIELD_COUNT; id < pool_get_field_count(pool); id++)
    if (id != FIELD_ACCELERATORS)
      add_field(builder, make_path("field", (uint64_t)id), &pool->fields[id],
                pool_get_field_info(pool, id)->type);
  size_t index = 0;
  for (const Accelerator *item = pool->accelerators; item; item = item->next)
    for (FieldId id = 0; id < ACCELERATOR_FIELD_COUNT; id++)
      add_field(builder, make_path("accelerator", index++), &item->fields[id],
                pool_get_field_info(pool, id)->type);
}

static void add_selector_term(SubjectBuilder *builder, uint64_t path, const SelectorTerm *term) {
  for (size_t i = 0; i < term->count; i++) {
    const LabelRequirement *requirement = &term->items[i];
    const uint64_t key_path =
        hash_add_word(add_string(path, requirement->key), requirement->comparison);
    add_value(builder, key_path, requirement->values.count, requirement->location);
    for (size_t k = 0; k < requirement->values.count; k++)
      add_value(builder, hash_add_word(key_path, k),
                add_string(0, requirement->values.items[k].text),
                requirement->values.items[k].location);
  }
}

static void add_pod(SubjectBuilder *builder, const PodTemplate *pod, SourceLocation location) {
  add_value(builder, make_path("namespace", 0), add_string(0, pod->namespace_name), location);
  for (size_t i = 0; i < pod->labels_by_key.capacity; i++) {
    const HashMapEntry *entry = &pod->labels_by_key.entries[i];
    if (entry->key)
      add_value(builder, add_string(make_path("label", 0), entry->key),
                add_string(0, ((const NodeLabel *)entry->value)->value), location);
  }
  for (size_t i = 0; i < pod->requests.count; i++) {
    const ResourceRequest *request = &pod->requests.items[i];
    add_value(builder, add_string(make_path("request", 0), request->name),
              (uint64_t)request->amount, request->location);
  }
  for (size_t i = 0; i < pod->gpu_images.count; i++)
    add_value(builder, make_path("image", i), add_string(0, pod->gpu_images.items[i].reference),
              pod->gpu_images.items[i].location);
  add_selector_term(builder, make_path("selector", 0), &pod->node_selector);
  for (size_t i = 0; i < pod->affinity_terms.count; i++)
    add_selector_term(builder, make_path("affinity", i), &pod->affinity_terms.items[i]);
  for (size_t i = 0; i < pod->anti_affinity_terms.count; i++)
    add_selector_term(builder, make_path("anti-affinity", i),
                      &pod->anti_affinity_terms.items[i].selector);
  for (size_t i = 0; i < pod->tolerations.count; i++) {
    const Toleration *toleration = &pod->tolerations.items[i];
    add_value(builder, make_path("toleration", i),
              add_string(add_string(toleration->effect, toleration->key), toleration->value),
              pod->tolerations_location);
  }
  for (size_t i = 0; i < pod->host_ports.count; i++)
    add_value(builder, make_path("port", i), (uint64_t)pod->host_ports.items[i].number,
              pod->host_ports.items[i].location);
}

static void add_amount_bound(SubjectBuilder *builder, uint64_t path, const AmountBound *bound) {
  if (bound->is_set) add_value(builder, path, add_float(0, bound->value), bound->location);
}

static void add_host_requirements(SubjectBuilder *builder, const HostRequirements *requirements) {
  for (size_t i = 0; i < requirements->amounts.count; i++) {
    const AmountRequirement *amount = &requirements->amounts.items[i];
    add_amount_bound(builder, add_string(make_path("min", 0), amount->name), &amount->min);
    add_amount_bound(builder, add_string(make_path("max", 0), amount->name), &amount->max);
  }
  for (size_t i = 0; i < requirements->attributes.count; i++) {
    const AttributeRequirement *attribute = &requirements->attributes.items[i];
    add_value(builder, add_string(make_path("attribute", 0), attribute->name),
              add_strings(add_strings(0, &attribute->any_of), &attribute->all_of),
              attribute->location);
  }
}

static void add_job(SubjectBuilder *builder, const Job *job) {
  add_value(builder, make_path("name", 0), add_string(0, job->name), job->location);
  add_value(builder, make_path("replicas", 0), (uint64_t)job->replica_count,
            job->replica_count_location);
  add_node(builder, make_path("workload", 0), job->workload);
  add_node(builder, make_path("meta", 0), job->meta);
  if (job->pod) add_pod(builder, job->pod, job->location);
  if (job->host_requirements) add_host_requirements(builder, job->host_requirements);
}

static void add_resource_limits(SubjectBuilder *builder, const ResourceLimits *limits) {
  for (size_t i = 0; i < limits->entries.count; i++) {
    add_node(builder, make_path("resource", i), limits->entries.items[i].resource_node);
    add_node(builder, make_path("maximum", i), limits->entries.items[i].maximum);
  }
}

static int compare_values(const void *first, const void *second) {
  const SubjectValue *a = first, *b = second;
  return a->path_hash != b->path_hash ? COMPARE(a->path_hash, b->path_hash)
                                      : COMPARE(a->value_hash, b->value_hash);
}

static void store_values(const SubjectBuilder *builder, Subject *subject) {
  const size_t count = builder->values.count;
  SubjectValue *values = ARENA_ARRAY(builder->arena, SubjectValue, count);
  for (size_t i = 0; i < count; i++) {
    values[i] = builder->values.items[i];
    subject->values_hash += hash_add_word(values[i].path_hash, values[i].value_hash);
  }
  if (count) qsort(values, count, sizeof *values, compare_values);
  subject->values = values;
  subject->value_count = count;
}

Subject *subject_build(SubjectBuilder *builder, Record record, uint64_t seed) {
  const char *name = nullptr, *environment = nullptr;
  SourceLocation location;
  builder->values.count = 0;
  if (record.kind == RECORD_POOL) {
    const Pool *pool = record.value;
    add_pool(builder, pool);
    name = pool_get_display_name(pool);
    environment = pool->environment;
    location = pool->location;
  } else if (record.kind == RECORD_JOB) {
    const Job *job = record.value;
    add_job(builder, job);
    name = job->name;
    environment = job->environment;
    location = job->location;
  } else {
    const ResourceLimits *limits = record.value;
    add_resource_limits(builder, limits);
    location = limits->location;
  }
  Arena *arena = builder->arena;
  const Position position = edit_set_get_position(builder->edits, location);
  Subject *subject = ARENA_NEW(arena, Subject);
  *subject = (Subject){.identity = position_add_to_hash(
                           add_string(hash_add_word(seed, record.kind), environment), position),
                       .name = string_copy(arena, name),
                       .environment = string_copy(arena, environment),
                       .position = position,
                       .kind = record.kind};
  store_values(builder, subject);
  return subject;
}

const char *subject_describe(Arena *arena, const Subject *subject) {
  const char *noun = subject->kind == RECORD_POOL  ? "pool"
                     : subject->kind == RECORD_JOB ? "job"
                                                   : "set of resource limits";
  const char *text =
      subject->name ? string_format(arena, "the %s %s", noun, string_quote(arena, subject->name))
                    : string_format(arena, "a %s", noun);
  if (subject->position.file)
    text = string_format(arena, "%s in %s", text, subject->position.file->name);
  return subject->environment ? string_format(arena, "%s (%s)", text, subject->environment) : text;
}

static int compare_addresses(const void *first, const void *second) {
  return COMPARE((uintptr_t)*(Edit *const *)first, (uintptr_t)*(Edit *const *)second);
}

void subject_findings_update_owned_edits(Arena *arena, SubjectFindings *findings) {
  EditList owned = {};
  for (size_t i = 0; i < findings->list.count; i++) {
    const SubjectFinding *finding = &findings->list.items[i];
    const EditList edits = position_find_edits(finding->position);
    for (size_t k = 0; k < edits.count; k++) {
      Edit *edit = edits.items[k];
      if (!string_list_contains(&edit->rule_ids, finding->rule_id) ||
          (!finding->position.line && finding->position.offset != edit->fix.offset))
        continue;
      edit->has_owner = true;
      *ARRAY_PUSH(arena, &owned) = edit;
    }
  }
  if (owned.count) qsort((void *)owned.items, owned.count, sizeof(Edit *), compare_addresses);
  findings->owned_edits = owned;
}

bool subject_owns_edit(const Subject *subject, const Edit *edit) {
  const EditList owned = subject->findings->owned_edits;
  return owned.count && bsearch((const void *)&edit, (const void *)owned.items, owned.count,
                                sizeof(Edit *), compare_addresses);
}
