#include <stdio.h>
typedef struct { double weight; int count; } entry;
void apply(int n, entry *entries, entry (*change)(entry, float));
int calls = 10;
static entry scale(entry e, float by) { return (entry){e.weight * by, e.count + 1}; }
int main(void) {
  entry entries[2] = {{1, 2}, {3, 4}};
  apply(2, entries, scale);
  printf("%g %d %g %d %d\n", entries[0].weight, entries[0].count, entries[1].weight, entries[1].count, calls);
}
