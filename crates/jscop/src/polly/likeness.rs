//! How much the accesses of two statements look alike. It only guides the choice among pairs.

use scoplab_presburger::{Aff, Map, Result};

use super::file::{self, File};
use super::source::{self, Source};
use crate::Subject;

/// The likeness that takes the same name, or parallel subscripts where there is no name.
const SURE: i64 = 5;

/// The form of an access.
pub(super) struct Pattern {
    pub is_write: bool,
    pub is_scalar: bool,
    /// Empty where the IR has no names.
    name: String,
    /// For each loop, whether the access moves with it.
    moves: Vec<bool>,
    /// Empty unless one formula gives the element.
    subscripts: Vec<Aff>,
}

/// Empty unless one formula gives each output.
pub(super) fn formulas_of(map: &Map) -> Result<Vec<Aff>> {
    if map.is_single_valued()?
        && let [(_, function)] = map.to_function()?.pieces()
    {
        return Ok(function.outputs().to_vec());
    }
    Ok(Vec::new())
}

impl Pattern {
    pub fn of(is_write: bool, name: &str, relation: &Map) -> Result<Pattern> {
        let subscripts = formulas_of(relation)?;
        let moves = |level| match subscripts.is_empty() {
            true => relation.involves_dimension(level),
            false => subscripts.iter().any(|it| it.involves_dimension(level)),
        };
        let moves = (0..relation.domain_tuple().len()).map(moves).collect();
        let is_scalar = relation.range_tuple().is_empty();
        Ok(Pattern { is_write, is_scalar, name: name.into(), moves, subscripts })
    }

    /// Of one of ours with one of the file's, whose loops lie inside `outer` of ours.
    fn likeness(&self, theirs: &Pattern, outer: usize) -> i64 {
        if (self.is_write, self.is_scalar) != (theirs.is_write, theirs.is_scalar) {
            return 0;
        } else if self.is_scalar {
            return 1 + 2 * i64::from(theirs.name.split('_').next() == self.name.split('_').next());
        }
        let is_parallel = self.is_parallel(theirs, outer);
        let mut pairs = self.subscripts.iter().zip(&theirs.subscripts);
        let is_equal = is_parallel && pairs.all(|(a, b)| a.constant_term() == b.constant_term());
        let form = 2 * i64::from(self.moves_like(theirs, outer))
            + 3 * i64::from(is_parallel)
            + i64::from(is_equal);
        match theirs.name.as_str() {
            "" => 1 + form,
            name if name == self.name => 5 + form,
            _ => 1 + form / 3,
        }
    }

    fn moves_like(&self, theirs: &Pattern, outer: usize) -> bool {
        self.moves.iter().skip(outer).zip(&theirs.moves).all(|(a, b)| a == b)
    }

    /// Whether the subscripts differ only by what no loop of the file changes.
    fn is_parallel(&self, theirs: &Pattern, outer: usize) -> bool {
        let is_parallel = |(a, b): (&Aff, &Aff)| {
            let levels = 0..theirs.moves.len().max(self.moves.len().saturating_sub(outer));
            levels
                .into_iter()
                .all(|k| a.dimension_coefficient(outer + k) == b.dimension_coefficient(k))
        };
        !self.subscripts.is_empty()
            && self.subscripts.len() == theirs.subscripts.len()
            && self.subscripts.iter().zip(&theirs.subscripts).all(is_parallel)
    }
}

/// Each of the file's accesses counts with its best counterpart, and a write twice. Of those that
/// have no counterpart in their array and direction, only the best counts.
pub(super) fn of_statements(
    ours: &source::Statement,
    theirs: &file::Statement,
    outer: usize,
) -> i64 {
    let (mut sure, mut doubtful) = (0, 0);
    for file::Access { pattern, .. } in &theirs.accesses {
        let best =
            ours.patterns.iter().flatten().map(|it| it.likeness(pattern, outer)).max().unwrap_or(0);
        let weighted = if pattern.is_write { 2 * best } else { best };
        match best >= SURE {
            true => sure += weighted,
            false => doubtful = doubtful.max(weighted),
        }
    }
    sure + doubtful
}

/// Whether two of their accesses go through one array in the same way.
pub(super) fn share_access(
    ours: &source::Statement,
    theirs: &file::Statement,
    outer: usize,
) -> bool {
    let is_shared = |a: &Pattern, b: &Pattern| {
        a.is_parallel(b, outer) && (b.name.is_empty() || a.name == b.name)
    };
    ours.patterns.iter().flatten().any(|a| theirs.accesses.iter().any(|b| is_shared(a, &b.pattern)))
}

/// The number of signs that a file describes another SCoP: accesses that either side lacks.
pub(super) fn misfit(subject: &Subject, source: &Source, file: &File, outer: usize) -> usize {
    let ours = source.statements.iter().flat_map(|it| &it.patterns).filter(|it| !it[0].is_scalar);
    let theirs: Vec<&Pattern> =
        file.accesses().map(|it| &it.pattern).filter(|it| !it.is_scalar).collect();
    let is_like = |forms: &[Pattern; 2], theirs: &Pattern| {
        forms.iter().any(|it| it.is_write == theirs.is_write && it.is_parallel(theirs, outer))
    };
    let is_written = |name| file.accesses().any(|it| it.pattern.is_write && it.array() == name);
    let lists_outer_variable = file.accesses().any(|it| {
        it.pattern.is_scalar && !it.array().ends_with("__phi") && !is_written(it.array())
    });
    let reads_outer_variable = subject.statements.iter().any(|it| it.reads_outer_variable);
    ours.clone().filter(|a| !theirs.iter().any(|b| is_like(a, b))).count()
        + theirs.iter().filter(|b| !ours.clone().any(|a| is_like(a, b))).count()
        + usize::from(lists_outer_variable != reads_outer_variable)
}
