//! Kernels in which several threads update one element.
//!
//! Each thread keeps a partial result, and a workgroup combines them in a tree in shared memory. If
//! several workgroups take part, a second kernel combines theirs in the same way. No atomic is
//! needed, and the order of the operations is the same in every run.

use std::collections::{BTreeMap, BTreeSet};

use scoplab_ir::visit::{VisitorMut, walk_expr_mut, walk_statement_mut};
use scoplab_ir::{
    BinaryOp, Block, CompareOp, Expr, ExprKind, IntType, Statement, StatementKind, Type, VarId,
};
use scoplab_polyhedral::ast::{self, Location, Storage};
use scoplab_polyhedral::model::{ArrayId, ReductionOperator};
use scoplab_presburger::Aff;

use super::kernel::{Device, Draft, Launchable};
use super::sets::coordinates;
use super::{Builder, Built};
use crate::ir::{self, any_expr, array_of, compared, element, plus};
use crate::plan::Axis;
use crate::{Memory, barrier};

struct Reduced {
    array: ArrayId,
    operator: ReductionOperator,
    /// The partial result of a thread.
    own: VarId,
    /// Those of all the threads.
    shared: VarId,
}

impl Builder<'_, '_> {
    pub(super) fn reducing(
        &mut self,
        draft: &mut Draft,
        name: &str,
        device: &mut Device,
        second: &mut Option<Launchable>,
    ) -> Built<Block> {
        let (launch, nest) = (draft.launch, &draft.launch.nest);
        let (start, all) = self.start_partial_results(draft);
        for reduced in &all {
            let own = self.add_array(reduced.array, reduced.own);
            nest.uses_of(reduced.array).for_each(|used| self.redirect(used.id, own, Vec::new()));
            draft.note_moved(nest.uses_of(reduced.array).map(|used| used.id), Memory::Register);
        }
        let has_second_stage = launch.candidate.has_second_stage(nest);
        let partials: Vec<VarId> =
            all.iter().filter(|_| has_second_stage).filter_map(|_| device.partials.pop()).collect();
        let draft = &*draft;
        let statements = self.over_tiles(draft, false, &mut |this| {
            let mut block = start.clone();
            let mut updates = this.over_tiles(draft, true, &mut |this| this.one_point(draft))?;
            Wrapping(all.iter().map(|it| it.own).collect()).block(&mut updates);
            block.extend(updates);
            let mut last = Vec::new();
            if has_second_stage {
                let (workgroup, _) = this.workgroup_number(draft, &mut last)?;
                for (reduced, &partial) in all.iter().zip(&partials) {
                    last.push(Statement::assign(
                        element(this.place(partial), workgroup.clone()),
                        this.total(draft, reduced),
                    ));
                }
            } else {
                for at in (0..draft.axes.len()).filter(|&at| !draft.axes[at].reduces) {
                    this.name_point(&mut last, draft, at, this.long(0))?;
                }
                last.extend(this.update_elements(draft, &all)?);
            }
            block.extend(this.combine(draft, &all, last));
            Ok(block)
        })?;
        if has_second_stage {
            *second = Some(self.second_stage(draft, name, &partials, device)?);
        }
        Ok(statements)
    }

    fn start_partial_results(&mut self, draft: &mut Draft) -> (Block, Vec<Reduced>) {
        let (mut block, mut all) = (Vec::new(), Vec::new());
        for (array, operator) in draft.launch.reductions(&self.scop.model) {
            let (name, ty) = (self.model[array].name.clone(), self.element_type(array));
            let own = self.define(&mut block, &format!("{name}_own"), self.identity(operator, &ty));
            let shared = self.variable(
                &format!("{name}_shared"),
                array_of(ty, &[draft.launch.candidate.threads()]),
            );
            draft.shared.push(shared);
            all.push(Reduced { array, operator, own, shared });
        }
        (block, all)
    }

