/* Protobuf's wire format: https://protobuf.dev/programming-guides/encoding/ */
#ifndef ACCEL_MODEL_MESSAGES_WIRE_H
#define ACCEL_MODEL_MESSAGES_WIRE_H

#include "model/messages/message.h"

enum { WIRE_TYPE_BITS = 3, VARINT_BITS = 7, VARINT_CONTINUATION_BIT = 0x80 };
enum { MAX_VARINT_LENGTH = 10, MAX_TAG_LENGTH = 5 };
/* The wire type that closes an ACCEL_WIRE_GROUP. */
enum { WIRE_GROUP_END = 4 };

#define NO_WIRE_FORMAT_MESSAGE "%s has no wire format; use its JSON"

static inline bool has_wire_format(const MessageType *type) {
  return type->id != ACCEL_DEADLINE_ACCELERATOR_SELECTION;
}

static inline accel_wire_type get_wire_type(const accel_descriptor *field) {
  return field->kind == ACCEL_KIND_INT64 || field->kind == ACCEL_KIND_ENUM
             ? ACCEL_WIRE_VARINT
             : ACCEL_WIRE_LENGTH_DELIMITED;
}

static inline size_t get_fixed_size(accel_wire_type wire_type) {
  return wire_type == ACCEL_WIRE_FIXED64 ? sizeof(uint64_t) : sizeof(uint32_t);
}

/* Every known field's number is below 16, so its tag is one byte. */
static inline uint32_t get_wire_tag(const accel_descriptor *field) {
  return field->number << WIRE_TYPE_BITS | get_wire_type(field);
}

#endif
