//! The cycles that any schedule tree is expected to take, however it was made.
//!
//! Each innermost loop takes the work of the core ([`compute`]) and the transfers between caches
//! ([`traffic`]), which mostly overlap. Only subscripts, counts of operations and the marks on the
//! loops are looked at, so a price needs no solver.

mod compute;
pub(crate) mod extent;
mod layout;
pub(crate) mod shape;
mod traffic;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use scoplab_presburger::{Aff, Result};
use scoplab_target::Machine;

pub use extent::{longest_fixed_loop, small_parameters};
pub(crate) use layout::Layout;

use crate::model::{ArrayId, Model, StatementId, Work};
use crate::tree::ScheduleTree;
use extent::Extents;
use shape::{Shape, Stream};

/// What runs in vector lanes.
#[derive(Clone, Copy, PartialEq)]
pub enum Lanes {
    Nothing,
    Arithmetic,
    /// Also functions such as `exp`.
    Functions,
}

/// By the rows of a statement's point loops, which many trees share.
type Shapes = BTreeMap<(StatementId, Vec<Aff>), Rc<Shape>>;

pub struct Pricer<'a> {
    pub(crate) model: &'a Model,
    machine: Machine,
    lanes: Lanes,
    pub(crate) extents: Extents,
    shapes: RefCell<Shapes>,
}

impl<'a> Pricer<'a> {
    pub fn new(model: &'a Model, machine: Machine, lanes: Lanes) -> Result<Pricer<'a>> {
        Ok(Pricer {
            model,
            machine,
            lanes,
            extents: Extents::of(model)?,
            shapes: RefCell::default(),
        })
    }

    /// At typical sizes.
    pub fn cycles(&self, tree: &ScheduleTree) -> f64 {
        self.layout(tree, &Vec::from_iter(self.model.statement_ids()), &[]).cycles(&self.extents)
    }

    /// A statement's work, in which a function that runs in lanes counts as its operations.
    pub(crate) fn work_of(&self, statement: StatementId) -> Work {
        const OPERATIONS_OF_A_FUNCTION: u32 = 25;
        let work = self.model[statement].work;
        let inline = if self.lanes == Lanes::Functions { work.elementary_calls } else { 0 };
        let operations = work.operations + OPERATIONS_OF_A_FUNCTION * inline;
        Work { operations, calls: work.calls - inline, ..work }
    }

    pub(crate) fn is_only_in(&self, array: ArrayId, statements: &[StatementId]) -> bool {
        self.model
            .accesses()
            .all(|(id, it)| it.array != array || statements.contains(&id.statement))
    }

    /// Whether the loop only adds to sums whose terms may run in lanes.
    fn reduces_along(&self, shape: &Shape, axis: usize) -> bool {
        let mut writes = self.model[shape.statement].accesses.iter().filter(|it| it.is_write());
        // A store under a condition stays in memory if its array is also read elsewhere.
        let is_held = |write: &Stream| {
            write.is_certain
                || shape.streams.iter().filter(|it| it.array == write.array).count() == 1
        };
        self.lanes != Lanes::Nothing
            && shape.writes().all(is_held)
            && shape.accumulates_along(axis)
            && writes.all(|it| it.reduction.is_some_and(|sum| sum.reorderable))
    }
}
