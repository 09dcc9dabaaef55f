#include <inttypes.h>
#include <limits.h>

#include "model/messages/wire.h"

enum { MAX_GROUP_DEPTH = 100 }; /* As in Google's libraries. */

typedef struct {
  Arena *arena;
  accel_message *message; /* nullptr in wire_field_read. */
  const char *start;
  const char *cursor;
  const char *end;               /* End of the current message. */
  Buffer *unknown_field_buffers; /* Indexed by slot; allocated at the first unknown field. */
} Decoder;

#define RAISE_MALFORMED(decoder, position, format, ...)                                            \
  RAISE_ERROR((decoder)->arena, ACCEL_ERROR_INVALID, "malformed %s at offset %td: " format,        \
              (decoder)->message ? (decoder)->message->type->lua_name : "field",                   \
              (position) - (decoder)->start, __VA_ARGS__)

static inline uint64_t read_varint(Decoder *decoder, int max_length, const char *description) {
  const char *start = decoder->cursor;
  uint64_t value = 0;
  for (int i = 0; i < max_length; i++) {
    if (decoder->cursor == decoder->end)
      RAISE_MALFORMED(decoder, start, "%s is truncated", description);
    unsigned char byte = (unsigned char)*decoder->cursor++;
    value |= (uint64_t)(byte & ~VARINT_CONTINUATION_BIT) << (i * VARINT_BITS);
    if (byte < VARINT_CONTINUATION_BIT) return value;
  }
  RAISE_MALFORMED(decoder, start, "%s is longer than %d bytes", description, max_length);
}

static inline uint32_t read_tag(Decoder *decoder) {
  const char *start = decoder->cursor;
  uint64_t tag = read_varint(decoder, MAX_TAG_LENGTH, "a field's tag");
  if (tag >> WIRE_TYPE_BITS == 0 || tag > UINT32_MAX)
    RAISE_MALFORMED(decoder, start, "no field can have the number %" PRIu64, tag >> WIRE_TYPE_BITS);
  return (uint32_t)tag;
}

static MessageSlot read_bytes(Decoder *decoder, uint32_t tag, uint64_t length) {
  MessageSlot bytes = {decoder->cursor, .length = length};
  if (length > (uint64_t)(decoder->end - decoder->cursor))
    RAISE_MALFORMED(decoder, decoder->cursor,
                    "field %" PRIu32 " is truncated after %td of %" PRIu64 " bytes",
                    tag >> WIRE_TYPE_BITS, decoder->end - decoder->cursor, length);
  decoder->cursor += length;
  return bytes;
}

static MessageSlot read_delimited(Decoder *decoder, uint32_t tag) {
  return read_bytes(decoder, tag, read_varint(decoder, MAX_TAG_LENGTH, "a length"));
}

static uint64_t read_fixed(Decoder *decoder, uint32_t tag, size_t size) {
  const unsigned char *bytes = (const unsigned char *)read_bytes(decoder, tag, size).text;
  uint64_t value = 0;
  while (size--) value = value << CHAR_BIT | bytes[size];
  return value;
}

static accel_wire_field read_wire_field(Decoder *decoder, const char *start, uint32_t tag,
                                        int depth);

/* Returns the fields between the group's start tag, which is at `start`, and its end tag. */
static MessageSlot read_group(Decoder *decoder, const char *start, uint32_t field_number,
                              int depth) {
  if (depth >= MAX_GROUP_DEPTH)
    RAISE_MALFORMED(decoder, start, "groups nest deeper than the limit of %d levels",
                    MAX_GROUP_DEPTH);
  const char *contents = decoder->cursor;
  while (decoder->cursor < decoder->end) {
    const char *field_start = decoder->cursor;
    uint32_t tag = read_tag(decoder);
    if (tag == (field_number << WIRE_TYPE_BITS | WIRE_GROUP_END))
      return (MessageSlot){contents, .length = (uint64_t)(field_start - contents)};
    read_wire_field(decoder, field_start, tag, depth + 1);
  }
  RAISE_MALFORMED(decoder, start, "group %" PRIu32 " is truncated", field_number);
}

/* Reads the value that follows `tag`, which is at `start`. */
static accel_wire_field read_wire_field(Decoder *decoder, const char *start, uint32_t tag,
                                        int depth) {
  uint32_t field_number = tag >> WIRE_TYPE_BITS, wire_type = tag - (field_number << WIRE_TYPE_BITS);
  uint64_t integer = 0;
  MessageSlot bytes = {};
  switch (wire_type) {
  case ACCEL_WIRE_VARINT: integer = read_varint(decoder, MAX_VARINT_LENGTH, "a number"); break;
  case ACCEL_WIRE_FIXED64:
  case ACCEL_WIRE_FIXED32: integer = read_fixed(decoder, tag, get_fixed_size(wire_type)); break;
  case ACCEL_WIRE_LENGTH_DELIMITED: bytes = read_delimited(decoder, tag); break;
  case ACCEL_WIRE_GROUP: bytes = read_group(decoder, start, field_number, depth); break;
  case WIRE_GROUP_END:
    RAISE_MALFORMED(decoder, start, "group %" PRIu32 " ends but is not open", field_number);
  default: RAISE_MALFORMED(decoder, start, "there is no wire type %" PRIu32, wire_type);
  }
  return (accel_wire_field){.number = field_number,
                            .wire_type = wire_type,
                            .integer = integer,
                            .bytes = bytes.text,
                            .length = bytes.length,
                            .encoded_size = (size_t)(decoder->cursor - start)};
}

