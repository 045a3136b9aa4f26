//! Derives the model's statements and order from the code of a SCoP.

use std::collections::BTreeMap;

use scoplab_ir::visit::Visitor;
use scoplab_ir::{BinaryOp, Expr, ExprKind, MathFunction, Statement, StatementKind};
use scoplab_lean::LeanCollect;
use scoplab_polyhedral::model::{Access, AccessKind, ArrayId, StatementId, Work};
use scoplab_polyhedral::tree::{Branch, Member, ScheduleTree};
use scoplab_presburger::{Aff, Map, MultiAff, Result, Tuple};

use crate::code::{Code, Elements, Reference};
use crate::function::syntax::{Expressions, any_statement, as_loop};
use crate::{Scop, reduction};

impl Scop {
    pub(crate) fn element_tuple(&self, array: ArrayId) -> Tuple {
        Tuple::anonymous(self.model[array].extents.len()).with_name(&self.model[array].name)
    }

    /// Brings a statement's accesses and work up to date with its code.
    pub(crate) fn describe(&mut self, id: StatementId) -> Result<()> {
        let (code, options) = (self.code(id), &self.surroundings.options);
        let reductions = if options.reductions {
            reduction::find(code, options.reassociate)
        } else {
            BTreeMap::new()
        };
        let mut accesses = Vec::new();
        for (used, reference) in code.references() {
            let is_sure = (!reference.conditional || reference.kills)
                && !matches!(reference.elements, Elements::Approximate(_));
            accesses.push(Access {
                kind: match (used.is_write, is_sure) {
                    (false, _) => AccessKind::Read,
                    (true, true) => AccessKind::MustWrite,
                    (true, false) => AccessKind::MayWrite,
                },
                array: reference.array,
                relation: self.relation(id, reference)?,
                subscripts: reference.subscripts().map(<[Aff]>::to_vec),
                conditional: !reference.is_certain(),
                reduction: reductions.get(&used.operand).copied(),
                is_scaled: !used.is_write && code.scaled(used.operand).is_some(),
            });
        }
        let work = work(code);
        (self.model[id].accesses, self.model[id].work) = (accesses, work);
        Ok(())
    }

    fn relation(&self, id: StatementId, reference: &Reference) -> Result<Map> {
        let (instance, element) =
            (self.model[id].tuple().clone(), self.element_tuple(reference.array));
        let relation = match &reference.elements {
            Elements::Exact(subscripts) => {
                MultiAff::new(instance.clone(), element, subscripts.clone()).to_map()
            }
            Elements::Piecewise(map) | Elements::Approximate(map) => {
                map.with_domain_tuple(instance.clone()).with_range_tuple(element)
            }
        };
        match &reference.guard {
            Some(guard) => {
                relation.intersect_domain(&guard.with_tuple(instance).gist(&self.model[id].domain)?)
            }
            None => Ok(relation),
        }
    }

    /// Brings the schedule up to date with the order of the statements and their loops.
    pub(crate) fn describe_order(&mut self) {
        let statements: Vec<StatementId> = self.model.statement_ids().collect();
        self.model.schedule = self.order(&statements, 0);
    }

    fn order(&self, statements: &[StatementId], depth: usize) -> ScheduleTree {
        let loop_of = |id: &StatementId| self.model[*id].loops.get(depth).copied();
        let branch = |group: &[StatementId]| {
            let child = loop_of(&group[0]).map(|source_loop| {
                let step = self.loops[source_loop.0].step;
                let induction = Aff::dimension(depth) * step.signum();
                let schedule = group.iter().map(|&id| (id, induction.clone())).lean_collect();
                let member = Member::new(&self.loops[source_loop.0].iterator, schedule);
                let member =
                    Member { source_loop: Some(source_loop), stride: Some(step.abs()), ..member };
                ScheduleTree::band(vec![member], false, self.order(group, depth + 1))
            });
            Branch::of(group.iter().copied(), child.unwrap_or_default())
        };
        let groups = statements.chunk_by(|a, b| loop_of(a).is_some() && loop_of(a) == loop_of(b));
        ScheduleTree::sequence(groups.map(branch).collect())
    }
}

fn work(code: &Code) -> Work {
    let is_serial = |s: &Statement| {
        as_loop(s).is_some()
            || matches!(
                s.kind,
                StatementKind::Switch(_) | StatementKind::Break(_) | StatementKind::Continue(_)
            )
    };
    let scalar_only = code.statements.iter().any(|statement| any_statement(statement, &is_serial));
    let mut work = Work { scalar_only, ..Work::default() };
    Expressions(|expr: &Expr| count(expr, &mut work)).block(&code.statements);
    work
}

pub(crate) fn work_of(expr: &Expr) -> Work {
    let mut work = Work::default();
    Expressions(|expr: &Expr| count(expr, &mut work)).expr(expr);
    work
}

fn count(expr: &Expr, work: &mut Work) {
    use MathFunction::*;
    match &expr.kind {
        ExprKind::Int(_) | ExprKind::Float(_) | ExprKind::Load(_) => {}
        ExprKind::Binary(BinaryOp::Divide | BinaryOp::Remainder, _, divisor)
            if divisor.as_int().is_some() =>
        {
            work.operations += 3
        }
        ExprKind::Binary(BinaryOp::Divide, _, divisor) if is_power_of_two(divisor) => {
            work.operations += 1
        }
        ExprKind::Binary(BinaryOp::Divide | BinaryOp::Remainder, ..) | ExprKind::Math(Sqrt, _) => {
            work.slow_operations += 1
        }
        ExprKind::Math(
            Fabs | Fmin | Fmax | Floor | Ceil | Round | Trunc | Rint | NearbyInt | CopySign | Fma,
            _,
        ) => work.operations += 1,
        ExprKind::Math(function, _) => {
            work.calls += 1;
            work.elementary_calls += u32::from(function.is_elementary());
        }
        ExprKind::Cast(operand) if operand.as_int().is_some() => {}
        _ => work.operations += 1,
    }
}

/// Dividing by such a float is multiplying by another.
fn is_power_of_two(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Float(value) if value.to_bits() << 12 == 0)
}
