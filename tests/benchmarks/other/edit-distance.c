// Levenshtein's table for two sequences; its first row and column are given.
// sizes: m=5000 n=6000
// arguments: m, n, ints(m, 0, 4), ints(n, 0, 4), zeros((m + 1) * (n + 1))
static int min(int a, int b) { return a < b ? a : b; }

void kernel(int m, int n, const int *a, const int *b, int D[m + 1][n + 1]) {
  for (int i = 1; i <= m; i++)
    for (int j = 1; j <= n; j++)
      D[i][j] = min(min(D[i - 1][j], D[i][j - 1]) + 1, D[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
}
