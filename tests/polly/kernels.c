// Loops on which LLVM's view differs from the C. The pipeline's tests exchange them with Polly.
struct point { double x, y; };
double grid[20][30], total[20];
int count;

void nested_assignment(long n, double *restrict A, double *restrict B, double *restrict C) {
  for (long i = 0; i < n; i++) C[i] = A[i] - (B[i] += 1);
}

void chained(long n, double *restrict A, double *restrict B, double *restrict C, double *restrict D) {
  for (long i = 0; i < n; i++) D[i] -= A[i] - (B[i] = C[i]++ / 3);
}

void temporary(long n, double *restrict A, double *restrict B, double *restrict C) {
  for (long i = 0; i < n; i++) {
    double t = A[i];
    B[i] /= t + 9;
    C[i] = A[i + 1] - t;
  }
}

#define MINUS(a, b) (b - a)
#define ADD_TO(x, y) x = x + y
#define STEP(i) C[i] -= A[i]
void swapping_macro(long n, double *restrict A, double *restrict B, double *restrict C) {
  for (long i = 0; i < n; i++) C[i] = MINUS(A[i], B[i]);
}

void repeating_macro(long n, double *restrict A, double *restrict C) {
  for (long i = 0; i < n; i++) ADD_TO(C[i], A[i]);
}

void hiding_macro(long n, double *restrict A, double *restrict C) {
  for (long i = 0; i < n; i++) STEP(i);
}

void struct_field(long n, long m, struct point *restrict P, double *restrict B) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < m; j++) P[j].y = B[i];
}

void moved_pointer(long n, double *restrict A, double *restrict B) {
  B += 2;
  n--;
  for (long i = 0; i < n; i++) A[i] = B[i] - B[n - i];
}

void two_sizes(long m, long n, double A[restrict n][m], double B[restrict n][m]) {
  for (long i = n - 1; i >= 0; i--)
    for (long j = 0; j < m; j++) A[i][j] = B[i][m - 1 - j];
}

void one_size(long n, double A[restrict n][n], double B[restrict n][n]) {
  for (long i = n - 1; i >= 1; i--)
    for (long j = 0; j < n; j += 2) A[i][j] -= B[j][i];
}

void globals(void) {
  for (int i = 0; i < 20; i++)
    for (int j = 1; j < 30; j++) grid[i][j] = grid[i][j] * total[i];
}

void global_bound(double *restrict A, double *restrict B) {
  for (int i = 0; i < count; i++) A[i] = B[i + 1];
}

void one_row(long n, double A[restrict n][n], double *restrict B) {
  for (long i = 0; i < n; i++) B[i] = A[0][i];
}

void square(long n, double a, double *restrict A, double *restrict B) {
  for (long i = 0; i < n; i++) B[i] = A[i] * A[i] - a;
}

void invariant(long n, double *restrict A, double *restrict B, double *restrict C) {
  for (long i = 0; i < n; i++) C[i] = A[0] - B[i];
}

void recurrence(long n, double *restrict A, double *restrict B) {
  for (long i = 1; i < n; i++) A[i] = A[i - 1] - B[i];
}

void branches(long n, double *restrict A, double *restrict B, double *restrict C) {
  for (long i = 0; i < n; i++)
    if (!(i < 5)) A[i] = C[i];
    else B[i] = -C[i];
}

void band(long n, double A[restrict n][n]) {
  for (long i = 0; i < n; i++)
    for (long j = i > 3 ? i - 3 : 0; j <= i; j++) A[i][j] += 1;
}

void cleared(long n, double A[restrict n][n], double *restrict B) {
  for (long i = 0; i < n; i++) {
    for (long j = 0; j < n; j++) A[i][j] = 0;
    B[i] += 1;
  }
}

void forwarded(long n, double *restrict A, double *restrict B, double C[restrict n][n]) {
  for (long i = 0; i < n; i++) {
    B[i] = A[i] + 1;
    for (long j = 0; j < n; j++) C[i][j] = B[i] * 2;
  }
}

void dot_products(int n, double A[restrict n][n], double B[restrict n][n], double C[restrict n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double s = 0;
      for (int k = 0; k < n; k++) s += A[i][k] * B[k][j];
      C[i][j] = s;
    }
}

void row_sums(int n, double A[restrict n][n], double *restrict B) {
  double s;
  for (int i = 0; i < n; i++) {
    s = 1;
    for (int j = 0; j < n; j++) s += A[j][i];
    B[i] = s;
  }
}

void jacobi(int T, int n, double A[restrict n][n], double B[restrict n][n]) {
  for (int t = 0; t < T; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        B[i][j] = 0.25 * (A[i - 1][j] + A[i + 1][j] + A[i][j - 1] + A[i][j + 1]);
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++) A[i][j] = B[i][j];
  }
}

void product(int n, double a, double A[restrict n][n], double B[restrict n][n], double C[restrict n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) C[i][j] += a * A[i][k] * B[k][j];
}
