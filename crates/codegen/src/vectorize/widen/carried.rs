//! The parameters of a widened loop: what each iteration hands to the next, by their roles, and the
//! scalar results in the end.

use super::Widener;
use super::plan::Variance;
use super::values::Wide;
use crate::build::{Emit, identity};
use crate::low::*;
use crate::rewrite::Inside;
use crate::vectorize::kernel::Role;

impl Widener<'_, '_> {
    pub(super) fn next_value(&self, position: usize) -> Value {
        self.plan.repeated.body.exit.values()[position]
    }

    fn position_of(&self, parameter: Value) -> usize {
        let position = self.plan.repeated.parameters.iter().position(|&it| it == parameter);
        position.expect("only operations and parameters are left for later")
    }

    /// The lanes of a carried parameter, or `None` if only its scalar is handed on.
    fn carried_lane(&self, position: usize) -> Option<Scalar> {
        let (plan, parameter) = (self.plan, self.plan.repeated.parameters[position]);
        let (whole, next) = (plan.old.ty(parameter).scalar, self.next_value(position));
        if plan.is_serial(parameter)
            || (!plan.widths.is_read(parameter) && plan.variance(next) != Variance::Varying)
        {
            return None;
        }
        let range = plan.old.range(parameter).union(plan.old.range(next));
        let lane = Scalar::holding(range.bits().max(128 / self.lanes));
        Some(if whole.is_float() { whole } else { lane.min(whole) })
    }

    /// The lanes of the partial results of a reduction, with the operation on them.
    fn reduction_lane(
        &self,
        position: usize,
        opcode: Opcode,
        wrap: Option<Narrow>,
    ) -> (Scalar, Opcode) {
        let term = self.next_value(position);
        let (whole, range) = (self.plan.old.ty(term).scalar, self.plan.old.range(term));
        let lane = match (opcode, wrap) {
            _ if whole.is_float() || !self.narrows() || self.mask.is_some() => whole,
            (Opcode::Multiply, Some(_)) => Scalar::I16,
            (_, Some(narrow)) => narrow.lane(),
            (Opcode::Add | Opcode::Multiply, None) => whole,
            _ => Scalar::holding(range.bits()).max(self.plan.narrowest).min(whole),
        };
        let has_no_sign = lane < whole && range.is_unsigned_in(lane);
        match opcode {
            Opcode::Min if has_no_sign => (lane, Opcode::MinUnsigned),
            Opcode::Max if has_no_sign => (lane, Opcode::MaxUnsigned),
            _ => (lane, opcode),
        }
    }

    /// The widened loop's first parameters, from the scalar ones.
    pub(super) fn first_state(&mut self, values: &[Value]) -> Vec<Value> {
        let mut state = Vec::new();
        for (position, &value) in values.iter().enumerate() {
            state.push(match self.plan.roles[position] {
                Role::Induction => Vec::new(),
                Role::Carried => self
                    .carried_lane(position)
                    .map_or(vec![value], |lane| self.splat_as(value, lane)[..1].to_vec()),
                Role::Selected(_) => self.first_selected(position, value),
                Role::Partial(opcode) => {
                    let start = self.builder().partial_start(opcode, value);
                    self.splat(start)
                }
                Role::Reduction(..) if self.merges_terms(position) => {
                    self.first_sums(position, value)
                }
                Role::Reduction(opcode, wrap) => {
                    let (lane, opcode) = self.reduction_lane(position, opcode, wrap);
                    let ty = self.part_type(lane);
                    vec![identity(self.builder(), opcode, ty); self.part_count(lane)]
                }
            });
        }
        self.pack_sums(&mut state);
        state.extend(self.first_positions());
        self.state = state;
        self.state.concat()
    }

    fn set_state(&mut self, flat: &[Value]) {
        self.state.iter_mut().flatten().zip(flat).for_each(|(own, &value)| *own = value);
    }

    /// One iteration of iterations; gives the next state.
    pub(super) fn iteration(&mut self, state: &[Value]) -> Vec<Value> {
        let repeated = self.plan.repeated;
        self.set_state(state);
        for (position, &parameter) in repeated.parameters.iter().enumerate() {
            self.forget(parameter);
            if let Role::Partial(_) = self.plan.roles[position] {
                self.set(parameter, Wide::data(self.state[position].clone()));
            }
        }
        self.fresh_loads.clear();
        self.probe_pages();
        match self.plan.kernel.and_then(|kernel| kernel.skip) {
            Some((start, condition)) => {
                self.nodes(&repeated.body.nodes[..start]);
                self.unless_none(condition, &repeated.body.nodes[start..]);
            }
            None => self.nodes(&repeated.body.nodes),
        }
        let mut next = Vec::from_iter((0..repeated.parameters.len()).map(|it| self.next_state(it)));
        next.extend_from_slice(&self.state[next.len()..]);
        self.select(&mut next);
        self.add_to_packed_sums(&mut next);
        next.concat()
    }

