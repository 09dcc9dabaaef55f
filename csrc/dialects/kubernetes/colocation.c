#include "dialects/kubernetes/colocation.h"

#include "dialects/kubernetes/node_constraints.h"
#include "rules/node_labels.h"
#include "rules/schedule/kubernetes/conflicts.h"

#define HOSTNAME_LABEL "kubernetes.io/hostname"

/* Labels are not validated, since only anti-affinity uses them. */
static void read_labels(PodReader *reader, const Node *labels) {
  PodTemplate *pod = reader->pod;
  pod->states_labels = labels && labels->kind != NODE_NULL;
  pod->may_have_other_labels = !node_is(labels, NODE_MAP);
  NODE_FOREACH (member, pod->may_have_other_labels ? nullptr : labels) {
    const char *text = node_as_string(member);
    NodeLabel *label = ARENA_NEW(reader->job_arena, NodeLabel);
    *label = (NodeLabel){.may_be_absent = !text};
    if (text && !member->location.is_sensitive &&
        !field_is_placeholder(reader->context->arena, text))
      label->value = string_copy(reader->job_arena, text);
    hash_map_put(reader->job_arena, &pod->labels_by_key,
                 string_copy(reader->job_arena, member->key), label);
    pod->may_have_other_labels |= !label_key_is_valid(member->key); /* It may stand for any key. */
  }
}

static void read_label_selector(PodReader *reader, const Node *value, AntiAffinityTerm *term) {
  const FieldValue map =
      field_read_map(reader, value, STRING_ARRAY("matchLabels", "matchExpressions"));
  const Node *selector = field_get_collection(map);
  pod_read_label_pairs(reader, node_get(selector, "matchLabels"), &term->selector);
  const FieldValue expressions = field_read_list(reader, node_get(selector, "matchExpressions"));
  term->is_approximate |= map.state == VALUE_UNKNOWN || expressions.state == VALUE_UNKNOWN;
  NODE_FOREACH (item, field_get_collection(expressions))
    *ARRAY_PUSH(reader->job_arena, &term->selector) = pod_read_expression(
        reader, item, STRING_ARRAY("In", "NotIn", "Exists", "DoesNotExist"), true);
}

static void read_namespaces(PodReader *reader, const Node *map, AntiAffinityTerm *term) {
  const Node *selector = node_get_non_null(map, "namespaceSelector");
  term->selects_all_namespaces = node_is(selector, NODE_MAP) && !selector->count;
  const FieldValue names = field_read_list(reader, node_get(map, "namespaces"));
  if (selector || names.state == VALUE_UNKNOWN)
    *ARRAY_PUSH(reader->job_arena, &term->namespace_names) = nullptr;
  NODE_FOREACH (name, field_get_collection(names))
    *ARRAY_PUSH(reader->job_arena, &term->namespace_names) =
        string_copy(reader->job_arena, field_read_string(reader, name).text);
}

/* Returns false if the term selects no Pod. */
static bool read_term(PodReader *reader, const Node *value, AntiAffinityTerm *term) {
  const FieldValue map =
      field_read_map(reader, value,
                     STRING_ARRAY("labelSelector", "topologyKey", "namespaces", "namespaceSelector",
                                  "matchLabelKeys", "mismatchLabelKeys"));
  *term = (AntiAffinityTerm){.selects_all_namespaces = true, .is_approximate = true};
  if (map.state != VALUE_KNOWN) return true;
  const FieldValue key = field_read_label_key(reader, node_get(map.node, "topologyKey"));
  if (key.state == VALUE_ABSENT)
    pod_reader_report_error(reader, &rule_missing_key, value->location,
                            "add a node label, such as " HOSTNAME_LABEL, "topologyKey is missing");
  term->is_approximate =
      !string_equal(key.text, HOSTNAME_LABEL) || node_get_non_null(map.node, "mismatchLabelKeys");
  const Node *selector = node_get_non_null(map.node, "labelSelector");
  read_label_selector(reader, selector, term);
  read_namespaces(reader, map.node, term);
  return selector;
}

