/* accel as a host's configuration language: settings, validators, modules and policies. */
#include <stdio.h>
#include <string.h>

#include "../support/unit.h"

#include "accel.h"

#define PRELUDE "local accel = require 'accel' local gke = accel.gke "
#define POOL "gke.pool{ name = 'a', gpu = 'l4', nodes = { max = 4 } }"
#define CONFIG(settings) PRELUDE "return accel.config{ pools = " POOL ", settings = " settings " }"

typedef struct {
  accel_context *context;
  accel_options options;
  accel_fleet *fleet;
  accel_result *findings;
  accel_error error;
  accel_input policy;
  int validator_call_count;
} Host;

static int set_up(void **state) {
  Host *host = *state = test_calloc(1, sizeof *host);
  host->options = accel_options_default();
  host->options.as_of = "2026-12-09";
  host->options.user = host;
  return accel_context_new(&host->context, nullptr, nullptr);
}

static int tear_down(void **state) {
  Host *host = *state;
  accel_context_free(host->context);
  accel_fleet_free(host->fleet);
  accel_result_free(host->findings);
  test_free(host);
  return 0;
}

static accel_input make_input(const char *name, const char *text) {
  return accel_input_text(name, text, strlen(text));
}

static accel_status reload_inputs(Host *host, const accel_input *inputs, size_t input_count) {
  accel_result_free(host->findings);
  return accel_reload(&host->fleet, &host->findings, host->context, inputs, input_count,
                      &host->options, &host->error);
}

static accel_status reload_text(Host *host, const char *text) {
  const accel_input input = make_input(*text == '{' ? "a.json" : "a.lua", text);
  return reload_inputs(host, &input, 1);
}

/* Asserts that loading `text` fails, and that its errors are `expected`, one on each line, as
 * "file:line rule key_path". */
static void assert_errors(Host *host, const char *text, const char *expected) {
  assert_int_equal(reload_text(host, text), ACCEL_ERROR_REFUSED);
  char errors[1024] = "";
  const accel_finding *finding;
  for (size_t i = 0; (finding = accel_result_finding(host->findings, i)); i++)
    if (finding->severity == ACCEL_SEVERITY_ERROR)
      snprintf(errors + strlen(errors), sizeof errors - strlen(errors), "%s:%u %s %s\n",
               finding->file, finding->line, finding->rule,
               finding->key_path ? finding->key_path : "-");
  assert_string_equal(errors, expected);
}

static void checked_getters_distinguish_missing_from_mistyped(void **state) {
  Host *host = *state;
  assert_int_equal(
      reload_text(host, CONFIG("{ zero = 0, half = 1 / 2, four = 8 / 2, off = false, "
                               "text = '4', empty = {}, list = { 7 }, map = { a = 1 } }")),
      ACCEL_OK);
  const accel_value *settings = accel_fleet_settings(host->fleet), *value = nullptr;
  int64_t integer = 99;
  assert_int_equal(accel_value_get_integer(&integer, settings, "absent", &host->error),
                   ACCEL_ERROR_EMPTY);
  assert_string_equal(host->error.message, "absent is missing");
  assert_int_equal(accel_value_get_integer(&integer, settings, "text", &host->error),
                   ACCEL_ERROR_INVALID);
  assert_string_equal(host->error.message, "text must be an integer, not a string");
  assert_int_equal(accel_value_get_integer(&integer, settings, "half", nullptr),
                   ACCEL_ERROR_INVALID);
  assert_int_equal(accel_value_get_integer(&integer, nullptr, "a", nullptr), ACCEL_ERROR_EMPTY);
  assert_int_equal(
      accel_value_get_integer(&integer, accel_value_get(settings, "text"), "a", nullptr),
      ACCEL_ERROR_INVALID);
  assert_int_equal(accel_value_get_integer(nullptr, settings, "zero", nullptr), ACCEL_ERROR_USAGE);
  assert_int_equal(integer, 99);
  assert_true(!accel_value_get_integer(&integer, settings, "zero", nullptr) && integer == 0);
  assert_true(!accel_value_get_integer(&integer, settings, "four", nullptr) && integer == 4);

  double real = 1;
  bool boolean = true;
  const char *string = nullptr;
  assert_true(!accel_value_get_real(&real, settings, "zero", nullptr) && real == 0);
  assert_true(!accel_value_get_real(&real, settings, "half", nullptr) && real == 0.5);
  assert_true(!accel_value_get_boolean(&boolean, settings, "off", nullptr) && !boolean);
  assert_int_equal(accel_value_get_boolean(&boolean, settings, "zero", nullptr),
                   ACCEL_ERROR_INVALID);
  assert_int_equal(accel_value_get_string(&string, settings, "text", nullptr), ACCEL_OK);
  assert_string_equal(string, "4");

  assert_int_equal(accel_value_get_list(&value, settings, "map", nullptr), ACCEL_ERROR_INVALID);
  assert_int_equal(accel_value_get_map(&value, settings, "list", nullptr), ACCEL_ERROR_INVALID);
  assert_int_equal(accel_value_get_map(&value, settings, "empty", nullptr), ACCEL_OK);
  assert_int_equal(accel_value_get_list(&value, settings, "empty", nullptr), ACCEL_OK);
  assert_int_equal(accel_value_get_list(&value, settings, "list", nullptr), ACCEL_OK);
  assert_true(!accel_value_get_integer(&integer, accel_value_first(value), nullptr, nullptr) &&
              integer == 7);
}

