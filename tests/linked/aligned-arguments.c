// Records whose alignment decides where they are passed.
#include "aligned-arguments.h"

double receive(long a, long b, long c, long d, long e, long f, long odd, struct sixteen s, long more,
               struct wide w, struct tight t, struct padded p, double last) {
  return odd + 10 * s.x[2] + 100 * more + 1000 * w.x + 1e4 * t.i + 1e5 * p.x + 1e6 * last;
}

int in_registers(struct tight t, struct padded p, int after) { return t.i + 10 * p.x + 100 * after; }
struct tight make(int i) { return (struct tight){1, i}; }

double send(int n) {
  char variable[n];
  variable[n - 1] = 7;
  double sum = theirs(0, 0, 0, 0, 0, 0, 1, (struct sixteen){{0, 0, 2}}, 3, (struct wide){4}, make(5), (struct padded){6}, variable[n - 1]);
  return sum + result(8).x;
}

double send_plainly(void) {
  return theirs(0, 0, 0, 0, 0, 0, 1, (struct sixteen){{0, 0, 2}}, 3, (struct wide){4}, make(5), (struct padded){6}, 7);
}
