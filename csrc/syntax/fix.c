#include "syntax/fix.h"

#include "base/strings.h"
#include "syntax/hcl/hcl.h"
#include "syntax/json/json.h"
#include "syntax/lua/scanner.h"
#include "syntax/yaml/scalar.h"

static const char *quote_json(Arena *arena, const char *text) {
  Buffer out = buffer_make(arena);
  json_write(&out, &(Node){.kind = NODE_STRING, .text = text}, false);
  return buffer_get_string(&out);
}

static const char *quote_hcl(Arena *arena, const char *text) {
  Buffer out = buffer_make(arena);
  buffer_append_char(&out, '"');
  hcl_escape_string(&out, text, false);
  buffer_append_char(&out, '"');
  return buffer_get_string(&out);
}

static const char *quote_hcl_json(Arena *arena, const char *text) {
  Buffer template = buffer_make(arena);
  for (; *text; text++)
    buffer_append_repeated(&template, *text, strchr("$%", *text) && text[1] == '{' ? 2 : 1);
  return quote_json(arena, buffer_get_string(&template));
}

static const char *quote_yaml(Arena *arena, const char *text, char quote) {
  if (quote != '\'' || string_has_control_chars(text) || strchr(text, '\n'))
    return quote_json(arena, text);
  Buffer out = buffer_make(arena);
  buffer_append_char(&out, '\'');
  for (; *text; text++) buffer_append_repeated(&out, *text, *text == '\'' ? 2 : 1);
  buffer_append_char(&out, '\'');
  return buffer_get_string(&out);
}

/* Returns whether `text` is non-empty and has no character that is special in any syntax. A colon
 * qualifies only between two words, as in "grid:r580". */
static bool is_simple_word(const char *text) {
  if (!*text || *text == ':') return false;
  while (char_is_word(*text) || (*text && strchr("-./+", *text)) ||
         (*text == ':' && char_is_word(text[1])))
    text++;
  return !*text;
}

static const char *quote_lua(Arena *arena, const char *text, char quote) {
  if (strpbrk(text, "\"'\\\n") || string_has_control_chars(text)) return nullptr;
  return string_format(arena, "%c%s%c", quote, text, quote);
}

/* Returns `text` as a string in `syntax`, enclosed in `quote` if there is a choice, or nullptr. */
static const char *quote_string(Arena *arena, LiteralSyntax syntax, char quote, const char *text) {
  switch (syntax) {
  case LITERAL_YAML: return quote_yaml(arena, text, quote);
  case LITERAL_HCL: return quote_hcl(arena, text);
  case LITERAL_HCL_JSON: return quote_hcl_json(arena, text);
  case LITERAL_LUA: return quote_lua(arena, text, quote);
  default: return quote_json(arena, text);
  }
}

/* Returns whether `text` is a YAML string when unquoted. yaml_resolve_scalar does not recognise
 * ".inf" or a date, so `text` must also start with a word character and contain a letter. */
static bool is_plain_yaml_string(Arena *arena, const char *text) {
  Node scalar = {.kind = NODE_STRING, .text = text};
  yaml_resolve_scalar(arena, &scalar);
  return scalar.kind == NODE_STRING && char_is_word(*text) && is_simple_word(text) &&
         text[strspn(text, "0123456789-./_:+")];
}

/* Returns the replacement for the unquoted literal `current_value`, or nullptr if there is none. */
static const char *format_unquoted_replacement(Arena *arena, LiteralSyntax syntax,
                                               const char *current_value,
                                               const char *proposed_value) {
  /* The enclosing quotes, and the separators of the command's own lists, are not known here. */
  if (syntax == LITERAL_SHELL) return is_simple_word(proposed_value) ? proposed_value : nullptr;
  /* An identifier is a key, and the name of an argument cannot be quoted. */
  if (syntax == LITERAL_HCL && hcl_is_identifier(current_value))
    return hcl_is_identifier(proposed_value) ? proposed_value : nullptr;
  if (syntax == LITERAL_LUA) return lua_is_identifier(proposed_value) ? proposed_value : nullptr;
  if (syntax == LITERAL_YAML && is_plain_yaml_string(arena, proposed_value)) return proposed_value;
  return quote_string(arena, syntax, '"', proposed_value);
}

static bool source_text_equals(SourceLocation location, const char *text) {
  return text && strlen(text) == location.length &&
         memcmp(location.source->text + location.offset, text, location.length) == 0;
}

