/* The reader, with a provider that has no optional part and a mapping list of many keys. */
#include "../support/unit.h"

#include "mapping/reader.h"

enum { KEY_COUNT = 200 };

static const Provider test_provider = {.name = "test"};

/* The last of KEY_COUNT keys is the required "name". */
static const Dialect *make_dialect(Arena *arena) {
  FieldMapping *mappings = ARENA_ARRAY(arena, FieldMapping, KEY_COUNT + 1);
  for (int i = 0; i < KEY_COUNT - 1; i++)
    mappings[i] = (FieldMapping)UNMODELED(string_format(arena, "key%d", i));
  mappings[KEY_COUNT - 1] = (FieldMapping)VALUE("name", NAME, .flags = MAPPING_REQUIRED);
  Dialect *dialect = ARENA_NEW(arena, Dialect);
  *dialect = (Dialect){.name = "test", .provider = &test_provider, .mappings = mappings};
  return dialect;
}

/* Reads a body with every unmodeled key and with `name_keys`, which end with nullptr. Expects one
 * finding of `expected_rule`, or none if it is nullptr. */
static void assert_finding(const char *const *name_keys, const Rule *expected_rule) {
  ErrorHandler handler = {};
  Arena arena = arena_make(nullptr, &handler);
  Findings findings = {.arena = &arena};
  ReadContext context = {.arena = &arena, .findings = &findings};
  const Dialect *dialect = make_dialect(&arena);
  Node *body = node_new(&arena, NODE_MAP);
  for (int i = 0; i < KEY_COUNT - 1; i++)
    node_add_string(&arena, body, dialect->mappings[i].key, "");
  for (; *name_keys; name_keys++) node_add_string(&arena, body, *name_keys, "render");

  const Field *name_field = &reader_read_body(&context, dialect, body).pool->fields[FIELD_NAME];
  assert_int_equal(findings.count, expected_rule ? 1 : 0);
  assert_int_equal(name_field->state, expected_rule ? STATE_INVALID : STATE_SET);
  if (expected_rule) assert_ptr_equal(findings.items[0].rule, expected_rule);
  arena_free(&arena);
}

static void last_key_is_read(void **) {
  assert_finding((const char *[]){"name", nullptr}, nullptr);
}

static void last_key_is_reported_if_missing(void **) {
  assert_finding((const char *[]){nullptr}, &rule_missing_key);
}

static void last_key_is_reported_if_duplicated(void **) {
  assert_finding((const char *[]){"name", "name", nullptr}, &rule_duplicate_key);
}

static void misspelled_key_is_not_also_missing(void **) {
  assert_finding((const char *[]){"Name", nullptr}, &rule_unknown_key);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(last_key_is_read),
      cmocka_unit_test(last_key_is_reported_if_missing),
      cmocka_unit_test(last_key_is_reported_if_duplicated),
      cmocka_unit_test(misspelled_key_is_not_also_missing),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
