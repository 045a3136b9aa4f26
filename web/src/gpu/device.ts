/** Runs batches on WebGPU. */

import type { GpuEntry, GpuShader } from "../generated/reports.ts";
import type { Batch, BufferPlan, Launch } from "./recorder.ts";

/** The browser or the GPU cannot do what is asked. */
export class GpuFailure extends Error {}

export interface BatchResult {
  downloads: Uint8Array[];
  /** In milliseconds. */
  kernels: number;
  transfers: number;
}

/** A browser may reset a GPU that is busy with one submission for seconds. */
const LAUNCHES_PER_SUBMISSION = 256;

const roundUp = (bytes: number, step: number) => Math.max(step, Math.ceil(bytes / step) * step);
const wordStart = (offset: number) => offset - (offset % 4);

export class Device {
  readonly name: string;
  readonly #device: GPUDevice;
  readonly #module: GPUShaderModule;
  readonly #pipelines = new Map<GpuEntry, GPUComputePipeline>();
  readonly #lost: Promise<never>;

  static async open({ code }: GpuShader): Promise<Device> {
    const adapter = await (navigator.gpu as GPU | undefined)?.requestAdapter({
      powerPreference: "high-performance",
    });
    if (!adapter) throw new GpuFailure("This browser offers no GPU through WebGPU.");
    const { maxBufferSize, maxStorageBufferBindingSize } = adapter.limits;
    const requiredLimits = { maxBufferSize, maxStorageBufferBindingSize };
    const device = await adapter.requestDevice({ requiredLimits }).catch((error: Error) => {
      throw new GpuFailure(`The browser could not open the GPU: ${error.message}`);
    });
    return new Device(device, adapter.info, code);
  }

