/* Finds the selectors and requests that no GKE node could satisfy. */
#include "base/number.h"
#include "providers/gke/labels.h"
#include "providers/gke/provisioning/catalog.h"
#include "providers/gke/provisioning/machines.h"
#include "providers/gke/provisioning/provisioning.h"
#include "providers/gke/provisioning/selection.h"
#include "providers/gke/rules/checks.h"
#include "providers/gke/rules/sources.h"
#include "providers/gke/schedule/gpu_limits.h"

const Rule rule_gke_selector_gpu = {
    .id = "gke-selector-gpu",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "A Pod selects an accelerator type that GKE has",
    .reason = "Kubernetes accepts any label value, and the Pod then stays pending. One valid value "
              "of an In list or of an affinity term suffices.",
    .sources = {GPU_GUIDE, AUTOSCALER_SOURCE},
};

const Rule rule_gke_selector_value = {
    .id = "gke-selector-value",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "A Pod selects a value that GKE's label can have",
    .reason = "Label values are case-sensitive, and differ from the API's: time-sharing, not "
              "TIME_SHARING. A label such as gke-spot is true or absent, never false.",
    .sources = {AUTO_PROVISIONING_SOURCE, MIG_GUIDE, TIME_SHARING_GUIDE},
};

const Rule rule_gke_selector_key = {
    .id = "gke-selector-key",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "A Pod spells GKE's label keys correctly",
    .reason = "No node has the misspelled label, so the Pod stays pending.",
    .sources = {AUTO_PROVISIONING_SOURCE},
};

const Rule rule_gke_selector_class = {
    .id = "gke-selector-class",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "A Pod that selects a custom ComputeClass leaves the machine to the class",
    .reason = "In Standard and Autopilot clusters, GKE's admission webhook rejects a Pod that also "
              "selects a GPU, a machine, Spot, a driver, a disk or a reservation. Built-in classes "
              "such as Accelerator are exempt.",
    .sources = {DOCS_URL "kubernetes-engine/docs/concepts/about-custom-compute-classes"},
};

static void check_class_conflicts(Match *match, const SelectorTerm *selection) {
  Catalog *catalog = match->context->catalog;
  const char *class_name = gke_selection_get_custom_class(catalog, selection);
  for (size_t i = 0; class_name && i < selection->count; i++) {
    const GkeSelector *selector = catalog_find_gke_selector(catalog, selection->items[i].key);
    if (selector && selector->is_rejected_with_class)
      match_add_issue(match, &rule_gke_selector_class, JOB_INVALID, selection->items[i].location,
                      "GKE does not allow the selector %s with the custom ComputeClass %s",
                      selector->id, string_quote(match->context->arena, class_name))
          ->hint = "remove the selector, and state it in the class's priorities";
  }
}

static void check_key_spelling(Match *match, const LabelRequirement *requirement) {
  const char *key = requirement->key;
  if (strstr(key, "tpu")) return; /* The TPU labels differ from the GPU labels by one letter. */
  FuzzyMatcher matcher = {.query = key, .max_distance = 2};
  LIST_FOREACH (GkeSelector, selector, catalog_get_gke_selectors(match->context->catalog))
    if (string_strip_prefix(selector->id, "cloud.google.com/"))
      fuzzy_matcher_add_candidate(&matcher, selector->id);
  if (!matcher.best_candidate) return;
  Arena *arena = match->context->arena;
  match_add_issue(match, &rule_gke_selector_key, JOB_UNSCHEDULABLE, requirement->location,
                  "GKE has no label %s", string_quote(arena, key))
      ->hint = string_format(arena, "write %s", matcher.best_candidate);
}

/* Reports `requirement` unless one of its values is, or may be, one of `valid_values`. */
static void check_values(Match *match, const LabelRequirement *requirement,
                         const StringList *valid_values) {
  Arena *arena = match->context->arena;
  LIST_FOREACH (SelectorValue, value, requirement->values)
    if (!value->text || string_list_contains(valid_values, value->text)) return;
  if (!requirement->values.count) return;
  FuzzyMatcher matcher = {.query = requirement->values.items->text};
  LIST_FOREACH (Name, value, *valid_values) fuzzy_matcher_add_candidate(&matcher, *value);
  MatchIssue *issue = match_add_issue(
      match, &rule_gke_selector_value, JOB_UNSCHEDULABLE, requirement->values.items->location,
      "the label %s is never %s", requirement->key, string_quote(arena, matcher.query));
  if (string_equal(matcher.query, "false") && string_list_contains(valid_values, "true"))
    issue->hint = "the other nodes lack the label; use node affinity with DoesNotExist";
  else if (!valid_values->count)
    issue->hint = "remove it; the selected GPU has no partitions";
  else
    issue->hint =
        string_format(arena, "write %s",
                      matcher.best_distance ? string_list_format_series(arena, valid_values, "or")
                                            : matcher.best_candidate);
}

/* `gpu_type` is nullptr for the sizes of all types. */
static StringList list_partition_sizes(RuleContext *context, const GkeAccelerator *gpu_type) {
  StringList sizes = {};
  LIST_FOREACH (GkeAccelerator, candidate, catalog_get_gke_accelerators(context->catalog)) {
    if (gpu_type && candidate != gpu_type->base_type) continue;
    LIST_FOREACH (GkePartition, partition, candidate->partitions)
      string_list_add_unique(context->arena, &sizes, partition->id);
  }
  return sizes;
}

