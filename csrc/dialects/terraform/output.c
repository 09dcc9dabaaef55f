/* Writes pools as Terraform resources. */
#include "base/limits.h"
#include "dialects/terraform/labels.h"
#include "dialects/terraform/provider.h"
#include "dialects/terraform/terraform.h"
#include "eval/terraform/refactoring/moved.h"
#include "syntax/hcl/hcl.h"

typedef struct {
  WriteContext *context;
  PoolWriter writer;
  Arena *scratch_arena; /* Holds the body of one resource at a time. */
  Buffer resources_text;
  HashMap used_addresses;
  StringList variable_names; /* The variables that the resources refer to. */
  HashMap variables_by_name; /* Their TerraformInputVariable. */
  bool has_several_regions;
  HashMap written_providers;
} ModuleBuilder;

static void report_error_with_hint(PoolWriter *writer, const char *message, const char *hint) {
  writer_report_error(writer, (SourceLocation){}, "%s", message);
  findings_set_hint(writer->context->findings, "%s", hint);
}

static Node *make_raw_expression(Arena *arena, const char *expression) {
  Node *node = node_new_string(arena, expression);
  node->tag = HCL_TAG_RAW_EXPRESSION;
  return node;
}

static void mark_expressions(PoolWriter *writer, Node *node) {
  for (Node *item = node_get_first_child(node); item; item = item->next)
    mark_expressions(writer, item);
  if (node->kind != NODE_STRING || !string_equal(node->tag, TAG_EXPRESSION)) return;
  Arena *arena = writer->context->arena;
  Findings parse_findings = {.arena = arena};
  node->tag = HCL_TAG_RAW_EXPRESSION;
  if (!hcl_parse_expression(arena, node->text, node->location, &parse_findings))
    report_error_with_hint(writer,
                           string_format(arena, "the accel.ref %s is not an expression",
                                         string_quote(arena, node->text)),
                           parse_findings.items->message);
  else if (strchr(node->text, '\n') || /* A trailing comment would hide the closing bracket. */
           !hcl_parse_expression(arena, string_format(arena, "(%s)", node->text), node->location,
                                 &parse_findings))
    node->text = string_format(arena, "(\n%s\n)", node->text);
}

/* Matches `dynamic "taint"` or `provisioner "local-exec"`. */
static bool is_labeled_header(const char *key) {
  if (!strchr(key, '"')) return false;
  const char *label = string_strip_prefix(key + hcl_measure_identifier(key), " \"");
  return label && hcl_measure_identifier(key) && hcl_measure_identifier(label) &&
         string_equal(label + hcl_measure_identifier(label), "\"");
}

static bool is_list_of_maps(const Node *node) {
  NODE_FOREACH (item, node)
    if (item->kind != NODE_MAP) return false;
  return node->kind == NODE_LIST && node->count;
}

static void wrap_in_list(Arena *arena, Node *member) {
  Node *map = node_shallow_copy(arena, member);
  node_replace(member, (Node){.kind = NODE_LIST});
  node_append(member, map);
}

/* Moves labeled blocks to the end of `body`, so that a dynamic block follows the static blocks of
 * its name regardless of the table's key order. */
static void move_labeled_blocks_last(Arena *arena, Node *body) {
  bool has_labeled_block = false;
  NODE_FOREACH (member, body) has_labeled_block |= is_labeled_header(member->key);
  if (!has_labeled_block) return;
  const Node original_body = *body;
  body->first = body->last = nullptr;
  body->count = 0;
  for (int is_labeled = 0; is_labeled <= 1; is_labeled++)
    NODE_FOREACH (member, &original_body)
      if (is_labeled_header(member->key) == is_labeled)
        node_add(body, member->key, node_shallow_copy(arena, member));
}

/* Tags the members of `body` that are written as blocks. If the dialect uses nested attributes
 * instead of blocks, only Terraform's built-in blocks are tagged. */
static void mark_blocks(PoolWriter *writer, Node *body, const FieldMapping *mappings) {
  Arena *arena = writer->context->arena;
  const ProviderTerraform *provider_terraform = writer->pool->provider->terraform;
  move_labeled_blocks_last(arena, body);
  for (Node *member = body->first; member; member = member->next) {
    const bool is_identifier = hcl_is_identifier(member->key);
    const bool is_labeled =
        !is_identifier && is_labeled_header(member->key) && is_list_of_maps(member);
    if (!is_identifier && !is_labeled)
      report_error_with_hint(
          writer,
          string_format(arena, "%s is not a valid argument name", string_quote(arena, member->key)),
          "write the keys in extra.terraform as the provider does");
    if (!node_is_container(member)) continue;
    const FieldMapping *mapping =
        mappings ? mapping_find(mappings, KEY_STYLE_SNAKE, member->key) : nullptr;
    const bool is_builtin =
        string_equal(member->key, "lifecycle") || string_equal(member->key, "connection");
    if (!writer->dialect->uses_terraform_blocks && mappings && !is_builtin && !is_labeled) continue;
    if (member->kind == NODE_MAP && ((is_builtin && mappings == writer->dialect->mappings) ||
                                     (mapping && mapping->kind == MAPPING_GROUP)))
      wrap_in_list(arena, member);
    if (!is_list_of_maps(member)) continue;
    member->tag = HCL_TAG_BLOCK_LIST;
    for (Node *block = member->first; block; block = block->next) {
      if (mapping && provider_terraform->add_required_arguments)
        provider_terraform->add_required_arguments(writer, mapping, block);
      mark_blocks(writer, block, mapping ? mapping->members : nullptr);
    }
  }
}

