#include "lua/sandbox/stdlib/strings.h"

#include "base/strings.h"
#include "lua/sandbox/limits.h"
#include "lua/sandbox/stdlib/pattern.h"

/* NOLINTNEXTLINE(clang-analyzer-core.NullPointerArithm): Lua never gives a null string. */
static size_t get_slice_length(Slice slice) { return (size_t)(slice.end - slice.start); }

static Slice check_slice(lua_State *L, int index) {
  size_t length;
  const char *string = luaL_checklstring(L, index, &length);
  return (Slice){string, string + length};
}

/* Returns the optional third argument as an offset, at most one past the end of `subject`. */
static size_t check_start_offset(lua_State *L, Slice subject) {
  lua_Integer position = luaL_optinteger(L, 3, 1), length = (lua_Integer)get_slice_length(subject);
  if (position > 0) return (size_t)(position - 1 > length ? length + 1 : position - 1);
  return position == 0 || position < -length ? 0 : (size_t)(length + position);
}

/* If the pattern has no captures, the whole match is the first capture. */
static void push_capture(PatternMatcher *matcher, int capture_index) {
  Slice capture = matcher->capture_count ? matcher->captures[capture_index] : matcher->match;
  if (capture.end)
    lua_pushlstring(matcher->L, capture.start, get_slice_length(capture));
  else
    lua_pushinteger(matcher->L, capture.start - matcher->subject.start + 1);
}

static int push_captures(PatternMatcher *matcher) {
  int count = matcher->capture_count ? matcher->capture_count : 1;
  luaL_checkstack(matcher->L, count, nullptr);
  for (int i = 0; i < count; i++) push_capture(matcher, i);
  return count;
}

static int push_fail(lua_State *L) {
  luaL_pushfail(L);
  return 1;
}

static int push_match_bounds(lua_State *L, Slice subject, Slice match) {
  lua_pushinteger(L, match.start - subject.start + 1);
  lua_pushinteger(L, match.end - subject.start);
  return 2;
}

static bool search_first_match(lua_State *L, PatternMatcher *matcher) {
  Slice subject = check_slice(L, 1), pattern = check_slice(L, 2);
  size_t offset = check_start_offset(L, subject);
  pattern_compile(matcher, L, binding_push_scratch_arena(L), subject, pattern, true);
  return pattern_search(matcher, subject.start + offset, nullptr);
}

static bool has_special_characters(Slice pattern) {
  for (const char *cursor = pattern.start; cursor < pattern.end; cursor += strlen(cursor) + 1)
    if (strpbrk(cursor, "^$*+?.([%-")) return true;
  return false;
}

int call_safe_find(lua_State *L) {
  Slice subject = check_slice(L, 1), pattern = check_slice(L, 2);
  if (lua_toboolean(L, 4) || !has_special_characters(pattern)) {
    Slice rest = {subject.start + check_start_offset(L, subject), subject.end};
    if (rest.start > rest.end) return push_fail(L);
    /* Unlike Lua's own search, memmem takes linear time. */
    const char *match_start =
        memmem(rest.start, get_slice_length(rest), pattern.start, get_slice_length(pattern));
    if (!match_start) return push_fail(L);
    return push_match_bounds(L, subject,
                             (Slice){match_start, match_start + get_slice_length(pattern)});
  }
  PatternMatcher matcher;
  if (!search_first_match(L, &matcher)) return push_fail(L);
  int result_count = push_match_bounds(L, subject, matcher.match);
  return matcher.capture_count ? result_count + push_captures(&matcher) : result_count;
}

int call_safe_match(lua_State *L) {
  PatternMatcher matcher;
  return search_first_match(L, &matcher) ? push_captures(&matcher) : push_fail(L);
}

/* Implements the iterator of `gmatch`. Its upvalues are the subject, the pattern, the offset, and
 * whether a match ended there. */
