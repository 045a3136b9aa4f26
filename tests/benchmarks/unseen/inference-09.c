// Runs a GRU with int8 weights and float state over the frames of a speech signal.
// sizes: frames=80 inputs=48 units=96
// arguments: frames, inputs, units, floats_in(frames * inputs, -1, 1), bytes(3 * units * inputs, 256), bytes(3 * units * units, 256), floats_in(3 * units, -0.5, 0.5), floats((frames + 1) * units)
#include <math.h>
#include <stdint.h>

#define MAX_UNITS 128
#define WEIGHT_SCALE (1.0f / 1024)

static inline float sigmoid(float x) { return 1.0f / (1.0f + expf(-x)); }

// The weights of one input are adjacent.
static void project(float *out, const int8_t *weights, int outputs, const float *x, int inputs) {
  for (int i = 0; i < outputs; i++) out[i] = 0.0f;
  for (int j = 0; j < inputs; j++) {
    const int8_t *w = &weights[j * outputs];
    for (int i = 0; i < outputs; i++) out[i] += w[i] * x[j];
  }
  for (int i = 0; i < outputs; i++) out[i] *= WEIGHT_SCALE;
}

void kernel(int frames, int inputs, int units, const float *features, const int8_t *input_weights,
            const int8_t *recurrent_weights, const float *bias, float *states) {
  float fresh[3 * MAX_UNITS], recurrent[3 * MAX_UNITS];
  for (int t = 0; t < frames; t++) {
    const float *h = states + t * units;
    float *next = states + (t + 1) * units;
    project(fresh, input_weights, 3 * units, features + t * inputs, inputs);
    project(recurrent, recurrent_weights, 3 * units, h, units);
    for (int i = 0; i < units; i++) {
      float update = sigmoid(fresh[i] + recurrent[i] + bias[i]);
      float reset = sigmoid(fresh[units + i] + recurrent[units + i] + bias[units + i]);
      float candidate = tanhf(fresh[2 * units + i] + reset * recurrent[2 * units + i] + bias[2 * units + i]);
      next[i] = update * h[i] + (1.0f - update) * candidate;
    }
  }
}
