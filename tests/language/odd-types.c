// Types and names that printed C must spell with care.
#include <stdio.h>
#include <stdlib.h>

struct empty {};
struct holder { struct empty nothing; int value; } holders[3] = {[0] = {}, [2] = {{}, 1}};
struct flags { int : 3; unsigned low : 3; long wide : 40; } flags = {5, -1};
int row[2] = {4, 5};
int (*open_ended(void))[] { return &row; }

// Not the library's records, though laid out like them.
struct timezone { int minutes, kind; };
struct moment { long seconds, rest; };
int clock_gettime(int, struct moment *);

int main(void) {
  __typeof__(stdout) stream = stdout;
  int FILE = 1, div_t = 2;
  __typeof__(stdout) again = stream;
  struct moment now;
  struct timezone zone = {3};
  holders[1].nothing = (struct empty){};
  fprintf(again, "%d %d %d %d\n", holders[2].value, (*open_ended())[1], div(7, div_t).rem + FILE, zone.minutes);
  fprintf(again, "%d %ld %zu %d\n", flags.low, (long)flags.wide, _Alignof(struct flags), clock_gettime(0, &now));
}
