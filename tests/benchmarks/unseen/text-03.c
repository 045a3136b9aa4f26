// Smith-Waterman scores with affine gaps of a protein query against a database of sequences.
// sizes: length=200 targets=16 longest=300
// arguments: bytes(length, 20), length, bytes(targets * longest, 20), offsets(targets + 1, 100, longest), targets, ints(400, -5, 4), 11, 1, shorts(20 * length, 0, 0), zeros(2 * length), zeros(3 * targets)
#include <stdint.h>
#include <string.h>

#define ALPHABET 20
#define MAX(a, b) ((a) > (b) ? (a) : (b))

typedef struct {
  int32_t h, e;
} cell_t;

void kernel(const uint8_t *query, int length, const uint8_t *database, const int *starts, int targets,
            const int *matrix, int gap_open, int gap_extend, int16_t *profile, int32_t *work, int32_t *hits) {
  cell_t *row = (cell_t *)work;
  const int first_gap = gap_open + gap_extend;
  for (int a = 0; a < ALPHABET; a++)
    for (int j = 0; j < length; j++) profile[a * length + j] = a == query[j] ? 6 : matrix[a * ALPHABET + query[j]];
  for (int t = 0; t < targets; t++) {
    int best = 0, best_i = -1, best_j = -1;
    memset(row, 0, length * sizeof *row);
    for (int i = starts[t]; i < starts[t + 1]; i++) {
      const int16_t *score = profile + database[i] * length;
      int32_t diagonal = 0, f = 0;
      for (int j = 0; j < length; j++) {
        int32_t h = diagonal + score[j], e = row[j].e;
        diagonal = row[j].h;
        h = MAX(h, e);
        h = MAX(h, f);
        h = MAX(h, 0);
        if (h > best) best = h, best_i = i - starts[t], best_j = j;
        row[j].h = h;
        row[j].e = MAX(e - gap_extend, h - first_gap);
        f = MAX(f - gap_extend, h - first_gap);
      }
    }
    hits[3 * t] = best;
    hits[3 * t + 1] = best_i;
    hits[3 * t + 2] = best_j;
  }
}
