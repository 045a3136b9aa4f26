// Trains a tokenizer: counts the pairs of adjacent tokens, and merges the most frequent pair into a new token.
// sizes: length=60000 merges=12 vocabulary=160
// arguments: prose(length), length, merges, vocabulary, shorts(length, 0, 0), zeros(vocabulary * vocabulary), zeros(merges)
#include <stdint.h>
#include <string.h>

static int most_frequent_pair(const uint16_t *tokens, int length, int vocabulary, int *counts) {
  memset(counts, 0, sizeof *counts * vocabulary * vocabulary);
  for (int i = 0; i + 1 < length; i++) counts[tokens[i] * vocabulary + tokens[i + 1]]++;
  int best = 0;
  for (int pair = 1; pair < vocabulary * vocabulary; pair++)
    if (counts[pair] > counts[best]) best = pair;
  return best;
}

static int merge(uint16_t *tokens, int length, int left, int right, int merged) {
  int kept = 0;
  for (int i = 0; i < length; i++)
    if (i + 1 < length && tokens[i] == left && tokens[i + 1] == right) {
      tokens[kept++] = merged;
      i++;
    } else {
      tokens[kept++] = tokens[i];
    }
  return kept;
}

void kernel(const char *text, int length, int merges, int vocabulary, uint16_t *tokens, int *counts, int *pairs) {
  for (int i = 0; i < length; i++) tokens[i] = text[i] & 127;
  for (int m = 0; m < merges; m++) {
    int pair = pairs[m] = most_frequent_pair(tokens, length, vocabulary, counts);
    length = merge(tokens, length, pair / vocabulary, pair % vocabulary, 128 + m);
  }
}
