#include "bit-fields.h"
#define SHAPE(name, ...) name next_##name(int a, name value, double b) { value.x += a + b + sizeof value; return value; }
SHAPES
