/* A record is its fields in schema order: a 0 byte if the member is zero, otherwise a 1 byte and
 * the value. A list or a table is a 32-bit count and its items, each after its id in a table. A
 * string or a version is its text and a NUL. Any other value is its bytes. */
#include "catalog/packed.h"

static void pack_string(Buffer *out, const char *string) {
  buffer_append_bytes(out, string, strlen(string) + 1);
}

static AnyList pack_count(Buffer *out, const void *member) {
  AnyList list;
  memcpy(&list, member, sizeof list);
  buffer_append_bytes(out, &(uint32_t){(uint32_t)list.count}, sizeof(uint32_t));
  return list;
}

static void pack_table(Buffer *out, const Schema *schema, const void *member) {
  const AnyList list = pack_count(out, member);
  for (size_t i = 0; i < list.count; i++) {
    const void *record = (const char *)list.items + i * schema->record_size;
    pack_string(out, *(const Name *)record);
    record_pack(out, schema, record);
  }
}

static void pack_item(Buffer *out, const SchemaField *field, const void *item) {
  switch (field->kind) {
  case SCHEMA_STRING: pack_string(out, *(const Name *)item); break;
  case SCHEMA_VERSION: pack_string(out, ((const Version *)item)->text); break;
  case SCHEMA_RECORD: record_pack(out, field->schema, item); break;
  case SCHEMA_TABLE:
  case SCHEMA_INDEXED_TABLE: pack_table(out, field->schema, item); break;
  default: buffer_append_bytes(out, item, schema_field_get_item_size(field));
  }
}

static void pack_list(Buffer *out, const SchemaField *field, const void *member) {
  const AnyList list = pack_count(out, member);
  for (size_t i = 0; i < list.count; i++)
    pack_item(out, field, (const char *)list.items + i * schema_field_get_item_size(field));
}

void record_pack(Buffer *out, const Schema *schema, const void *record) {
  for (size_t i = 0; i < schema->field_count; i++) {
    const SchemaField *field = &schema->fields[i];
    const bool is_set = !field->is_unstored && !schema_field_is_zero(field, record);
    buffer_append_char(out, (char)is_set);
    if (is_set)
      (field->is_list ? pack_list : pack_item)(out, field, (const char *)record + field->offset);
  }
}

typedef struct {
  Arena *arena;
  const char *cursor;
} Unpacker;

static void unpack_record(Unpacker *unpacker, const Schema *schema, void *record);

static void unpack_bytes(Unpacker *unpacker, void *out, size_t size) {
  memcpy(out, unpacker->cursor, size);
  unpacker->cursor += size;
}

static const char *unpack_string(Unpacker *unpacker) {
  const char *string = unpacker->cursor;
  unpacker->cursor += strlen(string) + 1;
  return string;
}

/* Returns a list of as many zero-initialised items as the count at the cursor. */
static AnyList allocate_list(Unpacker *unpacker, size_t item_size) {
  uint32_t count;
  unpack_bytes(unpacker, &count, sizeof count);
  return (AnyList){arena_alloc_array(unpacker->arena, count, item_size), count};
}

static void unpack_table(Unpacker *unpacker, const SchemaField *field, void *member) {
  const Schema *schema = field->schema;
  AnyIndexedList table = {.list = allocate_list(unpacker, schema->record_size)};
  const bool is_indexed = field->kind == SCHEMA_INDEXED_TABLE;
  if (is_indexed) hash_map_reserve(unpacker->arena, &table.index, table.list.count);
  for (size_t i = 0; i < table.list.count; i++) {
    void *record = (char *)table.list.items + i * schema->record_size;
    if (schema->defaults) memcpy(record, schema->defaults, schema->record_size);
    const Name id = *(Name *)record = unpack_string(unpacker);
    unpack_record(unpacker, schema, record);
    if (is_indexed) hash_map_put(unpacker->arena, &table.index, id, record);
  }
  memcpy(member, &table, schema_field_get_item_size(field));
}

static void unpack_item(Unpacker *unpacker, const SchemaField *field, void *item) {
  switch (field->kind) {
  case SCHEMA_STRING: *(Name *)item = unpack_string(unpacker); break;
  case SCHEMA_VERSION: version_parse(unpack_string(unpacker), item); break;
  case SCHEMA_RECORD: unpack_record(unpacker, field->schema, item); break;
  case SCHEMA_TABLE:
  case SCHEMA_INDEXED_TABLE: unpack_table(unpacker, field, item); break;
  default: unpack_bytes(unpacker, item, schema_field_get_item_size(field));
  }
}

static void unpack_list(Unpacker *unpacker, const SchemaField *field, void *member) {
  const size_t item_size = schema_field_get_item_size(field);
  const AnyList list = allocate_list(unpacker, item_size);
  for (size_t i = 0; i < list.count; i++)
    unpack_item(unpacker, field, (char *)list.items + i * item_size);
  memcpy(member, &list, sizeof list);
}

static void unpack_record(Unpacker *unpacker, const Schema *schema, void *record) {
  for (size_t i = 0; i < schema->field_count; i++) {
    const SchemaField *field = &schema->fields[i];
    void *member = (char *)record + field->offset;
    if (*unpacker->cursor++)
      (field->is_list ? unpack_list : unpack_item)(unpacker, field, member);
    else if (schema->defaults && !field->is_unstored)
      memset(member, 0, schema_field_get_size(field));
  }
  if (schema->finalize) schema->finalize(record); /* Computes the derived members. */
}

void record_unpack(Arena *arena, const Schema *schema, void *record, const char *bytes) {
  unpack_record(&(Unpacker){arena, bytes}, schema, record);
}
