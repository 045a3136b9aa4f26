//! Slices a statement down to what decides the addresses of its accesses without bounds, such as
//! `x[column[k]]` in a sparse row, so that the run-time check can find their range beforehand.

use std::collections::BTreeSet;

use scoplab_ir::visit::Visitor;
use scoplab_ir::{
    BinaryOp, Block, Expr, ExprKind, IntType, LogicalOp, Loop, LoopForm, Place, Statement,
    StatementKind, Switch, SwitchArm, Type, UnaryOp, VarId,
};
use scoplab_presburger::{Aff, MultiAff, Result, Set};

use super::arrays::{Occurrence, Origin};
use super::overlap::objects_may_overlap;
use super::preloads::may_hold_same_bytes;
use crate::build::{Builder, Outcome, Unit};
use crate::code::{Code, Operand, Reference};
use crate::function::syntax::{Expressions, Places, uncast};
use crate::inspection::{Inspector, scan};
use crate::symbolic::sets::dimensions;
use crate::symbolic::{Address, Index, Number, Object};

/// Each iterator of which only the ends are visited doubles the inspector's code.
const MOST_LEAPS: usize = 2;

/// An access, and the extent that it widens.
pub struct Target<'o> {
    pub access: &'o Occurrence,
    pub extent: usize,
}

/// `None` if an address depends on what the SCoP computes. `is_plain` tells the objects whose overlap
/// is tested before the inspectors run.
pub fn inspectors<'a>(
    builder: &Builder<'a>,
    statements: &[Unit],
    accesses: &[Occurrence],
    targets: &[Target],
    is_plain: &dyn Fn(&Object) -> bool,
) -> Outcome<'a, Option<Vec<Inspector>>> {
    if !targets.iter().all(|target| matches!(target.access.origin, Origin::Statement(..))) {
        return Ok(None);
    }
    let mut all = Vec::new();
    for (position, statement) in statements.iter().enumerate() {
        let mut slicer = Slicer {
            code: statement.code.clone(),
            notes: Vec::new(),
            addressed: Vec::new(),
            needed: BTreeSet::new(),
        };
        let mut results = Vec::new();
        for target in targets {
            if let Origin::Statement(at, operand) = target.access.origin
                && at == position
            {
                slicer.add_note(builder, operand, target, &mut results);
            }
        }
        if results.is_empty() {
            continue;
        }
        slicer.slice(&statement.code.statements);
        if !slicer.can_run_early(builder, accesses, is_plain) {
            return Ok(None);
        }
        let (instances, repeats) = slicer.instances(&statement.domain)?;
        all.push(Inspector { scan: scan(&instances)?, code: slicer.code, results, repeats });
    }
    Ok(Some(all))
}

struct Slicer {
    code: Code,
    /// What takes the place of each use of an operand.
    notes: Vec<(VarId, Block)>,
    /// The operands of which the notes take the address.
    addressed: Vec<VarId>,
    /// The operands that the slice reads.
    needed: BTreeSet<VarId>,
}

impl Slicer {
    fn add_note(
        &mut self,
        builder: &Builder,
        operand: VarId,
        target: &Target,
        results: &mut Vec<(usize, [VarId; 2])>,
    ) {
        let Reference { ty, span, .. } = &target.access.reference;
        let known = results.iter().find(|result| result.0 == target.extent).map(|result| result.1);
        let edges = known
            .unwrap_or_else(|| [(); 2].map(|()| self.code.operands.push(Operand::Outer(VarId(0)))));
        results.extend(known.is_none().then_some((target.extent, edges)));
        let place = self.code.memory(target.access.reference.clone());
        self.addressed.extend(place.as_variable());
        let start = Expr::address(place).cast(Type::LONG);
        let bytes =
            Expr::int(ty.size(&builder.function.program.records).0.into(), IntType::I64, *span);
        let widen = |(edge, (op, value)): (VarId, (BinaryOp, Expr))| {
            let edge = Place::new(scoplab_ir::PlaceKind::Variable(edge), Type::LONG, *span);
            Statement::assign(edge.clone(), Expr::binary(op, Expr::load(edge), value))
        };
        let values = [
            (BinaryOp::Min, start.clone()),
            (BinaryOp::Max, Expr::binary(BinaryOp::Add, start, bytes)),
        ];
        self.notes.push((operand, edges.into_iter().zip(values).map(widen).collect()));
    }

