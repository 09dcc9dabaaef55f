/* The codecs of Kubernetes node labels and taints. */
#ifndef ACCEL_MAPPING_NODE_LABELS_H
#define ACCEL_MAPPING_NODE_LABELS_H

#include "mapping/dialect.h"

/* A list of {key, value, effect}. The mapping's `enum_mappings` apply to the effect. */
extern const Codec node_taints_codec;
/* A map of strings. */
extern const Codec node_labels_codec;

#endif
