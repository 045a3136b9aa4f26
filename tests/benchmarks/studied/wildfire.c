// Steps of a wildfire as a cellular automaton: a cell ignites when its burning neighbors outweigh its moisture.
// sizes: width=768 height=512 steps=4
// arguments: width, height, steps, bytes(width * height, 5), bytes(width * height, 0), bytes(width * height, 4), zeros(steps)
#include <stdint.h>

enum { BARE, GRASS, SHRUB, TREE, BURNING, BURNT };

static int spread(int width, int height, const uint8_t *now, uint8_t *next, const uint8_t *moisture) {
  int ignited = 0;
  for (int y = 1; y < height - 1; y++)
    for (int x = 1; x < width - 1; x++) {
      int i = y * width + x, heat = 0;
      for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++) heat += now[i + dy * width + dx] == BURNING;
      int state = now[i];
      if (state == BURNING) state = BURNT;
      else if (state >= GRASS && state <= TREE && heat > moisture[i] + (state == TREE)) {
        state = BURNING;
        ignited++;
      }
      next[i] = state;
    }
  return ignited;
}

void kernel(int width, int height, int steps, uint8_t *land, uint8_t *spare, const uint8_t *moisture, int *ignited) {
  for (int step = 0; step < steps; step++) {
    ignited[step] = spread(width, height, land, spare, moisture);
    uint8_t *old = land;
    land = spare;
    spare = old;
  }
}
