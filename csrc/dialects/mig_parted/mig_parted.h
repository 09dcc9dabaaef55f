/* Finds and reads the configuration files of NVIDIA's mig-parted. */
#ifndef ACCEL_DIALECTS_MIG_PARTED_MIG_PARTED_H
#define ACCEL_DIALECTS_MIG_PARTED_MIG_PARTED_H

#include "mapping/read_context.h"

#define MIG_PARTED_CONFIGS_KEY "mig-configs"
/* A text without any of these has no configuration. The second finds a misspelt first. */
#define MIG_PARTED_KEYWORDS MIG_PARTED_CONFIGS_KEY, "mig-enabled"

/* Returns whether `text` has one of MIG_PARTED_KEYWORDS. */
bool mig_parted_has_keyword(const char *text, const char *end);
/* Returns the start of the configs in `text`, which need not be valid, or nullptr. */
const char *mig_parted_find_signature(const char *text);

/* Lists `source` as skipped if it has a configuration, unless the file turns out to be used. */
void mig_parted_record_mention(const ReadContext *context, const Source *source);

/* Emits a MigFile for `document` and for each configuration that it embeds, as a ConfigMap or the
 * GPU Operator's Helm values do. Returns whether `document` itself is one. */
bool mig_parted_read_document(ReadContext *context, const Node *document);

#endif
