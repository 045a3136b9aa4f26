// Shortest distances between all pairs of nodes.
// sizes: n=2800
// arguments: n, ints(n * n, 1, 1000)
void kernel(int n, int D[restrict n][n]) {
  for (int via = 0; via < n; via++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        D[i][j] = D[i][j] < D[i][via] + D[via][j] ? D[i][j] : D[i][via] + D[via][j];
}
