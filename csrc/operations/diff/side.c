#include "operations/diff/side.h"

#include "base/caller.h"
#include "base/files.h"
#include "loader/detect.h"
#include "mapping/unread.h"
#include "model/lifecycle.h"
#include "operations/project/old_side.h"
#include "rules/definition.h"
#include "rules/diff/version.h"

static void store_pool(Operation *operation, Pool *pool, const Capacity *capacity, bool is_valid,
                       void *data) {
  DiffSide *side = data;
  if (pool->is_disabled) return;
  Arena *arena = side->context.arena;
  const Node *native_settings =
      dialect_is_lua(pool->dialect) || !pool->dialect
          ? nullptr
          : unread_collect(operation->rule_context.arena, pool, nullptr, "");
  StoredPool *stored = arena_alloc(arena, sizeof *stored);
  *stored =
      (StoredPool){.packed = pool_pack(&side->packer, pool, native_settings),
                   .identity = pool_identity_make(&side->paths, pool),
                   .stated_address = string_copy(arena, pool->resource.address),
                   .parent_address = string_copy(
                       arena, node_get_string(pool->resource.lifecycle, LIFECYCLE_PARENT_ADDRESS)),
                   .is_valid = is_valid,
                   .has_gpus = !pool->is_cpu_only,
                   .is_inline = pool->resource.is_inline,
                   .is_placeholder = pool->resource.is_placeholder,
                   .is_block = node_get(pool->resource.lifecycle, LIFECYCLE_BLOCK_INDEX),
                   .has_planned_change = pool->resource.planned_change};
  *ARRAY_PUSH(arena, &side->pools) = stored;
  if (side->visit) side->visit(operation, pool, capacity, is_valid, side->visitor_data);
}

static bool has_rule_id(const Rule *const *rules, const char *id) {
  for (; *rules; rules++)
    if (string_equal((*rules)->id, id)) return true;
  return false;
}

/* Returns a key for an error on the structure of an input that belongs to no pool, or nullptr for
 * any other `finding`. */
static const char *make_read_error_key(DiffSide *side, const Node *finding) {
  const char *rule_id = node_get_string(finding, "rule"), *file = node_get_string(finding, "file");
  if (!string_equal(node_get_string(finding, "severity"),
                    severity_get_name(ACCEL_SEVERITY_ERROR)) ||
      node_get_string(finding, "pool") ||
      !(has_rule_id(input_rules, rule_id) || has_rule_id(sandbox_rules, rule_id)))
    return nullptr;
  return STRING_CONCATENATE(side->paths.arena, rule_id, " ",
                            relative_paths_get(&side->paths, file));
}

/* An error that `other_side` has too hides none of the pools that were read there. */
static void find_read_error(DiffSide *side, DiffSide *other_side) {
  HashMap other_keys = {};
  NODE_FOREACH (finding, other_side->findings) {
    const char *key = make_read_error_key(other_side, finding);
    if (key) hash_map_put(side->paths.arena, &other_keys, key, finding);
  }
  NODE_FOREACH (finding, side->findings) {
    const char *key = make_read_error_key(side, finding);
    if (!key || hash_map_get(&other_keys, key)) continue;
    side->read_error = finding;
    side->is_incomplete = true;
    return;
  }
}

/* Returns a key for a note on a pool, or nullptr for any other `finding`. */
static const char *make_pool_note_key(Arena *arena, DiffSide *side, const Node *finding) {
  const char *pool_name = node_get_string(finding, "pool"),
             *file = node_get_string(finding, "file");
  if (!pool_name || !file ||
      !string_equal(node_get_string(finding, "severity"), severity_get_name(ACCEL_SEVERITY_NOTE)))
    return nullptr;
  return STRING_CONCATENATE(arena, relative_paths_get(&side->paths, file), "\n", pool_name, "\n",
                            node_get_string(finding, "message"));
}

