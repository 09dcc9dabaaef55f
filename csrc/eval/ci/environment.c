#include "eval/ci/environment.h"

#include <strings.h>

#include "base/limits.h"
#include "eval/variables.h"
#include "syntax/shell/shell.h"

/* Budget cost of a reference, in addition to its bytes. */
enum { REFERENCE_OVERHEAD_BYTES = 64, MAX_EXPRESSION_LENGTH = 1000 };

typedef struct {
  const Node *node;
  size_t prefix_length; /* Of "NAME=", if the node is such a string. */
  bool is_being_expanded;
} CiVariable;

bool ci_consume_budget(CiEvaluator *evaluator, SourceLocation location, size_t cost) {
  cost += REFERENCE_OVERHEAD_BYTES;
  if (!evaluator->limit_location.source &&
      (cost > evaluator->budget || evaluator->depth >= MAX_NESTING_DEPTH))
    evaluator->limit_location = location_resolve(location);
  if (evaluator->limit_location.source) return false;
  evaluator->budget -= cost;
  return true;
}

const Node *ci_resolve_reference(CiEvaluator *evaluator, const Node *node) {
  if (!node_is(node, NODE_LIST) || !string_equal(node->tag, "!reference")) return node;
  const Node *target = nullptr;
  NODE_FOREACH (key, node) {
    if (key->kind != NODE_STRING ||
        !ci_consume_budget(evaluator, node->location, node_get_child_count(target)))
      return node;
    target = target ? node_get(target, key->text)
                    : hash_map_get(&evaluator->top_level_members, key->text);
    if (!target) return node;
  }
  return target ? target : node;
}

static CiMatrix *select_matrix(Arena *arena, const Node *map, CiMatrix *inherited) {
  const char *condition = node_get_string(map, "if");
  if (condition && (strstr(condition, "matrix") || strstr(condition, "env."))) return nullptr;
  const Node *node = node_get(node_get(map, "strategy"), "matrix");
  if (!node) return inherited;
  CiMatrix *matrix = ARENA_NEW(arena, CiMatrix);
  matrix->node = node;
  return matrix;
}

bool ci_advance_matrix(CiEvaluator *evaluator) {
  CiMatrix *matrix = evaluator->scope->matrix;
  if (!matrix) return false;
  const bool has_next = matrix->is_used && matrix->index + 1 < matrix->combinations.count &&
                        !evaluator->limit_location.source;
  matrix->index = has_next ? matrix->index + 1 : 0;
  matrix->is_used = false;
  return has_next;
}

void ci_enter_scope(CiEvaluator *evaluator, const Node *map) {
  CiScope *scope = ARENA_NEW(evaluator->arena, CiScope);
  const CiScope inherited = evaluator->scope ? *evaluator->scope : (CiScope){};
  const char *shell = node_get_string(map, "shell"), *runner = node_get_string(map, "runs-on");
  if (!shell) shell = node_get_string(node_get(node_get(map, "defaults"), "run"), "shell");
  if (!shell) shell = inherited.shell;
  if (!shell && runner && string_strip_prefix(runner, "windows")) shell = "pwsh";
  const Node *automap = node_get(map, "automapSubstitutions");
  if (!automap) automap = node_get(node_get(map, "options"), "automapSubstitutions");
  *scope =
      (CiScope){.parent = evaluator->scope,
                .map = map,
                .shell = shell,
                .matrix = select_matrix(evaluator->arena, map, inherited.matrix),
                .maps_substitutions_to_environment =
                    node_is(automap, NODE_BOOLEAN) ? automap->boolean
                                                   : inherited.maps_substitutions_to_environment};
  evaluator->scope = scope;
}

static void declare(Arena *arena, HashMap *variables, const char *name, CiVariable variable) {
  CiVariable *copy = ARENA_NEW(arena, CiVariable);
  *copy = variable;
  hash_map_put(arena, variables, name, copy);
}

/* Accepts {NAME: value}, {NAME: {value: value}}, ["NAME=value"] and [{name: NAME, value: value}].
 */
static void declare_all(CiEvaluator *evaluator, HashMap *variables, const Node *declarations) {
  Arena *arena = evaluator->arena;
  declarations = ci_resolve_reference(evaluator, declarations);
  if (declarations && !ci_consume_budget(evaluator, declarations->location,
                                         node_get_child_count(declarations) * sizeof(CiVariable)))
    return;
  NODE_FOREACH (item, declarations) {
    const char *name = item->key ? item->key : node_get_string(item, "name");
    const char *text = node_as_string(item), *equals_sign = text ? strchr(text, '=') : nullptr;
    const Node *definition = ci_resolve_reference(evaluator, item);
    const Node *value = node_get(definition, "value");
    if (name) {
      declare(arena, variables, name, (CiVariable){.node = value ? value : definition});
    } else if (equals_sign) {
      const size_t length = (size_t)(equals_sign - text);
      declare(arena, variables, string_copy_slice(arena, text, length),
              (CiVariable){.node = item, .prefix_length = length + 1});
    }
  }
}

