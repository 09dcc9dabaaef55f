/* Writes documents as HCL, in Terraform's canonical layout. */
#include "syntax/hcl/parser.h"

enum { INDENT_WIDTH = 2 };

void hcl_escape_string(Buffer *out, const char *text, bool escapes_non_ascii) {
  static const char special_chars[] = "\n\r\t\"\\", escape_letters[] = "nrt\"\\";
  for (size_t length; *text; text += length) {
    length = hcl_measure_ascii_word(text);
    if (length) {
      buffer_append_bytes(out, text, length);
      continue;
    }
    uint32_t code_point = hcl_decode_code_point(text, &length);
    const char *special_char = strchr(special_chars, *text);
    bool is_invisible = code_point < ' ' || (code_point >= 0x7F && code_point <= 0xA0) ||
                        (code_point >= 0x2000 && code_point < 0x2070);
    if (special_char)
      buffer_append_format(out, "\\%c", escape_letters[special_char - special_chars]);
    else if (is_invisible || (escapes_non_ascii && code_point > 0x7F))
      buffer_append_format(out, code_point > 0xFFFF ? "\\U%08X" : "\\u%04X", code_point);
    else
      buffer_append_bytes(out, text, length);
    if ((code_point == '$' || code_point == '%') && text[1] == '{') buffer_append_char(out, *text);
  }
}

/* Writes `text` in quotes. Keys set `escapes_non_ascii`, because alignment needs their width in
 * columns. */
static void write_string(Buffer *out, const char *text, bool escapes_non_ascii) {
  buffer_append_char(out, '"');
  hcl_escape_string(out, text, escapes_non_ascii);
  buffer_append_char(out, '"');
}

typedef struct {
  const char *text;
  size_t length;
} FormattedKey;

static FormattedKey format_key(Arena *arena, const char *key) {
  const size_t length = hcl_measure_ascii_word(key);
  if (!key[length] && (char_is_letter(*key) || *key == '_') && !string_equal(key, "for"))
    return (FormattedKey){key, length};
  Buffer quoted = buffer_make(arena);
  write_string(&quoted, key, true);
  return (FormattedKey){quoted.data, quoted.length};
}

static bool is_block_list(const Node *node) { return string_equal(node->tag, HCL_TAG_BLOCK_LIST); }

static bool is_multiline(const Node *node) {
  if (node->kind == NODE_MAP) return node->count > 0;
  NODE_FOREACH (item, node)
    if (is_multiline(item)) return true;
  return false;
}

static void write_members(Buffer *out, const Node *map, size_t indent);
static void write_value(Buffer *out, const Node *node, size_t indent);

static void write_list(Buffer *out, const Node *list, size_t indent) {
  bool is_multiline_list = is_multiline(list);
  buffer_append_string(out, is_multiline_list ? "[\n" : "[");
  NODE_FOREACH (item, list) {
    if (is_multiline_list) buffer_append_repeated(out, ' ', indent + INDENT_WIDTH);
    write_value(out, item, indent + INDENT_WIDTH);
    buffer_append_string(out, is_multiline_list ? ",\n" : item->next ? ", " : "");
  }
  if (is_multiline_list) buffer_append_repeated(out, ' ', indent);
  buffer_append_char(out, ']');
}

static void write_value(Buffer *out, const Node *node, size_t indent) {
  if (node->kind == NODE_MAP) {
    buffer_append_char(out, '{');
    if (node->count) {
      buffer_append_char(out, '\n');
      write_members(out, node, indent + INDENT_WIDTH);
      buffer_append_repeated(out, ' ', indent);
    }
    buffer_append_char(out, '}');
  } else if (node->kind == NODE_LIST) {
    write_list(out, node, indent);
  } else if (node->kind == NODE_STRING && !string_equal(node->tag, HCL_TAG_RAW_EXPRESSION)) {
    write_string(out, node->text, false);
  } else {
    const char *literal = node_format_scalar(out->arena, node);
    buffer_append_string(out, literal ? literal : "null");
  }
}

/* Returns the maximum key width of the consecutive single-line attributes from `member`, whose
 * equals signs are aligned. */
static size_t measure_max_key_width(Arena *arena, const Node *member) {
  size_t max_width = 0;
  for (; member; member = member->next) {
    if (is_block_list(member)) continue;
    if (is_multiline(member)) break;
    size_t length = format_key(arena, member->key).length;
    if (length > max_width) max_width = length;
  }
  return max_width;
}

/* Writes a line up to its value, with `key` padded to `min_key_width`. */
static void write_attribute_start(Buffer *out, FormattedKey key, size_t indent,
                                  size_t min_key_width) {
  const size_t length =
      indent + (key.length > min_key_width ? key.length : min_key_width) + strlen(" = ");
  buffer_append_repeated(out, ' ', length);
  char *line = out->data + out->length - length;
  memcpy(line + indent, key.text, key.length);
  line[length - strlen("= ")] = '=';
}

static void write_attributes(Buffer *out, const Node *map, size_t indent) {
  size_t key_width = 0;
  NODE_FOREACH (member, map) {
    if (is_block_list(member)) continue;
    key_width = is_multiline(member) ? 0
                : key_width          ? key_width
                                     : measure_max_key_width(out->arena, member);
    write_attribute_start(out, format_key(out->arena, member->key), indent, key_width);
    write_value(out, member, indent);
    buffer_append_char(out, '\n');
  }
}

static void write_block(Buffer *out, const char *header, const Node *body, size_t indent) {
  buffer_append_repeated(out, ' ', indent);
  buffer_append_string(out, header);
  buffer_append_char(out, ' ');
  write_value(out, body, indent);
  buffer_append_char(out, '\n');
}

static void write_members(Buffer *out, const Node *map, size_t indent) {
  size_t start_offset = out->length;
  write_attributes(out, map, indent);
  NODE_FOREACH (member, map) {
    if (!is_block_list(member)) continue;
    NODE_FOREACH (body, member) {
      if (out->length > start_offset) buffer_append_char(out, '\n');
      write_block(out, member->key, body, indent);
    }
  }
}

void hcl_write_block(Buffer *out, const char *header, const Node *body) {
  write_block(out, header, body, 0);
}
