#include "operations/context.h"

#include "loader/input.h"
#include "model/programs/overlay_validation.h"
#include "operations/handle.h"
#include "rules/find/offer_cache.h"
#include "rules/price_lists.h"

static void create_catalog(void *data) {
  accel_context *context = data;
  context->catalog = catalog_new(&context->arena);
}

accel_status context_new(accel_context **out, const accel_allocator *allocator,
                         SandboxFunctions sandbox, accel_error *error) {
  accel_context *context = *out = handle_new(allocator, sizeof *context);
  if (!context) return error_set(error, ACCEL_ERROR_MEMORY, "out of memory");
  context->arena.handler = &context->handler;
  context->sandbox = sandbox;
  accel_status status = run_and_capture_error(&context->handler, create_catalog, context, error);
  if (status != ACCEL_OK) {
    accel_context_free(context);
    *out = nullptr;
  }
  return status;
}

static void free_context(void *context) { accel_context_free(*(accel_context **)context); }

accel_context *context_new_in_arena(const accel_context *parent, Arena *arena) {
  accel_context **context = ARENA_NEW(arena, accel_context *);
  arena_defer(arena, free_context, (void *)context);
  if (context_new(context, &parent->arena.allocator, parent->sandbox, nullptr) != ACCEL_OK)
    RAISE_ERROR(arena, ACCEL_ERROR_MEMORY, "out of memory");
  return *context;
}

typedef struct {
  accel_context *context;
  const accel_input *input;
  const Source *source; /* If nullptr, it is loaded from `input`. */
} AddCatalogRequest;

static void validate_overlay(Arena *arena, Catalog *catalog, const Node *document) {
  overlay_validate_programs(arena, catalog, document);
  price_lists_validate(arena, catalog, document);
}

static void add_catalog(void *data) {
  const AddCatalogRequest *request = data;
  accel_context *context = request->context;
  catalog_add_overlay(context->catalog,
                      request->source ? request->source
                                      : input_load_source(&context->arena, request->input),
                      validate_overlay);
  input_cache_clear(&context->listing_cache); /* They include the catalog's default quotas. */
  if (context->offer_cache) offer_cache_clear(context->offer_cache);
}

static void *build_overlay_context(Arena *arena, CachedSources sources, void *parent) {
  accel_context *context = context_new_in_arena(parent, arena);
  for (size_t i = 0; i < sources.count; i++) {
    AddCatalogRequest request = {context, .source = sources.items[i]};
    const accel_status status =
        error_handler_call_protected(&context->handler, add_catalog, &request);
    if (status != ACCEL_OK) RAISE_ERROR(arena, status, "%s", context->handler.error.message);
  }
  return context;
}

accel_context *context_get_with_overlays(accel_context *parent, Arena *arena,
                                         InputList catalog_files) {
  return input_cache_get_value(&parent->overlay_context_cache, arena, catalog_files,
                               (InputCacheBuilder){build_overlay_context, parent});
}

accel_status accel_context_add_catalog_input(accel_context *context, const accel_input *input,
                                             accel_error *error) {
  if (!context || !input)
    return error_set(error, ACCEL_ERROR_USAGE,
                     "accel_context_add_catalog_input: context and input must not be NULL");
  return run_and_capture_error(&context->handler, add_catalog,
                               &(AddCatalogRequest){context, .input = input}, error);
}

accel_status accel_context_add_catalog(accel_context *context, const char *path,
                                       accel_error *error) {
  if (!context || !path)
    return error_set(error, ACCEL_ERROR_USAGE,
                     "accel_context_add_catalog: context and path must not be NULL");
  const accel_input input = accel_input_path(path);
  return accel_context_add_catalog_input(context, &input, error);
}

void accel_context_free(accel_context *context) {
  if (!context) return;
  input_cache_clear(&context->listing_cache);
  input_cache_clear(&context->overlay_context_cache);
  handle_free(context);
}
