/* The callbacks that the loader's caller provides, and the request that the loader passes to the
 * reader of a format. */
#ifndef ACCEL_LOADER_REQUEST_H
#define ACCEL_LOADER_REQUEST_H

#include "loader/input_paths.h"
#include "loader/keywords.h"
#include "model/jobs/job.h"

typedef struct {
  const accel_options *options;
  /* Moves the findings of the ReadContext to `flushed_findings`, after which their sources may be
   * freed. */
  void (*flush_findings)(void *data);
  Node *flushed_findings;
  /* Runs a Lua definition. Returns whether the outcome depends on `directory`. */
  bool (*read_definition)(void *data, ReadContext *context, const Source *source,
                          const char *directory);
  const ProjectHooks *project_hooks; /* May be nullptr. */
  void *data;
  SharedVariableFiles *shared_variable_files; /* May be nullptr. */
} LoaderHost;

/* One source to read. */
typedef struct {
  const LoaderHost *host;
  KeywordCache *keyword_cache;
  ReadContext *context;
  const Source *source;
  const char
      *directory; /* The directory of the source's file, or nullptr if the source is not a file. */
  /* If false, the file was found by a directory walk, and gets no finding unless it concerns GPU
   * pools. */
  bool is_explicit_input;
  bool depends_on_directory; /* Set by the reader. */
} ReadRequest;

/* Returns false for a record that is read only in case a GPU job runs with it or on it. */
static inline bool record_concerns_gpus(Record record) {
  if (record.kind == RECORD_PROVISIONER) return false;
  const Job *job = record.kind == RECORD_JOB ? record.value : nullptr;
  return !job || (!job->is_overhead && (!job->is_job_only_if_named || job->is_invalid));
}

#endif
