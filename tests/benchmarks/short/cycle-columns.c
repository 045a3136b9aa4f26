// The inner loop is a recurrence, and the outer one is not.
// globals: float field[][64] = floats(3200), float source[][64] = floats(3200)
// arguments:
float field[50][64], source[50][64];

void kernel(void) {
  for (int x = 0; x < 64; x++)
    for (int y = 1; y < 50; y++)
      field[y][x] = 0.5f * field[y - 1][x] + source[y][x];
}
