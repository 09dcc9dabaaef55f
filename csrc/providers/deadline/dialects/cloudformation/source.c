#include "providers/deadline/dialects/cloudformation/source.h"

#include "eval/variables.h"
#include "mapping/expression.h"
#include "providers/deadline/dialects/cloudformation/deployment.h"
#include "providers/deadline/dialects/cloudformation/fleet.h"
#include "providers/deadline/dialects/cloudformation/names.h"

static const char *const section_names[] = {[CFN_NAME_PARAMETER_OR_RESOURCE] = "Parameters",
                                            [CFN_NAME_RESOURCE] = nullptr,
                                            [CFN_NAME_CONDITION] = "Conditions",
                                            [CFN_NAME_MAPPING] = "Mappings"};

typedef struct {
  Arena *arena;
  const LoopVariable *loop_variable;
  bool uses_unknown_variable;
  bool normalizes_references; /* Equivalent spellings get one form, so that they compare equal. */
} ConvertContext;

static const char *get_loop_variable_value(ConvertContext *context, const char *name) {
  for (const LoopVariable *variable = context->loop_variable; variable;
       variable = variable->outer) {
    if (!string_equal(variable->name, name)) continue;
    const char *value = node_format_scalar(context->arena, variable->value);
    context->uses_unknown_variable |= !value;
    return value;
  }
  return nullptr;
}

/* Substitutes ${NAME} and &{NAME}; the latter keeps only the value's letters and digits. */
static const char *substitute_loop_variables(ConvertContext *context, const char *text) {
  if (!context->loop_variable || !text) return text;
  Buffer out = buffer_make(context->arena);
  while (*text) {
    const size_t name_length =
        (*text == '$' || *text == '&') && text[1] == '{' ? strcspn(text + 2, "{}") : 0;
    const char *value = name_length && text[2 + name_length] == '}'
                            ? get_loop_variable_value(
                                  context, string_copy_slice(context->arena, text + 2, name_length))
                            : nullptr;
    if (!value) {
      buffer_append_char(&out, *text++);
      continue;
    }
    for (; *value; value++)
      if (*text == '$' || char_is_alphanumeric(*value)) buffer_append_char(&out, *value);
    text += name_length + strlen("${}");
  }
  return buffer_get_string(&out);
}

/* Returns an accel.ref with the source text of `scalar`, or nullptr if that text is canonical.
 * CloudFormation may use a number or a boolean as a string, so 012 and 1.10 must be preserved. */
static Node *make_verbatim_reference(Arena *arena, const Node *scalar) {
  if (scalar->kind == NODE_STRING || !node_format_scalar(arena, scalar)) return nullptr;
  Node canonical = *scalar;
  canonical.text = nullptr;
  if (!scalar->text || string_equal(scalar->text, node_format_scalar(arena, &canonical)))
    return nullptr;
  Node *expression = node_new(arena, NODE_MAP);
  node_add_string(arena, expression, EXPRESSION_UNQUOTED_KEY, scalar->text);
  return reference_new(arena, cloudformation_dialect.name, expression);
}

/* Replaces each nested accel.ref with its expression, because an accel.ref cannot contain another.
 */
static void inline_references(Node *expression) {
  for (Node *item = node_get_first_child(expression); item; item = item->next) {
    inline_references(item);
    if (item->source_expression_ref) node_replace(item, *item->source_expression_ref->first);
  }
}

/* Returns the Ref or Fn::GetAtt with a string argument that is equivalent to `call`, or `call`. */
static Node *normalize_reference(Arena *arena, Node *call) {
  const char *name = cloudformation_join_attribute_path(arena, call),
             *variable = string_strip_prefix(node_get_string(call, "Fn::Sub"), "${");
  const size_t length = variable ? strcspn(variable, "!}") : 0;
  if (length && string_equal(variable + length, "}"))
    name = string_copy_slice(arena, variable, length);
  if (!name) return call;
  Node *reference = node_new(arena, NODE_MAP);
  node_add_string(arena, reference, strchr(name, '.') ? "Fn::GetAtt" : "Ref", name);
  return reference;
}

