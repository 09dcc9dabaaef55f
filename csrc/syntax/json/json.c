#include "syntax/json/json.h"

#include <cjson/cJSON.h>
#include <errno.h>
#include <pthread.h>

#include "base/limits.h"
#include "base/number.h"
#include "base/strings.h"
#include "syntax/json/read_ahead.h"
#include "syntax/json/scanner.h"

/* Serializes calls to cJSON's parser, which writes a global error position. */
static pthread_mutex_t parser_lock = PTHREAD_MUTEX_INITIALIZER;

typedef struct {
  NodeStream stream;
  JsonScanner *scanner;
  const Source *source;
  ReadAhead *read_ahead;
  const char *items_start; /* Points after the '['. */
  bool is_root;
  bool is_finished;
} JsonStream;

static bool report_unexpected_char(JsonScanner *scanner) {
  const char *previous_token_end = scanner->cursor;
  while (previous_token_end > scanner->source->text && char_is_space(previous_token_end[-1]))
    previous_token_end--;
  /* If the previous token is a separator, start there, because it determines the message. */
  json_diagnose_error(scanner, previous_token_end > scanner->source->text &&
                                       strchr("{[,:", previous_token_end[-1])
                                   ? previous_token_end - 1
                                   : scanner->source->text);
  return false;
}

static inline bool accept_char(JsonScanner *scanner, char c) {
  json_skip_whitespace(scanner);
  if (*scanner->cursor != c) return false;
  scanner->cursor++;
  return true;
}

static inline bool expect_char(JsonScanner *scanner, char c) {
  return accept_char(scanner, c) || report_unexpected_char(scanner);
}

/* These functions traverse cJSON's tree and the text in parallel. Each takes a position in the text
 * and returns the next, or nullptr after an error. */

[[gnu::cold]] static const char *reject_char(JsonScanner *scanner, const char *position) {
  scanner->cursor = position;
  report_unexpected_char(scanner);
  return nullptr;
}

static inline const char *skip_char(JsonScanner *scanner, const char *position, char c) {
  if (*position != c) position = json_find_token(scanner, position);
  return *position == c ? position + 1 : reject_char(scanner, position);
}

/* Returns whether the string that was just scanned, from `start` to `end`, has a NUL. cJSON
 * truncates it there, so that an invalid name could appear valid. */
static inline bool has_nul(const JsonScanner *scanner, const char *start, const char *end) {
  const char *escape = scanner->last_nul_escape;
  return escape && escape > start && escape < end;
}

/* Returns the key from `start` to `end` as it is written, since a C string cannot have its NUL. */
static const char *copy_escaped_key(Arena *arena, const char *start, const char *end) {
  return string_copy_slice(arena, start + 1, (size_t)(end - start) - 2);
}

/* Copies `decoded`, which is shorter than its quoted text from `start` to `end`. */
static inline const char *copy_string(Arena *arena, const char *decoded, const char *start,
                                      const char *end) {
  char *copy = arena_alloc(arena, (size_t)(end - start) - 1);
  stpcpy(copy, decoded);
  return copy;
}

static inline const char *convert_key(JsonScanner *scanner, Arena *arena, const cJSON *value,
                                      Node *node, const char *start) {
  start = json_find_token(scanner, start);
  if (*start != '"') return reject_char(scanner, start);
  const char *end = json_find_string_end(scanner, start);
  if (!end) return nullptr;
  node->key = has_nul(scanner, start, end) ? copy_escaped_key(arena, start, end)
                                           : copy_string(arena, value->string, start, end);
  SourceLocation location = location_from_range(scanner->source, start, end);
  location.literal_syntax = LITERAL_JSON;
  node_set_key_location(node, location);
  return skip_char(scanner, end, ':');
}

