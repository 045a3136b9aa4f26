// The place of the largest score of each row.
// sizes: n=2000 classes=1000
// arguments: n, classes, floats(n * classes), zeros(n)
void kernel(int n, int classes, const float *scores, int *labels) {
  for (int i = 0; i < n; i++, scores += classes) {
    int best = 0;
    float most = scores[0];
    for (int c = 1; c < classes; c++)
      if (scores[c] > most) {
        most = scores[c];
        best = c;
      }
    labels[i] = best;
  }
}
