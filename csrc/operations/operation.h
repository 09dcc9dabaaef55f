/* The state of every public call: an error handler, the options, the findings and the result being
 * built. */
#ifndef ACCEL_OPERATIONS_OPERATION_H
#define ACCEL_OPERATIONS_OPERATION_H

#include "base/hash_map.h"
#include "loader/input.h"
#include "mapping/output_format.h"
#include "mapping/skipped.h"
#include "mapping/writer.h"
#include "operations/context.h"
#include "operations/observer.h"
#include "report/printer.h"
#include "rules/context.h"
#include "rules/policies.h"

typedef struct Capacity Capacity;
typedef struct DiffSide DiffSide;
typedef struct JobCollection JobCollection;
typedef struct MigCollection MigCollection;
typedef struct Project Project;
typedef struct ProjectOldSide ProjectOldSide;
typedef struct ProjectSet ProjectSet;
typedef struct UnusedIgnores UnusedIgnores;

struct Operation {
  accel_context *context;
  const accel_options *options; /* Never nullptr. */
  RuleContext rule_context;     /* Its arena is freed when the call returns. */
  Arena
      *output_arena;  /* The result's arena. Everything in `result_value` must be allocated here. */
  Node *result_value; /* A map, initially empty. */
  bool is_ok;         /* Initially true. */

  /* operation_read_pools reports the pools that it drops, and omits those in another region than
   * the `region` option. */
  bool is_rendering;
  bool reports_unread_jobs;         /* As in ReadContext. */
  bool should_skip_workload_checks; /* operation_read_pools does not check each pool's own workload.
                                     */
  bool should_keep_settings;        /* operation_read_pools stores a definition's in `settings`. */
  const DiffSide *diff_side;        /* The side that `diff` is reading, or nullptr. */
  JobCollection *jobs;              /* nullptr unless operation_enable_jobs was called. */
  const CheckObserver *observer;    /* May be nullptr. */
  MigCollection *mig_configs;       /* If nullptr, mig-parted files are not read. */
  UnusedIgnores *unused_ignores;    /* nullptr unless unused_ignores_enable was called. */

  /* The project files; see project/projects.h. */
  ProjectSet *projects; /* nullptr if the context applies none. */
  Project *project;     /* The one that applies to the input being read. */
  ProjectOldSide *old_side;
  const accel_options *caller_options; /* `options` may also have those of `project`. */

  /* operation_flush_findings and operation_read_pools maintain the remaining members. */
  Findings pending_findings;
  /* The SuppressionComments of the pending findings' sources, by source name. */
  HashMap suppression_comments_by_source;
  Arena *suppression_comment_arena;
  Node *flushed_findings;
  /* The flushed findings at lines of Lua: a set of all, and each one's SharedFinding. */
  HashMap seen_lua_findings;
  HashMap shared_findings_by_key;
  Node *rule_summaries; /* The summaries of the flushed findings' rules, by rule id. */
  size_t severity_counts[ACCEL_SEVERITY_ERROR + 1];
  size_t strict_warning_count; /* The warnings that were flushed in strict mode. */
  HashMap summarized_rule_ids;
  HashMap counted_file_names; /* The files with a pool or a finding. */
  const Node *settings;       /* Allocated like the pools; may be nullptr. */
  size_t pool_count;
  size_t partly_checked_pool_count;
  size_t resource_limits_count;
  SkippedInputs skipped;
  HashMap reported_unknown_values;
  DeclaredPolicies declared_policies;
  HashMap validated_ignore_ids; /* The ids in the pools' own `ignore` lists that were already
                                   validated. */
};

/* Runs `body`, which may raise, and stores in `*out` a result that contains
 * `operation->result_value`. */
accel_status operation_run(accel_result **out, accel_context *context, const accel_options *options,
                           accel_error *error, const ReportFormat *formats,
                           void (*body)(Operation *operation, const void *arguments),
                           const void *arguments);

/* Sets `variable_file_inputs`, so that no other code reads `variable_files`. */
void options_resolve_variable_files(Arena *arena, accel_options *options);
/* Raises ACCEL_ERROR_USAGE if `options->pool` is set and `has_input` is false. `input_name` is the
 * argument that supplies the pools. */
void options_require_pool_input(Arena *arena, const accel_options *options, bool has_input,
                                const char *input_name);

/* Moves the pending findings to the result, sorted by location, and drops the ignored ones. Call it
 * while their sources still exist. */
void operation_flush_findings(Operation *operation);
/* Returns whether the flushed findings have no error and, in strict mode, no warning. */
bool operation_is_passing(const Operation *operation);
/* Adds `source` to the summary's file count. */
void operation_add_counted_file(Operation *operation, const Source *source);
/* Flushes the findings, adds "as_of" and "findings" to `operation->result_value`, and clears
 * `is_ok` unless operation_is_passing. */
void operation_finalize_findings(Operation *operation);

/* A visitor may modify `pool`, and the findings that it adds belong to that pool. `is_valid` is
 * false if the pool has an error. */
typedef void (*PoolVisitor)(Operation *operation, Pool *pool, const Capacity *capacity,
                            bool is_valid, void *data);

/* Reads and checks the GPU pools in `inputs`, and passes each to `visit`, which may be nullptr.
 * Pools and capacities are allocated in `retaining_arena`; if that is nullptr, they are valid only
 * during the visit. Raises ACCEL_ERROR_EMPTY if there is neither a pool nor an error, unless
 * allow_empty is set. */
void operation_read_pools(Operation *operation, const accel_input *inputs, size_t input_count,
                          Arena *retaining_arena, PoolVisitor visit, void *visitor_data);

/* Raises ACCEL_ERROR_EMPTY because `inputs` has no `noun`, unless an error or allow_empty explains
 * that. */
void operation_reject_empty_input(const Operation *operation, InputList inputs, const char *noun);

/* Copies `name` to the result's arena and appends it to `names`, the pool names that an error
 * message suggests. Does nothing if `name` is nullptr or a duplicate, or if `names` has
 * MAX_SUGGESTED_NAMES items. */
void operation_add_suggested_pool_name(Operation *operation, StringList *names, const char *name);

/* Adds the counts that `check` reports to `operation->result_value`, and calls
 * operation_finalize_findings. */
void operation_add_check_summary(Operation *operation);

/* Renders `inputs` and adds the output to `operation->result_value` as "text", unless there is an
 * error. */
void operation_render(Operation *operation, const accel_input *inputs, size_t input_count,
                      const char *dialect_name);

/* Returns a copy of `bytes` that the caller owns. */
accel_text *copy_to_accel_text(Arena *arena, const char *bytes, size_t length);

#endif