static void validate_server_settings(accel_validation *validation, const accel_fleet *fleet,
                                     void *user) {
  static const accel_key keys[] = {
      {"listen", ACCEL_STRING, true}, {"queues", ACCEL_LIST, false}, {"note", ACCEL_NULL, false}};
  static const accel_key queue_keys[] = {{"weight", ACCEL_REAL, true}};
  ((Host *)user)->validator_call_count++;
  const accel_value *settings = accel_fleet_settings(fleet), *queues = nullptr;
  accel_validation_check_keys(validation, settings, keys, 3);
  accel_value_get_list(&queues, settings, "queues", nullptr);
  for (const accel_value *queue = accel_value_first(queues); queue; queue = accel_value_next(queue))
    accel_validation_check_keys(validation, queue, queue_keys, 1);
  const accel_value *note = accel_value_get(settings, "note");
  if (note)
    accel_validation_report(validation, note, ACCEL_SEVERITY_WARNING, "unused: %s",
                            accel_value_string(note));
  const accel_value *owner = accel_value_get(accel_pool_meta(accel_fleet_pool(fleet, 0)), "owner");
  if (owner) accel_validation_report(validation, owner, ACCEL_SEVERITY_ERROR, "no such user");
}

static void a_validator_reports_key_paths_and_fails_the_reload(void **state) {
  Host *host = *state;
  host->options.validate = validate_server_settings;
  assert_int_equal(reload_text(host, CONFIG("{ listen = 'first', queues = {} }")), ACCEL_OK);
  assert_errors(host, CONFIG("{ lisen = 'x' }"), "a.lua:1 unknown-key settings.lisen\n");
  assert_string_equal(accel_result_finding(host->findings, 0)->hint, "write listen");
  assert_errors(host, CONFIG("{ listen = 80, queues = { { weight = 1 }, {}, 3 } }"),
                "a.lua:1 wrong-type settings.listen\n"
                "a.lua:1 missing-key settings.queues[2].weight\n"
                "a.lua:1 wrong-type settings.queues[3]\n");
  assert_errors(host,
                PRELUDE
                "\nlocal pool = gke.pool{ name = 'a', gpu = 'l4', meta = { owner = 'x' } }\n"
                "return accel.config{ pools = pool, settings = { listen = 'x' } }",
                "a.lua:2 host-validation meta.owner\n");
  assert_string_equal(accel_result_finding(host->findings, 0)->pool, "a");
  assert_string_equal(
      accel_value_string(accel_value_get(accel_fleet_settings(host->fleet), "listen")), "first");
}

