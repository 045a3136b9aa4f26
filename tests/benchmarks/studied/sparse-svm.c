// The decision values of a support vector machine with a radial basis, on sparse vectors with sorted indices.
// sizes: queries=8 vectors=600 terms=40
// arguments: queries, vectors, offsets(queries + 1, terms / 2, terms), ints(queries * terms, 1, 9), doubles(queries * terms), offsets(vectors + 1, terms / 2, terms), ints(vectors * terms, 1, 9), doubles(vectors * terms), doubles_in(vectors, -0.5, 1), 0.1, doubles(queries)
#include <math.h>

// Each index is stored as its distance from the one before.
typedef struct { const int *gap; const double *value; int count; } sparse;

static double squared_distance(sparse a, sparse b) {
  double sum = 0;
  int i = 0, j = 0, base_a = 0, base_b = 0;
  while (i < a.count && j < b.count) {
    int index_a = base_a + a.gap[i], index_b = base_b + b.gap[j];
    double difference = 0;
    if (index_a <= index_b) {
      difference += a.value[i++];
      base_a = index_a;
    }
    if (index_b <= index_a) {
      difference -= b.value[j++];
      base_b = index_b;
    }
    sum += difference * difference;
  }
  for (; i < a.count; i++) sum += a.value[i] * a.value[i];
  for (; j < b.count; j++) sum += b.value[j] * b.value[j];
  return sum;
}

void kernel(int queries, int vectors, const int *query_start, const int *query_gap, const double *query_value,
            const int *start, const int *gap, const double *value, const double *weight, double gamma,
            double *decision) {
  for (int q = 0; q < queries; q++) {
    sparse query = {query_gap + query_start[q], query_value + query_start[q], query_start[q + 1] - query_start[q]};
    double sum = 0;
    for (int v = 0; v < vectors; v++) {
      sparse support = {gap + start[v], value + start[v], start[v + 1] - start[v]};
      sum += weight[v] * exp(-gamma * squared_distance(query, support));
    }
    decision[q] = sum;
  }
}
