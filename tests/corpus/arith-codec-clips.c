// The bit tricks with which codecs clamp, and some that only look like them.
#include <stdint.h>
#include <stdio.h>

enum { N = 90 };
static int in[N];

#define CLIP(name, T, clip)                                         \
  __attribute__((noinline)) void name(int n, T *restrict out) {     \
    for (int i = 0; i < n; i++) {                                   \
      int v = in[i];                                                \
      out[i] = clip;                                                \
    }                                                               \
  }                                                                 \
  static void show_##name(void) {                                   \
    T out[N];                                                       \
    unsigned hash = 0;                                              \
    name(N, out);                                                   \
    for (int i = 0; i < N; i++) hash = hash * 31 + out[i];          \
    printf(#name " %u\n", hash);                                    \
  }

static inline uint8_t by_returns(int v) {
  if (v & ~255) return ~v >> 31;
  return v;
}

CLIP(negated, uint8_t, v & ~255 ? -v >> 31 : v)
CLIP(returned, int, by_returns(v))
CLIP(ten_bits, uint16_t, v & ~1023 ? ~v >> 31 & 1023 : v)
CLIP(reversed, int, !(v & ~255) ? v : -v >> 31 & 255)
CLIP(unmasked, int, v & ~255 ? ~v >> 31 : v)
CLIP(other_mask, uint16_t, v & ~255 ? ~v >> 31 : v)
CLIP(with_gap, int, v & ~0x1f7 ? ~v >> 31 & 0x1f7 : v)

int main(void) {
  static const int edges[] = {-2147483647, -256, -1, 0, 8, 255, 256, 1023, 1024, 2147483647};
  for (int i = 0; i < N; i++) in[i] = i < 10 ? edges[i] : i * 97 % 1500 - 300;
  show_negated(), show_returned(), show_ten_bits(), show_reversed();
  show_unmasked(), show_other_mask(), show_with_gap();
}
