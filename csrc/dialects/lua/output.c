/* Writes pools as the source text of a Lua definition. */
#include "dialects/lua/constructor.h"
#include "dialects/lua/literal.h"
#include "dialects/lua/lua.h"

enum { MAX_LINE_WIDTH = 100, INDENT_WIDTH = 2 };

static void write_key(Buffer *out, const Node *parent, const Node *item) {
  if (parent->kind != NODE_MAP) return;
  literal_write_key(out, item->key, strlen(item->key));
  buffer_append_string(out, " = ");
}

static bool is_pool_table(const Node *table) {
  return provider_find_by_pool_tag(table->tag) != nullptr;
}

static void write_table_start(Buffer *out, const Node *table) {
  if (is_pool_table(table)) buffer_append_string(out, "accel.");
  if (is_pool_table(table) || string_equal(table->tag, TAG_WORKLOAD) ||
      string_equal(table->tag, TAG_REF)) {
    buffer_append_string(out, table->tag);
    buffer_append_char(out, ' ');
  }
  buffer_append_char(out, '{');
}

/* Writes `value` on one line. Returns false, leaving partial output, if the buffer's length would
 * reach `length_limit`. */
static bool try_write_inline(Buffer *out, const Node *value, size_t length_limit) {
  if (is_pool_table(value) || out->length >= length_limit) return false;
  if (node_is_container(value)) {
    write_table_start(out, value);
    NODE_FOREACH (item, value) {
      buffer_append_char(out, ' ');
      write_key(out, value, item);
      if (!try_write_inline(out, item, length_limit)) return false;
      buffer_append_char(out, item->next ? ',' : ' ');
    }
    buffer_append_char(out, '}');
  } else {
    literal_write_scalar(out, value);
  }
  return out->length < length_limit;
}

/* `line_start` is the offset of the current line in `out`. */
static void write_value(Buffer *out, const Node *value, size_t line_start, size_t indent_width) {
  const size_t value_start = out->length;
  if (!node_is_container(value)) {
    literal_write_scalar(out, value);
    return;
  }
  if (try_write_inline(out, value, line_start + MAX_LINE_WIDTH)) return;
  out->length = value_start;
  write_table_start(out, value);
  NODE_FOREACH (item, value) {
    buffer_append_char(out, '\n');
    line_start = out->length;
    buffer_append_repeated(out, ' ', indent_width + INDENT_WIDTH);
    write_key(out, value, item);
    write_value(out, item, line_start, indent_width + INDENT_WIDTH);
    buffer_append_char(out, ',');
  }
  buffer_append_char(out, '\n');
  buffer_append_repeated(out, ' ', indent_width);
  buffer_append_char(out, '}');
}

static void write_lua(WriteContext *context, const PoolList *pools) {
  Buffer *out = &context->out;
  WriteContext scratch_context = *context;
  scratch_context.arena = arena_new_child(context->arena);
  buffer_append_string(out, "local accel = require \"accel\"\n\nreturn {\n");
  for (size_t i = 0; i < pools->count; i++) {
    const size_t line_start = out->length;
    buffer_append_repeated(out, ' ', INDENT_WIDTH);
    write_value(out, lua_dialect_build_definition(&scratch_context, pools->items[i]), line_start,
                INDENT_WIDTH);
    arena_release(scratch_context.arena, (ArenaMark){});
    buffer_append_string(out, ",\n");
  }
  buffer_append_string(out, "}\n");
}

static const Dialect *get_dialect(const Provider *provider) { return provider->lua->dialect; }

const OutputFormat lua_output_format = {
    .name = "lua",
    .get_dialect = get_dialect,
    .skips_render_defaults = true,
    .write = write_lua,
};
