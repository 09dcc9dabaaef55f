#include "operations/skipped.h"

#include "base/caller.h"
#include "model/resource_limits.h"

/* The text of an embedded document may come from another file, such as a template. */
static void mark_file_used(SkippedInputs *skipped, SourceLocation location) {
  if (!location.source) return;
  skipped_inputs_mark_used(skipped, location.source->name);
  const Source *origin = location.source->map ? location_resolve(location).source : nullptr;
  if (origin) skipped_inputs_mark_used(skipped, origin->name);
}

static void mark_node_file_used(SkippedInputs *skipped, const Node *node) {
  if (node) mark_file_used(skipped, node->location);
}

void operation_mark_pool_files_used(Operation *operation, const Pool *pool) {
  SkippedInputs *skipped = &operation->skipped;
  mark_file_used(skipped, pool->location);
  mark_node_file_used(skipped, pool->fields[FIELD_MACHINE].origin);
  for (const Accelerator *accelerator = pool->accelerators; accelerator;
       accelerator = accelerator->next)
    mark_node_file_used(skipped, accelerator->fields[FIELD_GPU].origin);
}

void operation_mark_limit_files_used(Operation *operation, const ResourceLimits *limits) {
  SkippedInputs *skipped = &operation->skipped;
  mark_file_used(skipped, limits->location);
  for (size_t i = 0; i < limits->entries.count; i++)
    mark_node_file_used(skipped, limits->entries.items[i].resource_node);
}

void operation_report_skipped_inputs(Operation *operation) {
  SkippedInputs *skipped = &operation->skipped;
  for (size_t i = 0; i < operation->options->listing_count; i++)
    skipped_inputs_mark_used(skipped, operation->options->listings[i].name);
  skipped_inputs_finish(skipped);
  if (!skipped->entries.count) return;
  Findings *findings = &operation->pending_findings;
  const SkippedInput *first = skipped->entries.items;
  SourceLocation location = location_from_path(findings->arena, first->file);
  location.line = first->line;
  if (skipped->entries.count == 1) {
    findings_add(findings, &rule_skipped_input, location, "skipped: %s", first->reason);
  } else {
    findings_add(findings, &rule_skipped_input, location,
                 "skipped: this and %zu more input%s, which name a GPU but gave no pool",
                 skipped->entries.count - 1,
                 get_plural_suffix((int64_t)skipped->entries.count - 1));
    Arena *arena = findings->arena;
    findings_set_hint(findings, "`skipped` in the result of %s lists them",
                      caller_format_call(arena, "check",
                                         arena->handler->caller.interface == CALLER_COMMAND
                                             ? "--format json"
                                             : nullptr));
  }
  operation_flush_findings(operation);
}

void operation_add_skipped_list(Operation *operation) {
  Arena *arena = operation->output_arena;
  Node *list = node_add_list(arena, operation->result_value, "skipped");
  for (size_t i = 0; i < operation->skipped.entries.count; i++) {
    const SkippedInput *entry = &operation->skipped.entries.items[i];
    Node *map = node_new(arena, NODE_MAP);
    node_add_string(arena, map, "file", entry->file);
    node_add_integer(arena, map, "line", entry->line);
    node_add_string(arena, map, "reason", entry->reason);
    node_append(list, map);
  }
}