static int get_next_match(lua_State *L) {
  Slice subject = check_slice(L, lua_upvalueindex(1));
  const char *start = subject.start + lua_tointeger(L, lua_upvalueindex(3));
  PatternMatcher matcher;
  pattern_compile(&matcher, L, binding_push_scratch_arena(L), subject,
                  check_slice(L, lua_upvalueindex(2)), false);
  if (!pattern_search(&matcher, start, lua_toboolean(L, lua_upvalueindex(4)) ? start : nullptr))
    return 0;
  lua_pushinteger(L, matcher.match.end - subject.start);
  lua_replace(L, lua_upvalueindex(3));
  lua_pushboolean(L, true);
  lua_replace(L, lua_upvalueindex(4));
  return push_captures(&matcher);
}

int call_safe_gmatch(lua_State *L) {
  Slice subject = check_slice(L, 1);
  luaL_checkstring(L, 2);
  size_t offset = check_start_offset(L, subject);
  lua_settop(L, 2);
  lua_pushinteger(L, (lua_Integer)offset);
  lua_pushboolean(L, false);
  lua_pushcclosure(L, get_next_match, 4);
  return 1;
}

enum { REPLACEMENT_INDEX = 3 };

static void append_slice(luaL_Buffer *out, Slice slice) {
  luaL_addlstring(out, slice.start, get_slice_length(slice));
}

static void append_template_replacement(PatternMatcher *matcher, luaL_Buffer *out) {
  Slice template = check_slice(matcher->L, REPLACEMENT_INDEX);
  pattern_count_steps(matcher, get_slice_length(template));
  for (const char *cursor = template.start; cursor < template.end; cursor++) {
    if (*cursor != '%' || *++cursor == '%') {
      luaL_addchar(out, *cursor);
    } else if (*cursor == '0') {
      append_slice(out, matcher->match);
    } else if (*cursor == '1' ||
               (char_is_digit(*cursor) && *cursor - '1' < matcher->capture_count)) {
      push_capture(matcher, *cursor - '1');
      luaL_addvalue(out);
    } else {
      luaL_error(matcher->L, "in a replacement, %% comes before %% or the number of a capture");
    }
  }
}

static void append_computed_replacement(PatternMatcher *matcher, luaL_Buffer *out) {
  lua_State *L = matcher->L;
  limiter_check_timeout(L);
  if (lua_istable(L, REPLACEMENT_INDEX)) {
    push_capture(matcher, 0);
    lua_gettable(L, REPLACEMENT_INDEX);
  } else {
    lua_pushvalue(L, REPLACEMENT_INDEX);
    lua_call(L, push_captures(matcher), 1);
  }
  if (!lua_toboolean(L, -1)) {
    lua_pop(L, 1);
    append_slice(out, matcher->match);
  } else if (lua_isstring(L, -1)) {
    luaL_addvalue(out);
  } else {
    luaL_error(L, "a replacement cannot be a %s", luaL_typename(L, -1));
  }
}

int call_safe_gsub(lua_State *L) {
  Slice subject = check_slice(L, 1), pattern = check_slice(L, 2);
  const bool is_template = lua_isstring(L, REPLACEMENT_INDEX);
  luaL_argexpected(
      L, is_template || lua_istable(L, REPLACEMENT_INDEX) || lua_isfunction(L, REPLACEMENT_INDEX),
      REPLACEMENT_INDEX, "string/function/table");
  lua_Integer max_replacement_count = luaL_optinteger(L, 4, LUA_MAXINTEGER), replacement_count = 0;
  PatternMatcher matcher;
  pattern_compile(&matcher, L, binding_push_scratch_arena(L), subject, pattern, true);
  if (matcher.is_anchored && max_replacement_count > 1) max_replacement_count = 1;
  luaL_Buffer out;
  luaL_buffinit(L, &out);
  const char *cursor = subject.start;
  for (; replacement_count < max_replacement_count &&
         pattern_search(&matcher, cursor, replacement_count ? cursor : nullptr);
       replacement_count++) {
    append_slice(&out, (Slice){cursor, matcher.match.start});
    (is_template ? append_template_replacement : append_computed_replacement)(&matcher, &out);
    cursor = matcher.match.end;
  }
  append_slice(&out, (Slice){cursor, subject.end});
  luaL_pushresult(&out);
  lua_pushinteger(L, replacement_count);
  return 2;
}
