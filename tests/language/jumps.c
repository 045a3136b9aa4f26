// Jumps forward, backward and into statements, and cases inside other statements.
#include <stdio.h>

static void duff(char *to, const char *from, int count) {
  int rounds = (count + 3) / 4;
  switch (count % 4) {
  case 0: do { *to++ = *from++;
  case 3:      *to++ = *from++;
  case 2:      *to++ = *from++;
  case 1:      *to++ = *from++;
          } while (--rounds > 0);
  }
}

static int tangle(int n) {
  int trace = 0;
  goto test;
top:
  trace = trace * 3 + 1;
  int kept = n * 2;
  if (n % 3 == 0) goto odd;
again:
  trace += kept--;
  if (kept % 4 == 0) goto again;
test:
  if (n-- > 0) goto top;
  return trace;
odd:
  trace ^= 5;
  goto again;
}

static int inward(int start) {
  int i = 1, sum = 0;
  if (start == 1) goto inner;
  if (start == 2) goto other;
  if (start == 3) goto arm;
  for (i = 0; sum++, i < 4; i++) {
    if (i % 2) {
    inner:
      sum += 10;
      if (i == 3) goto other;
    } else {
      sum += 100;
    other:
      sum += 1000;
    }
    switch (i) {
      int skipped;
    case 0: skipped = 2; sum *= skipped; continue;
    default: sum += 7;
    arm: sum += 3; break;
    case 2: goto arm;
    }
  }
  return sum;
}

static int resume(void) {
  static int state, i;
  switch (state) {
  case 0:
    for (i = 0; i < 3; i++) {
      state = 1;
      return i;
  case 1:
      if (i == 1) {
        state = 2;
        return 100;
  case 2:;
      }
    }
  }
  return -1;
}

static int classify(unsigned char c) {
  switch (c) {
  case '0' ... '9': return 1;
  case 200: return 2;
  }
  switch (c) default: c++;
  return c;
}

static int grow(void) {
  int n = 1;
more:;
  int cells[n];
  cells[n - 1] = n;
  if (n++ < 4) goto more;
  return cells[3] + sizeof cells;
}

int main(void) {
  for (int n = 1; n < 7; n++) {
    char text[8] = "";
    duff(text, "abcdefg", n);
    printf("%s %d %d %d\n", text, tangle(n), inward(n % 4), resume());
  }
  printf("%d %d %d %d\n", classify('5'), classify(200), classify(255), grow());
  int i = 0;
  do {
    if (i++ % 2) continue;
    printf("%d ", i);
  } while (i < 6);
  puts("");
}
