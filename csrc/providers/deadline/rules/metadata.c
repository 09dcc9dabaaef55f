/* Checks the name, the description, the tags, the farm's id and the role's ARN. */
#include "base/hash_map.h"
#include "providers/deadline/rules/checks.h"
#include "providers/deadline/rules/sources.h"
#include "providers/deadline/tags.h"

static const Rule rule_name = {
    .id = "deadline-name",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "The display name is within the API's length limit",
    .reason = "A fleet's display name has at most 100 characters.",
    .sources = {API_MODEL, CLOUDFORMATION_SCHEMA},
};

static const Rule rule_description = {
    .id = "deadline-description",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "The description is within the API's length limit",
    .reason = "A fleet's description has at most 100 characters.",
    .sources = {API_MODEL, CLOUDFORMATION_SCHEMA},
};

static const Rule rule_tag = {
    .id = "deadline-tag",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "Tags are within AWS's limits",
    .reason = "A fleet has at most 50 tags, whose keys are unique and do not start with aws:. A "
              "key has 1 to 128 characters, and a value at most 256. In CloudFormation and "
              "Terraform a key has at most 127, and a value 1 to 255.",
    .sources = {TAG_RESTRICTIONS, CLOUDFORMATION_SCHEMA},
};

static const Rule rule_identifier = {
    .id = "deadline-identifier",
    .severity = ACCEL_SEVERITY_WARNING,
    .summary = "The farm is an id, and the role is an ARN",
    .reason = "The API accepts neither a farm's display name nor a role's name. A script may "
              "replace the value, so this is a warning, only its prefix is checked, and a "
              "placeholder such as FARM_ID or ${role} is accepted.",
    .sources = {API_MODEL, CLOUDFORMATION_SCHEMA},
};

static bool is_placeholder(const char *text) {
  return strpbrk(text, "$<{") || !strpbrk(text, "abcdefghijklmnopqrstuvwxyz");
}

static void check_identifiers(PoolCheckContext *check) {
  const char *farm = GET_FIELD(check, FARM).string, *role = GET_FIELD(check, ROLE).string;
  if (farm && !string_strip_prefix(farm, "farm-") && !is_placeholder(farm)) {
    REPORT(check, rule_identifier, FIELD_FARM, "%s is not a farm's id",
           string_quote(check->arena, farm));
    ADD_HINT(check,
             "write farm- and 32 hexadecimal digits, as `aws deadline list-farms` prints it");
  }
  if (role && !(string_strip_prefix(role, "arn:") && strstr(role, ":role/")) &&
      !is_placeholder(role)) {
    REPORT(check, rule_identifier, FIELD_ROLE, "%s is not a role's ARN",
           string_quote(check->arena, role));
    ADD_HINT(check, "write arn:aws:iam::ACCOUNT:role/NAME");
  }
}

static void check_length(PoolCheckContext *check, const Rule *rule, FieldId id, int max_length) {
  const char *text = pool_check_get_field(check, id)->string;
  const size_t length = text ? utf8_count_chars(text, strlen(text)) : 0;
  if (length <= (size_t)max_length) return;
  REPORT(check, *rule, id, "the %s has %zu characters",
         pool_get_field_info(check->pool, id)->display_name, length);
  ADD_HINT(check, "shorten it to at most %d", max_length);
}

static void check_lengths(PoolCheckContext *check) {
  const DeadlineLimits *limits = catalog_get_deadline_limits(check->catalog);
  check_length(check, &rule_name, FIELD_NAME, limits->max_name_length);
  check_length(check, &rule_description, FIELD_DESCRIPTION, limits->max_description_length);
}

static void check_tag(PoolCheckContext *check, const DeadlineTagLimits *limits, const Node *tag,
                      HashMap *previous_keys) {
  const Node *key = node_get(tag, "key");
  const SourceLocation key_location =
      pool_check_get_item_location(check, FIELD_TAGS, key ? key : tag);
  const Node *invalid_member;
  const char *length_error;
  if (string_strip_prefix(string_copy_lower_case(check->arena, tag->key), "aws:")) {
    REPORT_AT(check, rule_tag, key_location, "the tag key %s is reserved by AWS",
              string_quote(check->arena, tag->key));
    ADD_HINT(check, "remove the prefix aws:");
  } else if (*tag->key && hash_map_put(check->arena, previous_keys, tag->key, tag)) {
    REPORT_AT(check, rule_tag, key_location, "the tag %s is given twice",
              string_quote(check->arena, tag->key));
    ADD_HINT(check, "remove one of them");
  } else if ((length_error =
                  deadline_find_tag_length_error(check->arena, limits, tag, &invalid_member))) {
    REPORT_AT(check, rule_tag, pool_check_get_item_location(check, FIELD_TAGS, invalid_member),
              "%s", length_error);
    ADD_HINT(check, "change its %s, or remove the tag", invalid_member->key);
  }
}

static void check_tags(PoolCheckContext *check) {
  const Field *tags = &GET_FIELD(check, TAGS);
  if (!field_is_set(tags)) return;
  const DeadlineLimits *all_limits = catalog_get_deadline_limits(check->catalog);
  const DeadlineTagLimits *limits = deadline_tags_use_resource_schema(tags->origin)
                                        ? &all_limits->resource_tags
                                        : &all_limits->api_tags;
  HashMap previous_keys = {};
  size_t count = 0;
  NODE_FOREACH (tag, tags->collection) {
    count += !node_is_unknown(tag); /* An unknown item may be AWS::NoValue. */
    check_tag(check, limits, tag, &previous_keys);
  }
  if (count <= (size_t)limits->max_count) return;
  REPORT(check, rule_tag, FIELD_TAGS, "the fleet has %zu tags", count);
  ADD_HINT(check, "keep at most %d", limits->max_count);
}

const RuleGroup deadline_metadata_rules = {
    .rules = RULE_LIST(&rule_name, &rule_description, &rule_tag, &rule_identifier),
    .steps_by_stage[DEADLINE_STAGE_COMMON] =
        CHECK_STEPS({check_lengths, 0}, {check_tags, FIELD(TAGS)}, {check_identifiers, 0}),
};
