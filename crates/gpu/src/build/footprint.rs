//! The elements of an array that kernels touch, and the stretch of memory that holds them.
//!
//! A buffer has the layout of the host's array, from the first element that is touched to the last.
//! Both lie in one object, so all between them exists. That cannot be said of an element which only
//! some data lead to, so such a read must stay within what is certain, or within a variable.

use scoplab_ir::{BinaryOp, Block, Expr};
use scoplab_polyhedral::ast;
use scoplab_polyhedral::dependences::Dataflow;
use scoplab_polyhedral::model::{AccessId, ArrayId, Model};
use scoplab_polyhedral::tree::Filter;
use scoplab_presburger::{Aff, Comparison, Constraint, Map, Result, Set, Tuple};

use super::sets::{image, range, union};
use super::{Builder, Built};
use crate::Refusal;
use crate::ir::{self, binary, plus};

/// Offsets from the array's element 0, as `long`.
#[derive(Clone)]
pub struct Stretch {
    pub first: Expr,
    pub end: Expr,
}

impl Stretch {
    pub fn length(&self) -> Expr {
        ir::minus(self.end.clone(), self.first.clone())
    }
}

/// The SCoP without the instances that stay on the CPU.
pub fn device_model(model: &Model, device: &Filter) -> Result<Model> {
    let mut own = model.clone();
    for id in model.statement_ids() {
        own[id].domain = match device.contains_key(&id) {
            true => crate::plan::instances(model, device, id)?,
            false => Set::empty(model[id].tuple().clone()),
        };
    }
    Ok(own)
}

fn elements(model: &Model, array: ArrayId) -> Tuple {
    Tuple::anonymous(model[array].extents.len())
}

pub fn touched(model: &Model, array: ArrayId, accesses: &[AccessId]) -> Result<Set> {
    let sets = accesses.iter().map(|&id| model[id.statement].domain.apply(&model[id].relation));
    union(elements(model, array), sets)
}

/// The elements whose value from before the kernels some of these reads may see.
pub fn live_in(
    model: &Model,
    dataflow: &Dataflow,
    array: ArrayId,
    reads: &[AccessId],
) -> Result<Set> {
    let sets =
        reads.iter().map(|&id| dataflow.last_writes(id)?.unmatched.apply(&model[id].relation));
    union(elements(model, array), sets)
}

/// The range of each subscript.
pub fn bounding_box(elements: &Set, context: &Set) -> Result<Vec<[ast::Expr; 2]>> {
    let subscripts = (0..elements.tuple().len()).map(Aff::dimension);
    subscripts.map(|subscript| range(&image(elements, vec![subscript])?, context)).collect()
}

/// The parameters at which rows overlap, so that addresses do not grow with the subscripts. The
/// model rules that out only for arrays that are written.
pub fn overlapping_rows(model: &Model, array: ArrayId, elements: &Set) -> Result<Set> {
    let (pairs, rank) = (Map::from_domain_and_range(elements, elements)?, elements.tuple().len());
    let mut found = Set::empty(Tuple::none());
    for (at, extent) in model[array].extents.iter().enumerate().skip(1) {
        let width = Aff::dimension(rank + at) - Aff::dimension(at);
        let wide = match extent {
            Some(extent) => pairs.constrain(&Constraint::less_equal(extent, &width)),
            None => pairs.clone(),
        };
        found = found.union(&wide.params())?;
    }
    found.intersect_params(&model.context)?.coalesce()
}

/// The parameters at which an element lies between two of the set, but not in it.
pub fn holes(model: &Model, array: ArrayId, elements: &Set) -> Result<Set> {
    let beyond = |order| elements.apply(&Map::lex_order(elements.tuple().clone(), order));
    let mut between =
        beyond(Comparison::LessEqual)?.intersect(&beyond(Comparison::GreaterEqual)?)?;
    for (at, extent) in model[array].extents.iter().enumerate().skip(1) {
        between = between.constrain(&Constraint::non_negative(Aff::dimension(at)));
        if let Some(extent) = extent {
            between = between.constrain(&Constraint::less(&Aff::dimension(at), extent));
        }
    }
    between.subtract(elements)?.params().intersect_params(&model.context)?.coalesce()
}

impl Builder<'_, '_> {
    pub(super) fn offset(&self, subscripts: Vec<Expr>, strides: &[Expr]) -> Expr {
        let terms = subscripts.into_iter().zip(strides.iter().cloned());
        terms.fold(self.long(0), |sum, (at, stride)| {
            plus(sum, binary(BinaryOp::Multiply, at, stride))
        })
    }

    /// The stretch that holds some sets, in each of which addresses grow with the subscripts. The
    /// first block declares the variables that it needs, and the second sets them.
    pub(super) fn stretch(
        &mut self,
        array: ArrayId,
        parts: &[Set],
        [declarations, setup]: [&mut Block; 2],
    ) -> Built<Stretch> {
        let (strides, mut found) = (self.site.strides(array), Vec::new());
        for part in parts {
            let mut ends = Vec::new();
            for extreme in [part.lexmin_function()?, part.lexmax_function()?] {
                let subscript =
                    |at| Ok(self.bound(&ast::Expr::of(&extreme.output(at), &self.model.context)?));
                ends.push(
                    self.offset((0..strides.len()).map(subscript).collect::<Built<_>>()?, &strides),
                );
            }
            let (first, end) = (ends.remove(0), plus(ends.remove(0), self.long(1)));
            found.push((self.holds(&part.params())?, Stretch { first, end }));
        }
        let name = self.model[array].name.clone();
        let mut variable = |this: &mut Self, suffix| {
            this.define(declarations, &format!("{name}_{suffix}"), this.long(0))
        };
        if let [(occurs, Stretch { first, end })] = &found[..] {
            let mut assignments = Vec::new();
            let mut kept = |suffix, value: &Expr| match (value.as_int(), occurs.as_int()) {
                (Some(0), _) | (Some(_), Some(1)) => value.clone(),
                _ => {
                    let variable = variable(self, suffix);
                    assignments.push(self.assign(variable, value.clone()));
                    self.read(variable)
                }
            };
            let stretch = Stretch { first: kept("first", first), end: kept("end", end) };
            setup.extend(ir::when(occurs.clone(), assignments));
            return Ok(stretch);
        }
        let (first, end) = (variable(self, "first"), variable(self, "end"));
        for (occurs, own) in found {
            let is_first =
                Expr::compare(scoplab_ir::CompareOp::Equal, self.read(first), self.read(end));
            let wider = [(first, BinaryOp::Min, own.first), (end, BinaryOp::Max, own.end)];
            let start =
                wider.iter().map(|(it, _, value)| self.assign(*it, value.clone())).collect();
            let widen =
                wider.map(|(it, op, value)| self.assign(it, binary(op, self.read(it), value)));
            setup.extend(ir::when(occurs, ir::otherwise(is_first, start, widen.into())));
        }
        Ok(Stretch { first: self.read(first), end: self.read(end) })
    }

    pub(super) fn unknown_footprint(&self, access: AccessId) -> Refusal {
        let name = &self.model[self.model[access].array].name;
        let reason = format!(
            "data decide which elements of `{name}` are touched, so nothing tells how much of it to transfer"
        );
        let help =
            "an array of fixed size can go whole, and so can what is also read without a condition";
        Refusal::at(self.scop.access_span(access), reason).with_help(help)
    }
}
