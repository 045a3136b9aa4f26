#define MAX(a, b) ((a) > (b) ? (a) : (b))

void best_path(int n, int S[n][n], int gain[n][n]) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n; j++)
      S[i][j] = MAX(S[i - 1][j], S[i][j - 1]) + gain[i][j];
}
