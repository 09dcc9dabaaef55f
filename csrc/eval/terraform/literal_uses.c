/* A data-flow analysis of the syntax trees. It does not evaluate them, so it also covers the
 * resources that accel does not model and the branches that the current variables do not select. */
#include "eval/terraform/literal_uses.h"

#include <inttypes.h>

#include "base/files.h"

enum { MAX_STEP_COUNT = 5 * 1000 * 1000, MAX_DEPTH = 200 };

typedef struct {
  const char *argument; /* The first that it reaches, as in "TYPE.block.name". */
  bool has_other_use;
} Literal;

typedef enum : uint8_t { STEP_END, STEP_KEY, STEP_ANY_KEY, STEP_INDEX } StepKind;

/* The position of a literal in a value. At STEP_END, the value is the literal. */
typedef struct Path Path;
struct Path {
  Literal *literal;
  const char *key;
  const Path *next;
  StepKind kind;
};

typedef ARRAY(const Path *) Paths;

typedef struct {
  Arena *arena;
  TfWalker *walker;
  const TfModule *root_module;
  HashMap literals; /* Maps make_location_key to Literal. */
  size_t step_count;
  int depth;
  bool is_incomplete;
} Tracer;

typedef struct Scope Scope;

typedef struct {
  Tracer *tracer;
  TfModuleSource *source;
  const Scope *caller; /* The scope of `call`, or nullptr. */
  const HclBody *call; /* A module block, or a Terragrunt file. */
  bool is_root;
  HashMap references; /* Maps "var.NAME" and "local.NAME" to Paths. */
} ModuleTrace;

struct Scope {
  ModuleTrace *module;
  const Scope *outer;
  const char *name;
  Paths paths;
};

static Paths trace(const Scope *scope, const HclExpression *expression);

static Tracer *get_tracer(const Scope *scope) { return scope->module->tracer; }

static const char *make_location_key(Arena *arena, SourceLocation location) {
  return string_format(arena, "%p:%" PRIu32, (const void *)location.source, location.offset);
}

static bool consume_step(Tracer *tracer) {
  tracer->is_incomplete |= ++tracer->step_count > MAX_STEP_COUNT || tracer->depth > MAX_DEPTH;
  return !tracer->is_incomplete;
}

static void add_path(Tracer *tracer, Paths *paths, const Path *path) {
  if (consume_step(tracer)) *ARRAY_PUSH(tracer->arena, paths) = path;
}

static void add_paths(Tracer *tracer, Paths *paths, Paths added) {
  for (size_t i = 0; i < added.count; i++) add_path(tracer, paths, added.items[i]);
}

/* Adds the paths of a collection that has a value with `element_paths`. */
static void add_element_paths(Tracer *tracer, Paths *paths, StepKind kind, const char *key,
                              Paths element_paths) {
  for (size_t i = 0; i < element_paths.count && !tracer->is_incomplete; i++) {
    Path *path = ARENA_NEW(tracer->arena, Path);
    *path = (Path){element_paths.items[i]->literal, key, element_paths.items[i], kind};
    add_path(tracer, paths, path);
  }
}

static Paths wrap_paths(Tracer *tracer, StepKind kind, Paths element_paths) {
  Paths paths = {};
  add_element_paths(tracer, &paths, kind, nullptr, element_paths);
  return paths;
}

/* Returns the paths of the member `key` of a collection or, if `key` is nullptr, of any element. */
static Paths select_element(Tracer *tracer, Paths collection, const char *key) {
  Paths paths = {};
  for (size_t i = 0; i < collection.count && consume_step(tracer); i++) {
    const Path *path = collection.items[i];
    if (path->next && (!key || path->kind != STEP_KEY || string_equal(path->key, key)))
      add_path(tracer, &paths, path->next);
  }
  return paths;
}

/* Returns the paths of a collection's keys. Those of a set are its elements. */
static Paths select_keys(Tracer *tracer, Paths collection) {
  Paths paths = {};
  for (size_t i = 0; i < collection.count && consume_step(tracer); i++)
    if (collection.items[i]->kind == STEP_INDEX && collection.items[i]->next->kind == STEP_END)
      add_path(tracer, &paths, collection.items[i]->next);
  return paths;
}

static void mark_other_use(Tracer *tracer, Paths paths) {
  for (size_t i = 0; i < paths.count && consume_step(tracer); i++)
    paths.items[i]->literal->has_other_use = true;
}

