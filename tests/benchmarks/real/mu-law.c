// Compresses telephone samples to a sign, a segment and four bits.
// sizes: frames=25 n=160
// arguments: frames, n, shorts(frames * n, -32768, 32768), bytes(frames * n, 0)
#include <stdint.h>

enum { BIAS = 132, LIMIT = 32635 };

static inline int segment_of(int magnitude) {
  int segment = 0;
  magnitude >>= 7;
  if (magnitude & 0xf0) { magnitude >>= 4; segment += 4; }
  if (magnitude & 0x0c) { magnitude >>= 2; segment += 2; }
  if (magnitude & 0x02) segment += 1;
  return segment;
}

static uint8_t compress(int sample) {
  int sign = 0;
  if (sample < 0) {
    sample = -sample;
    sign = 0x80;
  }
  if (sample > LIMIT) sample = LIMIT;
  sample += BIAS;
  int segment = segment_of(sample);
  return ~(sign | segment << 4 | (sample >> (segment + 3) & 15));
}

void kernel(int frames, int n, const int16_t *pcm, uint8_t *packet) {
  for (int f = 0; f < frames; f++)
    for (int i = 0; i < n; i++)
      *packet++ = compress(*pcm++);
}
