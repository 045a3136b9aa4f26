//! The code of a kernel: loops over the tiles of a workgroup, around the code of its threads.

use std::collections::{BTreeMap, BTreeSet};

use scoplab_ir::{Block, Expr, Span, Type, VarId};
use scoplab_lean::LeanCollect;
use scoplab_polyhedral::ast::{self, Loops, Storage};
use scoplab_polyhedral::dependences::{DependenceKind, Dependences};
use scoplab_polyhedral::generate::{Purpose, generate_for};
use scoplab_polyhedral::model::{AccessId, Array, ArrayId, Model};
use scoplab_polyhedral::tree::{Filter, Member, ScheduleTree};
use scoplab_presburger::{Aff, Constraint, Error, Result, Set, Tuple};
use scoplab_scop::Home;

use super::arrays::Arrays;
use super::loops::Inside;
use super::sets::{Name, at_coordinates, coordinates, image, range, range_of_loop, union};
use super::{Argument, Builder, Built};
use crate::ir::{plus, times};
use crate::plan::trees::{nested, only};
use crate::plan::{Axis, Launch, instances};
use crate::{AccessNote, Kernel, KernelAxis, Memory, Pattern};

/// A thread's own temporary has at most so many elements.
const PRIVATE_ELEMENTS: i64 = 64;

/// What all the kernels of a SCoP share.
pub struct Device<'d> {
    pub arrays: &'d Arrays,
    /// For the pointer to a buffer, that to its marks.
    pub marks: BTreeMap<VarId, VarId>,
    /// The pointers to the partial results that no kernel has taken yet, from the last.
    pub partials: Vec<VarId>,
}

pub struct Launchable {
    pub kernel: Kernel,
    pub arguments: Vec<Argument>,
    /// For each axis, the range of its loop in terms of those of the host.
    pub grid: Vec<([ast::Expr; 2], Axis)>,
}

/// A kernel that is being written.
pub struct Draft<'l> {
    pub launch: &'l Launch,
    pub axes: Vec<KernelAxis>,
    pub grid: Vec<([ast::Expr; 2], Axis)>,
    pub shared: Vec<VarId>,
    /// The accesses that have left global memory.
    pub moved: BTreeMap<AccessId, Memory>,
}

/// The loops of one thread inside some others, whose values are the coordinates.
pub fn thread_loops(
    model: &Model,
    filter: &Filter,
    outer: &[Member],
    body: &ScheduleTree,
) -> Result<Loops> {
    let mut own = Filter::new();
    for &id in filter.keys() {
        own.insert(id, Some(at_coordinates(model, filter, id, outer)?));
    }
    let uncounted = outer.iter().map(|member| Member { tile_size: None, ..member.clone() });
    generate_for(model, &only(own, nested(uncounted.collect(), body.clone())), Purpose::Gpu)
}

/// The temporaries whose values never leave one thread, and which are small there.
pub fn private_temporaries(
    model: &Model,
    dependences: &Dependences,
    launches: &[&Launch],
) -> Result<BTreeSet<ArrayId>> {
    let mut private = BTreeSet::new();
    for array in model.array_ids().filter(|&array| model[array].temporary) {
        let users: Vec<_> =
            launches.iter().filter(|it| it.nest.uses_of(array).next().is_some()).collect();
        let [launch] = users[..] else { continue };
        let (loops, mut stays) = (&launch.nest.loops, true);
        let flows = dependences.iter().map(|(_, it)| it);
        for flow in
            flows.filter(|it| it.kind == DependenceKind::Flow && model[it.source].array == array)
        {
            let (source, sink) = (flow.source.statement, flow.sink.statement);
            let after_source: Vec<Aff> = (0..model[sink].depth())
                .map(|at| Aff::dimension(model[source].depth() + at))
                .collect();
            for member in loops.outer() {
                let tied =
                    Constraint::equal(&member.of(source), &member.of(sink).pullback(&after_source));
                stays = stays && flow.relation.is_subset(&flow.relation.constrain(&tied))?;
            }
        }
        let is_small = || match launch.candidate.chunk {
            Some(_) => Ok(launch.candidate.accumulators(&launch.nest).contains(&array)),
            None => is_small_in_thread(model, launch, array),
        };
        let is_reduced = launch.reductions(model).iter().any(|it| it.0 == array);
        if stays && !is_reduced && is_small()? {
            private.insert(array);
        }
    }
    Ok(private)
}

