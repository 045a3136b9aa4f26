// A hash in which each step needs the last.
// sizes: n=4000
// arguments: prose(n), zeros(1)
#include <stdint.h>

void kernel(const char *text, uint32_t *result) {
  uint32_t hash = 2166136261u;
  while (*text)
    hash = (hash ^ (uint8_t)*text++) * 16777619u;
  *result = hash;
}
