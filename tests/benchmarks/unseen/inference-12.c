// Evaluates game positions with an incrementally updated int16 network and a squared clipped ReLU.
// sizes: features=768 moves=6000
// arguments: moves, shorts(features * 512, -24, 25), shorts(512, 0, 160), shorts(1024, -60, 61), shorts(4 * moves, 0, features), bytes(moves, 8), zeros(moves)
#include <stdint.h>

#define HIDDEN 512
#define MAX_PLY 8
#define QA 255
#define QB 64

typedef struct {
  int16_t side[2][HIDDEN];
} accumulator_t;

static void move_piece(int16_t *next, const int16_t *previous, const int16_t *weights, int added, int removed) {
  const int16_t *add = weights + added * HIDDEN, *sub = weights + removed * HIDDEN;
  for (int i = 0; i < HIDDEN; i++) next[i] = previous[i] + add[i] - sub[i];
}

static inline int32_t activate(int16_t x) {
  int32_t clipped = x < 0 ? 0 : x > QA ? QA : x;
  return clipped * clipped;
}

static int evaluate(const accumulator_t *acc, int us, const int16_t *weights) {
  int32_t sum = 0;
  for (int i = 0; i < HIDDEN; i++) sum += activate(acc->side[us][i]) * weights[i];
  for (int i = 0; i < HIDDEN; i++) sum += activate(acc->side[!us][i]) * weights[HIDDEN + i];
  return sum / QA * 400 / (QA * QB);
}

void kernel(int moves, const int16_t *feature_weights, const int16_t *bias, const int16_t *output_weights,
            const uint16_t *changes, const uint8_t *parents, int32_t *scores) {
  accumulator_t stack[MAX_PLY + 1];
  int ply = 0;
  for (int i = 0; i < HIDDEN; i++) stack[0].side[0][i] = stack[0].side[1][i] = bias[i];
  for (int m = 0; m < moves; m++, changes += 4) {
    if (parents[m] < ply) ply = parents[m];
    for (int s = 0; s < 2; s++)
      move_piece(stack[ply + 1].side[s], stack[ply].side[s], feature_weights, changes[2 * s], changes[2 * s + 1]);
    ply++;
    scores[m] = evaluate(&stack[ply], ply & 1, output_weights);
  }
}