    fn identity(&self, operator: ReductionOperator, ty: &Type) -> Expr {
        use ReductionOperator::*;
        let kind = match (ty.as_int(), operator) {
            (Some(_), Add | BitOr | BitXor) => ExprKind::Int(0),
            (Some(_), Multiply) => ExprKind::Int(1),
            (Some(int), BitAnd) => ExprKind::Int(int.convert(-1)),
            (Some(int), Min) => ExprKind::Int(int.max_value()),
            (Some(int), Max) => ExprKind::Int(int.min_value()),
            (None, Multiply) => ExprKind::Float(1.0),
            (None, Min) => ExprKind::Float(f64::INFINITY),
            (None, Max) => ExprKind::Float(f64::NEG_INFINITY),
            (None, _) => ExprKind::Float(-0.0),
        };
        Expr::new(kind, ty.clone(), self.span)
    }

    /// The position of the workgroup among all those of the launch, and their number.
    fn workgroup_number(&mut self, draft: &Draft, block: &mut Block) -> Built<(Expr, Expr)> {
        let (mut number, mut count) = (self.int(0), self.int(1));
        for (axis, (range, shape)) in draft.axes.iter().zip(&draft.grid) {
            number = plus(
                number,
                ir::binary(BinaryOp::Multiply, count.clone(), self.read(axis.workgroup)),
            );
            let along = self.index(
                block,
                &format!("{}_workgroups", axis.name),
                self.workgroups(range, *shape),
            )?;
            count = ir::binary(BinaryOp::Multiply, count, along.cast(Type::INT));
        }
        Ok((number, count))
    }

    fn total(&mut self, draft: &Draft, reduced: &Reduced) -> Expr {
        Expr::load(element(self.place(reduced.shared), self.thread_number(&draft.axes)))
    }

    /// Halves the partial results along each reducing axis. The threads that hold the totals then
    /// run `last`, and touch only their own.
    fn combine(&mut self, draft: &Draft, all: &[Reduced], last: Block) -> Block {
        let (thread, mut block) = (self.thread_number(&draft.axes), Vec::new());
        let slot = |this: &mut Self, reduced: &Reduced, offset: i64| {
            element(this.place(reduced.shared), plus(thread.clone(), this.long(offset)))
        };
        for reduced in all {
            block.push(Statement::assign(slot(self, reduced, 0), self.read(reduced.own)));
        }
        let (mut stride, mut is_first) = (1, Vec::new());
        for axis in &draft.axes {
            for half in
                (0..axis.threads.ilog2()).rev().map(|power| 1 << power).filter(|_| axis.reduces)
            {
                let step = |reduced: &Reduced| {
                    let [ours, theirs] =
                        [0, half * stride].map(|offset| slot(self, reduced, offset));
                    Statement::assign(
                        ours.clone(),
                        combined(reduced.operator, Expr::load(ours), Expr::load(theirs)),
                    )
                };
                let steps = all.iter().map(step).collect();
                block.push(barrier(self.span));
                block.extend(ir::when(
                    compared(CompareOp::Less, self.read(axis.thread), half),
                    steps,
                ));
            }
            is_first.extend(
                axis.reduces.then(|| compared(CompareOp::Equal, self.read(axis.thread), 0)),
            );
            stride *= axis.threads;
        }
        block.extend(ir::when(self.all(is_first), last));
        // The next tile overwrites what the last step has read.
        block.extend((draft.launch.nest.loops.parallel > 0).then(|| barrier(self.span)));
        block
    }

    fn update_elements(&mut self, draft: &Draft, all: &[Reduced]) -> Built<Block> {
        let (nest, mut block) = (&draft.launch.nest, Vec::new());
        let depth = nest.coordinate(nest.loops.parallel);
        for reduced in all {
            let element = nest.own_element(reduced.array).unwrap_or_default().iter();
            let subscripts = element.map(|aff| aff.pullback(&coordinates(depth))).collect();
            let element = Location { storage: Storage::Array(reduced.array), subscripts };
            let old = Expr::load(self.site.place(&element, self.span));
            let new = combined(reduced.operator, old, self.total(draft, reduced));
            let is_sure = nest.uses_of(reduced.array).all(|it| !it.is_conditional);
            let made = self.where_made(
                draft.launch,
                &mut nest.uses_of(reduced.array).map(|it| it.id),
                depth,
            )?;
            block.extend(ir::when(
                self.holds(&made)?,
                vec![self.site.store(&element, new, is_sure, self.span)],
            ));
        }
        Ok(block)
    }

