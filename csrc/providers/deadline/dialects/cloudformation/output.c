/* Writes fleets as one CloudFormation template. */
#include "base/caller.h"
#include "eval/cloudformation/template.h"
#include "mapping/expression.h"
#include "providers/deadline/dialects/cloudformation/cloudformation.h"
#include "providers/deadline/dialects/cloudformation/fleet.h"
#include "providers/deadline/dialects/cloudformation/names.h"
#include "providers/deadline/dialects/cloudformation/region.h"
#include "providers/deadline/dialects/cloudformation/stack_region.h"
#include "providers/deadline/fields.h"
#include "syntax/yaml/yaml.h"

static const Rule rule_dangling_reference = {
    .id = "dangling-reference",
    .severity = ACCEL_SEVERITY_WARNING,
    .summary = "A rendered template has the resources that it refers to",
    .reason = "CloudFormation rejects a reference to a resource that the template lacks, so the "
              "output works only when merged with a template that has it.",
    .sources = {"docs/reference/inputs.md"},
};

/* The template sections that a fleet's `extra` may add to, in output order. */
static const char *const section_names[] = {"Parameters", "Mappings", "Conditions", "Outputs"};
enum { SECTION_PARAMETERS, SECTION_OUTPUTS = 3 };

typedef struct {
  WriteContext *context;
  const Node *transform;
  const char *region;
  Node *sections[COUNT_OF(section_names)];
  HashMap declarations;    /* By "SECTION/NAME". */
  HashMap source_mappings; /* By name, the first entry of the last one that was written. */
  Node *resources;
  HashMap logical_ids;
  StringList missing_names; /* The undeclared names that the current fleet refers to. */
} TemplateBuilder;

static Node *make_single_entry_map(Arena *arena, const char *key, const char *value) {
  Node *map = node_new(arena, NODE_MAP);
  node_add_string(arena, map, key, value);
  return map;
}

/* Expands each string accel.ref to a Ref (a parameter or resource) or an Fn::GetAtt (an attribute).
 */
static void expand_references(Arena *arena, Node *node) {
  for (Node *item = node_get_first_child(node); item; item = item->next)
    expand_references(arena, item);
  if (!node_as_string(node) || !string_equal(node->tag, TAG_EXPRESSION) ||
      strstr(node->text, CLOUDFORMATION_DYNAMIC_REF_PREFIX))
    return;
  node_replace(node, *make_single_entry_map(arena, strchr(node->text, '.') ? "Fn::GetAtt" : "Ref",
                                            node->text));
}

/* CloudFormation cannot escape a dynamic reference, so text that contains one is rejected. */
static void reject_dynamic_reference(PoolWriter *writer, FieldId field_id, const char *text,
                                     SourceLocation location) {
  if (!text || !strstr(text, CLOUDFORMATION_DYNAMIC_REF_PREFIX)) return;
  writer_report_error(writer, location,
                      "CloudFormation would interpret %s in the fleet's %s as a dynamic reference",
                      string_quote(writer->context->arena, text),
                      pool_get_field_info(writer->pool, field_id)->display_name);
  findings_set_hint(writer->context->findings,
                    "change the text or, to resolve it, write accel.ref{ cloudformation = ... }");
}

static void reject_dynamic_references(PoolWriter *writer) {
  const Pool *pool = writer->pool;
  FIELD_SET_FOREACH (id, FIELD(NAME) | FIELD(DESCRIPTION))
    reject_dynamic_reference(writer, id, pool->fields[id].string,
                             pool_get_field_location(pool, nullptr, id));
  NODE_FOREACH (tag, pool->fields[FIELD_TAGS].collection)
    NODE_FOREACH (member, tag)
      reject_dynamic_reference(writer, FIELD_TAGS, node_as_string(member), member->location);
}

static Node *build_properties(PoolWriter *writer) {
  Arena *arena = writer->context->arena;
  writer_require_field(writer, FIELD_NAME, "name");
  writer_require_field(writer, FIELD_WORKERS_MAX, "workers = { max = N }");
  reject_dynamic_references(writer);
  Node *properties = writer_build_body(writer);
  expression_unquote_scalars(properties, false);
  expand_references(arena, properties);
  if (!node_get(properties, "FarmId"))
    node_add(properties, "FarmId", make_single_entry_map(arena, "Ref", "FarmId"));
  if (!node_get(properties, "RoleArn"))
    node_add(properties, "RoleArn", make_single_entry_map(arena, "Ref", "RoleArn"));
  writer_finish(writer);
  return properties;
}

