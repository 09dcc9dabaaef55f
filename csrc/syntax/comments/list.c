#include "syntax/comments/list.h"

#include "base/strings.h"

void comments_add_block(CommentList *comments, Comment comment) {
  if (!comments || (comments->count && comment.start < comments->items[comments->count - 1].end))
    return;
  *ARRAY_PUSH(comments->arena, comments) = comment;
}

void comments_add_line(CommentList *comments, const char *start, size_t delimiter_length) {
  if (!comments) return;
  const char *end = strchrnul(start, '\n');
  comments_add_block(comments, (Comment){start, end, start + delimiter_length, end});
}

void comments_scan_line_comments(CommentList *comments, const char *start, const char *end,
                                 const char *const *delimiters) {
  if (comments->count && start < comments->items[comments->count - 1].end)
    start = comments->items[comments->count - 1].end;
  for (const char *position = start; position < end; position++) {
    if (position > start && !char_is_space(position[-1])) continue;
    for (const char *const *delimiter = delimiters; *delimiter; delimiter++) {
      if (!string_strip_prefix(position, *delimiter)) continue;
      comments_add_line(comments, position, strlen(*delimiter));
      position = strchrnul(position, '\n');
    }
  }
}
