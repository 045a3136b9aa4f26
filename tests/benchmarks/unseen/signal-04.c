// Lossless audio decoding: restores samples from linear-prediction residuals and undoes mid/side stereo.
// sizes: frames=20 block=4096
// arguments: frames, block, ints(2 * frames * block, -2000, 2000), ints(2 * frames, 4, 13), ints(2 * frames * 32, -330, 330), 12, zeros(2 * block), shorts(2 * frames * block, 0, 0)
#include <stdint.h>

#define MAX_ORDER 32

static void restore_signal(int32_t *data, const int32_t *residual, int n, const int32_t *coefs, int order, int shift) {
  for (int i = 0; i < order; i++) data[i] = residual[i];
  for (int i = order; i < n; i++) {
    int64_t prediction = 0;
    for (int j = 0; j < order; j++) prediction += (int64_t)coefs[j] * data[i - j - 1];
    data[i] = residual[i] + (int32_t)(prediction >> shift);
  }
}

void kernel(int frames, int block, const int32_t *residual, const int32_t *orders, const int32_t *coefs, int shift,
            int32_t *work, int16_t *pcm) {
  int32_t *channel[2] = {work, work + block};
  for (int f = 0; f < frames; f++) {
    for (int c = 0; c < 2; c++) {
      restore_signal(channel[c], residual, block, coefs, *orders++, shift);
      residual += block;
      coefs += MAX_ORDER;
    }
    for (int i = 0; i < block; i++) {
      int32_t side = channel[1][i], mid = channel[0][i] * 2 + (side & 1);
      *pcm++ = (int16_t)((mid + side) >> 1);
      *pcm++ = (int16_t)((mid - side) >> 1);
    }
  }
}
