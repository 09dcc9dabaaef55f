/* Converts the arguments of one gcloud command to a body for gcloud's field mappings. */
#ifndef ACCEL_PROVIDERS_GKE_DIALECTS_GCLOUD_COMMAND_H
#define ACCEL_PROVIDERS_GKE_DIALECTS_GCLOUD_COMMAND_H

#include "eval/shell/script.h"
#include "mapping/reader.h"

/* The words that identify a command; `group` is "container". Flags may occur between them, as in
 * the Cloud console's output. */
typedef struct {
  const ShellText *program;
  const ShellText *group;
  const ShellText *resource; /* "node-pools" or "clusters". */
  const ShellText *verb;
} GcloudCommandWords;

/* Reads the pool that `call` creates. If `call` has unknown words, the `forwarded_fields` that no
 * flag sets are unknown instead of absent. */
void gcloud_read_create_command(ReadContext *context, const ShellCall *call,
                                GcloudCommandWords command_words, FieldSet forwarded_fields);

/* Returns whether a word from `word` up to `end` is a GPU flag or contains a GPU name. */
bool gcloud_mentions_gpus(const ShellText *word, const ShellText *end);

#endif
