// Undoes the PNG row filters (none, sub, up, average, Paeth) of an RGB image.
// sizes: width=640 height=480
// arguments: 3 * width, height, 3, bytes(height, 5), bytes(3 * width * height, 256), bytes(3 * width * (height + 1), 1)
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { FILTER_NONE, FILTER_SUB, FILTER_UP, FILTER_AVERAGE, FILTER_PAETH };

static int paeth(int left, int up, int corner) {
  int to_left = abs(up - corner), to_up = abs(left - corner), to_corner = abs(left + up - 2 * corner);
  if (to_left <= to_up && to_left <= to_corner) return left;
  return to_up <= to_corner ? up : corner;
}

static void unfilter_row(uint8_t *row, const uint8_t *raw, const uint8_t *prior, size_t length, size_t bpp, int type) {
  size_t i;
  switch (type) {
    case FILTER_NONE:
      memcpy(row, raw, length);
      break;
    case FILTER_SUB:
      for (i = 0; i < bpp; i++) row[i] = raw[i];
      for (; i < length; i++) row[i] = raw[i] + row[i - bpp];
      break;
    case FILTER_UP:
      for (i = 0; i < length; i++) row[i] = raw[i] + prior[i];
      break;
    case FILTER_AVERAGE:
      for (i = 0; i < bpp; i++) row[i] = raw[i] + (prior[i] >> 1);
      for (; i < length; i++) row[i] = raw[i] + ((row[i - bpp] + prior[i]) >> 1);
      break;
    case FILTER_PAETH:
      for (i = 0; i < bpp; i++) row[i] = raw[i] + prior[i];
      for (; i < length; i++) row[i] = raw[i] + paeth(row[i - bpp], prior[i], prior[i - bpp]);
      break;
  }
}

// The first row of `image` is the row of zeros above the picture.
void kernel(size_t row_bytes, int height, int bpp, const uint8_t *types, const uint8_t *raw, uint8_t *image) {
  for (int y = 0; y < height; y++, raw += row_bytes, image += row_bytes)
    unfilter_row(image + row_bytes, raw, image, row_bytes, bpp, types[y]);
}
