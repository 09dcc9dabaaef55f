#include "eval/make/variables.h"

#include "base/limits.h"
#include "eval/make/text.h"
#include "eval/make/words.h"
#include "eval/variables.h"

typedef struct MakeBinding MakeBinding;
struct MakeBinding {
  SourceLocation value;      /* Has no source if it is not known. */
  const MakeBinding *prefix; /* An expanded binding whose value precedes `value`, or nullptr. */
  bool is_expanded;
  bool is_appended; /* To the value of `previous` or, without one, to that of the outer scope. */
  bool takes_precedence; /* Over the command line. */
  bool is_being_expanded;
  const MakeBranch *branch;
  size_t unread_include_count;
  MakeBinding *previous;
};

bool make_consume_budget(MakeEvaluator *evaluator, SourceLocation location, size_t cost) {
  if (!evaluator->limit_location.source &&
      (cost > evaluator->budget || evaluator->depth > MAX_NESTING_DEPTH))
    evaluator->limit_location = location_resolve(location);
  if (evaluator->limit_location.source) return false;
  evaluator->budget -= cost;
  return true;
}

/* Returns the binding of `name` in `*scope` or an ancestor, and sets `*scope` to that scope. */
static MakeBinding *find_binding(const MakeScope **scope, const char *name) {
  for (; *scope; *scope = (*scope)->parent) {
    MakeBinding *binding = (MakeBinding *)hash_map_get((*scope)->bindings, name);
    if (binding) return binding;
  }
  return nullptr;
}

bool make_is_assigned(const MakeEvaluator *evaluator, const char *name) {
  const MakeScope *scope = evaluator->scope;
  return find_binding(&scope, name) || evaluator->unread_include_count;
}

/* Returns whether `binding` is certainly in effect in the current branch. */
static bool is_certain(const MakeEvaluator *evaluator, const MakeBinding *binding) {
  const MakeBranch *branch = evaluator->branch;
  while (branch && branch != binding->branch) branch = branch->parent;
  return branch == binding->branch &&
         binding->unread_include_count == evaluator->unread_include_count;
}

static MakeBinding *add_binding(MakeEvaluator *evaluator, HashMap *bindings, const char *name) {
  MakeBinding *binding = ARENA_NEW(evaluator->arena, MakeBinding);
  binding->branch = evaluator->branch;
  binding->unread_include_count = evaluator->unread_include_count;
  binding->previous = (MakeBinding *)hash_map_put(evaluator->arena, bindings, name, binding);
  return binding;
}

/* Removes $(NAME) from the start of `assignment->value`, if it would expand to the stored value of
 * `previous`. Then NAME := $(NAME) x need not copy that value. */
static bool remove_self_reference(const MakeEvaluator *evaluator, const MakeBinding *previous,
                                  MakeAssignment *assignment) {
  const SourceLocation value = assignment->value;
  const MakeScope *scope = evaluator->scope;
  const size_t length = strlen(assignment->name) + strlen("$()");
  if (!previous || !previous->is_expanded || previous->is_appended || !value.length ||
      *location_get_text(value) != '$' || make_text_measure_reference(value) != length ||
      !make_text_equal(make_text_slice(value, 2, length - 1), assignment->name) ||
      !*assignment->name || strpbrk(assignment->name, " \t$:*<^?+|%") ||
      find_binding(&scope, assignment->name) != previous || !is_certain(evaluator, previous) ||
      (variables_use(evaluator->command_line, assignment->name) && !previous->takes_precedence))
    return false;
  assignment->value = make_text_skip(value, length);
  return true;
}

void make_assign(MakeEvaluator *evaluator, HashMap *bindings, MakeAssignment assignment) {
  const MakeBinding *previous = hash_map_get(bindings, assignment.name);
  if (previous && previous->takes_precedence && !assignment.overrides_command_line) return;
  const MakeOperator kind = assignment.operator_kind;
  if (kind == MAKE_DEFAULT && make_is_assigned(evaluator, assignment.name)) return;
  const bool is_expanded =
      kind == MAKE_SIMPLE || (kind == MAKE_APPEND && previous && previous->is_expanded);
  const bool has_prefix =
      kind == MAKE_SIMPLE && remove_self_reference(evaluator, previous, &assignment);
  if (is_expanded)
    assignment.value = location_from_source(make_expand(evaluator, assignment.value));
  MakeBinding *binding = add_binding(evaluator, bindings, assignment.name);
  if (kind != MAKE_COMPUTED) binding->value = assignment.value;
  binding->is_expanded = is_expanded;
  binding->prefix = has_prefix ? previous : nullptr;
  binding->is_appended = kind == MAKE_APPEND;
  binding->takes_precedence = assignment.overrides_command_line;
}

void make_bind_argument(MakeEvaluator *evaluator, HashMap *bindings, const char *name,
                        const Source *value) {
  MakeBinding *binding = add_binding(evaluator, bindings, name);
  binding->value = location_from_source(value);
  binding->is_expanded = binding->takes_precedence = true;
}

/* Concatenates the chain of prefixes into `binding->value`, so that only the first read traverses
 * it. */
static void concatenate_prefixes(MakeEvaluator *evaluator, MakeBinding *binding,
                                 SourceLocation reference) {
  SourceBuilder value = source_builder_make(evaluator->arena, binding->value);
  ARRAY(SourceLocation) parts = {}; /* In reverse order. */
  for (const MakeBinding *link = binding; link; link = link->prefix) {
    if (!make_consume_budget(evaluator, reference, link->value.length)) return;
    *ARRAY_PUSH(evaluator->arena, &parts) = link->value;
  }
  while (parts.count) {
    const SourceLocation part = parts.items[--parts.count];
    source_builder_append_shared_copy(&value, part.source, part.offset, part.length);
  }
  binding->value = location_from_source(source_builder_finish(&value));
  binding->prefix = nullptr;
}

