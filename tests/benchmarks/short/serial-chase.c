// Follows links.
// sizes: n=2000
// arguments: n, permutation(n), zeros(n)
void kernel(int n, const int *next, int *visited) {
  int node = 0;
  for (int i = 0; i < n; i++)
    visited[i] = node = next[node];
}
