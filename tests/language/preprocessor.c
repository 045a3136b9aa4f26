// Rescanning, `#` and `##`, variadic macros and conditionals.
#include <stdio.h>

#define STRING(...) #__VA_ARGS__
#define SHOW(...) puts(STRING(__VA_ARGS__))
#define JOIN(a, b) a##b
#define EXPANDED_JOIN(a, b) JOIN(a, b)
#define self self + 1
#define ping(x) pong(x) x
#define pong(x) ping(x)
#define later(x) x * again
#define again(x) later(x)
#define EMPTY
#define APPLY(f) f(2)
#define SQUARE(x) ((x) * (x))
#define LONG_\
NAME 3
#define PRAGMA(text) _Pragma(#text)

int main(void) {
  SHOW(self, ping(1), later(2)(9), SQUARE EMPTY (1), APPLY(SQUARE));
  SHOW(JOIN(, x) JOIN(1, e3) JOIN(+, =) EXPANDED_JOIN(v, LONG_NAME) JOIN(LONG_, NAME));
  SHOW("a\n\"" '\\'   /* gap */ spaced);
#if -1 < 0u || defined NOWHERE || (1 ? 0 : 1 / 0)
  puts("wrong");
#elif defined(EMPTY) && 0x7fffffffffffffff > 0 && 'a' == 97 && !UNKNOWN
  puts("right");
#else
#error don't get here
#endif
#if 0
#if garbage (
#endif
#endif
  PRAGMA(GCC diagnostic push)
#line 500
  int digraph<:1:> = <%__LINE__%>;
  printf("%d" " joined \x41\101\n", digraph[0]);
  return 0;
}
