// Decodes the coefficients of 4x4 blocks with an adaptive binary range decoder.
// sizes: length=65536 blocks=6000
// arguments: bytes(length, 255), length, blocks, shorts(16 * blocks, 0, 0), bytes(blocks, 1), 12, 17
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct {
  const uint8_t *next, *end;
  uint32_t range, code;
} decoder_t;

static const uint8_t zigzag[16] = {0, 1, 4, 8, 5, 2, 3, 6, 9, 12, 13, 10, 7, 11, 14, 15};
static const uint8_t band_of[16] = {0, 1, 2, 3, 3, 4, 4, 4, 5, 5, 5, 5, 6, 6, 6, 7};

static inline int read_bit(decoder_t *d, unsigned probability) {
  uint32_t split = (d->range >> 12) * probability;
  int bit = d->code >= split;
  if (bit) {
    d->code -= split;
    d->range -= split;
  } else {
    d->range = split;
  }
  while (d->range < 1u << 24) {
    d->code = d->code << 8 | (d->next < d->end ? *d->next++ : 0);
    d->range <<= 8;
  }
  return bit;
}

static inline int read_adaptive(decoder_t *d, uint16_t *p) {
  int bit = read_bit(d, *p);
  if (bit) *p -= *p >> 7;
  else *p += (4096 - *p) >> 7;
  return bit;
}

void kernel(const uint8_t *data, size_t length, int blocks, int16_t *coef, uint8_t *ends, int dc_step, int ac_step) {
  decoder_t d = {data + 4, data + length, 0xffffffffu, 0};
  uint16_t model[8][3][4];
  for (int i = 0; i < 4; i++) d.code = d.code << 8 | data[i];
  for (int band = 0; band < 8; band++) {
    for (int context = 0; context < 3; context++) {
      uint16_t *p = model[band][context];
      p[0] = 200 + 60 * band, p[1] = 2300 - 400 * context, p[2] = 2800, p[3] = 2400;
    }
  }
  for (int b = 0; b < blocks; b++, coef += 16) {
    int i, context = 0;
    memset(coef, 0, 16 * sizeof *coef);
    for (i = 0; i < 16; i++) {
      uint16_t *p = model[band_of[i]][context];
      if ((context || !i) && !read_adaptive(&d, p)) break;
      context = read_adaptive(&d, p + 1);
      if (!context) continue;
      int level = 1;
      if (read_adaptive(&d, p + 2)) {
        context = level = 2;
        while (level < 20 && read_adaptive(&d, p + 3)) level++;
      }
      coef[zigzag[i]] = (read_bit(&d, 2048) ? -level : level) * (i ? ac_step : dc_step);
    }
    ends[b] = i;
  }
}
