/* The description of an operation, from which the command line, the Lua module and the sandbox
 * derive their syntax. */
#ifndef ACCEL_OPERATIONS_TABLE_DESCRIPTOR_H
#define ACCEL_OPERATIONS_TABLE_DESCRIPTOR_H

#include "base/option.h"
#include "report/printer.h"

typedef struct Request Request;

typedef enum {
  FRONTEND_CLI = 1 << 0,
  FRONTEND_LUA_MODULE = 1 << 1,
  FRONTEND_LUA_SANDBOX =
      1 << 2, /* A Lua definition, which may not access files or probe the machine. */
} Frontend;

enum {
  TRUSTED_FRONTENDS = FRONTEND_CLI | FRONTEND_LUA_MODULE,
  LUA_FRONTENDS = FRONTEND_LUA_MODULE | FRONTEND_LUA_SANDBOX,
  ALL_FRONTENDS = FRONTEND_CLI | LUA_FRONTENDS,
};

enum {
  CATALOG_AND_DATE_GROUPS = OPTION_GROUP_CATALOG | OPTION_GROUP_AS_OF,
  VERDICT_OPTION_GROUPS = CATALOG_AND_DATE_GROUPS | OPTION_GROUP_FINDINGS,
  POOL_OPTION_GROUPS = VERDICT_OPTION_GROUPS | OPTION_GROUP_INPUTS | OPTION_GROUP_REGIONS,
};

/* Each comment names the members of Request that receive the operand. */
typedef enum {
  OPERAND_NONE,
  OPERAND_INPUTS,           /* `inputs`: paths, or in Lua also pools and messages. */
  OPERAND_STRING,           /* One of `string_operands`. */
  OPERAND_VARIADIC_STRINGS, /* The rest of `string_operands`. */
  OPERAND_RECORD,      /* One of `string_operands` for each key of a Lua table. Only the first is
                          required. */
  OPERAND_WORKLOAD,    /* `workload`. The command takes it as flags. */
  OPERAND_DIALECT,     /* `dialect`. The command takes it as a flag. */
  OPERAND_FIT_TARGET,  /* `inputs`, `gpu` and `driver`, or `probe_value`. */
  OPERAND_POOL_INPUTS, /* `pool_inputs`. Only Lua has it, and the options may take its position. */
  OPERAND_OLD_INPUTS,  /* `old_inputs`. The command takes one path. */
  OPERAND_NEW_INPUTS,  /* `inputs`. The command takes one path. */
} OperandKind;

typedef struct {
  OperandKind kind;
  const char *name; /* A singular noun. The usage line shows it in upper case. */
  bool is_optional;
  bool is_required_in_usage; /* `alternative_operands` shows the usage without it. */
  bool accepts_inputs; /* In the Lua module, a string operand may also be an input in memory. */
  const char *const *record_keys; /* For OPERAND_RECORD; nullptr-terminated. */
} Operand;

enum { MAX_OPERANDS = 2 };

typedef struct OperationDescriptor {
  const char *name;                   /* "TABLE.NAME" is a member of a Lua table. */
  unsigned supported_frontends;       /* A bit mask of Frontend values. */
  Operand operands[MAX_OPERANDS + 1]; /* In Lua, the options table follows them. */
  unsigned option_groups;
  bool is_lazy_lua_property; /* In Lua, a value that is computed on first access instead of a
                                function. */

  /* Used only by the command line. */
  const char *summary;
  const char *alternative_operands; /* Of a second usage line. May be nullptr. */
  const char *man_page_details;     /* May be nullptr. */
  const char *example;
  const ReportFormat *report_formats;

  /* Rearranges the operands whose meaning depends on their values. May raise, or be nullptr. */
  void (*classify_operands)(Request *request);
  /* Raises ACCEL_ERROR_USAGE for an invalid combination of arguments. May be nullptr. */
  void (*validate)(const Request *request);
  /* Sets `request->result`, or `request->error`. Never raises. */
  accel_status (*run)(Request *request);
  /* Returns the value for Lua, or nullptr for nil, and may raise. Without it, Lua receives the
   * whole result. */
  const Node *(*get_lua_value)(Request *request);
} OperationDescriptor;

/* NOLINTBEGIN(bugprone-macro-parentheses): `operand` is the name that it declares. */
#define OPERAND_FOREACH(operand, operation)                                                        \
  for (const Operand *operand = (operation)->operands; operand->kind != OPERAND_NONE; operand++)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
