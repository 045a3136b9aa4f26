// flags: --force --threads
// Reductions under conditions, through helpers and temporaries, and on narrow types.
#include <stdio.h>

enum { N = 70001 };
static int a[N], b[N], c[N];
static unsigned char bytes[N];

static int smaller(int x, int y) { return x < y ? x : y; }
static int larger(int x, int y) {
  if (x > y) return x;
  return y;
}
static int add(int x, int y) { return x + y; }

#define KERNEL(name, type, first, body) \
  type name(int n) {                    \
    type x = first;                     \
    for (int i = 0; i < n; i++) {       \
      body                              \
    }                                   \
    return x;                           \
  }

KERNEL(filtered, int, 1 << 30, if (c[i] && a[i] < x) x = a[i];)
KERNEL(filtered_last, int, 1 << 30, if (a[i] < x && c[i]) x = a[i];)
KERNEL(divides, int, -1000, if (a[i] > x && 1000 / (a[i] + 1000) < 5) x = a[i];)
KERNEL(skipping, int, -5000, if (!c[i] || a[i] <= x) continue; x = a[i];)
KERNEL(helped, int, 9999, x = smaller(smaller(b[i], x), a[i]);)
KERNEL(returning, int, -9999, x = larger(a[i], x);)
KERNEL(added, int, 7, x = add(a[i], x);)
KERNEL(chosen, int, 7, x = c[i] ? x + a[i] : x - 1;)
KERNEL(widened, int, 7, x += (long)a[i] * 4294967299;)
KERNEL(through_unsigned, int, 7, x += 3u * a[i];)
KERNEL(old, unsigned, 3, unsigned before = x; x = before * (2 * a[i] + 1);)
KERNEL(brightest, unsigned char, 0, if (bytes[i] > x) x = bytes[i];)
KERNEL(wrapping, short, 5, x += a[i];)

int main(void) {
  unsigned seed = 1;
  for (int i = 0; i < N; i++) {
    seed = seed * 1103515245 + 12345;
    a[i] = (int)(seed >> 8) % 2001 - 1000;
    b[i] = (int)(seed >> 12) % 3001 - 1200;
    c[i] = seed >> 20 & 1;
    bytes[i] = (seed >> 16) % 251;
  }
  for (int n = 0; n <= N; n = n < 100 ? n * 3 + 1 : n + 69880)
    printf("%d %d %d %d %d %d %d %d %d %d %u %d %d\n", filtered(n), filtered_last(n), divides(n),
           skipping(n), helped(n), returning(n), added(n), chosen(n), widened(n),
           through_unsigned(n), old(n), brightest(n), wrapping(n));
}
