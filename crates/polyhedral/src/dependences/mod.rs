//! Dependences: the pairs of statement instances whose order a schedule must keep.
//!
//! Value-based dependences tie each access to the nearest writes of its element only, before it
//! (flow, output) and after it (anti). Every other conflict follows from those by transitivity, so
//! they allow the same schedules as memory-based ones while their distances are shorter.

mod carried;
mod commuting;
mod dataflow;
mod distance;
mod graph;
mod live;
pub mod pairs;

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::ops::Index;

use scoplab_lean::LeanSort;
use scoplab_presburger::{Error, Map, Result, budget};

pub use carried::Carried;
pub(crate) use carried::reduction_is_isolated;
pub use dataflow::{Dataflow, NearestWrites};
pub use distance::{Direction, Distance};
pub(crate) use live::Edge;
pub use live::Live;

use crate::model::{AccessId, ArrayId, Model, StatementId};
use dataflow::Search;

/// Every later stage visits each dependence, so keeping one is charged for; that also bounds memory.
const STEPS_PER_DEPENDENCE: u64 = 1000;
/// The first access may take one in so many of the steps, besides its share.
const HEAD_START: u64 = 8;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Analysis {
    /// A write that is certain hides the accesses beyond it.
    #[default]
    Value,
    /// Every two accesses to one element, of which one is a write.
    Memory,
}

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub analysis: Analysis,
    /// The steps that each analysis may take on a small SCoP.
    pub budget: u64,
    /// Let the minima, maxima and bit operations of a dynamic program change places.
    pub commute: bool,
}

