//! Whether the iterations of a loop, as written, can run in any order, and if not, why.

use scoplab_ir::Span;
use scoplab_polyhedral::dependences::{Dependence, DependenceKind, Dependences, Distance};
use scoplab_polyhedral::model::{AccessId, ArrayId, LoopId, ReductionOperator};
use scoplab_presburger::{Aff, Map, Result};

use crate::code::Cells;
use crate::{AssumptionKind, Scop};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Parallelism {
    Parallel,
    Reduction,
    Sequential,
}

#[derive(Clone, Debug)]
pub struct Verdict {
    pub parallelism: Parallelism,
    pub message: String,
    /// The accesses concerned, each with a few words.
    pub causes: Vec<(Span, String)>,
}

impl Scop {
    /// On the loop as written, so ask before running passes.
    pub fn verdict(&self, dependences: &Dependences, source_loop: LoopId) -> Result<Verdict> {
        let is_temporary = |array: ArrayId| {
            !self.model[array].live_out
                || self.storage.get(array.0).is_some_and(|storage| storage.is_counter)
        };
        let mut carried = dependences.carried_by(&self.model, source_loop, &is_temporary)?;
        let is_inside = |array: ArrayId| {
            self.declared_in(array).is_some_and(|home| self.encloses(source_loop, home))
        };
        let is_shared = |access: AccessId| !is_inside(self.model[access].array);
        carried.blocking.retain(|(id, _)| is_shared(dependences[*id].source));
        carried.reductions.retain(|&access| is_shared(access));
        if let Some((id, part)) = carried.blocking.first() {
            return self.sequential(&dependences[*id], part, source_loop);
        }
        if !carried.reductions.is_empty() {
            return Ok(self.reduction(&carried.reductions));
        }
        let mut message = "No iteration depends on another".to_owned();
        carried.private.retain(|&array| {
            !is_inside(array)
                && !self.storage.get(array.0).is_some_and(|storage| storage.is_counter)
        });
        if !carried.private.is_empty() {
            let names: Vec<String> = carried
                .private
                .iter()
                .map(|&array| format!("`{}`", self.model[array].name))
                .collect();
            message += &format!(", once each has its own {}", names.join(", "));
        }
        if self.obstacle.is_some()
            || self.assumptions.iter().any(|assumed| assumed.kind == AssumptionKind::NoOverlap)
        {
            message += ", provided that the arrays do not overlap";
        }
        Ok(Verdict {
            parallelism: Parallelism::Parallel,
            message: message + ".",
            causes: Vec::new(),
        })
    }

    /// Whether a loop is, or lies in, another.
    fn encloses(&self, outer: LoopId, inner: LoopId) -> bool {
        self.model.statements.iter().any(|statement| {
            let position = |wanted| statement.loops.iter().position(|&id| id == wanted);
            position(outer).zip(position(inner)).is_some_and(|(outer, inner)| outer <= inner)
        })
    }

    fn sequential(
        &self,
        dependence: &Dependence,
        carried: &Map,
        source_loop: LoopId,
    ) -> Result<Verdict> {
        let Dependence { source, sink, kind, .. } = *dependence;
        let loops = &self.model[source.statement].loops;
        let depth = loops.iter().position(|&id| id == source_loop).unwrap_or_default();
        let step = self.loops[source_loop.0].step;
        let difference =
            (Aff::dimension(loops.len() + depth) - Aff::dimension(depth)) * step.signum();
        let Distance { least, greatest } = Distance::of(carried, &difference)?;
        let rounds = least.map_or(1, |least| (least / step.abs()).max(1));
        let is_guess = [source, sink]
            .iter()
            .any(|&id| matches!(self.reference(id).cells, Cells::Approximate(_)));
        let when = match (least == greatest && least.is_some(), rounds) {
            (true, 1) => "the next iteration (distance 1)".to_owned(),
            (true, _) => format!("the iteration {rounds} later (distance {rounds})"),
            (false, _) => format!("a later iteration (distance {rounds} or more)"),
        };
        let (first, second) = match kind {
            DependenceKind::Flow => ("write", "read"),
            DependenceKind::Anti => ("read", "overwrite"),
            DependenceKind::Output => ("write", "overwrite"),
        };
        let second_verb = if is_guess { format!("may {second}") } else { format!("{second}s") };
        let array = &self.model[self.model[source].array];
        let (name, early, late) = (&array.name, self.access_text(source), self.access_text(sink));
        let message = match array.extents.is_empty() {
            true => format!("One iteration {first}s `{name}`, which {when} {second_verb}."),
            false => format!(
                "`{early}` {first}s an element of `{name}` that `{late}` {second_verb} in {when}."
            ),
        };
        let causes = vec![
            (self.access_span(source), format!("{first}s `{}`", array.name)),
            (self.access_span(sink), format!("{second_verb} it in {when}")),
        ];
        Ok(Verdict { parallelism: Parallelism::Sequential, message, causes })
    }

    fn reduction(&self, updates: &[AccessId]) -> Verdict {
        let reductions = updates.iter().filter_map(|&id| Some((id, self.model[id].reduction?)));
        let describe = |(id, operator)| {
            let noun = match operator {
                ReductionOperator::Add => "a sum",
                ReductionOperator::Multiply => "a product",
                ReductionOperator::BitAnd => "a bitwise and",
                ReductionOperator::BitOr => "a bitwise or",
                ReductionOperator::BitXor => "a bitwise exclusive or",
                ReductionOperator::Min => "a minimum",
                ReductionOperator::Max => "a maximum",
            };
            (self.access_span(id), format!("{noun} in `{}`", self.access_text(id)))
        };
        let causes: Vec<_> =
            reductions.clone().map(|(id, reduction)| describe((id, reduction.operator))).collect();
        let list: Vec<&str> = causes.iter().map(|(_, text)| text.as_str()).collect();
        let order = match reductions.clone().all(|(_, reduction)| reduction.reorderable) {
            true => "Their order is free.",
            false => "Their order is kept, since another could round differently.",
        };
        let message = format!("The iterations only accumulate {}. {order}", list.join(" and "));
        Verdict { parallelism: Parallelism::Reduction, message, causes }
    }
}
