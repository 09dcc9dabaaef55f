/* Field mappings for gcloud's flags. A body is a map like gcloud's --flags-file: keys include their
 * dashes, and lists and dictionaries are parsed. */
#ifndef ACCEL_PROVIDERS_GKE_DIALECTS_GCLOUD_MAPPING_H
#define ACCEL_PROVIDERS_GKE_DIALECTS_GCLOUD_MAPPING_H

#include "mapping/dialect.h"

/* The body key of the command's only positional argument. */
#define GCLOUD_POSITIONAL_NAME_KEY "NAME"
/* The key for "alpha" or "beta". */
#define GCLOUD_RELEASE_TRACK_KEY "RELEASE_TRACK"
/* An --accelerator key that only the alpha and beta commands accept. */
#define GCLOUD_LEGACY_CLIENTS_KEY "max-time-shared-clients-per-gpu"

extern const Dialect gcloud_node_pool_dialect, gcloud_cluster_dialect;

/* Appends to the list `scopes` the OAuth scope `item` or, for an alias, the scopes it stands for.
 */
void gcloud_append_scopes(Arena *arena, Node *scopes, const Node *item, bool has_service_account);

#endif
