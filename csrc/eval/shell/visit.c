#include "eval/shell/visit.h"

#include <inttypes.h>

#include "base/buffer.h"
#include "eval/shell/assignments.h"

static void append_origin(Buffer *key, ShellText text, size_t index) {
  const SourceLocation location =
      location_resolve(shell_origins_locate(text.origins, text.offsets[index]));
  buffer_append_format(key, "\xFF%s:%" PRIu32 "\xFF", location.source->name, location.offset);
}

/* Returns a key that is equal for two evaluations of the same text with the same result. */
static const char *make_key(ShellEvaluator *evaluator, ShellWords words) {
  Buffer key = buffer_make(evaluator->arena);
  buffer_append_char(&key, evaluator->frame.is_unreachable ? '-' : '+');
  append_origin(&key, words.items[0], 0);
  append_origin(&key, words.items[words.count - 1], 0);
  for (size_t i = 0; i < words.count; i++) {
    ShellText rest = words.items[i];
    for (size_t index; (index = shell_text_find_unknown(rest)) < rest.length;
         rest = shell_text_slice(rest, index + 1, rest.length)) {
      buffer_append_bytes(&key, rest.bytes, index);
      append_origin(&key, rest, index);
    }
    buffer_append_bytes(&key, rest.bytes, rest.length);
    buffer_append_char(&key, SHELL_UNKNOWN_WORDS_MARKER);
  }
  return buffer_get_string(&key);
}

/* Only the commands of a sourced file can be reached from several scripts. */
static ShellHistory *get_history(const ShellEvaluator *evaluator) {
  return evaluator->sourcing_stack.count ? evaluator->host->history : nullptr;
}

static bool was_visited(const ShellEvaluator *evaluator, const char *key) {
  const ShellHistory *history = get_history(evaluator);
  return hash_map_get(history ? &history->call_keys : &evaluator->runtime->call_keys, key);
}

static void record_visit(ShellEvaluator *evaluator, const char *key) {
  ShellHistory *history = get_history(evaluator);
  if (history)
    hash_map_add_key(history->arena, &history->call_keys, key);
  else
    hash_map_add_key(evaluator->runtime->arena, &evaluator->runtime->call_keys, key);
}

static void report_outside_root_file(ShellEvaluator *evaluator) {
  if (!evaluator->outside_root_location.source) return;
  report_outside_root(evaluator->host->findings, evaluator->outside_root_location,
                      "the sourced file")
      ->severity = ACCEL_SEVERITY_NOTE;
  evaluator->outside_root_location = (SourceLocation){};
}

static ShellReachability get_reachability(const ShellFrame *frame) {
  return (ShellReachability){frame->is_unreachable, frame->may_repeat};
}

void shell_visit_call(ShellEvaluator *evaluator, const ShellCommand *command, ShellWords words) {
  ShellRuntime *runtime = evaluator->runtime;
  const ShellFrame *frame = &evaluator->frame;
  if (frame->mode != SHELL_MODE_VISIT || runtime->is_stopped) return;
  const char *key = frame->may_repeat ? make_key(evaluator, words) : nullptr;
  if (key && was_visited(evaluator, key)) {
    runtime->accepted_call_count++;
    return;
  }
  ShellCall call = {.words = words.items, .word_count = words.count, .evaluator = evaluator};
  if (shell_is_assignment(command->words))
    call.env_assignment_location =
        shell_origins_locate(&runtime->origins, command->words->parts->offset);
  if (command->missing_backslash_offset)
    call.missing_backslash_location =
        shell_origins_locate(&runtime->origins, command->missing_backslash_offset);
  if (!evaluator->host->visit_call(&call, get_reachability(frame), evaluator->host->data)) return;
  runtime->accepted_call_count++;
  if (key) record_visit(evaluator, key);
  report_outside_root_file(evaluator);
}

void shell_visit_document(ShellEvaluator *evaluator, ShellDocument document, ShellText text) {
  const ShellHost *host = evaluator->host;
  if (evaluator->frame.mode != SHELL_MODE_VISIT || !host->visit_document || !text.length ||
      !shell_consume_bytes(evaluator, text.offsets[0], text.length))
    return;
  const ArenaMark mark = arena_get_mark(evaluator->arena);
  /* A script also depends on its arguments and environment, so its own calls are compared. */
  const char *key = evaluator->frame.may_repeat && document.kind != SHELL_TEXT_SCRIPT
                        ? make_key(evaluator, (ShellWords){&text, 1})
                        : nullptr;
  if (!key || !was_visited(evaluator, key)) {
    if (key) record_visit(evaluator, key);
    document.source = shell_text_to_source(evaluator->arena, text);
    host->visit_document(&document, get_reachability(&evaluator->frame), host->data);
  }
  arena_release(evaluator->arena, mark);
}
