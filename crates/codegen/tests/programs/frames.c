// One function for each kind of frame, with several returns. stepper.c calls `all`.
#define FRAME(name, locals) \
  __attribute__((noinline)) static long name(long n, long a, long b, long c, long d, long e, long f) { \
    locals; \
    if (n == 1) return 0; \
    for (long i = 0; i < n; i++) { \
      a += leaf(x, b), b ^= c, c += d, d ^= e, e += f; \
      if (i == 3) return a + e; \
    } \
    return a + b + c + d + e + f; \
  }

__attribute__((noinline)) static long leaf(long *x, long value) { return *x = value; }

FRAME(plain, long x[1])
FRAME(dynamic, long x[n])
FRAME(aligned, _Alignas(64) long x[8])
FRAME(large, _Alignas(256) long x[9000])
FRAME(both, _Alignas(128) long y[15]; long x[n]; leaf(y, n))

long all(long n) {
  return plain(n, 1, 2, 3, 4, 5, 6) + dynamic(n, 1, 2, 3, 4, 5, 6) + aligned(n, 1, 2, 3, 4, 5, 6) +
         large(n, 1, 2, 3, 4, 5, 6) + both(n, 1, 2, 3, 4, 5, 6);
}
