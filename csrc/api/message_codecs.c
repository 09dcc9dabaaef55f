/* The wire format, unknown fields and JSON of messages. */
#include "api/message.h"
#include "operations/operation.h"

size_t accel_message_size(const accel_message *message) {
  return message && !message_check_encodable(message, nullptr) ? message_encode(nullptr, 0, message)
                                                               : 0;
}

accel_status accel_message_encode(size_t *length, void *bytes, size_t capacity,
                                  const accel_message *message, accel_error *error) {
  if (!length) return message_api_reject_null(error, "output");
  *length = 0;
  if (!message) return message_api_reject_null(error, "message");
  accel_status status = message_check_encodable(message, error);
  if (status) return status;
  size_t size = message_encode(bytes, capacity, message);
  if (size > (bytes ? capacity : 0))
    return error_set(error, ACCEL_ERROR_USAGE, "the message needs a buffer of %zu bytes", size);
  *length = size;
  return ACCEL_OK;
}

accel_status accel_message_merge_bytes(accel_message *message, const void *bytes, size_t length,
                                       accel_error *error) {
  if (!bytes && length) return message_api_reject_null(error, "input");
  return message_api_modify(&(DraftTask){draft_decode, .bytes = bytes, .byte_count = length},
                            message, error);
}

const void *accel_message_get_unknown_fields(const accel_message *message, size_t *length) {
  const MessageSlot fields = message ? message_get_unknown_fields(message) : (MessageSlot){};
  if (length) *length = fields.length;
  return fields.text;
}

accel_status accel_message_set_unknown_fields(accel_message *message, const void *bytes,
                                              size_t length, accel_error *error) {
  if (!bytes && length) return message_api_reject_null(error, "input");
  return message_api_modify(
      &(DraftTask){draft_set_unknown_fields, .bytes = bytes, .byte_count = length}, message, error);
}

accel_status accel_message_discard_unknown_fields(accel_message *message, accel_error *error) {
  if (message_api_check_writable(message, error)) return ACCEL_ERROR_USAGE;
  message_discard_unknown_fields(message);
  return ACCEL_OK;
}

static void read_wire_field(const DraftTask *task, Arena *arena, accel_message *) {
  *(accel_wire_field *)task->data = wire_field_read(arena, task->bytes, task->byte_count);
}

accel_status accel_wire_field_read(accel_wire_field *out, const void *bytes, size_t length,
                                   accel_error *error) {
  if (!out) return message_api_reject_null(error, "output");
  *out = (accel_wire_field){};
  if (!bytes && length) return message_api_reject_null(error, "input");
  return message_api_run_task(
      &(DraftTask){read_wire_field, .bytes = bytes, .byte_count = length, .data = out}, nullptr,
      nullptr, error);
}

static void write_draft_json(const DraftTask *task, Arena *arena, accel_message *draft) {
  Buffer json = buffer_make(arena);
  message_write_json(&json, draft, task->json_flags);
  *(accel_text **)task->data = copy_to_accel_text(arena, json.data, json.length);
}

accel_status accel_message_to_json(accel_text **out, const accel_message *message, unsigned flags,
                                   accel_error *error) {
  if (!out) return message_api_reject_null(error, "output");
  *out = nullptr;
  if (!message) return message_api_reject_null(error, "message");
  return message_api_run_task(
      &(DraftTask){write_draft_json, .json_flags = flags, .data = (void *)out}, message, nullptr,
      error);
}

accel_status accel_message_merge_json(accel_message *message, const char *text, size_t length,
                                      unsigned flags, accel_error *error) {
  if (!text) return message_api_reject_null(error, "input");
  return message_api_modify(
      &(DraftTask){draft_read_json, .bytes = text, .byte_count = length, .json_flags = flags},
      message, error);
}
