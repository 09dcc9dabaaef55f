/* Catalog data on what a change to each setting does to a deployed node pool. A setting is
 * identified by its path in google_container_node_pool, whichever tool deploys the pool. */
#ifndef ACCEL_PROVIDERS_GKE_CHANGES_CATALOG_H
#define ACCEL_PROVIDERS_GKE_CHANGES_CATALOG_H

#include "catalog/section.h"

extern const CatalogSection gke_change_section;

/* A row also describes the settings inside it that have no row, except for `is_computed`. The
 * versions are those of the Terraform provider. */
typedef struct {
  const char *id; /* "node_config.machine_type" */
  /* Its other names: gcloud's flags in snake case, and the GKE module's keys. */
  NameList aliases;
  const char *default_value; /* As text; only for a setting that no field represents. */
  Version updatable_since;   /* Terraform replaces the pool before this version. */
  Version computed_since;
  int action;            /* The ChangeAction of making the change through GKE's API. */
  bool is_unconfirmed;   /* The API accepts it, and no source says what happens to the nodes. */
  bool is_force_new;     /* Terraform replaces the pool although the API could update it. */
  bool is_immutable;     /* Config Connector rejects it although the API could update it. */
  bool is_computed;      /* If it is omitted, Terraform keeps the deployed value. */
  bool sends_no_request; /* Terraform plans an update, and does not apply it. */
  bool sends_no_inline_request; /* Likewise, in a node_pool block of a cluster. */
} GkeSetting;

/* A key of a module from which the pool's name is derived, so that changing it replaces the pool.
 */
typedef struct {
  const char *id;
  const char *path;                      /* The setting that it controls. */
  Version since_version, before_version; /* The versions of the module; either may be unset. */
} GkeKeeper;

/* A module that wraps google_container_node_pool. */
typedef struct {
  const char *id;         /* A part of its source address. The first match applies. */
  NameList ignored_paths; /* Its ignore_changes. */
  NameList omitted_paths; /* The computed settings for which it passes no default. */
  LIST_OF(GkeKeeper) keepers;
  NameList sources;
  bool creates_before_destroying;
  bool ignores_inline_pools;
} GkeTerraformModule;

typedef struct {
  /* The provider version to assume if the input allows it and locks none. */
  Version assumed_provider_version;
  const char *disk_type; /* Unless the machine's series lacks it. */
  NameList scopes;
  NameList sources; /* Also those of every GkeSetting. */
  int max_surge;
} GkeChangeDefaults;

const GkeChangeDefaults *catalog_get_gke_change_defaults(Catalog *catalog);
/* Returns the row whose id is exactly `path`, or nullptr. */
const GkeSetting *catalog_find_gke_setting(Catalog *catalog, const char *path);
const GkeSetting *catalog_find_gke_setting_by_alias(Catalog *catalog, const char *alias);
/* Returns the argument of google_container_cluster whose path or alias is `path`, or nullptr. The
 * catalog has only those that replace the cluster. */
const GkeSetting *catalog_find_gke_cluster_setting(Catalog *catalog, const char *path);
/* Returns nullptr if the module at the address `source` is not known. */
const GkeTerraformModule *catalog_find_gke_terraform_module(Catalog *catalog, const char *source);

#endif
