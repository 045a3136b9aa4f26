// Finds the minimizers of a DNA sequence: the least hash of canonical k-mers in each window.
// sizes: length=200000
// arguments: bytes(length, 4), length, 19, 10, longs(length / 2, 0, 0), zeros(length / 2), length / 2, zeros(1)
#include <stdint.h>

#define MAX_WINDOW 256

typedef struct {
  uint64_t hash;
  uint32_t position;
} seed_t;

static inline uint64_t mix(uint64_t x) {
  x = (x ^ x >> 31) * 0x9e3779b97f4a7c15u;
  x = (x ^ x >> 29) * 0xbf58476d1ce4e5b9u;
  return x ^ x >> 32;
}

// Bases are 0 to 3. Any other value is unknown and starts a new k-mer.
void kernel(const uint8_t *bases, int length, int k, int w, uint64_t *hashes, uint32_t *positions, int capacity,
            int *found) {
  const uint64_t mask = ((uint64_t)1 << 2 * k) - 1;
  uint64_t forward = 0, reverse = 0;
  seed_t ring[MAX_WINDOW], least = {UINT64_MAX, 0};
  int valid = 0, slot = 0, least_slot = 0, n = 0;
  for (int j = 0; j < w; j++) ring[j] = least;
  for (int i = 0; i < length && n < capacity; i++) {
    seed_t seed = {UINT64_MAX, 0};
    uint64_t c = bases[i];
    if (c < 4) {
      forward = (forward << 2 | c) & mask;
      reverse = reverse >> 2 | (3 - c) << 2 * (k - 1);
      if (++valid >= k) {
        int strand = reverse < forward;
        seed.hash = mix(strand ? reverse : forward);
        seed.position = (uint32_t)i << 1 | strand;
      }
    } else {
      valid = 0;
    }
    ring[slot] = seed;
    if (seed.hash <= least.hash) {
      least = seed;
      least_slot = slot;
    } else if (slot == least_slot) {
      least = seed;
      for (int j = 0; j < w; j++)
        if (ring[j].hash < least.hash) least = ring[j], least_slot = j;
    }
    if (valid >= k + w - 1 && (!n || positions[n - 1] != least.position)) {
      hashes[n] = least.hash;
      positions[n++] = least.position;
    }
    if (++slot == w) slot = 0;
  }
  *found = n;
}
