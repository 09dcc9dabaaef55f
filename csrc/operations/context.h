#ifndef ACCEL_OPERATIONS_CONTEXT_H
#define ACCEL_OPERATIONS_CONTEXT_H

#include "loader/input_cache.h"
#include "mapping/read_context.h"
#include "operations/project/script.h"
#include "operations/project/search.h"

/* Runs the Lua definition `source` and emits its records to `context`. `directory` contains its
 * file, or is nullptr for standard input and in-memory text. Returns whether the outcome depends on
 * `directory`. If `policy_targets` is set, `source` is a host's policy file, and is applied to
 * them. */
typedef bool (*LuaDefinitionReader)(Operation *operation, ReadContext *context,
                                    const Source *source, const char *directory,
                                    const PolicyTargets *policy_targets);

/* Injected to avoid a dependency cycle: Lua code can call operations. */
typedef struct {
  LuaDefinitionReader read_definition;
  ProjectScriptRunner run_project_script;
} SandboxFunctions;

struct accel_context {
  Arena arena;
  ErrorHandler handler;
  Catalog *catalog;
  SandboxFunctions sandbox;
  const ProjectSearch *project_search; /* nullptr if no project file applies. */
  InputCache listing_cache;
  InputCache overlay_context_cache;
  struct OfferCache *offer_cache; /* nullptr until the first `find`. */
};

/* Creates a context with the built-in catalog. `*out` is nullptr on failure. */
accel_status context_new(accel_context **out, const accel_allocator *allocator,
                         SandboxFunctions sandbox, accel_error *error);

/* Returns a context with the built-in catalog and then `catalog_files`. It lives as long as
 * `arena`. `parent` caches it for other calls, so the caller must not configure it. */
accel_context *context_get_with_overlays(accel_context *parent, Arena *arena,
                                         InputList catalog_files);
/* Returns a new context with the built-in catalog, which `arena` frees. */
accel_context *context_new_in_arena(const accel_context *parent, Arena *arena);

#endif
