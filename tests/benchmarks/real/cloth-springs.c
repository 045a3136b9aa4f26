// The forces of the springs between the neighbors in a sheet of cloth.
// sizes: rows=20 columns=40
// arguments: rows, columns, doubles(3 * rows * columns), doubles(3 * rows * columns), 0.4, 50.0
#include <math.h>

typedef double vector[3];

static inline void pull(const vector a, const vector b, vector on_a, vector on_b, double rest, double stiffness) {
  vector d;
  double squared = 0;
  for (int k = 0; k < 3; k++) {
    d[k] = b[k] - a[k];
    squared += d[k] * d[k];
  }
  double strength = stiffness * (1 - rest / sqrt(squared));
  for (int k = 0; k < 3; k++) {
    on_a[k] += strength * d[k];
    on_b[k] -= strength * d[k];
  }
}

void kernel(int rows, int columns, const vector *position, vector *force, double rest, double stiffness) {
  int count = rows * columns;
  for (int i = 0; i < count; i++) {
    force[i][0] = force[i][1] = 0;
    force[i][2] = -9.81;
  }
  for (int i = 0; i < count - columns; i++)
    pull(position[i], position[i + columns], force[i], force[i + columns], rest, stiffness);
  for (int y = 0; y < rows; y++)
    for (int i = y * columns; i < (y + 1) * columns - 1; i++)
      pull(position[i], position[i + 1], force[i], force[i + 1], rest, stiffness);
}
