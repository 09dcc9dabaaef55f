/* Reads the output of the providers' CLIs: JSON, YAML or a table. */
#ifndef ACCEL_LOADER_LISTINGS_LISTING_H
#define ACCEL_LOADER_LISTINGS_LISTING_H

#include "document/findings.h"
#include "loader/input_cache.h"
#include "model/listing.h"

/* Adds the entries of `source` to `listings`, which keeps no pointer into `source`. Raises
 * ACCEL_ERROR_INVALID for a listing that is malformed, empty or unrelated. */
void listings_read_source(Listings *listings, const Source *source);

/* Returns the listings in `files`, which live as long as `arena`, and reports the incomplete ones.
 * `cache` must be cleared when `catalog` changes. */
const Listings *listings_read_files(Arena *arena, InputCache *cache, Catalog *catalog,
                                    InputList files, Findings *findings);

#endif
