/* The state shared by all readers of one input, and the destination of what they read. */
#ifndef ACCEL_MAPPING_READ_CONTEXT_H
#define ACCEL_MAPPING_READ_CONTEXT_H

#include "catalog/catalog.h"
#include "document/source_store.h"
#include "mapping/dialect.h"
#include "mapping/record.h"
#include "mapping/skipped.h"
#include "model/pool_filter.h"

/* Tags a variable that was passed as a string, and whose type is inferred where it is used. */
#define TAG_UNTYPED_VARIABLE "--var"

typedef struct FileRoot FileRoot;
typedef struct ReadContext ReadContext;
typedef struct ShellHistory ShellHistory;
typedef struct ShellSession ShellSession;

typedef enum {
  EMBEDDED_DETECT, /* The format that the text suggests, as for a file without a suffix. */
  EMBEDDED_SHELL,
  EMBEDDED_DOCUMENT, /* JSON or YAML. */
  EMBEDDED_TERRAFORM,
} EmbeddedFormat;

/* What Kustomize does with a file. */
typedef enum {
  MANIFEST_COMPLETE, /* Nothing that affects scheduling. */
  MANIFEST_BASE,     /* It may change the file's workloads. */
  MANIFEST_PATCH,    /* It merges the file into another. */
} ManifestRole;

/* Whether mig-parted files are read. */
typedef enum : uint8_t {
  MIG_READ_NEVER,
  MIG_READ_WITH_POOLS,
  MIG_READ_EXCLUSIVELY, /* No other dialect reads a JSON or YAML document. */
} MigReadMode;

/* The loader implements these, since only it knows all formats and dialects. */
typedef struct {
  void (*read_source)(const ReadContext *context, const Source *source, EmbeddedFormat format);
  void (*read_document)(const ReadContext *context, const Node *document);
  void *data;
} EmbeddedReader;

struct ReadContext {
  /* Holds sources, documents and records. Source locations must stay valid until the input ends. */
  Arena *arena;
  Findings *findings;
  SkippedInputs *skipped;
  Catalog *catalog;      /* Identifies the machine types with built-in GPUs. May be nullptr. */
  const Node *variables; /* A map; never nullptr. */
  StringList variable_files;
  const Source *const
      *variable_file_sources; /* For each, its text if it is in memory, or nullptr. */
  /* For each variable file, the `variables` that were passed before it, and that it overrides. */
  const StringList *preceding_variable_names;
  FileRoot *file_root; /* Restricts the files that an input may refer to. */
  bool retain_memory;  /* Records outlive the call to a sink, so the arena is never released. */
  bool reads_deployment_details; /* For `diff`: each pool's `resource` and native settings. */
  bool compares_plan;            /* Both sides of the diff are one Terraform plan. */
  bool is_old_side;
  bool reports_pools_without_gpus; /* Adds a `left-behind` note for each pool without GPUs. */
  bool reads_pools_without_gpus;   /* Emits each as a CPU-only pool instead. */
  bool reads_all_nodes;            /* Node objects without GPUs are pools too. */
  PoolFilter *pool_filter;         /* Selects the pools that get the note. */
  bool reads_examples;             /* A directory walk reads the code blocks of documentation. */
  bool is_explicit_input; /* The JSON or YAML file being read was named, not found by a walk. */
  /* Owns jobs and provisioners, and their locations. If it is nullptr, they are not read. */
  SourceStore *job_store;
  SourceStore *lua_job_store;  /* Replaces `job_store` for an accel.job. */
  bool reads_only_daemon_sets; /* Of the workloads and steps; another input supplies the jobs. */
  bool reports_unread_jobs;    /* Adds a `left-behind` note for each accel.job that is not read. */
  MigReadMode mig_read_mode;
  ManifestRole manifest_role; /* Of the file being read. */
  const RecordSink *sinks;
  DeploymentScope scope; /* The scope of the emitted records. */
  EmbeddedReader embedded_reader;
  ShellHistory *shell_history;
  ShellSession *shell_session; /* The state that an embedded script inherits, or nullptr. */
  int embedding_depth;         /* The number of documents that enclose the one being read. */
};

/* Returns whether pools need the settings and expressions that a check does not. */
static inline bool read_context_reads_all_settings(const ReadContext *context) {
  return context->retain_memory || context->reads_deployment_details;
}

/* Returns an arena that lives as long as the findings and pools that refer to a source in it. */
static inline Arena *read_context_get_source_arena(const ReadContext *context) {
  return context->retain_memory ? context->arena : context->findings->arena;
}

/* Reads the regular file `path` as private data. Returns nullptr if the root has no such file, or
 * after reporting that it is unreadable. */
const Source *read_context_read_data_file(const ReadContext *context, const char *path);

/* Reads the pools of a document that the current one embeds or refers to. Like a file that a walk
 * found, it gets no finding unless it concerns GPU pools. A derived `source` is copied, so the
 * caller may release it afterwards; the files that it came from must outlive the findings. */
static inline void read_context_read_source(const ReadContext *context, const Source *source,
                                            EmbeddedFormat format) {
  context->embedded_reader.read_source(context, source, format);
}

/* Passes an evaluated `document`, or each item of a list, to the dialects of JSON and YAML files.
 */
static inline void read_context_read_document(const ReadContext *context, const Node *document) {
  context->embedded_reader.read_document(context, document);
}

static inline void read_context_emit(const ReadContext *context, RecordKind kind, void *value) {
  sink_emit(context->sinks, (Record){kind, value, context->scope});
}

/* Reads the pools of `document`. Returns false, with no finding, if it has another format. */
typedef bool (*DocumentReader)(ReadContext *context, const Node *document);

#endif
