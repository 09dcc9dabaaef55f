/* A replacement for libFuzzer's main: calls the fuzz target with each file on the command line. */
#include <stdio.h>
#include <stdlib.h>

#include "../fuzz/fuzz.h"
#include "base/files.h"

typedef struct {
  Arena arena;
  char **paths;
} ReplayContext;

static void replay_files(void *data) {
  ReplayContext *context = data;
  for (char **path = context->paths; *path; path++) {
    fprintf(stderr, "%s\n", *path);
    size_t size = 0;
    const char *bytes = file_read(&context->arena, *path, &size);
    LLVMFuzzerTestOneInput((const uint8_t *)bytes, size);
  }
}

int main(int argc, char **argv) {
  ErrorHandler handler = {};
  ReplayContext context = {arena_make(nullptr, &handler), argv + (argc > 0)};
  accel_status status = error_handler_call_protected(&handler, replay_files, &context);
  if (status != ACCEL_OK) fprintf(stderr, "%s\n", handler.error.message);
  arena_free(&context.arena);
  return status == ACCEL_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
