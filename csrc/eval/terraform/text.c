#include "eval/terraform/text.h"

#include "eval/terraform/convert.h"
#include "eval/terraform/files.h"
#include "eval/terraform/module.h"

/* The approximate memory of a segment of a derived source. */
enum { SEGMENT_BYTES = 256 };

/* Returns the definition of `local.NAME` or `var.NAME`, or a zeroed value. */
static TfScopedExpression find_reference_definition(TfScopedExpression scoped) {
  const HclExpression *prefix = scoped.expression->first_operand;
  const char *name = scoped.expression->text;
  const TfModule *module = scoped.scope ? scoped.scope->module : nullptr;
  if (!module || prefix->kind != HCL_IDENTIFIER) return (TfScopedExpression){};
  if (string_equal(prefix->text, "local"))
    return (TfScopedExpression){&module->scope, hash_map_get(&module->source->locals, name)};
  const TfInstance *call = module->call_instance;
  if (!string_equal(prefix->text, "var") || !call) return (TfScopedExpression){};
  const TfVariableDeclaration variable = tf_get_variable_declaration(module, name);
  /* A declaration can change the argument, unless that is computed text. */
  const HclExpression *argument = hcl_get_attribute(call->block->body, name);
  const bool is_text =
      argument && (argument->kind == HCL_TEMPLATE ||
                   (argument->kind == HCL_CALL && string_equal(argument->text, "templatefile")));
  return (TfScopedExpression){call->scope, is_text && !variable.is_sensitive ? argument : nullptr};
}

static TfScopedExpression find_selected_branch(TfRun *run, TfScopedExpression scoped) {
  const HclExpression *condition = scoped.expression->first_operand;
  const TfValue *value = tf_convert_scalar(run, tf_evaluate(run, scoped.scope, condition), TF_BOOL);
  if (value->kind != TF_BOOL || tf_is_sensitive(value)) return (TfScopedExpression){};
  return (TfScopedExpression){scoped.scope,
                              value->boolean ? condition->next : condition->next->next};
}

TfScopedExpression tf_find_defining_expression(TfRun *run, TfScopedExpression scoped) {
  /* The bound ends a cycle of locals, which then evaluates to an unknown. */
  for (int depth = 0; depth < TF_MAX_MODULE_DEPTH; depth++) {
    TfScopedExpression definition = {};
    if (scoped.expression->kind == HCL_ATTRIBUTE_ACCESS)
      definition = find_reference_definition(scoped);
    else if (scoped.expression->kind == HCL_CONDITIONAL)
      definition = find_selected_branch(run, scoped);
    if (!definition.expression) break;
    scoped = definition;
  }
  return scoped;
}

static void charge_text(TfRun *run, size_t length) {
  tf_consume_steps_for_bytes(run, length);
  tf_reserve_memory(run, SEGMENT_BYTES + length);
}

void tf_append_value_text(TfRun *run, SourceBuilder *builder, const TfValue *value) {
  const TfValue *string = tf_convert_scalar(run, value, TF_STRING);
  SourceLocation origin = string->location;
  origin.literal_syntax = LITERAL_NONE; /* Other expressions may use the literal. */
  charge_text(run, string->kind == TF_STRING ? string->length : 0);
  if (string->kind != TF_STRING) {
    source_builder_append_unknown(builder, string->description, string->hint, origin);
  } else if (string->source_file && !(string->marks & TF_MARK_SENSITIVE)) {
    source_builder_append_shared_copy(builder, string->source_file, 0, string->length);
  } else {
    origin.is_sensitive = tf_is_sensitive(string);
    source_builder_append_literal(builder, string->text, origin);
  }
}

/* Appends the text between a template's interpolations. Its first characters must not be taken for
 * the opening delimiter of a literal. */
static void append_template_text(TfRun *run, SourceBuilder *builder, const HclExpression *part) {
  const char *text = part->text;
  SourceLocation origin = part->location;
  const char *source_text = origin.source->text;
  origin.literal_syntax = LITERAL_NONE;
  charge_text(run, strlen(text));
  for (; origin.length && *text == source_text[origin.offset] && strchr("\"'|<>", *text);
       origin.length--, text++)
    source_builder_append_shared_copy(builder, origin.source, origin.offset++, 1);
  source_builder_append_literal(builder, text, origin);
}

