// A contraction of two four-index tensors, as in coupled-cluster methods.
// sizes: n=30
// arguments: n, floats(n * n * n * n), floats(n * n * n * n), floats(n * n * n * n)
void kernel(int n, float A[n][n][n][n], float B[n][n][n][n], float C[n][n][n][n]) {
  for (int a = 0; a < n; a++)
    for (int b = 0; b < n; b++)
      for (int c = 0; c < n; c++)
        for (int d = 0; d < n; d++)
          for (int e = 0; e < n; e++)
            for (int f = 0; f < n; f++)
              C[a][b][c][d] += A[a][e][b][f] * B[d][f][c][e];
}
