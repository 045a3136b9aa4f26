//! The data that one run of each loop touches, in the middle of the loops around it.

use scoplab_polyhedral::model::{AccessId, ArrayId, StatementId};
use scoplab_polyhedral::tree::{Member, ScheduleTree};
use scoplab_presburger::{
    Aff, Constraint, Int, Map, Point, Polynomial, Rational, Result, Tuple, budget,
};

use crate::counts::{Count, touched};
use crate::formula;
use crate::layout::Layout;
use crate::region::{Node, Place, Region};

const FORMULA_STEPS: u64 = 200_000;

pub struct WorkingSet<'a> {
    pub member: &'a Member,
    /// The number of loops around it.
    pub depth: usize,
    /// It is the first loop inside a tile, so a run of it is the tile.
    pub is_tile: bool,
    pub statements: Vec<StatementId>,
    /// The names and values of the loops around it.
    pub place: Vec<(String, Int)>,
    pub bytes: Count,
    /// The bytes of the lines that those lie in, in a run and in one iteration.
    pub line_bytes: f64,
    pub iteration_bytes: f64,
    /// The arrays that it walks so that each iteration takes another line.
    pub strided: Vec<ArrayId>,
    pub is_innermost: bool,
    pub iterations: i64,
    /// Its iterations touch much of the same data.
    pub reuses: bool,
    /// From the loops around it to each array's elements, with the bytes that each costs in lines.
    elements: Vec<(Map, f64)>,
}

struct Walk<'a> {
    layout: &'a Layout<'a>,
    wants_formulas: bool,
    found: Vec<WorkingSet<'a>>,
    copied: Vec<AccessId>,
    place: Vec<(String, Int)>,
}

/// Each loop before those inside it, and whether the steps were enough for all. One that runs nothing
/// there is left out.
pub fn of<'a>(
    layout: &'a Layout,
    tree: &'a ScheduleTree,
    wants_formulas: bool,
) -> (Vec<WorkingSet<'a>>, bool) {
    let model = layout.model;
    let whole = |id: StatementId| {
        (id, model[id].domain.split(Tuple::anonymous(0), model[id].tuple().clone()))
    };
    let instances = Vec::from_iter(model.statement_ids().map(whole));
    let mut walk =
        Walk { layout, wants_formulas, found: Vec::new(), copied: Vec::new(), place: Vec::new() };
    let whole = Region::whole(model, layout.sizes);
    let is_complete =
        whole.and_then(|it| walk.visit(Place(tree, 0), &it, &instances, false)).is_ok();
    (walk.found, is_complete)
}

impl<'a> Walk<'a> {
    /// `instances` go from the loops around the place to what runs there.
    fn visit(
        &mut self,
        place: Place<'a>,
        region: &Region,
        instances: &[(StatementId, Map)],
        is_in_tile: bool,
    ) -> Result<()> {
        match place.node() {
            _ if region.is_empty() => {}
            Node::Leaf => {}
            Node::Pack(reads, body) => {
                self.copied.extend(reads);
                self.visit(body, region, instances, is_in_tile)?;
                self.copied.truncate(self.copied.len() - reads.len());
            }
            Node::Sequence(branches) => {
                for branch in branches {
                    let mut taking = Vec::new();
                    for (statement, map) in instances {
                        match branch.filter.get(statement) {
                            Some(Some(part)) => {
                                taking.push((*statement, map.intersect_range(part)?))
                            }
                            Some(None) => taking.push((*statement, map.clone())),
                            None => {}
                        }
                    }
                    self.visit(
                        Place(&branch.child, 0),
                        &region.taking(branch)?,
                        &taking,
                        is_in_tile,
                    )?;
                }
            }
            Node::Loop(member, body) => {
                let Some((first, last)) = region.range(member)? else { return Ok(()) };
                let (time, iteration) = region.iteration(member, first.midpoint(last), last)?;
                let position = self.found.len();
                let own = self.measure(member, region, &iteration, instances, last - first)?;
                self.found
                    .push(WorkingSet { is_tile: is_in_tile && member.tile_size.is_none(), ..own });
                let mut name = member.name.clone();
                while self.place.iter().any(|it| it.0 == name) {
                    name.push('\'');
                }
                let depth = self.place.len();
                let inner = |(statement, map): &(StatementId, Map)| {
                    let dimensions = (depth + 1..=map.dimension_count()).map(Aff::dimension);
                    let value = member.of(*statement).pullback(&Vec::from_iter(dimensions));
                    let mut wider = map.insert_inputs(depth, &Tuple::unnamed([&name]));
                    // A loop of one iteration would only lengthen the formulas.
                    if first == last {
                        wider = wider.fix_dimension(depth, first);
                    }
                    (
                        *statement,
                        wider.constrain(&Constraint::equal(&Aff::dimension(depth), &value)),
                    )
                };
                let inner = Vec::from_iter(instances.iter().map(inner));
                self.place.push((name, time.into()));
                self.visit(body, &iteration, &inner, member.tile_size.is_some())?;
                self.place.pop();
                self.found[position].is_innermost = self.found.len() == position + 1;
            }
        }
        Ok(())
    }

