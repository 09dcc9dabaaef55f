/*
 * accel: check GPU pools, fit workloads to them, and probe the local GPUs.
 *
 * Conventions
 * - A call that can fail returns an accel_status and takes its output first and an accel_error
 *   last. The error may be NULL. On failure, the output is set to NULL.
 * - The caller owns an object returned through an output parameter, and may free such objects in
 *   any order. A getter's result is borrowed, and lives as long as its parent.
 * - Every free function accepts NULL.
 * - Every getter accepts NULL, and then returns zero, NULL, "" or the range -1 to -1.
 * - Strings are UTF-8. No function prints, exits, or depends on the locale.
 * - Only one thread at a time may use a context. Results and fleets are immutable, so threads may
 *   share them.
 */
#ifndef ACCEL_H
#define ACCEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define ACCEL_VERSION "0.2.0"
/** Equals major * 10000 + minor * 100 + patch, for use in `#if`. */
#define ACCEL_VERSION_NUMBER 200
#define ACCEL_API __attribute__((visibility("default")))

/** Returns the linked library's version; ACCEL_VERSION is the header's. */
ACCEL_API const char *accel_version(void);
ACCEL_API int accel_version_number(void);

/* Errors */

typedef enum accel_status {
  ACCEL_OK = 0,
  ACCEL_ERROR_MEMORY = -1,  /**< An allocation failed. */
  ACCEL_ERROR_USAGE = -2,   /**< An argument or option is invalid. */
  ACCEL_ERROR_IO = -3,      /**< A path could not be read or written. */
  ACCEL_ERROR_INVALID = -4, /**< A catalog, capture, binary, message or value is malformed. */
  ACCEL_ERROR_EMPTY = -5,   /**< The input contains no GPU pool, or a map lacks a key. */
  ACCEL_ERROR_REFUSED = -6, /**< Loaded pools failed the check, or a message would lose data. */
} accel_status;

typedef struct accel_error {
  accel_status status;
  char message[1024];
} accel_error;

/** Returns "ok", "memory", "usage", "io", "invalid", "empty" or "refused". */
ACCEL_API const char *accel_status_name(accel_status status);

/* Values. A value is plain data, as in JSON. */

typedef struct accel_value accel_value;

typedef enum accel_type {
  ACCEL_NULL,
  ACCEL_BOOLEAN,
  ACCEL_INTEGER,
  ACCEL_REAL,
  ACCEL_STRING,
  ACCEL_LIST,
  ACCEL_MAP,
} accel_type;

/** The getters return zero for NULL and for values of another type, so calls can be chained. */
ACCEL_API accel_type accel_value_type(const accel_value *value);
ACCEL_API bool accel_value_boolean(const accel_value *value);
/** Returns an integer. A real with an exact integer value, such as Lua's `8 / 2`, is converted. */
ACCEL_API int64_t accel_value_integer(const accel_value *value);
/** Returns a real. An integer is converted. */
ACCEL_API double accel_value_real(const accel_value *value);
ACCEL_API const char *accel_value_string(const accel_value *value);
/** Returns the number of items of a list, or of members of a map. */
ACCEL_API size_t accel_value_count(const accel_value *value);
ACCEL_API const accel_value *accel_value_get(const accel_value *map, const char *key);
/** To iterate over a list or a map, call accel_value_first, then call accel_value_next on each
 * item until it returns NULL. */
ACCEL_API const accel_value *accel_value_first(const accel_value *parent);
ACCEL_API const accel_value *accel_value_next(const accel_value *item);
/** Returns the key of a map's `member`. */
ACCEL_API const char *accel_value_key(const accel_value *member);

/** The checked getters read the member `key` of `map` or, if `key` is NULL, `map` itself. They
 * return ACCEL_ERROR_EMPTY if it is absent or null, and ACCEL_ERROR_INVALID if it has another type.
 * A failure leaves `*out` unchanged, so it can hold a default. Numbers are converted as above. */
ACCEL_API accel_status accel_value_get_boolean(bool *out, const accel_value *map, const char *key,
                                               accel_error *error);
ACCEL_API accel_status accel_value_get_integer(int64_t *out, const accel_value *map,
                                               const char *key, accel_error *error);
ACCEL_API accel_status accel_value_get_real(double *out, const accel_value *map, const char *key,
                                            accel_error *error);
ACCEL_API accel_status accel_value_get_string(const char **out, const accel_value *map,
                                              const char *key, accel_error *error);
ACCEL_API accel_status accel_value_get_map(const accel_value **out, const accel_value *map,
                                           const char *key, accel_error *error);
/** Also accepts an empty map, since Lua's `{}` is both. */
ACCEL_API accel_status accel_value_get_list(const accel_value **out, const accel_value *map,
                                            const char *key, accel_error *error);

/** A builder creates and owns values. After a failed allocation, or a string that is not UTF-8, the
 * constructors return NULL and accel_builder_status returns the error, so one check at the end is
 * sufficient. */
typedef struct accel_builder accel_builder;
typedef struct accel_context accel_context;

ACCEL_API accel_status accel_builder_new(accel_builder **out, const accel_context *context,
                                         accel_error *error);
