// The first place of the smallest int.
// sizes: n=4000
// arguments: n, ints(n, 0, 2000), zeros(1)
void kernel(int n, const int *cost, int *result) {
  int place = 0, least = cost[0];
  for (int i = 1; i < n; i++)
    if (cost[i] < least) {
      least = cost[i];
      place = i;
    }
  *result = place;
}
