// Scalars and temporary arrays that the passes move, and some that they must leave.

void elimination(int n, double A[n][n]) {
  double w;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < i; j++) {
      w = A[i][j];
      for (int k = 0; k < j; k++) w -= A[i][k] * A[k][j];
      A[i][j] = w / 4;
    }
}

void symmetric(int n, double C[n][n], double A[n][n], double B[n][n]) {
  double t;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) { // expect: parallel
      t = 0;
      for (int k = 0; k < i; k++) {
        C[k][j] += B[i][j] * A[i][k];
        t += B[k][j] * A[i][k];
      }
      C[i][j] = C[i][j] + t;
    }
}

void shared_row(int n, double A[n][n], double M[n][n], double sum[n]) {
  for (int q = 0; q < n; q++) {
    for (int p = 0; p < n; p++) {
      sum[p] = 0;
      for (int s = 0; s < n; s++) sum[p] += A[q][s] * M[s][p];
    }
    for (int p = 0; p < n; p++) A[q][p] = sum[p];
  }
}

void filter(int n, float y[n][n], float x[n][n]) {
  float old_x, y1, y2;
  for (int j = 0; j < n; j++) { // expect: parallel
    old_x = y1 = y2 = 0;
    for (int i = 0; i < n; i++) { // expect: sequential
      y[i][j] = x[i][j] + old_x + y1 / 2 - y2 / 4;
      old_x = x[i][j];
      y2 = y1;
      y1 = y[i][j];
    }
  }
}

void sweeps(int n, double u[n][n], double p[n][n]) {
  for (int t = 0; t < 2; t++)
    for (int i = 0; i < n; i++) {
      p[i][0] = 1;
      for (int j = 1; j < n; j++) p[i][j] = p[i][j - 1] / 2 + u[j][i];
      for (int j = n - 1; j > 0; j--) u[j][i] = p[i][j] + u[j - 1][i];
    }
}

double last_sum(int n, double A[n][n], double s[n]) {
  double sum = -1;
  for (int i = 0; i < n; i++) {
    sum = 0;
    for (int j = 0; j < n; j++) sum += A[j][i];
    s[i] = sum + s[i];
  }
  return sum;
}

void forces(int n, double F[n][2], double X[n][2]) {
  for (int i = 0; i < n; i++) { // expect: parallel
    double f[2] = {0};
    for (int j = 0; j < n; j++) {
      double dx = X[j][0] - X[i][0], dy = X[j][1] - X[i][1];
      f[0] += dx / (1 + dy * dy);
      f[1] += dy / (1 + dx * dx);
    }
    F[i][0] = f[0];
    F[i][1] = f[1];
  }
}

void differences(int n, double D[100], double A[101]) {
  double before = A[0];
  for (int i = 1; i <= n; i++) { // expect: sequential
    D[i - 1] = A[i] - before;
    before = A[i];
  }
}

int smallest(int n, int A[n][n], int *count) {
  int least = 1000;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      if (A[j][i] < least) least = A[j][i];
      *count += A[j][i] > 0;
    }
  return least;
}

void either_arm(int n, double A[n][n], double x[n]) {
  double t;
  for (int i = 0; i < n; i++) {
    if (x[i] > 0.5) {
      t = x[i];
      x[i] = 0;
    } else {
      t = -1;
    }
    for (int j = 0; j < n; j++) A[i][j] += t;
  }
}

void inner_recurrence(int n, double x[n], double y[n]) {
  double t;
  for (int i = 0; i < n; i++) {
    t = 1;
    for (int j = 0; j < 2; j++) y[i] += t;
    while (x[i] < 9) {
      x[i] += t;
      t = 4;
    }
  }
}