/* Returns a copy of `value` in long form, with the Fn::ForEach variables substituted. */
static Node *convert_to_long_form(ConvertContext *context, const Node *value,
                                  bool is_sub_template) {
  Arena *arena = context->arena;
  const char *function_name = cloudformation_get_function_name(value);
  if (function_name) {
    Node argument = value->tag ? *value : *value->first;
    if (value->tag) argument.tag = nullptr;
    const char *loop_value = string_equal(function_name, "Ref")
                                 ? get_loop_variable_value(context, node_as_string(&argument))
                                 : nullptr;
    if (loop_value) return node_new_string(arena, loop_value);
    const bool is_unprefixed =
        string_equal(function_name, "Ref") || string_equal(function_name, "Condition");
    Node *call = node_new(arena, NODE_MAP);
    node_add(call, is_unprefixed ? function_name : string_format(arena, "Fn::%s", function_name),
             convert_to_long_form(context, &argument, string_equal(function_name, "Sub")));
    return context->normalizes_references ? normalize_reference(arena, call) : call;
  }
  if (!node_is_container(value)) {
    Node *scalar = node_shallow_copy(arena, value);
    scalar->source_expression_ref = make_verbatim_reference(arena, value);
    if (is_sub_template && node_as_string(value))
      scalar->text = substitute_loop_variables(context, value->text);
    return scalar;
  }
  Node *copy = node_new(arena, value->kind);
  NODE_FOREACH (item, value)
    node_add(copy, substitute_loop_variables(context, item->key),
             convert_to_long_form(context, item, is_sub_template && item == value->first));
  return copy;
}

static bool has_free_variables(const Node *expression) {
  NODE_FOREACH (item, expression)
    if (has_free_variables(item)) return true;
  const char *function_name = cloudformation_get_function_name(expression);
  if (string_equal(function_name, "Sub"))
    return !node_as_string(expression->first) || strstr(expression->first->text, "${");
  return string_equal(function_name, "Ref") || string_equal(function_name, "If") ||
         string_equal(function_name, "FindInMap");
}

/* Returns an accel.ref for the expression `original`, or nullptr if `resolved` is a constant. */
static Node *make_reference(ConvertContext context, const Node *original, const Node *resolved) {
  Arena *arena = context.arena;
  Node *expression = convert_to_long_form(&context, original, false);
  if (resolved && node_is_fully_known(resolved) && !has_free_variables(expression)) return nullptr;
  inline_references(expression);
  /* accel.ref has a shorthand for these two functions. */
  const char *name = node_get_string(expression, "Ref"),
             *attribute = node_get_string(expression, "Fn::GetAtt");
  if (expression->count == 1 &&
      ((name && !strchr(name, '.')) || (attribute && strchr(attribute, '.'))))
    expression = node_shallow_copy(arena, expression->first);
  if (context.uses_unknown_variable || !node_is_fully_known(expression))
    return reference_new_unrenderable(
        arena, "the value depends on a collection of Fn::ForEach that is not known",
        original->location);
  return reference_new(arena, cloudformation_dialect.name, expression);
}

static void attach_verbatim_references(Arena *arena, Node *value) {
  for (Node *item = node_get_first_child(value); item; item = item->next) {
    if (!node_is_container(item))
      item->source_expression_ref = make_verbatim_reference(arena, item);
    attach_verbatim_references(arena, item);
  }
}

