#include "eval/terraform/rebase.h"

#include "base/limits.h"
#include "eval/terraform/module.h"
#include "eval/terraform/term.h"

/* Inlining locals can double the size of an expression at each step. The limit for a variable is
 * higher, since usually only one of its items is printed. */
enum { MAX_PRINTED_TERMS = 100 * 1000, MAX_VARIABLE_TERMS = 5 * 1000 * 1000 };

typedef struct {
  TfRun *run;
  const TfIteration *iterations;
  int depth;
} Rebaser;

static HclExpression *rebase_term(Rebaser *rebaser, const TfScope *scope,
                                  const TfLoopName *loop_names, const HclExpression *term);

static TfTermSummary summarize_term(TfRun *run, const HclExpression *term, size_t max_term_count) {
  TfTermSummary summary = {.max_term_count = max_term_count};
  tf_term_summarize(run, &summary, term);
  return summary;
}

static bool is_constant_term(TfRun *run, const HclExpression *term) {
  const TfTermSummary summary = summarize_term(run, term, MAX_VARIABLE_TERMS);
  return !summary.has_references && !summary.unwritable_reason;
}

static const TfScope *find_binding(const TfScope *scope, const char *name) {
  while (scope && !string_equal(scope->name, name)) scope = scope->outer;
  return scope;
}

/* Rebases `each`, `count` or an iterator to an object of its key and value. */
static HclExpression *rebase_loop_variable(Rebaser *rebaser, const TfScope *binding) {
  TfRun *run = rebaser->run;
  const TfIteration *iteration = rebaser->iterations;
  while (iteration && iteration->scope != binding) iteration = iteration->outer;
  if (iteration && iteration->is_loop_preserved)
    return tf_term_new(run, HCL_IDENTIFIER, binding->name, nullptr);
  const TfValue *key = tf_get_member(run, binding->value, "key");
  if (tf_value_is_printable(binding->value) || !iteration || !iteration->collection || !key)
    return tf_term_from_value(run, binding->value, nullptr);
  const HclExpression *collection =
      rebase_term(rebaser, binding->outer, nullptr, iteration->collection);
  HclExpression *value_key = tf_term_new(run, HCL_STRING, "value", nullptr);
  value_key->next = tf_term_select_item(run, collection, tf_term_from_value(run, key, nullptr));
  return tf_term_from_value(run, binding->value, tf_term_new(run, HCL_OBJECT, nullptr, value_key));
}

static HclExpression *wrap_sensitive(TfRun *run, HclExpression *term) {
  return tf_term_new(run, HCL_CALL, "sensitive", term);
}

/* Rebases the module call's argument for `name`, converted as the variable's declaration specifies.
 */
static HclExpression *rebase_module_variable(Rebaser *rebaser, TfModule *module, const char *name) {
  TfRun *run = rebaser->run;
  const TfValue *value = tf_resolve_reference(run, module, "var", name);
  const HclExpression *argument = hcl_get_attribute(module->call_instance->block->body, name);
  if (!argument) return tf_term_from_value(run, value, nullptr);
  HclExpression *term = rebase_term(rebaser, module->call_instance->scope, nullptr, argument);
  if (tf_value_is_printable(value) && is_constant_term(run, term))
    return tf_term_from_value(run, value, nullptr);
  const TfVariableDeclaration variable = tf_get_variable_declaration(module, name);
  if (variable.default_value && !variable.is_nullable)
    term = tf_term_apply_default(run, term, variable.default_value);
  if (variable.type)
    term = tf_term_apply_type(run, term, variable.type,
                              tf_evaluate(run, module->call_instance->scope, argument));
  return variable.is_sensitive ? wrap_sensitive(run, term) : term;
}

