//! The role of each value that an iteration hands to the next.

use rustc_hash::FxHashMap;
use scoplab_ir::{CompareOp, Id, MathFunction};

use super::flatten::Flattener;
use super::guards::Guard;
use crate::FloatMode;
use crate::build::{identity, mirrored, negated};
use crate::low::*;
use crate::rewrite::follows_from_induction;

/// The longest chain of operations that is taken apart.
const DEEPEST: u32 = 200;

/// Each role tells what the loop yields for its parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::vectorize) enum Role {
    /// The next value, which later iterations may read.
    Carried,
    /// The next value, which the induction variable alone gives, and which the body does not read.
    Induction,
    /// A term to combine the parameter with. The result may wrap to a narrow type.
    Reduction(Opcode, Option<Narrow>),
    /// The next value of a partial result that each lane keeps.
    Partial(Opcode),
    /// What the parameter becomes in the iterations that this selection picks.
    Selected(usize),
}

/// Parameters that change together: at a new best key, or at the last match of a filter.
#[derive(Clone, Debug)]
pub(in crate::vectorize) struct Selection {
    pub filter: Option<Value>,
    /// The key's position among the parameters, and how a new key must compare with it.
    pub key: Option<(usize, Opcode)>,
    /// Which of equal keys wins makes a difference, so each lane records where it found its own.
    pub has_positions: bool,
    /// The source takes a NaN as the best key, and then the key after it. Lanes cannot.
    pub watches_nan: bool,
}

/// `candidate op key`.
#[derive(Clone, Copy, PartialEq)]
struct Test {
    key: usize,
    candidate: Value,
    opcode: Opcode,
    /// It holds of a NaN.
    is_negated: bool,
}

/// `parameter = filter && test ? value : parameter`.
#[derive(Clone, Copy)]
struct Update {
    filter: Guard,
    test: Option<Test>,
    value: Value,
}

struct Analysis<'f, 'a> {
    flattener: &'f mut Flattener<'a>,
    parameters: &'f [Value],
    /// For each value by its index, the set of the parameters that it depends on.
    dependences: Vec<u64>,
    terms: FxHashMap<Value, Option<Value>>,
    /// The positions of the sums that are exact for so many terms.
    whole_sums: Vec<(usize, i64)>,
}

impl Flattener<'_> {
    /// Replaces what is yielded by what the roles want.
    pub fn roles(
        &mut self,
        parameters: &[Value],
        initial: &[Value],
        yielded: &mut [Value],
    ) -> (Vec<Role>, Vec<Selection>) {
        let effects = self.effects.clone();
        let mut analysis = Analysis {
            flattener: self,
            parameters,
            dependences: Vec::new(),
            terms: FxHashMap::default(),
            whole_sums: Vec::new(),
        };
        let next = yielded.to_vec();
        let (mut roles, mut selections) = (vec![Role::Carried; next.len()], Vec::new());
        let updates: Vec<Option<Update>> =
            (0..next.len()).map(|it| analysis.update(it, next[it])).collect();
        // For each parameter: the values that its role reads, and what it yields if it loses the role.
        let (mut reads, mut plain) = (vec![Vec::new(); next.len()], next.clone());
        for position in 0..next.len() {
            if roles[position] != Role::Carried {
                continue;
            }
            if let Some((members, selection)) = analysis.selection(position, &updates) {
                for member in members {
                    roles[member] = Role::Selected(selections.len());
                    yielded[member] = updates[member].map_or(next[member], |update| update.value);
                    reads[member].extend(selection.filter);
                }
                selections.push(selection);
            } else if let Some((opcode, wrap, term)) =
                analysis.reduction(position, next[position], updates[position])
            {
                (roles[position], yielded[position]) = (Role::Reduction(opcode, wrap), term);
                if (opcode, wrap) == (Opcode::Add, None) && !analysis.body().ty(term).is_float() {
                    plain[position] =
                        analysis.flattener.builder.binary(opcode, parameters[position], term);
                }
            }
        }
        // A role holds only while nothing else reads its parameter.
        loop {
            let roots = effects.iter().chain(&*yielded).chain(reads.iter().flatten());
            let live = roots.fold(0, |live, &root| live | analysis.depends(root));
            let is_lost =
                |&position: &usize| live >> position & 1 == 1 && roles[position] != Role::Carried;
            let Some(lost) = (0..next.len()).find(is_lost) else {
                for position in (0..next.len()).filter(|position| live >> position & 1 == 0) {
                    if roles[position] == Role::Carried && analysis.is_closed(next[position]) {
                        roles[position] = Role::Induction;
                    }
                }
                break;
            };
            let role = roles[lost];
            for position in 0..next.len() {
                if position == lost
                    || (matches!(role, Role::Selected(_)) && roles[position] == role)
                {
                    (roles[position], yielded[position]) = (Role::Carried, plain[position]);
                    reads[position].clear();
                }
            }
        }
        for (position, terms) in analysis.whole_sums {
            if roles[position] != Role::Carried {
                self.keep_sum_exact(initial[position], terms);
            }
        }
        let kept: Vec<usize> =
            (0..selections.len()).filter(|&it| roles.contains(&Role::Selected(it))).collect();
        for (position, role) in roles.iter_mut().enumerate() {
            let Role::Selected(number) = role else { continue };
            let is_key = selections[*number].key.is_some_and(|key| key.0 == position);
            if is_key && updates[position].and_then(|it| it.test).is_some_and(|it| it.is_negated) {
                let first = initial[position];
                self.conditions.push(self.builder.compare(CompareOp::Equal, first, first));
            }
            // Without positions, the key must not start as a zero that differs from those to come.
            let (first, ty) = (initial[position], self.builder.ty(initial[position]));
            if is_key && ty.is_float() && !selections[*number].has_positions {
                let bits = self.builder.bitcast(first, ty.scalar.integer());
                self.conditions.push(self.builder.compare_bits(
                    CompareOp::NotEqual,
                    bits,
                    -1 << (ty.scalar.bits() - 1),
                ));
            }
            *number = kept.partition_point(|it| it < number);
        }
        (roles, kept.into_iter().map(|it| selections[it].clone()).collect())
    }
}