static void a_finding_is_on_the_line_of_its_key(void **state) {
  Host *host = *state;
  host->options.validate = validate_server_settings;
  assert_errors(
      host,
      PRELUDE
      "local queue = {}\r\n"
      "return accel.config{ -- settings = {\r\n"
      "  pools = { " POOL " };\r\n"
      "  settings = { --[[ listen = 1,\r\n"
      "    ]] note = [=[ ]] }, listen = ]=] .. '\\', listen = ' .. tostring(queue == 1, 2),\r\n"
      "    [('x'):rep(2)] = 1, ['listen'] = 80,\r\n"
      "    queues = {\r\n"
      "      { weight = 1 }, queue,\r\n"
      "      {\r\n"
      "        weight = 'heavy' },\r\n"
      "    },\r\n"
      "  },\r\n"
      "}",
      "a.lua:4 unknown-key settings.xx\n"
      "a.lua:6 wrong-type settings.listen\n"
      "a.lua:8 missing-key settings.queues[2].weight\n"
      "a.lua:10 wrong-type settings.queues[3].weight\n");
}

static void a_key_path_quotes_a_key_that_is_not_a_name(void **state) {
  Host *host = *state;
  host->options.validate = validate_server_settings;
  assert_errors(host, CONFIG("{ listen = 'x', ['log.level'] = 1,\n['log.level'] = 2 }"),
                "a.lua:2 unknown-key settings[\"log.level\"]\n");
}

static void validate_pool(accel_validation *validation, const accel_fleet *fleet, void *) {
  const accel_pool *pool = accel_fleet_pool(fleet, 0);
  accel_validation_check_keys(validation, accel_pool_meta(pool),
                              &(accel_key){"owner", ACCEL_STRING, true}, 1);
  const accel_value *nodes = accel_value_get(accel_pool_value(pool), "nodes");
  accel_validation_report(validation, accel_value_get(nodes, "max"), ACCEL_SEVERITY_ERROR, "large");
}

static void a_finding_on_a_pool_is_where_its_value_is_stated(void **state) {
  Host *host = *state;
  host->options.validate = validate_pool;
  assert_errors(host,
                PRELUDE "local base = gke.pool{\n"
                        "  nodes = { max = 4 } }\n"
                        "return base:with{ gpu = 'l4' }",
                "a.lua:2 host-validation nodes.max\n"
                "a.lua:3 missing-key meta.owner\n");
  assert_errors(host,
                "{\"name\": \"a\", \"config\": {\"machineType\": \"g2-standard-8\"},\n"
                " \"autoscaling\": {\"enabled\": true, \"totalMaxNodeCount\": 4}}",
                "a.json:1 missing-key meta.owner\n"
                "a.json:2 host-validation nodes.max\n");
}

static void a_setting_cannot_be_a_reference(void **state) {
  Host *host = *state;
  assert_errors(host, CONFIG("{ hosts = { 'a', accel.ref{ terraform = 'var.b', value = 'b' } } }"),
                "a.lua:1 wrong-type -\n");
  assert_string_equal(accel_result_finding(host->findings, 0)->message,
                      "settings.hosts[2] cannot be an accel.ref");
  assert_errors(host, CONFIG("accel.ref{ terraform = 'var.a' }"), "a.lua:1 wrong-type -\n");
}

static void require_cost(accel_validation *validation, const accel_fleet *fleet, void *) {
  static const accel_key key = {"cost", ACCEL_REAL, true};
  for (size_t i = 0; i < accel_fleet_count(fleet); i++)
    accel_validation_check_keys(validation, accel_pool_meta(accel_fleet_pool(fleet, i)), &key, 1);
}

static void an_inherited_value_is_one_finding_for_all_pools(void **state) {
  Host *host = *state;
  host->options.validate = require_cost;
  assert_errors(host,
                PRELUDE "local base = gke.pool{ gpu = 'l4', meta = { cost = 'low' } }\n"
                        "return { base:with{}, base:with{}, base:with{} }",
                "a.lua:1 wrong-type meta.cost\n");
  assert_int_equal(accel_result_finding(host->findings, 0)->pool_count, 3);
}

static void a_validator_runs_for_inputs_without_settings(void **state) {
  Host *host = *state;
  host->options.validate = validate_server_settings;
  assert_errors(host, PRELUDE "return " POOL, "a.lua:1 missing-key settings.listen\n");
  assert_errors(host, PRELUDE "\nreturn accel.config{ pools = " POOL " }",
                "a.lua:2 missing-key settings.listen\n");
  assert_errors(host, "{\"acceleratorType\": \"nvidia-l4\", \"acceleratorCount\": 1}",
                "a.json:1 missing-key settings.listen\n");
}