/* Rebases a variable or a local of a called module, and caches the result. */
static HclExpression *rebase_variable_or_local(Rebaser *rebaser, TfModule *module,
                                               const char *prefix, const char *name) {
  TfRun *run = rebaser->run;
  const HclExpression *cached = hash_map_get(
      &module->rebase_cache, string_format(run->current_heap->arena, "%s.%s", prefix, name));
  if (cached) return tf_term_shallow_copy(run, cached);
  TfHeap *saved_heap = run->current_heap;
  run->current_heap = &run->persistent_heap;
  const HclExpression *local = hash_map_get(&module->source->locals, name);
  HclExpression *term = string_equal(prefix, "var") ? rebase_module_variable(rebaser, module, name)
                        : local
                            ? rebase_term(rebaser, &module->scope, nullptr, local)
                            : tf_term_new_unwritable(run, "the module does not declare this local");
  /* Folds the constant. Otherwise each use would repeat the whole computation to select one item.
   */
  if (local && term->kind > HCL_IDENTIFIER && !string_equal(prefix, "var") &&
      is_constant_term(run, term))
    term = tf_term_from_value(run, tf_resolve_reference(run, module, prefix, name), term);
  tf_term_build_item_index(run, term);
  tf_cache_put(run, &module->rebase_cache,
               string_format(run->current_heap->arena, "%s.%s", prefix, name), term);
  run->current_heap = saved_heap;
  return tf_term_shallow_copy(run, term);
}

static HclExpression *make_inaccessible_reference(TfRun *run, const char *prefix,
                                                  const char *name) {
  return tf_term_new_unwritable(
      run, string_format(tf_reserve_memory(run, strlen(prefix) + strlen(name)),
                         "%s.%s is inside a module, so the root module cannot refer to it", prefix,
                         name));
}

/* Rebases a resource's argument or a module's output inside a called module. Returns nullptr if it
 * is not set. */
static HclExpression *rebase_instance_attribute(Rebaser *rebaser, TfInstance *instance,
                                                const char *name) {
  const TfAttributeDefinition attribute =
      tf_find_attribute_definition(rebaser->run, instance, name);
  if (!attribute.expression) return nullptr;
  HclExpression *term = rebase_term(rebaser, attribute.scope, nullptr, attribute.expression);
  return attribute.is_sensitive ? wrap_sensitive(rebaser->run, term) : term;
}

static bool is_user_supplied(const TfWalker *walker, const TfModule *module, const char *name) {
  return hash_map_get(&walker->supplied_variables, name) ||
         hash_map_get(&walker->variable_file_values.expressions, name) ||
         hash_map_get(&module->variable_file_values.expressions, name);
}

/* Rebases `prefix.name`, where `prefix` is var, local, path, a resource type or similar. */
static HclExpression *rebase_reference(Rebaser *rebaser, TfModule *module, const char *prefix,
                                       const char *name) {
  TfRun *run = rebaser->run;
  const bool inlines_root_values = run->walker->query->inlines_root_values;
  if (module->call_instance ? string_equal(prefix, "var") || string_equal(prefix, "local")
                            : inlines_root_values && string_equal(prefix, "local"))
    return rebase_variable_or_local(rebaser, module, prefix, name);
  HclExpression *original_reference = tf_term_new(
      run, HCL_ATTRIBUTE_ACCESS, name, tf_term_new(run, HCL_IDENTIFIER, prefix, nullptr));
  if ((string_equal(prefix, "var") &&
       (inlines_root_values || is_user_supplied(run->walker, module, name))) ||
      (module->call_instance && string_equal(prefix, "path") && string_equal(name, "module")))
    return tf_term_from_value(run, tf_resolve_reference(run, module, prefix, name),
                              original_reference);
  const bool is_global = string_equal(prefix, "terraform") || string_equal(prefix, "tofu") ||
                         string_equal(prefix, "self") || string_equal(prefix, "path");
  return !module->call_instance || is_global ? original_reference
                                             : make_inaccessible_reference(run, prefix, name);
}

