#include "syntax/yaml/tree.h"

#include "base/limits.h"
#include "base/strings.h"
#include "syntax/yaml/scalar.h"

enum {
  /* Aliases share their nodes, but a traversal of the document visits every use. */
  MAX_ALIASED_VALUES = 1000 * 1000,
  MAX_ALIASED_VALUES_PER_BYTE = 10,
  MAX_TAG_BYTES = 256,
};

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

typedef struct {
  const Node *node;
  size_t value_count;
  int height;
} Anchor;

static Node *report_error(YamlTreeBuilder *builder, const Rule *rule, const char *message,
                          const char *hint) {
  yaml_events_report_error(builder->events, rule, message, hint);
  return nullptr;
}

static bool record_depth(YamlTreeBuilder *builder, Arena *arena, int depth) {
  if (depth > builder->max_depth_reached) builder->max_depth_reached = depth;
  if (depth <= MAX_NESTING_DEPTH) return true;
  report_error(
      builder, &rule_limit,
      string_format(arena, "the document is nested more than %d levels deep", MAX_NESTING_DEPTH),
      nullptr);
  return false;
}

static size_t get_event_end_offset(YamlEventReader *events) {
  return yaml_events_get_location(events, events->event.end_mark).offset;
}

/* Returns LITERAL_NONE (not editable) if the current scalar has a tag. */
static LiteralSyntax get_literal_syntax(const YamlTreeBuilder *builder) {
  const yaml_event_t *event = &builder->events->event;
  bool is_block = event->data.scalar.style == YAML_LITERAL_SCALAR_STYLE ||
                  event->data.scalar.style == YAML_FOLDED_SCALAR_STYLE;
  if (event->data.scalar.tag) return LITERAL_NONE;
  const LiteralSyntax syntax = is_block ? LITERAL_YAML_BLOCK : LITERAL_YAML;
  return event->data.scalar.anchor || builder->open_anchor_count ? literal_mark_shared(syntax)
                                                                 : syntax;
}

static SourceLocation get_event_location(const YamlTreeBuilder *builder) {
  YamlEventReader *events = builder->events;
  SourceLocation location = yaml_events_get_location(events, events->event.start_mark);
  if (events->event.type == YAML_SCALAR_EVENT)
    location_set_scalar_end(&location, get_event_end_offset(events), get_literal_syntax(builder));
  else
    location_set_end(&location, get_event_end_offset(events));
  return location;
}

static Node *make_node_from_event(YamlTreeBuilder *builder, Arena *arena, NodeKind kind,
                                  const yaml_char_t *tag) {
  Node *node = node_new(arena, kind);
  node->location = get_event_location(builder);
  builder->value_count++;
  if (!tag) return node;
  if (strlen((const char *)tag) > MAX_TAG_BYTES)
    return report_error(builder, &rule_limit,
                        string_format(arena, "the tag is longer than %d bytes", MAX_TAG_BYTES),
                        nullptr);
  if (tag[0] == '!' && tag[1]) node->tag = string_copy(arena, (const char *)tag);
  return node;
}

static const char *copy_scalar_text(YamlTreeBuilder *builder, Arena *arena) {
  const yaml_event_t *event = &builder->events->event;
  const char *text = (const char *)event->data.scalar.value;
  size_t length = event->data.scalar.length;
  builder->value_count += length / BYTES_PER_COUNTED_VALUE;
  if (event->data.scalar.style != YAML_DOUBLE_QUOTED_SCALAR_STYLE || strlen(text) == length)
    return string_copy_slice(arena, text, length);
  report_error(builder, &rule_syntax, "the string contains a NUL character", "remove the \\0");
  return nullptr;
}

static bool is_non_string_scalar_tag(const char *tag) {
  return string_equal(tag, YAML_INT_TAG) || string_equal(tag, YAML_FLOAT_TAG) ||
         string_equal(tag, YAML_BOOL_TAG) || string_equal(tag, YAML_NULL_TAG);
}

static Node *build_scalar(YamlTreeBuilder *builder, Arena *arena) {
  const yaml_event_t *event = &builder->events->event;
  const yaml_char_t *tag = event->data.scalar.tag;
  Node *node = make_node_from_event(builder, arena, NODE_STRING, tag);
  if (node) node->text = copy_scalar_text(builder, arena);
  if (!node || !node->text) return nullptr;
  if (tag ? is_non_string_scalar_tag((const char *)tag)
          : event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE)
    yaml_resolve_scalar(arena, node);
  return node;
}

