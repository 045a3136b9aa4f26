double copy(int n, double A[n], double P[n],
            double Q[n], double R[n]) {
  double carry = 0;
  for (int j = 0; j < n; j++) {
    double v = A[j];
    P[j] = v;
    Q[j] = R[j];
    carry = v;
  }
  return carry;
}
