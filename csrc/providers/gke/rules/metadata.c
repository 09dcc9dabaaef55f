/* Checks the pool's name, and its nodes' labels and taints. */
#include "providers/gke/rules/checks.h"
#include "providers/gke/rules/sources.h"
#include "rules/node_labels.h"

static const Rule rule_pool_name = {
    .id = "gke-pool-name",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "The pool's name is valid",
    .reason = "A name has at most 40 characters, and Terraform's `name_prefix` at most 31. Reports "
              "differ on exactly 40, and the API specifies the characters only for clusters' "
              "names, so those give warnings.",
    .sources = {API_PROTO, "hashicorp/terraform-provider-google: resource_container_node_pool.go"},
};

static const Rule rule_label = {
    .id = "gke-label",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "Each node label is valid",
    .reason = "Keys and values follow Kubernetes' syntax, and GKE reserves sandbox.gke.io/runtime. "
              "A placeholder in angle brackets gives a warning.",
    .sources = {API_PROTO, LABEL_SYNTAX_GUIDE},
};

static const Rule rule_taint = {
    .id = "gke-taint",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "Each node taint is valid",
    .reason = "Keys and values have the syntax of labels, and GKE reserves sandbox.gke.io/runtime.",
    .sources = {API_PROTO, LABEL_SYNTAX_GUIDE},
};

static void check_name(PoolCheckContext *check) {
  const char *name = GET_FIELD(check, NAME).string;
  if (!name || !*name || GET_FIELD(check, IS_AUTO_CREATED).boolean ||
      GET_FIELD(check, IS_DEPLOYED).boolean)
    return;
  const size_t length = strlen(name),
               max_length = (size_t)catalog_get_gke_pool_limits(check->catalog)->max_name_length;
  if (length >= max_length) {
    REPORT(check, rule_pool_name, FIELD_NAME,
           "the pool's name has %zu characters, which %s too many", length,
           length > max_length ? "is" : "may be")
        ->severity = length > max_length ? ACCEL_SEVERITY_ERROR : ACCEL_SEVERITY_WARNING;
    ADD_HINT(check, "use at most %zu", max_length - 1);
  } else if (char_is_digit(*name) || !is_dns_label(name, length)) {
    REPORT(check, rule_pool_name, FIELD_NAME, "GKE probably rejects the pool name %s",
           string_quote(check->arena, name))
        ->severity = ACCEL_SEVERITY_WARNING;
    ADD_HINT(check, "use lower-case letters, digits and hyphens; start with a letter, and do not "
                    "end with a hyphen");
  }
}

static void check_name_prefix(PoolCheckContext *check) {
  const char *prefix = GET_FIELD(check, NAME_PREFIX).string;
  if (!prefix) return;
  const int max_length = catalog_get_gke_pool_limits(check->catalog)->max_name_prefix_length;
  if (strlen(prefix) <= (size_t)max_length) return;
  REPORT(check, rule_pool_name, FIELD_NAME_PREFIX,
         "the pool's name prefix has %zu characters, which is too many", strlen(prefix));
  ADD_HINT(check, "use at most %d", max_length);
}

static NodeLabelPolicy make_label_policy(const PoolCheckContext *check, const Rule *rule) {
  return (NodeLabelPolicy){.rule = rule,
                           .reserved_keys =
                               GET_FIELD(check, IS_DEPLOYED).boolean
                                   ? (NameList){}
                                   : catalog_get_gke_pool_limits(check->catalog)->reserved_keys,
                           /* GKE derives a label and a taint from a ComputeClass's name. */
                           .skips_implicit_items = GET_FIELD(check, IS_AUTO_CREATED).boolean};
}

static void check_labels(PoolCheckContext *check) {
  if (IS_SET(check, LABELS)) pool_check_labels(check, make_label_policy(check, &rule_label));
}

static void check_taints(PoolCheckContext *check) {
  if (IS_SET(check, TAINTS)) pool_check_taints(check, make_label_policy(check, &rule_taint));
}

const RuleGroup gke_metadata_rules = {
    .rules = RULE_LIST(&rule_pool_name, &rule_label, &rule_taint),
    .steps_by_stage[GKE_STAGE_POOL] =
        CHECK_STEPS({check_name, FIELD(NAME)}, {check_name_prefix, FIELD(NAME_PREFIX)},
                    {check_labels, FIELD(LABELS)}, {check_taints, FIELD(TAINTS)}),
};
