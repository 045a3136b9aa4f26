//! Storage for temporary arrays (array contraction).
//!
//! Where every element of a temporary is touched by a single iteration of a loop, its iterations
//! can all use the same storage, which then only needs to hold what one of them touches.

use std::rc::Rc;

use scoplab_presburger::{Aff, Constraint, Error, Result};

use super::conflict::{meet_across, meetings, touches};
use super::facts::Facts;
use super::piece::{Piece, Step};
use super::window::{Value, Window, fixed_window, sliding_window};
use super::{Generator, Position};
use crate::ast::{Location, Node, Storage};
use crate::model::{ArrayId, Model};
use crate::tree::Execution;

type Use = (Piece, Location);

/// Uses of a temporary that share no element with its other uses, and so get a buffer of their own.
struct Web {
    /// All those inside `scope`.
    uses: Vec<Use>,
    /// The innermost position such that each element is touched during one visit of it.
    scope: Position,
}

impl Web {
    fn first(
        model: &Model,
        array: ArrayId,
        mut uses: Vec<Use>,
        facts: &Facts,
    ) -> Result<Option<Web>> {
        let Some(steps) = uses.first().map(|(piece, _)| piece.steps.clone()) else {
            return Ok(None);
        };
        let mut scope = Position::default();
        while let Some(step) = steps.get(scope.step) {
            let stays = |(piece, _): &Use| shares(piece, &steps, scope.step + 1);
            let is_loop = matches!(step, Step::Loop(_));
            if leave_a_shared_element(&uses, stays, scope.depth, facts)?
                || is_loop
                    && carry_an_element(&uses, scope.depth, facts)?
                    && !renews(model, array, &uses, scope.depth, facts)?
            {
                break;
            }
            uses.retain(stays);
            scope = if is_loop { scope.inside_loop() } else { scope.next() };
        }
        Ok(Some(Web { uses, scope }))
    }
}

impl Generator<'_> {
    pub(super) fn place_temporaries(&mut self, pieces: &mut [Piece], facts: &Facts) -> Result<()> {
        for array in self.model.array_ids().filter(|&array| self.model[array].temporary) {
            while let Some(web) = Web::first(self.model, array, self.uses_of(array, pieces), facts)?
            {
                self.place_temporary(array, web, pieces, facts)?;
            }
        }
        Ok(())
    }

    fn uses_of(&self, array: ArrayId, pieces: &[Piece]) -> Vec<Use> {
        let mut uses: Vec<Use> = Vec::new();
        for piece in pieces {
            let first_own = uses.len();
            let locations = touches(self.model, &piece.action).into_iter().flat_map(|t| t.location);
            for location in locations.filter(|at| at.storage == Storage::Array(array)) {
                if uses[first_own..].iter().all(|(_, known)| known != location) {
                    uses.push((piece.clone(), location.clone()));
                }
            }
        }
        uses
    }

    fn place_temporary(
        &mut self,
        array: ArrayId,
        web: Web,
        pieces: &mut [Piece],
        facts: &Facts,
    ) -> Result<()> {
        let (uses, steps, mut scope) = (&web.uses, web.uses[0].0.steps.clone(), web.scope);
        let mut windows = windows_in(uses, scope.depth, facts)?;
        // Lanes can each have a scalar of their own, but not an array.
        let is_vector = |execution| matches!(execution, Execution::Vector { .. });
        if !windows.iter().all(is_single)
            && let Some(outside) = loops(&steps, scope).find(|(_, how)| is_vector(*how))
        {
            scope = outside.0;
            windows = windows_in(uses, scope.depth, facts)?;
        }
        // An array whose size is only known at run time is allocated as seldom as threads allow.
        if windows.iter().any(|window| window.size.as_constant().is_none()) {
            let threads = loops(&steps, scope).filter(|(_, how)| *how == Execution::Threads);
            scope = threads.last().map(|(at, _)| at.inside_loop()).unwrap_or_default();
        }
        let extents = windows.iter().filter(|w| !is_single(w)).map(|window| window.size.clone());
        let buffer = self.new_buffer(self.model[array].name.clone(), array, extents.collect());
        for piece in pieces.iter_mut().filter(|piece| shares(piece, &steps, scope.step)) {
            let is_in_web = shares(piece, &steps, web.scope.step);
            Rc::make_mut(&mut piece.steps).insert(scope.step, Step::Local(buffer));
            piece.redirect(|_, location| {
                if is_in_web && location.storage == Storage::Array(array) {
                    let kept = location.subscripts.iter().zip(&windows).filter(|p| !is_single(p.1));
                    let subscripts = kept.map(|(index, window)| index - &window.first).collect();
                    *location = Location { storage: Storage::Buffer(buffer), subscripts };
                }
            });
        }
        Ok(())
    }
}