/* Such a note is about the check of a pool, and says nothing about the change. */
static void remove_preexisting_notes(Operation *operation, DiffSide *old_side, DiffSide *new_side) {
  Arena *arena = arena_new_child(operation->rule_context.arena);
  HashMap old_keys = {};
  NODE_FOREACH (finding, old_side->findings) {
    const char *key = make_pool_note_key(arena, old_side, finding);
    if (key) hash_map_put(arena, &old_keys, key, finding);
  }
  Node *findings = operation->flushed_findings, *next = findings->first;
  findings->first = findings->last = nullptr;
  findings->count = 0;
  for (Node *finding; (finding = next);) {
    next = finding->next;
    finding->next = nullptr;
    const char *key = make_pool_note_key(arena, new_side, finding);
    if (key && hash_map_get(&old_keys, key))
      operation->severity_counts[ACCEL_SEVERITY_NOTE]--;
    else
      node_append(findings, finding);
  }
  arena_free(arena);
}

static const char *get_only_file_name(const DiffSide *side) {
  const accel_input *input = side->inputs.items;
  if (side->inputs.count != 1 || !input || !input_is_file(input) || !input->name) return nullptr;
  return input->kind == INPUT_PATH && path_get_kind(input->name) == PATH_DIRECTORY ? nullptr
                                                                                   : input->name;
}

/* A file without pools is a version of `other_side` only if it is empty or of the same format.
 * Any other is more likely a wrong argument than the deletion of every pool. */
static void reject_unrelated_file(const Operation *operation, const DiffSide *side,
                                  const DiffSide *other_side) {
  Arena *arena = operation->rule_context.arena;
  const char *name = get_only_file_name(side), *other_name = get_only_file_name(other_side);
  if (!name || side->is_plan || side->pools.count || side->jobs->job_count || side->is_incomplete ||
      !other_side->pools.count || operation->options->allow_empty ||
      string_equal(name, "/dev/null"))
    return;
  const InputFormat *format = detect_format_from_name(name);
  const FileInfo info =
      side->inputs.items->kind == INPUT_PATH ? file_get_info(arena, name) : (FileInfo){};
  if ((info.kind == PATH_FILE && !info.size) ||
      (format != &undetected_format && other_name && format == detect_format_from_name(other_name)))
    return;
  RAISE_ERROR(arena, ACCEL_ERROR_EMPTY, "no pool found in %s; if the %s version has none, pass %s",
              string_equal(name, "-") ? "standard input" : name, side->is_old ? "old" : "new",
              caller_format_option(arena, OPTION_ALLOW_EMPTY));
}

/* A variable file inside one side is part of the change, so each side reads its own copy. */
static const accel_input *select_variable_files(const accel_options *options, const DiffSide *side,
                                                const DiffSide *other_side) {
  accel_input *files = ARENA_ARRAY(side->paths.arena, accel_input, options->variable_file_count);
  for (size_t i = 0; i < options->variable_file_count; i++) {
    files[i] = options->variable_file_inputs[i];
    if (files[i].kind == INPUT_PATH)
      files[i] = accel_input_path(
          relative_paths_find_counterpart(&side->paths, &other_side->paths, files[i].name));
  }
  return files;
}

static void read_side(Operation *operation, DiffSide *side, const DiffSide *other_side) {
  Arena *arena = side->paths.arena;
  const accel_options *caller_options = operation->options;
  accel_options options = *caller_options;
  options.allow_empty = true;
  options.variable_file_inputs = select_variable_files(caller_options, side, other_side);
  if (side->is_old) options.policy_count = 0;
  side->context = operation->rule_context;
  side->context.arena = arena;
  side->context.findings = ARENA_NEW(arena, Findings);
  side->context.findings->arena = arena;
  side->jobs = operation_enable_jobs(operation, arena_new_child(arena));
  side->jobs->is_scheduling = true;
  side->packer = pool_packer_make(arena, &side->jobs->store);
  operation->options = &options;
  operation->should_skip_workload_checks = true; /* The two verdicts are compared later. */
  operation->diff_side = side;
  operation_read_pools(operation, side->inputs.items, side->inputs.count, nullptr, store_pool,
                       side);
  operation_flush_findings(operation);
  operation->diff_side = nullptr;
  operation->options = caller_options;
  side->packer.store = nullptr;
  side->findings = operation->flushed_findings;
  side->skipped = operation->skipped;
}

