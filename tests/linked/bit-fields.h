// Records whose registers depend on members without bytes, or on the bytes between bit-fields.
#define SHAPES \
  SHAPE(shape0, union { int : 0; float x; }) \
  SHAPE(shape1, union { long : 0; double x; }) \
  SHAPE(shape2, union { int : 3; float x; }) \
  SHAPE(shape3, struct { int : 0; float x; }) \
  SHAPE(shape4, struct { float y; long : 0; float x; }) \
  SHAPE(shape5, struct { float x; long : 0; }) \
  SHAPE(shape6, struct { float y; int : 5; double x; }) \
  SHAPE(shape7, struct { float x; long bits : 40; }) \
  SHAPE(shape8, struct { char c : 3; int bits : 30; float x; }) \
  SHAPE(shape9, struct { float y; struct { float x; int bits : 3; }; }) \
  SHAPE(shape10, struct { float y; union { int : 0; float x; }; float z; }) \
  SHAPE(shape11, struct { double x; union { int : 0; float y; }; }) \
  SHAPE(shape12, struct { float x; int none[0]; }) \
  SHAPE(shape13, struct { int none[0]; float x; }) \
  SHAPE(shape14, struct { double x; int none[0]; double y; }) \
  SHAPE(shape15, struct { float x; int rest[]; }) \
  SHAPE(shape16, struct { struct {} empty; float x; }) \
  SHAPE(shape17, union { float x; struct { int : 0; } empty; }) \
  SHAPE(shape18, union { float x; float three[3]; int one; }) \
  SHAPE(shape19, union { float x; union { int : 0; } empty; }) \
  SHAPE(shape20, struct { float x; union { int : 0; } empty; }) \
  SHAPE(shape21, struct { float x; struct { char : 0; } empty[2]; }) \
  SHAPE(shape22, struct { float x; union { float y; } none[0]; })
#define SHAPE(name, ...) typedef __VA_ARGS__ name; name next_##name(int, name, double);
SHAPES
#undef SHAPE
