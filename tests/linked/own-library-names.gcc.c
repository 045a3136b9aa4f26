int printf(const char *, ...), getline(const char *);
double root(void);
int main(void) { printf("%g\n", getline("1.5s") + root()); }
