#include "model/messages/message.h"

#include "base/strings.h"

static SlotSet get_type_slots(const MessageType *type) {
  return type->all_field_slots | SLOT_BIT(type->self_slot);
}

void message_clear_slots(accel_message *message, SlotSet slots) {
  MESSAGE_SLOT_FOREACH (slot, slots & message->present_slots)
    message->slots[slot] = (MessageSlot){};
  message->present_slots &= ~slots;
  message->borrowed_slots &= ~slots;
}

MessageSlot message_get_string(const accel_message *message, const accel_descriptor *field) {
  MessageSlot value = message->slots[field->field];
  if (field->kind == ACCEL_KIND_STRING && value.text) return value;
  const char *text = field->kind == ACCEL_KIND_STRING && !field->has_presence ? "" : nullptr;
  if (field->kind == ACCEL_KIND_ENUM) text = message_get_enum_name(field, value.integer);
  return (MessageSlot){text, .length = text ? strlen(text) : 0};
}

static bool find_enum_number(const accel_descriptor *field, const char *name, int64_t *number) {
  for (*number = 0; field->enum_names[*number]; ++*number)
    if (string_equal(field->enum_names[*number], name)) return true;
  *number = ACCEL_UNNUMBERED;
  return string_equal(field->unnumbered_name, name);
}

bool message_set_string(accel_message *message, const accel_descriptor *field, const char *text,
                        size_t length) {
  MessageSlot value = {text, .length = length};
  if (field->kind == ACCEL_KIND_ENUM) {
    value.text = nullptr;
    if (strlen(text) != length || !find_enum_number(field, text, &value.integer)) return false;
  } else if (field->kind != ACCEL_KIND_STRING || utf8_get_valid_length(text, length) < length) {
    return false;
  }
  message_set_field_unchecked(message, field, value);
  return true;
}

bool message_set_message(accel_message *message, const accel_descriptor *field,
                         const accel_message *value) {
  if (field->kind != ACCEL_KIND_MESSAGE || value->type != message_get_nested_type(field))
    return false;
  SlotSet slots = get_type_slots(value->type);
  message_clear_slots(message, slots);
  MESSAGE_SLOT_FOREACH (slot, slots & value->present_slots)
    message_set_slot_unchecked(message, slot, value->slots[slot]);
  message->present_slots |= SLOT_BIT(field->field);
  return true;
}

void message_clear_field(accel_message *message, const accel_descriptor *field) {
  message_clear_slots(message, field->kind == ACCEL_KIND_MESSAGE
                                   ? get_type_slots(message_get_nested_type(field))
                                   : SLOT_BIT(field->field));
}

void message_clear(accel_message *message) {
  SlotSet self_slot_bit = message->present_slots & SLOT_BIT(message->type->self_slot);
  message_clear_slots(message, get_type_slots(message->type));
  message->present_slots |= self_slot_bit;
}

void message_discard_unknown_fields(accel_message *message) {
  const SlotSet present_slots = message->present_slots;
  message_clear_slots(message, MESSAGE_KIND_SLOTS & get_type_slots(message->type));
  message->present_slots = present_slots;
}

accel_message message_get_submessage(const accel_message *message, const MessageType *type) {
  accel_message submessage = *message;
  submessage.type = type;
  message_clear_slots(&submessage, ~get_type_slots(type));
  message_detach_strings(&submessage);
  return submessage;
}

bool message_equal(const accel_message *a, const accel_message *b) {
  if (a->type != b->type || ((a->present_slots ^ b->present_slots) & a->type->all_field_slots))
    return false;
  MESSAGE_SLOT_FOREACH (slot, get_type_slots(a->type)) {
    MessageSlot a_value = a->slots[slot], b_value = b->slots[slot];
    if (a_value.integer != b_value.integer) return false;
    if (a_value.text && a_value.length && memcmp(a_value.text, b_value.text, a_value.length) != 0)
      return false;
  }
  return true;
}

void message_append_unknown_fields(Arena *arena, accel_message *message, unsigned slot,
                                   MessageSlot fields) {
  MessageSlot *existing = &message->slots[slot];
  if (!existing->length) {
    message_set_slot_unchecked(message, slot, fields);
    return;
  }
  if (!fields.length) return;
  const size_t length = existing->length + fields.length;
  if (message->borrowed_slots & SLOT_BIT(slot) ||
      length >= message_get_slot_capacity(message, slot)) {
    existing->text = memcpy(arena_alloc(arena, length), existing->text, existing->length);
    message->borrowed_slots |= SLOT_BIT(slot);
  }
  memcpy((char *)existing->text + existing->length, fields.text, fields.length);
  existing->length = length;
}

void message_merge(Arena *arena, accel_message *message, const accel_message *other) {
  if (other->type != message->type)
    RAISE_ERROR(arena, ACCEL_ERROR_USAGE, "cannot merge a %s into a %s", other->type->lua_name,
                message->type->lua_name);
  MESSAGE_SLOT_FOREACH (slot, get_type_slots(other->type) & other->present_slots) {
    if (SLOT_BIT(slot) & MESSAGE_KIND_SLOTS)
      message_append_unknown_fields(arena, message, slot, other->slots[slot]);
    else
      message_set_slot_unchecked(message, slot, other->slots[slot]);
  }
  message->present_slots |= SLOT_BIT(message->type->self_slot);
}

size_t message_detach_strings(accel_message *draft) {
  MESSAGE_SLOT_FOREACH (slot, draft->present_slots)
    if (draft->slots[slot].text) draft->borrowed_slots |= SLOT_BIT(slot);
  size_t size = message_get_borrowed_size(draft);
  return size + size / 2 + MESSAGE_INITIAL_STORE_SIZE;
}
