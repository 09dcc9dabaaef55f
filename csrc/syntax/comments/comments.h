/* Extracts the comments of a source according to the lexical rules of its language. */
#ifndef ACCEL_SYNTAX_COMMENTS_COMMENTS_H
#define ACCEL_SYNTAX_COMMENTS_COMMENTS_H

#include "document/source.h"
#include "syntax/comments/list.h"

/* Each function appends the comments of `source` to `comments`. Syntax errors are not reported.
 * After one, strings cannot be distinguished from comments, so any text that resembles a line
 * comment is added. */
void comments_scan_hcl(CommentList *comments, const Source *source);
void comments_scan_lua(CommentList *comments, const Source *source);
void comments_scan_shell(CommentList *comments, const Source *source);
void comments_scan_yaml(CommentList *comments, const Source *source);

#endif
