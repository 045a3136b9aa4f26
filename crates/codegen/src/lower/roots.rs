//! What the pointer variables of a function point into: a flow-insensitive points-to analysis.
//!
//! Rows and cursors such as `row = image + y * stride` and `*to++` so keep what is known of the
//! parameter or the array that they come from, `restrict` included.

use rustc_hash::{FxHashMap, FxHashSet};
use scoplab_ir::visit::{Visitor, walk_statement};
use scoplab_ir::{
    Body, Call, Expr, ExprKind, GlobalId, Place, PlaceKind, Statement, StatementKind, VarId,
};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Root {
    /// No assignment has been seen.
    Nothing,
    /// What the parameter pointed into on entry.
    Parameter(VarId),
    Local(VarId),
    Global(GlobalId),
    Unknown,
}

impl Root {
    fn or(self, other: Root) -> Root {
        match (self, other) {
            (Root::Nothing, only) | (only, Root::Nothing) => only,
            _ if self == other => self,
            _ => Root::Unknown,
        }
    }
}

#[derive(Default)]
pub(super) struct Roots {
    known: FxHashMap<VarId, Root>,
    has_grown: bool,
}

/// A chain of copies that runs against the order of the source takes an iteration for each.
const MOST_ITERATIONS: usize = 8;

impl Roots {
    pub fn of(body: &Body, escaping: &FxHashSet<VarId>) -> Roots {
        let mut roots = Roots::default();
        roots.known.extend(body.parameters.iter().map(|&id| (id, Root::Parameter(id))));
        roots.known.extend(escaping.iter().map(|&id| (id, Root::Unknown)));
        for _ in 0..MOST_ITERATIONS {
            roots.block(&body.statements);
            if !std::mem::take(&mut roots.has_grown) {
                return roots;
            }
        }
        roots.known.values_mut().for_each(|root| *root = Root::Unknown);
        roots
    }

    pub fn of_place(&self, place: &Place) -> Root {
        match &place.root().kind {
            PlaceKind::Variable(id) => Root::Local(*id),
            PlaceKind::Global(id) => Root::Global(*id),
            PlaceKind::Pointee(pointer, _) => self.of_pointer(pointer),
            PlaceKind::Element(..) | PlaceKind::Field(..) => Root::Unknown,
        }
    }

    pub fn of_pointer(&self, pointer: &Expr) -> Root {
        match &pointer.kind {
            ExprKind::Address(place) => self.of_place(place),
            ExprKind::Cast(inner) if inner.ty.is_pointer() => self.of_pointer(inner),
            ExprKind::PointerAdd(inner, _) => self.of_pointer(inner),
            ExprKind::Select(_, one, other) => self.of_pointer(one).or(self.of_pointer(other)),
            _ => match pointer.as_variable() {
                Some(id) => self.known.get(&id).copied().unwrap_or(Root::Nothing),
                None => Root::Unknown,
            },
        }
    }

    fn assign(&mut self, place: &Place, root: impl FnOnce(&Self) -> Root) {
        let Some(id) = place.as_variable().filter(|_| place.ty.is_pointer()) else { return };
        let root = root(self);
        let known = self.known.entry(id).or_insert(Root::Nothing);
        self.has_grown |= std::mem::replace(known, known.or(root)) != *known;
    }
}

impl Visitor for Roots {
    fn statement(&mut self, statement: &Statement) {
        match &statement.kind {
            StatementKind::Assign(place, value) => self.assign(place, |it| it.of_pointer(value)),
            StatementKind::Call(Call { result: Some(place), .. }) => {
                self.assign(place, |_| Root::Unknown)
            }
            _ => walk_statement(self, statement),
        }
    }

    fn expr(&mut self, _: &Expr) {}
}
