static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec * 1e-9;
}

static int measure(void) {
  double best = 0, total = 0;
  int runs = 0;
  while (runs < 10 && total < 2) {
    while (allocation_count) free(allocations[--allocation_count]);
    srand48(1);
    prepare();
    double start = now();
    call();
    double seconds = now() - start;
    if (runs++ == 0 || seconds < best) best = seconds;
    total += seconds;
  }
  printf("%s: %.3f ms, the best of %d\n", title, best * 1e3, runs);
  return 0;
}
