// `restrict` holds for one call only, also when inlined; and calls in tail position become loops.
#include <stdio.h>

static void add(int n, int *restrict to, const int *restrict from, const int *scale) {
  for (int i = 0; i != n; i += 1 + (to[i] & 1)  * (i + 2 < n)) to[i] += *from * *scale % 7;
}

static int sad(const unsigned char *a, const unsigned char *b, int stride) {
  int sum = 0;
  for (int y = 0; y < 8; y++)
    for (int x = 0; x < 8; x++) {
      int d = a[y * stride + x] - b[y * stride + x];
      sum += d < 0 ? -d : d;
    }
  return sum;
}

static inline __attribute__((always_inline)) int last_of(int n) {
  int squares[n], table[200];
  for (int i = 0; i < n; i++) squares[i] = table[i] = i * i;
  return squares[n - 1] + table[n / 2];
}

static unsigned gcd(unsigned a, unsigned b) { return b ? gcd(b, a % b) : a; }

// The two pointers change places from one call to the next.
static void ping(int n, int *restrict a, int *restrict b) {
  if (n == 0) return;
  int copy[n];
  copy[n - 1] = *b;
  *a += copy[n - 1] % 5 + n;
  ping(n - 1, b, a);
}

// The callee reads its caller's variable, so the frame must stay.
static int chain(int n, const int *outer) {
  int own = *outer + n;
  if (n == 0) return own + *outer;
  return chain(n - 1, &own);
}

static int not_last(int n) {
  if (n == 0) return 1;
  int kept = n;
  not_last(n - 1);
  return kept;
}

int main(void) {
  int a[2][9] = {{1, 2, 3, 4, 5, 6, 7, 8, 9}, {9, 7, 5, 3, 1, 2, 4, 6, 8}}, three = 3;
  for (int round = 0; round < 6; round++) add(9, a[round & 1], a[~round & 1], &three);
  add(9, a[0], a[1], a[1] + 1);
  add(9, a[1], a[0], a[0] + 1);
  ping(9, a[0], a[1]);
  for (int i = 0; i < 9; i++) printf("%d %d\n", a[0][i], a[1][i]);
  unsigned char picture[32 * 32];
  for (int i = 0; i < 32 * 32; i++) picture[i] = i * i / 7;
  for (int shift = 0; shift < 20; shift++) {
    int cost = sad(picture, picture + 256 + shift, 32);
    if (cost > 5000) printf("%d %d %d\n", shift, cost, last_of(shift + 1));
  }
  printf("%u %d %d\n", gcd(1071 * 13, 462 * 13), chain(10, &three), not_last(4));
}
