#include "eval/terraform/refactoring/state_blocks.h"

#include "base/files.h"
#include "document/read_guard.h"
#include "eval/terraform/refactoring/moved.h"

typedef struct {
  Arena *arena;
  TfStateBlocks *blocks;
  Findings *findings;
  const char *path;
} StateBlockReader;

/* Terraform and OpenTofu differ on a block that omits `destroy`, so that counts as destroying. */
static bool keeps_object(const HclItem *removed_block) {
  const HclExpression *destroy = tf_find_lifecycle_argument(removed_block, "destroy");
  return destroy && destroy->kind == HCL_FALSE;
}

static void add_address(Arena *arena, HashMap *addresses, const HclExpression *term) {
  const char *address = tf_format_address(arena, term);
  if (!address && term && term->kind == HCL_INDEX)
    address = tf_format_address(arena, term->first_operand);
  if (address) hash_map_add_key(arena, addresses, address);
}

static bool moves_into_module(Arena *arena, const HclItem *moved_block) {
  return string_strip_prefix(tf_format_address(arena, hcl_get_attribute(moved_block->body, "to")),
                             "module.");
}

static void read_file_blocks(void *data) {
  const StateBlockReader *reader = data;
  Arena *arena = reader->arena;
  /* The first keyword also matches "removed". */
  if (!file_contains_any(arena, reader->path, STRING_ARRAY("moved", "import"))) return;
  const HclBody *body = hcl_parse(arena, source_read(arena, reader->path), reader->findings);
  if (!body) return;
  HCL_FOREACH (item, body) {
    if (!item->body) continue;
    if (string_equal(item->name, "import"))
      add_address(arena, &reader->blocks->imported_addresses, hcl_get_attribute(item->body, "to"));
    else if (string_equal(item->name, "moved") && moves_into_module(arena, item))
      add_address(arena, &reader->blocks->addresses_moved_to_modules,
                  hcl_get_attribute(item->body, "from"));
    else if (string_equal(item->name, "removed") && keeps_object(item))
      add_address(arena, &reader->blocks->forgotten_addresses,
                  hcl_get_attribute(item->body, "from"));
  }
}

const TfStateBlocks *tf_read_state_blocks(Arena *arena, const char *directory) {
  StateBlockReader reader = {arena, ARENA_NEW(arena, TfStateBlocks), &(Findings){.arena = arena},
                             nullptr};
  if (path_get_kind(directory) != PATH_DIRECTORY) return reader.blocks;
  const DirectoryEntryList entries = directory_list_entries(arena, directory);
  for (size_t i = 0; i < entries.count; i++) {
    const DirectoryEntry *entry = &entries.items[i];
    if (entry->kind != PATH_FILE || !tf_is_source_file(entry->name)) continue;
    reader.path = path_join(arena, directory, entry->name);
    read_guard_run(&(ReadGuard){.findings = reader.findings, .path = reader.path}, read_file_blocks,
                   &reader);
  }
  return reader.blocks;
}