/* Returns whether `replacement`, for a literal of an embedded document, needs no quoting in the
 * syntax of the file: it has no special character but the quotes that the literal already has. */
static bool is_valid_in_enclosing_syntax(SourceLocation location, const char *proposed_value,
                                         const char *replacement) {
  return location_resolve(location).literal_syntax && is_simple_word(proposed_value) &&
         (string_equal(replacement, proposed_value) ||
          *replacement == location.source->text[location.offset]);
}

/* Returns the text that replaces the literal at `location`, or nullptr if there is none. */
static const char *format_replacement(Arena *arena, SourceLocation location,
                                      const FixProposal *proposal) {
  const LiteralSyntax syntax = literal_get_syntax(location.literal_syntax);
  const char first_char = *location_get_text(location);
  const char *current_value = proposal->current_value, *proposed_value = proposal->proposed_value;
  if (syntax != LITERAL_SHELL && (first_char == '"' || first_char == '\'')) {
    if (!source_text_equals(location, quote_string(arena, syntax, first_char, current_value)))
      return nullptr;
    return proposal->kind == FIX_UNQUOTED_INTEGER
               ? proposed_value
               : quote_string(arena, syntax, first_char, proposed_value);
  }
  if (!location.length || !source_text_equals(location, current_value)) return nullptr;
  return proposal->kind == FIX_INTEGER
             ? proposed_value
             : format_unquoted_replacement(arena, syntax, current_value, proposed_value);
}

/* Returns the length of the anchor, such as "&gpu ", at the start of the YAML scalar `location`. */
static uint32_t measure_anchor(SourceLocation location) {
  const char *text = location_get_text(location);
  if (literal_get_syntax(location.literal_syntax) != LITERAL_YAML || *text != '&') return 0;
  const size_t name_length = strcspn(text, " \t\r\n");
  const size_t length = name_length + strspn(text + name_length, " \t");
  return length < location.length ? (uint32_t)length : 0;
}

Fix fix_make(Arena *arena, SourceLocation location, const FixProposal *proposal) {
  if (!location.literal_syntax || !location.source->text) return (Fix){};
  const uint32_t anchor_length = measure_anchor(location);
  const char *anchor = string_copy_slice(arena, location_get_text(location), anchor_length);
  location.offset += anchor_length;
  location.length -= anchor_length;
  const char *replacement = format_replacement(arena, location, proposal);
  if (!replacement || source_text_equals(location, replacement) ||
      (location.source->map &&
       !is_valid_in_enclosing_syntax(location, proposal->proposed_value, replacement)))
    return (Fix){};
  return (Fix){.text = STRING_CONCATENATE(arena, anchor, replacement),
               .safety = proposal->safety,
               .is_shared = literal_is_shared(location_resolve(location).literal_syntax)};
}

void findings_propose_fix(Findings *findings, FixProposal proposal) {
  Arena *arena = findings->arena;
  Finding *finding = &findings->items[findings->count - 1];
  const SourceLocation location = finding->location;
  if (finding->is_redacted || !proposal.current_value || !proposal.proposed_value) return;
  if (!location.line) {
    finding->fix = fix_make(arena, location, &proposal);
  } else if (location.source && location.source->text) {
    FixProposal *copy = ARENA_NEW(arena, FixProposal);
    *copy = (FixProposal){string_copy(arena, proposal.current_value),
                          string_copy(arena, proposal.proposed_value),
                          string_copy(arena, proposal.key), proposal.kind, proposal.safety};
    finding->fix = (Fix){.lua_proposal = copy};
  }
}

void findings_propose_string_fix(Findings *findings, const Node *value, const char *proposed_value,
                                 FixSafety safety) {
  findings_propose_fix(findings, (FixProposal){node_as_string(value), proposed_value, value->key,
                                               FIX_STRING, safety});
}

void findings_propose_key_fix(Findings *findings, const char *current_key, const char *proposed_key,
                              FixSafety safety) {
  findings_propose_fix(findings,
                       (FixProposal){current_key, proposed_key, nullptr, FIX_KEY, safety});
}

FixSafety fix_classify_spelling(const char *text, const char *name) {
  for (; name; text++, name++) {
    text += strspn(text, " -_");
    name += strspn(name, " -_");
    if (char_to_lower(*text) != char_to_lower(*name)) break;
    if (!*text) return FIX_SAFE;
  }
  return FIX_UNSAFE;
}

void findings_remove_fixes(Findings *findings, size_t first_index) {
  for (size_t i = first_index; i < findings->count; i++) findings->items[i].fix = (Fix){};
}
