#include "eval/terraform/variable_files.h"

/* Returns whether git-crypt, Ansible Vault or SOPS encrypted `source`. */
static bool is_encrypted(const Source *source) {
  static const char git_crypt_header[] = "\0GITCRYPT";
  return (source->length >= sizeof git_crypt_header &&
          !memcmp(source->text, git_crypt_header, sizeof git_crypt_header)) ||
         string_strip_prefix(source->text, "$ANSIBLE_VAULT;") ||
         strstr(source->text, "\"ENC[AES256_GCM,");
}

static bool is_placeholder_text(const char *text) {
  static const char *const prefixes[] = {"{{",     "__",       "YOUR_", "YOUR-",
                                         "CHANGE", "REPLACE_", "TODO"};
  for (size_t i = 0; i < COUNT_OF(prefixes); i++)
    if (string_strip_prefix(text, prefixes[i])) return true;
  return false;
}

/* Makes the strings in `value` that the user or a tool must replace unknown. */
static void replace_placeholders(HclExpression *value, bool is_empty_string_placeholder) {
  if (value->kind == HCL_STRING &&
      (*value->text ? is_placeholder_text(value->text) : is_empty_string_placeholder)) {
    value->kind = HCL_IDENTIFIER;
    value->text = HCL_PLACEHOLDER_NAME;
  } else if (value->kind == HCL_TUPLE) {
    for (HclExpression *item = value->first_operand; item; item = item->next)
      replace_placeholders(item, false);
  } else if (value->kind == HCL_OBJECT) {
    for (HclExpression *key = value->first_operand; key; key = key->next->next)
      replace_placeholders(key->next, false);
  }
}

static void replace_file_placeholders(const HclBody *body, const char *path) {
  const bool is_example = string_contains_any(
      path_get_basename(path), (const char *const[]){"example", "sample", "template", nullptr});
  HCL_FOREACH (item, body)
    if (item->value) replace_placeholders((HclExpression *)item->value, is_example);
}

const HclBody *tf_parse_variable_file(TfWalker *walker, TfReadRequest *request, Arena *arena) {
  request->privacy = SOURCE_PRIVATE_DATA;
  if (!tf_read_file(walker, request) || !request->source) return nullptr;
  if (!request->is_named_by_user && is_encrypted(request->source)) {
    Findings *findings = walker->query->findings;
    findings_add(findings, &rule_not_read, location_from_path(findings->arena, request->path),
                 "this variable file is encrypted, so its values are not used");
    findings_set_hint(findings, "decrypt it if it sets a value of a GPU pool");
    return nullptr;
  }
  /* Ignore comments are cached by their source's name, which must outlive `request->arena`. */
  if (!string_equal(request->path, "-")) request->source->name = request->path;
  const HclFileParser parse = request->source->is_table || string_ends_with(request->path, ".json")
                                  ? hcl_parse_tfvars_json
                              : request->accepts_placeholders ? hcl_parse_with_placeholders
                                                              : hcl_parse;
  const HclBody *body = tf_parse_source(arena, request->source, parse, request->findings);
  if (body && request->accepts_placeholders) replace_file_placeholders(body, request->path);
  return body;
}

const HclBody *tf_read_variable_file(TfWalker *walker, TfReadRequest *request, Arena *arena,
                                     TfVariableValues *values) {
  const size_t finding_count = request->findings->count;
  const HclBody *body = tf_parse_variable_file(walker, request, arena);
  if (!body && request->findings->count > finding_count) values->invalid_file_path = request->path;
  if (!body && request->source && is_encrypted(request->source))
    values->encrypted_file_path = request->path;
  for (const HclItem *item = body ? body->first_item : nullptr; item; item = item->next)
    if (item->value) hash_map_put(arena, &values->expressions, item->name, item->value);
  return body;
}

void tf_read_default_variable_files(TfWalker *walker, TfModuleSource *module_source) {
  Arena *arena = walker->arena;
  if (module_source->has_read_default_files) return;
  module_source->has_read_default_files = true;
  for (int is_auto_file = false; is_auto_file <= true; is_auto_file++) {
    for (size_t i = 0; i < module_source->directory_entries.count; i++) {
      const DirectoryEntry entry = module_source->directory_entries.items[i];
      if (!tf_is_default_variable_file(entry.name) ||
          tf_is_auto_variable_file(entry.name) != is_auto_file)
        continue;
      TfReadRequest request = {
          arena, &module_source->deferred_errors, path_join(arena, module_source->path, entry.name),
          .symlink_parent_directory = entry.kind == PATH_LINK ? module_source->real_path : nullptr};
      tf_read_variable_file(walker, &request, arena, &module_source->default_file_values);
      hash_map_add_key(arena, &module_source->variable_file_ids, request.file_info.inode_key);
    }
  }
}

void tf_read_supplied_variables(TfWalker *walker) {
  const TfQuery *query = walker->query;
  NODE_FOREACH (variable, query->variables)
    hash_map_put(walker->arena, &walker->supplied_variables, variable->key, variable);
  for (size_t i = 0; i < query->variable_files.count; i++) {
    TfReadRequest request = {walker->arena, query->findings, query->variable_files.items[i],
                             .is_named_by_user = true,
                             .source = (Source *)query->variable_file_sources[i]};
    const HclBody *body =
        tf_read_variable_file(walker, &request, walker->arena, &walker->variable_file_values);
    const StringList *names = &query->preceding_variable_names[i];
    for (size_t j = 0; body && j < names->count; j++)
      if (hcl_get_attribute(body, names->items[j]))
        hash_map_put(walker->arena, &walker->supplied_variables, names->items[j], nullptr);
  }
}