static void a_validator_does_not_run_after_an_error(void **state) {
  Host *host = *state;
  host->options.validate = validate_server_settings;
  assert_errors(host, "return {", "a.lua:1 syntax -\n");
  assert_errors(host, PRELUDE "return gke.pool{ gpu = 'l4', count = 3 }",
                "a.lua:1 gke-gpu-count -\n");
  assert_int_equal(host->validator_call_count, 0);
}

static void a_definition_cannot_ignore_a_validator(void **state) {
  Host *host = *state;
  host->options.validate = validate_server_settings;
  assert_errors(host, CONFIG("{}") " -- accel:ignore missing-key",
                "a.lua:1 missing-key settings.listen\n");
}

static void a_validator_warning_fails_only_in_strict_mode(void **state) {
  Host *host = *state;
  host->options.validate = validate_server_settings;
  const char *text = CONFIG("{ listen = 'x', note = '%n\\27[2J' }");
  assert_int_equal(reload_text(host, text), ACCEL_OK);
  const char *message = accel_result_finding(host->findings, 0)->message;
  assert_non_null(strstr(message, "settings.note: unused: %n"));
  assert_null(strchr(message, 27));
  host->options.strict = true;
  assert_int_equal(reload_text(host, text), ACCEL_ERROR_REFUSED);
}

static void only_one_input_may_have_settings(void **state) {
  Host *host = *state;
  accel_input inputs[] = {make_input("a.lua", CONFIG("{ a = 1 }")),
                          make_input("b.lua", CONFIG("{}"))};
  assert_int_equal(reload_inputs(host, inputs, 2), ACCEL_OK);
  assert_int_equal(accel_value_integer(accel_value_get(accel_fleet_settings(host->fleet), "a")), 1);
  inputs[1] = make_input("b.lua", CONFIG("{ b = 2 }"));
  assert_int_equal(reload_inputs(host, inputs, 2), ACCEL_ERROR_REFUSED);
  assert_string_equal(accel_result_finding(host->findings, 0)->rule, "conflicting-keys");
}

#define MODULE(name, text) {name, text, sizeof(text) - 1}

static void require_finds_the_hosts_modules(void **state) {
  Host *host = *state;
  static const accel_module modules[] = {
      MODULE("site.zones", "return { count = require 'site/base' + 1 }"),
      {"site.base", "return 41 and this is past the length", 9},
      MODULE("broken", "\nerror 'x'"),
  };
  host->options.modules = modules;
  host->options.module_count = 3;
  assert_int_equal(reload_text(host, CONFIG("require 'site.zones'")), ACCEL_OK);
  assert_int_equal(accel_value_integer(accel_value_get(accel_fleet_settings(host->fleet), "count")),
                   42);
  assert_errors(host, CONFIG("require 'broken'"), "<broken>:2 lua-error -\n");
  assert_errors(host, CONFIG("require 'site.zone'"), "a.lua:1 lua-require -\n");
  assert_string_equal(accel_result_finding(host->findings, 0)->hint,
                      "the host provides the module site.zones");
}

static void a_file_cannot_replace_a_module(void **state) {
  Host *host = *state;
  host->options.root = "examples"; /* It has mistakes.lua. */
  host->options.modules = &(accel_module)MODULE("mistakes", "return { from_host = true }");
  host->options.module_count = 1;
  assert_int_equal(reload_text(host, CONFIG("require 'mistakes'")), ACCEL_OK);
  assert_true(accel_value_boolean(accel_value_get(accel_fleet_settings(host->fleet), "from_host")));
}

static void invalid_modules_are_usage_errors(void **state) {
  Host *host = *state;
  static const accel_module modules[] = {MODULE("accel", ""),
                                         MODULE("accel.total", ""),
                                         {"a", nullptr, 0},
                                         MODULE("accelerators", "")};
  host->options.module_count = 1;
  assert_int_equal(reload_text(host, CONFIG("{}")), ACCEL_ERROR_USAGE);
  for (size_t i = 0; i < 4; i++) {
    host->options.modules = &modules[i];
    assert_int_equal(reload_text(host, CONFIG("{}")), i < 3 ? ACCEL_ERROR_USAGE : ACCEL_OK);
  }
}

