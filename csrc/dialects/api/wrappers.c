/* Checks the keys that enclose the pools of a request or response. A typo in one would hide the
 * pools. */
#include "dialects/api/api.h"
#include "syntax/fix.h"

static const ApiWrapperKey *get_wrapper_keys(const Provider *provider) {
  static const ApiWrapperKey no_keys[] = {{}};
  return provider->api && provider->api->wrapper_keys ? provider->api->wrapper_keys : no_keys;
}

static const ApiWrapperKey *find_wrapper_key(const char *source_key) {
  PROVIDER_FOREACH (provider)
    for (const ApiWrapperKey *wrapper_key = get_wrapper_keys(provider); wrapper_key->key;
         wrapper_key++)
      if (key_matches(KEY_STYLE_PROTO, wrapper_key->key, source_key)) return wrapper_key;
  return nullptr;
}

static bool is_list(const Node *node) {
  return node->kind == NODE_LIST || node->kind == NODE_STREAM;
}

static bool contains_gpus(Arena *arena, const Node *node) {
  PROVIDER_FOREACH (provider)
    if (provider->api && provider->api->declares_gpus && provider->api->declares_gpus(node))
      return true;
  NODE_FOREACH (member, node)
    if (contains_gpus(arena, member)) return true;
  bool has_gpus = false;
  ArenaMark mark = arena_get_mark(arena);
  NodeCursor cursor = {.list = node->kind == NODE_STREAM ? node : nullptr, .discards_items = true};
  /* Reads to the end, where the stream releases its thread. It must be validated in any case. */
  for (const Node *item; (item = node_cursor_next(&cursor, arena)); arena_release(arena, mark))
    has_gpus = has_gpus || contains_gpus(arena, item);
  return has_gpus;
}

bool api_expect_map(ReadContext *context, const Node *item) {
  if (item->kind == NODE_MAP) return true;
  if (contains_gpus(context->arena, item))
    findings_add(context->findings, &rule_wrong_type, item->location,
                 "%s must be a map, not a list", item->key ? item->key : "each item");
  return false;
}

void api_check_response_is_complete(ReadContext *context, const Node *marker, const char *hint) {
  if (!node_get_first_child(marker) && !(node_as_string(marker) && *marker->text)) return;
  findings_add(context->findings, &rule_partial_response, node_get_key_location(marker),
               "this response has %s, so it may omit pools", marker->key);
  findings_set_hint(context->findings, "%s", hint);
}

static void check_misspelled_key(ReadContext *context, const Node *member) {
  FuzzyMatcher matcher = {.query = member->key};
  PROVIDER_FOREACH (provider)
    for (const ApiWrapperKey *wrapper_key = get_wrapper_keys(provider); wrapper_key->key;
         wrapper_key++)
      if (wrapper_key->is_list == is_list(member))
        fuzzy_matcher_add_candidate(&matcher, wrapper_key->key);
  const char *suggestion = fuzzy_matcher_get_match(&matcher);
  if (!suggestion || !contains_gpus(context->arena, member)) return;
  findings_add(context->findings, &rule_unknown_key, node_get_key_location(member),
               "unknown key %s", string_quote(context->arena, member->key));
  findings_set_hint(context->findings, "write %s", suggestion);
  findings_propose_key_fix(context->findings, member->key, suggestion, FIX_UNSAFE);
}

static bool is_duplicate_key(const Node *map, const Node *member,
                             const ApiWrapperKey *wrapper_key) {
  for (const Node *earlier_member = map->first; earlier_member != member;
       earlier_member = earlier_member->next)
    if (key_matches(KEY_STYLE_PROTO, wrapper_key->key, earlier_member->key)) return true;
  return false;
}

void api_check_wrapper_keys(ReadContext *context, const Node *map) {
  NODE_FOREACH (member, map) {
    const ApiWrapperKey *wrapper_key = find_wrapper_key(member->key);
    if (!wrapper_key) {
      if (member->kind == NODE_MAP || is_list(member)) check_misspelled_key(context, member);
    } else if (is_duplicate_key(map, member, wrapper_key) && contains_gpus(context->arena, map)) {
      findings_add(context->findings, &rule_duplicate_key, node_get_key_location(member),
                   "%s is given twice", member->key);
      findings_set_hint(context->findings, "remove one of them");
    } else if (!wrapper_key->is_list) {
      api_expect_map(context, member);
    } else if (!is_list(member) && contains_gpus(context->arena, member)) {
      findings_add(context->findings, &rule_wrong_type, member->location,
                   "%s must be a list, not a map", member->key);
    }
  }
}
