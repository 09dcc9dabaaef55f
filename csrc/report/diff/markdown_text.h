/* Converts untrusted text to inline Markdown that renders as that text. GitHub creates no mention,
 * reference, link or emoji inside a code span, whereas a backslash escape does not prevent them. */
#ifndef ACCEL_REPORT_DIFF_MARKDOWN_TEXT_H
#define ACCEL_REPORT_DIFF_MARKDOWN_TEXT_H

#include "base/arena.h"

/* Returns `text` as one code span, truncated if it is long. */
const char *markdown_format_code(Arena *arena, const char *text);
/* Returns a sentence in which each word that could have a meaning in Markdown is a code span. The
 * result must not start a line. */
const char *markdown_format_sentence(Arena *arena, const char *text);
/* Returns inline `markdown` as the content of a table cell. */
const char *markdown_format_cell(Arena *arena, const char *markdown);

#endif
