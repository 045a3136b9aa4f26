//! What one instance of a statement does: statements of the IR whose variables are operands.

use std::collections::BTreeMap;

use scoplab_ir::visit::{Visitor, VisitorMut, walk_place_mut};
use scoplab_ir::{
    Block, Expr, ExprKind, IdVec, Place, PlaceKind, Span, Statement, StatementKind, Type, VarId,
    Variable,
};
use scoplab_polyhedral::model::ArrayId;
use scoplab_presburger::{Aff, Map, Set};

use crate::function::syntax::form_of;
use crate::symbolic::{Address, Index, Number};

/// Every place in it is a variable that stands for the operand of that number.
#[derive(Clone, Debug, Default)]
pub struct Code {
    pub statements: Block,
    pub operands: IdVec<VarId, Operand>,
}

#[derive(Clone, Debug)]
pub enum Operand {
    /// An integer that is congruent to this, modulo the range of its type.
    Number(Number),
    Pointer(Address),
    /// One access to memory; it occurs once in the code.
    Memory(Box<Reference>),
    /// A variable of the function that the SCoP only reads.
    Outer(VarId),
    /// A variable that lives for one instance.
    Local(Box<Variable>),
}

#[derive(Clone, Debug)]
pub struct Reference {
    /// As the source computes it.
    pub address: Address,
    pub ty: Type,
    pub span: Span,
    /// The instances that reach it, or more, where an affine condition keeps others away. It is
    /// exact unless the access is `conditional`.
    pub guard: Option<Set>,
    /// Whether it is made depends on data.
    pub conditional: bool,
    /// A conditional write after which no earlier value is read.
    pub kills: bool,
    /// See [`Place::optional`].
    pub optional: bool,
    /// Set once the shapes of the arrays are known.
    pub array: ArrayId,
    pub elements: Elements,
}

#[derive(Clone, Debug)]
pub enum Elements {
    /// One formula for each dimension; it takes the place of the address.
    Exact(Vec<Aff>),
    /// One element for each instance, by several formulas.
    Piecewise(Map),
    /// Some element of these.
    Approximate(Map),
}

impl Reference {
    pub fn new(address: Address, ty: Type, span: Span) -> Reference {
        let (array, elements) = (ArrayId(0), Elements::Exact(Vec::new()));
        let (guard, conditional, kills, optional) = Default::default();
        Reference { address, ty, span, guard, conditional, kills, optional, array, elements }
    }

    pub fn subscripts(&self) -> Option<&[Aff]> {
        if let Elements::Exact(subscripts) = &self.elements { Some(subscripts) } else { None }
    }

    /// Every instance makes it.
    pub fn is_certain(&self) -> bool {
        !self.conditional && self.guard.is_none()
    }

    pub fn is_same_element(&self, other: &Reference) -> bool {
        self.array == other.array
            && self.subscripts().is_some()
            && self.subscripts() == other.subscripts()
    }

    pub fn computed_indices(&self) -> impl Iterator<Item = &Expr> {
        self.address.indices().filter_map(|index| match index {
            Index::Computed(value, _) => Some(&**value),
            Index::Known(_) => None,
        })
    }
}

/// An occurrence of an operand.
#[derive(Clone, Copy, Debug)]
pub struct Use {
    pub operand: VarId,
    pub is_write: bool,
}

impl Code {
    pub fn place(&mut self, operand: Operand, ty: Type, span: Span) -> Place {
        Place::new(PlaceKind::Variable(self.operands.push(operand)), ty, span)
    }

    pub fn memory(&mut self, reference: Reference) -> Place {
        let (ty, span) = (reference.ty.clone(), reference.span);
        self.place(Operand::Memory(Box::new(reference)), ty, span)
    }

    pub fn reference(&self, operand: VarId) -> Option<&Reference> {
        if let Operand::Memory(reference) = &self.operands[operand] {
            Some(reference)
        } else {
            None
        }
    }

    pub fn reference_mut(&mut self, operand: VarId) -> Option<&mut Reference> {
        match &mut self.operands[operand] {
            Operand::Memory(reference) => Some(reference),
            _ => None,
        }
    }

    /// The reference that an expression loads, if it does only that.
    pub fn loaded(&self, expr: &Expr) -> Option<&Reference> {
        self.reference(expr.as_variable()?)
    }

    /// In the order in which an instance comes to them.
    pub fn uses(&self) -> Vec<Use> {
        self.collect_uses(|collector| collector.block(&self.statements))
    }

    pub fn uses_in(&self, statement: &Statement) -> Vec<Use> {
        self.collect_uses(|collector| collector.statement(statement))
    }

    pub fn reads_in(&self, expr: &Expr) -> Vec<Use> {
        self.collect_uses(|collector| collector.expr(expr))
    }

    fn collect_uses(&self, start: impl FnOnce(&mut UseCollector)) -> Vec<Use> {
        let mut collector = UseCollector { code: self, uses: Vec::new() };
        start(&mut collector);
        collector.uses
    }

    /// The accesses to memory, in order.
    pub fn references(&self) -> Vec<(Use, &Reference)> {
        let uses = self.uses().into_iter();
        uses.filter_map(|used| Some((used, self.reference(used.operand)?))).collect()
    }

    /// The top-level assignment whose target is this operand: its position and its value.
    pub fn assignment_to(&self, operand: VarId) -> Option<(usize, &Expr)> {
        self.statements.iter().enumerate().find_map(|(position, statement)| match &statement.kind {
            StatementKind::Assign(place, value) if place.as_variable() == Some(operand) => {
                Some((position, value))
            }
            _ => None,
        })
    }

