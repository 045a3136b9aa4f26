// Cross products.
// sizes: n=800
// arguments: n, floats(3 * n), floats(3 * n), floats(3 * n)
struct vector { float x, y, z; };

void kernel(int n, const struct vector *a, const struct vector *b, struct vector *restrict out) {
  for (int i = 0; i < n; i++) {
    out[i].x = a[i].y * b[i].z - a[i].z * b[i].y;
    out[i].y = a[i].z * b[i].x - a[i].x * b[i].z;
    out[i].z = a[i].x * b[i].y - a[i].y * b[i].x;
  }
}
