// Looks up only the indices that are in range.
// sizes: n=3000 m=500
// arguments: n, m, ints(n, -m / 4, m + m / 4), doubles(m), doubles(n)
void kernel(int n, int m, const int *index, const double *table, double *restrict out) {
  for (int i = 0; i < n; i++)
    out[i] = index[i] >= 0 && index[i] < m ? table[index[i]] : 0;
}
