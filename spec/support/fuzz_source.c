#include "../fuzz/fuzz.h"

typedef struct {
  Arena arena;
  const char *source_name;
  const char *bytes;
  size_t size;
  void (*check_source)(Arena *arena, const Source *source);
} FuzzCase;

static void run_fuzz_case(void *data) {
  FuzzCase *fuzz_case = data;
  Arena *arena = &fuzz_case->arena;
  fuzz_case->check_source(
      arena, source_from_bytes(arena, fuzz_case->source_name, fuzz_case->bytes, fuzz_case->size));
}

int fuzz_run_with_source(const char *name, const uint8_t *data, size_t size,
                         void (*check_source)(Arena *arena, const Source *source)) {
  ErrorHandler handler = {};
  FuzzCase fuzz_case = {arena_make(nullptr, &handler), name, (const char *)data, size,
                        check_source};
  error_handler_call_protected(&handler, run_fuzz_case, &fuzz_case);
  arena_free(&fuzz_case.arena);
  return 0;
}
