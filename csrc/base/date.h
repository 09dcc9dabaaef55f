#ifndef ACCEL_BASE_DATE_H
#define ACCEL_BASE_DATE_H

#include "base/arena.h"

/* A date encoded as the integer yyyymmdd, so that dates compare as integers. 0 means no date. */
typedef int32_t Date;

/* Add to a Date to get a bound for comparisons. The sum may be a 29 February that does not exist.
 */
enum { DATE_ONE_YEAR = 10000 };

/* Parses YYYY-MM-DD. Returns false unless it is a valid calendar date. */
bool date_parse(const char *text, Date *out);
const char *date_format(Arena *arena, Date date);
/* Returns the current date in UTC, so that machines in all time zones agree. */
Date date_get_today(void);

/* Reads a coarse monotonic clock, which is fast and has a resolution of a few milliseconds. */
uint64_t clock_get_milliseconds(void);

#endif
