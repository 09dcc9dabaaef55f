/* The functions regex, regexall and replace, on PCRE2. */
#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "base/number.h"
#include "eval/terraform/functions/functions.h"
#include "eval/terraform/functions/re2_syntax.h"

enum {
  /* RE2 runs in linear time but PCRE2 backtracks, so a match that exceeds these is unknown. */
  MAX_BACKTRACK_COUNT = 1000 * 1000,
  MAX_HEAP_KIB = 16 * 1024,
};

typedef struct {
  TfRun *run;
  Arena *arena; /* Holds all of PCRE2's allocations. */
  const TfValue *subject;
  pcre2_code *compiled_pattern;
  pcre2_match_context *match_context;
  pcre2_match_data *match_data;
  uint32_t group_count; /* Excludes group 0, the whole match. */
  uint32_t named_group_count;
  const size_t *group_offsets; /* The start and end of each group in the current match. */
  size_t previous_match_end;   /* PCRE2_UNSET before the first match. */
  size_t search_offset;        /* Where the next search starts. */
  size_t last_charged_offset;  /* The subject offset at the last charge to the budget. */
  bool is_unsupported;
} RegexMatcher;

static void *allocate_block(size_t size, void *arena) { return arena_alloc(arena, size); }

static void ignore_free(void *, void *) {}

/* Charges the bytes scanned since the previous call to the step budget. PCRE2 calls this before
 * each item of the pattern. */
static int charge_budget(pcre2_callout_block *block, void *data) {
  RegexMatcher *matcher = data;
  size_t offset = block->current_position, previous_offset = matcher->last_charged_offset;
  tf_consume_steps_for_bytes(matcher->run, offset > previous_offset ? offset - previous_offset : 0);
  matcher->last_charged_offset = offset;
  return 0;
}

static void init_matcher(RegexMatcher *matcher, TfRun *run, const char *pattern,
                         const TfValue *subject) {
  *matcher = (RegexMatcher){.run = run,
                            .arena = arena_new_child(tf_reserve_memory(run, 2 * sizeof(Arena))),
                            .subject = subject,
                            .previous_match_end = PCRE2_UNSET,
                            .is_unsupported = true};
  tf_consume_steps(run, strlen(pattern));
  tf_consume_steps_for_bytes(run, subject->length);
  pattern = re2_translate_pattern(matcher->arena, pattern);
  /* PCRE2's \s includes the vertical tab, and RE2's does not. */
  if (!pattern || strchr(subject->text, '\v') ||
      utf8_get_valid_length(subject->text, subject->length) < subject->length)
    return;

  pcre2_general_context *general_context =
      pcre2_general_context_create(allocate_block, ignore_free, matcher->arena);
  pcre2_compile_context *compile_context = pcre2_compile_context_create(general_context);
  pcre2_set_newline(compile_context, PCRE2_NEWLINE_LF);
  int error_code;
  size_t error_offset, code_size;
  matcher->compiled_pattern =
      pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED,
                    PCRE2_UTF | PCRE2_DOLLAR_ENDONLY | PCRE2_ALT_CIRCUMFLEX | PCRE2_AUTO_CALLOUT,
                    &error_code, &error_offset, compile_context);
  if (!matcher->compiled_pattern) return;
  pcre2_pattern_info(matcher->compiled_pattern, PCRE2_INFO_SIZE, &code_size);
  tf_consume_steps_for_bytes(run, code_size);
  pcre2_pattern_info(matcher->compiled_pattern, PCRE2_INFO_CAPTURECOUNT, &matcher->group_count);
  pcre2_pattern_info(matcher->compiled_pattern, PCRE2_INFO_NAMECOUNT, &matcher->named_group_count);

  matcher->match_context = pcre2_match_context_create(general_context);
  pcre2_set_match_limit(matcher->match_context, MAX_BACKTRACK_COUNT);
  pcre2_set_heap_limit(matcher->match_context, MAX_HEAP_KIB);
  pcre2_set_callout(matcher->match_context, charge_budget, matcher);
  matcher->match_data =
      pcre2_match_data_create_from_pattern(matcher->compiled_pattern, general_context);
  matcher->group_offsets = pcre2_get_ovector_pointer(matcher->match_data);
  matcher->is_unsupported = false;
}

/* Frees the matcher. Returns `result`, or an unknown if the matches could not be determined. */
static const TfValue *finish_matcher(RegexMatcher *matcher, const TfValue *result) {
  arena_free(matcher->arena);
  return matcher->is_unsupported
             ? tf_new_unsupported(matcher->run, "the result of this regular expression")
             : result;
}

/* Advances to the next match, or returns false. As in Go, an empty match directly after another
 * match is skipped. */
static bool find_next_match(RegexMatcher *matcher) {
  const char *text = matcher->subject->text;
  const size_t length = matcher->subject->length;
  while (!matcher->is_unsupported && matcher->search_offset <= length) {
    int status =
        pcre2_match(matcher->compiled_pattern, (PCRE2_SPTR)text, length, matcher->search_offset,
                    PCRE2_NO_UTF_CHECK, matcher->match_data, matcher->match_context);
    if (status < 0) {
      matcher->is_unsupported = status != PCRE2_ERROR_NOMATCH;
      break;
    }
    size_t start = matcher->group_offsets[0], end = matcher->group_offsets[1];
    matcher->search_offset =
        start < end ? end : end + utf8_get_char_length(text + end, text + length + 1);
    if (end == matcher->previous_match_end) continue;
    matcher->previous_match_end = end;
    return true;
  }
  return false;
}