static inline const char *convert_string(JsonScanner *scanner, Arena *arena, const cJSON *value,
                                         Node *node, const char *start) {
  const char *end = json_find_string_end(scanner, start);
  if (!end) return nullptr;
  node->kind = NODE_STRING;
  node->text = copy_string(arena, value->valuestring, start, end);
  if (has_nul(scanner, start, end)) {
    node->kind = NODE_UNKNOWN;
    node->text = "a string with a NUL character";
    node->hint = "remove the \\u0000";
  }
  return end;
}

static const char *convert_number(JsonScanner *scanner, Arena *arena, const cJSON *value,
                                  Node *node, const char *start) {
  const char *end = json_find_number_end(scanner, start);
  if (!end) return nullptr;
  node->text = string_copy_slice(arena, start, (size_t)(end - start));
  node->kind = integer_parse(node->text, &node->integer) ? NODE_INTEGER : NODE_FLOAT;
  if (node->kind == NODE_FLOAT) node->float_value = value->valuedouble;
  return end;
}

static const char *convert_items(JsonScanner *scanner, Arena *arena, const cJSON *value, Node *node,
                                 const char *position, int depth);

[[gnu::always_inline]] static inline const char *convert_value(JsonScanner *scanner, Arena *arena,
                                                               const cJSON *value, Node *node,
                                                               const char *start, int depth) {
  start = json_find_token(scanner, start);
  /* cJSON treats any control character as whitespace, and skips a misplaced byte order mark. */
  if ((unsigned char)*start < ' ' || (unsigned char)*start > '~')
    return reject_char(scanner, start);
  const char *end;
  const bool is_scalar = !(value->type & (cJSON_Array | cJSON_Object));
  if (value->type == cJSON_String) {
    end = convert_string(scanner, arena, value, node, start);
  } else if (!is_scalar) {
    end = convert_items(scanner, arena, value, node, start, depth);
  } else if (value->type == cJSON_Number) {
    end = convert_number(scanner, arena, value, node, start);
  } else {
    node->kind = value->type == cJSON_NULL ? NODE_NULL : NODE_BOOLEAN;
    node->boolean = value->type == cJSON_True;
    end = start + (value->type == cJSON_False ? strlen("false") : strlen("true"));
  }
  if (!end) return nullptr;
  node->location.offset = (uint32_t)(start - scanner->source->text);
  node->location.length = (uint32_t)(end - start);
  node->location.is_scalar = is_scalar;
  node->location.literal_syntax = is_scalar ? LITERAL_JSON : LITERAL_NONE;
  return end;
}

static inline Node *create_node(const JsonScanner *scanner, Arena *arena) {
  Node *node = node_new(arena, NODE_NULL);
  node->location.source = scanner->source;
  return node;
}

static const char *convert_items(JsonScanner *scanner, Arena *arena, const cJSON *value, Node *node,
                                 const char *position, int depth) {
  position++;
  if (depth >= MAX_NESTING_DEPTH) {
    scanner->cursor = position;
    json_diagnose_error(scanner, scanner->source->text);
    return nullptr;
  }
  const bool is_map = value->type == cJSON_Object;
  node->kind = is_map ? NODE_MAP : NODE_LIST;
  for (const cJSON *child = value->child; child; child = child->next) {
    Node *item = node_append(node, create_node(scanner, arena));
    if (is_map) position = convert_key(scanner, arena, child, item, position);
    if (position) position = convert_value(scanner, arena, child, item, position, depth + 1);
    if (position && child->next) position = skip_char(scanner, position, ',');
    if (!position) return nullptr;
  }
  return skip_char(scanner, position, is_map ? '}' : ']');
}

/* Converts the tree of the value at the cursor, and advances past it. */
static Node *convert_tree(JsonScanner *scanner, Arena *arena, const cJSON *tree, int depth) {
  Node *node = create_node(scanner, arena);
  const char *end = convert_value(scanner, arena, tree, node, scanner->cursor, depth);
  if (!end) return nullptr;
  scanner->cursor = end;
  return node;
}

typedef struct {
  cJSON *root;
} CjsonTreeHandle;

static void delete_tree(void *tree) { cJSON_Delete(((CjsonTreeHandle *)tree)->root); }

