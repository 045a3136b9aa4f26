//! Recurrences of integers that are associative: running sums, minima and maxima, and linear ones
//! such as `h = 31 * h + c`. Lanes combine their prefixes in as many steps as their number has bits
//! (Hillis and Steele), where other recurrences run lane by lane.

use super::Widener;
use super::transpose::PIECE_BYTES;
use crate::build::{Builder, Emit};
use crate::low::*;

const DEEPEST: u32 = 6;

/// `next = (factor * parameter) opcode terms`.
struct Scan {
    opcode: Opcode,
    factor: i64,
    /// With their own factors. Only a sum has several.
    terms: Vec<(Value, i64)>,
    /// The type that each next value is cast to.
    wrap: Option<Narrow>,
}

impl Scan {
    fn power(&self, exponent: i64) -> i64 {
        self.factor.wrapping_pow(exponent as u32)
    }
}

impl Builder {
    /// Each lane of a vector times its own constant.
    pub(super) fn weighted(&mut self, vector: Value, weight: impl Fn(i64) -> i64) -> Value {
        let ty = self.ty(vector);
        let weights = Vec::from_iter((0..ty.lanes.into()).map(weight));
        if weights.iter().all(|&it| it == 1) {
            return vector;
        }
        let is_mask = weights.iter().all(|it| (0..=1).contains(it));
        let unused = 64 - ty.scalar.bits();
        let bits = weights.into_iter().map(|it| if is_mask { -it } else { it << unused >> unused });
        let weights = self.vector(ty.scalar, bits);
        self.combine(if is_mask { Opcode::And } else { Opcode::Multiply }, vector, weights)
    }

    /// In each lane, the result of the lanes up to it.
    fn prefixes(&mut self, scan: &Scan, mut results: Value) -> Value {
        let ty = self.ty(results);
        let (size, piece) = (i64::from(ty.scalar.bytes()), i64::from(PIECE_BYTES));
        // A lane with none before it takes a zero, or itself where that changes nothing.
        let takes_itself = !matches!(scan.opcode, Opcode::Add | Opcode::Xor);
        let powers = |first: i64| std::iter::successors(Some(first), |it| Some(2 * it));
        for distance in powers(size).take_while(|&it| it < piece) {
            let source = |byte: i64| match byte % piece {
                own if own >= distance => Some((0, own - distance)),
                own => takes_itself.then_some((0, own)),
            };
            let earlier = self.picked_bytes(&[results], source);
            let earlier = self.bitcast(earlier, ty.scalar);
            let earlier = self.weighted(earlier, |_| scan.power(distance / size));
            results = self.combine(scan.opcode, results, earlier);
        }
        // Every second group of lanes takes the result of the group before it.
        for group in powers(piece / size).take_while(|&it| it < ty.lanes.into()) {
            let takes = |lane: i64| lane / group % 2 == 1;
            let source =
                |lane: i64| Some(if takes(lane) { lane / group * group - 1 } else { lane });
            let earlier = self.permuted(results, &Vec::from_iter((0..ty.lanes.into()).map(source)));
            let weight =
                |lane| if takes(lane) { scan.power(lane % group + 1) } else { takes_itself.into() };
            let earlier = self.weighted(earlier, weight);
            results = self.combine(scan.opcode, results, earlier);
        }
        results
    }
}

impl Widener<'_, '_> {
    fn can_scan(&self, position: usize) -> bool {
        let (plan, parameter) = (self.plan, self.plan.repeated.parameters[position]);
        let ty = plan.old.ty(parameter);
        let can_shuffle = self.copier.builder.has(Opcode::ShuffleBytes, Scalar::I8)
            && self.part_type(ty.scalar).bytes() >= PIECE_BYTES;
        (plan.is_serial(parameter) && !ty.is_float() && can_shuffle)
            && (self.scan_of(position).is_some() || self.chain_of(position).is_some())
    }

    fn scan_of(&self, position: usize) -> Option<Scan> {
        use Opcode::*;
        let (plan, parameter) = (self.plan, self.plan.repeated.parameters[position]);
        let next = self.next_value(position);
        let (next, wrap) = plan.old.wrapping(next).map_or((next, None), |it| (it.0, Some(it.1)));
        let op = plan.old.op(next)?;
        if let (Min | Max | Xor | And | Or, None) | (Xor, _) = (op.opcode, wrap) {
            let term = op.operands[1 - op.operands.iter().position(|&it| it == parameter)?];
            let scan = Scan { opcode: op.opcode, factor: 1, terms: vec![(term, 1)], wrap };
            return (!plan.is_serial(term)).then_some(scan);
        }
        let mut scan = Scan { opcode: Add, factor: 0, terms: Vec::new(), wrap };
        self.add_linear(&mut scan, parameter, (next, 1), DEEPEST).map(|()| scan)
    }

