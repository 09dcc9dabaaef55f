/* What the user's listings state about their own account: the zones of each machine or GPU type,
 * and quotas. A listing is the output of a provider's CLI. */
#ifndef ACCEL_MODEL_LISTING_H
#define ACCEL_MODEL_LISTING_H

#include "base/hash_map.h"
#include "catalog/catalog.h"
#include "catalog/provider.h"
#include "document/node.h"

typedef struct {
  const char *name;
  const char *incomplete_reason; /* If set, what the file omits is unknown. */
} ListingFile;

/* The resources of one kind, such as machine types, that one file lists. */
typedef struct {
  const ListingFile *file;
  const char *kind;
  HashMap zones; /* Maps a zone to the HashMap of the names that it offers. */
  HashMap names;
  HashMap families; /* Names that a filter would select together count as one family. */
} ZoneListing;

constexpr int64_t QUOTA_UNLIMITED = INT64_MAX;

typedef struct {
  const Provider *provider;
  const char *account; /* A project or account id; nullptr if it is not known. */
  const char *region;  /* "" for a global quota. */
  const char *name;
} QuotaId;

typedef struct {
  QuotaId id;
  int64_t limit;
  int64_t usage;   /* 0 if the listing has none. */
  bool is_default; /* The listing omits the quota, so the provider's default applies. */
  const ListingFile *file;
} ListedQuota;

typedef struct Listings {
  Arena *arena;
  Catalog *catalog;
  ARRAY(ListingFile *) files;
  ListingFile *current_file; /* The file that is being read. */
  ARRAY(ZoneListing *) zone_listings;
  HashMap quotas;
  HashMap providers_with_quotas;
} Listings;

/* Records that the current file lists `zone`, and `name` of `family`, and whether that zone offers
 * it. `kind` must be a static string; the other strings are copied. */
void listings_add_zone_entry(Listings *listings, const char *kind, const char *zone,
                             const char *name, const char *family, bool is_offered);
bool zone_listing_offers(const ZoneListing *listing, const char *zone, const char *name);

/* Returns a quota's limit or usage, rounded down. A negative value is QUOTA_UNLIMITED. Raises
 * ACCEL_ERROR_INVALID if `value` is not a number or a string that contains one. */
int64_t listing_parse_quota_value(Arena *arena, const Node *value);
/* Adds a copy of `quota` from the current file. The first limit in a file applies, and a later file
 * replaces it. */
void listings_add_quota(Listings *listings, ListedQuota quota);
/* Returns nullptr if no listing has the quota, or if only that of another account does. */
const ListedQuota *listings_find_quota(Arena *scratch_arena, const Listings *listings, QuotaId id);
/* `listings` may be nullptr. */
bool listings_have_quotas(const Listings *listings, const Provider *provider);

#endif