static HclExpression *rebase_attribute(Rebaser *rebaser, const TfScope *scope,
                                       const TfLoopName *loop_names, const HclExpression *term) {
  TfRun *run = rebaser->run;
  const HclExpression *object = term->first_operand;
  if (object->kind == HCL_IDENTIFIER && !tf_loop_names_contain(loop_names, object->text) &&
      !find_binding(scope, object->text))
    return rebase_reference(rebaser, scope->module, object->text, term->text);
  const HclExpression *rebased_object = rebase_term(rebaser, scope, loop_names, object);
  const TfInstance *instance = tf_term_is_unwritable(rebased_object) && !loop_names
                                   ? tf_find_referenced_instance(run, scope, term)
                                   : nullptr;
  HclExpression *expression =
      instance ? rebase_instance_attribute(rebaser, (TfInstance *)instance, term->text) : nullptr;
  return expression ? expression : tf_term_select_attribute(run, rebased_object, term->text);
}

/* Rebases a conditional, and drops a branch that is not taken and is unwritable. Any other branch
 * is kept, since it may affect the result's type. */
static HclExpression *rebase_conditional(Rebaser *rebaser, const TfScope *scope,
                                         const TfLoopName *loop_names, const HclExpression *term) {
  TfRun *run = rebaser->run;
  HclExpression *condition = rebase_term(rebaser, scope, loop_names, term->first_operand);
  HclExpression *if_true = rebase_term(rebaser, scope, loop_names, term->first_operand->next);
  HclExpression *if_false =
      rebase_term(rebaser, scope, loop_names, term->first_operand->next->next);
  const TfValue *condition_value =
      is_constant_term(run, condition) ? tf_evaluate(run, nullptr, condition) : nullptr;
  if (condition_value && condition_value->kind == TF_BOOL &&
      summarize_term(run, condition_value->boolean ? if_false : if_true, MAX_PRINTED_TERMS)
          .unwritable_reason)
    return condition_value->boolean ? if_true : if_false;
  condition->next = if_true;
  if_true->next = if_false;
  return tf_term_new(run, HCL_CONDITIONAL, nullptr, condition);
}

static HclExpression *rebase_operands(Rebaser *rebaser, const TfScope *scope,
                                      const TfLoopName *loop_names, const HclExpression *term) {
  HclExpression *copy = tf_term_shallow_copy(rebaser->run, term), **link = &copy->first_operand;
  for (const HclExpression *operand = term->first_operand; operand; operand = operand->next) {
    *link = rebase_term(rebaser, scope, loop_names, operand);
    link = &(*link)->next;
  }
  if (term->kind != HCL_FOR) return copy;
  HclLoop *loop = TF_NEW(rebaser->run, HclLoop);
  *loop = *term->loop;
  const TfLoopName key_name = {loop->key_name, loop_names},
                   body_names = {loop->value_name, &key_name};
  if (loop->key) loop->key = rebase_term(rebaser, scope, &body_names, loop->key);
  loop->value = rebase_term(rebaser, scope, &body_names, loop->value);
  if (loop->condition) loop->condition = rebase_term(rebaser, scope, &body_names, loop->condition);
  copy->loop = loop;
  return copy;
}

/* Returns `replacement`, or an unwritable term if it references a name that an enclosing loop
 * shadows. */
static HclExpression *reject_captured_names(TfRun *run, const TfLoopName *loop_names,
                                            HclExpression *replacement) {
  static const char *const reference_prefixes[] = {"var",    "local", "data",
                                                   "module", "path",  "terraform"};
  TfTermSummary summary = {.max_term_count = MAX_PRINTED_TERMS, .enclosing_loop_names = loop_names};
  for (size_t i = 0; i < COUNT_OF(reference_prefixes) && !summary.term_count; i++)
    if (tf_loop_names_contain(loop_names, reference_prefixes[i]))
      tf_term_summarize(run, &summary, replacement);
  return summary.unwritable_reason ? tf_term_new_unwritable(run, summary.unwritable_reason)
                                   : replacement;
}