    fn second_stage(
        &mut self,
        first: &Draft,
        name: &str,
        partials: &[VarId],
        device: &Device,
    ) -> Built<Launchable> {
        let axis = Axis {
            grid_loop: 0,
            threads: first.launch.candidate.threads(),
            points: 1,
            workgroups: 1,
        };
        let range = [0, axis.threads].map(|bound| ast::Expr::Affine(Aff::constant(bound)));
        let axes = vec![self.kernel_axis("partial", "x", axis, true)];
        let mut draft = Draft {
            launch: first.launch,
            axes,
            grid: vec![(range, axis)],
            shared: Vec::new(),
            moved: BTreeMap::new(),
        };
        let (mut block, all) = self.start_partial_results(&mut draft);
        let ((_, count), thread) =
            (self.workgroup_number(first, &mut block)?, self.read(draft.axes[0].thread));
        let load = |(reduced, &partial): (&Reduced, &VarId)| {
            let value = Expr::load(element(self.place(partial), thread.clone()));
            self.assign(reduced.own, value)
        };
        let loads = all.iter().zip(partials).map(load).collect();
        block.extend(ir::when(Expr::compare(CompareOp::Less, thread, count), loads));
        let last = self.update_elements(&draft, &all)?;
        block.extend(self.combine(&draft, &all, last));
        self.outline(&format!("{name}_total"), block, draft, device)
    }
}

fn combined(operator: ReductionOperator, left: Expr, right: Expr) -> Expr {
    use ReductionOperator::*;
    let op = match operator {
        Min | Max if left.ty.as_float().is_some() => {
            let beats = if operator == Min { CompareOp::Less } else { CompareOp::Greater };
            return Expr::select(Expr::compare(beats, right.clone(), left.clone()), right, left);
        }
        Add => BinaryOp::Add,
        Multiply => BinaryOp::Multiply,
        BitAnd => BinaryOp::BitAnd,
        BitOr => BinaryOp::BitOr,
        BitXor => BinaryOp::BitXor,
        Min => BinaryOp::Min,
        Max => BinaryOp::Max,
    };
    wrapped(Expr::binary(op, left, right))
}

/// A partial result may overflow where the source's own never does, so it is computed unsigned.
fn wrapped(expr: Expr) -> Expr {
    use BinaryOp::{Add, Multiply, Subtract};
    let unsigned = match expr.ty.as_int() {
        Some(IntType::I32) => Type::Int(IntType::U32),
        Some(IntType::I64) => Type::UNSIGNED_LONG,
        _ => return expr,
    };
    match expr.kind {
        ExprKind::Binary(op @ (Add | Subtract | Multiply), left, right) => {
            Expr::binary(op, left.cast(unsigned.clone()), right.cast(unsigned)).cast(expr.ty)
        }
        _ => expr,
    }
}

/// Holds the partial results, and the variables that are computed from them.
struct Wrapping(BTreeSet<VarId>);

impl Wrapping {
    fn is_partial(&self, expr: &Expr) -> bool {
        any_expr(expr, &|inner| inner.as_variable().is_some_and(|it| self.0.contains(&it)))
    }
}

impl VisitorMut for Wrapping {
    fn statement(&mut self, statement: &mut Statement) {
        if let StatementKind::Assign(place, value) = &statement.kind
            && self.is_partial(value)
        {
            self.0.extend(place.as_variable());
        }
        walk_statement_mut(self, statement);
    }

    fn expr(&mut self, expr: &mut Expr) {
        if self.is_partial(expr) {
            walk_expr_mut(self, expr);
            *expr = wrapped(expr.clone());
        }
    }
}
