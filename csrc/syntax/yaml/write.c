#include <math.h>
#include <yaml.h>

#include "base/number.h"
#include "base/strings.h"
#include "syntax/yaml/scalar.h"
#include "syntax/yaml/yaml.h"

typedef struct {
  yaml_emitter_t libyaml_emitter;
  yaml_event_t event;
  Buffer *out;
} Emitter;

static int append_output(void *out, unsigned char *bytes, size_t length) {
  buffer_append_bytes(out, bytes, length);
  return 1;
}

static void close_emitter(void *data) { yaml_emitter_delete(&((Emitter *)data)->libyaml_emitter); }

/* `is_initialized` is the result of the libyaml function that initialized `emitter->event`. */
static void emit_event(Emitter *emitter, int is_initialized) {
  if (!is_initialized || !yaml_emitter_emit(&emitter->libyaml_emitter, &emitter->event))
    RAISE_ERROR(emitter->out->arena, ACCEL_ERROR_MEMORY, "out of memory");
}

static void emit_scalar(Emitter *emitter, const char *text, yaml_scalar_style_t style) {
  size_t length = strlen(text);
  if (utf8_get_valid_length(text, length) < length)
    RAISE_ERROR(emitter->out->arena, ACCEL_ERROR_INVALID,
                "cannot write %s as YAML: it is not valid UTF-8",
                string_quote(emitter->out->arena, text));
  emit_event(emitter,
             yaml_scalar_event_initialize(&emitter->event, nullptr, nullptr, (yaml_char_t *)text,
                                          (int)length, true, true, style));
}

/* Emits `text`, quoted unless it is unambiguously a name. libyaml quotes only strings that would
 * not parse, and parsers disagree on what is a number or a date. */
static void emit_string(Emitter *emitter, const char *text) {
  Node resolved_scalar = {.kind = NODE_STRING, .text = text};
  bool is_plain_safe = char_is_letter(*text);
  for (const char *c = text; is_plain_safe && *c; c++)
    is_plain_safe = char_is_word(*c) || strchr("-./:@ ", *c);
  if (is_plain_safe) yaml_resolve_scalar(emitter->out->arena, &resolved_scalar);
  is_plain_safe &= resolved_scalar.kind == NODE_STRING;
  emit_scalar(emitter, text,
              is_plain_safe ? YAML_PLAIN_SCALAR_STYLE : YAML_DOUBLE_QUOTED_SCALAR_STYLE);
}

/* Formats `number` for YAML 1.1, in which an exponent requires a decimal point. */
static const char *format_float(Arena *arena, double number) {
  if (!isfinite(number)) return isnan(number) ? ".nan" : number > 0 ? ".inf" : "-.inf";
  const char *text = float_format(arena, number);
  int integer_part_length = (int)strcspn(text, ".e");
  return text[integer_part_length] == 'e' ? string_format(arena, "%.*s.0%s", integer_part_length,
                                                          text, text + integer_part_length)
                                          : text;
}

static const char *format_plain_scalar(Arena *arena, const Node *node) {
  switch (node->kind) {
  case NODE_BOOLEAN: return node->boolean ? "true" : "false";
  case NODE_INTEGER: return integer_format(arena, node->integer);
  case NODE_FLOAT: return format_float(arena, node->float_value);
  default: return "null";
  }
}

static void emit_node(Emitter *emitter, const Node *node) {
  yaml_event_t *event = &emitter->event;
  if (node->kind == NODE_STRING && string_equal(node->tag, YAML_TAG_UNQUOTED)) {
    emit_scalar(emitter, node->text, YAML_PLAIN_SCALAR_STYLE);
  } else if (node->kind == NODE_STRING) {
    emit_string(emitter, node->text);
  } else if (node->kind == NODE_LIST) {
    emit_event(emitter, yaml_sequence_start_event_initialize(event, nullptr, nullptr, true,
                                                             YAML_BLOCK_SEQUENCE_STYLE));
    NODE_FOREACH (item, node) emit_node(emitter, item);
    emit_event(emitter, yaml_sequence_end_event_initialize(event));
  } else if (node->kind == NODE_MAP) {
    emit_event(emitter, yaml_mapping_start_event_initialize(event, nullptr, nullptr, true,
                                                            YAML_BLOCK_MAPPING_STYLE));
    NODE_FOREACH (member, node) {
      emit_string(emitter, member->key);
      emit_node(emitter, member);
    }
    emit_event(emitter, yaml_mapping_end_event_initialize(event));
  } else {
    emit_scalar(emitter, format_plain_scalar(emitter->out->arena, node), YAML_PLAIN_SCALAR_STYLE);
  }
}

/* Returns whether `node` contains a control character. libyaml escapes bidirectional control
 * characters only if it escapes all non-ASCII characters. */
static bool needs_escapes(const Node *node) {
  NODE_FOREACH (item, node)
    if (string_has_control_chars(item->key) || needs_escapes(item)) return true;
  return string_has_control_chars(node_as_string(node));
}

void yaml_write(Buffer *out, const Node *node) {
  Emitter *emitter = ARENA_NEW(out->arena, Emitter);
  yaml_event_t *event = &emitter->event;
  emitter->out = out;
  arena_defer(out->arena, close_emitter, emitter);
  if (!yaml_emitter_initialize(&emitter->libyaml_emitter))
    RAISE_ERROR(out->arena, ACCEL_ERROR_MEMORY, "out of memory");
  yaml_emitter_set_output(&emitter->libyaml_emitter, append_output, out);
  yaml_emitter_set_unicode(&emitter->libyaml_emitter, !needs_escapes(node));
  yaml_emitter_set_width(&emitter->libyaml_emitter, -1);
  emit_event(emitter, yaml_stream_start_event_initialize(event, YAML_UTF8_ENCODING));
  emit_event(emitter, yaml_document_start_event_initialize(event, nullptr, nullptr, nullptr, true));
  emit_node(emitter, node);
  emit_event(emitter, yaml_document_end_event_initialize(event, true));
  emit_event(emitter, yaml_stream_end_event_initialize(event));
  /* Frees the emitter's large buffers early. Deleting it twice is safe. */
  close_emitter(emitter);
}
