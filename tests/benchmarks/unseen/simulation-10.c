// Elastic forces on the nodes of a tetrahedral finite-element mesh of Saint Venant-Kirchhoff material.
// sizes: elements=24000 nodes=6000
// arguments: elements, nodes, ints(4 * elements, 0, nodes), doubles(3 * nodes), doubles_in(9 * elements, -1, 1), doubles_in(elements, 0.1, 0.2), 1.5, 0.8, doubles(3 * nodes)
#include <string.h>

typedef double mat3[3][3];

static void multiply(mat3 out, mat3 a, mat3 b) {
  for (int i = 0; i < 3; i++)
    for (int j = 0; j < 3; j++) out[i][j] = a[i][0] * b[0][j] + a[i][1] * b[1][j] + a[i][2] * b[2][j];
}

static void transpose(mat3 out, mat3 a) {
  for (int i = 0; i < 3; i++)
    for (int j = 0; j < 3; j++) out[i][j] = a[j][i];
}

void kernel(int elements, int nodes, const int *connectivity, const double *x, const double *rest_inverse,
            const double *volume, double lambda, double mu, double *force) {
  memset(force, 0, 3 * nodes * sizeof *force);
  for (int e = 0; e < elements; e++) {
    const int *node = connectivity + 4 * e;
    mat3 edges, rest, deformation, flipped, strain, stress, piola, h;
    memcpy(rest, rest_inverse + 9 * e, sizeof rest);
    for (int a = 0; a < 3; a++)
      for (int d = 0; d < 3; d++) edges[d][a] = x[3 * node[a] + d] - x[3 * node[3] + d];
    multiply(deformation, edges, rest);
    transpose(flipped, deformation);
    multiply(strain, flipped, deformation);
    for (int d = 0; d < 3; d++) strain[d][d] -= 1.0;
    double trace = 0.5 * (strain[0][0] + strain[1][1] + strain[2][2]);
    for (int i = 0; i < 3; i++)
      for (int j = 0; j < 3; j++) stress[i][j] = mu * strain[i][j] + (i == j ? lambda * trace : 0.0);
    multiply(piola, deformation, stress);
    transpose(flipped, rest);
    multiply(h, piola, flipped);
    for (int a = 0; a < 3; a++) {
      for (int d = 0; d < 3; d++) {
        force[3 * node[a] + d] -= volume[e] * h[d][a];
        force[3 * node[3] + d] += volume[e] * h[d][a];
      }
    }
  }
}
