/* The providers' accelerator messages: descriptors, values, wire format and JSON. No field is
 * repeated and no message is recursive, so a message is one flat struct with a slot for each
 * accel_field. A nested message is the same struct with the nested type. A message borrows its
 * strings; see draft.h. */
#ifndef ACCEL_MODEL_MESSAGES_MESSAGE_H
#define ACCEL_MODEL_MESSAGES_MESSAGE_H

#include "base/buffer.h"
#include "document/node.h"

enum { MESSAGE_ROOT_SLOT = ACCEL_FIELD_RUNTIME + 1, MESSAGE_SLOT_COUNT };

typedef uint32_t SlotSet;
/* The tags of a message that is converted to a canonical JSON document. */
#define TAG_GKE_ACCELERATOR "gke.AcceleratorConfig"
#define TAG_DEADLINE_SELECTION "deadline.AcceleratorSelection"

#define SLOT_BIT(slot) ((SlotSet)1 << (slot))
#define FIELD_SLOT(name) SLOT_BIT(ACCEL_FIELD_##name)
#define SHARING_SLOTS (FIELD_SLOT(MAX_SHARED_CLIENTS_PER_GPU) | FIELD_SLOT(GPU_SHARING_STRATEGY))
#define DRIVER_SLOTS (FIELD_SLOT(GPU_DRIVER_VERSION) | FIELD_SLOT(SPECIFIC_VERSION))
/* The slots that represent a message, and so store its unknown fields. */
#define MESSAGE_KIND_SLOTS                                                                         \
  (SLOT_BIT(MESSAGE_ROOT_SLOT) | FIELD_SLOT(GPU_SHARING_CONFIG) |                                  \
   FIELD_SLOT(GPU_DRIVER_INSTALLATION_CONFIG))

#define MESSAGE_SLOT_FOREACH(slot, set)                                                            \
  for (SlotSet rest_ = (set), (slot); rest_ && ((slot) = (SlotSet)__builtin_ctz(rest_), true);     \
       rest_ &= rest_ - 1)

/* The value of one field. A message's own slot stores its unknown wire fields in `text`. An absent
 * slot is zero. */
typedef struct {
  const char *text;
  union {
    int64_t integer;
    uint64_t length;
  };
} MessageSlot;

typedef struct {
  const char *name;         /* The provider's name. */
  const char *lua_name;     /* Its path in the Lua module `accel`. */
  const char *document_tag; /* nullptr for a nested message type. */
  const accel_descriptor
      *descriptors;           /* Indexed by accel_field; shared with parent and nested types. */
  SlotSet direct_field_slots; /* In field number order. */
  SlotSet all_field_slots;    /* Also includes the fields of its nested messages. */
  int self_slot;              /* The slot that represents the message itself. */
  accel_message_type id;
  accel_message_type v1_id; /* The ids of the same message in each API version. */
  accel_message_type beta_id;
} MessageType;

enum { MESSAGE_TYPE_COUNT = ACCEL_DEADLINE_ACCELERATOR_SELECTION + 1 };
extern const MessageType message_types[MESSAGE_TYPE_COUNT];

/* Returns the first direct field of `type` whose id is at least `first_id`, or nullptr. */
static inline const accel_descriptor *message_get_next_field(const MessageType *type,
                                                             unsigned first_id) {
  SlotSet remaining = type->direct_field_slots >> first_id;
  return remaining ? &type->descriptors[first_id + (unsigned)__builtin_ctz(remaining)] : nullptr;
}

#define MESSAGE_FIELD_FOREACH(descriptor, type)                                                    \
  for (const accel_descriptor *(descriptor) = message_get_next_field(type, 0); (descriptor);       \
       (descriptor) = message_get_next_field(type, (descriptor)->field + 1))

/* A message is empty if only `type` is set. */
struct accel_message {
  const MessageType *type;
  SlotSet present_slots;
  SlotSet borrowed_slots; /* The slots whose strings are not yet in the owner's store. */
  MessageSlot slots[MESSAGE_SLOT_COUNT];
};

static inline accel_message message_make_empty(const MessageType *type) {
  return (accel_message){.type = type};
}

/* Field tables: types.c */

