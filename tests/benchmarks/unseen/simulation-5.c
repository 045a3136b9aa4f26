// Mixes heat implicitly down each column of an ocean, whose depth varies, with a tridiagonal solver.
// sizes: columns=5000 levels=50
// arguments: columns, ints(columns, levels / 2, levels + 1), doubles_in(columns * levels, 0.01, 1), doubles_in(levels, 1, 4), 0.8, doubles_in(columns * levels, 2, 25)
#define MAX_LEVELS 64

static void mix_column(double *t, const double *diffusivity, int stride, int depth, const double *thickness,
                       double dt) {
  double upper[MAX_LEVELS], above = 0;
  for (int k = 0; k < depth; k++) {
    double below = k + 1 < depth ? 2 * dt * diffusivity[k * stride] / (thickness[k] + thickness[k + 1]) : 0;
    double pivot = thickness[k] + above + below, right = thickness[k] * t[k * stride];
    if (k > 0) {
      pivot -= above * upper[k - 1];
      right += above * t[(k - 1) * stride];
    }
    upper[k] = below / pivot;
    t[k * stride] = right / pivot;
    above = below;
  }
  for (int k = depth - 2; k >= 0; k--) t[k * stride] += upper[k] * t[(k + 1) * stride];
}

void kernel(int columns, const int *depth, const double *diffusivity, const double *thickness, double dt,
            double *temperature) {
  for (int c = 0; c < columns; c++) mix_column(temperature + c, diffusivity + c, columns, depth[c], thickness, dt);
}
