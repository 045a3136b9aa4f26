// The first lags of each frame, for linear prediction.
// sizes: frames=100 n=4096
// arguments: frames, n, floats(frames * n), doubles(frames * 12)
void kernel(int frames, int n, const float *data, double *result) {
  for (int f = 0; f < frames; f++, data += n, result += 12)
    for (int lag = 0; lag < 12; lag++) {
      double sum = 0;
      for (int i = lag; i < n; i++) sum += (double)data[i] * data[i - lag];
      result[lag] = sum;
    }
}
