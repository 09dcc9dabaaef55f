#include "syntax/fix/lua.h"

#include "base/hash_map.h"
#include "base/strings.h"
#include "syntax/lua/tokens.h"

/* Bounds the tokens that are scanned for each finding. */
enum { MAX_CALL_TOKEN_COUNT = 4096 };

typedef struct {
  const LuaToken *last_token;
  size_t count;
} Occurrences;

/* Each map has the Occurrences of a name, or of the contents of a string. */
struct LuaIndex {
  Arena *arena;
  const Source *source;
  LuaTokens tokens;
  HashMap strings;
  HashMap keys;         /* `name =` in a table constructor. */
  HashMap field_reads;  /* `.name` */
  HashMap declarations; /* `local name` */
  HashMap references;   /* Any other occurrence of a name. */
};

static bool is_string(const LuaToken *token) {
  return token->length >= 2 && (*token->text == '"' || *token->text == '\'');
}

/* Returns a word, or the text between a string's quotes. */
static const char *copy_contents(Arena *arena, const LuaToken *token) {
  const size_t quote_length = is_string(token);
  return string_copy_slice(arena, token->text + quote_length, token->length - 2 * quote_length);
}

static bool has_contents(const LuaToken *token, const char *text) {
  const size_t quote_length = is_string(token);
  return strlen(text) == token->length - 2 * quote_length &&
         !memcmp(token->text + quote_length, text, strlen(text));
}

static const LuaToken *get_bracket(const LuaIndex *index, const LuaToken *token) {
  return &index->tokens.items[token->bracket_index];
}

static bool is_assignment_operator(const LuaToken *token) {
  return lua_token_is_symbol(token, "=") && !lua_token_is_symbol(token + 1, "=");
}

static bool is_field_start(const LuaIndex *index, const LuaToken *token) {
  return lua_token_is_symbol(token - 1, "{,;") &&
         lua_token_is_symbol(get_bracket(index, token), "{");
}

/* Returns whether `token` is the name in `name = value` or `["name"] = value`. */
static bool is_key(const LuaIndex *index, const LuaToken *token) {
  if (is_string(token))
    return lua_token_is_symbol(token - 1, "[") && is_field_start(index, token - 1) &&
           lua_token_is_symbol(token + 1, "]") && is_assignment_operator(token + 2);
  return is_assignment_operator(token + 1) && is_field_start(index, token);
}

static bool is_field_read(const LuaToken *token) {
  return lua_token_is_symbol(token - 1, ".:") && !lua_token_is_symbol(token - 2, ".");
}

static HashMap *select_map(LuaIndex *index, const LuaToken *token) {
  if (!is_string(token) && !lua_token_is_name(token)) return nullptr;
  if (is_key(index, token)) return &index->keys;
  if (is_string(token))
    return lua_token_is_symbol(token - 1, "[") ? &index->field_reads : &index->strings;
  if (is_field_read(token)) return &index->field_reads;
  return lua_token_equals(token - 1, "local") ? &index->declarations : &index->references;
}

LuaIndex *lua_index_new(Arena *arena, const Source *source) {
  LuaIndex *index = ARENA_NEW(arena, LuaIndex);
  *index = (LuaIndex){arena, source, .tokens = lua_tokenize(arena, source)};
  for (const LuaToken *token = &index->tokens.items[LUA_TOKEN_PADDING]; token->length; token++) {
    HashMap *map = select_map(index, token);
    if (!map) continue;
    const char *contents = copy_contents(arena, token);
    Occurrences *occurrences = (Occurrences *)hash_map_get(map, contents);
    if (!occurrences) {
      occurrences = ARENA_NEW(arena, Occurrences);
      hash_map_put(arena, map, contents, occurrences);
    }
    *occurrences = (Occurrences){token, occurrences->count + 1};
  }
  return index;
}

static const LuaToken *find_only_occurrence(const HashMap *map, const char *text) {
  const Occurrences *occurrences = hash_map_get(map, text);
  return occurrences && occurrences->count == 1 ? occurrences->last_token : nullptr;
}

