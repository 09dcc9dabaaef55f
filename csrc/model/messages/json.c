/* The proto3 JSON mapping: https://protobuf.dev/programming-guides/json/ */
#include "syntax/json/json.h"
#include "base/number.h"
#include "base/strings.h"
#include "model/messages/message.h"

/* Returns nullptr for an enum number without a name. An int64 is written as a string, because JSON
 * parsers round numbers. */
static const char *format_scalar(Arena *arena, const accel_descriptor *field, MessageSlot value) {
  if (field->kind == ACCEL_KIND_INT64) return integer_format(arena, value.integer);
  if (field->kind == ACCEL_KIND_ENUM) return message_get_enum_name(field, value.integer);
  return value.text ? value.text : "";
}

/* A message string may contain NULs and a node string may not, so the NUL-separated segments are
 * written one by one and joined. */
static void write_string(Buffer *out, const char *segment, size_t length) {
  const char *end = segment + length;
  json_write(out, &(Node){.kind = NODE_STRING, .text = segment}, false);
  while ((segment += strlen(segment) + 1) <= end) {
    out->length--;
    buffer_append_string(out, "\\u000");
    size_t opening_quote_offset = out->length;
    json_write(out, &(Node){.kind = NODE_STRING, .text = segment}, false);
    out->data[opening_quote_offset] = '0';
  }
}

/* Writes `string` in quotes. It must contain no character that needs an escape. */
static void write_unescaped_string(Buffer *out, const char *string) {
  const size_t length = strlen(string);
  char *quoted = buffer_reserve(out, length + 2);
  quoted[0] = *(char *)mempcpy(quoted + 1, string, length) = '"';
  out->length += length + 2;
}

static void write_scalar(Buffer *out, const accel_descriptor *field, MessageSlot value) {
  const char *text = format_scalar(out->arena, field, value);
  if (field->kind == ACCEL_KIND_STRING)
    write_string(out, text, value.length);
  else if (text)
    write_unescaped_string(out, text);
  else
    buffer_append_string(out, integer_format(out->arena, value.integer));
}

static void write_newline(Buffer *out, unsigned flags, size_t depth) {
  if (!(flags & ACCEL_JSON_INDENT)) return;
  buffer_append_char(out, '\n');
  buffer_append_repeated(out, ' ', 2 * depth);
}

static void write_message(Buffer *out, const accel_message *message, const MessageType *type,
                          unsigned flags, size_t depth) {
  bool is_empty = true;
  buffer_append_char(out, '{');
  MESSAGE_SLOT_FOREACH (slot, type->direct_field_slots) {
    const accel_descriptor *field = &type->descriptors[slot];
    bool should_write_default = (flags & ACCEL_JSON_DEFAULTS) && !field->has_presence;
    if (!message_has_field(message, field->field) && !should_write_default) continue;
    if (!is_empty) buffer_append_char(out, ',');
    is_empty = false;
    write_newline(out, flags, depth + 1);
    write_unescaped_string(out, flags & ACCEL_JSON_PROTO_NAMES ? field->name : field->json_name);
    buffer_append_char(out, ':');
    if (flags & ACCEL_JSON_INDENT) buffer_append_char(out, ' ');
    if (field->kind == ACCEL_KIND_MESSAGE)
      write_message(out, message, message_get_nested_type(field), flags, depth + 1);
    else
      write_scalar(out, field, message->slots[field->field]);
  }
  if (!is_empty) write_newline(out, flags, depth);
  buffer_append_char(out, '}');
}

void message_write_json(Buffer *out, const accel_message *message, unsigned flags) {
  enum { TYPICAL_JSON_LENGTH = 400 };
  buffer_reserve(out, TYPICAL_JSON_LENGTH);
  write_message(out, message, message->type, flags, 0);
}

static Node *scalar_to_node(Arena *arena, const accel_descriptor *field, MessageSlot value) {
  const char *text = format_scalar(arena, field, value);
  if (value.text && strlen(text) < value.length)
    RAISE_ERROR(arena, ACCEL_ERROR_INVALID, "%s contains a NUL character", field->name);
  return text ? node_new_string(arena, text) : node_new_integer(arena, value.integer);
}

static Node *message_to_node(Arena *arena, const accel_message *message, const MessageType *type) {
  Node *map = node_new(arena, NODE_MAP);
  MESSAGE_FIELD_FOREACH (field, type) {
    if (!message_has_field(message, field->field)) continue;
    node_add(map, field->json_name,
             field->kind == ACCEL_KIND_MESSAGE
                 ? message_to_node(arena, message, message_get_nested_type(field))
                 : scalar_to_node(arena, field, message->slots[field->field]));
  }
  return map;
}

Node *message_to_document(Arena *arena, const accel_message *message) {
  if (!message->type->document_tag)
    RAISE_ERROR(arena, ACCEL_ERROR_USAGE,
                "a %s is only a part of an AcceleratorConfig; pass the AcceleratorConfig",
                message->type->lua_name);
  Node *document = message_to_node(arena, message, message->type);
  document->tag = message->type->document_tag;
  return document;
}

/* With an exponent of greater magnitude, any non-zero value is fractional or too large. */
enum { MAX_EXPONENT = INT32_MAX, MAX_INT64_DIGIT_COUNT = 19 };

