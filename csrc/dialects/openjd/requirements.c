#include "dialects/openjd/requirements.h"

#include "base/number.h"
#include "syntax/fix.h"

enum { MAX_CAPABILITY_LENGTH = 100 };

typedef struct {
  const char *prefix;
  const char *noun;
  const char *const *standard_names;
} CapabilityKind;

static const CapabilityKind amount_kind = {
    "amount.", "amount",
    STRING_ARRAY(AMOUNT_VCPU, AMOUNT_MEMORY, AMOUNT_GPU, AMOUNT_GPU_MEMORY, AMOUNT_SCRATCH)};
static const CapabilityKind attribute_kind = {"attr.", "attribute",
                                              STRING_ARRAY(ATTRIBUTE_OS, ATTRIBUTE_ARCH)};

/* Returns the values of a standard attribute, of which a host has exactly one, or nullptr. */
static const char *const *get_standard_values(const char *name) {
  static const char *const os_families[] = {"linux", "windows", "macos", nullptr};
  static const char *const architectures[] = {"x86_64", "arm64", nullptr};
  return string_equal(name, ATTRIBUTE_OS)     ? os_families
         : string_equal(name, ATTRIBUTE_ARCH) ? architectures
                                              : nullptr;
}

/* Gives the most recent finding, which is located at `node`, a fix if `text` is a typo of one of
 * `choices`. */
static void propose_choice(RequirementReader *reader, const Node *node, const char *text,
                           const char *const *choices) {
  const char *suggestion = string_find_similar(text, choices);
  findings_propose_string_fix(reader->context->findings, node, suggestion,
                              fix_classify_spelling(text, suggestion));
}

static const char *format_choice_hint(Arena *arena, const char *text, const char *const *choices) {
  const StringList list = string_list_from_array(arena, choices);
  const char *suggestion = string_find_similar(text, choices);
  return suggestion ? string_format(arena, "did you mean %s?", suggestion)
                    : string_format(arena, "use %s", string_list_format_series(arena, &list, "or"));
}

/* `scope` is the part of a name after "amount." or "attr.". */
static bool is_reserved_scope(Arena *arena, const char *scope) {
  return string_equals_any(string_copy_slice(arena, scope, strcspn(scope, ".")),
                           STRING_ARRAY("worker", "job", "step", "task"));
}

/* Returns the name in lower case, or nullptr if it is unknown or invalid. */
static const char *read_name(RequirementReader *reader, const CapabilityKind *kind,
                             const Node *node) {
  Arena *arena = reader->context->arena;
  const char *text = openjd_resolve_scalar(reader, node, "a string");
  if (!text) return nullptr;
  const char *name = string_copy_lower_case(reader->context->job_store->arena, text);
  const char *vendor_end = openjd_skip_identifier(name);
  const char *capability = vendor_end && *vendor_end == ':' ? vendor_end + 1 : name;
  const char *scope = string_strip_prefix(capability, kind->prefix);
  const char *end = scope ? openjd_skip_dotted_name(scope) : nullptr;
  if (!end || *end || end - name > MAX_CAPABILITY_LENGTH)
    openjd_report_error(
        reader, &rule_bad_value, node->location,
        string_format(arena,
                      "write [VENDOR:]%sNAME[.NAME...] in at most %d characters; each part is "
                      "letters, digits and _, and does not start with a digit",
                      kind->prefix, MAX_CAPABILITY_LENGTH),
        "an %s cannot be named %s", kind->noun, string_quote(arena, text));
  else if (is_reserved_scope(arena, scope) && !string_equals_any(capability, kind->standard_names))
    openjd_report_error(reader, &rule_bad_value, node->location,
                        format_choice_hint(arena, capability, kind->standard_names),
                        "%s is not a standard %s, and its scope is reserved",
                        string_quote(arena, text), kind->noun);
  else
    return name;
  if (capability == name) propose_choice(reader, node, name, kind->standard_names);
  return nullptr;
}

/* Returns whether the requirement has a known part to compare, and reports a repeated name. */
static bool register_name(RequirementReader *reader, const char *name, const Node *node,
                          bool has_known_part) {
  if (!name || (!has_known_part && reader->has_optional_requirements)) return false;
  if (hash_map_add_key(reader->context->arena, &reader->required_names, name))
    return has_known_part;
  openjd_report_error(reader, &rule_duplicate_key, node->location,
                      "combine the two; names are not case-sensitive", "%s is required twice",
                      name);
  return false;
}

static SourceLocation retain_location(const RequirementReader *reader, const Node *node) {
  return source_store_retain_location(reader->context->job_store, node->location);
}

/* A template's submitter may quote a number. */
static bool read_number(RequirementReader *reader, const Node *node, double *number) {
  Arena *arena = reader->context->arena;
  if (reader->parameters && !reader->has_bound_format_strings &&
      is_format_string(node_as_string(node))) {
    openjd_report_error(reader, &rule_bad_value, node->location,
                        "add FEATURE_BUNDLE_1 to the template's extensions",
                        "%s cannot be a format string", node->key);
    return false;
  }
  const char *text = openjd_resolve_scalar(reader, node, "a number");
  if (!text) return false;
  if (node->kind == NODE_INTEGER) text = integer_format(arena, node->integer);
  if (float_parse(arena, string_trim_whitespace(arena, text), number)) return true;
  openjd_report_error(reader, &rule_wrong_type, node->location,
                      "omit any unit: memory is in MiB, and scratch space in GiB",
                      "expected a number, got %s", string_quote(arena, text));
  return false;
}

