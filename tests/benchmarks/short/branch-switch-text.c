// The length of a text once it is escaped.
// sizes: n=8000
// arguments: prose(n), n, zeros(1)
void kernel(const char *text, int n, int *result) {
  int length = 0;
  for (int i = 0; i < n; i++)
    switch (text[i]) {
      case '"': length++; // falls through
      case '&': length++; // falls through
      case '<':
      case '>': length += 4; break;
      default: length++;
    }
  *result = length;
}
