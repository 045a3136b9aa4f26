// Looks up the cross sections of neutrons by their energy, and sums them over a material's nuclides.
// sizes: n=8000 points=4096 nuclides=12
// arguments: n, doubles_in(n, 0, points - 1), offsets(points, 1, 2.2), points, doubles(nuclides * points * 5), doubles(nuclides), nuclides, doubles(5 * n)
enum { TOTAL, ELASTIC, ABSORPTION, FISSION, YIELD, REACTIONS };

static int find_interval(const int *grid, int points, double energy) {
  int low = 0, high = points - 1;
  while (high - low > 1) {
    int middle = low + (high - low) / 2;
    if (grid[middle] > energy) high = middle;
    else low = middle;
  }
  return low;
}

void kernel(int n, const double *energy, const int *grid, int points, const double (*sections)[REACTIONS],
            const double *concentration, int nuclides, double (*result)[REACTIONS]) {
  for (int p = 0; p < n; p++) {
    int i = find_interval(grid, points, energy[p]);
    double f = (energy[p] - grid[i]) / (grid[i + 1] - grid[i]);
    for (int r = 0; r < REACTIONS; r++) result[p][r] = 0;
    for (int k = 0; k < nuclides; k++) {
      const double *low = sections[k * points + i], *high = sections[k * points + i + 1];
      for (int r = 0; r < REACTIONS; r++) result[p][r] += concentration[k] * (low[r] + f * (high[r] - low[r]));
    }
  }
}
