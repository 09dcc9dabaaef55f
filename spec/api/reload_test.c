/* Guarantees of accel_reload for a long-running host. */
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#include "../support/unit.h"

#include "../support/counting_allocator.h"
#include "accel.h"

#define POOL_SOURCE(keys) "return require('accel').gke.pool{ " keys " }"

typedef struct {
  AllocationCounter counter;
  accel_context *context;
  accel_options options;
  accel_fleet *fleet;
} Host;

static accel_status reload_fleet(Host *host, accel_input input, accel_result **findings) {
  return accel_reload(&host->fleet, findings, host->context, &input, 1, &host->options, nullptr);
}

static accel_input make_text_input(const char *name, const char *source) {
  return accel_input_text(name, source, strlen(source));
}

static int set_up(void **state) {
  Host *host = *state = test_calloc(1, sizeof *host);
  accel_allocator allocator = counting_allocator_make(&host->counter);
  host->options = accel_options_default();
  host->options.as_of = "2026-12-09";
  return accel_context_new(&host->context, &allocator, nullptr) ||
         reload_fleet(
             host,
             make_text_input("a.lua", POOL_SOURCE("name = 'first', gpu = 'l4', meta = { n = 7 }")),
             nullptr);
}

static int tear_down(void **state) {
  Host *host = *state;
  accel_context_free(host->context);
  accel_fleet_free(host->fleet);
  bool has_leak = host->counter.block_count > 0;
  test_free(host);
  return has_leak;
}

static void a_failed_reload_keeps_the_last_fleet(void **state) {
  Host *host = *state;
  const struct {
    accel_input input;
    accel_status status;
    const char *rule;
  } cases[] = {
      {make_text_input("a.lua", POOL_SOURCE("name = 'b', gpu = 'l4', count = 3")),
       ACCEL_ERROR_REFUSED, "gke-gpu-count"},
      {make_text_input("a.lua", "return {"), ACCEL_ERROR_REFUSED, "syntax"},
      {make_text_input("a.lua", "error 'no'"), ACCEL_ERROR_REFUSED, "lua-error"},
      {make_text_input("a.lua", "while true do end"), ACCEL_ERROR_REFUSED, "time-limit"},
      {make_text_input("a.json", "[]"), ACCEL_ERROR_EMPTY, nullptr},
      {accel_input_path("spec/fixtures/scenario/absent.lua"), ACCEL_ERROR_IO, nullptr},
  };
  const accel_pool *pool = accel_fleet_pool(host->fleet, 0);
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    accel_result *findings;
    assert_int_equal(reload_fleet(host, cases[i].input, &findings), cases[i].status);
    if (cases[i].rule) assert_string_equal(accel_result_finding(findings, 0)->rule, cases[i].rule);
    accel_result_free(findings);
    assert_ptr_equal(accel_fleet_pool(host->fleet, 0), pool);
    assert_string_equal(accel_pool_name(pool), "first");
    assert_int_equal(accel_value_integer(accel_value_get(accel_pool_meta(pool), "n")), 7);
  }
  assert_int_equal(
      reload_fleet(host, make_text_input("a.lua", POOL_SOURCE("name = 'second', gpu = 't4'")),
                   nullptr),
      ACCEL_OK);
  assert_string_equal(accel_pool_name(accel_fleet_pool(host->fleet, 0)), "second");
}

static void reload_rejects_its_own_fleet_as_input(void **state) {
  Host *host = *state;
  assert_int_equal(reload_fleet(host, accel_input_fleet(host->fleet), nullptr), ACCEL_ERROR_USAGE);
  assert_string_equal(accel_pool_machine(accel_fleet_pool(host->fleet, 0), 0), "g2-standard-4");
}

static void reload_repeatedly(Host *host, int reload_count) {
  const accel_input inputs[] = {
      make_text_input("a.lua",
                      POOL_SOURCE("name = 'good', gpu = 'l4', labels = { team = 'vision' }")),
      make_text_input("a.lua", POOL_SOURCE("name = 'bad', gpu = 'l5'")),
      accel_input_path("spec/fixtures/scenario/pool.json"),
      make_text_input("a.lua", "error 'no'"),
  };
  for (int i = 0; i < reload_count; i++) {
    accel_result *findings;
    assert_int_equal(reload_fleet(host, inputs[i % 4], &findings),
                     i % 2 ? ACCEL_ERROR_REFUSED : ACCEL_OK);
    accel_result_free(findings);
  }
}

/* glibc counts the freed blocks in its thread cache as in use, so the cache is filled first. */
static size_t get_heap_usage(void) {
  enum { MAX_CACHED_SIZE = 1032, SIZE_CLASS_STEP = 16, BLOCKS_PER_SIZE = 16 };
  void *volatile blocks[BLOCKS_PER_SIZE];
  for (size_t size = SIZE_CLASS_STEP / 2; size <= MAX_CACHED_SIZE; size += SIZE_CLASS_STEP) {
    for (size_t i = 0; i < BLOCKS_PER_SIZE; i++) blocks[i] = malloc(size);
    for (size_t i = 0; i < BLOCKS_PER_SIZE; i++) free(blocks[i]);
  }
  return mallinfo2().uordblks;
}

static void ten_thousand_reloads_use_constant_memory(void **state) {
  enum {
    TOLERANCE_BYTES = 8 * 1024
  }; /* A leak of the smallest block on each fourth reload is 80 KB. */
  Host *host = *state;
  reload_repeatedly(host, 100);
  size_t allocator_bytes = host->counter.byte_count, heap_bytes = get_heap_usage();
  reload_repeatedly(host, 10000);
  assert_int_equal(host->counter.byte_count, allocator_bytes);
  assert_in_range(get_heap_usage(), 0, heap_bytes + TOLERANCE_BYTES);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_setup_teardown(a_failed_reload_keeps_the_last_fleet, set_up, tear_down),
      cmocka_unit_test_setup_teardown(reload_rejects_its_own_fleet_as_input, set_up, tear_down),
      cmocka_unit_test_setup_teardown(ten_thousand_reloads_use_constant_memory, set_up, tear_down),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
