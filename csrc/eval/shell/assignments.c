#include "eval/shell/assignments.h"

#include "base/number.h"
#include "eval/shell/arithmetic.h"
#include "eval/shell/expand.h"
#include "eval/shell/parameters.h"

static bool is_literal(const ShellWord *word, const char *string) {
  const ShellPart *part = word->parts;
  return part && part->kind == SHELL_LITERAL && !part->next &&
         shell_text_equal((ShellText){.bytes = part->text, .length = part->length}, string);
}

/* Returns the length of the variable name at the start of `word`, or 0. */
static size_t get_leading_name_length(const ShellWord *word) {
  const ShellPart *part = word->parts;
  if (!part || part->kind != SHELL_LITERAL) return 0;
  size_t length = shell_measure_name(part->text);
  return length <= part->length ? length : 0;
}

static const char *get_leading_name(ShellEvaluator *evaluator, const ShellWord *word) {
  return string_copy_slice(evaluator->arena, word->parts->text, get_leading_name_length(word));
}

bool shell_is_assignment(const ShellWord *word) {
  size_t name_length = get_leading_name_length(word);
  if (!name_length || name_length == word->parts->length) return false;
  const char *rest = word->parts->text + name_length;
  return rest[0] == '=' || rest[0] == '[' || (rest[0] == '+' && rest[1] == '=');
}

/* Copies the array `name` to `*array`. Returns false if it is unknown. */
static bool copy_array(ShellEvaluator *evaluator, const char *name, uint32_t offset,
                       ShellValue *array) {
  const ShellValue *value = nullptr;
  const ShellVariableState state = shell_scope_get_variable(evaluator->scope, name, &value);
  if (state != SHELL_SET) return state == SHELL_UNSET;
  size_t byte_count = 0;
  array->is_associative = value->is_associative;
  array->keys = value->keys;
  for (size_t i = 0; i < value->count; i++) {
    *ARRAY_PUSH(evaluator->arena, array) = value->items[i];
    byte_count += value->items[i].length + SHELL_ITEM_OVERHEAD_BYTES;
  }
  return shell_consume_bytes(evaluator, offset, byte_count);
}

/* Applies `element`, which is "[subscript]=value". Returns false if the result is unknown. */
static bool set_element(ShellEvaluator *evaluator, ShellValue *array, ShellText element) {
  const size_t bracket_index = shell_text_find(element, "]=");
  if (bracket_index == element.length || !shell_text_starts_with(element, "[") ||
      !shell_consume_steps(evaluator, element.offsets[0], array->count / 8))
    return false;
  const ShellText subscript = shell_text_slice(element, 1, bracket_index);
  const size_t index = shell_find_element(evaluator, array, subscript);
  if (index > array->count) return false;
  if (index == array->count && array->is_associative) {
    ShellText *keys = ARENA_ARRAY(evaluator->arena, ShellText, index + 1);
    for (size_t i = 0; i < index; i++) keys[i] = array->keys[i];
    keys[index] = subscript;
    array->keys = keys;
  } else if (index == array->count &&
             !shell_text_equal(subscript, integer_format(evaluator->arena, (int64_t)index))) {
    return false; /* The array would be sparse. */
  }
  if (index == array->count) (void)ARRAY_PUSH(evaluator->arena, array);
  array->items[index] = shell_text_slice(element, bracket_index + strlen("]="), element.length);
  return true;
}

static const ShellPart *skip_empty_literals(const ShellPart *part) {
  while (part && part->kind == SHELL_LITERAL && !part->length) part = part->next;
  return part;
}

static bool starts_with_unquoted(const ShellPart *part, char character) {
  return part && part->kind == SHELL_LITERAL && !part->is_quoted && *part->text == character;
}

/* Appends `elements` to `*array`. Returns false if the result is unknown. */
static bool add_elements(ShellEvaluator *evaluator, const ShellWord *elements, ShellValue *array) {
  for (const ShellWord *element = elements; element; element = element->next) {
    if (!starts_with_unquoted(element->parts, '[') && !array->is_associative)
      shell_expand_word(evaluator, element, array);
    else if (!set_element(evaluator, array, shell_expand_text(evaluator, element->parts)))
      return false;
  }
  return true;
}

