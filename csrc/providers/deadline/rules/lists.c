/* Checks the lists of allowed and excluded instance types. */
#include "providers/deadline/rules/checks.h"
#include "providers/deadline/rules/sources.h"
#include "syntax/fix.h"

static const Rule rule_instance_types = {
    .id = "deadline-instance-types",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "The lists of instance types are well formed",
    .reason = "A fleet has at most one of the two lists, with 1 to 100 names. A name that the "
              "catalog lacks gives a warning, as does a wildcard, which no source confirms. "
              "A fleet without GPUs allows no type that has them.",
    .sources = {API_MODEL, "@aws-sdk/client-deadline 3.1188.0: models_0.d.ts", EC2_INSTANCE_TYPES},
};

enum { MAX_INSTANCE_TYPES = 100 };

/* Returns whether `instance_type` matches `pattern`. As in EC2's lists, `*` matches any sequence of
 * characters. */
static bool matches_pattern(const char *pattern, const char *instance_type) {
  const char *after_star = nullptr, *backtrack_position = nullptr;
  while (*instance_type) {
    if (*pattern == '*') {
      after_star = ++pattern;
      backtrack_position = instance_type;
    } else if (*pattern == *instance_type) {
      pattern++;
      instance_type++;
    } else if (after_star) {
      pattern = after_star;
      instance_type = ++backtrack_position;
    } else {
      return false;
    }
  }
  return !pattern[strspn(pattern, "*")];
}

bool deadline_type_matches_any(const Node *patterns, const char *instance_type) {
  NODE_FOREACH (item, patterns)
    if (node_as_string(item) && matches_pattern(item->text, instance_type)) return true;
  return false;
}

bool deadline_type_is_in_family(const char *instance_type, const char *family) {
  while (*family && *instance_type == *family) instance_type++, family++;
  return !*family && (!*instance_type || *instance_type == '.');
}

static bool is_in_gpu_family(const PoolCheckContext *check, const char *instance_type) {
  LIST_FOREACH (DeadlineFamily, family, catalog_get_deadline_families(check->catalog))
    if (deadline_type_is_in_family(instance_type, family->id)) return true;
  return false;
}

static bool is_in_unsupported_family(const PoolCheckContext *check, const char *instance_type) {
  LIST_FOREACH (Name, family, catalog_get_deadline_limits(check->catalog)->unsupported_gpu_families)
    if (deadline_type_is_in_family(instance_type, *family)) return true;
  return false;
}

static const char *find_closest_type(const PoolCheckContext *check, const char *instance_type) {
  FuzzyMatcher matcher = {.query = instance_type};
  const DeadlineAcceleratorArray *gpus = &deadline_get_check_state(check)->selected_gpus;
  for (size_t i = 0; i < gpus->count; i++)
    LIST_FOREACH (DeadlineInstance, instance, catalog_get_deadline_instances(check->catalog))
      if (instance->family->accelerator == gpus->items[i])
        fuzzy_matcher_add_candidate(&matcher, instance->id);
  return matcher.best_candidate;
}

static void warn_unknown_type(PoolCheckContext *check, FieldId field_id, const Node *item) {
  const char *closest_type = find_closest_type(check, item->text);
  REPORT_AT(check, rule_instance_types, pool_check_get_item_location(check, field_id, item),
            is_in_unsupported_family(check, item->text)
                ? "a service-managed fleet cannot launch %s"
                : "Deadline Cloud has no GPU instance type %s",
            string_quote(check->arena, item->text))
      ->severity = ACCEL_SEVERITY_WARNING;
  pool_check_add_catalog_hint(
      check, closest_type ? string_format(check->arena, "the closest match is %s", closest_type)
                          : "remove it");
  /* A correction may change what the fleet can launch. Another
   * family may have another chip. */
  if (closest_type && string_find_similar(item->text, STRING_ARRAY(closest_type)) &&
      !strncasecmp(item->text, closest_type, strcspn(closest_type, ".") + 1))
    findings_propose_string_fix(check->findings, item, closest_type, FIX_UNSAFE);
}

static bool is_known_type_or_pattern(const PoolCheckContext *check, const Node *item) {
  return !node_as_string(item) || strchr(item->text, '*') ||
         catalog_find_deadline_instance(check->catalog, item->text);
}

