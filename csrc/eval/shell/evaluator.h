/* The state of the evaluator, which all the files of this directory share. */
#ifndef ACCEL_EVAL_SHELL_EVALUATOR_H
#define ACCEL_EVAL_SHELL_EVALUATOR_H

#include "eval/shell/scope.h"
#include "eval/shell/script.h"
#include "syntax/shell/shell.h"

typedef enum : uint8_t { SHELL_FALSE, SHELL_TRUE, SHELL_UNDECIDED } ShellStatus;

static inline ShellStatus shell_status_from_bool(bool is_true) {
  return is_true ? SHELL_TRUE : SHELL_FALSE;
}

static inline ShellStatus shell_status_negate(ShellStatus status) {
  return status == SHELL_UNDECIDED ? status : shell_status_from_bool(status == SHELL_FALSE);
}

typedef enum : uint8_t {
  SHELL_MODE_VISIT,
  /* Looks for commands that were never evaluated, and evaluates those in SHELL_MODE_VISIT. */
  SHELL_MODE_SEARCH,
  /* Only finds the variables that may change, so every condition is undecided. */
  SHELL_MODE_EFFECTS,
} ShellMode;

/* What a session shares with the shells that its scripts start. */
typedef struct {
  Arena *arena;
  Arena *syntax_arena;
  Arena *scratch_arena;
  ShellOrigins origins;
  HashMap files_by_path;
  HashMap call_keys;
  size_t byte_count;
  size_t step_count;
  size_t input_length; /* The limits on the two counts grow with it. */
  size_t definition_count;
  size_t accepted_call_count;
  int nesting_depth;
  bool is_stopped;
} ShellRuntime;

typedef struct {
  const ShellCommand *definition;
  bool is_ambiguous; /* Another definition of the name may be in effect. */
  bool is_running;
  bool was_called;
} ShellFunction;

struct ShellSession {
  ShellRuntime *runtime;
  ShellScope scope;
  HashMap functions;
  bool may_repeat;         /* A script may start this shell again. */
  bool exports_all;        /* set -a */
  bool forbids_file_reads; /* The outermost script is not a file. */
};

/* The point at which paths meet, such as the end of a loop or a function. */
typedef struct {
  ShellJoin join;
  ShellStatus status;
  const ShellLocals *locals; /* For the end of a function; otherwise nullptr. */
} ShellJumpTarget;

typedef struct ShellLoop ShellLoop;
struct ShellLoop {
  ShellJumpTarget break_target;
  ShellJumpTarget continue_target;
  ShellLoop *outer;
};

typedef struct {
  ShellText text; /* The part that has not been read. */
  bool is_position_unknown;
  bool is_consumed;
} ShellInput;

typedef struct {
  ShellValue chunks;
  bool is_unknown;
  bool is_forked; /* A condition was undecided, so any further output is unknown. */
} ShellOutput;

/* What a construct may change for the commands inside it, and restores afterwards. */
typedef struct {
  ShellMode mode;
  bool may_repeat;     /* The command may be evaluated more than once. */
  bool may_run_later;  /* A command that is skipped now may be reached by a later evaluation. */
  bool is_unreachable; /* See ShellReachability. */
  bool is_conditional;
  ShellInput *input;   /* nullptr if it is unknown. */
  ShellOutput *output; /* nullptr if nothing reads it. */
  ShellLoop *loop;
  ShellJumpTarget *return_target;
  ShellLocals *locals;
} ShellFrame;

typedef struct ShellWrittenFile ShellWrittenFile;

struct ShellEvaluator {
  const ShellHost *host;
  ShellSession *session;
  ShellRuntime *runtime;
  ShellScope *scope;
  Arena *arena; /* Released after each command. */
  const ShellFile *script;
  ShellFrame frame;
  ShellStatus status;
  bool has_jumped; /* The current path has ended with `exit`, `return`, `break` or `continue`. */
  bool has_skipped_commands;
  size_t exit_count;
  size_t opaque_test_count; /* Tests of text, such as `grep`, whose result is not computed. */
  const ShellVariableDefault *outermost_default; /* The outermost default being expanded. */
  ARRAY(ShellFunction *) functions;              /* Those that `script` defines. */
  ARRAY(const ShellFile *) sourcing_stack;
  ARRAY(ShellWrittenFile *) written_files;
  HashMap written_files_by_key;
  /* The state of shell_call_script_contains. */
  const char *searched_keyword;
  size_t searched_file_count;
  bool has_keyword;
  SourceLocation outside_root_location; /* A `source` command that has not been reported. */
};

/* The expanded words of a command. */
typedef struct {
  const ShellText *items;
  size_t count;
} ShellWords;

static inline ShellWords shell_words_skip(ShellWords words, size_t count) {
  return (ShellWords){words.items + count, words.count - count};
}

/* Returns whether the word at `index` exists and equals `string`. */
static inline bool shell_words_match(ShellWords words, size_t index, const char *string) {
  return index < words.count && shell_text_equal(words.items[index], string);
}

/* Each returns false, and stops the evaluation, if a limit is exceeded at `offset`. */
bool shell_consume_bytes(ShellEvaluator *evaluator, uint32_t offset, size_t count);
bool shell_consume_steps(ShellEvaluator *evaluator, uint32_t offset, size_t count);
/* The caller decrements `nesting_depth` afterwards, whatever the result. */
bool shell_enter_nesting_level(ShellEvaluator *evaluator, uint32_t offset);
/* Returns whether half of a limit is used, after which loops are not unrolled. */
bool shell_is_budget_low(const ShellEvaluator *evaluator);

/* Returns the findings that errors in the script go to, or nullptr if they are not reported. */
static inline Findings *shell_get_error_findings(const ShellEvaluator *evaluator) {
  return evaluator->host->reports_errors || evaluator->runtime->accepted_call_count
             ? evaluator->host->findings
             : nullptr;
}

#endif
