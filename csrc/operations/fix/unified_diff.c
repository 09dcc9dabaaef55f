/* An edit adds no line, so lines are compared by their index. */
#include "operations/fix/unified_diff.h"

enum { CONTEXT_LINE_COUNT = 3 };

typedef struct {
  const char *start;
  size_t length; /* With the newline, if it has one. */
} Line;
typedef ARRAY(Line) LineList;

typedef struct {
  Buffer *out;
  LineList old_lines, new_lines;
  size_t line_count; /* The greater of their counts. */
} FileDiff;

static LineList split_lines(Arena *arena, const FileContents *contents, bool should_decode) {
  const char *start = contents->bytes, *end = start + contents->length;
  if (should_decode && memchr(start, '\0', contents->length)) {
    const Source *source = source_decode(arena, "", start, contents->length);
    start = source->text;
    end = start + source->length;
  }
  LineList lines = {};
  while (start < end) {
    const char *newline = memchr(start, '\n', (size_t)(end - start));
    const Line line = {start, (size_t)((newline ? newline + 1 : end) - start)};
    *ARRAY_PUSH(arena, &lines) = line;
    start += line.length;
  }
  return lines;
}

/* The counts differ only if an edit replaces a UTF-16 character that has a byte like a newline. */
static bool is_line_changed(const FileDiff *diff, size_t index) {
  if (index >= diff->old_lines.count || index >= diff->new_lines.count)
    return index < diff->line_count;
  const Line before = diff->old_lines.items[index], after = diff->new_lines.items[index];
  return before.length != after.length || memcmp(before.start, after.start, before.length) != 0;
}

static void append_lines(Buffer *out, char marker, const LineList *lines, size_t start,
                         size_t end) {
  for (size_t i = start; i < end && i < lines->count; i++) {
    const Line line = lines->items[i];
    buffer_append_char(out, marker);
    buffer_append_bytes(out, line.start, line.length);
    if (line.start[line.length - 1] != '\n')
      buffer_append_string(out, "\n\\ No newline at end of file\n");
  }
}

static size_t get_minimum(size_t a, size_t b) { return a < b ? a : b; }

static void append_hunk(const FileDiff *diff, size_t start, size_t end) {
  buffer_append_format(diff->out, "@@ -%zu,%zu +%zu,%zu @@\n", start + 1,
                       get_minimum(end, diff->old_lines.count) - start, start + 1,
                       get_minimum(end, diff->new_lines.count) - start);
  while (start < end) {
    size_t run_end = start;
    while (run_end < end && is_line_changed(diff, run_end)) run_end++;
    append_lines(diff->out, '-', &diff->old_lines, start, run_end);
    append_lines(diff->out, '+', &diff->new_lines, start, run_end);
    append_lines(diff->out, ' ', &diff->old_lines, run_end, get_minimum(run_end + 1, end));
    start = run_end + 1;
  }
}

static void append_hunks(const FileDiff *diff, size_t context_count) {
  for (size_t first = 0; first < diff->line_count; first++) {
    if (!is_line_changed(diff, first)) continue;
    size_t last = first;
    for (size_t i = first + 1; i <= last + 2 * context_count + 1; i++)
      if (is_line_changed(diff, i)) last = i;
    append_hunk(diff, first - get_minimum(first, context_count),
                get_minimum(last + context_count + 1, diff->line_count));
    first = last;
  }
}

/* Quotes an unusual path as a C string, as git and GNU diff do. */
static void append_path(Buffer *out, const char *prefix, const char *path) {
  const char *special = path;
  while (char_is_word(*special) || (*special && strchr("/.-+@=,~", *special))) special++;
  if (*special) buffer_append_char(out, '"');
  buffer_append_string(out, prefix);
  for (const unsigned char *cursor = (const unsigned char *)path; *cursor; cursor++)
    if (*cursor < ' ' || *cursor > '~' || *cursor == '"' || *cursor == '\\')
      buffer_append_format(out, "\\%03o", *cursor);
    else
      buffer_append_char(out, (char)*cursor);
  buffer_append_string(out, *special ? "\"\n" : "\n");
}

bool unified_diff_has_file(const FixFile *file) {
  return file->is_modified && !(file->is_private && file->has_unquotable_line);
}

static bool has_private_file(const FixFiles *files) {
  for (size_t i = 0; i < files->editable_files.count; i++) {
    const FixFile *file = files->editable_files.items[i];
    if (file->is_private && unified_diff_has_file(file)) return true;
  }
  return false;
}

/* Returns the working directory or, since the tools refuse "..", its nearest ancestor that contains
 * all modified files. It ends with a slash. */
static const char *find_base_directory(Arena *arena, const FixFiles *files) {
  const char *directory = files->paths->explicit_paths_root.working_directory;
  for (size_t i = 0; i < files->editable_files.count; i++) {
    const FixFile *file = files->editable_files.items[i];
    while (unified_diff_has_file(file) &&
           !string_strip_prefix(file->real_path, path_join(arena, directory, "")))
      directory = path_get_directory(arena, directory);
  }
  return path_join(arena, directory, "");
}

Buffer unified_diff_format(Arena *arena, const FixFiles *files, bool should_decode) {
  Buffer out = buffer_make(arena);
  if (!files->editable_files.count) return out;
  const char *base_directory = find_base_directory(arena, files);
  if (strlen(base_directory) < strlen(files->paths->explicit_paths_root.working_directory)) {
    buffer_append_string(&out, "# The paths are relative to ");
    append_path(&out, "", base_directory);
  }
  if (has_private_file(files))
    buffer_append_string(&out,
                         "# Private files have no context, so git apply needs --unidiff-zero\n");
  Arena *scratch_arena = arena_new_child(files->arena);
  for (size_t i = 0; i < files->editable_files.count; i++) {
    const FixFile *file = files->editable_files.items[i];
    if (!unified_diff_has_file(file)) continue;
    FileDiff diff = {&out, split_lines(scratch_arena, &file->original, should_decode),
                     .new_lines = split_lines(scratch_arena, &file->current, should_decode)};
    diff.line_count =
        diff.old_lines.count > diff.new_lines.count ? diff.old_lines.count : diff.new_lines.count;
    const char *path = file->real_path + strlen(base_directory);
    buffer_append_string(&out, "--- ");
    append_path(&out, "a/", path);
    buffer_append_string(&out, "+++ ");
    append_path(&out, "b/", path);
    append_hunks(&diff, file->is_private ? 0 : CONTEXT_LINE_COUNT);
    arena_release(scratch_arena, (ArenaMark){});
  }
  return out;
}
