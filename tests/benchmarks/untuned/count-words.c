// Lines, words and UTF-8 characters, as wc counts them.
// sizes: n=4000000
// arguments: n, bytes(n, 256), zeros(3)
void kernel(int n, const unsigned char *text, int *counts) {
  int lines = 0, words = 0, characters = 0, in_word = 0;
  for (int i = 0; i < n; i++) {
    int is_space = text[i] == ' ' || text[i] == '\n' || text[i] == '\t';
    if (text[i] == '\n') lines++;
    if ((text[i] & 0xc0) != 0x80) characters++;
    if (!is_space && !in_word) words++;
    in_word = !is_space;
  }
  counts[0] = lines;
  counts[1] = words;
  counts[2] = characters;
}
