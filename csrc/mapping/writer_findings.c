/* Adds the findings about a pool that is being written. */
#include "base/caller.h"
#include "mapping/writer.h"
#include "model/redact.h"

const Rule rule_cannot_render = {
    .id = "cannot-render",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "The output keeps the pool's machines and, in its own dialect, all of its settings",
    .reason = "Output that lacks a required value, provisions other machines than were specified, "
              "or would change a deployed resource, is not written.",
    .sources = {"docs/reference/render.md"},
};

static void add_pool_finding(PoolWriter *writer, const Rule *rule, SourceLocation location,
                             const char *message) {
  const Pool *pool = writer->pool;
  Finding *finding = findings_add(writer->context->findings, rule,
                                  location.source ? location : pool->location, "%s", message);
  finding->pool_name = pool_get_display_name(pool);
  finding->pool_location = pool->location;
}

void writer_add_finding(PoolWriter *writer, const Rule *rule, SourceLocation location,
                        const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *message = string_vformat(writer->context->arena, format, arguments);
  va_end(arguments);
  add_pool_finding(writer, rule, location, message);
}

void writer_report_error(PoolWriter *writer, SourceLocation location, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *message = string_vformat(writer->context->arena, format, arguments);
  va_end(arguments);
  add_pool_finding(writer, &rule_cannot_render, location, message);
}

void writer_reserve_resource_name(PoolWriter *writer, HashMap *used_names, const char *name) {
  const Pool *pool = writer->pool;
  /* A missing name is reported separately. */
  if (!hash_map_put(writer->context->arena, used_names, name, pool) ||
      (!pool->fields[FIELD_NAME].string && !pool->fields[FIELD_RESOURCE_NAME].string))
    return;
  writer_report_error(writer, pool_get_field_location(pool, nullptr, FIELD_NAME),
                      "two pools would both be named %s in %s", name, writer->dialect->name);
  findings_set_hint(writer->context->findings,
                    "change the name or resource_name of one, or select one with %s or %s",
                    caller_format_option(writer->context->arena, OPTION_POOL),
                    caller_format_option(writer->context->arena, OPTION_REGION));
}