/* Returns the resource label, or nullptr after adding a finding. */
static const char *get_resource_label(PoolWriter *writer) {
  Arena *arena = writer->context->arena;
  const char *label = writer_get_resource_name(writer),
             *name = writer->pool->fields[FIELD_NAME].string;
  if (label && hcl_is_identifier(label)) return label;
  if (!label && name) return terraform_derive_label(arena, name);
  if (label)
    report_error_with_hint(writer,
                           string_format(arena, "resource_name %s is not a Terraform identifier",
                                         string_quote(arena, label)),
                           "use letters, digits, underscores and hyphens, or remove it");
  else
    report_error_with_hint(
        writer, "terraform requires the pool's name as a plain value, to name the resource",
        "set name or resource_name");
  return nullptr;
}

/* Returns the pool's `moved_from` in canonical form, or nullptr if it is absent or a finding was
 * added. */
static const char *get_former_address(PoolWriter *writer) {
  Arena *arena = writer->context->arena;
  const Field *moved_from = &writer->pool->fields[FIELD_MOVED_FROM];
  if (node_is(moved_from->origin, NODE_UNKNOWN))
    report_error_with_hint(
        writer,
        string_format(arena, "terraform would replace the deployed pool: %s",
                      moved_from->origin->text),
        "render it to lua, add its other settings to extra, then set or remove moved_from");
  else if (moved_from->state == STATE_UNKNOWN)
    report_error_with_hint(
        writer, "moved_from is an accel.ref, so terraform would replace the deployed pool",
        "set it to the pool's former address, or remove it to create a new pool");
  if (!moved_from->string) return nullptr;
  const char *address =
      tf_format_address(arena, &(HclExpression){.kind = HCL_STRING, .text = moved_from->string});
  if (!address) {
    report_error_with_hint(writer,
                           string_format(arena, "moved_from %s is not a resource address",
                                         string_quote(arena, moved_from->string)),
                           "write it as `terraform state list` prints it");
  }
  return address;
}

static void write_moved_block(ModuleBuilder *builder, const char *address) {
  PoolWriter *writer = &builder->writer;
  Arena *arena = writer->context->arena;
  const char *former_address = get_former_address(writer);
  if (!former_address || string_equal(former_address, address)) return;
  /* Terraform rejects a move from an address that is still declared, and two moves from one
   * address. */
  writer_reserve_resource_name(writer, &builder->used_addresses, former_address);
  Node *body = node_new(arena, NODE_MAP);
  node_add(body, "from", make_raw_expression(arena, former_address));
  node_add(body, "to", make_raw_expression(arena, address));
  buffer_append_char(&builder->resources_text, '\n');
  hcl_write_block(&builder->resources_text, "moved", body);
}

static const TerraformInputVariable *get_input_variables(const Provider *provider) {
  static const TerraformInputVariable no_variables[] = {{}};
  const ProviderTerraform *provider_terraform = provider->terraform;
  return provider_terraform && provider_terraform->input_variables
             ? provider_terraform->input_variables
             : no_variables;
}

/* Returns the region that the pool's provider block must have, or nullptr. */
static const char *get_provider_region(const Pool *pool) {
  const FieldId field_id = pool->provider->terraform->provider_region_field;
  return field_id ? pool->fields[field_id].string : nullptr;
}

static bool has_several_provider_regions(const PoolList *pools) {
  const char *first_region = nullptr;
  for (size_t i = 0; i < pools->count; i++) {
    const char *region = get_provider_region(pools->items[i]);
    if (!first_region) first_region = region;
    if (region && !string_equal(region, first_region)) return true;
  }
  return false;
}

static void add_input_variables(ModuleBuilder *builder, Node *body) {
  Arena *arena = builder->scratch_arena, *module_arena = builder->context->arena;
  const Pool *pool = builder->writer.pool;
  const char *region = builder->has_several_regions ? get_provider_region(pool) : nullptr;
  for (const TerraformInputVariable *variable = get_input_variables(pool->provider);
       variable->argument_name; variable++) {
    if (node_get(body, variable->argument_name)) continue;
    const char *name = string_format(arena, "accel_%s", variable->argument_name);
    if (region && variable->is_regional)
      name = terraform_derive_label(arena, string_format(arena, "%s_%s", name, region));
    node_add(body, variable->argument_name,
             make_raw_expression(arena, string_format(arena, "var.%s", name)));
    if (hash_map_get(&builder->variables_by_name, name)) continue;
    name = *ARRAY_PUSH(module_arena, &builder->variable_names) = string_copy(module_arena, name);
    hash_map_put(module_arena, &builder->variables_by_name, name, variable);
  }
}