static Date get_old_date(const Operation *operation) {
  const char *text = operation->options->old_as_of;
  Arena *arena = operation->rule_context.arena;
  Date date = operation->rule_context.as_of;
  if (text && !date_parse(text, &date))
    RAISE_ERROR(arena, ACCEL_ERROR_USAGE, "%s: %s is not a valid YYYY-MM-DD date",
                caller_format_option(arena, OPTION_OLD_AS_OF), string_quote(arena, text));
  return date;
}

/* Reads the old side in an operation of its own, so that its findings reach no result. */
static void read_old_side(const Operation *operation, DiffSide *side, const DiffSide *new_side) {
  Arena *arena = side->paths.arena;
  Operation old_operation = {.context = operation->context,
                             .options = operation->options,
                             .rule_context = operation->rule_context,
                             .output_arena = arena,
                             .pending_findings.arena = arena_new_child(arena),
                             .suppression_comment_arena = arena_new_child(arena),
                             .flushed_findings = node_new(arena, NODE_LIST),
                             .rule_summaries = node_new(arena, NODE_MAP),
                             .skipped.arena = arena};
  old_operation.rule_context.findings = &old_operation.pending_findings;
  old_operation.rule_context.as_of = get_old_date(operation);
  old_side_enable(&old_operation, operation, side->inputs, new_side->inputs);
  read_side(&old_operation, side, new_side);
}

static bool is_stream_path(const accel_input *input) {
  return input->kind == INPUT_PATH && input->name &&
         (string_equal(input->name, "-") || path_get_kind(input->name) == PATH_OTHER);
}

/* Standard input or a pipe can be read only once, even if it is both sides. */
static void share_stream_input(Arena *arena, DiffSide *old_side, DiffSide *new_side) {
  const InputList old_inputs = old_side->inputs, new_inputs = new_side->inputs;
  if (old_inputs.count != 1 || new_inputs.count != 1 || !old_inputs.items || !new_inputs.items ||
      !is_stream_path(old_inputs.items) || !is_stream_path(new_inputs.items) ||
      !string_equal(old_inputs.items->name, new_inputs.items->name))
    return;
  const Source *source = input_load_source(arena, old_inputs.items);
  accel_input *text_input = ARENA_NEW(arena, accel_input);
  *text_input = accel_input_text(source->name, source->text, source->length);
  old_side->inputs.items = new_side->inputs.items = text_input;
}

void diff_read_sides(Operation *operation, DiffSide *old_side, DiffSide *new_side) {
  Arena *arena = operation->rule_context.arena;
  share_stream_input(arena, old_side, new_side);
  old_side->is_old = true;
  old_side->paths = relative_paths_make(arena_new_child(arena), old_side->inputs);
  new_side->paths = relative_paths_make(arena_new_child(arena), new_side->inputs);
  read_old_side(operation, old_side, new_side);
  read_side(operation, new_side, old_side);
  find_read_error(old_side, new_side);
  find_read_error(new_side, old_side);
  reject_unrelated_file(operation, old_side, new_side);
  reject_unrelated_file(operation, new_side, old_side);
  remove_preexisting_notes(operation, old_side, new_side);
}

PoolVersion diff_side_load_pool(const DiffSide *side, size_t index, Arena *arena) {
  const StoredPool *stored = side->pools.items[index];
  PoolVersion version = pool_unpack(arena, &stored->packed);
  version.context = &side->context;
  version.is_valid = stored->is_valid;
  pool_version_resolve(arena, &version);
  return version;
}

void diff_side_replace_pool(DiffSide *side, size_t index, const PoolVersion *version) {
  StoredPool *stored = side->pools.items[index];
  stored->packed = pool_pack(&side->packer, version->pool, version->native_settings);
  stored->has_gpus = !version->pool->is_cpu_only;
}
