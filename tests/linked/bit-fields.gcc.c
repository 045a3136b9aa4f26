#include <stdio.h>
#include "bit-fields.h"
#define SHAPE(name, ...) printf(#name " %g\n", next_##name(100, (name){.x = 2.5}, 1000).x);
int main(void) { SHAPES }
