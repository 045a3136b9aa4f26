// Scores rows of features with a forest of boosted decision trees, stored as complete binary trees.
// sizes: rows=1000 features=40 trees=100 depth=6
// arguments: floats(rows * features), rows, features, trees, depth, shorts(trees << depth, 0, features), floats(trees << depth), floats_in(trees << depth, -0.1, 0.2), floats(rows)
#include <stddef.h>
#include <stdint.h>

static inline int find_leaf(const float *row, const uint16_t *feature, const float *threshold, int depth) {
  int node = 1;
  for (int level = 0; level < depth; level++) node = 2 * node + (row[feature[node]] >= threshold[node]);
  return node - (1 << depth);
}

void kernel(const float *data, size_t rows, size_t features, int trees, int depth, const uint16_t *feature,
            const float *threshold, const float *leaves, float *score) {
  for (size_t r = 0; r < rows; r++) {
    float sum = 0.5f;
    for (int t = 0; t < trees; t++) {
      size_t base = (size_t)t << depth;
      sum += leaves[base + find_leaf(data + r * features, feature + base, threshold + base, depth)];
    }
    score[r] = sum;
  }
}
