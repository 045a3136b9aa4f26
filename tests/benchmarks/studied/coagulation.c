// Coagulation of droplets in parcels of air: the rates at which collisions fill and empty each bin of size.
// sizes: parcels=400 bins=64
// arguments: parcels, bins, 0.001, doubles(bins * bins), doubles(parcels * bins), doubles(bins)
static void find_rates(int bins, double collision[bins][bins], const double *number, double *rate) {
  for (int k = 0; k < bins; k++) {
    double gain = 0, loss = 0;
    for (int i = 0; i < k; i++) gain += collision[i][k - 1 - i] * number[i] * number[k - 1 - i];
    for (int i = 0; i < bins; i++) loss += collision[k][i] * number[i];
    rate[k] = 0.5 * gain - number[k] * loss;
  }
}

void kernel(int parcels, int bins, double dt, double collision[bins][bins], double number[parcels][bins],
            double *rate) {
  for (int p = 0; p < parcels; p++) {
    find_rates(bins, collision, number[p], rate);
    for (int k = 0; k < bins; k++) number[p][k] += dt * rate[k];
  }
}
