// Develops a camera's linear 12-bit pixels: subtracts the black level, balances white, and applies a color matrix.
// sizes: width=1280 height=960
// arguments: shorts(3 * width * height, 0, 4096), shorts(3 * width * height, 0, 0), width, height, shorts(3, 200, 260), shorts(3, 256, 560), shorts(9, -400, 1400)
#include <stdint.h>

#define WHITE 4095

static inline int clamp(int v) { return v < 0 ? 0 : v > WHITE ? WHITE : v; }

void kernel(const uint16_t (*raw)[3], uint16_t (*out)[3], int width, int height, const uint16_t black[3],
            const uint16_t gain[3], const int16_t matrix[3][3]) {
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++, raw++, out++) {
      int camera[3];
      for (int c = 0; c < 3; c++) camera[c] = clamp(((*raw)[c] - black[c]) * gain[c] >> 8);
      for (int c = 0; c < 3; c++) {
        int sum = matrix[c][0] * camera[0] + matrix[c][1] * camera[1] + matrix[c][2] * camera[2];
        (*out)[c] = clamp((sum + 512) >> 10);
      }
    }
}