static void check_requirement(Match *match, const LabelRequirement *requirement,
                              const GkeAccelerator *gpu_type) {
  RuleContext *context = match->context;
  const GkeSelector *selector = catalog_find_gke_selector(context->catalog, requirement->key);
  if (!selector) check_key_spelling(match, requirement);
  if (!selector || requirement->comparison != SELECTOR_IN) return;
  const bool is_partition = string_equal(requirement->key, GKE_LABEL_PARTITION_SIZE);
  StringList values = is_partition ? list_partition_sizes(context, gpu_type) : (StringList){};
  LIST_FOREACH (Name, value, selector->values) *ARRAY_PUSH(context->arena, &values) = *value;
  if (is_partition || values.count) check_values(match, requirement, &values);
}

static void check_client_count(Match *match, GkeSelectedLabel clients) {
  if (!clients.text) return;
  const GkeLimits *limits = catalog_get_gke_limits(match->context->catalog);
  int64_t count;
  if (integer_parse(clients.text, &count) && count >= 1 && count <= limits->max_clients) return;
  Arena *arena = match->context->arena;
  match_add_issue(match, &rule_gke_selector_value, JOB_UNSCHEDULABLE, clients.location,
                  "the label " GKE_LABEL_MAX_SHARED_CLIENTS " is never %s",
                  string_quote(arena, clients.text))
      ->hint = string_format(arena, "write a number from %d to %d", limits->min_clients,
                             limits->max_clients);
}

static void reject_unknown_gpu(Match *match, GkeSelectedLabel gpu) {
  RuleContext *context = match->context;
  const PoolCheckContext check = {
      .arena = context->arena, .catalog = context->catalog, .as_of = context->as_of};
  const GpuNameMatcher matcher = gke_match_gpu_name(&check, gpu.text);
  const GpuNameSuggestion suggestion =
      gpu_name_matcher_get_suggestion(context->arena, &matcher, "GKE");
  /* Kubernetes accepts any value, so the fix changes where the job is scheduled. */
  FixProposal *proposal = ARENA_NEW(context->arena, FixProposal);
  *proposal = (FixProposal){gpu.text, suggestion.replacement, GKE_LABEL_ACCELERATOR, FIX_STRING,
                            FIX_UNSAFE};
  MatchIssue *issue =
      match_add_issue(match, &rule_gke_selector_gpu, JOB_UNSCHEDULABLE, gpu.location,
                      "GKE has no accelerator type %s", string_quote(context->arena, gpu.text));
  issue->hint = pool_check_format_catalog_hint(&check, &rule_gke_selector_gpu, suggestion.hint);
  issue->fix_proposal = proposal;
}

/* Returns the selected GPU type, or that of the selected machine type, or nullptr. */
static const GkeAccelerator *check_gpu_type(Match *match, const SelectorTerm *selection) {
  RuleContext *context = match->context;
  const GkeSelectedLabel gpu = gke_selection_get_label(selection, GKE_LABEL_ACCELERATOR);
  if (!gpu.text) {
    const char *name = gke_selection_get_label(selection, GKE_LABEL_INSTANCE_TYPE).text;
    GkeMachine custom_machine;
    const GkeMachine *machine =
        name ? catalog_find_or_parse_gke_machine(context->catalog, name, &custom_machine) : nullptr;
    return machine ? machine->built_in_accelerator : nullptr;
  }
  const GkeAccelerator *gpu_type = catalog_find_gke_accelerator(context->catalog, gpu.text);
  if (!gpu_type && !string_strip_prefix(gpu.text, "tpu")) reject_unknown_gpu(match, gpu);
  if (gpu_type && gke_gpu_support_has_ended(gpu_type, context->as_of))
    match_add_issue(match, &rule_gke_selector_gpu, JOB_UNSCHEDULABLE, gpu.location,
                    "Google ended support for %s on %s", gpu_type->id,
                    date_format(context->arena, gpu_type->removal_date))
        ->hint = "select another GPU";
  return gpu_type;
}

static void check_selection(Match *match, const SelectorTerm *selection) {
  check_class_conflicts(match, selection);
  if (!match_may_fit(match)) return;
  const GkeAccelerator *gpu_type = check_gpu_type(match, selection);
  for (size_t i = 0; i < selection->count; i++)
    if (gke_requirement_needs_label(&selection->items[i]))
      check_requirement(match, &selection->items[i], gpu_type);
  check_client_count(match, gke_selection_get_label(selection, GKE_LABEL_MAX_SHARED_CLIENTS));
  if (string_equal(gke_selection_get_label(selection, GKE_LABEL_SHARING_STRATEGY).text,
                   "time-sharing"))
    gke_check_time_sharing_limits(match);
  if (gpu_type && match_may_fit(match)) gke_match_machine_shapes(match, selection, gpu_type);
}

void gke_check_job(Match *match, bool fits_pool) {
  if (match->job->pod)
    gke_match_selections(match, fits_pool ? check_class_conflicts : check_selection);
}