    fn slice(&mut self, source: &[Statement]) {
        loop {
            let known = self.needed.len();
            self.code.statements = self.block(source);
            self.needed
                .extend(self.code.uses().iter().filter(|it| !it.is_write).map(|it| it.operand));
            if self.needed.len() == known {
                return;
            }
        }
    }

    fn block(&self, source: &[Statement]) -> Block {
        let mut block = Vec::new();
        for statement in source {
            let kept = match &statement.kind {
                StatementKind::Assign(place, value) => {
                    block.extend(self.notes_in(value));
                    block.extend(self.notes_in(&Expr::load(place.clone())));
                    let is_needed = |id| {
                        self.needed.contains(&id)
                            && matches!(self.code.operands[id], Operand::Local(_))
                    };
                    place.as_variable().is_some_and(is_needed).then(|| statement.kind.clone())
                }
                StatementKind::If(condition, then, otherwise) => {
                    block.extend(self.notes_in(condition));
                    branch(condition, self.block(then), self.block(otherwise))
                }
                StatementKind::Loop(source) => {
                    let [mut prelude, body, step] =
                        [&source.prelude, &source.body, &source.step].map(|it| self.block(it));
                    prelude.extend(self.notes_in(&source.condition));
                    let form =
                        if source.form == LoopForm::Do { source.form } else { LoopForm::Check };
                    let acts = [&prelude, &body, &step].iter().any(|it| !it.is_empty());
                    acts.then(|| {
                        StatementKind::Loop(Box::new(Loop {
                            form,
                            prelude,
                            body,
                            step,
                            ..Loop::clone(source)
                        }))
                    })
                }
                StatementKind::Switch(switch) => {
                    block.extend(self.notes_in(&switch.value));
                    let arms = switch
                        .arms
                        .iter()
                        .map(|arm| SwitchArm { body: self.block(&arm.body), ..arm.clone() });
                    Some(StatementKind::Switch(Switch { arms: arms.collect(), ..switch.clone() }))
                }
                StatementKind::Block(label, inner) => {
                    Some(StatementKind::Block(*label, self.block(inner)))
                }
                jump => Some(jump.clone()),
            };
            block.extend(kept.map(|kind| Statement::new(kind, statement.span)));
        }
        block
    }

    /// The notes for the operands of an expression, under the conditions under which it reads them.
    fn notes_in(&self, expr: &Expr) -> Block {
        let lazily = |condition: &Expr, then: Block, otherwise: Block| {
            let choice =
                branch(condition, then, otherwise).map(|kind| Statement::new(kind, expr.span));
            self.notes_in(condition).into_iter().chain(choice).collect()
        };
        let in_all = |operands: Vec<&Expr>| {
            operands.into_iter().flat_map(|it| self.notes_in(it)).collect::<Block>()
        };
        match &expr.kind {
            ExprKind::Select(condition, then, otherwise) => {
                lazily(condition, self.notes_in(then), self.notes_in(otherwise))
            }
            ExprKind::Logical(LogicalOp::And, left, right) => {
                lazily(left, self.notes_in(right), Vec::new())
            }
            ExprKind::Logical(LogicalOp::Or, left, right) => {
                lazily(left, Vec::new(), self.notes_in(right))
            }
            ExprKind::Load(place) => {
                let mut block = in_all(
                    self.code
                        .loaded(expr)
                        .into_iter()
                        .flat_map(Reference::computed_indices)
                        .collect(),
                );
                let own = self.notes.iter().filter(|note| Some(note.0) == place.as_variable());
                block.extend(own.flat_map(|note| note.1.clone()));
                block
            }
            ExprKind::Unary(_, operand) | ExprKind::Cast(operand) => self.notes_in(operand),
            ExprKind::Binary(_, left, right)
            | ExprKind::Compare(_, left, right)
            | ExprKind::PointerAdd(left, right)
            | ExprKind::PointerDifference(left, right) => in_all(vec![left, right]),
            ExprKind::Math(_, arguments) => in_all(arguments.iter().collect()),
            _ => Vec::new(),
        }
    }