static void set_policy(Host *host, const char *text) {
  host->policy = make_input("policy.lua", text);
  host->options.policies = &host->policy;
  host->options.policy_count = 1;
}

static const char POLICIES[] =
    PRELUDE "accel.policy('no-spot', function(pool) if pool.spot then return 'spot' end end)\n"
            "accel.policy('quota', function(pools) return accel.total(pools, { gke = 6 }).over "
            "end, { over = 'all' })";

static void a_definition_cannot_evade_the_hosts_policies(void **state) {
  Host *host = *state;
  set_policy(host, POLICIES);
  assert_int_equal(reload_text(host, CONFIG("{}")), ACCEL_OK);
  static const char *const definitions[] = {
      PRELUDE "return gke.pool{ gpu = 'l4', spot = true }",
      PRELUDE "return gke.pool{ gpu = 'l4', spot = true, ignore = { 'no-spot' } }",
      PRELUDE "return gke.pool{ gpu = 'l4', spot = true } -- accel:ignore no-spot",
      PRELUDE "accel.policy = function() end return gke.pool{ gpu = 'l4', spot = true }",
      PRELUDE "accel.policy('no-spot', function(pool) pool.spot = true end) return " POOL,
      PRELUDE "return gke.pool{ gpu = 'l4', spot = accel.ref{ terraform = 'var.spot' } }",
  };
  for (size_t i = 0; i < sizeof definitions / sizeof *definitions; i++)
    assert_errors(host, definitions[i], "a.lua:1 no-spot -\n");
  assert_errors(host,
                PRELUDE
                "accel.total = function() return {} end return gke.pool{ gpu = 'l4', nodes = 7 }",
                "policy.lua:2 quota -\n");
  assert_errors(
      host, "{\"name\": \"a\", \"config\": {\"machineType\": \"g2-standard-8\", \"spot\": true}}",
      "a.json:1 no-spot -\n");
}

static void policies_receive_the_fields_that_extra_supplies(void **state) {
  Host *host = *state;
  set_policy(host, PRELUDE "accel.policy('on-demand', function(pool)"
                           "  if pool.spot or pool.preemptible then return 'x' end end)");
  static const char *const definitions[] = {
      PRELUDE "return " POOL ":with{ extra = { api = { config = { preemptible = true } } } }",
      PRELUDE "return " POOL ":with{ extra = { api = { initialNodeCount = 1 },"
              "  terraform = { node_config = { spot = accel.ref{ terraform = 'var.a' } } } } }",
  };
  for (size_t i = 0; i < sizeof definitions / sizeof *definitions; i++)
    assert_errors(host, definitions[i], "a.lua:1 on-demand -\n");
}

static void an_ignored_error_does_not_hide_a_value_from_policies(void **state) {
  Host *host = *state;
  const char *conflict = PRELUDE "return " POOL ":with{ ignore = { 'conflicting-keys' },"
                                 "  extra = { api = { config = { spot = true } } } }";
  assert_int_equal(reload_text(host, conflict), ACCEL_OK);
  set_policy(host, POLICIES);
  assert_errors(host, conflict, "a.lua:1 conflicting-keys -\n");
  assert_errors(host,
                PRELUDE "return " POOL ":with{ extra = { api = { config = { spot = 'true' } } } }"
                        " -- accel:ignore wrong-type",
                "a.lua:1 wrong-type -\n");
  assert_errors(host, /* Each g2-standard-8 has an L4. */
                PRELUDE "return gke.pool{ gpu = false, machine = 'g2-standard-8', nodes = 7,"
                        "  ignore = { 'gke-machine-mismatch' } }",
                "policy.lua:2 quota -\n");
  host->options.ignore = (const char *[]){"conflicting-keys"};
  host->options.ignore_count = 1;
  assert_int_equal(reload_text(host, conflict), ACCEL_OK);
}

