// Moves vertices by a matrix, and finds the box around them.
// sizes: n=500000
// arguments: n, floats(12), floats(3 * n), floats(3 * n), floats(6)
typedef struct { float x, y, z; } Vertex;

void kernel(int n, const float m[3][4], const Vertex *from, Vertex *to, Vertex box[2]) {
  Vertex low = box[0], high = box[1];
  for (int i = 0; i < n; i++) {
    Vertex v = from[i], r;
    r.x = m[0][0] * v.x + m[0][1] * v.y + m[0][2] * v.z + m[0][3];
    r.y = m[1][0] * v.x + m[1][1] * v.y + m[1][2] * v.z + m[1][3];
    r.z = m[2][0] * v.x + m[2][1] * v.y + m[2][2] * v.z + m[2][3];
    if (r.x < low.x) low.x = r.x;
    if (r.y < low.y) low.y = r.y;
    if (r.z < low.z) low.z = r.z;
    if (r.x > high.x) high.x = r.x;
    if (r.y > high.y) high.y = r.y;
    if (r.z > high.z) high.z = r.z;
    to[i] = r;
  }
  box[0] = low;
  box[1] = high;
}