static void index_scope(CiEvaluator *evaluator, CiScope *scope) {
  Arena *arena = evaluator->arena;
  const Node *map = scope->map, *options = node_get(map, "options");
  scope->is_indexed = true;
  declare_all(evaluator, &scope->substitutions, node_get(map, "substitutions"));
  declare_all(evaluator, &scope->environment, node_get(options, "env"));
  declare_all(evaluator, &scope->environment, node_get(map, "variables"));
  declare_all(evaluator, &scope->environment, node_get(map, "env"));
  /* In GitHub Actions and GitLab, `environment` is a deployment target, which has a name. */
  if (!node_get(node_get(map, "environment"), "name"))
    declare_all(evaluator, &scope->environment, node_get(map, "environment"));
  /* These override a variable in some runs. Their values are containers, so they are unknown. */
  NODE_FOREACH (combination, node_get(node_get(map, "parallel"), "matrix"))
    NODE_FOREACH (member, node_is(combination, NODE_MAP) ? combination : nullptr)
      declare(arena, &scope->environment, member->key, (CiVariable){.node = combination});
  NODE_FOREACH (rule, node_get(map, "rules"))
    NODE_FOREACH (member, node_get(rule, "variables"))
      if (member->key) declare(arena, &scope->environment, member->key, (CiVariable){.node = rule});
}

/* A variable whose value names itself refers to the one that it shadows. */
static CiVariable *find_variable(CiEvaluator *evaluator, const char *name, bool is_substitution) {
  static const Node unknown_value = {.kind = NODE_UNKNOWN};
  for (CiScope *scope = evaluator->scope; scope; scope = scope->parent) {
    if (!scope->is_indexed) index_scope(evaluator, scope);
    CiVariable *variable = (CiVariable *)hash_map_get(
        is_substitution ? &scope->substitutions : &scope->environment, name);
    if (!variable || variable->is_being_expanded) continue;
    if (scope != evaluator->scope && hash_map_get(&evaluator->reassigned_names, name))
      variable->node = &unknown_value;
    return variable;
  }
  return nullptr;
}

static const Source *decode_scalar(Arena *arena, const Node *node, const char *text) {
  SourceBuilder builder = source_builder_make(arena, node->location);
  source_builder_append_literal(&builder, text, node->location);
  return source_builder_finish(&builder);
}

static void append_expanded(CiEvaluator *evaluator, SourceBuilder *out, const Source *text,
                            size_t offset, CiExpansion expansion);

static void append_variable(CiEvaluator *evaluator, SourceBuilder *out, CiVariable *variable,
                            const char *name, SourceLocation reference) {
  const char *text = variable ? node_format_scalar(evaluator->arena, variable->node) : nullptr;
  if (!text || variables_find(evaluator->supplied_variables, name)) {
    variables_append_supplied_value(out, evaluator->supplied_variables, "the variable", name,
                                    reference);
    return;
  }
  if (!ci_consume_budget(evaluator, reference, strlen(text))) return;
  evaluator->depth++;
  variable->is_being_expanded = true;
  append_expanded(evaluator, out, decode_scalar(evaluator->arena, variable->node, text),
                  variable->prefix_length, CI_EXPAND_VARIABLES);
  variable->is_being_expanded = false;
  evaluator->depth--;
}

/* Returns the length of the expression of GitHub Actions, GitLab or CircleCI at `text`, or 0. */
static size_t measure_expression(const char *text) {
  const char *closing =
      string_strip_prefix(text, "${{")   ? "}}"
      : string_strip_prefix(text, "$[[") ? "]]"
      : string_strip_prefix(text, "<< parameters.") || string_strip_prefix(text, "<< pipeline.")
          ? ">>"
          : nullptr;
  const char *end =
      closing ? memmem(text, strnlen(text, MAX_EXPRESSION_LENGTH), closing, 2) : nullptr;
  return end ? (size_t)(end - text) + 2 : 0;
}

/* Returns the values of the current job of the scope's matrix, or nullptr if they are not known. */
static const Node *use_matrix_combination(CiEvaluator *evaluator, SourceLocation reference) {
  CiMatrix *matrix = evaluator->scope->matrix;
  if (!matrix) return nullptr;
  if (!matrix->is_expanded && !evaluator->limit_location.source) {
    size_t value_count;
    matrix->combinations = ci_expand_matrix(evaluator->arena, matrix->node, &value_count);
    matrix->is_expanded = true;
    ci_consume_budget(evaluator, reference, value_count * REFERENCE_OVERHEAD_BYTES);
  }
  matrix->is_used = true;
  return matrix->combinations.count ? matrix->combinations.items[matrix->index] : nullptr;
}

/* Appends the value of `name`, such as "matrix.pool.gpu". A key that the job lacks is empty. */
static void append_matrix_value(CiEvaluator *evaluator, SourceBuilder *out, const char *name,
                                SourceLocation reference) {
  const Node *value = use_matrix_combination(evaluator, reference);
  const StringList keys = string_split(evaluator->arena, name, ".");
  for (size_t i = 1; i < keys.count && value; i++) {
    const bool is_map = value->kind == NODE_MAP && !strpbrk(keys.items[i], "[*|&=!<>");
    const Node *member = nullptr;
    NODE_FOREACH (candidate, is_map ? value : nullptr)
      if (strcasecmp(candidate->key, keys.items[i]) == 0) member = candidate;
    if (is_map && !member && !variables_find(evaluator->supplied_variables, name)) return;
    value = member;
  }
  append_variable(evaluator, out, value ? &(CiVariable){.node = value} : nullptr, name, reference);
}

