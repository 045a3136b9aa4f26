// Valid under -std=c99, where the headers do not declare these names.
int printf(const char *, ...), sscanf(const char *, const char *, ...);
double sqrt(double);
int getline(const char *text) {
  struct { float x, guard; } read = {0, 7};
  sscanf(text, "%f", &read.x);
  return printf("%g %g\n", read.x, read.guard);
}
double y1 = 9;
double root(void) { return sqrt(y1); }
