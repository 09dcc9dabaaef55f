/* Each version of accel_options and accel_workload, files as text, and a file that is deleted
 * during a directory traversal. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../support/unit.h"

#include "accel.h"

/* The layout of accel_options in accel 0.1.0. */
typedef struct {
  unsigned version;
  bool strict;
  bool allow_empty;
  const char *as_of;
  const char *pool;
  const char *const *ignore;
  size_t ignore_count;
  const accel_variable *variables;
  size_t variable_count;
  const char *const *variable_files;
  size_t variable_file_count;
  const char *root;
  accel_limits limits;
  const accel_function *functions;
  size_t function_count;
  void (*print)(const char *line, void *user);
  void (*progress)(const char *path, size_t files_done, void *user);
  void *user;
} OptionsVersion1;

static const char *const file_names[] = {"a.json", "b.json", "c.tf"};
enum { FILE_COUNT = sizeof file_names / sizeof *file_names };

typedef struct {
  char directory[sizeof "/tmp/accel-XXXXXX"];
  accel_context *context;
  accel_result *result;
} Fixture;

/* Makes a directory with one valid pool in each of `file_names`, and changes to it. */
static int set_up(void **state) {
  Fixture *fixture = *state = test_calloc(1, sizeof *fixture);
  *fixture = (Fixture){.directory = "/tmp/accel-XXXXXX"};
  if (!mkdtemp(fixture->directory) || chdir(fixture->directory) != 0) return -1;
  for (size_t i = 0; i < FILE_COUNT; i++) {
    FILE *file = fopen(file_names[i], "w");
    if (!file) return -1;
    (void)fputs(strstr(file_names[i], ".tf")
                    ? "resource \"google_container_node_pool\" \"a\" {\n"
                      "node_config { machine_type = \"g2-standard-4\" }\n}\n"
                    : "{\"name\": \"a\", \"config\": {\"machineType\": \"g2-standard-4\"}}",
                file);
    if (fclose(file) != 0) return -1;
  }
  return accel_context_new(&fixture->context, nullptr, nullptr);
}

static int tear_down(void **state) {
  Fixture *fixture = *state;
  for (size_t i = 0; i < FILE_COUNT; i++) unlink(file_names[i]);
  int status = chdir("/") || rmdir(fixture->directory);
  accel_result_free(fixture->result);
  accel_context_free(fixture->context);
  test_free(fixture);
  return status;
}

static accel_status check_directory(Fixture *fixture, const accel_options *options) {
  accel_input input = accel_input_path(".");
  return accel_check(&fixture->result, fixture->context, &input, 1, options, nullptr);
}

static int64_t get_pool_count(const Fixture *fixture) {
  return accel_value_integer(accel_value_get(accel_result_value(fixture->result), "pools"));
}

static void count_file(const char *, size_t, void *file_count) { ++*(size_t *)file_count; }

static void version_1_is_not_read_past_its_end(void **state) {
  size_t file_count = 0;
  const OptionsVersion1 options = {
      .version = 1, .as_of = "2027-01-04", .progress = count_file, .user = &file_count};
  accel_options padded_options;
  memset(&padded_options, 0xFF,
         sizeof padded_options); /* As exclude patterns, these bytes would crash. */
  memcpy(&padded_options, &options, sizeof options);
  assert_int_equal(check_directory(*state, &padded_options), ACCEL_OK);
  assert_int_equal(get_pool_count(*state), FILE_COUNT);
  assert_int_equal(file_count, FILE_COUNT);
}

static void exclude_skips_files(void **state) {
  accel_options options = accel_options_default();
  options.exclude = (const char *[]){"a.*", "*.tf"};
  options.exclude_count = 2;
  assert_int_equal(check_directory(*state, &options), ACCEL_OK);
  assert_int_equal(get_pool_count(*state), 1);
}

static void region_and_listings_require_version_2(void **state) {
  accel_options options = accel_options_default();
  options.listings = (accel_input[]){accel_input_path("a.json")};
  options.listing_count = 1;
  assert_int_equal(check_directory(*state, &options), ACCEL_ERROR_INVALID);
  options.region = "nowhere";
  assert_int_equal(check_directory(*state, &options), ACCEL_ERROR_USAGE);
  options.version = 1;
  assert_int_equal(check_directory(*state, &options), ACCEL_OK);
}

static void invalid_options_are_rejected(void **state) {
  accel_options options = accel_options_default();
  options.exclude_count = 1;
  assert_int_equal(check_directory(*state, &options), ACCEL_ERROR_USAGE);
  options.exclude = (const char *[]){nullptr};
  assert_int_equal(check_directory(*state, &options), ACCEL_ERROR_USAGE);
  options = (accel_options){.version = ACCEL_OPTIONS_VERSION + 1};
  assert_int_equal(check_directory(*state, &options), ACCEL_ERROR_USAGE);
}