/* Appends the iterations of a `%{ for }` directive. Returns false if they are not known. */
static bool append_loop(TfRun *run, SourceBuilder *builder, const TfScope *scope,
                        const HclExpression *expression) {
  const HclLoop *loop = expression->loop;
  const TfValue *collection = tf_evaluate(run, scope, expression->first_operand);
  if (!tf_is_collection(collection) || tf_is_sensitive(collection)) return false;
  TF_FOREACH (entry, collection) {
    const TfScope key_scope =
        tf_bind_name(scope, loop->key_name, tf_get_entry_key(run, collection, entry));
    const TfScope iteration_scope = tf_bind_name(&key_scope, loop->value_name, entry->value);
    tf_append_expression_text(run, builder, (TfScopedExpression){&iteration_scope, loop->value});
  }
  return true;
}

static void append_template(TfRun *run, SourceBuilder *builder, const TfScope *scope,
                            const HclExpression *template) {
  for (const HclExpression *part = template->first_operand; part; part = part->next) {
    if (part->kind == HCL_STRING && !part->location.is_scalar)
      append_template_text(run, builder, part);
    else if (part->kind != HCL_SPREAD || !append_loop(run, builder, scope, part->first_operand))
      tf_append_expression_text(run, builder, (TfScopedExpression){scope, part});
  }
}

/* Appends `templatefile(path, variables)`. Returns false if the template cannot be read. */
static bool append_template_file(TfRun *run, SourceBuilder *builder, TfScopedExpression call) {
  const HclExpression *path_argument = call.expression->first_operand;
  const TfValue *path = tf_evaluate(run, call.scope, path_argument),
                *variables = tf_evaluate(run, call.scope, path_argument->next);
  if (path->kind != TF_STRING || tf_is_sensitive(path) || variables->kind != TF_MAP) return false;
  run->current_location = path_argument->location;
  const HclExpression *template =
      tf_read_template_file(run, run->walker->root_module->path, path->text);
  if (!template) return false;
  static const TfScope empty_scope = {.is_memoizable = true};
  const TfScope *scope = &empty_scope;
  TF_FOREACH (variable, variables) {
    TfScope *binding = TF_NEW(run, TfScope);
    *binding = tf_bind_name(scope, variable->key, variable->value);
    scope = binding;
  }
  if (template->kind == HCL_STRING)
    append_template_text(run, builder, template);
  else
    tf_append_expression_text(run, builder, (TfScopedExpression){scope, template});
  return true;
}

/* Appends `join(separator, [...])`. Returns false if the list is not a tuple constructor. */
static bool append_joined_items(TfRun *run, SourceBuilder *builder, TfScopedExpression call) {
  const HclExpression *separator = call.expression->first_operand;
  const TfScopedExpression list =
      tf_find_defining_expression(run, (TfScopedExpression){call.scope, separator->next});
  if (list.expression->kind != HCL_TUPLE) return false;
  const TfValue *separator_value = tf_evaluate(run, call.scope, separator);
  for (const HclExpression *item = list.expression->first_operand; item; item = item->next) {
    tf_append_expression_text(run, builder, (TfScopedExpression){list.scope, item});
    if (item->next) tf_append_value_text(run, builder, separator_value);
  }
  return true;
}

/* Returns false, with nothing appended, if the call must be evaluated as a whole. */
static bool append_call(TfRun *run, SourceBuilder *builder, TfScopedExpression call) {
  const char *name = call.expression->text;
  if (call.expression->operand_count != 2) return false;
  if (string_equal(name, "join")) return append_joined_items(run, builder, call);
  return string_equal(name, "templatefile") && append_template_file(run, builder, call);
}

void tf_append_expression_text(TfRun *run, SourceBuilder *builder, TfScopedExpression scoped) {
  tf_consume_steps(run, 1);
  const TfScopedExpression definition = tf_find_defining_expression(run, scoped);
  const HclExpression *expression = definition.expression;
  run->current_location = expression->location;
  if (++run->evaluation_depth > TF_MAX_EVALUATION_DEPTH)
    tf_raise_limit_error(run, "this text depends on a chain of more than %d values",
                         TF_MAX_EVALUATION_DEPTH);
  if (expression->kind == HCL_TEMPLATE) {
    append_template(run, builder, definition.scope, expression);
  } else if (expression->kind == HCL_STRING && expression == scoped.expression) {
    charge_text(run, strlen(expression->text));
    source_builder_append_literal(builder, expression->text, expression->location);
  } else if (expression->kind != HCL_CALL || !append_call(run, builder, definition)) {
    tf_append_value_text(run, builder, tf_evaluate(run, definition.scope, expression));
  }
  run->evaluation_depth--;
}
