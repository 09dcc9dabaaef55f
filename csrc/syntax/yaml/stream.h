/* Parses a large list one item at a time. Later keys, such as `kind: List`, can determine its
 * meaning, and a second pass would double the run time. So the list's lines are located by
 * indentation, and the enclosing document is parsed separately, first. */
#ifndef ACCEL_SYNTAX_YAML_STREAM_H
#define ACCEL_SYNTAX_YAML_STREAM_H

#include "syntax/yaml/yaml.h"

typedef struct YamlStream YamlStream;

/* Returns nullptr, with no finding, unless `source` is one valid document that contains such a
 * list. */
YamlStream *yaml_stream_open(Arena *arena, const Source *source, Findings *findings);
const Node *yaml_stream_get_document(const YamlStream *stream);
/* Parses the items that were not iterated, to report their errors. */
YamlStatus yaml_stream_finish(YamlStream *stream, Arena *arena);

#endif
