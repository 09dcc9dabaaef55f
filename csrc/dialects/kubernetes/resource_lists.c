#include "dialects/kubernetes/resource_lists.h"

#include "base/number.h"
#include "dialects/kubernetes/gpu_usage.h"
#include "rules/node_labels.h"
#include "rules/schedule/kubernetes/limits.h"
#include "syntax/fix.h"

#define HUGE_PAGES_PREFIX "hugepages-"

static const Rule rule_job_quantity_unit = {
    .id = "job-quantity-unit",
    .severity = ACCEL_SEVERITY_WARNING,
    .summary = "An amount of memory or storage has the intended unit",
    .reason = "The suffix m means thousandths of a byte, and no suffix means bytes. The API server "
              "accepts both, and the container gets almost no memory.",
    .sources = {RESOURCES_GUIDE},
};

static const Rule rule_job_resource_name = {
    .id = "job-resource-name",
    .severity = ACCEL_SEVERITY_WARNING,
    .summary = "A GPU is requested as " RESOURCE_GPU,
    .reason = "The API server accepts a misspelt name, and the Pod stays Pending unless a device "
              "plugin advertises that name.",
    .sources = {"https://kubernetes.io/docs/tasks/manage-gpus/scheduling-gpus/"},
};

const Rule *const pod_resource_rules[] = {&rule_job_limits, &rule_job_quantity_unit,
                                          &rule_job_resource_name, nullptr};

static const char *const standard_names[] = {RESOURCE_CPU, RESOURCE_MEMORY,
                                             RESOURCE_EPHEMERAL_STORAGE, nullptr};

bool resource_allows_overcommit(const char *name) {
  return !resource_is_extended(name) && !string_strip_prefix(name, HUGE_PAGES_PREFIX);
}

static bool check_resource_name(PodReader *reader, const Node *member) {
  const char *name = member->key;
  if (string_equals_any(name, standard_names) || string_equal(name, RESOURCE_GPU)) return true;
  Findings *findings = reader->context->findings;
  const SourceLocation location = node_get_key_location(member);
  const bool is_valid = label_key_is_valid(name) && !string_strip_prefix(name, "requests.") &&
                        (strchr(name, '/') || string_strip_prefix(name, HUGE_PAGES_PREFIX));
  if (resource_name_is_gpu_typo(name)) {
    findings_add(findings, is_valid ? &rule_job_resource_name : &rule_unknown_key, location,
                 "%s is not the name of the GPU resource",
                 string_quote(reader->context->arena, name));
    findings_set_hint(findings, "write " RESOURCE_GPU);
    findings_propose_key_fix(findings, name, RESOURCE_GPU, FIX_UNSAFE);
    reader->job->is_invalid |= !is_valid;
  } else if (!is_valid) {
    pod_reader_reject_name(
        reader, &rule_unknown_key, location, "unknown resource", name,
        STRING_ARRAY(RESOURCE_CPU, RESOURCE_MEMORY, RESOURCE_EPHEMERAL_STORAGE, "DOMAIN/NAME"));
  }
  return is_valid;
}

/* Returns "16Gi" for "16GB", "16 gi" or "16GiB", and nullptr for text of another form. */
static const char *correct_byte_unit(Arena *arena, const char *text) {
  const size_t number_length = strspn(text, "0123456789.");
  const char *unit = string_copy_lower_case(arena, text + number_length);
  unit += *unit == ' ';
  if (!number_length || !*unit || !strchr("kmgt", *unit) ||
      !string_equals_any(unit + 1, STRING_ARRAY("", "i", "b", "ib")))
    return nullptr;
  return string_format(arena, "%s%ci", string_copy_slice(arena, text, number_length),
                       char_to_upper(*unit));
}

/* Gives the most recent finding its hint and fix. */
static void suggest_byte_unit(const PodReader *reader, const ResourceEntry *entry) {
  const char *suggestion = correct_byte_unit(reader->context->arena, entry->text);
  if (!suggestion) return;
  findings_set_hint(reader->context->findings, "write %.80s", suggestion);
  findings_propose_fix(reader->context->findings,
                       (FixProposal){entry->text, suggestion, entry->name, FIX_STRING, FIX_UNSAFE});
}

