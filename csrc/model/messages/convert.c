/* Conversion between the v1 and v1beta1 versions of a message. */
#include <inttypes.h>

#include "model/messages/message.h"

static void migrate_time_shared_clients(Arena *arena, accel_message *message) {
  enum { TIME_SHARING = 1 };
  const accel_descriptor *clients_field =
      message_find_field_by_id(message->type, ACCEL_FIELD_MAX_SHARED_CLIENTS_PER_GPU);
  const accel_descriptor *strategy_field =
      message_find_field_by_id(message->type, ACCEL_FIELD_GPU_SHARING_STRATEGY);
  int64_t legacy_client_count = message->slots[ACCEL_FIELD_MAX_TIME_SHARED_CLIENTS_PER_GPU].integer;
  int64_t client_count = message->slots[clients_field->field].integer;
  int64_t strategy = message->slots[strategy_field->field].integer;
  if ((client_count && client_count != legacy_client_count) ||
      (strategy && strategy != TIME_SHARING))
    RAISE_ERROR(arena, ACCEL_ERROR_REFUSED,
                "max_time_shared_clients_per_gpu requests time-sharing among %" PRId64
                " clients, which conflicts with gpu_sharing_config, and v1 has only one setting; "
                "clear either",
                legacy_client_count);
  message_set_integer(message, clients_field, legacy_client_count);
  message_set_integer(message, strategy_field, TIME_SHARING);
  message_clear_slots(message, FIELD_SLOT(MAX_TIME_SHARED_CLIENTS_PER_GPU));
}

void message_convert(Arena *arena, accel_message *message, const MessageType *type) {
  if (type->v1_id != message->type->v1_id)
    RAISE_ERROR(arena, ACCEL_ERROR_USAGE, "cannot convert a %s to a %s", message->type->lua_name,
                type->lua_name);
  message->type = type;
  if (type->id == type->v1_id &&
      message_has_field(message, ACCEL_FIELD_MAX_TIME_SHARED_CLIENTS_PER_GPU))
    migrate_time_shared_clients(arena, message);
  /* Decodes the unknown fields again, because v1beta1 may define a field that v1 does not. */
  MessageSlot unknown_fields = message->slots[MESSAGE_ROOT_SLOT];
  message_clear_slots(message, SLOT_BIT(MESSAGE_ROOT_SLOT));
  if (unknown_fields.length)
    message_decode(arena, message, unknown_fields.text, unknown_fields.length);
}
