// The table of the longest common subsequence, which branches on its data.
// sizes: m=4000 n=5000
// arguments: m, n, ints(m, 0, 4), ints(n, 0, 4), zeros((m + 1) * (n + 1))
void kernel(int m, int n, const int *a, const int *b, int L[m + 1][n + 1]) {
  for (int i = 1; i <= m; i++)
    for (int j = 1; j <= n; j++)
      if (a[i - 1] == b[j - 1])
        L[i][j] = L[i - 1][j - 1] + 1;
      else
        L[i][j] = L[i - 1][j] > L[i][j - 1] ? L[i - 1][j] : L[i][j - 1];
}
