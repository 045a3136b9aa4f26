// Folds ASCII letters in place.
// sizes: n=4000000
// arguments: n, bytes(n, 128)
void kernel(int n, char *text) {
  for (int i = 0; i < n; i++)
    if (text[i] >= 'A' && text[i] <= 'Z') text[i] += 'a' - 'A';
}
