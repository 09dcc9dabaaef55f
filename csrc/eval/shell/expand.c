#include "eval/shell/expand.h"

#include "base/limits.h"
#include "base/number.h"
#include "base/strings.h"
#include "eval/shell/arithmetic.h"
#include "eval/shell/parameters.h"
#include "eval/shell/streams.h"

typedef struct {
  ShellEvaluator *evaluator;
  ShellValue *fields;
  bool should_split;
  int variable_depth; /* The number of variables that are being expanded. */
  /* The current field. */
  char *bytes;
  uint32_t *offsets;
  const ShellVariableDefault **default_per_byte;
  bool *is_byte_from_variable;
  size_t length;
  size_t capacity;
  bool is_field_started; /* An empty field counts as started if it was quoted. */
} FieldBuilder;

/* Starts a field if necessary, and reserves capacity for `extra_length` more bytes and the end
 * offset. */
static void reserve_capacity(FieldBuilder *builder, size_t extra_length) {
  size_t length = builder->length;
  builder->is_field_started = true;
  if (length + extra_length < builder->capacity) return;
  Arena *arena = builder->evaluator->arena;
  builder->capacity = 2 * length + extra_length + 1;
  char *bytes = arena_alloc(arena, builder->capacity);
  uint32_t *offsets = arena_alloc(arena, builder->capacity * sizeof *offsets);
  if (length) memcpy(bytes, builder->bytes, length);
  if (length) memcpy(offsets, builder->offsets, length * sizeof *offsets);
  bool *is_byte_from_variable =
      arena_alloc(arena, builder->capacity * sizeof *is_byte_from_variable);
  if (length)
    memcpy(is_byte_from_variable, builder->is_byte_from_variable,
           length * sizeof *is_byte_from_variable);
  builder->is_byte_from_variable = is_byte_from_variable;
  builder->bytes = bytes;
  builder->offsets = offsets;
  if (!builder->evaluator->host->records_defaults) return;
  const ShellVariableDefault **defaults =
      ARENA_ARRAY(arena, const ShellVariableDefault *, builder->capacity);
  for (size_t i = 0; i < length; i++) defaults[i] = builder->default_per_byte[i];
  builder->default_per_byte = defaults;
}

/* Appends `bytes`. The source offset of byte i is `offset + i * offset_step`. */
static void add_bytes(FieldBuilder *builder, const char *bytes, size_t length, uint32_t offset,
                      uint32_t offset_step) {
  reserve_capacity(builder, length);
  memcpy(builder->bytes + builder->length, bytes, length);
  memset(builder->is_byte_from_variable + builder->length, builder->variable_depth > 0, length);
  uint32_t *offsets = builder->offsets + builder->length;
  for (uint32_t i = 0; i <= length; i++) offsets[i] = offset + i * offset_step;
  for (size_t i = 0; builder->default_per_byte && i < length; i++)
    builder->default_per_byte[builder->length + i] = builder->evaluator->outermost_default;
  builder->length += length;
}

static void add_byte(FieldBuilder *builder, char byte, uint32_t offset) {
  add_bytes(builder, &byte, 1, offset, 0);
}

static bool consume_budget(FieldBuilder *builder, const ShellPart *part, size_t cost) {
  return shell_consume_bytes(builder->evaluator, part->offset, cost);
}

static void end_field(FieldBuilder *builder) {
  if (!builder->is_field_started) return;
  ShellEvaluator *evaluator = builder->evaluator;
  *ARRAY_PUSH(evaluator->arena, builder->fields) = (ShellText){builder->bytes,
                                                               builder->offsets,
                                                               builder->length,
                                                               &evaluator->runtime->origins,
                                                               builder->default_per_byte,
                                                               builder->is_byte_from_variable};
  *builder = (FieldBuilder){.evaluator = evaluator,
                            .fields = builder->fields,
                            .should_split = builder->should_split,
                            .variable_depth = builder->variable_depth};
}

static void add_field_separator(FieldBuilder *builder, const ShellPart *part) {
  if (!builder->should_split)
    add_byte(builder, ' ', part->offset);
  else if (consume_budget(builder, part, SHELL_ITEM_OVERHEAD_BYTES))
    end_field(builder);
}

/* Returns the origin of the unknown byte at `index` of the value of `part`. A computed value is
 * attributed to the variable that holds it, since --var can set that variable. */
