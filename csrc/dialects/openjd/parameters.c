#include "dialects/openjd/parameters.h"

#include "base/buffer.h"
#include "base/files.h"
#include "document/root.h"
#include "eval/variables.h"
#include "syntax/json/json.h"
#include "syntax/yaml/yaml.h"

/* No valid name or value is longer, and the limit keeps repeated references from multiplying. */
enum { MAX_RESOLVED_LENGTH = 4096 };

const char *openjd_skip_identifier(const char *start) {
  if (char_is_digit(*start) || !char_is_word(*start)) return nullptr;
  while (char_is_word(*start)) start++;
  return start;
}

const char *openjd_skip_dotted_name(const char *start) {
  const char *end = openjd_skip_identifier(start);
  while (end && *end == '.') end = openjd_skip_identifier(end + 1);
  return end;
}

JobParameters job_parameters_read(const ReadContext *context, const Node *template,
                                  bool has_expressions) {
  const Node *definitions = node_get(template, "parameterDefinitions");
  JobParameters parameters = {.context = context,
                              .source = template->location.source,
                              .has_expressions = has_expressions,
                              .has_unknown_name = node_is_unknown(definitions)};
  NODE_FOREACH (definition, node_materialize_stream(context->arena, definitions)) {
    const char *name = node_format_scalar(context->arena, node_get(definition, "name"));
    if (name)
      hash_map_put(context->arena, &parameters.definitions_by_name, name, definition);
    else
      parameters.has_unknown_name = true;
  }
  NODE_FOREACH (variable, context->variables)
    if (hash_map_get(&parameters.definitions_by_name, variable->key)) variable_mark_used(variable);
  return parameters;
}

static void index_bundle_values(const Node *document, void *data) {
  JobParameters *parameters = data;
  Arena *arena = parameters->context->arena;
  NODE_FOREACH (entry, node_get(document, "parameterValues")) {
    const char *name = node_get_string(entry, "name");
    if (name)
      hash_map_put(arena, &parameters->bundle_values_by_name, name, node_get(entry, "value"));
  }
}

/* A job bundle is a directory with template.EXTENSION and parameter_values.EXTENSION. Returns false
 * if it may have values that cannot be read. */
static bool read_bundle_values(JobParameters *parameters) {
  const ReadContext *context = parameters->context;
  const Source *template = parameters->source;
  Arena *arena = context->arena;
  if (!template || template->map || !context->file_root ||
      !string_equals_any(path_get_basename(template->name),
                         STRING_ARRAY("template.yaml", "template.json")))
    return true;
  const char *stem =
      path_join(arena, path_get_directory(arena, template->name), "parameter_values");
  const char *yaml_path = string_format(arena, "%s.yaml", stem);
  if (!root_resolve_path(arena, context->file_root, nullptr, yaml_path)) return false;
  const size_t previous_finding_count = context->findings->count;
  const Source *source = read_context_read_data_file(context, yaml_path);
  if (source) {
    const YamlVisitor visitor = {index_bundle_values, parameters, .retain_memory = true};
    return yaml_visit_documents(arena, source, context->findings, visitor) == YAML_STATUS_OK;
  }
  source = read_context_read_data_file(context, string_format(arena, "%s.json", stem));
  if (source) index_bundle_values(json_parse(arena, source, context->findings), parameters);
  return context->findings->count == previous_finding_count;
}

/* Returns nullptr if the parameter has no value, or if the bundle may have one. */
static const Node *find_parameter_value(JobParameters *parameters, const char *name,
                                        const Node *definition) {
  const Node *value = variables_find(parameters->context->variables, name);
  if (value) return value;
  if (parameters->bundle_state == BUNDLE_NOT_READ)
    parameters->bundle_state = read_bundle_values(parameters) ? BUNDLE_READ : BUNDLE_UNREADABLE;
  if (parameters->bundle_state == BUNDLE_UNREADABLE) return nullptr;
  value = hash_map_get(&parameters->bundle_values_by_name, name);
  return value ? value : node_get(definition, "default");
}

