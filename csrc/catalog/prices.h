/* Price lists: dated hourly rates by market, operating system and region. The user's lists and the
 * built-in ones have one format but are separate sections, so a catalog file parses no built-in
 * price and never changes the date of one. */
#ifndef ACCEL_CATALOG_PRICES_H
#define ACCEL_CATALOG_PRICES_H

#include "base/money.h"
#include "catalog/section.h"

typedef struct {
  const char *id; /* A machine type or a component: "g2-standard-4", "n1/vcpu". */
  Usd hourly_usd; /* 0 if the list states null, which hides the rates of earlier lists. */
  Date date;      /* That of its list. */
} Rate;

/* Selects the rates that apply to a pool. */
typedef struct {
  const char *market;
  const char *region;
  bool is_windows;
} RateScope;

typedef struct PriceList PriceList;
typedef LIST_OF(PriceList) PriceListList;

/* The record of a section with the key "prices" starts with this. */
typedef struct {
  INDEXED_LIST(PriceListList) lists;
  HashMap rates_by_scope; /* Each value is a HashMap of Rate. */
} PriceData;

extern const Schema price_list_schema;
#define SCHEMA_FIELD_PRICES SCHEMA_FIELD_TABLE("prices", PriceData, lists, price_list_schema)
/* The `resolve_references` of such a section. Of two rates, that of the later list applies. */
void price_data_build_index(Arena *arena, void *record);

/* Has the lists of the user's catalog files. */
extern const CatalogSection user_price_section;

/* Returns the rates for `scope`, as a map from id to Rate, or nullptr. */
const HashMap *price_data_find_rates(const PriceData *data, RateScope scope);

#endif
