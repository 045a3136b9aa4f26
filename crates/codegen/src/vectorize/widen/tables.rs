//! The tables that a wavefront fills, and where each load of them finds its value.

use super::transpose::{PIECE_BYTES, Walk};
use crate::Machine;
use crate::low::*;
use crate::rewrite::{Copier, Inside};

/// With rows at least this many bytes apart, two lanes reach no location within the iterations that
/// a value stays in a register.
pub(super) const SHORTEST_ROW: i64 = 128;
/// Bounds the pairwise search.
const MOST_ACCESSES: usize = 64;

/// A counted loop around one vector loop, whose bounds it does not change. Neither carries a value.
pub(super) struct Front<'a> {
    pub outer: &'a Loop,
    pub inner: &'a Loop,
    /// What each iteration does before the vector loop.
    pub prefix: &'a [Node],
    pub iteration: InductionVariable,
    pub lane: InductionVariable,
    inside: Inside,
}

/// The address `origin + row * lane + step * iteration`.
#[derive(PartialEq)]
struct Line {
    origin: Polynomial,
    row: Polynomial,
    step: i64,
}

/// An array of which each lane fills one row, a location in each iteration.
pub(super) struct Table<'a> {
    pub access: &'a Access,
    /// What the location holds at the end of an iteration.
    pub stored: Value,
    /// The positions in the body of the stores to the location; the last one counts.
    pub stores: Vec<usize>,
    /// The earlier iterations that loads come back to.
    pub lag: usize,
    line: Line,
}

/// A load of what the lane so many `rows` before stored so many iterations ago.
pub(super) struct Recall<'a> {
    pub load: &'a Node,
    pub table: usize,
    pub rows: u32,
    pub lag: usize,
}

#[derive(Default)]
pub(super) struct Tables<'a> {
    pub tables: Vec<Table<'a>>,
    pub recalls: Vec<Recall<'a>>,
    /// The tables' last stores, and the loads that may come a few iterations early.
    pub walks: Vec<Walk<'a>>,
}

/// An access, with its position unless it is in a branch.
type Site<'a> = (Option<usize>, &'a Node, &'a Access);

impl<'a> Front<'a> {
    pub fn of(outer: &'a Loop) -> Option<Front<'a>> {
        let (last, prefix) = outer.body.nodes.split_last()?;
        let NodeKind::Loop(inner) = &last.kind else { return None };
        inner.notes.wanted_lanes?;
        let (iteration, lane, inside) = (outer.induction()?, inner.induction()?, Inside::of(outer));
        let is_plain = (iteration.step, lane.step) == (1, 1)
            && !inside.contains(lane.start)
            && !inside.contains(lane.end)
            // Alias classes hold across the iterations only within one optimized block.
            && outer.notes.optimized_block == inner.notes.optimized_block
            && outer.parameters.is_empty()
            && inner.parameters.is_empty()
            && !inner.body.has_loop()
            && outer.body.exit.is_yield()
            && prefix.iter().all(|node| matches!(node.kind, NodeKind::Let(_) | NodeKind::Load(..)));
        is_plain.then_some(Front { outer, inner, prefix, iteration, lane, inside })
    }

    /// The access of one lane in one iteration, built ahead of the loops.
    pub fn location(
        &self,
        copier: &mut Copier<'a>,
        access: &Access,
        iteration: Value,
        lane: Value,
    ) -> Option<Access> {
        let point = [(self.iteration.value, iteration), (self.lane.value, lane)];
        Some(Access { base: copier.value_at_point(access.base, &self.inside, &point)?, ..*access })
    }

    /// The line of an access that walks along a row in each lane.
    fn line(&self, copier: &mut Copier<'a>, access: &Access) -> Option<Line> {
        // What two pairs of stand-ins agree on depends on neither induction variable.
        let [line, again] = [(); 2].map(|()| {
            let [iteration, lane] = [(); 2].map(|()| copier.builder.bind(Type::I64));
            let base = self.location(copier, access, iteration, lane)?.base;
            let (row, rest) = copier.builder.body.polynomial(base).divided_by(lane);
            let (step, origin) = rest.divided_by(iteration);
            let origin = origin.plus(1, &Polynomial::constant(access.offset.into()));
            Some(Line { origin, row, step: step.as_constant()? })
        });
        line.filter(|line| {
            again.as_ref() == Some(line)
                && access.narrow.is_none()
                && self.inner.notes.private_slot(access).is_none()
                && line.step.unsigned_abs() == access.bytes().into()
                && line
                    .row
                    .as_constant()
                    .is_none_or(|row| row.unsigned_abs() >= SHORTEST_ROW as u64)
        })
    }

    fn sites(&self) -> Vec<Site<'a>> {
        let mut sites = Vec::new();
        let mut add =
            |position, node: &'a Node| sites.extend(node.access().map(|it| (position, node, it)));
        for (position, node) in self.inner.body.nodes.iter().enumerate() {
            add(Some(position), node);
            node.regions().for_each(|side| side.for_each_node(&mut |node| add(None, node)));
        }
        sites
    }
}

