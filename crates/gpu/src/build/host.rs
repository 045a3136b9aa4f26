//! The host's loops, with a launch in the place of each kernel's statements.

use std::collections::BTreeMap;

use scoplab_ir::BinaryOp::{Add, FloorDivide, Min};
use scoplab_ir::{Block, CompareOp, Expr, Type, VarId};
use scoplab_lean::LeanCollect;
use scoplab_polyhedral::ast::{self, Location, Storage};
use scoplab_polyhedral::generate::{Purpose, generate_for};
use scoplab_polyhedral::model::{Model, StatementId};
use scoplab_polyhedral::tree::{Branch, Member, ScheduleTree};
use scoplab_presburger::{Aff, Set, Tuple};
use scoplab_scop::Home;

use super::arrays::Arrays;
use super::kernel::{Device, Launchable};
use super::sets::{Name, image, union};
use super::{Argument, Builder, Built};
use crate::Kernel;
use crate::ir::{self, compared};
use crate::plan::trees::nested;
use crate::plan::{Axis, Launch, Plan, Step, instances, launches, tree_of};

impl Builder<'_, '_> {
    pub(super) fn on_cpu(&mut self, steps: &[Step]) -> Built<Block> {
        let loops = generate_for(&self.model, &tree_of(steps, &Launch::tree)?, Purpose::Gpu)?;
        self.statements(&loops)
    }

    pub(super) fn launches(
        &mut self,
        plan: &Plan,
        names: &[String],
        arrays: &Arrays,
    ) -> Built<(Block, Vec<Kernel>)> {
        let all = launches(&plan.device);
        let domains =
            all.iter().map(|launch| self.launch_domain(launch)).collect::<Built<Vec<Set>>>()?;
        let mut device = self.enter_device(arrays);
        let mut built = Vec::new();
        for ((launch, domain), name) in all.iter().zip(&domains).zip(names) {
            built.push(self.kernels(launch, domain, name, &mut device)?);
        }
        self.leave_device(arrays);

        let model = Model { context: self.model.context.clone(), ..Model::of_domains(domains) };
        let loops = generate_for(&model, &host_tree(&plan.device, 0, &mut 0), Purpose::Gpu)?;
        let block = self.nodes(&loops, &loops.body, &mut |this, instance| {
            let values: Vec<Expr> = instance.iterators.iter().map(|aff| this.aff(aff)).collect();
            Ok(this.launch(&built[instance.statement.0], &values))
        })?;
        Ok((block, built.into_iter().flatten().map(|it| it.kernel).collect()))
    }

    /// The values of the host's loops at which a kernel has work, or a few more.
    fn launch_domain(&self, launch: &Launch) -> Built<Set> {
        let loops = &launch.nest.loops;
        let values = loops.statements().map(|id| {
            let times = loops.host.iter().map(|member| member.of(id)).collect();
            image(&instances(&self.model, &loops.filter, id)?, times)
        });
        let exact = union(Tuple::anonymous(loops.host.len()), values)?;
        Ok(exact.drop_existentials_approximately()?.coalesce()?)
    }

