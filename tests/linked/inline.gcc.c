#include <stdio.h>

inline int square(int x) { return x * x; }
extern int square(int);
int which(void) { return 2; }
int twice(int x) { return 2 * x; }

extern int (*table[])(void);
int cube(int), next(int), use(int), (*address(void))(int);

int main(void) { printf("%d %d %d %d %d\n", use(3), cube(2), next(4), address() == square, table[0]()); }
