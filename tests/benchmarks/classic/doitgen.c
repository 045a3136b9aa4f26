// Multiplies the last mode of a tensor by a matrix in place, through one shared row.
// sizes: a=150 b=140 n=160
// arguments: a, b, n, doubles(a * b * n), doubles(n * n), doubles(n)
void kernel(int a, int b, int n, double T[restrict a][b][n], double M[restrict n][n],
            double row[restrict n]) {
  for (int i = 0; i < a; i++)
    for (int j = 0; j < b; j++) {
      for (int k = 0; k < n; k++) {
        row[k] = 0;
        for (int l = 0; l < n; l++)
          row[k] += T[i][j][l] * M[l][k];
      }
      for (int k = 0; k < n; k++)
        T[i][j][k] = row[k];
    }
}