    /// Sends parameters and arrays to variables that only kernels have.
    fn enter_device<'d>(&mut self, arrays: &'d Arrays) -> Device<'d> {
        let mut homes = Vec::new();
        for &array in &arrays.by_value {
            let place = self.site.place(
                &Location { storage: Storage::Array(array), subscripts: Vec::new() },
                self.span,
            );
            let name = self.model[array].name.clone();
            homes.push((array, Home::Variable(self.argument(&name, Expr::load(place)))));
        }
        for name in &self.scop.model.parameters {
            let variable = self.argument(name, self.aff(&Aff::parameter(name)).cast(Type::INT));
            self.magnitudes.note_parameter(variable);
            self.site.set_parameter(name, Some(self.read(variable)));
        }
        let pointers: Vec<VarId> = (arrays.buffers.iter())
            .map(|it| {
                self.argument(
                    &it.name,
                    self.read(it.variable).cast(it.element.clone().pointer_to()),
                )
            })
            .collect();
        for buffered in &arrays.buffered {
            let (array, name) = (buffered.array, self.model[buffered.array].name.clone());
            let origin = self.offset_argument(&format!("{name}_origin"), &buffered.origin);
            let strides = match &buffered.strides {
                Some(own) => own
                    .iter()
                    .map(|it| self.offset_argument(&format!("{name}_stride"), it))
                    .collect(),
                None => self.site.strides(array),
            };
            homes.push((array, Home::Flat { pointer: pointers[buffered.buffer], strides, origin }));
        }
        homes
            .into_iter()
            .for_each(|(array, home)| self.site.set_home(Storage::Array(array), Some(home)));
        self.is_in_kernel = true;
        let marked = arrays.buffers.iter().zip(&pointers);
        let marks: BTreeMap<VarId, VarId> =
            marked.filter_map(|(it, &own)| Some((own, pointers[it.marks?]))).lean_collect();
        let partials = arrays.partials.iter().rev().map(|&buffer| pointers[buffer]).collect();
        Device { arrays, marks, partials }
    }

    fn leave_device(&mut self, arrays: &Arrays) {
        self.is_in_kernel = false;
        self.scop.model.parameters.iter().for_each(|name| self.site.set_parameter(name, None));
        for array in
            arrays.buffered.iter().map(|it| it.array).chain(arrays.by_value.iter().copied())
        {
            self.site.set_home(Storage::Array(array), None);
        }
    }

    fn argument(&mut self, name: &str, value: Expr) -> VarId {
        let variable = self.variable(name, value.ty.clone());
        self.arguments.insert(variable, Argument::Value(value));
        variable
    }

    fn offset_argument(&mut self, name: &str, value: &Expr) -> Expr {
        if value.as_int().is_some() {
            return value.clone();
        }
        let variable = self.argument(name, value.clone().cast(Type::INT));
        self.read(variable).cast(Type::LONG)
    }

    /// Launches a kernel and its second stage, unless its grid is empty.
    fn launch(&mut self, stages: &[Launchable], host_loops: &[Expr]) -> Block {
        for (at, value) in host_loops.iter().enumerate() {
            self.site.set_parameter(&Name::Coordinate(at).text(), Some(value.clone()));
        }
        let (mut block, mut calls, mut tests) = (Vec::new(), Vec::new(), Vec::new());
        for Launchable { kernel, arguments, grid } in stages {
            let mut values = Vec::new();
            for (axis, (range, shape)) in kernel.axes.iter().zip(grid) {
                let mut count = self.workgroups(range, *shape);
                if count.as_int().is_none() {
                    let variable =
                        self.define(&mut block, &format!("{}_workgroups", axis.name), count);
                    count = self.read(variable);
                }
                tests.push(compared(CompareOp::Greater, count.clone(), 0));
                values.push(count);
            }
            values.extend(arguments.iter().map(|argument| match argument {
                Argument::Value(value) => value.clone(),
                Argument::HostLoop(depth) => host_loops[*depth].clone().cast(Type::INT),
            }));
            calls.push(ir::call(None, kernel.launcher, values, kernel.span));
        }
        block.extend(ir::when(self.all(tests), calls));
        vec![ir::scope(block, self.span)]
    }

    /// Tiles start at multiples of their size, as in the schedule tree.
    pub(super) fn first_tile(&self, start: &ast::Expr, size: i64) -> Expr {
        ir::times(ir::by(FloorDivide, self.bound(start), size), size)
    }

    pub(super) fn workgroups(&self, [start, end]: &[ast::Expr; 2], axis: Axis) -> Expr {
        let size = axis.tile_size();
        let length =
            ir::by(Add, ir::minus(self.bound(end), self.first_tile(start, size)), size - 1);
        ir::by(Min, ir::by(FloorDivide, length, size), axis.workgroups)
    }
}

/// A statement stands for each launch, and has a dimension for each loop around it.
fn host_tree(steps: &[Step], depth: usize, count: &mut usize) -> ScheduleTree {
    let branch = |step: &Step| {
        let first = *count;
        let Step::Loop(member, inner) = step else {
            *count += 1;
            return Branch::of([StatementId(first)], ScheduleTree::Leaf);
        };
        let (child, statements) =
            (host_tree(inner, depth + 1, count), (first..*count).map(StatementId));
        let schedule = statements.clone().map(|id| (id, Aff::dimension(depth))).lean_collect();
        Branch::of(statements, nested(vec![Member::new(&member.name, schedule)], child))
    };
    ScheduleTree::Sequence(steps.iter().map(branch).collect())
}
