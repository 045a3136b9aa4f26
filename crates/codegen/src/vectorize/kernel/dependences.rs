//! The dependences through memory: their distances where those are constant, and otherwise what
//! must hold at run time for lockstep to keep them.
//!
//! In lockstep one access runs for all lanes before the next does for any. That is wrong just if
//! the later access of some iteration meets the earlier access of a later one in the same
//! iteration.

use rustc_hash::FxHashSet;

use super::{Kernel, Role, UNBOUNDED};
use crate::low::*;
use crate::rewrite::follows_from_induction;

/// No vector loop has more lanes.
pub(super) const FARTHEST: i64 = 256;
pub(super) const MAY_MEET: &str = "this store may reach an element that another iteration uses";
const MOST_CHECKS: usize = 32;
/// A subscript with a wider range gives no useful bound.
const WIDEST_SUBSCRIPT: i64 = 1 << 24;

#[derive(Clone, Debug, PartialEq)]
pub(in crate::vectorize) enum Check {
    Holds(Value),
    /// For pairs of accesses that move alike, the second of each lying `gap` bytes and a constant
    /// after the first.
    Distance {
        gap: Polynomial,
        stride: i64,
        pairs: Vec<Pair>,
    },
    /// The absolute value is at least so much.
    Stride(Polynomial, i64),
    Disjoint(Box<Extent>, Box<Extent>),
    /// A hoisted load lies so many bytes after the first element of a rising store. The kernel
    /// stops before they meet.
    Ahead {
        gap: Polynomial,
        stride: i64,
        meeting: Range,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::vectorize) struct Pair {
    /// The gaps at which the two meet in one iteration.
    pub meeting: Range,
    /// In the source, the second comes first.
    pub is_swapped: bool,
}

impl Pair {
    /// The gaps at which so many lanes go wrong, and some between them.
    pub fn forbidden(self, stride: i64, lanes: u32) -> Range {
        let (near, far) = (if self.is_swapped { 0 } else { stride }, stride * i64::from(lanes - 1));
        Range { low: self.meeting.low + near.min(far), high: self.meeting.high + near.max(far) }
    }

    pub fn forbids_no_gap(self, stride: i64, lanes: u32) -> bool {
        let meets = |lane: u32| Range::from(-stride * i64::from(lane)).is_within(self.meeting);
        (u32::from(!self.is_swapped)..lanes).any(meets)
    }
}

/// The bytes `fixed + stride * induction + drift * iterations + bytes`.
#[derive(Clone, Debug, PartialEq)]
pub(in crate::vectorize) struct Extent {
    pub fixed: Polynomial,
    pub stride: Polynomial,
    /// In place of a stride: a subscript such as `i / 2` that moves one way only, with its factor.
    pub rising: Option<(Value, i64)>,
    /// What each inner loop adds in its first iteration, and at most in its last.
    pub sweeps: Vec<[Polynomial; 2]>,
    pub drift: Range,
    pub bytes: Range,
    /// The `I32` parameters that must not wrap, by position, and their steps.
    pub growing: Vec<(usize, Range)>,
}

pub(super) struct Site {
    /// Of the loop's node that holds it; none for a hoisted load.
    pub position: Option<usize>,
    pub access: Access,
    pub is_store: bool,
    pub span: scoplab_ir::Span,
    /// The stride for each iteration and the address where the induction variable is 0, if it is
    /// linear.
    pub line: Option<(Polynomial, Polynomial)>,
}

pub(super) enum Relation {
    Apart,
    /// The least numbers of iterations by which the second follows the first, and the first the second.
    Known {
        forward: Option<i64>,
        backward: Option<i64>,
    },
    /// The order of the source must stay.
    Ordered,
    /// Checked at run time, in any order.
    Unknown,
}

impl Kernel {
    pub(super) fn sites(&self, inside: &FxHashSet<Value>) -> Vec<Site> {
        let (mut sites, induction) = (Vec::new(), self.induction());
        let mut add = |position, node: &Node| {
            let Some(&access) = node.access() else { return };
            let address = self
                .body
                .polynomial(access.base)
                .plus(1, &Polynomial::constant(access.offset.into()));
            let (stride, zero) = address.divided_by(induction.value);
            let is_linear = !stride.atoms().chain(zero.atoms()).any(|it| inside.contains(&it));
            let line = is_linear.then(|| (stride.scaled(induction.step), zero));
            let is_store = matches!(node.kind, NodeKind::Store(..));
            sites.push(Site { position, access, is_store, span: node.span, line });
        };
        self.body.region.nodes.iter().for_each(|node| add(None, node));
        for (position, node) in self.repeated.body.nodes.iter().enumerate() {
            add(Some(position), node);
            node.regions()
                .for_each(|region| region.for_each_node(&mut |node| add(Some(position), node)));
        }
        sites
    }

