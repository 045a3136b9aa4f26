// Finds the peaks of each spectrum in decibels, and refines their frequencies and levels with a parabola.
// sizes: frames=400 bins=1025 most=100
// arguments: frames, bins, most, floats_in(frames * bins, -90, -10), -16.0, 21.5, floats(2 * frames * most), zeros(frames)
typedef struct { float frequency, level; } peak;

static int find_peaks(const float *level, int bins, float lowest, float bin_width, peak *peaks, int most) {
  int count = 0;
  for (int k = 1; k < bins - 1 && count < most; k++) {
    float left = level[k - 1], middle = level[k], right = level[k + 1];
    if (middle > lowest && middle > left && middle >= right) {
      float rise = middle - left, fall = middle - right;
      float offset = 0.5f * (rise - fall) / (rise + fall);
      peaks[count].frequency = (k + offset) * bin_width;
      peaks[count].level = middle + 0.25f * (rise - fall) * offset;
      count++;
    }
  }
  return count;
}

void kernel(int frames, int bins, int most, const float *spectra, double lowest, double bin_width, peak *peaks,
            int *counts) {
  for (int f = 0; f < frames; f++)
    counts[f] = find_peaks(spectra + f * bins, bins, lowest, bin_width, peaks + f * most, most);
}
