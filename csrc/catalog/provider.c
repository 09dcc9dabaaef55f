#include "catalog/provider.h"

const Provider *provider_find(const char *name) {
  PROVIDER_FOREACH (provider)
    if (string_equal(provider->name, name)) return provider;
  return nullptr;
}
