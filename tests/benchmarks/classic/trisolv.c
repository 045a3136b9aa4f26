// Solves a lower triangular system by forward substitution.
// sizes: n=2000
// arguments: n, dominant(n), doubles(n), doubles(n)
void kernel(int n, double T[restrict n][n], double rhs[restrict n], double x[restrict n]) {
  for (int row = 0; row < n; row++) {
    x[row] = rhs[row];
    for (int col = 0; col < row; col++)
      x[row] -= T[row][col] * x[col];
    x[row] /= T[row][row];
  }
}
