#include "eval/terraform/refactoring/moved.h"

/* A move into a module's own parent, followed backward, lengthens the address without end. */
enum { MAX_FORMER_ADDRESS_COUNT = 256, MAX_ADDRESS_LENGTH = 2048, MAX_ADDRESS_STEP_COUNT = 64 };

static bool is_address(const HclExpression *term) {
  for (int i = 0; term && i < MAX_ADDRESS_STEP_COUNT; i++, term = term->first_operand) {
    if (term->kind == HCL_IDENTIFIER) return i > 0;
    const HclExpression *key = term->kind == HCL_INDEX ? term->first_operand->next : nullptr;
    if (key ? key->kind != HCL_STRING && key->kind != HCL_NUMBER
            : term->kind != HCL_ATTRIBUTE_ACCESS)
      break;
  }
  return false;
}

const char *tf_format_address(Arena *arena, const HclExpression *term) {
  if (term && term->kind == HCL_STRING)
    term = hcl_parse_expression(arena, term->text, (SourceLocation){}, &(Findings){.arena = arena});
  if (!is_address(term)) return nullptr;
  Buffer address = buffer_make(arena);
  hcl_print_expression(&address, term);
  return buffer_get_string(&address);
}

static void add_move(Arena *arena, HashMap *sources_by_target, const HclBody *body) {
  const char *source = tf_format_address(arena, hcl_get_attribute(body, "from")),
             *target = tf_format_address(arena, hcl_get_attribute(body, "to"));
  if (source && target) hash_map_put(arena, sources_by_target, target, source);
}

static const HashMap *get_moves(TfWalker *walker, TfModuleSource *module_source) {
  if (module_source->move_sources_by_target) return module_source->move_sources_by_target;
  Arena *arena = walker->arena;
  HashMap *moves = ARENA_NEW(arena, HashMap);
  for (size_t i = 0; i < module_source->files.count; i++) {
    if (!module_source->files.items[i].body) continue;
    HCL_FOREACH (item, module_source->files.items[i].body)
      if (item->body && string_equal(item->name, "moved")) add_move(arena, moves, item->body);
  }
  return module_source->move_sources_by_target = moves;
}

typedef struct {
  Arena *arena;
  StringList addresses;
  HashMap seen_addresses;
} AddressSearch;

/* Adds each address that one of `moves` moves to `address`, whose first `prefix_length` bytes name
 * their module. */
static void add_move_sources(AddressSearch *search, const HashMap *moves, const char *address,
                             size_t prefix_length) {
  char *copy = string_copy(search->arena, address);
  for (size_t end = strlen(address); end > prefix_length; end--) {
    const char *suffix = address + end;
    if (*suffix && *suffix != '.' && *suffix != '[') continue;
    copy[end] = '\0';
    const char *source = hash_map_get(moves, copy + prefix_length);
    /* A move from one instance is not a move of every instance of its target. */
    if (!source || (*suffix == '[' && string_ends_with(source, "]"))) continue;
    const char *former_address =
        string_format(search->arena, "%.*s%s%s", (int)prefix_length, address, source, suffix);
    if (strlen(former_address) <= MAX_ADDRESS_LENGTH &&
        hash_map_add_key(search->arena, &search->seen_addresses, former_address))
      *ARRAY_PUSH(search->arena, &search->addresses) = former_address;
  }
}

StringList tf_list_former_addresses(TfRun *run, const char *address, TfAddressScopes scopes) {
  AddressSearch search = {.arena = run->current_heap->arena};
  const char *current = address;
  for (size_t next_index = 0;; current = search.addresses.items[next_index++]) {
    for (size_t i = scopes.count; i--;) {
      const TfAddressScope *scope = &scopes.items[i];
      const HashMap *moves = get_moves(run->walker, scope->source);
      if (moves->count && strncmp(current, address, scope->prefix_length) == 0)
        add_move_sources(&search, moves, current, scope->prefix_length);
    }
    if (next_index == search.addresses.count || next_index == MAX_FORMER_ADDRESS_COUNT)
      return search.addresses;
  }
}
