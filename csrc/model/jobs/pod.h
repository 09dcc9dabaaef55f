/* The parts of a Kubernetes Pod template that decide where it is scheduled. */
#ifndef ACCEL_MODEL_JOBS_POD_H
#define ACCEL_MODEL_JOBS_POD_H

#include "base/hash_map.h"
#include "base/strings.h"
#include "model/jobs/job.h"
#include "model/programs/container_image.h"

#define RESOURCE_CPU "cpu"
#define RESOURCE_MEMORY "memory"
#define RESOURCE_EPHEMERAL_STORAGE "ephemeral-storage"
#define RESOURCE_PODS "pods"
#define RESOURCE_GPU "nvidia.com/gpu"

#define NODE_NAME_FIELD "metadata.name"

/* Returns whether `name` has a domain other than Kubernetes' own, as devices do. */
static inline bool resource_is_extended(const char *name) {
  return string_equal(name, RESOURCE_GPU) || (strchr(name, '/') && !strstr(name, "kubernetes.io/"));
}

/* Returns a static copy of `name` if it is common, and otherwise `name`. Each Pod is compared with
 * each node, and string_equal is fastest on one address. */
const char *resource_intern_name(const char *name);

/* The effective request of the whole Pod. */
typedef struct {
  const char *name;
  int64_t amount;          /* Millicores for RESOURCE_CPU; otherwise bytes or devices. */
  bool is_lower_bound;     /* A value that contributes to it is unknown. */
  SourceLocation location; /* The value that contributes most. */
  /* The job need not run on Kubernetes, so it can have all of a nominal AllocatableResource. */
  bool accepts_nominal_amount;
} ResourceRequest;

/* The known RESOURCE_GPU limit of one container, which a device plugin may restrict. */
typedef struct {
  const char *container_name;
  int64_t gpu_count;
  bool is_init_container; /* Including a sidecar. */
  SourceLocation location;
} ContainerGpuLimit;

typedef enum {
  SELECTOR_IN,
  SELECTOR_NOT_IN,
  SELECTOR_EXISTS,
  SELECTOR_DOES_NOT_EXIST,
  SELECTOR_GREATER_THAN,
  SELECTOR_LESS_THAN,
} SelectorOperator;

typedef struct {
  const char *text; /* nullptr if it is unknown. */
  SourceLocation location;
} SelectorValue;

/* An entry of nodeSelector is a SELECTOR_IN with one value. */
typedef struct {
  const char *key; /* nullptr if the key or the operator is unknown. */
  SelectorOperator comparison;
  ARRAY(SelectorValue) values;
  bool is_node_name; /* From matchFields or nodeName: `key` is NODE_NAME_FIELD, not a label. */
  SourceLocation location;
} LabelRequirement;

/* All of its requirements must hold. */
typedef ARRAY(LabelRequirement) SelectorTerm;

typedef enum {
  EFFECT_ANY, /* Only in a toleration. */
  EFFECT_NO_SCHEDULE,
  EFFECT_PREFER_NO_SCHEDULE,
  EFFECT_NO_EXECUTE,
} TaintEffect;

typedef struct {
  const char *key;   /* nullptr matches every key. */
  const char *value; /* nullptr matches every value, as the operator Exists does. */
  TaintEffect effect;
} Toleration;

/* A label of a node or a Pod. */
typedef struct {
  const char *value; /* nullptr if it is unknown, and for a label that is known to be absent. */
  bool is_absent;    /* Overrides the node's `open_label_prefixes`. */
  bool may_be_absent;
} NodeLabel;

#define WILDCARD_IP "0.0.0.0"

typedef struct {
  int64_t number;            /* 0 if it is unknown. */
  const char *protocol, *ip; /* nullptr if unknown. */
  SourceLocation location;
} HostPort;

/* A term of required Pod anti-affinity. */
typedef struct {
  SelectorTerm selector;
  StringList namespace_names; /* Empty for the Pod's own. An unknown name is nullptr. */
  bool selects_all_namespaces;
  bool is_approximate; /* A Pod that it selects only may be excluded from the node. */
  SourceLocation location;
} AntiAffinityTerm;

/* The image of a container that has a GPU limit. */
typedef struct {
  const char *reference;
  SourceLocation location;
  ContainerSettings settings;
} PodImage;

struct PodTemplate {
  const char *namespace_name; /* nullptr if the manifest states none. */
  HashMap labels_by_key;      /* The values are NodeLabel. */
  bool may_have_other_labels; /* Also if it states none, since its controller may add some. */
  bool states_labels;
  bool has_unknown_namespace;
  bool has_unknown_gpu_image; /* `gpu_images` omits one that is unknown or sensitive. */
  /* Includes each extended resource that a container names, even with the amount 0. */
  ARRAY(ResourceRequest) requests;
  ARRAY(ContainerGpuLimit) container_gpu_limits;
  ARRAY(PodImage) gpu_images;
  SelectorTerm node_selector;
  bool may_have_other_selectors; /* Kueue, for example, may add some. */
  /* Required node affinity. If there are terms, one must hold; an empty term matches nothing. */
  ARRAY(SelectorTerm) affinity_terms;
  SourceLocation affinity_location;
  /* Only those of the manifest and of its controller; admission plugins may add others. */
  ARRAY(Toleration) tolerations;
  SourceLocation tolerations_location; /* The list or, if there is none, the Pod spec. */
  bool may_have_other_tolerations;     /* One is unknown, or Kueue may add some. */
  ARRAY(HostPort) host_ports;
  ARRAY(AntiAffinityTerm) anti_affinity_terms;
  /* The field that allows only one replica on a node, such as "hostPort 8080", or nullptr. */
  const char *one_per_node_cause;
  bool has_host_ipc;
  bool lacks_gpu_limit; /* A container has only a request, at `gpu_request_location`. */
  SourceLocation gpu_request_location;
};

/* Returns nullptr if `pod` does not name the resource. */
static inline const ResourceRequest *pod_find_request(const PodTemplate *pod, const char *name) {
  for (size_t i = 0; i < pod->requests.count; i++)
    if (string_equal(pod->requests.items[i].name, name)) return &pod->requests.items[i];
  return nullptr;
}

#endif
