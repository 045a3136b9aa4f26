//! Turns what the builder has recorded for a region into a [`Scop`].

mod arrays;
mod axes;
mod elements;
mod fields;
mod footprint;
mod grouping;
mod inspectors;
mod labels;
mod overlap;
mod preloads;
mod rows;
mod spared;
mod walks;
mod widths;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use scoplab_ir::visit::Visitor;
use scoplab_ir::{Expr, Label, Place, PlaceKind, Program, Span, Statement, StatementKind, print};
use scoplab_lean::LeanCollect;
use scoplab_polyhedral::model::{self, LoopId, Model};
use scoplab_presburger::{Aff, Constraint, Name, Set, Tuple};

use self::arrays::Arrays;
use self::labels::Labels;
use crate::assumption::{Assumed, Footprint, Test};
use crate::build::{Builder, Outcome, Progress, Unit, escaping_jumps};
use crate::code::Operand;
use crate::function::Live;
use crate::function::syntax::{Places, for_each_statement, loop_depth};
use crate::glossary::definitions;
use crate::invariant::{InvariantId, Invariants, PARAMETER_LIMIT};
use crate::lower::{drop_widenings, within_limit};
use crate::scop::{Preload, Site, StatementBody, Surroundings};
use crate::symbolic::Object;

use crate::tidy::tidy;
use crate::{Assumption, AssumptionKind, Scop};

/// The SCoP of some statements, and the label of each of its loops.
pub fn assemble<'a>(
    mut builder: Builder<'a>,
    progress: Progress,
    region: &'a [Statement],
    site: Site,
) -> Outcome<'a, (Scop, Vec<Label>)> {
    let function = builder.function;
    let span = region_span(region);
    let exits = builder.close(progress, span)?;
    let headers: Vec<Span> = builder.record.loops.iter().map(|(_, found)| found.header).collect();
    let source_labels = Labels::new(function.body, &headers);
    let mut units = running_units(&mut builder)?;
    widths::unify(&mut builder, &mut units);
    walks::split_into_rows(&mut builder, &mut units)?;
    let mut statements = grouping::statements(function, &source_labels, units);
    let object_names = read_outer_variables(&builder, &mut statements);
    let touches_thread_local = touches_thread_local(function.program, region, object_names.keys());
    let occurrences = arrays::occurrences(&builder, &statements);
    rows::check_names(&builder, &occurrences)?;
    let live_after = live_after(&builder, region);
    let Arrays { arrays, has_lost_rows, obstacle } =
        arrays::arrays(&mut builder, &mut statements, &occurrences, &live_after)?;
    let overlap = overlap::assume_apart(&mut builder, &statements, &occurrences)?;
    let preloads = preloads::preloads(&builder, &statements, &occurrences)?;
    tighten(&mut builder.record.assumptions);
    let mut assumptions = shown_assumptions(&builder, &overlap.footprints, &preloads, span);
    assumptions.extend(overlap.inspection.assumptions());

    let Builder { invariants, record, locals, .. } = builder;
    let (labels, mut loops): (Vec<_>, Vec<_>) = record.loops.into_iter().unzip();
    let used: BTreeSet<InvariantId> =
        preloads.iter().map(|preload| preload.invariant).lean_collect();
    let integers = used
        .iter()
        .map(|&id| &invariants.all[id])
        .filter(|invariant| !invariant.definition.ty.is_pointer());
    let parameters: Vec<Name> = integers.map(|invariant| invariant.name.clone()).collect();
    let mut model = Model {
        context: context(&parameters, &invariants, record.facts),
        parameters,
        arrays: arrays.iter().map(|(array, _)| array.clone()).collect(),
        statements: Vec::new(),
        schedule: Default::default(),
    };
    let mut bodies = Vec::new();
    let names = source_labels.names(&statements);
    for (Unit { mut code, domain, loops: nest, span, .. }, name) in
        statements.into_iter().zip(names)
    {
        let mut iterators: Vec<String> = Vec::new();
        for &LoopId(id) in &nest {
            loops[id].iterator = invariants.names.unused(&loops[id].iterator, &iterators);
            iterators.push(loops[id].iterator.clone());
        }
        let domain = domain.with_tuple(Tuple::named(&name, iterators)).drop_unused_parameters();
        let ordered: Vec<&Name> =
            model.parameters.iter().filter(|name| domain.parameters().contains(name)).collect();
        let domain = domain.with_parameters(ordered);
        model.statements.push(model::Statement {
            domain,
            loops: nest,
            accesses: Vec::new(),
            work: Default::default(),
            is_border: false,
        });
        tidy(&mut code);
        bodies.push(StatementBody { code, span });
    }
    let locals = locals
        .into_iter()
        .map(|(id, local)| (id, (function.body.variables[id].clone(), local.extents)));
    let surroundings = Surroundings {
        options: *function.options,
        records: Program { records: function.program.records.clone(), ..Program::default() },
        invariants,
        preloads,
        tests: record.assumptions,
        footprints: overlap.footprints,
        inspection: overlap.inspection,
        locals: locals.lean_collect(),
        object_names,
        labels: source_labels.reserved(),
        exits,
    };
    let mut scop = Scop {
        function: function.id,
        touches_thread_local,
        span,
        max_depth: region.iter().map(loop_depth).max().unwrap_or(0),
        model,
        loops,
        assumptions,
        apart: overlap.pairs,
        glossary: Vec::new(),
        obstacle: overlap.obstacle.or(obstacle),
        bodies,
        storage: arrays.into_iter().map(|(_, storage)| storage).collect(),
        site,
        holds_scop: false,
        has_lost_rows,
        added_tests: Vec::new(),
        threshold: None,
        surroundings: Rc::new(surroundings),
    };
    scop.glossary = definitions(function, &scop);
    scop.model.statement_ids().try_for_each(|id| scop.describe(id))?;
    scop.describe_order();
    spared::mark(&mut scop, |variable| function.facts[variable].is_exposed);
    Ok((scop, labels))
}

