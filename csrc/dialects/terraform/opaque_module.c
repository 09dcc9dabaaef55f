#include "dialects/terraform/opaque_module.h"

#include "eval/terraform/cache/memo.h"
#include "eval/terraform/module.h"
#include "mapping/gpu_mentions.h"

static bool contains_gpu_name(Catalog *catalog, TfRun *run, const TfValue *value);

/* Returns a pointer to whether an item of `collection` names a GPU of `catalog`. */
static const void *search_items(TfRun *run, const TfValue *collection, const void *catalog) {
  static const bool results[] = {false, true};
  TF_FOREACH (entry, collection)
    if (contains_gpu_name((Catalog *)catalog, run, entry->value)) return &results[true];
  return &results[false];
}

static bool contains_gpu_name(Catalog *catalog, TfRun *run, const TfValue *value) {
  tf_consume_steps_for_bytes(run, value->kind == TF_STRING ? value->length : 0);
  if (tf_is_sensitive(value)) return false;
  if (value->kind == TF_STRING) return gpu_mentions_find(catalog, value->text);
  if (!tf_is_collection(value)) return false;
  const bool *result = tf_get_derived_data(run, value, search_items, catalog);
  if (!result) result = search_items(run, value, catalog);
  return *result;
}

void terraform_list_opaque_module(const ReadContext *context, TfRun *run, const TfInstance *call) {
  if (call->is_disabled || !context->catalog) return;
  /* No pool depends on these arguments, so a file that they cannot read is not a finding. */
  const size_t finding_count = context->findings->count;
  bool has_gpu_argument = false;
  for (const HclItem *item = call->block->body->first_item; item && !has_gpu_argument;
       item = item->next)
    /* for_each also has the values of the other instances. */
    has_gpu_argument =
        item->value && !string_equal(item->name, "for_each") &&
        contains_gpu_name(context->catalog, run, tf_evaluate(run, call->scope, item->value));
  findings_rollback(context->findings, finding_count);
  if (has_gpu_argument)
    skipped_inputs_add_with_locator(
        context->skipped, &call->scope->module->source->locator, call->block->location,
        "the module's arguments name a GPU, but its source is not available");
}