    /// Whether the slice reads what the source will, or can come to no harm where it does not. It runs
    /// before the test that nothing overwrites its data through another name.
    fn can_run_early(
        &self,
        builder: &Builder,
        accesses: &[Occurrence],
        is_plain: &dyn Fn(&Object) -> bool,
    ) -> bool {
        let keeps_types_apart = builder.function.program.loose_types.is_empty();
        let mut loaded = BTreeSet::new();
        let mut note = |expr: &Expr| loaded.extend(expr.as_variable());
        Expressions(&mut note).block(&self.code.statements);
        let references = self.code.references();
        for (used, reference) in &references {
            // A wrong value that is a whole subscript only gives a wrong address, and fails the test.
            let is_final =
                self.addressed.contains(&used.operand) && reference.address.row_start() == 0;
            let is_last = |index: &Expr| is_final && uncast(index).as_variable().is_some();
            reference
                .computed_indices()
                .filter(|index| !is_last(index))
                .for_each(|index| Expressions(&mut note).expr(index));
        }
        let mut reads =
            references.iter().filter(|(used, _)| !self.addressed.contains(&used.operand));
        reads.all(|(used, read)| {
            let own = &read.address.object;
            let is_local = matches!(own, Object::Variable(id) if builder.locals.contains_key(id));
            !is_local
                && !matches!(own, Object::Buffers(_) | Object::Member(_))
                && accesses.iter().filter(|it| it.is_write).all(|write| {
                    let other = &write.reference.address.object;
                    other != own
                        && (!objects_may_overlap(builder, own, other)
                            || is_plain(own) && is_plain(other)
                            || !loaded.contains(&used.operand)
                            || keeps_types_apart
                                && !may_hold_same_bytes(&read.ty, &write.reference.ty))
                })
        })
    }

    /// The instances among which the extreme addresses lie, and [`Inspector::repeats`].
    fn instances(&self, domain: &Set) -> Result<(Set, Vec<bool>)> {
        let depth = domain.tuple().len();
        let (mut instances, mut leaps, mut repeats) = (domain.clone(), Vec::new(), Vec::new());
        for dimension in 0..depth {
            let mut degree = Degree::Constant;
            Places(|place: &Place| {
                degree = degree.max(
                    place
                        .as_variable()
                        .map_or(Degree::Constant, |it| self.degree_of_use(it, dimension)),
                )
            })
            .block(&self.code.statements);
            match degree {
                Degree::Constant => {
                    instances =
                        instances.eliminate(dimension..dimension + 1).fix_dimension(dimension, 0)
                }
                Degree::Linear => leaps.push(dimension),
                Degree::Other => {}
            }
            repeats.push(degree == Degree::Other);
        }
        for &dimension in leaps.iter().rev().take(MOST_LEAPS) {
            let beside = |offset: i64| {
                let mut neighbor = dimensions(depth);
                neighbor[dimension] = Aff::dimension(dimension) + offset;
                instances.preimage(&MultiAff::new(
                    domain.tuple().clone(),
                    domain.tuple().clone(),
                    neighbor,
                ))
            };
            instances = instances.subtract(&beside(-1)?.intersect(&beside(1)?)?)?.coalesce()?;
        }
        Ok((instances, repeats))
    }

