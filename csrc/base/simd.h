/* SIMD operations on 16 bytes. A comparison yields a ByteVector with 0xFF in each matching byte. */
#ifndef ACCEL_BASE_SIMD_H
#define ACCEL_BASE_SIMD_H

#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum { BYTE_VECTOR_SIZE = 16 };
/* Multiplying a 64-bit word by this puts the sum of its bytes in the most significant byte. */
constexpr unsigned long long BYTE_SUM_MULTIPLIER = 0x0101010101010101ULL;

typedef unsigned char ByteVector [[gnu::vector_size(BYTE_VECTOR_SIZE)]];

/* Not inlined, since a copy of variable length would keep each caller's vector in memory. */
[[gnu::noinline, gnu::cold, maybe_unused]] static ByteVector
byte_vector_load_partial(const char *start, const char *end) {
  ByteVector vector = {};
  memcpy(&vector, start, (size_t)(end - start));
  return vector;
}

/* Loads 16 bytes from `start`. Bytes at or after `end` are loaded as NUL. */
static inline ByteVector byte_vector_load(const char *start, const char *end) {
  if (end - start < BYTE_VECTOR_SIZE) return byte_vector_load_partial(start, end);
  ByteVector vector;
  memcpy(&vector, start, BYTE_VECTOR_SIZE);
  return vector;
}

/* Yields a mask in which bit N is set if `comparison` is true for byte N. */
#define BYTE_VECTOR_BITMASK(comparison) byte_vector_get_bitmask((ByteVector)(comparison))

static inline unsigned byte_vector_get_bitmask(ByteVector matches) {
#ifdef __SSE2__
  return (unsigned)_mm_movemask_epi8((__m128i)matches);
#else
  static const ByteVector weights = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
  unsigned long long halves[2];
  matches &= weights;
  memcpy(halves, &matches, sizeof halves);
  return (unsigned)(halves[0] * BYTE_SUM_MULTIPLIER >> 56 | (halves[1] * BYTE_SUM_MULTIPLIER >> 56)
                                                                << 8);
#endif
}

enum { BYTE_VECTOR_MAX_SUMMED_VALUE = 0xFF / BYTE_VECTOR_SIZE };

/* Returns the sum of `bytes`, none of which may exceed BYTE_VECTOR_MAX_SUMMED_VALUE. */
static inline unsigned byte_vector_sum(ByteVector bytes) {
  unsigned long long halves[2];
  memcpy(halves, &bytes, sizeof halves);
  return (unsigned)((halves[0] + halves[1]) * BYTE_SUM_MULTIPLIER >> 56);
}

#endif
