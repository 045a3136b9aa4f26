//! A GPU: what a kernel may use, and how fast it is beside one core of the CPU.

/// The speeds serve only to rank mappings, and to tell when transfers outweigh the gain.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gpu {
    /// The threads whose accesses the memory serves together. A power of two, as is the next.
    pub warp: i64,
    /// Of one workgroup.
    pub threads: i64,
    /// Along one axis of a launch.
    pub workgroups: i64,
    /// The shared memory of one workgroup.
    pub shared_bytes: i64,
    /// What one thread may keep in accumulators.
    pub accumulator_bytes: i64,
    /// That one kernel may use.
    pub buffers: usize,
    /// Of one buffer. Kernels compute their subscripts in 32 bits.
    pub elements: i64,
    pub operations_per_ns: f64,
    pub memory_bytes_per_ns: f64,
    /// From a load to its use, when the caches have the element.
    pub load_ns: f64,
    /// From one operation of a thread to the next.
    pub operation_ns: f64,
    pub barrier_ns: f64,
    pub launch_ns: f64,
    /// To allocate a buffer, to start its transfers and to release it.
    pub buffer_ns: f64,
    /// Between the host's memory and the GPU's.
    pub link_bytes_per_ns: f64,
    /// Operations and accesses of the host, in vectors.
    pub host_operations_per_ns: f64,
    pub host_bytes_per_ns: f64,
}

impl Gpu {
    /// WebGPU's default limits, which every CUDA device has too, and the assumed speeds of a
    /// middling card on PCI Express.
    pub const PORTABLE: Gpu = Gpu {
        warp: 32,
        threads: 256,
        workgroups: 65_535,
        shared_bytes: 16 << 10,
        accumulator_bytes: 256,
        buffers: 8,
        elements: 1 << 30,
        operations_per_ns: 5000.0,
        memory_bytes_per_ns: 400.0,
        load_ns: 60.0,
        operation_ns: 1.0,
        barrier_ns: 30.0,
        launch_ns: 5000.0,
        buffer_ns: 100_000.0,
        link_bytes_per_ns: 12.0,
        host_operations_per_ns: 12.0,
        host_bytes_per_ns: 15.0,
    };

    /// For tests: small inputs already take several tiles, and more workgroups than a launch has.
    pub const TINY: Gpu = Gpu {
        warp: 4,
        threads: 8,
        workgroups: 2,
        accumulator_bytes: 32,
        buffers: 4,
        ..Gpu::PORTABLE
    };
}
