/* The lifetime, descriptors and fields of messages. */
#include "api/message.h"

#include "base/number.h"
#include "base/strings.h"
#include "model/fleet.h"
#include "operations/accelerators.h"
#include "operations/context.h"

/* A message outlives any one call and can be modified indefinitely, so it has no arena. It is one
 * allocation, plus `heap_block` if its strings exceed `inline_buffer`. */
typedef struct {
  StoredMessage stored;
  accel_allocator allocator;
  void *heap_block;
  char inline_buffer[MESSAGE_INITIAL_STORE_SIZE];
} OwnedMessage;

enum { STACK_REGION_SIZE = 4096 };

static OwnedMessage *get_owned_message(const accel_message *message) {
  return (OwnedMessage *)message;
}

static void *resize_block(const accel_allocator *allocator, void *block, size_t size) {
  return block || size ? allocator->resize(allocator->user, block, size) : nullptr;
}

static accel_status set_memory_error(accel_error *error) {
  return error_set(error, ACCEL_ERROR_MEMORY, "out of memory");
}

static accel_status validate_message_type(accel_message_type type, accel_error *error) {
  if ((unsigned)type < MESSAGE_TYPE_COUNT) return ACCEL_OK;
  error_set(error, ACCEL_ERROR_USAGE, "unknown message type %d", (int)type);
  return ACCEL_ERROR_USAGE;
}

accel_status message_api_check_writable(const accel_message *message, accel_error *error) {
  if (!message) return message_api_reject_null(error, "message");
  if (!get_owned_message(message)->stored.is_read_only) return ACCEL_OK;
  return error_set(error, ACCEL_ERROR_USAGE, "a built message is read-only; modify a clone");
}

static accel_status commit_draft(OwnedMessage *owned_message, accel_message *draft,
                                 accel_error *error) {
  const size_t block_size = draft_try_commit(&owned_message->stored, draft);
  if (!block_size) return ACCEL_OK;
  char *block = resize_block(&owned_message->allocator, nullptr, block_size);
  if (!block) return set_memory_error(error);
  draft_commit_to_block(&owned_message->stored, draft, block, block_size);
  resize_block(&owned_message->allocator, owned_message->heap_block, 0);
  owned_message->heap_block = block;
  return ACCEL_OK;
}

accel_status message_api_run_task(const DraftTask *task, const accel_message *message,
                                  accel_message *target_message, accel_error *error) {
  ErrorHandler handler; /* An initializer would clear its large error message. */
  handler.caller = (Caller){};
  handler.unwinder = (Unwinder){};
  Arena arena = arena_make(message ? &get_owned_message(message)->allocator : nullptr, &handler);
  /* With this as the arena's first region, a typical task allocates no block. */
  alignas(ARENA_ALIGNMENT) char stack_region[STACK_REGION_SIZE];
  arena.top = (ArenaMark){.next = stack_region, .end = stack_region + sizeof stack_region};
  accel_message draft = message ? *message : (accel_message){};
  accel_status status = draft_run_task(task, &arena, &draft);
  if (status)
    error_set(error, status, "%s", handler.error.message);
  else if (target_message)
    status = commit_draft(get_owned_message(target_message), &draft, error);
  arena_free(&arena);
  return status;
}

accel_status message_api_modify(const DraftTask *task, accel_message *message, accel_error *error) {
  accel_status status = message_api_check_writable(message, error);
  return status ? status : message_api_run_task(task, message, message, error);
}

const char *accel_message_type_name(accel_message_type type) {
  return validate_message_type(type, nullptr) ? nullptr : message_types[type].name;
}

const accel_descriptor *accel_message_descriptor(accel_message_type type, size_t index) {
  if (validate_message_type(type, nullptr)) return nullptr;
  MESSAGE_FIELD_FOREACH (field, &message_types[type])
    if (index-- == 0) return field;
  return nullptr;
}

const accel_descriptor *accel_message_find_descriptor(accel_message_type type, const char *name) {
  if (!name || validate_message_type(type, nullptr)) return nullptr;
  return message_find_field_by_any_name(&message_types[type], name);
}

const accel_descriptor *accel_message_find_descriptor_by_number(accel_message_type type,
                                                                uint32_t number) {
  if (!number || validate_message_type(type, nullptr)) return nullptr;
  MESSAGE_FIELD_FOREACH (field, &message_types[type])
    if (field->number == number) return field;
  return nullptr;
}

