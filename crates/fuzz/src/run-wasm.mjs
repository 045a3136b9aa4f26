// Runs the wasm module of a generated program, with the little of the C library that it needs.
import { readFileSync } from 'node:fs';

// Where a module puts the arguments of a library call: see `scoplab_library::wasm`.
const ARGUMENTS = 1 << 16;
const ARGUMENT_BYTES = 16;

const memory = () => instance.exports['c-memory'].buffer;
const word = (k) => new DataView(memory()).getBigUint64(ARGUMENTS + k * ARGUMENT_BYTES, true);
const low = (k) => Number(BigInt.asUintN(32, word(k)));
const copy = () => new Uint8Array(memory()).copyWithin(low(0), low(1), low(1) + low(2));
const blocks = { end: 0 };

function allocate(bytes) {
  const start = Math.max(blocks.end, instance.exports['c-heap-start'].value);
  blocks.end = start + 64 * Math.ceil(bytes / 64);
  const missing = Math.ceil((blocks.end - memory().byteLength) / 65536);
  instance.exports['c-memory'].grow(Math.max(missing, 0));
  return start;
}

const library = {
  printf: () => console.log(`${word(1)} ${word(2).toString(16)}`),
  memcpy: copy,
  memmove: copy,
  memset: () => new Uint8Array(memory()).fill(low(1), low(0), low(0) + low(2)),
  malloc: () => allocate(low(0)),
  aligned_alloc: () => allocate(low(1)),
  free: () => {},
  // The loops may have been generated for threads, of which wasm has one.
  omp_get_max_threads: () => 1,
  omp_get_num_threads: () => 1,
  omp_get_thread_num: () => 0,
};

const asImport = (name) => () => {
  if (!(name in library)) throw new Error(`the program called ${name}`);
  const result = library[name]();
  return typeof result === 'number' ? BigInt(result) : 0n;
};
const round = (x) => (x < 0 ? -Math.round(-x) : Math.round(x));
const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]), {
  c: new Proxy({}, { get: (_, name) => asImport(name) }),
  math: { round, roundf: round },
});
instance.exports.main();
