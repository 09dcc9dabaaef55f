#include "eval/shell/text.h"

#include <limits.h>

#include "base/strings.h"
#include "document/source_builder.h"
#include "eval/variables.h"
#include "syntax/shell/shell.h"

enum { MAX_EXCERPT_LENGTH = 40 };

/* So an unknown segment of a derived source is unknown text, however it is quoted. */
static_assert(SHELL_UNKNOWN_TEXT_MARKER == SOURCE_UNKNOWN_MARKER);

ShellText shell_text_copy(Arena *arena, ShellText text) {
  const size_t offsets_size = (text.length + 1) * sizeof *text.offsets;
  text.bytes = string_copy_slice(arena, text.bytes, text.length);
  if (text.offsets)
    text.offsets = memcpy(arena_alloc(arena, offsets_size), text.offsets, offsets_size);
  if (text.is_byte_from_variable)
    text.is_byte_from_variable =
        memcpy(arena_alloc(arena, text.length + 1), text.is_byte_from_variable, text.length);
  if (!text.default_per_byte) return text;
  const ShellVariableDefault **defaults =
      ARENA_ARRAY(arena, const ShellVariableDefault *, text.length);
  for (size_t i = 0; i < text.length; i++) defaults[i] = text.default_per_byte[i];
  text.default_per_byte = defaults;
  return text;
}

ShellText shell_text_concatenate(Arena *arena, const ShellText *texts, size_t count) {
  size_t length = 0;
  bool has_defaults = false;
  for (size_t i = 0; i < count; i++) {
    length += texts[i].length;
    has_defaults |= texts[i].default_per_byte != nullptr;
  }
  char *bytes = ARENA_ARRAY(arena, char, length + 1);
  uint32_t *offsets = ARENA_ARRAY(arena, uint32_t, length + 1);
  bool *is_byte_from_variable = ARENA_ARRAY(arena, bool, length);
  const ShellVariableDefault **defaults =
      has_defaults ? ARENA_ARRAY(arena, const ShellVariableDefault *, length) : nullptr;
  for (size_t i = 0, start = 0; i < count; start += texts[i++].length) {
    const ShellText text = texts[i];
    memcpy(bytes + start, text.bytes, text.length);
    memcpy(offsets + start, text.offsets, (text.length + 1) * sizeof *offsets);
    for (size_t j = 0; j < text.length; j++) {
      is_byte_from_variable[start + j] =
          !text.is_byte_from_variable || text.is_byte_from_variable[j];
      if (defaults && text.default_per_byte) defaults[start + j] = text.default_per_byte[j];
    }
  }
  return (ShellText){
      bytes, offsets, length, count ? texts->origins : nullptr, defaults, is_byte_from_variable};
}

/* Skips the quotes, backslashes and line continuations that may separate two bytes of a word. */
static size_t skip_quoting(const char *source_text, size_t offset) {
  enum { MAX_QUOTING_LENGTH = 16 };
  for (size_t max_offset = offset + MAX_QUOTING_LENGTH; offset < max_offset;) {
    const char *position = source_text + offset;
    if (*position == '\\')
      offset += position[1] == '\n' ? 2 : position[1] == '\r' && position[2] == '\n' ? 3 : 1;
    else if (*position == '"' || *position == '\'')
      offset++;
    else
      break;
  }
  return offset;
}

static SourceLocation locate_byte(ShellText text, size_t index) {
  return shell_origins_locate(text.origins, text.offsets[index]);
}

const char *shell_text_get_origin_text(ShellText text, size_t index) {
  const SourceLocation location = locate_byte(text, index);
  return location.source->text + location.offset;
}

static size_t find_end_offset(ShellText text, SourceLocation start) {
  const char *source_text = start.source->text;
  size_t end_offset = start.offset;
  for (size_t i = 0; i < text.length && end_offset < start.source->length; i++) {
    const SourceLocation location = locate_byte(text, i);
    const size_t offset = location.source == start.source ? location.offset : SIZE_MAX,
                 next_offset =
                     offset == end_offset ? end_offset : skip_quoting(source_text, end_offset);
    if (offset >= end_offset && offset <= next_offset) {
      end_offset = offset + (source_text[offset] == text.bytes[i]
                                 ? 1
                                 : shell_measure_expansion(source_text + offset));
    } else if (source_text[next_offset] == '$' && text.offsets[i] - text.offsets[i - 1] > 1) {
      /* The byte starts the value of the variable at `next_offset`, which is assigned elsewhere. */
      end_offset = next_offset + shell_measure_expansion(source_text + next_offset);
    }
  }
  return end_offset;
}

SourceLocation shell_text_get_location(ShellText text) {
  SourceLocation location = locate_byte(text, 0);
  const bool is_shared =
      !text.is_byte_from_variable || memchr(text.is_byte_from_variable, true, text.length);
  const LiteralSyntax syntax = shell_text_is_known(text) ? LITERAL_SHELL : LITERAL_NONE;
  location_set_scalar_end(&location, find_end_offset(text, location),
                          is_shared ? literal_mark_shared(syntax) : syntax);
  return location;
}

bool shell_text_starts_with(ShellText text, const char *prefix) {
  size_t i = 0;
  while (prefix[i] && i < text.length && text.bytes[i] == prefix[i]) i++;
  return !prefix[i];
}

bool shell_text_equal(ShellText text, const char *string) {
  return shell_text_starts_with(text, string) && strlen(string) == text.length;
}

bool shell_text_names_program(ShellText text, const char *name) {
  const size_t length = strlen(name);
  return text.length >= length &&
         (text.length == length || text.bytes[text.length - length - 1] == '/') &&
         memcmp(text.bytes + text.length - length, name, length) == 0;
}

