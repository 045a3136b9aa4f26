//! Steps that add a loop over strips of another.

use scoplab_lean::LeanCollect;
use scoplab_polyhedral::model::Model;
use scoplab_polyhedral::tree::{Execution, Member};

use super::execution::lanes;
use crate::fault::{Attempt, invalid};
use crate::nest::{Nest, Node, Path};
use crate::parse::MOST_COPIES;
use crate::step::{Jam, Strips};

impl Nest {
    pub(super) fn tile(&mut self, loops: &[(Path, i64)], strips: Strips) -> Attempt<()> {
        let paths: Vec<&Path> = loops.iter().map(|(path, _)| path).collect();
        self.require_perfect(&paths)?;
        let Some(&outermost) = paths.iter().min() else { return Ok(()) };
        let mut node = self.node(outermost).clone();
        for (path, size) in loops.iter().rev() {
            let member = self.member(path);
            let outer = match strips {
                Strips::Tiles => tiles(member, *size)?,
                Strips::Stripes => {
                    let offsets = member.schedule.iter().map(|(&id, row)| (id, row.modulo(*size)));
                    Member::new(format!("{}_offset", member.name), offsets.lean_collect())
                }
            };
            node = Node::Loop(outer, vec![node]);
        }
        self.replace(outermost, vec![node]);
        Ok(())
    }

    pub(super) fn jam(&mut self, path: &[usize], size: i64, axis: Jam) -> Attempt<()> {
        let (member, body) = (self.member(path), self.body_of(path));
        if !body.iter().any(Node::has_loop) {
            return invalid("there is no inner loop to jam into");
        }
        if member.tile_size.is_some() {
            return invalid("a loop over tiles cannot be jammed");
        }
        let mut point = Member { execution: Execution::Sequential, ..member.clone() };
        if axis == Jam::Lanes {
            point.execution = Execution::Vector { lanes: lanes(size)? };
        }
        let mut strips = member.strips(size, axis);
        if member.execution == Execution::Threads {
            strips.execution = Execution::Threads;
        }
        let body = sunk(&Node::Loop(point, Vec::new()), body);
        self.replace(path, vec![Node::Loop(strips, body)]);
        Ok(())
    }

    pub(super) fn mark_registers(
        &mut self,
        model: &Model,
        path: &[usize],
        axis: Jam,
    ) -> Attempt<()> {
        let member = self.member(path);
        let Some(size) = member.tile_size.filter(|&size| size <= MOST_COPIES) else {
            return invalid(format!("this needs a loop over tiles of at most {MOST_COPIES}"));
        };
        if axis == Jam::Lanes {
            lanes(size)?;
        }
        let is_point = |inner: &Path| {
            let rows = &self.member(inner).schedule;
            inner.starts_with(path)
                && rows.iter().all(|(&id, row)| row.floor_div(size) == member.of(id))
        };
        // Loop generation pairs strips and points by name, and the deepest statements matter most.
        let weight = |inner: &Path| {
            (self.member(inner).schedule.keys().map(|&id| model[id].depth()).max(), inner.len())
        };
        let Some(point) = self.loops().into_iter().filter(is_point).max_by_key(weight) else {
            return invalid("no loop inside runs through the points of these tiles");
        };
        let name = format!("{}_strip", self.member(&point).name);
        let member = self.member_mut(path);
        (member.name, member.register_axis) = (name, Some(axis));
        Ok(())
    }
}

fn tiles(member: &Member, size: i64) -> Attempt<Member> {
    match member.tile_size.unwrap_or(1).checked_mul(size) {
        Some(..=0x4000_0000) => Ok(member.tiles(size)),
        _ => invalid("the tiles are too large"),
    }
}

/// The body with the loop around each run of statements that has no loop in it.
fn sunk(point: &Node, body: &[Node]) -> Vec<Node> {
    let runs = body.chunk_by(|first, second| !first.has_loop() && !second.has_loop());
    let sink = |run: &[Node]| match run {
        [inner] if inner.has_loop() => inner.around(sunk(point, inner.body())),
        _ => point.around(run.to_vec()),
    };
    runs.map(sink).collect()
}