static void warn_if_unit_is_unintended(const PodReader *reader, const ResourceEntry *entry) {
  const int64_t bytes = entry->quantity.units;
  if (!bytes || bytes >= MIB) return;
  const char last_char = entry->text[strlen(entry->text) - 1];
  if (last_char != 'm' && !char_is_digit(last_char)) return;
  findings_add(reader->context->findings, &rule_job_quantity_unit, entry->node->location,
               "%s %.80s is %s byte%s", entry->name, entry->text,
               float_format(reader->context->arena, (double)entry->quantity.millis / 1000),
               entry->quantity.millis == 1000 ? "" : "s");
  findings_set_hint(reader->context->findings, "add a unit, such as Mi or Gi");
  suggest_byte_unit(reader, entry);
}

/* Returns what the quantity must be and is not, or nullptr. */
static const char *find_unmet_condition(const PodReader *reader, const ResourceEntry *entry) {
  const char *page_size_text = string_strip_prefix(entry->name, HUGE_PAGES_PREFIX);
  Quantity page_size;
  if (entry->quantity.is_negative) return "at least 0";
  if (resource_is_extended(entry->name) && !quantity_is_integer(entry->quantity))
    return "an integer";
  if (page_size_text &&
      (!quantity_parse(page_size_text, &page_size) || !page_size.units ||
       !quantity_is_integer(page_size) || entry->quantity.units % page_size.units))
    return "a multiple of the page size";
  /* The schema of a custom resource allows only an integer or a string. */
  if (reader->is_custom_resource && !reader->allows_coercion && entry->node->kind == NODE_FLOAT &&
      !quantity_is_integer(entry->quantity))
    return "an integer or a quoted string in a custom resource";
  return nullptr;
}

static bool parse_entry(PodReader *reader, ResourceEntry *entry) {
  const SourceLocation location = entry->node->location;
  if (!quantity_parse(entry->text, &entry->quantity)) {
    pod_reader_report_error(reader, &rule_bad_value, location,
                            "write a number with an optional suffix, such as 2, 500m or 16Gi",
                            "%s %s is not a quantity", entry->name,
                            string_quote(reader->context->arena, entry->text));
    if (quantity_counts_bytes(entry->name)) suggest_byte_unit(reader, entry);
    return false;
  }
  const char *condition = find_unmet_condition(reader, entry);
  const bool is_gpu_fraction =
      string_equal(entry->name, RESOURCE_GPU) && !quantity_is_integer(entry->quantity);
  if (condition)
    pod_reader_report_error(reader, &rule_bad_value, location,
                            is_gpu_fraction ? "request 1 on a pool that shares its GPUs" : nullptr,
                            "%s must be %s, not %.80s", entry->name, condition, entry->text);
  else if (quantity_counts_bytes(entry->name))
    warn_if_unit_is_unintended(reader, entry);
  return !condition;
}

ResourceList resource_list_read(PodReader *reader, const Node *value) {
  Arena *arena = reader->context->arena;
  const FieldValue map = field_read_map(reader, value, nullptr);
  ResourceList list = {.is_incomplete = map.state == VALUE_UNKNOWN};
  NODE_FOREACH (member, field_get_collection(map)) {
    if (member->kind == NODE_NULL) continue;
    if (field_is_placeholder(arena, member->key) || !check_resource_name(reader, member)) {
      list.is_incomplete = true;
      continue;
    }
    ResourceEntry entry = {
        .name = member->key, .node = member, .text = field_read_number_text(reader, member).text};
    if (entry.text && !parse_entry(reader, &entry))
      entry = (ResourceEntry){.name = member->key, .node = member};
    *ARRAY_PUSH(arena, &list.entries) = entry;
  }
  return list;
}

const ResourceEntry *resource_list_find(const ResourceList *list, const char *name) {
  for (size_t i = 0; i < list->entries.count; i++)
    if (string_equal(list->entries.items[i].name, name)) return &list->entries.items[i];
  return nullptr;
}

