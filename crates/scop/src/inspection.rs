//! The part of a run-time check that runs loops: over the rows of tables of pointers, and over the
//! subscripts that no formula bounds (the inspector of Saltz et al.). Both give ranges of addresses.

use scoplab_ir::{Span, Type, VarId};
use scoplab_polyhedral::ast::{self, Node};
use scoplab_polyhedral::generate;
use scoplab_presburger::{Aff, Result, Set, Tuple};

use crate::assumption::Footprint;
use crate::code::{Code, Elements, Reference, Use};
use crate::hull::{Hull, Ranges};
use crate::symbolic::{Address, Size};
use crate::{Assumption, AssumptionKind, Scop};

/// Sorting the rows of small matrices takes as long as this many instances of a statement.
pub const LEAST_INSTANCES: i64 = 4096;

#[derive(Debug, Default)]
pub struct Inspection {
    pub rows: Vec<Rows>,
    /// For each extent that inspectors find: the footprint of the object's other accesses, and the
    /// first access without bounds.
    pub inspected: Vec<(Option<usize>, Span)>,
    pub inspectors: Vec<Inspector>,
    /// Those that must be apart, where neither is rows.
    pub pairs: Vec<([Part; 2], Span)>,
    /// Rows, and all that may overlap with some. No written range may meet another.
    pub sorted: Vec<(Part, Span)>,
}

/// The bytes of an object that a SCoP may touch, by a position among those of its kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    Footprint(usize),
    Inspected(usize),
    Rows(usize),
}

#[derive(Clone, Debug)]
pub struct Part {
    pub extent: Extent,
    pub is_written: bool,
    /// As the source spells it.
    pub name: String,
}

/// The rows of a table that a SCoP may touch.
#[derive(Debug)]
pub struct Rows {
    /// Has an instance for each, whose iterators are its subscripts in the table.
    pub scan: Vec<Node>,
    /// The form of the addresses of the pointers.
    pub entry: Address,
    pub pointer: Type,
    /// From the start of a row, in terms of [`row_parameter`]s, since rows may differ in length.
    pub footprint: Footprint,
}

/// A statement without its effects, which only notes the lowest and highest of some addresses.
#[derive(Debug)]
pub struct Inspector {
    /// The instances among which those lie.
    pub scan: Vec<Node>,
    pub code: Code,
    /// For each extent, its position and the operands that stand for its start and its end.
    pub results: Vec<(usize, [VarId; 2])>,
    /// For each loop around the statement, whether it runs all the iterations.
    pub repeats: Vec<bool>,
}

/// The instances that the loops must have for the check to pay.
#[derive(Clone, Debug)]
pub struct Threshold {
    pub per_row: i64,
    /// For some statements, the first value of each iterator and the one after its last.
    pub boxes: Vec<Vec<[ast::Expr; 2]>>,
}

/// No invariant has such a name.
pub fn row_parameter(position: usize) -> String {
    format!("'{position}")
}

pub fn is_row_parameter(name: &str) -> bool {
    name.starts_with('\'')
}

/// Loops that visit each point of a set once.
pub fn scan(points: &Set) -> Result<Vec<Node>> {
    let points = points.with_tuple(Tuple::anonymous(points.tuple().len()).with_name("S"));
    Ok(generate::scan(&points.identity().into())?.1.body)
}

impl Inspection {
    pub fn is_empty(&self) -> bool {
        self.pairs.is_empty() && self.sorted.is_empty()
    }

    pub fn require_apart(&mut self, parts: [Part; 2], span: Span) {
        if !parts.iter().any(|part| matches!(part.extent, Extent::Rows(_))) {
            return self.pairs.push((parts, span));
        }
        for part in parts {
            if self.sorted.iter().all(|(known, _)| known.extent != part.extent) {
                self.sorted.push((part, span));
            }
        }
    }

