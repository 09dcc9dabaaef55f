/* Parses HCL, Terraform's syntax. The native and JSON forms produce the same syntax tree. */
#ifndef ACCEL_SYNTAX_HCL_HCL_H
#define ACCEL_SYNTAX_HCL_HCL_H

#include "base/buffer.h"
#include "base/hash_map.h"
#include "document/findings.h"
#include "document/node.h"
#include "syntax/comments/list.h"

enum { HCL_MAX_SOURCE_BYTES = 64 << 20 };

/* The comment on each kind lists its operands. */
typedef enum : uint8_t {
  HCL_NULL,
  HCL_TRUE,
  HCL_FALSE,
  HCL_NUMBER,
  HCL_STRING,
  HCL_TEMPLATE,         /* The parts, which are concatenated as strings. */
  HCL_TUPLE,            /* Items. */
  HCL_OBJECT,           /* Alternating keys and values. */
  HCL_IDENTIFIER,       /* None; the identifier is `text`. */
  HCL_ATTRIBUTE_ACCESS, /* The object; the attribute name is `text`. */
  HCL_INDEX,            /* The collection and the key. */
  HCL_SPLAT, /* The collection, and an expression over HCL_SPLAT_ELEMENT to apply to each item. */
  HCL_SPLAT_ELEMENT, /* None. */
  HCL_CALL,          /* The arguments of the function `text`. */
  HCL_SPREAD,        /* A list that is expanded into call arguments or template parts. */
  HCL_CONDITIONAL,   /* The condition and the two results. */
  HCL_FOR,           /* The collection; see `loop`. */
  HCL_NOT,
  HCL_NEGATE,
  /* Binary operators. */
  HCL_OR,
  HCL_AND,
  HCL_EQUAL,
  HCL_NOT_EQUAL,
  HCL_LESS,
  HCL_LESS_EQUAL,
  HCL_GREATER,
  HCL_GREATER_EQUAL,
  HCL_ADD,
  HCL_SUBTRACT,
  HCL_MULTIPLY,
  HCL_DIVIDE,
  HCL_REMAINDER,
} HclKind;

typedef struct HclExpression HclExpression;

/* `for key_name, value_name in ... : key => value... if condition` */
typedef struct {
  const char *key_name; /* May be nullptr, as may `key` and `condition`. */
  const char *value_name;
  const HclExpression *key;
  const HclExpression *value;
  const HclExpression *condition;
  bool groups_by_key;
} HclLoop;

struct HclExpression {
  HclKind kind;
  bool is_expensive; /* Set by the evaluator, which then memoizes the expression. */
  uint32_t operand_count;
  SourceLocation location;
  HclExpression *first_operand;
  HclExpression *next;
  union {
    const char *text;
    double number;
    const HclLoop *loop;
    const HashMap *items_by_key; /* Index of a large tuple or object; may be nullptr. */
  };
};

typedef struct HclItem HclItem;

typedef struct {
  HclItem *first_item;
  HclItem *last_item;
  HashMap attributes;
  const HclItem *lifecycle; /* The first item of that name, or nullptr. */
} HclBody;

enum { HCL_MAX_LABELS = 2 };

/* An attribute, which has a `value`, or a block, which has a `body`. */
struct HclItem {
  const char *name;
  SourceLocation location; /* Covers the name and the labels. */
  HclItem *next;
  const HclExpression *value;
  HclBody *body;
  const char *labels[HCL_MAX_LABELS]; /* Terraform blocks have at most two labels. */
};

#define HCL_FOREACH(item, body)                                                                    \
  for (const HclItem *(item) = (body)->first_item; item; (item) = (item)->next)

typedef HclBody *(*HclFileParser)(Arena *arena, const Source *source, Findings *findings);

/* Each parser function reports the first error as a finding and returns nullptr. */
HclBody *hcl_parse(Arena *arena, const Source *source, Findings *findings);
/* Also accepts <NAME> and "<NAME>" as values, as example files have them. Each becomes the
 * identifier HCL_PLACEHOLDER_NAME. */
HclBody *hcl_parse_with_placeholders(Arena *arena, const Source *source, Findings *findings);
#define HCL_PLACEHOLDER_NAME "a <placeholder>"
/* Like hcl_parse_with_placeholders, and appends the comments that precede any error to `comments`.
 */
HclBody *hcl_parse_with_comments(Arena *arena, const Source *source, Findings *findings,
                                 CommentList *comments);
/* Parses `text` as one expression. Every subexpression gets `location`. */
HclExpression *hcl_parse_expression(Arena *arena, const char *text, SourceLocation location,
                                    Findings *findings);
/* Parses `source` as a template, as templatefile() does. */
HclExpression *hcl_parse_template(Arena *arena, const Source *source, Findings *findings);
/* Parses a .tf.json file. A nested block becomes an attribute unless it contains a dynamic block.
 */
HclBody *hcl_parse_json(Arena *arena, const Source *source, Findings *findings);
HclBody *hcl_parse_tfvars_json(Arena *arena, const Source *source, Findings *findings);

/* Creates an expression. `first_operand` is the head of the list of operands, or nullptr. */
HclExpression *hcl_expression_new(Arena *arena, HclKind kind, SourceLocation location,
                                  HclExpression *first_operand);

/* Returns nullptr if `body` has no attribute called `name`. */
const HclExpression *hcl_get_attribute(const HclBody *body, const char *name);
/* Returns `item->name` or, for a dynamic block, the name of the blocks that it generates. */
const char *hcl_get_item_name(const HclItem *item);
/* Appends a copy of `item`. Returns false if `body` already had an attribute of that name. */
bool hcl_add_item(Arena *arena, HclBody *body, const HclItem *item);
/* Returns the length of the identifier at `position`, or 0. */
size_t hcl_measure_identifier(const char *position);
static inline bool hcl_is_identifier(const char *text) {
  return *text && !text[hcl_measure_identifier(text)];
}

typedef struct {
  const char *symbol;
  int precedence; /* A higher value binds more tightly. */
} HclOperator;

enum { HCL_PRECEDENCE_CONDITIONAL, HCL_PRECEDENCE_UNARY = 7, HCL_PRECEDENCE_PRIMARY };

/* Indexed by HclKind, from HCL_NOT to HCL_REMAINDER. */
extern const HclOperator hcl_operators[];

/* Tags a list of maps that is written as repeated blocks. */
#define HCL_TAG_BLOCK_LIST "hcl.blocks"
/* Tags a string that is written verbatim, as an expression. */
#define HCL_TAG_RAW_EXPRESSION "hcl.raw"

/* Appends `text`, escaped for a string literal, without the enclosing quotes. */
void hcl_escape_string(Buffer *out, const char *text, bool escapes_non_ascii);
/* Appends `expression` on one line. The recursion is unbounded, so the caller must limit the depth.
 */
void hcl_print_expression(Buffer *out, const HclExpression *expression);

/* Writes `header { ... }` in the layout of `tofu fmt`. Block keys must be identifiers. */
void hcl_write_block(Buffer *out, const char *header, const Node *body);

#endif
