/* Hashes of numbers. Saved curves hold them, so they cannot change. */
#ifndef FUNKERN_HASH_H
#define FUNKERN_HASH_H

#include <stdint.h>

/* Round numbers differ only in their high bits: the shifts carry those down. */
static inline uint64_t scramble(uint64_t x) {
  x = (x ^ (x >> 32U)) * UINT64_C(0x9E3779B97F4A7C15);
  x = (x ^ (x >> 29U)) * UINT64_C(0xD1B54A32D192ED03);
  return x ^ (x >> 32U);
}

/* Adding zero makes -0 and 0 the same. */
static inline uint64_t bits_of(double x) {
  const union {
    double number;
    uint64_t bits;
  } both = {x + 0.0};
  return both.bits;
}

#endif
