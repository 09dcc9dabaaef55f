/* The comment scanner of each language. The sources are valid, and each comment's body is a word.
 */
#include "../../support/unit.h"

#include "base/buffer.h"
#include "syntax/comments/comments.h"

static void assert_comments(void (*scan)(CommentList *, const Source *), const char *text,
                            const char *expected) {
  ErrorHandler handler = {};
  Arena arena = arena_make(nullptr, &handler);
  CommentList comments = {.arena = &arena};
  scan(&comments, &(Source){.name = "test", .text = text, .length = strlen(text)});
  Buffer bodies = buffer_make(&arena);
  for (size_t i = 0; i < comments.count; i++) {
    const Comment *comment = &comments.items[i];
    buffer_append_format(&bodies, "<%.*s>", (int)(comment->body_end - comment->body),
                         comment->body);
  }
  assert_string_equal(buffer_get_string(&bodies), expected);
  arena_free(&arena);
}

static void lua_strings_are_skipped(void **) {
  assert_comments(comments_scan_lua,
                  "#!/bin/lua --no\n"
                  "a = [==[\n--no ]] --no\n]==] --one\n"
                  "b = 'x\\\n--no' .. \"\\z\n--no\" --[=[two]]]=] c = 1 - -1 --[three",
                  "<one><two]]><[three>");
}

static void hcl_heredocs_and_templates_are_skipped(void **) {
  assert_comments(comments_scan_hcl,
                  "a = <<-END\n  #no\n  ${1 /*one*/} //no\n  END\n"
                  "b = \"#no ${\"#no\"} $${ #no\" #two\n"
                  "c = [ //three\n] /*four\n#*/",
                  "<one><two><three><four\n#>");
}

static void shell_here_documents_and_expansions_are_skipped(void **) {
  assert_comments(comments_scan_shell,
                  "cat <<A <<-'B' #one\n#no\nA\n\t#no\n\tB\n"
                  "echo a#no ${a#no} $# $((16#10)) \"$(case a in a) : ;; esac #two\n) #no\"\n"
                  "a=( b #three\n) `#four` c\n#five\n#six\nd",
                  "<one><two><three><four><five><six>");
}

static void yaml_scalars_are_skipped(void **) {
  assert_comments(comments_scan_yaml,
                  "#one\na: | #two\n  #no\n\n  b #no\n#three\n"
                  "b: c#no\n  it's #four\n"
                  "\u00E9: ['d\n  #no', #five\n  \"#no\"]\n--- #six",
                  "<one><two><three><four><five><six>");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(lua_strings_are_skipped),
      cmocka_unit_test(hcl_heredocs_and_templates_are_skipped),
      cmocka_unit_test(shell_here_documents_and_expansions_are_skipped),
      cmocka_unit_test(yaml_scalars_are_skipped),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
