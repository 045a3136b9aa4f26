// Branches as a translator from Fortran writes them.
// sizes: n=2000
// arguments: n, doubles_in(n, -1, 1), doubles(n), doubles(n)
void kernel(int n, const double *restrict s, double *restrict u, double *restrict v) {
  for (int i = 0; i < n; ++i) {
    if (s[i] < -0.5) goto L20;
    if (s[i] > 0.5) goto L30;
    u[i] = s[i] * s[i];
    goto L40;
  L20:
    u[i] = -s[i];
  L30:
    v[i] += u[i];
  L40:;
  }
}
