// The identity of all pairs of aligned protein sequences, over the columns where neither has a gap.
// sizes: count=64 columns=700
// arguments: count, columns, shuffled_rows(bytes_in(count * columns, 'A', 'Z'), count), 'X', floats(count * count)
static float identity(const char *a, const char *b, int columns, char gap) {
  int same = 0, compared = 0;
  for (int i = 0; i < columns; i++)
    if (a[i] != gap && b[i] != gap) {
      compared++;
      if (a[i] == b[i]) same++;
    }
  return compared ? (float)same / compared : 0;
}

void kernel(int count, int columns, char **sequences, int gap, float *matrix) {
  for (int i = 0; i < count; i++) {
    matrix[i * count + i] = 1;
    for (int j = 0; j < i; j++)
      matrix[i * count + j] = matrix[j * count + i] = identity(sequences[i], sequences[j], columns, gap);
  }
}
