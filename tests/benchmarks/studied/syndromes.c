// The Reed-Solomon syndromes of a broadcast's packets, through tables of logarithms in the field of 256 elements.
// sizes: packets=300 length=204 roots=16
// arguments: packets, length, roots, bytes(packets * length, 256), bytes(packets * roots, 0), bytes(packets, 0)
#include <stdint.h>

typedef struct { uint8_t power[512], logarithm[256]; } field;

static void build_field(field *f, unsigned polynomial) {
  unsigned element = 1;
  for (int i = 0; i < 255; i++) {
    f->power[i] = f->power[i + 255] = element;
    f->logarithm[element] = i;
    element <<= 1;
    if (element & 256) element ^= polynomial;
  }
}

void kernel(int packets, int length, int roots, const uint8_t *data, uint8_t *syndromes, uint8_t *damaged) {
  field f;
  build_field(&f, 0x11d);
  for (int p = 0; p < packets; p++, data += length, syndromes += roots) {
    for (int r = 0; r < roots; r++) syndromes[r] = data[0];
    for (int i = 1; i < length; i++)
      for (int r = 0; r < roots; r++)
        syndromes[r] = syndromes[r] ? data[i] ^ f.power[f.logarithm[syndromes[r]] + r] : data[i];
    int any = 0;
    for (int r = 0; r < roots; r++) any |= syndromes[r];
    damaged[p] = any != 0;
  }
}