/* Returns whether `term`, which was read from `value`, selects the Pod's own replicas. */
static Truth evaluate_own_replicas(const PodReader *reader, const AntiAffinityTerm *term,
                                   const Node *value, const Node *labels) {
  if (term->is_approximate) return TRUTH_UNKNOWN;
  const Node *pairs = node_get(node_get(value, "labelSelector"), "matchLabels");
  Truth truth = anti_affinity_evaluate_namespace(term, reader->pod, reader->pod);
  for (size_t i = 0; i < term->selector.count; i++) {
    const LabelRequirement *requirement = &term->selector.items[i];
    const Truth label_truth = job_evaluate_label(reader->job, requirement);
    /* The same placeholder on both sides matches too. The pairs precede the expressions. */
    if (label_truth != TRUTH_UNKNOWN || !requirement->key || i >= node_get_child_count(pairs) ||
        !string_equal(node_get_string(pairs, requirement->key),
                      node_get_string(labels, requirement->key)))
      truth = truth_and(truth, label_truth);
  }
  return truth;
}

/* Returns false if the effect of the term on the Pod's own replicas is not modelled. */
static bool add_anti_affinity(PodReader *reader, AntiAffinityTerm term, const Node *value,
                              const Node *labels) {
  const Truth truth = evaluate_own_replicas(reader, &term, value, labels);
  term.location = pod_reader_retain_location(reader, value->location);
  /* These keys limit the term to Pods that have the same values, as its replicas do. */
  term.is_approximate |= node_get_non_null(value, "matchLabelKeys") != nullptr;
  /* A job whose own verdict is uncertain needs no second reason. */
  if (truth != TRUTH_UNKNOWN || reader->job->is_daemon_set)
    *ARRAY_PUSH(reader->job_arena, &reader->pod->anti_affinity_terms) = term;
  if (truth == TRUTH_TRUE) reader->pod->one_per_node_cause = "anti-affinity on " HOSTNAME_LABEL;
  /* A custom resource starts several templates, which the term may select. */
  return truth == TRUTH_TRUE || (truth == TRUTH_FALSE && !reader->is_custom_resource);
}

static void read_terms(PodReader *reader, const Node *value, const Node *labels,
                       bool is_anti_affinity) {
  const char *reason = is_anti_affinity ? "this required Pod anti-affinity is not modelled"
                                        : "required Pod affinity is not modelled";
  const FieldValue map =
      field_read_map(reader, value, STRING_ARRAY(REQUIRED_AFFINITY_KEY, PREFERRED_AFFINITY_KEY));
  const FieldValue terms =
      field_read_list(reader, node_get(field_get_collection(map), REQUIRED_AFFINITY_KEY));
  if (map.state == VALUE_UNKNOWN || terms.state == VALUE_UNKNOWN)
    pod_reader_add_unchecked(reader, value->location, reason, nullptr);
  AntiAffinityTerm term;
  NODE_FOREACH (item, field_get_collection(terms)) {
    const bool selects_pods = read_term(reader, item, &term);
    if (!is_anti_affinity || (selects_pods && !add_anti_affinity(reader, term, item, labels)))
      pod_reader_add_unchecked(reader, item->location, reason, nullptr);
  }
  const FieldValue preferences =
      field_read_list(reader, node_get(field_get_collection(map), PREFERRED_AFFINITY_KEY));
  NODE_FOREACH (item, field_get_collection(preferences))
    read_term(reader, pod_read_preference(reader, item, "podAffinityTerm"), &term);
}

void pod_read_pod_affinity(PodReader *reader, const Node *affinity, const Node *labels) {
  read_labels(reader, labels);
  read_terms(reader, node_get(affinity, "podAffinity"), labels, false);
  read_terms(reader, node_get(affinity, "podAntiAffinity"), labels, true);
}

void pod_read_topology_spread(PodReader *reader, const Node *spec) {
  static const char reason[] = "topology spread with DoNotSchedule is not modelled";
  const FieldValue list = field_read_list(reader, node_get(spec, "topologySpreadConstraints"));
  if (list.state == VALUE_UNKNOWN)
    pod_reader_add_unchecked(reader, list.node->location, reason, nullptr);
  NODE_FOREACH (constraint, field_get_collection(list)) {
    const FieldValue action = field_read_enum(reader, node_get(constraint, "whenUnsatisfiable"),
                                              STRING_ARRAY("DoNotSchedule", "ScheduleAnyway"));
    if (!string_equal(action.text, "ScheduleAnyway"))
      pod_reader_add_unchecked(reader, constraint->location, reason, nullptr);
  }
}
