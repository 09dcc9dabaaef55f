#include "operations/diff/packed_pool.h"

#include "document/node_pack.h"
#include "rules/diff/values.h"

enum { END_OF_FIELDS = UINT8_MAX };
static_assert(MAX_FIELD_COUNT <= END_OF_FIELDS);

enum { STATE_MASK = 0x03, IS_DEFAULT = 0x04, HAS_OWN_EXPRESSION = 0x08, HAS_ORIGIN = 0x10 };
enum { HAS_NEW_SOURCE = 0x01, HAS_LINE = 0x02, IS_SCALAR = 0x04, IS_SENSITIVE = 0x08 };

/* node_pack stores no hint, so the text of an unknown value contains it, after this byte. */
enum { HINT_SEPARATOR = '\x01' };

#define POOL_FLAGS(X)                                                                              \
  X(accepts_chip_ids) X(should_select_machine) X(is_cpu_only) X(is_standalone_accelerator)

PoolPacker pool_packer_make(Arena *arena, SourceStore *store) {
  return (PoolPacker){.arena = arena,
                      .store = store,
                      .scratch_arena = arena_new_child(arena),
                      .values = buffer_make(arena),
                      .details = buffer_make(arena)};
}

static void write_byte(Buffer *buffer, unsigned byte) { buffer_append_char(buffer, (char)byte); }

static void write_string(Buffer *buffer, const char *string) {
  buffer_append_bytes(buffer, string, strlen(string) + 1);
}

static void write_optional_string(Buffer *buffer, const char *string) {
  write_byte(buffer, string != nullptr);
  if (string) write_string(buffer, string);
}

static SourceLocation retain_location(PoolPacker *packer, SourceLocation location) {
  const Source *source = location.source;
  if (!packer->store || !source) return location;
  if (source == packer->last_source && !source->map) {
    location.source = packer->last_source_copy;
    return location;
  }
  location = source_store_retain_location(packer->store, location);
  packer->last_source = source;
  packer->last_source_copy = location.source;
  return location;
}

static void write_location(PoolPacker *packer, SourceLocation location, bool is_sensitive) {
  location = retain_location(packer, location);
  const bool has_new_source = location.source != packer->last_written_source;
  packer->last_written_source = location.source;
  Buffer *details = &packer->details;
  write_byte(details, (has_new_source ? HAS_NEW_SOURCE : 0) | (location.line ? HAS_LINE : 0) |
                          (location.is_scalar ? IS_SCALAR : 0) | (is_sensitive ? IS_SENSITIVE : 0));
  if (has_new_source) buffer_append_bytes(details, (const void *)&location.source, sizeof(void *));
  if (location.line) buffer_append_bytes(details, &location.line, sizeof location.line);
  const uint32_t range[] = {location.offset, location.length};
  buffer_append_bytes(details, range, sizeof range);
}

static void write_tree_locations(PoolPacker *packer, const Node *node) {
  write_location(packer, node->location, node->location.is_sensitive);
  NODE_FOREACH (child, node) write_tree_locations(packer, child);
}

static bool is_plain_data(const Node *node) {
  NODE_FOREACH (child, node)
    if (!is_plain_data(child)) return false;
  return node->kind != NODE_STREAM && !node_is_unknown(node);
}

static void replace_unknown_values(PoolPacker *packer, Node *node) {
  if (!node_is_unknown(node)) {
    for (Node *child = node_get_first_child(node); child; child = child->next)
      replace_unknown_values(packer, child);
    return;
  }
  Node unknown = diff_make_comparable_unknown(packer->scratch_arena, node);
  unknown.text =
      string_format(packer->scratch_arena, "%s%c%s", unknown.text, HINT_SEPARATOR, unknown.hint);
  node_replace(node, unknown);
  packer->has_unknown_values = true;
}

/* `node` may be nullptr. */
static void write_tree(PoolPacker *packer, Buffer *buffer, const Node *node) {
  if (node && !is_plain_data(node)) {
    Node *copy = node_clone(packer->scratch_arena, node);
    replace_unknown_values(packer, copy);
    node = copy;
  }
  const uint32_t size = node ? (uint32_t)node_pack(nullptr, node) : 0;
  buffer_append_bytes(buffer, &size, sizeof size);
  if (!node) return;
  buffer->length += node_pack(buffer_reserve(buffer, size), node);
  write_tree_locations(packer, node);
}

