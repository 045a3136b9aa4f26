// Scans a string for a character or its end.
// sizes: n=8000
// arguments: prose(n), ';', longs(1, 0, 0)
void kernel(const char *text, char delimiter, long *result) {
  const char *p = text;
  while (*p && *p != delimiter)
    p++;
  *result = p - text;
}