    fn next_state(&mut self, position: usize) -> Vec<Value> {
        let (next, kept) = (self.next_value(position), self.state[position].clone());
        let changed = match self.plan.roles[position] {
            Role::Induction | Role::Selected(_) => return kept,
            _ if self.plan.is_packed_sum(position) => return kept,
            Role::Carried => {
                return match self.carried_lane(position) {
                    Some(lane) => self.at(next, lane).split_off(self.part_count(lane) - 1),
                    None if let Some(stepped) = self.stepped(position) => vec![stepped],
                    None if let Some(total) = self.total_of_scan(position) => vec![total],
                    None => vec![self.lane(next, self.lanes - 1)],
                };
            }
            Role::Partial(_) => self.data(next),
            Role::Reduction(..) if self.merges_terms(position) => {
                return self.next_sums(position, kept);
            }
            Role::Reduction(opcode, wrap) => {
                let (lane, opcode) = self.reduction_lane(position, opcode, wrap);
                let terms = self.plain_terms(position, lane);
                kept.iter()
                    .zip(terms)
                    .map(|(&kept, term)| self.builder().combine(opcode, kept, term))
                    .collect()
            }
        };
        self.mask.clone().map_or(changed.clone(), |mask| self.blend(&mask, &changed, &kept))
    }

    /// A parameter in the lanes of this iteration: the next values of the iterations before them.
    pub(super) fn handed_on(&mut self, parameter: Value) -> Wide {
        let position = self.position_of(parameter);
        let lane = self.scalar_of(&self.state[position]);
        let parts = self.at(self.next_value(position), lane);
        let before = [&self.state[position][..], &parts[..parts.len() - 1]].concat();
        Wide::data(self.lanewise(Opcode::Slide, lane, &[&before, &parts]))
    }

    pub(super) fn serial_lane(&mut self, parameter: Value, lane: u32) -> Value {
        let position = self.position_of(parameter);
        // In order, so that the recursion stays shallow.
        (0..lane).fold(self.state[position][0], |_, earlier| {
            self.lane(self.next_value(position), earlier)
        })
    }

    /// The scalar parameters for the iteration at `resume`, from those before the first iteration.
    pub(super) fn final_results(
        &mut self,
        before: &[Value],
        state: &[Value],
        resume: Value,
    ) -> Vec<Value> {
        self.set_state(state);
        self.unpack_sums();
        let mut results = Vec::new();
        for (position, &first) in before.iter().enumerate() {
            let (parts, next) = (self.state[position].clone(), self.next_value(position));
            results.push(match self.plan.roles[position] {
                Role::Selected(_) => first,
                Role::Induction => {
                    let back = -self.plan.induction.step;
                    let last = self.builder().with_bits(Opcode::Add, resume, back);
                    self.value_at(next, last)
                }
                Role::Carried => self.carried_lane(position).map_or(parts[0], |lane| {
                    let bits = self.extract(&parts, u32::from(self.part_type(lane).lanes) - 1);
                    self.restored(self.plan.repeated.parameters[position], bits, lane)
                }),
                Role::Partial(opcode) => {
                    let total = self.builder().across(opcode, &parts, true);
                    self.builder().combine(opcode, first, total)
                }
                Role::Reduction(opcode, wrap) => {
                    let (lane, ty) = (self.scalar_of(&parts), self.plan.old.ty(next));
                    let is_signed = !self.plan.old.range(next).is_unsigned_in(lane);
                    let on_lanes = self.reduction_lane(position, opcode, wrap).1;
                    let builder = self.builder();
                    let mut total = builder.across(on_lanes, &parts, is_signed);
                    if builder.ty(total) != ty {
                        total = builder.op(
                            if is_signed { Opcode::Convert } else { Opcode::ZeroExtend },
                            ty,
                            &[total],
                        );
                    }
                    let result = builder.combine(opcode, first, total);
                    wrap.map_or(result, |narrow| builder.wrapped(result, narrow))
                }
            });
        }
        self.pick_winners(&mut results);
        results
    }

    /// A value that the induction variable alone gives, in some iteration.
    pub(super) fn value_at(&mut self, old: Value, induction: Value) -> Value {
        let value = self.copier.value_at(old, &Inside::of(self.plan.repeated), induction);
        value.expect("the plan found that it follows from the induction variable")
    }
}
