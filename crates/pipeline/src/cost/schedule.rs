//! The cost of one SCoP in one order.

use scoplab_cost::counts::{self, Count, Unknown};
use scoplab_cost::layout::{self, Layout};
use scoplab_cost::traffic::{self, Nest};
use scoplab_cost::working_sets::{self, WorkingSet, traffic_formula};
use scoplab_polyhedral::ast::{Buffer, Expr};
use scoplab_polyhedral::model::{ArrayId, StatementId};
use scoplab_polyhedral::tree::ScheduleTree;
use scoplab_presburger::{Point, Tuple, budget};
use scoplab_scop::Scop;

use super::assembly::InnerLoop;
use super::figure::Unit;
use super::nest::Timed;
use crate::Session;
use crate::report::*;

/// For each of the counts of instances, the footprints, the traffic and the working sets.
const STEPS: u64 = 30_000_000;
/// A formula for the traffic is shown if its value is this close to the estimate.
const FORMULA_TOLERANCE: f64 = 0.2;

pub(super) struct Subject<'a> {
    pub session: &'a Session,
    pub machine: &'a CostMachine,
    pub scop: &'a Scop,
    pub tree: &'a ScheduleTree,
    /// Those that loop generation gave it.
    pub buffers: &'a [Buffer],
    pub inner_loops: &'a [InnerLoop],
    pub sizes: &'a Point,
    /// Otherwise only the time is asked for.
    pub wants_counts: bool,
}

