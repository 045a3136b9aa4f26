// Arithmetic that C does in a wider type than its operands need.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { N = 701 };
static int16_t shorts[N], results[N];
static uint32_t words[N], counts[N];
static float reals[N], images[N];
static struct { unsigned low : 5, middle : 6; int high : 5; } fields[N];

static void show(const char *name, const void *data, size_t size) {
  uint32_t hash = 0;
  for (size_t i = 0; i < size; i++) hash = hash * 31 + ((const uint8_t *)data)[i];
  printf("%s %u\n", name, hash);
}

#define EACH(array, value) \
  for (int i = 0; i < N; i++) array[i] = value; \
  show(#value, array, sizeof array)

int main(void) {
  for (int i = 0; i < N; i++) {
    shorts[i] = (int16_t)(i < 30 ? -32768 + i : i < 60 ? 32797 - i : i < 120 ? i - 90 : i * 9973);
    words[i] = i < 32 ? 1u << i : i < 64 ? -1u >> (i - 32) : (i * 2654435761u >> i % 32) | 1u << i % 7;
    reals[i] = (i - 350) * (i % 3 == 0 ? 1e-41f : i % 3 == 1 ? 0.125f : 1234.567f);
    fields[i].low = i, fields[i].middle = i * 5, fields[i].high = i % 32 - 16;
  }
  EACH(results, shorts[i] / 3);
  EACH(results, shorts[i] / -7);
  EACH(results, shorts[i] % 10);
  EACH(results, shorts[i] / 16 + shorts[i] % 4);
  EACH(results, shorts[i] / 1001 + shorts[i] / 32767 + shorts[i] / 16384);
  EACH(results, (int8_t)shorts[i] % 26);
  EACH(results, (shorts[i] + shorts[N - 1 - i]) >> 1);
  EACH(results, fields[i].low + 3 * fields[i].middle + fields[i].high);
  EACH(counts, __builtin_clz(words[i]) + 64 * __builtin_ctz(words[i]));
  EACH(counts, words[i] << 7 | words[i] >> 25);
  EACH(images, reals[i] * 0.5);
  EACH(images, reals[i] * 0.1);
  EACH(images, reals[i] / 3.0);
  EACH(images, reals[i] * 3.0 + 1.0);
  EACH(images, sqrt(fabs(reals[i])));
  EACH(images, reals[i] > 0.1 ? reals[i] + 1.0 : -(double)reals[i]);
  EACH(images, fmax(floor(reals[i]), 2.5) + ceil(reals[i]));
  EACH(counts, (int)rint(reals[i]) + (reals[i] <= 0.125));
  return 0;
}
