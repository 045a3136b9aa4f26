//! The one function that prices a kernel, and the two that it is weighed against.
//!
//! A launch takes the time to issue its operations and accesses, plus the longer of two waits: for
//! the memory to deliver its footprint, and for one thread to get through its own iterations.

use scoplab_polyhedral::model::{ArrayId, Model};
use scoplab_target::Gpu;

use super::candidates::Candidate;
use super::nest::{Nest, Pattern, Use};

// What an access costs, in operations.
const SHARED: f64 = 4.0;
const COALESCED: f64 = 6.0;
/// Each thread's element takes a transaction of its own.
const SCATTERED: f64 = 40.0;
/// For a thread to find its iteration and to test the bounds.
const PER_POINT: f64 = 4.0;

/// The nanoseconds of all the launches, where no parameter exceeds `size`.
pub fn price(model: &Model, gpu: &Gpu, nest: &Nest, candidate: &Candidate, size: i64) -> f64 {
    let launches = nest.launches.at(size);
    let (mut points, mut padded, mut per_thread) = (1.0, 1.0, 1.0);
    for axis in &candidate.axes {
        let (extent, tile) = (nest.extents[axis.grid_loop].at(size), axis.tile_size() as f64);
        let tiles = (extent / tile).ceil();
        points *= extent;
        padded *= tiles * tile;
        per_thread *= axis.points as f64 * (tiles / axis.workgroups as f64).ceil();
    }
    let instances = nest.work.iter().map(|(count, _)| count.at(size)).fold(0.0, f64::max);
    // A wavefront has far fewer points than the box around all of them.
    let busy_threads = (points.min(instances / launches) / per_thread).max(1.0);

    let tiles = candidate.tiles(model, gpu, nest);
    let accumulators = candidate.accumulators(nest);
    let operations: f64 = nest.work.iter().map(|(count, work)| count.at(size) * work).sum();
    let (mut issued, mut waits) = (operations, 0.0_f64);
    for (position, used) in nest.uses.iter().enumerate() {
        let count = used.instances.at(size);
        let global = |is_coalesced| if is_coalesced { COALESCED } else { SCATTERED };
        let is_coalesced =
            matches!(candidate.pattern(nest, used), Pattern::Coalesced | Pattern::Broadcast);
        if let Some(tile) = tiles.iter().find(|tile| tile.uses.contains(&position)) {
            let copy = global(tile.lengths.last() > Some(&1)) + SHARED + PER_POINT;
            issued += count * (SHARED / shared_by(nest, candidate, used) + copy / tile.reuse);
            waits = waits.max(count / tile.reuse);
        } else if used.is_invariant && candidate.chunk.is_none()
            || accumulators.contains(&used.array)
        {
            issued += count.min(points * launches) * global(is_coalesced);
        } else if used.subscripts.as_ref().is_none_or(|subscripts| !subscripts.is_empty()) {
            issued += count * global(is_coalesced) / shared_by(nest, candidate, used);
            waits = waits.max(count / candidate.points() as f64);
        }
    }
    let issue = (issued * padded / points + PER_POINT * padded * launches) / gpu.operations_per_ns;
    let footprint = |first: &Use| {
        let touched = |it: &Use| (it.elements.at(size) * launches).min(it.instances.at(size));
        let elements = nest.uses_of(first.array).map(touched).fold(0.0, f64::max);
        elements * f64::from(model[first.array].element.bytes)
    };
    let memory = nest.arrays().map(footprint).sum::<f64>() / gpu.memory_bytes_per_ns;
    let latency = (operations * gpu.operation_ns + waits * gpu.load_ns) / busy_threads;
    let stages = if candidate.has_second_stage(nest) { 2.0 } else { 1.0 };
    let reducing = candidate.axes.iter().filter(|axis| axis.grid_loop >= nest.loops.parallel);
    let steps = f64::from(reducing.map(|axis| axis.threads.ilog2()).sum::<u32>());
    let tree =
        steps * (gpu.barrier_ns + 3.0 * SHARED * padded / per_thread / gpu.operations_per_ns);
    issue + memory.max(latency) + launches * (stages * gpu.launch_ns + tree)
}

/// The points of a register tile that one load serves.
fn shared_by(nest: &Nest, candidate: &Candidate, used: &Use) -> f64 {
    let still = candidate.axes.iter().filter(|it| !used.moves_along(nest.coordinate(it.grid_loop)));
    still.map(|axis| axis.points as f64).product()
}

/// The nanoseconds of the same statements on one core, with vectors and tiles.
pub fn price_on_host(model: &Model, gpu: &Gpu, nests: &[&Nest], size: i64) -> f64 {
    let time = |nest: &&Nest| {
        let operations: f64 = nest.work.iter().map(|(count, work)| count.at(size) * work).sum();
        let moving = nest.uses.iter().filter(|used| !used.is_invariant);
        (operations + moving.map(|used| used.instances.at(size)).sum::<f64>())
            / gpu.host_operations_per_ns
    };
    let bytes: f64 = model.array_ids().map(|array| bytes(model, nests, array, size)).sum();
    nests.iter().map(time).sum::<f64>().max(bytes / gpu.host_bytes_per_ns)
}

/// The nanoseconds to allocate the arrays, and to move them there and back.
pub fn price_of_transfers(model: &Model, gpu: &Gpu, nests: &[&Nest], size: i64) -> f64 {
    let time = |array: ArrayId| {
        let Some(first) = nests.iter().flat_map(|nest| nest.uses_of(array)).next() else {
            return 0.0;
        };
        let is_written = nests.iter().any(|nest| nest.writes(array));
        if model[array].extents.is_empty() && !is_written {
            return 0.0;
        }
        let moves =
            [!first.is_write && !model[array].temporary, is_written && model[array].live_out];
        let moves = moves.into_iter().filter(|&moves| moves).count() as f64;
        gpu.buffer_ns + moves * bytes(model, nests, array, size) / gpu.link_bytes_per_ns
    };
    model.array_ids().map(time).sum()
}

fn bytes(model: &Model, nests: &[&Nest], array: ArrayId, size: i64) -> f64 {
    let uses = nests.iter().flat_map(|nest| nest.uses_of(array));
    let elements = uses.map(|used| used.elements.at(size)).fold(0.0, f64::max);
    elements * f64::from(model[array].element.bytes)
}