static void attach_references(ConvertContext context, const Node *original, Node *resolved) {
  /* AWS::NoValue removes items, and Fn::Transform makes a whole map unknown. */
  if (cloudformation_get_function_name(original) || resolved->kind != original->kind ||
      (original->kind == NODE_LIST && original->count != resolved->count)) {
    resolved->source_expression_ref = make_reference(context, original, resolved);
    attach_verbatim_references(context.arena, resolved);
    return;
  }
  if (!node_is_container(original))
    resolved->source_expression_ref = make_verbatim_reference(context.arena, original);
  Node *resolved_item = node_get_first_child(resolved);
  NODE_FOREACH (item, original) {
    if (resolved_item && resolved_item->key == item->key) {
      attach_references(context, item, resolved_item);
      resolved_item = resolved_item->next;
      continue;
    }
    Node *omitted_item = node_add(resolved, item->key, node_new(context.arena, NODE_NULL));
    omitted_item->location = item->location;
    omitted_item->source_expression_ref = make_reference(context, item, nullptr);
  }
}

void cloudformation_attach_references(const CfnTemplateIndex *template_index,
                                      const CloudFormationResource *fleet) {
  if (fleet->properties)
    attach_references((ConvertContext){template_index->context->arena, fleet->loop_variable, false,
                                       template_index->context->reads_deployment_details},
                      node_get(fleet->declaration, "Properties"), (Node *)fleet->properties);
}

typedef struct {
  CfnTemplateIndex *template_index;
  const char *output_name;
  const Node *output;
} OutputIndexer;

static void index_output(CfnNameKind kind, const char *logical_id, void *data) {
  const OutputIndexer *indexer = data;
  Arena *arena = indexer->template_index->context->arena;
  if (kind != CFN_NAME_PARAMETER_OR_RESOURCE && kind != CFN_NAME_RESOURCE) return;
  Node *outputs = (Node *)hash_map_get(&indexer->template_index->outputs_by_logical_id, logical_id);
  if (!outputs)
    hash_map_put(arena, &indexer->template_index->outputs_by_logical_id, logical_id,
                 outputs = node_new(arena, NODE_MAP));
  if (!outputs->last || outputs->last->key != indexer->output_name)
    node_add(outputs, indexer->output_name, node_shallow_copy(arena, indexer->output));
}

static Node *convert_declaration(Arena *arena, const Node *declaration) {
  return convert_to_long_form(&(ConvertContext){.arena = arena}, declaration, false);
}

/* A mapping may have an entry for each fleet, so it is converted here, and the fleets share it. */
CfnTemplateIndex cloudformation_index_template(ReadContext *context, const Node *document) {
  CfnTemplateIndex template_index = {.context = context, .document = document};
  for (size_t i = 0; i < COUNT_OF(section_names); i++) {
    const Node *section = node_get(document, section_names[i]);
    NODE_FOREACH (declaration, node_is(section, NODE_MAP) ? section : nullptr)
      hash_map_put(context->arena, &template_index.declarations,
                   string_format(context->arena, "%s/%s", section_names[i], declaration->key),
                   i == CFN_NAME_MAPPING ? convert_declaration(context->arena, declaration)
                                         : declaration);
  }
  const Node *outputs = node_get(document, "Outputs");
  NODE_FOREACH (output, node_is(outputs, NODE_MAP) ? outputs : nullptr) {
    OutputIndexer indexer = {&template_index, output->key,
                             convert_declaration(context->arena, output)};
    cloudformation_visit_names(&(CfnNameVisitor){context->arena, index_output, &indexer},
                               indexer.output);
  }
  return template_index;
}

typedef struct {
  const CfnTemplateIndex *template_index;
  CfnNameVisitor visitor;
  Node *outer_settings;
  HashMap visited_keys;
  /* The conditions whose references have not been visited yet. */
  ARRAY(const Node *) pending_conditions;
} DeclarationCollector;

static Node *get_or_add_section(DeclarationCollector *collector, const char *name) {
  Node *section = node_get(collector->outer_settings, name);
  return section ? section
                 : node_add_map(collector->visitor.arena, collector->outer_settings, name);
}