static const TfValue *get_group_value(const RegexMatcher *matcher, size_t group_index) {
  size_t start = matcher->group_offsets[2 * group_index],
         end = matcher->group_offsets[2 * group_index + 1];
  return end == PCRE2_UNSET
             ? tf_new_null(matcher->run)
             : tf_new_substring(matcher->run, matcher->subject->text + start, end - start);
}

/* Returns the whole match, a list of the unnamed groups, or a map of the named ones. */
static const TfValue *get_match_value(const RegexMatcher *matcher) {
  TfRun *run = matcher->run;
  if (!matcher->group_count) return get_group_value(matcher, 0);
  uint32_t entry_size;
  PCRE2_SPTR name_entry; /* A big-endian group number of two bytes, then the name. */
  pcre2_pattern_info(matcher->compiled_pattern, PCRE2_INFO_NAMEENTRYSIZE, &entry_size);
  pcre2_pattern_info(matcher->compiled_pattern, PCRE2_INFO_NAMETABLE, (void *)&name_entry);
  TfEntries groups = {};
  if (!matcher->named_group_count) {
    for (size_t group_index = 1; group_index <= matcher->group_count; group_index++)
      tf_push_entry(run, &groups, nullptr, get_group_value(matcher, group_index));
    return tf_new_list(run, &groups);
  }
  for (uint32_t i = 0; i < matcher->named_group_count; i++, name_entry += entry_size) {
    const char *name = (const char *)name_entry + 2;
    tf_push_entry(run, &groups, tf_new_substring(run, name, strlen(name))->text,
                  get_group_value(matcher, (size_t)name_entry[0] << 8 | name_entry[1]));
  }
  return tf_new_map(run, &groups);
}

static const TfValue *get_first_match(RegexMatcher *matcher) {
  return find_next_match(matcher) ? get_match_value(matcher)
                                  : tf_new_error(matcher->run, "the pattern does not match");
}

static const TfValue *get_all_matches(RegexMatcher *matcher) {
  TfEntries matches = {};
  while (find_next_match(matcher))
    tf_push_entry(matcher->run, &matches, nullptr, get_match_value(matcher));
  return tf_new_list(matcher->run, &matches);
}

enum { FIRST_MATCH, ALL_MATCHES };

static const TfValue *call_regex(const TfCall *call) {
  RegexMatcher matcher;
  init_matcher(&matcher, call->run, tf_get_argument(call, 0)->text, tf_get_argument(call, 1));
  if (matcher.named_group_count && matcher.named_group_count < matcher.group_count)
    return finish_matcher(&matcher,
                          tf_new_error(call->run, "the pattern mixes named and unnamed groups"));
  return finish_matcher(&matcher, call->variant == FIRST_MATCH ? get_first_match(&matcher)
                                                               : get_all_matches(&matcher));
}

/* Returns the value of the group whose name or number is `name`, or nullptr if there is no such
 * group. */
static const TfValue *find_group_value(const RegexMatcher *matcher, const char *name) {
  int64_t group_index;
  if ((*name == '0' && name[1]) || !integer_parse(name, &group_index)) /* In Go, 01 is a name. */
    group_index = pcre2_substring_number_from_name(matcher->compiled_pattern, (PCRE2_SPTR)name);
  return group_index >= 0 && group_index <= matcher->group_count
             ? get_group_value(matcher, (size_t)group_index)
             : nullptr;
}

/* Appends the replacement string at `cursor`, with $1, ${1} and ${name} expanded. */
static void append_replacement(RegexMatcher *matcher, Buffer *out, const char *cursor) {
  TfRun *run = matcher->run;
  while (*cursor) {
    bool is_braced = string_strip_prefix(cursor, "${");
    const char *name = cursor + 1 + is_braced, *end = name;
    while (*cursor == '$' && char_is_word(*end)) end++;
    /* A name in Go may have any Unicode letter or digit. */
    matcher->is_unsupported |= *cursor == '$' && (unsigned char)*end > 0x7F;
    if (end == name || (is_braced && *end != '}')) {
      tf_buffer_append(run, out, cursor, 1);
      cursor += string_strip_prefix(cursor, "$$") ? 2 : 1;
      continue;
    }
    const TfValue *group =
        find_group_value(matcher, tf_new_substring(run, name, (size_t)(end - name))->text);
    if (group && group->kind == TF_STRING) tf_buffer_append(run, out, group->text, group->length);
    cursor = end + is_braced;
  }
}

const TfValue *tf_replace_regex_matches(const TfCall *call, const char *pattern) {
  TfRun *run = call->run;
  const TfValue *subject = tf_get_argument(call, 0);
  RegexMatcher matcher;
  init_matcher(&matcher, run, pattern, subject);
  Buffer out = tf_buffer_make(run);
  size_t copied_length = 0;
  for (; find_next_match(&matcher); copied_length = matcher.group_offsets[1]) {
    tf_buffer_append(run, &out, subject->text + copied_length,
                     matcher.group_offsets[0] - copied_length);
    append_replacement(&matcher, &out, tf_get_argument(call, 2)->text);
  }
  tf_buffer_append(run, &out, subject->text + copied_length, subject->length - copied_length);
  return finish_matcher(&matcher, tf_buffer_to_value(run, &out));
}

const TfFunction tf_regex_functions[] = {
    {"regex", "ss", call_regex, FIRST_MATCH},
    {"regexall", "ss", call_regex, ALL_MATCHES},
    {},
};
