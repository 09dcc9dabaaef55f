/* The pools and jobs of one side of a diff. */
#ifndef ACCEL_OPERATIONS_DIFF_SIDE_H
#define ACCEL_OPERATIONS_DIFF_SIDE_H

#include "operations/diff/identity.h"
#include "operations/diff/packed_pool.h"
#include "operations/jobs.h"

typedef struct {
  PackedPool packed;
  PoolIdentity identity;
  const char *stated_address; /* As the input has it, or nullptr. */
  const char *parent_address; /* Of the separate resource that is its parent, or nullptr. */
  bool is_valid;
  bool has_gpus;
  bool is_inline;
  bool is_placeholder;
  bool is_block; /* It is inline, and a block of its parent rather than its arguments. */
  bool has_planned_change;
} StoredPool;

struct DiffSide {
  InputList inputs;
  bool is_old;
  bool is_plan;      /* Both sides are one Terraform plan. */
  PoolVisitor visit; /* Optional. It receives each pool that is stored. */
  void *visitor_data;

  /* diff_read_sides sets the remaining members. */
  RuleContext context;       /* Has the side's date. Its findings are discarded. */
  ARRAY(StoredPool *) pools; /* In input order, with the CPU-only pools but no disabled one. */
  /* Its `targets` are only the provisioners; diff_side_load_pool gives the pools. */
  JobCollection *jobs;
  RelativePaths paths;
  PoolPacker packer;
  const Node *findings; /* Those of its check, as in a result. */
  SkippedInputs skipped;
  HashMap state_blocks_by_root; /* A cache of state_changes.c. */
  const Node *read_error;       /* The first of `findings` that may hide pools, or nullptr. */
  bool is_incomplete;           /* It has a `read_error`. */
};

/* Reads and checks both sides. Only the findings of `new_side` are added to `operation`. */
void diff_read_sides(Operation *operation, DiffSide *old_side, DiffSide *new_side);

/* Rebuilds the pool at `index` in `arena`. It costs about as much as checking the pool. */
PoolVersion diff_side_load_pool(const DiffSide *side, size_t index, Arena *arena);
/* Replaces the values of the pool at `index` with those of `version`. */
void diff_side_replace_pool(DiffSide *side, size_t index, const PoolVersion *version);

#endif
