#include "providers/gke/dialects/gcloud/gcloud.h"
#include "providers/gke/dialects/kubernetes/kubernetes.h"
#include "providers/gke/provider.h"

/* Replaces v1beta1's maxTimeSharedClientsPerGpu with the equivalent time-sharing fields. */
static void migrate_deprecated_fields(Pool *pool) {
  for (Accelerator *accelerator = pool->accelerators; accelerator;
       accelerator = accelerator->next) {
    Field legacy_clients = accelerator->fields[FIELD_LEGACY_CLIENTS];
    if (legacy_clients.state == STATE_ABSENT) continue;
    if (accelerator->fields[FIELD_STRATEGY].state == STATE_ABSENT)
      pool_set_field(pool, accelerator, FIELD_STRATEGY,
                     field_make_string("TIME_SHARING", legacy_clients.origin));
    if (accelerator->fields[FIELD_CLIENTS].state == STATE_ABSENT)
      pool_set_field(pool, accelerator, FIELD_CLIENTS, legacy_clients);
    pool_set_field(pool, accelerator, FIELD_LEGACY_CLIENTS, (Field){});
  }
}

const ProviderOutputs gke_provider_outputs = {
    .formats = (const OutputFormat *const[]){&config_connector_output_format, &gcloud_output_format,
                                             &pod_output_format, nullptr},
    .migrate_deprecated_fields = migrate_deprecated_fields,
};
