//! Kernels whose workgroups copy tiles to shared memory, and whose threads keep a tile of each
//! accumulator in registers.
//!
//! Only arrays that the kernel does not write are copied, so the barriers around a copy order
//! nothing but that copy and its readers.

use scoplab_ir::{BinaryOp, Block, CompareOp, Expr, Statement};
use scoplab_polyhedral::ast::{Location, Storage};
use scoplab_polyhedral::model::{AccessKind, ArrayId, StatementId};
use scoplab_presburger::{Aff, Constraint, Set, Tuple};

use super::kernel::{Draft, thread_loops};
use super::loops::Inside;
use super::sets::{Name, at_coordinates, coordinates, range_of_loop, union};
use super::{Builder, Built};
use crate::ir::{self, array_of, by, compared, plus, times};
use crate::plan::Tile;
use crate::{Memory, barrier};

/// An array of the model, and the one that stands for a part of it.
#[derive(Clone, Copy)]
struct Copy {
    original: ArrayId,
    own: ArrayId,
}

fn location(array: ArrayId, subscripts: Vec<Aff>) -> Location {
    Location { storage: Storage::Array(array), subscripts }
}

impl Draft<'_> {
    /// The first value of each coordinate in the current box; the host's have only one.
    fn corner(&self) -> Vec<Aff> {
        let nest = &self.launch.nest;
        let firsts =
            (nest.coordinate(0)..=nest.coordinate(self.axes.len())).map(|at| Name::First(at).aff());
        coordinates(nest.coordinate(0)).into_iter().chain(firsts).collect()
    }

    /// The axes along which a thread has several points, outermost first.
    fn register_axes(&self) -> impl Iterator<Item = usize> {
        (0..self.axes.len()).rev().filter(|&at| self.axes[at].points > 1)
    }

    fn register(&self) -> Vec<Aff> {
        self.register_axes().map(|at| Name::Point(self.coordinate(at)).aff()).collect()
    }
}

impl<'s, 'a> Builder<'s, 'a> {
    pub(super) fn tiled(&mut self, draft: &mut Draft) -> Built<Block> {
        let (nest, candidate) = (&draft.launch.nest, &draft.launch.candidate);
        let mut tiles = Vec::new();
        for tile in candidate.tiles(&self.scop.model, &self.options.gpu, nest) {
            let own = self.add_tile(draft, &tile);
            tiles.push((tile, own));
        }
        let lengths: Vec<i64> = draft.register_axes().map(|at| draft.axes[at].points).collect();
        let (mut declarations, mut accumulators) = (Vec::new(), Vec::new());
        for original in
            candidate.accumulators(nest).into_iter().filter(|&it| !self.scop.is_spared(it))
        {
            let ty = array_of(self.element_type(original), &lengths);
            let variable =
                self.declare(&mut declarations, &format!("{}_own", self.model[original].name), ty);
            let own = self.add_array(original, variable);
            nest.uses_of(original).for_each(|used| self.redirect(used.id, own, draft.register()));
            draft.note_moved(nest.uses_of(original).map(|used| used.id), Memory::Register);
            accumulators
                .extend((!self.model[original].temporary).then_some(Copy { original, own }));
        }
        let draft = &*draft;
        self.over_tiles(draft, false, &mut |this| {
            let mut block = declarations.clone();
            block.extend(this.move_accumulators(draft, &accumulators, false)?);
            for segment in 0..nest.segments.len() {
                let own: Vec<_> = tiles.iter().filter(|it| it.0.segment == segment).collect();
                block.extend(this.segment(draft, segment, &own)?);
            }
            block.extend(this.move_accumulators(draft, &accumulators, true)?);
            Ok(block)
        })
    }

    fn add_tile(&mut self, draft: &mut Draft, tile: &Tile) -> ArrayId {
        let (nest, shape) = (&draft.launch.nest, tile.shape());
        let ty =
            array_of(self.element_type(tile.array), &Vec::from_iter(shape.iter().map(|it| it.1)));
        let variable = self.variable(&format!("{}_shared", self.model[tile.array].name), ty);
        let own = self.add_array(tile.array, variable);
        let ids = tile.uses.iter().map(|&at| nest.uses[at].id);
        for id in ids.clone() {
            let old = self.model[id].subscripts.clone().unwrap_or_default();
            let within =
                shape.iter().map(|&(at, _)| &old[at] - tile.origin[at].pullback(&draft.corner()));
            self.redirect(id, own, within.collect());
        }
        draft.shared.push(variable);
        draft.note_moved(ids, Memory::Shared);
        own
    }

