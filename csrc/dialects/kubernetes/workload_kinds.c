#include "dialects/kubernetes/workload_kinds.h"

#include "base/number.h"
#include "dialects/kubernetes/fields.h"
#include "dialects/kubernetes/pod_template.h"

const Node *kubernetes_get_path(const Node *node, const char *path) {
  while (*path && node && !node_is_unknown(node)) {
    char key[32] = {};
    const size_t length = strcspn(path, ".");
    memcpy(key, path, length < sizeof key ? length : sizeof key - 1);
    node = node_get_non_null(node, key);
    path += length;
    path += strspn(path, ".");
  }
  return node;
}

/* The job's replica count is located at the last count that is read. */
static int64_t read_count(const ReplicaSource *source, const Node *parent, const char *path,
                          int64_t default_count) {
  PodReader *reader = source->reader;
  const FieldValue field = field_read_count(reader, kubernetes_get_path(parent, path));
  if (field.state == VALUE_ABSENT) return default_count;
  reader->job->replica_count_location = pod_reader_retain_location(reader, field.node->location);
  return field.state == VALUE_KNOWN ? field.integer : UNKNOWN_COUNT;
}

static int64_t multiply_counts(int64_t a, int64_t b) {
  if (!a || !b) return 0;
  return a == UNKNOWN_COUNT || b == UNKNOWN_COUNT ? UNKNOWN_COUNT
                                                  : integer_multiply_saturating(a, b);
}

/* Also UNKNOWN_COUNT if either is, since that is negative. */
static int64_t get_min_count(int64_t a, int64_t b) { return a < b ? a : b; }

static ReplicaCount count_one(const ReplicaSource *) { return (ReplicaCount){.count = 1}; }

static ReplicaCount count_daemon_set(const ReplicaSource *) {
  return (ReplicaCount){.count = UNKNOWN_COUNT};
}

static ReplicaCount count_replicas(const ReplicaSource *source) {
  return (ReplicaCount){.count = read_count(source, source->owner, "replicas", 1)};
}

static int64_t read_parallelism(const ReplicaSource *source, const Node *job_spec) {
  const int64_t completion_count = read_count(source, job_spec, "completions", INT32_MAX);
  return get_min_count(read_count(source, job_spec, "parallelism", 1), completion_count);
}

/* A Job's Pods run one after another if they must. Only Kueue admits all of them or none, unless
 * the Job allows partial admission. */
static ReplicaCount count_job(const ReplicaSource *source) {
  const Node *metadata = node_get(source->object, "metadata");
  const int64_t count = read_parallelism(source, source->owner);
  const bool is_gang =
      node_get(node_get(metadata, "labels"), KUEUE_QUEUE_LABEL) &&
      !node_get(node_get(metadata, "annotations"), "kueue.x-k8s.io/job-min-parallelism");
  return (ReplicaCount){.count = count, .gang_size = is_gang ? count : 0, .may_queue = !is_gang};
}

/* A JobSet is one distributed program, whose Pods connect to each other. A Job that depends on
 * another may start after that one has ended. */
static ReplicaCount count_job_set(const ReplicaSource *source) {
  const int64_t job_count = read_count(source, source->owner, "replicas", 1);
  const int64_t count = multiply_counts(
      job_count, read_parallelism(source, kubernetes_get_path(source->owner, "template.spec")));
  return (ReplicaCount){.count = count,
                        .gang_size = count,
                        .joins_gang = !node_get_non_null(source->owner, "dependsOn")};
}

/* A group of a LeaderWorkerSet serves only when all its Pods run. The groups are independent. */
static ReplicaCount count_group_members(int64_t group_count, int64_t member_count) {
  return (ReplicaCount){.count = multiply_counts(group_count, member_count),
                        .gang_size = group_count ? member_count : 0,
                        .joins_gang = true};
}

static ReplicaCount count_leaders(const ReplicaSource *source) {
  return count_group_members(read_count(source, source->owner, "replicas", 1), 1);
}

static ReplicaCount count_workers(const ReplicaSource *source) {
  const int64_t group_count = read_count(source, source->owner, "replicas", 1);
  const int64_t size = read_count(source, source->owner, "leaderWorkerTemplate.size", 1);
  const bool has_leader_template =
      kubernetes_get_path(source->owner, "leaderWorkerTemplate.leaderTemplate");
  return count_group_members(group_count, size - (size > 0 && has_leader_template));
}