impl Analysis<'_, '_> {
    fn body(&self) -> &Body {
        &self.flattener.builder.body
    }

    /// Values are numbered in order of creation.
    fn depends(&mut self, value: Value) -> u64 {
        while self.dependences.len() <= value.index() {
            let next = Value::from_index(self.dependences.len());
            let own = self.parameters.iter().position(|&it| it == next).map_or(0, |it| 1 << it);
            let operands = self.body().op(next).map(|op| &op.operands[..]);
            let read = operands
                .or(self.flattener.sources.get(&next).map(Vec::as_slice))
                .unwrap_or_default();
            let all = read
                .iter()
                .filter_map(|it| self.dependences.get(it.index()))
                .fold(own, |all, it| all | it);
            self.dependences.push(all);
        }
        self.dependences[value.index()]
    }

    fn reads(&mut self, value: Value, position: usize) -> bool {
        self.depends(value) >> position & 1 == 1
    }

    fn is_closed(&self, value: Value) -> bool {
        let is_fixed = |value| self.flattener.is_invariant(value);
        self.flattener.induction.is_some_and(|it| {
            follows_from_induction(self.body(), value, it.value, &is_fixed, &mut 60)
        })
    }

    fn is_fast(&self) -> bool {
        self.flattener.source.target.float_mode == FloatMode::Fast
    }

