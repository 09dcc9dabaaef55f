/* The JSON of the GKE API. */
#ifndef ACCEL_PROVIDERS_GKE_DIALECTS_API_H
#define ACCEL_PROVIDERS_GKE_DIALECTS_API_H

#include "mapping/read_context.h"

/* The keys of an AcceleratorConfig. */
extern const FieldMapping gke_accelerator_mappings[];

/* A DocumentReader for one resource, request or response, not a bare list. */
bool gke_api_read(ReadContext *context, const Node *document);
/* Reads a standalone AcceleratorConfig. */
void gke_api_read_accelerator(ReadContext *context, const Node *accelerator);

#endif
