// Multiplies points by a matrix of 4 by 4.
// sizes: n=800
// arguments: n, floats(16), floats(4 * n), floats(4 * n)
void kernel(int n, const float m[4][4], const float (*in)[4], float (*restrict out)[4]) {
  for (int i = 0; i < n; i++)
    for (int c = 0; c < 4; c++)
      out[i][c] = in[i][0] * m[0][c] + in[i][1] * m[1][c] + in[i][2] * m[2][c] + in[i][3] * m[3][c];
}
