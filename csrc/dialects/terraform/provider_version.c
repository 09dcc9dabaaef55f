#include "dialects/terraform/provider_version.h"

#include "eval/terraform/module.h"

enum { PART_COUNT = 3 };

/* Returns the first `kept_count` parts of `version`, followed by `padding`. */
static Version pad_version(Version version, int kept_count, int32_t padding) {
  Version padded = {.part_count = PART_COUNT};
  for (int i = 0; i < PART_COUNT; i++)
    padded.parts[i] = i < kept_count ? version.parts[i] : padding;
  return padded;
}

static Version get_preceding_version(Version version) {
  int index = PART_COUNT - 1;
  while (index && !version.parts[index]) index--;
  version.parts[index]--;
  return pad_version(version, index + 1, UNLIMITED_VERSION_PART);
}

/* Narrows `range` by one `condition`, such as "~> 5.0". An invalid one has no effect. */
static void apply_condition(Arena *arena, VersionRange *range, const char *condition) {
  const char *symbol = condition + strspn(condition, " ");
  const char *number = symbol + strspn(symbol, "~<>= ");
  Version version;
  if (!version_parse(string_copy_slice(arena, number, strcspn(number, " ")), &version)) return;
  const Version min = pad_version(version, version.part_count, 0);
  Version max = min;
  if (*symbol == '~')
    max = pad_version(version, version.part_count > 1 ? version.part_count - 1 : 1,
                      UNLIMITED_VERSION_PART);
  if (symbol[0] == '<' && symbol[1] != '=') max = get_preceding_version(min);
  if (*symbol != '<' && version_compare(min, range->min) > 0) range->min = min;
  if (*symbol != '>' && version_compare(max, range->max) < 0) range->max = max;
}

static void apply_constraint(TfRun *run, VersionRange *range, const char *constraint) {
  Arena *arena = tf_reserve_memory(run, 16 * strlen(constraint));
  const StringList conditions = string_split(arena, constraint, ",");
  for (size_t i = 0; i < conditions.count; i++) apply_condition(arena, range, conditions.items[i]);
}

VersionRange terraform_parse_version_constraint(TfRun *run, const char *constraint) {
  VersionRange range = {pad_version((Version){}, 0, 0),
                        pad_version((Version){}, 0, UNLIMITED_VERSION_PART)};
  if (constraint) apply_constraint(run, &range, constraint);
  return range;
}

VersionRange terraform_get_provider_versions(TfRun *run, const TfInstance *instance,
                                             const char *provider_name) {
  VersionRange range = terraform_parse_version_constraint(run, nullptr);
  const char *name = tf_new_substring(run, provider_name, strcspn(provider_name, "."))->text;
  for (; instance; instance = instance->scope->module->call_instance) {
    const HclExpression *requirement =
        hash_map_get(&instance->scope->module->source->required_providers, name);
    const TfValue *constraint = requirement ? tf_evaluate(run, nullptr, requirement) : nullptr;
    if (constraint && constraint->kind == TF_MAP)
      constraint = tf_get_member(run, constraint, "version");
    if (constraint && constraint->kind == TF_STRING)
      apply_constraint(run, &range, constraint->text);
  }
  return range;
}
