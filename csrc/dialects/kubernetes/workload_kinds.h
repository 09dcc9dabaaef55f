/* Where each kind of workload has its Pod templates, and how many Pods it runs. */
#ifndef ACCEL_DIALECTS_KUBERNETES_WORKLOAD_KINDS_H
#define ACCEL_DIALECTS_KUBERNETES_WORKLOAD_KINDS_H

#include "dialects/kubernetes/pod_reader.h"

typedef struct {
  int64_t count;     /* Once the workload is not suspended. May be UNKNOWN_COUNT. */
  int64_t gang_size; /* As in Job, or UNKNOWN_COUNT. */
  bool joins_gang;   /* Its gang starts with those of the object's other templates. */
  bool may_queue;    /* Job.replicas_may_queue. */
} ReplicaCount;

/* The counts are in `owner`. */
typedef struct {
  PodReader *reader;
  const Node *object;
  const Node *owner;
} ReplicaSource;

/* One row for each Pod template of a kind. A path is a series of keys that dots separate. */
typedef struct {
  const char *api_group; /* The part of apiVersion before the last "v": "", "apps/". */
  const char *kind;
  const char *owner_path;    /* From the object to the owner, or to a list of owners. */
  const char *template_path; /* From the owner. */
  ReplicaCount (*count_replicas)(const ReplicaSource *source);
  const char *template_name; /* For a kind with several templates. */
  const char *name_key;      /* Set for a list of owners: the key of each one's template name. */
} TemplatePath;

/* Ends with a zeroed row. */
extern const TemplatePath template_paths[];

/* Returns nullptr if there is no such node, or the first unknown node on the way. */
const Node *kubernetes_get_path(const Node *node, const char *path);

#endif
