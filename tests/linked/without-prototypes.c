double their_half(), their_mix();
float half(x) float x; { return x / 2; }
int narrow(c, s, b) char c; unsigned short s; float b; { return c + s + b; }
double call_theirs(void) { return their_half(5.0) + their_mix('a', 1.5f, 3L, "text"); }
