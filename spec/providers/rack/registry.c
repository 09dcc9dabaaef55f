/* Replaces csrc/providers/registry.c, adding rack_provider. */
#include "providers/deadline/provider.h"
#include "providers/generic/provider.h"
#include "providers/gke/provider.h"

extern const Provider rack_provider;

const Provider *const providers[] = {
    &gke_provider, &deadline_provider, &generic_provider, &rack_provider, nullptr,
};