    /// Takes a multiple of a value apart into multiples of the parameter and of terms.
    fn add_linear(
        &self,
        scan: &mut Scan,
        parameter: Value,
        (value, times): (Value, i64),
        depth: u32,
    ) -> Option<()> {
        let body = self.plan.old;
        if value == parameter {
            scan.factor = scan.factor.wrapping_add(times);
            return Some(());
        } else if !self.plan.is_serial(value) {
            scan.terms.push((value, times));
            return Some(());
        }
        let op = body.op(value).filter(|op| depth > 0 && op.operands.len() == 2)?;
        let count = i64::from(body.ty(value).scalar.bits()) - 1;
        let factors = match op.opcode {
            Opcode::Add => vec![1, 1],
            Opcode::Subtract => vec![1, -1],
            Opcode::Multiply => vec![body.bits(op.operands[1])?],
            Opcode::ShiftLeft => vec![1 << (body.bits(op.operands[1])? & count)],
            _ => return None,
        };
        op.operands.iter().zip(factors).try_for_each(|(&operand, factor)| {
            self.add_linear(scan, parameter, (operand, times.wrapping_mul(factor)), depth - 1)
        })
    }

    fn terms_of(&mut self, scan: &Scan, ty: Type) -> Vec<Value> {
        let zero = self.builder().bits(ty, 0);
        let mut sums = self.splat(zero);
        for &(term, factor) in &scan.terms {
            for (sum, part) in sums.iter_mut().zip(self.data(term)) {
                let (builder, is_negative) = (self.builder(), factor == -1);
                let part = builder.weighted(part, |_| if is_negative { 1 } else { factor });
                *sum = builder.binary(
                    if is_negative { Opcode::Subtract } else { Opcode::Add },
                    *sum,
                    part,
                );
            }
        }
        sums
    }

    /// The parameter in each lane, its next value there, and that of the last lane.
    fn scan(&mut self, position: usize) -> Option<([Vec<Value>; 2], Value)> {
        self.can_scan(position).then_some(())?;
        let (mut so_far, mut parts) = (self.state[position][0], [Vec::new(), Vec::new()]);
        let Some(scan) = self.scan_of(position) else {
            return Some(self.scan_chain(&self.chain_of(position)?, so_far));
        };
        let scalar = self.builder().ty(so_far);
        let stores = |node: &Node| matches!(node.kind, NodeKind::Store(..));
        // A hash wants no prefix but the last, which one product gives.
        let is_hash = scan.factor != 1 && !self.plan.repeated.body.any_node(&stores);
        for terms in self.terms_of(&scan, scalar) {
            let (ty, results) = (self.builder().ty(terms), self.builder().prefixes(&scan, terms));
            let lanes = i64::from(ty.lanes);
            let total = if is_hash {
                let products = self.builder().weighted(terms, |lane| scan.power(lanes - 1 - lane));
                self.builder().across(Opcode::Add, &[products], true)
            } else {
                self.extract(&[results], lanes as u32 - 1)
            };
            let builder = self.builder();
            let start = builder.op(Opcode::Splat, ty, &[so_far]);
            let grown = builder.weighted(start, |lane| scan.power(lane + 1));
            let after = builder.combine(scan.opcode, results, grown);
            let after = scan.wrap.map_or(after, |narrow| builder.wrapped(after, narrow));
            parts[0].push(match (scan.opcode, scan.factor, scan.wrap) {
                (Opcode::Add, 1, None) => builder.binary(Opcode::Subtract, after, terms),
                _ => builder.op(Opcode::Slide, ty, &[start, after]),
            });
            parts[1].push(after);
            let grown = builder.with_bits(Opcode::Multiply, so_far, scan.power(lanes));
            so_far = builder.combine(scan.opcode, grown, total);
            so_far = scan.wrap.map_or(so_far, |narrow| builder.wrapped(so_far, narrow));
        }
        Some((parts, so_far))
    }

    /// The lanes of such a recurrence, before or after an iteration's term.
    pub(super) fn scanned(&mut self, old: Value) -> Option<Vec<Value>> {
        let parameters = &self.plan.repeated.parameters;
        let (position, is_next) = (0..parameters.len()).find_map(|position| {
            let is_next = self.next_value(position) == old;
            let is_own = is_next || parameters[position] == old;
            (is_own && self.can_scan(position)).then_some((position, is_next))
        })?;
        let ([before, after], _) = self.scan(position)?;
        Some(if is_next { after } else { before })
    }

    /// Whether an operation on a cycle needs no serial values but those of scans.
    pub(super) fn follows_from_scans(&self, old: Value, depth: u32) -> bool {
        let (plan, parameters) = (self.plan, &self.plan.repeated.parameters);
        match (parameters.iter().position(|&it| it == old), plan.old.op(old)) {
            _ if !plan.is_serial(old) => true,
            (Some(position), _) => self.can_scan(position),
            (_, Some(op)) if depth < DEEPEST => {
                op.operands.iter().all(|&it| self.follows_from_scans(it, depth + 1))
            }
            _ => false,
        }
    }

    pub(super) fn total_of_scan(&mut self, position: usize) -> Option<Value> {
        Some(self.scan(position)?.1)
    }
}
