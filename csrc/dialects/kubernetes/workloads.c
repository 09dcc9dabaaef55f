#include "dialects/kubernetes/workloads.h"

#include "dialects/kubernetes/fields.h"
#include "dialects/kubernetes/gpu_usage.h"
#include "dialects/kubernetes/pod_template.h"
#include "dialects/kubernetes/workload_kinds.h"

typedef struct {
  const ReadContext *context;
  const Node *object;
  const Job *last_gang_member;
  bool has_gpu_job;
} WorkloadReader;

static bool is_custom_resource(const TemplatePath *path) { return strchr(path->api_group, '.'); }

/* Returns `default_name` unless `value` is a string that may be shown. */
static const char *get_name(const Node *value, const char *default_name) {
  return value && node_as_string(value) && !value->location.is_sensitive ? value->text
                                                                         : default_name;
}

static const char *format_job_name(Arena *arena, const TemplatePath *path, const Node *metadata,
                                   const Node *owner) {
  const char *name = get_name(node_get(metadata, "name"),
                              get_name(node_get(metadata, "generateName"), "(no name)"));
  if (!path->template_name) return string_format(arena, "%.253s", name);
  const Node *template_name = path->name_key ? node_get(owner, path->name_key) : nullptr;
  return string_format(arena, "%.253s/%.253s", name, get_name(template_name, path->template_name));
}

static void read_replica_count(WorkloadReader *workload, PodReader *reader,
                               const TemplatePath *path, const Node *owner) {
  Job *job = reader->job;
  job->replica_count_location = job->location;
  const ReplicaCount replicas = path->count_replicas(
      &(ReplicaSource){.reader = reader, .object = workload->object, .owner = owner});
  job->replica_count = replicas.count;
  job->replicas_may_queue = replicas.may_queue;
  if (replicas.gang_size == UNKNOWN_COUNT)
    pod_reader_add_unchecked(reader, owner->location,
                             "the number of replicas that must start together is unknown", nullptr);
  else
    job->gang_size = replicas.gang_size;
  if (!replicas.joins_gang || !job->gang_size) return;
  job->previous_gang_member = workload->last_gang_member;
  workload->last_gang_member = job;
}

static void apply_manifest_role(PodReader *reader, SourceLocation location) {
  const ManifestRole role = reader->context->manifest_role;
  if (role != MANIFEST_COMPLETE)
    pod_reader_mark_partial(reader, location,
                            role == MANIFEST_PATCH ? "it is a Kustomize patch"
                                                   : "a kustomization changes it",
                            KUSTOMIZE_HINT);
}

static void read_job(WorkloadReader *workload, const TemplatePath *path, const Node *owner) {
  const ReadContext *context = workload->context;
  const Node *object = workload->object, *metadata = node_get(object, "metadata");
  const Node *template = kubernetes_get_path(owner, path->template_path);
  const bool is_daemon_set = string_equal(path->kind, "DaemonSet");
  const LabelScope scope =
      gpu_usage_get_scope(context, is_custom_resource(path) ? template : owner);
  if (scope == LABEL_SCOPE_ANY_NODES && !is_daemon_set) return;
  workload->has_gpu_job |= scope == LABEL_SCOPE_GPU_NODES;

  Arena *arena = context->job_store->arena;
  const SourceLocation location = path->template_name
                                      ? node_get_key_location(path->name_key ? owner : template)
                                      : object->location;
  PodReader reader = {.context = context,
                      .job_arena = arena,
                      .job = ARENA_NEW(arena, Job),
                      .pod = ARENA_NEW(arena, PodTemplate),
                      .is_custom_resource = is_custom_resource(path),
                      .allows_coercion = context->embedding_depth && object->location.source &&
                                         !object->location.source->map};
  const bool is_overhead = is_daemon_set && scope != LABEL_SCOPE_GPU_NODES;
  *reader.job = (Job){.name = format_job_name(arena, path, metadata, owner),
                      .kind = path->kind,
                      .location = pod_reader_retain_location(&reader, location),
                      .pod = reader.pod,
                      .is_daemon_set = is_daemon_set,
                      .is_overhead = is_overhead,
                      .is_job_only_if_named = !is_overhead && scope == LABEL_SCOPE_NAMED_POOL};
  reader.pod->namespace_name =
      string_copy(arena, get_name(node_get(metadata, "namespace"), nullptr));
  reader.pod->has_unknown_namespace =
      !reader.pod->namespace_name && node_get_non_null(metadata, "namespace");

  Findings *findings = context->findings;
  const size_t first_finding_index = findings->count;
  apply_manifest_role(&reader, location);
  if (template != object && !reader.is_custom_resource) {
    field_read_map(&reader, object, nullptr); /* Reports two objects without "---" between them. */
    pod_reject_spec_keys(&reader, owner);
  }
  pod_read_template(&reader, object, template);
  read_replica_count(workload, &reader, path, owner);
  if (is_overhead) findings_rollback(findings, first_finding_index);
  for (size_t i = first_finding_index; i < findings->count; i++)
    findings->items[i].pool_location = location;
  /* A quoted line of flow-style YAML or JSON could include the value of an `env` entry. */
  if (findings->count > first_finding_index && location.source)
    source_increase_privacy(location.source, SOURCE_PARTLY_SENSITIVE);
  read_context_emit(context, RECORD_JOB, reader.job);
}

static void read_jobs(WorkloadReader *workload, const TemplatePath *path) {
  const Node *owner = kubernetes_get_path(workload->object, path->owner_path);
  if (owner && !path->name_key)
    read_job(workload, path, owner);
  else if (node_get_child_count(owner) > MAX_POD_COLLECTION_SIZE)
    skipped_inputs_add(workload->context->skipped, owner->location,
                       "a Kubernetes workload has more than %d Pod templates",
                       MAX_POD_COLLECTION_SIZE);
  else
    NODE_FOREACH (item, owner) read_job(workload, path, item);
}

static bool has_kind(const KubernetesObject *object, const TemplatePath *path) {
  if (!string_equal(object->kind, path->kind) || !object->api_version) return false;
  const char *version = string_strip_prefix(object->api_version, path->api_group);
  return version && !strchr(version, '/');
}

void kubernetes_read_workload(const ReadContext *context, const KubernetesObject *object) {
  if (!context->job_store) return;
  WorkloadReader workload = {.context = context, .object = object->map};
  bool is_supported = false;
  for (const TemplatePath *path = template_paths; path->kind; path++) {
    if (!has_kind(object, path)) continue;
    is_supported = true;
    read_jobs(&workload, path);
  }
  if (!workload.has_gpu_job &&
      gpu_usage_get_scope(context, node_get(object->map, "spec")) == LABEL_SCOPE_GPU_NODES)
    skipped_inputs_add(context->skipped, object->map->location,
                       is_supported ? "a Kubernetes workload needs GPUs outside its Pod templates"
                                    : "a Kubernetes object needs GPUs, but its kind is not read");
}