size_t shell_text_find(ShellText text, const char *substring) {
  const char *found = memmem(text.bytes, text.length, substring, strlen(substring));
  return found ? (size_t)(found - text.bytes) : text.length;
}

size_t shell_text_find_unknown(ShellText text) {
  size_t i = 0;
  while (i < text.length && text.bytes[i] != SHELL_UNKNOWN_TEXT_MARKER &&
         text.bytes[i] != SHELL_UNKNOWN_WORDS_MARKER)
    i++;
  return i;
}

const char *shell_find_variable_name(const char *expansion_text) {
  if (*expansion_text != '$')
    return string_strip_prefix(expansion_text + shell_measure_name(expansion_text), "+=")
               ? expansion_text
               : nullptr;
  bool is_braced = expansion_text[1] == '{';
  const char *name = expansion_text + 1 + is_braced;
  size_t length = shell_measure_name(name);
  return length && (!is_braced || strchr("}:-=+?[", name[length])) ? name : nullptr;
}

/* Returns an unknown node that describes the expansion at `location`, the origin of an unknown
 * byte.
 */
static Node *make_unknown_node(Arena *arena, SourceLocation location) {
  location.length = 1;
  Node *embedded_unknown = location_find_unknown(arena, location);
  if (embedded_unknown) return embedded_unknown;
  const char *expansion_text = location.source->text + location.offset;
  const char *name = shell_find_variable_name(expansion_text);
  int length = name ? (int)shell_measure_name(name) : 0;
  if (name)
    return node_new_unknown(
        arena, string_format(arena, "the variable %.*s", length, name),
        format_unset_variable_hint(arena, string_copy_slice(arena, name, (size_t)length)));
  if (string_strip_prefix(expansion_text, "{{"))
    return node_new_unknown(arena, "a template's value",
                            "check the script after the template is rendered");
  length = (int)utf8_get_valid_length(expansion_text, strnlen(expansion_text, MAX_EXCERPT_LENGTH));
  const char *excerpt = string_copy_slice(arena, expansion_text, (size_t)length);
  length = (int)strcspn(excerpt, "\" \t\r\n\xFF");
  const bool has_arguments =
      string_strip_prefix(excerpt, "$(") && !memchr(excerpt, ')', (size_t)length);
  return node_new_unknown(arena,
                          source_is_private(location.source)
                              ? "an expansion"
                              : string_format(arena, "the expansion %.*s%s", length, excerpt,
                                              has_arguments ? " ...)" : ""),
                          string_format(arena, "assign it to a variable, and pass that with %s",
                                        caller_format_option(arena, OPTION_VAR)));
}

Node *shell_text_to_node(Arena *arena, ShellText text) {
  size_t unknown_index = shell_text_find_unknown(text);
  Node *node;
  if (unknown_index < text.length) {
    node = make_unknown_node(arena, locate_byte(text, unknown_index));
    text = shell_text_slice(text, unknown_index, unknown_index + 1);
  } else {
    node = node_new(arena, NODE_STRING);
    node->text = string_copy_slice(arena, text.bytes, text.length);
  }
  node->location = shell_text_get_location(text);
  return node;
}

const char *shell_text_to_string(Arena *arena, ShellText text) {
  return shell_text_is_known(text) ? string_copy_slice(arena, text.bytes, text.length) : nullptr;
}

const char *shell_text_to_path(Arena *arena, ShellText text) {
  Buffer path = buffer_make(arena);
  for (size_t index; (index = shell_text_find_unknown(text)) < text.length;
       text = shell_text_slice(text, index + 1, text.length)) {
    const char *component = shell_origins_get_path(text.origins, text.offsets[index]);
    if (!component || path.length > PATH_MAX) return nullptr;
    buffer_append_bytes(&path, text.bytes, index);
    buffer_append_string(&path, component);
  }
  buffer_append_bytes(&path, text.bytes, text.length);
  return path.length > PATH_MAX ? nullptr : buffer_get_string(&path);
}

const Source *shell_text_to_source(Arena *arena, ShellText text) {
  SourceBuilder builder = source_builder_make(arena, locate_byte(text, 0));
  for (size_t i = 0; i < text.length; i++) {
    const ShellText byte = shell_text_slice(text, i, i + 1);
    const SourceLocation origin = locate_byte(text, i);
    if (!shell_text_is_known(byte)) {
      const Node *unknown = shell_text_to_node(arena, byte);
      source_builder_append_unknown(&builder, unknown->text, unknown->hint, unknown->location);
    } else if (origin.source->text[origin.offset] != *byte.bytes) {
      source_builder_append_text(&builder, byte.bytes, 1, shell_text_get_location(byte));
    } else if (byte.is_byte_from_variable && !*byte.is_byte_from_variable) {
      source_builder_append_copy(&builder, origin.source, origin.offset, 1);
    } else {
      source_builder_append_shared_copy(&builder, origin.source, origin.offset, 1);
    }
  }
  return source_builder_finish(&builder);
}

bool shell_words_find_option(ShellWordRange words, const char *option, ShellText *value) {
  const size_t length = strlen(option);
  bool is_found = false;
  for (const ShellText *word = words.first; word < words.end; word++) {
    if (!shell_text_starts_with(*word, option)) continue;
    if (word->length > length && word->bytes[length] == '=')
      *value = shell_text_slice(*word, length + 1, word->length);
    else if (word->length == length && word + 1 < words.end)
      *value = word[1];
    else
      continue;
    is_found = true;
  }
  return is_found;
}
