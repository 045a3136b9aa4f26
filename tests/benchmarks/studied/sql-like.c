// Tests a column of strings against a pattern of SQL's LIKE, with wildcards for one character and for many.
// sizes: rows=10000 longest=60
// arguments: rows, prose(rows * longest), offsets(rows + 1, 8, longest), bytes(rows, 0)
#include <stdbool.h>
#include <stddef.h>

static inline int fold(int c) { return c >= 'A' && c <= 'Z' ? c + 32 : c; }

static bool like(const char *pattern, const char *text, const char *end) {
  const char *resume_pattern = NULL, *resume_text = NULL;
  while (text < end) {
    if (*pattern == '%') {
      resume_pattern = ++pattern;
      resume_text = text;
    } else if (*pattern && (*pattern == '_' || fold(*pattern) == fold(*text))) {
      pattern++;
      text++;
    } else if (resume_pattern) {
      pattern = resume_pattern;
      text = ++resume_text;
    } else {
      return false;
    }
  }
  while (*pattern == '%') pattern++;
  return !*pattern;
}

void kernel(int rows, const char *strings, const int *start, unsigned char *selected) {
  for (int r = 0; r < rows; r++) selected[r] = like("%t_e%in%", strings + start[r], strings + start[r + 1]);
}
