// Counts the occurrences of several strings in a text, skipping ahead by each window's last character.
// sizes: length=300000 patterns=6
// arguments: prose(length), length, patterns, ints(patterns, 0, length - 16), ints(patterns, 3, 14), zeros(patterns)
#include <stddef.h>

static int count_matches(const unsigned char *text, size_t length, const unsigned char *pattern, size_t size) {
  size_t skip[256];
  for (int c = 0; c < 256; c++) skip[c] = size;
  for (size_t i = 0; i + 1 < size; i++) skip[pattern[i]] = size - 1 - i;
  int count = 0;
  for (size_t at = 0; at + size <= length; at += skip[text[at + size - 1]]) {
    size_t left = size;
    while (left && text[at + left - 1] == pattern[left - 1]) left--;
    if (!left) count++;
  }
  return count;
}

void kernel(const unsigned char *text, int length, int patterns, const int *start, const int *size, int *counts) {
  for (int p = 0; p < patterns; p++) counts[p] = count_matches(text, length, text + start[p], size[p]);
}
