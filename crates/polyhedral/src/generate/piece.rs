//! Convex pieces of statement domains, in the coordinates of the loops that will run them.

use std::collections::BTreeMap;
use std::rc::Rc;

use scoplab_presburger::{Aff, Constraint, Result, Set};

use super::facts::{Facts, pulled_back, set_of, shadow_of, truth};
use crate::ast::{BufferId, Instance, Location, Node, Storage};
use crate::inverse::{Inverse, invert};
use crate::model::{AccessId, Model, Statement, StatementId};
use crate::tree::{Execution, Member, RegisterAxis, ScheduleTree};

pub(super) type Shadow = Rc<Vec<Constraint>>;

/// A convex set of induction variable values, and what to run at each.
#[derive(Clone, Debug)]
pub(super) struct Piece {
    /// The way from the root of the schedule tree. Pieces that have taken the same branches so
    /// far have the same next step.
    pub steps: Rc<Vec<Step>>,
    /// Entry `d` is a superset of the piece that constrains the first `d` induction variables only.
    /// The last is the piece itself.
    shadows: Vec<Shadow>,
    pub action: Rc<Vec<Node>>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Step {
    Loop(Style),
    Branch(usize),
    Pack(Vec<AccessId>),
    Local(BufferId),
    /// Directly inside each loop over the strips of a register tile; empty but for the innermost.
    RegisterTile(Vec<Strip>),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Style {
    pub member: Option<usize>,
    pub name: String,
    pub description: String,
    pub tile_size: Option<i64>,
    pub execution: Execution,
    pub reads_ahead: bool,
    pub reduces: bool,
}

/// Induction variable `point` runs from `size` times induction variable `tile` through `size`
/// values.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Strip {
    pub tile: usize,
    pub point: usize,
    pub size: i64,
    pub axis: RegisterAxis,
}

impl Piece {
    /// The number of loops around the action.
    pub fn depth(&self) -> usize {
        self.shadows.len() - 1
    }

    pub fn shadow(&self, inductions: usize) -> &Shadow {
        &self.shadows[inductions]
    }

    pub fn exact(&self) -> &Shadow {
        self.shadow(self.depth())
    }

    pub fn styles(&self) -> impl Iterator<Item = &Style> {
        self.steps.iter().filter_map(|step| match step {
            Step::Loop(style) => Some(style),
            _ => None,
        })
    }

    /// The part where the constraints hold, unless that is empty under the facts.
    pub fn restricted(&self, constraints: &[Constraint], facts: &Facts) -> Result<Option<Piece>> {
        if facts.with(self.exact().iter().chain(constraints)).is_impossible()? {
            return Ok(None);
        }
        let mut piece = self.clone();
        for constraint in constraints {
            let first = constraint.expression.last_dimension().map_or(0, |last| last + 1);
            for shadow in &mut piece.shadows[first..] {
                Rc::make_mut(shadow).push(constraint.clone());
            }
        }
        Ok(Some(piece))
    }

    /// Changes the locations of the statement instances that the piece runs.
    pub fn redirect(&mut self, mut change: impl FnMut(AccessId, &mut Location)) {
        for node in Rc::make_mut(&mut self.action) {
            let Node::Instance(Instance { statement, locations, .. }) = node else { continue };
            for (position, location) in locations.iter_mut().enumerate() {
                if let Some(location) = location {
                    change(AccessId { statement: *statement, position }, location);
                }
            }
        }
    }
}

/// The parts of the pieces where the constraints hold.
pub(super) fn restrict_all(
    pieces: &[Piece],
    constraints: &[Constraint],
    facts: &Facts,
) -> Result<Vec<Piece>> {
    pieces.iter().filter_map(|piece| piece.restricted(constraints, facts).transpose()).collect()
}

/// Makes pieces, and remembers projections: neighbouring statements tend to share them.
#[derive(Default)]
pub(super) struct PieceMaker {
    projections: BTreeMap<(usize, Shadow), Shadow>,
}

impl PieceMaker {
    pub fn piece(
        &mut self,
        steps: Rc<Vec<Step>>,
        constraints: &[Constraint],
        action: Rc<Vec<Node>>,
    ) -> Result<Piece> {
        let depth = steps.iter().filter(|step| matches!(step, Step::Loop(_))).count();
        let mut shadow = Rc::new(set_of(constraints, depth).constraints());
        let mut shadows = vec![shadow.clone()];
        for induction in (1..depth).rev() {
            let key = (induction, shadow);
            shadow = match self.projections.get(&key) {
                Some(known) => known.clone(),
                None => Rc::new(shadow_of(&key.1, induction..induction + 1)?),
            };
            self.projections.insert(key, shadow.clone());
            shadows.push(shadow.clone());
        }
        shadows.resize(depth + 1, Rc::default());
        shadows.reverse();
        Ok(Piece { steps, shadows, action })
    }

