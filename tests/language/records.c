// Layout, copies, arguments and results of structs; unions; bit-fields.
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct { double x, y; } vec;
typedef struct { char tag; int cells[5]; short tail; } big;
typedef struct { float f; int i; char c[3]; } mixed;
struct flags { char lead; int a : 3; unsigned b : 9, : 2, c : 31; int : 0; _Bool d : 1; long e : 40; };
union word { unsigned whole; unsigned char bytes[4]; float real; struct { unsigned low : 4, high : 28; }; };
struct list { struct list *next; int value; };

static big shared = {'s', {1, 2, 3, 4, 5}, 6};
static struct flags preset = {'p', -3, 300, 1u << 30, 7, -(1L << 35)};

static vec add(vec a, vec b) { return (vec){a.x + b.x, a.y + b.y}; }
static mixed bump(mixed m) { m.f += 1, m.i++, m.c[2]++; return m; }
static big reversed(void) {
  big result = shared;
  for (int i = 0; i < 5; i++) result.cells[i] = shared.cells[4 - i];
  return result;
}
static int consume(big b, int k, vec v) { b.cells[k] = 0; return b.cells[0] + b.tail + v.y; }
static void print(const struct flags *f) {
  printf("%c %d %d %d %d %ld\n", f->lead, f->a, f->b, f->c, f->d, (long)f->e);
}

int main(void) {
  printf("%zu %zu %zu %zu %zu %zu\n", sizeof(big), offsetof(big, tail), sizeof(mixed),
         sizeof(struct flags), _Alignof(struct flags), sizeof(union word));
  vec a = {1, 2}, b = a, c;
  c = b = add(a, add(a, b));
  printf("%g %g %g\n", c.x, b.y, (a.x > 0 ? c : a).y);
  mixed m = bump(bump((mixed){0.5f, 1, "ab"}));
  printf("%g %d %d\n", m.f, m.i, m.c[2]);
  shared = reversed();
  printf("%d %d", shared.cells[1], reversed().cells[1]);
  printf(" %d %d\n", consume(shared, 0, a), shared.cells[0]);

  struct flags f = {.b = 511, .lead = 'f'};
  print(&preset);
  printf("%d %d %d\n", f.a = 5, f.b++, f.c - 1 < 0);
  f.d = 2, f.e = -1, f.e *= 1000, f.c |= 77, f.b -= 1;
  print(&f);
  union word w = {0x3f800012};
  w.low += 1;
  printf("%x %d %.9g %x\n", w.whole, w.bytes[3], w.real, w.high);

  struct list *head = NULL, **end = &head;
  for (int i = 0; i < 4; i++) {
    *end = calloc(1, sizeof **end);
    (*end)->value = i * i;
    end = &(*end)->next;
  }
  for (struct list *next; head; head = next) {
    printf("%d ", head->value);
    next = head->next;
    free(head);
  }
  div_t parts = div(-17, 5);
  printf("%d %d %d\n", parts.quot, parts.rem, memcmp(&b, &c, sizeof b));
  return 0;
}