static void collect_declaration(CfnNameKind kind, const char *name, void *data) {
  DeclarationCollector *collector = data;
  const CfnTemplateIndex *template_index = collector->template_index;
  Arena *arena = template_index->context->arena;
  if (!name) {
    NODE_FOREACH (mapping, node_get(template_index->document, section_names[kind]))
      if (mapping->key) collect_declaration(kind, mapping->key, data);
    return;
  }
  if (!section_names[kind]) return;
  const char *key = string_format(arena, "%s/%s", section_names[kind], name);
  const Node *declaration = hash_map_get(&template_index->declarations, key);
  if (hash_map_put(arena, &collector->visited_keys, key, key) ||
      (!declaration && kind != CFN_NAME_PARAMETER_OR_RESOURCE))
    return;
  /* `false` prevents a Ref to a resource from becoming a parameter. */
  Node *copy = !declaration               ? node_new_boolean(arena, false)
               : kind == CFN_NAME_MAPPING ? node_shallow_copy(arena, declaration)
                                          : convert_declaration(arena, declaration);
  node_add(get_or_add_section(collector, section_names[kind]), name, copy);
  if (kind == CFN_NAME_CONDITION) *ARRAY_PUSH(arena, &collector->pending_conditions) = copy;
  if (kind != CFN_NAME_PARAMETER_OR_RESOURCE) return;
  const char *variable_value =
      node_format_scalar(arena, variables_find(template_index->context->variables, name));
  const char *parameter_type = node_get_string(copy, "Type");
  if (variable_value && parameter_type && !cloudformation_is_no_echo(copy) &&
      !string_strip_prefix(parameter_type, "AWS::SSM::"))
    node_set(copy, "Default", node_new_string(arena, variable_value));
}

Node *cloudformation_collect_outer_settings(const CfnTemplateIndex *template_index,
                                            const CloudFormationResource *fleet) {
  Arena *arena = template_index->context->arena;
  DeclarationCollector collector = {.template_index = template_index,
                                    .outer_settings = node_new(arena, NODE_MAP)};
  collector.visitor = (CfnNameVisitor){arena, collect_declaration, &collector};
  const Node *resource =
      convert_to_long_form(&(ConvertContext){.arena = arena, .loop_variable = fleet->loop_variable},
                           fleet->declaration, false);
  NODE_FOREACH (member, resource) {
    if (string_equal(member->key, "Type") || string_equal(member->key, "Properties")) continue;
    Node *value = string_equals_any(member->key, cloudformation_resource_attribute_keys)
                      ? node_shallow_copy(arena, member)
                      : node_new_unknown(arena,
                                         string_format(arena, "the resource attribute %s",
                                                       string_quote(arena, member->key)),
                                         "remove it, or correct its name");
    if (value->kind == NODE_UNKNOWN) value->location = node_get_key_location(fleet->declaration);
    node_add(collector.outer_settings, member->key, value);
  }
  cloudformation_visit_resource_names(&collector.visitor, resource);
  const char *logical_id = cloudformation_expand_logical_id(arena, fleet);
  const Node *outputs =
      logical_id ? hash_map_get(&template_index->outputs_by_logical_id, logical_id) : nullptr;
  if (outputs &&
      !node_equal(outputs, cloudformation_make_default_outputs(arena, logical_id, resource))) {
    node_add(collector.outer_settings, "Outputs", node_shallow_copy(arena, outputs));
    NODE_FOREACH (output, outputs) cloudformation_visit_resource_names(&collector.visitor, output);
  }
  for (size_t i = 0; i < collector.pending_conditions.count; i++)
    cloudformation_visit_names(&collector.visitor, collector.pending_conditions.items[i]);
  const Node *transform = node_get(template_index->document, "Transform");
  if (transform)
    node_add(collector.outer_settings, transform->key, node_shallow_copy(arena, transform));
  return collector.outer_settings;
}

const char *cloudformation_expand_logical_id(Arena *arena, const CloudFormationResource *fleet) {
  ConvertContext context = {.arena = arena, .loop_variable = fleet->loop_variable};
  const char *logical_id = substitute_loop_variables(&context, fleet->declaration->key);
  return context.uses_unknown_variable ? nullptr : logical_id;
}
