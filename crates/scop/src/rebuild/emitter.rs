//! The variables that stand for a model's parameters, arrays and buffers in generated code.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};

use scoplab_ir::{
    AliasClass, Block, Body, Expr, Extent, Place, Program, Span, Statement, StatementKind, Type,
    VarId, Variable,
};
use scoplab_lean::LeanCollect;
use scoplab_polyhedral::ast::{self, BufferId, Location, Loops};
use scoplab_polyhedral::model::ArrayId;
use scoplab_presburger::Aff;

use super::DeadCheck;
use super::Home;
use crate::Scop;
use crate::code::Operand;
use crate::function::syntax::map_extent_variables;
use crate::invariant::InvariantId;
use crate::lower::{AtEntry, Lowering, Magnitude, Root, Scope};
use crate::scop::Jump;
use crate::symbolic::Object;

pub struct Emitter<'a> {
    pub program: &'a mut Program,
    pub body: &'a mut Body,
    pub scop: &'a Scop,
    /// Of the SCoP, among those that are rebuilt.
    pub position: usize,
    pub loops: &'a Loops,
    /// The variable that holds each invariant.
    pub invariants: BTreeMap<InvariantId, VarId>,
    /// Fresh variables for those that the region declares, and for its result.
    pub objects: BTreeMap<Object, VarId>,
    pub buffers: BTreeMap<BufferId, Buffer>,
    /// For a buffer with a slice for each thread, the elements from one slice to the next.
    pub slices: BTreeMap<BufferId, Expr>,
    pub is_on_threads: bool,
    pub is_in_lanes: bool,
    /// By the dimension of the loop.
    pub inductions: Vec<(Expr, Magnitude)>,
    pub largest: Cell<Magnitude>,
    /// What a caller that writes the loops itself has put in the place of arrays and parameters.
    pub homes: BTreeMap<ast::Storage, Home>,
    pub parameters: BTreeMap<String, Expr>,
}

#[derive(Clone)]
pub struct Buffer {
    /// A scalar, an array, or a pointer to all the elements.
    pub variable: VarId,
    /// For a pointer, the length of each dimension but the first.
    pub rows: Vec<Expr>,
}

/// `before; if (check) optimized else original; after`
pub struct Parts {
    pub before: Block,
    pub check: Expr,
    pub optimized: Block,
    pub after: Block,
}

impl<'a> Emitter<'a> {
    pub fn new(
        program: &'a mut Program,
        body: &'a mut Body,
        scop: &'a Scop,
        position: usize,
        loops: &'a Loops,
    ) -> Self {
        let (invariants, objects, buffers, slices, inductions, largest) = Default::default();
        Emitter {
            program,
            body,
            scop,
            position,
            loops,
            invariants,
            objects,
            buffers,
            slices,
            is_on_threads: false,
            is_in_lanes: false,
            inductions,
            largest,
            homes: BTreeMap::new(),
            parameters: BTreeMap::new(),
        }
    }

    pub fn emit(mut self) -> Result<Parts, DeadCheck> {
        let mut before = Vec::new();
        self.declare_invariants(&mut before);
        let mut optimized = Vec::new();
        self.declare_locals(&mut optimized);
        let allocations = self.allocate_all(&mut before);
        optimized.extend(self.nodes(&self.loops.body));
        let frees: Block =
            allocations.iter().map(|allocation| self.free(allocation.pointer)).collect();
        optimized.extend(self.exits(&frees));
        let check = self.check(&mut before, allocations);
        match check.as_int() {
            Some(0) if self.could_overflow() => Err(DeadCheck::Overflow),
            Some(0) => Err(DeadCheck::Assumption),
            _ => Ok(Parts { before, check, optimized, after: frees }),
        }
    }

    pub fn lower<T>(&self, span: Span, work: impl FnOnce(&Lowering) -> T) -> T {
        let (records, dimensions) = (&self.program.records, &self.inductions[..]);
        work(&Lowering { scope: self, records, span, dimensions, largest: &self.largest })
    }

    /// Declares a new variable at the end of a block, with a value or without.
    pub fn declare(
        &mut self,
        block: &mut Block,
        name: &str,
        ty: Type,
        value: Option<Expr>,
    ) -> VarId {
        let span = self.scop.span;
        let variable = self.body.variables.push(Variable::temporary(name, ty, span));
        block.push(Statement::new(StatementKind::Declare(variable), span));
        block.extend(value.map(|value| Statement::assign(self.body.place(variable, span), value)));
        variable
    }