/* Traces an expression whose value is computed with, rather than passed on. */
static void trace_operand(const Scope *scope, const HclExpression *expression) {
  mark_other_use(get_tracer(scope), trace(scope, expression));
}

/* Returns the text of a constant key, or nullptr. */
static const char *trace_key(const Scope *scope, const HclExpression *key) {
  trace_operand(scope, key);
  return key && key->kind == HCL_STRING ? key->text : nullptr;
}

static Paths trace_literal(Tracer *tracer, const HclExpression *expression) {
  Paths paths = {};
  Literal *literal = (Literal *)hash_map_get(
      &tracer->literals, make_location_key(tracer->arena, expression->location));
  if (!literal) return paths;
  Path *path = ARENA_NEW(tracer->arena, Path);
  path->literal = literal;
  add_path(tracer, &paths, path);
  return paths;
}

static Paths trace_union(const Scope *scope, const HclExpression *first_operand) {
  Paths paths = {};
  for (const HclExpression *operand = first_operand; operand; operand = operand->next)
    add_paths(get_tracer(scope), &paths, trace(scope, operand));
  return paths;
}

static Paths trace_object(const Scope *scope, const HclExpression *object,
                          Paths (*trace_value)(const Scope *, const HclExpression *)) {
  Paths paths = {};
  for (const HclExpression *key = object->first_operand; key; key = key->next->next) {
    const char *name = trace_key(scope, key);
    add_element_paths(get_tracer(scope), &paths, name ? STEP_KEY : STEP_ANY_KEY, name,
                      trace_value(scope, key->next));
  }
  return paths;
}

/* Returns the paths of the defaults of the optional attributes in a type constraint. */
static Paths trace_type(const Scope *scope, const HclExpression *type) {
  Tracer *tracer = get_tracer(scope);
  if (type && type->kind == HCL_OBJECT) return trace_object(scope, type, trace_type);
  if (!type || type->kind != HCL_CALL || !type->first_operand) return (Paths){};
  Paths paths = trace_type(scope, type->first_operand);
  if (string_equal(type->text, "map")) return wrap_paths(tracer, STEP_ANY_KEY, paths);
  if (string_equals_any(type->text, STRING_ARRAY("list", "set")))
    return wrap_paths(tracer, STEP_INDEX, paths);
  add_paths(tracer, &paths, trace(scope, type->first_operand->next));
  return paths;
}

/* A variable file outside the root module's directory may also serve other modules. */
static bool is_in_module_directory(Arena *arena, const TfModuleSource *module, const Source *file) {
  const char *path = module->real_path ? path_resolve(arena, file->name) : nullptr;
  const char *relative_path = path ? string_strip_prefix(path, module->real_path) : nullptr;
  return relative_path && *relative_path == '/';
}

static Paths trace_variable_files(const Scope *scope, const char *name) {
  Tracer *tracer = get_tracer(scope);
  const TfModuleSource *source = scope->module->source;
  const TfVariableValues *value_sources[] = {&tracer->walker->variable_file_values,
                                             &tracer->root_module->variable_file_values,
                                             &source->default_file_values};
  Paths paths = {};
  for (size_t i = 0; i < COUNT_OF(value_sources); i++) {
    const HclExpression *expression = hash_map_get(&value_sources[i]->expressions, name);
    const Paths file_paths = trace(scope, expression);
    if (file_paths.count &&
        !is_in_module_directory(tracer->arena, source, expression->location.source))
      mark_other_use(tracer, file_paths);
    add_paths(tracer, &paths, file_paths);
  }
  return paths;
}

static Paths trace_variable(const Scope *scope, const char *name) {
  const ModuleTrace *module = scope->module;
  Tracer *tracer = module->tracer;
  Paths paths = module->is_root ? trace_variable_files(scope, name) : (Paths){};
  if (module->call) {
    const Paths passed_paths =
        trace(module->caller, hcl_get_attribute(module->call, module->is_root ? "inputs" : name));
    add_paths(tracer, &paths,
              module->is_root ? select_element(tracer, passed_paths, name) : passed_paths);
  }
  const TfBlock *declaration = hash_map_get(&module->source->variables, name);
  if (!declaration) return paths;
  add_paths(tracer, &paths, trace(scope, hcl_get_attribute(declaration->item.body, "default")));
  add_paths(tracer, &paths, trace_type(scope, hcl_get_attribute(declaration->item.body, "type")));
  return paths;
}

