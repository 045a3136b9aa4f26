//! The mapping of a program to a GPU.

use serde::{Deserialize, Serialize};

use super::{Diagnostic, Fix, Range};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum GpuLanguage {
    Cuda,
    Wgsl,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct GpuMapping {
    /// Faults in the input, and why loops stay on the CPU.
    pub diagnostics: Vec<Diagnostic>,
    /// Only the cost model keeps some SCoP on the CPU.
    pub can_force: bool,
    pub regions: Vec<GpuRegion>,
    /// What WGSL cannot express.
    pub obstacles: Vec<Diagnostic>,
    /// Where that is a `double`: the change of the source to `float`.
    pub to_float: Option<Fix>,
}

/// A SCoP on the GPU.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct GpuRegion {
    pub function: String,
    pub range: Range,
    /// What the cost model expects, as a sentence.
    pub verdict: String,
    pub transfers: Vec<GpuTransfer>,
    pub kernels: Vec<GpuKernel>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct GpuTransfer {
    pub array: String,
    pub upload: bool,
    pub download: bool,
    /// How, where that is more than one copy.
    pub note: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct GpuKernel {
    pub name: String,
    pub range: Range,
    /// The loops of the host around its launch, outermost first.
    pub host_loops: Vec<String>,
    /// x first.
    pub axes: Vec<GpuAxis>,
    pub shared_bytes: u32,
    pub accesses: Vec<GpuAccess>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct GpuAxis {
    /// Of the loop.
    pub name: String,
    /// Of a workgroup. Iteration `v` goes to thread `v mod threads`.
    pub threads: u32,
    /// The iterations of one thread in a tile.
    pub points: u32,
    /// The most workgroups, which take the tiles in turn.
    pub workgroups: u32,
    /// Its threads combine partial results.
    pub reduces: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct GpuAccess {
    pub text: String,
    pub range: Range,
    pub is_write: bool,
    #[cfg_attr(test, ts(type = r#""global" | "shared" | "register" | "argument""#))]
    pub memory: &'static str,
    /// The elements of global memory that neighbouring threads touch.
    #[cfg_attr(test, ts(type = r#""coalesced" | "broadcast" | "strided" | "irregular""#))]
    pub pattern: &'static str,
}

/// The iterations of one launch along x and y, at sizes that give a few tiles.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct GpuPicture {
    /// The parameters, the host's loops and z, each as `n = 80`.
    pub values: Vec<String>,
    /// `[y, first x, last x]`; they may overlap.
    pub runs: Vec<[i32; 3]>,
}

/// What a page needs to launch the kernels.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct GpuShader {
    pub code: String,
    pub entries: Vec<GpuEntry>,
}

/// The host calls `NAME_launch` with the workgroups along each axis, the buffers, and the scalars.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct GpuEntry {
    pub name: String,
    pub axes: u32,
    /// For each buffer, whether the kernel writes to it.
    pub writes: Vec<bool>,
}
