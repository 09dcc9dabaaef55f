/* The packed sections, against the JSON files that they are generated from. */
#include "../support/unit.h"

#include "catalog/packed.h"
#include "catalog/section.h"
#include "document/builtin_files.h"
#include "syntax/json/json.h"

static void assert_records_equal(const Schema *schema, const char *actual, const char *expected);

static void assert_items_equal(const SchemaField *field, const char *actual, const char *expected) {
  if (field->kind == SCHEMA_STRING) {
    assert_true(string_equal(*(const Name *)actual, *(const Name *)expected) ||
                (!*(const Name *)actual && !*(const Name *)expected));
  } else if (field->kind == SCHEMA_VERSION) {
    assert_memory_equal(actual, expected, offsetof(Version, part_count) + sizeof(int));
  } else if (field->kind == SCHEMA_RECORD) {
    assert_records_equal(field->schema, actual, expected);
  } else if (field->schema) {
    const AnyIndexedList *actual_table = (const void *)actual;
    const AnyList *expected_list = (const void *)expected;
    assert_int_equal(actual_table->list.count, expected_list->count);
    for (size_t i = 0; i < expected_list->count; i++) {
      const size_t offset = i * field->schema->record_size;
      const char *record = (const char *)actual_table->list.items + offset;
      const char *expected_record = (const char *)expected_list->items + offset;
      assert_string_equal(*(const Name *)record, *(const Name *)expected_record);
      assert_records_equal(field->schema, record, expected_record);
      if (field->kind == SCHEMA_INDEXED_TABLE)
        assert_ptr_equal(hash_map_get(&actual_table->index, *(const Name *)record), record);
    }
  } else {
    assert_memory_equal(actual, expected, schema_field_get_item_size(field));
  }
}

static void assert_lists_equal(const SchemaField *field, const AnyList *actual,
                               const AnyList *expected) {
  assert_int_equal(actual->count, expected->count);
  const size_t size = schema_field_get_item_size(field);
  for (size_t i = 0; i < expected->count; i++)
    assert_items_equal(field, (const char *)actual->items + i * size,
                       (const char *)expected->items + i * size);
}

static void assert_records_equal(const Schema *schema, const char *actual, const char *expected) {
  for (size_t i = 0; i < schema->field_count; i++) {
    const SchemaField *field = &schema->fields[i];
    if (field->is_list)
      assert_lists_equal(field, (const void *)(actual + field->offset),
                         (const void *)(expected + field->offset));
    else if (!field->is_unstored)
      assert_items_equal(field, actual + field->offset, expected + field->offset);
  }
}

static void *decode_json(Arena *arena, const CatalogSection *section) {
  Schema schema = section->schema;
  SchemaField *fields = ARENA_ARRAY(arena, SchemaField, schema.field_count + 1);
  memcpy(fields, schema.fields, schema.field_count * sizeof *fields);
  fields[schema.field_count++] = (SchemaField){SCHEMA_FIELD_UNSTORED("format") = SCHEMA_INTEGER};
  schema.fields = fields;
  void *record = ARENA_ARRAY(arena, char, schema.record_size);
  schema_merge(arena, &schema, record,
               json_parse_or_raise(arena, builtin_files_find(section->file_name)));
  return record;
}

static void compare_sections(void *arena) {
  const CatalogSectionArray sections = catalog_list_sections(arena);
  const PackedSection *packed = packed_sections;
  for (size_t i = 0; i < sections.count; i++) {
    const CatalogSection *section = sections.items[i];
    if (!section->file_name) continue;
    assert_true(string_equal(packed->file_name, section->file_name));
    void *record = ARENA_ARRAY(arena, char, section->schema.record_size);
    record_unpack(arena, &section->schema, record, packed++->bytes);
    assert_records_equal(&section->schema, record, decode_json(arena, section));
  }
  ptrdiff_t file_count = 0;
  for (const Source *file = builtin_files; file->name; file++)
    file_count += string_strip_prefix(file->name, "data/") != nullptr;
  assert_int_equal(packed - packed_sections, file_count);
}

static void every_data_file_is_packed_with_the_values_of_its_json(void **) {
  ErrorHandler handler = {};
  Arena arena = arena_make(nullptr, &handler);
  assert_int_equal(error_handler_call_protected(&handler, compare_sections, &arena), ACCEL_OK);
  arena_free(&arena);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_data_file_is_packed_with_the_values_of_its_json),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