/* A Ray cluster runs with any number of workers, but a RayJob is submitted only when all of them
 * run. The autoscaler may lower their number. */
static bool waits_for_ray_workers(const ReplicaSource *source) {
  const Node *cluster = kubernetes_get_path(source->object, "spec.rayClusterSpec");
  return cluster && !node_get_boolean(cluster, "enableInTreeAutoscaling");
}

static ReplicaCount count_ray_head(const ReplicaSource *source) {
  return (ReplicaCount){.count = 1, .gang_size = waits_for_ray_workers(source), .joins_gang = true};
}

/* The hosts of one replica form one Ray worker. */
static ReplicaCount count_ray_workers(const ReplicaSource *source) {
  const Node *group = source->owner;
  const int64_t max_count = read_count(source, group, "maxReplicas", INT32_MAX);
  const int64_t min_count = read_count(source, group, "minReplicas", 0);
  const int64_t host_count = read_count(source, group, "numOfHosts", 1);
  int64_t count = read_count(source, group, "replicas", 0);
  if (count != UNKNOWN_COUNT && (count < min_count || min_count == UNKNOWN_COUNT))
    count = min_count;
  count = multiply_counts(get_min_count(count, max_count), host_count);
  if (waits_for_ray_workers(source))
    return (ReplicaCount){.count = count, .gang_size = count, .joins_gang = true};
  return (ReplicaCount){.count = count, .gang_size = count && host_count != 1 ? host_count : 0};
}

/* torch.distributed waits for every rank or, in an elastic job, for the minimum number. */
static ReplicaCount count_pytorch_replicas(const ReplicaSource *source) {
  const int64_t min_count =
      read_count(source, source->object, "spec.elasticPolicy.minReplicas", INT32_MAX);
  const int64_t count = read_count(source, source->owner, "replicas", 1);
  return (ReplicaCount){.count = count,
                        .gang_size = get_min_count(count, min_count),
                        .joins_gang = min_count == INT32_MAX};
}

#define ROW(group, kind_name, owner, template, counter, ...)                                       \
  {.api_group = (group),                                                                           \
   .kind = (kind_name),                                                                            \
   .owner_path = (owner),                                                                          \
   .template_path = (template),                                                                    \
   .count_replicas = (counter),                                                                    \
   __VA_ARGS__}
#define RAY_ROWS(kind, cluster_path)                                                               \
  ROW("ray.io/", kind, cluster_path ".headGroupSpec", "template", count_ray_head,                  \
      .template_name = "head"),                                                                    \
      ROW("ray.io/", kind, cluster_path ".workerGroupSpecs", "template", count_ray_workers,        \
          .template_name = "worker", .name_key = "groupName")

const TemplatePath template_paths[] = {
    ROW("", "Pod", "", "", count_one),
    ROW("apps/", "Deployment", "spec", "template", count_replicas),
    ROW("apps/", "ReplicaSet", "spec", "template", count_replicas),
    ROW("apps/", "StatefulSet", "spec", "template", count_replicas),
    ROW("apps/", "DaemonSet", "spec", "template", count_daemon_set),
    ROW("batch/", "Job", "spec", "template", count_job),
    ROW("batch/", "CronJob", "spec.jobTemplate.spec", "template", count_job),
    ROW("jobset.x-k8s.io/", "JobSet", "spec.replicatedJobs", "template.spec.template",
        count_job_set, .template_name = "job", .name_key = "name"),
    ROW("leaderworkerset.x-k8s.io/", "LeaderWorkerSet", "spec",
        "leaderWorkerTemplate.leaderTemplate", count_leaders, .template_name = "leader"),
    ROW("leaderworkerset.x-k8s.io/", "LeaderWorkerSet", "spec",
        "leaderWorkerTemplate.workerTemplate", count_workers, .template_name = "worker"),
    RAY_ROWS("RayCluster", "spec"),
    RAY_ROWS("RayJob", "spec.rayClusterSpec"),
    RAY_ROWS("RayService", "spec.rayClusterConfig"),
    ROW("kubeflow.org/", "PyTorchJob", "spec.pytorchReplicaSpecs.Master", "template",
        count_pytorch_replicas, .template_name = "Master"),
    ROW("kubeflow.org/", "PyTorchJob", "spec.pytorchReplicaSpecs.Worker", "template",
        count_pytorch_replicas, .template_name = "Worker"),
    {},
};
