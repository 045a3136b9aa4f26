// Lattice QCD: carries the color vectors of four neighbors to each site, through complex 3x3 matrices.
// sizes: sites=32768
// arguments: sites, floats_in(72 * sites, -1, 1), ints(4 * sites, 0, sites), floats_in(6 * sites, -1, 1), 0.1f, floats(6 * sites)
typedef struct { float re, im; } number;
typedef struct { number c[3]; } vector;
typedef struct { number e[3][3]; } matrix;

static void multiply_add(const matrix *m, const vector *v, vector *sum) {
  for (int i = 0; i < 3; i++)
    for (int j = 0; j < 3; j++) {
      sum->c[i].re += m->e[i][j].re * v->c[j].re - m->e[i][j].im * v->c[j].im;
      sum->c[i].im += m->e[i][j].re * v->c[j].im + m->e[i][j].im * v->c[j].re;
    }
}

void kernel(int sites, const matrix *links, const int *neighbor, const vector *in, float mass, vector *out) {
  for (int s = 0; s < sites; s++) {
    vector sum;
    for (int i = 0; i < 3; i++) {
      sum.c[i].re = 2 * mass * in[s].c[i].re;
      sum.c[i].im = 2 * mass * in[s].c[i].im;
    }
    for (int direction = 0; direction < 4; direction++)
      multiply_add(&links[4 * s + direction], &in[neighbor[4 * s + direction]], &sum);
    out[s] = sum;
  }
}