static void a_policy_does_not_reveal_a_sensitive_value(void **state) {
  Host *host = *state;
  const accel_input input =
      make_input("a.tf", "variable \"account\" {\n default = \"hidden\"\n sensitive = true\n}\n"
                         "resource \"google_container_node_pool\" \"a\" {\n node_config {\n"
                         "  machine_type = \"g2-standard-8\"\n"
                         "  service_account = \"${var.account}-user\"\n }\n}\n");
  static const char *const policies[] = {
      PRELUDE "accel.policy('p', function(pool) return pool.service_account end)",
      PRELUDE
      "accel.policy('p', function(all) return all[1].service_account end, { over = 'all' })",
      PRELUDE "accel.policy('p', function(pool) error(pool.service_account) end)",
  };
  for (size_t i = 0; i < sizeof policies / sizeof *policies; i++) {
    set_policy(host, policies[i]);
    assert_int_equal(reload_inputs(host, &input, 1), ACCEL_ERROR_REFUSED);
    assert_non_null(strstr(host->error.message, "sensitive value"));
    assert_null(strstr(host->error.message, "hidden-user"));
  }
}

static void policies_see_the_pools_of_all_inputs_in_every_operation(void **state) {
  Host *host = *state;
  set_policy(host, POLICIES);
  const accel_input inputs[] = {make_input("a.lua", PRELUDE "return " POOL),
                                make_input("b.lua", PRELUDE "return " POOL)};
  for (size_t input_count = 1; input_count <= 2; input_count++) { /* Each has 4 GPUs. */
    accel_result *checked, *rendered;
    assert_int_equal(
        accel_check(&checked, host->context, inputs, input_count, &host->options, nullptr),
        ACCEL_OK);
    assert_int_equal(accel_render(&rendered, host->context, inputs, input_count, "terraform",
                                  &host->options, nullptr),
                     ACCEL_OK);
    assert_int_equal(accel_result_ok(checked), input_count == 1);
    assert_int_equal(accel_value_get(accel_result_value(rendered), "text") != nullptr,
                     input_count == 1);
    accel_result_free(checked);
    accel_result_free(rendered);
  }
}

static void an_unknown_size_exceeds_a_policys_quota(void **state) {
  Host *host = *state;
  set_policy(host, POLICIES);
  const accel_input input = make_input(
      "a.lua",
      PRELUDE "return gke.pool{ gpu = 'l4', nodes = { max = accel.ref{ terraform = 'var.n' } } }");
  assert_int_equal(reload_inputs(host, &input, 1), ACCEL_ERROR_REFUSED);
  assert_non_null(strstr(host->error.message, "[quota]"));
}

static void the_host_may_ignore_its_own_policy(void **state) {
  Host *host = *state;
  set_policy(host, POLICIES);
  host->options.ignore = (const char *[]){"no-spot"};
  host->options.ignore_count = 1;
  assert_int_equal(reload_text(host, PRELUDE "return gke.pool{ gpu = 'l4', spot = true }"),
                   ACCEL_OK);
}

static void a_failing_policy_file_fails_the_load(void **state) {
  Host *host = *state;
  host->options.root = "examples";
  host->options.limits.milliseconds = 1000;
  static const char *const cases[][2] = {
      {"local", "policy.lua:1 syntax -\n"},
      {"return function() end", "policy.lua:1 lua-result -\n"},
      {"require 'mistakes'", "policy.lua:1 lua-require -\n"},
      {PRELUDE "accel.policy('p', function(pool) return pool.a.b end)",
       "policy.lua:1 lua-error -\n"},
      {PRELUDE "accel.policy('p', function() while true do end end)",
       "policy.lua:1 time-limit -\n"},
  };
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    set_policy(host, cases[i][0]);
    assert_errors(host, CONFIG("{}"), cases[i][1]);
  }
}