static void append_expression(CiEvaluator *evaluator, SourceBuilder *out,
                              SourceLocation reference) {
  Arena *arena = evaluator->arena;
  const StringList words = string_split(
      arena, string_copy_slice(arena, location_get_text(reference) + 3, reference.length - 5),
      " \t\n");
  if (words.count != 1 || strpbrk(words.items[0], "'(")) {
    source_builder_append_unknown(out, "an expression of the CI file", nullptr, reference);
    return;
  }
  if (string_strip_prefix(words.items[0], "matrix.")) {
    append_matrix_value(evaluator, out, words.items[0], reference);
    return;
  }
  const char *name = string_strip_prefix(words.items[0], "env.");
  append_variable(evaluator, out, name ? find_variable(evaluator, name, false) : nullptr,
                  name ? name : words.items[0], reference);
}

/* Appends the value of the $NAME, ${NAME} or $(NAME) at `dollar_sign`. Returns its length, or 0 if
 * the service leaves it to the shell. */
static size_t append_reference(CiEvaluator *evaluator, SourceBuilder *out, const Source *text,
                               const char *dollar_sign, CiExpansion expansion) {
  const bool is_enclosed = dollar_sign[1] == '{' || dollar_sign[1] == '(';
  const char *name_start = dollar_sign + 1 + is_enclosed;
  const size_t name_length = shell_measure_name(name_start);
  if (!name_length) return 0;
  const size_t length = is_enclosed ? shell_measure_expansion(dollar_sign) : name_length + 1;
  const SourceLocation reference = location_from_range(text, dollar_sign, dollar_sign + length);
  const char *name = string_copy_slice(evaluator->arena, name_start, name_length);
  CiVariable *variable = find_variable(evaluator, name, true);
  if (!variable && expansion != CI_EXPAND_VARIABLES) return 0;
  if (is_enclosed && length != name_length + strlen("${}"))
    source_builder_append_unknown(out, "an expression of the CI file", nullptr, reference);
  else
    append_variable(evaluator, out, variable ? variable : find_variable(evaluator, name, false),
                    name, reference);
  return length;
}

static void append_expanded(CiEvaluator *evaluator, SourceBuilder *out, const Source *text,
                            size_t offset, CiExpansion expansion) {
  auto const append_copy =
      evaluator->depth ? source_builder_append_shared_copy : source_builder_append_copy;
  while (offset < text->length) {
    const char *cursor = text->text + offset;
    size_t length = measure_expression(cursor);
    const bool may_be_reference = *cursor == '$' && expansion != CI_EXPAND_EXPRESSIONS;
    if (length) {
      append_expression(evaluator, out, location_from_range(text, cursor, cursor + length));
    } else if (may_be_reference && cursor[1] == '$') {
      append_copy(out, text, offset + 1, 1);
      length = 2;
    } else if (may_be_reference) {
      length = append_reference(evaluator, out, text, cursor, expansion);
    }
    if (!length) {
      length = 1 + strcspn(cursor + 1, "$<");
      append_copy(out, text, offset, length);
    }
    offset += length;
  }
}

const Source *ci_expand(CiEvaluator *evaluator, const Node *node, CiExpansion expansion) {
  SourceBuilder builder = source_builder_make(evaluator->arena, node->location);
  const char *text = node_format_scalar(evaluator->arena, node);
  if (text && ci_consume_budget(evaluator, node->location, strlen(text)))
    append_expanded(evaluator, &builder, decode_scalar(evaluator->arena, node, text), 0, expansion);
  else
    source_builder_append_unknown(
        &builder, node->kind == NODE_UNKNOWN ? node->text : "a value of the CI file", nullptr,
        node->location);
  return source_builder_finish(&builder);
}

const Source *ci_find_environment_variable(const char *name, void *data) {
  CiEvaluator *evaluator = data;
  CiVariable *variable = find_variable(evaluator, name, false);
  if (!variable) {
    variable = find_variable(evaluator, name, true);
    if (!variable || !evaluator->scope->maps_substitutions_to_environment) return nullptr;
  }
  const SourceLocation location =
      variable->node->location.source ? variable->node->location : evaluator->scope->map->location;
  SourceBuilder value = source_builder_make(evaluator->arena, location);
  append_variable(evaluator, &value, variable, name, location);
  return source_builder_finish(&value);
}

void ci_record_reassignments(CiEvaluator *evaluator, const char *script) {
  if (!strstr(script, "GITHUB_ENV")) return;
  for (size_t length; *script; script += length ? length : 1) {
    length = shell_measure_name(script);
    if (length && (script[length] == '=' || script[length] == '<'))
      hash_map_add_key(evaluator->arena, &evaluator->reassigned_names,
                       string_copy_slice(evaluator->arena, script, length));
  }
}
