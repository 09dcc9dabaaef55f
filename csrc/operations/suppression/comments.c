#include "operations/suppression/comments.h"

static bool is_variable_file_option(const accel_options *options, const char *name) {
  for (size_t i = 0; i < options->variable_file_count; i++)
    if (string_equal(options->variable_file_inputs[i].name, name)) return true;
  return false;
}

const SuppressionComments *suppression_get_comments(Operation *operation, const Source *source) {
  const SuppressionComments *comments =
      hash_map_get(&operation->suppression_comments_by_source, source->name);
  if (comments) return comments;
  Arena *arena = operation->suppression_comment_arena;
  comments = suppression_comments_read(
      arena, source,
      is_variable_file_option(operation->options, source->name) ? &variable_file_format : nullptr);
  hash_map_put(arena, &operation->suppression_comments_by_source, string_copy(arena, source->name),
               comments);
  return comments;
}

CommentScopes suppression_list_comment_scopes(Operation *operation, SourceLocation location) {
  CommentScopes scopes = {};
  const SourceMap *map = location.source ? location.source->map : nullptr;
  if (map && map->suppression_comments)
    scopes.items[scopes.count++] = (CommentScope){map->suppression_comments, location};
  location = location_resolve(location);
  if (location.source && location.source->text)
    scopes.items[scopes.count++] =
        (CommentScope){suppression_get_comments(operation, location.source), location};
  return scopes;
}
