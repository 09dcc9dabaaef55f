/* Git index files. No path may be longer than the index. */
#include "loader/git_index.h"

#include <stdlib.h>
#include <string.h>

#include "fuzz.h"

static void check_path_length(const char *path, void *index_length) {
  if (strlen(path) > *(size_t *)index_length) abort();
}

static void visit_paths(Arena *arena, const Source *source) {
  size_t length = source->length;
  git_index_visit_paths(arena, source->text, length, (GitIndexVisitor){check_path_length, &length});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  return fuzz_run_with_source("index", data, size, visit_paths);
}
