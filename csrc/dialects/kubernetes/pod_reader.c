#include "dialects/kubernetes/pod_reader.h"

#include "syntax/fix.h"

SourceLocation pod_reader_retain_location(const PodReader *reader, SourceLocation location) {
  return source_store_retain_location(reader->context->job_store, location);
}

void pod_reader_report_error(PodReader *reader, const Rule *rule, SourceLocation location,
                             const char *hint, const char *format, ...) {
  va_list arguments;
  va_start(arguments);
  const char *message = string_vformat(reader->context->arena, format, arguments);
  va_end(arguments);
  findings_add(reader->context->findings, rule, location, "%s", message);
  if (hint) findings_set_hint(reader->context->findings, "%s", hint);
  reader->job->is_invalid = true;
}

void pod_reader_add_unchecked(PodReader *reader, SourceLocation location, const char *reason,
                              const char *hint) {
  Job *job = reader->job;
  if (job->is_partial) return;
  for (size_t i = 0; i < job->unchecked_constraints.count; i++)
    if (string_equal(job->unchecked_constraints.items[i].reason, reason)) return;
  *ARRAY_PUSH(reader->job_arena, &job->unchecked_constraints) = (UncheckedConstraint){
      .reason = reason, .hint = hint, .location = pod_reader_retain_location(reader, location)};
}

void pod_reader_mark_partial(PodReader *reader, SourceLocation location, const char *reason,
                             const char *hint) {
  pod_reader_add_unchecked(reader, location, reason, hint);
  reader->job->is_partial = true;
}

void pod_reader_mark_patch(PodReader *reader, SourceLocation location) {
  pod_reader_mark_partial(reader, location, "it is a patch, or lacks a container's image",
                          KUSTOMIZE_HINT);
}

void pod_reader_reject_name(PodReader *reader, const Rule *rule, SourceLocation location,
                            const char *message, const char *name, const char *const *valid_names) {
  Arena *arena = reader->context->arena;
  const char *suggestion = string_find_similar(name, valid_names);
  const StringList names = string_list_from_array(arena, valid_names);
  const char *hint = string_format(
      arena, "write %s", suggestion ? suggestion : string_list_format_series(arena, &names, "or"));
  pod_reader_report_error(reader, rule, location, hint, "%s %s", message,
                          string_quote(arena, name));
  /* Some clients drop an unknown key without an error, so correcting it may change the workload. */
  if (rule == &rule_unknown_key)
    findings_propose_key_fix(reader->context->findings, name, suggestion, FIX_UNSAFE);
  else
    findings_propose_fix(
        reader->context->findings,
        (FixProposal){name, suggestion, .safety = fix_classify_spelling(name, suggestion)});
}

void pod_reader_reject_typos(PodReader *reader, const Node *map, const char *const *keys) {
  NODE_FOREACH (member, map)
    if (!string_equals_any(member->key, keys) && string_find_similar(member->key, keys))
      pod_reader_reject_name(reader, &rule_unknown_key, node_get_key_location(member),
                             "unknown key", member->key, keys);
}

void pod_reader_reject_misplaced_keys(PodReader *reader, const Node *map, const char *const *keys,
                                      const char *destination) {
  NODE_FOREACH (member, map)
    if (string_equals_any(member->key, keys))
      pod_reader_report_error(reader, &rule_unknown_key, node_get_key_location(member),
                              string_format(reader->context->arena, "move it %s", destination),
                              "unexpected key %s at this nesting level", member->key);
}