static HclExpression *rebase_by_kind(Rebaser *rebaser, const TfScope *scope,
                                     const TfLoopName *loop_names, const HclExpression *term) {
  TfRun *run = rebaser->run;
  const HclExpression *first_operand = term->first_operand;
  const TfScope *binding;
  switch (term->kind) {
  case HCL_IDENTIFIER:
    binding =
        tf_loop_names_contain(loop_names, term->text) ? nullptr : find_binding(scope, term->text);
    return binding ? reject_captured_names(run, loop_names, rebase_loop_variable(rebaser, binding))
                   : tf_term_shallow_copy(run, term);
  case HCL_ATTRIBUTE_ACCESS:
    if (first_operand->kind == HCL_IDENTIFIER &&
        !tf_loop_names_contain(loop_names, first_operand->text))
      return reject_captured_names(run, loop_names,
                                   rebase_attribute(rebaser, scope, loop_names, term));
    return rebase_attribute(rebaser, scope, loop_names, term);
  case HCL_INDEX: {
    const HclExpression *collection = rebase_term(rebaser, scope, loop_names, first_operand);
    return tf_term_select_item(run, collection,
                               rebase_term(rebaser, scope, loop_names, first_operand->next));
  }
  case HCL_CONDITIONAL: return rebase_conditional(rebaser, scope, loop_names, term);
  default: return rebase_operands(rebaser, scope, loop_names, term);
  }
}

static HclExpression *rebase_term(Rebaser *rebaser, const TfScope *scope,
                                  const TfLoopName *loop_names, const HclExpression *term) {
  if (rebaser->depth == MAX_NESTING_DEPTH)
    return tf_term_new_unwritable(rebaser->run,
                                  "the expression nests too deeply, or depends on itself");
  tf_consume_steps(rebaser->run, 1);
  rebaser->depth++;
  HclExpression *rebased = rebase_by_kind(rebaser, scope, loop_names, term);
  rebaser->depth--;
  return rebased;
}

TfRebaseResult tf_print_verbatim(TfRun *run, const HclExpression *expression) {
  const TfTermSummary summary = summarize_term(run, expression, MAX_PRINTED_TERMS);
  if (summary.unwritable_reason) return (TfRebaseResult){.error = summary.unwritable_reason};
  Buffer text = tf_buffer_make(run);
  hcl_print_expression(&text, expression);
  tf_reserve_memory(run, text.capacity);
  return (TfRebaseResult){.text = buffer_get_string(&text), .is_constant = !summary.has_references};
}

TfRebaseResult tf_rebase_to_root_module(TfRun *run, const TfScope *scope,
                                        const TfIteration *iterations,
                                        const HclExpression *expression) {
  return tf_print_verbatim(run,
                           rebase_term(&(Rebaser){run, iterations, 0}, scope, nullptr, expression));
}

bool tf_is_constant_expression(TfRun *run, const TfScope *scope, const TfIteration *iterations,
                               const HclExpression *expression) {
  static const bool boolean_values[] = {false, true};
  const bool is_cacheable = scope == &scope->module->scope;
  HashMap *cache = &scope->module->rebase_cache;
  const bool *result = is_cacheable
                           ? hash_map_get(cache, string_format(run->current_heap->arena, "%p",
                                                               (const void *)expression))
                           : nullptr;
  if (result) return *result;
  result = &boolean_values[is_constant_term(
      run, rebase_term(&(Rebaser){run, iterations, 0}, scope, nullptr, expression))];
  if (!is_cacheable) return *result;
  TfHeap *saved_heap = run->current_heap;
  run->current_heap = &run->persistent_heap;
  tf_cache_put(run, cache, string_format(run->current_heap->arena, "%p", (const void *)expression),
               result);
  run->current_heap = saved_heap;
  return *result;
}
