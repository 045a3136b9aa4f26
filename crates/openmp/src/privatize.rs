//! Gives a construct its own copy of each private variable, so that the original keeps its value.
//!
//! `lastprivate`, `linear` and `reduction` need no copy: on one thread they leave what the
//! sequential program does.

use std::collections::BTreeSet;

use scoplab_ir::visit::{VisitorMut, walk_place_mut, walk_statement_mut};
use scoplab_ir::{
    Block, Body, Expr, Place, PlaceKind, Program, Span, Statement, StatementKind, VarId, Variable,
};

use crate::construct::{directives, induction_variables, last_loop_mut, loops};
use crate::touches::{Object, Touches};

pub(crate) fn privatize(program: &mut Program) {
    for id in program.functions.ids() {
        let Some(mut body) = program.functions[id].body.take() else { continue };
        let mut statements = std::mem::take(&mut body.statements);
        Privatizer { program, body: &mut body }.block(&mut statements);
        program.functions[id].body = Some(Body { statements, ..body });
    }
}

struct Privatizer<'a> {
    program: &'a Program,
    body: &'a mut Body,
}

/// The copies that one directive asks for.
struct Copies {
    /// At the start of the construct, and whether each starts with the original's value.
    outer: Vec<(Object, bool)>,
    /// In the body of the loop that is `depth` deep, which makes them private to an iteration.
    inner: BTreeSet<Object>,
    depth: usize,
}

impl VisitorMut for Privatizer<'_> {
    fn statement(&mut self, statement: &mut Statement) {
        // The inner constructs go first, while the blocks around them are as the front end made them.
        let count = directives(statement).len();
        walk_statement_mut(self, statement);
        for position in (0..count).rev() {
            let (copies, span) = (self.copies(statement, position), statement.span);
            let StatementKind::Block(_, block) = &mut statement.kind else { return };
            let mut innermost = match block.last_mut().map(|last| &mut last.kind) {
                Some(StatementKind::Block(_, inner)) => {
                    self.declare_all(&copies.outer, inner, span)
                }
                _ => self.declare_all(&copies.outer, block, span),
            };
            for _ in 0..copies.depth {
                let Some(source) = last_loop_mut(innermost) else { return };
                innermost = &mut source.body;
            }
            let inner = Vec::from_iter(copies.inner.into_iter().map(|object| (object, false)));
            self.declare_all(&inner, innermost, span);
        }
    }

    fn expr(&mut self, _: &mut Expr) {}
}

impl Privatizer<'_> {
    fn copies(&self, construct: &Statement, position: usize) -> Copies {
        let directive = directives(construct).swap_remove(position);
        let touches = Touches::of(std::slice::from_ref(construct));
        let named = |clauses: &[&str]| {
            touches.named(&directive.listed(clauses), self.program, self.body, construct.span)
        };
        let (last, private) = (named(&["lastprivate", "linear"]), named(&["private"]));
        let mut first = &named(&["firstprivate"]) - &last;
        first.retain(|it| {
            touches.may_change(it) && it.declaration(self.program, self.body).1.is_scalar()
        });
        let depth = loops(construct, &directive).len();
        if depth == 0 {
            let outer = private
                .into_iter()
                .map(|it| (it, false))
                .chain(first.into_iter().map(|it| (it, true)));
            return Copies { outer: outer.collect(), inner: BTreeSet::new(), depth };
        }
        let inductions = &induction_variables(construct, &directive) - &touches.declared;
        // Those of `simd` keep their last values.
        let is_kept = |it: &Object| {
            last.contains(it) || directive.name.ends_with("simd") && !private.contains(it)
        };
        let outer = inductions.iter().filter(|it| !is_kept(it)).map(|&it| (it, false)).collect();
        // An iteration assigns a `firstprivate` variable before it reads it, or it was refused.
        Copies { outer, inner: &(&private | &first) - &inductions, depth }
    }

    fn declare_all<'b>(
        &mut self,
        objects: &[(Object, bool)],
        block: &'b mut Block,
        span: Span,
    ) -> &'b mut Block {
        for &(object, is_initialized) in objects.iter().rev() {
            let (name, ty, declared) = object.declaration(self.program, self.body);
            let (ty, variable) = match object {
                Object::Local(id) => (ty.clone(), self.body.variables[id].clone()),
                Object::Global(_) => (ty.clone(), Variable::new(name, ty.clone(), declared)),
            };
            let copy = self.body.variables.push(Variable {
                restrict: false,
                declared_length: None,
                ..variable
            });
            Redirect { object, copy }.block(block);
            let original = match object {
                Object::Local(id) => PlaceKind::Variable(id),
                Object::Global(id) => PlaceKind::Global(id),
            };
            let first = Statement::assign(
                self.body.place(copy, span),
                Expr::load(Place::new(original, ty, span)),
            );
            let declaration = Statement::new(StatementKind::Declare(copy), span);
            block.splice(..0, [declaration].into_iter().chain(is_initialized.then_some(first)));
        }
        block
    }
}

struct Redirect {
    object: Object,
    copy: VarId,
}

impl VisitorMut for Redirect {
    fn place(&mut self, place: &mut Place) {
        match place.kind {
            PlaceKind::Variable(_) | PlaceKind::Global(_)
                if Object::of(place) == Some(self.object) =>
            {
                place.kind = PlaceKind::Variable(self.copy)
            }
            _ => walk_place_mut(self, place),
        }
    }
}
