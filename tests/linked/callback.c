typedef struct { double weight; int count; } entry;
extern int calls;
void apply(int n, entry *entries, entry (*change)(entry, float)) {
  for (int i = 0; i < n; i++) entries[i] = change(entries[i], i + 0.5f);
  calls += n;
}
