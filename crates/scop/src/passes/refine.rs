//! The changes to statements that a script's `expand` and `privatize` need.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::rc::Rc;

use scoplab_ir::{Body, Type, VarId, Variable, print};
use scoplab_polyhedral::model::{AccessId, Array, ArrayId, Element, Model, StatementId};
use scoplab_presburger::{Result, Set};
use scoplab_script as script;

use super::edit::Copy;
use crate::Scop;
use crate::code::{Code, Elements, Operand, Reference};
use crate::storage::{Layout, Storage};
use crate::symbolic::sets::{dimensions, simplified};
use crate::symbolic::{Address, Object};

impl script::Code for Scop {
    fn model(&self) -> &Model {
        &self.model
    }

    fn locals(&self, statement: StatementId) -> Vec<String> {
        let locals = shared_locals(self.code(statement)).into_iter();
        let named =
            locals.filter(|local| !local.variable.temporary && local.variable.ty.is_scalar());
        named.map(|local| local.variable.name).collect()
    }

    fn cut(
        &self,
        model: &Model,
        statement: StatementId,
        variable: &str,
    ) -> Result<Rc<dyn script::Code>> {
        let mut scop = self.described_by(model);
        let (expanded, kept): (Vec<_>, Vec<_>) = shared_locals(scop.code(statement))
            .into_iter()
            .partition(|local| local.variable.name == variable && local.variable.ty.is_scalar());
        expanded.iter().for_each(|local| scop.expand_local(statement, local));
        let whole = scop.statement_span(statement);
        let is_joined =
            |at: usize| kept.iter().any(|it| it.uses.contains(&(at - 1)) && it.uses.contains(&at));
        let count = scop.code(statement).statements.len();
        let starts = (1..count).filter(|&at| !is_joined(at));
        let (mut last, mut done) = (statement, 0);
        for start in starts {
            let mut rest = scop.code(last).clone();
            rest.statements = scop.code_mut(last).statements.split_off(start - done);
            scop.add_sequel(last, rest)?;
            (last, done) = (StatementId(last.0 + 1), start);
        }
        for id in (statement.0..=last.0).map(StatementId) {
            let spans = scop.code(id).statements.iter().map(|it| it.span);
            let span = spans.reduce(|first, second| first.to(second));
            scop.bodies[id.0].span = span.filter(|&span| whole.contains(span)).unwrap_or(whole);
            scop.describe(id)?;
        }
        scop.describe_order();
        Ok(Rc::new(scop))
    }

    fn with_copy(
        &self,
        model: &Model,
        write: AccessId,
        instances: &Set,
    ) -> Result<Rc<dyn script::Code>> {
        let mut scop = self.described_by(model);
        let element = (model[write].array, model[write].subscripts.clone().unwrap_or_default());
        scop.add_copy(Copy {
            position: write.statement.0 + 1,
            loops: model[write.statement].loops.clone(),
            domain: simplified(&instances.intersect(&model[write.statement].domain)?)?,
            from: element.clone(),
            to: element,
            span: scop.access_span(write),
        })?;
        scop.describe_order();
        Ok(Rc::new(scop))
    }
}

impl Scop {
    /// With the arrays that a caller has added to the model, and the accesses that it has moved.
    fn described_by(&self, model: &Model) -> Scop {
        let mut scop = Scop { model: model.clone(), ..self.clone() };
        for array in model.array_ids().skip(self.storage.len()) {
            scop.storage.push(scop.temporary_storage(&scop.element(array)));
        }
        for (id, access) in model.accesses() {
            let operand = scop.operand(id);
            if let Some(reference) = scop.code_mut(id.statement).reference_mut(operand)
                && let Some(subscripts) = &access.subscripts
            {
                (reference.array, reference.elements) =
                    (access.array, Elements::Exact(subscripts.clone()));
            }
        }
        scop
    }

    fn temporary_storage(&self, ty: &Type) -> Storage {
        Storage {
            object: None,
            copy_of: None,
            element: ty.clone(),
            element_name: print::declaration(&self.surroundings.records, &Body::default(), ty, ""),
            axes: Vec::new(),
            layout: Layout::default(),
            declared_in: None,
            is_induction: false,
            is_spared: false,
        }
    }

    fn expand_local(&mut self, statement: StatementId, local: &Local) {
        let (Variable { name, ty, .. }, depth) = (&local.variable, self.model[statement].depth());
        let array = ArrayId(self.storage.len());
        self.storage.push(self.temporary_storage(ty));
        self.model.arrays.push(Array {
            name: self.unused_name(&format!("{name}_private"), &[]),
            element: Element {
                bytes: ty.size(&self.surroundings.records.records).0 as u32,
                is_float: ty.as_float().is_some(),
            },
            extents: vec![None; depth],
            live_out: false,
            temporary: true,
            renewed_in: Vec::new(),
        });
        self.code_mut(statement).move_to_memory(local.operand, |span| Reference {
            array,
            elements: Elements::Exact(dimensions(depth)),
            ..Reference::new(Address::of(Object::Result), ty.clone(), span)
        });
    }
}

struct Local {
    operand: VarId,
    variable: Variable,
    /// From the first to the last of the code's statements that use it.
    uses: RangeInclusive<usize>,
}

/// Those that several of the code's statements use.
fn shared_locals(code: &Code) -> Vec<Local> {
    let mut locals: BTreeMap<VarId, Local> = BTreeMap::new();
    for (position, statement) in code.statements.iter().enumerate() {
        for operand in code.uses_in(statement).into_iter().map(|used| used.operand) {
            let Operand::Local(variable) = &code.operands[operand] else { continue };
            let first = locals.get(&operand).map_or(position, |local| *local.uses.start());
            let variable = Variable::clone(variable);
            locals.insert(operand, Local { operand, variable, uses: first..=position });
        }
    }
    locals.into_values().filter(|local| local.uses.start() < local.uses.end()).collect()
}
