// The labels of new loops differ from the user's, and from those of other nests in the function.
#include <stdio.h>

static int clamp(int v, int low, int high) {
  if (v < low) return low;
  return v > high ? high : v;
}

int a[20], b[20];

int main(void) {
  for (int i = 0; i < 20; i++) { // rewritten
    for (int j = 0; j < b[i] + 2; j++) a[i] += clamp(i - j, 3, 9);
  }
  if (puts("between") < 0) goto done;
  for (int i = 0; i < 20; i++) { // rewritten
    for (int j = 0; j < a[i]; j++) b[i] += clamp(i + j, 5, 15);
  }
done:
  printf("%d %d\n", a[7], b[19]);
  return 0;
}
