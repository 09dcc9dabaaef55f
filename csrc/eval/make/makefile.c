/* Expands the recipes of a makefile into scripts. */
#include <inttypes.h>

#include "base/limits.h"
#include "base/strings.h"
#include "eval/make/rules.h"
#include "eval/make/text.h"
#include "eval/script_environment.h"
#include "eval/variables.h"

enum { BASE_EXPANSION_LIMIT = 8 << 20, EXPANSION_LIMIT_PER_SOURCE_BYTE = 32 };
/* A recursive call of make counts as this many levels of nesting. */
enum { RECURSIVE_CALL_DEPTH = 20 };

static const Source *find_exported_variable(const char *name, void *data) {
  Makefile *makefile = data;
  MakeEvaluator *evaluator = &makefile->evaluator;
  const MakeTarget *export_all = hash_map_get(&makefile->targets_by_name, ".EXPORT_ALL_VARIABLES");
  if (!make_is_assigned(evaluator, name) || !(export_all || makefile->exports_all_variables ||
                                              hash_map_get(&makefile->exported_names, name)))
    return nullptr;
  SourceBuilder value = source_builder_make(evaluator->arena, makefile->current_line);
  make_append_variable(evaluator, &value, name, makefile->current_line);
  return source_builder_finish(&value);
}

/* Returns false if the current line has expanded to `text` before. */
static bool record_command(Makefile *makefile, const char *text) {
  Arena *arena = makefile->evaluator.arena;
  const SourceLocation line = location_resolve(makefile->current_line);
  return !makefile->evaluator.limit_location.source &&
         hash_map_add_key(
             arena, makefile->visited_commands,
             string_format(arena, "%s:%" PRIu32 ":%s", line.source->name, line.offset, text));
}

static void visit_script(Makefile *makefile, SourceBuilder *commands) {
  Arena *arena = makefile->evaluator.arena;
  const Source *script =
      script_add_environment(arena, source_builder_finish(commands),
                             (ScriptEnvironment){find_exported_variable, makefile});
  if (record_command(makefile, script->text))
    makefile->visitor.visit_script(script, makefile->visitor.data);
  *commands = source_builder_make(arena, makefile->current_line);
}

/* Removes the first command from the expanded `*text`, and returns it without its prefixes. Only a
 * variable that is defined with `define` expands to several. */
static SourceLocation take_command(SourceLocation *text) {
  const char *start = location_get_text(*text) + strspn(location_get_text(*text), "@-+ \t");
  const char *end = start;
  while (*end && *end != '\n') end += *end == '\\' && end[1] ? 2 : 1;
  *text = make_text_skip(*text, (size_t)(end - location_get_text(*text)) + 1);
  return location_from_range(text->source, start, end);
}

static void visit_recursive_call(Makefile *caller, SourceLocation command);

static void visit_recipe(Makefile *makefile, const MakeRule *rule) {
  MakeEvaluator *evaluator = &makefile->evaluator;
  const bool uses_one_shell = hash_map_get(&makefile->targets_by_name, ".ONESHELL");
  const bool is_shared = rule->target_count > 1 || makefile->varies_recipes;
  SourceBuilder commands = source_builder_make(evaluator->arena, rule->prerequisites);
  for (size_t i = 0; i < rule->recipe.count; i++) {
    const MakeRecipeLine *line = &rule->recipe.items[i];
    if (!make_consume_budget(evaluator, line->text, MAKE_STEP_OVERHEAD_BYTES)) return;
    /* The lines of alternative branches do not share a shell. */
    if (commands.text.length && line->branch != evaluator->branch)
      visit_script(makefile, &commands);
    evaluator->branch = line->branch;
    makefile->current_line = line->text;
    SourceBuilder expanded = source_builder_make(evaluator->arena, line->text);
    make_append_expanded(evaluator, &expanded, line->text, is_shared);
    for (SourceLocation text = location_from_source(source_builder_finish(&expanded));
         text.length;) {
      const SourceLocation command = take_command(&text);
      visit_recursive_call(makefile, command);
      source_builder_append_range(&commands, command);
      source_builder_append_string(&commands, "\n", make_text_skip(command, command.length));
      if (!uses_one_shell) visit_script(makefile, &commands);
    }
  }
  if (commands.text.length) visit_script(makefile, &commands);
}