static ResolvedString resolve_parameter(JobParameters *parameters, const char *name, bool is_raw) {
  Arena *arena = parameters->context->arena;
  const Node *definition = hash_map_get(&parameters->definitions_by_name, name);
  if (!definition && !parameters->has_unknown_name)
    return (ResolvedString){
        .error = string_format(arena, "the job parameter %.80s is not defined", name),
        .hint = "correct its name, or add it to parameterDefinitions"};
  if (!is_raw && string_equal_ignoring_case(node_get_string(definition, "type"), "PATH"))
    return (ResolvedString){
        .error =
            string_format(arena, "the PATH parameter %.80s has no value before a session", name),
        .hint = string_format(arena, "write RawParam.%.80s", name)};
  const Node *value = find_parameter_value(parameters, name, definition);
  const char *text =
      value && !value->location.is_sensitive ? node_format_scalar(arena, value) : nullptr;
  if (text) return (ResolvedString){.text = text};
  const char *cause = value && value->kind != NODE_NULL ? "is not a known scalar"
                      : parameters->bundle_state == BUNDLE_UNREADABLE
                          ? "may be in parameter_values, which is invalid or outside the root"
                          : "has no default";
  return (ResolvedString){.unknown_reason =
                              string_format(arena, "the job parameter %.80s %s", name, cause),
                          .hint = format_unset_variable_hint(arena, name)};
}

static ResolvedString make_expression_result(const JobParameters *parameters, const char *error) {
  if (parameters->has_expressions)
    return (ResolvedString){.unknown_reason =
                                "a host requirement has an expression, which is not evaluated"};
  return (ResolvedString){.error = error,
                          .hint = "write {{Param.NAME}}, or add EXPR to the template's extensions"};
}

static ResolvedString resolve_reference(JobParameters *parameters, const char *reference) {
  const char *name = string_strip_prefix(reference, "Param.");
  const bool is_raw = !name;
  if (is_raw) name = string_strip_prefix(reference, "RawParam.");
  if (name && !strchr(name, '.')) return resolve_parameter(parameters, name, is_raw);
  const char *error = string_format(parameters->context->arena,
                                    "%.80s has no value when the job is created", reference);
  if (string_strip_prefix(reference, "Task.") || string_strip_prefix(reference, "Session."))
    return (ResolvedString){.error = error, .hint = "use a job parameter: {{Param.NAME}}"};
  return make_expression_result(parameters, error);
}

static const char *skip_whitespace(const char *text) {
  while (char_is_space(*text)) text++;
  return text;
}

ResolvedString job_parameters_resolve(JobParameters *parameters, const char *format_string) {
  Arena *arena = parameters->context->arena;
  Buffer buffer = buffer_make(arena);
  const char *cursor = format_string;
  for (const char *open; (open = strstr(cursor, "{{"));) {
    const char *close = strstr(open, "}}");
    if (!close) return (ResolvedString){.error = "a format string has {{ without }}"};
    const char *start = skip_whitespace(open + 2), *end = openjd_skip_dotted_name(start);
    if (!end || skip_whitespace(end) != close)
      return make_expression_result(parameters, "a format string contains an expression");
    const ResolvedString value =
        resolve_reference(parameters, string_copy_slice(arena, start, (size_t)(end - start)));
    if (!value.text) return value;
    buffer_append_bytes(&buffer, cursor, (size_t)(open - cursor));
    buffer_append_bytes(&buffer, value.text, strnlen(value.text, MAX_RESOLVED_LENGTH + 1));
    if (buffer.length > MAX_RESOLVED_LENGTH)
      return (ResolvedString){
          .error = string_format(arena, "a format string resolves to more than %d bytes",
                                 MAX_RESOLVED_LENGTH)};
    cursor = close + 2;
  }
  buffer_append_string(&buffer, cursor);
  return (ResolvedString){.text = buffer_get_string(&buffer)};
}
