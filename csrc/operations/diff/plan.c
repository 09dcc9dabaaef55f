#include "operations/diff/plan.h"

#include "base/files.h"
#include "loader/detect.h"
#include "loader/formats/documents.h"
#include "syntax/json/json.h"

#define SHOW_COMMAND "`terraform show -json PLAN_FILE`"

[[noreturn]] static void reject_input(Arena *arena, const char *name, const char *description) {
  RAISE_ERROR(arena, ACCEL_ERROR_USAGE,
              "%s is %s; diff needs an old and a new input, or the output of " SHOW_COMMAND, name,
              description);
}

static void require_json_text(Arena *arena, const Source *source) {
  if (detect_is_saved_plan(source))
    RAISE_ERROR(arena, ACCEL_ERROR_USAGE,
                "%s is a saved Terraform plan, which only Terraform reads; pass the output "
                "of " SHOW_COMMAND,
                source->name);
  if (!source->text[strspn(source->text, " \t\r\n")] && !source->encoding_error)
    reject_input(arena, source->name, "empty");
  if (string_strip_prefix(source->text, "[command]"))
    reject_input(arena, source->name,
                 "the log of setup-terraform's wrapper, which terraform_wrapper: false disables");
  if (!documents_starts_like_json(source->text))
    reject_input(arena, source->name, "not a Terraform plan in JSON");
  if (string_strip_prefix(source->text, "{\"@level\":"))
    reject_input(arena, source->name, "the log of `terraform plan -json`, which has no values");
}

static void require_plan_document(Arena *arena, const char *name, const Node *document) {
  if (!node_get(document, "resource_changes") && !node_get(document, "planned_values"))
    reject_input(arena, name,
                 node_get(document, "terraform_version") ? "a Terraform state, not a plan"
                                                         : "not a Terraform plan");
  const char *version = node_get_string(document, "format_version");
  if (!version) reject_input(arena, name, "not a Terraform plan, since it has no format_version");
  /* The format's documentation requires readers to reject another major version. */
  if (!string_starts_with_any(version, STRING_ARRAY("0.", "1.")))
    RAISE_ERROR(arena, ACCEL_ERROR_INVALID,
                "%s has the plan format %s, and accel reads only major versions 0 and 1", name,
                string_quote(arena, version));
  if (node_get_boolean(document, "errored"))
    RAISE_ERROR(arena, ACCEL_ERROR_INVALID,
                "%s is incomplete, because planning failed; correct Terraform's errors first",
                name);
  const Node *changes = node_get_non_null(document, "resource_changes");
  if (changes && changes->kind != NODE_LIST && changes->kind != NODE_STREAM &&
      !node_is_empty_table(changes))
    RAISE_ERROR(arena, ACCEL_ERROR_INVALID, "%s: resource_changes must be a list",
                location_format(arena, changes->location));
}

/* Returns the root of `source`. Its long lists are not parsed. */
static const Node *parse_root(Arena *arena, const Source *source) {
  Findings findings = {.arena = arena};
  const Node *document = findings_check_encoding(&findings, source)
                             ? json_parse_streaming(arena, source, &findings)
                             : nullptr;
  if (document) return document;
  const Finding *error = findings.items;
  RAISE_ERROR(arena, ACCEL_ERROR_INVALID, "%s: %s", location_format(arena, error->location),
              error->private_source_message ? error->private_source_message : error->message);
}

accel_input diff_load_plan(Arena *arena, const accel_input *input) {
  if (!input || !input_is_file(input)) reject_input(arena, "the input", "not a path or a text");
  if (input->kind == INPUT_PATH && path_get_kind(input->name) == PATH_DIRECTORY)
    reject_input(arena, input->name, "a directory");
  const Source *source = input_load_source(arena, input);
  require_json_text(arena, source);
  const ArenaMark mark = arena_get_mark(arena);
  require_plan_document(arena, source->name, parse_root(arena, source));
  arena_release(arena, mark);
  return input->kind == INPUT_PATH ? accel_input_text(source->name, source->text, source->length)
                                   : *input;
}
