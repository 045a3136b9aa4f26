fn scoplab_floor_div(a: i32, b: i32) -> i32 { return a / b - i32(a % b < 0); }

fn scoplab_floor_mod(a: i32, b: i32) -> i32 { return a % b + select(0, b, a % b < 0); }

// What passes through it is no constant, on which an overflow or a division by zero is an error.
fn scoplab_f32(x: f32) -> f32 { return x; }

fn scoplab_i32(x: i32) -> i32 { return x; }

fn scoplab_u32(x: u32) -> u32 { return x; }

fn scoplab_byte_swap(x: u32) -> u32 {
  return (x << 24u) | ((x & 0xff00u) << 8u) | ((x >> 8u) & 0xff00u) | (x >> 24u);
}

// C rounds halves away from zero.
fn scoplab_round(x: f32) -> f32 { return trunc(x) + select(0.0, sign(x), abs(x - trunc(x)) >= 0.5); }

fn scoplab_copysign(x: f32, y: f32) -> f32 {
  return bitcast<f32>((bitcast<u32>(x) & 0x7fffffffu) | (bitcast<u32>(y) & 0x80000000u));
}

// WGSL's own needs a positive base.
fn scoplab_pow(x: f32, y: f32) -> f32 {
  if y == 0.0 { return 1.0; }
  if x == 0.0 && y > 0.0 { return 0.0; }
  return select(1.0, -1.0, x < 0.0 && abs(y % 2.0) == 1.0) * pow(abs(x), y);
}

// WGSL's own may overflow on the way.
fn scoplab_tanh(x: f32) -> f32 { return tanh(min(max(x, -10.0), 10.0)); }

fn scoplab_cbrt(x: f32) -> f32 { return select(sign(x) * pow(abs(x), 1.0 / 3.0), x, x == 0.0); }

fn scoplab_fdim(x: f32, y: f32) -> f32 { return max(x - y, 0.0); }

fn scoplab_hypot(x: f32, y: f32) -> f32 { return length(vec2f(x, y)); }

fn scoplab_log10(x: f32) -> f32 { return log2(x) * 0.30102999566; }