    /// Of two accesses in the order of the source, at least one of which stores.
    pub(super) fn relation(&self, first: &Site, second: &Site) -> Relation {
        let origins = (first.access.origin, second.access.origin);
        let is_fenced = |site: &Site| {
            !site.is_store && self.fenced.iter().any(|it| it.is_same_location(&site.access))
        };
        if !origins.0.untyped().may_overlap(origins.1) || is_fenced(first) || is_fenced(second) {
            return Relation::Apart;
        }
        let distance = first
            .line
            .as_ref()
            .zip(second.line.as_ref())
            .filter(|lines| lines.0.0 == lines.1.0)
            .and_then(|(one, other)| {
                Some((one.0.as_constant()?, other.1.clone().plus(-1, &one.1).as_constant()?))
            });
        match distance.filter(|it| it.0.unsigned_abs() < 1 << 40 && it.1.unsigned_abs() < 1 << 50) {
            Some((stride, gap)) if first.position.is_some() => {
                let meets = |later: &i64| {
                    Range::from(gap - stride * later).is_within(meeting(first, second))
                };
                Relation::Known {
                    forward: (0..FARTHEST).find(|lag| meets(&-lag)),
                    backward: (1..FARTHEST).find(meets),
                }
            }
            // A store may give memory a new type, but a load after it cannot.
            _ if !first.is_store && !origins.0.may_overlap(origins.1) => Relation::Ordered,
            _ if self.is_independent => Relation::Ordered,
            _ => Relation::Unknown,
        }
    }

    /// Whether the loop ends before one access has covered the gap to the other, as in the halves
    /// of a butterfly, however short it is.
    pub(super) fn are_halves(&self, first: &Site, second: &Site) -> bool {
        let (Some((stride, zero)), Some((same, other))) = (&first.line, &second.line) else {
            return false;
        };
        let (induction, Range { low, high }) = (self.induction(), meeting(first, second));
        let stride = stride.as_constant().filter(|it| {
            stride == same && induction.step == 1 && (1..1 << 40).contains(&it.unsigned_abs())
        });
        let Some(stride) = stride.map(i64::abs) else { return false };
        let gap = other.clone().plus(-1, zero);
        let iterations = self.body.difference(induction.end, induction.start);
        let rest = |sign: i64| gap.clone().plus(sign * stride, &iterations).as_constant();
        gap.as_constant().is_none()
            && (rest(-1).is_some_and(|rest| (high - stride + 1..1 << 40).contains(&rest))
                || rest(1).is_some_and(|rest| (-1 << 40..low + stride).contains(&rest)))
    }

