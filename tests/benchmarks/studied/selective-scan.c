// The selective scan of a state-space model: each channel's small state decays at a rate that the input chooses.
// sizes: tokens=48 channels=384 states=16
// arguments: tokens, channels, states, floats_in(tokens * channels, -1, 1), floats_in(tokens * channels, -3, 1), floats_in(channels * states, -4, -0.1), floats_in(tokens * states, -1, 1), floats_in(tokens * states, -1, 1), floats(channels), floats(channels * states), floats(tokens * channels)
#include <math.h>

static inline float softplus(float x) { return x > 20 ? x : log1pf(expf(x)); }

void kernel(int tokens, int channels, int states, const float *x, const float *delta, const float *a,
            const float *b, const float *c, const float *skip, float *state, float *y) {
  for (int t = 0; t < tokens; t++) {
    for (int d = 0; d < channels; d++) {
      float step = softplus(delta[d]), drive = step * x[d], sum = 0;
      float *h = state + d * states;
      for (int s = 0; s < states; s++) {
        h[s] = h[s] * expf(step * a[d * states + s]) + b[s] * drive;
        sum += h[s] * c[s];
      }
      y[d] = sum + skip[d] * x[d];
    }
    x += channels;
    delta += channels;
    y += channels;
    b += states;
    c += states;
  }
}