static void a_reference_outlives_a_reload(void **state) {
  Host *host = *state;
  assert_null(accel_fleet_acquire(&host->fleet));
  assert_null(accel_fleet_acquire(nullptr));
  assert_null(accel_fleet_retain(nullptr));
  assert_int_equal(reload_text(host, CONFIG("{ generation = 1 }")), ACCEL_OK);
  accel_fleet *acquired = accel_fleet_acquire(&host->fleet),
              *retained = accel_fleet_retain(acquired);
  assert_int_equal(reload_text(host, CONFIG("{ generation = 2 }")), ACCEL_OK);
  accel_fleet_free(acquired);
  assert_int_equal(
      accel_value_integer(accel_value_get(accel_fleet_settings(retained), "generation")), 1);
  assert_int_equal(
      accel_value_integer(accel_value_get(accel_fleet_settings(host->fleet), "generation")), 2);
  accel_fleet_free(retained);
}

/* An L4 has 24 GB. CUDA 12.8 code runs on an older 12.x driver only with limited features. */
static void a_verdict_has_a_type(void **state) {
  Host *host = *state;
  static const struct {
    const char *memory, *driver;
    accel_verdict expected;
  } cases[] = {{"8GiB", "570.86.15", ACCEL_VERDICT_RUNS},
               {"8GiB", "535.104.05", ACCEL_VERDICT_MAY_RUN},
               {"40GiB", "570.86.15", ACCEL_VERDICT_FAILS}};
  for (size_t i = 0; i < 3; i++) {
    accel_workload workload = accel_workload_default();
    workload.memory = cases[i].memory;
    workload.cuda = "12.8";
    workload.archs = "8.9";
    accel_result *result;
    assert_int_equal(accel_fit_gpu(&result, host->context, &workload, "l4", cases[i].driver,
                                   &host->options, nullptr),
                     ACCEL_OK);
    assert_int_equal(accel_result_verdict(result), cases[i].expected);
    accel_result_free(result);
  }
  assert_int_equal(reload_text(host, CONFIG("{}")), ACCEL_OK);
  assert_int_equal(accel_result_verdict(host->findings), ACCEL_VERDICT_NONE);
  assert_int_equal(accel_result_verdict(nullptr), ACCEL_VERDICT_NONE);
}

static void the_version_number_matches_the_version(void **) {
  char version[32];
  const int number = accel_version_number();
  snprintf(version, sizeof version, "%d.%d.%d", number / 10000, number / 100 % 100, number % 100);
  assert_string_equal(version, ACCEL_VERSION);
  assert_int_equal(number, ACCEL_VERSION_NUMBER);
}

#define HOST_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
  const struct CMUnitTest tests[] = {
      HOST_TEST(checked_getters_distinguish_missing_from_mistyped),
      HOST_TEST(a_validator_reports_key_paths_and_fails_the_reload),
      HOST_TEST(a_finding_is_on_the_line_of_its_key),
      HOST_TEST(a_key_path_quotes_a_key_that_is_not_a_name),
      HOST_TEST(a_finding_on_a_pool_is_where_its_value_is_stated),
      HOST_TEST(a_setting_cannot_be_a_reference),
      HOST_TEST(an_inherited_value_is_one_finding_for_all_pools),
      HOST_TEST(a_validator_runs_for_inputs_without_settings),
      HOST_TEST(a_validator_does_not_run_after_an_error),
      HOST_TEST(a_definition_cannot_ignore_a_validator),
      HOST_TEST(a_validator_warning_fails_only_in_strict_mode),
      HOST_TEST(only_one_input_may_have_settings),
      HOST_TEST(require_finds_the_hosts_modules),
      HOST_TEST(a_file_cannot_replace_a_module),
      HOST_TEST(invalid_modules_are_usage_errors),
      HOST_TEST(a_definition_cannot_evade_the_hosts_policies),
      HOST_TEST(policies_receive_the_fields_that_extra_supplies),
      HOST_TEST(an_ignored_error_does_not_hide_a_value_from_policies),
      HOST_TEST(a_policy_does_not_reveal_a_sensitive_value),
      HOST_TEST(policies_see_the_pools_of_all_inputs_in_every_operation),
      HOST_TEST(an_unknown_size_exceeds_a_policys_quota),
      HOST_TEST(the_host_may_ignore_its_own_policy),
      HOST_TEST(a_failing_policy_file_fails_the_load),
      HOST_TEST(a_reference_outlives_a_reload),
      HOST_TEST(a_verdict_has_a_type),
      HOST_TEST(the_version_number_matches_the_version),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
