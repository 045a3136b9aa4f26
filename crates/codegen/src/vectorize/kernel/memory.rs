//! The accesses of a flattened body. A store waits until something may read its element, so that
//! the stores of all paths to one element become one, which needs no mask if they cover every lane.

use scoplab_ir::Span;

use super::flatten::Flattener;
use super::guards::Guard;
use crate::low::*;
use crate::rewrite::number_at;

/// Bounds the work of each access.
const MOST_PENDING: usize = 80;

pub(super) struct PendingStore {
    access: Access,
    /// The values of paths that exclude each other.
    arms: Vec<(Guard, Value)>,
    lanes: Guard,
    span: Span,
}

impl Flattener<'_> {
    pub fn access(&mut self, access: &Access) -> Access {
        let base = self.get(access.base);
        let base = self.unwrapped_address(base);
        let origin = self.looped.origin_across_iterations(access);
        self.builder.normalized(Access { base, origin, ..*access })
    }

    /// The waiting stores that the running lanes may see at an access.
    fn in_the_way(&mut self, access: &Access) -> Vec<usize> {
        let mut positions = Vec::new();
        for (position, store) in self.pending.iter().enumerate() {
            if store.access.may_meet(access)
                && !self.lie_a_run_apart(&store.access, access)
                && !self.guards.excludes(store.lanes, self.running)
            {
                positions.push(position);
            }
        }
        positions
    }

    /// Whether the gap between two accesses grows with the loop's length, as between the halves of a
    /// butterfly, so that they differ in any one iteration.
    fn lie_a_run_apart(&self, first: &Access, second: &Access) -> bool {
        let (body, Some(induction)) = (&self.builder.body, self.induction) else { return false };
        let (gap, length) = (
            body.difference(second.base, first.base),
            body.difference(induction.end, induction.start),
        );
        let rate = body.polynomial(first.base).divided_by(induction.value).0.as_constant();
        let (begins, ends) = (
            [first, second].map(|it| i64::from(it.offset)),
            [first, second].map(|it| i64::from(it.bytes())),
        );
        let width = (begins[0] + ends[0]).max(begins[1] + ends[1]) - begins[0].min(begins[1]);
        rate.is_some_and(|rate| {
            (width..1 << 20).contains(&rate)
                && [rate, -rate].iter().any(|&it| gap == length.clone().scaled(it))
        })
    }

    pub fn load(&mut self, access: &Access) -> Value {
        let access = self.access(access);
        if let Some(bits) = number_at(&self.builder.body, &access, self.source.program) {
            return self.builder.bits(access.ty, bits);
        }
        let mut stored = None;
        match self.in_the_way(&access)[..] {
            [] => {}
            [.., last]
                if self.pending[last].access.is_same_location(&access)
                    && self.covers(self.pending[last].lanes) =>
            {
                return self.pending_value(last);
            }
            [only] if self.pending[only].access.is_same_location(&access) => {
                stored = Some((self.pending[only].lanes, self.pending_value(only)));
            }
            _ => self.flush(),
        }
        let mut earlier = self.masked_loads.clone().into_iter().filter(|it| it.0 == access);
        let earlier = earlier.find(|it| self.builder.is_visible(it.2) && self.covers(it.1));
        let is_safe = self.lies_in_its_object(&access);
        let mask = self.mask_of(self.running).filter(|_| !is_safe);
        let loaded =
            earlier.map_or_else(|| self.builder.load(Access { mask, ..access }), |it| it.2);
        self.masked_loads
            .extend(mask.filter(|_| earlier.is_none()).map(|_| (access, self.running, loaded)));
        if self.builder.body.op(loaded).is_none() && self.builder.body.constant(loaded).is_none() {
            self.sources
                .entry(loaded)
                .or_insert_with(|| [access.base].into_iter().chain(mask).collect());
        }
        self.safe_loads.extend(is_safe.then_some(loaded));
        stored.map_or(loaded, |(lanes, value)| {
            let condition = self.condition_of(lanes);
            self.builder.select(condition, value, loaded)
        })
    }

    fn covers(&mut self, lanes: Guard) -> bool {
        let running = self.guards.and(self.running, self.staying);
        self.guards.implies(running, lanes)
    }

    pub fn store(&mut self, access: &Access, value: Value) -> Result<(), &'static str> {
        if self.inner_depth > 0 && !self.is_independent {
            return Err("an inner loop stores to memory");
        }
        let (access, value, lanes) = (self.access(access), self.get(value), self.running);
        self.masked_loads.retain(|load| !access.may_meet(&load.0));
        let same = self.pending.iter().rposition(|store| store.access.is_same_location(&access));
        let last_in_the_way = self.in_the_way(&access).pop();
        if let Some(position) = same.filter(|&same| last_in_the_way <= Some(same)) {
            let earlier = self.pending[position].lanes;
            let all = self.guards.or(earlier, lanes);
            if self.guards.implies(earlier, lanes) {
                self.pending[position].arms = vec![(all, value)];
            } else if self.guards.excludes(earlier, lanes) {
                self.pending[position].arms.push((lanes, value));
            } else {
                let (condition, earlier) = (self.condition_of(lanes), self.pending_value(position));
                let value = self.builder.select(condition, value, earlier);
                self.pending[position].arms = vec![(all, value)];
            }
            self.pending[position].lanes = all;
            return Ok(());
        }
        if self.pending.len() == MOST_PENDING {
            self.flush();
        }
        let arms = vec![(lanes, value)];
        self.pending.push(PendingStore { access, arms, lanes, span: self.builder.span });
        Ok(())
    }

    /// The path with the longest condition, as a `default` has, takes the lanes that others leave.
    fn pending_value(&mut self, position: usize) -> Value {
        let mut arms = self.pending[position].arms.clone();
        let mut length = |arm: &usize| self.guards.length(&self.builder.body, arms[*arm].0);
        let longest = (0..arms.len()).rev().max_by_key(&mut length);
        let rest = arms.remove(longest.unwrap_or(0)).1;
        arms.into_iter().fold(rest, |rest, (lanes, value)| {
            let condition = self.condition_of(lanes);
            self.builder.select(condition, value, rest)
        })
    }

    pub fn flush(&mut self) {
        let here = self.builder.span;
        self.masked_loads.clear();
        for position in 0..self.pending.len() {
            let PendingStore { access, lanes, span, .. } = self.pending[position];
            self.builder.span = span;
            let (value, mask) = (self.pending_value(position), self.mask_of(lanes));
            self.effects.extend([access.base, value].into_iter().chain(mask));
            self.builder.store(Access { mask, ..access }, value);
        }
        self.pending.clear();
        self.builder.span = here;
    }

    /// Whether the ranges of its subscripts keep an access within a variable.
    fn lies_in_its_object(&self, access: &Access) -> bool {
        let (body, program) = (&self.builder.body, self.source.program);
        let address = body.polynomial(access.base);
        let size_of = |atom| self.source.body.size_of_object(body.constant(atom)?, program);
        address.atoms().any(|atom| {
            let Some(size) = size_of(atom) else { return false };
            let subscript = address.clone().plus(-1, &Polynomial::atom(atom));
            let last = size as i64 - i64::from(access.bytes());
            let offset = i64::from(access.offset);
            body.range_of_sum(&subscript)
                .is_some_and(|it| it.is_within(Range { low: -offset, high: last - offset }))
        })
    }
}