/* Returns whether `part` is $name, ${name:-} or the same with a subscript of @ or *. */
static bool is_reference_to(const ShellPart *part, const char *name) {
  return part && part->kind == SHELL_VARIABLE && !part->prefix_operator && !part->subscript &&
         (!part->expansion_operator ||
          (part->expansion_operator == '-' && !part->operand && !part->expands_all_elements)) &&
         shell_text_equal((ShellText){.bytes = part->text, .length = part->length}, name);
}

/* What an assignment gives its variable: `prefix`, which may be nullptr, followed by `suffix`. */
typedef struct {
  ShellStoredValue *prefix;
  ShellValue suffix;
} AssignedValue;

/* Computes the scalar that `parts` expand to. If they start with the variable itself, its value is
 * shared. */
static void compute_scalar(ShellEvaluator *evaluator, const char *name, const ShellPart *parts,
                           AssignedValue *value) {
  const ShellPart *first = skip_empty_literals(parts);
  /* A "~" that became the start of a word would undergo tilde expansion. */
  if (is_reference_to(first, name) && !first->expands_all_elements && first->next &&
      !starts_with_unquoted(skip_empty_literals(first->next), '~')) {
    ShellStoredValue *current = shell_get_assigned_value(evaluator, name);
    const ShellValue *last = current ? &current->suffix : nullptr;
    if (last && !last->is_array && !last->is_associative && last->count && last->items->offsets) {
      value->prefix = current;
      parts = first->next;
    }
  }
  value->suffix.is_associative = false;
  const ShellText text = shell_expand_text(evaluator, parts);
  *ARRAY_PUSH(evaluator->arena, &value->suffix) = text;
}

/* Computes the indexed array of `elements`. If the first is "${name[@]}", its value is shared. */
static bool compute_indexed_array(ShellEvaluator *evaluator, const char *name,
                                  const ShellWord *elements, AssignedValue *value) {
  const ShellPart *first = elements ? elements->parts : nullptr;
  bool is_append = is_reference_to(first, name) && !first->next && first->is_quoted &&
                   first->expands_all_elements && !first->joins_elements;
  for (const ShellWord *element = elements; is_append && element; element = element->next)
    is_append = !starts_with_unquoted(element->parts, '[');
  ShellStoredValue *current = is_append ? shell_get_assigned_value(evaluator, name) : nullptr;
  if (!current || !current->suffix.is_array)
    return add_elements(evaluator, elements, &value->suffix);
  value->prefix = current;
  return add_elements(evaluator, elements->next, &value->suffix) &&
         shell_consume_bytes(evaluator, first->offset,
                             value->suffix.count * SHELL_ITEM_OVERHEAD_BYTES);
}

/* Computes the value that the assignment `word` gives `name`. Returns false if it is unknown.
 * `x+=y` is treated as `x=${x}y`, and `x+=(y)` as `x=("${x[@]}" y)`. */
static bool compute_value(ShellEvaluator *evaluator, const ShellWord *word, const char *name,
                          AssignedValue *value) {
  const size_t name_length = strlen(name);
  const char symbol = word->parts->text[name_length];
  const size_t prefix_length = name_length + (symbol == '[' ? 0 : symbol == '+' ? 2 : 1);
  ShellPart value_part = *word->parts;
  value_part.text += prefix_length;
  value_part.length -= prefix_length;
  value_part.offset += (uint32_t)prefix_length;
  ShellPart previous_value = {.kind = SHELL_VARIABLE,
                              .is_quoted = true,
                              .offset = word->parts->offset,
                              .text = word->parts->text,
                              .length = name_length,
                              .expands_all_elements = word->is_array,
                              .next = word->is_array ? nullptr : &value_part};
  ShellValue *suffix = &value->suffix;
  suffix->is_array = word->is_array || symbol == '[';
  if (!suffix->is_array) {
    compute_scalar(evaluator, name, symbol == '+' ? &previous_value : &value_part, value);
    return true;
  }
  ShellStoredValue *current = shell_scope_get_stored_value(evaluator->scope, name);
  const bool was_associative = current && current->suffix.is_associative;
  suffix->is_associative |= was_associative;
  if (symbol != '[' && !suffix->is_associative) {
    const ShellWord previous_items = {.parts = &previous_value, .next = word->elements};
    return compute_indexed_array(evaluator, name, symbol == '+' ? &previous_items : word->elements,
                                 value);
  }
  if (symbol != '=' && was_associative)
    value->prefix = current;
  else if (symbol != '=' && !copy_array(evaluator, name, value_part.offset, suffix))
    return false;
  return symbol == '[' ? set_element(evaluator, suffix, shell_expand_text(evaluator, &value_part))
                       : add_elements(evaluator, word->elements, suffix);
}

