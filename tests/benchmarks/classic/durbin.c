// Durbin's recursion for the Yule-Walker equations of the autocorrelations r.
// sizes: n=2000
// arguments: n, doubles_in(n, 0, 0.001), doubles(n)
void kernel(int n, double r[restrict n], double y[restrict n]) {
  double next[n];
  double error = 1, reflection = -r[0];
  y[0] = reflection;
  for (int k = 1; k < n; k++) {
    error *= 1 - reflection * reflection;
    double dot = 0;
    for (int i = 0; i < k; i++)
      dot += r[k - 1 - i] * y[i];
    reflection = -(r[k] + dot) / error;
    for (int i = 0; i < k; i++)
      next[i] = y[i] + reflection * y[k - 1 - i];
    for (int i = 0; i < k; i++)
      y[i] = next[i];
    y[k] = reflection;
  }
}