static const char *get_logical_id(PoolWriter *writer) {
  enum { MAX_ID_LENGTH = 255 };
  Arena *arena = writer->context->arena;
  const char *id = writer_get_resource_name(writer);
  if (!id) return cloudformation_derive_logical_id(arena, writer->pool->fields[FIELD_NAME].string);
  size_t valid_length = 0;
  while (char_is_alphanumeric(id[valid_length])) valid_length++;
  if (valid_length && valid_length <= MAX_ID_LENGTH && !id[valid_length]) return id;
  writer_report_error(writer, pool_get_field_location(writer->pool, nullptr, FIELD_RESOURCE_NAME),
                      "resource_name %s is not a valid logical id", string_quote(arena, id));
  findings_set_hint(writer->context->findings, "use only letters and digits, or remove it");
  return id;
}

static void reject_redeclaration(PoolWriter *writer, const char *key) {
  writer_report_error(writer, (SourceLocation){}, "two fleets declare %s differently", key);
  findings_set_hint(writer->context->findings,
                    "make the declarations equal, or select one fleet with %s",
                    caller_format_option(writer->context->arena, OPTION_POOL));
}

static const Node *find_declaration(const TemplateBuilder *builder, const char *section_name,
                                    const char *name) {
  return hash_map_get(&builder->declarations,
                      string_format(builder->context->arena, "%s/%s", section_name, name));
}

static void add_declaration(TemplateBuilder *builder, size_t section_index, const char *name,
                            Node *declaration) {
  Arena *arena = builder->context->arena;
  hash_map_put(arena, &builder->declarations,
               string_format(arena, "%s/%s", section_names[section_index], name), declaration);
  if (declaration->kind != NODE_BOOLEAN)
    node_add(builder->sections[section_index], name, declaration);
}

/* Moves the template-level sections out of `properties`. */
static void move_declarations(TemplateBuilder *builder, PoolWriter *writer, Node *properties) {
  Arena *arena = builder->context->arena;
  const Node *transform = node_remove(properties, "Transform");
  if (transform && builder->transform && !node_equal(transform, builder->transform))
    reject_redeclaration(writer, "Transform");
  if (transform) builder->transform = transform;
  for (size_t i = 0; i < COUNT_OF(section_names); i++) {
    const Node *section = node_remove(properties, section_names[i]);
    if (section && section->kind != NODE_MAP) {
      writer_report_error(writer, (SourceLocation){}, "expected %s to be a map, got %s",
                          section_names[i], node_describe(arena, section));
      continue;
    }
    NODE_FOREACH (declaration, section) {
      const Node *existing = find_declaration(builder, section_names[i], declaration->key);
      if (!existing)
        add_declaration(builder, i, declaration->key, node_shallow_copy(arena, declaration));
      else if (!node_equal(existing, declaration))
        reject_redeclaration(writer,
                             string_format(arena, "%s.%s", section_names[i], declaration->key));
    }
  }
}

/* The fleets of a template share its mappings. Returns `pool` without those that were already
 * written, since copying one for each fleet would take quadratic time and memory. */
static const Pool *omit_written_mappings(TemplateBuilder *builder, const Pool *pool) {
  Arena *arena = builder->context->arena;
  const Node *mappings = node_get(pool->settings_outside_body, "Mappings");
  if (!mappings) return pool;
  Node *new_mappings = node_new(arena, NODE_MAP), *settings = node_new(arena, NODE_MAP);
  NODE_FOREACH (mapping, mappings) {
    const Node *entry = node_get_first_child(mapping);
    if (!entry || hash_map_put(arena, &builder->source_mappings, mapping->key, entry) != entry)
      node_add(new_mappings, mapping->key, node_shallow_copy(arena, mapping));
  }
  NODE_FOREACH (setting, pool->settings_outside_body)
    node_add(settings, setting->key,
             setting == mappings ? new_mappings : node_shallow_copy(arena, setting));
  Pool *copy = pool_copy(arena, pool);
  copy->settings_outside_body = settings;
  return copy;
}

static void add_fleet(TemplateBuilder *builder, const Pool *pool) {
  Arena *arena = builder->context->arena;
  PoolWriter writer =
      writer_start(builder->context, &cloudformation_dialect, omit_written_mappings(builder, pool));
  const char *logical_id = get_logical_id(&writer);
  writer_reserve_resource_name(&writer, &builder->logical_ids, logical_id);
  if (builder->region) writer.written_fields |= FIELD(REGION);
  Node *resource = node_add_map(arena, builder->resources, logical_id),
       *properties = build_properties(&writer);
  node_add_string(arena, resource, "Type", CLOUDFORMATION_FLEET_TYPE);
  for (const char *const *key = cloudformation_resource_attribute_keys; *key; key++) {
    Node *attribute = node_remove(properties, *key);
    if (attribute) node_add(resource, *key, attribute);
  }
  if (!node_get(properties, "Outputs"))
    node_add(properties, "Outputs",
             cloudformation_make_default_outputs(arena, logical_id, resource));
  move_declarations(builder, &writer, properties);
  node_add(resource, "Properties", properties);
}