impl Default for Options {
    fn default() -> Options {
        Options { analysis: Analysis::Value, budget: 40_000_000, commute: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DependenceKind {
    /// A read after a write.
    Flow,
    /// A write after a read.
    Anti,
    /// A write after a write.
    Output,
}

impl DependenceKind {
    pub fn as_str(self) -> &'static str {
        match self {
            DependenceKind::Flow => "flow",
            DependenceKind::Anti => "anti",
            DependenceKind::Output => "output",
        }
    }
}

/// A position in [`Dependences`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DependenceId(pub usize);

#[derive(Clone, Debug)]
pub struct Dependence {
    pub kind: DependenceKind,
    pub source: AccessId,
    pub sink: AccessId,
    /// From instances of the source to later instances of the sink. It is not empty.
    pub relation: Map,
    /// Both ends are updates with the same reduction operator.
    pub reduction: bool,
    /// Its ends may run in either order, though not at the same time.
    pub commutes: bool,
}

#[derive(Clone, Debug)]
pub struct Dependences {
    /// The analysis that gave them: memory-based also where the value-based one ran out of steps.
    pub analysis: Analysis,
    pub commute: bool,
    /// Sorted by source statement, sink statement and kind.
    all: Vec<Dependence>,
    /// The reads of written arrays that may see a value from before the SCoP.
    live_in: BTreeSet<AccessId>,
    at_root: OnceCell<Live>,
}

impl Dependence {
    /// Whether a statement reads what a later instance of it overwrites.
    pub(crate) fn is_own_anti(&self) -> bool {
        self.kind == DependenceKind::Anti && self.source.statement == self.sink.statement
    }
}

impl Dependences {
    /// Fails with `Error::Exhausted` if even the memory-based analysis runs out of steps.
    pub fn compute(model: &Model, options: &Options) -> Result<Dependences> {
        Dependences::on_arrays(model, options, &|_| true)
    }

    /// Only those on some arrays, which do not depend on the others.
    pub fn on_arrays(
        model: &Model,
        options: &Options,
        is_wanted: &dyn Fn(ArrayId) -> bool,
    ) -> Result<Dependences> {
        let steps = budget::scaled(options.budget, model.statements.len());
        let attempt = |analysis| {
            budget::limit(steps, || {
                Dependences::analyze(model, analysis, options.commute, steps, is_wanted)
            })
        };
        match attempt(options.analysis) {
            Err(Error::Exhausted) if options.analysis == Analysis::Value => {
                attempt(Analysis::Memory)
            }
            result => result,
        }
    }

    /// Whether [`Options::commute`] changes those of a model.
    pub fn may_commute(model: &Model) -> bool {
        !commuting::tables(model).is_empty()
    }

    /// Those of a model that differs from this one's only in which of `arrays` some accesses go to.
    pub fn after_redirecting(&self, model: &Model, arrays: &[ArrayId]) -> Result<Dependences> {
        let options =
            Options { analysis: self.analysis, commute: self.commute, ..Options::default() };
        let mut found = Dependences::on_arrays(model, &options, &|array| arrays.contains(&array))?;
        if found.analysis != self.analysis {
            return Dependences::compute(model, &options);
        }
        found.all.extend(self.without(model, arrays).all);
        found
            .live_in
            .extend(self.live_in.iter().filter(|&&read| !arrays.contains(&model[read].array)));
        found.sort();
        Ok(found)
    }

    fn sort(&mut self) {
        self.all
            .lean_sort_by_key(|d| (d.source.statement, d.sink.statement, d.kind, d.source, d.sink));
    }

    fn analyze(
        model: &Model,
        analysis: Analysis,
        commute: bool,
        steps: u64,
        is_wanted: &dyn Fn(ArrayId) -> bool,
    ) -> Result<Dependences> {
        let dataflow = Dataflow::new(model)?;
        let (all, live_in, at_root) = Default::default();
        let mut found = Dependences { analysis, commute, all, live_in, at_root };
        let tables = if commute { commuting::tables(model) } else { BTreeSet::new() };
        let is_searched = |array| dataflow.is_written(array) && is_wanted(array);
        let searched = Vec::from_iter(model.accesses().filter(|it| is_searched(it.1.array)));
        let (start, share) = (budget::used(), steps / searched.len().max(1) as u64);
        for (&(id, access), number) in searched.iter().zip(1..) {
            // Without the order of its updates, nothing about a table follows by transitivity.
            let analysis = if tables.contains(&access.array) { Analysis::Memory } else { analysis };
            // Far behind its pace, the analysis would only use the rest of its steps up.
            let allowed =
                (steps / HEAD_START).saturating_add(share.saturating_mul(number).saturating_mul(2));
            let left = allowed.saturating_sub(budget::used() - start);
            budget::limit(left, || found.add_all_of(model, &dataflow, id, analysis))?;
        }
        for dependence in found.all.iter_mut().filter(|dependence| dependence.reduction) {
            let ends = [dependence.source, dependence.sink].map(|end| &model[end]);
            dependence.commutes =
                tables.contains(&ends[0].array) && ends.into_iter().all(commuting::is_exact_update);
        }
        found.sort();
        Ok(found)
    }

    /// Those between an access and the writes that are nearest to it.
    fn add_all_of(
        &mut self,
        model: &Model,
        dataflow: &Dataflow,
        id: AccessId,
        analysis: Analysis,
    ) -> Result<()> {
        let (before, is_write) =
            (dataflow.search(id, Search::Backward, analysis)?, model[id].is_write());
        let kind = if is_write { DependenceKind::Output } else { DependenceKind::Flow };
        for (write, relation) in before.writes {
            self.add(model, kind, write, id, relation.inverse())?;
        }
        if is_write {
            return Ok(());
        }
        if !before.unmatched.is_empty()? {
            self.live_in.insert(id);
        }
        for (write, relation) in dataflow.search(id, Search::Forward, analysis)?.writes {
            self.add(model, DependenceKind::Anti, id, write, relation)?;
        }
        Ok(())
    }

    fn add(
        &mut self,
        model: &Model,
        kind: DependenceKind,
        source: AccessId,
        sink: AccessId,
        relation: Map,
    ) -> Result<()> {
        let operator = |access: AccessId| model[access].reduction.map(|update| update.operator);
        let reduction = operator(source).is_some() && operator(source) == operator(sink);
        self.all.push(Dependence { kind, source, sink, relation, reduction, commutes: false });
        budget::spend(STEPS_PER_DEPENDENCE)
    }

    pub fn iter(&self) -> impl Iterator<Item = (DependenceId, &Dependence)> {
        self.all.iter().enumerate().map(|(index, dependence)| (DependenceId(index), dependence))
    }

    /// Those on other arrays.
    pub fn without(&self, model: &Model, arrays: &[ArrayId]) -> Dependences {
        let mut kept = Dependences { at_root: OnceCell::new(), ..self.clone() };
        kept.all.retain(|dependence| !arrays.contains(&model[dependence.source].array));
        kept
    }

    pub fn len(&self) -> usize {
        self.all.len()
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// Those whose source is in the statement.
    pub fn leaving(
        &self,
        statement: StatementId,
    ) -> impl Iterator<Item = (DependenceId, &Dependence)> {
        let first = self.all.partition_point(|d| d.source.statement < statement);
        let end = self.all.partition_point(|d| d.source.statement <= statement);
        (first..end).map(|index| (DependenceId(index), &self.all[index]))
    }
}

impl Index<DependenceId> for Dependences {
    type Output = Dependence;

    fn index(&self, id: DependenceId) -> &Dependence {
        &self.all[id.0]
    }
}