accel_status accel_message_new(accel_message **out, accel_message_type type,
                               const accel_allocator *allocator, accel_error *error) {
  if (!out) return message_api_reject_null(error, "output");
  *out = nullptr;
  if (validate_message_type(type, error)) return ACCEL_ERROR_USAGE;
  accel_allocator effective_allocator = arena_make(allocator, nullptr).allocator;
  OwnedMessage *owned_message = resize_block(&effective_allocator, nullptr, sizeof *owned_message);
  if (!owned_message) return set_memory_error(error);
  char *buffer = owned_message->inline_buffer;
  owned_message->stored = (StoredMessage){.message = message_make_empty(&message_types[type]),
                                          .store = {buffer, buffer + MESSAGE_INITIAL_STORE_SIZE}};
  owned_message->allocator = effective_allocator;
  owned_message->heap_block = nullptr;
  *out = &owned_message->stored.message;
  return ACCEL_OK;
}

void accel_message_free(accel_message *message) {
  if (!message) return;
  accel_allocator allocator = get_owned_message(message)->allocator;
  resize_block(&allocator, get_owned_message(message)->heap_block, 0);
  resize_block(&allocator, message, 0);
}

/* Stores in `*out` a new message: the result of running `task` on `message`. */
static accel_status derive_message(accel_message **out, const DraftTask *task,
                                   const accel_message *message, accel_error *error) {
  if (!out) return message_api_reject_null(error, "output");
  *out = nullptr;
  if (!message) return message_api_reject_null(error, "message");
  accel_status status =
      accel_message_new(out, message->type->id, &get_owned_message(message)->allocator, error);
  if (!status) status = message_api_run_task(task, message, *out, error);
  if (status) {
    accel_message_free(*out);
    *out = nullptr;
  }
  return status;
}

static void clone_draft(const DraftTask *, Arena *, accel_message *draft) {
  message_detach_strings(draft);
}

accel_status accel_message_clone(accel_message **out, const accel_message *message,
                                 accel_error *error) {
  return derive_message(out, &(DraftTask){.callback = clone_draft}, message, error);
}

accel_status accel_message_build(accel_message **out, const accel_message *message,
                                 accel_error *error) {
  accel_status status = accel_message_clone(out, message, error);
  if (!status) get_owned_message(*out)->stored.is_read_only = true;
  return status;
}

accel_status accel_message_convert(accel_message **out, const accel_message *message,
                                   accel_message_type type, accel_error *error) {
  if (out) *out = nullptr;
  if (validate_message_type(type, error)) return ACCEL_ERROR_USAGE;
  return derive_message(out, &(DraftTask){draft_convert, .target_type = &message_types[type]},
                        message, error);
}

/* Stores in `*out` a new message with the fields of the tagged `document`. */
static accel_status parse_document(accel_message **out, const Node *document,
                                   const accel_allocator *allocator, accel_error *error) {
  accel_message *empty_message;
  accel_status status = accel_message_new(
      &empty_message, message_find_type_by_tag(document->tag)->id, allocator, error);
  if (!status)
    status = derive_message(out, &(DraftTask){draft_read_document, .document = document},
                            empty_message, error);
  accel_message_free(empty_message);
  return status;
}

accel_status accel_pool_get_accelerator(accel_message **out, accel_context *context,
                                        const accel_pool *pool, size_t index, accel_error *error) {
  if (!out) return message_api_reject_null(error, "output");
  *out = nullptr;
  if (!pool) return message_api_reject_null(error, "pool");
  accel_result *result;
  accel_status status = accelerators_run_on_pool(&result, context, pool->model, error);
  const Node *document = status ? nullptr : accelerators_get_documents(result)->first;
  for (; document && index; index--) document = document->next;
  if (document) status = parse_document(out, document, &context->arena.allocator, error);
  accel_result_free(result);
  return status;
}

accel_message_type accel_message_type_of(const accel_message *message) {
  return message ? message->type->id : ACCEL_GKE_ACCELERATOR_CONFIG;
}

bool accel_message_equal(const accel_message *a, const accel_message *b) {
  return a && b && message_equal(a, b);
}

static const accel_descriptor *find_descriptor(const accel_message *message, accel_field field_id) {
  return message ? message_find_field_by_id(message->type, field_id) : nullptr;
}

bool accel_message_has(const accel_message *message, accel_field field) {
  return find_descriptor(message, field) && message_has_field(message, field);
}

int64_t accel_message_get_integer(const accel_message *message, accel_field field) {
  return find_descriptor(message, field) && !message->slots[field].text
             ? message->slots[field].integer
             : 0;
}

const char *accel_message_get_string(const accel_message *message, accel_field field,
                                     size_t *length) {
  const accel_descriptor *descriptor = find_descriptor(message, field);
  MessageSlot value = descriptor ? message_get_string(message, descriptor) : (MessageSlot){};
  if (length) *length = value.length;
  return value.text;
}

