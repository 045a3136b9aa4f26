// The 0/1 knapsack problem, in one row that is updated from its end.
// sizes: items=4000 capacity=40000
// arguments: items, capacity, ints(items, 1, 100), ints(items, 1, 100), zeros(capacity + 1)
void kernel(int items, int capacity, unsigned *weight, int *value, int *best) {
  for (int i = 0; i < items; i++) {
    int own = weight[i] % 100;
    for (int room = capacity; room >= own; room--)
      if (best[room - own] + value[i] > best[room]) best[room] = best[room - own] + value[i];
  }
}
