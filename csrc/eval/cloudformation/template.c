#include "eval/cloudformation/template.h"

#include "base/strings.h"
#include "eval/cloudformation/literal_uses.h"
#include "eval/cloudformation/values.h"
#include "eval/variables.h"
#include "syntax/fix.h"

typedef struct {
  TemplateEvaluator evaluator;
  CloudFormationVisitor visitor;
} ResourceWalker;

static void visit_resource(ResourceWalker *walker, const Node *declaration) {
  TemplateEvaluator *evaluator = &walker->evaluator;
  ArenaMark mark = arena_get_mark(evaluator->arena);
  const Node *condition_name = template_resolve(evaluator, node_get(declaration, "Condition"));
  const Node *condition =
      condition_name ? template_evaluate_condition(evaluator, condition_name) : nullptr;
  CloudFormationResource resource = {
      .declaration = declaration,
      .loop_variable = evaluator->loop_variable,
      .properties = template_resolve(evaluator, node_get(declaration, "Properties")),
      .is_disabled = condition && condition->kind == NODE_BOOLEAN && !condition->boolean,
      .is_condition_unknown = node_is(condition, NODE_UNKNOWN),
  };
  if (!evaluator->is_limit_exceeded) walker->visitor.visit(&resource, walker->visitor.data);
  if (!walker->visitor.retain_memory) arena_release(evaluator->arena, mark);
}

/* Returns `resources` of `Fn::ForEach::Name: [identifier, collection, resources]`, or nullptr. */
static const Node *get_loop_body(const Node *member) {
  bool is_loop = string_strip_prefix(member->key, FOR_EACH_KEY_PREFIX) &&
                 node_is(member, NODE_LIST) && member->count == 3 &&
                 node_as_string(member->first) && member->last->kind == NODE_MAP;
  return is_loop ? member->last : nullptr;
}

/* Also accepts a typo of `resource_type`, which would otherwise hide the resource. */
static bool has_type(const Node *declaration, const char *resource_type) {
  FuzzyMatcher matcher = {.query = node_get_string(declaration, "Type")};
  if (!matcher.query) return false;
  if (string_equal(matcher.query, resource_type)) return true;
  fuzzy_matcher_add_candidate(&matcher, resource_type);
  return fuzzy_matcher_get_match(&matcher);
}

static void check_type_spelling(ResourceWalker *walker, const Node *type) {
  if (string_equal(type->text, walker->visitor.resource_type)) return;
  Findings *findings = walker->evaluator.findings;
  findings_add(findings, &rule_bad_value, type->location, "Type cannot be %s",
               string_quote(walker->evaluator.arena, type->text))
      ->pool_location = type->location;
  findings_set_hint(findings, "write %s", walker->visitor.resource_type);
  findings_propose_string_fix(findings, type, walker->visitor.resource_type,
                              fix_classify_spelling(type->text, walker->visitor.resource_type));
}

static bool contains_resource_type(const Node *resources, const char *resource_type) {
  NODE_FOREACH (member, resources)
    if (has_type(member, resource_type) ||
        contains_resource_type(get_loop_body(member), resource_type))
      return true;
  return false;
}

static void visit_resources(ResourceWalker *walker, const Node *resources);

/* Visits the body once per item. If the collection is unknown, visits it once with an unknown item.
 */
static void visit_loop(ResourceWalker *walker, const Node *loop) {
  TemplateEvaluator *evaluator = &walker->evaluator;
  const Node *collection = template_resolve(evaluator, loop->first->next);
  LoopVariable variable = {loop->first->text, nullptr, evaluator->loop_variable};
  evaluator->loop_variable = &variable;
  variable.value = node_is(collection, NODE_LIST) ? collection->first : collection;
  for (; variable.value && !evaluator->is_limit_exceeded; variable.value = variable.value->next)
    visit_resources(walker, loop->last);
  evaluator->loop_variable = variable.outer;
}

static void visit_resources(ResourceWalker *walker, const Node *resources) {
  NODE_FOREACH (member, resources) {
    if (!template_consume_budget(&walker->evaluator, member, 1)) return;
    if (has_type(member, walker->visitor.resource_type)) {
      check_type_spelling(walker, node_get(member, "Type"));
      visit_resource(walker, member);
    } else if (get_loop_body(member)) {
      visit_loop(walker, member);
    }
  }
}

void cloudformation_visit_resources(Arena *arena, const Node *document, Findings *findings,
                                    const Node *variables, CloudFormationVisitor visitor) {
  const Node *resources = node_get(document, "Resources");
  if (!node_is(resources, NODE_MAP) || !contains_resource_type(resources, visitor.resource_type))
    return;
  ResourceWalker walker = {{.arena = arena, .findings = findings, .parameter_overrides = variables},
                           visitor};
  NODE_FOREACH (variable, variables)
    if (node_get(node_get(document, "Parameters"), variable->key)) variable_mark_used(variable);
  template_init(&walker.evaluator, document);
  const size_t first_finding_index = findings->count;
  visit_resources(&walker, resources);
  cloudformation_find_unshared_fixes(arena, document, findings, first_finding_index);
}
