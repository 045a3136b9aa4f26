//! A model in Polly's terms: each loop counts its iterations from zero, and arrays may be flat.

use scoplab_polyhedral::model::{ArrayId, Model, StatementId};
use scoplab_presburger::{Aff, Constraint, Map, MultiAff, Result, Set, Tuple};
use scoplab_script::openmp::iterators_of_iterations;

use super::likeness::Pattern;
use crate::Subject;

pub(super) struct Source {
    pub statements: Vec<Statement>,
}

pub(super) struct Statement {
    /// From iteration counts, which have an anonymous tuple, to the model's instances.
    pub instances: Map,
    /// In iteration counts, as are the patterns.
    pub domain: Set,
    /// For each access, as written and then flat.
    pub patterns: Vec<[Pattern; 2]>,
}

impl Source {
    pub fn of(subject: &Subject) -> Result<Source> {
        let statements = subject.model.statement_ids().map(|id| Statement::of(subject, id));
        Ok(Source { statements: statements.collect::<Result<_>>()? })
    }
}

impl Statement {
    fn of(subject: &Subject, id: StatementId) -> Result<Statement> {
        let model = subject.model;
        let instances = match iterators_of_iterations(&model[id], &subject.loops) {
            Some(iterators) => iterators.to_map(),
            None => instances_by_cases(subject, id)?,
        };
        let instances = instances.with_domain_tuple(Tuple::anonymous(model[id].depth()));
        let mut patterns = Vec::new();
        for access in &model[id].accesses {
            let relation = instances.apply_range(&access.relation)?;
            let pattern =
                |map: &Map| Pattern::of(access.is_write(), &model[access.array].name, map);
            patterns
                .push([pattern(&relation)?, pattern(&flattened(model, access.array, &relation)?)?]);
        }
        let domain = model[id].domain.apply(&instances.inverse())?.coalesce()?;
        Ok(Statement { instances, domain, patterns })
    }
}

/// Where a loop starts at a maximum or the like, its first iteration is found from its statements.
fn instances_by_cases(subject: &Subject, id: StatementId) -> Result<Map> {
    let (model, depth) = (subject.model, subject.model[id].depth());
    let mut counts = Map::universe(Tuple::anonymous(depth), Tuple::anonymous(0));
    for (level, source_loop) in model[id].loops.iter().enumerate() {
        let mut iterations = Set::empty(Tuple::anonymous(level + 1));
        for other in model.statements.iter().filter(|other| other.loops.contains(source_loop)) {
            let own = other.domain.project_out(level + 1..other.depth());
            iterations = iterations.union(&own.with_tuple(Tuple::anonymous(level + 1)))?;
        }
        let (values, step) = (
            iterations.split(Tuple::anonymous(level), Tuple::anonymous(1)),
            subject.loops[source_loop.0].step,
        );
        let first = if step > 0 { values.lexmin()? } else { values.lexmax()? };
        // From the iterators to the first value and the count.
        let both = first
            .insert_inputs(level, &Tuple::anonymous(depth - level))
            .insert_outputs(1, &Tuple::anonymous(1));
        let value = Aff::dimension(depth) + Aff::dimension(depth + 1) * step;
        let both = both.constrain(&Constraint::equal(&Aff::dimension(level), &value));
        counts = counts.flat_range_product(&both.project_out_outputs(0..1))?.coalesce()?;
    }
    Ok(counts.inverse().with_range_tuple(model[id].tuple().clone()))
}

/// The number of loops that are around both statements.
pub(super) fn common_loops(model: &Model, first: usize, second: usize) -> usize {
    let [first, second] = [first, second].map(|position| &model.statements[position].loops);
    first.iter().zip(second).take_while(|(a, b)| a == b).count()
}

/// The extents of an array's inner dimensions, if there are some and all are constants.
pub(super) fn constant_rows(model: &Model, array: ArrayId) -> Option<Vec<i64>> {
    let inner = model[array].extents.get(1..).filter(|inner| !inner.is_empty())?;
    inner.iter().map(|extent| extent.as_ref()?.as_constant()?.to_i64().filter(|&n| n > 0)).collect()
}

/// A relation to an array's elements, with one subscript if Polly would flatten the array.
pub(super) fn flattened(model: &Model, array: ArrayId, relation: &Map) -> Result<Map> {
    let Some(rows) = constant_rows(model, array) else { return Ok(relation.clone()) };
    let step = |offset: Aff, (k, &row): (usize, &i64)| offset * row + Aff::dimension(k + 1);
    let offset = rows.iter().enumerate().fold(Aff::dimension(0), step);
    let elements = relation.range_tuple().clone();
    relation.apply_range(&MultiAff::new(elements, Tuple::anonymous(1), vec![offset]).to_map())
}

/// The inverse of [`flattened`].
pub(super) fn unflattened(model: &Model, array: ArrayId, relation: &Map) -> Result<Map> {
    let rows = constant_rows(model, array).filter(|_| relation.range_tuple().len() == 1);
    let Some(rows) = rows else { return Ok(relation.clone()) };
    let mut subscripts = vec![Aff::dimension(0)];
    for &row in rows.iter().rev() {
        let whole = subscripts.remove(0);
        subscripts.splice(0..0, [whole.floor_div(row), whole.modulo(row)]);
    }
    let (offsets, elements) = (relation.range_tuple().clone(), Tuple::anonymous(subscripts.len()));
    relation.apply_range(&MultiAff::new(offsets, elements, subscripts).to_map())
}