impl Table<'_> {
    /// The bytes from one lane's location to the next lane's.
    pub fn row(&self) -> &Polynomial {
        &self.line.row
    }

    /// How many lanes and iterations later this table's store reaches the location on another line.
    fn distance_to(&self, other: &Line) -> Option<(i64, i64)> {
        let Line { origin, row, step } = &self.line;
        let gap = other.origin.clone().plus(-1, origin);
        let iterations = |rows: i64| {
            let bytes = gap.clone().plus(-rows, row).as_constant()?;
            let is_near = (-Machine::MOST_LAG..=Machine::MOST_LAG)
                .any(|iterations| iterations * step == bytes);
            is_near.then(|| (rows, bytes / step))
        };
        (-Machine::MOST_ROWS..=Machine::MOST_ROWS)
            .find_map(iterations)
            .filter(|_| (row, *step) == (&other.row, other.step))
    }
}

impl<'a> Tables<'a> {
    /// Succeeds if some load can be served from registers, and every access to a table is understood.
    pub fn of(copier: &mut Copier<'a>, front: &Front<'a>) -> Option<Tables<'a>> {
        let sites = Some(front.sites()).filter(|sites| sites.len() <= MOST_ACCESSES)?;
        let (stores, loads): (Vec<Site>, Vec<Site>) =
            sites.into_iter().partition(|site| matches!(site.1.kind, NodeKind::Store(..)));
        let (mut found, mut others) = (Tables::default(), Vec::new());
        for &site in &stores {
            match front.line(copier, site.2) {
                Some(line) => found.add_store(site, line)?,
                None => others.push(site.2),
            }
        }
        let size = found.tables.first()?.access.bytes();
        others.extend(front.prefix.iter().filter_map(Node::access));
        if others.iter().any(|other| found.overlapping(other).next().is_some())
            || found.tables.iter().any(|table| table.access.bytes() != size)
        {
            return None;
        }
        for site @ (position, _, access) in loads {
            let line = front.line(copier, access);
            let is_changed = |store: &Site| may_meet(store.2, access);
            if found.overlapping(access).next().is_some() {
                found.add_load(site, &line?)?;
            } else if let (Some(position), Some(line)) = (position, line)
                && access.bytes() == size
                && !stores.iter().any(is_changed)
            {
                found.walks.push(Walk { position, access, is_backward: line.step < 0 });
            }
        }
        for Table { access, stores, line, .. } in &found.tables {
            found.walks.push(Walk {
                position: *stores.last()?,
                access,
                is_backward: line.step < 0,
            });
        }
        (!found.recalls.is_empty()).then_some(found)
    }

    pub fn iterations_in_group(&self) -> i64 {
        (PIECE_BYTES / self.tables[0].access.bytes()).into()
    }

    pub fn is_overwritten(&self, position: usize) -> bool {
        self.tables.iter().any(|table| table.stores.iter().rev().skip(1).any(|&it| it == position))
    }

    fn overlapping(&self, access: &Access) -> impl Iterator<Item = usize> {
        (0..self.tables.len()).filter(|&index| may_meet(self.tables[index].access, access))
    }

    /// The one table that an access may touch, if it has that table's type.
    fn only_table(&self, access: &Access) -> Option<usize> {
        let [index] = self.overlapping(access).collect::<Vec<_>>()[..] else { return None };
        (self.tables[index].access.ty == access.ty).then_some(index)
    }

    fn add_store(&mut self, (position, node, access): Site<'a>, line: Line) -> Option<()> {
        let (position, NodeKind::Store(_, stored)) = (position?, &node.kind) else { return None };
        if self.overlapping(access).next().is_none() {
            self.tables.push(Table {
                access,
                stored: *stored,
                stores: vec![position],
                lag: 0,
                line,
            });
            return Some(());
        }
        let index = self.only_table(access)?;
        let table = &mut self.tables[index];
        (table.access, table.stored) = (access, *stored);
        table.stores.push(position);
        (table.line == line).then_some(())
    }

    fn add_load(&mut self, (position, load, access): Site<'a>, line: &Line) -> Option<()> {
        let index = self.only_table(access)?;
        let table = &mut self.tables[index];
        let (rows, iterations) = table.distance_to(line)?;
        if iterations < 0 {
            let (rows, lag) = (u32::try_from(-rows).ok()?, -iterations as usize);
            table.lag = table.lag.max(lag);
            self.recalls.push(Recall { load, table: index, rows, lag });
        } else {
            let position =
                position.filter(|&position| iterations > 0 || position < table.stores[0])?;
            self.walks.push(Walk { position, access, is_backward: line.step < 0 });
        }
        Some(())
    }
}

/// In any two iterations, so whatever their offsets. These stores are delayed.
fn may_meet(store: &Access, other: &Access) -> bool {
    store.origin.untyped().may_overlap(other.origin)
}
