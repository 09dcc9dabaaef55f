/* The options of accel's operations, as the command, Lua and C name them. */
#ifndef ACCEL_BASE_OPTION_H
#define ACCEL_BASE_OPTION_H

#include <stddef.h>

/* The options are listed in the order in which the help prints them. */
typedef enum {
  OPTION_TO,
  OPTION_PROVIDER,
  OPTION_MEMORY,
  OPTION_TOTAL_MEMORY,
  OPTION_GPU_COUNT,
  OPTION_CAPABILITY,
  OPTION_NEEDS,
  OPTION_CUDA,
  OPTION_ARCHS,
  OPTION_BINARY,
  OPTION_TORCH,
  OPTION_IMAGE,
  OPTION_MIN_DRIVER,
  OPTION_MAX_DRIVER,
  OPTION_VCPUS,
  OPTION_RAM,
  OPTION_GPU,
  OPTION_DRIVER,
  OPTION_FROM,
  OPTION_TIMEOUT,
  OPTION_EXPECT,
  OPTION_FIX,
  OPTION_UNSAFE_FIXES,
  OPTION_DRY_RUN,
  OPTION_FORMAT,
  OPTION_AS_OF,
  OPTION_OLD_AS_OF,
  OPTION_CONFIG,
  OPTION_NO_CONFIG,
  OPTION_CATALOG,
  OPTION_REGION,
  OPTION_LISTING,
  OPTION_IGNORE,
  OPTION_STRICT,
  OPTION_POOL,
  OPTION_CPU_POOLS,
  OPTION_VAR,
  OPTION_VAR_FILE,
  OPTION_ALLOW_EMPTY,
  OPTION_EXCLUDE,
  OPTION_ROOT,
  OPTION_TIME_LIMIT,
  OPTION_MEMORY_LIMIT,
  OPTION_SOURCE_LIMIT,
  OPTION_RESULT_LIMIT,
  OPTION_COLOR,
  OPTION_HELP,
  /* The options without a flag come last, since one ends getopt's list. */
  OPTION_FUNCTIONS,
  OPTION_MODULES,
  OPTION_POLICIES,
  OPTION_ID_COUNT
} OptionId;

/* An operation accepts either all options of a group or none. */
typedef enum {
  OPTION_GROUP_TO = 1 << 0,
  OPTION_GROUP_PROVIDER = 1 << 1,
  OPTION_GROUP_WORKLOAD = 1 << 2, /* In Lua, the keys of the workload argument. */
  OPTION_GROUP_TARGET = 1 << 3,   /* In Lua, the keys of the target argument. */
  OPTION_GROUP_PROBE = 1 << 4,
  OPTION_GROUP_EXPECT = 1 << 5,
  OPTION_GROUP_FORMAT = 1 << 6,
  OPTION_GROUP_AS_OF = 1 << 7,
  OPTION_GROUP_CATALOG = 1 << 8,
  OPTION_GROUP_FINDINGS = 1 << 9,
  OPTION_GROUP_INPUTS = 1 << 10,
  OPTION_GROUP_GLOBAL = 1 << 11, /* Accepted by every command. */
  OPTION_GROUP_REGIONS = 1 << 12,
  OPTION_GROUP_HOST = 1 << 13, /* Only in Lua and C, where OPTION_GROUP_INPUTS is accepted. */
  OPTION_GROUP_DIFF = 1 << 20,
  OPTION_GROUP_FIX = 1 << 24,
} OptionGroup;

/* The values that an option accepts. Each comment starts with the type of its Request member. */
typedef enum {
  OPTION_KIND_SWITCH,      /* bool */
  OPTION_KIND_STRING,      /* const char * */
  OPTION_KIND_CHOICE,      /* const char *, one of option_list_choices */
  OPTION_KIND_STRINGIFIED, /* const char *, formatted from a string, a number or a list of them */
  OPTION_KIND_INTEGER,     /* int64_t, positive */
  OPTION_KIND_SIZE,        /* int64_t, from a positive number of bytes or a size with a unit */
  OPTION_KIND_LIST,        /* StringList, from a string or a list of them */
  OPTION_KIND_VARIABLES,   /* VariableArray, from a map */
  OPTION_KIND_FILE,        /* const accel_input *, from a path or an input in memory */
  OPTION_KIND_FILES,       /* InputArray, from a file or a list of them */
  OPTION_KIND_POOL,        /* const accel_input *, from a file or a pool */
  OPTION_KIND_FUNCTIONS,   /* FunctionArray, from a map of Lua functions */
  OPTION_KIND_MODULES,     /* ModuleArray, from a map of strings */
} OptionKind;

typedef struct {
  const char *flag_name; /* The command-line flag without its dashes, or nullptr. */
  const char *lua_key;   /* nullptr if only the command has the option. */
  const char *c_name;    /* The member, parameter or function of accel.h, or nullptr. */
  size_t request_offset; /* The offset of the option's member in Request. */
  OptionKind kind;
  OptionGroup group;
  bool is_allowed_in_sandbox;
  bool is_comma_separated;       /* Repeating the flag is equivalent to one list with commas. */
  const char *value_placeholder; /* Shell completion recognizes FILE, PATH, DIR, CHIP and RULE. */
  const char *choices;           /* The allowed values, separated by spaces, if they are fixed. */
  const char *summary;
  const char *details; /* Further sentences for the man page, or nullptr. */
} Option;

/* Defined in operations/table/options.c. */
extern const Option option_table[OPTION_ID_COUNT];

/* NOLINTBEGIN(bugprone-macro-parentheses): `option` is the name that it declares. */
#define OPTION_FOREACH(option)                                                                     \
  for (const Option *option = option_table; option < option_table + OPTION_ID_COUNT; option++)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
