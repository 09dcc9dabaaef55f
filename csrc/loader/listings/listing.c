#include "loader/listings/listing.h"

#include "loader/listings/table.h"
#include "rules/quota.h"
#include "rules/regions.h"
#include "syntax/json/json.h"
#include "syntax/yaml/yaml.h"

typedef struct {
  Listings *listings;
  Arena *scratch_arena;
  bool has_scalar; /* The file has content, whether or not it is a listing. */
  bool has_record;
} ListingReader;

static bool read_record(ListingReader *reader, const Node *map) {
  PROVIDER_FOREACH (provider) {
    const ProviderRegions *regions = provider->regions;
    if (!regions) continue;
    const char *page_token = node_get_string(map, regions->page_token_key);
    if (page_token && *page_token)
      reader->listings->current_file->incomplete_reason =
          string_format(reader->listings->arena, "it has a %s, so further pages are missing",
                        regions->page_token_key);
    if (regions->read_listing_record(reader->scratch_arena, reader->listings, map)) return true;
  }
  return false;
}

/* Descends through lists and response wrappers to the records. */
static void read_node(const Node *node, void *data) {
  ListingReader *reader = data;
  Arena *arena = reader->scratch_arena;
  if (node->kind == NODE_LIST || node->kind == NODE_STREAM) {
    const ArenaMark mark = arena_get_mark(arena);
    NodeCursor cursor = {.list = node, .discards_items = true};
    for (const Node *item; (item = node_cursor_next(&cursor, arena)); arena_release(arena, mark))
      read_node(item, reader);
  } else if (node->kind != NODE_MAP) {
    reader->has_scalar = true;
  } else if (read_record(reader, node)) {
    reader->has_record = true;
  } else {
    NODE_FOREACH (member, node) read_node(member, reader);
  }
}

static void parse_listing(ListingReader *reader, const Source *source, Findings *errors) {
  Arena *arena = reader->scratch_arena;
  const char first_character = source->text[strspn(source->text, " \t\r\n")];
  if (first_character == '[' || first_character == '{') {
    const Node *root = json_parse_streaming(arena, source, errors);
    if (!root) return;
    read_node(root, reader);
    json_finish_streams(arena, root);
  } else if (table_has_header(source->text)) {
    reader->has_scalar = true;
    table_visit_rows(arena, source, read_node, reader);
  } else if (yaml_visit_documents(arena, source, errors, (YamlVisitor){read_node, reader, false}) ==
             YAML_STATUS_UNEXPANDED_TEMPLATE) {
    reader->has_scalar = true;
    reader->has_record = false;
  }
}

static const char *format_commands(Arena *arena) {
  StringList commands = {};
  PROVIDER_FOREACH (provider)
    if (provider->regions) *ARRAY_PUSH(arena, &commands) = provider->regions->listing_commands;
  return string_list_format_series(arena, &commands, "or of");
}

void listings_read_source(Listings *listings, const Source *source) {
  Arena *arena = listings->arena;
  ListingFile *file = listings->current_file = ARENA_NEW(arena, ListingFile);
  *ARRAY_PUSH(arena, &listings->files) = file;
  file->name = string_copy(arena, source->name);
  ListingReader reader = {.listings = listings, .scratch_arena = arena_new_child(arena)};
  Findings errors = {.arena = arena};
  if (findings_check_encoding(&errors, source)) parse_listing(&reader, source, &errors);
  const Finding *error = findings_find_error(&errors, 0);
  if (error)
    RAISE_ERROR(arena, ACCEL_ERROR_INVALID, "%s; expected a listing, as JSON or YAML",
                finding_format(arena, error));
  if (!reader.has_record && reader.has_scalar)
    RAISE_ERROR(arena, ACCEL_ERROR_INVALID,
                "%s is not a listing; expected the output of %s, as JSON or YAML with all fields",
                source->name, format_commands(arena));
  if (!reader.has_record)
    RAISE_ERROR(arena, ACCEL_ERROR_INVALID,
                "the listing %s is empty; its command failed, or its filter matched nothing",
                source->name);
  arena_free(reader.scratch_arena);
}

static void *build_listings(Arena *arena, CachedSources sources, void *catalog) {
  Listings *listings = ARENA_NEW(arena, Listings);
  listings->arena = arena_new_child(arena);
  listings->catalog = catalog;
  for (size_t i = 0; i < sources.count; i++) listings_read_source(listings, sources.items[i]);
  return listings;
}

const Listings *listings_read_files(Arena *arena, InputCache *cache, Catalog *catalog,
                                    InputList files, Findings *findings) {
  const Listings *listings =
      input_cache_get_value(cache, arena, files, (InputCacheBuilder){build_listings, catalog});
  for (size_t i = 0; i < listings->files.count; i++) {
    const ListingFile *file = listings->files.items[i];
    if (!file->incomplete_reason) continue;
    findings_add(findings, &rule_listing_incomplete, location_from_path(arena, file->name),
                 "the listing is incomplete: %s", file->incomplete_reason);
    findings_set_hint(findings, "run its command again, with no limit on items or pages");
  }
  return listings;
}