/* `value` is nullptr if it is unknown. */
static void assign_value(ShellEvaluator *evaluator, const char *name, const AssignedValue *value) {
  if (value)
    shell_scope_assign_appended(evaluator->scope, name, value->prefix, &value->suffix);
  else
    shell_scope_assign(evaluator->scope, name, nullptr);
  if (evaluator->session->exports_all) shell_scope_set_exported(evaluator->scope, name);
}

void shell_evaluate_assignments(ShellEvaluator *evaluator, const ShellWord *words,
                                const ShellWord *end, ShellChangeList *saved_bindings) {
  for (; words != end; words = words->next) {
    const char *name = get_leading_name(evaluator, words);
    AssignedValue value = {};
    const bool is_known = compute_value(evaluator, words, name, &value);
    if (saved_bindings) {
      shell_scope_save_binding(evaluator->scope, name, saved_bindings);
      shell_scope_set_exported(evaluator->scope, name);
    }
    assign_value(evaluator, name, is_known ? &value : nullptr);
  }
}

/* Returns whether `word` is a group of options, such as -gr, that includes one of `letters`. */
static bool has_option(const ShellWord *word, const char *letters) {
  const ShellPart *part = word->parts;
  if (!part || part->kind != SHELL_LITERAL || !part->length || *part->text != '-') return false;
  for (; *letters; letters++)
    if (memchr(part->text, *letters, part->length)) return true;
  return false;
}

typedef struct {
  bool declares; /* It is `local`, `declare` or `typeset`. */
  bool is_global;
  bool is_readonly;
  bool is_exported;
  bool is_associative;
  bool converts_value; /* It has an attribute such as -i or -n. */
} Declaration;

static void declare_variable(ShellEvaluator *evaluator, const ShellWord *word,
                             const Declaration *declaration) {
  const char *name = get_leading_name(evaluator, word);
  ShellLocals *locals =
      declaration->declares && !declaration->is_global ? evaluator->frame.locals : nullptr;
  AssignedValue value = {.suffix.is_associative = declaration->is_associative};
  const bool has_value = shell_is_assignment(word);
  const bool is_known =
      (!has_value || compute_value(evaluator, word, name, &value)) && !declaration->converts_value;
  if (locals) shell_scope_declare_local(evaluator->scope, name, locals);
  if (has_value || locals || declaration->is_associative)
    assign_value(evaluator, name, is_known ? &value : nullptr);
  if (declaration->is_readonly) shell_scope_set_readonly(evaluator->scope, name);
  if (declaration->is_exported) shell_scope_set_exported(evaluator->scope, name);
}

/* Evaluates an operand such as "NAME=$value" or $(cat .env), which only expansion makes an
 * assignment. */
static void declare_expanded_word(ShellEvaluator *evaluator, const ShellWord *word) {
  ShellValue fields = {};
  shell_expand_word(evaluator, word, &fields);
  for (size_t i = 0; i < fields.count; i++) {
    const ShellText field = fields.items[i];
    const size_t equals_index = shell_text_find(field, "=");
    const char *name =
        shell_text_to_string(evaluator->arena, shell_text_slice(field, 0, equals_index));
    if (!name) shell_scope_invalidate_all(evaluator->scope);
    if (name && *name && !name[shell_measure_name(name)] && equals_index < field.length)
      shell_scope_assign_text(evaluator->scope, name,
                              shell_text_slice(field, equals_index + 1, field.length));
  }
}

