/* The interface through which a provider extends and prints the results of `show` and `gpus`. */
#ifndef ACCEL_REPORT_SUMMARY_H
#define ACCEL_REPORT_SUMMARY_H

#include "catalog/chips.h"
#include "model/capacity.h"
#include "report/printer.h"

typedef struct QuotaSummary QuotaSummary;

/* One pool's entry in the result of `show`, while it is built. */
typedef struct {
  Arena *arena; /* Owns the result. */
  Catalog *catalog;
  const Pool *pool;
  const Capacity *capacity;
  Node *entry;
  const char *region;          /* nullptr if it is absent, unknown or sensitive. */
  const char *market;          /* nullptr if the pool has none or it is unknown. */
  QuotaSummary *quota_summary; /* Shared by all pools. */
} PoolSummaryBuilder;

/* One chip's entry in the result of `gpus`, while it is built. */
typedef struct {
  Arena *arena; /* Owns the result. */
  Catalog *catalog;
  Date as_of;
  const Chip *chip;
  StringList citation_ids; /* The sources of the data added so far. */
} ChipSummaryBuilder;

/* The quota that a pool uses in its region. A member that is not known is nullptr. */
typedef struct {
  const char *account;
  const char *market;
  const char *quota_name; /* Borrowed from the catalog. */
  bool has_sensitive_account;
} QuotaScope;

/* The provider's names in the quota totals of `show`. */
typedef struct {
  const char *list;            /* "fleet_quotas" */
  const char *quota_name;      /* "code" */
  const char *account;         /* "project"; nullptr if pools state none. */
  const char *pool_count;      /* "fleets" */
  const char *uncounted_count; /* "uncounted_fleets" */
} QuotaSummaryKeys;

/* Every member is optional. Unless its comment gives a default, an absent member adds or prints
 * nothing. */
struct ProviderSummary {
  /* Building the result of `show` */

  /* Lists machines with a fractional GPU under "fractional_machines" instead of "machines". */
  bool separates_fractional_machines;
  /* Returns whether a pool with known machines may also have another chip. Default: whether a GPU
   * name is unresolved. */
  bool (*may_have_other_chips)(const PoolSummaryBuilder *builder);
  /* Adds the keys that follow the machines and precede "size". */
  void (*add_pool_details)(const PoolSummaryBuilder *builder);
  /* Returns whether to omit the Kubernetes nodes of a pool that may have none. */
  bool (*omits_nodes)(const Pool *pool);
  /* Returns the GPU count that one machine contributes to "max_gpus", or -1 if it is unknown.
   * Default: the maximum of `gpus_per_machine`. */
  int64_t (*get_max_gpus_per_machine)(const PoolSummaryBuilder *builder);
  /* Returns the quota that the pool uses, given `builder->market`. */
  QuotaScope (*get_quota_scope)(const PoolSummaryBuilder *builder);
  /* Adds "quota", and calls quota_summary_add_pool. `max_gpus` is -1 if it is unknown. */
  void (*add_quota)(const PoolSummaryBuilder *builder, int64_t max_gpus);
  const QuotaSummaryKeys *quota_keys;

  /* Printing the result of `show` */

  /* Default: summary_print_shapes, or the GPU count if no machine is known. */
  void (*print_machines)(Printer *printer, const Node *pool);
  /* Prints the size and the quota. Default: the size. */
  void (*print_size)(Printer *printer, const Node *pool);

  /* Building and printing the result of `gpus` */

  /* Appends to `offers` a map for each of the provider's names for `builder->chip`. The report
   * reads "accelerator", "offered", "machines" and, if present, "ends", "doubt" and "base". Without
   * this member, `gpus` omits the provider. */
  void (*add_offers)(ChipSummaryBuilder *builder, Node *offers);
  /* Prints the other keys of `offer`, after its machines. */
  void (*print_offer_details)(Printer *printer, const Node *offer);
};

/* Returns the summary of `provider` or, if it has none, one whose members are all zero. */
const ProviderSummary *provider_get_summary(const Provider *provider);

/* Building. Each omits an unknown value: a `number` below 1, a zero `date`, a negative bound. */

void summary_add_if_positive(Arena *arena, Node *map, const char *key, int64_t number);
void summary_add_date(Arena *arena, Node *map, const char *key, Date date);
void summary_add_range(Arena *arena, Node *map, const char *key, accel_range range);
void summary_add_names(Arena *arena, Node *map, const char *key, NameList names);
/* Appends to `list`, and returns, a map whose first member is `key` with the value `name`. */
Node *summary_append_named_map(Arena *arena, Node *list, const char *key, const char *name);
/* Appends the name and size of `machine` to an offer's `machines`, and returns the entry. */
Node *summary_append_machine(Arena *arena, Node *machines, const Machine *machine);
/* Adds the partitions, the sharing and the resulting units of each node. */
void summary_add_gpu_division(const PoolSummaryBuilder *builder);
/* Adds "runtime" and "driver". */
void summary_add_driver(const PoolSummaryBuilder *builder);
/* Returns the pool's GPU count at its maximum size, or -1 if it is unknown. */
int64_t summary_get_max_gpu_count(const PoolSummaryBuilder *builder);
void summary_add_citations(ChipSummaryBuilder *builder, NameList source_ids);

/* Printing */

enum { SUMMARY_INDENT = 2, SUMMARY_LABEL_WIDTH = 9 };

/* Starts a line of a pool's section. `label` is ASCII. */
void print_property_label(Printer *printer, const char *label);
/* Prints one labelled line of a pool's section. */
#define PRINT_PROPERTY(printer, label, ...)                                                        \
  (print_property_label(printer, label), print_line(printer, __VA_ARGS__))

/* Returns "1", "1 to 4", "up to 4", or `min` and `unbounded_suffix`: "1 or more". An unknown bound
 * is nullptr; if both are, so is the result. */
const char *summary_format_bounds(Arena *arena, const char *min, const char *max,
                                  const char *unbounded_suffix);
/* Formats a map from summary_add_range, which may be nullptr. */
const char *summary_format_range(Arena *arena, const Node *range);
/* Formats the GPUs of an item of "shapes": "2 x l4", "1/8 x l4". */
const char *summary_format_shape_gpus(Arena *arena, const Node *shape);
/* Each formats what summary_add_driver added to `pool`, or returns nullptr if that is unknown. */
const char *summary_format_driver(Arena *arena, const Node *pool);
const char *summary_format_cuda(Arena *arena, const Node *pool);
/* Formats the size in MiB at `key`. Returns nullptr if it is absent. */
const char *summary_format_mib(Arena *arena, const Node *map, const char *key);

/* Prints the "shapes" of `pool` as a table, those with fractional GPUs last. */
void summary_print_shapes(Printer *printer, const Node *pool);
/* Prints the only item of "shapes", and the keys of summary_add_gpu_division. `unit_name` is the
 * resource that a scheduler allocates, or nullptr if the provider has none. */
void summary_print_node(Printer *printer, const Node *pool, const char *unit_name);
/* Prints the "size" of `pool`, if it is known, as a property with `label`. */
void summary_print_pool_size(Printer *printer, const char *label, const Node *pool);
/* Prints a non-empty `list` of an offer as a wrapped paragraph. */
void summary_print_offer_list(Printer *printer, const char *label, const Node *list);

#endif
