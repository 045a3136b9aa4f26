// The best score of a path to each state of a hidden Markov model, step by step.
// sizes: steps=500 n=700
// arguments: steps, n, floats(n * n), floats(steps * n), floats(steps * n)
void kernel(int steps, int n, float transition[n][n], float emission[steps][n],
            float score[steps][n]) {
  for (int t = 1; t < steps; t++)
    for (int to = 0; to < n; to++) {
      float best = -1e30f;
      for (int from = 0; from < n; from++) {
        float candidate = score[t - 1][from] + transition[from][to];
        if (candidate > best)
          best = candidate;
      }
      score[t][to] = best + emission[t][to];
    }
}
