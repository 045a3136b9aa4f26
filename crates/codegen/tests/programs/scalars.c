// Scalar code that leans on the optimizer and the register allocator.
#include <limits.h>
#include <math.h>
#include <stdio.h>

#define EACH(i, n) for (int i = 0; i < n; i++)
#define COUNT(array) (int)(sizeof array / sizeof *array)

static unsigned long hash;
static void mix(unsigned long value) { hash = (hash ^ hash >> 31) * 1000003 + value; }
static void report(const char *name) { printf("%s %lx\n", name, hash); }

long samples[] = {0, 1, -1, 6, 7, -7, 640, 641, 1000000007, INT_MAX, INT_MIN + 1, UINT_MAX, LONG_MAX, LONG_MIN + 1, -123456789012345};

#define BY(x, d) mix(x / d), mix(x % d)
#define DIVIDE(T) \
  EACH(i, COUNT(samples)) { \
    T x = samples[i]; \
    BY(x, 1), BY(x, 2), BY(x, 3), BY(x, 7), BY(x, 10), BY(x, 14), BY(x, 64), BY(x, 641), BY(x, INT_MAX); \
    BY(x, (T)-1), BY(x, (T)-5), BY(x, (T)-8), BY(x, (T)0x7000000000000001), BY(x, (T)(i + 2)); \
    mix((double)x / 4), mix((long)((float)x / 4)), mix(x >> i), mix((unsigned long)fabs(x * 0.99)); \
  } \
  report(#T);

static void comparisons(void) {
  double values[] = {NAN, -INFINITY, -0.0, 0.0, 1.5};
  EACH(i, 5) EACH(j, 5) {
    double a = values[i], b = values[j];
    mix((a < b) + 2 * (a <= b) + 4 * (a == b) + 8 * (a != b) + 16 * !(a > b) + 32 * !(a >= b));
    mix(signbit(a < b ? a : b) != 0), mix(isnan(a >= b ? a : b) != 0), mix(fmax(a, b) > 1), mix((i < j ? a : b) > 1);
    if (a == b || !(a < b) && i != 3) mix(1);
  }
  report("comparisons");
}

// More values than registers go round the loop, changing places as they do.
#define ROTATE(T) { \
    T a = 1, b = 2, c = 3, d = 4, e = 5, f = 6, g = 7, h = 8, i = 9, j = 10; \
    T k = 11, l = 12, m = 13, n = 14, o = 15, p = 16, q = 17, r = 18, s = 19, t = 20; \
    for (long round = 0; round < samples[6]; round++) { \
      T first = a; \
      a = b, b = c, c = d, d = e, e = f, f = g, g = h, h = i, i = j, j = k, k = l, l = m, m = n; \
      n = o, o = p, p = q, q = r, r = s, s = t, t = first; \
      if (round % 37 == 0) c += fmod(round, 5), first = e, e = q, q = first; \
    } \
    mix(a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + 10 * j + 11 * k + 12 * l); \
    mix(m + 2 * n + 3 * o + 4 * p + 5 * q + 6 * r + 7 * s + 8 * t); \
  }

void counters(int n, unsigned u, unsigned long big, int *cells) {
  int i;
  for (i = n; i >= -3; i -= 4) mix(i);
  mix(i);
  for (i = 1; i <= n; i += 3) mix(i);
  mix(i);
  for (unsigned k = u; k != 2; k++) mix(k);
  for (unsigned k = u; k > UINT_MAX - 9; k--) mix(k);
  for (unsigned long k = 0; k < big; k++) if (k > 4) break; else mix(k);
  for (int *p = cells + 1; p < cells + n; p++) *p += p[-1];
  for (int k = 0; k < n; k++) cells[3] += cells[k];
  for (long k = INT_MAX - 2L; k < INT_MAX + (long)n; k++) mix((int)k), mix((int)k / 4), mix((5 - (k & 7)) / 2);
  for (i = n + 1; i != 0; i++) if (i > 20) break; else mix(i);
  for (i = 0; i != n; i += 2) if (i > 20) break; else mix(i);
  do mix(cells[n]); while (++n < 3);
}

// Early exits, short circuits and updates in place.
int search(int n, const unsigned char *keys, int *counts, int wanted) {
  int i = 0;
  EACH(k, n) counts[keys[k] % 4] -= k, counts[4] ^= 5;
  while (i < n && keys[i] != wanted && (i < 3 || counts[keys[i] % 4] & 1)) i++;
  if (i < n && keys[i] > 100 || wanted == 98) mix(i); else mix(-i);
  EACH(k, n) if (keys[k] == wanted + 1) return k * 3;
  EACH(k, n) switch (keys[k]) {
    case 97: mix(1);
    case 98: mix(2); break;
    case 99: continue;
    default: mix(4);
    case 120: case 101: if (k > 6) return -k;
  }
  return counts[4];
}

int main(void) {
  DIVIDE(int) DIVIDE(unsigned) DIVIDE(long) DIVIDE(unsigned long)
  comparisons();
  ROTATE(long) ROTATE(double)
  report("rotation");
  int cells[12] = {1, 2, 3, 4, 5, 6};
  EACH(n, 11) counters(n, UINT_MAX - n, -1, cells);
  report("counters");
  EACH(n, 12) EACH(k, 7) mix(search(n, (const unsigned char *)"xbbdcaxaecqf", cells, 96 + k));
  report("search");
}
