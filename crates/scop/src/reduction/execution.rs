//! Executes a statement's code symbolically, to find what it leaves in one element. Where two ways
//! meet, a value becomes a choice between theirs, as in gated SSA form.

use std::collections::{BTreeMap, BTreeSet};

use scoplab_ir::{
    BinaryOp, CompareOp, Expr, ExprKind, Label, LogicalOp, Place, Statement, StatementKind, Type,
    UnaryOp, VarId,
};
use scoplab_polyhedral::model::{ArrayId, ReductionOperator};

use super::Representatives;
use super::terms::{Operation, Term, Terms};
use crate::build::escaping_jumps;
use crate::code::{Code, Operand};
use crate::function::syntax::child_blocks;
use crate::scop::Jump;

pub struct Update {
    pub operator: ReductionOperator,
    /// The element's value decides whether something is evaluated, which may then be undefined.
    pub guards_evaluation: bool,
}

/// `None` unless the code only accumulates into the element, which is a representative.
pub fn update(
    code: &Code,
    representatives: &Representatives,
    element: VarId,
    ty: &Type,
) -> Option<Update> {
    let (terms, first) = Terms::new(ty);
    let mut execution = Execution {
        code,
        representatives,
        element,
        terms,
        values: BTreeMap::from([(Slot::Variable(element), first)]),
        known: BTreeSet::new(),
        evaluated: BTreeMap::new(),
        guards_evaluation: false,
    };
    execution.run(tasks(&code.statements).collect())?;
    let operator = execution.terms.operator(execution.values[&Slot::Variable(element)])?;
    Some(Update { operator, guards_evaluation: execution.guards_evaluation })
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Slot {
    /// The element, or a local.
    Variable(VarId),
    /// Changes with every write to the array.
    Version(ArrayId),
}

/// What remains to be run is a stack of these.
#[derive(Clone, Copy)]
enum Task<'c> {
    Run(&'c Statement),
    /// A jump to the label arrives here.
    Arrive(Label),
    /// The loop or the `switch` before may have been left by this jump.
    MayJump(Label),
}

fn tasks(block: &[Statement]) -> impl Iterator<Item = Task<'_>> {
    block.iter().rev().map(Task::Run)
}

type Conditions = BTreeSet<(Term, bool)>;

/// Its methods give `None` once the element's value is seen to escape.
struct Execution<'c> {
    code: &'c Code,
    representatives: &'c Representatives,
    element: VarId,
    terms: Terms,
    values: BTreeMap<Slot, Term>,
    /// What holds on the way that is being followed.
    known: Conditions,
    /// Conditions, independent of the element, under which each term has been evaluated.
    evaluated: BTreeMap<Term, Vec<Conditions>>,
    guards_evaluation: bool,
}

impl<'c> Execution<'c> {
    fn run(&mut self, mut rest: Vec<Task<'c>>) -> Option<()> {
        while let Some(task) = rest.pop() {
            self.terms.step()?;
            match task {
                Task::Run(statement) => self.statement(statement, &mut rest)?,
                Task::Arrive(_) => {}
                Task::MayJump(label) => {
                    let (is_left, mut after) = (self.terms.unknown(), rest.clone());
                    self.jump(label, &mut after)?;
                    return self.branch(is_left, [after, rest]);
                }
            }
        }
        Some(())
    }

    fn statement(&mut self, statement: &'c Statement, rest: &mut Vec<Task<'c>>) -> Option<()> {
        let jumps = escaping_jumps(std::slice::from_ref(statement));
        // The ways through a statement meet at its end, unless one jumps: then each runs the rest.
        let mut continuation = || if jumps.is_empty() { Vec::new() } else { std::mem::take(rest) };
        match &statement.kind {
            StatementKind::Assign(place, value) => self.assign(place, value),
            StatementKind::If(condition, then, otherwise) => {
                let (condition, after) = (self.value(condition)?, continuation());
                let way = |arm| after.iter().copied().chain(tasks(arm)).collect();
                self.branch(condition, [way(then), way(otherwise)])
            }
            StatementKind::Block(label, block) => {
                let mut way = continuation();
                way.extend(label.map(Task::Arrive).into_iter().chain(tasks(block)));
                self.run(way)
            }
            StatementKind::Break(label) | StatementKind::Continue(label) => self.jump(*label, rest),
            StatementKind::Loop(_) | StatementKind::Switch(_) => {
                rest.extend(jumps.iter().filter_map(|jump| match jump {
                    Jump::Break(label) | Jump::Continue(label) => Some(Task::MayJump(*label)),
                    Jump::Return { .. } => None,
                }));
                self.in_any_order(statement)
            }
            _ => None,
        }
    }

