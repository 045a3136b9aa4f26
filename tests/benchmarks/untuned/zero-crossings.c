// The peak and the sign changes of each frame.
// sizes: frames=2000 n=1024
// arguments: frames, n, shorts(frames * n, -20000, 20000), zeros(2 * frames)
void kernel(int frames, int n, const short *pcm, int *features) {
  for (int f = 0; f < frames; f++) {
    int crossings = 0, peak = 0, previous = 0;
    for (int i = 0; i < n; i++) {
      int sample = pcm[f * n + i], size = sample < 0 ? -sample : sample;
      if ((sample < 0) != (previous < 0)) crossings++;
      if (size > peak) peak = size;
      previous = sample;
    }
    features[2 * f] = crossings;
    features[2 * f + 1] = peak;
  }
}
