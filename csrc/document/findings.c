#include "document/findings.h"

#include "base/caller.h"
#include "base/strings.h"

/* Formats a message or hint. Skips vsnprintf, which is slow, if `format` has no conversion, as most
 * hints and many messages do not. */
PRINTF_LIKE(2, 0)
static const char *format_text(Arena *arena, const char *format, va_list arguments) {
  return strchr(format, '%') ? string_vformat(arena, format, arguments)
                             : string_copy(arena, format);
}

Finding *findings_add(Findings *findings, const Rule *rule, SourceLocation location,
                      const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *message = format_text(findings->arena, format, arguments);
  va_end(arguments);
  Finding *finding = ARRAY_PUSH(findings->arena, findings);
  *finding =
      (Finding){.rule = rule, .severity = rule->severity, .message = message, .location = location};
  if (location.is_sensitive) finding_redact(findings->arena, finding);
  return finding;
}

void findings_set_hint(Findings *findings, const char *format, ...) {
  Finding *finding = &findings->items[findings->count - 1];
  if (finding->is_redacted) return;
  va_list arguments;
  va_start(arguments, format);
  finding->hint = format_text(findings->arena, format, arguments);
  va_end(arguments);
}

void finding_redact(Arena *arena, Finding *finding) {
  finding->is_redacted = true;
  finding->fix = (Fix){};
  finding->message = "the details are hidden, since they could reveal a sensitive value or the "
                     "contents of a file";
  finding->hint = string_format(arena, "the rule is \"%s\"; see %s", finding->rule->summary,
                                caller_format_call(arena, "explain", finding->rule->id));
}

const Finding *findings_find_error(const Findings *findings, size_t start_index) {
  for (size_t i = start_index; i < findings->count; i++)
    if (findings->items[i].severity == ACCEL_SEVERITY_ERROR) return &findings->items[i];
  return nullptr;
}

static const char *get_message(const Finding *finding) {
  bool is_private = finding->private_source_message && source_is_private(finding->location.source);
  return is_private ? finding->private_source_message : finding->message;
}

const char *finding_format(Arena *arena, const Finding *finding) {
  const char *text = get_message(finding);
  if (finding->hint) text = string_format(arena, "%s; %s", text, finding->hint);
  if (!finding->location.source) return text;
  return string_format(arena, "%s: %s", location_format(arena, finding->location), text);
}

static void add_nonzero_or_null(Arena *arena, Node *map, const char *key, uint32_t number) {
  node_add(map, key, number ? node_new_integer(arena, number) : node_new(arena, NODE_NULL));
}

/* In a private source, a finding without a pool (a syntax error, for example) may point at any
 * value. */
bool finding_may_disclose_source(const Finding *finding) {
  return !finding->location.is_sensitive &&
         (!source_is_private(finding->location.source) || finding->pool_location.source);
}

/* A range discloses a length. In a private source, a collection or an expression may contain a
 * secret, so its range is given only if the excerpt shows that text anyway. */
static bool may_disclose_range(const Finding *finding, bool has_excerpt) {
  if (!finding_may_disclose_source(finding)) return false;
  if (!source_is_private(finding->location.source)) return true;
  return finding->location.is_scalar ? !finding->is_redacted : has_excerpt;
}

static void add_fix(Arena *arena, Node *finding_node, Fix fix) {
  Node *map = node_add_map(arena, finding_node, "fix");
  node_add_string(arena, map, "text", fix.text);
  node_add_boolean(arena, map, "safe", fix_is_safe(fix));
}

Node *finding_to_node(Arena *arena, const Finding *finding, Locator *locator) {
  const Source *source = finding->location.source;
  const SourceLocation location = finding_get_shown_location(finding);
  locator_seek(locator, finding->location);
  /* Seeking a copy keeps the caller's locator in the order of the findings. */
  Locator literal_locator = *locator;
  if (finding->fix.lua_literal) {
    locator = &literal_locator;
    locator_seek(locator, location);
  }
  const char *excerpt =
      finding_may_disclose_source(finding) ? locator_get_excerpt(arena, locator) : nullptr;
  const Locator end = may_disclose_range(finding, excerpt)
                          ? locator_find_range_end(locator, location)
                          : (Locator){};
  Node *map = node_new(arena, NODE_MAP);
  node_add_string(arena, map, "rule", finding->rule->id);
  node_add_string(arena, map, "severity", severity_get_name(finding->severity));
  node_add_string(arena, map, "message", get_message(finding));
  node_add_string_or_null(arena, map, "hint", finding->hint);
  node_add_string_or_null(arena, map, "file", source ? source->name : nullptr);
  add_nonzero_or_null(arena, map, "line", locator->line);
  add_nonzero_or_null(arena, map, "column", locator->column);
  if (end.line) {
    node_add_integer(arena, map, "end_line", end.line);
    node_add_integer(arena, map, "end_column", end.column);
  }
  node_add_string_or_null(arena, map, "pool", finding->pool_name);
  node_add_string(arena, map, "environment", finding->environment);
  node_add_string(arena, map, "key_path",
                  finding->key_path ? finding->key_path : locator_format_key_path(arena, locator));
  if (finding->location.line) node_add_boolean(arena, map, "whole_line", true);
  if (excerpt) node_add(map, "excerpt", node_new(arena, NODE_STRING))->text = excerpt;
  if (end.line && finding->fix.text) add_fix(arena, map, finding->fix);
  return map;
}

const char *severity_get_name(accel_severity severity) {
  static const char *const names[] = {"note", "warning", "error"};
  return names[severity];
}

bool findings_check_encoding(Findings *findings, const Source *source) {
  if (!source->encoding_error) return true;
  findings_add(findings, &rule_encoding, location_make(source, source->encoding_error_offset), "%s",
               source->encoding_error);
  findings_set_hint(findings, "save the file as UTF-8");
  return false;
}