    /// A jump without an arrival leaves a block of a loop or a `switch`.
    fn jump(&mut self, label: Label, rest: &mut Vec<Task<'c>>) -> Option<()> {
        let arrival =
            rest.iter().rposition(|task| matches!(task, Task::Arrive(it) if *it == label));
        rest.truncate(arrival.unwrap_or(0));
        (arrival.is_some() || self.is_reached_independently()).then_some(())
    }

    fn branch(&mut self, condition: Term, [then, otherwise]: [Vec<Task<'c>>; 2]) -> Option<()> {
        let before = self.values.clone();
        self.assuming(condition, true, |this| this.run(then))?;
        let first = std::mem::replace(&mut self.values, before);
        self.assuming(condition, false, |this| this.run(otherwise))?;
        for (slot, then) in first {
            let joined = match (slot, self.values.get(&slot).copied()) {
                (Slot::Variable(_), otherwise) => {
                    self.terms.choice(condition, then, otherwise.unwrap_or(then))
                }
                (_, otherwise) if otherwise == Some(then) => then,
                _ => self.terms.unknown(),
            };
            self.values.insert(slot, joined);
        }
        Some(())
    }

    fn assuming<T>(
        &mut self,
        condition: Term,
        holds: bool,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.known.clone();
        self.known.extend(self.terms.consequences(condition, holds));
        let result = work(self);
        self.known = outer;
        result
    }

    fn is_reached_independently(&self) -> bool {
        self.known.iter().all(|&(condition, _)| self.terms.is_independent(condition))
    }

    /// The blocks of a loop or a `switch` may run any number of times, if each is an update itself.
    fn in_any_order(&mut self, statement: &'c Statement) -> Option<()> {
        let test = match &statement.kind {
            StatementKind::Loop(source) => &source.condition,
            StatementKind::Switch(switch) => &switch.value,
            _ => return None,
        };
        self.forget_writes(statement)?;
        self.value(test).filter(|&test| self.terms.is_independent(test))?;
        for block in child_blocks(statement) {
            let is_run = self.terms.unknown();
            self.branch(is_run, [tasks(block).collect(), Vec::new()])?;
            self.forget_writes(statement)?;
        }
        Some(())
    }

    fn forget_writes(&mut self, statement: &Statement) -> Option<()> {
        for used in self.code.uses_in(statement).into_iter().filter(|used| used.is_write) {
            let operand = self.representatives[&used.operand];
            let old = self.values.get(&Slot::Variable(operand)).copied();
            let new = match old {
                Some(old) if operand == self.element => self.terms.later(old),
                Some(old) if !self.terms.is_independent(old) => return None,
                _ => self.terms.unknown(),
            };
            self.store(operand, new);
        }
        Some(())
    }

    fn is_variable(&self, operand: VarId) -> bool {
        operand == self.element || matches!(self.code.operands[operand], Operand::Local(_))
    }

    fn assign(&mut self, place: &Place, value: &Expr) -> Option<()> {
        let (value, operand) = (self.value(value)?, place.as_variable()?);
        let representative = self.representatives[&operand];
        if !self.is_variable(representative) {
            let mut written = self.subscripts(operand)?.into_iter().chain([value]);
            (written.all(|term| self.terms.is_independent(term))
                && self.is_reached_independently())
            .then_some(())?;
        }
        self.store(representative, value);
        Some(())
    }

    fn store(&mut self, operand: VarId, value: Term) {
        if self.is_variable(operand) {
            self.values.insert(Slot::Variable(operand), value);
        }
        if let Some(reference) = self.code.reference(operand) {
            self.values.insert(Slot::Version(reference.array), self.terms.unknown());
        }
    }

    fn subscripts(&mut self, operand: VarId) -> Option<Vec<Term>> {
        let reference = self.code.reference(operand).into_iter();
        reference.flat_map(|it| it.computed_indices()).map(|index| self.value(index)).collect()
    }

    fn value(&mut self, expr: &Expr) -> Option<Term> {
        let (operation, operands): (_, Vec<&Expr>) = match &expr.kind {
            ExprKind::Int(value) => return Some(self.terms.int(*value)),
            ExprKind::Float(value) => {
                return Some(self.terms.apply(Operation::Float(value.to_bits()), &expr.ty, vec![]));
            }
            ExprKind::Load(place) => return self.load(place.as_variable()?, &expr.ty),
            ExprKind::Cast(operand) => {
                let value = self.value(operand)?;
                return Some(self.terms.cast(value, &operand.ty, &expr.ty));
            }
            ExprKind::Unary(UnaryOp::Not, operand) => return self.truth(operand, false),
            ExprKind::Compare(op, left, right) => {
                let (left, right) = (self.value(left)?, self.value(right)?);
                return Some(self.terms.compare(*op, left, right));
            }
            ExprKind::Binary(op @ (BinaryOp::Min | BinaryOp::Max), left, right) => {
                let (left, right) = (self.value(left)?, self.value(right)?);
                let order = if *op == BinaryOp::Min { CompareOp::Less } else { CompareOp::Greater };
                let is_left = self.terms.compare(order, left, right);
                return Some(self.terms.choice(is_left, left, right));
            }
            ExprKind::Logical(op, left, right) => {
                let goes_on = self.truth(left, *op == LogicalOp::And)?;
                let second = self.assuming(goes_on, true, |this| this.truth(right, true))?;
                let decided = self.terms.int((*op == LogicalOp::Or).into());
                return Some(self.terms.choice(goes_on, second, decided));
            }
            ExprKind::Select(condition, then, otherwise) => {
                let condition = self.value(condition)?;
                let then = self.assuming(condition, true, |this| this.value(then))?;
                let otherwise = self.assuming(condition, false, |this| this.value(otherwise))?;
                return Some(self.terms.choice(condition, then, otherwise));
            }
            ExprKind::Unary(op, operand) => (Operation::Unary(*op), vec![operand]),
            ExprKind::Binary(op, left, right) => (Operation::Binary(*op), vec![left, right]),
            ExprKind::PointerAdd(left, right) => (Operation::PointerAdd, vec![left, right]),
            ExprKind::PointerDifference(left, right) => {
                (Operation::PointerDifference, vec![left, right])
            }
            ExprKind::Math(function, all) => (Operation::Math(*function), all.iter().collect()),
            ExprKind::Address(_) | ExprKind::FunctionAddress(_) => return None,
        };
        let operands = operands.into_iter().map(|it| self.value(it)).collect::<Option<_>>()?;
        let term = self.terms.apply(operation, &expr.ty, operands);
        Some(self.evaluate(term))
    }

    fn truth(&mut self, condition: &Expr, wanted: bool) -> Option<Term> {
        let condition = self.value(condition)?;
        Some(self.terms.truth(condition, wanted))
    }

    fn load(&mut self, operand: VarId, ty: &Type) -> Option<Term> {
        let representative = self.representatives[&operand];
        if self.is_variable(representative) {
            let slot = self.values.entry(Slot::Variable(representative));
            return Some(*slot.or_insert_with(|| self.terms.unknown()));
        }
        let Some(reference) = self.code.reference(operand) else {
            return Some(self.terms.apply(Operation::Read(representative), ty, Vec::new()));
        };
        let mut operands = self.subscripts(operand)?;
        operands.extend(self.values.get(&Slot::Version(reference.array)));
        let term = self.terms.apply(Operation::Read(representative), ty, operands);
        Some(self.evaluate(term))
    }

    /// Notes that something is evaluated which could be undefined. A partial result lets other
    /// instances past a comparison than the whole one does.
    fn evaluate(&mut self, term: Term) -> Term {
        let is_independent = self.is_reached_independently();
        let earlier = self.evaluated.entry(term).or_default();
        if !earlier.iter().any(|conditions| conditions.is_subset(&self.known)) {
            earlier.push(self.known.clone());
            self.guards_evaluation |= !is_independent;
        }
        term
    }
}
