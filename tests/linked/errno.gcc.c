#include <errno.h>
#include <stdio.h>
double root(double);
float logarithm(float);
int main(void) {
  for (int x = -1; x < 3; x++) {
    errno = 0;
    double first = root(x);
    int after_root = errno;
    logarithm(x);
    printf("%g %d %d\n", first, after_root, errno);
  }
}
