/* The steps of the scenario. Together they call every operation. */
#include <string.h>

#include "calls.h"

#define FIXTURE_DIRECTORY "spec/fixtures/scenario/"
#define CAPTURE_DIRECTORY "spec/fuzz/corpus/capture/"

static void record_pool(ApiScenario *scenario, const accel_pool *pool) {
  append_transcript_line(scenario, accel_pool_name(pool));
  append_transcript_line(scenario, accel_pool_chip(pool, 0));
  append_transcript_line(scenario, accel_pool_machine(pool, 0));
  append_transcript_line(scenario,
                         accel_value_string(accel_value_get(accel_pool_meta(pool), "text")));
}

static void load_check_and_render(ApiScenario *scenario) {
  static const char *const dialects[] = {"lua", "terraform", "gcloud", "cloudformation",
                                         "config-connector"};
  accel_input definition = accel_input_path(FIXTURE_DIRECTORY "fleet.accel.lua");
  accel_fleet *fleet = nullptr;
  accel_result *findings = nullptr;
  if (TRY_CALL(scenario, accel_load, fleet, &findings, scenario->context, &definition, 1,
               &scenario->options)) {
    accel_input fleet_input = accel_input_fleet(fleet),
                first_pool_input = accel_input_pool(accel_fleet_pool(fleet, 0));
    record_result(scenario, findings, "json");
    for (size_t i = 0; i < accel_fleet_count(fleet); i++)
      record_pool(scenario, accel_fleet_pool(fleet, i));
    CALL_AND_RECORD(scenario, accel_check, &fleet_input, 1, &scenario->options);
    CALL_AND_RECORD(scenario, accel_show, &fleet_input, 1, &scenario->options);
    for (size_t i = 0; i < sizeof dialects / sizeof *dialects; i++)
      CALL_AND_RECORD(scenario, accel_render, &fleet_input, 1, dialects[i], &scenario->options);
    CALL_AND_RECORD(scenario, accel_render, &first_pool_input, 1, "api", &scenario->options);
    CALL_AND_RECORD(scenario, accel_render, &first_pool_input, 1, "pod", &scenario->options);
  }
  accel_result_free(findings);
  accel_fleet_free(fleet);
}

static void reload_fleet(ApiScenario *scenario) {
  accel_input definition = accel_input_path(FIXTURE_DIRECTORY "pool.json");
  accel_fleet *fleet = nullptr;
  if (!TRY_CALL(scenario, accel_load, fleet, nullptr, scenario->context, &definition, 1,
                &scenario->options))
    return;
  scenario->first_error.status = accel_reload(&fleet, nullptr, scenario->context, &definition, 1,
                                              &scenario->options, &scenario->first_error);
  record_pool(scenario, accel_fleet_pool(fleet, 0));
  accel_fleet_free(fleet);
}

static void validate_settings(accel_validation *validation, const accel_fleet *fleet, void *) {
  static const accel_key key = {"port", ACCEL_INTEGER, true};
  const accel_value *settings = accel_fleet_settings(fleet);
  accel_validation_check_keys(validation, settings, &key, 1);
  accel_validation_report(validation, accel_value_first(settings), ACCEL_SEVERITY_NOTE, "is %d",
                          80);
}

static void load_configuration(ApiScenario *scenario) {
  static const char module[] = "return { port = 80 }";
  static const char policy[] =
      "require('accel').policy('p', function() return 'm' end, { severity = 'note' })";
  static const char definition[] =
      "local accel = require 'accel' return accel.config { "
      "pools = { accel.gke.pool { gpu = 'l4' }, accel.generic.pool { gpu = 'xavier' }, "
      "accel.gke.pool { gpu = false, machine = 'e2-standard-4' } }, settings = require 'defaults', "
      "jobs = accel.job { workload = { vcpus = 2 }, tolerations = { 'team' } } }";
  accel_input input = accel_input_text("a.lua", definition, sizeof definition - 1),
              policy_input = accel_input_text("policy.lua", policy, sizeof policy - 1);
  accel_options options = scenario->options;
  options.modules = &(accel_module){"defaults", module, sizeof module - 1};
  options.policies = &policy_input;
  options.module_count = options.policy_count = 1;
  options.validate = validate_settings;
  accel_fleet *fleet = nullptr;
  accel_result *findings = nullptr;
  if (TRY_CALL(scenario, accel_load, fleet, &findings, scenario->context, &input, 1, &options)) {
    record_result(scenario, findings, "json");
    accel_input fleet_input = accel_input_fleet(fleet),
                job_input = accel_input_job(accel_fleet_job(fleet, 0));
    CALL_AND_RECORD(scenario, accel_schedule, &job_input, 1, &fleet_input, 1, &scenario->options);
  }
  accel_result_free(findings);
  accel_fleet_free(fleet);
}

