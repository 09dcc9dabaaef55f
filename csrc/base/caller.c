#include "base/caller.h"

#include "base/strings.h"

/* Returns whether `option` is a key of a workload that a definition or a pool specifies. */
static bool is_definition_workload_key(const Caller *caller, const Option *option) {
  return option->group == OPTION_GROUP_WORKLOAD &&
         (caller->is_in_lua_definition || !caller->accepts_workload_argument);
}

bool caller_can_set_option(const Arena *arena, OptionId id) {
  const Option *option = &option_table[id];
  return option->is_allowed_in_sandbox ||
         !is_definition_workload_key(&arena->handler->caller, option);
}

/* Returns the interface in whose syntax `option` is named. A Lua definition sets the options that
 * the sandbox allows; only its caller can set the others. */
static enum CallerInterface get_option_interface(const Arena *arena, const Option *option) {
  const Caller *caller = &arena->handler->caller;
  if (is_definition_workload_key(caller, option)) return CALLER_LUA;
  return caller->is_in_lua_definition && option->is_allowed_in_sandbox ? CALLER_LUA
                                                                       : caller->interface;
}

static const char *get_lua_parameter_name(const Option *option) {
  if (option->group == OPTION_GROUP_WORKLOAD) return "workload";
  return option->group == OPTION_GROUP_TARGET ? "target" : "options";
}

const char *caller_format_option(Arena *arena, OptionId id) {
  const Option *option = &option_table[id];
  const enum CallerInterface interface = get_option_interface(arena, option);
  if (interface == CALLER_COMMAND) return string_format(arena, "--%s", option->flag_name);
  if (interface == CALLER_C) return option->c_name;
  if (option->kind == OPTION_KIND_SWITCH) return string_format(arena, "%s = true", option->lua_key);
  return string_format(arena, "%s.%s", get_lua_parameter_name(option), option->lua_key);
}

static const char *format_option_value(Arena *arena, enum CallerInterface interface,
                                       const Option *option, const char *value) {
  if (interface == CALLER_COMMAND) return string_format(arena, "--%s %s", option->flag_name, value);
  if (option->kind != OPTION_KIND_INTEGER) value = string_quote(arena, value);
  if (interface == CALLER_C &&
      (option->kind == OPTION_KIND_LIST || option->kind == OPTION_KIND_FILES))
    return string_format(arena, "%s in %s", value, option->c_name);
  return string_format(arena, "%s = %s", interface == CALLER_C ? option->c_name : option->lua_key,
                       value);
}

const char *caller_format_option_value(Arena *arena, OptionId id, const char *value) {
  const Option *option = &option_table[id];
  return format_option_value(arena, get_option_interface(arena, option), option, value);
}

static bool is_identifier(const char *name) {
  if (char_is_digit(*name)) return false;
  while (char_is_word(*name)) name++;
  return !*name;
}

const char *caller_format_variable(Arena *arena, const char *name) {
  const Option *option = &option_table[OPTION_VAR];
  const enum CallerInterface interface = get_option_interface(arena, option);
  if (interface == CALLER_COMMAND)
    return string_format(arena, "--%s %s=VALUE", option->flag_name, name);
  if (interface == CALLER_C) return string_format(arena, "%s in %s", name, option->c_name);
  if (!is_identifier(name)) name = string_format(arena, "[%s]", string_quote(arena, name));
  return string_format(arena, "%s = { %s = VALUE }", option->lua_key, name);
}

const char *caller_format_call(Arena *arena, const char *operation, const char *operand) {
  const enum CallerInterface interface = arena->handler->caller.interface;
  if (interface == CALLER_COMMAND)
    return string_format(arena, "`accel %s%s%s`", operation, operand ? " " : "",
                         operand ? operand : "");
  const char *quoted_operand = operand ? string_quote(arena, operand) : "";
  if (interface == CALLER_LUA)
    return string_format(arena, "accel.%s(%s)", operation, quoted_operand);
  return string_format(arena, "accel_%s()%s%s", operation, operand ? " with " : "", quoted_operand);
}

const char *caller_format_workload_call(Arena *arena, const char *operation, OptionId id,
                                        const char *value) {
  const enum CallerInterface interface = arena->handler->caller.interface;
  const char *option_text = format_option_value(arena, interface, &option_table[id], value);
  if (interface == CALLER_COMMAND)
    return string_format(arena, "`accel %s %s`", operation, option_text);
  if (interface == CALLER_LUA)
    return string_format(arena, "accel.%s{ %s }", operation, option_text);
  return string_format(arena, "accel_%s() with %s", operation, option_text);
}
