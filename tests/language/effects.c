// Side effects inside expressions happen once, and in the order that C promises.
#include <stdio.h>

#define MAX(a, b) ({ __typeof__(a) x_ = (a); __typeof__(b) y_ = (b); x_ > y_ ? x_ : y_; })

static int calls, global;
static int note(int value) { calls = calls * 10 + value; return value; }
static int clobber(void) { global = 50; return 1; }
static int seen(int *p) { return *p; }

int main(void) {
  int a[5] = {0, 1, 2, 3, 4}, i = 0, j, *p = a;
  j = note(1) && note(0) && note(2);
  j += note(0) || note(3) || note(4);
  note(5) ? note(6) : note(7);
  !note(8) || note(9);
  printf("%d %d\n", j, calls);
  calls = 0;
  a[note(2)] += 10, a[note(1)]++;
  printf("%d %d %d\n", a[2], a[1], calls);
  j = (a[a[0]] = 3);
  printf("%d %d\n", j, (global = 2) + clobber());
  j = (i++, i++, i);
  j += i++ ? i : -1;
  j += i-- && i;
  *p++ = i++;
  *++p += 1;
  printf("%d %d %d %d %d\n", i, j, a[0], a[2], (int)(p - a));
  int taken = 1, *alias = &taken;
  j = seen(alias + (taken++ & 0));
  printf("%d %d\n", j, MAX(i++, 2.5) > 2);
  printf("%d %d %zu\n", i ?: 9, note(0) ?: 9, sizeof i++);
  unsigned char narrow = 255;
  j = narrow++, j += ++narrow, j += narrow = 300;
  while (i-- > 0 && (j += i) < 262) j++;
  volatile int sink = 1;
  sink += sink;
  sink;
  printf("%d %d %d %d\n", i, j, sink, 2[a]);
  return 0;
}
