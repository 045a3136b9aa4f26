// The forces and energy of the bending of bonds in chain molecules, with a harmonic potential in the cosine.
// sizes: atoms=60000 types=12
// arguments: atoms - 2, permutation(atoms), bytes(atoms, types), doubles_in(2 * types, 0.2, 0.9), doubles_in(3 * atoms, 0, 10), doubles(3 * atoms), doubles(1)
#include <math.h>

typedef struct { double stiffness, rest_cosine; } bend;

static inline double dot(const double *a, const double *b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

void kernel(int angles, const int *chain, const unsigned char *type, const bend *bends, const double (*x)[3],
            double (*force)[3], double *energy) {
  double total = 0;
  for (int n = 0; n < angles; n++) {
    int first = chain[n], middle = chain[n + 1], last = chain[n + 2];
    double a[3], b[3];
    for (int d = 0; d < 3; d++) {
      a[d] = x[first][d] - x[middle][d];
      b[d] = x[last][d] - x[middle][d];
    }
    double per_a = 1 / sqrt(dot(a, a)), per_b = 1 / sqrt(dot(b, b));
    double cosine = dot(a, b) * per_a * per_b, strain = cosine - bends[type[n]].rest_cosine;
    double slope = bends[type[n]].stiffness * strain;
    total += 0.5 * slope * strain;
    for (int d = 0; d < 3; d++) {
      double on_first = slope * per_a * (cosine * a[d] * per_a - b[d] * per_b);
      double on_last = slope * per_b * (cosine * b[d] * per_b - a[d] * per_a);
      force[first][d] += on_first;
      force[middle][d] -= on_first + on_last;
      force[last][d] += on_last;
    }
  }
  *energy = total;
}
