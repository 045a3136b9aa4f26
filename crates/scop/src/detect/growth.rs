//! Grows a region over its neighbours for as long as its model does not suffer.

use std::ops::Range;

use scoplab_ir::visit::Visitor;
use scoplab_ir::{BinaryOp, Block, Expr, ExprKind, Label, Span, Statement};
use scoplab_presburger::budget;

use super::Detector;
use crate::assemble::assemble;
use crate::build::{Builder, Clobbered, Failure, Outcome, Progress, ReadSite};
use crate::code::{Elements, Operand};
use crate::function::syntax::{Expressions, as_loop, for_each_statement, has_loop};
use crate::invariant::MAX_INVARIANTS;
use crate::scop::Site;
use crate::{AssumptionKind, Rejection, RejectionKind, Scop};

/// The steps that modelling may take for each statement at the top of a region.
const STEPS_PER_STATEMENT: u64 = 30_000_000;
/// Those for the arrays and the run-time check of a small region. Hard ones are tried in several sizes.
const ASSEMBLY_STEPS: u64 = 6_000_000;

/// The check for overlap compares every two pointers, so a region with more stops growing.
const MAX_POINTERS: usize = 20;

/// The search for dependences compares every two accesses.
const MAX_ACCESSES: usize = 3000;

/// A region takes the values that it computes before its loops as formulas, which its check evaluates
/// once for each parameter. Inside a loop, more divisions than this cost more than the formulas gain.
const MOST_DIVISIONS: usize = 4;

pub enum Growth {
    Region(Box<Scop>, Vec<Label>),
    /// The statements before this one hold no loop, and it does not fit after them.
    Restart(usize),
    /// The first statement fits no region.
    Rejected(Rejection),
}

impl<'a> Detector<'_, 'a> {
    /// The largest region that starts where the range does.
    pub(super) fn grow(&self, block: &'a Block, mut range: Range<usize>) -> Growth {
        let mut clobbered = Clobbered::new();
        loop {
            let failure = match self.model(block, &mut range, &clobbered) {
                Ok(Growth::Region(scop, labels)) => match self.flaw(&scop) {
                    Some(flaw) if self.is_in_flawed || smaller(block, &range).is_some() => flaw,
                    _ if scop.has_lost_rows
                        && let Some(half) = first_nests(block, &range) =>
                    {
                        (range, clobbered) = (half, Clobbered::new());
                        continue;
                    }
                    _ if scop.is_nested()
                        && divisions(&scop) > MOST_DIVISIONS
                        && let Some(start) =
                            start_of_nest(block, &range).filter(|&it| it > range.start) =>
                    {
                        return Growth::Restart(start);
                    }
                    _ => return Growth::Region(scop, labels),
                },
                Ok(growth) => return growth,
                Err(Ok(more)) => {
                    // Giving up a variable would cost every nest its parameter.
                    let is_variable = |site: &ReadSite| matches!(site, ReadSite::Variable(_));
                    match smaller(block, &range)
                        .filter(|part| part.start == range.start && more.iter().any(is_variable))
                    {
                        Some(part) => range = part,
                        None => clobbered.extend(more),
                    }
                    continue;
                }
                Err(Err(rejection)) => rejection,
            };
            match smaller(block, &range) {
                Some(part) if part.start == range.start => {
                    (range, clobbered) = (part, Clobbered::new())
                }
                Some(part) => return Growth::Restart(part.start),
                None => {
                    let nest = range.clone().find(|&position| has_loop(&block[position]));
                    return nest
                        .filter(|&nest| nest > range.start)
                        .map_or(Growth::Rejected(failure), Growth::Restart);
                }
            }
        }
    }

    /// Why the loops inside a SCoP may have better models of their own.
    pub(super) fn flaw(&self, scop: &Scop) -> Option<Rejection> {
        let references = scop.bodies.iter().flat_map(|body| body.code.references());
        // Inside a loop with a run-time step, its iterator is a parameter, which any subscript can hold.
        let has_step = scop.assumptions.iter().any(|it| it.kind == AssumptionKind::Step);
        let mut guesses = references.filter(|(used, access)| {
            (used.is_write || has_step) && matches!(access.elements, Elements::Approximate(_))
        });
        let guess = guesses.next().filter(|_| self.is_in_flawed || scop.max_depth > 1);
        let guess = guess.map(|(used, access)| {
            let verb = if used.is_write { "written" } else { "read" };
            let message = format!("the subscript is not affine, so any element may be {verb}");
            Rejection::new(RejectionKind::Subscript, access.span, message)
        });
        let inspected = scop.surroundings.inspection.inspected.first().map(|(_, span)| {
    let message = "this access has no known bounds, so a check for overlap must run its subscripts first";
    Rejection::new(RejectionKind::Overlap, *span, message)
});
        scop.obstacle.clone().or(guess).or(inspected)
    }

    /// Cuts the range before the first statement that does not fit, and models the rest.
    fn model(
        &self,
        block: &'a Block,
        range: &mut Range<usize>,
        clobbered: &Clobbered,
    ) -> Result<Growth, Result<Clobbered, Rejection>> {
        let mut builder = Builder::new(self.function, clobbered);
        let mut progress = Progress::start();
        for position in range.clone() {
            let (mark, old) = (builder.mark(), builder.record.approximations.len());
            let old_loops = builder.record.loops.len();
            let added = add(&mut builder, &block[position], progress.clone());
            if let Some(message) = excess(&builder) {
                if position == range.start {
                    let span = header(&block[position]);
                    let rejection = Rejection::new(RejectionKind::TooComplex, span, message);
                    return Ok(Growth::Rejected(rejection));
                }
                // Rolling back would keep the invariants.
                range.end = position;
                return self.model(block, range, clobbered);
            }
            let approximations = builder.record.approximations.len() - old;
            // A nest with an opaque loop is seldom transformed, and must not hold others back.
            let mut loops = 0;
            for_each_statement(&block[position], &mut |inner| {
                loops += usize::from(as_loop(inner).is_some())
            });
            let hides_loops = builder.record.loops.len() - old_loops < loops;
            let fits = position == range.start
                || approximations == 0
                || !(hides_loops && old_loops > 0
                    || self.is_better_alone(block, position, approximations));
            match added {
                Ok(next) if fits => {
                    progress = next;
                    if hides_loops
                        || pointers(&builder) > MAX_POINTERS
                            && builder.record.loops.len() > old_loops
                    {
                        range.end = position + 1;
                        break;
                    }
                }
                Err(failure) if position == range.start => {
                    return Ok(Growth::Rejected(
                        failure.into_rejection(self.function, header(&block[position])),
                    ));
                }
                _ => {
                    builder.roll_back(mark);
                    range.end = position;
                    break;
                }
            }
        }
        let region = &block[range.clone()];
        let Some(nest) = region.iter().find(|statement| has_loop(statement)) else {
            return Ok(Growth::Restart(range.end));
        };
        let site = Site { path: self.path.clone(), statements: range.clone() };
        let steps = budget::scaled(ASSEMBLY_STEPS, builder.record.units.len());
        match budget::limit(steps, || assemble(builder, progress, region, site)) {
            Ok((scop, labels)) => Ok(Growth::Region(Box::new(scop), labels)),
            Err(Failure::Clobbered(more)) => Err(Ok(more)),
            Err(failure) => Err(Err(failure.into_rejection(self.function, header(nest)))),
        }
    }

    /// Whether a nest has a more exact model if what comes before it gives it parameters.
    fn is_better_alone(&self, block: &'a Block, position: usize, approximations: usize) -> bool {
        let clobbered = Clobbered::new();
        let mut builder = Builder::new(self.function, &clobbered);
        has_loop(&block[position])
            && add(&mut builder, &block[position], Progress::start()).is_ok()
            && builder.record.approximations.len() < approximations
    }
}

