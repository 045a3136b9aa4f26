// Squared distances between two sets of points, on flat arrays.
// sizes: m=1000 n=1000 d=128
// arguments: m, n, d, floats(m * d), floats(n * d), floats(m * n)
void kernel(int m, int n, int d, float *P, float *Q, float *D) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      for (int l = 0; l < d; l++)
        D[i * n + j] += (P[i * d + l] - Q[j * d + l]) * (P[i * d + l] - Q[j * d + l]);
}
