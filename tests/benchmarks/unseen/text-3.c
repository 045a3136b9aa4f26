// Ranks a dictionary's entries for a fuzzy search, by the character pairs they share with a query.
// sizes: entries=6000 length=24
// arguments: prose(length), length, prose(40 * entries), offsets(entries + 1, 6, 40), entries, zeros(entries)
static int has_pair(const char *s, int length, char first, char second) {
  for (int i = 0; i + 1 < length; i++)
    if (s[i] == first && s[i + 1] == second) return 1;
  return 0;
}

void kernel(const char *query, int query_length, const char *pool, const int *start, int entries, int *score) {
  for (int e = 0; e < entries; e++) {
    const char *entry = pool + start[e];
    int length = start[e + 1] - start[e], shared = 0;
    for (int i = 0; i + 1 < query_length; i++) shared += has_pair(entry, length, query[i], query[i + 1]);
    score[e] = 2000 * shared / (query_length + length - 2);
  }
}
