// A tensor times a matrix along its middle mode: C[i][j][k] += A[i][l][k] B[l][j].
// sizes: n=170
// arguments: n, doubles(n * n * n), doubles(n * n), doubles(n * n * n)
void kernel(int n, double A[n][n][n], double B[n][n], double C[n][n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        for (int l = 0; l < n; l++)
          C[i][j][k] += A[i][l][k] * B[l][j];
}
