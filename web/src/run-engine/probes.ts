/** Small C programs whose times tell what this machine can do. */

/** An addition and an exclusive or take a cycle each, and each waits for the one before. */
export const CHAIN = {
  cyclesPerRound: 16,
  text: `unsigned chain(int rounds, unsigned a[2]) {
  unsigned x = a[0], y = a[1];
  for (int r = 0; r < rounds; r++) {
    ${"x = (x + y) ^ r; ".repeat(8)}
  }
  return x;
}`,
};

/** A register tile: twelve vectors of two doubles, each of which is multiplied and added to. */
export const ARITHMETIC = {
  operationsPerRound: 48,
  script: "vectorize-and-jam j by 4\nunroll-and-jam i by 6\n",
  text: `void arithmetic(int rounds, double a[restrict 6][4]) {
  for (int i = 0; i < 6; i++)
    for (int j = 0; j < 4; j++)
      for (int r = 0; r < rounds; r++)
        a[i][j] = a[i][j] * 0.75 + 0.75;
}`,
};

/** Reads `n` integers of four bytes in each round. The store keeps the rounds apart. */
export const STREAM = `int stream(int rounds, int n, int a[restrict n]) {
  int sum = 0;
  for (int r = 0; r < rounds; r++) {
    for (int i = 0; i < n; i++) sum ^= a[i];
    a[0] = sum;
  }
  return sum;
}`;
