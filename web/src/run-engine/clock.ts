/** Browsers round their clock, to 0.1 ms or even 1 ms. */

/** Below this, a time is mostly that of entering the module and of touching its fresh memory. */
export const SHORTEST_MS = 0.2;

const TICKS_WANTED = 10;
const MOST_REPEATS = 50;
const MOST_MS = 500;

let tick: number | undefined;

function measureTick(): number {
  const steps = [0, 1, 2].map(() => {
    const start = performance.now();
    let now = start;
    while (now === start) now = performance.now();
    return now - start;
  });
  return Math.min(...steps);
}

/** The time of a run. One of a few ticks is repeated, since the rounding errors cancel in a mean. */
export function meanTime(run: () => number): number {
  tick ??= measureTick();
  let [total, repeats] = [0, 0];
  // Making the inputs may take far longer than the run itself.
  const end = performance.now() + MOST_MS;
  do {
    total += run();
    repeats++;
  } while (repeats < MOST_REPEATS && total < TICKS_WANTED * tick && performance.now() < end);
  return total / repeats;
}
