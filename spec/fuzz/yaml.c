/* YAML, and the dialects that are read from it. A parsed document must round-trip through
 * yaml_write. */
#include <stdlib.h>

#include "fuzz.h"
#include "syntax/yaml/yaml.h"

enum { MAX_WRITTEN_VALUES = 2000 };

/* Returns whether `node` is small, and has only kinds with a canonical text form that compare equal
 * to themselves. */
static bool is_comparable(const Node *node, size_t *value_count) {
  if (++*value_count > MAX_WRITTEN_VALUES || node->kind > NODE_MAP) return false;
  NODE_FOREACH (item, node)
    if (!is_comparable(item, value_count)) return false;
  return true;
}

static void assert_equal(const Node *document, void *expected) {
  if (!node_equal(document, expected)) abort();
}

static void check_round_trip(const Node *document, void *arena) {
  if (!is_comparable(document, &(size_t){})) return;
  Buffer text = buffer_make(arena);
  Findings findings = {.arena = arena};
  yaml_write(&text, document);
  const Source *written = source_from_bytes(arena, "written.yaml", text.data, text.length);
  YamlVisitor visitor = {assert_equal, (void *)document, true};
  if (yaml_visit_documents(arena, written, &findings, visitor) != YAML_STATUS_OK) abort();
}

static void check_yaml_parser(Arena *arena, const Source *source) {
  Findings findings = {.arena = arena_new_child(arena)};
  YamlStatus status =
      yaml_visit_documents(arena, source, &findings, (YamlVisitor){check_round_trip, arena, false});
  if (findings.count != (status == YAML_STATUS_INVALID)) abort();
}

/* Pads the first list with a comment, since only a long list is streamed. */
static void check_padded_list(Arena *arena, const Source *source) {
  const char *first_item = strstr(source->text, "\n- ");
  if (!first_item || source->length % 8) return;
  Buffer text = buffer_make(arena);
  buffer_append_bytes(&text, source->text, (size_t)(first_item + 1 - source->text));
  buffer_append_repeated(&text, '#', (size_t)64 * 1024);
  buffer_append_string(&text, first_item);
  fuzz_check_and_render("long.yaml", (const uint8_t *)text.data, text.length);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  fuzz_run_with_source("pools.yaml", data, size, check_yaml_parser);
  fuzz_run_with_source("pools.yaml", data, size, check_padded_list);
  return fuzz_check_and_render("pools.yaml", data, size);
}
