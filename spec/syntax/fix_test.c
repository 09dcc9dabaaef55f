/* The replacement text for values that no rule proposes from the built-in catalog. */
#include "../support/unit.h"

#include "base/strings.h"
#include "syntax/fix.h"

typedef struct {
  LiteralSyntax syntax;
  const char *literal;
  const char *current_value;
  const char *proposed_value;
  const char *expected_fix; /* "" for no fix. */
} StringFixCase;

static Findings make_findings_for_literal(Arena *arena, LiteralSyntax syntax, const char *literal) {
  Findings findings = {.arena = arena};
  const Source *source = source_from_bytes(arena, "test", literal, strlen(literal));
  SourceLocation location = location_make(source, 0);
  location_set_scalar_end(&location, source->length, syntax);
  findings_add(&findings, &rule_bad_value, location, "message");
  return findings;
}

static const char *get_fix_text(const Findings *findings) {
  return findings->items->fix.text ? findings->items->fix.text : "";
}

static void a_proposed_string_stays_a_string(void **) {
  static const StringFixCase cases[] = {
      {LITERAL_JSON, "\"a\"", "a", "\"\\\n", "\"\\\"\\\\\\n\""},
      {LITERAL_JSON, "5", "5", "6", "\"6\""},
      {LITERAL_JSON, "\"b\"", "a", "c", ""},
      {LITERAL_YAML, "a", "a", "1g.5gb", "1g.5gb"},
      {LITERAL_YAML, "a", "a", "no", "\"no\""},
      {LITERAL_YAML, "a", "a", "1.30", "\"1.30\""},
      {LITERAL_YAML, "a", "a", "2027-01-04", "\"2027-01-04\""},
      {LITERAL_YAML, "a", "a", "b, c: #d", "\"b, c: #d\""},
      {LITERAL_YAML, "a", "a", "", "\"\""},
      {LITERAL_YAML, "'a''b'", "a'b", "c'd", "'c''d'"},
      {LITERAL_YAML, "'a'", "a", "b\nc", "\"b\\nc\""},
      {LITERAL_HCL, "\"a\"", "a", "${b}%{c}\"", "\"$${b}%%{c}\\\"\""},
      {LITERAL_HCL, "a", "a", "b c", ""},
      {LITERAL_HCL, "5", "5", "b", "\"b\""},
      {LITERAL_HCL_JSON, "\"a\"", "a", "${b}$c", "\"$${b}$c\""},
      {LITERAL_SHELL, "a", "a", "$(b)", ""},
      {LITERAL_SHELL, "a", "a", "b,c=d", ""},
      {LITERAL_SHELL, "--a", "--a", "--b", "--b"},
      {LITERAL_SHELL, "a", "a", "grid:r580", "grid:r580"},
      {LITERAL_YAML, "a", "a", "b:", "\"b:\""},
      {LITERAL_YAML, "a", "a", "1:30", "\"1:30\""},
      {LITERAL_YAML, "&x 'a'", "a", "b", "&x 'b'"},
      {LITERAL_LUA, "'a'", "a", "b c", "'b c'"},
      {LITERAL_LUA, "'a'", "a", "b'", ""},
      {LITERAL_LUA, "a", "a", "end", ""},
      {LITERAL_NONE, "a", "a", "b", ""},
  };
  ErrorHandler handler = {};
  Arena arena = arena_make(nullptr, &handler);
  for (const StringFixCase *test_case = cases; test_case < cases + COUNT_OF(cases); test_case++) {
    Findings findings = make_findings_for_literal(&arena, test_case->syntax, test_case->literal);
    findings_propose_fix(&findings, (FixProposal){test_case->current_value,
                                                  test_case->proposed_value, .kind = FIX_STRING});
    assert_string_equal(get_fix_text(&findings), test_case->expected_fix);
  }
  arena_free(&arena);
}

static void a_proposed_integer_keeps_its_quotes(void **) {
  static const char *const cases[][2] = {
      {"3", "4"}, {"'3'", "'4'"}, {"\"3\"", "\"4\""}, {"0x3", ""}};
  ErrorHandler handler = {};
  Arena arena = arena_make(nullptr, &handler);
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    Findings findings = make_findings_for_literal(&arena, LITERAL_YAML, cases[i][0]);
    findings_propose_fix(&findings, (FixProposal){"3", "4", .kind = FIX_INTEGER});
    assert_string_equal(get_fix_text(&findings), cases[i][1]);
  }
  arena_free(&arena);
}

static void redaction_removes_the_fix(void **) {
  ErrorHandler handler = {};
  Arena arena = arena_make(nullptr, &handler);
  Findings findings = make_findings_for_literal(&arena, LITERAL_YAML, "a");
  findings_propose_key_fix(&findings, "a", "b", FIX_SAFE);
  finding_redact(&arena, findings.items);
  assert_null(findings.items->fix.text);
  findings_propose_key_fix(&findings, "a", "b", FIX_SAFE);
  assert_null(findings.items->fix.text);
  arena_free(&arena);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_proposed_string_stays_a_string),
      cmocka_unit_test(a_proposed_integer_keeps_its_quotes),
      cmocka_unit_test(redaction_removes_the_fix),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
