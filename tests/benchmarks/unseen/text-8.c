// Builds 32-bit cells for a terminal's screen from styled text, and finds what changed in each row.
// sizes: frames=120 rows=60 columns=200
// arguments: prose(frames * rows * columns), bytes(frames * rows * columns, 256), ints(frames * rows, 0, columns + 1), frames, rows, columns, zeros(rows * columns), zeros(2 * frames * rows)
#include <stdint.h>

#define MAX_COLUMNS 512
#define BLANK ((uint32_t)' ' | 7u << 24)

struct span { int first, end; };

static inline uint32_t make_cell(unsigned char c, uint8_t style) {
  return (c < ' ' ? '?' : c) | (uint32_t)(style & 15) << 24 | (uint32_t)(style >> 4) << 28;
}

static struct span update_row(uint32_t *shown, const uint32_t *wanted, int columns) {
  struct span s = {0, columns};
  while (s.first < s.end && shown[s.first] == wanted[s.first]) s.first++;
  while (s.end > s.first && shown[s.end - 1] == wanted[s.end - 1]) s.end--;
  for (int x = s.first; x < s.end; x++) shown[x] = wanted[x];
  return s;
}

void kernel(const char *text, const uint8_t *style, const int *length, int frames, int rows, int columns,
            uint32_t *screen, struct span *changed) {
  uint32_t wanted[MAX_COLUMNS];
  for (int f = 0; f < frames; f++)
    for (int y = 0; y < rows; y++, text += columns, style += columns) {
      int x = 0, used = *length++;
      for (; x < used; x++) wanted[x] = make_cell(text[x], style[x]);
      for (; x < columns; x++) wanted[x] = BLANK;
      *changed++ = update_row(screen + y * columns, wanted, columns);
    }
}
