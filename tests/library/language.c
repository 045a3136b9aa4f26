// The constructs that each engine, and the C printer, has to treat in a way of its own.
#include <stdio.h>

typedef struct { double x, y; } Point;
struct wide { long words[5]; char tag; };
struct node { int value; struct node *next; };
struct flags { unsigned low : 3; int high : 5; };
union bits { float real; unsigned char bytes[4]; };

static struct node last = {3}, middle = {2, &last}, head = {1, &middle};
static const char *names[] = {"zero", [2] = "two \"quoted\" ??/ \\ */"};
static int table[2][3] = {{1, 2}, {4}}, *inside = &table[1][1];

static Point add(Point a, Point b) { a.x += b.x, a.y += b.y; return a; }
static struct wide widen(int n) { struct wide w = {{n, n + 1}, 'w'}; return w; }
static int twice(int x) { return 2 * x; }
static int square(int x) { return x * x; }
static int (*const operations[])(int) = {twice, square};
static int next_number(void) { static int index = 10; return index++; }
static int depth(int n) { int here[2] = {n}; return n ? depth(n - 1) + 1 + here[1] : 0; }
static void bump(int *counter) { ++*counter; }
static int by_address(int n) { bump(&n); return n; }
static double many(char a, short b, int c, long d, float e, double f, int g, int h, int i, int j) {
  return a + b + c + d + e + f + g + h + i + j;
}

static double corner(int n, int m, double grid[n][m + 1]) { return grid[n - 1][m] + sizeof grid[0]; }

static void arrays(int n) {
  for (int round = 1; round < 2000; round++) {
    double grid[n][round % 4 + 1];
    if (round % 3) continue;
    grid[n - 1][round % 4] = round;
    if (round < 10) printf("%g ", corner(n, round % 4, grid));
  }
  int cube[n][n + 1][n + 2], (*plane)[n + 1][n + 2] = cube + 1;
  char scratch[n];
  (*plane)[2][3] = scratch[n - 1] = 9;
  printf("%d %td %td\n", cube[1][2][3], plane - cube, &cube[1][0][0] - &cube[0][0][0]);
}

static void jumps(void) {
  int i = 0, total = 0;
again:
  switch (i) {
  case 0: total += 1;
  case 1: total += 10; break;
  default: total += 100;
  case 7: { int i = 5; total += i; }
  }
  if (++i < 9) goto again;
  for (i = 0; i < 5; i++)
    for (int j = 0; j < 5; j++) {
      if (j == 1) continue;
      if (i * j == 6) goto done;
      switch (j) { case 2: continue; case 3: break; }
      total++;
    }
done:
  do total--; while (i-- > 0 && next_number() < 12);
  while (by_address(i++) < 4) total += i;
  printf("%d %d\n", i, total);
}

int main(int argc, char **argv) {
  Point p = add((Point){1, 2}, add((Point){.y = 0.5}, (Point){3}));
  struct wide w = widen(4), copy = w;
  struct flags f = {9, -3};
  union bits b = {1.0f};
  volatile int seen = argc + (argv[1] == NULL);
  copy.words[4]--, f.high += 1, seen *= 2;
  printf("%g %g %ld %ld %c %d %d %x %d\n", p.x, p.y, w.words[4], copy.words[4], widen(1).tag, f.low, f.high, b.bytes[3], seen);
  for (struct node *n = &head; n; n = n->next) printf("%d ", operations[n->value % 2](n->value + 2));
  printf("%s %d %d %d\n", names[2], names[1] == NULL, inside[-1], depth(5000));
  printf("%g\n", many(-1, -2, 3, 1L << 40, 0.5f, 0.25, 7, 8, 9, 10));
  arrays(3), jumps();
}
