#include "rules/diff/rules.h"

#include "model/redact.h"

static const Rule rule_pool_replaced = {
    .id = "pool-replaced",
    .severity = ACCEL_SEVERITY_WARNING,
    .summary = "A change does not replace a pool",
    .reason = "The tool that deploys the pool cannot change the field in place, so it deletes the "
              "pool and creates another. Its jobs are interrupted, and the GPUs that it releases "
              "may not be available again.",
    .sources = {"docs/reference/diff.md"},
};

static const Rule rule_pool_deleted = {
    .id = "pool-deleted",
    .severity = ACCEL_SEVERITY_WARNING,
    .summary = "A change does not delete a pool",
    .reason = "The new version lacks the pool, disables it, or declares it at another address. "
              "Terraform and CloudFormation identify a resource by its address, so renaming one "
              "deletes it.",
    .sources = {"docs/reference/diff.md"},
};

static const Rule rule_pool_forgotten = {
    .id = "pool-forgotten",
    .severity = ACCEL_SEVERITY_NOTE,
    .summary = "The tool that deploys a pool continues to manage it",
    .reason = "A `removed` block with destroy = false, the deletion_policy ABANDON and the "
              "DeletionPolicy Retain leave a removed pool deployed. Its machines keep running, and "
              "keep using quota.",
    .sources = {"https://opentofu.org/docs/internals/json-format/"},
};

const Rule rule_ambiguous_pool = {
    .id = "ambiguous-pool",
    .severity = ACCEL_SEVERITY_WARNING,
    .summary = "Each changed pool has at most one counterpart in the other version",
    .reason =
        "Several pools have the same name, and no address, parent or file distinguishes them. "
        "Pairing them would be a guess, so their changes are not listed.",
    .sources = {"docs/reference/diff.md"},
};

const Rule rule_not_compared = {
    .id = "not-compared",
    .severity = ACCEL_SEVERITY_WARNING,
    .summary = "Both versions are read completely",
    .reason = "A pool in a file that could not be read is neither deleted nor unchanged. The list "
              "of changes is incomplete until the file is corrected.",
    .sources = {"docs/reference/diff.md"},
};

const Rule rule_assumed_unchanged = {
    .id = "assumed-unchanged",
    .severity = ACCEL_SEVERITY_NOTE,
    .summary = "The compared values are known",
    .reason = "An unknown value with the same expression in both versions is not listed as a "
              "change, although what the expression refers to may have changed.",
    .sources = {"docs/reference/diff.md"},
};

const Rule *const diff_rules[] = {&rule_pool_replaced,
                                  &rule_pool_deleted,
                                  &rule_ambiguous_pool,
                                  &rule_not_compared,
                                  &rule_assumed_unchanged,
                                  &rule_pool_forgotten,
                                  nullptr};

const char *diff_describe_pool(Arena *arena, const Pool *pool) {
  const char *name = pool_get_display_name(pool), *noun = pool->provider->pool_noun;
  if (name) return STRING_CONCATENATE(arena, noun, " ", string_quote(arena, name));
  return pool->resource.address ? STRING_CONCATENATE(arena, noun, " ", pool->resource.address)
                                : STRING_CONCATENATE(arena, "this ", noun);
}

static void report_replacement(Findings *findings, const PoolChange *change) {
  Arena *arena = findings->arena;
  SourceLocation location = change->after.pool->location;
  StringList causes = {};
  for (size_t i = 0; i < change->fields.count; i++) {
    const FieldChange *field = &change->fields.items[i];
    if (field->action != ACTION_REPLACE || (field->is_uncertain && !change->is_uncertain)) continue;
    if (!causes.count && field->location.source) location = field->location;
    *ARRAY_PUSH(arena, &causes) = field->name;
  }
  /* The message quotes no value, so it need not be redacted. */
  if (location.is_sensitive) location = change->after.pool->location;
  const char *reason = change->reason;
  if (!reason && causes.count)
    reason = STRING_CONCATENATE(arena, string_list_format_series(arena, &causes, "and"),
                                change->is_uncertain ? " may change"
                                : causes.count == 1  ? " changes"
                                                     : " change");
  findings_add(findings, &rule_pool_replaced, location, "%s %s replaced%s%s",
               diff_describe_pool(arena, change->after.pool),
               change->is_uncertain ? "may be" : "is", reason ? ", because " : "",
               reason ? reason : "");
}

static void report_deletion(Findings *findings, const PoolChange *change, const char *new_address) {
  const Pool *pool = change->before.pool;
  findings_add(findings, &rule_pool_deleted, pool->location, "%s %s deleted%s%s",
               diff_describe_pool(findings->arena, pool), change->is_uncertain ? "may be" : "is",
               change->reason ? ", because " : "", change->reason ? change->reason : "");
  if (change->is_uncertain)
    findings_set_hint(findings, "a part of the new version that is unknown or skipped may have it");
  else if (new_address && pool->resource.lifecycle && !pool->resource.is_inline)
    findings_set_hint(findings, "to keep it, add a moved block from %s to %s",
                      pool->resource.address, new_address);
  else if (new_address)
    findings_set_hint(findings, "it is created again as %s; to keep it, restore its address",
                      new_address);
}

void diff_forget_pool(Findings *findings, PoolChange *change) {
  const Pool *pool = pool_change_get_latest(change)->pool;
  if (!change->after.pool) change->action = ACTION_NONE;
  findings_add(findings, &rule_pool_forgotten, pool->location,
               "the %s is no longer managed, and its machines keep running",
               pool->provider->pool_noun);
  findings_set_hint(findings, "import it elsewhere, or delete it after the deployment");
}

void diff_report_destruction(Findings *findings, const PoolChange *change,
                             const char *new_address) {
  if (change->action == ACTION_REPLACE) report_replacement(findings, change);
  if (change->action == ACTION_DELETE && !change->keeps_machines)
    report_deletion(findings, change, new_address);
}