/* Parses one value at the cursor and advances past it. */
static Node *parse_value(JsonScanner *scanner, Arena *arena, int depth) {
  json_skip_whitespace(scanner);
  const char *start = scanner->cursor, *parse_end = start;
  size_t remaining_length = (size_t)(scanner->text_end - start);
  const ArenaMark mark = arena_get_mark(arena);
  CjsonTreeHandle *tree = arena_alloc(arena, sizeof *tree);
  tree->root = nullptr;
  arena_defer(arena, delete_tree, tree);
  locale_t previous_locale = enter_c_locale(arena); /* cJSON fails on a multibyte decimal point. */
  pthread_mutex_lock(&parser_lock);
  errno = 0;
  tree->root = cJSON_ParseWithLengthOpts(start, remaining_length + 1, &parse_end, false);
  bool is_out_of_memory = errno == ENOMEM;
  pthread_mutex_unlock(&parser_lock);
  leave_c_locale(previous_locale);
  if (tree->root) {
    Node *node = convert_tree(scanner, arena, tree->root, depth);
    arena_run_cleanups(arena, mark); /* The next value then reuses memory in the CPU cache. */
    return node;
  }
  if (is_out_of_memory) RAISE_ERROR(arena, ACCEL_ERROR_MEMORY, "out of memory");
  scanner->cursor = parse_end;
  json_diagnose_error(scanner, scanner->source->text);
  return nullptr;
}

static bool expect_end_of_text(JsonScanner *scanner) {
  json_skip_whitespace(scanner);
  return !*scanner->cursor ||
         json_report_error(scanner, &rule_syntax, "invalid JSON: more text follows the value",
                           "a file must contain one value; put multiple values in a list");
}

static Node *parse_whole_text(Arena *arena, const Source *source, Findings *findings,
                              bool allows_nul) {
  if (!findings_check_encoding(findings, source)) return nullptr;
  JsonScanner scanner = json_scanner_make(source, findings, allows_nul);
  Node *root = parse_value(&scanner, arena, 0);
  return root && expect_end_of_text(&scanner) ? root : nullptr;
}

Node *json_parse(Arena *arena, const Source *source, Findings *findings) {
  return parse_whole_text(arena, source, findings, false);
}

Node *json_parse_or_raise(Arena *arena, const Source *source) {
  Findings findings = {.arena = arena};
  Node *root = json_parse(arena, source, &findings);
  if (!root) RAISE_ERROR(arena, ACCEL_ERROR_INVALID, "%s", finding_format(arena, findings.items));
  return root;
}

/* Returns nullptr at an error, or after consuming the list's ']'. */
static const Node *parse_item(const JsonStream *json_stream, JsonScanner *scanner, size_t *offset,
                              Arena *arena) {
  scanner->cursor = json_stream->items_start + *offset;
  if (accept_char(scanner, ']') || (*offset && !expect_char(scanner, ','))) return nullptr;
  const Node *item = parse_value(scanner, arena, json_stream->is_root ? 1 : 2);
  *offset = (size_t)(scanner->cursor - json_stream->items_start);
  return item;
}

/* An ItemParser. It discards an error, which read_next_item then finds again. */
static const Node *parse_item_ahead(const void *list, size_t *offset, Arena *arena) {
  const JsonStream *json_stream = list;
  Findings findings = {.arena = arena};
  JsonScanner scanner = json_scanner_make(json_stream->source, &findings, true);
  return parse_item(json_stream, &scanner, offset, arena);
}

static const Node *read_next_item(NodeCursor *cursor, Arena *arena) {
  JsonStream *json_stream = cursor->list->stream->state;
  JsonScanner *scanner = json_stream->scanner;
  if (scanner->has_failed) return nullptr;
  const Node *item = read_ahead_take_item(json_stream->read_ahead, cursor, arena);
  if (!item) item = parse_item(json_stream, scanner, &cursor->offset, arena);
  if (item || scanner->has_failed) return item;
  json_stream->is_finished = true;
  if (json_stream->is_root) expect_end_of_text(scanner);
  return nullptr;
}

