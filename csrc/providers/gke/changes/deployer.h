/* The tool that deploys a change to a node pool, and how it treats each setting. */
#ifndef ACCEL_PROVIDERS_GKE_CHANGES_DEPLOYER_H
#define ACCEL_PROVIDERS_GKE_CHANGES_DEPLOYER_H

#include "providers/gke/changes/settings.h"

typedef struct {
  RuleContext *context;
  PoolChange *change;
  const Pool *before, *after;       /* As they were read. One is nullptr unless both exist. */
  const Node *lifecycle;            /* That of the newer version, or nullptr. */
  const GkeTerraformModule *module; /* nullptr unless a known module declares the pool. */
  Version module_version;
  Version provider_version; /* The Terraform provider's: locked, or assumed. */
  DeployTool tool;          /* Never TOOL_UNSPECIFIED. */
  bool is_provider_locked;
  /* The new version is Lua, so what it omits or derives depends on how it is rendered. */
  bool is_definition;
  bool is_inline;
} GkeDeployer;

GkeDeployer gke_make_deployer(RuleContext *context, PoolChange *change);

/* Returns the action that the tool takes for a change at `path`, which `setting` describes. */
ChangeAction gke_get_setting_action(const GkeDeployer *deployer, const GkeSetting *setting,
                                    const char *path);
/* Returns whether only the provider's version makes Terraform replace the pool for `setting`. */
bool gke_provider_predates_update(const GkeDeployer *deployer, const GkeSetting *setting);
/* Returns whether the module derives the pool's name from `keeper`. */
bool gke_is_active_keeper(const GkeDeployer *deployer, const GkeKeeper *keeper);

/* Returns the outermost block or argument of `path` that the new version omits, if the tool then
 * keeps the deployed value. Otherwise returns nullptr. */
const char *gke_find_retained_path(const GkeDeployer *deployer, const char *path);
/* Returns whether an ignore_changes, of the resource or inside its module, includes `path`. */
bool gke_is_path_ignored(const GkeDeployer *deployer, const char *path);
/* Returns whether Terraform plans an update for a change at `path`, and sends GKE nothing. */
bool gke_sends_no_request(const GkeDeployer *deployer, const GkeSetting *setting, const char *path);

#endif