    /// Only in a noted address may an iterator be less than [`Degree::Other`].
    fn degree_of_use(&self, operand: VarId, dimension: usize) -> Degree {
        match self.code.reference(operand).filter(|_| self.addressed.contains(&operand)) {
            Some(Reference { address, .. }) => {
                let inner = address.in_row(Object::Result);
                let row =
                    address.indices().take(address.indices().count() - inner.indices().count());
                let row = row.map(|index| self.degree_of_index(index, dimension).beyond_linear());
                row.chain(inner.indices().map(|index| self.degree_of_index(index, dimension)))
                    .max()
                    .unwrap_or(Degree::Constant)
            }
            None => self.degree_of_operand(operand, dimension).beyond_linear(),
        }
    }

    fn degree_of_operand(&self, operand: VarId, dimension: usize) -> Degree {
        let of_address = |address: &Address| {
            address.indices().map(|index| self.degree_of_index(index, dimension)).max()
        };
        let degree = match &self.code.operands[operand] {
            Operand::Number(number) => return Degree::of(number, dimension),
            Operand::Pointer(address) => of_address(address),
            Operand::Memory(reference) => of_address(&reference.address),
            Operand::Outer(_) | Operand::Local(_) => None,
        };
        degree.map_or(Degree::Constant, Degree::beyond_linear)
    }

    fn degree_of_index(&self, index: &Index, dimension: usize) -> Degree {
        match index {
            Index::Known(number) => Degree::of(number, dimension),
            Index::Computed(value, _) => self.degree(value, dimension),
        }
    }

    fn degree(&self, expr: &Expr, dimension: usize) -> Degree {
        // In 64 bits, a subscript that wraps around is the same address as one that does not.
        let is_exact =
            |ty: &Type| *ty == Type::INT || ty.as_int().is_some_and(|int| int.bits() == 64);
        let of = |operand: &Expr| self.degree(operand, dimension);
        match &expr.kind {
            ExprKind::Load(place)
                if is_exact(&expr.ty)
                    && let Some(operand) = place.as_variable() =>
            {
                self.degree_of_operand(operand, dimension)
            }
            ExprKind::Cast(operand) if is_exact(&expr.ty) && expr.ty != Type::INT => of(operand),
            ExprKind::Unary(UnaryOp::Negate, operand) if is_exact(&expr.ty) => of(operand),
            ExprKind::Binary(
                op @ (BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply),
                left,
                right,
            ) if is_exact(&expr.ty) => {
                let (left, right) = (of(left), of(right));
                let is_square = *op == BinaryOp::Multiply && left.min(right) != Degree::Constant;
                if is_square { Degree::Other } else { left.max(right) }
            }
            _ => {
                let reads = self.code.reads_in(expr);
                let degrees =
                    reads.iter().map(|read| self.degree_of_operand(read.operand, dimension));
                degrees.max().map_or(Degree::Constant, Degree::beyond_linear)
            }
        }
    }
}

/// How a value depends on one iterator, while the others stand still.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Degree {
    Constant,
    /// So it is extreme at the ends of the iterator's range.
    Linear,
    Other,
}

impl Degree {
    fn of(number: &Number, dimension: usize) -> Degree {
        let is_linear = |aff: &Aff| {
            aff.floor_terms().all(|(floor, _)| !floor.numerator.involves_dimension(dimension))
        };
        match number.as_single() {
            _ if !number.involves_dimension(dimension) => Degree::Constant,
            Some(value) if value.monomials().all(|(_, aff)| is_linear(aff)) => Degree::Linear,
            _ => Degree::Other,
        }
    }

    /// That of an arbitrary function of the value.
    fn beyond_linear(self) -> Degree {
        if self == Degree::Constant { self } else { Degree::Other }
    }
}

fn branch(condition: &Expr, then: Block, otherwise: Block) -> Option<StatementKind> {
    (!then.is_empty() || !otherwise.is_empty())
        .then(|| StatementKind::If(condition.clone(), then, otherwise))
}