  private constructor(device: GPUDevice, info: GPUAdapterInfo, code: string) {
    this.name = info.description || `${info.vendor} ${info.architecture}`.trim() || "unnamed";
    this.#device = device;
    this.#module = device.createShaderModule({ code });
    this.#lost = device.lost.then(({ message }) => {
      throw new GpuFailure(`The GPU was lost. ${message}`.trim());
    });
    // Closing it is such a loss too.
    this.#lost.catch(() => {});
  }

  get largestBuffer(): number {
    const { maxBufferSize, maxStorageBufferBindingSize } = this.#device.limits;
    return wordStart(Math.min(maxBufferSize, maxStorageBufferBindingSize));
  }

  close(): void {
    this.#device.destroy();
  }

  async run(batch: Batch): Promise<BatchResult> {
    const owned: GPUBuffer[] = [];
    const create = (size: number, usage: number) => {
      const buffer = this.#device.createBuffer({ size: roundUp(size, 4), usage });
      owned.push(buffer);
      return buffer;
    };
    try {
      return await Promise.race([this.#lost, this.#checked(() => this.#execute(batch, create))]);
    } finally {
      for (const buffer of owned) buffer.destroy();
    }
  }

  /** WebGPU goes on after an error, with results that mean nothing. */
  async #checked<T>(work: () => Promise<T>): Promise<T> {
    const filters = ["validation", "out-of-memory", "internal"] as const;
    for (const filter of filters) this.#device.pushErrorScope(filter);
    const [outcome] = await Promise.allSettled([work()]);
    const errors = await Promise.all(filters.map(() => this.#device.popErrorScope()));
    const error: { message: string } | null | undefined = errors.find(Boolean);
    if (!error && outcome.status === "fulfilled") return outcome.value;
    const { messages } = await this.#module.getCompilationInfo();
    const cause = messages.find(({ type }) => type === "error") ?? error;
    const reason = cause?.message ?? (outcome.status === "rejected" && String(outcome.reason));
    throw new GpuFailure(`WebGPU reports an error: ${reason}`);
  }

  async #execute(batch: Batch, create: (size: number, usage: number) => GPUBuffer) {
    const { queue } = this.#device;
    const { STORAGE, COPY_SRC, COPY_DST, MAP_READ } = GPUBufferUsage;
    for (const { entry } of batch.launches) await this.#compile(entry);
    const start = performance.now();
    const buffers = new Map<number, GPUBuffer>();
    for (const [id, plan] of batch.buffers) {
      const buffer = create(plan.size, STORAGE | COPY_SRC | COPY_DST);
      for (const { offset, bytes } of inWords(plan)) queue.writeBuffer(buffer, offset, bytes);
      buffers.set(id, buffer);
    }
    const bufferAt = (id: number) => buffers.get(id) ?? create(4, STORAGE | COPY_SRC);
    await queue.onSubmittedWorkDone();
    const uploaded = performance.now();
    this.#launch(batch.launches, bufferAt, create);
    await queue.onSubmittedWorkDone();
    const kernels = performance.now() - uploaded;
    const downloads = batch.downloads.map(async ({ buffer, offset, length }) => {
      const skipped = offset % 4;
      const copy = create(skipped + length, MAP_READ | COPY_DST);
      const encoder = this.#device.createCommandEncoder();
      encoder.copyBufferToBuffer(bufferAt(buffer), offset - skipped, copy, 0, copy.size);
      queue.submit([encoder.finish()]);
      await copy.mapAsync(GPUMapMode.READ);
      return new Uint8Array(copy.getMappedRange(), skipped, length).slice();
    });
    const results = await Promise.all(downloads);
    return { downloads: results, kernels, transfers: performance.now() - start - kernels };
  }

  async #compile(entry: GpuEntry): Promise<void> {
    if (this.#pipelines.has(entry)) return;
    const layouts: GPUBufferBindingLayout[] = [
      { type: "uniform", hasDynamicOffset: true },
      ...entry.writes.map(
        (writes) => ({ type: writes ? "storage" : "read-only-storage" }) as const,
      ),
    ];
    const visibility = GPUShaderStage.COMPUTE;
    const entries = layouts.map((buffer, binding) => ({ binding, visibility, buffer }));
    const bindGroupLayouts = [this.#device.createBindGroupLayout({ entries })];
    const layout = this.#device.createPipelineLayout({ bindGroupLayouts });
    const compute = { module: this.#module, entryPoint: entry.name };
    this.#pipelines.set(entry, await this.#device.createComputePipelineAsync({ layout, compute }));
  }

  /** The scalar arguments of all launches lie in one buffer. */
  #launch(
    launches: Launch[],
    bufferAt: (id: number) => GPUBuffer,
    create: (size: number, usage: number) => GPUBuffer,
  ): void {
    const device = this.#device;
    const most = launches.reduce((count, { words }) => Math.max(count, words.length), 0);
    const size = roundUp(4 * most, device.limits.minUniformBufferOffsetAlignment);
    const all = new Uint32Array((launches.length * size) / 4);
    for (const [index, { words }] of launches.entries()) all.set(words, (index * size) / 4);
    const uniforms = create(all.byteLength, GPUBufferUsage.UNIFORM | GPUBufferUsage.COPY_DST);
    device.queue.writeBuffer(uniforms, 0, all);
    const groups = new Map<GpuEntry, GPUBindGroup>();
    for (let first = 0; first < launches.length; first += LAUNCHES_PER_SUBMISSION) {
      const encoder = device.createCommandEncoder();
      const pass = encoder.beginComputePass();
      const some = launches.slice(first, first + LAUNCHES_PER_SUBMISSION);
      for (const [index, { entry, workgroups, buffers }] of some.entries()) {
        const pipeline = this.#pipelines.get(entry);
        if (!pipeline) continue;
        const resources = [
          { buffer: uniforms, size },
          ...buffers.map((id) => ({ buffer: bufferAt(id) })),
        ];
        const entries = resources.map((resource, binding) => ({ binding, resource }));
        const group =
          groups.get(entry) ??
          device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
        groups.set(entry, group);
        const [x = 1, y = 1, z = 1] = workgroups;
        pass.setPipeline(pipeline);
        pass.setBindGroup(0, group, [(first + index) * size]);
        pass.dispatchWorkgroups(x, y, z);
      }
      pass.end();
      device.queue.submit([encoder.finish()]);
    }
  }
}

/** WebGPU writes whole words, which arrays of bytes may share or leave half full. */
function inWords({ size, uploads }: BufferPlan): BufferPlan["uploads"] {
  if (uploads.every(({ offset, bytes }) => offset % 4 === 0 && bytes.length % 4 === 0))
    return uploads;
  const whole = new Uint8Array(roundUp(size, 4));
  for (const { offset, bytes } of uploads) whole.set(bytes, offset);
  return [{ offset: 0, bytes: whole }];
}