static void schedule_each_kind_of_job(ApiScenario *scenario) {
  accel_input inputs[] = {accel_input_path(FIXTURE_DIRECTORY "jobs"),
                          accel_input_path(FIXTURE_DIRECTORY "pools")};
  CALL_AND_RECORD(scenario, accel_schedule, &inputs[0], 1, &inputs[1], 1, &scenario->options);
  CALL_AND_RECORD(scenario, accel_check, inputs, 2, &scenario->options);
}

static void diff_two_versions(ApiScenario *scenario) {
  static const char old_text[] = "resource \"google_container_node_pool\" \"a\" {\n"
                                 "  name = \"a\"\n"
                                 "  node_config { machine_type = \"g2-standard-8\" }\n"
                                 "}\n",
                    new_text[] = "moved {\n"
                                 "  from = google_container_node_pool.a\n"
                                 "  to   = google_container_node_pool.b\n"
                                 "}\n"
                                 "resource \"google_container_node_pool\" \"b\" {\n"
                                 "  name = data.external.name.id\n"
                                 "  node_config { machine_type = \"g2-standard-24\" }\n"
                                 "  node_drain_config { respect_pdb = true }\n"
                                 "}\n";
  const accel_input old_input = accel_input_text("main.tf", old_text, sizeof old_text - 1),
                    new_input = accel_input_text("main.tf", new_text, sizeof new_text - 1),
                    directory = accel_input_path(FIXTURE_DIRECTORY "pools");
  CALL_AND_RECORD(scenario, accel_diff, &old_input, 1, &new_input, 1, &scenario->options);
  CALL_AND_RECORD(scenario, accel_diff, &directory, 1, &new_input, 1, &scenario->options);
  const accel_input plan = accel_input_path("spec/fuzz/corpus/plan_diff/pools.json");
  accel_result *result = nullptr;
  if (TRY_CALL(scenario, accel_diff_plan, result, scenario->context, &plan, &scenario->options)) {
    record_result(scenario, result, "json");
    record_result(scenario, result, "markdown");
  }
  accel_result_free(result);
}

static void check_each_syntax(ApiScenario *scenario) {
  accel_input directory = accel_input_path(FIXTURE_DIRECTORY "invalid");
  accel_result *result = nullptr;
  if (!TRY_CALL(scenario, accel_check, result, scenario->context, &directory, 1,
                &scenario->options))
    return;
  record_result(scenario, result, "text");
  record_result(scenario, result, "sarif");
  record_result(scenario, result, "github");
  accel_result_free(result);
}

static void query_catalog(ApiScenario *scenario) {
  static const char *const profiles[] = {"3g.20gb", "1g.5gb"};
  scenario->first_error.status = accel_context_add_catalog(
      scenario->context, "spec/fixtures/catalog/invented.json", &scenario->first_error);
  static const char catalog_text[] = "{\"format\": 1}";
  const accel_input catalog = accel_input_text("empty.json", catalog_text, strlen(catalog_text));
  if (scenario->first_error.status == ACCEL_OK)
    scenario->first_error.status =
        accel_context_add_catalog_input(scenario->context, &catalog, &scenario->first_error);
  CALL_AND_RECORD(scenario, accel_gpus, "l4", &scenario->options);
  CALL_AND_RECORD(scenario, accel_explain, "gke-machine-mismatch");
  CALL_AND_RECORD(scenario, accel_deadline_runtimes, "l4", &scenario->options);
  CALL_AND_RECORD(scenario, accel_deadline_resolve, "l4", "latest", &scenario->options);
  CALL_AND_RECORD(scenario, accel_mig, "a100-40gb", profiles, 2);
  static const char mig_text[] =
      "data:\n  config.yaml: |\n    version: v1\n    mig-configs:\n"
      "      a: [{devices: [0], mig-enabled: true, mig-devices: {1g.10gb: 7}}]\n";
  const accel_input mig_input = accel_input_text("mig.yaml", mig_text, strlen(mig_text));
  CALL_AND_RECORD(scenario, accel_mig_configs, nullptr, &mig_input, 1, nullptr, &scenario->options);
}

