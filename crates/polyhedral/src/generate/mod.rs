//! Loop generation: code that visits every statement instance once, in the order of a tree.
//!
//! Each statement's domain is cut into convex pieces in the coordinates of the new loops, and
//! each piece is projected onto every prefix of those loops (Ancourt and Irigoin). The
//! projections may be too large, so they only give loop bounds. What the loops do not enforce of
//! the exact piece becomes a guard at the statement, which makes the result exact.

mod accumulators;
mod bounds;
mod conflict;
mod facts;
mod guards;
mod pack;
mod piece;
mod register_tile;
mod rescale;
mod separate;
mod temporaries;
mod window;

use std::collections::BTreeMap;

use scoplab_lean::{LeanCollect, LeanSort};
use scoplab_presburger::{Aff, Result, Tuple, UnionMap};

use crate::ast::{Buffer, BufferId, Expr, For, Loops, Node, Storage};
use crate::model::{ArrayId, Model, Statement};
use crate::tree::{Execution, Member, ScheduleTree};
use bounds::{Bounds, Values};
use conflict::{Touch, touches};
use facts::Facts;
use guards::{guarded, sizes_needed_inside, take_common_guard, with_guards_outside};
use piece::{Piece, PieceMaker, Step, Style, restrict_all};

/// Loops that run the model's statements in the tree's order, wherever its context holds.
pub fn generate(model: &Model, tree: &ScheduleTree) -> Result<Loops> {
    generate_for(model, tree, Purpose::MachineCode)
}

/// The text of the same loops, without the scalars that keep elements in registers.
pub fn outline(model: &Model, tree: &ScheduleTree) -> Result<String> {
    Ok(generate_for(model, tree, Purpose::Reading)?.to_text(model))
}

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    MachineCode,
    /// Copies are not split at their last strip, and each buffer has a block of its own.
    C,
    /// Copies also hold plain elements, without a factor.
    Gpu,
    /// Without all that only serves speed.
    Reading,
}

pub fn generate_for(model: &Model, tree: &ScheduleTree, purpose: Purpose) -> Result<Loops> {
    let facts = Facts::new(model.context.unshifted_simple_hull()?.constraints());
    let mut generator =
        Generator { model, purpose, maker: PieceMaker::default(), loops: Loops::default() };
    let mut pieces = generator.maker.pieces(model, tree, &facts)?;
    generator.place_temporaries(&mut pieces, &facts)?;
    let mut body = guarded(Vec::new(), generator.walk(pieces, Position::default(), &facts)?);
    if purpose != Purpose::Reading {
        body = generator.keep_in_registers(body, &facts)?;
    }
    body.iter_mut().for_each(rescale::count_tiles_in_points);
    Ok(Loops { body, shares_allocation: purpose == Purpose::MachineCode, ..generator.loops })
}

/// The text of loops that visit the domain of a schedule by increasing image.
pub fn from_map(schedule: &UnionMap) -> Result<String> {
    let (model, loops) = scan(schedule)?;
    Ok(loops.to_text(&model))
}

/// Loops that visit the domain of a schedule by increasing image, and their statements.
pub fn scan(schedule: &UnionMap) -> Result<(Model, Loops)> {
    let lengths: Vec<usize> = schedule.iter().map(|map| map.range_tuple().len()).collect();
    // With its time among its dimensions, a statement can follow any relation.
    let mut model = Model::of_domains(schedule.iter().map(|map| {
        let timed = map.inverse().flatten();
        let name = map.domain_tuple().name().unwrap_or_default();
        timed.with_tuple(Tuple::with_name(timed.tuple(), name))
    }));
    let member = |induction: usize| {
        let timed = model.statement_ids().filter(|id| induction < lengths[id.0]);
        let schedule: BTreeMap<_, _> =
            timed.map(|id| (id, Aff::dimension(induction))).lean_collect();
        Member::new(format!("c{induction}"), schedule)
    };
    let members = (0..lengths.iter().copied().max().unwrap_or(0)).map(member).collect();
    model.schedule = ScheduleTree::band(members, false, ScheduleTree::Leaf);
    let mut loops = generate_for(&model, &model.schedule, Purpose::Reading)?;
    for node in &mut loops.body {
        node.for_each_mut(&mut |node| {
            if let Node::Instance(instance) = node {
                instance.iterators.drain(..lengths[instance.statement.0]);
            }
        });
    }
    Ok((model, loops))
}

struct Generator<'a> {
    model: &'a Model,
    maker: PieceMaker,
    purpose: Purpose,
    /// All but the body.
    loops: Loops,
}

/// How far some pieces have come along their steps.
#[derive(Clone, Copy, Default)]
struct Position {
    step: usize,
    /// The loops among those steps: the dimension of the next induction variable.
    depth: usize,
}

impl Position {
    fn next(self) -> Position {
        Position { step: self.step + 1, ..self }
    }

    fn inside_loop(self) -> Position {
        Position { step: self.step + 1, depth: self.depth + 1 }
    }
}

