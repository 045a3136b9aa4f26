// Kalman filters that follow the position and speed of many targets, some of which are missed in each scan.
// sizes: targets=4000 scans=60
// arguments: targets, scans, floats_in(4 * targets, 1, 2), floats(targets), floats_in(targets * scans, 10, 12), bytes(targets * scans, 12)
typedef struct { float position, speed, position_variance, speed_variance; } track;

static inline void predict(track *t, float *covariance, float dt, float noise) {
  t->position += dt * t->speed;
  t->position_variance += dt * (2 * *covariance + dt * t->speed_variance);
  *covariance += dt * t->speed_variance;
  t->speed_variance += noise * dt;
}

static inline void correct(track *t, float *covariance, float measured, float noise) {
  float inverse = 1 / (t->position_variance + noise), surprise = measured - t->position;
  float position_gain = t->position_variance * inverse, speed_gain = *covariance * inverse;
  t->position += position_gain * surprise;
  t->speed += speed_gain * surprise;
  t->speed_variance -= speed_gain * *covariance;
  t->position_variance *= 1 - position_gain;
  *covariance *= 1 - position_gain;
}

void kernel(int targets, int scans, track *tracks, float *covariance, const float *measured,
            const unsigned char *quality) {
  for (int s = 0; s < scans; s++, measured += targets, quality += targets)
    for (int i = 0; i < targets; i++) {
      predict(&tracks[i], &covariance[i], 0.1f, 0.5f);
      if (quality[i]) correct(&tracks[i], &covariance[i], measured[i], 4.0f / quality[i]);
    }
}