fn is_small_in_thread(model: &Model, launch: &Launch, array: ArrayId) -> Result<bool> {
    let (mut model, loops) = (model.clone(), &launch.nest.loops);
    model.arrays.iter_mut().enumerate().for_each(|(at, it)| it.temporary = at == array.0);
    let buffers = match thread_loops(&model, &loops.filter, &loops.outer(), &loops.body) {
        Err(Error::Unbounded) => return Ok(false),
        generated => generated?.buffers,
    };
    let elements = |extents: &[ast::Expr]| {
        extents.iter().try_fold(1_i64, |all, it| all.checked_mul(it.as_constant()?))
    };
    Ok(buffers
        .iter()
        .all(|it| elements(&it.extents).is_some_and(|count| count <= PRIVATE_ELEMENTS)))
}

impl<'s, 'a> Builder<'s, 'a> {
    /// The kernel of a launch, and that of its second stage if it has one.
    pub(super) fn kernels(
        &mut self,
        launch: &Launch,
        domain: &Set,
        name: &str,
        device: &mut Device,
    ) -> Built<Vec<Launchable>> {
        let loops = &launch.nest.loops;
        self.span = self.span_of(launch);
        for (at, array) in self.model.arrays.iter_mut().enumerate() {
            array.temporary = device.arrays.private.contains(&ArrayId(at));
        }
        self.name_host_loops(&loops.host, domain)?;
        let mut draft = Draft {
            launch,
            axes: Vec::new(),
            grid: Vec::new(),
            shared: Vec::new(),
            moved: BTreeMap::new(),
        };
        for (letter, &axis) in ["x", "y", "z"].into_iter().zip(&launch.candidate.axes) {
            let member = &loops.grid[axis.grid_loop];
            let range =
                range_of_loop(&self.model, &loops.filter, &loops.host, member, &|_, all| all)?;
            if let Some(start) = range[0].as_constant() {
                let first = Aff::constant(start.div_euclid(axis.tile_size()) * axis.tile_size());
                let own = Name::Coordinate(launch.nest.coordinate(axis.grid_loop)).aff();
                self.assume(&[Constraint::less_equal(&first, &own)]);
            }
            let reduces = axis.grid_loop >= loops.parallel;
            draft.axes.push(self.kernel_axis(&member.name, letter, axis, reduces));
            draft.grid.push((range, axis));
        }
        let mut second = None;
        let statements = match launch.candidate.chunk {
            _ if loops.reduces() => self.reducing(&mut draft, name, device, &mut second)?,
            Some(_) => self.tiled(&mut draft)?,
            None => self.over_tiles(&draft, false, &mut |this| this.one_point(&draft))?,
        };
        let (accesses, points) = (self.notes(&draft, device.arrays), self.points(launch)?);
        let mut first = self.outline(name, statements, draft, device)?;
        (first.kernel.accesses, first.kernel.points) = (accesses, points);
        (self.model, self.span) = (self.scop.model.clone(), self.scop.span);
        self.added.clear();
        Ok([first].into_iter().chain(second).collect())
    }

    /// That of the outermost loop in it.
    fn span_of(&self, launch: &Launch) -> Span {
        let loops = &launch.nest.loops;
        let mut members = loops.grid.iter().chain(loops.body.members());
        let header =
            members.find_map(|member| member.source_loop).map(|it| self.scop.loops[it.0].header);
        let first = || loops.statements().next().map(|id| self.scop.statement_span(id));
        header.or_else(first).unwrap_or(self.scop.span)
    }

