/* Searches and masked accesses stay out of the pages that the source does not touch. Each loop is
   told of more elements than its page holds. */
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#define PAGE 4096
#define N 300
long length(const char *text);
int find(int n, const int *a, int wanted);
int find_backward(int n, const char *a, char wanted);
int mismatch(int n, const char *a, const char *b);
void pick_bytes(int n, const char *keep, const char *a, char *out);
int sum_shorts(int n, const char *keep, const short *a);
void raise_bytes(int n, const char *keep, char *a);
void translate(int n, const unsigned char *in, const char *table, char *out);
void smooth(int n, const float *in, float *out);

int main(void) {
  char *start = (char *)mmap(0, 3 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + PAGE;
  char *end = start + PAGE, same[N], keep[N], out[N];
  if (mprotect(start, PAGE, PROT_READ | PROT_WRITE)) return 1;
  memset(same, 'x', N);
  for (int count = 1; count <= 140; count++) {
    memset(start, 'x', PAGE);
    start[0] = 0;
    memset(end - 4, 0, 4);
    printf("%d ", find(N, (int *)end - count, 0));
    memset(end - 4, 'x', 3);
    printf("%ld %d ", length(end - count), find_backward(N, start + count - N, 0));
    printf("%d %d ", mismatch(N, end - count, same), mismatch(N, same, end - count));

    for (int i = 0; i < N; i++) keep[i] = i < count && i % 3 != 1;
    raise_bytes(N, keep, end - count);
    pick_bytes(N, keep, end - count, out);
    printf("%d %d ", out[count - 1], sum_shorts(N, keep, (short *)end - count));

    for (int i = 0; i < N; i++) keep[i] = i >= N - count;
    raise_bytes(N, keep, start + count - N);
    pick_bytes(N, keep, start + count - N, out);
    printf("%d %d\n", out[N - count], sum_shorts(N, keep, (short *)start + count - N));

    /* A table that is shorter than its subscripts' type allows. */
    unsigned char in[N];
    for (int i = 0; i < N; i++) in[i] = i * 7 % count;
    for (int i = 0; i < count; i++) start[i] = end[i - count] = i * 5;
    translate(N, in, end - count, out);
    translate(N, in, start, keep);
    for (int i = 0; i < N; i += 13) printf("%d %d ", out[i], keep[i]);

    float sums[N] = {0}, *row = (float *)start;
    for (int i = 0; i < PAGE / 4; i++) row[i] = i % 19;
    smooth(count, row, sums);
    smooth(count, (float *)end - count, sums + count);
    /* At an odd address too. */
    memmove(start + 1, start, 4 * count);
    smooth(count / 8 * 8, (float *)(start + 1), sums + count % 16);
    for (int i = 0; i < N; i += 7) printf("%g ", sums[i]);
  }
}
