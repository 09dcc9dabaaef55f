#include "providers/gke/dialects/kubernetes/objects.h"

#include "mapping/expression.h"
#include "syntax/yaml/yaml.h"

const char *kubernetes_derive_object_name(Arena *arena, const char *name) {
  enum { MAX_LABEL_LENGTH = 63 };
  Buffer label = buffer_make(arena);
  for (bool needs_separator = false;
       name && *name && label.length + needs_separator < MAX_LABEL_LENGTH; name++) {
    if (!char_is_letter(*name) && !char_is_digit(*name)) {
      needs_separator = label.length > 0;
      continue;
    }
    if (needs_separator) buffer_append_char(&label, '-');
    buffer_append_char(&label, char_to_lower(*name));
    needs_separator = false;
  }
  return label.length ? buffer_get_string(&label) : "pool";
}

Node *kubernetes_make_object(Arena *arena, const char *api_version, const char *kind,
                             const char *name) {
  Node *object = node_new(arena, NODE_MAP);
  node_add_string(arena, object, "apiVersion", api_version);
  node_add_string(arena, object, "kind", kind);
  node_add_string(arena, node_add_map(arena, object, "metadata"), "name", name);
  return object;
}

void kubernetes_write_object(WriteContext *context, Node *object) {
  expression_unquote_scalars(object, false);
  if (context->out.length) buffer_append_string(&context->out, "---\n");
  yaml_write(&context->out, object);
}