fn region_span(region: &[Statement]) -> Span {
    let acts = |statement: &&Statement| {
        !matches!(statement.kind, StatementKind::Declare(_) | StatementKind::Pragma(_))
    };
    region
        .iter()
        .filter(acts)
        .map(|statement| statement.span)
        .reduce(Span::to)
        .unwrap_or(region[0].span)
}

/// What is live wherever the region may lead.
fn live_after(builder: &Builder, region: &[Statement]) -> Live {
    let liveness = &builder.function.liveness;
    let mut live = region.last().map(|last| liveness.after(last).clone()).unwrap_or_default();
    let exits = escaping_jumps(region);
    for statement in region.iter().filter(|_| !exits.is_empty()) {
        for_each_statement(statement, &mut |inner| {
            if matches!(inner.kind, StatementKind::Break(_) | StatementKind::Continue(_)) {
                live.add(liveness.before(inner));
            }
        });
    }
    live
}

fn running_units<'a>(builder: &mut Builder<'a>) -> Outcome<'a, Vec<Unit<'a>>> {
    let mut running = Vec::new();
    for run in
        std::mem::take(&mut builder.record.units).chunk_by(|a, b| Rc::ptr_eq(&a.domain, &b.domain))
    {
        if !run[0].domain.is_empty()? {
            running.extend_from_slice(run);
        }
    }
    Ok(running)
}

/// Takes the variables that are only read out of the model. Returns the names that code needs.
fn read_outer_variables(builder: &Builder, statements: &mut [Unit]) -> BTreeMap<Object, String> {
    let references = statements.iter().flat_map(|statement| statement.code.references());
    let written: BTreeSet<Object> = references
        .filter(|(used, _)| used.is_write)
        .map(|(_, reference)| reference.address.object.clone())
        .lean_collect();
    let mut names = BTreeMap::new();
    for operand in statements.iter_mut().flat_map(|statement| statement.code.operands.values_mut())
    {
        let address = match operand {
            Operand::Memory(reference) => &reference.address,
            Operand::Pointer(address) => address,
            _ => continue,
        };
        names.entry(address.object.clone()).or_insert_with_key(|object| builder.name_of(object));
        if let (Object::Variable(id), []) = (&address.object, &address.path[..])
            && !written.contains(&address.object)
            && !builder.function.facts[*id].is_exposed
            && !builder.locals.contains_key(id)
        {
            *operand = Operand::Outer(*id);
        }
    }
    names
}

