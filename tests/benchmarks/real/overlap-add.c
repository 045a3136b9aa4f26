// Unfolds the output of an inverse MDCT, windows it, and overlaps it with the frame before.
// sizes: frames=8 n=240
// arguments: frames, n, floats_in(frames * n, -1, 1), floats(n), floats(n), floats(frames * n)
typedef float real;

static void mirror(real *out, const real *saved, const real *fresh, const real *window, int n) {
  real *front = out, *back = out + n - 1;
  const real *rising = window, *falling = window + n - 1, *newer = fresh + n / 2 - 1;
  for (int i = 0; i < n / 2; i++) {
    real a = *saved++, b = *newer--;
    *front++ = a * *falling - b * *rising;
    *back-- = a * *rising + b * *falling;
    rising++;
    falling--;
  }
}

void kernel(int frames, int n, const real *blocks, const real *window, real *saved, real *pcm) {
  for (int f = 0; f < frames; f++, blocks += n, pcm += n) {
    mirror(pcm, saved, blocks, window, n);
    for (int i = 0; i < n / 2; i++)
      saved[i] = blocks[n / 2 + i];
  }
}