    /// The pieces of all statements, in the order of the tree's leaves.
    pub fn pieces(
        &mut self,
        model: &Model,
        tree: &ScheduleTree,
        facts: &Facts,
    ) -> Result<Vec<Piece>> {
        let mut pieces = Vec::new();
        for route in routes(model, tree)? {
            self.add_route(model, route, facts, &mut pieces)?;
        }
        Ok(pieces)
    }

    fn add_route(
        &mut self,
        model: &Model,
        route: Route,
        facts: &Facts,
        pieces: &mut Vec<Piece>,
    ) -> Result<()> {
        let statement = &model[route.statement];
        let schedule: Vec<Aff> = route.members().map(|m| m.of(route.statement)).collect();
        let inverse =
            without_fixed(invert(&schedule, statement.depth()), statement, schedule.len())?;
        let mut steps = route.steps(&schedule);
        for &iterator in &inverse.open {
            let name = statement.tuple().dimension_name(iterator).unwrap_or("c").to_owned();
            steps.push(Step::Loop(Style { description: name.clone(), name, ..Style::default() }));
        }
        let values: Vec<Aff> = schedule.iter().map(|f| f.pullback(&inverse.iterators)).collect();
        let timing = values.iter().enumerate().flat_map(|(induction, value)| {
            equals(&Aff::dimension(induction), &with_one_floor(value, &values))
        });
        let timing: Vec<Constraint> = timing.filter(|c| truth(c) != Some(true)).collect();
        let steps = Rc::new(steps);
        let action = Rc::new(vec![instance(model, route.statement, &inverse.iterators)]);
        for part in disjoint_parts(&route.instances)? {
            let mut constraints = pulled_back(&part, &inverse.iterators);
            constraints.extend(timing.iter().cloned());
            if !facts.with(&constraints).is_impossible()? {
                pieces.push(self.piece(steps.clone(), &constraints, action.clone())?);
            }
        }
        Ok(())
    }
}

/// Iterators that the schedule leaves open need no loops if the domain gives each one value.
fn without_fixed(inverse: Inverse, statement: &Statement, loops: usize) -> Result<Inverse> {
    if inverse.open.is_empty() || statement.domain.disjunct_count() != 1 {
        return Ok(inverse);
    }
    let constraints =
        Vec::from_iter(statement.domain.disjuncts()?.iter().flat_map(|it| it.constraints()));
    let value = |&iterator: &usize| {
        constraints.iter().filter(|it| it.is_equality).find_map(
            |Constraint { expression, .. }| {
                let factor = expression.dimension_coefficient(iterator);
                let value = Aff::dimension(iterator) - expression * &factor;
                value.last_dimension().is_none().then_some(value)
            },
        )
    };
    let outer = (0..loops).map(|it| Some(Aff::dimension(it)));
    let Some(values) = outer.chain(inverse.open.iter().map(value)).collect::<Option<Vec<Aff>>>()
    else {
        return Ok(inverse);
    };
    let iterators = inverse.iterators.iter().map(|it| it.pullback(&values)).collect();
    Ok(Inverse { iterators, open: Vec::new() })
}

pub(super) fn disjoint_parts(set: &Set) -> Result<Vec<Vec<Constraint>>> {
    let mut parts = set.disjuncts()?;
    if parts.len() > 1 {
        parts = set.coalesce()?.make_disjoint()?.disjuncts()?;
    }
    Ok(parts.iter().map(|part| part.constraints()).collect())
}

/// A sum of floors, as in a wavefront of tiles, with the induction variables of those that have
/// their own.
fn with_one_floor(sum: &Aff, inductions: &[Aff]) -> Aff {
    let mut result = sum.clone();
    for (induction, value) in inductions.iter().enumerate() {
        let rest = &result - value;
        let (before, after) = (result.floor_terms().count(), rest.floor_terms().count());
        // An induction variable with several floors would be defined by this one in turn.
        if value.floor_terms().count() == 1 && (1..before).contains(&after) {
            result = rest + Aff::dimension(induction);
        }
    }
    result
}

/// `induction = value`. One floor becomes two plain inequalities, which projection can work with.
fn equals(induction: &Aff, value: &Aff) -> Vec<Constraint> {
    let floors: Vec<_> = value.floor_terms().collect();
    let [(floor, sign)] = floors[..] else { return vec![Constraint::equal(induction, value)] };
    if !sign.abs().is_one() {
        return vec![Constraint::equal(induction, value)];
    }
    let rest = value - floor.numerator.floor_div(&floor.denominator) * sign;
    let first = (induction - rest) * sign * &floor.denominator;
    let end = &first + &floor.denominator;
    vec![Constraint::less_equal(&first, &floor.numerator), Constraint::less(&floor.numerator, &end)]
}

fn instance(model: &Model, statement: StatementId, iterators: &[Aff]) -> Node {
    let locations = model[statement].accesses.iter().map(|access| {
        let subscripts = access.subscripts.as_ref()?.iter().map(|aff| aff.pullback(iterators));
        Some(Location { storage: Storage::Array(access.array), subscripts: subscripts.collect() })
    });
    let locations = locations.collect();
    Node::Instance(Instance {
        statement,
        iterators: iterators.to_vec(),
        locations,
        prescaled: Vec::new(),
    })
}

/// The instances of a statement that reach one leaf, and the nodes on the way.
#[derive(Clone)]
struct Route<'a> {
    statement: StatementId,
    instances: Set,
    stops: Vec<Stop<'a>>,
}