/* Returns the value of $@. */
static const Source *get_target_name(Arena *arena, const MakeTarget *target) {
  SourceBuilder name = source_builder_make(arena, target->name);
  if (memchr(location_get_text(target->name), '%', target->name.length))
    source_builder_append_unknown(&name, "the target of a pattern rule", nullptr, target->name);
  else
    source_builder_append_range(&name, target->name);
  return source_builder_finish(&name);
}

static void visit_target(Makefile *makefile, MakeTarget *target, const MakeTarget *goal);

static void visit_prerequisites(Makefile *makefile, const MakeRule *rule, const MakeTarget *goal) {
  MakeEvaluator *evaluator = &makefile->evaluator;
  if (!make_consume_budget(evaluator, rule->prerequisites, rule->prerequisites.length)) return;
  evaluator->depth++;
  for (SourceLocation names = rule->prerequisites; names.length;) {
    const char *name = make_text_to_string(evaluator->arena, make_text_take_word(&names));
    MakeTarget *prerequisite = (MakeTarget *)hash_map_get(&makefile->targets_by_name, name);
    if (prerequisite && prerequisite->last_goal != goal) visit_target(makefile, prerequisite, goal);
  }
  evaluator->depth--;
}

/* Visits the recipes of `target`, as `make GOAL` would run them. */
static void visit_target(Makefile *makefile, MakeTarget *target, const MakeTarget *goal) {
  MakeEvaluator *evaluator = &makefile->evaluator;
  target->last_goal = goal;
  HashMap automatic_bindings = {};
  evaluator->branch = nullptr;
  make_bind_argument(evaluator, &automatic_bindings, "@",
                     get_target_name(evaluator->arena, target));
  const MakeScope target_scope = {evaluator->scope, &target->bindings};
  evaluator->scope = &(MakeScope){&target_scope, &automatic_bindings};
  for (size_t i = 0; i < target->rules.count; i++) {
    /* A prerequisite inherits the goal's variables. Without any, it is only a goal of its own. */
    if (goal->bindings.count || makefile->caller)
      visit_prerequisites(makefile, target->rules.items[i], goal);
    visit_recipe(makefile, target->rules.items[i]);
  }
  evaluator->scope = target_scope.parent;
}

/* make exports the variables of its command line, and passes them on to a recursive call. */
static void bind_arguments(Makefile *makefile, const Makefile *run) {
  MakeEvaluator *evaluator = &makefile->evaluator;
  if (!run->caller) return;
  bind_arguments(makefile, run->caller);
  for (size_t i = 0; i < run->invocation.arguments.count; i++) {
    const MakeArgument *argument = &run->invocation.arguments.items[i];
    if (variables_find(evaluator->command_line, argument->name) &&
        !make_text_is_known(location_from_source(argument->value)))
      continue;
    make_consume_budget(evaluator, run->caller->current_line, MAKE_STEP_OVERHEAD_BYTES);
    make_bind_argument(evaluator, &evaluator->global_bindings, argument->name, argument->value);
    hash_map_add_key(evaluator->arena, &makefile->exported_names, argument->name);
  }
}

static void read_makefile(Makefile *makefile) {
  MakeEvaluator *evaluator = &makefile->evaluator;
  MakeScope *scope = ARENA_NEW(evaluator->arena, MakeScope);
  scope->bindings = &evaluator->global_bindings;
  evaluator->scope = scope;
  bind_arguments(makefile, makefile);
  make_read_rules(makefile, makefile->source);
}

