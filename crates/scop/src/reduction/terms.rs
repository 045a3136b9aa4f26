//! Values as terms in one accumulator `x`, numbered so that equal terms are the same term. Each is
//! classified as it is made: independent of `x`, of the form `x op e`, or neither.

use std::collections::{BTreeSet, HashMap};

use scoplab_ir::{BinaryOp, CompareOp, IntType, MathFunction, Type, UnaryOp, VarId};
use scoplab_polyhedral::model::ReductionOperator;

/// Conditions that share their parts can take exponentially many steps to take apart.
const MOST_STEPS: u32 = 50_000;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term(usize);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Operation {
    /// The operands are its computed subscripts, and the version of its array once that is written.
    Read(VarId),
    Float(u64),
    Cast,
    Unary(UnaryOp),
    Binary(BinaryOp),
    Math(MathFunction),
    PointerAdd,
    PointerDifference,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Node {
    /// Equal to no other term.
    Unknown(usize),
    Int(i128),
    Apply(Operation, Type, Vec<Term>),
    Compare(CompareOp, Term, Term),
    Choice(Term, Term, Term),
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Independent,
    /// `x` combined with independent values; without an operator, `x` itself. It `wraps` if it
    /// has been converted to an integer type that may not hold it.
    Partial {
        operator: Option<ReductionOperator>,
        wraps: bool,
    },
    Other,
}

pub struct Terms {
    /// With the narrowest type that is known to hold each value.
    all: Vec<(Node, Role, Type)>,
    numbers: HashMap<Node, Term>,
    accumulator: Type,
    steps: u32,
}

impl Terms {
    /// Also gives the accumulator's first value.
    pub fn new(ty: &Type) -> (Terms, Term) {
        let (all, numbers) = Default::default();
        let mut terms = Terms { all, numbers, accumulator: ty.clone(), steps: 0 };
        let first = terms.unknown_as(Role::Partial { operator: None, wraps: false }, ty.clone());
        (terms, first)
    }

    pub fn step(&mut self) -> Option<()> {
        self.steps += 1;
        (self.steps < MOST_STEPS).then_some(())
    }

    pub fn is_independent(&self, term: Term) -> bool {
        self.role(term) == Role::Independent
    }

    /// The operator, if the term is `x op e`.
    pub fn operator(&self, term: Term) -> Option<ReductionOperator> {
        let Role::Partial { operator, wraps } = self.role(term) else { return None };
        operator
            .filter(|it| !wraps || !matches!(it, ReductionOperator::Min | ReductionOperator::Max))
    }

    pub fn unknown(&mut self) -> Term {
        self.unknown_as(Role::Independent, Type::Void)
    }

    /// A value of the accumulator after any number of further updates.
    pub fn later(&mut self, value: Term) -> Term {
        self.unknown_as(self.role(value), self.accumulator.clone())
    }

    pub fn int(&mut self, value: i128) -> Term {
        let holds = |ty: &IntType| ty.convert(value) == value;
        let narrowest = [IntType::Bool, IntType::I32].into_iter().find(holds);
        self.add(Node::Int(value), Role::Independent, narrowest.map_or(Type::Void, Type::Int))
    }

    pub fn cast(&mut self, operand: Term, from: &Type, to: &Type) -> Term {
        match holds(to, from) || holds(to, self.ty(operand)) {
            true => operand,
            false => self.apply(Operation::Cast, to, vec![operand]),
        }
    }

    pub fn apply(&mut self, operation: Operation, ty: &Type, operands: Vec<Term>) -> Term {
        let mut dependent = operands.iter().enumerate().filter(|it| !self.is_independent(*it.1));
        let role = match (dependent.next(), dependent.next()) {
            (None, _) => Role::Independent,
            (Some((position, &only)), None) => {
                self.role(only).join(self.effect(operation, ty, position))
            }
            _ => Role::Other,
        };
        self.add(Node::Apply(operation, ty.clone(), operands), role, ty.clone())
    }

    /// What an operation does to a partial result that is its operand at a position.
    fn effect(&self, operation: Operation, ty: &Type, position: usize) -> Role {
        let operator = match operation {
            Operation::Binary(BinaryOp::Add) => ReductionOperator::Add,
            Operation::Binary(BinaryOp::Subtract) if position == 0 => ReductionOperator::Add,
            Operation::Math(MathFunction::Fma) if position == 2 => ReductionOperator::Add,
            Operation::Binary(BinaryOp::Multiply) => ReductionOperator::Multiply,
            Operation::Binary(BinaryOp::BitAnd) => ReductionOperator::BitAnd,
            Operation::Binary(BinaryOp::BitOr) => ReductionOperator::BitOr,
            Operation::Binary(BinaryOp::BitXor) => ReductionOperator::BitXor,
            Operation::Math(MathFunction::Fmin) => ReductionOperator::Min,
            Operation::Math(MathFunction::Fmax) => ReductionOperator::Max,
            Operation::Cast => {
                return match (ty, &self.accumulator) {
                    (Type::Int(to), Type::Int(own))
                        if *to != IntType::Bool && to.bits() >= own.bits() =>
                    {
                        Role::Partial { operator: None, wraps: true }
                    }
                    (Type::Float(to), Type::Float(own)) if to >= own => {
                        Role::Partial { operator: None, wraps: false }
                    }
                    _ => Role::Other,
                };
            }
            _ => return Role::Other,
        };
        Role::Partial { operator: Some(operator), wraps: false }
    }

    pub fn compare(&mut self, op: CompareOp, left: Term, right: Term) -> Term {
        match (op, &self.all[right.0].0) {
            (CompareOp::NotEqual, Node::Int(0)) => return self.truth(left, true),
            (CompareOp::Equal, Node::Int(0)) => return self.truth(left, false),
            _ => {}
        }
        let is_independent = self.is_independent(left) && self.is_independent(right);
        let role = if is_independent { Role::Independent } else { Role::Other };
        self.add(Node::Compare(op, left, right), role, Type::Int(IntType::Bool))
    }

    /// 1 where a condition is as wanted, and otherwise 0.
    pub fn truth(&mut self, condition: Term, wanted: bool) -> Term {
        let [then, otherwise] = [wanted, !wanted].map(|holds| self.int(holds.into()));
        self.choice(condition, then, otherwise)
    }

    /// A condition that depends on `x` is taken apart, so that each choice rests on one comparison.
    pub fn choice(&mut self, condition: Term, then: Term, otherwise: Term) -> Term {
        let is_taken_apart = !self.is_independent(condition) && self.step().is_some();
        match self.all[condition.0].0 {
            _ if then == otherwise => return then,
            Node::Int(value) => return if value != 0 { then } else { otherwise },
            Node::Choice(first, a, b) if is_taken_apart => {
                let [a, b] = [a, b].map(|second| self.choice(second, then, otherwise));
                return self.choice(first, a, b);
            }
            _ => {}
        }
        let role = match (self.role(condition), self.role(then), self.role(otherwise)) {
            (Role::Independent, Role::Independent, Role::Independent) => Role::Independent,
            (Role::Independent, first, second) => first.join(second),
            _ => self.extreme(condition, then, otherwise).unwrap_or(Role::Other),
        };
        let types = [self.ty(then), self.ty(otherwise)];
        let wider = types.into_iter().find(|ty| types.iter().all(|other| holds(ty, other)));
        let ty = wider.cloned().unwrap_or(Type::Void);
        self.add(Node::Choice(condition, then, otherwise), role, ty)
    }

    /// `e < x ? e : x` and its like, where independent conditions may keep `x` on both sides.
    fn extreme(&self, condition: Term, then: Term, otherwise: Term) -> Option<Role> {
        let (smaller, greater) = match self.all[condition.0].0 {
            Node::Compare(CompareOp::Less | CompareOp::LessEqual, left, right) => (left, right),
            Node::Compare(CompareOp::Greater | CompareOp::GreaterEqual, left, right) => {
                (right, left)
            }
            _ => return None,
        };
        let is_smaller = self.is_independent(smaller);
        let (candidate, partial) = if is_smaller { (smaller, greater) } else { (greater, smaller) };
        let takes_if_holds = otherwise == partial;
        let taken = if takes_if_holds { then } else { otherwise };
        let is_extreme = self.is_independent(candidate)
            && [then, otherwise].contains(&partial)
            && self.is_either(taken, [candidate, partial]);
        let is_min = is_smaller == takes_if_holds;
        let operator = Some(if is_min { ReductionOperator::Min } else { ReductionOperator::Max });
        is_extreme.then(|| self.role(partial).join(Role::Partial { operator, wraps: false }))
    }

    fn is_either(&self, term: Term, both: [Term; 2]) -> bool {
        let (mut pending, mut seen) = (vec![term], BTreeSet::from(both));
        while let Some(term) = pending.pop() {
            match self.all[term.0].0 {
                _ if !seen.insert(term) => {}
                Node::Choice(condition, a, b) if self.is_independent(condition) => {
                    pending.extend([a, b])
                }
                _ => return false,
            }
        }
        true
    }

    /// The conditions whose truth follows from that of this one, itself included.
    pub fn consequences(&self, condition: Term, holds: bool) -> BTreeSet<(Term, bool)> {
        let (mut pending, mut found) = (vec![(condition, holds)], BTreeSet::new());
        while let Some((condition, holds)) = pending.pop() {
            let is_ruled_out =
                |arm: Term| matches!(self.all[arm.0].0, Node::Int(value) if (value != 0) != holds);
            match self.all[condition.0].0 {
                _ if !found.insert((condition, holds)) => {}
                Node::Choice(first, a, b) if is_ruled_out(b) => {
                    pending.extend([(first, true), (a, holds)])
                }
                Node::Choice(first, a, b) if is_ruled_out(a) => {
                    pending.extend([(first, false), (b, holds)])
                }
                _ => {}
            }
        }
        found
    }

    fn role(&self, term: Term) -> Role {
        self.all[term.0].1
    }

    fn ty(&self, term: Term) -> &Type {
        &self.all[term.0].2
    }

    fn unknown_as(&mut self, role: Role, ty: Type) -> Term {
        self.add(Node::Unknown(self.all.len()), role, ty)
    }

    fn add(&mut self, node: Node, role: Role, ty: Type) -> Term {
        *self.numbers.entry(node).or_insert_with_key(|node| {
            self.all.push((node.clone(), role, ty));
            Term(self.all.len() - 1)
        })
    }
}

impl Role {
    /// The role of a value that is one of two partial results, or the one updated as the other is.
    fn join(self, other: Role) -> Role {
        match (self, other) {
            (
                Role::Partial { operator, wraps },
                Role::Partial { operator: theirs, wraps: also },
            ) if operator.zip(theirs).is_none_or(|(a, b)| a == b) => {
                Role::Partial { operator: operator.or(theirs), wraps: wraps || also }
            }
            _ => Role::Other,
        }
    }
}

/// Whether a type holds every value of another.
fn holds(ty: &Type, other: &Type) -> bool {
    match (ty, other) {
        (Type::Int(ty), Type::Int(other)) => {
            ty.min_value() <= other.min_value() && other.max_value() <= ty.max_value()
        }
        (Type::Float(ty), Type::Float(other)) => ty >= other,
        _ => false,
    }
}
