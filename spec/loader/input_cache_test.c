/* When the cache builds a value, and how long the value lives. */
#include "../support/unit.h"

#include "../support/counting_allocator.h"
#include "base/strings.h"
#include "loader/input_cache.h"

typedef struct {
  ErrorHandler handler;
  Arena arena;
  InputCache cache;
  const char *text;
  const char *value;
  int build_count;
  AllocationCounter counter;
} Fixture;

static void *copy_first_text(Arena *arena, CachedSources sources, void *data) {
  ((Fixture *)data)->build_count++;
  return string_copy(arena_new_child(arena), sources.items[0]->text);
}

static void load_value(void *data) {
  Fixture *fixture = data;
  const accel_input input = accel_input_text("a", fixture->text, strlen(fixture->text));
  fixture->value = input_cache_get_value(&fixture->cache, &fixture->arena, (InputList){&input, 1},
                                         (InputCacheBuilder){copy_first_text, fixture});
}

static accel_status try_load_value(Fixture *fixture, const char *text) {
  fixture->text = text;
  return error_handler_call_protected(&fixture->handler, load_value, fixture);
}

static const char *get_value(Fixture *fixture, const char *text) {
  assert_int_equal(try_load_value(fixture, text), ACCEL_OK);
  assert_string_equal(fixture->value, text);
  return fixture->value;
}

static int set_up(void **state) {
  static Fixture fixture;
  fixture = (Fixture){};
  const accel_allocator allocator = counting_allocator_make(&fixture.counter);
  fixture.arena = arena_make(&allocator, &fixture.handler);
  *state = &fixture;
  return 0;
}

static int tear_down(void **state) {
  Fixture *fixture = *state;
  input_cache_clear(&fixture->cache);
  arena_free(&fixture->arena);
  return fixture->counter.block_count != 0;
}

static void evicts_the_least_recently_used_value(void **state) {
  Fixture *fixture = *state;
  const char *evicted_value = get_value(fixture, "evicted");
  for (int i = 1; i < INPUT_CACHE_MAX_ENTRIES; i++) {
    get_value(fixture, "kept");
    get_value(fixture, string_format(&fixture->arena, "%d", i));
  }
  get_value(fixture, "kept");
  assert_int_equal(fixture->build_count, INPUT_CACHE_MAX_ENTRIES + 1);
  assert_int_equal(fixture->cache.count, INPUT_CACHE_MAX_ENTRIES);
  assert_ptr_not_equal(get_value(fixture, "evicted"), evicted_value);
  assert_string_equal(evicted_value, "evicted");
}

static void stays_usable_after_each_allocation_failure(void **state) {
  Fixture *fixture = *state;
  get_value(fixture, "first");
  size_t allocation_count = 0;
  for (;; allocation_count++) {
    arena_free(&fixture->arena);
    fixture->counter.first_failing_request = fixture->counter.last_failing_request =
        fixture->counter.request_count + allocation_count + 1;
    const accel_status status = try_load_value(fixture, "second");
    fixture->counter.first_failing_request = fixture->counter.last_failing_request = 0;
    if (status == ACCEL_OK) break;
    assert_int_equal(status, ACCEL_ERROR_MEMORY);
    assert_int_equal(fixture->cache.count, 1);
  }
  assert_true(allocation_count > 1);
  fixture->build_count = 0;
  get_value(fixture, "first");
  get_value(fixture, "second");
  assert_int_equal(fixture->build_count, 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_setup_teardown(evicts_the_least_recently_used_value, set_up, tear_down),
      cmocka_unit_test_setup_teardown(stays_usable_after_each_allocation_failure, set_up,
                                      tear_down),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
