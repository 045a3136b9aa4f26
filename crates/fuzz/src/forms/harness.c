/* Lays out three square matrices for each call of a kernel, and sums up what the call leaves. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum layout { IN_BLOCKS, INTERLEAVED, SHUFFLED, ALLOCATED, SAME_ROW, SHIFTED_ROW, SHORT_PITCH, SAME_MATRIX };
enum element { DOUBLE, FLOAT, UNSIGNED, BYTE };
enum { MOST = 48 };

void (*guard)(void *, long, int);

static int n, width[3], *picks, *starts;
/* Each matrix as one block, as a table of rows, and as a table of tables of two rows each. */
static char *block[3], **rows[3], ***planes[3];
static uint64_t state, checksum;

static int below(int limit) {
  state = state * 6364136223846793005u + 1442695040888963407u;
  return limit > 0 ? (state >> 33) % limit : 0;
}

static void fill(char *data, int count, enum element element) {
  for (int k = 0; k < count; k++) {
    int value = below(256);
    if (element == DOUBLE) ((double *)data)[k] = value / 171.0 - 0.7;
    else if (element == FLOAT) ((float *)data)[k] = value / 171.0f - 0.7f;
    else if (element == UNSIGNED) ((unsigned *)data)[k] = value;
    else data[k] = value;
  }
}

static void keep(uint64_t bits) { checksum = (checksum ^ checksum >> 29) * 1000003 + bits; }

static void sum(char *data, int count, enum element element) {
  for (int k = 0; k < count; k++) {
    union { double real; uint64_t bits; } both;
    if (element == DOUBLE) both.real = ((double *)data)[k];
    else if (element == FLOAT) both.real = ((float *)data)[k];
    else both.real = element == UNSIGNED ? ((unsigned *)data)[k] : data[k];
    keep(both.real == both.real ? both.bits : 0);
  }
}

/* A plan is the size, the layout, how much wider the last matrix is, and the kernel's three numbers.
   What is allocated is no longer than it must be, so that the interpreter sees a read past its end. */
static void run(long seed, void (*call)(int, int, int), enum element element, const int (*plan)[6], int calls) {
  int size = element == DOUBLE ? 8 : element == BYTE ? 1 : 4;
  for (state = seed, checksum = 0; calls--; plan++) {
    enum layout layout = (*plan)[1];
    n = (*plan)[0];
    width[0] = width[1] = n, width[2] = n + (*plan)[2];
    int area = n * width[2], total = 3 * area + 1;
    char *pool = malloc(total * size), *owned[3 * MOST];
    fill(pool, total, element);
    for (int x = 0; x < 3; x++) {
      int pitch = layout == SHORT_PITCH && n > 3 ? n - 1 - below(3) : n;
      block[x] = pool + size * x * (layout == SHORT_PITCH && n > 3 ? area - 1 - below(2 * n) : area);
      rows[x] = malloc(n * sizeof(char *) + 1);
      for (int i = 0; i < n; i++) {
        rows[x][i] = pool + size * (layout == INTERLEAVED ? (3 * i + x) * n : x * area + i * pitch);
        if (layout == ALLOCATED) fill(rows[x][i] = owned[x * n + i] = malloc(n * size), n, element);
      }
      if (layout == ALLOCATED) fill(block[x] = malloc(n * width[x] * size + 1), n * width[x], element);
    }
    for (int k = 0; k < 3 * n && layout >= SHUFFLED && layout <= SHIFTED_ROW; k++) {
      char **one = &rows[k / n][k % n], **other = &rows[below(3)][below(n)], *row = *one;
      *one = *other, *other = row;
    }
    int x = below(3), y = below(3);
    if (layout == SAME_MATRIX) block[x % 2] = block[y], memmove(rows[x], rows[y], n * sizeof(char *));
    if (layout == SAME_ROW && n) rows[x][below(n)] = rows[y][n / 2];
    if (layout == SHIFTED_ROW && n) {
      char *row = rows[y][below(n)];
      int shift = below(2) ? n - 1 - below(n < 3 ? n : 3) : below(n);
      rows[x][below(n)] = row + size * (row - pool >= shift * size ? -shift : shift);
    }
    for (x = 0; x < 3; x++) {
      planes[x] = malloc((n + 1) / 2 * sizeof(char **) + 1);
      for (int i = 0; i < n; i += 2) planes[x][i / 2] = rows[x] + i;
    }
    picks = malloc(n * sizeof(int) + 1), starts = malloc((n + 1) * sizeof(int));
    for (int i = 0; i < n; i++) picks[i] = below(n);
    for (int i = 0; i <= n; i++) starts[i] = i ? starts[i - 1] + below(starts[i - 1] + 2 <= i ? 3 : 2) : 0;

    call((*plan)[3], (*plan)[4], (*plan)[5]);

    sum(pool, total, element);
    for (x = 0; x < 3; x++) {
      for (int i = 0; i < n && layout == ALLOCATED; i++) sum(owned[x * n + i], n, element), free(owned[x * n + i]);
      if (layout == ALLOCATED) sum(block[x], n * width[x], element), free(block[x]);
      free(rows[x]), free(planes[x]);
    }
    free(pool), free(picks), free(starts);
  }
  printf("%ld %lx\n", seed, checksum);
}
