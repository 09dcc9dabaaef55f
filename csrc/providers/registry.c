#include "providers/deadline/provider.h"
#include "providers/generic/provider.h"
#include "providers/gke/provider.h"

const Provider *const providers[] = {
    &gke_provider,
    &deadline_provider,
    &generic_provider,
    nullptr,
};