    /// Some statements for each point of a thread's register tile.
    fn each_point(
        &mut self,
        draft: &Draft,
        axes: usize,
        inside: Inside<'_, 's, 'a>,
    ) -> Built<Block> {
        let Some(at) = axes.checked_sub(1) else { return inside(self) };
        let axis = &draft.axes[at];
        self.repeated(&format!("{}_point", axis.name), axis.points, true, &mut |this, point| {
            let mut block = Vec::new();
            this.name_point(&mut block, draft, at, point)?;
            block.extend(this.each_point(draft, at, inside)?);
            Ok(block)
        })
    }

    /// Loads what is read before it is written, or stores what is written.
    fn move_accumulators(
        &mut self,
        draft: &Draft,
        accumulators: &[Copy],
        stores: bool,
    ) -> Built<Block> {
        let (launch, nest) = (draft.launch, &draft.launch.nest);
        let (depth, mut moves) = (nest.coordinate(draft.axes.len()), Vec::new());
        for &Copy { original, own } in accumulators {
            let (mut loaded, mut written) = (Set::empty(Tuple::none()), Set::empty(Tuple::none()));
            for (at, segment) in nest.segments.iter().enumerate() {
                let uses = || nest.uses_of(original).filter(move |it| it.segment == at);
                let made = |is_write| {
                    self.where_made(
                        launch,
                        &mut uses().filter(|it| it.is_write == is_write).map(|it| it.id),
                        depth,
                    )
                };
                let is_overwritten = segment.filter.len() == 1
                    && uses()
                        .next()
                        .is_some_and(|it| self.model[it.id].kind == AccessKind::MustWrite);
                if !is_overwritten {
                    loaded = loaded.union(&made(false)?.subtract(&written)?)?;
                }
                written = written.union(&made(true)?)?;
            }
            let element = nest.own_element(original).unwrap_or_default().iter();
            let element =
                location(original, element.map(|aff| aff.pullback(&coordinates(depth))).collect());
            let register = location(own, draft.register());
            let (points, from, to) =
                if stores { (written, register, element) } else { (loaded, element, register) };
            if !points.intersect_params(&self.model.context)?.is_empty()? {
                moves.push((points, from, to));
            }
        }
        if moves.is_empty() {
            return Ok(Vec::new());
        }
        self.each_point(draft, draft.axes.len(), &mut |this| {
            let mut block = Vec::new();
            for (points, from, to) in &moves {
                block.extend(ir::when(this.holds(points)?, vec![this.copy(from, to)]));
            }
            Ok(block)
        })
    }

    fn copy(&self, from: &Location, to: &Location) -> Statement {
        Statement::assign(
            self.site.place(to, self.span),
            Expr::load(self.site.place(from, self.span)),
        )
    }

    fn segment(&mut self, draft: &Draft, at: usize, tiles: &[&(Tile, ArrayId)]) -> Built<Block> {
        let (nest, sizes) =
            (&draft.launch.nest, draft.launch.candidate.box_sizes(&draft.launch.nest, at));
        let staged = &mut |this: &mut Self| {
            let mut block = Vec::new();
            for (tile, own) in tiles {
                block.extend(this.copy_tile(draft, tile, *own)?);
            }
            let wait = (!tiles.is_empty()).then(|| barrier(this.span));
            block.extend(wait.clone());
            block.extend(this.compute(draft, at, &sizes)?);
            block.extend(wait);
            Ok(block)
        };
        let (segment, corner) = (&nest.segments[at], draft.corner());
        let Some(member) = &segment.long_loop else { return staged(self) };
        let in_tile = |id: StatementId, all: Set| {
            nest.loops.grid.iter().enumerate().fold(all, |set, (at, member)| {
                let offset = member.of(id) - &corner[nest.coordinate(at)];
                let inside = Constraint::less(&offset, &Aff::constant(sizes[nest.coordinate(at)]));
                set.constrain(&Constraint::non_negative(offset)).constrain(&inside)
            })
        };
        let range =
            range_of_loop(&self.model, &segment.filter, &nest.loops.host, member, &in_tile)?;
        let (name, text) = (Name::First(sizes.len() - 1), format!("{}_tile", member.name));
        let bounds = range.map(|bound| self.bound(&bound));
        Ok(vec![self.named_loop((name, &text), bounds, sizes[sizes.len() - 1], staged)?])
    }

