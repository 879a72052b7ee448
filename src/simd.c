#include "simd.h"

#include "hash.h"

#include <math.h>

#define LANES 2
#define NAMED(name) name##_portable
#define TARGET
#include "simd_loops.h"

/* GCC misaligns spilled AVX registers on Windows. */
#if defined(__x86_64__) && !defined(_WIN32)
#define HAVE_WIDE_VECTORS

#define LANES 4
#define NAMED(name) name##_avx2
#define TARGET __attribute__((target("avx2,fma")))
#include "simd_loops.h"

#define LANES 8
#define NAMED(name) name##_avx512
#define TARGET __attribute__((target("avx512f")))
#include "simd_loops.h"
#endif

simd_level simd_widest(void) {
#ifdef HAVE_WIDE_VECTORS
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    return __builtin_cpu_supports("avx512f") ? SIMD_AVX512 : SIMD_AVX2;
  }
#endif
  return SIMD_PORTABLE;
}

simd_kernels simd_choose(simd_level level) {
  const simd_kernels levels[] = {
      kernels_portable(),
#ifdef HAVE_WIDE_VECTORS
      kernels_avx2(),
      kernels_avx512(),
#endif
  };
  return levels[level < simd_widest() ? level : simd_widest()];
}
