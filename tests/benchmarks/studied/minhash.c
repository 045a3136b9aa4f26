// Signatures for finding near duplicates: the least value of each of many hashes over a document's runs of characters.
// sizes: documents=60 longest=1500 hashes=64
// arguments: documents, hashes, prose(documents * longest), offsets(documents + 1, longest / 3, longest), ints(hashes, 1, 2000000000), ints(hashes, 0, 2000000000), zeros(documents * hashes)
#include <stdint.h>

#define RUN 5

static uint32_t hash_run(const unsigned char *p) {
  uint32_t hash = 2166136261u;
  for (int i = 0; i < RUN; i++) hash = (hash ^ p[i]) * 16777619u;
  return hash;
}

void kernel(int documents, int hashes, const unsigned char *text, const int *start, const uint32_t *factor,
            const uint32_t *offset, uint32_t *signatures) {
  for (int d = 0; d < documents; d++) {
    uint32_t *least = signatures + d * hashes;
    for (int h = 0; h < hashes; h++) least[h] = UINT32_MAX;
    for (int at = start[d]; at + RUN <= start[d + 1]; at++) {
      uint32_t run = hash_run(text + at);
      for (int h = 0; h < hashes; h++) {
        uint32_t value = run * (factor[h] | 1) + offset[h];
        value ^= value >> 15;
        if (value < least[h]) least[h] = value;
      }
    }
  }
}
