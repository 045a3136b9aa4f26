// Peaceman-Rachford steps for the 2-D heat equation: tridiagonal solves by Thomas's algorithm,
// along the columns and then along the rows. The border is held at 1.
// sizes: steps=500 n=1000
// arguments: steps, n, 0.4, doubles(n * n), doubles(n * n), doubles(n * n), doubles(n * n)
void kernel(int steps, int n, double r, double U[restrict n][n], double H[restrict n][n],
            double slope[restrict n][n], double offset[restrict n][n]) {
  double side = -r, centre = 1 + 2 * r, keep = 1 - 2 * r;
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++) {
      H[0][i] = 1;
      slope[i][0] = 0;
      offset[i][0] = H[0][i];
      for (int j = 1; j < n - 1; j++) {
        slope[i][j] = r / (side * slope[i][j - 1] + centre);
        offset[i][j] = (r * U[j][i - 1] + keep * U[j][i] + r * U[j][i + 1] + r * offset[i][j - 1]) /
                       (side * slope[i][j - 1] + centre);
      }
      H[n - 1][i] = 1;
      for (int j = n - 2; j >= 1; j--)
        H[j][i] = slope[i][j] * H[j + 1][i] + offset[i][j];
    }
    for (int i = 1; i < n - 1; i++) {
      U[i][0] = 1;
      slope[i][0] = 0;
      offset[i][0] = U[i][0];
      for (int j = 1; j < n - 1; j++) {
        slope[i][j] = r / (side * slope[i][j - 1] + centre);
        offset[i][j] = (r * H[i - 1][j] + keep * H[i][j] + r * H[i + 1][j] + r * offset[i][j - 1]) /
                       (side * slope[i][j - 1] + centre);
      }
      U[i][n - 1] = 1;
      for (int j = n - 2; j >= 1; j--)
        U[i][j] = slope[i][j] * U[i][j + 1] + offset[i][j];
    }
  }
}
