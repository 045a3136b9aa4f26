import { useEffect, useState } from "preact/hooks";

interface Run {
  from: number;
  to: number;
  durationMs: number;
  onValue(value: number): void;
}

/** Moves a number at an even pace, a step each frame. */
export function useAnimation() {
  const [run, setRun] = useState<Run | null>(null);
  useEffect(() => {
    if (!run) return;
    const start = performance.now();
    let frame = requestAnimationFrame(function step() {
      const share = Math.min(1, (performance.now() - start) / Math.max(1, run.durationMs));
      run.onValue(run.from + (run.to - run.from) * share);
      if (share < 1) frame = requestAnimationFrame(step);
      else setRun(null);
    });
    return () => cancelAnimationFrame(frame);
  }, [run]);
  return { running: run !== null, start: (next: Run) => setRun(next), stop: () => setRun(null) };
}
