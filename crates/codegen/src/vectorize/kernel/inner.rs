//! The inner loops of a flattened body: unrolled if short, shared if all lanes agree on their
//! bounds, and otherwise repeated under a mask until the last lane is done.

use scoplab_ir::CompareOp;

use super::flatten::Flattener;
use super::guards::Guard;
use crate::build::Writes;
use crate::low::*;
use crate::rewrite::{MOST_ITERATIONS_IN_FULL, iterations_between};

impl<'a> Flattener<'a> {
    pub fn inner_loop(&mut self, node: &'a Node, inner: &'a Loop) -> Result<Vec<Value>, Refusal> {
        let mut values = self.get_all(&inner.initial);
        let range = inner.induction().map(|it| (self.get(it.start), self.get(it.end), it.step));
        let iterations = range.and_then(|range| iterations_between(&self.builder.body, range));
        if let (Some((start, _, step)), Some(iterations @ ..=MOST_ITERATIONS_IN_FULL)) =
            (range, iterations)
        {
            self.unrolled.push((inner.notes.clone(), node.span));
            for iteration in 0..iterations {
                if self.running != Guard::NEVER {
                    let induction = self.builder.with_bits(Opcode::Add, start, iteration * step);
                    values = self.inner_iteration(inner, Some(induction), &values)?;
                }
            }
            return Ok(values);
        }
        self.flush();
        let mut read = vec![self.condition_of(self.running)];
        let mut note = |old: Value| read.extend(self.copies.get(&old));
        self.source.body.for_each_operand(node, &mut note);
        self.source.body.for_each_use(&inner.body, &mut note);
        read.retain(|&value| self.builder.is_visible(value));
        self.effects.extend(&read);
        self.inner_depth += 1;
        let results = self.repeated_loop(node, inner, range, values, read)?;
        self.inner_depth -= 1;
        Ok(results)
    }

    fn inner_iteration(
        &mut self,
        inner: &'a Loop,
        induction: Option<Value>,
        values: &[Value],
    ) -> Result<Vec<Value>, Refusal> {
        self.copies.extend(inner.induction().map(|it| it.value).zip(induction));
        self.set_all(&inner.parameters, values);
        self.region(&inner.body)
    }

    /// The loop's own values go on in the lanes that are done, which costs no selection. Their
    /// results, and what jumps out of the loop bring, are parameters of their own.
    fn repeated_loop(
        &mut self,
        node: &'a Node,
        inner: &'a Loop,
        range: Option<(Value, Value, i64)>,
        mut initial: Vec<Value>,
        read: Vec<Value>,
    ) -> Result<Vec<Value>, Refusal> {
        let (entering, labels, own) = (self.running, self.labels_left_by(node), initial.len());
        let has_stores = inner.body.any_node(&|node| matches!(node.kind, NodeKind::Store(..)));
        let writes = if has_stores { Writes::Anything } else { Writes::Only(Vec::new()) };
        let notes = LoopNotes {
            description: inner.notes.description.clone(),
            origin: inner.notes.origin,
            ..LoopNotes::default()
        };
        let is_shared = range.is_some_and(|it| self.is_invariant(it.0) && self.is_invariant(it.1))
            && entering == Guard::ALWAYS
            && labels.is_empty();
        let mut earlier = Vec::new();
        if !is_shared {
            initial.extend_from_within(..);
            initial.push(self.condition_of(entering));
            for (label, values) in &labels {
                earlier.push(self.arrivals.insert(*label, Vec::new()).unwrap_or_default());
                let types = [&[Type::I32], &self.source.body.types(values)[..]].concat();
                initial.extend(self.builder.placeholders(&types));
            }
            initial.extend(range.map(|range| range.0));
        }
        let open = self.builder.begin_loop(&initial, writes);
        let state = open.parameters.clone();
        let induction = range.map(|(start, end, step)| {
            let value =
                if is_shared { self.builder.bind(Type::I64) } else { state[state.len() - 1] };
            let (low, high) =
                (self.builder.body.range(start).low, self.builder.body.range(end).high);
            // The lanes that are done count on, if each has a start of its own.
            if self.is_invariant(start) {
                self.builder
                    .body
                    .set_range(value, Range { low, high: high.saturating_sub(1).max(low) });
            }
            InductionVariable { value, start, end, step }
        });
        let is_fixed =
            |it: &InductionVariable| self.is_invariant(it.start) && self.is_invariant(it.end);
        self.inner_inductions.extend(induction.filter(is_fixed));
        if !is_shared {
            self.builder.body.set_range(state[2 * own], Range::BOOLEAN);
            self.running = self.guard_of(state[2 * own]);
        }
        let mut yielded =
            self.inner_iteration(inner, induction.map(|it| it.value), &state[..own])?;
        self.flush();
        self.builder.span = node.span;
        if self.running == Guard::NEVER {
            return Err(Refusal::at(node.span, "it holds a loop that never repeats"));
        }
        let control = match induction {
            Some(induction) if is_shared => Control::Count(induction),
            _ => {
                let (arrived, finished) = (self.running, self.condition_of(self.running));
                for position in 0..own {
                    yielded.push(self.builder.select(
                        finished,
                        yielded[position],
                        state[own + position],
                    ));
                }
                let next =
                    induction.map(|it| self.builder.with_bits(Opcode::Add, it.value, it.step));
                let test = match (inner.control, induction.zip(next)) {
                    (Control::While(test), _) => self.get(test),
                    (_, pair) => pair.map_or(finished, |(induction, next)| {
                        self.builder.compare(CompareOp::Less, next, induction.end)
                    }),
                };
                let test = self.guard_of(test);
                let again = self.guards.and(arrived, test);
                let again = self.condition_of(again);
                yielded.push(again);
                for (label, values) in &labels {
                    let kept = &state[yielded.len()..][..=values.len()];
                    yielded.extend(self.carry_arrivals(*label, kept));
                }
                yielded.extend(next);
                Control::While(again)
            }
        };
        let results = self.builder.end_loop(open, yielded, control, notes);
        self.sources.extend(results.iter().map(|&result| (result, read.clone())));
        self.running = entering;
        let mut rest = results.iter().copied().skip(2 * own + 1);
        for ((label, values), mut arrivals) in labels.into_iter().zip(earlier) {
            let brought: Vec<Value> = rest.by_ref().take(1 + values.len()).collect();
            self.builder.body.set_range(brought[0], Range::BOOLEAN);
            let jumped = self.guard_of(brought[0]);
            let others = self.guards.not(jumped);
            arrivals.push((self.guards.and(self.running, jumped), brought[1..].to_vec()));
            self.running = self.guards.and(self.running, others);
            self.arrivals.insert(label, arrivals);
        }
        Ok(results[if is_shared { 0 } else { own }..][..own].to_vec())
    }

    /// Adds this iteration's jumps to a label to those so far: whether a lane has jumped, and its
    /// values.
    fn carry_arrivals(&mut self, label: Label, kept: &[Value]) -> Vec<Value> {
        self.builder.body.set_range(kept[0], Range::BOOLEAN);
        let (mut kept, one) = (kept.to_vec(), self.builder.bits(Type::I32, 1));
        for (lanes, values) in self.arrivals.insert(label, Vec::new()).unwrap_or_default() {
            let condition = self.condition_of(lanes);
            for (kept, value) in kept.iter_mut().zip([one].into_iter().chain(values)) {
                *kept = self.builder.select(condition, value, *kept);
            }
        }
        kept
    }
}