static void write_field(PoolPacker *packer, FieldId id, FieldType type, const Field *field) {
  Buffer *values = &packer->values;
  const Node *origin = field->origin;
  write_byte(values, (unsigned)id);
  write_byte(values, field->state | (field->is_default ? IS_DEFAULT : 0) |
                         (field->has_own_expression ? HAS_OWN_EXPRESSION : 0) |
                         (origin ? HAS_ORIGIN : 0));
  if (!field_is_set(field)) {
    packer->has_unknown_values |= field->state == STATE_UNKNOWN;
    write_tree(packer, values, origin);
    return;
  }
  switch (type) {
  case TYPE_STRING:
    write_string(values, id == FIELD_NAME ? field_get_unredacted_string(field) : field->string);
    break;
  case TYPE_INTEGER: buffer_append_bytes(values, &field->integer, sizeof field->integer); break;
  case TYPE_BOOLEAN: write_byte(values, field->boolean); break;
  default: write_tree(packer, values, field->collection);
  }
  if (!origin) return;
  /* A count may have several keys with different effects. No other key is compared. */
  if (type == TYPE_INTEGER) write_optional_string(values, origin->key);
  write_location(packer, origin->location, node_is_sensitive(origin));
}

static void write_fields(PoolPacker *packer, const Pool *pool, const Field *fields, FieldId count) {
  const FieldInfo *field_table = provider_get_fields(pool->provider)->field_table;
  for (FieldId id = 0; id < count; id++) {
    if (fields[id].state == STATE_ABSENT) continue;
    if (id != FIELD_META && id != FIELD_RESOURCE_NAME && id != FIELD_MOVED_FROM)
      write_field(packer, id, field_table[id].type, &fields[id]);
  }
  write_byte(&packer->values, END_OF_FIELDS);
}

static void write_resource(PoolPacker *packer, const PoolResource *resource) {
  Buffer *details = &packer->details;
  write_optional_string(details, resource->address);
  write_optional_string(details, resource->root);
  write_byte(details, resource->is_inline);
  write_byte(details, resource->is_module_call);
  write_byte(details, resource->is_placeholder);
  /* It is a value, since the presence or position of a block can replace a pool. */
  write_tree(packer, &packer->values, resource->lifecycle);
  write_tree(packer, details, resource->planned_change);
}

PackedPool pool_pack(PoolPacker *packer, const Pool *pool, const Node *native_settings) {
  Buffer *values = &packer->values, *details = &packer->details;
  values->length = details->length = 0;
  packer->last_source = packer->last_written_source = nullptr;
  write_location(packer, pool->location, false);
  write_optional_string(details, pool->environment);
  write_resource(packer, &pool->resource);
  packer->has_unknown_values = false;
#define WRITE_FLAG(name) write_byte(values, pool->name);
  POOL_FLAGS(WRITE_FLAG)
  write_optional_string(values, pool->group_name);
  write_tree(packer, values, native_settings);
  const Pool *variant = pool_get_effective_variant(pool);
  write_fields(packer, variant, variant->fields, pool_get_field_count(variant));
  for (const Accelerator *accelerator = variant->accelerators; accelerator;
       accelerator = accelerator->next) {
    write_byte(values, true);
    write_location(packer, accelerator->origin ? accelerator->origin->location : pool->location,
                   false);
    write_fields(packer, variant, accelerator->fields, ACCELERATOR_FIELD_COUNT);
  }
  write_byte(values, false);
  char *bytes = arena_alloc(packer->arena, values->length + details->length);
  memcpy(bytes, values->data, values->length);
  memcpy(bytes + values->length, details->data, details->length);
  arena_release(packer->scratch_arena, (ArenaMark){});
  return (PackedPool){pool->provider, pool->dialect, bytes, (uint32_t)values->length,
                      packer->has_unknown_values};
}

typedef struct {
  Arena *arena;
  const char *values, *details;
  const Source *source;
} PoolUnpacker;

static unsigned read_byte(const char **cursor) { return (unsigned char)*(*cursor)++; }

static void read_bytes(const char **cursor, void *bytes, size_t size) {
  memcpy(bytes, *cursor, size);
  *cursor += size;
}

static const char *read_string(const char **cursor) {
  const char *string = *cursor;
  *cursor += strlen(string) + 1;
  return string;
}

static const char *read_optional_string(const char **cursor) {
  return read_byte(cursor) ? read_string(cursor) : nullptr;
}

