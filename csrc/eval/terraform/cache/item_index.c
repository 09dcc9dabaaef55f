#include "eval/terraform/cache/item_index.h"

#include "eval/terraform/cache/memo.h"

TfEntries *tf_new_index(TfRun *run, size_t capacity) {
  TfEntries *index = TF_NEW(run, TfEntries);
  index->items = ARENA_ARRAY(tf_reserve_memory(run, capacity * sizeof(TfEntry)), TfEntry, capacity);
  index->capacity = capacity;
  return index;
}

TfCandidates tf_search_index(TfRun *run, const TfValue *collection, const TfEntries *index,
                             const TfValue *value) {
  const size_t start = tf_find_sorted_bound(run, index->items, index->count, value, false);
  const TfEntry *first = index->items + start;
  return (TfCandidates){collection, first,
                        tf_find_sorted_bound(run, first, index->count - start, value, true)};
}

static const void *build_item_index(TfRun *run, const TfValue *list, const void *) {
  TfEntries *index = tf_new_index(run, list->count);
  for (size_t i = 0; i < list->count; i++)
    index->items[index->count++] = (TfEntry){.value = list->entries[i].value, .item_index = i};
  tf_sort_entries(run, index);
  return index;
}

TfCandidates tf_find_equal_candidates(TfRun *run, const TfValue *list, const TfValue *value) {
  const TfEntries *index = list->count >= TF_MIN_INDEXED_ITEMS
                               ? tf_get_derived_data(run, list, build_item_index, nullptr)
                               : nullptr;
  return index ? tf_search_index(run, list, index, value) : tf_get_all_candidates(list);
}
