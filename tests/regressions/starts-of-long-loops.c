// A long loop aligns its stores first, and reads every second element from whole vectors.
#include <stdio.h>

void halve(int n, const float *in, float *out) {
  for (int i = 0; i < n; i++) out[i] += in[2 * i] - 2 * in[2 * i + 1] + 3 * in[2 * i + 2];
}

void odd(int n, const double *in, double *out) {
  for (int i = 0; i < n; i++) out[i] += in[2 * i + 1] * i;
}

static float floats[700], float_sums[350];
static double doubles[700], double_sums[350];

int main(void) {
#pragma scoplab skip
  for (int k = 0; k < 700; k++) doubles[k] = floats[k] = k * k % 17;
  for (int start = 0; start < 17; start++) {
    halve(250 + 3 * start, floats + 1, float_sums + start);
    odd(122 + start, doubles, double_sums + start);
  }
  double floats_total = 0, doubles_total = 0;
  for (int k = 0; k < 350; k++) floats_total += float_sums[k] * k, doubles_total += double_sums[k] * k;
  printf("%.1f %.1f\n", floats_total, doubles_total);
}