/* The second call finds the listing in the context's cache, which a catalog file then clears. */
static void check_with_listing(ApiScenario *scenario) {
  static const char pool_text[] =
      "gcloud container node-pools create a --zone us-central1-a -m g2-standard-4 --num-nodes 3";
  static const char listing_text[] =
      "{\"name\": \"us-central1\", \"quotas\": [{\"metric\": \"NVIDIA_L4_GPUS\", \"limit\": 2}]}";
  static const char catalog_text[] = "{\"format\": 1}";
  const accel_input pool = accel_input_text("a.sh", pool_text, strlen(pool_text)),
                    listing = accel_input_text("quota.json", listing_text, strlen(listing_text)),
                    catalog = accel_input_text("empty.json", catalog_text, strlen(catalog_text));
  accel_options options = scenario->options;
  options.listings = &listing;
  options.listing_count = 1;
  CALL_AND_RECORD(scenario, accel_check, &pool, 1, &options);
  CALL_AND_RECORD(scenario, accel_check, &pool, 1, &options);
  if (scenario->first_error.status == ACCEL_OK)
    scenario->first_error.status =
        accel_context_add_catalog_input(scenario->context, &catalog, &scenario->first_error);
  CALL_AND_RECORD(scenario, accel_check, &pool, 1, &options);
}

static void fit_find_and_probe(ApiScenario *scenario) {
  accel_workload workload = accel_workload_default();
  workload.memory = "22.5GiB";
  workload.cuda = "12.8";
  workload.archs = "8.0 9.0+PTX";
  accel_input pool_input = accel_input_path(FIXTURE_DIRECTORY "pool.json");
  accel_input capture = accel_input_path(FIXTURE_DIRECTORY "capture.csv");
  accel_probe_options probe_options = accel_probe_options_default();
  probe_options.from = &capture;
  accel_result *probe_result = nullptr;
  CALL_AND_RECORD(scenario, accel_fit_gpu, &workload, "l4", "580.65.06", &scenario->options);
  CALL_AND_RECORD(scenario, accel_fit_pools, &workload, &pool_input, 1, &scenario->options);
  CALL_AND_RECORD(scenario, accel_find, &workload, "gke", "terraform", &scenario->options);
  if (!TRY_CALL(scenario, accel_probe, probe_result, scenario->context, &probe_options,
                &scenario->options))
    return;
  record_result(scenario, probe_result, "text");
  record_result(scenario, probe_result, "devicequery");
  CALL_AND_RECORD(scenario, accel_fit_devices, &workload, accel_result_value(probe_result),
                  &scenario->options);
  accel_result_free(probe_result);
}

static void convert_and_check_messages(ApiScenario *scenario) {
  static const char json[] = "{\"acceleratorCount\":1.0e0,\"maxTimeSharedClientsPerGpu\":2}";
  static const char long_accelerator_type[] =
      "a name that is longer than the room that any message has at its start";
  accel_message *beta_config = nullptr, *v1_config = nullptr, *built_config = nullptr;
  accel_text *text = nullptr;
  accel_error *error = &scenario->first_error;
  if (TRY_CALL(scenario, accel_message_new, beta_config, ACCEL_GKE_V1BETA1_ACCELERATOR_CONFIG,
               scenario->allocator) &&
      !accel_message_merge_json(beta_config, json, sizeof json - 1, 0, error) &&
      !accel_message_merge_bytes(beta_config, "\x50\x01", 2, error) &&
      !accel_message_set_string(beta_config, ACCEL_FIELD_ACCELERATOR_TYPE, long_accelerator_type,
                                error) &&
      !accel_message_merge(beta_config, beta_config, error) &&
      TRY_CALL(scenario, accel_message_convert, v1_config, beta_config,
               ACCEL_GKE_ACCELERATOR_CONFIG) &&
      TRY_CALL(scenario, accel_message_build, built_config, v1_config) &&
      TRY_CALL(scenario, accel_message_to_json, text, built_config, 0)) {
    accel_input input = accel_input_messages(&(const accel_message *){built_config}, 1);
    append_transcript_line(scenario, accel_text_data(text));
    CALL_AND_RECORD(scenario, accel_check, &input, 1, &scenario->options);
  }
  accel_text_free(text);
  accel_message_free(built_config);
  accel_message_free(v1_config);
  accel_message_free(beta_config);
}

