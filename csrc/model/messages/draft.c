#include "model/messages/draft.h"

typedef struct {
  const DraftTask *task;
  Arena *arena;
  accel_message *draft;
} TaskCall;

static void execute_task(void *data) {
  const TaskCall *call = data;
  call->task->callback(call->task, call->arena, call->draft);
}

accel_status draft_run_task(const DraftTask *task, Arena *arena, accel_message *draft) {
  return error_handler_call_protected(arena->handler, execute_task,
                                      &(TaskCall){task, arena, draft});
}

void draft_decode(const DraftTask *task, Arena *arena, accel_message *draft) {
  message_decode(arena, draft, task->bytes, task->byte_count);
}

void draft_set_unknown_fields(const DraftTask *task, Arena *arena, accel_message *draft) {
  message_set_unknown_fields(arena, draft, task->bytes, task->byte_count);
}

void draft_read_json(const DraftTask *task, Arena *arena, accel_message *draft) {
  message_read_json(arena, draft, task->bytes, task->byte_count, task->json_flags);
}

void draft_read_document(const DraftTask *task, Arena *arena, accel_message *draft) {
  message_read_document(arena, draft, task->document, task->json_flags);
}

void draft_convert(const DraftTask *task, Arena *arena, accel_message *draft) {
  message_detach_strings(draft); /* The result belongs to a new owner. */
  message_convert(arena, draft, task->target_type);
}
