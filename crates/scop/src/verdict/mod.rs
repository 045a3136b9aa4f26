//! Whether the iterations of a loop, as written, can run in any order, and if not, why.

mod provisos;

use scoplab_ir::{SourceMap, Span};
use scoplab_polyhedral::dependences::{Carried, Dependence, DependenceKind, Dependences, Distance};
use scoplab_polyhedral::model::{AccessId, ArrayId, LoopId, ReductionOperator};
use scoplab_presburger::{Map, Result};

use crate::Scop;
use crate::code::Elements;
use crate::symbolic::Object;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Parallelism {
    Parallel,
    Reduction,
    Sequential,
}

impl Parallelism {
    pub fn of(carried: &Carried) -> Parallelism {
        match (carried.blocking.is_empty(), carried.reductions.is_empty()) {
            (false, _) => Parallelism::Sequential,
            (true, false) => Parallelism::Reduction,
            (true, true) => Parallelism::Parallel,
        }
    }
}

/// Why a loop is what it is.
#[derive(Clone, Debug)]
pub struct Verdict {
    pub message: String,
    /// The accesses concerned, each with a few words.
    pub causes: Vec<(Span, String)>,
}

impl Scop {
    /// What a loop carries. It is about the loop as written, so ask before running passes.
    pub fn carried_by(&self, dependences: &Dependences, source_loop: LoopId) -> Result<Carried> {
        let is_temporary = |array: ArrayId| !self.model[array].live_out || self.is_induction(array);
        let mut carried = dependences.carried_by(&self.model, source_loop, &is_temporary)?;
        let is_shared = |access: AccessId| !self.is_inside(self.model[access].array, source_loop);
        carried.blocking.retain(|(id, _)| is_shared(dependences[*id].source));
        carried.reductions.retain(|&access| is_shared(access));
        carried.private.retain(|&array| !self.is_inside(array, source_loop));
        carried
            .private
            .extend(self.model.array_ids().filter(|&it| self.is_inside(it, source_loop)));
        Ok(carried)
    }

    pub fn verdict(
        &self,
        sources: &SourceMap,
        dependences: &Dependences,
        carried: &Carried,
        source_loop: LoopId,
    ) -> Result<Verdict> {
        if let Some((id, part)) = carried.blocking.first() {
            return self.sequential(sources, &dependences[*id], part, source_loop);
        }
        let is_shared =
            |&&array: &&ArrayId| !self.is_inside(array, source_loop) && !self.is_induction(array);
        let shared = carried.private.iter().filter(is_shared);
        let names: Vec<String> =
            shared.map(|&array| format!("`{}`", self.array_text(array))).collect();
        let mut conditions = self.provisos(source_loop);
        if !names.is_empty() {
            conditions.insert_str(0, &format!(", once each has its own {}", list(&names, "and")));
        }
        if !carried.reductions.is_empty() {
            return Ok(self.reduction(sources, &carried.reductions, &conditions));
        }
        let message = format!("No iteration depends on another{conditions}.");
        Ok(Verdict { message, causes: Vec::new() })
    }

    fn is_induction(&self, array: ArrayId) -> bool {
        self.storage.get(array.0).is_some_and(|storage| storage.is_induction)
    }

    /// Whether the array is declared in the loop, so that each iteration has its own.
    fn is_inside(&self, array: ArrayId, source_loop: LoopId) -> bool {
        self.declared_in(array).is_some_and(|home| self.encloses(source_loop, home))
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
        sources: &SourceMap,
        dependence: &Dependence,
        carried: &Map,
        source_loop: LoopId,
    ) -> Result<Verdict> {
        let Dependence { source, sink, kind, .. } = *dependence;
        let loops = &self.model[source.statement].loops;
        let depth = loops.iter().position(|&id| id == source_loop).unwrap_or_default();
        let Distance { least, greatest } = dependence.distances_in(&self.model, carried)?[depth];
        let is_guess = [source, sink]
            .iter()
            .any(|&id| matches!(self.reference(id).elements, Elements::Approximate(_)));
        let when = match (least == greatest, least.unwrap_or(1)) {
            (true, 1) => "the next iteration (distance 1)".to_owned(),
            (true, later) => format!("the iteration {later} later (distance {later})"),
            (false, later) => format!("a later iteration (distance {later} or more)"),
        };
        let (first, second) = match kind {
            DependenceKind::Flow => ("write", "read"),
            DependenceKind::Anti => ("read", "overwrite"),
            DependenceKind::Output => ("write", "overwrite"),
        };
        let second_verb = if is_guess { format!("may {second}") } else { format!("{second}s") };
        let array = self.model[source].array;
        let name = self.array_text(array);
        let [early, late] = [source, sink].map(|access| self.quote_access(sources, access));
        let doubt = match &self.reference(source).address.object {
            Object::Rows(table) if table.changes => {
                " The rows are reached through pointers, and may overlap."
            }
            _ if is_guess => " The model has no formula for the subscript.",
            _ => "",
        };
        let message = match self.model[array].extents.is_empty() {
            true => format!("One iteration {first}s `{early}`, which {when} {second_verb}."),
            false => format!(
                "`{early}` {first}s an element of `{name}` that `{late}` {second_verb} in {when}.{doubt}"
            ),
        };
        let causes = vec![
            (self.access_span(source), format!("{first}s `{name}`")),
            (self.access_span(sink), format!("{second_verb} it in {when}")),
        ];
        Ok(Verdict { message, causes })
    }

    fn reduction(&self, sources: &SourceMap, updates: &[AccessId], conditions: &str) -> Verdict {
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
            (self.access_span(id), format!("{noun} in `{}`", self.quote_access(sources, id)))
        };
        let causes: Vec<_> =
            reductions.clone().map(|(id, reduction)| describe((id, reduction.operator))).collect();
        let results: Vec<String> = causes.iter().map(|(_, text)| text.clone()).collect();
        let kept = reductions.filter(|(_, reduction)| !reduction.reorderable);
        let reasons = kept.map(|(id, reduction)| match reduction.operator {
            _ if !self.model[self.model[id].array].element.is_float
                || self.surroundings.options.reassociate =>
            {
                "Their order is kept."
            }
            ReductionOperator::Min | ReductionOperator::Max => {
                "Their order is kept, since it can matter where there is a NaN, or both 0.0 and -0.0."
            }
            _ => "Their order is kept, since another could round differently.",
        });
        let order = reasons.min().unwrap_or("Their order is free.");
        let results = list(&results, "and");
        let message = format!("The iterations only accumulate {results}{conditions}. {order}");
        Verdict { message, causes }
    }
}

/// "a, b and c".
fn list(items: &[String], conjunction: &str) -> String {
    match items {
        [others @ .., last] if !others.is_empty() => {
            format!("{} {conjunction} {last}", others.join(", "))
        }
        _ => items.concat(),
    }
}
