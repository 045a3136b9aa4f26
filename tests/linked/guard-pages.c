long length(const char *text) {
  const char *p = text;
  while (*p) p++;
  return p - text;
}

int find(int n, const int *a, int wanted) {
  for (int i = 0; i < n; i++)
    if (a[i] == wanted) return i;
  return -1;
}

int find_backward(int n, const char *a, char wanted) {
  for (int i = n - 1; i >= 0; i--)
    if (a[i] == wanted) return i;
  return -1;
}

int mismatch(int n, const char *a, const char *b) {
  int i = 0;
  while (i < n && a[i] == b[i]) i++;
  return i;
}

void pick_bytes(int n, const char *keep, const char *a, char *restrict out) {
  for (int i = 0; i < n; i++) out[i] = keep[i] ? a[i] : 1;
}

int sum_shorts(int n, const char *keep, const short *a) {
  int sum = 0;
  for (int i = 0; i < n; i++)
    if (keep[i]) sum += a[i];
  return sum;
}

void raise_bytes(int n, const char *restrict keep, char *restrict a) {
  for (int i = 0; i < n; i++)
    if (keep[i]) a[i] += 1;
}

void translate(int n, const unsigned char *in, const char *table, char *restrict out) {
  for (int i = 0; i < n; i++) out[i] = table[in[i]];
}

void smooth(int n, const float *in, float *restrict out) {
  for (int i = 1; i < n - 1; i++) out[i] = in[i - 1] + in[i] + in[i + 1];
}