static Paths trace_reference(ModuleTrace *module, const char *prefix, const char *name) {
  Arena *arena = module->tracer->arena;
  const char *address = STRING_CONCATENATE(arena, prefix, ".", name);
  const Paths *cached_paths = hash_map_get(&module->references, address);
  if (cached_paths) return *cached_paths;
  Paths *paths = ARENA_NEW(arena, Paths);
  hash_map_put(arena, &module->references, address, paths);
  const Scope scope = {.module = module};
  *paths = string_equal(prefix, "var") ? trace_variable(&scope, name)
                                       : trace(&scope, hash_map_get(&module->source->locals, name));
  return *paths;
}

static const Scope *find_binding(const Scope *scope, const char *name) {
  while (scope && !string_equal(scope->name, name)) scope = scope->outer;
  return scope;
}

static Paths trace_attribute(const Scope *scope, const HclExpression *attribute) {
  const HclExpression *object = attribute->first_operand;
  if (object->kind == HCL_IDENTIFIER && !find_binding(scope, object->text) &&
      string_equals_any(object->text, STRING_ARRAY("var", "local")))
    return trace_reference(scope->module, object->text, attribute->text);
  return select_element(get_tracer(scope), trace(scope, object), attribute->text);
}

static Paths trace_name(const Scope *scope, const char *name) {
  const Scope *binding = find_binding(scope, name);
  /* The whole of `var` or `local` can be indexed with a computed name. */
  if (!binding && string_equals_any(name, STRING_ARRAY("var", "local")))
    get_tracer(scope)->is_incomplete = true;
  return binding ? binding->paths : (Paths){};
}

static Paths trace_loop(const Scope *scope, const HclExpression *expression) {
  Tracer *tracer = get_tracer(scope);
  const HclLoop *loop = expression->loop;
  const Paths collection = trace(scope, expression->first_operand);
  const Scope key_scope = {scope->module, scope, loop->key_name, select_keys(tracer, collection)};
  const Scope body_scope = {scope->module, &key_scope, loop->value_name,
                            select_element(tracer, collection, nullptr)};
  trace_operand(&body_scope, loop->key);
  trace_operand(&body_scope, loop->condition);
  Paths paths = trace(&body_scope, loop->value);
  if (!loop->key || loop->groups_by_key) paths = wrap_paths(tracer, STEP_INDEX, paths);
  return loop->key ? wrap_paths(tracer, STEP_ANY_KEY, paths) : paths;
}

static Paths trace_splat(const Scope *scope, const HclExpression *splat) {
  Tracer *tracer = get_tracer(scope);
  const Paths collection = trace(scope, splat->first_operand);
  Scope element_scope = {scope->module, scope, .name = "*"};
  for (size_t i = 0; i < collection.count; i++) {
    const Path *path = collection.items[i];
    add_path(tracer, &element_scope.paths, path->kind == STEP_INDEX ? path->next : path);
  }
  return wrap_paths(tracer, STEP_INDEX, trace(&element_scope, splat->first_operand->next));
}

static Paths flatten_paths(Tracer *tracer, Paths lists) {
  Paths elements = {};
  for (size_t i = 0; i < lists.count; i++) {
    const Path *path = lists.items[i];
    while (path->kind == STEP_INDEX) path = path->next;
    add_path(tracer, &elements, path);
  }
  return wrap_paths(tracer, STEP_INDEX, elements);
}

static Paths trace_call(const Scope *scope, const HclExpression *call) {
  Tracer *tracer = get_tracer(scope);
  const HclExpression *argument = call->first_operand;
  if (string_equal(call->text, "lookup") && argument && argument->next) {
    Paths paths = select_element(tracer, trace(scope, argument), trace_key(scope, argument->next));
    add_paths(tracer, &paths, trace_union(scope, argument->next->next));
    return paths;
  }
  const Paths paths = trace_union(scope, argument);
  if (string_equals_any(call->text, STRING_ARRAY("try", "coalesce", "coalescelist", "compact",
                                                 "concat", "merge", "tolist", "tomap", "tostring")))
    return paths;
  if (string_equal(call->text, "flatten")) return flatten_paths(tracer, paths);
  if (string_equal(call->text, "values"))
    return wrap_paths(tracer, STEP_INDEX, select_element(tracer, paths, nullptr));
  const bool ignores_elements = string_equals_any(call->text, STRING_ARRAY("length", "keys"));
  for (size_t i = 0; i < paths.count; i++)
    paths.items[i]->literal->has_other_use |= !ignores_elements || !paths.items[i]->next;
  return (Paths){};
}