static AmountBound read_bound(RequirementReader *reader, const Node *node, bool is_maximum) {
  double value;
  if (!read_number(reader, node, &value)) return (AmountBound){};
  if (is_maximum ? value > 0 : value >= 0)
    return (AmountBound){.is_set = true, .value = value, .location = retain_location(reader, node)};
  openjd_report_error(
      reader, &rule_bad_value, node->location,
      value < 0 ? nullptr : "remove it; to exclude a fleet, require a custom attribute",
      "an amount's %s, got %s", is_maximum ? "max must be above 0" : "min must be at least 0",
      float_format(reader->context->arena, value));
  return (AmountBound){};
}

void openjd_read_amount(RequirementReader *reader, const Node *name, const Node *min,
                        const Node *max) {
  Arena *arena = reader->context->arena;
  AmountRequirement amount = {.name = read_name(reader, &amount_kind, name),
                              .location = retain_location(reader, name)};
  amount.min = read_bound(reader, min, false);
  amount.max = read_bound(reader, max, true);
  reader->has_unknown_gpu_minimum |=
      min && !amount.min.is_set && amount_describes_gpus(amount.name);
  if (!min && !max)
    openjd_report_error(reader, &rule_missing_key, name->location, "add min, max or both",
                        "the amount has no bound");
  if (amount.min.is_set && amount.max.is_set && amount.min.value > amount.max.value)
    openjd_report_error(
        reader, &rule_bad_value, amount.min.location, "swap the bounds, or remove the maximum",
        "an amount is at least %s and at most %s", float_format(arena, amount.min.value),
        float_format(arena, amount.max.value));
  if (register_name(reader, amount.name, name, amount.min.is_set || amount.max.is_set))
    *ARRAY_PUSH(reader->context->job_store->arena, &reader->requirements->amounts) = amount;
}

/* Returns the value in lower case, or nullptr if it is unknown or invalid. */
static const char *read_value(RequirementReader *reader, const char *name, const Node *node) {
  Arena *arena = reader->context->arena;
  const char *text = openjd_resolve_scalar(reader, node, "a string");
  if (!text) return nullptr;
  const char *value = string_copy_lower_case(reader->context->job_store->arena, text);
  const char *const *standard_values = get_standard_values(name);
  if (standard_values
          ? string_equals_any(value, standard_values)
          : attribute_value_has_valid_syntax(value) && strlen(value) <= MAX_CAPABILITY_LENGTH)
    return value;
  openjd_report_error(
      reader, &rule_bad_value, node->location,
      standard_values
          ? format_choice_hint(arena, value, standard_values)
          : string_format(arena,
                          "use at most %d letters, digits, _ and -, starting with a letter or _",
                          MAX_CAPABILITY_LENGTH),
      "%s cannot have the value %s", name ? name : "an attribute", string_quote(arena, text));
  if (standard_values) propose_choice(reader, node, value, standard_values);
  return nullptr;
}

/* Appends the known values of `node` to `values`. Returns false if it omits any. */
static bool read_values(RequirementReader *reader, const char *name, const Node *node,
                        StringList *values) {
  if (reader->has_optional_requirements && is_format_string(node_as_string(node))) {
    openjd_add_unchecked_constraint(reader, node->location, "a list expression is not evaluated",
                                    nullptr);
    return false;
  }
  const Node *list = openjd_expect_list(reader, node);
  if (!list) return false;
  if (!list->count || list->count > MAX_REQUIREMENT_COUNT) {
    openjd_report_error(reader, &rule_bad_value, list->location, nullptr,
                        "expected 1 to %d values, got %zu", MAX_REQUIREMENT_COUNT, list->count);
    return false;
  }
  NODE_FOREACH (item, list) {
    const char *value = read_value(reader, name, item);
    if (value) *ARRAY_PUSH(reader->context->job_store->arena, values) = value;
  }
  return values->count == list->count;
}

void openjd_read_attribute(RequirementReader *reader, const Node *name, const Node *any_of,
                           const Node *all_of) {
  const char *any_of_key = reader->parameters ? "anyOf" : "any_of";
  AttributeRequirement attribute = {.name = read_name(reader, &attribute_kind, name),
                                    .location = retain_location(reader, name)};
  /* An unknown alternative may be the one that a host has. */
  if (!read_values(reader, attribute.name, any_of, &attribute.any_of)) attribute.any_of.count = 0;
  read_values(reader, attribute.name, all_of, &attribute.all_of);
  Arena *arena = reader->context->arena;
  if (!any_of && !all_of)
    openjd_report_error(reader, &rule_missing_key, name->location,
                        string_format(arena, "add %s", any_of_key), "the attribute has no values");
  else if (all_of && attribute.all_of.count > 1 && get_standard_values(attribute.name))
    openjd_report_error(reader, &rule_bad_value, all_of->location,
                        string_format(arena, "to accept any of them, write %s", any_of_key),
                        "a host has one value of %s, but %zu are required", attribute.name,
                        attribute.all_of.count);
  if (register_name(reader, attribute.name, name, attribute.any_of.count || attribute.all_of.count))
    *ARRAY_PUSH(reader->context->job_store->arena, &reader->requirements->attributes) = attribute;
}

bool openjd_check_requirement_count(RequirementReader *reader, size_t count,
                                    SourceLocation location) {
  if (count <= MAX_REQUIREMENT_COUNT) return true;
  openjd_report_error(reader, &rule_bad_value, location, nullptr,
                      "expected at most %d amounts and attributes, got %zu", MAX_REQUIREMENT_COUNT,
                      count);
  return false;
}
