#include "operations/unknown_values.h"

#include "base/files.h"
#include "operations/suppression/suppression.h"

enum { MAX_NAMED_FIELDS = 4, MAX_NAMED_ENVIRONMENTS = 4 };

typedef struct {
  const char *description;
  const Node *node; /* The value of its first field. */
  FieldSet fields;
} UnknownValue;
typedef ARRAY(UnknownValue) UnknownValueArray;

static const Node *find_unknown_node(const Field *field, const FieldInfo *info) {
  if (field->state == STATE_UNKNOWN) return field->origin;
  NODE_FOREACH (item, info->type == TYPE_STRING_LIST ? field->collection : nullptr)
    if (node_is_unknown(item)) return item;
  return nullptr;
}

static void add_unknown_field(Arena *arena, UnknownValueArray *values, FieldId id,
                              const Node *node) {
  const char *description = node->kind == NODE_UNKNOWN ? node->text : "the value of an accel.ref";
  for (size_t i = 0; i < values->count; i++) {
    if (!string_equal(values->items[i].description, description)) continue;
    values->items[i].fields |= FIELD_BIT(id);
    return;
  }
  *ARRAY_PUSH(arena, values) = (UnknownValue){description, node, FIELD_BIT(id)};
}

static UnknownValueArray collect_unknown_values(Arena *arena, const Pool *pool, FieldSet fields) {
  UnknownValueArray values = {};
  FIELD_SET_FOREACH_ORDERED (id, pool->provider, fields) {
    const bool is_accelerator_field = id < ACCELERATOR_FIELD_COUNT;
    const Accelerator *accelerator = pool->accelerators;
    if (is_accelerator_field && !accelerator) continue;
    do {
      const Node *node =
          find_unknown_node(pool_get_field(pool, accelerator, id), pool_get_field_info(pool, id));
      if (node) add_unknown_field(arena, &values, id, node);
    } while (is_accelerator_field && (accelerator = accelerator->next));
  }
  return values;
}

/* Returns "GPU, machine type and 3 more fields", with the essential fields first. */
static const char *format_field_names(Arena *arena, const Pool *pool, FieldSet fields) {
  const int field_count = __builtin_popcountg(fields);
  const size_t name_count =
      field_count > MAX_NAMED_FIELDS ? MAX_NAMED_FIELDS - 1 : MAX_NAMED_FIELDS;
  StringList names = {};
  const FieldSet groups[] = {fields & ESSENTIAL_FIELDS, fields & ~ESSENTIAL_FIELDS};
  for (size_t i = 0; i < COUNT_OF(groups); i++)
    FIELD_SET_FOREACH_ORDERED (id, pool->provider, groups[i])
      if (names.count < name_count)
        *ARRAY_PUSH(arena, &names) = pool_get_field_info(pool, id)->display_name;
  if (field_count > MAX_NAMED_FIELDS)
    *ARRAY_PUSH(arena, &names) =
        string_format(arena, "%zu more fields", (size_t)field_count - name_count);
  return string_list_format_series(arena, &names, "and");
}

/* The one finding for an unknown value. */
typedef struct {
  size_t max_index; /* In the pending findings, which may lose earlier items or be flushed. */
  const char *message;
  const char *hint;
  StringList environments; /* Those in which it is unknown, up to MAX_NAMED_ENVIRONMENTS. */
} UnknownValueReport;

static Finding *find_pending_finding(const Findings *findings, const UnknownValueReport *report) {
  for (size_t i = report->max_index + 1; report->max_index < findings->count && i--;)
    if (string_equal(findings->items[i].message, report->message)) return &findings->items[i];
  return nullptr;
}

/* Names `environment`, which may be nullptr, in the hint unless it is the finding's own. */
static void add_environment(Operation *operation, UnknownValueReport *report,
                            const char *environment) {
  Arena *arena = operation->output_arena;
  StringList *names = &report->environments;
  if (!environment || names->count > MAX_NAMED_ENVIRONMENTS ||
      string_list_contains(names, environment))
    return;
  const char *name =
      names->count < MAX_NAMED_ENVIRONMENTS ? string_copy(arena, environment) : "others";
  *ARRAY_PUSH(arena, names) = name;
  Finding *finding = find_pending_finding(&operation->pending_findings, report);
  if (!finding || names->count == 1) return;
  finding->hint =
      string_format(arena, "%s%sit is unknown in %s", report->hint ? report->hint : "",
                    report->hint ? "; " : "", string_list_format_series(arena, names, "and"));
}

static void report_unknown_value(Operation *operation, const Pool *pool,
                                 const UnknownValue *value) {
  Arena *arena = operation->rule_context.arena;
  const Node *node = value->node;
  const Finding finding = {.rule = &rule_unresolved,
                           .severity = value->fields & ESSENTIAL_FIELDS && !pool->is_disabled
                                           ? ACCEL_SEVERITY_WARNING
                                           : ACCEL_SEVERITY_NOTE,
                           .location = node->location.source ? node->location : pool->location,
                           .pool_location = pool->location};
  /* Two modules may have variables of the same name. */
  const Source *source = pool->location.source;
  const char *key = string_format(arena, "%d %s\n%s", finding.severity, value->description,
                                  source ? path_get_directory(arena, source->name) : "");
  if (suppression_matches_finding(operation, &finding, pool)) return;
  UnknownValueReport *report =
      (UnknownValueReport *)hash_map_get(&operation->reported_unknown_values, key);
  if (report) {
    add_environment(operation, report, pool->environment);
    return;
  }
  Findings *findings = &operation->pending_findings;
  findings_add(findings, finding.rule, finding.location,
               "%s is not known, so the rules on the pool's %s are skipped", value->description,
               format_field_names(arena, pool, value->fields))
      ->severity = finding.severity;
  if (node->kind == NODE_UNKNOWN && node->hint) findings_set_hint(findings, "%s", node->hint);
  Arena *output_arena = operation->output_arena;
  const Finding *added = &findings->items[findings->count - 1];
  report = ARENA_NEW(output_arena, UnknownValueReport);
  *report = (UnknownValueReport){findings->count - 1, string_copy(output_arena, added->message),
                                 .hint = string_copy(output_arena, added->hint)};
  hash_map_put(output_arena, &operation->reported_unknown_values, string_copy(output_arena, key),
               report);
  add_environment(operation, report, pool->environment);
}

void operation_report_unknown_values(Operation *operation, const Pool *pool, FieldSet fields) {
  if (!fields) return;
  const UnknownValueArray values = collect_unknown_values(operation->rule_context.arena,
                                                          pool_get_effective_variant(pool), fields);
  for (size_t i = 0; i < values.count; i++) report_unknown_value(operation, pool, &values.items[i]);
}
