//! The passes on a model. Each keeps what the SCoP computes, and removes work or dependences that
//! come only from the way the source uses its variables.

mod coordinates;
mod dead_code;
mod delicm;
mod edit;
mod expand;
mod forward;
mod offsets;
mod prune;
mod rebase;
mod refine;
mod simplify;
mod split;
mod sums;
mod untile;
mod webs;

use scoplab_presburger::budget;

use crate::Scop;

/// The steps that a pass may take on a small SCoP.
const BUDGET: u64 = 20_000_000;

type Counts = Vec<(&'static str, u32)>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pass {
    Simplify,
    ForwardOpTree,
    DeLicm,
    DeadCode,
    Untile,
    RebaseWindows,
    Expand,
    JoinCoordinates,
    SplitBorders,
    SplitSums,
    AssumeOffsets,
}

impl Pass {
    /// The order in which to run them.
    pub const SEQUENCE: &[Pass] = &[
        Pass::JoinCoordinates,
        Pass::ForwardOpTree,
        Pass::DeLicm,
        Pass::Simplify,
        Pass::DeadCode,
        Pass::Untile,
        Pass::RebaseWindows,
        Pass::Expand,
        Pass::SplitBorders,
        Pass::SplitSums,
        Pass::AssumeOffsets,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Pass::Simplify => "Simplify",
            Pass::ForwardOpTree => "ForwardOpTree",
            Pass::DeLicm => "DeLICM",
            Pass::DeadCode => "DeadCodeElim",
            Pass::Untile => "Untile",
            Pass::RebaseWindows => "RebaseWindows",
            Pass::Expand => "MaximalStaticExpansion",
            Pass::JoinCoordinates => "JoinCoordinates",
            Pass::SplitBorders => "SplitBorders",
            Pass::SplitSums => "SplitSums",
            Pass::AssumeOffsets => "AssumeOffsets",
        }
    }

    /// Changes the SCoP and counts what it did; if that is nothing, the SCoP is the same. Out of
    /// steps, it changes nothing and says so.
    pub fn run(self, scop: &mut Scop) -> Vec<(&'static str, u32)> {
        let run = match self {
            Pass::Simplify => simplify::run,
            Pass::ForwardOpTree => forward::run,
            Pass::DeLicm => delicm::run,
            Pass::DeadCode => dead_code::run,
            Pass::Untile => untile::run,
            Pass::RebaseWindows => rebase::run,
            Pass::Expand => expand::run,
            Pass::JoinCoordinates => coordinates::run,
            Pass::SplitBorders => split::run,
            Pass::SplitSums => sums::run,
            Pass::AssumeOffsets => offsets::run,
        };
        let mut changed = scop.clone();
        let steps = budget::scaled(BUDGET, scop.model.statements.len());
        let Ok(counts) = budget::limit(steps, || run(&mut changed)) else {
            return vec![("searches out of steps", 1)];
        };
        if counts.iter().any(|count| count.1 > 0) {
            *scop = changed;
        }
        counts
    }
}