static void append_binding(MakeEvaluator *evaluator, SourceBuilder *out, MakeBinding *binding,
                           const char *name, SourceLocation reference) {
  if (binding->prefix) concatenate_prefixes(evaluator, binding, reference);
  const SourceLocation value = binding->value;
  if (!value.source || binding->is_being_expanded || !is_certain(evaluator, binding)) {
    variables_append_unknown(out, "the variable", name, reference);
  } else if (!binding->is_expanded) {
    binding->is_being_expanded = true;
    make_append_expanded(evaluator, out, value, true);
    binding->is_being_expanded = false;
  } else if (make_consume_budget(evaluator, reference, value.length)) {
    source_builder_append_shared_copy(out, value.source, value.offset, value.length);
  }
}

void make_append_variable(MakeEvaluator *evaluator, SourceBuilder *out, const char *name,
                          SourceLocation reference) {
  const bool is_on_command_line = variables_use(evaluator->command_line, name);
  ARRAY(MakeBinding *) parts = {}; /* In reverse order. */
  const MakeScope *scope = evaluator->scope;
  MakeBinding *binding = find_binding(&scope, name);
  bool has_base_value = false;
  while (binding && !has_base_value && (binding->takes_precedence || !is_on_command_line) &&
         make_consume_budget(evaluator, reference, MAKE_STEP_OVERHEAD_BYTES)) {
    *ARRAY_PUSH(evaluator->arena, &parts) = binding;
    has_base_value = !binding->is_appended;
    if (!binding->previous) scope = scope->parent;
    binding = binding->previous ? binding->previous : find_binding(&scope, name);
  }
  const size_t start_length = out->text.length;
  if (!parts.count && !is_on_command_line && string_equal(name, "MAKE"))
    source_builder_append_string(out, "make", reference);
  else if (!has_base_value && (is_on_command_line || !parts.count))
    variables_append_supplied_value(out, evaluator->command_line, "the variable", name, reference);
  while (parts.count) {
    if (out->text.length > start_length) source_builder_append_string(out, " ", reference);
    append_binding(evaluator, out, parts.items[--parts.count], name, reference);
  }
}

/* Appends $(NAME:pattern=replacement), given its expanded `body`. Returns false if `body` has
 * another form, or if the result is not known. */
static bool append_substitution(MakeEvaluator *evaluator, SourceBuilder *out, SourceLocation body,
                                SourceLocation reference) {
  const size_t colon_index = make_text_find(body, ":");
  if (colon_index == body.length) return false;
  SourceBuilder words = source_builder_make(evaluator->arena, reference);
  make_append_variable(evaluator, &words,
                       make_text_to_string(evaluator->arena, make_text_slice(body, 0, colon_index)),
                       reference);
  return make_apply_substitution(evaluator, out,
                                 location_from_source(source_builder_finish(&words)),
                                 make_text_skip(body, colon_index + 1));
}

static void append_reference(MakeEvaluator *evaluator, SourceBuilder *out,
                             SourceLocation reference) {
  Arena *arena = evaluator->arena;
  const SourceLocation body = reference.length > 2
                                  ? make_text_slice(reference, 2, reference.length - 1)
                                  : make_text_skip(reference, 1);
  const size_t name_length = make_text_find(body, " \t");
  if (name_length && name_length < make_text_find(body, ":")) {
    make_append_function(evaluator, out,
                         make_text_to_string(arena, make_text_slice(body, 0, name_length)),
                         make_text_trim_start(make_text_skip(body, name_length)), reference);
    return;
  }
  const Source *name = make_expand(evaluator, body);
  const Node *unknown = location_find_unknown(arena, location_from_source(name));
  if (!unknown && append_substitution(evaluator, out, location_from_source(name), reference))
    return;
  if (unknown)
    source_builder_append_unknown(out, unknown->text, unknown->hint, unknown->location);
  else if (strpbrk(name->text, ":*<^?+|%"))
    source_builder_append_unknown(out, string_format(arena, "the reference $(%.80s)", name->text),
                                  nullptr, reference);
  else if (name->length)
    make_append_variable(evaluator, out, name->text, reference);
}

void make_append_expanded(MakeEvaluator *evaluator, SourceBuilder *out, SourceLocation text,
                          bool is_shared) {
  evaluator->depth++;
  while (text.length) {
    const char *start = location_get_text(text), *dollar_sign = memchr(start, '$', text.length);
    size_t length = dollar_sign ? (size_t)(dollar_sign - start) : text.length;
    const bool is_escape = length + 1 < text.length && start[length + 1] == '$';
    const SourceLocation rest = make_text_skip(text, length);
    const size_t reference_length = make_text_measure_reference(rest);
    if (!make_consume_budget(evaluator, text, length + reference_length + MAKE_STEP_OVERHEAD_BYTES))
      break;
    (is_shared ? source_builder_append_shared_copy
               : source_builder_append_copy)(out, text.source, text.offset, length + is_escape);
    if (reference_length && !is_escape)
      append_reference(evaluator, out, make_text_slice(rest, 0, reference_length));
    text = make_text_skip(rest, reference_length);
  }
  evaluator->depth--;
}

const Source *make_expand(MakeEvaluator *evaluator, SourceLocation text) {
  SourceBuilder builder = source_builder_make(evaluator->arena, text);
  make_append_expanded(evaluator, &builder, text, true);
  return source_builder_finish(&builder);
}
