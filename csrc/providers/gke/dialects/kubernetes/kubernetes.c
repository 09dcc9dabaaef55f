#include "providers/gke/dialects/kubernetes/kubernetes.h"

#include "base/number.h"
#include "eval/placeholders.h"
#include "mapping/expression.h"
#include "providers/gke/dialects/kubernetes/compute_class_nodes.h"
#include "providers/gke/dialects/kubernetes/objects.h"
#include "syntax/fix.h"

static const struct {
  const char *group;
  const char *kind;
  void (*read)(ReadContext *context, const Node *object, const Node *spec);
} supported_kinds[] = {
    {"container.cnrm.cloud.google.com/", "ContainerNodePool", config_connector_read_pool},
    {"container.cnrm.cloud.google.com/", "ContainerCluster", config_connector_read_cluster},
    {"cloud.google.com/", "ComputeClass", compute_class_read},
};

/* Converts `substituted` to the type that YAML would give its text as an unquoted scalar. */
static void resolve_plain_scalar(Arena *arena, Node *substituted) {
  const char *text = node_as_string(substituted);
  int64_t integer;
  if (string_equal(text, "true") || string_equal(text, "false")) {
    substituted->kind = NODE_BOOLEAN;
    substituted->boolean = *text == 't';
  } else if (text && integer_parse(text, &integer) &&
             string_equal(text, node_format_scalar(arena, node_new_integer(arena, integer)))) {
    substituted->kind = NODE_INTEGER;
    substituted->integer = integer;
  }
}

static Node *make_placeholder_reference(Arena *arena, const char *text, bool is_plain_scalar) {
  Node *expression = is_plain_scalar ? node_new(arena, NODE_MAP) : node_new_string(arena, text);
  if (is_plain_scalar) node_add_string(arena, expression, EXPRESSION_UNQUOTED_KEY, text);
  return reference_new(arena, "config-connector", expression);
}

/* Preserves, for rendering, the text of each placeholder that --var did not substitute. */
static void attach_placeholder_references(ReadContext *context, const Node *original,
                                          Node *substituted) {
  Arena *arena = context->arena;
  if (original->kind == NODE_STRING) {
    if (string_equal(original->text, node_as_string(substituted))) return;
    const bool is_plain_scalar = original->location.source &&
                                 original->location.source->text[original->location.offset] == '$';
    if (is_plain_scalar) resolve_plain_scalar(arena, substituted);
    if (!placeholders_are_defined(arena, context->variables, original->text))
      substituted->source_expression_ref =
          make_placeholder_reference(arena, original->text, is_plain_scalar);
    return;
  }
  if (node_get_first_child(original) == node_get_first_child(substituted)) return;
  Node *substituted_item = node_get_first_child(substituted);
  NODE_FOREACH (item, original) {
    attach_placeholder_references(context, item, substituted_item);
    substituted_item = substituted_item->next;
  }
}

static const Node *substitute_spec_placeholders(ReadContext *context, const Node *spec) {
  static const char *const string_keys[] = {"resourceID", "labels", "resourceLabels", "nodeLabels",
                                            "taint",      "taints", "metadata",       nullptr};
  SubstitutionContext placeholders = {context->arena, context->variables, TAG_UNTYPED_VARIABLE,
                                      string_keys};
  const Node *substituted = placeholders_substitute(&placeholders, spec);
  if (read_context_reads_all_settings(context) && substituted != spec)
    attach_placeholder_references(context, spec, (Node *)substituted);
  return substituted;
}

/* Reports a later member with the key of `first_occurrence`. It indicates two manifests
 * concatenated without "---", one of which would be ignored. */
static void report_duplicate_key(ReadContext *context, const Node *first_occurrence) {
  for (const Node *member = first_occurrence->next; member; member = member->next) {
    if (!string_equal(member->key, first_occurrence->key)) continue;
    findings_add(context->findings, &rule_duplicate_key, node_get_key_location(member),
                 "%s is given twice", member->key);
    findings_set_hint(context->findings, "put a line with --- between two objects");
    return;
  }
}