impl Generator<'_> {
    fn new_buffer(&mut self, name: String, array: ArrayId, extents: Vec<Expr>) -> BufferId {
        self.loops.buffers.push(Buffer {
            name,
            array,
            extents,
            reads: Vec::new(),
            scaled_as: None,
        });
        BufferId(self.loops.buffers.len() - 1)
    }

    fn refuse_lanes(&mut self, member: Option<usize>, reason: &'static str) {
        self.loops.refusals.extend(member.map(|member| (member, reason)));
    }

    /// The code for pieces that have taken the same steps so far.
    fn walk(&mut self, pieces: Vec<Piece>, at: Position, facts: &Facts) -> Result<Vec<Node>> {
        let Some(steps) = pieces.first().map(|piece| piece.steps.clone()) else {
            return Ok(Vec::new());
        };
        let mut nodes = Vec::new();
        match steps.get(at.step) {
            None => {
                for piece in pieces {
                    nodes.extend(guarded(facts.simplify(piece.exact())?, piece.action.to_vec()));
                }
            }
            Some(Step::Branch(_)) => {
                for branch in pieces.chunk_by(|a, b| a.steps[at.step] == b.steps[at.step]) {
                    nodes.extend(self.walk(branch.to_vec(), at.next(), facts)?);
                }
            }
            Some(Step::Loop(style)) => {
                for group in separate::consecutive_groups(pieces, at.depth, facts)? {
                    let sizes = match self.purpose {
                        Purpose::Reading => Vec::new(),
                        _ => sizes_needed_inside(&group, at.depth, facts)?,
                    };
                    let facts = &facts.with(&sizes);
                    let nest = match style.execution {
                        Execution::Vector { .. } => self.vector_loop(group, style, at, facts)?,
                        _ => self.one_loop(group, style, at, facts)?,
                    };
                    nodes.extend(if sizes.is_empty() { nest } else { guarded(sizes, nest) });
                }
            }
            Some(Step::Local(buffer)) => {
                nodes = with_local(*buffer, self.walk(pieces, at.next(), facts)?);
            }
            Some(Step::Pack(reads)) => nodes = self.packed(pieces, reads, at.next(), facts)?,
            Some(Step::RegisterTile(_)) => nodes = self.register_tile(pieces, at, facts)?,
        }
        Ok(nodes)
    }

    /// Runs in lanes only the range that all the pieces share, which needs no masks.
    fn vector_loop(
        &mut self,
        pieces: Vec<Piece>,
        style: &Style,
        at: Position,
        facts: &Facts,
    ) -> Result<Vec<Node>> {
        let Some(core) = separate::common_core(&pieces, at.depth, facts)? else {
            return self.one_loop(pieces, style, at, facts);
        };
        let [before, after] = separate::around(&pieces, &core, at.depth, facts)?;
        let mut nodes = Vec::new();
        for part in [before, restrict_all(&pieces, &core, facts)?, after] {
            if !part.is_empty() {
                nodes.extend(self.one_loop(part, style, at, facts)?);
            }
        }
        Ok(nodes)
    }

    /// Whether two pieces run one statement that reads other elements of the array that it writes.
    fn repeats_a_shift(&self, pieces: &[Piece]) -> bool {
        let mut shifts = Vec::new();
        for all in pieces.iter().map(|piece| touches(self.model, &piece.action)) {
            let is_shift = |write: &&Touch| {
                write.is_write
                    && all.iter().any(|read| {
                        read.storage == write.storage && read.location != write.location
                    })
            };
            shifts.extend(all.iter().filter(is_shift).filter_map(|write| write.access));
        }
        shifts.lean_sort();
        shifts.windows(2).any(|pair| pair[0] == pair[1])
    }

    fn one_loop(
        &mut self,
        pieces: Vec<Piece>,
        style: &Style,
        at: Position,
        facts: &Facts,
    ) -> Result<Vec<Node>> {
        let dimension = at.depth;
        let Bounds { constraints, values } = Bounds::covering(&pieces, dimension, facts)?;
        // A statement may read ahead of its own writes only while one copy runs all its lanes.
        let execution = match style.execution {
            _ if style.reads_ahead && self.repeats_a_shift(&pieces) => {
                self.refuse_lanes(
                    style.member,
                    "a statement would read what another lane has overwritten",
                );
                Execution::Sequential
            }
            execution => execution,
        };
        let loops =
            pieces[0].styles().take(dimension + 1).filter(|it| it.tile_size.is_none()).count();
        let deepest = self.model.statements.iter().map(Statement::depth).max().unwrap_or(0);
        if matches!(values, Values::Range { .. }) && loops >= deepest {
            self.loops.idles |= bounds::are_far_points(&pieces, dimension, facts)?;
        }
        let body = self.walk(pieces, at.inside_loop(), &facts.with(&constraints))?;
        match values {
            Values::Single { value, guard } => {
                let mut nodes = guarded(guard, body);
                for node in &mut nodes {
                    node.map_affs(&|aff| aff.substitute_dimension(dimension, &value));
                }
                Ok(guarded(Vec::new(), nodes))
            }
            Values::Range { start, end, step } => {
                let Style { member, name, description, tile_size, .. } = style.clone();
                let reductions = Vec::new();
                let counted = For {
                    dimension,
                    member,
                    name,
                    description,
                    start,
                    end,
                    step,
                    tile_size,
                    execution,
                    reductions,
                    body,
                };
                let reduces = style.reduces && execution == Execution::Threads;
                Ok(if reduces {
                    self.with_partial_results(counted)
                } else {
                    with_guards_outside(counted)
                })
            }
        }
    }
}

/// Declares a buffer for the nodes, if they use it.
fn with_local(buffer: BufferId, mut nodes: Vec<Node>) -> Vec<Node> {
    let mut is_used = false;
    for node in &mut nodes {
        node.for_each_mut(&mut |node| {
            is_used |= node.locations_mut().iter().any(|at| at.storage == Storage::Buffer(buffer));
        });
    }
    if !is_used {
        return nodes;
    }
    let (guard, mut body) = take_common_guard(nodes);
    if let [Node::Local(buffers, _)] = &mut body[..] {
        buffers.insert(0, buffer);
        return guarded(guard, body);
    }
    guarded(guard, vec![Node::Local(vec![buffer], body)])
}
