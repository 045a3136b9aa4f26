// Only the other half has the external definitions of the first three.
inline int square(int x) { return x * x; }
inline int which(void);
inline int which(void) { return 1; }
extern inline __attribute__((gnu_inline)) int twice(int x) { return 2 * x; }

// And only this half has those of these.
inline int cube(int x) { return x * square(x); }
extern int cube(int);
inline __attribute__((gnu_inline)) int next(int x) { return x + 1; }

int (*table[])(void) = {which};
int (*address(void))(int) { return square; }
int use(int x) { return square(x) + twice(x); }
