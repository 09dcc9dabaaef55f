/*
 * The interface between generic code and a provider. Each part is declared by the layer that calls
 * it, and is implemented in the provider's directory. An optional part may be nullptr.
 */
#ifndef ACCEL_CATALOG_PROVIDER_H
#define ACCEL_CATALOG_PROVIDER_H

#include "base/strings.h"

typedef struct CatalogSection CatalogSection;
typedef struct OperationDescriptor OperationDescriptor;
typedef struct ProviderApi ProviderApi;
typedef struct ProviderCatalog ProviderCatalog;
typedef struct ProviderChanges ProviderChanges;
typedef struct ProviderFields ProviderFields;
typedef struct ProviderFit ProviderFit;
typedef struct ProviderPoolIdentity ProviderPoolIdentity;
typedef struct ProviderInputs ProviderInputs;
typedef struct ProviderLua ProviderLua;
typedef struct ProviderOutputs ProviderOutputs;
typedef struct ProviderRegions ProviderRegions;
typedef struct ProviderRules ProviderRules;
typedef struct ProviderSchedule ProviderSchedule;
typedef struct ProviderSummary ProviderSummary;
typedef struct ProviderTerraform ProviderTerraform;

typedef struct {
  accel_provider id;        /* The value that accel_pool_provider returns. */
  const char *name;         /* The name in results, in `--provider` and in Lua: "gke". */
  const char *display_name; /* The name in messages: "GKE". */
  const char *pool_noun;    /* Its term for a pool, in messages: "node pool". */

  const ProviderRules *rules; /* Its rules, and the capacity that `show` and `fit` use. */
  const ProviderLua *lua;     /* Its constructor, `with` and `render --to lua`. */

  /* The remaining parts are optional. */
  const ProviderFields *fields;              /* Fields besides the common ones. */
  const ProviderCatalog *catalog;            /* A section, with its data in data/NAME.json. */
  const ProviderPoolIdentity *pool_identity; /* For `duplicate-name`. */
  const CatalogSection *region_catalog;      /* Loaded only for a pool that has a location. */
  const ProviderRegions *regions;            /* For `--region`, `--listing`, quota and prices. */
  const ProviderFit *fit;                    /* Offers for `find`, and hints in `fit`. */
  const ProviderSchedule *schedule;          /* Its pools' nodes, or its comparison with jobs. */
  const ProviderChanges *changes;            /* Defaults, actions and pitfalls in `diff`. */
  const ProviderSummary *summary;            /* Quotas and other details in `show` and `gpus`. */
  const ProviderInputs *inputs;              /* Readers of its documents and scripts. */
  const ProviderOutputs *outputs;            /* Its own `--to` formats. */
  const ProviderApi *api;                    /* Its part of the shared API JSON dialect. */
  const ProviderTerraform *terraform;        /* Its part of the shared Terraform dialect. */
  const OperationDescriptor *operations;     /* Ends with a row whose name is nullptr. */
} Provider;

/* The registry, in the order of results. It ends with nullptr; providers/registry.c defines it. */
extern const Provider *const providers[];

/* NOLINTBEGIN(bugprone-macro-parentheses): `provider` is the name that it declares. */
#define PROVIDER_FOREACH(provider)                                                                 \
  for (const Provider *const *provider##_row = providers, *provider; (provider = *provider##_row); \
       provider##_row++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Returns nullptr if no provider has that name. */
const Provider *provider_find(const char *name);

#endif