static Node *open_stream(JsonScanner *scanner, Arena *arena, bool is_root) {
  JsonStream *json_stream = ARENA_NEW(arena, JsonStream);
  *json_stream = (JsonStream){.stream = {read_next_item, json_stream},
                              .scanner = scanner,
                              .source = scanner->source,
                              .read_ahead = read_ahead_new(arena, parse_item_ahead, json_stream),
                              .items_start = scanner->cursor + 1,
                              .is_root = is_root};
  Node *node = node_new(arena, NODE_STREAM);
  node->location = json_get_location(scanner);
  node->stream = &json_stream->stream;
  return node;
}

static Node *parse_member_value(JsonScanner *scanner, Arena *arena) {
  json_skip_whitespace(scanner);
  const char *list_end = nullptr;
  if (*scanner->cursor == '[') list_end = json_find_list_end(scanner->cursor, scanner->text_end);
  if (!list_end || list_end - scanner->cursor < MIN_STREAMED_LIST_BYTES)
    return parse_value(scanner, arena, 1);
  Node *stream = open_stream(scanner, arena, false);
  scanner->cursor = list_end;
  return stream;
}

static bool parse_root_members(JsonScanner *scanner, Arena *arena, Node *root) {
  if (accept_char(scanner, '}')) return expect_end_of_text(scanner);
  do {
    json_skip_whitespace(scanner);
    if (*scanner->cursor != '"') return report_unexpected_char(scanner);
    const Node *key = parse_value(scanner, arena, 1);
    const char *key_end = scanner->cursor;
    Node *value = key && expect_char(scanner, ':') ? parse_member_value(scanner, arena) : nullptr;
    if (!value) return false;
    node_add(root,
             key->kind == NODE_STRING
                 ? key->text
                 : copy_escaped_key(arena, location_get_text(key->location), key_end),
             value);
    node_set_key_location(value, key->location);
  } while (accept_char(scanner, ','));
  return expect_char(scanner, '}') && expect_end_of_text(scanner);
}

Node *json_parse_streaming(Arena *arena, const Source *source, Findings *findings) {
  if (source->length < MIN_STREAMED_LIST_BYTES || source->encoding_error)
    return parse_whole_text(arena, source, findings, true);
  JsonScanner *scanner = ARENA_NEW(arena, JsonScanner);
  *scanner = json_scanner_make(source, findings, true);
  json_skip_whitespace(scanner);
  if (*scanner->cursor == '[') return open_stream(scanner, arena, true);
  if (*scanner->cursor != '{') return parse_whole_text(arena, source, findings, true);
  Node *root = node_new(arena, NODE_MAP);
  root->location = json_get_location(scanner);
  scanner->cursor++;
  size_t initial_finding_count = findings->count;
  if (parse_root_members(scanner, arena, root)) return root;
  /* An error in a skipped list can be detected far after it, so check those lists first. */
  Finding fallback_finding = findings->items[--findings->count];
  scanner->has_failed = false;
  json_finish_streams(arena, root);
  if (findings->count == initial_finding_count)
    *ARRAY_PUSH(findings->arena, findings) = fallback_finding;
  return nullptr;
}

static void finish_stream(Arena *arena, const Node *node) {
  if (!node_is(node, NODE_STREAM)) return;
  const JsonStream *json_stream = node->stream->state;
  read_ahead_stop(json_stream->read_ahead); /* Its cursor may have stopped before the end. */
  if (json_stream->is_finished) return;
  NodeCursor cursor = {.list = node, .discards_items = true};
  ArenaMark mark = arena_get_mark(arena);
  while (node_cursor_next(&cursor, arena)) arena_release(arena, mark);
}

void json_finish_streams(Arena *arena, const Node *root) {
  finish_stream(arena, root);
  NODE_FOREACH (member, root) finish_stream(arena, member);
}
