//! Loops from a schedule map. A dimension that is constant everywhere orders the parts of a body,
//! and any other is a loop. Instances with equal times run in the order of the source.

use std::collections::BTreeMap;

use scoplab_polyhedral::dependences::pairs::{difference, of_second};
use scoplab_polyhedral::model::{Model, StatementId};
use scoplab_polyhedral::scheduler::Freedom;
use scoplab_polyhedral::tree::Member;
use scoplab_presburger::{Aff, Constraint, Int, Map, Optimum, Result, Set, Tuple, UnionMap};

use super::fault::{Attempt, invalid};
use super::names::listed;
use super::nest::{Nest, Node, filter, nodes_of, runs};

const LONGEST_TIME: usize = 64;

/// Instances whose time is one formula.
#[derive(Clone)]
struct Piece {
    statement: StatementId,
    instances: Set,
    is_whole: bool,
    time: Vec<Aff>,
    /// The names that the map gives to the dimensions of time.
    names: Tuple,
}

pub(crate) fn nest_of_map(model: &Model, map: &UnionMap) -> Attempt<Nest> {
    let mut times: BTreeMap<StatementId, Vec<&Map>> = BTreeMap::new();
    for part in map.iter() {
        times.entry(statement_of(model, part)?).or_default().push(part);
    }
    let mut pieces = Vec::new();
    for id in model.statement_ids() {
        pieces.extend(pieces_of(model, id, times.get(&id).map_or(&[], Vec::as_slice))?);
    }
    Ok(Nest { body: Builder { model, outer: Vec::new() }.body(pieces, 0)? })
}

fn statement_of(model: &Model, part: &Map) -> Attempt<StatementId> {
    let name = part.domain_tuple().name().unwrap_or("without a name");
    let Some(id) = model.statement_ids().find(|&id| model[id].name() == name) else {
        let known = listed(model.statements.iter().map(|statement| statement.name()));
        return invalid(format!("there is no statement {name}, only {known}"));
    };
    if part.domain_tuple() != model[id].tuple() {
        return invalid(format!("{} does not match {}", part.domain_tuple(), model[id].tuple()));
    }
    if part.range_tuple().len() > LONGEST_TIME {
        return invalid(format!("a schedule has at most {LONGEST_TIME} dimensions"));
    }
    let used = part.drop_unused_parameters();
    match used.parameters().iter().find(|name| !model.parameters.contains(name)) {
        Some(name) => invalid(format!(
            "there is no parameter {name}; the SCoP has {}",
            listed(&model.parameters)
        )),
        None => Ok(id),
    }
}

fn pieces_of(model: &Model, statement: StatementId, times: &[&Map]) -> Attempt<Vec<Piece>> {
    let (domain, name) = (&model[statement].domain, model[statement].name());
    let mut pieces: Vec<Piece> = Vec::new();
    let mut missing = domain.clone();
    for &time in times {
        // Without the domain, a formula keeps the form in which it was written.
        let time = match time.is_single_valued()? {
            true => time.clone(),
            false => time.intersect_domain(domain)?,
        };
        if !time.is_single_valued()? || !time.domain().intersect(domain)?.is_subset(&missing)? {
            return invalid(format!("the schedule gives an instance of {name} several times"));
        }
        for (subset, function) in time.to_function()?.coalesce()?.pieces() {
            let instances = domain.intersect(subset)?;
            if !instances.is_empty()? {
                let (names, time) = (time.range_tuple().clone(), function.outputs().to_vec());
                pieces.push(Piece { statement, instances, is_whole: false, time, names });
            }
        }
        missing = missing.subtract(&time.domain())?;
    }
    if let Some(point) = missing.intersect_params(&model.context)?.sample()? {
        let coordinates: Vec<String> = point.coordinates.iter().map(Int::to_string).collect();
        let instance = format!("{name}[{}]", coordinates.join(", "));
        return invalid(format!("the schedule gives no time to {instance}"));
    }
    match pieces.as_mut_slice() {
        [only] => only.is_whole = true,
        [] => {
            let (instances, names) = (domain.clone(), Tuple::anonymous(0));
            pieces.push(Piece { statement, instances, is_whole: true, time: Vec::new(), names });
        }
        _ => {}
    }
    Ok(pieces)
}

impl Piece {
    fn at(&self, dimension: usize) -> Aff {
        self.time.get(dimension).cloned().unwrap_or_default()
    }

    fn follows(&self, dimension: usize, row: &Aff) -> Result<bool> {
        let gap = self.at(dimension) - row;
        Ok(gap == Aff::default() || self.instances.is_subset(&self.where_zero(gap))?)
    }