static inline const MessageType *message_get_nested_type(const accel_descriptor *field) {
  return &message_types[field->message_type];
}
/* Searches the fields of `type` and of its nested messages. Returns nullptr if none has `id`. */
static inline const accel_descriptor *message_find_field_by_id(const MessageType *type,
                                                               accel_field id) {
  return (unsigned)id < MESSAGE_ROOT_SLOT && type->all_field_slots & SLOT_BIT(id)
             ? &type->descriptors[id]
             : nullptr;
}
/* Both search the direct fields of `type`. message_find_field matches the proto name;
 * message_find_field_by_any_name also matches the JSON name. */
const accel_descriptor *message_find_field(const MessageType *type, const char *name,
                                           size_t length);
const accel_descriptor *message_find_field_by_any_name(const MessageType *type, const char *name);
/* Returns the v1 type with this `document_tag`, which must exist. */
const MessageType *message_find_type_by_tag(const char *tag);
/* Returns nullptr if `number` has no name. */
const char *message_get_enum_name(const accel_descriptor *field, int64_t number);

/* These format usage error messages. `actual` describes the rejected value: "a table", "the
 * number 2.5". */
const char *message_format_unknown_field(Arena *arena, const MessageType *type, const char *name);
const char *message_format_field_hint(Arena *arena, const MessageType *type, const char *name);
const char *message_format_type_mismatch(Arena *arena, const accel_descriptor *field,
                                         const char *actual);
const char *message_describe_string(Arena *arena, const char *text, size_t length);

/* Values: message.c. A setter returns false, and changes nothing, if the value is invalid for the
 * field. */

static inline bool message_has_field(const accel_message *message, accel_field id) {
  return message->present_slots & SLOT_BIT(id);
}
/* Returns a string or an enum name. `text` is nullptr where accel_message_get_string returns
 * nullptr. */
MessageSlot message_get_string(const accel_message *message, const accel_descriptor *field);
void message_clear_slots(accel_message *message, SlotSet slots);
void message_clear_field(accel_message *message, const accel_descriptor *field);
void message_clear(accel_message *message);
/* Returns the encoded unknown fields of `message`, without those of its nested messages. */
static inline MessageSlot message_get_unknown_fields(const accel_message *message) {
  return message->slots[message->type->self_slot];
}
/* Appends to the unknown fields in `slot`. Stored ones are extended in place if their capacity
 * suffices, so a draft for a new owner must be detached first. */
void message_append_unknown_fields(Arena *arena, accel_message *message, unsigned slot,
                                   MessageSlot fields);
/* Also discards those of its nested messages, which remain present. */
void message_discard_unknown_fields(accel_message *message);

static inline void message_set_slot_unchecked(accel_message *message, unsigned slot,
                                              MessageSlot value) {
  message->slots[slot] = value;
  message->present_slots |= SLOT_BIT(slot);
  if (value.text) message->borrowed_slots |= SLOT_BIT(slot);
}
/* The default value clears a field without presence. In both cases, the enclosing message becomes
 * present. */
static inline void message_set_field_unchecked(accel_message *message,
                                               const accel_descriptor *field, MessageSlot value) {
  SlotSet slot_bit = SLOT_BIT(field->field);
  if (slot_bit & SHARING_SLOTS) message->present_slots |= FIELD_SLOT(GPU_SHARING_CONFIG);
  if (slot_bit & DRIVER_SLOTS) message->present_slots |= FIELD_SLOT(GPU_DRIVER_INSTALLATION_CONFIG);
  if (value.integer || field->has_presence)
    message_set_slot_unchecked(message, field->field, value);
  else
    message_clear_field(message, field);
}
/* Sets an int64, or an enum by number. */
static inline bool message_set_integer(accel_message *message, const accel_descriptor *field,
                                       int64_t value) {
  bool is_valid = field->kind == ACCEL_KIND_INT64 ||
                  (field->kind == ACCEL_KIND_ENUM && value >= INT32_MIN && value <= INT32_MAX);
  if (is_valid) message_set_field_unchecked(message, field, (MessageSlot){.integer = value});
  return is_valid;
}
/* Sets a string, or an enum by name. */
bool message_set_string(accel_message *message, const accel_descriptor *field, const char *text,
                        size_t length);
bool message_set_message(accel_message *message, const accel_descriptor *field,
                         const accel_message *value);

