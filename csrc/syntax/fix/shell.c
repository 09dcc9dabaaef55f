#include "syntax/fix/shell.h"

/* Bounds the text that is scanned for each finding. */
enum { MAX_COMMAND_LENGTH = 8192 };

static bool has_hidden_uses(const char *line) {
  for (; *line; line = strchrnul(line, '\n')) {
    line += strspn(line, " \t\r\n");
    if (string_starts_with_any(line, STRING_ARRAY("source ", ". ", "include ", "-include ", "eval ",
                                                  "export\n", "export\r", "set -o allexport",
                                                  ".EXPORT_ALL_VARIABLES")))
      return true;
    const char *flags = string_strip_prefix(line, "set -");
    if (flags && memchr(flags, 'a', strcspn(flags, " \r\n"))) return true;
  }
  return false;
}

/* Returns the command or assignment around `offset`, with its continuation lines, or "" if it is
 * too long. Sets `*start_offset` to its offset. */
static const char *copy_logical_line(Arena *arena, const Source *source, size_t offset,
                                     size_t *start_offset) {
  const char *text = source->text;
  size_t start = offset, end = offset;
  for (size_t length = 0; length < MAX_COMMAND_LENGTH; length++) {
    const bool is_start = !start || text[start - 1] == '\n';
    const bool is_continued = end && text[end - 1 - (end > 1 && text[end - 1] == '\r')] == '\\';
    if (!is_start) {
      start--;
    } else if (text[end] && (text[end] != '\n' || is_continued)) {
      end++;
    } else {
      *start_offset = start;
      return string_copy_slice(arena, text + start, end - start);
    }
  }
  return "";
}

static size_t count_word(Arena *arena, const char *text, const char *word) {
  WordCounts words = {};
  word_counts_add_text(arena, &words, text);
  return word_counts_get(&words, word);
}

/* Returns NAME if `line` starts with `NAME=`, or with make's `NAME := ` or `NAME ?= `, and its
 * value contains `literal_offset`. Otherwise returns nullptr. */
static const char *get_assigned_name(Arena *arena, const char *line, size_t literal_offset) {
  const char *name = line + strspn(line, " \t");
  if (string_starts_with_any(name, STRING_ARRAY("readonly ", "local ")))
    name = strchr(name, ' ') + 1;
  size_t length = 0;
  while (char_is_word(name[length])) length++;
  const char *value = name + length + strspn(name + length, " \t:?");
  if (!length || *value != '=' || strpbrk(value, ";&|")) return nullptr;
  value += 1 + strspn(value + 1, " \t");
  const char *value_end = value + strcspn(value, " \t\r\n");
  /* With more words, the line is a command, to which the variable is exported. */
  const char *rest = value_end + strspn(value_end, " \t\r");
  return line + literal_offset < value_end && (!*rest || *rest == '#')
             ? string_copy_slice(arena, name, length)
             : nullptr;
}

VariableUse shell_find_variable_use(Arena *arena, ShellIndex *index, const Finding *finding) {
  const Source *source = finding->location.source;
  const SourceLocation command_location = location_resolve(finding->pool_location);
  if (command_location.source != source) return (VariableUse){};
  if (!index->is_built) {
    word_counts_add_text(arena, &index->words, source->text);
    index->has_hidden_uses = has_hidden_uses(source->text);
    index->is_built = true;
  }
  size_t assignment_offset = 0, command_offset = 0;
  const char *assignment =
      copy_logical_line(arena, source, finding->location.offset, &assignment_offset);
  const char *command = copy_logical_line(arena, source, command_location.offset, &command_offset);
  const char *name =
      get_assigned_name(arena, assignment, finding->location.offset - assignment_offset);
  if (index->has_hidden_uses || !name || count_word(arena, command, name) != 1)
    return (VariableUse){};
  return (VariableUse){command_offset,
                       word_counts_get(&index->words, name) - count_word(arena, assignment, name)};
}