static bool read_exponent(const char *cursor, int64_t *exponent) {
  *exponent = 0;
  if (*cursor != 'e' && *cursor != 'E') return !*cursor;
  bool is_negative = cursor[1] == '-';
  cursor += 1 + (is_negative || cursor[1] == '+');
  if (!integer_read_digits(&cursor, exponent) || *exponent > MAX_EXPONENT) return false;
  if (is_negative) *exponent = -*exponent;
  return !*cursor;
}

/* Also accepts "2.0" and "1e3". Parses the digits directly, because a double would round them. */
static bool parse_exact_integer(Arena *arena, const char *text, int64_t *out) {
  if (integer_parse(text, out)) return true;
  const char *integer_part = text + (*text == '-'),
             *decimal_point = integer_part + strspn(integer_part, "0123456789");
  const char *fraction = decimal_point + (*decimal_point == '.');
  size_t fraction_length = strspn(fraction, "0123456789");
  int64_t exponent;
  if (decimal_point == integer_part || (*decimal_point == '.' && !fraction_length) ||
      !read_exponent(fraction + fraction_length, &exponent))
    return false;
  Buffer digits = buffer_make(arena);
  buffer_append_bytes(&digits, text, (size_t)(integer_part - text));
  buffer_append_char(&digits, '0');
  size_t prefix_length = digits.length;
  buffer_append_bytes(&digits, integer_part, (size_t)(decimal_point - integer_part));
  buffer_append_bytes(&digits, fraction, fraction_length);
  int64_t decimal_shift = exponent - (int64_t)fraction_length;
  for (; decimal_shift < 0 && digits.length > prefix_length; decimal_shift++)
    if (digits.data[--digits.length] != '0') return false;
  if (decimal_shift > 0)
    buffer_append_repeated(&digits, '0',
                           decimal_shift > MAX_INT64_DIGIT_COUNT ? MAX_INT64_DIGIT_COUNT
                                                                 : (size_t)decimal_shift);
  return integer_parse(buffer_get_string(&digits), out);
}

/* A float from Lua has no source text, and is fractional or may have been rounded. */
static bool read_integer(Arena *arena, const Node *value, int64_t *out) {
  if (value->kind == NODE_INTEGER) {
    *out = value->integer;
    return true;
  }
  return (value->kind == NODE_FLOAT || value->kind == NODE_STRING) && value->text &&
         parse_exact_integer(arena, value->text, out);
}

typedef struct {
  Arena *arena;
  accel_message message;
  bool should_ignore_unknown;
} JsonReader;

[[noreturn]] static void raise_invalid(JsonReader *reader, SourceLocation location,
                                       const char *message) {
  RAISE_ERROR(reader->arena, ACCEL_ERROR_INVALID, "%s: %s",
              location_format(reader->arena, location), message);
}

static bool read_scalar(JsonReader *reader, const accel_descriptor *field, const Node *value) {
  bool is_string = value->kind == NODE_STRING;
  if (is_string && message_set_string(&reader->message, field, value->text, strlen(value->text)))
    return true;
  int64_t integer;
  if (read_integer(reader->arena, value, &integer))
    return message_set_integer(&reader->message, field, integer);
  return is_string && field->kind == ACCEL_KIND_ENUM && reader->should_ignore_unknown;
}

/* Fields usually occur once and in order, so the unseen ones are searched first. */
static const accel_descriptor *find_member_field(const MessageType *type, SlotSet seen_fields,
                                                 const char *key) {
  MESSAGE_SLOT_FOREACH (slot, type->direct_field_slots & ~seen_fields)
    if (string_equal(type->descriptors[slot].json_name, key)) return &type->descriptors[slot];
  return message_find_field_by_any_name(type, key);
}

static void read_members(JsonReader *reader, const MessageType *type, const Node *map) {
  Arena *arena = reader->arena;
  SlotSet seen_fields = 0;
  reader->message.present_slots |= SLOT_BIT(type->self_slot);
  NODE_FOREACH (member, map) {
    const accel_descriptor *field = find_member_field(type, seen_fields, member->key);
    if (!field && reader->should_ignore_unknown) continue;
    if (!field)
      raise_invalid(reader, node_get_key_location(member),
                    string_format(arena, "%s; %s",
                                  message_format_unknown_field(arena, type, member->key),
                                  message_format_field_hint(arena, type, member->key)));
    if (seen_fields & SLOT_BIT(field->field))
      raise_invalid(reader, node_get_key_location(member),
                    string_format(arena, "%s is given twice", field->name));
    seen_fields |= SLOT_BIT(field->field);
    if (member->kind == NODE_MAP && field->kind == ACCEL_KIND_MESSAGE)
      read_members(reader, message_get_nested_type(field), member);
    else if (member->kind != NODE_NULL && !read_scalar(reader, field, member))
      raise_invalid(reader, member->location,
                    message_format_type_mismatch(arena, field, node_describe(arena, member)));
  }
}

void message_read_document(Arena *arena, accel_message *message, const Node *document,
                           unsigned flags) {
  JsonReader reader = {arena, {.type = message->type}, flags & ACCEL_JSON_IGNORE_UNKNOWN};
  if (document->kind != NODE_MAP)
    raise_invalid(&reader, document->location,
                  string_format(arena, "a %s must be an object, not %s", message->type->lua_name,
                                node_describe(arena, document)));
  read_members(&reader, message->type, document);
  message_merge(arena, message, &reader.message);
}

void message_read_json(Arena *arena, accel_message *message, const char *text, size_t length,
                       unsigned flags) {
  const Source *source = source_from_bytes(arena, "<json>", text, length);
  message_read_document(arena, message, json_parse_or_raise(arena, source), flags);
}
