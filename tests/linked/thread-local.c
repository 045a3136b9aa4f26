// flags: --threads --force
_Thread_local int mine = 7;
static __thread double table[1 << 16];
extern __thread long theirs[3];

void set(int v) { mine = v, theirs[1] = 2 * v; }
int get(void) { return mine + theirs[2]; }
int *where(void) { return &mine; }

// On other threads, these loops would fill other tables.
double fill(int n) {
  for (int i = 0; i < n; i++)
    table[i] = mine + i / 3.0;
  double *known = table;
  int wrong = 0;
  for (int i = 0; i < n; i++)
    wrong += known[i] < 7;
  return table[n - 1] + table[n / 2] + wrong;
}

double scale(int n) {
  double *known = table;
  set(mine);
  for (int i = 0; i < n; i++)
    known[i] = known[i] * 3 + 1 / (i + 1.0);
  return table[n - 1] + table[n / 2];
}
