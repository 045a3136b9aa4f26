//! Closed forms in terms of the program's own state where a SCoP begins.

use std::cell::Cell;

use scoplab_ir::{Body, Expr, IntType, Place, PlaceKind, Program, Span};

use super::{Lowering, Root, Scope};
use crate::function::syntax::with_span;
use crate::invariant::Invariants;
use crate::symbolic::Object;

/// Spells each invariant out.
pub struct AtEntry<'a> {
    pub program: &'a Program,
    pub body: &'a Body,
    pub invariants: &'a Invariants,
}

impl AtEntry<'_> {
    pub fn lower<T>(&self, span: Span, work: impl FnOnce(&Lowering) -> T) -> T {
        let (records, largest) = (&self.program.records, &Cell::default());
        work(&Lowering { scope: self, records, span, dimensions: &[], largest })
    }
}

impl Scope for AtEntry<'_> {
    fn parameter(&self, name: &str, span: Span) -> Expr {
        with_span(&self.invariants.named(name).definition, span)
    }

    fn root(&self, object: &Object, span: Span) -> Root {
        match object {
            Object::Variable(variable) => Root::Place(self.body.place(*variable, span)),
            Object::Global(id) => Root::Place(Place::new(
                PlaceKind::Global(*id),
                self.program.globals[*id].ty.clone(),
                span,
            )),
            Object::Reference(pointer) => {
                let (pointer, zero) =
                    (self.body.read(*pointer, span), Expr::int(0, IntType::I32, span));
                Place::pointee(pointer.clone(), zero).map_or(Root::Pointer(pointer), Root::Place)
            }
            Object::Pointee(id) => {
                Root::Pointer(with_span(&self.invariants.all[*id].definition, span))
            }
            Object::Rows(_) | Object::Buffers(_) | Object::Member(_) | Object::Result => {
                unreachable!("it has no address before the SCoP")
            }
        }
    }
}
