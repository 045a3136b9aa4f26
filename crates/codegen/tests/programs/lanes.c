// Marked innermost loops of every kind, at every trip count around the vector widths.
#include <math.h>
#include <stdio.h>
#include <string.h>

#define N 480
struct {
  double d[3][N];
  float f[3][N];
  long l[3][N];
  int i[3][N];
  unsigned u[3][N];
  short s[3][N];
  unsigned short w[3][N];
  signed char c[3][N];
  unsigned char b[3][N];
} m;

static void fill(void) {
  unsigned long state = 7;
  for (int k = 0; k < 3; k++)
    for (int j = 0; j < N; j++) {
      state = state * 6364136223846793005ul + 1442695040888963407ul;
      int r = (int)(state >> 40) % 2001 - 1000;
      m.d[k][j] = r / 8.0, m.f[k][j] = r / 4.0f, m.l[k][j] = r * 30000007l, m.i[k][j] = r;
      m.u[k][j] = state >> 31, m.s[k][j] = r * 31, m.w[k][j] = state >> 20;
      m.c[k][j] = state >> 50, m.b[k][j] = state >> 44;
    }
}

static void test(const char *name, void (*kernel)(long, int)) {
  unsigned long hash = 0, words[sizeof m / 8];
  for (long n = 0; n < 120; n += n < 36 ? 1 : 11) {
    fill();
    kernel(n, 3);
    memcpy(words, &m, sizeof m);
    for (unsigned j = 0; j < sizeof m / 8; j++) hash = (hash ^ hash >> 29) * 31 + words[j];
  }
  printf("%s %lx\n", name, hash);
}

#define PRAGMA(text) _Pragma(#text)
#define MARKS(text) PRAGMA(omp text)
#define KERNELS(K) \
  K(stream, , m.d[0][j] = m.d[1][j] * k + m.d[2][j + 1] / 3, ) \
  K(floats, , m.f[0][j] = sqrtf(fabsf(m.f[1][j])) - -m.f[2][j], ) \
  K(rounding, , m.d[0][j] = floor(m.d[1][j]) + ceilf(m.f[1][j]) * trunc(m.d[2][j]) + rint(m.d[0][j]), ) \
  K(library, , m.d[0][j] = fmod(m.d[1][j], 7) + fmin(m.d[1][j], m.d[2][j]), ) \
  K(integers, , m.i[0][j] = (m.i[1][j] * m.i[2][j] >> k) + m.i[1][j] / 7 - m.i[2][j] % 8 + j, ) \
  K(unsigneds, , m.u[0][j] = m.u[1][j] / 7 + (m.u[2][j] >> (m.u[1][j] & 7)) + (m.u[1][j] < m.u[2][j]), ) \
  K(longs, , m.l[0][j] = (m.l[1][j] >> 3) * k + (m.l[1][j] < m.l[2][j] ? m.l[1][j] : m.l[2][j]) + j, ) \
  K(widths, , m.d[0][j] = m.f[1][j] + m.i[1][j] + (double)m.l[1][j] + m.u[1][j]; \
    m.f[0][j] = m.d[1][j]; m.i[0][j] = m.d[2][j] + (int)m.l[2][j] / 4; m.l[0][j] = (long)m.f[2][j] + m.i[2][j], ) \
  K(narrow, , m.b[0][j] = (m.b[1][j] + m.b[1][j + 1] * 3) >> 1; m.s[0][j] = m.c[1][j] * m.s[1][j]; \
    m.c[0][j] = m.w[1][j]; m.w[0][j] = m.c[2][j] - m.b[2][j], ) \
  K(reversed, , m.d[0][129 - j] = m.d[1][150 - j] * 2; m.i[0][j] = m.i[1][129 - j]; m.f[0][129 - j] = m.f[1][j], ) \
  K(strided, , m.f[0][2 * j] = m.f[1][2 * j + 1]; m.d[0][j] = m.d[1][2 * j]; m.l[0][2 * j] = m.l[1][2 * j] + m.i[1][2 * j], ) \
  K(channels, , m.b[0][3 * j + 1] = m.b[1][3 * j] + m.s[1][4 * j + 2]; m.d[0][4 * j] = m.d[1][3 * j]; m.w[0][2 * j] = j, ) \
  K(overlapping, , m.d[0][j] += m.d[0][j + 1]; if (m.b[1][j] > 99) m.b[0][j] = m.c[1][j], ) \
  K(indirect, , m.d[0][j] = m.d[1][m.b[0][j] / 2], ) \
  K(selects, , m.f[0][j] = m.d[1][j] > 0 && m.i[1][j] != 3 ? 1.5f : m.f[0][j] * m.f[0][j]; \
    m.i[0][j] = m.i[1][j] >= m.i[2][j] ? m.i[1][j] : m.i[2][j]; m.d[0][j] = !(m.f[1][j] <= 1) + (k > 2 ? m.d[0][j] : 0), ) \
  K(branches, , if (m.d[1][j] > 0) { m.d[0][j] = m.d[2][j]; if (m.i[1][j] & 1) m.i[0][129 - j] = m.i[2][0]; } \
    else if (j > 5) m.f[0][j] = m.f[1][j - 6], ) \
  K(logic, , m.i[0][j] = m.i[1][j] > 500 || (m.d[1][j] < 9 && m.i[2][j] & 1) || (k > 2 && !m.l[1][j]), ) \
  K(both_store, , if (m.i[1][j] > 0) m.f[0][j] = m.f[1][j] * 3; else m.f[0][j] = 2; \
    m.i[0][j] = (m.b[1][j] + m.b[2][j]) / 8 + (m.b[1][j] - m.c[1][j]) / 3 + (m.b[1][j] - m.b[2][j]) % 4, ) \
  K(skips, , if (m.i[1][j] % 3 == 0) continue; m.i[0][j] = m.i[2][j] / (m.i[1][j] % 3), ) \
  K(forward, , m.d[0][j + 1] = m.d[1][j]; m.d[2][j] = m.d[0][j], ) \
  K(last, double t = -1, t = m.d[1][j] * 2; m.d[0][j] = t; m.i[0][0] = j, m.d[2][0] = t) \
  K(sums, int sum = k; double exact = 1; long bits = 5, \
    sum += m.i[1][j]; if (m.d[1][j] > 0) exact -= m.d[2][j]; bits ^= m.l[1][j], \
    m.i[0][0] = sum; m.d[0][0] = exact; m.l[0][0] = bits) \
  K(limits, int least = 500; float most = -1e9; unsigned long all = 3, \
    least = m.i[1][j] < least ? m.i[1][j] : least; if (m.f[1][j] > most) most = m.f[1][j]; all *= m.l[1][j] | 1, \
    m.i[0][0] = least; m.f[0][0] = most; m.l[0][0] = all)

#define DEFINE(name, before, body, after) \
  static void name(long n, int k) { \
    before; \
    MARKS(lanes(LANES) sum(sum) sum(exact) xor(bits) min(least) max(most) product(all)) \
    for (long j = 1; j < n; j++) { body; } \
    after; \
  }
#define TEST(name, before, body, after) test(#name, name);

KERNELS(DEFINE)

int main(void) { KERNELS(TEST) }
