#include "eval/shell/script.h"

#include "eval/shell/control.h"
#include "eval/shell/files.h"
#include "eval/shell/functions.h"
#include "eval/shell/streams.h"

bool shell_call_script_contains(const ShellCall *call, const char *keyword) {
  ShellEvaluator *evaluator = call->evaluator;
  const ShellOrigins *origins = &evaluator->runtime->origins;
  if (keyword != evaluator->searched_keyword) {
    evaluator->searched_keyword = keyword;
    evaluator->searched_file_count = 0;
    evaluator->has_keyword = false;
  }
  while (!evaluator->has_keyword && evaluator->searched_file_count < origins->files.count)
    evaluator->has_keyword =
        strstr(origins->files.items[evaluator->searched_file_count++]->source->text, keyword);
  return evaluator->has_keyword;
}

/* Adds the script itself. If other scripts have sourced it, only what they left out is checked. */
static bool add_script(ShellEvaluator *evaluator, const Source *source) {
  const ShellHost *host = evaluator->host;
  const bool is_file = host->file_root && !source->map;
  ShellFile *file = shell_add_file(
      evaluator, source, is_file ? path_resolve_parent(evaluator->arena, source->name) : nullptr);
  if (!file) return false;
  evaluator->script = file;
  if (!host->session) evaluator->runtime->input_length += source->length;
  if (!is_file || !host->history || !host->history->evaluated_bits_by_file.count) return true;
  const FileInfo info = file_get_info(evaluator->arena, source->name);
  uint8_t *bits =
      (uint8_t *)hash_map_get(&host->history->evaluated_bits_by_file,
                              shell_history_make_file_key(evaluator->arena, &info, source));
  if (!bits) return true;
  file->evaluated_bits = bits;
  source_increase_privacy(source, SOURCE_PRIVATE_DATA);
  evaluator->frame = (ShellFrame){.mode = SHELL_MODE_SEARCH, .is_unreachable = true};
  return true;
}

static ShellSession *new_session(Arena *arena) {
  ShellRuntime *runtime = ARENA_NEW(arena, ShellRuntime);
  *runtime = (ShellRuntime){.arena = arena,
                            .syntax_arena = arena_new_child(arena),
                            .scratch_arena = arena_new_child(arena),
                            .origins.arena = arena};
  ShellSession *session = ARENA_NEW(arena, ShellSession);
  *session = (ShellSession){.runtime = runtime, .scope.store.arena = arena};
  return session;
}

void shell_evaluate_script(Arena *arena, const Source *source, const ShellHost *host) {
  ShellSession *session = host->session ? host->session : new_session(arena_new_child(arena));
  ShellRuntime *runtime = session->runtime;
  ShellEvaluator evaluator = {.host = host,
                              .session = session,
                              .runtime = runtime,
                              .scope = &session->scope,
                              .arena = runtime->scratch_arena,
                              .frame.may_repeat = session->may_repeat};
  const ArenaMark mark = arena_get_mark(evaluator.arena);
  session->forbids_file_reads |= !host->file_root;
  if (add_script(&evaluator, source)) {
    shell_evaluate_file(&evaluator, evaluator.script, shell_get_error_findings(&evaluator));
    shell_check_remaining_functions(&evaluator);
    shell_visit_written_files(&evaluator);
  }
  arena_release(evaluator.arena, mark);
  if (!host->session) arena_free(runtime->arena);
}