static void extract_nested_message(const DraftTask *task, Arena *arena, accel_message *draft) {
  const accel_field field_id = *(const accel_field *)task->data;
  const accel_descriptor *field = find_descriptor(draft, field_id);
  if (!field || field->kind != ACCEL_KIND_MESSAGE)
    RAISE_ERROR(arena, ACCEL_ERROR_USAGE, "%s has no message in field %d", draft->type->lua_name,
                (int)field_id);
  *draft = message_get_submessage(draft, message_get_nested_type(field));
}

accel_status accel_message_get_message(accel_message **out, const accel_message *message,
                                       accel_field field, accel_error *error) {
  return derive_message(out, &(DraftTask){extract_nested_message, .data = &field}, message, error);
}

static inline accel_status find_writable_field(const accel_descriptor **out,
                                               const accel_message *message, accel_field field_id,
                                               accel_error *error) {
  if (message_api_check_writable(message, error)) return ACCEL_ERROR_USAGE;
  *out = message_find_field_by_id(message->type, field_id);
  if (*out) return ACCEL_OK;
  return error_set(error, ACCEL_ERROR_USAGE, "%s has no field with the id %d",
                   message->type->lua_name, (int)field_id);
}

/* A value that `field` does not accept: `message` or `string` if one is set, otherwise `integer`.
 */
typedef struct {
  const accel_descriptor *field;
  const accel_message *message;
  const char *string;
  int64_t integer;
} RejectedValue;

static void raise_type_mismatch(const DraftTask *task, Arena *arena, accel_message *) {
  const RejectedValue *value = task->data;
  const char *description =
      value->message ? string_format(arena, "a %s", value->message->type->lua_name)
      : value->string
          ? message_describe_string(arena, value->string, strlen(value->string))
          : string_format(arena, "the number %s", integer_format(arena, value->integer));
  RAISE_ERROR(arena, ACCEL_ERROR_USAGE, "%s",
              message_format_type_mismatch(arena, value->field, description));
}

static accel_status reject_value(const accel_message *message, RejectedValue value,
                                 accel_error *error) {
  return message_api_run_task(&(DraftTask){raise_type_mismatch, .data = &value}, message, nullptr,
                              error);
}

accel_status accel_message_set_integer(accel_message *message, accel_field field, int64_t value,
                                       accel_error *error) {
  const accel_descriptor *descriptor;
  if (find_writable_field(&descriptor, message, field, error)) return ACCEL_ERROR_USAGE;
  if (message_set_integer(message, descriptor, value)) return ACCEL_OK;
  return reject_value(message, (RejectedValue){descriptor, .integer = value}, error);
}

accel_status accel_message_set_string(accel_message *message, accel_field field, const char *value,
                                      accel_error *error) {
  const accel_descriptor *descriptor;
  if (find_writable_field(&descriptor, message, field, error)) return ACCEL_ERROR_USAGE;
  if (!value) return message_api_reject_null(error, "value");
  size_t length = strlen(value);
  MessageStringStore *store = &get_owned_message(message)->stored.store;
  if (length < (size_t)(store->end - store->next)) {
    /* message_store_strings cannot fail, so no draft is needed. */
    if (message_set_string(message, descriptor, value, length) &&
        message_store_strings(message, store))
      return ACCEL_OK;
  } else {
    accel_message draft = *message;
    if (message_set_string(&draft, descriptor, value, length))
      return commit_draft(get_owned_message(message), &draft, error);
  }
  return reject_value(message, (RejectedValue){descriptor, .string = value}, error);
}

accel_status accel_message_set_message(accel_message *message, accel_field field,
                                       const accel_message *value, accel_error *error) {
  const accel_descriptor *descriptor;
  if (find_writable_field(&descriptor, message, field, error)) return ACCEL_ERROR_USAGE;
  if (!value) return message_api_reject_null(error, "value");
  accel_message draft = *message;
  if (message_set_message(&draft, descriptor, value))
    return commit_draft(get_owned_message(message), &draft, error);
  return reject_value(message, (RejectedValue){descriptor, .message = value}, error);
}

accel_status accel_message_clear_field(accel_message *message, accel_field field,
                                       accel_error *error) {
  const accel_descriptor *descriptor;
  if (find_writable_field(&descriptor, message, field, error)) return ACCEL_ERROR_USAGE;
  message_clear_field(message, descriptor);
  return ACCEL_OK;
}

accel_status accel_message_clear(accel_message *message, accel_error *error) {
  if (message_api_check_writable(message, error)) return ACCEL_ERROR_USAGE;
  message_clear(message);
  return ACCEL_OK;
}

static void merge_into_draft(const DraftTask *task, Arena *arena, accel_message *draft) {
  message_merge(arena, draft, task->data);
}

accel_status accel_message_merge(accel_message *message, const accel_message *other,
                                 accel_error *error) {
  if (!other) return message_api_reject_null(error, "other message");
  return message_api_modify(&(DraftTask){merge_into_draft, .data = other}, message, error);
}