ACCEL_API void accel_builder_free(accel_builder *builder);
ACCEL_API accel_status accel_builder_status(const accel_builder *builder);
ACCEL_API accel_value *accel_builder_boolean(accel_builder *builder, bool value);
ACCEL_API accel_value *accel_builder_integer(accel_builder *builder, int64_t value);
ACCEL_API accel_value *accel_builder_real(accel_builder *builder, double value);
ACCEL_API accel_value *accel_builder_string(accel_builder *builder, const char *value);
ACCEL_API accel_value *accel_builder_list(accel_builder *builder);
ACCEL_API accel_value *accel_builder_map(accel_builder *builder);
/** Both functions add a copy of `value`, which need not belong to `builder`. */
ACCEL_API void accel_builder_append(accel_builder *builder, accel_value *list,
                                    const accel_value *value);
ACCEL_API void accel_builder_set(accel_builder *builder, accel_value *map, const char *key,
                                 const accel_value *value);

/* Contexts */

/** `resize` behaves like realloc, and like free if `size` is 0. `user` must outlive every object
 * that uses the allocator. cJSON and libyaml always use malloc. */
typedef struct accel_allocator {
  void *(*resize)(void *user, void *block, size_t size);
  void *user;
} accel_allocator;

/** Creates a context, which owns the catalog. If `allocator` is NULL, it uses malloc. */
ACCEL_API accel_status accel_context_new(accel_context **out, const accel_allocator *allocator,
                                         accel_error *error);
/** Extends or overrides the catalog with the file at `path`. On failure, it is unchanged. */
ACCEL_API accel_status accel_context_add_catalog(accel_context *context, const char *path,
                                                 accel_error *error);
ACCEL_API void accel_context_free(accel_context *context);

/* Options */

/** Sets a Lua definition's `accel.vars` entry, a Terraform variable or a CloudFormation
 * parameter. */
typedef struct accel_variable {
  const char *name;
  const char *text;         /**< Gives the value in the syntax of `--var`. */
  const accel_value *value; /**< If not NULL, this typed value is used instead of `text`. */
} accel_variable;

/** Defines a host function, which a Lua definition calls as `accel.host.NAME(...)`. `arguments` is
 * a list. Create the return value with `builder` and store it in `*out` (NULL is nil). Any status
 * other than ACCEL_OK aborts the definition, with `error->message` as a finding at the calling
 * line. */
typedef struct accel_function {
  const char *name;
  accel_status (*call)(const accel_value **out, accel_builder *builder,
                       const accel_value *arguments, void *user, accel_error *error);
  void *user;
} accel_function;

/** Limits the resources of a Lua definition. Zero selects the default; see
 * docs/reference/limits.md. */
typedef struct accel_limits {
  uint64_t milliseconds;
  uint64_t memory_bytes;
  uint64_t source_bytes;
  uint64_t result_values;
} accel_limits;

/** Gives the Lua source that `require(name)` runs, in preference to any file. */
typedef struct accel_module {
  const char *name;
  const char *text;
  size_t length;
} accel_module;

typedef struct accel_fleet accel_fleet;
typedef struct accel_input accel_input;
typedef struct accel_validation accel_validation;

#define ACCEL_OPTIONS_VERSION 2

/** Initialise this with accel_options_default(). A NULL `options` argument selects the defaults. */
typedef struct accel_options { /* NOLINT(clang-analyzer-optin.performance.Padding): it is the ABI */
  unsigned version;
  bool strict;               /**< Treats warnings as errors. */
  bool allow_empty;          /**< Accepts inputs that contain no GPU pool. */
  const char *as_of;         /**< Sets the evaluation date, as YYYY-MM-DD. NULL means today. */
  const char *pool;          /**< Selects only the pools that this name or glob matches. */
  const char *const *ignore; /**< Lists the ids of the rules to ignore. */
  size_t ignore_count;
  const accel_variable *variables;
  size_t variable_count;
  const char *const *variable_files; /**< Lists variable files, like Terraform's `-var-file`. */
  size_t variable_file_count;
  /** Sets the directory that must contain every file to which inputs refer, and that `require`
   * searches. If it is NULL, inputs may refer to files in the git work tree of each path, and
   * `require` searches the definition's directory. */
  const char *root;
  accel_limits limits;
  const accel_function *functions;
  size_t function_count;
  /** Receives each line that a definition prints. If it is NULL, the lines are discarded. */
  void (*print)(const char *line, void *user);
  /** Receives the path of each file of a directory, before the file is read. */
  void (*progress)(const char *path, size_t completed_file_count, void *user);
  void *user; /**< This pointer is passed to `print`, `progress` and `validate`. */
  /* The following members require version 2. */
  const char *const *exclude; /**< Lists glob patterns for the paths that a directory walk skips. */
  size_t exclude_count;
  const char *region; /**< Sets the region of the pools that state none. */
  /** Lists the output of a provider's CLI, as paths or text, for the checks of zones and quota. */
  const accel_input *listings;
  size_t listing_count;
  /** Gives, for each variable file, the number of `variables` that come before it, and that it
   * therefore overrides. If it is NULL, all files come first. */
  const size_t *variable_file_positions;
  bool cpu_pools; /**< Also reads the pools of a provider's dialect that have no GPUs. */
  const accel_module *modules;
  size_t module_count;
  /** Lists Lua files, as paths or text, that call `accel.policy`. They apply to the pools of every
   * input, and run in a state of their own, so no definition can change or ignore them. */
  const accel_input *policies;
  size_t policy_count;
  /** accel_load and accel_reload call this once if the pools passed their check, and fail if it
   * reports an error to `validation`. */
  void (*validate)(accel_validation *validation, const accel_fleet *fleet, void *user);
  /** If not NULL, these `variable_file_count` paths or texts replace `variable_files`. */
  const accel_input *variable_file_inputs;
  /** Sets the evaluation date of accel_diff's old inputs. NULL means `as_of`. */
  const char *old_as_of;
  /** Makes accel_check apply the safe fixes to the files; see docs/reference/check.md. The other
   * functions ignore it, and the next two members. */
  bool fix;
  bool unsafe_fixes; /**< With `fix`, also applies the fixes that need a review. */
  bool dry_run;      /**< With `fix`, writes no file, and adds a diff to the result. */
} accel_options;