    pub(super) fn declare_locals(&mut self, block: &mut Block) {
        let (scop, span) = (self.scop, self.scop.span);
        let accessed =
            scop.model.accesses().filter(|(_, access)| !scop.model[access.array].temporary);
        let mut objects: BTreeSet<&Object> = accessed
            .filter_map(|(_, access)| scop.storage.get(access.array.0)?.object.as_ref())
            .lean_collect();
        for operand in scop.bodies.iter().flat_map(|body| body.code.operands.values()) {
            if let Operand::Pointer(address) = operand {
                objects.insert(&address.object);
            }
        }
        let objects: BTreeSet<&Object> =
            objects.into_iter().map(Object::behind_rows).lean_collect();
        for object in objects {
            let variable = match object {
                Object::Buffers(buffers) => {
                    let pointers: Vec<Expr> = self.lower(span, |lowering| {
                        buffers.iter().map(|&id| lowering.base(&Object::Pointee(id))).collect()
                    });
                    let ty = pointers[0].ty.clone().array_of(Extent::Fixed(buffers.len() as u64));
                    let table = self.declare(block, "buffers", ty, None);
                    for (turn, pointer) in (0..).zip(pointers) {
                        let entry = self.body.place(table, span).element(self.long(turn));
                        block.extend(entry.map(|entry| Statement::assign(entry, pointer)));
                    }
                    table
                }
                Object::Result => {
                    let ty = self.program.functions[scop.function].signature.result.clone();
                    self.declare(block, "result", ty, None)
                }
                Object::Variable(id)
                    if let Some((variable, extents)) = scop.surroundings.locals.get(id) =>
                {
                    let mut lengths = BTreeMap::new();
                    for (extent, value) in extents {
                        let length = ast::Expr::Max(vec![
                            ast::Expr::Affine(value.clone()),
                            ast::Expr::Affine(Aff::constant(1)),
                        ]);
                        let length = self.lower(span, |lowering| lowering.bound(&length));
                        lengths.insert(
                            *extent,
                            self.declare(block, "length", Type::LONG, Some(length)),
                        );
                    }
                    let ty = map_extent_variables(&variable.ty, &|extent| {
                        lengths.get(&extent).copied().unwrap_or(extent)
                    });
                    let copy = self.declare(block, &variable.name, ty, None);
                    self.body.variables[copy].alignment = variable.alignment;
                    copy
                }
                _ => continue,
            };
            self.objects.insert(object.clone(), variable);
        }
    }

    pub(super) fn exits(&mut self, frees: &Block) -> Block {
        let span = self.scop.span;
        let mut block = Vec::new();
        for exit in &self.scop.surroundings.exits {
            let result =
                self.objects.get(&Object::Result).map(|&result| self.body.read(result, span));
            let jump = match exit.jump {
                Jump::Break(label) => StatementKind::Break(label),
                Jump::Continue(label) => StatementKind::Continue(label),
                Jump::Return { has_value: true } if result.is_none() => continue,
                Jump::Return { has_value } => StatementKind::Return(result.filter(|_| has_value)),
            };
            let when = self.lower(span, |lowering| lowering.any(&exit.when));
            let leave = frees.iter().cloned().chain([Statement::new(jump, span)]).collect();
            block.push(Statement::new(StatementKind::If(when, leave, Vec::new()), span));
        }
        block
    }

    pub fn is_spared(&self, storage: ast::Storage) -> bool {
        matches!(storage, ast::Storage::Array(array) if self.scop.is_spared(array))
    }

    pub fn place(&self, location: &Location, span: Span) -> Place {
        let subscripts: Vec<Expr> = self.lower(span, |lowering| {
            location.subscripts.iter().map(|aff| lowering.aff(aff)).collect()
        });
        if let Some(place) = self.at_home(location.storage, &subscripts, span) {
            return place;
        }
        match location.storage {
            ast::Storage::Array(array) => self.element(array, subscripts, span),
            ast::Storage::Buffer(id) => {
                let Buffer { variable, rows } = &self.buffers[&id];
                let whole = self.body.place(*variable, span);
                let place = match subscripts.split_first() {
                    Some((first, others)) if whole.ty.is_pointer() => {
                        let index = self.lower(span, |lowering| {
                            others.iter().zip(rows).fold(first.clone(), |row, (column, length)| {
                                lowering.sum(lowering.product(row, length.clone()), column.clone())
                            })
                        });
                        Place::pointee(Expr::load(whole), index)
                    }
                    _ => subscripts.into_iter().try_fold(whole, Place::element),
                };
                let place = place.expect("a buffer has a dimension for each subscript");
                classified(place, self.scop.model.arrays.len() + id.0)
            }
        }
    }

    fn element(&self, array: ArrayId, subscripts: Vec<Expr>, span: Span) -> Place {
        let storage = &self.scop.storage[array.0];
        let object = storage.object.as_ref().expect("a temporary is given a buffer");
        let terms = storage
            .axes
            .iter()
            .zip(subscripts)
            .map(|(axis, value)| (axis.segment, axis.stride.clone(), value));
        let place = self.lower(span, |lowering| {
            lowering
                .place(&storage.layout.address(object, terms.collect(), lowering), &storage.element)
        });
        classified(place, array.0)
    }

    fn at_entry(&self) -> AtEntry<'_> {
        AtEntry {
            program: self.program,
            body: self.body,
            invariants: &self.scop.surroundings.invariants,
        }
    }
}

impl Scope for Emitter<'_> {
    fn parameter(&self, name: &str, span: Span) -> Expr {
        if let Some(value) = self.parameters.get(name) {
            return Expr { span, ..value.clone() };
        }
        match self.invariants.get(&self.scop.surroundings.invariants.id_of(name)) {
            Some(&variable) => self.body.read(variable, span),
            None => self.at_entry().parameter(name, span),
        }
    }

    fn root(&self, object: &Object, span: Span) -> Root {
        match object {
            Object::Pointee(id) if let Some(&pointer) = self.invariants.get(id) => {
                Root::Pointer(self.body.read(pointer, span))
            }
            _ if let Some(&variable) = self.objects.get(object) => {
                Root::Place(self.body.place(variable, span))
            }
            _ => self.at_entry().root(object, span),
        }
    }

    fn pointers(&self, buffers: &Object, span: Span) -> Option<Place> {
        self.objects.get(buffers).map(|&table| self.body.place(table, span))
    }
}

/// Tells the back end that the place overlaps with none of another array or buffer.
pub fn classified(place: Place, class: usize) -> Place {
    Place { alias_class: Some(AliasClass(class as u32)), ..place }
}