/// The objects also tell of those that the region reaches through a pointer of known value.
fn touches_thread_local<'a>(
    program: &Program,
    region: &[Statement],
    mut objects: impl Iterator<Item = &'a Object>,
) -> bool {
    let is_own = |id| program.globals[id].attributes.thread_local;
    let mut found = objects.any(|object| matches!(*object, Object::Global(id) if is_own(id)));
    let mut places =
        Places(|place: &Place| found |= matches!(place.kind, PlaceKind::Global(id) if is_own(id)));
    region.iter().for_each(|statement| places.statement(statement));
    found
}

/// Of two bounds on one expression, such as `n <= 71` and `n <= 70`, the stricter replaces both.
fn tighten(tests: &mut [Assumed]) {
    fn bound(test: &mut Test) -> Option<&mut Aff> {
        let Test::Never(alternatives) = test else { return None };
        let [alternative] = &mut alternatives[..] else { return None };
        let [Constraint { expression, is_equality: false }] = &mut alternative[..] else {
            return None;
        };
        Some(expression)
    }
    let mut strictest: BTreeMap<Aff, Aff> = BTreeMap::new();
    for violated in tests.iter_mut().filter_map(|assumed| bound(&mut assumed.test)) {
        let known = strictest
            .entry(&*violated - violated.constant_term())
            .or_insert_with(|| violated.clone());
        if known.constant_term() < violated.constant_term() {
            *known = violated.clone();
        }
    }
    for violated in tests.iter_mut().filter_map(|assumed| bound(&mut assumed.test)) {
        *violated = strictest[&(&*violated - violated.constant_term())].clone();
    }
}

/// The lower bounds on parameters. An upper bound
/// would only mislead the scheduler into taking long distances for short ones.
fn context(parameters: &[Name], invariants: &Invariants, mut facts: Vec<Constraint>) -> Set {
    let unsigned = parameters.iter().filter(|name| invariants.named(name).range().0 == 0);
    facts.retain(|fact| {
        let aff = &fact.expression;
        !aff.has_floors()
            && aff.constant_term().abs() < 1 << 20
            && aff.parameter_terms().all(|(_, factor)| factor.is_positive())
    });
    facts.extend(unsigned.map(|name| Constraint::non_negative(Aff::parameter(name))));
    Set::from_constraints(Tuple::none(), facts).with_parameters(parameters)
}

fn shown_assumptions(
    builder: &Builder,
    footprints: &[Footprint],
    preloads: &[Preload],
    span: Span,
) -> Vec<Assumption> {
    let (entry, function) = (builder.at_entry(), builder.function);
    let text = |expr: &Expr| print::expr(function.program, function.body, expr);
    let formula = |expr: &Expr| format!("`{}`", function.spell(expr));
    let mut shown = Vec::new();
    for assumed in &builder.record.assumptions {
        let condition = entry.lower(assumed.span, |lowering| {
            let mut test = assumed
                .test
                .lower(lowering, &|position, is_end| footprints[position].edge(lowering, is_end));
            drop_widenings(&mut test);
            test
        });
        let claim = match assumed.test {
            Test::Apart(a, b) => {
                let [a, b] = [a, b].map(|position| builder.spell(&footprints[position].object));
                format!("`{a}` and `{b}` do not overlap")
            }
            Test::Holds(_, ref entries) => format!(
                "`{}` has the values of its initializer",
                builder.spell(&entries[0].0.object)
            ),
            _ => formula(&condition),
        };
        shown.push(Assumption {
            kind: assumed.kind,
            condition: text(&condition),
            claim,
            span: assumed.span,
        });
    }
    let used: BTreeSet<InvariantId> =
        preloads.iter().map(|preload| preload.invariant).lean_collect();
    for invariant in used.iter().map(|&id| &builder.invariants.all[id]) {
        if let Some(mut test) = within_limit(invariant.definition.clone(), PARAMETER_LIMIT) {
            drop_widenings(&mut test);
            shown.push(Assumption {
                kind: AssumptionKind::NoOverflow,
                condition: text(&test),
                claim: formula(&test),
                span,
            });
        }
    }
    let mut seen = BTreeSet::new();
    shown.retain(|assumption| seen.insert(assumption.condition.clone()));
    shown
}
