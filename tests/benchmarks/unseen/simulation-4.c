// Applies a finite-element operator without assembling it: gathers, multiplies and scatters by element.
// sizes: elements=40000 nodes=45000
// arguments: elements, ints(8 * elements, 0, nodes), doubles_in(64, -1, 1), doubles_in(elements, 0.5, 2), doubles(nodes), doubles(nodes), bytes_in(nodes, 0, 1.1), nodes
#define CORNERS 8

struct element { int node[CORNERS]; };

void kernel(int elements, const struct element *mesh, const double stiffness[CORNERS][CORNERS],
            const double *conductivity, const double *x, double *y, const unsigned char *is_fixed, int nodes) {
  for (int i = 0; i < nodes; i++) y[i] = 0;
  for (int e = 0; e < elements; e++) {
    const int *node = mesh[e].node;
    double local[CORNERS];
    for (int a = 0; a < CORNERS; a++) local[a] = x[node[a]];
    for (int a = 0; a < CORNERS; a++) {
      double sum = 0;
      for (int b = 0; b < CORNERS; b++) sum += stiffness[a][b] * local[b];
      y[node[a]] += conductivity[e] * sum;
    }
  }
  for (int i = 0; i < nodes; i++)
    if (is_fixed[i]) y[i] = x[i];
}
