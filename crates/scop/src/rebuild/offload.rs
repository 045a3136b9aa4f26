//! Lets a caller write the code that replaces a SCoP, with its arrays in memory of the caller's
//! choice. The run-time check, the fallback and the exits are as for any other loops.

use scoplab_ir::{
    BinaryOp, Block, Body, Expr, IntType, LogicalOp, Place, Program, Span, Statement, Type, VarId,
};
use scoplab_polyhedral::ast::{self, Condition, Instance, Loops, Storage};
use scoplab_polyhedral::model::{AccessId, AccessKind, ArrayId};

use super::check::only_if;
use super::emitter::{Emitter, Parts, classified};
use super::stores::if_changed;
use crate::Scop;
use crate::code::Elements;
use crate::lower::{Magnitude, Root, Scope, join};
use crate::symbolic::{Address, Index, Object, Size, Step};

/// `declarations; if (check && condition) setup; if (ready) optimized else original`
pub struct Replacement {
    pub declarations: Block,
    pub condition: Expr,
    pub setup: Block,
    pub ready: Expr,
    pub optimized: Block,
}

/// Where the accesses to an array or a buffer go. The variable's number is their alias class.
#[derive(Clone)]
pub enum Home {
    /// A scalar, or an array with a dimension for each subscript.
    Variable(VarId),
    /// `pointer[sum of subscripts times strides - origin]`
    Flat { pointer: VarId, strides: Vec<Expr>, origin: Expr },
}

/// The place of one SCoP in its function.
pub struct Offload<'a>(Emitter<'a>);

/// The program with each SCoP replaced by what `write` gives for its position, if anything.
pub fn offload(
    program: &Program,
    scops: &[&Scop],
    write: &mut impl FnMut(usize, &mut Offload) -> Option<Replacement>,
) -> Program {
    let loops = Loops::default();
    super::replace_all(program, scops, &mut |position, program, body| {
        let mut site = Offload(Emitter::new(program, body, scops[position], position, &loops));
        let (mut before, mut optimized) = (Vec::new(), Vec::new());
        site.0.declare_invariants(&mut before);
        site.0.declare_locals(&mut optimized);
        let replacement = write(position, &mut site)?;
        optimized.extend(replacement.optimized);
        optimized.extend(site.0.exits(&Vec::new()));
        let checks = [site.0.check(&mut before, Vec::new()), replacement.condition];
        before.extend(replacement.declarations);
        let check = join(LogicalOp::And, checks, scops[position].span);
        before.extend(only_if(check, replacement.setup));
        Some(Parts { before, check: replacement.ready, optimized, after: Vec::new() })
    })
}

impl Offload<'_> {
    pub fn program(&mut self) -> &mut Program {
        self.0.program
    }

    pub fn body(&mut self) -> &mut Body {
        self.0.body
    }

    pub fn read(&self, variable: VarId) -> Expr {
        self.0.body.read(variable, self.0.scop.span)
    }

    /// Gives a parameter, of the model or a new one, another value; `None` restores its own.
    pub fn set_parameter(&mut self, name: &str, value: Option<Expr>) {
        match value {
            Some(value) => self.0.parameters.insert(name.into(), value),
            None => self.0.parameters.remove(name),
        };
    }

    pub fn set_induction(&mut self, dimension: usize, value: Expr) {
        let induction = (value.cast(Type::LONG), Magnitude { gain: 1.0, constant: 0.0 });
        self.0.inductions.resize(self.0.inductions.len().max(dimension + 1), induction.clone());
        self.0.inductions[dimension] = induction;
    }

    /// `None` sends the accesses to an array back to its place in the program.
    pub fn set_home(&mut self, storage: Storage, home: Option<Home>) {
        match home {
            Some(home) => self.0.homes.insert(storage, home),
            None => self.0.homes.remove(&storage),
        };
    }

    /// As a `long`.
    pub fn bound(&self, bound: &ast::Expr, span: Span) -> Expr {
        self.0.lower(span, |lowering| lowering.bound(bound))
    }

    pub fn condition(&self, condition: &Condition, span: Span) -> Expr {
        self.0.lower(span, |lowering| lowering.any(&condition.alternatives))
    }

    pub fn instance(&mut self, instance: &Instance) -> Block {
        self.0.instance(instance)
    }

    pub fn place(&self, location: &ast::Location, span: Span) -> Place {
        self.0.place(location, span)
    }

    /// It stores nothing where the source may store nothing.
    pub fn store(&self, to: &ast::Location, value: Expr, is_sure: bool, span: Span) -> Statement {
        let store =
            if !is_sure || self.0.is_spared(to.storage) { if_changed } else { Statement::assign };
        store(self.place(to, span), value)
    }

    /// In elements, for an array that [`Scop::is_flat`].
    pub fn strides(&self, array: ArrayId) -> Vec<Expr> {
        let axes = self.0.scop.storage[array.0].axes.iter();
        let one = Expr::int(1, IntType::I64, self.0.scop.span);
        axes.map(|axis| self.0.in_elements(array, one.clone(), &axis.stride)).collect()
    }

    /// The number of elements, if the array is the whole of a variable of fixed size.
    pub fn whole_length(&self, array: ArrayId) -> Option<u64> {
        let (storage, records) = (&self.0.scop.storage[array.0], &self.0.program.records);
        let object = storage.object.as_ref().filter(|_| self.0.scop.is_variable(array))?;
        let Root::Place(place) = self.0.root(object, self.0.scop.span) else { return None };
        let length = place.ty.fixed_size(records)? / storage.element.fixed_size(records)?.max(1);
        (length > 0 && storage.layout.selectors.is_empty()).then_some(length)
    }
}

