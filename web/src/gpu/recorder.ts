/**
 * Stands for the GPU while the host's code runs as wasm.
 *
 * WebGPU answers later, and wasm cannot wait. So the calls of one region are recorded as a batch,
 * and the run ends where it would need their results. The next run starts afresh, is given the
 * results so far, and gets one region further.
 */

import type { GpuEntry } from "../generated/reports.ts";
import { formatBytes } from "../ui/format.ts";

export interface Batch {
  buffers: Map<number, BufferPlan>;
  launches: Launch[];
  downloads: Stretch[];
}

export interface BufferPlan {
  size: number;
  /** Its first contents; the rest is zero. */
  uploads: { offset: number; bytes: Uint8Array }[];
}

export interface Launch {
  entry: GpuEntry;
  workgroups: number[];
  buffers: number[];
  /** The bits of each scalar argument. */
  words: number[];
}

export interface Stretch {
  buffer: number;
  offset: number;
  length: number;
}

/** Each costs another run of the program. */
const MOST_BATCHES = 32;
const MOST_LAUNCHES = 200_000;
/** An address on the GPU is the buffer's number times this, plus an offset. */
const BUFFER_STEP = 2 ** 32;

const bufferOf = (address: number) => Math.floor(address / BUFFER_STEP);
const emptyBatch = (): Batch => ({ buffers: new Map(), launches: [], downloads: [] });

export class Recorder {
  /** Set where the run has ended for the results of a batch. */
  waiting: Batch | null = null;
  /** Why the CPU has run some loops that have kernels. */
  readonly fallbacks = new Set<string>();
  readonly #entries: Map<string, GpuEntry>;
  readonly #largestBuffer: number;
  /** For each batch that has run, its downloads. */
  readonly #results: Uint8Array[][];
  #batch = emptyBatch();
  #finished = 0;
  #allocated = 0;

  constructor(entries: GpuEntry[], largestBuffer: number, results: Uint8Array[][]) {
    this.#entries = new Map(entries.map((entry) => [`${entry.name}_launch`, entry]));
    this.#largestBuffer = largestBuffer;
    this.#results = results;
  }

  /** Serves a call of the host's code. `undefined` ends the run. */
  readonly call = (name: string, values: Float64Array, memory: Uint8Array): number | undefined => {
    const [first = 0, second = 0, length = 0] = values;
    const known = this.#results[this.#finished];
    const { buffers, downloads } = this.#batch;
    switch (name.replace("scoplab_gpu_", "")) {
      case "allocate":
        return this.#allocate(first);
      case "release":
        buffers.delete(bufferOf(first));
        return 0;
      case "clear":
        return 0;
      case "upload":
        if (!known && length > 0) {
          const bytes = memory.slice(second, second + length);
          buffers.get(bufferOf(first))?.uploads.push({ offset: first % BUFFER_STEP, bytes });
        }
        return 0;
      case "download":
        if (length === 0) return 0;
        memory.set(known?.[downloads.length] ?? [], first);
        downloads.push({ buffer: bufferOf(second), offset: second % BUFFER_STEP, length });
        return 0;
      case "finish":
        this.waiting = known ? null : this.#batch;
        this.#batch = emptyBatch();
        this.#finished++;
        return known && 0;
      default:
        return this.#launch(name, values);
    }
  };

  /** Null makes the host take its loops as written. */
  #allocate(size: number): number {
    if (this.#finished >= MOST_BATCHES) {
      this.fallbacks.add(`this page runs only the first ${MOST_BATCHES} uses of the GPU`);
    } else if (size > this.#largestBuffer) {
      const limit = formatBytes(this.#largestBuffer);
      this.fallbacks.add(`an array is larger than this GPU's largest buffer, of ${limit}`);
    } else {
      this.#batch.buffers.set(++this.#allocated, { size, uploads: [] });
      return this.#allocated * BUFFER_STEP;
    }
    return 0;
  }

  #launch(name: string, values: Float64Array): number | undefined {
    const entry = this.#entries.get(name);
    if (!entry) return undefined;
    if (this.#finished < this.#results.length) return 0;
    if (this.#batch.launches.length === MOST_LAUNCHES) {
      this.fallbacks.add(`it would take more than ${MOST_LAUNCHES} launches; try smaller sizes`);
      return undefined;
    }
    const words = [...values];
    const workgroups = words.splice(0, entry.axes);
    const buffers = words.splice(0, entry.writes.length).map(bufferOf);
    this.#batch.launches.push({ entry, workgroups, buffers, words });
    return 0;
  }
}
