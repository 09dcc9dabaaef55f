/* Prints findings as SARIF 2.1.0, for code scanning. */
#include "report/affected_pools.h"
#include "report/findings.h"

#define SCHEMA_URI                                                                                 \
  "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

enum { MAX_RELATED_LOCATION_COUNT = 100 };

static Node *append_map(Arena *arena, Node *list) {
  return node_append(list, node_new(arena, NODE_MAP));
}

static void add_text_object(Arena *arena, Node *map, const char *key, const char *text) {
  node_add_string(arena, node_add_map(arena, map, key), "text", text);
}

/* A relative path stays relative, since that is how viewers find a repository's files. */
static const char *format_uri(Arena *arena, const char *path) {
  Buffer uri = buffer_make(arena);
  if (*path == '/') buffer_append_string(&uri, "file://");
  for (path = path_strip_dot_prefix(path); *path; path++)
    if (char_is_word(*path) || strchr("/-.~", *path))
      buffer_append_char(&uri, *path);
    else
      buffer_append_format(&uri, "%%%02X", (unsigned char)*path);
  return buffer_get_string(&uri);
}

static void add_artifact_location(Arena *arena, Node *map, const Node *finding) {
  node_add_string(arena, node_add_map(arena, map, "artifactLocation"), "uri",
                  format_uri(arena, node_get_string(finding, "file")));
}

static void add_region(Arena *arena, Node *map, const char *key, const Node *finding) {
  static const struct {
    const char *sarif_key;
    const char *finding_key;
  } key_mappings[] = {{"startLine", "line"},
                      {"startColumn", "column"},
                      {"endLine", "end_line"},
                      {"endColumn", "end_column"}};
  Node *region = node_add_map(arena, map, key);
  for (size_t i = 0; i < COUNT_OF(key_mappings); i++) {
    int64_t number = node_get_integer(finding, key_mappings[i].finding_key);
    if (number) node_add_integer(arena, region, key_mappings[i].sarif_key, number);
  }
}

static void add_physical_location(Arena *arena, Node *location, const Node *finding) {
  Node *physical_location = node_add_map(arena, location, "physicalLocation");
  add_artifact_location(arena, physical_location, finding);
  if (node_get_integer(finding, "line")) add_region(arena, physical_location, "region", finding);
}

static void add_fix(Arena *arena, Node *sarif_result, const Node *finding) {
  const Node *finding_fix = node_get(finding, "fix");
  Node *sarif_fix = append_map(arena, node_add_list(arena, sarif_result, "fixes"));
  Node *change = append_map(arena, node_add_list(arena, sarif_fix, "artifactChanges"));
  add_artifact_location(arena, change, finding);
  Node *replacement = append_map(arena, node_add_list(arena, change, "replacements"));
  add_region(arena, replacement, "deletedRegion", finding);
  add_text_object(arena, replacement, "insertedContent", node_get_string(finding_fix, "text"));
  node_add_boolean(arena, node_add_map(arena, sarif_fix, "properties"), "safe",
                   node_get_boolean(finding_fix, "safe"));
}

/* In a SARIF message, braces mark a placeholder and square brackets a link. */
static void append_escaped(Buffer *out, const char *text) {
  for (; *text; text++) {
    if (*text == '{' || *text == '}') buffer_append_char(out, *text);
    if (*text == '[' || *text == ']') buffer_append_char(out, '\\');
    buffer_append_char(out, *text);
  }
}

static const char *format_message(Arena *arena, const Node *finding) {
  Buffer message = buffer_make(arena);
  append_escaped(&message, node_get_string(finding, "message"));
  const char *affected_pools = report_format_affected_pools(arena, finding);
  if (affected_pools) {
    buffer_append_char(&message, '\n');
    append_escaped(&message, affected_pools);
  }
  const char *key_path = finding_get_locating_key_path(finding);
  if (key_path) {
    buffer_append_string(&message, "\nkey path: ");
    append_escaped(&message, key_path);
  }
  const char *environment = node_get_string(finding, "environment");
  if (environment) {
    buffer_append_string(&message, "\nenvironment: ");
    append_escaped(&message, environment);
  }
  const char *hint = node_get_string(finding, "hint");
  if (hint) {
    buffer_append_string(&message, "\nhint: ");
    append_escaped(&message, hint);
  }
  return buffer_get_string(&message);
}

/* Adds nothing if `pool_name` is nullptr. */
static void add_logical_location(Arena *arena, Node *location, const char *pool_name) {
  if (!pool_name) return;
  Node *logical_location = append_map(arena, node_add_list(arena, location, "logicalLocations"));
  node_add_string(arena, logical_location, "name", pool_name);
  node_add_string(arena, logical_location, "kind", "resource");
}

/* The items must be distinct, which their ids ensure. */
static void add_related_locations(Arena *arena, Node *sarif_result, const Node *finding) {
  Node *locations = node_add_list(arena, sarif_result, "relatedLocations");
  NODE_FOREACH (pool, node_get(finding, "pools")) {
    if (locations->count == MAX_RELATED_LOCATION_COUNT) return;
    Node *location = append_map(arena, locations);
    node_add_integer(arena, location, "id", (int64_t)locations->count);
    add_physical_location(arena, location, pool);
    add_logical_location(arena, location, node_get_string(pool, "name"));
  }
}

static void add_result(Arena *arena, Node *results, const Node *finding) {
  Node *sarif_result = append_map(arena, results);
  node_add_string(arena, sarif_result, "ruleId", node_get_string(finding, "rule"));
  node_add_string(arena, sarif_result, "level", node_get_string(finding, "severity"));
  add_text_object(arena, sarif_result, "message", format_message(arena, finding));
  const char *file = node_get_string(finding, "file"),
             *pool_name = node_get_string(finding, "pool");
  if (!file && !pool_name) return;
  Node *location = append_map(arena, node_add_list(arena, sarif_result, "locations"));
  if (file) add_physical_location(arena, location, finding);
  if (node_get(finding, "fix")) add_fix(arena, sarif_result, finding);
  add_logical_location(arena, location, pool_name);
  if (node_get(finding, "pools")) add_related_locations(arena, sarif_result, finding);
}

static void add_tool(Arena *arena, Node *run, const Node *rule_summaries) {
  Node *driver = node_add_map(arena, node_add_map(arena, run, "tool"), "driver");
  node_add_string(arena, driver, "name", "accel");
  node_add_string(arena, driver, "version", ACCEL_VERSION);
  Node *rules = node_add_list(arena, driver, "rules");
  NODE_FOREACH (summary, rule_summaries) {
    Node *rule = append_map(arena, rules);
    node_add_string(arena, rule, "id", summary->key);
    add_text_object(arena, rule, "shortDescription", node_as_string(summary));
  }
}

void report_sarif(Printer *printer, const Node *result) {
  Arena *arena = printer->arena;
  Node *log = node_new(arena, NODE_MAP);
  node_add_string(arena, log, "$schema", SCHEMA_URI);
  node_add_string(arena, log, "version", "2.1.0");
  Node *run = append_map(arena, node_add_list(arena, log, "runs"));
  add_tool(arena, run, node_get(result, "rules"));
  node_add_string(arena, run, "columnKind", "unicodeCodePoints");
  node_add_string(arena, node_add_map(arena, run, "properties"), "asOf",
                  node_get_string(result, "as_of"));
  Node *results = node_add_list(arena, run, "results");
  NODE_FOREACH (finding, node_get(result, "findings")) add_result(arena, results, finding);
  print_json(printer, log);
}