/* Records that `run` has visited the target `name`, in the run that has no caller. */
static void record_recursive_goal(const Makefile *run, const char *name) {
  Makefile *outermost = run->caller;
  while (outermost->caller) outermost = outermost->caller;
  outermost->varies_recipes = true;
  MakeTarget *target = (MakeTarget *)hash_map_get(&outermost->targets_by_name, name);
  for (size_t i = 0; target && i < run->invocation.arguments.count; i++) {
    const char *variable_name = run->invocation.arguments.items[i].name;
    target->requires_arguments |=
        !hash_map_get(&outermost->evaluator.global_bindings, variable_name) &&
        !variables_find(run->evaluator.command_line, variable_name);
  }
}

/* Conditionals and `:=` depend on the command line, so the makefile is read again. The calls may
 * use only part of each limit, so that the recipes are still visited. */
static void visit_recursive_call(Makefile *caller, SourceLocation command) {
  MakeEvaluator *evaluator = &caller->evaluator;
  Makefile run = {.source = caller->source,
                  .caller = caller,
                  .visited_commands = caller->visited_commands,
                  .evaluator = {.arena = evaluator->arena,
                                .command_line = evaluator->command_line,
                                .depth = evaluator->depth + RECURSIVE_CALL_DEPTH,
                                .budget = evaluator->budget},
                  .visitor = caller->visitor,
                  .varies_recipes = true};
  if (!make_parse_invocation(evaluator->arena, command, &run.invocation)) return;
  if (run.evaluator.depth > MAX_NESTING_DEPTH / 2 ||
      evaluator->budget < BASE_EXPANSION_LIMIT / 2 + run.source->length) {
    caller->visitor.visit_unread_call(caller->current_line, caller->visitor.data);
    return;
  }
  run.evaluator.budget -= run.source->length;
  read_makefile(&run);
  for (size_t i = 0; i < run.invocation.goals.count; i++) {
    const char *name = run.invocation.goals.items[i];
    MakeTarget *goal = (MakeTarget *)hash_map_get(&run.targets_by_name, name);
    if (goal) visit_target(&run, goal, goal);
  }
  for (size_t i = 0; i < run.targets.count; i++)
    if (run.targets.items[i]->last_goal)
      record_recursive_goal(&run,
                            make_text_to_string(evaluator->arena, run.targets.items[i]->name));
  evaluator->budget = run.evaluator.budget;
  if (!evaluator->limit_location.source) evaluator->limit_location = run.evaluator.limit_location;
}

static bool may_call_make(const MakeTarget *target) {
  for (size_t i = 0; i < target->rules.count; i++) {
    const MakeRule *rule = target->rules.items[i];
    if (rule->may_call_make) return true;
  }
  return false;
}

void make_visit_recipes(Arena *arena, const Source *source, Findings *findings,
                        const Node *variables, MakeVisitor visitor) {
  const size_t limit = BASE_EXPANSION_LIMIT + EXPANSION_LIMIT_PER_SOURCE_BYTE * source->length;
  Makefile makefile = {.source = source,
                       .visited_commands = &(HashMap){},
                       .evaluator = {.arena = arena, .command_line = variables, .budget = limit},
                       .visitor = visitor};
  MakeEvaluator *evaluator = &makefile.evaluator;
  read_makefile(&makefile);
  /* Callers come first, since they determine which targets require arguments. */
  for (int pass = 0; pass < 2; pass++) {
    for (size_t i = 0; i < makefile.targets.count; i++) {
      MakeTarget *target = makefile.targets.items[i];
      if (may_call_make(target) == (pass == 0) && !target->requires_arguments)
        visit_target(&makefile, target, target);
    }
  }
  if (evaluator->limit_location.source)
    findings_add(findings, &rule_limit, evaluator->limit_location,
                 "the makefile expands to more than %zu bytes, or nests more than %d levels or %d "
                 "files deep",
                 limit, MAX_NESTING_DEPTH, MAX_EMBEDDING_DEPTH);
}