fn is_single(window: &Window) -> bool {
    window.size.as_constant() == Some(1)
}

/// Whether a piece takes the same branches among the first `count` steps.
fn shares(piece: &Piece, steps: &[Step], count: usize) -> bool {
    let differ = |(a, b): (&Step, &Step)| matches!(a, Step::Branch(_)) && a != b;
    !steps[..count].iter().zip(piece.steps.iter()).any(differ)
}

/// The loops before a position.
fn loops(steps: &[Step], end: Position) -> impl Iterator<Item = (Position, Execution)> {
    let loops = steps[..end.step].iter().enumerate().filter_map(|(step, kind)| match kind {
        Step::Loop(style) => Some((step, style.execution)),
        _ => None,
    });
    loops.enumerate().map(|(depth, (step, execution))| (Position { step, depth }, execution))
}

/// Whether a use that `stays` shares an element with one that does not, inside `depth` loops.
fn leave_a_shared_element(
    uses: &[Use],
    stays: impl Fn(&Use) -> bool,
    depth: usize,
    facts: &Facts,
) -> Result<bool> {
    let (staying, leaving): (Vec<&Use>, Vec<&Use>) = uses.iter().partition(|used| stays(used));
    for (piece, location) in staying {
        for (other, element) in &leaving {
            if !meetings((piece, location), (other, element), depth, facts).is_impossible()? {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

/// Whether two iterations of the loop inside `depth` others touch the same element.
fn carry_an_element(uses: &[Use], depth: usize, facts: &Facts) -> Result<bool> {
    for (position, (piece, location)) in uses.iter().enumerate() {
        for (other, element) in &uses[position..] {
            if meet_across((piece, location), (other, element), depth, depth, facts)? {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

/// Whether the loop inside `depth` others is one of the source in whose iterations the array starts
/// afresh. They then share elements, but no values.
fn renews(
    model: &Model,
    array: ArrayId,
    uses: &[Use],
    depth: usize,
    facts: &Facts,
) -> Result<bool> {
    'loops: for source_loop in &model[array].renewed_in {
        for (piece, _) in uses {
            let [Node::Instance(instance)] = &piece.action[..] else { return Ok(false) };
            let loops = &model[instance.statement].loops;
            let Some(level) = loops.iter().position(|it| it == source_loop) else {
                continue 'loops;
            };
            let is_same = Constraint::equal(&instance.iterators[level], &Aff::dimension(depth));
            if !facts.with(piece.exact().iter()).implies(&is_same)? {
                continue 'loops;
            }
        }
        return Ok(true);
    }
    Ok(false)
}

/// For each subscript, the values that it takes inside `depth` loops.
fn windows_in(uses: &[Use], depth: usize, facts: &Facts) -> Result<Vec<Window>> {
    let outer: Vec<usize> = (0..depth).collect();
    let window = |position: usize| {
        let values: Vec<Value> =
            uses.iter().map(|(piece, at)| (piece, at.subscripts[position].clone())).collect();
        match sliding_window(&values, &outer, facts)? {
            Some(window) => Ok(window),
            None => fixed_window(&values, facts)?.ok_or(Error::Unbounded),
        }
    };
    (0..uses[0].1.subscripts.len()).map(window).collect()
}
