//! Running sums of integers. Lanes add up their prefixes in as many steps as their number has bits
//! (Hillis and Steele), where other recurrences run lane by lane.

use super::Widener;
use super::transpose::PIECE_BYTES;
use crate::build::{Builder, Emit};
use crate::low::*;

impl Builder {
    /// In each lane, the sum of the lanes up to it.
    fn prefix_sums(&mut self, mut sums: Value) -> Value {
        let ty = self.ty(sums);
        let (size, piece) = (i64::from(ty.scalar.bytes()), i64::from(PIECE_BYTES));
        let powers = |first: i64| std::iter::successors(Some(first), |it| Some(2 * it));
        for distance in powers(size).take_while(|&it| it < piece) {
            let source =
                |byte: i64| (byte % piece >= distance).then_some((0, byte % piece - distance));
            let earlier = self.picked_bytes(&[sums], source);
            let earlier = self.bitcast(earlier, ty.scalar);
            sums = self.binary(Opcode::Add, sums, earlier);
        }
        // Every second group of lanes takes the total of the group before it.
        for group in powers(piece / size).take_while(|&it| it < ty.lanes.into()) {
            let source = |lane: i64| (lane / group % 2 == 1).then(|| lane / group * group - 1);
            let places = Vec::from_iter((0..ty.lanes.into()).map(source));
            let (totals, takers) = (self.permuted(sums, &places), self.filled(ty, &places));
            let totals = self.binary(Opcode::And, totals, takers);
            sums = self.binary(Opcode::Add, sums, totals);
        }
        sums
    }
}

impl Widener<'_, '_> {
    /// What an iteration adds to a parameter that is read on the way.
    fn term_of_scan(&self, position: usize) -> Option<Value> {
        let (plan, parameter) = (self.plan, self.plan.repeated.parameters[position]);
        let ty = plan.old.ty(parameter);
        let can_shuffle = self.copier.builder.has(Opcode::ShuffleBytes, Scalar::I8)
            && self.part_type(ty.scalar).bytes() >= PIECE_BYTES;
        (plan.is_serial(parameter) && !ty.is_float() && can_shuffle).then_some(())?;
        let terms: [Value; 2] = plan.old.operands_of(self.next_value(position), Opcode::Add)?;
        let own = terms.iter().position(|&it| it == parameter)?;
        Some(terms[1 - own]).filter(|&term| !plan.is_serial(term))
    }

    /// The parameter in each lane, its next value there, and that of the last lane.
    fn scan(&mut self, position: usize) -> Option<([Vec<Value>; 2], Value)> {
        let term = self.term_of_scan(position)?;
        let (mut so_far, mut parts) = (self.state[position][0], [Vec::new(), Vec::new()]);
        for terms in self.data(term) {
            let (ty, sums) = (self.builder().ty(terms), self.builder().prefix_sums(terms));
            let (total, builder) = (self.extract(&[sums], u32::from(ty.lanes) - 1), self.builder());
            let start = builder.op(Opcode::Splat, ty, &[so_far]);
            let after = builder.binary(Opcode::Add, sums, start);
            parts[0].push(builder.binary(Opcode::Subtract, after, terms));
            parts[1].push(after);
            so_far = builder.binary(Opcode::Add, so_far, total);
        }
        Some((parts, so_far))
    }

    /// The lanes of a running sum, before or after an iteration's term.
    pub(super) fn scanned(&mut self, old: Value) -> Option<Vec<Value>> {
        let parameters = &self.plan.repeated.parameters;
        let (position, is_next) = (0..parameters.len()).find_map(|position| {
            let is_next = self.next_value(position) == old;
            let is_own = is_next || parameters[position] == old;
            (is_own && self.term_of_scan(position).is_some()).then_some((position, is_next))
        })?;
        let ([before, after], _) = self.scan(position)?;
        Some(if is_next { after } else { before })
    }

    pub(super) fn total_of_scan(&mut self, position: usize) -> Option<Value> {
        Some(self.scan(position)?.1)
    }
}
