/* The list of comments that a parser or a scanner builds. */
#ifndef ACCEL_SYNTAX_COMMENTS_LIST_H
#define ACCEL_SYNTAX_COMMENTS_LIST_H

#include "base/arena.h"

/* Both ranges are half-open and point into the source text. */
typedef struct {
  const char *start; /* Includes the delimiters, but not the newline of a line comment. */
  const char *end;
  const char *body; /* Excludes the delimiters. */
  const char *body_end;
} Comment;

/* Comments in source order. To initialize, set `arena` and zero the other members. */
typedef struct {
  Arena *arena;
  Comment *items;
  size_t count;
  size_t capacity;
} CommentList;

/* Each appends one comment. Does nothing if `comments` is nullptr, or if the comment starts before
 * the end of the previous one, which happens when a parser backtracks. */
void comments_add_block(CommentList *comments, Comment comment);
void comments_add_line(CommentList *comments, const char *start, size_t delimiter_length);
/* Adds the line comments between `start` and `end`, a range that contains no strings or could not
 * be parsed. A comment begins with one of `delimiters`, at `start` or after whitespace. */
void comments_scan_line_comments(CommentList *comments, const char *start, const char *end,
                                 const char *const *delimiters);

#endif
