#include <stdint.h>
#include <stdio.h>

#include "aligned-arguments.h"

__typeof__(theirs) receive;
int in_registers(struct tight, struct padded, int);
struct tight make(int);
double send(int), send_plainly(void);

double theirs(long a, long b, long c, long d, long e, long f, long odd, struct sixteen s, long more,
              struct wide w, struct tight t, struct padded p, double last) {
  void *volatile place = &w;
  printf("%d\n", (int)((uintptr_t)place % 128));
  return receive(a, b, c, d, e, f, odd, s, more, w, t, p, last) + s.x[2] + w.x + t.i + p.x;
}

struct wide result(double x) { return (struct wide){x}; }

int main(void) {
  printf("%.0f %.0f\n", send(3), send_plainly());
  printf("%d\n", in_registers(make(1), (struct padded){2}, 3));
}
