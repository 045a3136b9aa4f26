// Braces left out, designators, strings, unions, compound literals and constant addresses.
#include <stddef.h>
#include <stdio.h>

struct point { int x, y; };
struct shape { char name[6]; struct point corners[2]; union { int sides; float radius; }; };

#define OBJECTS(storage) \
  storage int flat[2][3] = {1, 2, 3, 4}; \
  storage int sparse[] = {[4] = 9, 8, [1] = 7, [4] = 1}; \
  storage struct shape shapes[] = {"box", 1, 2, 3, 4, 4, {.corners[1].y = 7, 6}, [3].name = "disc"}; \
  storage char exact[3] = "abc", padded[6] = {"hi"}, rows[][4] = {"a", "bcd", [0][1] = 'z'}; \
  storage double scalar = {1.5}, zeros[3] = {0}; \
  storage union { char c; long l; } mixed = {.c = 1, .l = 1L << 40};
#define PRINT() \
  for (int i = 0; i < 6; i++) printf("%d ", flat[i / 3][i % 3]); \
  for (size_t i = 0; i < sizeof sparse / sizeof *sparse; i++) printf("%d ", sparse[i]); \
  for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) \
    printf("[%s %d %d %d] ", shapes[i].name, shapes[i].corners[0].y, shapes[i].corners[1].y, \
           shapes[i].sides); \
  printf("%.3s %s %d %s %s %g %g %ld\n", exact, padded, padded[5], rows[0], rows[1], scalar, \
         zeros[2], mixed.l);

OBJECTS(static)
static int twice(int x) { return 2 * x; }
int *inside = &flat[1][0], *past = sparse + 6, *literal = (int[]){5, 6};
const char *words[] = {"one", "two" + 1, NULL};
struct node { struct node *next; int (*apply)(int); size_t offset; };
extern struct node second;
struct node first = {&second, twice, offsetof(struct shape, corners[1].y)}, second = {&first};
short ranges[][4] = {[0 ... 2][1 ... 2] = 5, 6, [1][2] = 7};
int tentative;
int tentative = 3;
int tentative;

static int next(void) {
  static int count = 10;
  return count++;
}

int main(void) {
  PRINT();
  {
    OBJECTS(auto)
    PRINT();
  }
  printf("%d %d %d %s %d\n", *inside, past[-1], literal[1], words[1], !words[2]);
  printf("%d %zu %d\n", first.next->next->apply(4), first.offset, tentative);
  for (size_t i = 0; i < sizeof ranges / sizeof **ranges; i++) printf("%d", ranges[i / 4][i % 4]);
  for (int round = 0; round < 2; round++) {
    int fresh[3] = {next(), next()};
    struct point p = {round, fresh[2]++}, pair[] = {p, 5, 6};
    struct point *q = round ? &(struct point){.y = 4} : &p;
    void *self = &self;
    printf("%d %d %d %d %d %d\n", fresh[0], fresh[1], fresh[2], pair[1].x, q->y, self == &self);
  }
  return 0;
}