static void read_location(PoolUnpacker *unpacker, SourceLocation *location) {
  const char **cursor = &unpacker->details;
  const unsigned flags = read_byte(cursor);
  if (flags & HAS_NEW_SOURCE) read_bytes(cursor, (void *)&unpacker->source, sizeof(void *));
  *location = (SourceLocation){.source = unpacker->source,
                               .is_scalar = flags & IS_SCALAR,
                               .is_sensitive = flags & IS_SENSITIVE};
  if (flags & HAS_LINE) read_bytes(cursor, &location->line, sizeof location->line);
  read_bytes(cursor, &location->offset, sizeof location->offset);
  read_bytes(cursor, &location->length, sizeof location->length);
}

static void restore_tree(PoolUnpacker *unpacker, Node *node) {
  read_location(unpacker, &node->location);
  if (node->kind == NODE_UNKNOWN) {
    const char *separator = strchrnul(node->text, HINT_SEPARATOR);
    node->hint = separator + 1;
    node->text = string_copy_slice(unpacker->arena, node->text, (size_t)(separator - node->text));
  }
  for (Node *child = node_get_first_child(node); child; child = child->next)
    restore_tree(unpacker, child);
}

static const Node *read_tree(PoolUnpacker *unpacker, const char **cursor) {
  uint32_t size;
  read_bytes(cursor, &size, sizeof size);
  if (!size) return nullptr;
  Node *node = node_unpack(unpacker->arena, *cursor);
  *cursor += size;
  restore_tree(unpacker, node);
  return node;
}

static Field read_field(PoolUnpacker *unpacker, FieldType type) {
  const char **cursor = &unpacker->values;
  const unsigned flags = read_byte(cursor);
  Field field = {.state = flags & STATE_MASK,
                 .is_default = flags & IS_DEFAULT,
                 .has_own_expression = flags & HAS_OWN_EXPRESSION};
  if (!field_is_set(&field)) {
    field.origin = read_tree(unpacker, cursor);
    return field;
  }
  switch (type) {
  case TYPE_STRING: field.string = read_string(cursor); break;
  case TYPE_INTEGER: read_bytes(cursor, &field.integer, sizeof field.integer); break;
  case TYPE_BOOLEAN: field.boolean = read_byte(cursor); break;
  default: field.collection = read_tree(unpacker, cursor);
  }
  if (!(flags & HAS_ORIGIN)) return field;
  Node *origin = diff_make_field_node(unpacker->arena, type, &field);
  if (type == TYPE_INTEGER) origin->key = read_optional_string(cursor);
  read_location(unpacker, &origin->location);
  field.origin = origin;
  return field;
}

static void read_fields(PoolUnpacker *unpacker, Pool *pool, Accelerator *accelerator) {
  for (FieldId id; (id = (FieldId)read_byte(&unpacker->values)) != END_OF_FIELDS;)
    pool_set_field(pool, accelerator, id,
                   read_field(unpacker, pool_get_field_info(pool, id)->type));
}

static void read_resource(PoolUnpacker *unpacker, PoolResource *resource) {
  const char **cursor = &unpacker->details;
  resource->address = read_optional_string(cursor);
  resource->root = read_optional_string(cursor);
  resource->is_inline = read_byte(cursor);
  resource->is_module_call = read_byte(cursor);
  resource->is_placeholder = read_byte(cursor);
  resource->lifecycle = read_tree(unpacker, &unpacker->values);
  resource->planned_change = read_tree(unpacker, cursor);
}

PoolVersion pool_unpack(Arena *arena, const PackedPool *packed) {
  PoolUnpacker unpacker = {
      .arena = arena, .values = packed->bytes, .details = packed->bytes + packed->value_byte_count};
  Pool *pool = pool_new(arena, packed->provider);
  pool->dialect = packed->dialect;
  read_location(&unpacker, &pool->location);
  pool->environment = read_optional_string(&unpacker.details);
  read_resource(&unpacker, &pool->resource);
#define READ_FLAG(name) pool->name = read_byte(&unpacker.values);
  POOL_FLAGS(READ_FLAG)
  pool->group_name = read_optional_string(&unpacker.values);
  const Node *native_settings = read_tree(&unpacker, &unpacker.values);
  read_fields(&unpacker, pool, nullptr);
  while (read_byte(&unpacker.values)) {
    Node *origin = node_new(arena, NODE_MAP);
    read_location(&unpacker, &origin->location);
    read_fields(&unpacker, pool, pool_add_accelerator(arena, pool, origin));
  }
  return (PoolVersion){.pool = pool, .native_settings = native_settings};
}
