/* Parsing and formatting of numbers and sizes. The decimal separator is always '.'. */
#ifndef ACCEL_BASE_NUMBER_H
#define ACCEL_BASE_NUMBER_H

#include <locale.h>

#include "base/arena.h"

constexpr int64_t MIB = 1 << 20;
constexpr int64_t GIB = 1 << 30;
constexpr int MIB_PER_GIB = GIB / MIB;

/* Switches only the calling thread to the C locale. Returns the previous locale, for
 * leave_c_locale. */
locale_t enter_c_locale(Arena *arena);
void leave_c_locale(locale_t previous_locale);

/* Parses the decimal digits at `*cursor` and advances it. Returns false if there are none, or on
 * overflow. */
bool integer_read_digits(const char **cursor, int64_t *out);
/* Returns false unless all of `text` is an integer. */
bool integer_parse(const char *text, int64_t *out);
/* Accepts only finite numbers in decimal notation. */
bool float_parse(Arena *arena, const char *text, double *out);
/* Returns false if `value` has a fractional part, or is too large to be exact. */
bool float_to_integer(double value, int64_t *out);

/* For operands that are not negative. Each returns INT64_MAX on overflow. */
int64_t integer_add_saturating(int64_t a, int64_t b);
int64_t integer_multiply_saturating(int64_t a, int64_t b);

const char *integer_format(Arena *arena, int64_t integer);
/* Returns the shortest text that parses back to `value`. */
const char *float_format(Arena *arena, double value);

/* Parses "20GiB" or "1.5 GB". MiB, GiB and TiB (or Mi, Gi, Ti) are binary; MB, GB and TB are
 * decimal. */
bool size_parse(Arena *arena, const char *text, int64_t *bytes);
/* Like size_parse, but also accepts a number with no unit as a byte count, rounded up. It must be
 * at least 1 MiB, since a smaller number was meant in another unit. */
bool size_parse_allowing_bytes(Arena *arena, const char *text, int64_t *bytes);
/* Returns "24 GiB" for a multiple of 1 GiB, otherwise "22478 MiB", rounded up. */
const char *size_format(Arena *arena, int64_t bytes);

#endif