    /// The threads take the elements in turn, row by row. They copy only what the launch reads,
    /// since other elements of the box may not exist.
    fn copy_tile(&mut self, draft: &Draft, tile: &Tile, own: ArrayId) -> Built<Block> {
        let (nest, rank) = (&draft.launch.nest, tile.lengths.len());
        let read = tile.uses.iter().map(|&at| {
            let id = nest.uses[at].id;
            let reading =
                at_coordinates(&self.model, &nest.loops.filter, id.statement, &nest.loops.host)?;
            reading.apply(&self.scop.model[id].relation)
        });
        let names: Vec<String> = (0..rank).map(|at| Name::Subscript(at).text()).collect();
        let read =
            union(Tuple::anonymous(rank), read)?.dimensions_to_parameters(0, &names).params();
        let (threads, count) = (draft.launch.candidate.threads(), tile.elements());
        let origin: Vec<Aff> =
            tile.origin.iter().map(|aff| aff.pullback(&draft.corner())).collect();
        self.repeated("turn", (count + threads - 1) / threads, true, &mut |this, turn| {
            let mut block = Vec::new();
            let number = plus(this.thread_number(&draft.axes), times(turn, threads));
            let element = this.index(&mut block, "element", number)?;
            let mut stride = count;
            for (at, &length) in tile.lengths.iter().enumerate() {
                stride /= length;
                let mut within = by(BinaryOp::Divide, element.clone(), stride);
                if stride * length < count || length == 1 {
                    within = by(BinaryOp::Remainder, within, length);
                }
                let text = ["column", "row"].get(rank - 1 - at).unwrap_or(&"plane");
                this.name(
                    &mut block,
                    (Name::Subscript(at), text),
                    plus(this.aff(&origin[at]), within),
                )?;
            }
            let from =
                location(tile.array, (0..rank).map(|at| Name::Subscript(at).aff()).collect());
            let within =
                tile.shape().into_iter().map(|(at, _)| Name::Subscript(at).aff() - &origin[at]);
            let is_in_tile =
                (count % threads != 0).then(|| compared(CompareOp::Less, element, count));
            let is_read = this.all(is_in_tile.into_iter().chain([this.holds(&read)?]));
            block.extend(ir::when(
                is_read,
                vec![this.copy(&from, &location(own, within.collect()))],
            ));
            Ok(block)
        })
    }

    /// A segment's statements in one box. Where all of it lies in their domains, nothing is tested.
    fn compute(&mut self, draft: &Draft, at: usize, sizes: &[i64]) -> Built<Block> {
        let (nest, segment) = (&draft.launch.nest, &draft.launch.nest.segments[at]);
        let outer: Vec<_> =
            nest.loops.outer().into_iter().chain(segment.long_loop.clone()).collect();
        let version = |this: &mut Self, is_full: bool| {
            let loops = thread_loops(&this.model, &segment.filter, &outer, &segment.rest)?;
            let points = |this: &mut Self| {
                this.each_point(draft, draft.axes.len(), &mut |this| this.statements(&loops))
            };
            let Some(member) = &segment.long_loop else { return points(this) };
            let last = sizes.len() - 1;
            this.repeated(
                &format!("{}_step", member.name),
                sizes[last],
                is_full,
                &mut |this, step| {
                    let mut block = Vec::new();
                    let value = plus(this.aff(&Name::First(last).aff()), step);
                    this.name(&mut block, (Name::Coordinate(last), &member.name), value)?;
                    block.extend(points(this)?);
                    Ok(block)
                },
            )
        };
        let partial = version(self, false)?;
        let mut facts = Vec::new();
        for &id in segment.filter.keys().filter(|_| segment.long_loop.is_some()) {
            let points = at_coordinates(&self.model, &segment.filter, id, &outer)?.params();
            match &points.gist(&self.model.context)?.disjuncts()?[..] {
                [convex] => facts.extend(convex.constraints()),
                _ => return Ok(partial),
            }
        }
        let everywhere = facts.iter().map(|fact| at_worst_corner(fact, &draft.corner(), sizes));
        let Some(tests) = everywhere.collect::<Option<Vec<_>>>().filter(|it| !it.is_empty()) else {
            return Ok(partial);
        };
        let is_full = self.holds(&Set::from_constraints(Tuple::none(), tests))?;
        let context = self.model.context.clone();
        self.assume(&facts);
        let full = version(self, true)?;
        self.model.context = context;
        Ok(ir::otherwise(is_full, full, partial))
    }
}

/// The test that an inequality on the coordinates holds throughout a box.
fn at_worst_corner(fact: &Constraint, corner: &[Aff], sizes: &[i64]) -> Option<Constraint> {
    if fact.is_equality || fact.expression.has_floors() {
        return None;
    }
    let mut least = fact.expression.clone();
    for (at, (first, size)) in corner.iter().zip(sizes).enumerate() {
        let name = Name::Coordinate(at).text();
        let reach = if least.parameter_coefficient(&name).is_negative() { size - 1 } else { 0 };
        least = least.substitute_parameter(&name, &(first + reach));
    }
    Some(Constraint::non_negative(least))
}