    pub fn assumptions(&self) -> Vec<Assumption> {
        let assumption = |parts: Vec<&Part>, claim: String, span| {
            let names: Vec<&str> = parts.iter().map(|part| part.name.as_str()).collect();
            let condition = format!("apart({})", names.join(", "));
            Assumption { kind: AssumptionKind::NoOverlap, condition, claim, span }
        };
        let pair = |([a, b], span): &([Part; 2], Span)| {
            let claim = format!(
                "{} and {} do not overlap, at the subscripts that a first pass finds",
                described(&a.name),
                described(&b.name)
            );
            assumption(vec![a, b], claim, *span)
        };
        let mut all: Vec<Assumption> = self.pairs.iter().map(pair).collect();
        for (part, span) in self.sorted.iter().filter(|(part, _)| part.is_written) {
            let claim = match part.extent {
                Extent::Rows(_) => format!(
                    "{} overlap neither with each other nor with anything else that is used",
                    described(&part.name)
                ),
                _ => format!("{} overlaps with no row that is used", described(&part.name)),
            };
            let others = self.sorted.iter().map(|it| &it.0).filter(|it| it.extent != part.extent);
            all.push(assumption([part].into_iter().chain(others).collect(), claim, *span));
        }
        all
    }
}

/// An object in a sentence, from its spelling.
pub fn described(name: &str) -> String {
    match name.strip_suffix("[]") {
        Some(table) => format!("the rows of `{}`", table.trim_end_matches("[]")),
        None => format!("`{name}`"),
    }
}

impl Scop {
    /// Whether its run-time check runs loops, so that it takes time even where nothing is gained.
    pub fn has_inspection(&self) -> bool {
        !self.surroundings.inspection.is_empty()
    }

    /// Whether it has a loop with bounds from memory that reads at subscripts from memory, and
    /// writes only where formulas say.
    pub fn has_sparse_rows(&self) -> bool {
        let is_guess = |(_, reference): &(Use, &Reference)| {
            matches!(reference.elements, Elements::Approximate(_))
        };
        let guesses = |id| self.code(id).references().into_iter().filter(is_guess);
        let mut statements = self.model.statement_ids();
        statements.clone().flat_map(guesses).all(|(used, _)| !used.is_write)
            && statements.any(|id| self.model[id].work.scalar_only && guesses(id).next().is_some())
    }

    /// Whether the innermost loop around some sparse rows takes the same way through them in each iteration,
    /// as over the columns of a dense matrix. The check is then short, and lets that loop run in lanes.
    pub fn shares_sparse_rows(&self) -> bool {
        let inspectors = &self.surroundings.inspection.inspectors;
        self.has_sparse_rows()
            && !inspectors.is_empty()
            && inspectors.iter().all(|it| it.repeats.last() == Some(&false))
    }

    /// Keeps the original loops at sizes where there are fewer instances than this for each row that
    /// the check would sort.
    pub fn require_instances(&mut self, per_row: i64) -> Result<()> {
        const MOST_STATEMENTS: usize = 4;
        if self.surroundings.inspection.sorted.is_empty() {
            return Ok(());
        }
        let depth = self.model.statements.iter().map(|it| it.depth()).max().unwrap_or(0);
        let mut boxes = Vec::new();
        for statement in
            self.model.statements.iter().filter(|it| it.depth() == depth).take(MOST_STATEMENTS)
        {
            let mut sides = Vec::new();
            for dimension in 0..depth {
                let (mut hull, iterator) =
                    (Hull::default(), vec![(Size::bytes(1), Aff::dimension(dimension))]);
                hull.cover(iterator, Vec::new(), &statement.domain, &mut Ranges::default())?;
                sides.extend(hull.terms.first().map(|term| [term.lower(), term.upper(1)]));
            }
            boxes.push(sides);
        }
        self.threshold = Some(Threshold { per_row, boxes });
        self.assumptions.push(Assumption {
            kind: AssumptionKind::EnoughWork,
            condition: format!("instances >= {per_row} * rows + {LEAST_INSTANCES}"),
            claim: format!(
                "the loops run {LEAST_INSTANCES} times, and {per_row} times more for each row"
            ),
            span: self.span,
        });
        Ok(())
    }
}
