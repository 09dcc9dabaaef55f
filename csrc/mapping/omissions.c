/* Reports the settings of a pool that its output omits. */
#include "mapping/extra.h"
#include "mapping/unread.h"
#include "mapping/writer.h"

const Rule rule_left_behind = {
    .id = "left-behind",
    .severity = ACCEL_SEVERITY_NOTE,
    .summary = "Pools and settings that the output dialect cannot represent are listed",
    .reason = "The output lacks these pools or settings. Specify them under `extra`, or at "
              "deployment. Lua's accel.render fails unless this rule is ignored.",
    .sources = {"docs/reference/render.md"},
};

const Rule rule_expanded_loop = {
    .id = "expanded-loop",
    .severity = ACCEL_SEVERITY_NOTE,
    .summary = "A count or for_each that the output replaces with its instances is listed",
    .reason =
        "The output contains the current instances and values of the expression. It no longer "
        "depends on the variables in that expression.",
    .sources = {"docs/reference/terraform.md"},
};

const Rule *const render_rules[] = {&rule_left_behind, &rule_cannot_render, &rule_expanded_loop,
                                    nullptr};

static bool is_significant_field(const Field *field, const FieldInfo *info) {
  if (field->is_default || info->flags & FLAG_METADATA) return false;
  return !field_is_set(field) || info->type != TYPE_BOOLEAN || field->boolean ||
         info->flags & FLAG_DEFAULTS_TO_TRUE;
}

static void collect_omitted_model_fields(PoolWriter *writer, StringList *omitted_names) {
  Arena *arena = writer->context->arena;
  const Pool *pool = writer->pool;
  FieldSet omitted_fields = 0;
  const FieldId field_count = pool_get_field_count(pool);
  for (FieldId id = 0; id < field_count; id++) {
    const Field *field = writer_get_field(writer, id);
    if (field->state != STATE_ABSENT && is_significant_field(field, pool_get_field_info(pool, id)))
      omitted_fields |= FIELD_BIT(id);
  }
  FIELD_SET_FOREACH_ORDERED (id, pool->provider, omitted_fields & ~writer->written_fields) {
    const FieldInfo *info = pool_get_field_info(pool, id);
    if (!(info->flags & FLAG_PROVISIONING)) {
      string_list_add_unique(arena, omitted_names, info->display_name);
      continue;
    }
    const char *string_value =
        info->type == TYPE_STRING ? writer_get_field(writer, id)->string : nullptr;
    writer_report_error(writer, pool_get_field_location(pool, writer->accelerator, id),
                        "%s cannot represent the pool's %s%s%s", writer->dialect->name,
                        info->display_name, string_value ? " " : "",
                        string_value ? string_quote(arena, string_value) : "");
    findings_set_hint(writer->context->findings, "render to another dialect, or remove it");
  }
}

/* Collects the fields that only another dialect's `extra` supplies. */
static void collect_omitted_supplied_fields(PoolWriter *writer, StringList *omitted_names) {
  Arena *arena = writer->context->arena;
  const Pool *pool = writer->pool;
  const FieldSet output_supplied_fields = extra_get_supplied_fields(writer->dialect, pool);
  for (const Pool *variant = pool->next_variant; variant; variant = variant->next_variant) {
    FIELD_SET_FOREACH_ORDERED (id, pool->provider,
                               variant->fields_from_extra & ~output_supplied_fields) {
      const FieldInfo *info = pool_get_field_info(pool, id);
      const char *description =
          string_format(arena, "the %s in extra.%s", info->display_name, variant->dialect->name);
      if (info->flags & FLAG_SETTABLE_BY_EXTRA || !(info->flags & FLAG_PROVISIONING)) {
        string_list_add_unique(arena, omitted_names, description);
        continue;
      }
      writer_report_error(writer, (SourceLocation){}, "%s cannot be written as %s", description,
                          writer->dialect->name);
      findings_set_hint(writer->context->findings, "set it with the pool's own key");
      return;
    }
  }
}

/* Reads `extra` as a body of `dialect`, so that only unmodeled fields are listed. */
static void collect_omitted_extra_fields(PoolWriter *writer, const Dialect *dialect,
                                         StringList *omitted_names) {
  Arena *arena = writer->context->arena;
  extra_collect_unread(arena, dialect, writer->pool, omitted_names,
                       string_format(arena, "extra.%s", dialect->name));
}

static void collect_omitted_native_fields(PoolWriter *writer, StringList *omitted_names) {
  const Pool *pool = writer->pool;
  if (!pool->dialect || writer_is_round_trip(writer)) return;
  if (!dialect_is_lua(pool->dialect)) {
    unread_collect(writer->context->arena, pool, omitted_names, "");
    return;
  }
  if (dialect_is_lua(writer->dialect)) return;
  collect_omitted_supplied_fields(writer, omitted_names);
  if (!pool->fields[FIELD_EXTRA].collection) return;
  OUTPUT_FORMAT_FOREACH (format) {
    const Dialect *dialect = output_format_get_dialect(format, pool->provider);
    if (dialect && !format->writes_workload_manifest &&
        !string_equal(dialect->name, writer->dialect->name))
      collect_omitted_extra_fields(writer, dialect, omitted_names);
  }
}

/* Returns whether the pool is declared as a part of its parent, and is written to the same dialect
 * as a separate resource, which cannot have the parent's settings. */
static bool is_detached_from_parent(const PoolWriter *writer) {
  const Pool *pool = writer->pool;
  return pool->dialect && string_equal(pool->dialect->name, writer->dialect->name) &&
         !dialect_is_lua(writer->dialect) &&
         pool->fields[FIELD_MOVED_FROM].state != STATE_UNKNOWN &&
         pool->fields[FIELD_NAME].is_default;
}

void writer_finish(PoolWriter *writer) {
  if (writer->context->skips_omissions) return;
  StringList omitted_names = {};
  if (writer->pool->expanded_loop_location.source && writer_is_round_trip(writer))
    writer_add_finding(writer, &rule_expanded_loop, writer->pool->expanded_loop_location,
                       "the output contains the current instances of this expression, and no "
                       "longer depends on it");
  collect_omitted_model_fields(writer, &omitted_names);
  collect_omitted_native_fields(writer, &omitted_names);
  if (!omitted_names.count) return;
  const Provider *provider = writer->pool->provider;
  const char *parent_noun = provider_get_fields(provider)->parent_noun;
  const char *omitted_text =
      string_list_format_series(writer->context->arena, &omitted_names, "and");
  if (parent_noun && is_detached_from_parent(writer)) {
    writer_report_error(writer, (SourceLocation){},
                        "the pool is part of its %s, and a %s cannot keep %s", parent_noun,
                        provider->pool_noun, omitted_text);
    findings_set_hint(writer->context->findings,
                      "to convert it to a %s anyway, render it to lua first", provider->pool_noun);
  } else {
    writer_add_finding(writer, &rule_left_behind, (SourceLocation){},
                       "omitted from the %s output: %s", writer->dialect->name, omitted_text);
  }
}