static accel_input make_text_input(const char *name, const char *text) {
  return accel_input_text(name, text, strlen(text));
}

/* Checks a Terraform pool that is valid by default, and asserts its only finding's rule. */
static void assert_terraform_finding(Fixture *fixture, const accel_options *options,
                                     const char *expected_rule) {
  const accel_input input =
      make_text_input("main.tf", "variable \"machine\" { default = \"g2-standard-4\" }\n"
                                 "resource \"google_container_node_pool\" \"a\" {\n"
                                 "location = \"us-central1-a\"\nnode_count = 4\n"
                                 "node_config {\nmachine_type = var.machine\n"
                                 "guest_accelerator {\ntype = \"nvidia-l4\"\ncount = 1\n}\n}\n}\n");
  assert_int_equal(accel_check(&fixture->result, fixture->context, &input, 1, options, nullptr),
                   ACCEL_OK);
  assert_int_equal(accel_result_finding_count(fixture->result), 1);
  assert_string_equal(accel_result_finding(fixture->result, 0)->rule, expected_rule);
}

static void listing_may_be_text(void **state) {
  accel_options options = accel_options_default();
  options.as_of = "2027-01-04";
  options.listings = (accel_input[]){make_text_input(
      nullptr, "name: us-central1\nquotas: [{ metric: NVIDIA_L4_GPUS, limit: 2.0, usage: 0.0 }]")};
  options.listing_count = 1;
  assert_terraform_finding(*state, &options, "quota");
}

static void variable_file_inputs_replace_the_paths(void **state) {
  accel_options options = accel_options_default();
  options.as_of = "2027-01-04";
  options.variable_files = (const char *[]){"missing.tfvars"};
  options.variable_file_inputs =
      (accel_input[]){make_text_input("a.tfvars", "machine = \"n1-standard-8\"")};
  options.variable_file_count = 1;
  assert_terraform_finding(*state, &options, "gke-machine-mismatch");
}

static void file_options_reject_other_inputs(void **state) {
  const accel_input input = accel_input_messages((const accel_message *[]){nullptr}, 1);
  accel_options options = {ACCEL_OPTIONS_VERSION, .listing_count = 1};
  assert_int_equal(check_directory(*state, &options), ACCEL_ERROR_USAGE);
  options.listings = &input;
  assert_int_equal(check_directory(*state, &options), ACCEL_ERROR_USAGE);
  options = (accel_options){ACCEL_OPTIONS_VERSION, .variable_file_count = 1};
  assert_int_equal(check_directory(*state, &options), ACCEL_ERROR_USAGE);
  options.variable_file_inputs = &input;
  assert_int_equal(check_directory(*state, &options), ACCEL_ERROR_USAGE);
}

static accel_status fit_on_l4(Fixture *fixture, const accel_workload *workload) {
  return accel_fit_gpu(&fixture->result, fixture->context, workload, "l4", nullptr, nullptr,
                       nullptr);
}

static void binary_input_replaces_the_path_from_version_2(void **state) {
  accel_workload workload = accel_workload_default();
  workload.binary = "missing";
  workload.binary_input = (accel_input[]){make_text_input("app", "not an ELF file")};
  assert_int_equal(fit_on_l4(*state, &workload), ACCEL_ERROR_INVALID);
  workload.version = 1;
  assert_int_equal(fit_on_l4(*state, &workload), ACCEL_ERROR_IO);
  workload.version = 2;
  workload.binary_input = (accel_input[]){accel_input_pool(nullptr)};
  assert_int_equal(fit_on_l4(*state, &workload), ACCEL_ERROR_USAGE);
}

static void remove_first_file(const char *path, size_t file_count, void *) {
  if (file_count == 0) unlink(path);
}

static void deleted_file_is_reported_as_a_note(void **state) {
  Fixture *fixture = *state;
  accel_options options = accel_options_default();
  options.progress = remove_first_file;
  assert_int_equal(check_directory(fixture, &options), ACCEL_OK);
  assert_int_equal(get_pool_count(fixture), FILE_COUNT - 1);
  const accel_finding *finding = accel_result_finding(fixture->result, 0);
  assert_non_null(finding);
  assert_string_equal(finding->file, "a.json");
  assert_string_equal(finding->rule, "unreadable");
  assert_int_equal(finding->severity, ACCEL_SEVERITY_NOTE);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(version_1_is_not_read_past_its_end),
      TEST(exclude_skips_files),
      TEST(region_and_listings_require_version_2),
      TEST(invalid_options_are_rejected),
      TEST(listing_may_be_text),
      TEST(variable_file_inputs_replace_the_paths),
      TEST(file_options_reject_other_inputs),
      TEST(binary_input_replaces_the_path_from_version_2),
      TEST(deleted_file_is_reported_as_a_note),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