/* Whether a GPU limit may be missing depends on the cluster, which is not yet known. */
static void report_missing_limit(PodReader *reader, const ResourceEntry *request) {
  const SourceLocation location = request->node->location;
  if (!string_equal(request->name, RESOURCE_GPU)) {
    pod_reader_report_error(reader, &rule_job_limits, location, MISSING_LIMIT_HINT,
                            MISSING_LIMIT_FORMAT, request->name);
  } else if (!reader->pod->lacks_gpu_limit) {
    reader->pod->lacks_gpu_limit = true;
    reader->pod->gpu_request_location = pod_reader_retain_location(reader, location);
  }
}

static void check_request(PodReader *reader, const ResourceEntry *request,
                          const ResourceList *limits) {
  const ResourceEntry *limit = resource_list_find(limits, request->name);
  const SourceLocation location = request->node->location;
  const bool allows_overcommit = resource_allows_overcommit(request->name);
  if (!limit && !allows_overcommit && !limits->is_incomplete && !reader->job->is_partial)
    report_missing_limit(reader, request);
  if (!limit || !limit->text || !request->text) return;
  if (quantity_is_greater(request->quantity, limit->quantity) ||
      (!allows_overcommit && quantity_is_greater(limit->quantity, request->quantity)))
    pod_reader_report_error(reader, &rule_job_limits, location,
                            allows_overcommit ? "lower the request, or raise the limit"
                                              : "state only the limit",
                            "the %s request of %.80s must %s its limit of %.80s", request->name,
                            request->text, allows_overcommit ? "not exceed" : "equal", limit->text);
}

static bool has_cpu_or_memory(const ResourceList *list) {
  return list->is_incomplete || resource_list_find(list, RESOURCE_CPU) ||
         resource_list_find(list, RESOURCE_MEMORY);
}

static void check_huge_pages(PodReader *reader, const ResourceRequirements *requirements) {
  const ResourceList *limits = &requirements->limits;
  if (reader->job->is_partial || has_cpu_or_memory(&requirements->requests) ||
      has_cpu_or_memory(limits))
    return;
  for (size_t i = 0; i < limits->entries.count; i++)
    if (string_strip_prefix(limits->entries.items[i].name, HUGE_PAGES_PREFIX))
      pod_reader_report_error(reader, &rule_job_limits, limits->entries.items[i].node->location,
                              "also request cpu or memory", "%s needs cpu or memory beside it",
                              limits->entries.items[i].name);
}

static bool check_pod_level_names(PodReader *reader, const ResourceList *list) {
  for (size_t i = 0; i < list->entries.count; i++) {
    const ResourceEntry *entry = &list->entries.items[i];
    if (!strchr(entry->name, '/') && !string_equal(entry->name, RESOURCE_EPHEMERAL_STORAGE))
      continue;
    pod_reader_report_error(reader, &rule_unknown_key, node_get_key_location(entry->node),
                            "move it to a container's resources",
                            "%s cannot be a Pod-level resource", entry->name);
    return false;
  }
  return true;
}

ResourceRequirements resource_requirements_read(PodReader *reader, const Node *value,
                                                bool is_pod_level) {
  static const ResourceRequirements unknown_requirements = {.requests.is_incomplete = true,
                                                            .limits.is_incomplete = true};
  NODE_FOREACH (member, node_is(value, NODE_MAP) ? value : nullptr) {
    if (!string_equal(member->key, RESOURCE_GPU) && !string_equals_any(member->key, standard_names))
      continue;
    pod_reader_reject_misplaced_keys(reader, value, STRING_ARRAY(member->key), "under limits");
    return unknown_requirements;
  }
  const FieldValue map =
      field_read_map(reader, value,
                     is_pod_level ? STRING_ARRAY("limits", "requests")
                                  : STRING_ARRAY("limits", "requests", "claims"));
  if (map.state == VALUE_UNKNOWN) return unknown_requirements;
  ResourceRequirements requirements = {
      .requests = resource_list_read(reader, node_get(map.node, "requests"))};
  requirements.limits = resource_list_read(reader, node_get(map.node, "limits"));
  if (is_pod_level && (!check_pod_level_names(reader, &requirements.limits) ||
                       !check_pod_level_names(reader, &requirements.requests)))
    return unknown_requirements;
  for (size_t i = 0; i < requirements.requests.entries.count; i++)
    check_request(reader, &requirements.requests.entries.items[i], &requirements.limits);
  if (!is_pod_level) check_huge_pages(reader, &requirements);
  return requirements;
}