static bool starts_arguments(const LuaToken *token) {
  return token->closing_index && lua_token_is_symbol(token, "({") && lua_token_is_name(token - 1);
}

/* Returns whether the innermost call around `token` has the form of a constructor or of `with`,
 * unlike a call to a local function, which may do anything with its arguments. */
static bool is_in_constructor_call(const LuaIndex *index, const LuaToken *token) {
  do token = get_bracket(index, token);
  while (token->length && !starts_arguments(token));
  return token->length && is_field_read(token - 1) && !lua_token_equals(token - 3, "table") &&
         !lua_token_equals(token - 3, "string");
}

static bool is_literal(const LuaToken *token, const FixProposal *proposal) {
  return (is_string(token) || (proposal->kind == FIX_INTEGER && char_is_digit(*token->text))) &&
         has_contents(token, proposal->current_value);
}

/* Returns whether `token` is the whole value of the field `key` or, if that is nullptr, of a list
 * item. */
static bool is_field_value(const LuaIndex *index, const LuaToken *token, const char *key) {
  if (!lua_token_is_symbol(token + 1, ",;}")) return false;
  if (!key) return is_field_start(index, token);
  const LuaToken *name = token - (lua_token_is_symbol(token - 2, "]") ? 3 : 2);
  return lua_token_is_symbol(token - 1, "=") && name->length && has_contents(name, key) &&
         is_key(index, name);
}

/* Returns the literal in `local name = literal`, if that is the only declaration of `name`. */
static const LuaToken *find_initializer(const LuaIndex *index, const LuaToken *name) {
  const LuaToken *token =
      find_only_occurrence(&index->declarations, copy_contents(index->arena, name));
  if (!token) return nullptr;
  /* Skips an attribute such as <const>. */
  token += lua_token_is_symbol(token + 1, "<") && token[3].length ? 4 : 1;
  if (!is_assignment_operator(token) || !token[1].length) return nullptr;
  const LuaToken *next = token + 2;
  const bool is_whole_value = !next->length || lua_token_is_symbol(next, ";") ||
                              (char_is_word(*next->text) && !lua_token_equals(next, "and"));
  return is_whole_value ? token + 1 : nullptr;
}

/* Returns the literal that `token` is or refers to, if that is what `proposal` replaces. */
static const LuaToken *match_token(const LuaIndex *index, const LuaToken *token,
                                   const FixProposal *proposal) {
  if (proposal->kind == FIX_KEY)
    return has_contents(token, proposal->current_value) && is_key(index, token) ? token : nullptr;
  if (!is_field_value(index, token, proposal->key)) return nullptr;
  const LuaToken *literal = lua_token_is_name(token) ? find_initializer(index, token) : token;
  return literal && is_literal(literal, proposal) ? literal : nullptr;
}

/* Finds the matches of `proposal` in the arguments of the calls that start on `line`. Their count
 * is SIZE_MAX if those calls are too long. */
static Occurrences search_calls(const LuaIndex *index, uint32_t line, const FixProposal *proposal) {
  Occurrences matches = {};
  const LuaToken *token = lua_tokens_find_line(&index->tokens, line), *arguments_end = token;
  for (size_t token_count = 0; token->line == line || token < arguments_end; token++) {
    if (++token_count > MAX_CALL_TOKEN_COUNT) return (Occurrences){.count = SIZE_MAX};
    if (starts_arguments(token)) {
      const LuaToken *end = &index->tokens.items[token->closing_index];
      if (token->line != line) token = end;
      if (end > arguments_end) arguments_end = end;
    } else if (token < arguments_end && match_token(index, token, proposal)) {
      matches = (Occurrences){token, matches.count + 1};
    }
  }
  return matches;
}

/* Returns the only key or string of the file with the text of `proposal`, as in a table of
 * settings, a call to a local function or a default after `or`, unless it is an operand or belongs
 * to another constructor. */
