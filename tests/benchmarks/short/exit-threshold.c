// The first sample above a level, in a global array.
// globals: float samples[] = planted(floats(4096), 3700, 2)
// arguments: 1.5f, zeros(1)
float samples[4096];

void kernel(float level, int *result) {
  int i;
  for (i = 0; i < 4096; i++)
    if (samples[i] > level)
      break;
  *result = i;
}