static uint32_t attribute_unknown_byte(ShellEvaluator *evaluator, const ShellPart *part,
                                       ShellText text, size_t index) {
  const bool is_argument = part->kind == SHELL_VARIABLE && !shell_measure_name(part->text);
  if (is_argument || shell_find_variable_name(shell_text_get_origin_text(text, index)))
    return text.offsets[index];
  ShellOrigins *origins = &evaluator->runtime->origins;
  const char *path = shell_origins_get_path(origins, text.offsets[index]);
  return path ? shell_origins_add_path(origins, part->offset, path) : part->offset;
}

/* Appends a variable's `text`, which is split at the characters of IFS unless `part` is quoted. */
static void add_variable_text(FieldBuilder *builder, const ShellPart *part, ShellText text) {
  ShellEvaluator *evaluator = builder->evaluator;
  if (!consume_budget(builder, part, text.length + 1)) return;
  if (part->is_quoted) add_bytes(builder, "", 0, part->offset, 0);
  const char *separators =
      builder->should_split && !part->is_quoted ? shell_get_field_separators(evaluator) : "";
  for (size_t i = 0; i < text.length; i++) {
    char byte = text.bytes[i];
    uint32_t offset = text.offsets ? text.offsets[i] : part->offset;
    if (byte == SHELL_UNKNOWN_TEXT_MARKER && text.offsets)
      offset = attribute_unknown_byte(evaluator, part, text, i);
    if (*separators && strchr(separators, byte)) {
      if (!char_is_space(byte)) add_bytes(builder, "", 0, offset, 0);
      add_field_separator(builder, part);
      continue;
    }
    add_byte(builder, byte, offset);
    if (text.default_per_byte && builder->default_per_byte && !evaluator->outermost_default)
      builder->default_per_byte[builder->length - 1] = text.default_per_byte[i];
  }
}

static void add_variable_value(FieldBuilder *builder, const ShellPart *part,
                               const ShellValue *value) {
  const bool is_joined = part->joins_elements && (part->is_quoted || !builder->should_split);
  const char joiner = is_joined ? *shell_get_field_separators(builder->evaluator) : '\0';
  if (part->is_quoted && (is_joined || !part->expands_all_elements))
    add_bytes(builder, "", 0, part->offset, 0);
  for (size_t i = 0; i < value->count && (part->expands_all_elements || i == 0); i++) {
    if (builder->evaluator->runtime->is_stopped) return;
    if (i > 0 && joiner) add_byte(builder, joiner, part->offset);
    if (i > 0 && !is_joined) add_field_separator(builder, part);
    add_variable_text(builder, part, value->items[i]);
  }
}

static void add_unknown(FieldBuilder *builder, const ShellPart *part) {
  add_byte(builder,
           part->expands_all_elements ? SHELL_UNKNOWN_WORDS_MARKER : SHELL_UNKNOWN_TEXT_MARKER,
           part->offset);
}

static void add_parts(FieldBuilder *builder, const ShellPart *parts, bool is_in_operand);

/* Expands the operand as one field, and marks each byte as produced by this default. */
static ShellText expand_default(ShellEvaluator *evaluator, const ShellPart *part,
                                const char *name) {
  ShellText text = shell_expand_text(evaluator, part->operand);
  if (!evaluator->host->records_defaults) return text;
  Arena *arena = evaluator->scope->store.arena;
  ShellVariableDefault *shell_default = ARENA_NEW(arena, ShellVariableDefault);
  *shell_default =
      (ShellVariableDefault){string_copy(arena, name),
                             string_format(arena, "%s%c", part->treats_empty_as_unset ? ":" : "",
                                           part->expansion_operator),
                             shell_text_copy(arena, text)};
  const ShellVariableDefault **defaults =
      ARENA_ARRAY(evaluator->arena, const ShellVariableDefault *, text.length);
  for (size_t i = 0; i < text.length; i++) defaults[i] = shell_default;
  text.default_per_byte = defaults;
  return text;
}

static void assign_default(FieldBuilder *builder, const ShellPart *part, const char *name) {
  ShellText text = expand_default(builder->evaluator, part, name);
  const ShellValue value = {.items = &text, .count = 1};
  shell_scope_assign(builder->evaluator->scope, name, &value);
  add_variable_value(builder, part, &value);
}