/* The catalog has only types with GPUs, which a CPU-only fleet may exclude but cannot allow. */
static void check_cpu_type_names(PoolCheckContext *check, const Node *allowed_types) {
  StringList gpu_type_names = {};
  NODE_FOREACH (item, allowed_types) {
    if (!node_as_string(item)) continue;
    if (is_in_gpu_family(check, item->text) || is_in_unsupported_family(check, item->text))
      *ARRAY_PUSH(check->arena, &gpu_type_names) = string_quote(check->arena, item->text);
    else if (!strchr(item->text, '*'))
      string_list_add_unique(check->arena, &check->capacity->cpu_machine_names, item->text);
  }
  if (!gpu_type_names.count) return;
  REPORT_INVALID(check, rule_instance_types, FIELD_ALLOWED_TYPES,
                 "%s %s GPUs, but the fleet has gpu = false",
                 string_list_format_series(check->arena, &gpu_type_names, "and"),
                 gpu_type_names.count == 1 ? "has" : "have");
  ADD_HINT(check, "allow only instance types without GPUs, or name a GPU");
}

static void check_type_names(PoolCheckContext *check, FieldId field_id, const Node *type_list) {
  bool has_known_type = false, is_wildcard_reported = false;
  NODE_FOREACH (item, type_list)
    has_known_type = has_known_type || is_known_type_or_pattern(check, item);
  if (field_id == FIELD_ALLOWED_TYPES)
    deadline_get_check_state(check)->allows_only_unknown_types = !has_known_type;
  NODE_FOREACH (item, type_list) {
    if (!node_as_string(item)) {
      check->capacity->unresolved_fields |= FIELD_BIT(field_id);
    } else if (strchr(item->text, '*') && !is_wildcard_reported) {
      is_wildcard_reported = true;
      REPORT_AT(check, rule_instance_types, pool_check_get_item_location(check, field_id, item),
                "no source confirms that Deadline Cloud expands wildcards, as in %s",
                string_quote(check->arena, item->text))
          ->severity = ACCEL_SEVERITY_WARNING;
      ADD_HINT(check, "name each instance type");
    } else if (!check->pool->is_cpu_only && !is_known_type_or_pattern(check, item)) {
      /* Excluding a type with no GPU is harmless; another rule reports a list that allows only such
       * types. */
      if (field_id == FIELD_ALLOWED_TYPES ? has_known_type : is_in_gpu_family(check, item->text))
        warn_unknown_type(check, field_id, item);
    }
  }
}

/* Returns true if the list field `field_id` is set and has a valid length. */
static bool check_type_list(PoolCheckContext *check, FieldId field_id) {
  const Field *field = pool_check_get_field(check, field_id);
  if (!field_is_set(field)) return false;
  size_t type_count = node_get_child_count(field->collection);
  if (type_count >= 1 && type_count <= MAX_INSTANCE_TYPES) {
    check_type_names(check, field_id, field->collection);
    if (check->pool->is_cpu_only && field_id == FIELD_ALLOWED_TYPES)
      check_cpu_type_names(check, field->collection);
    return true;
  }
  REPORT_INVALID(check, rule_instance_types, field_id, "the list of %s has %zu names",
                 pool_get_field_info(check->pool, field_id)->display_name, type_count);
  ADD_HINT(check, "list from 1 to %d names, or omit the list", MAX_INSTANCE_TYPES);
  return false;
}

static void check_type_lists(PoolCheckContext *check) {
  bool has_allowed_types = check_type_list(check, FIELD_ALLOWED_TYPES);
  if (!check_type_list(check, FIELD_EXCLUDED_TYPES) || !has_allowed_types) return;
  REPORT_INVALID(check, rule_instance_types, FIELD_EXCLUDED_TYPES,
                 "a fleet cannot both allow and exclude instance types");
  ADD_HINT(check, "list only the allowed ones");
}

/* A fleet that states none of these fields can launch any instance type. */
static void report_unchecked_cpu_constraints(PoolCheckContext *check) {
  constexpr FieldSet constraint_fields = FIELD(ALLOWED_TYPES) | FIELD(VCPUS_MIN) |
                                         FIELD(VCPUS_MAX) | FIELD(RAM_MIN) | FIELD(RAM_MAX) |
                                         FIELD(ARCH);
  if (!pool_check_can_use_fields(check, constraint_fields & ~check->pool->unknown_fields)) return;
  FIELD_SET_FOREACH (id, constraint_fields) {
    if (!field_is_set(pool_check_get_field(check, id))) continue;
    pool_check_report_unchecked_machine(check, id, "the existence of a matching instance type");
    return;
  }
}

const RuleGroup deadline_type_list_rules = {
    .rules = RULE_LIST(&rule_instance_types),
    .steps_by_stage[DEADLINE_STAGE_SERVICE_MANAGED] = CHECK_STEPS({check_type_lists, 0}),
    .steps_by_stage[DEADLINE_STAGE_CPU_ONLY] =
        CHECK_STEPS({check_type_lists, FIELD(ACCELERATORS)},
                    {report_unchecked_cpu_constraints, FIELD(ACCELERATORS)}),
};