    fn name_host_loops(&mut self, host: &[Member], domain: &Set) -> Built<()> {
        for (depth, member) in host.iter().enumerate() {
            let variable = self.variable(&member.name, Type::INT);
            let bounds = range(&image(domain, vec![Aff::dimension(depth)])?, &self.model.context)?;
            let bounds = bounds.map(|bound| self.bound(&bound));
            self.magnitudes.note(variable, &bounds, 0)?;
            self.arguments.insert(variable, Argument::HostLoop(depth));
            self.site.set_parameter(&Name::Coordinate(depth).text(), Some(self.read(variable)));
        }
        let named = |it: Constraint| Constraint {
            expression: it.expression.pullback(&coordinates(host.len())),
            ..it
        };
        let known: Vec<_> =
            domain.unshifted_simple_hull()?.constraints().into_iter().map(named).collect();
        self.assume(&known);
        Ok(())
    }

    pub(super) fn assume(&mut self, facts: &[Constraint]) {
        self.model.context =
            facts.iter().fold(self.model.context.clone(), |all, it| all.constrain(it));
    }

    pub(super) fn kernel_axis(
        &mut self,
        name: &str,
        letter: &str,
        axis: Axis,
        reduces: bool,
    ) -> KernelAxis {
        let [thread, workgroup] =
            [("thread", axis.threads), ("workgroup", axis.workgroups)].map(|(what, count)| {
                let variable = self.variable(&format!("{what}_{letter}"), Type::INT);
                self.magnitudes.note_count(variable, count);
                variable
            });
        let Axis { threads, points, workgroups, .. } = axis;
        KernelAxis { name: name.into(), threads, points, workgroups, reduces, thread, workgroup }
    }

    /// The loops in which a workgroup takes its tiles, along the parallel axes or the others.
    pub(super) fn over_tiles(
        &mut self,
        draft: &Draft,
        reduces: bool,
        inside: Inside<'_, 's, 'a>,
    ) -> Built<Block> {
        let axes: Vec<usize> =
            (0..draft.axes.len()).filter(|&at| draft.axes[at].reduces == reduces).collect();
        self.tile_loops(draft, &axes, inside)
    }

    fn tile_loops(
        &mut self,
        draft: &Draft,
        axes: &[usize],
        inside: Inside<'_, 's, 'a>,
    ) -> Built<Block> {
        let Some((&at, inner)) = axes.split_last() else { return inside(self) };
        let (([start, end], axis), own) = (&draft.grid[at], &draft.axes[at]);
        let (size, mut first) = (axis.tile_size(), self.first_tile(start, axis.tile_size()));
        if axis.workgroups > 1 {
            first = plus(first, times(self.read(own.workgroup).cast(Type::LONG), size));
        }
        let (name, text) = (Name::First(draft.coordinate(at)), format!("{}_tile", own.name));
        let body = &mut |this: &mut Self| this.tile_loops(draft, inner, inside);
        Ok(vec![self.named_loop(
            (name, &text),
            [first, self.bound(end)],
            size * axis.workgroups,
            body,
        )?])
    }

    /// Declares the coordinate of an axis, for a position in the thread's register tile.
    pub(super) fn name_point(
        &mut self,
        block: &mut Block,
        draft: &Draft,
        at: usize,
        point: Expr,
    ) -> Built<()> {
        let (axis, coordinate) = (&draft.axes[at], draft.coordinate(at));
        let own =
            plus(self.aff(&Name::First(coordinate).aff()), self.read(axis.thread).cast(Type::LONG));
        self.site.set_parameter(&Name::Point(coordinate).text(), Some(point.clone()));
        self.name(
            block,
            (Name::Coordinate(coordinate), &axis.name),
            plus(own, times(point, axis.threads)),
        )
    }

    /// The whole body, for the one iteration that a thread has in a tile.
    pub(super) fn one_point(&mut self, draft: &Draft) -> Built<Block> {
        let (loops, mut block) = (&draft.launch.nest.loops, Vec::new());
        for at in (0..draft.axes.len()).rev() {
            self.name_point(&mut block, draft, at, self.long(0))?;
        }
        let own = thread_loops(&self.model, &loops.filter, &loops.outer(), &loops.body)?;
        block.extend(self.statements(&own)?);
        Ok(block)
    }