static const LuaToken *search_file(const LuaIndex *index, const FixProposal *proposal) {
  const LuaToken *token = find_only_occurrence(
      proposal->kind == FIX_KEY ? &index->keys : &index->strings, proposal->current_value);
  if (!token || proposal->kind == FIX_INTEGER) return nullptr;
  if (is_in_constructor_call(index, token) && !lua_token_equals(token - 1, "or")) return nullptr;
  const bool is_operand =
      lua_token_is_symbol(token - 1, ".") ||
      (lua_token_is_symbol(token - 1, "=") && lua_token_is_symbol(token - 2, "=~<>")) ||
      lua_token_is_symbol(token + 1, ".=~<>");
  return is_operand && proposal->kind != FIX_KEY ? nullptr : token;
}

static SourceLocation locate_literal(const LuaIndex *index, const LuaToken *token, bool is_shared) {
  SourceLocation location =
      location_from_range(index->source, token->text, token->text + token->length);
  location.literal_syntax = is_shared ? literal_mark_shared(LITERAL_LUA) : LITERAL_LUA;
  return location;
}

/* A pool is a table, so a definition can read the field of `use`, or the list that contains it. */
static bool is_read_back(const LuaIndex *index, const LuaToken *use, const Fix *fix) {
  const FixProposal *proposal = fix->lua_proposal;
  const char *key = proposal->kind == FIX_KEY ? proposal->current_value : proposal->key;
  const LuaToken *list = get_bracket(index, use);
  if (!key && lua_token_is_symbol(list - 1, "="))
    key = copy_contents(index->arena, list - (lua_token_is_symbol(list - 2, "]") ? 3 : 2));
  return key && (hash_map_get(&index->field_reads, key) ||
                 (fix->lua_read_fields && hash_map_get(fix->lua_read_fields, key)));
}

LuaLiteral lua_find_literal(const LuaIndex *index, uint32_t line, const Fix *fix) {
  const FixProposal *proposal = fix->lua_proposal;
  const Occurrences matches = search_calls(index, line, proposal);
  if (matches.count != 1) {
    const LuaToken *token = matches.count ? nullptr : search_file(index, proposal);
    return token ? (LuaLiteral){.location = locate_literal(index, token, true)} : (LuaLiteral){};
  }
  const LuaToken *use = matches.last_token, *literal = match_token(index, use, proposal);
  const bool has_other_use = !is_in_constructor_call(index, use) || is_read_back(index, use, fix);
  LuaLiteral result = {.location = locate_literal(index, literal, has_other_use || literal != use)};
  const Occurrences *references =
      literal == use ? nullptr : hash_map_get(&index->references, copy_contents(index->arena, use));
  if (references && !has_other_use)
    result.variable_use =
        (VariableUse){(size_t)(use->text - index->source->text), references->count};
  return result;
}

static const HashMap *collect_read_fields(Arena *arena, const Source *const *sources,
                                          size_t source_count) {
  HashMap *names = ARENA_NEW(arena, HashMap);
  Arena *scratch_arena = arena_new_child(arena);
  for (size_t i = 0; i < source_count; i++) {
    if (!sources[i]) continue;
    const HashMap *reads = &lua_index_new(scratch_arena, sources[i])->field_reads;
    for (size_t k = 0; k < reads->capacity; k++)
      if (reads->entries[k].key) hash_map_add_key(arena, names, reads->entries[k].key);
    arena_release(scratch_arena, (ArenaMark){});
  }
  return names;
}

void lua_record_read_fields(Findings *findings, size_t first_index, const Source *const *sources,
                            size_t source_count) {
  size_t file_count = 0;
  for (size_t i = 0; i < source_count; i++) file_count += sources[i] != nullptr;
  const HashMap *names = nullptr;
  for (size_t i = first_index; file_count > 1 && i < findings->count; i++) {
    Fix *fix = &findings->items[i].fix;
    if (!fix->lua_proposal) continue;
    if (!names) names = collect_read_fields(findings->arena, sources, source_count);
    fix->lua_read_fields = names;
  }
}