/* Selects the pool's region with an aliased provider block, which conflicts with none of the
 * module's own. A resource that is written back, or that names a provider, keeps its configuration.
 */
static void add_region_provider(ModuleBuilder *builder, const char *type_name, Node *body) {
  PoolWriter *writer = &builder->writer;
  const char *region = get_provider_region(writer->pool);
  if (!region) return;
  writer->written_fields |= FIELD_BIT(writer->pool->provider->terraform->provider_region_field);
  if (writer_is_round_trip(writer) || node_get(body, "provider")) return;
  Arena *arena = builder->scratch_arena;
  const char *name = terraform_get_default_provider_name(arena, type_name);
  const char *alias = terraform_derive_label(arena, string_format(arena, "accel_%s", region));
  const char *reference = string_format(arena, "%s.%s", name, alias);
  node_add(body, "provider", make_raw_expression(arena, reference));
  if (!hash_map_add_key(builder->context->arena, &builder->written_providers, reference)) return;
  Node *provider_body = node_new(arena, NODE_MAP);
  node_add_string(arena, provider_body, "alias", alias);
  node_add_string(arena, provider_body, "region", region);
  hcl_write_block(&builder->context->out, string_format(arena, "provider \"%s\"", name),
                  provider_body);
  buffer_append_char(&builder->context->out, '\n');
}

static void write_resource(ModuleBuilder *builder, const Pool *pool) {
  WriteContext *context = builder->context;
  const ProviderTerraform *provider_terraform = pool->provider->terraform;
  const char *type_name = provider_terraform->rendered_resource_type->name;
  PoolWriter *writer = &builder->writer;
  *writer = writer_start(context, provider_terraform->dialect, pool);
  const char *label = get_resource_label(writer);
  if (!label) return;
  const char *address = STRING_CONCATENATE(context->arena, type_name, ".", label);
  writer_reserve_resource_name(writer, &builder->used_addresses, address);
  if (provider_terraform->require_fields) provider_terraform->require_fields(writer);
  WriteContext scratch_context = *context;
  scratch_context.arena = builder->scratch_arena;
  writer->context = &scratch_context;
  Node *body = writer_build_body(writer);
  add_input_variables(builder, body);
  add_region_provider(builder, type_name, body);
  writer_finish(writer);
  mark_blocks(writer, body, writer->dialect->mappings);
  mark_expressions(writer, body);
  if (builder->resources_text.length) buffer_append_char(&builder->resources_text, '\n');
  hcl_write_block(
      &builder->resources_text,
      STRING_CONCATENATE(scratch_context.arena, "resource \"", type_name, "\" \"", label, "\""),
      body);
  writer->context = context;
  write_moved_block(builder, address);
  arena_release(builder->scratch_arena, (ArenaMark){});
}

static void write_variable(WriteContext *context, const char *name, const char *description) {
  Arena *arena = context->arena;
  Node *body = node_new(arena, NODE_MAP);
  node_add_string(arena, body, "description", description);
  node_add(body, "type", make_raw_expression(arena, "string"));
  hcl_write_block(&context->out, string_format(arena, "variable \"%s\"", name), body);
  buffer_append_char(&context->out, '\n');
}

/* A long list of pools does not fit in the processor's cache, and the writer reads every field. */
static void prefetch_pool(const Pool *pool) {
  enum { CACHE_LINE_SIZE = 64 };
  const char *end = (const char *)&pool->fields[pool_get_field_count(pool)];
  for (const char *line = (const char *)pool; line < end; line += CACHE_LINE_SIZE)
    __builtin_prefetch(line);
}

static void write_module(WriteContext *context, const PoolList *pools) {
  ModuleBuilder builder = {.context = context,
                           .scratch_arena = arena_new_child(context->arena),
                           .resources_text = buffer_make(context->out.arena),
                           .has_several_regions = has_several_provider_regions(pools)};
  /* Growing the buffer would copy it, whereas its unused pages are not committed. */
  enum { TYPICAL_RESOURCE_LENGTH = 768 };
  buffer_reserve(&builder.resources_text, pools->count * TYPICAL_RESOURCE_LENGTH);
  for (size_t i = 0; i < pools->count; i++) {
    if (i + 1 < pools->count) prefetch_pool(pools->items[i + 1]);
    write_resource(&builder, pools->items[i]);
  }
  PROVIDER_FOREACH (provider)
    for (const TerraformInputVariable *variable = get_input_variables(provider);
         variable->argument_name; variable++)
      LIST_FOREACH (Name, name, builder.variable_names)
        if (hash_map_get(&builder.variables_by_name, *name) == variable)
          write_variable(context, *name, variable->description);
  if (context->out.length)
    buffer_append_string(&context->out, buffer_get_string(&builder.resources_text));
  else
    context->out = builder.resources_text;
}

static const Dialect *get_dialect(const Provider *provider) {
  return provider->terraform ? provider->terraform->dialect : nullptr;
}

const OutputFormat terraform_output_format = {
    .name = "terraform",
    .get_dialect = get_dialect,
    .help_position = 3,
    .requires_string_expressions = true,
    .write = write_module,
};
