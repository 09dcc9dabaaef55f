/* JSON, and the dialects that are read from it. The streaming parser, used for a long list, must
 * report as many findings as json_parse. */
#include <stdlib.h>

#include "fuzz.h"
#include "syntax/json/json.h"

enum { PADDING_BYTES = 64 * 1024 };

static const Source *pad_first_list(Arena *arena, const Source *source) {
  const char *list_start = strchr(source->text, '[');
  if (!list_start) return source;
  Buffer text = buffer_make(arena);
  buffer_append_bytes(&text, source->text, (size_t)(list_start + 1 - source->text));
  buffer_append_repeated(&text, ' ', PADDING_BYTES);
  buffer_append_string(&text, list_start + 1);
  return source_from_bytes(arena, source->name, text.data, text.length);
}

static void check_json_parsers(Arena *arena, const Source *source) {
  Findings parsed_findings = {.arena = arena_new_child(arena)}, streamed_findings = parsed_findings;
  const Node *document = json_parse(arena, source, &parsed_findings);
  if (parsed_findings.count != !document) abort();
  if (document) {
    Buffer text = buffer_make(arena);
    json_write(&text, document, true);
    json_parse_or_raise(arena, source_from_bytes(arena, "written", text.data, text.length));
  }
  if (source->encoding_error || source->length % 4) return;
  const Source *padded = pad_first_list(arena, source);
  const Node *streamed_root = json_parse_streaming(arena, padded, &streamed_findings);
  if (streamed_root) json_finish_streams(arena, streamed_root);
  if (streamed_findings.count != parsed_findings.count) abort();
  fuzz_check_and_render("long.json", (const uint8_t *)padded->text, padded->length);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  fuzz_run_with_source("pools.json", data, size, check_json_parsers);
  return fuzz_check_and_render("pools.json", data, size);
}