    fn measure(
        &self,
        member: &'a Member,
        region: &Region,
        iteration: &Region,
        instances: &[(StatementId, Map)],
        steps: i64,
    ) -> Result<WorkingSet<'a>> {
        let Layout { model, sizes, line_bytes, .. } = *self.layout;
        let point = Point {
            coordinates: self.place.iter().map(|it| it.1.clone()).collect(),
            ..sizes.clone()
        };
        let lines_of =
            |region| self.layout.lines(region, &self.copied).map(|it| self.layout.by_array(&it));
        let (lines, first) = (lines_of(region)?, lines_of(iteration)?);
        let (mut bytes, mut elements) = (Count::zero(instances[0].1.domain_tuple()), Vec::new());
        for array in model.array_ids().filter(|array| lines[array.0] > 0.0 && self.wants_formulas) {
            let Some((map, is_exact)) = touched(model, array, instances)? else { continue };
            // One formula that is missing makes the others useless.
            let own = Count::of(&map, &point, bytes.has_formula());
            let size = model[array].element.bytes;
            bytes.add(size, &own);
            // Loop generation may fold a temporary into less.
            bytes.is_exact &= is_exact && !model[array].temporary;
            let waste = (lines[array.0] * line_bytes / own.to_f64() / f64::from(size)).round();
            elements.push((map, waste.max(1.0) * f64::from(size)));
        }
        let is_strided = |array: &ArrayId| {
            steps > 8
                && lines[array.0] - first[array.0] >= 0.9 * steps as f64 * first[array.0].max(1.0)
        };
        Ok(WorkingSet {
            member,
            depth: self.place.len(),
            is_tile: false,
            statements: region.parts.iter().map(|it| it.0).collect(),
            place: self.place.clone(),
            bytes,
            line_bytes: lines.iter().sum::<f64>() * line_bytes,
            iteration_bytes: first.iter().sum::<f64>() * line_bytes,
            strided: model.array_ids().filter(is_strided).collect(),
            is_innermost: false,
            iterations: steps + 1,
            reuses: first.iter().sum::<f64>() * (steps + 1) as f64
                > 1.5 * lines.iter().sum::<f64>(),
            elements,
        })
    }
}

/// The leading terms of the bytes that some loops bring into a cache, if all their runs are like
/// the middle ones; and the value of those terms. It sums the data of every run of the outermost
/// loops whose iterations fit.
pub fn traffic_formula(
    loops: &[WorkingSet],
    cache_bytes: u32,
    sizes: &Point,
) -> Option<(String, f64)> {
    let work = || -> Result<_> {
        let (mut sum, mut cut) = (Polynomial::default(), usize::MAX);
        for own in loops {
            if own.depth > cut {
                continue;
            }
            cut = if own.iteration_bytes <= cache_bytes.into() { own.depth } else { usize::MAX };
            for (map, bytes) in own.elements.iter().filter(|_| cut == own.depth) {
                if let Some((_, value)) = map.wrap().count()?.piece_at(sizes)? {
                    sum = &sum + &value.finite()?.scaled(&Rational::new(*bytes as i64, 1));
                }
            }
        }
        let leading = formula::leading_terms(&sum)?;
        Ok((formula::text(&leading, &Tuple::none())?, leading.evaluate(sizes)?.to_f64()))
    };
    budget::limit(FORMULA_STEPS, work).ok()
}