static inline accel_options accel_options_default(void) {
  static accel_options zero; /* Not const, because C++ would require an initialiser. */
  accel_options options = zero;
  options.version = ACCEL_OPTIONS_VERSION;
  return options;
}

/* Inputs. An input is a source of pools or jobs. It borrows its constructor's arguments. */

typedef struct accel_pool accel_pool;
typedef struct accel_job accel_job;
typedef struct accel_message accel_message;

/** Create an input with one of the accel_input_* functions. */
struct accel_input {
  int kind;
  const char *name;
  const void *data;
  size_t size;
};

/** Returns an input for the file or directory at `path`. "-" means standard input. */
ACCEL_API accel_input accel_input_path(const char *path);
/** Returns an input for `text`. `name` appears in findings, and its extension determines the
 * syntax. */
ACCEL_API accel_input accel_input_text(const char *name, const char *text, size_t length);
ACCEL_API accel_input accel_input_fleet(const accel_fleet *fleet);
ACCEL_API accel_input accel_input_pool(const accel_pool *pool);
ACCEL_API accel_input accel_input_job(const accel_job *job);
/** Returns an input for one job. `value` is a map with the keys of `accel.job`. */
ACCEL_API accel_input accel_input_job_value(const accel_value *value);
/** Returns an input for `messages`. The Deadline Cloud selections among them form one fleet. */
ACCEL_API accel_input accel_input_messages(const accel_message *const *messages,
                                           size_t message_count);

/** Like accel_context_add_catalog, for an `input` that is a path or text. */
ACCEL_API accel_status accel_context_add_catalog_input(accel_context *context,
                                                       const accel_input *input,
                                                       accel_error *error);

/** Makes the later operations of `context` apply the project file `input`, a path or text, as the
 * command applies `.accelrc.lua`, and adds its catalog files. The file is read once, here. */
ACCEL_API accel_status accel_context_set_config(accel_context *context, const accel_input *input,
                                                accel_error *error);

/* Results */

typedef struct accel_result accel_result;

typedef enum accel_severity {
  ACCEL_SEVERITY_NOTE,
  ACCEL_SEVERITY_WARNING,
  ACCEL_SEVERITY_ERROR,
} accel_severity;

/** `hint`, `file` and `pool` may be NULL. `line` and `column` are 1-based; 0 means unknown. */
typedef struct accel_finding {
  const char *rule;
  accel_severity severity;
  const char *message;
  const char *hint;
  const char *file;
  uint32_t line;
  uint32_t column;
  const char *pool;
  /** `end_line` and `end_column` are the exclusive end of the range, or 0 if there is none. */
  uint32_t end_line;
  uint32_t end_column; /**< Columns are counted in characters. */
  /** Names the Terraform variable file under which the finding arises, or is NULL. */
  const char *environment;
  /** Gives the path of a setting or `meta` value, such as "settings.queues[2].name", or is NULL. */
  const char *key_path;
  /** Counts the Lua pools that inherit the finding, or is 0. `pool` names the first. */
  size_t pool_count;
} accel_finding;

/** Returns true if the command would exit with status 0. */
ACCEL_API bool accel_result_ok(const accel_result *result);
/** Returns the complete result, as `--format json` prints it. */
ACCEL_API const accel_value *accel_result_value(const accel_result *result);
ACCEL_API size_t accel_result_finding_count(const accel_result *result);
/** Returns NULL if `index` is out of range. */
ACCEL_API const accel_finding *accel_result_finding(const accel_result *result, size_t index);
ACCEL_API void accel_result_free(accel_result *result);

/** A text holds bytes, followed by a NUL that its length excludes. */
typedef struct accel_text accel_text;

ACCEL_API const char *accel_text_data(const accel_text *text);
ACCEL_API size_t accel_text_length(const accel_text *text);
ACCEL_API void accel_text_free(accel_text *text);

