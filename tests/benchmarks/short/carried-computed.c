// Keeps a computed value for the next iteration.
// sizes: n=1500
// arguments: n, doubles(n), doubles(n), doubles(n)
void kernel(int n, const double *restrict density, const double *restrict speed, double *restrict net) {
  double inflow = 0;
  for (int i = 0; i < n; i++) {
    double outflow = density[i] * speed[i];
    net[i] = inflow + outflow;
    inflow = outflow;
  }
}