bool shell_evaluate_declaration(ShellEvaluator *evaluator, const ShellWord *words) {
  Declaration declaration = {.declares = is_literal(words, "local") ||
                                         is_literal(words, "declare") ||
                                         is_literal(words, "typeset"),
                             .is_readonly = is_literal(words, "readonly"),
                             .is_exported = is_literal(words, "export")};
  if (!declaration.declares && !declaration.is_readonly && !declaration.is_exported) return false;
  for (const ShellWord *word = words->next; word && !has_option(word, "fFp"); word = word->next) {
    declaration.is_global |= has_option(word, "g");
    declaration.is_readonly |= has_option(word, "r");
    declaration.is_exported |= has_option(word, "x");
    declaration.is_associative |= has_option(word, "A");
    declaration.converts_value |= has_option(word, "inlu");
    /* An assignment through a name reference may change any variable. */
    if (declaration.declares && has_option(word, "n")) shell_scope_invalidate_all(evaluator->scope);
    if (shell_is_assignment(word) || (get_leading_name_length(word) && !word->parts->next))
      declare_variable(evaluator, word, &declaration);
    else
      declare_expanded_word(evaluator, word);
  }
  evaluator->status = words->next && has_option(words->next, "fFp") ? SHELL_UNDECIDED : SHELL_TRUE;
  return true;
}

/* Returns the variable name at the start of `argument`, or nullptr. */
static const char *get_variable_name(ShellEvaluator *evaluator, ShellText argument) {
  char *name = string_copy_slice(evaluator->arena, argument.bytes, argument.length);
  name[shell_measure_name(name)] = '\0';
  return *name ? name : nullptr;
}

void shell_forget_variables(ShellEvaluator *evaluator, ShellWords arguments) {
  for (size_t i = 0; i < arguments.count; i++) {
    const char *name = get_variable_name(evaluator, arguments.items[i]);
    if (name) shell_scope_assign(evaluator->scope, name, nullptr);
  }
}

void shell_evaluate_unset(ShellEvaluator *evaluator, ShellWords arguments) {
  for (size_t i = 0; i < arguments.count && !shell_words_match(arguments, i, "-f"); i++) {
    const char *name = get_variable_name(evaluator, arguments.items[i]);
    if (name)
      shell_scope_assign(evaluator->scope, name,
                         shell_text_equal(arguments.items[i], name) ? &(ShellValue){} : nullptr);
  }
}

void shell_evaluate_let(ShellEvaluator *evaluator, ShellWords arguments) {
  for (size_t i = 0; i < arguments.count; i++)
    shell_evaluate_arithmetic(evaluator, arguments.items[i], &(int64_t){});
}

void shell_evaluate_set(ShellEvaluator *evaluator, ShellWords arguments) {
  size_t index = 0;
  bool sets_arguments = false;
  for (; index < arguments.count && !sets_arguments; index++) {
    const ShellText option = arguments.items[index];
    if (!option.length || !strchr("-+", *option.bytes)) break;
    sets_arguments = shell_text_equal(option, "--");
    const bool takes_name = option.bytes[option.length - 1] == 'o' && index + 1 < arguments.count;
    index += takes_name;
    if (memchr(option.bytes, 'a', option.length) ||
        shell_words_match(arguments, index, "allexport"))
      evaluator->session->exports_all = *option.bytes == '-';
  }
  if (!sets_arguments && index == arguments.count) return;
  const ShellValue value = {(ShellText *)arguments.items + index, arguments.count - index,
                            .is_array = true};
  shell_scope_assign(evaluator->scope, SHELL_ARGUMENTS_VARIABLE,
                     shell_value_is_known(&value) ? &value : nullptr);
}

void shell_evaluate_shift(ShellEvaluator *evaluator, ShellWords arguments) {
  const char *count_text =
      arguments.count ? shell_text_to_string(evaluator->arena, arguments.items[0]) : "1";
  const ShellValue *value = nullptr;
  int64_t count;
  const bool is_known =
      count_text && integer_parse(count_text, &count) && count >= 0 &&
      shell_scope_get_variable(evaluator->scope, SHELL_ARGUMENTS_VARIABLE, &value) == SHELL_SET;
  const size_t indexed_count = is_known ? shell_value_count_indexed_items(value) : 0;
  if (is_known && (size_t)count <= indexed_count) {
    shell_scope_assign_items(evaluator->scope, SHELL_ARGUMENTS_VARIABLE, value, (size_t)count);
    evaluator->status = SHELL_TRUE;
  } else if (is_known && indexed_count == value->count) {
    evaluator->status = SHELL_FALSE;
  } else {
    shell_scope_assign(evaluator->scope, SHELL_ARGUMENTS_VARIABLE, nullptr);
  }
}

