#include "catalog/prices.h"

#include <string.h>

typedef struct {
  const char *id;
  struct {
    Rate *items;
    size_t count;
  } rates;
} RegionRates;

typedef enum { PRICE_OS_LINUX, PRICE_OS_WINDOWS } PriceOs;

struct PriceList {
  const char *id;
  const char *market;
  Date date;
  PriceOs os;
  LIST_OF(RegionRates) regions;
  NameList sources;
};

static const SchemaField rate_fields[] = {{SCHEMA_FIELD(Rate, hourly_usd) = SCHEMA_USD}};
static const Schema rate_schema = {SCHEMA(Rate, rate_fields), .is_bare_value = true};

static const SchemaField region_fields[] = {
    {SCHEMA_FIELD(RegionRates, rates) = SCHEMA_TABLE, .schema = &rate_schema},
};
static const Schema region_schema = {SCHEMA(RegionRates, region_fields), .is_bare_value = true};

static const SchemaField list_fields[] = {
    {SCHEMA_FIELD(PriceList, date) = SCHEMA_DATE, .is_required = true},
    {SCHEMA_FIELD(PriceList, market) = SCHEMA_STRING, .is_required = true},
    {SCHEMA_FIELD(PriceList, os) = SCHEMA_ENUM,
     .enum_names = (const Name[]){"linux", "windows", nullptr}},
    {SCHEMA_FIELD(PriceList, regions) = SCHEMA_TABLE, .schema = &region_schema},
    {SCHEMA_FIELD_SOURCES(PriceList)},
};
/* Merging would give the rates of the earlier list the date of the later one. */
const Schema price_list_schema = {SCHEMA(PriceList, list_fields), .is_replaced = true};

static const SchemaField section_fields[] = {{SCHEMA_FIELD_PRICES}};
const CatalogSection user_price_section = {.schema = {SCHEMA(PriceData, section_fields)},
                                           .resolve_references = price_data_build_index};

typedef struct {
  char text[256]; /* Exceeds the longest market and the longest id together. */
} ScopeKey;

/* Returns false if the names are too long to be in any list. */
static bool make_scope_key(RateScope scope, ScopeKey *key) {
  if (strlen(scope.market) + strlen(scope.region) + 2 > sizeof key->text) return false;
  char *end = stpcpy(key->text, scope.region);
  *end++ = scope.is_windows ? '\1' : '\2';
  stpcpy(end, scope.market);
  return true;
}

static void index_region(Arena *arena, PriceData *data, const PriceList *list,
                         const RegionRates *region) {
  ScopeKey key;
  if (!make_scope_key((RateScope){list->market, region->id, list->os == PRICE_OS_WINDOWS}, &key))
    return;
  HashMap *rates = (HashMap *)hash_map_get(&data->rates_by_scope, key.text);
  if (!rates)
    hash_map_put(arena, &data->rates_by_scope, string_copy(arena, key.text),
                 rates = ARENA_NEW(arena, HashMap));
  for (size_t i = 0; i < region->rates.count; i++) {
    Rate *rate = &region->rates.items[i];
    rate->date = list->date;
    hash_map_put(arena, rates, rate->id, rate);
  }
}

void price_data_build_index(Arena *arena, void *record) {
  PriceData *data = record;
  LIST_FOREACH (PriceList, list, data->lists.list)
    LIST_FOREACH (RegionRates, region, list->regions) index_region(arena, data, list, region);
}

const HashMap *price_data_find_rates(const PriceData *data, RateScope scope) {
  ScopeKey key;
  return data->rates_by_scope.count && make_scope_key(scope, &key)
             ? hash_map_get(&data->rates_by_scope, key.text)
             : nullptr;
}