/* Returns the fields of `message` that belong to `type`, as a separate draft. */
accel_message message_get_submessage(const accel_message *message, const MessageType *type);
bool message_equal(const accel_message *a, const accel_message *b);
/* message_merge and message_convert raise ACCEL_ERROR_USAGE for an incompatible type. */
void message_merge(Arena *arena, accel_message *message, const accel_message *other);
/* Raises ACCEL_ERROR_REFUSED if a value would be lost. */
void message_convert(Arena *arena, accel_message *message, const MessageType *type);

/* The owner's storage for a message's strings. Replaced strings remain until the store is freed. */
typedef struct {
  char *next;
  char *end;
} MessageStringStore;

/* Sufficient for the strings of any real accelerator, so that an owner needs one allocation. */
enum { MESSAGE_INITIAL_STORE_SIZE = 64 };

/* Returns the size that `slot` occupies in a store. That of unknown fields is a power of two, so
 * that appending to them takes amortized linear time. */
static inline size_t message_get_slot_capacity(const accel_message *message, unsigned slot) {
  const uint64_t length = message->slots[slot].length;
  return SLOT_BIT(slot) & MESSAGE_KIND_SLOTS ? (size_t)2 << (63 - __builtin_clzll(length | 1))
                                             : length + 1;
}
static inline size_t message_get_borrowed_size(const accel_message *draft) {
  size_t size = 0;
  MESSAGE_SLOT_FOREACH (slot, draft->borrowed_slots) size += message_get_slot_capacity(draft, slot);
  return size;
}
/* Copies the borrowed strings to `store`, NUL-terminated. Returns false if `store` is too small. */
static inline bool message_store_strings(accel_message *draft, MessageStringStore *store) {
  MESSAGE_SLOT_FOREACH (slot, draft->borrowed_slots) {
    MessageSlot *value = &draft->slots[slot];
    char *copy = store->next;
    const size_t capacity = message_get_slot_capacity(draft, slot);
    if (capacity > (size_t)(store->end - copy)) return false;
    store->next += capacity;
    copy[value->length] = '\0';
    value->text = memcpy(copy, value->text, value->length);
  }
  draft->borrowed_slots = 0;
  return true;
}
/* Marks all strings as borrowed. Returns the size of a new store for them. */
size_t message_detach_strings(accel_message *draft);

/* Wire format: encode.c and decode.c */

/* Returns ACCEL_OK if message_encode would lose no value. */
accel_status message_check_encodable(const accel_message *message, accel_error *error);
/* Returns the encoded size. `out`, which may be nullptr, contains the bytes only if they fit in
 * `capacity`. */
size_t message_encode(char *out, size_t capacity, const accel_message *message);
/* Merges `bytes` into `message`. Raises ACCEL_ERROR_INVALID with the offset of the error. */
void message_decode(Arena *arena, accel_message *message, const char *bytes, size_t length);
/* Replaces the unknown fields. Raises ACCEL_ERROR_INVALID if `bytes` are malformed or have a known
 * field. */
void message_set_unknown_fields(Arena *arena, accel_message *message, const char *bytes,
                                size_t length);
/* Returns the first field of `bytes`. Raises ACCEL_ERROR_INVALID if it is malformed. */
accel_wire_field wire_field_read(Arena *arena, const char *bytes, size_t length);
/* Appends the encoding of `field`, whose number must be from 1 to MAX_FIELD_NUMBER. */
void wire_field_write(Buffer *out, const accel_wire_field *field);
enum { MAX_FIELD_NUMBER = (1 << 29) - 1 };

/* JSON: json.c. `flags` are ACCEL_JSON_*. A message to be written must have stored strings,
 * so it cannot be a draft. */

void message_write_json(Buffer *out, const accel_message *message, unsigned flags);
/* Merges `text` into `message`. Raises ACCEL_ERROR_INVALID with the location of the error. */
void message_read_json(Arena *arena, accel_message *message, const char *text, size_t length,
                       unsigned flags);
/* Like message_read_json, for JSON that is already parsed. */
void message_read_document(Arena *arena, accel_message *message, const Node *document,
                           unsigned flags);
/* Returns the canonical JSON of `message`, tagged TAG_GKE_ACCELERATOR or TAG_DEADLINE_SELECTION.
 * Raises ACCEL_ERROR_USAGE for a nested message type. */
Node *message_to_document(Arena *arena, const accel_message *message);

#endif
