// Runs a gated recurrent unit with 8-bit weights over the frames of a signal.
// sizes: frames=40 inputs=42 units=96
// arguments: frames, inputs, units, bytes(3 * units, 256), bytes(3 * units * inputs, 256), bytes(3 * units * units, 256), floats_in(frames * inputs, -1, 1), floats_in(units, -1, 1), floats(frames * units)
#include <math.h>
#include <stdint.h>

#define MAX_UNITS 128
#define WEIGHT_SCALE (1.0f / 1024)

static inline float sigmoid(float x) { return 0.5f + 0.5f * tanhf(0.5f * x); }

static float weigh(const int8_t *weights, int stride, const float *values, int n) {
  float sum = 0;
  for (int j = 0; j < n; j++) sum += weights[j * stride] * values[j];
  return sum;
}

void kernel(int frames, int inputs, int units, const int8_t *bias, const int8_t *input_weights,
            const int8_t *state_weights, const float *x, float *state, float *out) {
  float gates[2 * MAX_UNITS], kept[MAX_UNITS];
  int stride = 3 * units;
  for (int t = 0; t < frames; t++, x += inputs, out += units) {
    for (int i = 0; i < 2 * units; i++) {
      float sum = bias[i] + weigh(input_weights + i, stride, x, inputs);
      gates[i] = sigmoid(WEIGHT_SCALE * (sum + weigh(state_weights + i, stride, state, units)));
    }
    for (int i = 0; i < units; i++) kept[i] = gates[units + i] * state[i];
    for (int i = 0; i < units; i++) {
      int column = 2 * units + i;
      float sum = bias[column] + weigh(input_weights + column, stride, x, inputs);
      float candidate = tanhf(WEIGHT_SCALE * (sum + weigh(state_weights + column, stride, kept, units)));
      out[i] = state[i] = gates[i] * state[i] + (1 - gates[i]) * candidate;
    }
  }
}