static void check_repository(ApiScenario *scenario) {
  const accel_input repository = accel_input_path(FIXTURE_DIRECTORY "repository");
  accel_options options = scenario->options;
  options.root = FIXTURE_DIRECTORY "repository"; /* A fix is verified against all of the root. */
  options.cpu_pools = options.fix = options.unsafe_fixes = options.dry_run = true;
  CALL_AND_RECORD(scenario, accel_check, &repository, 1, &options);
}

static void apply_project_file(ApiScenario *scenario) {
  static const char text[] =
      "local accel = require 'accel' "
      "accel.policy('each', function(pool) return pool.name end, { severity = 'note' }) "
      "accel.policy('all', function(pools) return accel.total(pools, { gke = 0 }).over end, "
      "{ over = 'all' }) "
      "return { region = 'us-central1', ignore = { 'gke-zones' }, exclude = { '*.md' } }";
  const accel_input config = accel_input_text(".accelrc.lua", text, sizeof text - 1),
                    pool = accel_input_path(FIXTURE_DIRECTORY "pool.json");
  scenario->first_error.status =
      accel_context_set_config(scenario->context, &config, &scenario->first_error);
  CALL_AND_RECORD(scenario, accel_check, &pool, 1, &scenario->options);
}

static void show_quota_and_prices(ApiScenario *scenario) {
  const accel_input listings[] = {
      accel_input_path(FIXTURE_DIRECTORY "listings/region.yaml"),
      accel_input_path(FIXTURE_DIRECTORY "listings/machine-types.txt"),
      accel_input_path(FIXTURE_DIRECTORY "listings/service_quotas.json")};
  const accel_input inputs[] = {accel_input_path(FIXTURE_DIRECTORY "repository/modules/pool"),
                                accel_input_path(FIXTURE_DIRECTORY "repository/farm.yaml")};
  accel_options options = scenario->options;
  options.region = "us-central1";
  options.listings = listings;
  options.listing_count = sizeof listings / sizeof *listings;
  CALL_AND_RECORD(scenario, accel_show, inputs, 2, &options);
  accel_workload workload = accel_workload_default();
  workload.total_memory = "300GiB";
  CALL_AND_RECORD(scenario, accel_find, &workload, "gke", nullptr, &options);
}

static void fit_programs_and_captures(ApiScenario *scenario) {
  static const char *const paths[] = {
      CAPTURE_DIRECTORY "report.txt", CAPTURE_DIRECTORY "smi-table.txt",
      CAPTURE_DIRECTORY "smi-query.txt", CAPTURE_DIRECTORY "jetson.txt"};
  accel_workload workload = accel_workload_default();
  workload.torch = "2.6.0+cu124";
  CALL_AND_RECORD(scenario, accel_fit_gpu, &workload, "RTX 5070 Ti", "580.65.06",
                  &scenario->options);
  workload.torch = nullptr;
  workload.image = "nvidia/cuda:12.8.0-runtime-ubuntu22.04";
  for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
    const accel_input capture = accel_input_path(paths[i]);
    accel_probe_options probe_options = accel_probe_options_default();
    probe_options.from = &capture;
    accel_result *probe_result = nullptr;
    if (TRY_CALL(scenario, accel_probe, probe_result, scenario->context, &probe_options,
                 &scenario->options))
      CALL_AND_RECORD(scenario, accel_fit_devices, &workload, accel_result_value(probe_result),
                      &scenario->options);
    accel_result_free(probe_result);
  }
}

const ScenarioStep scenario_steps[] = {
    {"load, check and render", load_check_and_render},
    {"reload", reload_fleet},
    {"load a configuration", load_configuration},
    {"schedule each kind of job", schedule_each_kind_of_job},
    {"diff two versions", diff_two_versions},
    {"check each syntax", check_each_syntax},
    {"query the catalog", query_catalog},
    {"check with a listing", check_with_listing},
    {"fit, find and probe", fit_find_and_probe},
    {"use messages", convert_and_check_messages},
    {"check and fix a repository", check_repository},
    {"apply a project file", apply_project_file},
    {"show quota and prices", show_quota_and_prices},
    {"fit programs and captures", fit_programs_and_captures},
    {nullptr, nullptr},
};
