#include <limits.h>
#include <string.h>

#include "model/messages/wire.h"

static size_t get_varint_size(uint64_t value) {
  size_t size = 1;
  while (value >>= VARINT_BITS) size++;
  return size;
}

static size_t get_encoded_size(const accel_message *message, const MessageType *type);

/* Returns the varint that follows the tag: a number's value, or else the length of the payload. */
static uint64_t get_field_varint(const accel_message *message, const accel_descriptor *field) {
  return field->kind == ACCEL_KIND_MESSAGE
             ? get_encoded_size(message, message_get_nested_type(field))
             : message->slots[field->field].length;
}

static size_t get_encoded_size(const accel_message *message, const MessageType *type) {
  size_t size = message->slots[type->self_slot].length;
  MESSAGE_SLOT_FOREACH (slot, type->direct_field_slots & message->present_slots) {
    const accel_descriptor *field = &type->descriptors[slot];
    uint64_t varint = get_field_varint(message, field);
    size += 1 + get_varint_size(varint) +
            (get_wire_type(field) == ACCEL_WIRE_LENGTH_DELIMITED ? varint : 0);
  }
  return size;
}

accel_status message_check_encodable(const accel_message *message, accel_error *error) {
  if (!has_wire_format(message->type))
    return error_set(error, ACCEL_ERROR_USAGE, NO_WIRE_FORMAT_MESSAGE, message->type->lua_name);
  if (!(message->type->all_field_slots & FIELD_SLOT(SPECIFIC_VERSION))) return ACCEL_OK;
  if (message_has_field(message, ACCEL_FIELD_SPECIFIC_VERSION) ||
      message->slots[ACCEL_FIELD_GPU_DRIVER_VERSION].integer == ACCEL_UNNUMBERED)
    return error_set(error, ACCEL_ERROR_REFUSED,
                     "a specific driver version has no published wire format; use JSON");
  return ACCEL_OK;
}

static char *write_varint(char *out, uint64_t value) {
  for (; value >= VARINT_CONTINUATION_BIT; value >>= VARINT_BITS)
    *out++ = (char)(value | VARINT_CONTINUATION_BIT);
  *out++ = (char)value;
  return out;
}

static char *write_bytes(char *out, MessageSlot bytes) {
  return bytes.length ? mempcpy(out, bytes.text, bytes.length) : out;
}

static char *write_message(char *out, const accel_message *message, const MessageType *type) {
  MESSAGE_SLOT_FOREACH (slot, type->direct_field_slots & message->present_slots) {
    const accel_descriptor *field = &type->descriptors[slot];
    *out = (char)get_wire_tag(field);
    out = write_varint(out + 1, get_field_varint(message, field));
    if (field->kind == ACCEL_KIND_MESSAGE)
      out = write_message(out, message, message_get_nested_type(field));
    else if (field->kind == ACCEL_KIND_STRING)
      out = write_bytes(out, message->slots[slot]);
  }
  return write_bytes(out, message->slots[type->self_slot]); /* The unknown fields. */
}

size_t message_encode(char *out, size_t capacity, const accel_message *message) {
  size_t size = get_encoded_size(message, message->type);
  if (out && size <= capacity) write_message(out, message, message->type);
  return size;
}

static void append_varint(Buffer *out, uint64_t value) {
  char bytes[MAX_VARINT_LENGTH];
  buffer_append_bytes(out, bytes, (size_t)(write_varint(bytes, value) - bytes));
}

void wire_field_write(Buffer *out, const accel_wire_field *field) {
  append_varint(out, field->number << WIRE_TYPE_BITS | field->wire_type);
  switch (field->wire_type) {
  case ACCEL_WIRE_VARINT: append_varint(out, field->integer); break;
  case ACCEL_WIRE_FIXED64:
  case ACCEL_WIRE_FIXED32:
    for (size_t i = 0; i < get_fixed_size(field->wire_type); i++)
      buffer_append_char(out, (char)(field->integer >> i * CHAR_BIT));
    break;
  case ACCEL_WIRE_LENGTH_DELIMITED:
    append_varint(out, field->length);
    buffer_append_bytes(out, field->bytes, field->length);
    break;
  case ACCEL_WIRE_GROUP:
    buffer_append_bytes(out, field->bytes, field->length);
    append_varint(out, field->number << WIRE_TYPE_BITS | WIRE_GROUP_END);
  }
}