fn add<'a>(
    builder: &mut Builder<'a>,
    statement: &'a Statement,
    progress: Progress,
) -> Outcome<'a, Progress> {
    budget::limit(STEPS_PER_STATEMENT, || builder.add(statement, progress))
}

/// What a region has too much of.
fn excess(builder: &Builder) -> Option<String> {
    if builder.invariants.all.len() > MAX_INVARIANTS {
        return Some(format!("this uses more than {MAX_INVARIANTS} values from outside"));
    }
    let operands = builder.record.units.iter().flat_map(|unit| unit.code.operands.values());
    (operands.filter(|operand| matches!(operand, Operand::Memory(_))).count() > MAX_ACCESSES)
        .then(|| format!("this has more than {MAX_ACCESSES} reads and writes"))
}

fn pointers(builder: &Builder) -> usize {
    builder.invariants.all.values().filter(|invariant| invariant.definition.ty.is_pointer()).count()
}

fn header(statement: &Statement) -> Span {
    as_loop(statement).map_or(statement.span, |found| found.header)
}

/// The part of a region with the first half of its nests, if it has several.
fn first_nests(block: &Block, range: &Range<usize>) -> Option<Range<usize>> {
    let nests: Vec<usize> = range.clone().filter(|&position| has_loop(&block[position])).collect();
    Some(range.start..nests[(nests.len() / 2).checked_sub(1)?] + 1)
}

/// The first nest, or the start of its `for` loop.
fn start_of_nest(block: &Block, range: &Range<usize>) -> Option<usize> {
    let nest = range.clone().find(|&position| has_loop(&block[position]))?;
    (range.start..nest).find(|&it| block[nest].span.contains(block[it].span)).or(Some(nest))
}

/// Those by variables, in the formulas for its invariants.
fn divisions(scop: &Scop) -> usize {
    let (surroundings, mut count) = (&scop.surroundings, 0);
    let mut counter = Expressions(|expr: &Expr| {
        let ExprKind::Binary(BinaryOp::Divide | BinaryOp::Remainder, _, divisor) = &expr.kind
        else {
            return;
        };
        count += usize::from(divisor.as_int().is_none());
    });
    for preload in &surroundings.preloads {
        counter.expr(&surroundings.invariants.all[preload.invariant].definition);
    }
    count
}

/// The next region to try: fewer nests, then nothing after the only one, then nothing before it
/// but the start of a `for` loop.
fn smaller(block: &Block, range: &Range<usize>) -> Option<Range<usize>> {
    let nest = range.clone().find(|&position| has_loop(&block[position]))?;
    let start = start_of_nest(block, range)?;
    let part = first_nests(block, range).unwrap_or_else(|| match nest + 1 < range.end {
        true => range.start..nest + 1,
        false => start..nest + 1,
    });
    (part != *range).then_some(part)
}