static bool is_null_comparison(const HclExpression *expression) {
  return (expression->kind == HCL_EQUAL || expression->kind == HCL_NOT_EQUAL) &&
         expression->first_operand->next->kind == HCL_NULL;
}

static Paths trace_by_kind(const Scope *scope, const HclExpression *expression) {
  Tracer *tracer = get_tracer(scope);
  const HclExpression *operand = expression->first_operand;
  switch (expression->kind) {
  case HCL_STRING: return trace_literal(tracer, expression);
  case HCL_IDENTIFIER: return trace_name(scope, expression->text);
  case HCL_SPLAT_ELEMENT: return trace_name(scope, "*");
  case HCL_TUPLE: return wrap_paths(tracer, STEP_INDEX, trace_union(scope, operand));
  case HCL_OBJECT: return trace_object(scope, expression, trace);
  case HCL_ATTRIBUTE_ACCESS: return trace_attribute(scope, expression);
  case HCL_INDEX:
    return select_element(tracer, trace(scope, operand), trace_key(scope, operand->next));
  case HCL_SPREAD: return select_element(tracer, trace(scope, operand), nullptr);
  case HCL_SPLAT: return trace_splat(scope, expression);
  case HCL_CALL: return trace_call(scope, expression);
  case HCL_FOR: return trace_loop(scope, expression);
  case HCL_CONDITIONAL: trace_operand(scope, operand); return trace_union(scope, operand->next);
  default: break;
  }
  const Paths paths = trace_union(scope, operand);
  if (!is_null_comparison(expression)) mark_other_use(tracer, paths);
  return (Paths){};
}

/* Returns where the value of `expression`, which may be nullptr, can contain a literal of a fix. */
static Paths trace(const Scope *scope, const HclExpression *expression) {
  Tracer *tracer = get_tracer(scope);
  if (!expression || !consume_step(tracer)) return (Paths){};
  tracer->depth++;
  const Paths paths = trace_by_kind(scope, expression);
  tracer->depth--;
  return paths;
}

/* Records that `paths` are those of the value of `argument`. */
static void record_arguments(Tracer *tracer, const char *argument, Paths paths) {
  for (size_t i = 0; i < paths.count; i++) {
    Literal *literal = paths.items[i]->literal;
    const char *name = argument;
    for (const Path *path = paths.items[i]; path->next && consume_step(tracer); path = path->next) {
      literal->has_other_use |= path->kind == STEP_ANY_KEY;
      if (path->key) name = STRING_CONCATENATE(tracer->arena, name, ".", path->key);
    }
    if (!literal->argument) literal->argument = name;
    literal->has_other_use |= !string_equal(literal->argument, name);
  }
}

/* Returns a scope that binds `name` to the iterator of the `for_each` in `body`, if it has one. */
static Scope bind_iterator(const Scope *scope, const HclBody *body, const char *name) {
  Tracer *tracer = get_tracer(scope);
  const Paths collection = trace(scope, hcl_get_attribute(body, "for_each"));
  const Paths keys = select_keys(tracer, collection);
  /* An instance's key is part of its address. */
  if (string_equal(name, "each")) mark_other_use(tracer, keys);
  Scope iterator_scope = {scope->module, scope, .name = name};
  add_element_paths(tracer, &iterator_scope.paths, STEP_KEY, "key", keys);
  add_element_paths(tracer, &iterator_scope.paths, STEP_KEY, "value",
                    select_element(tracer, collection, nullptr));
  return iterator_scope;
}

static void trace_item(const Scope *scope, const HclItem *item, const char *prefix);

/* Traces the items of a block, except for the attribute `skipped_name`. */
static void trace_body(const Scope *scope, const HclBody *body, const char *prefix,
                       const char *skipped_name) {
  HCL_FOREACH (item, body)
    if (!string_equal(item->name, skipped_name)) trace_item(scope, item, prefix);
}

