// Doubles a chroma plane in both directions with a triangle filter, as a JPEG decoder does.
// sizes: width=160 height=24
// arguments: bytes(width * height, 256), width, height, bytes(4 * width * height, 0)
typedef unsigned char sample;

static void upsample_row(sample *out, const sample *near, const sample *far, unsigned width) {
  int current = 3 * *near++ + *far++, last = current;
  for (unsigned remaining = width - 1; remaining > 0; remaining--) {
    int next = 3 * *near++ + *far++;
    *out++ = (sample)((3 * current + last + 8) >> 4);
    *out++ = (sample)((3 * current + next + 7) >> 4);
    last = current;
    current = next;
  }
  *out++ = (sample)((3 * current + last + 8) >> 4);
  *out = (sample)((4 * current + 7) >> 4);
}

void kernel(const sample *in, unsigned width, unsigned height, sample *out) {
  for (unsigned y = 0; y < height; y++) {
    const sample *row = in + y * width;
    upsample_row(out + 4 * y * width, row, y > 0 ? row - width : row, width);
    upsample_row(out + (4 * y + 2) * width, row, y + 1 < height ? row + width : row, width);
  }
}
