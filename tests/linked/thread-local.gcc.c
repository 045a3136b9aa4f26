#include <pthread.h>
#include <stdio.h>

extern _Thread_local int mine;
__thread long theirs[3] = {1, 2, 3};
void set(int);
int get(void), *where(void);
double fill(int), scale(int);

static void *report(void *value) {
  printf("%d %d\n", get(), where() == &mine);
  set(*(int *)value);
  printf("%d %ld %g\n", mine, theirs[1], fill(1 << 16));
  printf("%g\n", scale(1 << 16));
  return 0;
}

int main(void) {
  pthread_t thread;
  report(&(int){10});
  pthread_create(&thread, 0, report, &(int){20});
  pthread_join(thread, 0);
  printf("%d %ld\n", get(), theirs[1]);
}
