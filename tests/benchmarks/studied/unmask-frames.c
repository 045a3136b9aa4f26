// Unmasks the text of WebSocket frames with their four-byte keys, and notes which frames are plain ASCII.
// sizes: frames=1500 longest=2000
// arguments: frames, bytes(frames * longest, 128), offsets(frames + 1, 20, longest), bytes(4 * frames, 136), bytes(frames * longest, 0), bytes(frames, 0)
#include <stddef.h>
#include <stdint.h>

typedef struct { uint8_t key[4]; } header;

static int unmask(uint8_t *out, const uint8_t *payload, size_t length, const header *h) {
  uint8_t seen = 0;
  for (size_t i = 0; i < length; i++) {
    out[i] = payload[i] ^ h->key[i % 4];
    seen |= out[i];
  }
  return seen < 128;
}

void kernel(int frames, const uint8_t *received, const int *start, const header *headers, uint8_t *text,
            uint8_t *is_ascii) {
  for (int f = 0; f < frames; f++)
    is_ascii[f] = unmask(text + start[f], received + start[f], start[f + 1] - start[f], &headers[f]);
}
