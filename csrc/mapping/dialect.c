#include "mapping/dialect.h"

#include "base/strings.h"

static bool is_word_start(const char *key, const char *cursor) {
  return char_is_upper(*cursor) ||
         (cursor > key && char_is_digit(*cursor) && char_is_letter(cursor[-1]));
}

static bool matches_snake_case(const char *key, const char *source_key) {
  for (const char *cursor = key; *cursor; cursor++) {
    if (char_is_lower(*cursor)) {
      if (*source_key++ != *cursor) return false;
      continue;
    }
    if (is_word_start(key, cursor) && *source_key++ != '_') return false;
    if (*source_key++ != char_to_lower(*cursor)) return false;
  }
  return !*source_key;
}

bool key_matches(KeyStyle style, const char *key, const char *source_key) {
  switch (style) {
  case KEY_STYLE_PROTO: return string_equal(key, source_key) || matches_snake_case(key, source_key);
  case KEY_STYLE_PASCAL:
    return char_to_upper(*key) == *source_key && strcmp(key + 1, source_key + 1) == 0;
  case KEY_STYLE_SNAKE: return matches_snake_case(key, source_key);
  default: return string_equal(key, source_key);
  }
}

const Node *proto_get_member(const Node *map, const char *key) {
  if (!node_is(map, NODE_MAP)) return nullptr;
  NODE_FOREACH (member, map)
    if (*member->key == *key && key_matches(KEY_STYLE_PROTO, key, member->key)) return member;
  return nullptr;
}

const char *key_apply_style(Arena *arena, KeyStyle style, const char *key) {
  if (style == KEY_STYLE_VERBATIM || style == KEY_STYLE_PROTO) return key;
  if (style == KEY_STYLE_PASCAL) return string_format(arena, "%c%s", char_to_upper(*key), key + 1);
  char *snake_key = arena_alloc(arena, 2 * strlen(key) + 1), *output_cursor = snake_key;
  for (const char *cursor = key; *cursor; cursor++) {
    if (char_is_lower(*cursor)) {
      *output_cursor++ = *cursor;
      continue;
    }
    if (is_word_start(key, cursor)) *output_cursor++ = '_';
    *output_cursor++ = char_to_lower(*cursor);
  }
  *output_cursor = '\0';
  return snake_key;
}

const FieldMapping *mapping_find(const FieldMapping *mappings, KeyStyle style,
                                 const char *source_key) {
  char first_char = (char)(style == KEY_STYLE_PASCAL ? char_to_lower(*source_key) : *source_key);
  /* Fast path: most keys match the table verbatim. */
  for (const FieldMapping *mapping = mappings; mapping->key && style <= KEY_STYLE_PROTO; mapping++)
    if (*mapping->key == first_char && strcmp(mapping->key, source_key) == 0) return mapping;
  if (style == KEY_STYLE_VERBATIM || (style == KEY_STYLE_PROTO && !strchr(source_key, '_')))
    return nullptr;
  for (const FieldMapping *mapping = mappings; mapping->key; mapping++)
    if ((*mapping->key == first_char || *mapping->key == *source_key) &&
        key_matches(style, mapping->key, source_key))
      return mapping;
  return nullptr;
}

const FieldMapping *mapping_find_dynamic_block(Arena *arena, const FieldMapping *mappings,
                                               const char *block_header) {
  const char *label = string_strip_prefix(block_header, "dynamic \"");
  return label ? mapping_find(mappings, KEY_STYLE_SNAKE,
                              string_copy_slice(arena, label, strcspn(label, "\"")))
               : nullptr;
}

const Node *dialect_unwrap_block(const Dialect *dialect, const Node *value) {
  bool is_block = dialect->uses_terraform_blocks && node_is(value, NODE_LIST) &&
                  value->count == 1 && !value->tag;
  return is_block ? value->first : value;
}

FieldSet mapping_get_fields(const FieldMapping *mapping) {
  FieldSet fields = mapping->codec ? mapping->codec->additional_fields : 0;
  if (mapping->kind == MAPPING_FIELD || mapping->kind == MAPPING_ACCELERATORS)
    fields |= FIELD_BIT(mapping->field);
  for (const FieldMapping *member = mapping->members; member && member->key; member++)
    fields |= mapping_get_fields(member);
  return fields;
}

FieldSet dialect_get_key_fields(const Dialect *dialect, const char *source_key) {
  const FieldMapping *mapping = mapping_find(dialect->mappings, dialect->key_style, source_key);
  return mapping ? mapping_get_fields(mapping) : 0;
}
