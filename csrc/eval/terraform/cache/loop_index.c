#include "eval/terraform/cache/loop_index.h"

#include "eval/terraform/cache/memo.h"

enum { MAX_CONJUNCTS = 8 };

typedef uint8_t NameUsage;
enum : NameUsage { USES_LOOP_NAME = 1 << 0, USES_OTHER_NAME = 1 << 1 };

/* Iterates over first operands, since the parser does not limit the depth of a + b + c. */
static NameUsage get_name_usage(TfRun *run, const HclLoop *loop, const HclExpression *expression) {
  NameUsage usage = 0;
  for (; expression; expression = expression->first_operand) {
    tf_consume_steps(run, 1);
    /* These bind names of their own. */
    if (expression->kind == HCL_FOR || expression->kind == HCL_SPLAT)
      return USES_LOOP_NAME | USES_OTHER_NAME;
    if (expression->kind == HCL_SPLAT_ELEMENT) usage |= USES_OTHER_NAME;
    if (expression->kind == HCL_IDENTIFIER)
      usage |= string_equal(loop->key_name, expression->text) ||
                       string_equal(loop->value_name, expression->text)
                   ? USES_LOOP_NAME
                   : USES_OTHER_NAME;
    if (!expression->first_operand) break;
    for (const HclExpression *operand = expression->first_operand->next; operand;
         operand = operand->next)
      usage |= get_name_usage(run, loop, operand);
  }
  return usage;
}

/* A condition of the form `GUARD && ... && varying == invariant && ...`. */
typedef struct {
  const HclExpression *varying;
  const HclExpression *invariant;
  size_t guard_count;
  struct {
    const HclExpression *expression;
    bool is_varying; /* It has only the loop's variables. Otherwise it has none of them. */
  } guards[MAX_CONJUNCTS];
} LoopFilter;

static bool match_equality(TfRun *run, const HclLoop *loop, const HclExpression *conjunct,
                           LoopFilter *filter) {
  if (conjunct->kind != HCL_EQUAL) return false;
  const HclExpression *left = conjunct->first_operand, *right = left->next;
  const NameUsage left_usage = get_name_usage(run, loop, left),
                  right_usage = get_name_usage(run, loop, right);
  filter->varying = left_usage == USES_LOOP_NAME ? left : right;
  filter->invariant = left_usage == USES_LOOP_NAME ? right : left;
  return (left_usage == USES_LOOP_NAME && right_usage == USES_OTHER_NAME) ||
         (left_usage == USES_OTHER_NAME && right_usage == USES_LOOP_NAME);
}

/* Returns false if the condition of `loop` has another form. */
static bool match_filter(TfRun *run, const HclLoop *loop, LoopFilter *filter) {
  const HclExpression *conjuncts[MAX_CONJUNCTS], *rest = loop->condition;
  size_t count = 0;
  for (; rest->kind == HCL_AND && count + 1 < MAX_CONJUNCTS; rest = rest->first_operand)
    conjuncts[count++] = rest->first_operand->next;
  conjuncts[count++] = rest;
  for (filter->guard_count = 0; count--; filter->guard_count++) {
    if (match_equality(run, loop, conjuncts[count], filter)) return true;
    const NameUsage usage = get_name_usage(run, loop, conjuncts[count]);
    if (usage == (USES_LOOP_NAME | USES_OTHER_NAME)) return false;
    filter->guards[filter->guard_count].expression = conjuncts[count];
    filter->guards[filter->guard_count].is_varying = usage == USES_LOOP_NAME;
  }
  return false;
}

typedef enum { GUARDS_PASS, GUARDS_FAIL, GUARDS_UNDECIDED } GuardResult;

/* Evaluates the guards of one kind. A value that is not a bool without marks decides nothing. */
static GuardResult evaluate_guards(TfRun *run, const TfScope *scope, const LoopFilter *filter,
                                   bool is_varying) {
  for (size_t i = 0; i < filter->guard_count; i++) {
    if (filter->guards[i].is_varying != is_varying) continue;
    const TfValue *value = tf_evaluate(run, scope, filter->guards[i].expression);
    if (value->kind != TF_BOOL || value->marks) return GUARDS_UNDECIDED;
    if (!value->boolean) return GUARDS_FAIL;
  }
  return GUARDS_PASS;
}

/* Returns whether comparing `value` with another such value gives a bool without marks. */
static bool is_plain_scalar(const TfValue *value) { return value->kind < TF_LIST && !value->marks; }

/* Indexes the entries that pass the varying guards by the varying side. Returns nullptr if there is
 * none, since the loop would then not evaluate the invariant side. */
static const void *build_loop_index(TfRun *run, const TfValue *collection, const void *context) {
  const HclLoop *loop = context;
  LoopFilter filter;
  if (!match_filter(run, loop, &filter)) return nullptr;
  TfEntries *index = tf_new_index(run, collection->count);
  for (size_t i = 0; i < collection->count; i++) {
    const TfEntry *entry = &collection->entries[i];
    const TfValue *key = loop->key_name ? tf_get_entry_key(run, collection, entry) : nullptr;
    const TfScope key_scope = tf_bind_name(nullptr, loop->key_name, key);
    const TfScope scope = tf_bind_name(&key_scope, loop->value_name, entry->value);
    const GuardResult result = evaluate_guards(run, &scope, &filter, true);
    if (result == GUARDS_FAIL) continue;
    const TfValue *value =
        result == GUARDS_PASS ? tf_evaluate(run, &scope, filter.varying) : nullptr;
    if (!value || !is_plain_scalar(value)) return nullptr;
    index->items[index->count++] = (TfEntry){.value = value, .item_index = i};
  }
  tf_sort_entries(run, index);
  return index->count ? index : nullptr;
}

TfCandidates tf_find_loop_candidates(TfRun *run, const TfScope *scope, const HclLoop *loop,
                                     const TfValue *collection) {
  const TfEntries *index = loop->condition && collection->count >= TF_MIN_INDEXED_ITEMS
                               ? tf_get_derived_data(run, collection, build_loop_index, loop)
                               : nullptr;
  LoopFilter filter;
  if (!index || !match_filter(run, loop, &filter) ||
      evaluate_guards(run, scope, &filter, false) != GUARDS_PASS)
    return tf_get_all_candidates(collection);
  const TfValue *value = tf_evaluate(run, scope, filter.invariant);
  return is_plain_scalar(value) ? tf_search_index(run, collection, index, value)
                                : tf_get_all_candidates(collection);
}