/** Formats `result` as the command does. `format` is a `--format` value; NULL means "text". */
ACCEL_API accel_status accel_result_format(accel_text **out, const accel_result *result,
                                           const char *format, bool colour, accel_error *error);

/* Checking. A rule violation is a finding in a result that is not ok; the call itself succeeds. */

/** Applies every rule to the pools of `inputs`. The value has "pools", a count, and "findings". */
ACCEL_API accel_status accel_check(accel_result **out, accel_context *context,
                                   const accel_input *inputs, size_t input_count,
                                   const accel_options *options, accel_error *error);
/** Reports where each job of `job_inputs` can run among the pools of `pool_inputs`. If
 * `pool_input_count` is 0, `job_inputs` supplies the pools too. The value has "jobs", each with a
 * "verdict", "pools" and "rejections". The result is not ok if a job is unschedulable or invalid.
 */
ACCEL_API accel_status accel_schedule(accel_result **out, accel_context *context,
                                      const accel_input *job_inputs, size_t job_input_count,
                                      const accel_input *pool_inputs, size_t pool_input_count,
                                      const accel_options *options, accel_error *error);
/** Reports what deploying `new_inputs` does to the pools of `old_inputs`. Either count may be 0.
 * The value has "changes", each with "pool", "action" and "fields". The result is not ok if the new
 * inputs fail their check, or if a job can no longer run. */
ACCEL_API accel_status accel_diff(accel_result **out, accel_context *context,
                                  const accel_input *old_inputs, size_t old_input_count,
                                  const accel_input *new_inputs, size_t new_input_count,
                                  const accel_options *options, accel_error *error);
/** Like accel_diff, for the two sides of `plan`: a path or a text with the output of `terraform
 * show -json`. Returns ACCEL_ERROR_USAGE for another input, and ACCEL_ERROR_INVALID for a plan that
 * is malformed or incomplete. */
ACCEL_API accel_status accel_diff_plan(accel_result **out, accel_context *context,
                                       const accel_input *plan, const accel_options *options,
                                       accel_error *error);
/** Reports each pool's machines, GPUs, schedulable units, memory, driver, CUDA and quota. */
ACCEL_API accel_status accel_show(accel_result **out, accel_context *context,
                                  const accel_input *inputs, size_t input_count,
                                  const accel_options *options, accel_error *error);
/** Renders the pools in `dialect`. If the result is ok, its value has the output under "text". Its
 * findings report what was omitted or, if it is not ok, why there is no output. */
ACCEL_API accel_status accel_render(accel_result **out, accel_context *context,
                                    const accel_input *inputs, size_t input_count,
                                    const char *dialect, const accel_options *options,
                                    accel_error *error);
/** Describes `chip`, which is an id, a product name or a PCI id. If `chip` is NULL, lists the
 * detailed chips of the catalog. */
ACCEL_API accel_status accel_gpus(accel_result **out, accel_context *context, const char *chip,
                                  const accel_options *options, accel_error *error);
/** Describes `rule` with its reason and sources. If `rule` is NULL, lists all rules. */
ACCEL_API accel_status accel_explain(accel_result **out, accel_context *context, const char *rule,
                                     accel_error *error);
/** Lists the Deadline Cloud runtimes that support `chip`. */
ACCEL_API accel_status accel_deadline_runtimes(accel_result **out, accel_context *context,
                                               const char *chip, const accel_options *options,
                                               accel_error *error);
/** Resolves a Deadline Cloud `runtime` for `chip`. `runtime` may be NULL or "latest". */
ACCEL_API accel_status accel_deadline_resolve(accel_result **out, accel_context *context,
                                              const char *chip, const char *runtime,
                                              const accel_options *options, accel_error *error);

/* Fleets. A fleet holds loaded pools and jobs, for a host that is configured through accel. */

typedef enum accel_provider { ACCEL_GKE, ACCEL_DEADLINE, ACCEL_GENERIC } accel_provider;

/** -1 means that the bound is unset or unknown. */
typedef struct accel_range {
  int64_t min;
  int64_t max;
} accel_range;

/** Reads, checks and retains pools and jobs. If the check fails, returns ACCEL_ERROR_REFUSED and no
 * fleet. `findings` may be NULL; otherwise it receives the result whenever the check ran, so free
 * it after ACCEL_ERROR_REFUSED too. A loaded fleet, pool or job is not a valid input. */
ACCEL_API accel_status accel_load(accel_fleet **out, accel_result **findings,
                                  accel_context *context, const accel_input *inputs,
                                  size_t input_count, const accel_options *options,
                                  accel_error *error);
/** Like accel_load, but on success replaces `*fleet` and releases its reference to the old fleet.
 * On failure, `*fleet` is unchanged. */
ACCEL_API accel_status accel_reload(accel_fleet **fleet, accel_result **findings,
                                    accel_context *context, const accel_input *inputs,
                                    size_t input_count, const accel_options *options,
                                    accel_error *error);
