//! The mapped program, which the printers and the simulation share.

use std::collections::BTreeMap;

use scoplab_ir::{Body, Diagnostic, FunctionId, Program, Span, Statement, StatementKind, VarId};
use scoplab_presburger::Set;

use crate::{Estimate, Pattern};

pub struct Mapped {
    /// Calls the [`Runtime`](crate::Runtime) and the launchers, which it only declares.
    pub host: Program,
    pub regions: Vec<Region>,
    /// A warning for each SCoP that stays on the CPU.
    pub refusals: Vec<Diagnostic>,
}

impl Mapped {
    pub fn kernels(&self) -> impl Iterator<Item = &Kernel> {
        self.regions.iter().flat_map(|region| &region.kernels)
    }
}

/// A SCoP on the GPU.
pub struct Region {
    pub function: FunctionId,
    pub span: Span,
    pub kernels: Vec<Kernel>,
    pub transfers: Vec<Transfer>,
    /// At large sizes.
    pub estimate: Estimate,
    /// The CPU is expected to be faster unless a parameter exceeds this.
    pub break_even: Option<i64>,
}

pub struct Transfer {
    pub array: String,
    pub upload: bool,
    pub download: Download,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Download {
    None,
    /// Straight into the array.
    Whole,
    /// Through a copy wherever other elements lie between those that are written.
    Elements,
    /// Through a copy, of the elements that a kernel has marked as written.
    Marked,
}

pub struct Kernel {
    pub name: String,
    pub span: Span,
    /// Takes the number of workgroups along each axis as a `long`, and then the parameters.
    pub launcher: FunctionId,
    /// Its parameters are numbers and pointers to numbers. Unlike a function's, its counted loops
    /// count in `int`, and it may hold [barriers](is_barrier).
    pub body: Body,
    /// x first.
    pub axes: Vec<KernelAxis>,
    /// The arrays in shared memory, which no statement declares.
    pub shared: Vec<VarId>,
    /// The parameters that point into buffers, and whether it writes there.
    pub buffers: BTreeMap<VarId, bool>,
    /// The loops of the host around its launch, outermost first.
    pub host_loops: Vec<String>,
    pub accesses: Vec<AccessNote>,
    /// For each statement, the values of the host's loops and then of the axes.
    pub points: Vec<Set>,
}

pub struct KernelAxis {
    /// Of the loop.
    pub name: String,
    pub threads: i64,
    /// The iterations of one thread in a tile, which lie `threads` apart.
    pub points: i64,
    /// The most that are launched.
    pub workgroups: i64,
    pub reduces: bool,
    /// The numbers of the thread in its workgroup and of the workgroup, which nothing declares.
    pub thread: VarId,
    pub workgroup: VarId,
}

pub struct AccessNote {
    pub span: Span,
    pub array: String,
    pub is_write: bool,
    pub memory: Memory,
    /// In global memory, which for a tile is where it is copied from.
    pub pattern: Pattern,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Memory {
    Global,
    Shared,
    Register,
    Argument,
}

impl Kernel {
    /// Along x, y and z.
    pub fn workgroup_size(&self) -> [i64; 3] {
        [0, 1, 2].map(|at| self.axes.get(at).map_or(1, |axis| axis.threads))
    }

    pub fn shared_bytes(&self) -> u64 {
        let bytes = |&id: &VarId| self.body.variables[id].ty.size(&Default::default()).0;
        self.shared.iter().map(bytes).sum()
    }
}

/// No pragma of the source has a line break.
const BARRIER: &str = "\nbarrier";

/// Waits for all the threads of the workgroup, and shows each what the others have written.
pub fn barrier(span: Span) -> Statement {
    Statement::new(StatementKind::Pragma(BARRIER.into()), span)
}

pub fn is_barrier(statement: &Statement) -> bool {
    matches!(&statement.kind, StatementKind::Pragma(text) if text == BARRIER)
}
