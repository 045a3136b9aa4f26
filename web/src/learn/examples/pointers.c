void every_other(int n, float *out, const float *in) {
  int left = n;
  while (left > 0) {
    *out++ = *in;
    in += 2;
    left--;
  }
}