#[derive(Clone)]
enum Stop<'a> {
    /// With its position in the tree.
    Member(usize, &'a Member),
    Other(Step),
}

fn routes<'a>(model: &Model, tree: &'a ScheduleTree) -> Result<Vec<Route<'a>>> {
    let start = model.statement_ids().map(|statement| Route {
        statement,
        instances: model[statement].domain.clone(),
        stops: Vec::new(),
    });
    let mut finished = Vec::new();
    follow(tree, start.collect(), &mut 0, &mut finished)?;
    Ok(finished)
}

fn follow<'a>(
    tree: &'a ScheduleTree,
    mut routes: Vec<Route<'a>>,
    members: &mut usize,
    finished: &mut Vec<Route<'a>>,
) -> Result<()> {
    match tree {
        ScheduleTree::Leaf => finished.append(&mut routes),
        ScheduleTree::Band(band) => {
            for route in &mut routes {
                let numbered = (*members..).zip(&band.members);
                route.stops.extend(numbered.map(|(position, it)| Stop::Member(position, it)));
            }
            *members += band.members.len();
            follow(&band.child, routes, members, finished)?;
        }
        ScheduleTree::Pack(pack) => {
            for route in &mut routes {
                route.stops.push(Stop::Other(Step::Pack(pack.reads.clone())));
            }
            follow(&pack.child, routes, members, finished)?;
        }
        ScheduleTree::Sequence(branches) => {
            for (position, branch) in branches.iter().enumerate() {
                let mut taking = Vec::new();
                for route in &routes {
                    let Some(part) = branch.filter.get(&route.statement) else { continue };
                    let mut route = route.clone();
                    if let Some(part) = part {
                        route.instances = route.instances.intersect(part)?;
                    }
                    route.stops.push(Stop::Other(Step::Branch(position)));
                    taking.push(route);
                }
                follow(&branch.child, taking, members, finished)?;
            }
        }
    }
    Ok(())
}

impl Route<'_> {
    fn members(&self) -> impl Iterator<Item = &Member> {
        self.stops.iter().filter_map(|stop| match stop {
            Stop::Member(_, member) => Some(*member),
            Stop::Other(_) => None,
        })
    }

    fn steps(&self, schedule: &[Aff]) -> Vec<Step> {
        let members: Vec<&Member> = self.members().collect();
        let last_strip = members.iter().rposition(|member| member.register_axis.is_some());
        let mut steps = Vec::new();
        let mut induction = 0;
        for stop in &self.stops {
            match stop {
                Stop::Other(step) => steps.push(step.clone()),
                Stop::Member(position, member) => {
                    steps.push(Step::Loop(style(*position, member)));
                    if last_strip == Some(induction) {
                        steps.push(Step::RegisterTile(strips(&members, schedule)));
                    } else if member.register_axis.is_some() {
                        // It may be the last for another statement, whose steps must match these.
                        steps.push(Step::RegisterTile(Vec::new()));
                    }
                    induction += 1;
                }
            }
        }
        steps.push(Step::Branch(self.statement.0));
        steps
    }
}

fn style(position: usize, member: &Member) -> Style {
    let name = member.name.clone();
    let description = match member.tile_size {
        Some(size) => format!("tiles of {size} along {}", member.tiled_name()),
        None => name.clone(),
    };
    let Member { tile_size, execution, reads_ahead, reduces, .. } = *member;
    Style { member: Some(position), name, description, tile_size, execution, reads_ahead, reduces }
}

/// The strips whose point loop is among the members.
fn strips(members: &[&Member], schedule: &[Aff]) -> Vec<Strip> {
    let strip = |(tile, member): (usize, &&Member)| {
        let (axis, size) = (member.register_axis?, member.tile_size?);
        let is_point = |&point: &usize| {
            members[point].name == member.tiled_name()
                && schedule[point].floor_div(size) == schedule[tile]
        };
        let point = (tile + 1..members.len()).rfind(is_point)?;
        Some(Strip { tile, point, size, axis })
    };
    members.iter().enumerate().filter_map(strip).collect()
}
