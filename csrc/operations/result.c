/* Results and their formatted text. */
#include "operations/result.h"

#include "operations/handle.h"
#include "operations/operation.h"

struct accel_text {
  accel_allocator allocator;
  size_t length;
  char data[];
};

accel_text *copy_to_accel_text(Arena *arena, const char *bytes, size_t length) {
  accel_allocator allocator = arena->allocator;
  accel_text *text = allocator.resize(allocator.user, nullptr, sizeof *text + length + 1);
  if (!text) RAISE_ERROR(arena, ACCEL_ERROR_MEMORY, "out of memory");
  *text = (accel_text){allocator, length};
  if (length) memcpy(text->data, bytes, length);
  text->data[length] = '\0';
  return text;
}

const char *accel_text_data(const accel_text *text) { return text ? text->data : ""; }

size_t accel_text_length(const accel_text *text) { return text ? text->length : 0; }

void accel_text_free(accel_text *text) {
  if (text) text->allocator.resize(text->allocator.user, text, 0);
}

static accel_severity parse_severity(const char *name) {
  accel_severity severity = ACCEL_SEVERITY_ERROR;
  while (severity > ACCEL_SEVERITY_NOTE && !string_equal(severity_get_name(severity), name))
    severity--;
  return severity;
}

void result_build_finding_array(accel_result *result) {
  const Node *finding_list = node_get(result->value, "findings");
  accel_finding *findings =
      ARENA_ARRAY(&result->arena, accel_finding, node_get_child_count(finding_list));
  result->findings = findings;
  NODE_FOREACH (item, finding_list)
    findings[result->finding_count++] = (accel_finding){
        .rule = node_get_string(item, "rule"),
        .severity = parse_severity(node_get_string(item, "severity")),
        .message = node_get_string(item, "message"),
        .hint = node_get_string(item, "hint"),
        .file = node_get_string(item, "file"),
        .line = (uint32_t)node_get_integer(item, "line"),
        .column = (uint32_t)node_get_integer(item, "column"),
        .pool = node_get_string(item, "pool"),
        .end_line = (uint32_t)node_get_integer(item, "end_line"),
        .end_column = (uint32_t)node_get_integer(item, "end_column"),
        .environment = node_get_string(item, "environment"),
        .key_path = node_get_string(item, "key_path"),
        .pool_count = (size_t)node_get_integer(item, "pool_count"),
    };
}

bool accel_result_ok(const accel_result *result) { return result && result->is_ok; }

const accel_value *accel_result_value(const accel_result *result) {
  return result ? result->value : nullptr;
}

size_t accel_result_finding_count(const accel_result *result) {
  return result ? result->finding_count : 0;
}

const accel_finding *accel_result_finding(const accel_result *result, size_t index) {
  return index < accel_result_finding_count(result) ? &result->findings[index] : nullptr;
}

const accel_finding *result_find_most_severe_finding(const accel_result *result) {
  const accel_finding *most_severe = nullptr, *finding;
  for (size_t i = 0; (finding = accel_result_finding(result, i)); i++)
    if (!most_severe || finding->severity > most_severe->severity) most_severe = finding;
  return most_severe;
}

void accel_result_free(accel_result *result) { handle_free(result); }

static const ReportFormat *require_format(Arena *arena, const ReportFormat *formats,
                                          const char *name) {
  static const ReportFormat json_format = {"json", print_json};
  StringList names = {};
  for (const ReportFormat *format = formats; format->name; format++) {
    if (string_equal(format->name, name)) return format;
    string_list_add_unique(arena, &names, format->name);
  }
  if (string_equal(name, json_format.name)) return &json_format;
  string_list_add_unique(arena, &names, json_format.name);
  RAISE_ERROR(arena, ACCEL_ERROR_USAGE, "unknown format %s; expected %s", string_quote(arena, name),
              string_list_format_series(arena, &names, "or"));
}

void result_print(Printer *printer, const Node *value, const ReportFormat *formats,
                  const char *name) {
  const ReportFormat *format = require_format(printer->arena, formats, name ? name : "text");
  NODE_FOREACH (path, string_equal(format->name, "text") ? node_get(value, "config") : nullptr)
    print_line(printer, "config: %s", path->text);
  format->print(printer, value);
}

typedef struct {
  accel_text **out;
  const accel_result *result;
  const char *format_name;
  Printer printer;
} FormatContext;

static void format_result(void *data) {
  FormatContext *context = data;
  Printer *printer = &context->printer;
  const accel_result *result = context->result;
  result_print(printer, result->value, result->formats, context->format_name);
  *context->out = copy_to_accel_text(printer->arena, printer->out.data, printer->out.length);
}

accel_status accel_result_format(accel_text **out, const accel_result *result, const char *format,
                                 bool colour, accel_error *error) {
  if (out) *out = nullptr;
  if (!out || !result)
    return error_set(error, ACCEL_ERROR_USAGE,
                     "accel_result_format: out and result must not be NULL");
  ErrorHandler handler = {};
  Arena arena = arena_make(&result->arena.allocator, &handler);
  FormatContext context = {
      out, result, format,
      .printer = {.arena = &arena, .out = buffer_make(&arena), .use_color = colour}};
  accel_status status = run_and_capture_error(&handler, format_result, &context, error);
  arena_free(&arena);
  return status;
}