static void trace_item(const Scope *scope, const HclItem *item, const char *prefix) {
  Tracer *tracer = get_tracer(scope);
  if (!consume_step(tracer)) return;
  const char *name = STRING_CONCATENATE(tracer->arena, prefix, ".", hcl_get_item_name(item));
  if (!item->body) {
    record_arguments(tracer, name, trace(scope, item->value));
  } else if (string_equal(item->name, "dynamic")) {
    const HclExpression *iterator = hcl_get_attribute(item->body, "iterator");
    const Scope content_scope = bind_iterator(
        scope, item->body,
        iterator && iterator->kind == HCL_IDENTIFIER ? iterator->text : item->labels[0]);
    HCL_FOREACH (content, item->body)
      if (content->body) trace_body(&content_scope, content->body, name, nullptr);
  } else {
    trace_body(scope, item->body, name, nullptr);
  }
}

static void trace_module(ModuleTrace *module);

static void trace_block(const Scope *module_scope, TfBlock *block) {
  Tracer *tracer = get_tracer(module_scope);
  const HclItem *item = &block->item;
  const Scope scope = bind_iterator(module_scope, item->body, "each");
  TfModuleSource *callee = tf_resolve_callee(tracer->walker, scope.module->source, block);
  /* A module that was not parsed has no pool, so each of its arguments is another use. */
  if (callee && callee->is_parsed) {
    trace_operand(&scope, hcl_get_attribute(item->body, "count"));
    trace_module(&(ModuleTrace){tracer, callee, &scope, .call = item->body});
    return;
  }
  const char *type =
      string_equal(item->name, "module") ? tf_get_module_source_attribute(item) : item->labels[0];
  trace_body(&scope, item->body, type ? type : "", "for_each");
}

/* Traces the blocks that create no resource: outputs, data sources, providers and validations. */
static void trace_other_blocks(const Scope *scope, const HclBody *file_body) {
  HCL_FOREACH (item, file_body) {
    if (!item->body || string_equals_any(item->name, STRING_ARRAY("resource", "module", "locals")))
      continue;
    const Scope block_scope = bind_iterator(scope, item->body, "each");
    HCL_FOREACH (member, item->body)
      if (!string_equal(item->name, "variable") ||
          !string_equals_any(member->name, STRING_ARRAY("default", "type")))
        trace_item(&block_scope, member, item->name);
  }
}

static void trace_module(ModuleTrace *module) {
  Tracer *tracer = module->tracer;
  const TfModuleSource *source = module->source;
  const Scope scope = {.module = module};
  tracer->is_incomplete |= source->invalid_file_path != nullptr;
  tracer->depth++;
  for (size_t i = 0; i < source->blocks.count && consume_step(tracer); i++)
    trace_block(&scope, source->blocks.items[i]);
  for (size_t i = 0; i < source->files.count && consume_step(tracer); i++)
    if (source->files.items[i].body) trace_other_blocks(&scope, source->files.items[i].body);
  tracer->depth--;
}

static bool needs_trace(const Finding *finding) {
  return finding->fix.is_shared && finding->fix.safety == FIX_SAFE;
}

void tf_find_unshared_fixes(TfRun *run, const TfModule *root_module, TfModuleSource *unit,
                            const HclBody *unit_body, size_t first_index) {
  Finding *findings = run->findings->items;
  Arena *arena = run->scratch_heap.arena;
  const ArenaMark mark = arena_get_mark(arena);
  Tracer tracer = {arena, run->walker, .root_module = root_module};
  for (size_t i = first_index; i < run->findings->count; i++)
    if (needs_trace(&findings[i]))
      hash_map_put(arena, &tracer.literals, make_location_key(arena, findings[i].location),
                   ARENA_NEW(arena, Literal));
  if (!tracer.literals.count) return;
  const Scope unit_scope = {.module = &(ModuleTrace){&tracer, .source = unit}};
  if (unit_body) trace_other_blocks(&unit_scope, unit_body);
  trace_module(
      &(ModuleTrace){&tracer, root_module->source, &unit_scope, unit_body, .is_root = true});
  for (size_t i = first_index; i < run->findings->count && !tracer.is_incomplete; i++) {
    if (!needs_trace(&findings[i])) continue;
    const Literal *literal =
        hash_map_get(&tracer.literals, make_location_key(arena, findings[i].location));
    findings[i].fix.is_shared = !literal->argument || literal->has_other_use;
  }
  arena_release(arena, mark);
}