    /// The operation by which a parameter takes in a term, the type that it wraps to, and the term.
    fn reduction(
        &mut self,
        position: usize,
        mut next: Value,
        update: Option<Update>,
    ) -> Option<(Opcode, Option<Narrow>, Value)> {
        if let Some(Update { filter, test: Some(test), value }) = update
            && (test.key, test.candidate) == (position, value)
            && let Opcode::Compare(order) = test.opcode
        {
            let opcode = if matches!(order, CompareOp::Less | CompareOp::LessEqual) {
                Opcode::Min
            } else {
                Opcode::Max
            };
            let ty = self.body().ty(value);
            (!ty.is_float() || self.is_fast()).then_some(())?;
            let (filter, builder) =
                (self.flattener.condition_of(filter), &mut self.flattener.builder);
            let neutral = identity(builder, opcode, ty);
            return Some((opcode, None, builder.select(filter, value, neutral)));
        }
        let wrap = self.body().wrapping(next).map(|(inner, narrow)| {
            next = inner;
            narrow
        });
        let mut link = next;
        let opcode = loop {
            let op = self.body().op(link)?.clone();
            match op.opcode {
                Opcode::Select => {
                    link =
                        op.operands[if op.operands[1] == self.parameters[position] { 2 } else { 1 }]
                }
                Opcode::Subtract => break Opcode::Add,
                opcode => break opcode,
            }
        };
        let is_marked = self.flattener.looped.notes.reductions.iter().any(|it| it.0 == position);
        let is_free = match opcode {
            Opcode::Add | Opcode::Multiply | Opcode::And | Opcode::Or | Opcode::Xor => true,
            Opcode::Min | Opcode::Max => wrap.is_none(),
            _ => false,
        };
        let may_round = self.body().ty(next).is_float() && !is_marked && !self.is_fast();
        (is_free && (!may_round || opcode == Opcode::Add)).then_some(())?;
        self.terms.clear();
        let term = self.term(opcode, wrap, position, next, DEEPEST)?;
        if may_round {
            // The iterations that run apart may add other terms.
            let terms = self.body().exact_terms(term).filter(|_| self.flattener.peeled == 0)?;
            self.whole_sums.push((position, terms));
        }
        Some((opcode, wrap, term))
    }

    /// The term that a value is the parameter combined with.
    fn term(
        &mut self,
        opcode: Opcode,
        wrap: Option<Narrow>,
        position: usize,
        value: Value,
        depth: u32,
    ) -> Option<Value> {
        if let Some(&known) = self.terms.get(&value) {
            return known;
        }
        let ty = self.body().ty(value);
        let neutral = identity(&mut self.flattener.builder, opcode, ty);
        if value == self.parameters[position] {
            return Some(neutral);
        }
        let depth = depth.checked_sub(1)?;
        let inner = |this: &mut Self, value| this.term(opcode, wrap, position, value, depth);
        let op = self.body().op(value)?.clone();
        let term = match (op.opcode, &op.operands[..]) {
            _ if let Some((source, narrow)) = self.body().wrapping(value)
                && Some(narrow) == wrap =>
            {
                inner(self, source)
            }
            (Opcode::Select, &[condition, then, otherwise]) if !self.reads(condition, position) => {
                let (then, otherwise) = (inner(self, then)?, inner(self, otherwise)?);
                Some(self.flattener.builder.select(condition, then, otherwise))
            }
            (own, &[left, right])
                if own == opcode || (own, opcode) == (Opcode::Subtract, Opcode::Add) =>
            {
                let swaps = own == opcode && self.reads(right, position);
                let (chain, added) = if swaps { (right, left) } else { (left, right) };
                let so_far = inner(self, chain).filter(|_| !self.reads(added, position))?;
                Some(if so_far == neutral && own == opcode {
                    added
                } else {
                    self.flattener.builder.binary(own, so_far, added)
                })
            }
            _ => None,
        };
        self.terms.insert(value, term);
        term
    }

    /// A next value as a choice between the parameter and one other value.
    fn update(&mut self, position: usize, mut value: Value) -> Option<Update> {
        let (parameter, mut lanes) = (self.parameters[position], Guard::ALWAYS);
        while self.reads(value, position) {
            let op = self.body().op(value)?.clone();
            let (condition, operands) = match (op.opcode, &op.operands[..]) {
                (Opcode::Select, &[condition, then, otherwise]) => (condition, [then, otherwise]),
                (Opcode::Min | Opcode::Max, &[left, right]) => {
                    let swaps = left == parameter && !self.body().ty(left).is_float();
                    let (left, right) = if swaps { (right, left) } else { (left, right) };
                    let test =
                        if op.opcode == Opcode::Min { CompareOp::Less } else { CompareOp::Greater };
                    (self.flattener.builder.compare(test, left, right), [left, right])
                }
                _ => return None,
            };
            let kept = operands.iter().position(|&it| it == parameter)?;
            let holds = self.flattener.guard_of(condition);
            let changes = if kept == 0 { self.flattener.guards.not(holds) } else { holds };
            (lanes, value) = (self.flattener.guards.and(lanes, changes), operands[1 - kept]);
        }
        let mut conditions = self.flattener.guards.conditions(lanes);
        conditions.retain(|&it| self.test_of(it).is_some());
        match conditions[..] {
            [] => (lanes != Guard::ALWAYS).then_some(Update { filter: lanes, test: None, value }),
            [condition] => {
                let [holds, fails] = self.flattener.guards.sides(lanes, condition);
                let mut test = self.test_of(condition)?;
                if holds == Guard::NEVER {
                    test.is_negated = self.body().ty(test.candidate).is_float();
                    test.opcode = test.opcode.with_order(negated);
                }
                let filter = if holds == Guard::NEVER { fails } else { holds };
                (holds == Guard::NEVER || fails == Guard::NEVER).then_some(Update {
                    filter,
                    test: Some(test),
                    value,
                })
            }
            _ => None,
        }
    }

