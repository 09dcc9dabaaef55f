/* Parses and writes YAML, using libyaml. Scalar types follow YAML 1.1, as in Kubernetes and
 * CloudFormation. */
#ifndef ACCEL_SYNTAX_YAML_YAML_H
#define ACCEL_SYNTAX_YAML_YAML_H

#include "base/buffer.h"
#include "document/findings.h"
#include "document/node.h"

/* Tags a string that is written without quotes where YAML allows it. */
#define YAML_TAG_UNQUOTED "yaml.plain"

/* The hint for a value that is an unexpanded template expression. */
#define YAML_TEMPLATE_HINT "expand the template, and check its output"

typedef enum {
  YAML_STATUS_OK,
  YAML_STATUS_INVALID,             /* The error was reported as a finding. */
  YAML_STATUS_UNEXPANDED_TEMPLATE, /* Helm or Jinja syntax stopped the parser. No finding is added.
                                    */
} YamlStatus;

typedef struct {
  void (*visit)(const Node *document, void *data);
  void *data;
  bool retain_memory; /* If false, each document's allocations are released after its visit. */
} YamlVisitor;

/* Visits each non-empty document, up to the first error. Aliases and merge keys are resolved, a
 * local tag such as "!Ref" is kept on its node, and an unquoted {{ expression }} becomes an unknown
 * value. A large list that is the root, or a member of the root, may be a NODE_STREAM. */
YamlStatus yaml_visit_documents(Arena *arena, const Source *source, Findings *findings,
                                YamlVisitor visitor);

/* Writes one document in block style, with a trailing newline. */
void yaml_write(Buffer *out, const Node *node);

#endif
