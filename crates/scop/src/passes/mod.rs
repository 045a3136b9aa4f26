#![allow(unused)]
use crate::Scop;
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pass {
    Simplify,
    ForwardOpTree,
    DeLicm,
    DeadCode,
    Expand,
}

impl Pass {
    /// The order in which to run them.
    pub const SEQUENCE: &[Pass] = &[];

    pub fn name(self) -> &'static str {
        ""
    }

    /// Changes the SCoP and counts what it did.
    pub fn run(self, scop: &mut Scop) -> Vec<(&'static str, u32)> {
        Vec::new()
    }
}

impl Scop {
    pub fn unprofitable(&self) -> Option<&'static str> {
        None
    }
}