    /// A condition as an ordering of some value and a parameter that is itself chosen by one.
    fn test_of(&self, condition: Value) -> Option<Test> {
        let op = self.body().op(condition)?;
        let (Opcode::Compare(order) | Opcode::CompareUnsigned(order)) = op.opcode else {
            return None;
        };
        let position = |side: usize| self.parameters.iter().position(|&it| it == op.operands[side]);
        let (key, candidate, opcode) = match (position(0), position(1)) {
            _ if mirrored(order) == order => return None,
            (_, Some(key)) => (key, op.operands[0], op.opcode),
            (key, None) => (key?, op.operands[1], op.opcode.with_order(mirrored)),
        };
        Some(Test { key, candidate, opcode, is_negated: false })
    }

    /// The selection that a parameter is part of, with all its members.
    fn selection(
        &mut self,
        position: usize,
        updates: &[Option<Update>],
    ) -> Option<(Vec<usize>, Selection)> {
        let Update { mut filter, test, .. } = updates[position]?;
        let compared = |test: Option<Test>| test.map(|it| (it.key, it.candidate));
        let is_member = |&other: &usize| {
            updates[other]
                .is_some_and(|it| it.filter == filter && compared(it.test) == compared(test))
        };
        let members: Vec<usize> = (0..updates.len()).filter(is_member).collect();
        let mut selection =
            Selection { filter: None, key: None, has_positions: true, watches_nan: false };
        if let Some(Test { key, candidate, .. }) = test {
            let own =
                updates[key].filter(|it| members.contains(&key) && it.value == candidate)?.test?;
            let mut others =
                members.iter().filter(|&&it| it != key).filter_map(|&it| updates[it]?.test);
            let (test, is_float) =
                (others.clone().next().unwrap_or(own), self.body().ty(candidate).is_float());
            // Among equal integers it does not matter which one the key takes.
            let agrees = own == test || (!is_float && own.opcode == test.opcode.with_order(strict));
            let is_reduction = members.len() == 1
                && matches!(own.opcode, Opcode::Compare(_))
                && (!is_float || self.is_fast());
            (agrees && others.all(|it| it == test) && !is_reduction).then_some(())?;
            let has_no_sign =
                self.body().operands_of::<1>(candidate, Opcode::Math(MathFunction::Fabs)).is_some();
            let is_nan = self.flattener.builder.compare(CompareOp::NotEqual, candidate, candidate);
            let is_nan = self.flattener.guard_of(is_nan);
            selection.watches_nan = test.is_negated
                && !self.is_fast()
                && !self.flattener.guards.excludes(filter, is_nan);
            if let ([condition], true) =
                (&self.flattener.guards.conditions(is_nan)[..], is_float && !selection.watches_nan)
            {
                // The test fails for a NaN anyway.
                filter = self.flattener.guards.sides(filter, *condition)[1];
            }
            selection.has_positions = members.len() > 1 || (is_float && !has_no_sign);
            selection.key = Some((
                key,
                if selection.has_positions { test.opcode } else { test.opcode.with_order(strict) },
            ));
            // After a NaN the source loop starts again, which stores forbid.
            let stores = self
                .flattener
                .looped
                .body
                .any_node(&|node| matches!(node.kind, NodeKind::Store(..)));
            (!selection.watches_nan || !stores).then_some(())?;
        }
        selection.filter = (filter != Guard::ALWAYS).then(|| self.flattener.condition_of(filter));
        Some((members, selection))
    }
}

fn strict(order: CompareOp) -> CompareOp {
    match order {
        CompareOp::LessEqual => CompareOp::Less,
        CompareOp::GreaterEqual => CompareOp::Greater,
        other => other,
    }
}
