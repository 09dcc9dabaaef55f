/* JSON and YAML functions, and file(). */
#include "eval/terraform/cache/shared.h"
#include "eval/terraform/convert.h"
#include "eval/terraform/files.h"
#include "eval/terraform/functions/functions.h"
#include "syntax/json/json.h"
#include "syntax/yaml/yaml.h"

const TfValue *tf_encode_json(TfRun *run, const TfValue *value) {
  size_t initial_step_count = run->step_count;
  const Node *node = tf_value_to_node(run, value, run->current_location);
  /* The step count of the conversion bounds the size of the JSON text. */
  Buffer unescaped =
             buffer_make(tf_reserve_memory(run, 64 * (run->step_count - initial_step_count))),
         text = tf_buffer_make(run);
  json_write(&unescaped, node, false);
  for (const char *cursor = buffer_get_string(&unescaped); *cursor;) {
    size_t length = strcspn(cursor, "<>&");
    tf_buffer_append(run, &text, cursor, length);
    cursor += length;
    if (*cursor)
      tf_buffer_append(run, &text,
                       *cursor == '<'   ? "\\u003c"
                       : *cursor == '>' ? "\\u003e"
                                        : "\\u0026",
                       6);
    cursor += *cursor != '\0';
  }
  return tf_buffer_to_value(run, &text);
}

static const TfValue *call_jsonencode(const TfCall *call) {
  return tf_encode_json(call->run, tf_get_argument(call, 0));
}

typedef struct {
  const Node *first_document;
  size_t document_count;
} DocumentCollector;

static void collect_document(const Node *document, void *data) {
  DocumentCollector *collector = data;
  if (!collector->document_count++) collector->first_document = document;
}

enum { VARIANT_JSON, VARIANT_YAML };

static const TfValue *parse_document(const TfCall *call) {
  enum { NODE_BYTES_PER_SOURCE_BYTE = 16 };
  TfRun *run = call->run;
  const TfValue *string = tf_get_argument(call, 0);
  Arena *arena = tf_reserve_memory(run, NODE_BYTES_PER_SOURCE_BYTE * string->length);
  tf_consume_steps(run, 100 + string->length);
  /* Findings can be located in the file that the text was read from. */
  const Source *source = string->source_file;
  bool is_from_file = source;
  if (!is_from_file) source = source_from_bytes(arena, "", string->text, string->length);
  Findings errors = {.arena = arena};
  DocumentCollector collector = {};
  if (call->variant == VARIANT_JSON)
    collect_document(json_parse(arena, source, &errors), &collector);
  else if (yaml_visit_documents(arena, source, &errors,
                                (YamlVisitor){collect_document, &collector, true}))
    collector.first_document = nullptr;
  tf_use_operand_location(run, string);
  const TfValue *value = collector.first_document && collector.document_count == 1
                             ? tf_value_from_node(run, collector.first_document, is_from_file)
                             : nullptr;
  if (value && !findings_find_error(&errors, 0)) return value;
  /* Terraform's YAML parser differs from libyaml, so it may accept the text. */
  return call->variant == VARIANT_JSON ? tf_new_error(run, "the string is not valid JSON")
                                       : tf_new_unsupported(run, "the result of yamldecode()");
}

/* A collection is located in `file`, so it does not depend on the call. */
static const TfValue *parse_file(const TfCall *call, const Source *file) {
  const TfValue *document = tf_find_shared_value(call->run, file, call->variant);
  if (document) return document;
  document = parse_document(call);
  return tf_is_collection(document) ? tf_share_value(call->run, file, call->variant, document)
                                    : document;
}

/* Implements jsondecode and yamldecode. Clears TF_MARK_FILE_TEXT on a collection, so that a pool
 * may select one of its values. A scalar document is the whole file, and keeps the mark. */
static const TfValue *call_decode(const TfCall *call) {
  const TfValue *string = tf_get_argument(call, 0),
                *document = string->source_file ? parse_file(call, string->source_file)
                                                : parse_document(call);
  TfRedactionMarks marks = string->marks;
  if (string->source_file && tf_is_collection(document)) marks &= ~TF_MARK_FILE_TEXT;
  return tf_add_marks(call->run, document, marks);
}

static const TfValue *call_file(const TfCall *call) {
  const Source *source = tf_read_data_file(call->run, call->run->walker->root_module->path,
                                           tf_get_argument(call, 0)->text);
  return source ? tf_new_file_string(call->run, source)
                : tf_new_unsupported(call->run, "the result of file()");
}

const TfFunction tf_encoding_functions[] = {
    {"file", "s", call_file, 0},
    {"jsondecode", "t", call_decode, VARIANT_JSON},
    {"jsonencode", "X", call_jsonencode, 0},
    {"yamldecode", "t", call_decode, VARIANT_YAML},
    {},
};
