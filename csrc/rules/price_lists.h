/* The checks of a user's price lists that need the providers. */
#ifndef ACCEL_RULES_PRICE_LISTS_H
#define ACCEL_RULES_PRICE_LISTS_H

#include "catalog/catalog.h"
#include "document/node.h"

/* Raises ACCEL_ERROR_INVALID unless each region in the price lists of the catalog file `document`
 * can be that of a provider that has the list's market, and can use each of its rates. */
void price_lists_validate(Arena *arena, Catalog *catalog, const Node *document);

#endif
