// The row and the column of the smallest float.
// globals: float grid[][100] = floats(6000)
// arguments: zeros(2)
float grid[60][100];

void kernel(int *place) {
  float least = grid[0][0];
  int row = 0, column = 0;
  for (int i = 0; i < 60; i++)
    for (int j = 0; j < 100; j++)
      if (grid[i][j] < least) {
        least = grid[i][j];
        row = i;
        column = j;
      }
  place[0] = row;
  place[1] = column;
}
