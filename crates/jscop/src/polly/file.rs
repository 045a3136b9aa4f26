//! The sets and maps of one of Polly's files.

use scoplab_presburger::{Aff, Kind, Map, Relation, Set, Tuple};

use super::likeness::{Pattern, formulas_of};
use crate::Subject;
use crate::document::{self, Attempt, Document, Text};

/// Ends the name of a parameter of the file that need not be the model's of that name.
const UNKNOWN: char = '?';

pub(super) struct File<'a> {
    pub document: &'a Document,
    pub context: Set,
    /// Without the copies that Polly has added.
    pub statements: Vec<Statement<'a>>,
}

/// Its instances have an anonymous tuple.
pub(super) struct Statement<'a> {
    pub entry: &'a document::Statement,
    /// As the file names it.
    pub tuple: Tuple,
    pub domain: Set,
    pub time: Map,
    /// The formulas of its time, where one holds for all instances.
    formulas: Vec<Aff>,
    pub accesses: Vec<Access<'a>>,
}

pub(super) struct Access<'a> {
    pub text: &'a Text,
    pub relation: Map,
    pub pattern: Pattern,
}

pub(super) fn is_copy(statement: &document::Statement) -> bool {
    statement.name.value.starts_with("CopyStmt_")
}

pub(super) fn is_unknown(parameter: &str) -> bool {
    parameter.ends_with(UNKNOWN)
}

/// As the file spells it.
pub(super) fn spelling(parameter: &str) -> &str {
    parameter.trim_end_matches(UNKNOWN)
}

impl<'a> File<'a> {
    pub fn read(subject: &Subject, document: &'a Document) -> Attempt<File<'a>> {
        let context = marked(subject, document.parameter_set()?);
        let own = document.statements.iter().filter(|entry| !is_copy(entry));
        let statements =
            own.map(|entry| Statement::read(subject, entry)).collect::<Attempt<_>>()?;
        Ok(File { document, context, statements })
    }

    /// Whether a statement only stores what deeper ones have computed, as one does that LLVM has sunk
    /// out of a loop.
    pub fn stores_result_of_loop(&self, statement: &Statement) -> bool {
        let deeper = self.statements.iter().filter(|it| it.depth() > statement.depth());
        let results = deeper.flat_map(|it| &it.accesses).filter(|it| it.pattern.is_write);
        let reads = || statement.accesses.iter().filter(|it| !it.pattern.is_write);
        let is_result = |read: &Access| results.clone().any(|it| it.array() == read.array());
        reads().any(is_result) && reads().all(|it| it.pattern.is_scalar)
    }

    pub fn accesses(&self) -> impl Iterator<Item = &Access<'a>> {
        self.statements.iter().flat_map(|statement| &statement.accesses)
    }
}

impl<'a> Statement<'a> {
    fn read(subject: &Subject, entry: &'a document::Statement) -> Attempt<Statement<'a>> {
        let domain: Set = entry.domain.notation()?;
        let tuple = domain.tuple().clone();
        if tuple.is_none() {
            return entry.domain.fault("expected the instances of a statement");
        }
        let instances = Tuple::anonymous(tuple.len());
        let map = |text: &Text| {
            let map: Map = text.notation()?;
            text.expect_map_from(&tuple, &map)?;
            Ok(marked(subject, map).with_domain_tuple(instances.clone()))
        };
        let mut accesses = Vec::new();
        for document::Access { kind, relation: text } in &entry.accesses {
            if !["read", "write"].contains(&kind.value.as_str()) {
                return kind.fault("expected `read` or `write`");
            }
            let relation = map(text)?;
            let name = relation.range_tuple().name().and_then(|it| it.strip_prefix("MemRef_"));
            let pattern = Pattern::of(kind.value == "write", name.unwrap_or_default(), &relation);
            accesses.push(Access { text, pattern: text.blame(pattern)?, relation });
        }
        let time = map(&entry.schedule)?;
        let time = time.with_range_tuple(Tuple::anonymous(time.range_tuple().len()));
        let domain = marked(subject, domain).with_tuple(instances);
        let formulas = entry.schedule.blame(formulas_of(&time))?;
        Ok(Statement { entry, tuple, domain, time, formulas, accesses })
    }

    pub fn depth(&self) -> usize {
        self.tuple.len()
    }

    /// The first dimensions of time in which two statements have the same formulas.
    pub fn common_time(&self, other: &Statement) -> &[Aff] {
        let pairs = self.formulas.iter().zip(&other.formulas);
        &self.formulas[..pairs.take_while(|(a, b)| a == b).count()]
    }

    /// The number of loops that the file's schedule has around both.
    pub fn common_loops(&self, other: &Statement) -> usize {
        let time = self.common_time(other);
        (0..self.depth())
            .filter(|&level| time.iter().any(|it| it.involves_dimension(level)))
            .count()
    }

    pub fn writes_array(&self) -> bool {
        self.accesses.iter().any(|access| access.pattern.is_write && !access.pattern.is_scalar)
    }
}

impl Access<'_> {
    /// `MemRef_A`.
    pub fn array(&self) -> &str {
        self.relation.range_tuple().name().unwrap_or_default()
    }
}

fn marked<K: Kind>(subject: &Subject, relation: Relation<K>) -> Relation<K> {
    let unknown =
        relation.parameters().iter().filter(|it| !subject.literal_parameters.contains(it));
    unknown
        .fold(relation.clone(), |all, name| all.rename_parameter(name, &format!("{name}{UNKNOWN}")))
}