    fn where_zero(&self, expression: Aff) -> Set {
        Set::from_constraints(self.instances.tuple().clone(), [Constraint::zero(expression)])
    }
}

struct Builder<'a> {
    model: &'a Model,
    outer: Vec<Member>,
}

impl Builder<'_> {
    fn body(&mut self, pieces: Vec<Piece>, dimension: usize) -> Attempt<Vec<Node>> {
        if pieces.iter().all(|piece| dimension >= piece.time.len()) {
            return Ok(self.in_source_order(&pieces)?);
        }
        let position = |piece: &Piece| piece.at(dimension).as_constant().cloned();
        if pieces.iter().all(|piece| position(piece).is_some()) {
            let mut parts: BTreeMap<Option<Int>, Vec<Piece>> = BTreeMap::new();
            pieces
                .into_iter()
                .for_each(|piece| parts.entry(position(&piece)).or_default().push(piece));
            let bodies = parts.into_values().map(|part| self.body(part, dimension + 1));
            return Ok(bodies.collect::<Attempt<Vec<_>>>()?.concat());
        }
        let Some(schedule) = common_rows(&pieces, dimension)? else {
            return self.consecutive_loops(pieces, dimension);
        };
        let mut member = self.member(self.without_tile_origins(schedule));
        if let Some(name) = pieces.iter().find_map(|piece| given_name(self.model, piece, dimension))
        {
            member.name = name.to_owned();
        }
        self.outer.push(member.clone());
        let body = self.body(pieces, dimension + 1)?;
        self.outer.pop();
        Ok(vec![Node::Loop(member, body)])
    }

    /// Parts of one statement with different formulas need a loop each, which works if their
    /// times do not interleave.
    fn consecutive_loops(&mut self, pieces: Vec<Piece>, dimension: usize) -> Attempt<Vec<Node>> {
        let mut waiting = pieces;
        let mut nodes = Vec::new();
        while !waiting.is_empty() {
            let mut first = None;
            for (index, piece) in waiting.iter().enumerate() {
                let mut is_first = first.is_none();
                for (_, other) in waiting.iter().enumerate().filter(|(at, _)| *at != index) {
                    is_first = is_first && precedes(piece, other, dimension)?;
                }
                first = first.or(is_first.then_some(index));
            }
            let Some(first) = first else {
                return invalid(format!(
                    "dimension {} of the schedule interleaves different formulas for one \
                     statement, which no single loop can run",
                    dimension + 1
                ));
            };
            nodes.extend(self.body(vec![waiting.remove(first)], dimension)?);
        }
        Ok(nodes)
    }

    /// `i mod 32` inside a loop over `floor(i/32)` has the order of `i`, whose loop needs no guards.
    fn without_tile_origins(
        &self,
        mut rows: BTreeMap<StatementId, Aff>,
    ) -> BTreeMap<StatementId, Aff> {
        for outer in self.outer.iter().filter(|outer| outer.tile_size.is_some()) {
            let multiple = |(&id, row): (&StatementId, &Aff)| {
                let mut floors = row.floor_terms();
                let tile =
                    floors.find(|(it, _)| it.numerator.floor_div(&it.denominator) == outer.of(id));
                tile.map(|(_, factor)| factor.clone()).filter(Int::is_negative)
            };
            if let Some(factor) = rows.iter().find_map(multiple)
                && rows.iter().all(|row| multiple(row).as_ref() == Some(&factor))
            {
                rows.iter_mut().for_each(|(&id, row)| *row = &*row - outer.of(id) * &factor);
            }
        }
        rows
    }

    /// Named after the iterator that it adds for the deepest statement.
    fn member(&self, schedule: BTreeMap<StatementId, Aff>) -> Member {
        let mut member = Member::new("c", schedule);
        let rows = member.schedule.iter().filter(|(_, row)| row.last_dimension().is_some());
        let Some((&id, row)) = rows.rev().max_by_key(|(id, _)| self.model[**id].depth()) else {
            return member;
        };
        let tile = row.floor_terms().next().map(|(floor, _)| floor.clone());
        let tile = tile.filter(|floor| floor.numerator.floor_div(&floor.denominator) == *row);
        let mut freedom = Freedom::new(self.model[id].depth());
        for outer in self.outer.iter().map(|outer| outer.of(id)) {
            match outer.floor_terms().next() {
                Some((floor, _)) if tile.is_some() => freedom.fix(&floor.numerator),
                _ => freedom.fix(&outer),
            }
        }
        let involved = (0..self.model[id].depth()).filter(|&k| row.involves_dimension(k));
        let new = involved.clone().rfind(|&k| freedom.varies(&Aff::dimension(k)));
        let Some(dimension) = new.or(row.last_dimension()) else { return member };
        let iterator = self.model[id].tuple().dimension_name(dimension).unwrap_or("c");
        member.tile_size = tile.and_then(|floor| floor.denominator.to_i64());
        if member.tile_size.is_some() {
            member.name = format!("{iterator}_tile");
        } else {
            member.name = iterator.to_owned();
            member.source_loop = self.model[id].loops.get(dimension).copied();
        }
        member
    }

    /// The source's loops around instances of one time, without those that would run once.
    fn in_source_order(&self, pieces: &[Piece]) -> Result<Vec<Node>> {
        let mut leaves = Vec::new();
        for piece in pieces {
            let subset = piece.instances.gist(&self.model[piece.statement].domain)?;
            leaves.push(Node::Run(piece.statement, Some(subset).filter(|_| !piece.is_whole)));
        }
        let nodes = nodes_of(&self.model.schedule, &filter(&leaves)?)?;
        self.without_single_iterations(&nodes, &mut self.outer.clone())
    }

    fn without_single_iterations(
        &self,
        nodes: &[Node],
        outer: &mut Vec<Member>,
    ) -> Result<Vec<Node>> {
        let mut kept = Vec::new();
        for node in nodes {
            match node.member() {
                None => kept.push(node.clone()),
                Some(member) if self.is_decided(member, node, outer)? => {
                    kept.extend(self.without_single_iterations(node.body(), outer)?);
                }
                Some(member) => {
                    outer.push(member.clone());
                    kept.push(node.around(self.without_single_iterations(node.body(), outer)?));
                    outer.pop();
                }
            }
        }
        Ok(kept)
    }

    /// Whether the instances in the node that agree on the outer loops agree on the member.
    fn is_decided(&self, member: &Member, node: &Node, outer: &[Member]) -> Result<bool> {
        let same_rows =
            |earlier: &Member| member.schedule.iter().all(|(&id, row)| earlier.of(id) == *row);
        if outer.iter().any(same_rows) {
            return Ok(true);
        }
        let instances = |(id, subset): (StatementId, Option<&Set>)| {
            let domain = &self.model[id].domain;
            Ok((id, subset.map_or(Ok(domain.clone()), |subset| domain.intersect(subset))?))
        };
        let leaves = runs(node.body()).into_iter().map(instances).collect::<Result<Vec<_>>>()?;
        for (first, ours) in &leaves {
            for (second, theirs) in &leaves {
                let mut pairs = Map::from_domain_and_range(ours, theirs)?;
                let gap = |m: &Member| of_second(&m.of(*second), ours.tuple().len()) - m.of(*first);
                for earlier in outer {
                    pairs = pairs.constrain(&Constraint::zero(gap(earlier)));
                }
                if !pairs.constrain(&Constraint::non_negative(gap(member) - 1)).is_empty()? {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }
}

/// A name of the map's own for a dimension of time, as in `S0[i, j] -> [wave = i + j, j]`.
fn given_name<'a>(model: &Model, piece: &'a Piece, dimension: usize) -> Option<&'a str> {
    // Names such as `o0` and `c1` are isl's, and say less than the iterator's.
    let is_identifier = |name: &&str| {
        name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
            && !name.ends_with(char::is_numeric)
    };
    let name = (dimension < piece.names.len()).then(|| piece.names.dimension_name(dimension))??;
    Some(name).filter(is_identifier).filter(|name| !model.parameters.iter().any(|p| **p == **name))
}

