/* The accel_builder functions, which construct values. */
#include "base/limits.h"
#include "operations/handle.h"
#include "operations/operation.h"

struct accel_builder {
  Arena arena;
  ErrorHandler handler;
  accel_status status;
};

accel_status accel_builder_new(accel_builder **out, const accel_context *context,
                               accel_error *error) {
  if (!out) return error_set(error, ACCEL_ERROR_USAGE, "accel_builder_new: out must not be NULL");
  accel_builder *builder = *out =
      handle_new(context ? &context->arena.allocator : nullptr, sizeof *builder);
  if (!builder) return error_set(error, ACCEL_ERROR_MEMORY, "out of memory");
  builder->arena.handler = &builder->handler;
  return ACCEL_OK;
}

void accel_builder_free(accel_builder *builder) { handle_free(builder); }

accel_status accel_builder_status(const accel_builder *builder) {
  return builder ? builder->status : ACCEL_ERROR_USAGE;
}

typedef struct {
  Arena *arena;
  const Node *original;
  const char *key;
  Node *copy;
} CopyContext;

static void validate_value(Arena *arena, const Node *node, int depth) {
  const char *string = node_as_string(node);
  if (depth >= MAX_NESTING_DEPTH)
    RAISE_ERROR(arena, ACCEL_ERROR_USAGE, "a value is nested too deeply");
  if (string && string[utf8_get_valid_length(string, strlen(string))])
    RAISE_ERROR(arena, ACCEL_ERROR_USAGE, "a string is not UTF-8");
  NODE_FOREACH (item, node) validate_value(arena, item, depth + 1);
}

static void validate_and_copy(void *data) {
  CopyContext *context = data;
  validate_value(context->arena, context->original, 0);
  Node *copy = node_clone(context->arena, context->original);
  copy->key = string_copy(context->arena, context->key);
  context->copy = copy;
}

/* Returns a copy of `original` in the builder's arena, or nullptr on failure. A nullptr `original`
 * is copied as null. */
static Node *copy_value(accel_builder *builder, const Node *original, const char *key) {
  if (accel_builder_status(builder) != ACCEL_OK) return nullptr;
  CopyContext context = {&builder->arena, original ? original : &(Node){}, key, nullptr};
  builder->status = error_handler_call_protected(&builder->handler, validate_and_copy, &context);
  return context.copy;
}

accel_value *accel_builder_boolean(accel_builder *builder, bool value) {
  return copy_value(builder, &(Node){.kind = NODE_BOOLEAN, .boolean = value}, nullptr);
}

accel_value *accel_builder_integer(accel_builder *builder, int64_t value) {
  return copy_value(builder, &(Node){.kind = NODE_INTEGER, .integer = value}, nullptr);
}

accel_value *accel_builder_real(accel_builder *builder, double value) {
  return copy_value(builder, &(Node){.kind = NODE_FLOAT, .float_value = value}, nullptr);
}

accel_value *accel_builder_string(accel_builder *builder, const char *value) {
  return copy_value(builder, &(Node){.kind = value ? NODE_STRING : NODE_NULL, .text = value},
                    nullptr);
}

accel_value *accel_builder_list(accel_builder *builder) {
  return copy_value(builder, &(Node){.kind = NODE_LIST}, nullptr);
}

accel_value *accel_builder_map(accel_builder *builder) {
  return copy_value(builder, &(Node){.kind = NODE_MAP}, nullptr);
}

static void check_precondition(accel_builder *builder, bool condition) {
  if (!condition && accel_builder_status(builder) == ACCEL_OK) builder->status = ACCEL_ERROR_USAGE;
}

void accel_builder_append(accel_builder *builder, accel_value *list, const accel_value *value) {
  check_precondition(builder, node_is(list, NODE_LIST));
  Node *copy = copy_value(builder, value, nullptr);
  if (copy) node_append(list, copy);
}

void accel_builder_set(accel_builder *builder, accel_value *map, const char *key,
                       const accel_value *value) {
  check_precondition(builder, node_is(map, NODE_MAP) && key &&
                                  !key[utf8_get_valid_length(key, strlen(key))]);
  Node *copy = copy_value(builder, value, key);
  if (copy) node_set(map, copy->key, copy);
}
