//! Which of a snippet's names are integers. For an array, that is said of its elements.

use std::collections::{HashMap, HashSet};

use scoplab_ir::{BinaryOp, UnaryOp};

use crate::ast::{BaseType, Expr, ExprKind, Operator};
use crate::text::Name;
use crate::text::literal::Number;

/// The names whose types decide the type of an expression.
#[derive(Clone, Default)]
pub struct Operands {
    pub scalars: Vec<Name>,
    arrays: Vec<Name>,
    /// It is a `double` whatever they are.
    is_floating: bool,
}

impl Operands {
    pub fn of(expr: &Expr) -> Operands {
        let mut operands = Operands::default();
        operands.add(expr);
        operands
    }

    fn add(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Name(name) => self.scalars.push(name.clone()),
            ExprKind::Number(Number::Float(..)) | ExprKind::Call(..) => self.is_floating = true,
            ExprKind::Index(array, _) => match array.as_name() {
                Some(name) => self.arrays.push(name.clone()),
                None => self.add(array),
            },
            ExprKind::Unary(UnaryOp::Negate | UnaryOp::BitNot, inner)
            | ExprKind::Plus(inner)
            | ExprKind::Assign(_, inner, _)
            | ExprKind::Step { target: inner, .. } => self.add(inner),
            ExprKind::Binary(Operator::Arithmetic(_), left, right)
            | ExprKind::Conditional(_, Some(left), right) => {
                self.add(left);
                self.add(right);
            }
            _ => {}
        }
    }

    fn names(&self) -> impl Iterator<Item = &Name> {
        self.scalars.iter().chain(&self.arrays)
    }
}

#[derive(Default)]
pub struct Integers {
    /// Names that are moved or added to, and are no numbers at all.
    pub pointers: HashSet<Name>,
    known: HashSet<Name>,
    /// Given a value with a fraction, or declared so.
    floating: HashSet<Name>,
    /// If all of the first are integers, so are the second.
    rules: Vec<(Vec<Name>, Vec<Name>)>,
}

impl Integers {
    pub fn contains(&self, name: &Name) -> bool {
        self.known.contains(name) && !self.pointers.contains(name)
    }

    pub fn contains_all(&self, operands: &Operands) -> bool {
        !operands.is_floating && operands.names().all(|name| self.contains(name))
    }

    pub fn require(&mut self, expr: &Expr) {
        self.known.extend(Operands::of(expr).names().cloned());
    }

    pub fn declare(&mut self, name: &Name, base: &BaseType) {
        match base {
            BaseType::Float(_) => self.floating.insert(name.clone()),
            _ => self.known.insert(name.clone()),
        };
    }

    /// What is assigned to an integer is taken to be one.
    pub fn flow(&mut self, target: &Name, value: &Expr) {
        let value = Operands::of(value);
        if value.is_floating {
            self.floating.insert(target.clone());
        } else {
            self.rules.push((vec![target.clone()], value.names().cloned().collect()));
        }
    }

    /// A loop's induction variable is an integer unless it is given fractions, and so then are its
    /// bounds.
    pub fn count(&mut self, induction: &Name, step: &Expr, condition: Option<&Expr>) {
        let has_fraction =
            |expr: &Expr| expr.any(&|it| matches!(it.kind, ExprKind::Number(Number::Float(..))));
        if self.floating.contains(induction) || has_fraction(step) {
            return;
        }
        self.known.insert(induction.clone());
        if let Some(ExprKind::Binary(Operator::Compare(_), left, right)) =
            condition.map(|it| &it.kind)
            && left.as_name() == Some(induction)
            && !Operands::of(right).is_floating
        {
            self.require(right);
        }
    }

    /// Learns from the outermost operator of an expression.
    pub fn note(&mut self, expr: &Expr) {
        use BinaryOp::{Add, Divide, Multiply, Subtract};
        match &expr.kind {
            ExprKind::Unary(UnaryOp::BitNot, operand) | ExprKind::Step { target: operand, .. } => {
                self.require(operand);
            }
            ExprKind::Binary(Operator::Arithmetic(op), left, right)
            | ExprKind::Assign(Some(op), left, right)
                if !matches!(op, Add | Subtract | Multiply | Divide) =>
            {
                self.require(left);
                self.require(right);
            }
            ExprKind::Assign(_, target, value) => {
                Operands::of(target).names().for_each(|target| self.flow(target, value));
            }
            ExprKind::Binary(Operator::Compare(_), left, right) => {
                let sides = [Operands::of(left), Operands::of(right)];
                if sides.iter().all(|side| !side.is_floating && side.arrays.is_empty()) {
                    let [left, right] = sides.map(|side| side.scalars);
                    self.rules.extend([(left.clone(), right.clone()), (right, left)]);
                }
            }
            _ => {}
        }
    }

    /// Applies the rules until they add nothing.
    pub fn solve(&mut self) {
        let mut waiting = HashMap::<&Name, Vec<_>>::new();
        for rule in &self.rules {
            rule.0.iter().for_each(|premise| waiting.entry(premise).or_default().push(rule));
        }
        let mut new: Vec<Name> = self.known.iter().cloned().collect();
        while let Some(name) = new.pop() {
            for (premises, conclusions) in waiting.remove(&name).unwrap_or_default() {
                if premises.iter().all(|premise| self.known.contains(premise)) {
                    let open = conclusions.iter().filter(|it| !self.floating.contains(*it));
                    new.extend(open.filter(|&it| self.known.insert(it.clone())).cloned());
                }
            }
        }
    }
}
