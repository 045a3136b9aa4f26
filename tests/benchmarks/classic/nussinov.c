// The most base pairs that each stretch of an RNA strand can form. Bases pair if they sum to 3.
// sizes: n=2500
// arguments: n, bytes(n, 4), zeros(n * n)
#define MAX(a, b) ((a) >= (b) ? (a) : (b))

void kernel(int n, char base[restrict n], int P[restrict n][n]) {
  for (int i = n - 1; i >= 0; i--)
    for (int j = i + 1; j < n; j++) {
      P[i][j] = MAX(P[i][j], P[i][j - 1]);
      P[i][j] = MAX(P[i][j], P[i + 1][j]);
      // Neighbours cannot pair.
      if (j > i + 1)
        P[i][j] = MAX(P[i][j], P[i + 1][j - 1] + (base[i] + base[j] == 3 ? 1 : 0));
      else
        P[i][j] = MAX(P[i][j], P[i + 1][j - 1]);
      for (int k = i + 1; k < j; k++)
        P[i][j] = MAX(P[i][j], P[i][k] + P[k + 1][j]);
    }
}