static Node *build_list(YamlTreeBuilder *builder, Arena *arena, int depth) {
  Node *list = make_node_from_event(builder, arena, NODE_LIST,
                                    builder->events->event.data.sequence_start.tag);
  if (!list || !record_depth(builder, arena, depth + 1)) return nullptr;
  while (yaml_events_advance(builder->events)) {
    if (builder->events->event.type == YAML_SEQUENCE_END_EVENT) {
      location_set_end(&list->location, get_event_end_offset(builder->events));
      return list;
    }
    Node *item = yaml_tree_build_node(builder, arena, depth + 1);
    if (item) node_append(list, item);
  }
  return nullptr;
}

/* Returns the key's text, regardless of its type. A list or map, which no reader accepts as a key,
 * gives "?". */
static const char *build_key(YamlTreeBuilder *builder, Arena *arena, int depth) {
  const yaml_event_t *event = &builder->events->event;
  if (event->type == YAML_SCALAR_EVENT && !event->data.scalar.anchor && !event->data.scalar.tag) {
    const char *text = copy_scalar_text(builder, arena);
    /* Concatenated files keep a byte order mark at the start of each document. */
    bool has_byte_order_mark =
        text && *text == *BYTE_ORDER_MARK && string_strip_prefix(text, BYTE_ORDER_MARK);
    return has_byte_order_mark ? text + strlen(BYTE_ORDER_MARK) : text;
  }
  const Node *key = yaml_tree_build_node(builder, arena, depth);
  return !key ? nullptr : node_is_container(key) ? "?" : key->text;
}

static bool is_merge_key(const yaml_event_t *event) {
  return event->type == YAML_SCALAR_EVENT && event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
         string_equal((const char *)event->data.scalar.value, "<<");
}

static bool add_merge_sources(Arena *arena, Node *merge_sources, const Node *value) {
  if (value->kind == NODE_MAP) node_append(merge_sources, node_shallow_copy(arena, value));
  if (value->kind != NODE_LIST) return value->kind == NODE_MAP;
  NODE_FOREACH (item, value) {
    if (item->kind != NODE_MAP) return false;
    node_append(merge_sources, node_shallow_copy(arena, item));
  }
  return true;
}

/* Adds the members of `merge_sources` to `map`. The keys of `map` take precedence, then those of
 * each source in order. */
static void merge_maps(Arena *arena, Node *map, const Node *merge_sources) {
  HashMap keys = {};
  NODE_FOREACH (member, map) hash_map_put(arena, &keys, member->key, member);
  NODE_FOREACH (source, merge_sources) {
    NODE_FOREACH (member, source) {
      if (!hash_map_put(arena, &keys, member->key, member))
        node_add(map, member->key, node_shallow_copy(arena, member));
    }
  }
}

static bool build_member(YamlTreeBuilder *builder, Arena *arena, int depth, Node *map,
                         Node *merge_sources) {
  YamlEventReader *events = builder->events;
  bool is_merge = is_merge_key(&events->event);
  SourceLocation key_location = get_event_location(builder);
  const char *key = build_key(builder, arena, depth);
  Node *value = yaml_events_advance(events) ? yaml_tree_build_node(builder, arena, depth) : nullptr;
  if (!value) return false;
  if (!is_merge) {
    node_set_key_location(node_add(map, key, value), key_location);
  } else if (!add_merge_sources(arena, merge_sources, value)) {
    report_error(builder, &rule_syntax, "invalid YAML: << merges only a map or a list of maps",
                 nullptr);
    return false;
  }
  return true;
}

/* Returns an unknown node for a template expression such as {{ .Values.gpu }}, which YAML parses as
 * a map whose key is a map. */
static Node *build_template_expression(YamlTreeBuilder *builder, Arena *arena, const Node *map) {
  enum { MAX_EXCERPT_LENGTH = 80 };
  const char *start = builder->events->source->text + map->location.offset;
  size_t length = map->location.length;
  length = utf8_get_valid_length(start, length < MAX_EXCERPT_LENGTH ? length : MAX_EXCERPT_LENGTH);
  Node *unknown =
      node_new_unknown(arena, string_copy_slice(arena, start, length), YAML_TEMPLATE_HINT);
  unknown->location = map->location;
  return unknown;
}

