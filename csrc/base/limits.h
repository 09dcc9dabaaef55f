/* Limits that apply to every syntax. docs/reference/limits.md lists them for users. */
#ifndef ACCEL_BASE_LIMITS_H
#define ACCEL_BASE_LIMITS_H

enum {
  MAX_FILE_BYTES = 1 << 30,
  /* A larger file is searched for keywords before it is loaded, unless the user named it. */
  LARGE_FILE_BYTES = 16 << 20,
  /* Parsers reject deeper documents, so code that traverses a document may recurse. */
  MAX_NESTING_DEPTH = 200,
  /* The number of documents that may enclose an embedded one. */
  MAX_EMBEDDING_DEPTH = 8,
  /* A longer shell loop is evaluated once, with its variable unknown. */
  MAX_SHELL_ITERATIONS = 1024,
  /* The same for a while loop that may already have ended, which usually polls. */
  MAX_SHELL_OPTIONAL_ITERATIONS = 16,
  /* The number of files that may source each other in a chain. */
  MAX_SOURCING_DEPTH = 32,
  /* In a limit on the number of values, a string counts as one more per this many bytes. */
  BYTES_PER_COUNTED_VALUE = 64,
};

#endif
