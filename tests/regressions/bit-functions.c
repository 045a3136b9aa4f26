// GNU C's functions on bits in every width, rotations, and the loop that counts bits.
#include <stdio.h>

static const int folded[] = {__builtin_popcount(0xF0F0), __builtin_clz(1), __builtin_ctzll(1ull << 40),
                             __builtin_bswap16(0x1234)};

static unsigned left(unsigned x, unsigned n) { return x << (n & 31) | x >> (-n & 31); }
static unsigned right(unsigned x, int n) { return x >> n | x << (32 - n); }
static unsigned long wide(unsigned long x, int n) { return x << n | x >> (64 - n); }
// Not rotations: a sign is shifted in, the counts miss the width, and both counts may be 0.
static int with_sign(int x) { return (unsigned)x << 3 | x >> 29; }
static unsigned too_short(unsigned x) { return x << 3 | x >> 28; }
static unsigned exclusive(unsigned x, unsigned n) { return x << (n & 31) ^ x >> (-n & 31); }

static long ones(unsigned long x, long step) {
  long n = 5;
  for (; x; x &= x - 1) n += step;
  return n;
}

static int at_least_once(unsigned x) {
  int n = 0;
  do n++;
  while (x &= x - 1);
  return n;
}

int main(void) {
  unsigned long state = 1, sums[20] = {0};
  for (int round = 0; round < 400; round++) {
    state = state * 6364136223846793005 + 1442695040888963407;
    unsigned long x = round == 7 ? 0 : round == 8 ? -1ul : state >> round % 64 << round / 8;
    unsigned y = x;
    unsigned long results[20] = {
        __builtin_popcount(y), __builtin_popcountll(x), y ? __builtin_clz(y) : -1,
        x ? __builtin_clzl(x) : -1, y ? __builtin_ctz(y) : -1, x ? __builtin_ctzll(x) : -1,
        __builtin_ffs(y) + 100 * __builtin_ffsll(x), __builtin_parity(y) + 2 * __builtin_parityl(x),
        __builtin_bswap16(y), __builtin_bswap32(y), __builtin_bswap64(x), left(y, round),
        right(y, round % 31 + 1), wide(x, round % 63 + 1), wide(x, 13) ^ right(y, 7),
        with_sign(y) ^ too_short(y), exclusive(y, round), ones(x, -3), at_least_once(y),
        (~x & state) + (y & (y - 1))};
    for (int i = 0; i < 20; i++) sums[i] = sums[i] * 31 + results[i];
  }
  for (int i = 0; i < 20; i++) printf("%d %lx\n", i, sums[i]);
  printf("%d %d %d %d\n", folded[0], folded[1], folded[2], folded[3]);
}
