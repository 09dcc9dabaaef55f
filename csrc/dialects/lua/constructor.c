#include "dialects/lua/constructor.h"

const Provider *provider_find_by_pool_tag(const char *tag) {
  PROVIDER_FOREACH (provider)
    if (string_equal(provider->lua->tag, tag)) return provider;
  return nullptr;
}

const Provider *provider_find_by_message_tag(const char *tag) {
  PROVIDER_FOREACH (provider) {
    const LuaAcceleratorMessage *message = provider->lua->accelerator_message;
    if (message && string_equal(message->tag, tag)) return provider;
  }
  return nullptr;
}

const char *constructor_format_usage_hint(Arena *arena) {
  StringList constructor_calls = {};
  PROVIDER_FOREACH (provider)
    *ARRAY_PUSH(arena, &constructor_calls) = string_format(arena, "%s{ ... }", provider->lua->tag);
  return string_format(arena, "make a pool with %s",
                       string_list_format_series(arena, &constructor_calls, "or"));
}
