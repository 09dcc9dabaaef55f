/* The `accel-ignore:` comments that apply to a location. They are cached until the next flush. */
#ifndef ACCEL_OPERATIONS_SUPPRESSION_COMMENTS_H
#define ACCEL_OPERATIONS_SUPPRESSION_COMMENTS_H

#include "loader/suppression_comments.h"
#include "operations/operation.h"

typedef struct {
  const SuppressionComments *comments;
  SourceLocation location; /* In the source of `comments`. */
} CommentScope;

/* The comments of an embedded document, if any, and those of its file. */
typedef struct {
  CommentScope items[2];
  size_t count;
} CommentScopes;

/* `source` must be a file with text. */
const SuppressionComments *suppression_get_comments(Operation *operation, const Source *source);
CommentScopes suppression_list_comment_scopes(Operation *operation, SourceLocation location);

#endif