    /// Adds the check for two accesses in the order in which they now run.
    pub(super) fn check(
        &mut self,
        first: &Site,
        second: &Site,
        inside: &FxHashSet<Value>,
    ) -> Result<(), Refusal> {
        if self.are_halves(first, second) {
            return Ok(());
        }
        let store = if first.is_store { first } else { second };
        let check = match first.line.as_ref().zip(second.line.as_ref()) {
            Some(((stride, zero), (same, other)))
                if stride == same
                    && first.position.is_some()
                    && stride.as_constant() != Some(0) =>
            {
                let mut gap = other.clone().plus(-1, zero);
                let (constant, Range { low, high }) = (gap.take_constant(), meeting(first, second));
                let is_swapped = second.position < first.position;
                match (stride.as_constant(), gap.as_constant()) {
                    _ if constant.unsigned_abs() >= 1 << 40 => None,
                    (Some(stride), _) if stride.unsigned_abs() < 1 << 40 => {
                        let pair = Pair {
                            meeting: Range { low: low - constant, high: high - constant },
                            is_swapped,
                        };
                        Some(Check::Distance { gap, stride, pairs: vec![pair] })
                    }
                    (None, Some(_)) if !is_swapped || !(low..=high).contains(&constant) => {
                        Some(Check::Stride(stride.clone(), constant.abs() + 8))
                    }
                    _ => None,
                }
            }
            Some(((_, fixed), (stride, zero)))
                if first.position.is_none()
                    && first.access.origin.object == second.access.origin.object
                    && first.access.origin.object != Object::Unknown =>
            {
                let stride = stride.as_constant().filter(|it| (1..1 << 20).contains(it));
                self.could_restart |= stride.is_some();
                stride.filter(|_| self.restarts).map(|stride| {
                    let gap = fixed
                        .clone()
                        .plus(-1, zero)
                        .plus(-stride, &self.body.polynomial(self.induction().start));
                    Check::Ahead { gap, stride, meeting: meeting(second, first) }
                })
            }
            _ => None,
        };
        let check = check.or_else(|| {
            let extents = (self.extent(first, inside)?, self.extent(second, inside)?);
            let is_bounded = self.body.bits(self.induction().end) != Some(UNBOUNDED);
            let is_hopeless = extents.0.fixed == extents.1.fixed
                && (first.line.is_none() || second.line.is_none() || extents.0 == extents.1);
            (is_bounded && !is_hopeless)
                .then_some(Check::Disjoint(extents.0.into(), extents.1.into()))
        });
        let check = check.ok_or(Refusal::at(store.span, MAY_MEET))?;
        if !self.checks.iter_mut().any(|known| known.absorb(&check)) {
            self.checks.push(check);
        }
        match self.checks.len() > MOST_CHECKS {
            true => Err(Refusal::because(
                "too many of its pointers may overlap; `restrict` would tell them apart",
            )),
            false => Ok(()),
        }
    }

    fn extent(&self, site: &Site, inside: &FxHashSet<Value>) -> Option<Extent> {
        let (access, body) = (&site.access, &self.body);
        let (stride, mut fixed) = body.polynomial(access.base).divided_by(self.induction().value);
        let first = fixed.take_constant().checked_add(access.offset.into())?;
        let mut extent = Extent {
            fixed,
            stride,
            rising: None,
            sweeps: Vec::new(),
            drift: 0.into(),
            bytes: Range { low: first, high: first.checked_add(i64::from(access.bytes()) - 1)? },
            growing: Vec::new(),
        };
        while let Some(atom) = { extent.fixed.atoms().find(|it| inside.contains(it)) } {
            let (factor, rest) = extent.fixed.divided_by(atom);
            extent.fixed = rest;
            if let Some(inner) = self.inner_inductions.iter().find(|it| it.value == atom) {
                (!factor.atoms().any(|it| inside.contains(&it))).then_some(())?;
                let last = body.polynomial(inner.end).plus(-1, &Polynomial::constant(1));
                extent
                    .sweeps
                    .push([body.polynomial(inner.start), last].map(|it| factor.times(&it)));
                continue;
            }
            let factor = Range::from(factor.as_constant()?);
            if extent.stride.as_constant() == Some(0)
                && extent.rising.is_none()
                && self.is_monotonic(atom, site, inside)
            {
                extent.rising = Some((atom, factor.low));
                continue;
            }
            let range = body.range(atom);
            if range.high.checked_sub(range.low).is_some_and(|width| width < WIDEST_SUBSCRIPT) {
                extent.bytes = extent.bytes.plus(range.times(factor)?)?;
                continue;
            }
            let (position, step, ahead) = self.growth(atom)?;
            extent.fixed =
                extent.fixed.plus(factor.low, &body.polynomial(self.repeated.initial[position]));
            extent.drift = extent.drift.plus(step.times(factor)?)?;
            extent.bytes = extent.bytes.plus(ahead.times(factor)?)?;
            extent.growing.extend((body.ty(atom) == Type::I32).then_some((position, step)));
        }
        let is_fixed = !extent.stride.atoms().any(|it| inside.contains(&it));
        (is_fixed && extent.drift.bits() < 20).then_some(extent)
    }