    /// Runs `other` after this.
    pub fn append(&mut self, mut other: Code) {
        let mut shift = Shift(self.operands.len() as u32);
        shift.block(&mut other.statements);
        self.statements.append(&mut other.statements);
        for operand in other.operands.values_mut() {
            operand.for_each_index(|index| shift.expr(index));
            self.operands.push(operand.clone());
        }
    }

    /// Takes over the operands of an expression of `other`, which has no statements.
    pub fn adopt(&mut self, other: Code, mut value: Expr) -> Expr {
        Shift(self.operands.len() as u32).expr(&mut value);
        self.append(other);
        value
    }

    /// Replaces the reads of some operands.
    pub fn substitute(&mut self, values: &BTreeMap<VarId, Expr>) {
        let mut substitution = Substitution(values);
        substitution.block(&mut self.statements);
        for operand in self.operands.values_mut() {
            operand.for_each_index(|index| substitution.expr(index));
        }
    }

    /// Makes all the uses of some operands use another.
    pub fn merge_operands(&mut self, merged: &[VarId], into: VarId) {
        let mut merge = Merge { merged, into };
        merge.block(&mut self.statements);
        for operand in self.operands.values_mut() {
            operand.for_each_index(|index| merge.expr(index));
        }
    }

    /// Turns each use of a local into an access to memory.
    pub fn move_to_memory(&mut self, local: VarId, reference: impl Fn(Span) -> Reference) {
        let first = self.operands.len();
        let mut mover = Mover { local, first, uses: Vec::new(), conditional: false };
        for operand in self.operands.values_mut() {
            operand.for_each_index(|index| mover.expr(index));
        }
        for statement in &mut self.statements {
            mover.conditional = !matches!(statement.kind, StatementKind::Assign(..));
            mover.statement(statement);
        }
        for (span, conditional) in mover.uses {
            self.memory(Reference { conditional, ..reference(span) });
        }
    }

    /// Whether two expressions have the same value, with no write between them.
    pub fn is_same(&self, first: &Expr, second: &Expr) -> bool {
        let (left, right) = (self.reads_in(first), self.reads_in(second));
        let same_operand =
            |(a, b): (&Use, &Use)| match (&self.operands[a.operand], &self.operands[b.operand]) {
                (Operand::Memory(a), Operand::Memory(b)) => {
                    a.is_same_element(b)
                        || a.address.is_known()
                            && a.address == b.address
                            && a.subscripts().is_none()
                            && b.subscripts().is_none()
                }
                (Operand::Number(a), Operand::Number(b)) => a == b,
                (Operand::Outer(a), Operand::Outer(b)) => a == b,
                _ => a.operand == b.operand,
            };
        let blank = |expr: &Expr, uses: &[Use]| {
            let merged: Vec<VarId> = uses.iter().map(|used| used.operand).collect();
            let mut form = form_of(expr);
            Merge { merged: &merged, into: VarId(0) }.expr(&mut form);
            form
        };
        left.len() == right.len()
            && left.iter().zip(&right).all(same_operand)
            && blank(first, &left) == blank(second, &right)
    }
}

impl Operand {
    fn for_each_index(&mut self, mut visit: impl FnMut(&mut Expr)) {
        let Operand::Memory(reference) = self else { return };
        for index in reference.address.indices_mut() {
            if let Index::Computed(value, _) = index {
                visit(value);
            }
        }
    }
}

struct UseCollector<'a> {
    code: &'a Code,
    uses: Vec<Use>,
}

impl UseCollector<'_> {
    fn add(&mut self, place: &Place, is_write: bool) {
        let (code, Some(operand)) = (self.code, place.as_variable()) else { return };
        let indices = code.reference(operand).into_iter().flat_map(Reference::computed_indices);
        indices.for_each(|index| self.expr(index));
        self.uses.push(Use { operand, is_write });
    }
}

impl Visitor for UseCollector<'_> {
    fn place(&mut self, place: &Place) {
        self.add(place, false);
    }

    fn written(&mut self, place: &Place) {
        self.add(place, true);
    }
}

struct Shift(u32);

impl VisitorMut for Shift {
    fn place(&mut self, place: &mut Place) {
        if let PlaceKind::Variable(operand) = &mut place.kind {
            operand.0 += self.0;
        }
    }
}

struct Merge<'a> {
    merged: &'a [VarId],
    into: VarId,
}

impl VisitorMut for Merge<'_> {
    fn place(&mut self, place: &mut Place) {
        if place.as_variable().is_some_and(|operand| self.merged.contains(&operand)) {
            place.kind = PlaceKind::Variable(self.into);
        }
        walk_place_mut(self, place);
    }
}

/// Gives each use of a local an operand of its own, numbered from `first`.
struct Mover {
    local: VarId,
    first: usize,
    uses: Vec<(Span, bool)>,
    conditional: bool,
}

impl VisitorMut for Mover {
    fn place(&mut self, place: &mut Place) {
        if place.as_variable() == Some(self.local) {
            place.kind = PlaceKind::Variable(VarId((self.first + self.uses.len()) as u32));
            self.uses.push((place.span, self.conditional));
        }
    }
}

struct Substitution<'a>(&'a BTreeMap<VarId, Expr>);

impl VisitorMut for Substitution<'_> {
    fn expr(&mut self, expr: &mut Expr) {
        match expr.as_variable().and_then(|operand| self.0.get(&operand)) {
            Some(value) => *expr = value.clone(),
            None if matches!(expr.kind, ExprKind::Load(_)) => {}
            None => scoplab_ir::visit::walk_expr_mut(self, expr),
        }
    }
}
