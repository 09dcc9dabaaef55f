#include "operations/mig/configs.h"

#include "operations/mig/layout_value.h"
#include "operations/suppression/unused.h"
#include "rules/mig/check.h"
#include "rules/mig/coverage.h"
#include "rules/mig/entry.h"

static const char *const verdict_names[] = {
    [MIG_FITS] = "fits", [MIG_NOT_CHECKED] = "not-checked", [MIG_FAILS] = "fails"};

static Node *append_located_map(Operation *operation, Node *list, SourceLocation location) {
  Arena *arena = operation->output_arena;
  Node *map = node_append(list, node_new(arena, NODE_MAP));
  const LineIndex *line_index = operation->mig_configs->line_index;
  if (line_index)
    node_add_integer(arena, map, "line",
                     line_index_find_line(line_index, location_resolve(location).offset));
  return map;
}

static void add_selection(Arena *arena, Node *map, const MigEntry *entry) {
  if (entry->filters.count) {
    Node *filters = node_add_list(arena, map, "device_filter");
    LIST_FOREACH (MigFilter, filter, entry->filters)
      node_append(filters, node_new_string(arena, filter->text));
  }
  if (entry->gpu_mask == MIG_ALL_GPUS) {
    node_add_string(arena, map, "devices", "all");
    return;
  }
  Node *indices = node_add_list(arena, map, "devices");
  for (uint64_t mask = entry->gpu_mask; mask; mask &= mask - 1)
    node_append(indices, node_new_integer(arena, __builtin_ctzll(mask)));
}

static void add_entry_value(Operation *operation, Node *entries, const MigEntry *entry,
                            const MigEntryResult *result) {
  Arena *arena = operation->output_arena;
  Node *map = append_located_map(operation, entries, entry->location);
  node_add_string(arena, map, "verdict", verdict_names[result->verdict]);
  if (entry->state == MIG_ENTRY_KNOWN) {
    add_selection(arena, map, entry);
    node_add_boolean(arena, map, "mig_enabled", entry->is_enabled);
  }
  Node *layouts = node_add_list(arena, map, "layouts");
  LIST_FOREACH (MigLayout, layout, result->layouts) {
    Node *layout_value = node_append(layouts, node_new(arena, NODE_MAP));
    node_add_string(arena, layout_value, "chip", layout->chip->id);
    mig_add_layout_value(operation, layout_value, layout, entry->gpu_mask);
  }
}

/* Reports the drivers that an entry for one chip needs, unless another entry needed the same. */
static void report_new_driver_requirements(Operation *operation, const MigEntry *entry,
                                           const MigLayoutList *layouts) {
  if (layouts->count != 1 || layouts->items->failure_reason) return;
  Findings *findings = &operation->pending_findings;
  size_t kept_count = findings->count;
  mig_report_driver_requirements(&operation->rule_context, layouts->items, entry->layout_location);
  for (size_t i = kept_count; i < findings->count; i++)
    if (hash_map_add_key(operation->output_arena, &operation->mig_configs->driver_messages,
                         findings->items[i].message))
      findings->items[kept_count++] = findings->items[i];
  findings_rollback(findings, kept_count);
}

static void check_config(Operation *operation, const MigConfig *config) {
  MigCollection *collection = operation->mig_configs;
  RuleContext *context = &operation->rule_context;
  Arena *arena = operation->output_arena;
  const size_t first_finding_index = context->findings->count;
  Node *map = collection->config_values
                  ? append_located_map(operation, collection->config_values, config->location)
                  : nullptr;
  Node *entries = map ? node_new(arena, NODE_LIST) : nullptr;
  bool has_failed = !mig_check_coverage(context, config, collection->named_target) ||
                    config->state == MIG_ENTRY_INVALID;
  bool is_partly_checked = config->state == MIG_ENTRY_UNKNOWN;
  LIST_FOREACH (MigEntry, entry, config->entries) {
    const MigEntryResult result = mig_check_entry(context, entry, collection->named_target);
    has_failed |= result.verdict == MIG_FAILS;
    is_partly_checked |= result.verdict == MIG_NOT_CHECKED;
    if (!map) continue;
    add_entry_value(operation, entries, entry, &result);
    report_new_driver_requirements(operation, entry, &result.layouts);
  }
  mig_config_assign_findings(config, context->findings, first_finding_index);
  collection->config_count++;
  collection->partly_checked_count += is_partly_checked;
  if (!map) return;
  const MigVerdict verdict = has_failed          ? MIG_FAILS
                             : is_partly_checked ? MIG_NOT_CHECKED
                                                 : MIG_FITS;
  node_add_string(arena, map, "name", config->name);
  node_add_string(arena, map, "file", config->location.source->name);
  node_add_string(arena, map, "verdict", verdict_names[verdict]);
  node_add(map, "entries", entries);
}

bool mig_receive_file(const RecordSink *sink, Record record) {
  Operation *operation = sink->data;
  MigCollection *collection = operation->mig_configs;
  const MigFile *file = record.value;
  Arena *arena = operation->rule_context.arena;
  collection->file_count++;
  unused_ignores_add_source(operation, file->location.source);
  operation_add_counted_file(operation, file->location.source);
  LIST_FOREACH (MigConfig, config, file->configs) {
    if (collection->selected_name && !string_equal(collection->selected_name, config->name)) {
      operation_add_suggested_pool_name(operation, &collection->unselected_names, config->name);
      continue;
    }
    const ArenaMark mark = arena_get_mark(arena);
    check_config(operation, config);
    arena_release(arena, mark);
  }
  return true;
}