static Node *build_map(YamlTreeBuilder *builder, Arena *arena, int depth) {
  const yaml_event_t *event = &builder->events->event;
  bool is_flow_style = event->data.mapping_start.style == YAML_FLOW_MAPPING_STYLE;
  Node *map = make_node_from_event(builder, arena, NODE_MAP, event->data.mapping_start.tag);
  Node merge_sources = {.kind = NODE_LIST};
  if (!map || !record_depth(builder, arena, depth + 1)) return nullptr;
  while (yaml_events_advance(builder->events) && event->type != YAML_MAPPING_END_EVENT)
    if (!build_member(builder, arena, depth + 1, map, &merge_sources)) return nullptr;
  if (builder->events->status != YAML_STATUS_OK) return nullptr;
  location_set_end(&map->location, get_event_end_offset(builder->events));
  if (merge_sources.count) merge_maps(arena, map, &merge_sources);
  if (is_flow_style &&
      string_strip_prefix(builder->events->source->text + map->location.offset, "{{"))
    return build_template_expression(builder, arena, map);
  return map;
}

static Node *build_alias(YamlTreeBuilder *builder, Arena *arena, int depth) {
  const char *anchor_name = (const char *)builder->events->event.data.alias.anchor;
  const Anchor *anchor = hash_map_get(&builder->anchors, anchor_name);
  if (!anchor && builder->document_builder)
    anchor = hash_map_get(&builder->document_builder->anchors, anchor_name);
  if (!anchor) {
    Findings *findings = builder->events->findings;
    report_error(builder, &rule_syntax,
                 string_format(arena,
                               "invalid YAML: no anchor &%.80s is fully defined before this alias",
                               anchor_name),
                 "an alias must follow its anchor, in the same document");
    /* An unquoted secret that starts with "*" is read as an alias. */
    findings->items[findings->count - 1].private_source_message =
        "invalid YAML: the anchor of this alias is not fully defined before it";
    return nullptr;
  }
  size_t max_value_count =
      MAX_ALIASED_VALUES + MAX_ALIASED_VALUES_PER_BYTE * builder->events->source->length;
  builder->value_count += anchor->value_count;
  builder->aliased_value_count += anchor->value_count;
  if (builder->aliased_value_count > max_value_count)
    return report_error(
        builder, &rule_limit,
        string_format(arena, "the file's aliases expand to more than %zu values", max_value_count),
        nullptr);
  return record_depth(builder, arena, depth + anchor->height)
             ? node_shallow_copy(arena, anchor->node)
             : nullptr;
}

static Node *build_node_by_event_type(YamlTreeBuilder *builder, Arena *arena, int depth) {
  switch (builder->events->event.type) {
  case YAML_SCALAR_EVENT: return build_scalar(builder, arena);
  case YAML_SEQUENCE_START_EVENT: return build_list(builder, arena, depth);
  case YAML_MAPPING_START_EVENT: return build_map(builder, arena, depth);
  default: return build_alias(builder, arena, depth);
  }
}

static Node *build_anchored_node(YamlTreeBuilder *builder, Arena *arena, int depth,
                                 const char *anchor_name) {
  Arena *anchor_arena = builder->anchor_arena;
  anchor_name = string_copy(anchor_arena, anchor_name);
  size_t initial_value_count = builder->value_count;
  int outer_max_depth = builder->max_depth_reached;
  builder->max_depth_reached = depth;
  builder->open_anchor_count++;
  const Node *node = build_node_by_event_type(builder, anchor_arena, depth);
  builder->open_anchor_count--;
  if (!node) return nullptr;
  Anchor *anchor = ARENA_NEW(anchor_arena, Anchor);
  *anchor = (Anchor){node, builder->value_count - initial_value_count,
                     builder->max_depth_reached - depth};
  hash_map_put(anchor_arena, &builder->anchors, anchor_name, anchor);
  if (outer_max_depth > builder->max_depth_reached) builder->max_depth_reached = outer_max_depth;
  return node_shallow_copy(arena, node);
}

static const yaml_char_t *get_anchor_name(const yaml_event_t *event) {
  switch (event->type) {
  case YAML_SCALAR_EVENT: return event->data.scalar.anchor;
  case YAML_SEQUENCE_START_EVENT: return event->data.sequence_start.anchor;
  case YAML_MAPPING_START_EVENT: return event->data.mapping_start.anchor;
  default: return nullptr;
  }
}

Node *yaml_tree_build_node(YamlTreeBuilder *builder, Arena *arena, int depth) {
  const char *anchor_name = (const char *)get_anchor_name(&builder->events->event);
  return anchor_name ? build_anchored_node(builder, arena, depth, anchor_name)
                     : build_node_by_event_type(builder, arena, depth);
}