impl Subject<'_> {
    pub fn cost(&self) -> ScheduleCost {
        let Subject { machine, sizes, tree, wants_counts, .. } = *self;
        let model = &self.scop.model;
        let instances = |id| counts::instances(model, id, sizes, wants_counts);
        let instances =
            budget::limit(STEPS, || Vec::from_iter(model.statement_ids().map(instances)));
        let caches = Vec::from_iter(machine.levels.iter().filter_map(|level| level.bytes));
        let layout = budget::limit(STEPS, || {
            Layout::new(model, sizes, machine.line_bytes, self.sized_buffers())
        });
        let layout = layout.as_ref().map_err(Clone::clone);
        let nests = layout
            .clone()
            .and_then(|it| budget::limit(STEPS, || traffic::estimate(it, tree, &caches)));
        let nests = nests.map_err(Unknown::from);
        let loops =
            layout.map(|it| budget::limit(STEPS, || working_sets::of(it, tree, wants_counts)));
        let (loops, has_all_loops) = loops.unwrap_or_default();
        let timed = |(position, statements): (usize, Vec<StatementId>)| {
            let misses = nests.as_ref().ok().map(|all| &all[position].misses[..]);
            Timed::new(self, statements, &instances, misses, &loops)
        };
        let timed = traffic::nests(tree, model.statement_ids()).into_iter().enumerate().map(timed);
        let timed: Vec<Timed> = timed.collect();
        let misses = |level: usize| {
            let of_nest = |nest: &Nest| nest.misses[level].iter().sum::<f64>();
            nests.as_ref().map(|all| all.iter().map(of_nest).sum::<f64>()).map_err(|why| *why)
        };
        let traffic = |(level, &bytes): (usize, &u32)| {
            let moved = misses(level).map(|lines| lines * f64::from(machine.line_bytes));
            let is_close =
                |value: f64| moved.is_ok_and(|it| (value - it).abs() <= FORMULA_TOLERANCE * it);
            let formula = has_all_loops.then(|| traffic_formula(&loops, bytes, sizes)).flatten();
            let formula = formula
                .filter(|(text, value)| is_close(*value) && text.contains(char::is_alphabetic));
            Figure { formula: formula.map(|it| it.0), ..Figure::estimate(moved, Unit::Byte) }
        };
        let time: Option<f64> = timed.iter().map(Timed::milliseconds).sum();
        let statement = |id: StatementId| StatementCost {
            name: model[id].name().into(),
            range: self.session.range(self.scop.statement_span(id)),
            instances: Figure::count(&instances[id.0], Unit::One),
            flops_per_instance: self.scop.arithmetic(id).floating,
        };
        ScheduleCost {
            statements: model.statement_ids().map(statement).collect(),
            flops: self.flops(&instances),
            arrays: if wants_counts { budget::limit(STEPS, || self.arrays()) } else { Vec::new() },
            loops: loops
                .iter()
                .map(|it| self.loop_cost(it))
                .chain((!has_all_loops).then(missing_loops))
                .collect(),
            traffic: caches.iter().enumerate().map(traffic).collect(),
            misses: (0..caches.len())
                .map(|level| Figure::estimate(misses(level), Unit::One))
                .collect(),
            milliseconds: Figure::estimate(
                time.ok_or(nests.as_ref().err().copied().unwrap_or(Unknown::OutOfSteps)),
                Unit::Millisecond,
            ),
            nests: timed.iter().filter(|it| it.has_loops()).map(Timed::report).collect(),
        }
    }

    /// Those of temporary arrays and of packed copies.
    fn sized_buffers(&self) -> Vec<layout::Buffer> {
        fn greatest(extent: &Expr, sizes: &Point) -> Option<i64> {
            match extent {
                Expr::Affine(aff) => aff.evaluate(sizes).ok()?.to_i64(),
                Expr::Min(all) => all.iter().filter_map(|it| greatest(it, sizes)).min(),
                Expr::Max(all) => all.iter().map(|it| greatest(it, sizes)).max()?,
                Expr::Select(_, a, b) => greatest(a, sizes).max(greatest(b, sizes)),
            }
        }
        let sized = |Buffer { array, reads, extents, .. }: &Buffer| {
            let elements: Option<f64> =
                extents.iter().map(|it| Some(greatest(it, self.sizes)? as f64)).product();
            Some(layout::Buffer { array: *array, reads: reads.clone(), elements: elements? })
        };
        self.buffers.iter().filter_map(sized).collect()
    }

    fn flops(&self, instances: &[Count]) -> Figure {
        let (mut sum, mut is_open_ended) = (Count::zero(&Tuple::none()), false);
        for (id, count) in self.scop.model.statement_ids().zip(instances) {
            let arithmetic = self.scop.arithmetic(id);
            sum.add(arithmetic.floating, count);
            sum.is_exact &= !arithmetic.is_conditional;
            is_open_ended |= arithmetic.is_open_ended;
        }
        if is_open_ended {
            Figure::unknown(Unknown::Unbounded)
        } else {
            Figure::count(&sum, Unit::One)
        }
    }

    fn arrays(&self) -> Vec<ArrayCost> {
        let model = &self.scop.model;
        let is_shown = |id: &ArrayId| {
            !model[*id].extents.is_empty() && model.accesses().any(|it| it.1.array == *id)
        };
        let array = |id: ArrayId| {
            let mut bytes = counts::footprint(model, id, self.sizes).times(model[id].element.bytes);
            bytes.is_exact &= !model[id].temporary;
            ArrayCost { name: model[id].name.clone(), footprint: Figure::count(&bytes, Unit::Byte) }
        };
        model.array_ids().filter(is_shown).map(array).collect()
    }

    fn loop_cost(&self, own: &WorkingSet) -> LoopCost {
        let place = own.place.iter().map(|(name, value)| format!("{name} = {value}"));
        let holds =
            |level: &&MemoryLevel| level.bytes.is_some_and(|it| own.line_bytes <= it.into());
        LoopCost {
            name: own.member.name.clone(),
            depth: own.depth as u32,
            is_tile: own.is_tile,
            statements: self.names(&own.statements),
            working_set: Figure::count(&own.bytes, Unit::Byte),
            at: Vec::from_iter(place).join(", "),
            fits: self.machine.levels.iter().find(holds).map(|level| level.name.clone()),
        }
    }

    pub fn names(&self, statements: &[StatementId]) -> Vec<String> {
        statements.iter().map(|&id| self.scop.model[id].name().into()).collect()
    }
}

fn missing_loops() -> LoopCost {
    LoopCost {
        name: "the other loops".into(),
        depth: 0,
        is_tile: false,
        statements: Vec::new(),
        working_set: Figure::unknown(Unknown::OutOfSteps),
        at: String::new(),
        fits: None,
    }
}
