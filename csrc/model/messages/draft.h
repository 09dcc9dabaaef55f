/* Modification of messages, for both C and Lua. The owner of a message modifies a copy, the draft,
 * and then commits it, so a failed modification leaves the message unchanged. */
#ifndef ACCEL_MODEL_MESSAGES_DRAFT_H
#define ACCEL_MODEL_MESSAGES_DRAFT_H

#include "model/messages/message.h"

/* A message and the storage of its strings, which its owner allocates. */
typedef struct {
  accel_message message;
  MessageStringStore store;
  bool is_read_only;
} StoredMessage;

/* Replaces the message with `draft` and returns 0. If the store is too small, returns the size of
 * the block that draft_commit_to_block needs instead. */
static inline size_t draft_try_commit(StoredMessage *stored, accel_message *draft) {
  if (!message_store_strings(draft, &stored->store)) return message_detach_strings(draft);
  stored->message = *draft;
  return 0;
}

/* Replaces the message with `draft`, and its store with `block`. The previous store may be freed
 * afterwards. */
static inline void draft_commit_to_block(StoredMessage *stored, accel_message *draft, char *block,
                                         size_t block_size) {
  stored->store = (MessageStringStore){block, block + block_size};
  draft_try_commit(stored, draft);
}

/* An operation on a draft that may raise. Each `callback` reads only the members that it needs. */
typedef struct DraftTask DraftTask;
struct DraftTask {
  void (*callback)(const DraftTask *task, Arena *arena, accel_message *draft);
  const char *bytes;
  size_t byte_count;
  const Node *document;
  unsigned json_flags;
  const MessageType *target_type;
  const void *data; /* For a callback that is not one of those below. */
};

/* Returns the status that `task` raises, whose message is then in the arena's handler. */
accel_status draft_run_task(const DraftTask *task, Arena *arena, accel_message *draft);

/* Callbacks that call the message_ function of the same name. */
void draft_decode(const DraftTask *task, Arena *arena, accel_message *draft);
void draft_set_unknown_fields(const DraftTask *task, Arena *arena, accel_message *draft);
void draft_read_json(const DraftTask *task, Arena *arena, accel_message *draft);
void draft_read_document(const DraftTask *task, Arena *arena, accel_message *draft);
void draft_convert(const DraftTask *task, Arena *arena, accel_message *draft);

#endif
