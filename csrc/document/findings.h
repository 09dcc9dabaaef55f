/* Rule definitions and findings. */
#ifndef ACCEL_DOCUMENT_FINDINGS_H
#define ACCEL_DOCUMENT_FINDINGS_H

#include "base/hash_map.h"
#include "document/node.h"

enum { MAX_RULE_SOURCE_COUNT = 4 };

/* Defines one kind of finding. `accel explain` and the documented rule list are generated from
 * these. Each module exports its rules as a nullptr-terminated array, which
 * operations/rule_registry.c registers. */
typedef struct {
  const char *id;
  accel_severity severity; /* The default; a finding may lower it. */
  const char *summary;     /* One line: the condition that must hold. */
  const char *reason;
  const char *sources[MAX_RULE_SOURCE_COUNT];
  bool is_reported_once;   /* Findings of several pools with the same message are deduplicated. */
  bool depends_on_listing; /* Some of its findings arise only with the `listing` option. */
} Rule;

typedef enum : uint8_t {
  FIX_UNSAFE, /* The fix may change what the author intended, so it needs a review. */
  FIX_SAFE,
} FixSafety;

typedef enum : uint8_t {
  FIX_STRING,
  FIX_INTEGER, /* It stays in quotes if it has them. */
  FIX_UNQUOTED_INTEGER,
  FIX_KEY,
} FixKind;

/* The change that a rule asks for, whatever the syntax. */
typedef struct {
  const char *current_value;
  const char *proposed_value;
  const char *key; /* The key of the value, or nullptr for a list item. Only Lua needs it. */
  FixKind kind;
  FixSafety safety;
} FixProposal;

/* A replacement for the range of finding_get_shown_location. syntax/fix.h creates it. */
typedef struct {
  const char *text; /* nullptr if the finding has no fix. */
  /* A finding in Lua has only a line. It keeps the proposal until fixes_finalize replaces that with
   * `text` and `lua_literal`. */
  const FixProposal *lua_proposal;
  const HashMap *lua_read_fields; /* The names that the definition's files read, or nullptr. */
  const SourceLocation *lua_literal;
  FixSafety safety;
  bool is_shared; /* The literal may have a use that no finding with this fix accounts for. */
} Fix;

static inline bool fix_is_safe(Fix fix) { return fix.safety == FIX_SAFE && !fix.is_shared; }

typedef struct {
  const Rule *rule;
  accel_severity severity;
  const char *message; /* Starts in lower case and has no full stop, like `hint`. */
  const char *hint;
  /* If set, replaces `message` when the source is private. Syntax errors that quote the source text
   * set it. */
  const char *private_source_message;
  SourceLocation location;
  Fix fix;
  const char *pool_name; /* Set by the rule engine, as is `pool_location`. */
  SourceLocation pool_location;
  size_t pool_index;       /* Distinguishes pools with the same name and location. */
  const char *environment; /* The variable file under which it arises, or nullptr. */
  const char *key_path;    /* The path of the value in its table, as in "a.b[1]", or nullptr. */
  bool is_unsuppressible;  /* Cannot be ignored, because it prevented pools from being read. */
  bool is_redacted;
} Finding;

typedef struct {
  Arena *arena; /* Owns the items and their strings, so it must outlive every pool. */
  Finding *items;
  size_t count;
  size_t capacity;
} Findings;

/* Appends a finding, redacted if `location` is sensitive. The returned pointer is valid until the
 * next finding is added. */
PRINTF_LIKE(4, 5)
Finding *findings_add(Findings *findings, const Rule *rule, SourceLocation location,
                      const char *format, ...);
/* Sets the hint of the most recent finding, unless that finding is redacted. */
PRINTF_LIKE(2, 3)
void findings_set_hint(Findings *findings, const char *format, ...);

/* Replaces the message and the hint with text that depends only on the rule, and removes the fix.
 */
void finding_redact(Arena *arena, Finding *finding);

/* Returns whether a result may quote the text at `finding`, as an excerpt or in a fix. */
bool finding_may_disclose_source(const Finding *finding);

/* Returns the location that the result gives for `finding`, which its fix replaces. */
static inline SourceLocation finding_get_shown_location(const Finding *finding) {
  return finding->fix.lua_literal ? *finding->fix.lua_literal : finding->location;
}

/* Returns the first finding of severity error at or after `start_index`, or nullptr. */
const Finding *findings_find_error(const Findings *findings, size_t start_index);
/* Returns "file:line:column: message; hint", for raising a finding as an error. */
const char *finding_format(Arena *arena, const Finding *finding);

/* Returns `finding` as a result node that borrows no memory. Findings sorted by location need only
 * one pass of `locator`. */
Node *finding_to_node(Arena *arena, const Finding *finding, Locator *locator);

/* Discards all findings but the first `count`. */
static inline void findings_rollback(Findings *findings, size_t count) { findings->count = count; }

const char *severity_get_name(accel_severity severity);

/* Rules on the structure of an input, independent of its syntax and provider. */
extern const Rule rule_syntax, rule_encoding, rule_limit, rule_wrong_type, rule_unknown_key,
    rule_duplicate_key, rule_missing_key, rule_conflicting_keys, rule_bad_value, rule_unresolved,
    rule_not_read, rule_partial_response, rule_skipped_input, rule_outside_root, rule_unreadable,
    rule_unused_input, rule_invalid_index;
extern const Rule *const input_rules[];
/* Returns whether `rule` is in `input_rules`, whose findings depend only on the value at their
 * location. */
bool rule_is_input_rule(const Rule *rule);

/* Reports the encoding error of `source`, if any. Returns true if there is none. */
bool findings_check_encoding(Findings *findings, const Source *source);

#endif
