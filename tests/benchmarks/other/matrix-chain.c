// The cheapest way to multiply a chain of matrices, by length of the subchain.
// sizes: n=1200
// arguments: n, ints(n + 1, 2, 40), zeros(n * n)
void kernel(int n, const int *size, int cost[n][n]) {
  for (int length = 1; length < n; length++)
    for (int i = 0; i < n - length; i++) {
      int j = i + length;
      cost[i][j] = 1 << 30;
      for (int k = i; k < j; k++) {
        int split = cost[i][k] + cost[k + 1][j] + size[i] * size[k + 1] * size[j + 1];
        if (split < cost[i][j])
          cost[i][j] = split;
      }
    }
}
