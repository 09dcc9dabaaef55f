#include "rules/fleet.h"

#include "model/redact.h"
#include "rules/quota.h"
#include "syntax/json/json.h"

static const Rule rule_duplicate_name = {
    .id = "duplicate-name",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "The pools of one cluster, farm or inventory have different names",
    .reason = "A cluster rejects a second node pool with the same name. Two fleets with the same "
              "name cannot be distinguished, and are most often a copy that was not renamed. No "
              "source states that a farm rejects them, so outside a definition that is a warning. "
              "So are two jobs with the same name in one definition.",
    .sources = {"docs/reference/lua.md"},
};

const Rule *const fleet_rules[] = {&rule_duplicate_name, &rule_quota, &rule_quota_unchecked,
                                   &rule_listing_incomplete, nullptr};

/* Returns false if `field` is invalid. */
static bool append_field(Buffer *key, const Field *field) {
  buffer_append_char(key, '\xFF'); /* A separator that valid UTF-8 cannot contain. */
  /* A match with a public value would reveal a sensitive one. */
  buffer_append_char(key, node_is_sensitive(field->origin) ? 's' : 'p');
  if (field->state == STATE_SET) buffer_append_string(key, field->string);
  if (field->state == STATE_UNKNOWN) json_write(key, field->origin, false);
  return field->state != STATE_INVALID;
}

/* Returns a key that is equal for duplicates, or nullptr if the pool's identity is not known. */
static const char *make_identity_key(Arena *arena, const Pool *pool, DeploymentScope scope) {
  const ProviderPoolIdentity *identity = pool->provider->pool_identity;
  const Field *name = &pool->fields[FIELD_NAME];
  if (!identity || !field_is_set(name) || name->is_default) return nullptr;
  /* Outside a definition, an empty name is a placeholder or requests a generated name. */
  if (!*name->string && !scope.deployment->requires_unique_names) return nullptr;
  Buffer key = buffer_make(arena);
  buffer_append_string(&key, pool->provider->name);
  append_field(&key, name);
  if (scope.parent_key) {
    buffer_append_format(&key, "\xFF%s", scope.parent_key);
  } else if (identity->parent_noun) {
    FIELD_SET_FOREACH (id, FIELD_BIT(identity->parent_field) | identity->parent_qualifier_fields)
      if (!append_field(&key, &pool->fields[id])) return nullptr;
  }
  return buffer_get_string(&key);
}

static void report_duplicate(RuleContext *context, Deployment *deployment, const Pool *pool,
                             SourceLocation first_location) {
  Findings *findings = context->findings;
  const ProviderPoolIdentity *identity = pool->provider->pool_identity;
  const char *conflict_text =
      pool_has_sensitive_name(pool)
          ? "have the same name"
          : string_format(findings->arena, "are named %s",
                          string_quote(findings->arena, pool->fields[FIELD_NAME].string));
  const char *parent_noun = identity->parent_noun;
  Finding *finding = findings_add(
      findings, &rule_duplicate_name, pool->location, "two %s%s %s", identity->plural_pool_noun,
      parent_noun ? string_format(findings->arena, " in one %s", parent_noun) : "", conflict_text);
  if (!identity->rejects_duplicate_names && !deployment->requires_unique_names)
    finding->severity = ACCEL_SEVERITY_WARNING;
  if (!first_location.source) return;
  deployment->line_finder.arena = deployment->arena;
  first_location = location_resolve(first_location);
  const char *file = first_location.source->name;
  const char *position =
      first_location.source->is_table
          ? string_format(findings->arena, "earlier in %s", file)
          : string_format(findings->arena, "at %s:%u", file,
                          line_finder_get_line(&deployment->line_finder, first_location));
  findings_set_hint(
      findings, "the first is defined %s; rename one%s", position,
      parent_noun ? string_format(findings->arena, ", or specify each one's %s", parent_noun) : "");
}

static void check_duplicate_name(RuleContext *context, const Pool *pool, DeploymentScope scope) {
  Deployment *deployment = scope.deployment;
  const char *key = make_identity_key(context->arena, pool, scope);
  if (!key) return;
  const SourceLocation *first_location = hash_map_get(&deployment->first_location_by_identity, key);
  if (first_location) {
    report_duplicate(context, deployment, pool, *first_location);
    return;
  }
  SourceLocation *location = ARENA_NEW(deployment->arena, SourceLocation);
  *location = pool->location;
  hash_map_put(deployment->arena, &deployment->first_location_by_identity,
               string_copy(deployment->arena, key), location);
}

void rules_check_fleet(RuleContext *context, const Pool *pool, DeploymentScope scope) {
  if (scope.deployment && !scope.deployment->allows_duplicate_names && !pool->is_disabled)
    check_duplicate_name(context, pool, scope);
}

void rules_check_job_name(RuleContext *context, const Job *job, DeploymentScope scope) {
  Deployment *deployment = scope.deployment;
  const char *name = node_get_string(job->lua_table, "name");
  if (!name || !deployment || hash_map_add_key(deployment->arena, &deployment->job_names, name) ||
      job_ignores_rule(job, rule_duplicate_name.id))
    return;
  Findings *findings = context->findings;
  Finding *finding = findings_add(findings, &rule_duplicate_name, job->location,
                                  "two jobs are named %s", string_quote(findings->arena, name));
  finding->severity = ACCEL_SEVERITY_WARNING;
  findings_set_hint(findings, "rename one, so that their results can be distinguished");
}