/** Adds a reference to `fleet`, of which the caller must already hold one, and returns it. */
ACCEL_API accel_fleet *accel_fleet_retain(accel_fleet *fleet);
/** Returns a new reference to `*variable`, or NULL. Unlike reading `*variable`, it is safe while
 * another thread passes `variable` to accel_reload. */
ACCEL_API accel_fleet *accel_fleet_acquire(accel_fleet *const *variable);
/** Releases one reference, on any thread. The last one frees the fleet. */
ACCEL_API void accel_fleet_free(accel_fleet *fleet);
/** Returns the `settings` of the definition's accel.config: a map, empty if there are none. */
ACCEL_API const accel_value *accel_fleet_settings(const accel_fleet *fleet);
ACCEL_API size_t accel_fleet_count(const accel_fleet *fleet);
/** Returns NULL if `index` is out of range. */
ACCEL_API const accel_pool *accel_fleet_pool(const accel_fleet *fleet, size_t index);

/** Returns NULL if `pool` has no name. */
ACCEL_API const char *accel_pool_name(const accel_pool *pool);
ACCEL_API accel_provider accel_pool_provider(const accel_pool *pool);
/** Returns the number of chips. A GKE pool has one; a Deadline Cloud fleet may have several. */
ACCEL_API size_t accel_pool_chip_count(const accel_pool *pool);
ACCEL_API const char *accel_pool_chip(const accel_pool *pool, size_t index);
/** Returns the number of machine types that `pool` may launch. */
ACCEL_API size_t accel_pool_machine_count(const accel_pool *pool);
ACCEL_API const char *accel_pool_machine(const accel_pool *pool, size_t index);
/** Returns the GPU count per machine. */
ACCEL_API accel_range accel_pool_gpus(const accel_pool *pool);
/** Returns the node or worker count of the whole pool. */
ACCEL_API accel_range accel_pool_size(const accel_pool *pool);
/** Returns the definition's `meta`. If there is none, returns NULL or, in a fleet that was loaded
 * with `validate`, an empty map, whose required keys accel_validation_check_keys then reports. */
ACCEL_API const accel_value *accel_pool_meta(const accel_pool *pool);
/** Returns the explicitly set values, under the keys of `gke.pool` and `deadline.fleet`. */
ACCEL_API const accel_value *accel_pool_value(const accel_pool *pool);

/** Returns the number of jobs. A fleet has only those of `accel.job`. */
ACCEL_API size_t accel_fleet_job_count(const accel_fleet *fleet);
/** Returns NULL if `index` is out of range. */
ACCEL_API const accel_job *accel_fleet_job(const accel_fleet *fleet, size_t index);
/** Returns the name that a result shows. */
ACCEL_API const char *accel_job_name(const accel_job *job);
/** Returns the number of replicas that run at once, or -1 if it is unknown. */
ACCEL_API int64_t accel_job_replicas(const accel_job *job);
/** Like accel_pool_meta, for a job. */
ACCEL_API const accel_value *accel_job_meta(const accel_job *job);

/* Validation. A host's `validate` callback reports findings on a fleet's settings and pools. */

/** Adds a finding, with the location and key path of `value`: a part of the fleet's settings, of
 * a pool's `meta` or value, or of a job's `meta`. `format` is as for printf. A definition cannot
 * ignore the finding. */
