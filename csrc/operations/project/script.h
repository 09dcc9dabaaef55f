/* A project file that has run, and whose Lua state stays open for its policies. The sandbox
 * implements it. */
#ifndef ACCEL_OPERATIONS_PROJECT_SCRIPT_H
#define ACCEL_OPERATIONS_PROJECT_SCRIPT_H

#include "mapping/read_context.h"
#include "rules/policies.h"

typedef struct Operation Operation;
typedef struct ProjectScript ProjectScript;

struct ProjectScript {
  /* Set by the caller. */
  const Source *source;
  const char *directory, *root; /* `require` searches them in this order. Each may be nullptr. */
  ReadContext context;          /* Its arena owns the state, and its findings receive the errors. */

  /* Set by a ProjectScriptRunner, unless it reports an error. */
  const Node *returned_value; /* nullptr if the file returns nothing. */
  SourceLocation return_location;
  const PolicyList *policies;
  StringList required_paths;
  /* Calls the policies that accept `argument`. The result is allocated in `arena`. */
  PolicyOutcomeList (*apply_policies)(ProjectScript *script, Arena *arena, PolicyArgument argument);
  void *sandbox;
};

typedef void (*ProjectScriptRunner)(Operation *operation, ProjectScript *script);

#endif
