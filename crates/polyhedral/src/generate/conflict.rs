//! Whether two accesses of generated code can touch the same element.

use scoplab_presburger::{Aff, Constraint, Result};

use super::facts::{Facts, involves_from, pulled_back, second_inductions};
use super::piece::Piece;
use crate::ast::{Location, Node, Storage};
use crate::model::{AccessId, Model};

/// One access of a statement instance or of a copy.
#[derive(Clone, Copy)]
pub(super) struct Touch<'a> {
    pub storage: Storage,
    /// `None` where the element is not known.
    pub location: Option<&'a Location>,
    pub is_write: bool,
    /// `None` in a copy.
    pub access: Option<AccessId>,
}

pub(super) fn touches<'a>(model: &Model, nodes: &'a [Node]) -> Vec<Touch<'a>> {
    let mut found = Vec::new();
    let mut visit = |node: &'a Node| match node {
        Node::Instance(instance) => {
            let accesses = model.accesses_of(instance.statement).zip(&instance.locations);
            found.extend(accesses.map(|((id, access), location)| Touch {
                storage: location.as_ref().map_or(Storage::Array(access.array), |at| at.storage),
                location: location.as_ref(),
                is_write: access.is_write(),
                access: Some(id),
            }));
        }
        Node::Copy { from, to } => {
            found.extend([(from, false), (to, true)].map(|(at, is_write)| Touch {
                storage: at.storage,
                location: Some(at),
                is_write,
                access: None,
            }))
        }
        _ => {}
    };
    nodes.iter().for_each(|node| node.for_each(&mut visit));
    found
}

/// The constraints under which two lists of subscripts are equal.
pub(super) fn same_element(first: &[Aff], second: &[Aff]) -> Vec<Constraint> {
    first.iter().zip(second).map(|(a, b)| Constraint::equal(a, b)).collect()
}

/// The pairs of points of two pieces that share the first `shared` induction variables and touch
/// the same element. The second's other induction variables come after all those of the first.
pub(super) fn meetings(
    first: (&Piece, &Location),
    second: (&Piece, &Location),
    shared: usize,
    facts: &Facts,
) -> Facts {
    let inductions = second_inductions(second.0.depth(), shared, first.0.depth() - shared);
    let element: Vec<Aff> =
        second.1.subscripts.iter().map(|aff| aff.pullback(&inductions)).collect();
    let (other, same) =
        (pulled_back(second.0.exact(), &inductions), same_element(&first.1.subscripts, &element));
    facts.with(first.0.exact().iter().chain(&other).chain(&same))
}

/// Whether two accesses that share the first `shared` induction variables and touch the same
/// element can differ in `induction`.
pub(super) fn meet_across(
    first: (&Piece, &Location),
    second: (&Piece, &Location),
    shared: usize,
    induction: usize,
    facts: &Facts,
) -> Result<bool> {
    let fixes_induction = |(a, b): (&Aff, &Aff)| {
        let rest = a - Aff::dimension(induction) * a.dimension_coefficient(induction);
        a == b && rest != *a && !involves_from(&rest, shared)
    };
    if first.1.subscripts.iter().zip(&second.1.subscripts).any(fixes_induction) {
        return Ok(false);
    }
    let other = Aff::dimension(induction + first.0.depth() - shared);
    let pairs = meetings(first, second, shared, facts);
    Ok(!pairs.is_impossible()?
        && !pairs.implies(&Constraint::equal(&Aff::dimension(induction), &other))?)
}
