// A compressor: follows the loudest channel's envelope and turns all channels down above a threshold.
// sizes: frames=144000 channels=2
// arguments: floats_in(frames * channels, -1, 1), frames, channels, 0.2f, 0.02f, 0.85f, 4.0f, floats(1)
#include <math.h>

void kernel(float *samples, int frames, int channels, float attack, float release, float threshold, float ratio,
            float *state) {
  float envelope = *state;
  for (int i = 0; i < frames; i++, samples += channels) {
    float peak = 0;
    for (int c = 0; c < channels; c++)
      if (fabsf(samples[c]) > peak) peak = fabsf(samples[c]);
    envelope += (peak > envelope ? attack : release) * (peak - envelope);
    float gain = 1;
    if (envelope > threshold) gain = (threshold + (envelope - threshold) / ratio) / envelope;
    for (int c = 0; c < channels; c++) samples[c] *= gain;
  }
  *state = envelope;
}