    /// Whether a value is a linear one, shifted right.
    fn is_monotonic(&self, value: Value, site: &Site, inside: &FxHashSet<Value>) -> bool {
        let (body, induction, is_fixed) =
            (&self.body, self.induction(), |it| !inside.contains(&it));
        let shift = body
            .op(value)
            .filter(|op| matches!(op.opcode, Opcode::ShiftRight | Opcode::ShiftRightUnsigned));
        shift.is_some_and(|op| {
            let (rate, rest) = body.polynomial(op.operands[0]).divided_by(induction.value);
            let is_natural = body.range(op.operands[0]).low >= 0;
            let is_slow = rate.as_constant().is_some_and(|it| (1..1 << 10).contains(&it))
                && rest.as_constant().is_some()
                && is_natural;
            // An `int` that the source computes in every iteration does not overflow.
            let is_computed = body.ty(value) == Type::I32
                && (is_natural || op.opcode == Opcode::ShiftRight)
                && site.access.mask.is_none()
                && self.inner_inductions.is_empty()
                && !self.may_stop()
                && rate.atoms().chain(rest.atoms()).all(is_fixed);
            (is_slow || is_computed)
                && body.bits(op.operands[1]).is_some()
                && follows_from_induction(body, value, induction.value, &is_fixed, &mut 60)
        })
    }

    /// For a conditional induction variable, or its next value: its position, the range of its
    /// steps with 0, and that of how far the value is ahead of the variable.
    fn growth(&self, value: Value) -> Option<(usize, Range, Range)> {
        let (body, repeated) = (&self.body, &self.repeated);
        let (parameter, ahead) = match body.operands_of(value, Opcode::Add) {
            Some([parameter, term]) => (parameter, body.range(term)),
            None => (value, 0.into()),
        };
        let position = repeated.parameters.iter().position(|&it| it == parameter)?;
        let terms: [Value; 2] =
            body.operands_of(repeated.body.exit.values()[position], Opcode::Add)?;
        let own = terms.iter().position(|&it| it == parameter)?;
        let step = body.range(terms[1 - own]).union(0.into()).union(ahead);
        (self.roles[position] == Role::Carried && step.bits() < 16)
            .then_some((position, step, ahead))
    }
}

/// How far the second may lie after the first for them to share a byte.
fn meeting(first: &Site, second: &Site) -> Range {
    Range { low: 1 - i64::from(second.access.bytes()), high: i64::from(first.access.bytes()) - 1 }
}

impl Extent {
    fn is_like(&self, other: &Extent) -> bool {
        (&self.fixed, &self.stride, self.rising, self.drift, &self.growing, &self.sweeps)
            == (
                &other.fixed,
                &other.stride,
                other.rising,
                other.drift,
                &other.growing,
                &other.sweeps,
            )
    }
}

impl Check {
    /// Makes this check cover another too, if they are about the same pointers.
    fn absorb(&mut self, other: &Check) -> bool {
        match (self, other) {
            (
                Check::Distance { gap, stride, pairs },
                Check::Distance { gap: same, stride: alike, pairs: more },
            ) if (&*gap, *stride) == (same, *alike) => pairs.extend(more),
            (Check::Stride(stride, least), Check::Stride(same, more)) if stride == same => {
                *least = (*least).max(*more)
            }
            (Check::Disjoint(first, second), Check::Disjoint(one, other)) => {
                let (one, other) = if first.is_like(one) { (one, other) } else { (other, one) };
                // Within one array, wider extents would meet.
                if !first.is_like(one)
                    || !second.is_like(other)
                    || (first.fixed == second.fixed
                        && (first.bytes, second.bytes) != (one.bytes, other.bytes))
                {
                    return false;
                }
                (first.bytes, second.bytes) =
                    (first.bytes.union(one.bytes), second.bytes.union(other.bytes));
            }
            _ => return false,
        }
        true
    }
}
