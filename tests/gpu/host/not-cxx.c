// C that C++ refuses, or reads in another way.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

double sqrt(double);
int try(void);

int class = 4;
const int y1[6] = {[1] = 5, [4] = 7};
char full[3] = "abc";
struct new { int this; struct new *next; const char *name; };
static struct new second;
static struct new first = {1, &second, "first"};
static struct new second = {.next = &first, .name = "second"};
static int twice();

static double corner(int n, int m, double A[n][m][2]) {
  double (*row)[m][2] = A + n - 1;
  return (*row)[m - 1][1] + (row - A) + sizeof *A;
}

int main(void) {
  int n = 3, m = 4, M_PI = 1;
  double cube[n][m][2];
  for (int i = 0; i < n * m * 2; i++) (&cube[0][0][0])[i] = i;
  int *heap = malloc(2 * sizeof *heap);
  void *bytes = heap;
  memset(bytes + 4, 0, 4);
  _Bool flag = 0;
  flag++;
  float third = 1.0f / 3;
  for (int i = 0; i < n; i++, ({ m++; m--; })) {
    if (i == 1) continue;
    int square = i * i;
    M_PI += square;
  }
  char *word = flag ? "yes" : "no";
  printf("%g %d %d %.17g %d\n", corner(n, m, cube), heap[1], flag, sqrt(third), M_PI);
  printf("%s %s %.3s %s %d %d\n", word, strchr("a-b", '-'), full, first.next->next->name, try(), twice(y1[4]));
  free(heap);
}

static int twice(int x) { return 2 * x; }
