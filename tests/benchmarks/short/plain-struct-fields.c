// A bound and pointers that are read from a struct.
// sizes: n=3000
// arguments: n, floats(n), floats(n)
struct buffer { int length; float gain, *samples; };

__attribute__((noinline)) void add_scaled(struct buffer *to, const struct buffer *from) {
  for (int i = 0; i < to->length; i++)
    to->samples[i] += from->gain * from->samples[i];
}

void kernel(int n, float *a, float *b) {
  struct buffer to = {n, 1, a}, from = {n, 0.5f, b};
  add_scaled(&to, &from);
}