static bool matches_group_and_kind(const Node *object, const char *group, const char *kind,
                                   const char *resolved_kind) {
  bool matches_group = false, matches_kind = string_equal(resolved_kind, kind);
  NODE_FOREACH (member, object) {
    if (!node_as_string(member)) continue;
    matches_group |=
        string_equal(member->key, "apiVersion") && string_strip_prefix(member->text, group);
    matches_kind |= string_equal(member->key, "kind") && string_equal(member->text, kind);
  }
  return matches_group && matches_kind;
}

/* Returns the object's kind, after reporting and correcting a typo. Kubernetes rejects an unknown
 * kind, and here it would hide the object's pools. */
static const char *resolve_kind(ReadContext *context, const Node *object) {
  const Node *kind = node_get(object, "kind");
  const char *api_version = node_get_string(object, "apiVersion");
  FuzzyMatcher matcher = {.query = kind->text};
  for (size_t i = 0; api_version && i < COUNT_OF(supported_kinds); i++)
    if (string_strip_prefix(api_version, supported_kinds[i].group))
      fuzzy_matcher_add_candidate(&matcher, supported_kinds[i].kind);
  const char *suggestion = fuzzy_matcher_get_match(&matcher);
  if (!suggestion || string_equal(suggestion, kind->text)) return kind->text;
  findings_add(context->findings, &rule_bad_value, kind->location, "kind cannot be %s",
               string_quote(context->arena, kind->text))
      ->pool_location = object->location;
  findings_set_hint(context->findings, "write %s", suggestion);
  findings_propose_string_fix(context->findings, kind, suggestion,
                              fix_classify_spelling(kind->text, suggestion));
  return suggestion;
}

/* Reports an API group that is a typo of `group`, for an object whose kind belongs to `group`. */
static bool report_if_group_is_misspelled(ReadContext *context, const Node *object,
                                          const char *group) {
  const Node *api_version = node_get(object, "apiVersion");
  const char *version = node_as_string(api_version) ? strchr(api_version->text, '/') : nullptr;
  if (!version) return false;
  version++;
  FuzzyMatcher matcher = {.query = string_copy_slice(context->arena, api_version->text,
                                                     (size_t)(version - api_version->text))};
  fuzzy_matcher_add_candidate(&matcher, group);
  if (!fuzzy_matcher_get_match(&matcher)) return false;
  findings_add(context->findings, &rule_bad_value, api_version->location, "apiVersion cannot be %s",
               string_quote(context->arena, api_version->text))
      ->pool_location = object->location;
  const char *suggestion = STRING_CONCATENATE(context->arena, group, version);
  findings_set_hint(context->findings, "write %s", suggestion);
  findings_propose_string_fix(context->findings, api_version, suggestion,
                              fix_classify_spelling(api_version->text, suggestion));
  return true;
}

bool gke_read_kubernetes_object(ReadContext *context, const Node *document) {
  if (context->job_store && string_equal(node_get_string(document, "kind"), "Namespace"))
    compute_class_emit_namespace_defaults(context, document);
  const Node *spec = node_get(document, "spec");
  if (!spec || !node_get_string(document, "kind")) return false;
  const char *kind = resolve_kind(context, document);
  bool is_supported = false;
  for (size_t i = 0; i < COUNT_OF(supported_kinds); i++) {
    const char *group = supported_kinds[i].group;
    if (!matches_group_and_kind(document, group, supported_kinds[i].kind, kind) &&
        !(string_equal(kind, supported_kinds[i].kind) &&
          report_if_group_is_misspelled(context, document, group)))
      continue;
    is_supported = true;
    report_duplicate_key(context, spec);
    if (spec->kind == NODE_MAP && string_equal(kind, supported_kinds[i].kind))
      supported_kinds[i].read(context, document, substitute_spec_placeholders(context, spec));
  }
  return is_supported;
}