/* Declares a parameter for a Ref to an undeclared name. Records any other undeclared name as
 * missing. */
static void resolve_referenced_name(CfnNameKind kind, const char *name, void *data) {
  TemplateBuilder *builder = data;
  Arena *arena = builder->context->arena;
  const bool may_be_resource = kind == CFN_NAME_PARAMETER_OR_RESOURCE || kind == CFN_NAME_RESOURCE;
  if (!name || (may_be_resource && hash_map_get(&builder->logical_ids, name))) return;
  const char *section_name = kind == CFN_NAME_CONDITION ? "Conditions"
                             : kind == CFN_NAME_MAPPING ? "Mappings"
                                                        : "Parameters";
  const Node *declaration =
      kind == CFN_NAME_RESOURCE ? nullptr : find_declaration(builder, section_name, name);
  if (kind == CFN_NAME_PARAMETER_OR_RESOURCE && !declaration)
    add_declaration(builder, SECTION_PARAMETERS, name,
                    make_single_entry_map(arena, "Type", "String"));
  else if (!declaration || declaration->kind == NODE_BOOLEAN)
    string_list_add_unique(arena, &builder->missing_names,
                           string_format(arena, "%s %s",
                                         may_be_resource              ? "resource"
                                         : kind == CFN_NAME_CONDITION ? "condition"
                                                                      : "mapping",
                                         name));
}

static void resolve_referenced_names(TemplateBuilder *builder, const Pool *pool,
                                     const Node *resource) {
  WriteContext *context = builder->context;
  builder->missing_names = (StringList){};
  cloudformation_visit_resource_names(
      &(CfnNameVisitor){context->arena, resolve_referenced_name, builder}, resource);
  if (!builder->missing_names.count) return;
  PoolWriter writer = writer_start(context, &cloudformation_dialect, pool);
  writer_add_finding(&writer, &rule_dangling_reference, (SourceLocation){},
                     "the template has no %s",
                     string_list_format_series(context->arena, &builder->missing_names, "or"));
  findings_set_hint(context->findings, "it works only when merged with a template that has %s",
                    builder->missing_names.count > 1 ? "them" : "it");
}

static void write_template(WriteContext *context, const PoolList *pools) {
  Arena *arena = context->arena;
  TemplateBuilder builder = {.context = context, .resources = node_new(arena, NODE_MAP)};
  if (!cloudformation_resolve_stack_region(context, pools, &builder.region)) return;
  for (size_t i = 0; i < COUNT_OF(section_names); i++)
    builder.sections[i] = node_new(arena, NODE_MAP);
  for (size_t i = 0; i < pools->count; i++) add_fleet(&builder, pools->items[i]);
  size_t pool_index = 0;
  NODE_FOREACH (resource, builder.resources)
    resolve_referenced_names(&builder, pools->items[pool_index++], resource);
  /* An output may refer to several fleets, so its findings are reported at the first fleet. */
  resolve_referenced_names(&builder, pools->items[0], builder.sections[SECTION_OUTPUTS]);
  Node *document = node_new(arena, NODE_MAP);
  node_add_string(arena, document, "AWSTemplateFormatVersion", "2010-09-09");
  if (builder.transform)
    node_add(document, "Transform", node_shallow_copy(arena, builder.transform));
  for (size_t i = 0; i < SECTION_OUTPUTS; i++)
    if (builder.sections[i]->count) node_add(document, section_names[i], builder.sections[i]);
  if (builder.region)
    node_add(document, "Rules", cloudformation_make_region_rules(arena, builder.region));
  node_add(document, "Resources", builder.resources);
  if (builder.sections[SECTION_OUTPUTS]->count)
    node_add(document, "Outputs", builder.sections[SECTION_OUTPUTS]);
  yaml_write(&context->out, document);
}

const OutputFormat cloudformation_output_format = {
    .name = "cloudformation",
    .dialect = &cloudformation_dialect,
    .help_position = 4,
    .rules = (const Rule *const[]){&rule_dangling_reference, &rule_implied_region, nullptr},
    .write = write_template,
};
