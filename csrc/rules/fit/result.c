#include "rules/fit/result.h"

#include "base/number.h"
#include "rules/fit/count.h"
#include "rules/fit/hints.h"
#include "rules/programs/alternatives.h"

static bool is_already_reported(const Findings *findings, size_t first_finding_index,
                                const char *message) {
  for (size_t i = first_finding_index; i < findings->count; i++)
    if (string_equal(findings->items[i].message, message)) return true;
  return false;
}

static const char *format_hint(const FitEvaluation *evaluation, const FitIssue *issue) {
  const char *alternative = evaluation_format_alternative(evaluation, issue);
  if (issue->hint || !issue->depends_on_driver) return alternative ? alternative : issue->hint;
  const char *driver_hint = evaluation_format_driver_hint(evaluation, issue);
  if (!alternative) return driver_hint;
  return evaluation_format_compatible_drivers(evaluation)
             ? string_format(evaluation->arena, "%s; or %s", alternative, driver_hint)
             : alternative;
}

void evaluation_report_issues(const FitEvaluation *evaluation, size_t first_finding_index) {
  Findings *findings = evaluation->fit->rule_context->findings;
  for (size_t i = 0; i < evaluation->issues.count; i++) {
    const FitIssue *issue = &evaluation->issues.items[i];
    /* A finding that will be suppressed must not hide the same one on another line. */
    if (issue->is_suppressed || is_already_reported(findings, first_finding_index, issue->message))
      continue;
    if (evaluation->fit->reports_only_failures && issue->verdict != VERDICT_FAILS) continue;
    if (evaluation->omits_unchecked_notes && issue->rule == &rule_fit_unchecked) continue;
    /* The hint for a driver failure also resolves the driver warnings, so they are omitted. */
    if (issue->depends_on_driver && issue->verdict != VERDICT_FAILS &&
        evaluation->driver_penalty >= FAILURE_PENALTY)
      continue;
    Finding *finding = findings_add(findings, issue->rule, issue->location, "%s", issue->message);
    if (issue->verdict != VERDICT_FAILS && finding->severity == ACCEL_SEVERITY_ERROR)
      finding->severity = ACCEL_SEVERITY_WARNING;
    const char *hint = evaluation->fit->omits_hints ? nullptr : format_hint(evaluation, issue);
    if (hint) findings_set_hint(findings, "%s", hint);
  }
}

const char *verdict_get_name(Verdict verdict) {
  static const char *const names[] = {"runs", "may-run", "fails"};
  return names[verdict];
}

static void add_driver(Arena *result_arena, Arena *scratch_arena, Node *target_node,
                       const DriverArray *drivers) {
  const Driver *first = drivers->items, *last = &drivers->items[drivers->count - 1];
  node_add_string(result_arena, target_node, "driver",
                  driver_format_range(scratch_arena, first, last, false));
  if (first == last && first->cuda_version.part_count)
    node_add_string(result_arena, target_node, "cuda",
                    version_format(scratch_arena, first->cuda_version));
}

/* `chip` may be nullptr. */
static void add_chip(Arena *result_arena, Node *target_node, const Chip *chip) {
  if (!chip) return;
  if (!chip->candidate_ids.count) {
    node_add_string(result_arena, target_node, "gpu", chip->id);
    return;
  }
  Node *candidates = node_add_list(result_arena, target_node, "candidates");
  LIST_FOREACH (Name, id, chip->candidate_ids)
    node_append(candidates, node_new_string(result_arena, *id));
}

static void add_archs(Arena *result_arena, Node *map, const ArchSet *archs) {
  Node *list = node_add_list(result_arena, map, "archs");
  for (size_t i = 0; i < archs->count; i++)
    node_append(list, node_new_string(result_arena, arch_format(result_arena, archs->items[i])));
}

Node *fit_add_target_node(FitContext *fit, const FitEvaluation *evaluation) {
  Arena *result_arena = fit->result_arena;
  const FitTarget *target = &evaluation->target;
  if (!result_arena) return nullptr;
  if (!fit->target_nodes) fit->target_nodes = node_new(result_arena, NODE_LIST);
  Node *target_node = node_append(fit->target_nodes, node_new(result_arena, NODE_MAP));
  node_add_string(result_arena, target_node, "verdict", verdict_get_name(evaluation->verdict));
  add_chip(result_arena, target_node, target->chip);
  if (target->capability)
    node_add_string(result_arena, target_node, "capability",
                    capability_format(evaluation->arena, target->capability));
  if (target->usable_bytes)
    node_add_integer(result_arena, target_node, "usable_mib", target->usable_bytes / MIB);
  if (target->usable_bytes && target->is_usable_estimated)
    node_add_boolean(result_arena, target_node, "estimated", true);
  if (target->possible_drivers.count)
    add_driver(result_arena, evaluation->arena, target_node, &target->possible_drivers);
  node_add_string(result_arena, target_node, "image", evaluation->selected_image_name);
  const Workload *workload = evaluation->workload;
  if (workload->programs.count && workload->programs.items->label)
    add_archs(result_arena, target_node, &workload->programs.items->archs);
  Node *reasons = node_add_list(result_arena, target_node, "reasons");
  for (size_t i = 0; i < evaluation->success_reasons.count; i++)
    node_append(reasons, node_new_string(result_arena, evaluation->success_reasons.items[i]));
  return target_node;
}

static void add_binaries(Arena *result_arena, Node *list, const Workload *workload) {
  for (size_t i = 0; i < workload->programs.count; i++) {
    const Program *program = &workload->programs.items[i];
    Node *binary = node_append(list, node_new(result_arena, NODE_MAP));
    node_add_string(result_arena, binary, "path", program->name);
    node_add_string(result_arena, binary, "cpu", program->cpu_architecture);
    if (program->toolkit_version.part_count)
      node_add_string(result_arena, binary, "cuda",
                      version_format(result_arena, program->toolkit_version));
    add_archs(result_arena, binary, &program->archs);
  }
}

void fit_write_result(FitContext *fit, Node *result) {
  Arena *result_arena = fit->result_arena;
  if (fit->cpu_pool_names && !fit->target_nodes) {
    fit->verdict = VERDICT_FAILS;
    findings_add(fit->rule_context->findings, &rule_fit_no_device, (SourceLocation){},
                 "the workload needs a GPU, but every pool has gpu = false");
  }
  node_add_string(result_arena, result, "verdict", verdict_get_name(fit->verdict));
  node_add(result, "targets",
           fit->target_nodes ? fit->target_nodes : node_new(result_arena, NODE_LIST));
  if (fit->cpu_pool_names) node_add(result, "cpu_pools", fit->cpu_pool_names);
  const Workload *workload = fit->workload;
  if (!workload || !workload->programs.count) return;
  if (workload->programs.items->name)
    add_binaries(result_arena, node_add_list(result_arena, result, "binaries"), workload);
  else
    add_archs(result_arena, result, &workload->programs.items->archs);
}
