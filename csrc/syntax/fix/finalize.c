#include "syntax/fix/finalize.h"

#include "base/number.h"
#include "syntax/fix.h"
#include "syntax/fix/generated.h"
#include "syntax/fix/lua.h"
#include "syntax/fix/shell.h"

/* The fixes of one literal. */
typedef struct {
  const char *text;
  HashMap reference_offsets; /* The references through which the literal reaches a finding. */
  size_t reference_count;    /* All references to its variable, or 0 if that is unknown. */
  bool is_unsafe;
} LiteralFixes;

typedef struct {
  Arena *arena;
  const LuaIndex *lua_index;
  ShellIndex shell_index;
  HashMap literals; /* Maps an offset to LiteralFixes. */
} FileFixes;

static VariableUse locate_lua_fix(FileFixes *file, Finding *finding) {
  Fix *fix = &finding->fix;
  if (!file->lua_index) file->lua_index = lua_index_new(file->arena, finding->location.source);
  const LuaLiteral literal = lua_find_literal(file->lua_index, finding->location.line, fix);
  *fix = fix_make(file->arena, literal.location, fix->lua_proposal);
  if (!fix->text) return (VariableUse){};
  SourceLocation *location = ARENA_NEW(file->arena, SourceLocation);
  *location = literal.location;
  fix->lua_literal = location;
  return literal.variable_use;
}

static LiteralFixes *get_literal_fixes(FileFixes *file, const Finding *finding) {
  const char *key = integer_format(file->arena, finding_get_shown_location(finding).offset);
  LiteralFixes *fixes = (LiteralFixes *)hash_map_get(&file->literals, key);
  if (fixes) return fixes;
  fixes = ARENA_NEW(file->arena, LiteralFixes);
  fixes->text = finding->fix.text;
  hash_map_put(file->arena, &file->literals, key, fixes);
  return fixes;
}

static void add_fix(FileFixes *file, Finding *finding) {
  const Fix *fix = &finding->fix;
  VariableUse use = {};
  if (fix->lua_proposal)
    use = locate_lua_fix(file, finding);
  else if (fix->is_shared && fix->safety == FIX_SAFE &&
           literal_get_syntax(finding->location.literal_syntax) == LITERAL_SHELL)
    use = shell_find_variable_use(file->arena, &file->shell_index, finding);
  if (!fix->text) return;
  LiteralFixes *fixes = get_literal_fixes(file, finding);
  fixes->is_unsafe |= fix->safety != FIX_SAFE || !string_equal(fixes->text, fix->text) ||
                      (fix->is_shared && !use.reference_count);
  if (!use.reference_count) return;
  fixes->reference_count = use.reference_count;
  hash_map_add_key(file->arena, &fixes->reference_offsets,
                   integer_format(file->arena, (int64_t)use.reference_offset));
}

static bool has_fix_in_generated_file(Arena *arena, Finding *const *findings,
                                      size_t finding_count) {
  for (size_t i = 0; i < finding_count; i++) {
    if (!findings[i]->fix.text && !findings[i]->fix.lua_proposal) continue;
    const SourceLocation location = findings[i]->location;
    const LiteralSyntax syntax = literal_get_syntax(location.literal_syntax);
    /* A script or a manual may quote a response. */
    return generated_has_header(location.source->text) ||
           ((syntax == LITERAL_JSON || syntax == LITERAL_YAML) &&
            generated_has_output_keys(arena, location.source->text, location.source->length));
  }
  return false;
}

static void finalize_file_fixes(Arena *arena, Finding *const *findings, size_t finding_count) {
  if (has_fix_in_generated_file(arena, findings, finding_count)) {
    for (size_t i = 0; i < finding_count; i++) findings[i]->fix = (Fix){};
    return;
  }
  FileFixes file = {.arena = arena};
  for (size_t i = 0; i < finding_count; i++) add_fix(&file, findings[i]);
  for (size_t i = 0; i < finding_count; i++) {
    Fix *fix = &findings[i]->fix;
    if (!fix->text) continue;
    const LiteralFixes *fixes = get_literal_fixes(&file, findings[i]);
    if (fixes->is_unsafe) fix->safety = FIX_UNSAFE;
    if (fixes->reference_count == fixes->reference_offsets.count && !fixes->is_unsafe)
      fix->is_shared = false;
  }
}

void fixes_finalize(Arena *arena, Finding *const *findings, size_t finding_count) {
  for (size_t start = 0, end = 0; start < finding_count; start = end) {
    const Source *source = findings[start]->location.source;
    if (!source) return;
    while (end < finding_count && findings[end]->location.source &&
           string_equal(findings[end]->location.source->name, source->name))
      end++;
    finalize_file_fixes(arena, findings + start, end - start);
  }
}
