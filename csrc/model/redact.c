#include "model/redact.h"

#include "base/strings.h"

/* Messages truncate long values, but none to fewer bytes than this. */
enum { COMPARED_PREFIX_LENGTH = 32 };

typedef struct {
  Arena *arena;
  StringList string_prefixes;
  bool affects_rules; /* Rules compute with one of the values, as with a machine type or a count. */
} SensitiveValues;

static void add_sensitive_strings(SensitiveValues *values, const Node *node) {
  NODE_FOREACH (item, node) add_sensitive_strings(values, item);
  const char *text = node_as_string(node);
  if (!text || !*text || !node->location.is_sensitive) return;
  const char *prefix =
      string_copy_slice(values->arena, text, strnlen(text, COMPARED_PREFIX_LENGTH));
  *ARRAY_PUSH(values->arena, &values->string_prefixes) = prefix;
}

static FieldSet find_sensitive_fields(const Field *fields, FieldId field_count) {
  FieldSet sensitive_fields = 0;
  for (FieldId id = 0; id < field_count; id++)
    if (fields[id].origin && node_is_sensitive(fields[id].origin))
      sensitive_fields |= FIELD_BIT(id);
  return sensitive_fields;
}

FieldSet pool_get_sensitive_fields(const Pool *pool) {
  FieldSet fields = find_sensitive_fields(pool->fields, pool_get_field_count(pool));
  for (const Accelerator *accelerator = pool->accelerators; accelerator;
       accelerator = accelerator->next)
    fields |= find_sensitive_fields(accelerator->fields, ACCELERATOR_FIELD_COUNT);
  return fields;
}

static void add_sensitive_fields(SensitiveValues *values, const Pool *pool, const Field *fields,
                                 FieldId field_count) {
  for (FieldId id = 0; id < field_count; id++) {
    if (!node_is_sensitive(fields[id].origin)) continue;
    add_sensitive_strings(values, fields[id].origin);
    const FieldInfo *info = pool_get_field_info(pool, id);
    values->affects_rules |= info->flags & FLAG_PROVISIONING && field_is_set(&fields[id]) &&
                             (info->type == TYPE_STRING || info->type == TYPE_INTEGER);
  }
}

static void add_sensitive_values(SensitiveValues *values, const Pool *pool) {
  add_sensitive_fields(values, pool, pool->fields, pool_get_field_count(pool));
  for (const Accelerator *accelerator = pool->accelerators; accelerator;
       accelerator = accelerator->next)
    add_sensitive_fields(values, pool, accelerator->fields, ACCELERATOR_FIELD_COUNT);
}

/* Sorts the prefixes, and drops each that starts with another. A text can then start only with the
 * last one that sorts before it. */
static SensitiveValues collect_sensitive_values(Arena *arena, const Pool *const *pools,
                                                size_t pool_count) {
  SensitiveValues values = {.arena = arena};
  for (size_t i = 0; i < pool_count; i++) add_sensitive_values(&values, pools[i]);
  StringList *prefixes = &values.string_prefixes;
  if (!prefixes->count) return values;
  string_list_sort(prefixes);
  size_t kept_count = 1;
  for (size_t i = 1; i < prefixes->count; i++)
    if (!string_strip_prefix(prefixes->items[i], prefixes->items[kept_count - 1]))
      prefixes->items[kept_count++] = prefixes->items[i];
  prefixes->count = kept_count;
  return values;
}

static bool starts_with_any(const char *text, const StringList *sorted_prefixes) {
  size_t low = 0;
  for (size_t high = sorted_prefixes->count; low < high;) {
    const size_t middle = low + (high - low) / 2;
    if (strcmp(sorted_prefixes->items[middle], text) <= 0)
      low = middle + 1;
    else
      high = middle;
  }
  return low && string_strip_prefix(text, sorted_prefixes->items[low - 1]);
}

/* `text` may be nullptr. */
static bool contains_sensitive_value(const char *text, const SensitiveValues *values) {
  for (; values->string_prefixes.count && text && *text; text++)
    if (starts_with_any(text, &values->string_prefixes)) return true;
  return false;
}

static bool quotes_sensitive_value(const Finding *finding, const SensitiveValues *values) {
  /* These notes mention only unresolved values. */
  if (finding->rule == &rule_unresolved) return false;
  return contains_sensitive_value(finding->message, values) ||
         contains_sensitive_value(finding->hint, values);
}

void pool_redact_findings(const Pool *pool, Findings *findings) {
  if (pool->first_finding_index >= findings->count) return;
  SensitiveValues values = collect_sensitive_values(findings->arena, &pool, 1);
  for (size_t i = pool->first_finding_index; i < findings->count; i++) {
    Finding *finding = &findings->items[i];
    if (finding->pool_name && pool_has_sensitive_name(pool)) finding->pool_name = REDACTED_NAME;
    if (finding->is_redacted) continue;
    if ((values.affects_rules && !rule_is_input_rule(finding->rule)) ||
        quotes_sensitive_value(finding, &values))
      finding_redact(findings->arena, finding);
  }
}

void pool_redact_quoting_findings(const Pool *const *pools, size_t pool_count, Findings *findings) {
  if (!findings->count) return;
  SensitiveValues values = collect_sensitive_values(findings->arena, pools, pool_count);
  for (size_t i = 0; values.string_prefixes.count && i < findings->count; i++) {
    Finding *finding = &findings->items[i];
    if (!finding->is_redacted && quotes_sensitive_value(finding, &values))
      finding_redact(findings->arena, finding);
  }
}

void pool_adopt_last_finding(const Pool *pool, size_t pool_index, Findings *findings) {
  Finding *finding = &findings->items[findings->count - 1];
  finding->pool_name = pool_get_display_name(pool);
  finding->pool_location = pool->location;
  finding->pool_index = pool_index;
  pool_redact_quoting_findings(&pool, 1, &(Findings){findings->arena, finding, 1, 1});
}

bool pool_has_sensitive_provisioning_field(const Pool *pool) {
  const FieldSet fields = pool_get_sensitive_fields(pool_get_effective_variant(pool));
  for (FieldId id = 0; fields && id < pool_get_field_count(pool); id++)
    if (fields & FIELD_BIT(id) && pool_field_has_flag(pool, id, FLAG_PROVISIONING)) return true;
  return false;
}
