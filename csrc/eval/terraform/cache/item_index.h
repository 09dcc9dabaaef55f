/* Indexes that find the items of a large collection without a scan. */
#ifndef ACCEL_EVAL_TERRAFORM_CACHE_ITEM_INDEX_H
#define ACCEL_EVAL_TERRAFORM_CACHE_ITEM_INDEX_H

#include "eval/terraform/value.h"

enum { TF_MIN_INDEXED_ITEMS = 32 };

/* The entries of a collection that a search must examine, in their original order. */
typedef struct {
  const TfValue *collection;
  const TfEntry *index_entries; /* A range of an index, or nullptr for all entries. */
  size_t count;
} TfCandidates;

static inline TfCandidates tf_get_all_candidates(const TfValue *collection) {
  return (TfCandidates){collection, nullptr, collection->count};
}

static inline const TfEntry *tf_get_candidate(TfCandidates candidates, size_t index) {
  return &candidates.collection
              ->entries[candidates.index_entries ? candidates.index_entries[index].item_index
                                                 : index];
}

/* Omits only items that differ from `value`. */
TfCandidates tf_find_equal_candidates(TfRun *run, const TfValue *list, const TfValue *value);

/* Returns an empty index. The caller adds entries with an `item_index`, and sorts them by value. */
TfEntries *tf_new_index(TfRun *run, size_t capacity);
/* Returns the entries of `collection` that `index` has under `value`. */
TfCandidates tf_search_index(TfRun *run, const TfValue *collection, const TfEntries *index,
                             const TfValue *value);

#endif
