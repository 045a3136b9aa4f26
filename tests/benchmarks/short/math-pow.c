// A gamma curve, in global arrays.
// globals: float linear[] = floats(1500), float encoded[] = floats(1500)
// arguments: 0.45f
#include <math.h>

float linear[1500], encoded[1500];

void kernel(float exponent) {
  for (int i = 0; i < 1500; i++)
    encoded[i] = powf(linear[i], exponent);
}
