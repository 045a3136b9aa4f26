// Tables that fit a few registers, of each type and of sizes around those of vectors; products of
// bytes with and without signs; and work under conditions that few elements meet.
#include <stdint.h>
#include <stdio.h>

#define N 203
static uint8_t bytes[N], others[N];
static uint64_t hash;

static void mix(uint64_t value) { hash = (hash ^ value) * 1099511628211u + 1; }

#define LOOKUP(name, known, result, type, entries, subscript)                        \
  static type known[entries], result[N];                                             \
  __attribute__((noinline)) void name##_fixed(int n, const uint8_t *restrict in) {   \
    for (int i = 0; i < n; i++) result[i] = known[subscript];                        \
  }                                                                                  \
  __attribute__((noinline)) void name##_given(int n, const uint8_t *in,              \
                                              const type *table, type *out) {        \
    for (int i = 0; i < n; i++) out[i] = table[subscript];                           \
  }                                                                                  \
  static void name(void) {                                                           \
    for (int i = 0; i < entries; i++) known[i] = (type)(i * 7919 % 251 - 99);        \
    name##_fixed(N, bytes);                                                          \
    for (int i = 0; i < N; i++) mix((int64_t)result[i]);                             \
    name##_given(N, others, known, result);                                          \
    for (int i = 0; i < N; i++) mix((int64_t)result[i]);                             \
    printf("%s %llx\n", #name, (unsigned long long)hash);                            \
  }

LOOKUP(five_bytes, five_bytes_table, five_bytes_out, int8_t, 5, in[i] % 5)
LOOKUP(nibbles, nibbles_table, nibbles_out, uint8_t, 16, in[i] >> 4)
LOOKUP(shifted_bytes, shifted_bytes_table, shifted_bytes_out, uint8_t, 70, (in[i] & 63) + 6)
LOOKUP(all_bytes, all_bytes_table, all_bytes_out, int8_t, 256, in[i])
LOOKUP(signed_bytes, signed_bytes_table, signed_bytes_out, uint8_t, 256, (int8_t)in[i] + 128)
LOOKUP(few_shorts, few_shorts_table, few_shorts_out, int16_t, 11, in[i] % 11)
LOOKUP(many_shorts, many_shorts_table, many_shorts_out, uint16_t, 128, in[i] >> 1)
LOOKUP(few_floats, few_floats_table, few_floats_out, float, 6, in[i] % 6)
LOOKUP(many_ints, many_ints_table, many_ints_out, int32_t, 64, in[i] & 63)
LOOKUP(doubles, doubles_table, doubles_out, double, 16, in[i] & 15)

#define DOT(name, left, right, total)                                         \
  __attribute__((noinline)) total name(int n, const left *a, const right *b) { \
    total sum = 0;                                                            \
    for (int i = 0; i < n; i++) sum += a[i] * b[i];                           \
    return sum;                                                               \
  }

DOT(mixed, uint8_t, int8_t, int)
DOT(both_signed, int8_t, int8_t, int64_t)
DOT(both_unsigned, uint8_t, uint8_t, int64_t)

__attribute__((noinline)) void rarely(int n, const uint8_t *in, float *restrict x, float *restrict y) {
  for (int i = 0; i < n; i++)
    if (in[i] > 252) {
      x[i] = (x[i] + 3) / (y[i] + 2);
      if (in[i] & 1) y[i] = x[i] * 5;
    }
}

int main(void) {
  static float x[N], y[N];
  for (int i = 0; i < N; i++) bytes[i] = i * 151 + i / 7, others[i] = 255 - i * i;
  five_bytes(), nibbles(), shifted_bytes(), all_bytes(), signed_bytes();
  few_shorts(), many_shorts(), few_floats(), many_ints(), doubles();
  printf("%d %lld %lld\n", mixed(N, bytes, (int8_t *)others),
         (long long)both_signed(N, (int8_t *)bytes, (int8_t *)others),
         (long long)both_unsigned(N, bytes, others));
  rarely(N, bytes, x, y);
  for (int i = 0; i < N; i++) mix((int64_t)(x[i] * 2 + y[i] * 8));
  printf("%llx\n", (unsigned long long)hash);
  return 0;
}