/// For each statement a formula that is right on all its pieces.
fn common_rows(pieces: &[Piece], dimension: usize) -> Result<Option<BTreeMap<StatementId, Aff>>> {
    let mut rows = BTreeMap::new();
    'statements: for own in pieces.chunk_by(|a, b| a.statement == b.statement) {
        'rows: for row in own.iter().map(|piece| piece.at(dimension)) {
            for piece in own {
                if !piece.follows(dimension, &row)? {
                    continue 'rows;
                }
            }
            rows.insert(own[0].statement, row);
            continue 'statements;
        }
        return Ok(None);
    }
    Ok(Some(rows))
}

/// Whether one piece comes wholly before the other wherever their earlier dimensions agree.
fn precedes(first: &Piece, second: &Piece, dimension: usize) -> Result<bool> {
    let mut pairs = Map::from_domain_and_range(&first.instances, &second.instances)?;
    for outer in 0..dimension {
        pairs = pairs.constrain(&Constraint::zero(difference(
            &pairs,
            &first.at(outer),
            &second.at(outer),
        )));
    }
    Ok(match pairs.minimum(&difference(&pairs, &first.at(dimension), &second.at(dimension)))? {
        Optimum::Empty => true,
        Optimum::Unbounded => false,
        Optimum::Value(gap) => gap.is_positive(),
    })
}
