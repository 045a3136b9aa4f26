// Scores frames of speech features against mixtures of diagonal Gaussians, by each mixture's best component.
// sizes: frames=16 mixtures=300 components=16 dimension=39
// arguments: frames, mixtures, components, dimension, floats_in(frames * dimension, -2, 2), floats_in(mixtures * components * dimension, -2, 2), floats_in(mixtures * components * dimension, 0.1, 1), floats_in(mixtures * components, -30, -10), floats(frames * mixtures)
#include <float.h>

static float log_density(const float *x, const float *mean, const float *precision, int dimension, float constant) {
  float score = constant;
  for (int i = 0; i < dimension; i++) {
    float difference = x[i] - mean[i];
    score -= difference * difference * precision[i];
  }
  return score;
}

void kernel(int frames, int mixtures, int components, int dimension, const float *features, const float *means,
            const float *precisions, const float *constants, float *scores) {
  for (int f = 0; f < frames; f++)
    for (int m = 0; m < mixtures; m++) {
      float best = -FLT_MAX;
      for (int g = m * components; g < (m + 1) * components; g++) {
        float score = log_density(features + f * dimension, means + g * dimension, precisions + g * dimension,
                                  dimension, constants[g]);
        if (score > best) best = score;
      }
      scores[f * mixtures + m] = best;
    }
}