/* Appends a default. The operand has its own quoting, so it is split during expansion. */
static void add_default(FieldBuilder *builder, const ShellPart *part, const char *name) {
  ShellEvaluator *evaluator = builder->evaluator;
  const ShellVariableDefault *outer_default = evaluator->outermost_default;
  if (evaluator->host->records_defaults && !outer_default &&
      consume_budget(builder, part, SHELL_ITEM_OVERHEAD_BYTES)) {
    const ShellText text = expand_default(evaluator, part, name);
    evaluator->outermost_default = text.length ? text.default_per_byte[0] : nullptr;
  }
  add_parts(builder, part->operand, true);
  evaluator->outermost_default = outer_default;
}

/* Marks an unquoted "~/" at the start of a word as a default for HOME. */
static void mark_home_directory(FieldBuilder *builder, const ShellPart *part, size_t byte_index) {
  static const ShellVariableDefault home_default = {"HOME", "", {.bytes = "~", .length = 1}};
  if (builder->default_per_byte && !byte_index && !part->is_quoted && part->length > 1 &&
      string_strip_prefix(part->text, "~/"))
    builder->default_per_byte[0] = &home_default;
}

/* Expands the variable `part`. If the script does not set it, the result is the script's default
 * for it or, without one, unknown. */
static void expand_variable(FieldBuilder *builder, const ShellPart *part) {
  const char *name = string_copy_slice(builder->evaluator->arena, part->text, part->length);
  ShellValue resolved_value = {};
  const ShellValue *value = &resolved_value;
  ShellVariableState state =
      shell_resolve_parameter(builder->evaluator, part, name, &resolved_value);
  bool is_empty =
      state == SHELL_SET && (!value->count || (value->count == 1 && !value->items[0].length));
  bool is_missing =
      state == SHELL_UNSET || (is_empty && (part->treats_empty_as_unset || !value->count));
  if (part->expansion_operator == '+' && state == SHELL_SET && shell_value_is_known(value)) {
    if (part->is_quoted && !part->expands_all_elements) add_bytes(builder, "", 0, part->offset, 0);
    if (!is_missing) add_parts(builder, part->operand, true);
  } else if (part->expansion_operator == '-' && is_missing && (part->operand || is_empty)) {
    if (part->is_quoted) add_bytes(builder, "", 0, part->offset, 0);
    add_default(builder, part, name);
  } else if (part->expansion_operator == '=' && is_missing && (part->operand || is_empty)) {
    assign_default(builder, part, name);
  } else if (state == SHELL_SET && part->expansion_operator != '+') {
    add_variable_value(builder, part, value);
  } else {
    add_unknown(builder, part);
  }
}

static void expand_arithmetic(FieldBuilder *builder, const ShellPart *part) {
  int64_t result;
  if (!shell_evaluate_arithmetic(builder->evaluator,
                                 shell_expand_text(builder->evaluator, part->operand), &result)) {
    add_unknown(builder, part);
    return;
  }
  const char *digits = integer_format(builder->evaluator->arena, result);
  add_bytes(builder, digits, strlen(digits), part->offset, 0);
}

static void expand_part(FieldBuilder *builder, const ShellPart *part) {
  ShellText output;
  switch (part->kind) {
  case SHELL_VARIABLE: expand_variable(builder, part); return;
  case SHELL_ARITHMETIC_EXPANSION: expand_arithmetic(builder, part); return;
  case SHELL_PROCESS_SUBSTITUTION: shell_substitute_process(builder->evaluator, part); break;
  case SHELL_COMMAND_SUBSTITUTION:
    if (!shell_substitute_commands(builder->evaluator, part, &output)) break;
    add_variable_text(builder, part, output);
    return;
  default: break;
  }
  add_unknown(builder, part);
}

static void add_parts(FieldBuilder *builder, const ShellPart *parts, bool is_in_operand) {
  for (const ShellPart *part = parts; part && consume_budget(builder, part, part->length);
       part = part->next) {
    if (part->kind != SHELL_LITERAL) {
      builder->variable_depth++;
      if (shell_enter_nesting_level(builder->evaluator, part->offset)) expand_part(builder, part);
      builder->evaluator->runtime->nesting_depth--;
      builder->variable_depth--;
    } else if (is_in_operand && !part->is_quoted && char_is_space(*part->text)) {
      /* The parser starts a new literal at each whitespace character. */
      add_field_separator(builder, part);
      if (part->length > 1)
        add_bytes(builder, part->text + 1, part->length - 1, part->offset + 1, 1);
    } else {
      const size_t byte_index = builder->length;
      add_bytes(builder, part->text, part->length, part->offset, 1);
      mark_home_directory(builder, part, byte_index);
    }
  }
}

