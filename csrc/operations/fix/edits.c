#include "operations/fix/edits.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/buffer.h"

typedef uint32_t (*EditKeyGetter)(const Edit *edit);

static uint32_t get_offset(const Edit *edit) { return edit->fix.offset; }
static uint32_t get_applied_offset(const Edit *edit) { return edit->applied_offset; }

/* Returns the number of `edits` whose key is at most `key`. */
static size_t count_edits_up_to(const EditList *edits, EditKeyGetter get_key, uint32_t key) {
  size_t low = 0, high = edits->count;
  while (low < high) {
    const size_t middle = low + (high - low) / 2;
    if (get_key(edits->items[middle]) <= key)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static uint32_t get_unedited_offset(const FixFile *file, uint32_t offset) {
  const size_t count = count_edits_up_to(&file->applied_edits, get_applied_offset, offset);
  if (!count) return offset;
  const Edit *edit = file->applied_edits.items[count - 1];
  const uint32_t end = edit->applied_offset + (uint32_t)strlen(edit->fix.after);
  return edit->fix.offset + (offset < end ? 0 : edit->length + (offset - end));
}

Position edit_set_get_position(const EditSet *set, SourceLocation location) {
  location = location_resolve(location);
  if (!location.source) return (Position){};
  FixFile *file = fix_files_get(set->files, location.source->name);
  return (Position){file, location.line ? 0 : get_unedited_offset(file, location.offset),
                    location.line};
}

EditList position_find_edits(Position position) {
  if (!position.file || !position.file->applied_edits.count) return (EditList){};
  const EditList *edits = &position.file->applied_edits;
  if (position.line) {
    char key[sizeof "4294967295"];
    (void)snprintf(key, sizeof key, "%" PRIu32, position.line);
    const EditList *line_edits = hash_map_get(&position.file->applied_edits_by_call_line, key);
    return line_edits ? *line_edits : (EditList){};
  }
  const size_t count = count_edits_up_to(edits, get_offset, position.offset);
  if (!count) return (EditList){};
  Edit **edit = &edits->items[count - 1];
  return (EditList){edit, .count = position.offset < (*edit)->fix.offset + (*edit)->length};
}

uint64_t position_add_to_hash(uint64_t hash, Position position) {
  return hash_add_word(hash_add_word(hash, position.file ? position.file->index + 1 : 0),
                       (uint64_t)position.line << 32 | position.offset);
}

ProposedFix edit_set_get_fix(const EditSet *set, Arena *arena, const Finding *finding) {
  const SourceLocation location = finding_get_shown_location(finding);
  const Source *source = location.source;
  if (!finding->fix.text || !location.length || !finding_may_disclose_source(finding) ||
      source->is_table || source->encoding_error)
    return (ProposedFix){};
  FixFile *file = fix_files_get(set->files, source->name);
  if (!file->has_fix) *ARRAY_PUSH(set->files->arena, &set->files->files_with_new_fixes) = file;
  file->has_fix = true;
  file->is_private |= source_is_private(source);
  return (ProposedFix){
      .file = file,
      .file_name = string_copy(arena, source->name),
      .rule_id = string_copy(arena, finding->rule->id),
      .message = string_copy(arena, finding->message),
      .before = string_copy_slice(arena, location_get_text(location), location.length),
      .after = string_copy(arena, finding->fix.text),
      .offset = get_unedited_offset(file, location.offset),
      .call_line = finding->location.line,
      .is_safe = fix_is_safe(finding->fix),
      .is_inline = !finding->fix.lua_literal && finding->rule != &rule_unknown_key &&
                   !literal_is_shared(location.literal_syntax)};
}

static Edit *add_edit(EditSet *set, const ProposedFix *fix) {
  Arena *arena = set->arena;
  Edit *edit = ARENA_NEW(arena, Edit);
  *edit = (Edit){.fix = *fix, .length = (uint32_t)strlen(fix->before)};
  const char **strings[] = {&edit->fix.file_name, &edit->fix.rule_id, &edit->fix.message,
                            &edit->fix.before, &edit->fix.after};
  for (size_t i = 0; i < COUNT_OF(strings); i++) *strings[i] = string_copy(arena, *strings[i]);
  if (!fix->file->is_loaded) fix->file->name = string_copy(set->files->arena, fix->file_name);
  return *ARRAY_PUSH(arena, &set->edits) = edit;
}

Edit *edit_set_merge_fix(EditSet *set, const ProposedFix *fix, bool should_add) {
  Arena *arena = set->arena;
  const char *key = string_format(arena, "%zu:%" PRIu32 ":%zu", fix->file->index, fix->offset,
                                  strlen(fix->before));
  Edit *edit = (Edit *)hash_map_get(&set->edits_by_range, key);
  if (!edit) {
    if (!should_add) return nullptr;
    edit = add_edit(set, fix);
    hash_map_put(arena, &set->edits_by_range, key, edit);
  }
  if (!string_list_contains(&edit->rule_ids, fix->rule_id))
    *ARRAY_PUSH(arena, &edit->rule_ids) = string_copy(arena, fix->rule_id);
  const size_t call_count = edit->call_lines.count;
  if (fix->call_line && (!call_count || edit->call_lines.items[call_count - 1] != fix->call_line))
    *ARRAY_PUSH(arena, &edit->call_lines) = fix->call_line;
  edit->has_safe_fix |= fix->is_safe && should_add;
  edit->has_unsafe_fix |= !fix->is_safe;
  edit->has_indirect_fix |= !fix->is_inline;
  if (edit->skip_reason) return edit;
  if (!string_equal(edit->fix.after, fix->after))
    edit->skip_reason = string_format(arena, "one finding needs %s here, and another %s",
                                      edit->fix.after, fix->after);
  else if (edit->has_unsafe_fix && !set->files->options->unsafe_fixes)
    edit->skip_reason = "it is unsafe for another pool that has this finding";
  return edit;
}

static int compare_edits(const void *first, const void *second) {
  const Edit *a = *(Edit *const *)first, *b = *(Edit *const *)second;
  if (a->fix.file != b->fix.file) {
    const int order = strcmp(a->fix.file->name, b->fix.file->name);
    return order ? order : COMPARE(a->fix.file->index, b->fix.file->index);
  }
  return a->fix.offset != b->fix.offset ? COMPARE(a->fix.offset, b->fix.offset)
                                        : COMPARE(a->length, b->length);
}

static const char *explain_inapplicable_edit(const Edit *edit) {
  const ProposedFix *fix = &edit->fix;
  const Source *source = &fix->file->source;
  if (fix->offset + edit->length > source->length ||
      memcmp(source->text + fix->offset, fix->before, edit->length) != 0)
    return "the file has changed since it was checked";
  return strchr(fix->before, '\n') || strchr(fix->after, '\n') ? "it spans several lines" : nullptr;
}

static void reject_overlapping_edits(const EditSet *set) {
  const EditList edits = edit_set_list_candidates(set, set->arena);
  Edit *furthest = nullptr;
  for (size_t i = 0; i < edits.count; i++) {
    Edit *edit = edits.items[i];
    const uint32_t end = furthest && furthest->fix.file == edit->fix.file
                             ? furthest->fix.offset + furthest->length
                             : 0;
    if (furthest && edit->fix.offset < end)
      furthest->skip_reason = edit->skip_reason = "it overlaps another fix";
    if (edit->fix.offset + edit->length > end) furthest = edit;
  }
}

void edit_set_prepare(EditSet *set) {
  const EditList *edits = &set->edits;
  if (!edits->count) return;
  qsort((void *)edits->items, edits->count, sizeof *edits->items, compare_edits);
  Locator locator = {};
  for (size_t i = 0; i < edits->count; i++) {
    Edit *edit = edits->items[i];
    FixFile *file = edit->fix.file;
    if (!edit_is_requested(set, edit)) continue;
    fix_files_load(set->files, file);
    if (file->skip_reason) {
      edit->skip_reason = file->skip_reason;
      continue;
    }
    locator_seek(&locator, location_make(&file->source, edit->fix.offset));
    edit->fix.line = locator.line;
    edit->fix.column = locator.column;
    if (!edit->skip_reason) edit->skip_reason = explain_inapplicable_edit(edit);
  }
  reject_overlapping_edits(set);
}

bool edit_is_requested(const EditSet *set, const Edit *edit) {
  return edit->has_safe_fix || set->files->options->unsafe_fixes;
}

EditList edit_set_list_candidates(const EditSet *set, Arena *arena) {
  EditList candidates = {};
  for (size_t i = 0; i < set->edits.count; i++) {
    Edit *edit = set->edits.items[i];
    if (edit_is_requested(set, edit) && !edit->skip_reason && !edit->is_withdrawn)
      *ARRAY_PUSH(arena, &candidates) = edit;
  }
  return candidates;
}

static const char *apply_file_edits(Arena *arena, const FixFile *file) {
  if (!file->applied_edits.count) return file->source.text;
  Buffer text = buffer_make(arena);
  buffer_reserve(&text, file->source.length);
  size_t offset = 0;
  for (size_t i = 0; i < file->applied_edits.count; i++) {
    Edit *edit = file->applied_edits.items[i];
    buffer_append_bytes(&text, file->source.text + offset, edit->fix.offset - offset);
    edit->applied_offset = (uint32_t)text.length;
    buffer_append_string(&text, edit->fix.after);
    offset = edit->fix.offset + edit->length;
  }
  buffer_append_string(&text, file->source.text + offset);
  return buffer_get_string(&text);
}

static void add_applied_edit(Arena *arena, Edit *edit) {
  FixFile *file = edit->fix.file;
  *ARRAY_PUSH(arena, &file->applied_edits) = edit;
  for (size_t i = 0; i < edit->call_lines.count; i++) {
    const char *key = string_format(arena, "%" PRIu32, edit->call_lines.items[i]);
    EditList *line_edits = (EditList *)hash_map_get(&file->applied_edits_by_call_line, key);
    if (!line_edits) line_edits = ARENA_NEW(arena, EditList);
    hash_map_put(arena, &file->applied_edits_by_call_line, key, line_edits);
    *ARRAY_PUSH(arena, line_edits) = edit;
  }
}

void edit_set_apply(EditSet *set, EditList edits) {
  Arena *arena = set->text_arena;
  const FixFiles *files = set->files;
  arena_release(arena, (ArenaMark){});
  for (size_t i = 0; i < files->editable_files.count; i++) {
    files->editable_files.items[i]->applied_edits = (EditList){};
    files->editable_files.items[i]->applied_edits_by_call_line = (HashMap){};
  }
  for (size_t i = 0; i < edits.count; i++) add_applied_edit(arena, edits.items[i]);
  for (size_t i = 0; i < files->editable_files.count; i++) {
    FixFile *file = files->editable_files.items[i];
    fix_file_set_text(file, arena, apply_file_edits(arena, file));
  }
}

/* Returns whether a finding could quote each line with an applied edit, if `file` is private. */
static bool has_only_quotable_lines(Arena *arena, const FixFile *file) {
  Source source = file->source;
  source.privacy = SOURCE_PRIVATE_DATA;
  Locator locator = {};
  for (size_t i = 0; i < file->applied_edits.count; i++) {
    locator_seek(&locator, location_make(&source, file->applied_edits.items[i]->fix.offset));
    if (!locator_get_excerpt(arena, &locator)) return false;
  }
  return true;
}

void edit_set_commit(EditSet *set) {
  const FixFiles *files = set->files;
  for (size_t i = 0; i < files->editable_files.count; i++) {
    FixFile *file = files->editable_files.items[i];
    if (!file->applied_edits.count) continue;
    file->has_unquotable_line |= !has_only_quotable_lines(set->text_arena, file);
    file->source.text = string_copy(files->arena, file->edited_text);
    file->source.length = strlen(file->source.text);
    file->is_modified = true;
  }
  edit_set_apply(set, (EditList){});
}
