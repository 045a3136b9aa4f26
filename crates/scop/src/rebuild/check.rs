//! What runs before the loops: invariants are evaluated, and assumptions tested.
//!
//! Generated code computes in `long`. Every expression in it grows at most in proportion to the
//! parameters, so one limit on those rules out all overflow, in the check itself too.

use std::collections::BTreeSet;

use scoplab_ir::{
    Block, CompareOp, Expr, ExprKind, IntType, LogicalOp, Statement, StatementKind, Type, VarId,
};
use scoplab_lean::LeanCollect;

use super::buffers::Allocation;
use super::emitter::Emitter;
use crate::assumption::{Assumed, Test};
use crate::function::syntax::with_span;
use crate::invariant::{InvariantId, PARAMETER_LIMIT};
use crate::lower::{Magnitude, join, within_limit};
use crate::symbolic::Object;

/// Half of what generated arithmetic may reach, for each of the two parts of a magnitude.
const HEADROOM: f64 = (1u64 << 61) as f64;

/// Why a run-time check could never pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeadCheck {
    Overflow,
    Assumption,
}

impl DeadCheck {
    pub fn reason(self) -> &'static str {
        match self {
            DeadCheck::Overflow => "its numbers are so large that new loops could overflow",
            DeadCheck::Assumption => "the run-time check of its new loops could never pass",
        }
    }
}

impl Emitter<'_> {
    /// Whether the expressions so far could, however small the parameters are.
    pub(super) fn could_overflow(&self) -> bool {
        let Magnitude { gain, constant } = self.largest.get();
        constant > HEADROOM || gain > HEADROOM
    }

    /// A variable that the SCoP leaves alone stands for itself; the other invariants get copies.
    pub(super) fn declare_invariants(&mut self, before: &mut Block) {
        let (scop, span) = (self.scop, self.scop.span);
        let accessed: BTreeSet<&Object> =
            scop.storage.iter().filter_map(|storage| storage.object.as_ref()).lean_collect();
        for preload in &scop.surroundings.preloads {
            let invariant = &scop.surroundings.invariants.all[preload.invariant];
            if self.invariants.contains_key(&preload.invariant) {
                continue;
            }
            let (definition, ty) = (&invariant.definition, invariant.definition.ty.clone());
            let is_untouched = |id: &VarId| !accessed.contains(&Object::Variable(*id));
            let variable = definition.as_variable().filter(is_untouched).unwrap_or_else(|| {
                let zero = Expr::new(ExprKind::Int(0), ty.clone(), span);
                let value = if preload.when.is_some() { zero } else { with_span(definition, span) };
                self.declare(before, &invariant.name, ty, Some(value))
            });
            self.invariants.insert(preload.invariant, variable);
        }
    }

    /// Completes `before`. It must be called last, when the size of every expression is known.
    pub(super) fn check(&mut self, before: &mut Block, allocations: Vec<Allocation>) -> Expr {
        let (surroundings, span) = (&self.scop.surroundings, self.scop.span);
        let tests: Vec<Expr> =
            surroundings.tests.iter().map(|assumed| self.test(assumed)).collect();
        let added: Vec<Expr> = self.scop.added_tests.iter().map(|it| self.test(it)).collect();
        let conditions: Vec<Option<Expr>> = surroundings
            .preloads
            .iter()
            .map(|preload| {
                self.lower(span, |lowering| preload.when.as_ref().map(|when| lowering.any(when)))
            })
            .collect();
        let inspection = self.inspection(before);
        if self.could_overflow() {
            return Expr::int(0, IntType::I32, span);
        }
        let gain = self.largest.get().gain;
        let limit = PARAMETER_LIMIT.min(1 << (HEADROOM / gain.max(1.0)).log2() as u32);
        let mut known: BTreeSet<InvariantId> = BTreeSet::new();
        let guards = |this: &Self, known: &BTreeSet<InvariantId>| -> Vec<Expr> {
            known
                .iter()
                .filter_map(|id| within_limit(this.body.read(this.invariants[id], span), limit))
                .collect()
        };
        known.extend(
            surroundings
                .preloads
                .iter()
                .filter(|preload| preload.when.is_none())
                .map(|preload| preload.invariant),
        );
        for (preload, condition) in surroundings.preloads.iter().zip(conditions) {
            let Some(condition) = condition else { continue };
            let parts = guards(self, &known)
                .into_iter()
                .chain(tests[..preload.tests].iter().cloned())
                .chain([condition]);
            let definition =
                with_span(&surroundings.invariants.all[preload.invariant].definition, span);
            let load = Statement::assign(
                self.body.place(self.invariants[&preload.invariant], span),
                definition,
            );
            before.extend(only_if(join(LogicalOp::And, parts, span), vec![load]));
            known.insert(preload.invariant);
        }
        let is_repeated = |at: usize| {
            let test = &surroundings.tests[at].test;
            matches!(test, Test::Never(_))
                && surroundings.tests[..at].iter().any(|earlier| earlier.test == *test)
        };
        let tests =
            tests.into_iter().enumerate().filter(|(at, _)| !is_repeated(*at)).map(|(_, test)| test);
        let tests = guards(self, &known).into_iter().chain(tests).chain(added);
        let mut check = join(LogicalOp::And, tests, span);
        if check.as_int() == Some(0) {
            return check;
        }
        if let Some((statements, passed)) = inspection {
            before.extend(only_if(std::mem::replace(&mut check, passed), statements));
        }
        if allocations.is_empty() {
            return check;
        }
        let mut allocated = Vec::new();
        let mut calls = Vec::new();
        for Allocation { pointer, fits, statements } in allocations {
            allocated.push(self.compared_with_null(CompareOp::NotEqual, pointer));
            calls.extend(only_if(fits, statements));
        }
        before.extend(only_if(check, calls));
        join(LogicalOp::And, allocated, span)
    }

    fn test(&self, assumed: &Assumed) -> Expr {
        let footprints = &self.scop.surroundings.footprints;
        self.lower(assumed.span, |lowering| {
            // As integers, addresses in different objects can be compared.
            let edge = |position: usize, is_end| {
                footprints[position].edge(lowering, is_end).cast(Type::LONG)
            };
            assumed.test.lower(lowering, &edge)
        })
    }
}

pub(super) fn only_if(condition: Expr, block: Block) -> Block {
    match condition.as_int() {
        Some(0) => Vec::new(),
        Some(_) => block,
        None => {
            let span = condition.span;
            vec![Statement::new(StatementKind::If(condition, block, Vec::new()), span)]
        }
    }
}
