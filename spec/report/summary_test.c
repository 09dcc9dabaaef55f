/* `show` and `gpus` for a provider that has neither a ProviderSummary nor a ProviderCatalog. */
#include "../support/unit.h"

#include "dialects/lua/mapping.h"
#include "operations/operation.h"
#include "rules/provider_rules.h"

static const Provider rack_provider;

/* Every pool has 1 to 3 machines with 2 GPUs each. Their chip is known only if `gpu` is set. */
static void check_pool(PoolCheckContext *check) {
  const char *chip =
      check->pool->accelerators ? check->pool->accelerators->fields[FIELD_GPU].string : nullptr;
  if (chip) pool_check_set_machine(check, (Machine){.chip_id = chip, .gpu_count = 2});
  check->capacity->gpus_per_machine = (accel_range){2, 2};
  check->capacity->machine_count = (accel_range){1, 3};
}

static const FieldMapping mappings[] = {
    VALUE("name", NAME), LUA_GPU_MAPPING, LUA_COMMON_MAPPINGS, {}};
static const Dialect lua_dialect = {LUA_DIALECT(rack_provider, mappings)};

static const Provider rack_provider = {
    .name = "rack",
    .display_name = "Rack",
    .pool_noun = "group",
    .rules = &(const ProviderRules){.check_pool = check_pool},
    .lua = &(const ProviderLua){.tag = "rack.group", .dialect = &lua_dialect},
};

/* Replaces providers/registry.c. */
const Provider *const providers[] = {&rack_provider, nullptr};

static int set_up(void **state) {
  accel_context *context;
  if (accel_context_new(&context, nullptr, nullptr) != ACCEL_OK) return -1;
  *state = context;
  return 0;
}

static int tear_down(void **state) {
  accel_context_free(*state);
  return 0;
}

static void assert_text_starts_with(const accel_result *result, const char *expected) {
  accel_text *text;
  assert_int_equal(accel_result_format(&text, result, "text", false, nullptr), ACCEL_OK);
  if (!string_strip_prefix(accel_text_data(text), expected))
    assert_string_equal(accel_text_data(text), expected);
  accel_text_free(text);
}

static accel_result *show_rack_group(accel_context *context, const char *chip) {
  Node *group = node_new(&context->arena, NODE_MAP);
  group->tag = "rack.group";
  node_add_string(&context->arena, group, "name", "lab");
  node_add_string(&context->arena, group, "gpu", chip);
  accel_input input = input_from_document(group);
  accel_result *result;
  assert_int_equal(accel_show(&result, context, &input, 1, nullptr, nullptr), ACCEL_OK);
  return result;
}

static void show_reports_machines_and_size_without_a_quota(void **state) {
  accel_result *result = show_rack_group(*state, "l4");
  const Node *pool = node_get_first_child(node_get(accel_result_value(result), "pools"));
  assert_int_equal(node_get_integer(pool, "max_gpus"), 6);
  assert_null(node_get(pool, "quota"));
  assert_text_starts_with(result, "lab: Rack group\n"
                                  "  machines (no name)  2 x l4      22478 MiB usable\n"
                                  "  size     1 to 3\n");
  accel_result_free(result);
}

static void show_reports_the_gpu_count_if_no_machine_is_known(void **state) {
  accel_result *result = show_rack_group(*state, nullptr);
  assert_text_starts_with(result, "lab: Rack group\n"
                                  "  GPUs     2 per machine\n"
                                  "  size     1 to 3\n");
  accel_result_free(result);
}

static void gpus_omits_the_provider(void **state) {
  accel_result *result;
  assert_int_equal(accel_gpus(&result, *state, "NVIDIA L4", nullptr, nullptr), ACCEL_OK);
  const Node *chip = node_get_first_child(node_get(accel_result_value(result), "chips"));
  assert_string_equal(node_get_string(chip, "id"), "l4");
  assert_null(node_get(chip, "rack"));
  accel_result_free(result);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(show_reports_machines_and_size_without_a_quota),
      TEST(show_reports_the_gpu_count_if_no_machine_is_known),
      TEST(gpus_omits_the_provider),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