static bool is_blank_separator(const char *separators, char c) {
  return char_is_space(c) && strchr(separators, c);
}

static ShellText trim_separators(ShellText text, const char *separators) {
  size_t start = 0, end = text.length;
  while (start < end && is_blank_separator(separators, text.bytes[start])) start++;
  while (end > start && is_blank_separator(separators, text.bytes[end - 1])) end--;
  return shell_text_slice(text, start, end);
}

/* Removes the first field of `*line`, and the separator after it. */
static ShellText consume_field(ShellText *line, const char *separators) {
  size_t end = 0;
  while (end < line->length && !strchr(separators, line->bytes[end])) end++;
  const ShellText field = shell_text_slice(*line, 0, end);
  while (end < line->length && is_blank_separator(separators, line->bytes[end])) end++;
  if (end < line->length && strchr(separators, line->bytes[end])) end++;
  while (end < line->length && is_blank_separator(separators, line->bytes[end])) end++;
  *line = shell_text_slice(*line, end, line->length);
  return field;
}

typedef struct {
  ShellWords names;
  bool is_raw;
  bool is_array;
  bool reads_all_lines; /* -d '' */
  bool is_supported;
} ReadOptions;

static ReadOptions parse_read_options(ShellWords arguments) {
  ReadOptions options = {.names = arguments, .is_supported = true};
  while (options.names.count && shell_text_starts_with(*options.names.items, "-")) {
    const ShellText option = *options.names.items;
    options.names = shell_words_skip(options.names, 1);
    for (size_t i = 1; i < option.length; i++) {
      const char letter = option.bytes[i];
      options.is_raw |= letter == 'r';
      options.is_array |= letter == 'a';
      const bool has_empty_delimiter = letter == 'd' && shell_words_match(options.names, 0, "");
      options.reads_all_lines |= has_empty_delimiter;
      options.is_supported &= letter == 'r' || letter == 'a' || has_empty_delimiter;
      if (strchr("dinNptu", letter) && i + 1 == option.length && options.names.count)
        options.names = shell_words_skip(options.names, 1);
    }
  }
  options.is_supported &= options.names.count > 0;
  return options;
}

static void assign_fields(ShellEvaluator *evaluator, const ReadOptions *options, ShellText line) {
  const char *separators = shell_get_field_separators(evaluator);
  line = trim_separators(line, separators);
  for (size_t i = 0; i < options->names.count; i++) {
    ShellValue value = {.is_array = options->is_array};
    if (!options->is_array)
      *ARRAY_PUSH(evaluator->arena, &value) =
          i + 1 < options->names.count ? consume_field(&line, separators) : line;
    while (options->is_array && line.length)
      *ARRAY_PUSH(evaluator->arena, &value) = consume_field(&line, separators);
    const char *name = get_variable_name(evaluator, options->names.items[i]);
    if (name) assign_value(evaluator, name, &(AssignedValue){.suffix = value});
  }
}

void shell_evaluate_read(ShellEvaluator *evaluator, ShellWords arguments) {
  const ReadOptions options = parse_read_options(arguments);
  ShellInput *input = evaluator->frame.input;
  if (input && options.is_supported && !input->is_position_unknown) {
    const ShellText text = input->text;
    const size_t end = options.reads_all_lines ? text.length : shell_text_find(text, "\n");
    ShellText line = shell_text_slice(text, 0, end);
    if (end && line.bytes[end - 1] == '\r') line.length--;
    /* Unknown text may contain separators and line breaks. */
    if ((shell_text_is_known(line) || (options.reads_all_lines && options.names.count == 1)) &&
        (options.is_raw || !memchr(line.bytes, '\\', line.length))) {
      assign_fields(evaluator, &options, line);
      input->text = shell_text_slice(text, end + (end < text.length), text.length);
      input->is_consumed = true;
      evaluator->status = shell_status_from_bool(end < text.length);
      return;
    }
  }
  if (input) input->is_position_unknown = true;
  shell_forget_variables(evaluator, options.names);
}
