// Numbers seen as bytes: through memcpy and its kin, through unions, and byte by byte.
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { N = 77 };
static uint8_t bytes[8 * N + 8], out[8 * N + 8];

static uint64_t mix(uint64_t hash, uint64_t value) { return (hash ^ value) * 1099511628211u + 7; }

static void show(const char *name, uint64_t hash) {
  for (size_t i = 0; i < sizeof out; i++) hash = mix(hash, out[i]);
  printf("%s %llu\n", name, (unsigned long long)hash);
}

static uint32_t bits_of(float x) {
  uint32_t bits;
  memcpy(&bits, &x, sizeof bits);
  return bits;
}

static void copy(void *to, const void *from, size_t size) { memcpy(to, from, size); }

static uint64_t copies(void) {
  uint64_t hash = 0;
  for (int i = 0; i < N; i++) {
    struct { char tag; short count; double weight; } record, twin;
    int16_t shorts[3];
    memset(&record, 0, sizeof record);
    record.count = (short)i, record.weight = i / 4.0;
    memcpy(&twin, &record, sizeof twin);
    copy(shorts, bytes + i, sizeof shorts);
    hash = mix(hash, bits_of(i * 0.3f) + shorts[0] - shorts[2] + twin.count + (int)twin.weight + twin.tag);
    memset(out + 8 * i, i - 200, 7);
    memmove(out + 8 * i + 1, memcpy(out + 8 * i, bytes + i, 3), 6);
    memmove(bytes + i, bytes + i + 1, 15);
  }
  return hash;
}

static uint64_t comparisons(void) {
  uint64_t hash = 0;
  for (int i = 0; i < N; i++) {
    memcpy(out, bytes + i, 16);
    out[i % 16] ^= i % 3;
    int order = memcmp(out, bytes + i, 5);
    hash = mix(hash, !memcmp(out, bytes + i, 11) + 2 * (memcmp(out, bytes + i, 3) != 0) + 4 * (order < 0));
  }
  return hash;
}

static uint64_t unions(void) {
  uint64_t hash = 0;
  for (int i = 0; i < N; i++) {
    union { uint64_t whole; double real; float halves[2]; int16_t shorts[4]; int8_t chars[8]; uint8_t b[8]; } u;
    u.real = i * 1.7 - 30;
    u.b[1] = bytes[i];
    if (i & 1) u.shorts[2] = (int16_t)(-i * 99);
    else u.halves[0] = i * 0.5f;
    hash = mix(mix(hash, u.whole), u.chars[7] + u.b[7] + u.shorts[2] + u.shorts[1]);
    union { uint32_t whole; struct { uint8_t r, g, b, a; } part; } pixel = {bytes[i] * 0x01020305u};
    pixel.part.g /= 2, pixel.part.a = 255 - pixel.part.r;
    memcpy(out + 4 * i, &pixel.whole, 4);
  }
  return hash;
}

static uint64_t byte_by_byte(const uint8_t *p, uint8_t *q) {
  uint64_t hash = 0;
  for (int i = 0; i < N; i++, p += 3, q += 8) {
    hash = mix(hash, p[0] | p[1] << 8);
    hash = mix(hash, p[2] << 8 | p[3]);
    hash = mix(hash, p[0] | p[1] << 8 | p[2] << 16);
    hash = mix(hash, (uint32_t)p[0] << 24 | p[1] << 16 | p[2] << 8 | p[3]);
    hash = mix(hash, p[1] + (p[0] << 8) + (p[2] << 16) + ((uint32_t)p[3] << 24));
    hash = mix(hash, (int8_t)p[0] * 256 | p[1]);
    uint64_t wide = 0;
    for (int k = 0; k < 8; k++) wide = wide << 8 | p[k];
    int before = q[0];
    q[1] = 9;
    hash = mix(mix(hash, wide), before | q[1] << 8);
    switch (i % 4) {
    case 0: for (int k = 0; k < 8; k++) q[k] = (uint8_t)(hash >> (56 - 8 * k)); break;
    case 1: q[0] = hash & 255, q[1] = hash >> 8 & 255, q[2] = hash >> 16 & 255, q[3] = hash >> 24 & 255; break;
    case 2: q[1] = (uint8_t)hash, q[0] = (uint8_t)(hash >> 8); break;
    default: q[0] = (uint8_t)(hash >> 8), q[1] = (uint8_t)(hash >> 16), q[2] = (uint8_t)hash, q[3] = (uint8_t)(hash >> 24);
    }
  }
  return hash;
}

int main(void) {
  for (size_t i = 0; i < sizeof bytes; i++) bytes[i] = (uint8_t)(i * i * 37 + i * 11 + 5);
  show("copies", copies());
  show("comparisons", comparisons());
  show("unions", unions());
  show("byte by byte", byte_by_byte(bytes, out));
  show("in place", byte_by_byte(out + 1, out));
  return 0;
}