static void store_unknown_field(Decoder *decoder, int slot, const char *start) {
  if (!decoder->unknown_field_buffers)
    decoder->unknown_field_buffers = ARENA_ARRAY(decoder->arena, Buffer, MESSAGE_SLOT_COUNT);
  Buffer *buffer = &decoder->unknown_field_buffers[slot];
  if (!buffer->arena) *buffer = buffer_make(decoder->arena);
  buffer_append_bytes(buffer, start, (size_t)(decoder->cursor - start));
}

static void read_message(Decoder *decoder, const MessageType *type);

static void read_field(Decoder *decoder, const accel_descriptor *field) {
  if (get_wire_type(field) == ACCEL_WIRE_VARINT) {
    uint64_t value = read_varint(decoder, MAX_VARINT_LENGTH, "a number");
    message_set_integer(decoder->message, field,
                        field->kind == ACCEL_KIND_ENUM ? (int32_t)value : (int64_t)value);
    return;
  }
  MessageSlot bytes = read_delimited(decoder, get_wire_tag(field));
  if (field->kind == ACCEL_KIND_MESSAGE) {
    const char *outer_end = decoder->end;
    decoder->end = decoder->cursor;
    decoder->cursor = bytes.text;
    read_message(decoder, message_get_nested_type(field));
    decoder->end = outer_end;
  } else if (!message_set_string(decoder->message, field, bytes.text, bytes.length)) {
    RAISE_MALFORMED(decoder, bytes.text + utf8_get_valid_length(bytes.text, bytes.length),
                    "%s is not UTF-8", field->name);
  }
}

/* A known number with another wire type is an unknown field, as in Google's libraries. */
static const accel_descriptor *find_field_by_tag(const MessageType *type, SlotSet candidates,
                                                 uint32_t tag) {
  MESSAGE_SLOT_FOREACH (slot, type->direct_field_slots & candidates)
    if (get_wire_tag(&type->descriptors[slot]) == tag) return &type->descriptors[slot];
  return nullptr;
}

static void read_message(Decoder *decoder, const MessageType *type) {
  decoder->message->present_slots |= SLOT_BIT(type->self_slot);
  SlotSet seen_fields = 0; /* Searched last, since fields usually occur once and in order. */
  while (decoder->cursor < decoder->end) {
    const char *start = decoder->cursor;
    uint32_t tag = read_tag(decoder);
    const accel_descriptor *field = find_field_by_tag(type, ~seen_fields, tag);
    if (!field) field = find_field_by_tag(type, seen_fields, tag);
    if (field) {
      seen_fields |= SLOT_BIT(field->field);
      read_field(decoder, field);
    } else {
      read_wire_field(decoder, start, tag, 0);
      store_unknown_field(decoder, type->self_slot, start);
    }
  }
}

static Decoder start_decoder(Arena *arena, accel_message *message, const char *bytes,
                             size_t length) {
  if (message && !has_wire_format(message->type))
    RAISE_ERROR(arena, ACCEL_ERROR_USAGE, NO_WIRE_FORMAT_MESSAGE, message->type->lua_name);
  if (!bytes) bytes = "";
  return (Decoder){arena, message, bytes, bytes, bytes + length, nullptr};
}

void message_decode(Arena *arena, accel_message *message, const char *bytes, size_t length) {
  Decoder decoder = start_decoder(arena, message, bytes, length);
  read_message(&decoder, message->type);
  MESSAGE_SLOT_FOREACH (slot, decoder.unknown_field_buffers ? MESSAGE_KIND_SLOTS : 0) {
    const Buffer *buffer = &decoder.unknown_field_buffers[slot];
    if (buffer->length)
      message_append_unknown_fields(arena, message, slot,
                                    (MessageSlot){buffer->data, .length = buffer->length});
  }
}

void message_set_unknown_fields(Arena *arena, accel_message *message, const char *bytes,
                                size_t length) {
  const MessageType *type = message->type;
  if (length) {
    Decoder decoder = start_decoder(arena, message, bytes, length);
    while (decoder.cursor < decoder.end) {
      const char *start = decoder.cursor;
      uint32_t tag = read_tag(&decoder);
      const accel_descriptor *field = find_field_by_tag(type, type->direct_field_slots, tag);
      if (field)
        RAISE_ERROR(arena, ACCEL_ERROR_INVALID, "field %" PRIu32 " of %s is not unknown: it is %s",
                    field->number, type->lua_name, field->name);
      read_wire_field(&decoder, start, tag, 0);
    }
  }
  message_clear_slots(message, SLOT_BIT(type->self_slot));
  message_set_slot_unchecked(message, (unsigned)type->self_slot,
                             (MessageSlot){length ? bytes : nullptr, .length = length});
}

accel_wire_field wire_field_read(Arena *arena, const char *bytes, size_t length) {
  Decoder decoder = start_decoder(arena, nullptr, bytes, length);
  return read_wire_field(&decoder, decoder.start, read_tag(&decoder), 0);
}
