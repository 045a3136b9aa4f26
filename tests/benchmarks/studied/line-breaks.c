// Breaks paragraphs into lines so that the sum of the squares of the space left on each line is least.
// sizes: paragraphs=400 longest=200
// arguments: paragraphs, offsets(paragraphs + 1, 20, longest), bytes_in(paragraphs * longest, 1, 10), 72, zeros(longest + 1), zeros(paragraphs * longest), zeros(paragraphs)
#include <limits.h>

static int plan_lines(int words, const unsigned char *length, int width, int *cost, int *next_line) {
  cost[words] = 0;
  for (int first = words - 1; first >= 0; first--) {
    int best = INT_MAX, used = -1;
    for (int last = first; last < words; last++) {
      used += length[last] + 1;
      if (used > width && last > first) break;
      int slack = last == words - 1 ? 0 : width - used;
      int total = slack * slack + cost[last + 1];
      if (total < best) {
        best = total;
        next_line[first] = last + 1;
      }
    }
    cost[first] = best;
  }
  return cost[0];
}

void kernel(int paragraphs, const int *start, const unsigned char *length, int width, int *cost, int *next_line,
            int *badness) {
  for (int p = 0; p < paragraphs; p++)
    badness[p] = plan_lines(start[p + 1] - start[p], length + start[p], width, cost, next_line + start[p]);
}