    /// The number of a thread in its workgroup, as a `long`.
    pub(super) fn thread_number(&self, axes: &[KernelAxis]) -> Expr {
        let add = |outer, axis: &KernelAxis| {
            plus(times(outer, axis.threads), self.read(axis.thread).cast(Type::LONG))
        };
        axes.iter().rev().fold(self.long(0), add)
    }

    /// Adds a variable of the kernel to its model, with the elements of an array.
    pub(super) fn add_array(&mut self, like: ArrayId, variable: VarId) -> ArrayId {
        let (id, name) =
            (ArrayId(self.model.arrays.len()), self.site.body().variables[variable].name.clone());
        self.model.arrays.push(Array {
            name,
            temporary: false,
            renewed_in: Vec::new(),
            ..self.model[like].clone()
        });
        self.added.insert(id, self.element_type(like));
        self.site.set_home(Storage::Array(id), Some(Home::Variable(variable)));
        id
    }

    pub(super) fn redirect(&mut self, id: AccessId, array: ArrayId, subscripts: Vec<Aff>) {
        let access = &mut self.model[id.statement].accesses[id.position];
        (access.array, access.subscripts) = (array, Some(subscripts));
    }

    /// The values of some outermost coordinates at which any of these accesses is made.
    pub(super) fn where_made(
        &self,
        launch: &Launch,
        accesses: &mut dyn Iterator<Item = AccessId>,
        depth: usize,
    ) -> Result<Set> {
        let loops = &launch.nest.loops;
        let made = |id: AccessId| {
            Ok(at_coordinates(&self.model, &loops.filter, id.statement, &loops.outer()[..depth])?
                .params())
        };
        union(Tuple::none(), accesses.map(made))
    }

    fn notes(&self, draft: &Draft, arrays: &Arrays) -> Vec<AccessNote> {
        let Launch { nest, candidate, .. } = draft.launch;
        let notes = nest.uses.iter().map(|used| {
            let memory = match draft.moved.get(&used.id) {
                Some(memory) => *memory,
                None if arrays.by_value.contains(&used.array) => Memory::Argument,
                None if arrays.private.contains(&used.array) => Memory::Register,
                None => Memory::Global,
            };
            // Neighbouring threads copy the neighbouring elements of a row of a tile.
            let tiles = || candidate.tiles(&self.scop.model, &self.options.gpu, nest).into_iter();
            let tile = (memory == Memory::Shared)
                .then(tiles)
                .into_iter()
                .flatten()
                .find(|it| it.uses.iter().any(|&at| nest.uses[at].id == used.id));
            let pattern = match tile {
                Some(tile) if tile.lengths.last() > Some(&1) => Pattern::Coalesced,
                Some(_) => Pattern::Strided,
                None => candidate.pattern(nest, used),
            };
            let (span, array) =
                (self.scop.access_span(used.id), self.model[used.array].name.clone());
            AccessNote { span, array, is_write: used.is_write, memory, pattern }
        });
        notes.collect()
    }

    fn points(&self, Launch { nest, candidate, .. }: &Launch) -> Result<Vec<Set>> {
        let (loops, model) = (&nest.loops, &self.scop.model);
        let axes = candidate.axes.iter().map(|axis| &loops.grid[axis.grid_loop]);
        let members: Vec<&Member> = loops.host.iter().chain(axes).collect();
        let points = |id| {
            let own = instances(model, &loops.filter, id)?.intersect_params(&model.context)?;
            image(&own, members.iter().map(|member| member.of(id)).collect())
        };
        loops.statements().map(points).collect()
    }
}

impl Draft<'_> {
    /// Of an axis.
    pub fn coordinate(&self, at: usize) -> usize {
        self.launch.nest.coordinate(self.grid[at].1.grid_loop)
    }

    pub fn note_moved(&mut self, accesses: impl Iterator<Item = AccessId>, memory: Memory) {
        self.moved.append(&mut accesses.map(|id| (id, memory)).lean_collect());
    }
}