ShellText shell_expand_text(ShellEvaluator *evaluator, const ShellPart *parts) {
  ShellValue fields = {};
  FieldBuilder builder = {.evaluator = evaluator, .fields = &fields};
  add_bytes(&builder, "", 0, parts ? parts->offset : 0, 0);
  add_parts(&builder, parts, false);
  end_field(&builder);
  return fields.items[0];
}

void shell_expand_fields(ShellEvaluator *evaluator, const ShellPart *parts, ShellValue *fields) {
  FieldBuilder builder = {.evaluator = evaluator, .fields = fields, .should_split = true};
  add_parts(&builder, parts, false);
  end_field(&builder);
}

void shell_expand_word(ShellEvaluator *evaluator, const ShellWord *word, ShellValue *fields) {
  const ShellWord *alternative = shell_expand_braces(evaluator->arena, word, MAX_SHELL_ITERATIONS);
  if (!alternative) shell_expand_fields(evaluator, word->parts, fields);
  for (; alternative &&
         shell_consume_bytes(evaluator, word->parts->offset, SHELL_ITEM_OVERHEAD_BYTES);
       alternative = alternative->next)
    shell_expand_fields(evaluator, alternative->parts, fields);
}

const char *shell_expand_pattern(ShellEvaluator *evaluator, const ShellPart *parts) {
  Buffer pattern = buffer_make(evaluator->arena);
  for (; parts; parts = parts->next) {
    ShellPart part = *parts;
    part.next = nullptr;
    const ShellText text = shell_expand_text(evaluator, &part);
    if (!shell_text_is_known(text) || pattern.length + text.length > SHELL_MAX_PATTERN_LENGTH)
      return nullptr;
    for (size_t i = 0; i < text.length; i++) {
      if (part.is_quoted && strchr("*?[]\\", text.bytes[i])) buffer_append_char(&pattern, '\\');
      buffer_append_char(&pattern, text.bytes[i]);
    }
  }
  return buffer_get_string(&pattern);
}

ShellText shell_make_text(ShellEvaluator *evaluator, const char *string, uint32_t offset) {
  ShellValue fields = {};
  FieldBuilder builder = {.evaluator = evaluator, .fields = &fields, .variable_depth = 1};
  add_bytes(&builder, string, strlen(string), offset, 0);
  end_field(&builder);
  return fields.items[0];
}

ShellText shell_make_path_text(ShellEvaluator *evaluator, const char *path, uint32_t offset) {
  if (shell_consume_bytes(evaluator, offset, strlen(path)))
    offset = shell_origins_add_path(&evaluator->runtime->origins, offset, path);
  return shell_make_text(evaluator, (const char[]){SHELL_UNKNOWN_TEXT_MARKER, '\0'}, offset);
}

ShellText shell_join_texts(ShellEvaluator *evaluator, const ShellText *texts, size_t count,
                           char separator) {
  ShellValue fields = {};
  FieldBuilder builder = {.evaluator = evaluator, .fields = &fields};
  add_bytes(&builder, "", 0, count ? texts->offsets[0] : 0, 0);
  for (size_t i = 0; i < count; i++) {
    const ShellText text = texts[i];
    if (!shell_consume_bytes(evaluator, text.offsets[0], text.length)) break;
    if (i && separator) add_byte(&builder, separator, builder.offsets[builder.length]);
    for (size_t j = 0; j < text.length; j++) {
      builder.variable_depth = !text.is_byte_from_variable || text.is_byte_from_variable[j];
      add_byte(&builder, text.bytes[j], text.offsets[j]);
      if (text.default_per_byte && builder.default_per_byte)
        builder.default_per_byte[builder.length - 1] = text.default_per_byte[j];
    }
    builder.offsets[builder.length] = text.offsets[text.length];
  }
  end_field(&builder);
  return fields.items[0];
}
