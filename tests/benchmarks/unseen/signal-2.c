// Convolves in the frequency domain with a long response that is cut into partitions.
// sizes: frames=32 partitions=96 size=1024
// arguments: floats_in(partitions * size, -1, 1), floats_in(frames * size, -1, 1), floats_in(partitions * size, -1, 1), frames, partitions, size, floats(frames * size)
#include <string.h>

// The first and last bins of a real signal's spectrum have no imaginary part.
static void multiply_add(float *sum, const float *x, const float *h, int size) {
  sum[0] += x[0] * h[0];
  for (int i = 1; i < size - 1; i += 2) {
    sum[i] += x[i] * h[i] - x[i + 1] * h[i + 1];
    sum[i + 1] += x[i] * h[i + 1] + x[i + 1] * h[i];
  }
  sum[size - 1] += x[size - 1] * h[size - 1];
}

void kernel(const float *response, const float *spectra, float *history, int frames, int partitions, int size,
            float *out) {
  int newest = 0;
  for (int f = 0; f < frames; f++, spectra += size, out += size) {
    newest = newest ? newest - 1 : partitions - 1;
    memcpy(history + newest * size, spectra, size * sizeof *history);
    memset(out, 0, size * sizeof *out);
    for (int p = 0; p < partitions; p++)
      multiply_add(out, history + (newest + p) % partitions * size, response + p * size, size);
  }
}
