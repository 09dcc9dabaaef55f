/* The `accel-ignore:` comments of one source, and the lines to which they apply. */
#ifndef ACCEL_LOADER_SUPPRESSION_COMMENTS_H
#define ACCEL_LOADER_SUPPRESSION_COMMENTS_H

#include "document/source_map.h"
#include "loader/formats/registry.h"

/* One rule id in a comment. */
typedef struct {
  const char *rule_id; /* Empty if the comment names no rule. */
  uint32_t offset;     /* Of the id or, if that is empty, of the word accel-ignore. */
  uint32_t length;
  uint32_t code_offset; /* The start of the line to which it applies, or the length of the text. */
  /* For the search for unused directives. */
  bool is_marked_used;
  bool is_marked_unchecked;
} SuppressionDirective;

typedef struct {
  SuppressionDirective *const *items;
  size_t count;
} DirectiveList;

/* Reads the directives in `source`, which must have text. If `format` is nullptr, it is
 * detected. The result borrows nothing and is never nullptr. */
const SuppressionComments *suppression_comments_read(Arena *arena, const Source *source,
                                                     const InputFormat *format);

/* Returns the directive that suppresses `rule_id` on the line of `location`, or nullptr. */
SuppressionDirective *suppression_comments_find_directive(const SuppressionComments *comments,
                                                          SourceLocation location,
                                                          const char *rule_id);

/* Each returns directives in source order: all, or those that apply to the line of `location`. */
DirectiveList suppression_comments_list_directives(const SuppressionComments *comments);
DirectiveList suppression_comments_list_line_directives(const SuppressionComments *comments,
                                                        SourceLocation location);

#endif