ACCEL_API void accel_validation_report(accel_validation *validation, const accel_value *value,
                                       accel_severity severity, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

typedef struct accel_key {
  const char *name;
  accel_type type; /**< Is matched as by the checked getters. ACCEL_NULL matches every type. */
  bool required;
} accel_key;

/** Reports each member of `map` that is not among `keys` or has another type, and each missing
 * required key. Returns true if it reported nothing. It accepts a NULL `map`, as for an optional
 * section that is absent. */
ACCEL_API bool accel_validation_check_keys(accel_validation *validation, const accel_value *map,
                                           const accel_key *keys, size_t key_count);

/* Workload fit */

#define ACCEL_WORKLOAD_VERSION 2

/** Lists a program's requirements, in the syntax of the command's flags. A member that is NULL or
 * 0 sets no requirement. */
typedef struct accel_workload {
  unsigned version;
  const char *memory;     /**< Sets the minimum memory per GPU, such as "20GiB". */
  int64_t count;          /**< Sets the minimum number of GPUs. */
  const char *capability; /**< Sets the minimum compute capability, such as "8.0". */
  const char *needs;      /**< Lists the required GPU features, such as "bf16,fp8". */
  const char *cuda;       /**< Sets the version of the program's CUDA toolkit, such as "12.8". */
  const char *archs;      /**< Lists the program's compilation targets, such as "8.0 9.0+PTX". */
  const char *binary;     /**< Names the program's ELF file, or a directory of ELF files. */
  const char *min_driver; /**< Sets the minimum driver version, such as "551.78". */
  const char *max_driver; /**< Sets the maximum driver version, such as "r580". */
  /* The following members require version 2. */
  const accel_input *binary_input; /**< If not NULL, this path or text replaces `binary`. */
  const char *vcpus;        /**< Sets the minimum vCPU count of a machine, such as "8" or "0.5". */
  const char *ram;          /**< Sets the minimum RAM of a machine, such as "32GiB". */
  const char *total_memory; /**< Sets the minimum memory of a machine's GPUs together. */
  const char *torch;        /**< Names the program's PyTorch build, such as "2.6.0+cu124". */
  const char *image;        /**< Names the program's container image, with its tag. */
} accel_workload;

static inline accel_workload accel_workload_default(void) {
  static accel_workload zero;
  accel_workload workload = zero;
  workload.version = ACCEL_WORKLOAD_VERSION;
  return workload;
}

/** The values are ordered, so `verdict >= ACCEL_VERDICT_MAY_RUN` excludes only failure. */
typedef enum accel_verdict {
  ACCEL_VERDICT_NONE, /**< The result is not from a fit function, or it has no verdict. */
  ACCEL_VERDICT_FAILS,
  ACCEL_VERDICT_MAY_RUN,
  ACCEL_VERDICT_RUNS,
} accel_verdict;

/** Returns the "verdict" of a fit function's result. */
ACCEL_API accel_verdict accel_result_verdict(const accel_result *result);

/** Checks whether `workload` runs on the pools of `inputs`. If `workload` is NULL, uses each pool's
 * own workload. Every fit function reports a "verdict": "runs", "may-run" or "fails". The result is
 * not ok if the verdict is "fails" or, in strict mode, "may-run". */
ACCEL_API accel_status accel_fit_pools(accel_result **out, accel_context *context,
                                       const accel_workload *workload, const accel_input *inputs,
                                       size_t input_count, const accel_options *options,
                                       accel_error *error);
/** Checks whether `workload` runs on `gpu`, which is a chip id, a product name, a PCI id or a
 * compute capability. `driver` may be NULL. */
ACCEL_API accel_status accel_fit_gpu(accel_result **out, accel_context *context,
                                     const accel_workload *workload, const char *gpu,
                                     const char *driver, const accel_options *options,
                                     accel_error *error);
/** Checks whether `workload` runs on the devices in `probe`, the value of an accel_probe result.
 * If `workload` is NULL or names no program, evaluates the one that the capture describes. The
 * result of a live probe is also compared with the memory that was free. */
ACCEL_API accel_status accel_fit_devices(accel_result **out, accel_context *context,
                                         const accel_workload *workload, const accel_value *probe,
                                         const accel_options *options, accel_error *error);
/** Finds valid pools that satisfy `workload`. They are sorted by verdict, then with the GPUs that
 * end within a year last, then by ascending surplus of GPU memory. `provider` is "gke", "deadline"
 * or NULL. If `dialect` is not NULL, the value also has the first offer, rendered in that dialect,
 * under "text". */
ACCEL_API accel_status accel_find(accel_result **out, accel_context *context,
                                  const accel_workload *workload, const char *provider,
                                  const char *dialect, const accel_options *options,
                                  accel_error *error);
/** Computes the "placements" of MIG `profiles`, such as "3g.20gb", on one GPU, and the nvidia-smi
 * "commands" that create them. */
ACCEL_API accel_status accel_mig(accel_result **out, accel_context *context, const char *chip,
                                 const char *const *profiles, size_t profile_count,
                                 accel_error *error);
/** Checks the mig-parted files in `inputs`, which are paths or text. The value has "configs".
 * `chip` applies to the entries without a device-filter, and `config_name` selects one config. Both
 * may be NULL. */
ACCEL_API accel_status accel_mig_configs(accel_result **out, accel_context *context,
                                         const char *chip, const accel_input *inputs,
                                         size_t input_count, const char *config_name,
                                         const accel_options *options, accel_error *error);

/* Probing */

#define ACCEL_PROBE_OPTIONS_VERSION 1

typedef struct accel_probe_options {
  unsigned version;
  /** If not NULL, this capture (a path or text) is read instead of probing this machine. */
  const accel_input *from;
  /** If not NULL, the devices are compared with this pool. If the input has several pools,
   * accel_options.pool selects one. */
  const accel_input *expect;
  uint64_t milliseconds; /**< Sets the timeout for the driver. Zero selects the default. */
} accel_probe_options;

/** Returns options that probe this machine, with the default timeout. */
static inline accel_probe_options accel_probe_options_default(void) {
  static accel_probe_options zero;
  accel_probe_options options = zero;
  options.version = ACCEL_PROBE_OPTIONS_VERSION;
  return options;
}

/** Reports the local GPUs. Without a driver or device, the result is not ok and has a finding. */
ACCEL_API accel_status accel_probe(accel_result **out, accel_context *context,
                                   const accel_probe_options *probe_options,
                                   const accel_options *options, accel_error *error);

/* The providers' accelerator messages */

typedef enum accel_message_type {
  ACCEL_GKE_ACCELERATOR_CONFIG,
  ACCEL_GKE_GPU_SHARING_CONFIG,
  ACCEL_GKE_GPU_DRIVER_INSTALLATION_CONFIG,
  ACCEL_GKE_V1BETA1_ACCELERATOR_CONFIG,
  ACCEL_GKE_V1BETA1_GPU_SHARING_CONFIG,
  ACCEL_GKE_V1BETA1_GPU_DRIVER_INSTALLATION_CONFIG,
  ACCEL_DEADLINE_ACCELERATOR_SELECTION,
} accel_message_type;

/** An id applies to both API versions. A nested message's field is accessible from its parent. */
typedef enum accel_field {
  ACCEL_FIELD_ACCELERATOR_COUNT,
  ACCEL_FIELD_ACCELERATOR_TYPE,
  ACCEL_FIELD_GPU_PARTITION_SIZE,
  ACCEL_FIELD_MAX_TIME_SHARED_CLIENTS_PER_GPU, /**< Only v1beta1 has this deprecated field. */
  ACCEL_FIELD_GPU_SHARING_CONFIG,
  ACCEL_FIELD_MAX_SHARED_CLIENTS_PER_GPU,
  ACCEL_FIELD_GPU_SHARING_STRATEGY,
  ACCEL_FIELD_GPU_DRIVER_INSTALLATION_CONFIG,
  ACCEL_FIELD_GPU_DRIVER_VERSION,
  ACCEL_FIELD_SPECIFIC_VERSION, /**< Only GKE's JSON has this field. */
  ACCEL_FIELD_NAME,
  ACCEL_FIELD_RUNTIME,
} accel_field;

typedef enum accel_field_kind {
  ACCEL_KIND_INT64,
  ACCEL_KIND_STRING,
  ACCEL_KIND_ENUM,
  ACCEL_KIND_MESSAGE,
} accel_field_kind;

typedef struct accel_descriptor {
  accel_field field;
  accel_field_kind kind;
  const char *name;
  const char *json_name;
  uint32_t number;   /**< The protobuf field number is 0 if the field has no wire format. */
  bool has_presence; /**< The default value is distinguishable from an absent field. */
  bool deprecated;
  accel_message_type message_type; /**< Gives the type of an ACCEL_KIND_MESSAGE field. */
  /** Lists the value names of an ACCEL_KIND_ENUM field, indexed by number and NULL-terminated. */
  const char *const *enum_names;
  const char *unnumbered_name; /**< Gives an enum name that only JSON has, or is NULL. */
} accel_descriptor;

/** accel_message_get_integer returns this value for an enum's `unnumbered_name`. */
#define ACCEL_UNNUMBERED INT64_MAX

/** Returns the provider's name, such as "google.container.v1.AcceleratorConfig". */
ACCEL_API const char *accel_message_type_name(accel_message_type type);
/** Returns the direct field of `type` at `index`, or NULL if `index` is out of range. */
ACCEL_API const accel_descriptor *accel_message_descriptor(accel_message_type type, size_t index);
/** Returns the direct field of `type` with this proto name or JSON name, or NULL. */
ACCEL_API const accel_descriptor *accel_message_find_descriptor(accel_message_type type,
                                                                const char *name);
/** Returns the direct field of `type` with this protobuf field number, or NULL. */
ACCEL_API const accel_descriptor *accel_message_find_descriptor_by_number(accel_message_type type,
                                                                          uint32_t number);

/** Creates a message, which needs no context. If `allocator` is NULL, it uses malloc; copies
 * inherit the allocator. A failed call leaves a message unchanged. Threads may share a message that
 * none of them modifies. */
ACCEL_API accel_status accel_message_new(accel_message **out, accel_message_type type,
                                         const accel_allocator *allocator, accel_error *error);
ACCEL_API accel_status accel_message_clone(accel_message **out, const accel_message *message,
                                           accel_error *error);
/** Creates an immutable copy: every modification returns ACCEL_ERROR_USAGE. */
ACCEL_API accel_status accel_message_build(accel_message **out, const accel_message *message,
                                           accel_error *error);
/** Creates a copy in another API version. Conversion to v1 maps the deprecated client count to
 * time-sharing, and returns ACCEL_ERROR_REFUSED if that conflicts with the sharing config. */
ACCEL_API accel_status accel_message_convert(accel_message **out, const accel_message *message,
                                             accel_message_type type, accel_error *error);
/** Creates the message of the accelerator of `pool` at `index`, with the values that rendering
 * would write. If `index` is out of range, stores NULL and succeeds. Returns ACCEL_ERROR_REFUSED if
 * a field of an accelerator is unknown. */
ACCEL_API accel_status accel_pool_get_accelerator(accel_message **out, accel_context *context,
                                                  const accel_pool *pool, size_t index,
                                                  accel_error *error);
ACCEL_API void accel_message_free(accel_message *message);

/** Returns the type with which `message` was created. */
ACCEL_API accel_message_type accel_message_type_of(const accel_message *message);
/** Compares types, values, presence and unknown fields. */
ACCEL_API bool accel_message_equal(const accel_message *a, const accel_message *b);
/** Returns whether `field` is set. A field without presence is set if it differs from its
 * default. */
ACCEL_API bool accel_message_has(const accel_message *message, accel_field field);
/** Returns an int64 or an enum's number, and 0 for any other field. */
ACCEL_API int64_t accel_message_get_integer(const accel_message *message, accel_field field);
/** Returns a string or an enum's name, valid until `message` is next modified. Returns NULL for an
 * absent string that has presence, an enum number without a name, and any other field. `length` may
 * be NULL. */
ACCEL_API const char *accel_message_get_string(const accel_message *message, accel_field field,
                                               size_t *length);
/** Creates a copy of a nested message, or an empty message if it is absent. */
ACCEL_API accel_status accel_message_get_message(accel_message **out, const accel_message *message,
                                                 accel_field field, accel_error *error);

/** Sets an int64, or an enum by number. Setting a nested field makes its message present. */
ACCEL_API accel_status accel_message_set_integer(accel_message *message, accel_field field,
                                                 int64_t value, accel_error *error);
/** Sets a string, or an enum by name. */
ACCEL_API accel_status accel_message_set_string(accel_message *message, accel_field field,
                                                const char *value, accel_error *error);
ACCEL_API accel_status accel_message_set_message(accel_message *message, accel_field field,
                                                 const accel_message *value, accel_error *error);
ACCEL_API accel_status accel_message_clear_field(accel_message *message, accel_field field,
                                                 accel_error *error);
ACCEL_API accel_status accel_message_clear(accel_message *message, accel_error *error);
/** Merges `other` into `message` by protobuf's rules: set fields are overwritten, nested messages
 * are merged, and unknown fields are appended. */
ACCEL_API accel_status accel_message_merge(accel_message *message, const accel_message *other,
                                           accel_error *error);

/** Returns the encoded length, or 0 if `message` has no wire format. */
ACCEL_API size_t accel_message_size(const accel_message *message);
/** Encodes `message` into `bytes`, and stores the length in `*length`. Returns ACCEL_ERROR_USAGE if
 * `capacity` is too small, and ACCEL_ERROR_REFUSED for a value that has no wire format. */
ACCEL_API accel_status accel_message_encode(size_t *length, void *bytes, size_t capacity,
                                            const accel_message *message, accel_error *error);
/** Decodes `bytes` and merges them into `message`. If they are malformed, returns
 * ACCEL_ERROR_INVALID with the offset in the error message. */
ACCEL_API accel_status accel_message_merge_bytes(accel_message *message, const void *bytes,
                                                 size_t length, accel_error *error);

/** Returns the encoded unknown fields of `message`, without those of its nested messages, and
 * stores their size in `*length`. They are valid until `message` is next modified. Returns NULL if
 * there are none. */
ACCEL_API const void *accel_message_get_unknown_fields(const accel_message *message,
                                                       size_t *length);
/** Replaces them. Returns ACCEL_ERROR_INVALID if `bytes` are malformed or have a known field. */
ACCEL_API accel_status accel_message_set_unknown_fields(accel_message *message, const void *bytes,
                                                        size_t length, accel_error *error);
/** Removes the unknown fields of `message` and of its nested messages. */
ACCEL_API accel_status accel_message_discard_unknown_fields(accel_message *message,
                                                            accel_error *error);

typedef enum accel_wire_type {
  ACCEL_WIRE_VARINT = 0,
  ACCEL_WIRE_FIXED64 = 1,
  ACCEL_WIRE_LENGTH_DELIMITED = 2,
  ACCEL_WIRE_GROUP = 3,
  ACCEL_WIRE_FIXED32 = 5,
} accel_wire_type;

typedef struct accel_wire_field {
  uint32_t number;
  accel_wire_type wire_type;
  uint64_t integer;    /**< Holds the value of a varint or of a fixed-size field. */
  const char *bytes;   /**< Points to a length-delimited value, or to a group's encoded fields. */
  size_t length;       /**< Gives the size of `bytes`. */
  size_t encoded_size; /**< Gives the offset of the next field. */
} accel_wire_field;

/** Reads the first field of `bytes`, such as a message's unknown fields. `out` borrows from them.
 * Returns ACCEL_ERROR_INVALID if the field is malformed. */
ACCEL_API accel_status accel_wire_field_read(accel_wire_field *out, const void *bytes,
                                             size_t length, accel_error *error);

enum {
  ACCEL_JSON_INDENT = 1,         /**< Writes indented JSON on several lines. */
  ACCEL_JSON_PROTO_NAMES = 2,    /**< Writes the keys in snake case. */
  ACCEL_JSON_DEFAULTS = 4,       /**< Also writes unset fields that have no presence. */
  ACCEL_JSON_IGNORE_UNKNOWN = 8, /**< Ignores unknown keys and enum names when reading. */
};

/** If `flags` is 0, writes canonical proto3 JSON. Unknown wire fields are omitted. */
ACCEL_API accel_status accel_message_to_json(accel_text **out, const accel_message *message,
                                             unsigned flags, accel_error *error);
ACCEL_API accel_status accel_message_merge_json(accel_message *message, const char *text,
                                                size_t length, unsigned flags, accel_error *error);

/* Lua hosts */

struct lua_State;

/** Registers the embedded module for `require "accel"` in the host's Lua 5.4 `state`. */
ACCEL_API accel_status accel_preload(struct lua_State *state, accel_error *error);

#ifdef __cplusplus
}
#endif

#endif
