// An induction variable whose step grows.
// sizes: n=3000
// arguments: n, zeros(n), 5, 3
void kernel(int n, unsigned *phase, unsigned speed, unsigned acceleration) {
  unsigned position = 0;
  for (int i = 0; i < n; i++) {
    phase[i] = position;
    position += speed;
    speed += acceleration;
  }
}