impl Emitter<'_> {
    fn in_elements(&self, array: ArrayId, count: Expr, stride: &Size) -> Expr {
        let stride = stride.divided_by(&self.scop.element_size(array));
        let stride = stride.expect("the strides of a flat array are whole elements");
        self.lower(count.span, |lowering| lowering.scaled(count, &stride, &Type::LONG))
    }

    fn flat_place(&self, pointer: VarId, terms: Vec<Expr>, origin: &Expr, span: Span) -> Place {
        let mut index = self.lower(span, |lowering| {
            terms.into_iter().fold(lowering.long(0), |sum, term| lowering.sum(sum, term))
        });
        if origin.as_int() != Some(0) {
            index = Expr::binary(BinaryOp::Subtract, index, origin.clone());
        }
        let place = Place::pointee(self.body.read(pointer, span), index);
        Place { span, ..place.expect("a flat home is a pointer") }
    }

    pub(super) fn at_home(&self, storage: Storage, at: &[Expr], span: Span) -> Option<Place> {
        let (place, variable) = match self.homes.get(&storage)? {
            &Home::Variable(variable) => {
                let whole = self.body.place(variable, span);
                (at.iter().cloned().try_fold(whole, Place::element)?, variable)
            }
            Home::Flat { pointer, strides, origin } => {
                let terms = self.lower(span, |lowering| {
                    let pairs = at.iter().cloned().zip(strides.iter().cloned());
                    pairs.map(|(subscript, stride)| lowering.product(subscript, stride)).collect()
                });
                (self.flat_place(*pointer, terms, origin, span), *pointer)
            }
        };
        Some(classified(place, variable.0 as usize))
    }

    /// For an access that no one formula gives.
    pub(super) fn addressed_at_home(
        &self,
        array: ArrayId,
        address: &Address,
        span: Span,
    ) -> Option<Place> {
        let Home::Flat { pointer, origin, .. } = self.homes.get(&Storage::Array(array))? else {
            return self.at_home(Storage::Array(array), &[], span);
        };
        let terms = address.axes().into_iter().map(|(axis, index)| {
            let index = match index {
                Index::Known(number) => self.lower(span, |lowering| lowering.number(number)),
                Index::Computed(value, _) => Expr::clone(value),
            };
            self.in_elements(array, index, &axis.stride)
        });
        let place = self.flat_place(*pointer, terms.collect(), origin, span);
        Some(classified(place, pointer.0 as usize))
    }
}

impl Scop {
    fn element_size(&self, array: ArrayId) -> Size {
        Size::bytes(self.model[array].element.bytes)
    }

    /// Whether its elements are numbers in one object, a whole number of elements apart.
    pub fn is_flat(&self, array: ArrayId) -> bool {
        let is_number = matches!(self.element(array), Type::Int(_) | Type::Float(_));
        let Some(storage) = self.storage.get(array.0).filter(|_| !self.model[array].temporary)
        else {
            return is_number && self.model[array].temporary;
        };
        let is_whole = |stride: &Size| stride.divided_by(&self.element_size(array)).is_some();
        let is_whole_step =
            |step: &Step| !matches!(step, Step::Index { stride, .. } if !is_whole(stride));
        let mut addressed =
            self.model.accesses().filter(|(_, it)| it.array == array && it.subscripts.is_none());
        let is_direct = matches!(
            storage.object,
            Some(Object::Reference(_) | Object::Pointee(_) | Object::Result)
        );
        is_number
            && (is_direct || self.is_variable(array))
            && storage.axes.iter().all(|axis| is_whole(&axis.stride))
            && addressed.all(|(id, _)| self.reference(id).address.path.iter().all(is_whole_step))
    }

    /// Whether it is, or lies in, a variable, which exists whatever the SCoP does.
    pub fn is_variable(&self, array: ArrayId) -> bool {
        let object = self.storage.get(array.0).and_then(|storage| storage.object.as_ref());
        matches!(object, Some(Object::Variable(_) | Object::Global(_)))
    }

    /// Whether its elements are fields, between which other data may lie.
    pub fn is_in_record(&self, array: ArrayId) -> bool {
        self.storage.get(array.0).is_some_and(|storage| !storage.layout.selectors.is_empty())
    }

    /// Whether the source may leave an element alone that the model writes.
    pub fn is_spared(&self, array: ArrayId) -> bool {
        self.storage.get(array.0).is_some_and(|storage| storage.is_spared)
    }

    /// Whether data decide which of the elements in its relation an access touches.
    pub fn depends_on_data(&self, access: AccessId) -> bool {
        let reference = self.reference(access);
        self.model[access].kind != AccessKind::MustWrite
            && (reference.conditional || matches!(reference.elements, Elements::Approximate(_)))
    }
}
